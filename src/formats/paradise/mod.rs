//! Burnout Paradise's bundles and resources as models, materials and an environment.
//!
//! A technique holds no code that can run here. Its name chooses a stand-in of ours, or the user gives a shader, and
//! either is then bound to the technique's constants and samplers by the game's names.

mod bind;
mod check;
mod contents;
mod describe;
mod describe_text;
mod diff;
mod edit;
mod environment;
mod export;
pub mod file;
mod inputs;
mod mismatch;
mod model;
mod neutral;
mod resources;
mod settings;
mod shading;
mod stand_in;
mod textures;

use serde_json::Value as Json;

use self::file::{Holds, is_bundle};
pub use self::resources::{Key, Owned, Resources};
use crate::asset::{BundleFormat, Bundles, Checked, Format, InputFile, Reader, Role, Search};
use crate::diag::{Report, Result};

pub static FORMATS: &[&Format] = &[&PARADISE];

/// A bundle, or a loose resource from one, which has no signature.
pub static PARADISE: Format = Format {
    has_signature: is_bundle,
    could_be: |bytes| Holds::detect(bytes).is_some(),
    search: Search::ByExtension,
    editable: Some(&edit::EditableResources),
    written_as: &["bndl", "bundle", "bin", "dat"],
    ..Format::new("a Paradise file", &["bndl", "bundle"], Reader::Bundle(&Paradise))
};

struct Paradise;

impl BundleFormat for Paradise {
    fn role(&self, bytes: &[u8]) -> Role {
        match Holds::detect(bytes) {
            Some(Holds::Keyframes) => Role::Environment,
            Some(Holds::Models) => Role::Model,
            Some(Holds::Shading) => Role::Technique,
            Some(Holds::Other) | None => Role::Resources,
        }
    }

    fn open<'a>(&self, inputs: &[&'a InputFile], report: &mut Report) -> Result<Box<dyn Bundles + 'a>> {
        Ok(Box::new(Resources::open(inputs.iter().copied(), report)?))
    }

    fn check(&self, input: &InputFile, others: &[InputFile], report: &mut Report) -> Result<Checked> {
        check::file(input, others, report)
    }

    fn describe(&self, inputs: &[InputFile], only: Option<&str>, report: &mut Report) -> Result<Json> {
        describe::describe(inputs, only, report)
    }

    fn item_lines(&self, key: &str, item: &Json) -> Option<Vec<String>> {
        describe_text::lines(key, item)
    }
}
