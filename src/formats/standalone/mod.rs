//! Standalone GLSL and WGSL files as materials. Uniforms and attributes get their meaning from their names.

mod glsl;
mod names;
mod ported;
mod shadertoy;
mod source;
mod undrawable;
mod wgsl;
mod wgsl_size;

use std::sync::Arc;

pub(super) use self::names::Part;
pub use self::names::{attribute, stem};
pub use self::source::{FORMATS, FRAGMENT, VERTEX, WGSL};
pub use self::wgsl::entry_points;
use super::cocos::{EngineUniforms, Geometry};
use crate::asset::InputFile;
use crate::asset::shader_material::{ShaderMaterial, Slot};
use crate::diag::{Diagnostic, Report, Result};
use crate::options::CompileRequest;
use crate::params::{Kind, Param, Value};
use crate::scene::{self, Pass, RenderState, Sampler, Source, Texture, shapes};
use crate::shader::{Library, Member, Shape, Translated, entry_suffix};

/// A translated program, and what its files left out.
pub struct StandaloneShader {
    pub program: Translated,
    /// Whether we wrote the vertex stage.
    pub lone_fragment: bool,
    /// Whether we wrote the fragment stage.
    pub lone_vertex: bool,
    /// Whether the fragment stage finds its place by OpenGL's pixel coordinates alone.
    upside_down: bool,
    /// Why it can only be translated.
    undrawable: Option<Diagnostic>,
}

impl StandaloneShader {
    /// `inputs` is one file, or a vertex and a fragment shader, which must link as they would in OpenGL.
    pub fn open(
        library: &Library,
        inputs: &[&InputFile],
        request: &CompileRequest,
        report: &mut Report,
    ) -> Result<Self> {
        let of = |format| inputs.iter().copied().find(|input| input.is(format));
        match of(&WGSL) {
            Some(input) => wgsl::open(input, ""),
            None => glsl::open(library, of(&VERTEX), of(&FRAGMENT), request, report),
        }
    }

    /// The passes `numbers` of a WGSL file whose entry points are named as `translate` names them, if it has them all.
    pub fn passes(input: &InputFile, numbers: &[usize]) -> Result<Option<ShaderMaterial>> {
        let (entries, suffixes) = (entry_points(input)?, numbers.iter().map(|&number| entry_suffix(number)));
        if !suffixes.clone().all(|suffix| entries.iter().any(|(_, name)| name.strip_prefix("fs") == Some(&suffix))) {
            return Ok(None);
        }
        let mut passes = suffixes.map(|suffix| wgsl::open(input, &suffix)?.material());
        let Some(mut all) = passes.next().transpose()? else { return Ok(None) };
        for pass in passes {
            let ShaderMaterial { passes, programs, mut values, mut slots, .. } = pass?;
            values.retain(|(new, _)| all.values.iter().all(|(known, _)| known.name != new.name));
            slots.retain(|new| all.slots.iter().all(|known| known.name != new.name));
            all.passes.extend(passes);
            all.programs.extend(programs);
            all.values.extend(values);
            all.slots.extend(slots);
        }
        Ok(Some(all))
    }

    pub fn material(self) -> Result<ShaderMaterial> {
        self.undrawable.map_or(Ok(()), Err)?;
        let stages = &self.program.stages;
        // The port of a Cocos effect keeps the engine's names.
        let engine = EngineUniforms::new(Geometry::Mesh, |name| self.program.calls(name));
        let from_engine = |member: &Member| {
            Some(engine.fills(member)).filter(|fills| member.name.starts_with("cc_") && !fills.is_empty())
        };
        let placed = stages.members().any(|member| {
            names::input(member).is_some_and(|input| input.name.contains("projection"))
                || matches!(&*member.name, "cc_matProj" | "cc_matViewProj")
        });
        // The translation of a lone Direct3D 9 pixel shader has a vertex stage of ours.
        let was_lone = stages.globals.iter().any(|global| global.name == "sl")
            && stages.members().any(|member| member.name == "world_view_projection");
        let mut material =
            ShaderMaterial { flat: self.lone_fragment || was_lone || !placed, ..ShaderMaterial::default() };
        let sample = std::cell::LazyCell::new(|| Texture::image(shapes::sample_image(), Sampler::REPEAT));
        let mut sampled: Vec<_> = stages
            .globals
            .iter()
            .filter(|global| matches!(global.shape, Shape::Texture { .. } | Shape::Sampler { .. }))
            .collect();
        // Slots are numbered as the textures are declared.
        sampled.sort_by_key(|global| {
            (
                matches!(global.shape, Shape::Sampler { .. }),
                self.program.samplers.iter().position(|(name, _)| *name == global.name),
            )
        });
        for global in sampled {
            if material.slots.iter().all(|slot| slot.name != global.name) {
                material.slots.push(Slot {
                    name: global.name.clone(),
                    texture: sample.clone(),
                    from_surface: material.slots.is_empty(),
                    sampler: None,
                    upside_down: self.upside_down,
                });
            }
        }
        let program = stages.clone().bind(&self.program.name, |member| match names::input(member) {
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
                material.values.extend(material.values.iter().all(|(param, _)| param.name != member.name).then(|| {
                    param(
                        stages
                            .members()
                            .find(|other| other.name == member.name && !other.default.is_empty())
                            .unwrap_or(member),
                    )
                }));
                member.fill_all(Source::Value(member.name.clone()))
            }
        })?;
        material.passes.push(Pass::new(Arc::new(program), RenderState { cull: None, ..RenderState::OPAQUE }));
        material.programs.push(self.program);
        Ok(material)
    }
}

/// As in OpenGL, a uniform with no initial value is zero.
fn param(member: &Member) -> (Param, Value) {
    let count = member.count() as usize;
    let mut numbers = member.default.clone();
    numbers.resize(count, 0.0);
    let (kind, value) = match count {
        1 if member.ty == "bool" => (Kind::Bool, Value::Bool(numbers[0] != 0.0)),
        1 => (Kind::Float, Value::Float(numbers[0])),
        3 | 4 if member.name.to_lowercase().contains("colo") => (Kind::Color(count), Value::Floats(numbers)),
        _ => (Kind::Vector(count), Value::Floats(numbers)),
    };
    (Param::new(&member.name, kind, format!("A uniform {} of the shader.", member.ty)), value)
}
