//! Binds a program's uniforms and textures, by what its host supplies and else by their names.

use std::sync::Arc;

use wgpu_types::TextureViewDimension;

use super::draft::{Initial, sample_slot};
use super::{StandaloneShader, names};
use crate::asset::shader_material::{ShaderMaterial, Slot};
use crate::atom::Atom;
use crate::diag::Result;
use crate::formats::cocos::{EngineUniforms, Feed, Geometry};
use crate::params::{Kind, Param, Value};
use crate::scene::{self, Buffer, BufferSize, Pass, ProvokingVertex, RenderState, Resource, Source, Texture};
use crate::shader::{Member, Shape, wgsl};

impl StandaloneShader {
    /// The pass by itself. An image takes the place of each buffer that it reads.
    pub fn material(self) -> Result<ShaderMaterial> {
        let slots = self.slots();
        self.undrawable.map_or(Ok(()), Err)?;
        let (stages, supplies) = (&self.program.stages, self.supplies);
        // The port of a Cocos effect keeps the engine's names.
        let engine = EngineUniforms::new(&self.program, Geometry::Mesh, Feed::Bare);
        let from_engine = |member: &Member| {
            Some(engine.fills(member)).filter(|fills| member.name.starts_with("cc_") && !fills.is_empty())
        };
        let signed_depth = self.program.wgsl.is_none() || super::ported::remaps_depth(stages);
        let initial = |member: &Member| supplies.initial.iter().find(|it| it.name == member.name);
        let input = |member: &Member| match supplies.inputs.iter().find(|(name, _)| *name == member.name) {
            Some(&(_, input)) => Some(input),
            None => names::input(member, signed_depth).filter(|_| initial(member).is_none()),
        };
        let placed = stages.members().any(|member| {
            input(member).is_some_and(|input| input.name.contains("projection"))
                || matches!(&*member.name, "cc_matProj" | "cc_matViewProj")
        });
        // The translation of a lone Direct3D 9 pixel shader has a vertex stage of ours.
        let was_lone = stages.globals.iter().any(|global| global.name == "sl")
            && stages.members().any(|member| member.name == "world_view_projection");
        let mut material = ShaderMaterial {
            flat: self.lone_fragment || was_lone || !placed || supplies.flat,
            slots,
            values: supplies.switches.clone(),
            sizes: supplies.sizes.clone(),
            aliases: supplies.aliases.clone(),
            wiring: supplies.buffers.clone(),
            ..ShaderMaterial::default()
        };
        let program = stages.clone().bind(&self.program.name, |member| match input(member) {
            Some(input) if member.ty.starts_with("mat3") => (0..3)
                .flat_map(|column| {
                    member
                        .fill(3 * column, 3, Source::Input(input))
                        .into_iter()
                        .map(move |fill| scene::Fill { first: 4 * column, ..fill })
                })
                .collect(),
            Some(input) => member.fill_all(Source::Input(input)),
            None if let Some(fills) = from_engine(member) => fills,
            None => {
                let is_size = supplies.sizes.iter().any(|(name, _)| *name == member.name);
                if !is_size && material.values.iter().all(|(param, _)| param.name != member.name) {
                    let with_default = stages.members().find(|it| it.name == member.name && !it.default.is_empty());
                    material.values.push(param(with_default.unwrap_or(member), initial(member)));
                }
                member.fill_all(Source::Value(member.name.clone()))
            }
        })?;
        let provoking_vertex =
            if self.program.dialect.is_some() { ProvokingVertex::Last } else { ProvokingVertex::First };
        let state = RenderState { cull: None, provoking_vertex, ..RenderState::OPAQUE };
        material.passes.push(Pass::new(Arc::new(program), state));
        material.programs.push(self.program);
        Ok(material)
    }

