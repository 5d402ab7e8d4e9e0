//! One technique, ready to draw.

use std::sync::Arc;

use serde_json::Value as Json;

use super::engine::{Geometry, Supply, stock_texture};
use super::switches::Switch;
use super::switches::{Defines, with_on};
use super::{Cocos, properties, states};
use crate::diag::{Diagnostic, Report, Result};
use crate::format::cocos::{self, Pass};
use crate::format::picture;
use crate::import::Setup;
use crate::import::shader_material::{ShaderMaterial, Slot};
use crate::model::{self, Sampler, Texture};
use crate::shader::Translated;

const SPRITE_TEXTURE: &str = "cc_spriteTexture";

/// The names by which effects usually call the texture that a model or sprite brings.
const MAIN_TEXTURES: [&str; 3] = ["mainTexture", "albedoMap", SPRITE_TEXTURE];

impl Cocos<'_> {
    pub fn material(&self, setup: &Setup, report: &mut Report) -> Result<ShaderMaterial> {
        let mut numbered = self.main_passes();
        numbered.retain(|(_, pass)| pass.compute.is_empty());
        let passes: Vec<_> = numbered.iter().map(|(_, pass)| *pass).collect();
        let first = passes.first().ok_or_else(|| {
            Diagnostic::error("the technique has only compute passes, which translate but draw nothing")
                .at(self.effect.file.place_of("passes"))
        })?;
        let switches = self.effect.switches(&passes)?;
        for name in crate::shader::glsl::defines(&setup.define)?.iter().map(|(name, _)| name).filter(|name| {
            !passes.iter().any(|pass| self.effect.mentions(pass, name) || pass.switch.as_ref() == Some(name))
        }) {
            report.warn(Diagnostic::unknown("switch", name, switches.iter().map(|switch| &switch.name)));
        }
        let (base, mut programs) = self.effect.settle(&passes, &self.defines, report)?;
        let mut wanted: Vec<_> = setup.textures.iter().map(|binding| &*binding.name).collect();
        wanted.extend(self.material.is_none().then_some(SPRITE_TEXTURE));
        let settled = base.clone();
        let base = wanted
            .into_iter()
            .fold(base, |defines, texture| self.reveal(texture, &passes, &switches, defines, &mut programs));

        let (mut material, mut defines) = (ShaderMaterial::default(), base.clone());
        material.revealed = base
            .iter()
            .filter(|(name, value)| settled.get(*name) != Some(value))
            .map(|(name, _)| name.clone())
            .collect();
        for switch in switches.iter().filter(|switch| !switch.is_engine()) {
            let param = switch.param();
            let default = base.get(&switch.name).cloned().unwrap_or_else(|| switch.values().swap_remove(0));
            // `-D` may give a value that the switch does not list; then it is not a parameter.
            let Ok(value) = param.parse(&default) else { continue };
            let set = setup.set_value(&format!("material.{}", switch.name)).and_then(|text| param.parse(text).ok());
            defines.extend(set.filter(|set| *set != value).map(|set| (switch.name.clone(), switch.definition(&set))));
            material.values.push((param, value));
        }
        if defines != base {
            programs = self.effect.compile(&passes, &defines, report)?;
        }
        let is_flat = |word| self.effect.mentions(first, word);
        material.flat = is_flat(SPRITE_TEXTURE)
            || is_flat("CCSampleWithAlphaSeparated")
            || self.effect.geometry(first) != Geometry::Mesh
            || !programs[0].stages.vertex.0.contains(".cc_mat")
            || first.states["pass"].is_string()
                && !is_flat("CCGetWorldMatrixFull")
                && !is_flat("SurfacesVertexModifyLocalPos");

        // The surface's own pass gets the plain names, whichever outline or the like is drawn before it.
        let mut drawn: Vec<_> = numbered.into_iter().zip(programs).collect();
        drawn.sort_by_key(|((_, pass), _)| pass.switch.is_some());
        let mut built = Vec::new();
        for ((index, pass), program) in drawn {
            let made = self.pass(index, pass, &program, &mut material, report)?;
            if pass.switch.as_ref().is_none_or(|switch| defines.get(switch).is_some_and(|value| value != "0")) {
                built.push(((pass.priority(), index), made, program));
            }
        }
        built.sort_by_key(|(order, ..)| *order);
        let all = self.main_passes();
        material.numbers =
            built.iter().filter_map(|((_, index), ..)| all.iter().position(|(known, _)| known == index)).collect();
        (material.passes, material.programs) = built.into_iter().map(|(_, pass, program)| (pass, program)).unzip();
        // The properties come first in lists, and the switches after them.
        material.values.sort_by_key(|(param, _)| param.is_switch);
        Ok(material)
    }

    /// Turns on the switch that makes the passes read `texture`, if they do not yet and one does.
    fn reveal(
        &self,
        texture: &str,
        passes: &[&Pass],
        switches: &[Switch],
        defines: Defines,
        programs: &mut Vec<Translated>,
    ) -> Defines {
        let reads = |programs: &[Translated]| {
            programs.iter().flat_map(|program| program.stages.textures()).any(|name| name.eq_ignore_ascii_case(texture))
        };
        if reads(programs) || !passes.iter().any(|pass| self.effect.mentions(pass, texture)) {
            return defines;
        }
        let mut open: Vec<_> =
            switches.iter().filter(|switch| switch.is_boolean() && switch.is_open(&defines)).collect();
        open.sort_by_key(|switch| switch.name != "USE_TEXTURE");
        let found = open.into_iter().take(64).find_map(|switch| {
            let trial = with_on(&defines, &[switch]);
            let compiled = self.effect.compile(passes, &trial, &mut Report::default());
            compiled.ok().filter(|compiled| reads(compiled)).map(|compiled| (trial, compiled))
        });
        found.map_or(defines, |(trial, compiled)| {
            *programs = compiled;
            trial
        })
    }

    /// Makes a pass, and adds its values and textures to `material`.
    fn pass(
        &self,
        index: usize,
        pass: &Pass,
        program: &Translated,
        material: &mut ShaderMaterial,
        report: &mut Report,
    ) -> Result<model::Pass> {
        let (owner_index, owner) = self.technique().owner_of(pass);
        let given = self.stored("_props", owner_index.unwrap_or(index));
        let mut properties = properties::read(&self.effect, owner, program, given, report)?;
        for property in &mut properties {
            let known = material
                .values
                .iter()
                .find(|(param, _)| param.name == property.param.name)
                .map(|(_, value)| *value == property.value);
            if known == Some(false) {
                property.param.name = format!("pass{index}.{}", property.param.name);
            }
            material.values.extend((known != Some(true)).then(|| (property.param.clone(), property.value.clone())));
        }
        let declared = owner.properties();
        let listed = declared
            .iter()
            .filter(|(_, property)| property["value"].is_string())
            .map(|(name, property)| property["target"].as_str().unwrap_or(name));
        for name in program.stages.textures().chain(listed) {
            if material.slots.iter().any(|slot| slot.name == name) {
                continue;
            }
            let aimed = declared.iter().filter(|(own, property)| property["target"].as_str().unwrap_or(own) == name);
            let stored = aimed
                .clone()
                .map(|(own, _)| &given[*own])
                .chain([&given[name]])
                .find(|reference| reference["__uuid__"].is_string());
            let stored = stored
                .map(|reference| self.image(reference))
                .transpose()
                .or_else(|error| report.missing(error).map(|()| None))?;
            let key = |key: &str| aimed.clone().map(|(_, property)| &property[key]).find(|value| !value.is_null());
            let stock = key("value").and_then(Json::as_str).unwrap_or(if name.starts_with("cc_") {
                "white"
            } else {
                "default"
            });
            let sampler = key("sampler").map(|sampler| states::sampler(&self.effect.file, sampler)).transpose()?;
            material.slots.push(Slot {
                name: name.into(),
                // A post-process reads the picture so far through a texture that is no property.
                from_surface: stored.is_none()
                    && (MAIN_TEXTURES.contains(&name)
                        || material.flat && aimed.clone().next().is_none() && !name.starts_with("cc_")),
                texture: stored.unwrap_or_else(|| stock_texture(stock)),
                sampler: sampler.or((name == SPRITE_TEXTURE).then_some(Sampler::CLAMPED)),
                upside_down: false,
            });
        }
        let supply = Supply::new(self.effect.geometry(pass), |name| program.calls(name));
        let fills = |member: &_| {
            supply
                .fills(member)
                .into_iter()
                .chain(properties.iter().flat_map(|property| property.fills(member)))
                .collect()
        };
        let bound =
            program.stages.clone().bind(&program.name, fills).map_err(|error| error.in_file(&self.effect.file.path))?;
        let (state, blend_constant) =
            states::read(&self.effect.file, &cocos::overlaid(&pass.states, self.stored("_states", index)), report)?;
        Ok(model::Pass { blend_constant, ..model::Pass::new(Arc::new(bound), state) })
    }

    fn image(&self, reference: &Json) -> Result<Texture> {
        let material = self.material.as_ref().ok_or_else(|| Diagnostic::error("only a material names images"))?;
        let path = material.asset(self.library, reference, &["png", "jpg", "jpeg", "tga"])?;
        let meta = self.library.files.optional_json(&path.with_added_extension("meta"));
        let sampler = states::image_sampler(&meta["subMetas"]["6c48a"]["userData"]);
        Ok(Texture::image(picture::decode(&path, &self.library.files.read(&path)?)?, sampler))
    }
}
