//! Bundles: containers of mixed resources, opened together because they refer to each other's resources.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value as Json;

use super::editable::Home;
use super::environment::EnvironmentSource;
use super::material::{Checked, Choice};
use super::{InputFile, Role};
use crate::asset::SceneContents;
use crate::asset::constants::Constants;
use crate::diag::{Diagnostic, Report, Result};
use crate::options::Setup;

/// What bundles give a scene, besides its model and its material.
#[derive(Clone, Debug, Default)]
pub struct BundleContents {
    pub environment: Option<Arc<dyn EnvironmentSource>>,
    /// The parameters that they add to the materials.
    pub constants: Constants,
    /// The storage location of each parameter that the bundles hold.
    pub homes: BTreeMap<String, Home>,
    pub choices: Vec<Choice>,
    /// Each technique or material that is drawn with our stand-in shader, with a description of that shader.
    pub stand_ins: Vec<String>,
    /// Where the user's shader and the game's names differ.
    pub mismatches: Vec<Diagnostic>,
}

impl BundleContents {
    /// Whether `name` is one of the parameters that the bundles add to the scene.
    pub fn has_param(&self, name: &str) -> bool {
        self.constants.0.contains(name) || self.homes.contains_key(name)
    }
}

/// A cache of decoded bundle data, valid while the files are unchanged.
pub type BundleCache = Option<Arc<dyn Any + Send + Sync>>;

/// Open bundles.
pub trait Bundles {
    /// Fails unless the bundles hold a technique or material that `--technique` can select by `name`.
    fn find_technique(&self, name: &str) -> Result<()>;

    /// The names of the shader constants that they hold values for.
    fn stored_constants(&self) -> Vec<String>;

    fn has_environment(&self) -> bool;

    /// Adds their models to `contents`, or else the technique that `setup` chooses. A shader that is already its material
    /// is bound to their techniques.
    fn add_to(
        &self,
        contents: &mut SceneContents,
        setup: &Setup,
        wants_environment: bool,
        cache: &mut BundleCache,
        report: &mut Report,
    ) -> Result<BundleContents>;
}

pub trait BundleFormat: Sync {
    /// The role of a file, decided by the kinds of resource that it holds.
    fn role(&self, bytes: &[u8]) -> Role;

    fn open<'a>(&self, inputs: &[&'a InputFile], report: &mut Report) -> Result<Box<dyn Bundles + 'a>>;

    /// Validates all of `input`. `others` resolve its imports.
    fn check(&self, input: &InputFile, others: &[InputFile], report: &mut Report) -> Result<Checked>;

    /// For `inspect`. With `only`, just that technique.
    fn describe(&self, inputs: &[InputFile], only: Option<&str>, report: &mut Report) -> Result<Json>;

    /// An item of the list `key` of its description as lines of text; `None` for any other item.
    fn item_lines(&self, key: &str, item: &Json) -> Option<Vec<String>>;
}
