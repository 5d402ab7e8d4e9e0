//! Translating.

use std::path::PathBuf;

use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::import::{Input, Setup};
use crate::translate::{Target, translate};

/// A shader to translate, with its options.
#[derive(Clone, Debug)]
#[must_use]
pub struct Shader {
    setup: Setup,
}

impl Shader {
    /// Names one shader, effect or material, or a vertex and a pixel shader. Nothing is read yet.
    pub fn new(files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { setup: Setup { files: files.into_iter().map(Into::into).collect(), ..Setup::default() } }
    }

    /// Defines a macro or sets an effect's switch: `NAME`, or `NAME=VALUE`.
    pub fn define(mut self, definition: impl Into<String>) -> Self {
        self.setup.define.push(definition.into());
        self
    }

    /// Adds a folder to look for includes in.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.setup.include.push(folder.into());
        self
    }

    /// Takes chunks from this install of Cocos Creator.
    pub fn engine(mut self, folder: impl Into<PathBuf>) -> Self {
        self.setup.engine = Some(folder.into());
        self
    }

    /// Chooses a technique of a Cocos or HLSL effect, in place of the first.
    pub fn technique(mut self, name: impl Into<String>) -> Self {
        self.setup.technique = Some(name.into());
        self
    }

    /// Chooses an effect of a WFX file, in place of the first.
    pub fn effect(mut self, name: impl Into<String>) -> Self {
        self.setup.effect = Some(name.into());
        self
    }

    /// Chooses a function of an HLSL file, or a program of a compiled one.
    pub fn entry(mut self, name: impl Into<String>) -> Self {
        self.setup.entry = Some(name.into());
        self
    }

    /// Compiles HLSL for a profile, such as `ps_3_0`.
    pub fn profile(mut self, name: impl Into<String>) -> Self {
        self.setup.profile = Some(name.into());
        self
    }

    /// Reads the files and translates them.
    pub fn translate(&self, target: Target) -> Result<Translation> {
        let (files, mut report) = (Files::default(), Report::default());
        let inputs = self.setup.files.iter().map(|path| Input::read(&files, path)).collect::<Result<Vec<_>>>()?;
        let bytes = translate(&files, &inputs, &self.setup, target, None, &mut report)?;
        Ok(Translation { bytes, warnings: report.warnings, target })
    }
}

/// What a [`Shader`] became.
#[derive(Clone, Debug)]
pub struct Translation {
    /// The content of the file that `slicelight translate` would write.
    pub bytes: Vec<u8>,
    /// The problems that did not stop it.
    pub warnings: Vec<Diagnostic>,
    target: Target,
}

impl Translation {
    /// The bytes as text; `None` for SPIR-V.
    pub fn text(&self) -> Option<&str> {
        str::from_utf8(&self.bytes).ok().filter(|_| self.target != Target::Spirv)
    }
}
