//! A Cocos effect as a material: its chunks are expanded, and its GLSL goes through naga to WGSL.

mod source;
mod states;
mod uniforms;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value as Yaml;

use self::source::Compiler;
use self::uniforms::Properties;
use super::{Setup, Surface};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::format::cocos::EffectFile;
use crate::model::{Material, Pass, Texture};
use crate::params::{Param, Value};
use crate::shader::{Shape, Source, glsl};

/// The names by which effects usually call the texture that a model or sprite brings.
const MAIN_TEXTURES: [&str; 3] = ["mainTexture", "albedoMap", "cc_spriteTexture"];

/// One technique of an effect.
pub struct CocosEffect {
    passes: Vec<Pass>,
    values: Vec<(Param, Value)>,
    textures: Vec<(String, Texture)>,
    /// The expanded GLSL of each pass's two stages.
    pub sources: Vec<[Source; 2]>,
}

impl CocosEffect {
    pub fn new(files: &Files, file: &EffectFile, setup: &Setup, report: &mut Report) -> Result<Self> {
        let technique = file.technique(setup.technique.as_deref())?;
        let compiler = Compiler::new(files, file, setup)?;
        let mut effect = Self { passes: Vec::new(), values: Vec::new(), textures: Vec::new(), sources: Vec::new() };
        // Passes with a phase serve shadows and extra lights.
        let main = technique.passes.iter().filter(|pass| pass.phase.as_ref().is_none_or(|phase| phase == "default"));
        for pass in main.filter(|pass| pass.switch.as_ref().is_none_or(|switch| compiler.is_on(switch))) {
            let sources = compiler.stages(pass)?;
            let stages = glsl::translate(&sources[0], &sources[1], report)?;
            let owner = pass.property_index.and_then(|index| technique.passes.get(index)).unwrap_or(pass);
            let properties =
                Properties::new(file, owner.properties.as_ref().unwrap_or(&BTreeMap::new()), &stages.globals)?;
            for global in stages.globals.iter().filter(|global| matches!(global.shape, Shape::Texture { .. })) {
                let value = owner
                    .properties
                    .iter()
                    .flatten()
                    .find(|(name, _)| **name == global.name)
                    .map(|(_, property)| &property.value);
                if !effect.textures.iter().any(|(known, _)| *known == global.name) {
                    effect
                        .textures
                        .push((global.name.clone(), stock_texture(value.and_then(Yaml::as_str).unwrap_or("default"))));
                }
            }
            let program = stages.bind(&format!("{} {}", pass.vert, pass.frag), |member| properties.fills(member));
            let mut drawn = Pass {
                blend_constant: pass.blend_state.blend_color,
                ..Pass::new(Arc::new(program), states::render_state(file, pass, report)?)
            };
            for (param, value) in properties.values {
                match effect.values.iter().find(|(known, _)| known.name == param.name) {
                    None => effect.values.push((param, value)),
                    Some((_, earlier)) if *earlier != value => _ = drawn.values.insert(param.name, value),
                    Some(_) => {}
                }
            }
            effect.passes.push(drawn);
            effect.sources.push(sources);
        }
        if effect.passes.is_empty() {
            Err(Diagnostic::error("the technique has no main pass to draw").at(file.place_of("passes")))
        } else {
            Ok(effect)
        }
    }

    pub fn material(&self, name: &str, surface: &Surface) -> Material {
        let mut material = Material {
            name: name.into(),
            passes: self.passes.clone(),
            textures: self.textures.iter().cloned().collect(),
            ..Material::default()
        };
        for (_, texture) in material.textures.iter_mut().filter(|(name, _)| MAIN_TEXTURES.contains(&name.as_str())) {
            *texture = surface.texture.clone().unwrap_or_else(|| texture.clone());
        }
        self.values.iter().fold(material, |material, (param, value)| material.with_param(param.clone(), value.clone()))
    }

    pub fn texture_names(&self) -> Vec<String> {
        self.textures.iter().map(|(name, _)| name.clone()).collect()
    }
}

/// The engine's textures, by the names that a property's value may have.
fn stock_texture(name: &str) -> Texture {
    match name {
        "white" => Texture::solid([255; 4]),
        "black" => Texture::solid([0, 0, 0, 255]),
        "grey" => Texture::solid([119, 119, 119, 255]),
        "normal" => Texture::solid([127, 127, 255, 255]),
        "empty" => Texture::solid([0; 4]),
        _ => {
            let checker = |x: u32, y: u32| {
                if (x / 8 + y / 8).is_multiple_of(2) { [221, 221, 221, 255] } else { [85, 85, 85, 255] }
            };
            Texture::image(
                image::RgbaImage::from_fn(16, 16, |x, y| checker(x, y).into()),
                crate::model::Sampler::REPEAT,
            )
        }
    }
}
