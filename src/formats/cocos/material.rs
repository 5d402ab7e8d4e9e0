//! One technique, ready to draw.

use crate::asset::Switch;
use std::collections::BTreeMap;

use super::context::Role;
use super::engine::Geometry;
use super::switches::{Defines, with_on};
use super::syntax::Pass;
use super::textures::SPRITE_TEXTURE;
use super::uniforms::{EngineUniforms, Feed};
use super::{Cocos, overrides, properties, states};
use crate::asset::shader_material::ShaderMaterial;
use crate::diag::{Diagnostic, Report, Result};
use crate::options::CompileRequest;
use crate::params::{Param, Value};
use crate::scene;
use crate::scene::Phase;
use crate::shader::Translated;

/// The values by which a pass tells the pipeline its priority and number, and that it is instanced.
pub const ORDER: &str = "pass.order";
pub const IS_INSTANCED: &str = "pass.is_instanced";

/// A pass, compiled under its own switches.
struct Compiled<'a> {
    index: usize,
    pass: &'a Pass,
    defines: Defines,
    program: Translated,
}

impl Compiled<'_> {
    /// Whether its vertices go through any of the engine's matrices.
    fn is_placed(&self) -> bool {
        self.program.stages.vertex.info.uniforms.keys().any(|name| name.starts_with("cc_mat"))
    }
}

