//! A pass's textures, as slots of the material. Passes share a slot where they give it the same image and sampler.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::assets::uuid_of;
use super::context::Role;
use super::cube::Cube;
use super::engine::stock_texture;
use super::syntax::Pass;
use super::{Cocos, states};
use crate::asset::MemoryBudget;
use crate::asset::shader_material::{ShaderMaterial, Slot};
use crate::diag::{Diagnostic, Report, Result};
use crate::scene::{Sampler, Texture};
use crate::shader::Translated;

pub const SPRITE_TEXTURE: &str = "cc_spriteTexture";

/// The names by which effects usually call the texture that a model or sprite brings.
const MAIN_TEXTURES: [&str; 3] = ["mainTexture", "albedoMap", SPRITE_TEXTURE];

/// The source of one texture binding of a pass.
#[derive(PartialEq)]
pub struct Filling {
    /// The uniform.
    name: String,
    /// The material's reference to an image.
    image: Option<Json>,
    /// The effect's default and its sampler, which count only where there is no image.
    stock: String,
    sampler: Option<Sampler>,
    is_property: bool,
}

impl Cocos<'_> {
    /// The textures that a pass reads, and then the others among its properties.
    pub(super) fn fillings(&self, index: usize, pass: &Pass, program: &Translated) -> Result<Vec<Filling>> {
        let (declared, given) = (self.technique().owner_of(pass).properties(), &self.overrides(index).properties);
        let listed = declared
            .iter()
            .filter(|(_, property)| property["value"].is_string())
            .map(|(name, property)| property["target"].as_str().unwrap_or(name));
        let mut fillings = Vec::new();
        for name in program.stages.textures().chain(listed) {
            let aimed = declared
                .iter()
                .filter(|(property_name, property)| property["target"].as_str().unwrap_or(property_name) == name);
            let mut references = aimed.clone().map(|(property_name, _)| &given[*property_name]).chain([&given[name]]);
            let key = |key: &str| aimed.clone().map(|(_, property)| &property[key]).find(|value| !value.is_null());
            let usual = if name.starts_with("cc_") { "white" } else { "default" };
            let sampler = key("sampler").map(|sampler| states::sampler(&self.effect.file, sampler)).transpose()?;
            fillings.push(Filling {
                name: name.into(),
                image: references.find(|reference| reference["__uuid__"].is_string()).cloned(),
                stock: key("value").and_then(Json::as_str).unwrap_or(usual).into(),
                sampler: sampler
                    .or((name == SPRITE_TEXTURE && self.context.role == Role::Any).then_some(Sampler::FLAT)),
                is_property: aimed.clone().next().is_some(),
            });
        }
        Ok(fillings)
    }

    /// Adds the slots of passes, which come with their numbers. Returns each pass's slot for each of its uniforms.
    pub(super) fn add_slots(
        &self,
        passes: &[(usize, Vec<Filling>)],
        material: &mut ShaderMaterial,
        report: &mut Report,
    ) -> Result<Vec<BTreeMap<String, String>>> {
        let (mut known, mut names) = (Vec::<(&Filling, String)>::new(), Vec::new());
        for (index, fillings) in passes {
            let mut pass_slots = BTreeMap::new();
            for filling in fillings {
                let Filling { name, image, stock, sampler, is_property } = filling;
                if let Some((_, slot)) = known.iter().find(|(other, _)| other.is_like(filling)) {
                    pass_slots.insert(name.clone(), slot.clone());
                    continue;
                }
                let mut slot = name.clone();
                if known.iter().any(|(other, _)| other.name == *name) {
                    slot = format!("pass{index}.{name}");
                    material.aliases.push((name.clone(), slot.clone()));
                }
                let image = image.as_ref().map(|reference| self.image(reference, report)).transpose();
                let image = image.or_else(|error| report.missing(error).map(|()| None))?;
                let mut everywhere = passes.iter().flat_map(|(_, fillings)| fillings);
                let is_left_at_default =
                    filling.image.is_none() && everywhere.any(|other| other.name == *name && other.image.is_some());
                // A post-process effect samples the scene through a texture that is not a property.
                let is_main = match self.context.role {
                    Role::Any => {
                        MAIN_TEXTURES.contains(&&**name) || material.flat && !is_property && !name.starts_with("cc_")
                    }
                    Role::Mesh | Role::Overlay => name == SPRITE_TEXTURE,
                };
                material.slots.push(Slot {
                    name: slot.clone(),
                    from_surface: is_main && image.is_none() && !is_left_at_default,
                    sampler: if image.is_none() { *sampler } else { None },
                    texture: image.unwrap_or_else(|| stock_texture(stock)),
                    upside_down: false,
                });
                pass_slots.insert(name.clone(), slot.clone());
                known.push((filling, slot));
            }
            names.push(pass_slots);
        }
        Ok(names)
    }

    fn image(&self, reference: &Json, report: &mut Report) -> Result<Texture> {
        let material = self.material.as_ref().ok_or_else(|| Diagnostic::error("only a material names images"))?;
        let (files, project) = (self.library.files, &material.project);
        let asset = project.asset(files, uuid_of(reference).unwrap_or_default(), "image").ok();
        if let Some(asset) = asset.as_ref().filter(|asset| Cube::is(asset)) {
            return Ok(Cube::read(files, project, asset, report)?.texture);
        }
        let found = material.image(files, reference)?;
        Ok(Texture::image(found.decode(&MemoryBudget::for_images())?, states::image_sampler(&found.settings)))
    }
}

impl Filling {
    fn is_like(&self, other: &Self) -> bool {
        match (&self.image, &other.image) {
            (Some(ours), Some(theirs)) => self.name == other.name && ours["__uuid__"] == theirs["__uuid__"],
            _ => self == other,
        }
    }
}
