//! A row of the table of formats, and a file that has been matched with one.

mod bundle;
mod editable;
mod environment;
mod material;
mod tables;
mod track;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value as Json;

pub use self::bundle::{BundleCache, BundleContents, BundleFormat, Bundles};
pub use self::editable::{Change, Changes, EditRequest, Editable, ExportSink, Home};
pub use self::environment::{EnvironmentSource, PANORAMA_SLOT, TextureSlot};
pub use self::material::{Authority, Checked, Choice, MaterialFiles, MaterialSource, Selector, Staging};
pub use self::tables::{HOUR, NOON, SavedTables, TableFormat, hour_param};
pub use self::track::{TrackFormat, TrackSource};
use super::{Model, check_size};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files, OpenContainer};
use crate::options::{CompileOptions, ModelRequest, Setup, Variant};

pub type OpenEnvironment = fn(&InputFile, Option<Variant>, &mut Report) -> Result<Arc<dyn EnvironmentSource>>;
pub type LoadModel = fn(&Files, &InputFile, &ModelRequest, &mut Report) -> Result<Model>;
pub type Describe = fn(&Files, &InputFile, &Setup, &mut Report) -> Result<Json>;

/// What a file gives a scene, and how it is opened.
#[derive(Clone, Copy)]
pub enum Reader {
    Environment(OpenEnvironment),
    Tables(&'static dyn TableFormat),
    Track(&'static TrackFormat),
    Model {
        load: LoadModel,
        /// The material language whose stock effects draw the model. It is compiled even if the user gives no material.
        language: Option<&'static dyn MaterialSource>,
    },
    Material(&'static dyn MaterialSource),
    /// An image that `codecs::picture` decodes.
    Image,
    Bundle(&'static dyn BundleFormat),
    Scene,
    /// A disc image or an archive. Paths continue into it, and it is never read whole.
    Container(OpenContainer),
    /// A companion of another file. Opening it directly fails with this message and help text.
    Part(&'static str, &'static str),
}

/// Which files of a folder `check` takes for this format's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    Never,
    ByExtension,
    ByName(&'static str),
}

/// The part that a file plays in a scene. A newly opened file replaces those of the same role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Environment,
    Track,
    Model,
    Material,
    /// A game's constants and samplers, which a shader is bound to.
    Technique,
    /// What only other files refer to.
    Resources,
    Texture,
    Scene,
}

pub struct Format {
    /// A unique name for messages, such as "an M2 model".
    pub name: &'static str,
    pub extensions: &'static [&'static str],
    pub reader: Reader,
    /// Tests for the format's magic bytes, which take priority over the file's name.
    pub has_signature: fn(&[u8]) -> bool,
    /// Tells this format from later ones that share an extension.
    pub fits: fn(&str, &[u8]) -> bool,
    /// A last-resort guess, for content that no other format recognises.
    pub could_be: fn(&[u8]) -> bool,
    pub search: Search,
    /// Whether its models hold only the clip and the variant that are asked for, and just the names of the others.
    pub reads_only_chosen: bool,
    /// Whether its model is a whole scene, with its own light and camera. In the window it replaces all open files.
    pub is_whole_scene: bool,
    /// Overrides the generic model or image description of `inspect`. Materials and bundles describe themselves.
    pub describe: Option<Describe>,
    pub editable: Option<&'static dyn Editable>,
    /// The extensions allowed for output in this format, the preferred one first.
    pub written_as: &'static [&'static str],
    /// The format's name for `new`, and the template that `new` writes.
    pub starter: Option<(&'static str, &'static str)>,
}

impl Format {
    /// A format that is known by its extensions alone.
    pub const fn new(name: &'static str, extensions: &'static [&'static str], reader: Reader) -> Self {
        Self {
            name,
            extensions,
            reader,
            has_signature: |_| false,
            fits: |_, _| true,
            could_be: |_| false,
            search: if matches!(reader, Reader::Material(_)) { Search::ByExtension } else { Search::Never },
            reads_only_chosen: false,
            is_whole_scene: false,
            describe: None,
            editable: None,
            written_as: extensions,
            starter: None,
        }
    }

    pub fn material_source(&self) -> Option<&'static dyn MaterialSource> {
        if let Reader::Material(source) = self.reader { Some(source) } else { None }
    }

