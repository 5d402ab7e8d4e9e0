//! A language that materials are written in.

use serde_json::Value as Json;

use super::{EnvironmentSource, InputFile};
use crate::asset::{MaterialOverride, Model, Surface, Switch, Target};
use crate::diag::{Report, Result};
use crate::files::Files;
use crate::files::folder_of;
use crate::options::{CompileOptions, CompileRequest};
use crate::params::Assignment;
use crate::shader::Library;
use crate::shader::token::{directive, lines};

/// The files of one material, and how they are to be compiled.
#[derive(Clone, Copy)]
pub struct MaterialFiles<'a> {
    pub library: &'a Library<'a>,
    /// One file, or several that the language [combines](MaterialSource::combines). Empty selects its stock effects.
    pub inputs: &'a [&'a InputFile],
    pub request: &'a CompileRequest,
}

impl MaterialFiles<'_> {
    /// Their texts, and those of all that they include under any condition.
    pub fn texts_with_includes(&self) -> Vec<String> {
        let library = self.library;
        let added = self.inputs.iter().filter_map(|input| library.add(&input.path, input.text()).ok());
        let (mut found, mut next): (Vec<u32>, _) = (added.collect(), 0);
        while let Some(&file) = found.get(next) {
            let (source, chunk) = (library.source(file), library.chunk(file, None));
            for line in lines(&chunk.tokens) {
                let Some(("include", [path, ..])) = directive(line) else { continue };
                let given = self.request.options.include.iter().map(|folder| &**folder);
                let mut folders = [folder_of(&source.path)].into_iter().chain(given);
                let included = folders.find_map(|folder| library.find(folder, path.str())?.ok());
                found.extend(included.map(|chunk| chunk.start.file).filter(|file| !found.contains(file)));
            }
            next += 1;
        }
        found.into_iter().map(|file| library.source(file).text.clone()).collect()
    }
}

/// The scene that a material is compiled for.
#[derive(Clone, Copy, Default)]
pub struct Staging<'a> {
    pub model: Option<&'a Model>,
    /// With `None`, the material may bring [its own](MaterialOverride::environment).
    pub environment: Option<&'a dyn EnvironmentSource>,
}

impl Staging<'_> {
    pub fn surfaces(&self) -> &[Surface] {
        self.model.map_or(&[], |model| &model.surfaces)
    }
}

/// An option that selects something within a file, such as a technique.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selector {
    Effect,
    Technique,
    Entry,
    Keyframe,
    Light,
    Weather,
}

impl Selector {
    pub fn flag(self) -> &'static str {
        match self {
            Self::Effect => "--effect",
            Self::Technique => "--technique",
            Self::Entry => "-E",
            Self::Keyframe => "--keyframe",
            Self::Light => "--light",
            Self::Weather => "--weather",
        }
    }
}

/// The values that a [`Selector`] can take, and the selected one.
#[derive(Clone, Debug)]
pub struct Choice {
    pub selector: Selector,
    pub label: &'static str,
    pub names: Vec<String>,
    pub selected: String,
}

/// How independent of Slicelight a file's reference picture is. Of two files, `verify` takes the higher as the
/// original.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Authority {
    /// Only Slicelight can draw it.
    None,
    Source,
    /// Another compiler's output.
    Compiled,
}

/// For each program of a file, its entry in `check --json` or what is wrong with it.
pub type Checked = Vec<Result<Json>>;

pub trait MaterialSource: Sync {
    /// A unique name for the language.
    fn name(&self) -> &'static str;

    /// The shader stage, if the file holds exactly one.
    fn stage(&self, _input: &InputFile) -> Option<naga::ShaderStage> {
        None
    }

    /// Whether two valid stages can still fail to link, and so must be checked together.
    fn links_stages(&self) -> bool {
        false
    }

    /// Whether several of its files make one material together.
    fn combines(&self, _inputs: &[&InputFile]) -> bool {
        false
    }

    /// Validates the language's own options, without reference to any file.
    fn check_options(&self, _files: &Files, _options: &CompileOptions) -> Result<()> {
        Ok(())
    }

    fn selectors(&self) -> &'static [Selector] {
        &[]
    }

    /// One set of options for each drawable technique or entry point; only the selected one, if one is selected.
    fn techniques(&self, files: MaterialFiles) -> Result<Vec<CompileOptions>> {
        Ok(vec![files.request.options.clone()])
    }

    /// One set of options for each further way in which an engine draws the selected technique, as for shadows.
    fn phases(&self, _files: MaterialFiles) -> Result<Vec<CompileOptions>> {
        Ok(Vec::new())
    }

    /// Looks up the selected technique, and fails if it is absent. `None` if the files have no techniques.
    fn find_technique(&self, _files: MaterialFiles) -> Option<Result<()>> {
        None
    }

    /// The switches that neither the files nor `-D` set.
    fn switches(&self, _files: MaterialFiles) -> Result<Vec<Switch>> {
        Ok(Vec::new())
    }

    /// The files and their includes, if the macros that they test are for `-D` to define.
    fn preprocessed_texts(&self, _files: MaterialFiles) -> Vec<String> {
        Vec::new()
    }

    /// Gives one of [`Self::switches`] a value.
    fn set_switch(&self, request: &mut CompileRequest, switch: Assignment) {
        request.options.define.push(format!("{}={}", switch.name, switch.text));
    }

    /// Compiles the selected technique for `surfaces`, or for a default shape if there are none.
    fn compile(
        &self,
        files: MaterialFiles,
        surfaces: &[Surface],
        report: &mut Report,
    ) -> Result<Box<dyn MaterialOverride>>;

    /// Compiles it to be shown in a scene. A language that has an engine behind it adds what that engine would.
    fn compile_for(
        &self,
        files: MaterialFiles,
        staging: Staging,
        report: &mut Report,
    ) -> Result<Box<dyn MaterialOverride>> {
        self.compile(files, staging.surfaces(), report)
    }

    /// Compiles a translation of the passes `numbers` of another material.
    fn compile_port(
        &self,
        files: MaterialFiles,
        _numbers: &[usize],
        report: &mut Report,
    ) -> Result<Box<dyn MaterialOverride>> {
        self.compile(files, &[], report)
    }

    /// Compiles all that the files hold. With `permutations`, also under each value of each switch.
    fn check(&self, files: MaterialFiles, permutations: bool, report: &mut Report) -> Result<Checked>;

    /// The description for `inspect`. Long repeated parts are included only if `in_full`.
    fn describe(&self, files: MaterialFiles, in_full: bool, report: &mut Report) -> Result<Json>;

    /// Translates the main passes, or the one numbered `pass`. `target` is never one of those generated from WGSL.
    fn translate(
        &self,
        files: MaterialFiles,
        target: Target,
        pass: Option<usize>,
        report: &mut Report,
    ) -> Result<String>;

    fn authority(&self, _format: &super::Format) -> Authority {
        Authority::Source
    }

    /// Whether the selected technique sets its own blend and cull states.
    fn has_states(&self, _options: &CompileOptions) -> bool {
        false
    }
}
