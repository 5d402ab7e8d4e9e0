//! Translating.

use std::path::PathBuf;

use crate::asset::Target;
use crate::diag::{Diagnostic, Report, Result};
use crate::formats;
use crate::options::CompileOptions;

/// A shader to translate, with its options.
#[derive(Clone, Debug)]
#[must_use]
pub struct Shader {
    files: Vec<PathBuf>,
    options: CompileOptions,
}

impl Shader {
    /// Names one shader, effect or material, or a vertex and a pixel shader. Nothing is read yet.
    pub fn new(files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { files: files.into_iter().map(Into::into).collect(), options: CompileOptions::default() }
    }

    /// Defines a macro or sets an effect's switch: `NAME`, or `NAME=VALUE`.
    pub fn define(mut self, definition: impl Into<String>) -> Self {
        self.options.define.push(definition.into());
        self
    }

    /// Adds a folder to look for includes in.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.include.push(folder.into());
        self
    }

    /// Takes chunks from this install of Cocos Creator.
    pub fn engine(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.engine = Some(folder.into());
        self
    }

    /// Chooses a technique of a Cocos or HLSL effect, in place of the first.
    pub fn technique(mut self, name: impl Into<String>) -> Self {
        self.options.technique = Some(name.into());
        self
    }

    /// Chooses an effect of a WFX file, in place of the first.
    pub fn effect(mut self, name: impl Into<String>) -> Self {
        self.options.effect = Some(name.into());
        self
    }

    /// Chooses a function of an HLSL file, or a program of a compiled one.
    pub fn entry(mut self, name: impl Into<String>) -> Self {
        self.options.entry = Some(name.into());
        self
    }

    /// Compiles HLSL for a profile, such as `ps_3_0`.
    pub fn profile(mut self, name: impl Into<String>) -> Self {
        self.options.profile = Some(name.into());
        self
    }

    /// Reads the files and translates them.
    pub fn translate(&self, target: Target) -> Result<Translation> {
        let (files, mut report) = (formats::files(), Report::default());
        let inputs = self.files.iter().map(|path| formats::read(&files, path)).collect::<Result<Vec<_>>>()?;
        let bytes = formats::translate(
            &files,
            &Vec::from_iter(&inputs),
            &self.options.clone().into(),
            target,
            None,
            &mut report,
        )?;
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
