//! A material file, ready to be applied to any surface of any model.

use super::cocos::CocosEffect;
use super::wfx::WfxEffect;
use super::{FileKind, Input, Setup, Surface};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::format::cocos::EffectFile;
use crate::format::wfx::WfxFile;
use crate::model::Material;

pub enum Finish {
    Wfx(WfxEffect),
    Cocos(CocosEffect),
}

impl Finish {
    /// Compiles the effect or technique of `input` that `setup` chooses.
    pub fn load(files: &Files, input: &Input, setup: &Setup, report: &mut Report) -> Result<Self> {
        match input.kind {
            FileKind::Wfx => {
                let file = WfxFile::parse(&input.path, input.text(), report)?;
                WfxEffect::new(&file, file.effect(setup.effect.as_deref())?, setup.fixed_function, report)
                    .map(Self::Wfx)
            }
            FileKind::Cocos => {
                CocosEffect::new(files, &EffectFile::parse(&input.path, input.text())?, setup, report).map(Self::Cocos)
            }
            _ => Err(Diagnostic::error("this is not a .wfx or .effect file").in_file(&input.path)),
        }
    }

    /// The material called `name`, which takes from `surface` whatever the effect leaves to the application.
    pub fn material(&self, name: &str, surface: &Surface) -> Result<Material> {
        match self {
            Self::Wfx(effect) => effect.material(name, surface),
            Self::Cocos(effect) => Ok(effect.material(name, surface)),
        }
    }

    /// The names of its textures, by slot number.
    pub fn texture_names(&self) -> Vec<String> {
        match self {
            Self::Wfx(_) => super::wfx::TEXTURES.map(str::to_owned).into(),
            Self::Cocos(effect) => effect.texture_names(),
        }
    }
}