impl Cocos<'_> {
    pub fn material(&self, request: &CompileRequest, report: &mut Report) -> Result<ShaderMaterial> {
        let (is_users, mut numbered) = (self.context.role == Role::Any, self.chosen_passes()?);
        numbered.retain(|(_, pass)| pass.compute.is_empty());
        let &(first_index, _) = numbered.first().ok_or_else(|| {
            let problem = match self.main_passes().is_empty() {
                true => "the technique has no pass that the forward pipeline draws",
                false => "the technique has only compute passes, which translate but draw nothing",
            };
            Diagnostic::error(problem).at(self.effect.file.place_of("passes"))
        })?;
        let mut phases = BTreeMap::new();
        for &phase in &self.context.phases {
            let extra = self.pass_in(phase).filter(|(index, pass)| *index != first_index && pass.compute.is_empty());
            phases.extend(extra.map(|(index, _)| (index, Phase::Named(phase))));
            numbered.extend(extra);
        }
        let passes: Vec<_> = numbered.iter().map(|(_, pass)| *pass).collect();
        let switches = self.effect.switches(&passes)?;
        for name in crate::shader::glsl::defines(&request.options.define)?.iter().map(|(name, _)| name).filter(|name| {
            is_users
                && !passes.iter().any(|pass| self.effect.mentions(pass, name) || pass.switch.as_ref() == Some(name))
        }) {
            report.warn(Diagnostic::unknown("switch", name, switches.iter().map(|switch| &switch.name)));
        }
        let settled = self.settle(&numbered, report)?.into_iter().zip(numbered);
        let mut compiled: Vec<_> =
            settled.map(|((defines, program), (index, pass))| Compiled { index, pass, defines, program }).collect();
        // The main pass gets the unprefixed parameter names, even if an outline or similar pass is drawn before it.
        compiled.sort_by_key(|it| (phases.contains_key(&it.index), it.pass.switch.is_some()));

        let name = self.material.as_ref().filter(|_| !is_users).map(|file| file.name.clone());
        let mut material = ShaderMaterial { name, ..ShaderMaterial::default() };
        let wanted = request.textures.iter().map(String::as_str).filter(|_| is_users);
        for texture in wanted.chain(self.material.is_none().then_some(SPRITE_TEXTURE)) {
            material.revealed.extend(self.reveal(texture, &switches, &mut compiled));
        }
        self.add_switches(&switches, &mut compiled, request, &mut material, report)?;

        let first = compiled.iter().find(|it| it.index == first_index).filter(|_| is_users);
        let is_sprite = first.is_some_and(|first| self.is_sprite(first));
        material.flat = is_sprite || first.is_some_and(|first| self.is_flat(first));
        if self.context.feed != Feed::Bare {
            let is_in_pixels = is_sprite && first.is_some_and(Compiled::is_placed);
            for preview in compiled.iter_mut().map(|it| &mut it.program.stages.preview) {
                preview.signed_depth = true;
                if is_in_pixels {
                    preview.attribute = Some(Geometry::Sprite.dialect().attribute);
                }
            }
        }

        let fillings = compiled.iter().map(|it| Ok((it.index, self.fillings(it.index, it.pass, &it.program)?)));
        let slots = self.add_slots(&fillings.collect::<Result<Vec<_>>>()?, &mut material, report)?;
        let mut built = Vec::new();
        for (compiled, slots) in compiled.into_iter().zip(slots) {
            let mut made = self.pass(&compiled, &slots, &mut material, report)?;
            let Compiled { index, pass, defines, program } = compiled;
            if overrides::is_on(pass, |switch| defines.get(switch).cloned()) {
                let priority = Pass { states: self.overrides(index).states.clone(), ..Pass::default() }.priority();
                made.phase = phases.get(&index).copied();
                made.values.insert(ORDER.into(), Value::Int((priority.clamp(0, 255) as u32) << 16 | index as u32));
                if defines.get("USE_INSTANCING").is_some_and(|value| value != "0") {
                    made.values.insert(IS_INSTANCED.into(), Value::Bool(true));
                }
                built.push(((made.phase.is_some(), priority, index), made, program));
            }
        }
        built.sort_by_key(|(order, ..)| *order);
        let all = self.main_passes();
        material.numbers =
            built.iter().filter_map(|((.., index), ..)| all.iter().position(|(known, _)| known == index)).collect();
        (material.passes, material.programs) = built.into_iter().map(|(_, pass, program)| (pass, program)).unzip();
        // The engine draws all that does not blend before all that does, whatever the order of the passes.
        let mut is_before_sky = true;
        for pass in material.passes.iter_mut().filter(|pass| pass.state.blend.is_none() && pass.phase.is_none()) {
            is_before_sky &= !pass.state.is_transparent();
            pass.phase = is_before_sky.then_some(Phase::Opaque);
        }
        // The properties come first in lists, and the switches after them.
        material.values.sort_by_key(|(param, _)| param.is_switch);
        Ok(material)
    }

    /// Whether it is written for a sprite, with or without that sprite's image.
    fn is_sprite(&self, first: &Compiled) -> bool {
        let (mentions, vertex) = (|word| self.effect.mentions(first.pass, word), &first.program.stages.vertex.info);
        let has_world = vertex.uniforms.contains_key("cc_matWorld") || mentions("a_matWorld0");
        let is_overlay = self.overrides(first.index).states["depthStencilState"]["depthTest"] == false;
        let has_sign =
            mentions("USE_LOCAL") || !has_world && !mentions("a_normal") && (is_overlay || mentions("a_color"));
        let has_image = mentions(SPRITE_TEXTURE) || mentions("CCSampleWithAlphaSeparated");
        self.effect.geometry(first.pass) == Geometry::Mesh && (has_image || has_sign)
    }

    /// Whether it is written for a particle, or for the whole screen.
    fn is_flat(&self, first: &Compiled) -> bool {
        let mentions = |word| self.effect.mentions(first.pass, word);
        self.effect.geometry(first.pass) != Geometry::Mesh
            || !first.is_placed()
            || first.pass.states["pass"].is_string()
                && !mentions("CCGetWorldMatrixFull")
                && !mentions("SurfacesVertexModifyLocalPos")
    }

    /// If no pass samples `texture` yet, enables the switch that makes one do so, in the passes that leave it unset.
    /// Returns its name.
    fn reveal(&self, texture: &str, switches: &[Switch], compiled: &mut [Compiled]) -> Option<String> {
        let reads = |program: &Translated| program.stages.textures().any(|name| name.eq_ignore_ascii_case(texture));
        if compiled.iter().any(|it| reads(&it.program))
            || !compiled.iter().any(|it| self.effect.mentions(it.pass, texture))
        {
            return None;
        }
        let is_open = |switch: &&Switch| {
            switch.is_boolean() && compiled.iter().any(|it| super::switches::is_open(switch, &it.defines))
        };
        let mut open: Vec<_> = switches.iter().filter(is_open).collect();
        open.sort_by_key(|switch| switch.name != "USE_TEXTURE");
        for switch in open.into_iter().take(64) {
            let with_switch = |it: &Compiled| {
                let defines =
                    with_on(&it.defines, super::switches::is_open(switch, &it.defines).then_some(switch).as_slice());
                Ok((self.effect.compile_pass(it.pass, &defines, &mut Report::default())?, defines))
            };
            if let Ok(trial) = compiled.iter().map(with_switch).collect::<Result<Vec<_>>>()
                && trial.iter().any(|(program, _)| reads(program))
            {
                for (it, new) in compiled.iter_mut().zip(trial) {
                    (it.program, it.defines) = new;
                }
                return Some(switch.name.clone());
            }
        }
        None
    }

    /// Adds each pass's switches to `material`, and compiles again the passes whose switches `request` sets.
    fn add_switches(
        &self,
        switches: &[Switch],
        compiled: &mut [Compiled],
        request: &CompileRequest,
        material: &mut ShaderMaterial,
        report: &mut Report,
    ) -> Result<()> {
        let group = material.name.clone().unwrap_or(scene::Material::USER.into());
        for Compiled { index, pass, defines, program } in compiled {
            let (pass_switches, before) = (self.effect.switches(&[pass])?, defines.clone());
            for switch in switches.iter().filter(|switch| !switch.is_engine) {
                if pass_switches.iter().all(|pass_switches| pass_switches.name != switch.name) {
                    continue;
                }
                let mut param = switch.param();
                let default = defines.get(&switch.name).cloned().unwrap_or_else(|| switch.values().swap_remove(0));
                // `-D` may give a value that the switch does not list; then it is not a parameter.
                let Ok(value) = param.parse(&default) else { continue };
                add_value(material, *index, &mut param, &value);
                let set = request.value(&format!("{group}.{}", param.name)).and_then(|text| param.parse(text).ok());
                defines
                    .extend(set.filter(|set| *set != value).map(|set| (switch.name.clone(), switch.definition(&set))));
            }
            if *defines != before {
                *program = self.effect.compile_pass(pass, defines, report)?;
            }
        }
        Ok(())
    }

    /// Makes a pass, and adds its values to `material`. `slots` has the slot of each of its textures.
    fn pass(
        &self,
        &Compiled { index, pass, ref program, ref defines }: &Compiled,
        slots: &BTreeMap<String, String>,
        material: &mut ShaderMaterial,
        report: &mut Report,
    ) -> Result<scene::Pass> {
        let (owner, overrides) = (self.technique().owner_of(pass), self.overrides(index));
        let mut properties = properties::read(&self.effect, owner, program, &overrides.properties, report)?;
        for property in &mut properties {
            add_value(material, index, &mut property.param, &property.value);
        }
        let geometry = if super::engine::draws_sprite(program) { Geometry::Sprite } else { self.effect.geometry(pass) };
        let engine_uniforms = EngineUniforms::new(program, geometry, self.context.feed);
        let fills = |member: &_| {
            engine_uniforms
                .fills(member)
                .into_iter()
                .chain(properties.iter().flat_map(|property| property.fills(member)))
                .collect()
        };
        let bind = || {
            let mut stages = program.stages.clone();
            for global in &mut stages.globals {
                if let Some(slot) = slots.get(&global.name) {
                    global.name.clone_from(slot);
                }
            }
            stages.bind(&program.name, fills).map_err(|error| error.in_file(&self.effect.file.path))
        };
        let names: Vec<_> = properties.iter().map(|property| &property.param.name).collect();
        let key = format!("{:?}", (self.technique, index, defines, names, slots, geometry, self.context.feed));
        let (mut state, blend_constant) = states::read(&self.effect.file, &overrides.states, report)?;
        // By itself, a pass for extra lights finds no depth to be equal to.
        if self.context.only.is_some() && state.depth_compare == wgpu_types::CompareFunction::Equal {
            state.depth_compare = wgpu_types::CompareFunction::LessEqual;
        }
        Ok(scene::Pass { blend_constant, ..scene::Pass::new(self.effect.bound(&key, bind)?, state) })
    }
}

/// Adds a value of the pass `index`. It shares an earlier pass's of that name if they are equal, and else is renamed.
fn add_value(material: &mut ShaderMaterial, index: usize, param: &mut Param, value: &Value) {
    match material.values.iter().find(|(known, _)| known.name == param.name) {
        Some((_, known)) if known == value => return,
        Some(_) => param.name = format!("pass{index}.{}", param.name),
        None => {}
    }
    material.values.push((param.clone(), value.clone()));
}
