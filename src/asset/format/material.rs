//! A language that materials are written in.

use serde_json::Value as Json;

use super::InputFile;
use crate::asset::{MaterialOverride, Surface, Switch, Target};
use crate::diag::{Report, Result};
use crate::files::Files;
use crate::options::{CompileOptions, CompileRequest};
use crate::params::Assignment;
use crate::shader::Library;

/// The files of one material, and how they are to be compiled.
#[derive(Clone, Copy)]
pub struct MaterialFiles<'a> {
    pub library: &'a Library<'a>,
    /// One, or several that the language [combines](MaterialSource::combines). None stands for its stock effects.
    pub inputs: &'a [&'a InputFile],
    pub request: &'a CompileRequest,
}

/// An option that chooses within a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selector {
    Effect,
    Technique,
    Entry,
    Keyframe,
}

impl Selector {
    pub fn flag(self) -> &'static str {
        match self {
            Self::Effect => "--effect",
            Self::Technique => "--technique",
            Self::Entry => "-E",
            Self::Keyframe => "--keyframe",
        }
    }
}

/// How little a file's picture owes to Slicelight. Of two files, `verify` takes the higher as the original.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Authority {
    /// Nothing else can draw it.
    None,
    Source,
    /// Another compiler's output.
    Compiled,
}

/// For each program of a file, its entry in `check --json` or what is wrong with it.
pub type Checked = Vec<Result<Json>>;

pub trait MaterialSource: Sync {
    /// No two are alike.
    fn name(&self) -> &'static str;

    /// For a file that holds just one stage of a program.
    fn stage(&self, _input: &InputFile) -> Option<naga::ShaderStage> {
        None
    }

    /// Whether two stages can each be right and still not fit each other, so that they are checked together.
    fn links_stages(&self) -> bool {
        false
    }

    /// Whether several of its files make one material together.
    fn combines(&self, _inputs: &[&InputFile]) -> bool {
        false
    }

    /// Fails for an option of its own that is wrong whatever the file.
    fn check_options(&self, _files: &Files, _options: &CompileOptions) -> Result<()> {
        Ok(())
    }

    fn selectors(&self) -> &'static [Selector] {
        &[]
    }

    /// The options that choose each technique or entry point that draws. If one is chosen already, just that one.
    fn techniques(&self, files: MaterialFiles) -> Result<Vec<CompileOptions>> {
        Ok(vec![files.request.options.clone()])
    }

    /// Whether the files have the technique that is chosen, as an error if not. `None` if they have no techniques.
    fn find_technique(&self, _files: MaterialFiles) -> Option<Result<()>> {
        None
    }

    /// The switches that its files and `-D` leave open.
    fn switches(&self, _files: MaterialFiles) -> Result<Vec<Switch>> {
        Ok(Vec::new())
    }

    /// Gives one of [`Self::switches`] a value.
    fn set_switch(&self, request: &mut CompileRequest, switch: Assignment) {
        request.options.define.push(format!("{}={}", switch.name, switch.text));
    }

    /// Compiles what is chosen, for `surfaces`; with none, for a plain shape.
    fn compile(
        &self,
        files: MaterialFiles,
        surfaces: &[Surface],
        report: &mut Report,
    ) -> Result<Box<dyn MaterialOverride>>;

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

    /// For `inspect`. Unless it is `in_full`, what would be repeated at length is left out.
    fn describe(&self, files: MaterialFiles, in_full: bool, report: &mut Report) -> Result<Json>;

    /// The passes that draw the surface, or the one numbered `pass`. `target` is none that is made from WGSL.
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

    /// Whether what `options` choose says how its passes blend and cull.
    fn has_states(&self, _options: &CompileOptions) -> bool {
        false
    }
}
