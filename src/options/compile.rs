//! How a material is compiled.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::quantity::is_false;
use crate::params::{self, Assignment};

// What is chosen within a material's files, and what its compiler is told.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct CompileOptions {
    /// The effect within a WFX file [default: the first]
    #[arg(long, value_name = "NAME", help_heading = "Materials")]
    pub effect: Option<String>,
    /// The technique within an effect, or a Paradise technique or material [default: the first]
    #[arg(long, value_name = "NAME", help_heading = "Materials")]
    pub technique: Option<String>,
    /// Use a WFX effect's FixedFunc block
    #[arg(long, help_heading = "Materials")]
    #[serde(skip_serializing_if = "is_false")]
    pub fixed_function: bool,
    /// Define a macro, or set an effect's switch
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]", help_heading = "Materials")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub define: Vec<String>,
    /// Look in this folder for chunks, shaders, and the files that a model names; also an MPQ archive or a client's folder
    #[arg(short = 'I', long, value_name = "DIR", help_heading = "Materials")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub include: Vec<PathBuf>,
    /// The function of an HLSL file, or the program of a compiled one, to show in place of a technique
    #[arg(short = 'E', long, value_name = "NAME", help_heading = "Materials")]
    pub entry: Option<String>,
    /// The profile to compile HLSL for [default: the effect's own, or else ps_2_0]
    #[arg(short = 'T', long, value_name = "PROFILE", help_heading = "Materials")]
    pub profile: Option<String>,
    /// Make zero times anything zero, as Direct3D 9's hardware does
    #[arg(long, help_heading = "Materials")]
    #[serde(skip_serializing_if = "is_false")]
    pub legacy_multiply: bool,
    /// A Cocos Creator install, or the folder that holds its `chunks`
    #[arg(long, value_name = "DIR", help_heading = "Materials")]
    pub engine: Option<PathBuf>,
}

impl CompileOptions {
    /// These options merged over `under`. Their macro definitions come last, and their include folders first.
    pub fn over(self, under: Self) -> Self {
        Self {
            define: [under.define, self.define].concat(),
            include: [self.include, under.include].concat(),
            effect: self.effect.or(under.effect),
            technique: self.technique.or(under.technique),
            fixed_function: self.fixed_function || under.fixed_function,
            entry: self.entry.or(under.entry),
            profile: self.profile.or(under.profile),
            legacy_multiply: self.legacy_multiply || under.legacy_multiply,
            engine: self.engine.or(under.engine),
        }
    }
}

/// All that decides what a material's files compile to.
#[derive(Clone, Debug, Default)]
pub struct CompileRequest {
    pub options: CompileOptions,
    /// The values that the user sets, of which a compiler takes its switches. A later one wins.
    pub values: Vec<Assignment>,
    /// The texture slots that the user fills.
    pub textures: Vec<String>,
    /// The uniforms whose values a game's file holds. The scene does not fill them, whatever their names.
    pub stored_constants: Vec<String>,
}

impl From<CompileOptions> for CompileRequest {
    fn from(options: CompileOptions) -> Self {
        Self { options, ..Self::default() }
    }
}

impl CompileRequest {
    /// The text that a parameter is last set to.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.values.iter().rfind(|set| params::names(&set.name, name)).map(|set| set.text.as_str())
    }

    pub fn with_technique(&self, technique: Option<String>) -> Self {
        Self { options: CompileOptions { technique, ..self.options.clone() }, ..self.clone() }
    }
}