    pub fn table_format(&self) -> Option<&'static dyn TableFormat> {
        if let Reader::Tables(format) = self.reader { Some(format) } else { None }
    }

    /// Whether edits of values can be saved into its files.
    pub fn holds_edits(&self) -> bool {
        self.editable.is_some() || self.table_format().is_some()
    }

    pub fn bundle_format(&self) -> Option<&'static dyn BundleFormat> {
        if let Reader::Bundle(format) = self.reader { Some(format) } else { None }
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Format {}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// A file that has been read and recognised.
#[derive(Clone, Debug)]
pub struct InputFile {
    pub path: PathBuf,
    pub format: &'static Format,
    pub bytes: Vec<u8>,
}

impl InputFile {
    pub fn text(&self) -> String {
        files::decode(&self.bytes)
    }

    pub fn is(&self, format: &Format) -> bool {
        self.format == format
    }

    pub fn role(&self) -> Role {
        match self.format.reader {
            Reader::Environment(_) | Reader::Tables(_) => Role::Environment,
            Reader::Track(_) => Role::Track,
            Reader::Model { .. } => Role::Model,
            Reader::Material(_) => Role::Material,
            Reader::Image => Role::Texture,
            Reader::Bundle(format) => format.role(&self.bytes),
            Reader::Scene => Role::Scene,
            Reader::Container(_) | Reader::Part(..) => Role::Resources,
        }
    }

    pub fn editable(&self) -> Result<&'static dyn Editable> {
        let lack = if self.format.holds_edits() { "can only be edited and compared" } else { "cannot be changed" };
        self.format
            .editable
            .ok_or_else(|| Diagnostic::error(format!("{} {lack}", self.format.name)).in_file(&self.path))
    }

    /// Runs `work` on its [`Editable`], which finds other files by `options`.
    pub fn change<T>(
        &self,
        files: &Files,
        options: &CompileOptions,
        work: impl FnOnce(&dyn Editable) -> Result<T>,
    ) -> Result<T> {
        let editable = self.editable()?;
        work(editable.with_sources(files, options).as_deref().unwrap_or(editable))
    }

    pub fn authority(&self) -> Authority {
        self.format.material_source().map_or(Authority::None, |source| source.authority(self.format))
    }

    /// Whether the two are the vertex and the fragment stage of a program, in one language.
    pub fn pairs_with(&self, other: &Self) -> bool {
        let stage = |input: &Self| {
            let source = input.format.material_source()?;
            Some((source.name(), source.stage(input)?))
        };
        stage(self).zip(stage(other)).is_some_and(|(this, other)| this.0 == other.0 && this.1 != other.1)
    }

    pub fn track(&self, files: &Files, report: &mut Report) -> Result<Arc<dyn TrackSource>> {
        let Reader::Track(format) = self.format.reader else {
            return Err(Diagnostic::error(format!("this is {}, not a track", self.format.name)).in_file(&self.path));
        };
        (format.open)(files, self, report)
    }

    /// Loads it as a model, with the files that it references.
    pub fn model(&self, files: &Files, request: &ModelRequest, report: &mut Report) -> Result<Model> {
        let Reader::Model { load, .. } = self.format.reader else {
            return Err(Diagnostic::error(format!("this is {}, not a model", self.format.name)).in_file(&self.path));
        };
        let model = files.searching(&request.roots, |files| load(files, self, request, report))?;
        if model.parts.is_empty() && model.setting.is_none() {
            return Err(Diagnostic::error("the model has nothing to draw").in_file(&self.path));
        }
        check_size(&model).map_err(|error| error.in_file(&self.path))?;
        Ok(model)
    }
}
