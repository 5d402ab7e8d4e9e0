//! A material file, ready to be applied to any surface of any model.

use std::collections::BTreeMap;

use super::cocos::Cocos;
use super::d3d9::{self, D3d9};
use super::plain::Plain;
use super::shader_material::ShaderMaterial;
use super::wfx::Wfx;
use super::{FileKind, Input, Setup, Surface};
use crate::diag::{Report, Result};
use crate::files::Files;
use crate::model::{Material, Texture};
use crate::shader::Library;
use crate::shader::Translated;

pub enum Finish {
    Wfx(Box<Wfx>),
    Shader(Box<ShaderMaterial>),
}

impl Finish {
    /// Compiles the effect or technique that `setup` chooses. `inputs` is one file, or a vertex and a fragment shader.
    pub fn load(files: &Files, inputs: &[&Input], setup: &Setup, report: &mut Report) -> Result<Self> {
        let library = Library::new(files);
        match inputs {
            [input] if input.kind == FileKind::Wfx => {
                Wfx::open(files, inputs, setup, &[], report).map(|wfx| Self::Wfx(wfx.into()))
            }
            [input] if input.kind.is_cocos() => {
                Cocos::open(&library, input, setup)?.material(setup, report).map(Box::new).map(Self::Shader)
            }
            [first, ..] if first.kind.is_d3d9() => {
                let opened =
                    inputs.iter().map(|input| D3d9::open(files, input, setup, report)).collect::<Result<Vec<_>>>()?;
                d3d9::material(Some(files), &opened, setup, report).map(Box::new).map(Self::Shader)
            }
            _ => Plain::open(&library, inputs, setup, report)?.material().map(Box::new).map(Self::Shader),
        }
    }

    /// The material called `name`, with the textures that are `bound`. It takes from `surface` whatever the effect
    /// leaves to the application.
    pub fn material(&self, name: &str, surface: &Surface, bound: &BTreeMap<String, Texture>) -> Result<Material> {
        match self {
            Self::Wfx(wfx) => wfx.material(name, surface, bound),
            Self::Shader(shader) => Ok(shader.material(name, surface, bound)),
        }
    }

    /// The names of its textures, by slot number.
    pub fn texture_names(&self) -> Vec<String> {
        match self {
            Self::Wfx(wfx) => wfx.texture_names(),
            Self::Shader(shader) => shader.slots.iter().map(|slot| slot.name.clone()).collect(),
        }
    }

    pub fn shader(&self) -> Option<&ShaderMaterial> {
        if let Self::Shader(shader) = self { Some(shader) } else { None }
    }

    /// Whether it is meant for a flat picture, and not for a model.
    pub fn is_flat(&self) -> bool {
        matches!(self, Self::Shader(shader) if shader.flat)
    }

    /// The source of each pass, if it is a user's shader.
    pub fn programs(&self) -> &[Translated] {
        if let Self::Shader(shader) = self { &shader.programs } else { &[] }
    }
}