    /// Numbered as the textures are declared.
    fn slots(&self) -> Vec<Slot> {
        let (program, supplies) = (&self.program, &self.supplies);
        let mut sampled: Vec<_> = (program.stages.globals.iter())
            .filter(|global| matches!(global.shape, Shape::Texture { .. } | Shape::Sampler { .. }))
            .collect();
        sampled.sort_by_key(|global| {
            let place = program.samplers.iter().position(|(name, _)| *name == global.name);
            (matches!(global.shape, Shape::Sampler { .. }), place)
        });
        let sample = std::cell::LazyCell::new(|| sample_slot("", supplies.sampler, false));
        let mut slots = Vec::<Slot>::new();
        for global in sampled {
            if slots.iter().any(|slot| slot.name == global.name) {
                continue;
            }
            let is_image = |slot: &Slot| supplies.buffers.iter().all(|(name, _)| *name != slot.name);
            let is_flat = matches!(global.shape, Shape::Texture { dimension: TextureViewDimension::D2, .. });
            slots.push(match supplies.slots.iter().find(|slot| slot.name == global.name) {
                Some(slot) => slot.clone(),
                None => Slot {
                    name: global.name.clone(),
                    from_surface: !slots.iter().any(is_image),
                    upside_down: is_flat && supplies.upside_down.unwrap_or(self.upside_down),
                    ..sample.clone()
                },
            });
        }
        // A shader may ask for the size of a texture that it never reads.
        for slot in supplies.slots.iter().filter(|slot| supplies.sizes.iter().any(|(_, name)| *name == slot.name)) {
            if slots.iter().all(|known| known.name != slot.name) {
                slots.push(slot.clone());
            }
        }
        slots
    }

    /// The pass with the buffers that it reads. Its textures' names take `prefix`, and keep their own as aliases.
    pub(super) fn among_buffers(self, prefix: &str) -> Result<ShaderMaterial> {
        let buffers = self.supplies.buffers.clone();
        let mut material = self.material()?;
        for slot in std::mem::take(&mut material.slots) {
            let name = format!("{prefix}{}", slot.name);
            if let Some(&(_, buffer)) = buffers.iter().find(|(own, _)| *own == slot.name) {
                let target = Texture::target(buffer);
                material.targets.push((name, Texture { sampler: slot.sampler.unwrap_or(target.sampler), ..target }));
            } else {
                material.aliases.push((slot.name.clone(), name.clone()));
                material.slots.push(Slot { name, ..slot });
            }
        }
        for binding in &mut Arc::make_mut(&mut material.passes[0].program).bindings {
            if let Resource::Texture { name, .. } | Resource::Sampler { name, .. } = &mut binding.resource {
                name.insert_str(0, prefix);
            }
        }
        Ok(material)
    }
}

/// Gives `all` the values and textures of `pass` that it lacks.
pub fn share(all: &mut ShaderMaterial, pass: &mut ShaderMaterial) {
    pass.values.retain(|(new, _)| all.values.iter().all(|(known, _)| known.name != new.name));
    pass.slots.retain(|new| all.slots.iter().all(|known| known.name != new.name));
    all.values.append(&mut pass.values);
    all.slots.append(&mut pass.slots);
    all.aliases.append(&mut pass.aliases);
    all.targets.append(&mut pass.targets);
}

pub fn add_buffer(
    all: &mut ShaderMaterial,
    name: &'static str,
    size: BufferSize,
    mut own: ShaderMaterial,
) -> Result<()> {
    share(all, &mut own);
    all.buffers.push(Buffer {
        name,
        back: Atom::from(&*format!("{name}, back")).as_str(),
        size,
        pass: own.passes.remove(0),
        store: Pass::new(wgsl::built_in("store_buffer.wgsl", &[], "")?, RenderState::overlay(None)),
    });
    Ok(())
}

/// As in OpenGL, a uniform with no initial value is zero.
fn param(member: &Member, initial: Option<&Initial>) -> (Param, Value) {
    let count = member.count() as usize;
    let mut numbers = member.default.clone();
    numbers.resize(count, 0.0);
    let largest = numbers.iter().fold(0.5, |largest: f32, number| largest.max(number.abs()));
    let lowest = if numbers.iter().any(|&number| number < 0.0) { -2.0 * largest } else { 0.0 };
    let (kind, value) = match count {
        1 if member.ty == "bool" => (Kind::Bool, Value::Bool(numbers[0] != 0.0)),
        1 => (Kind::Float, Value::Float(numbers[0])),
        3 | 4 if member.name.to_lowercase().contains("colo") => (Kind::Color(count), Value::Floats(numbers)),
        _ => (Kind::Vector(count), Value::Floats(numbers)),
    };
    let mut param = Param::new(&member.name, kind, format!("A uniform {} of the shader.", member.ty));
    match initial.map(|initial| initial.slider.clone()) {
        Some(Some(slider)) => (param.range, param.help) = (slider.range, slider.label),
        Some(None) if largest > 1.0 || lowest < 0.0 => param.range = lowest..=2.0 * largest,
        _ => {}
    }
    (param, value)
}
