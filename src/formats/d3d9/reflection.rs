//! A translated pass as JSON, with all that a host needs to draw it.

use serde_json::{Value as Json, json};

use super::states::Settled;
use super::variables::default;
use crate::asset::shader_material::ShaderMaterial;
use crate::scene::Resource;
use crate::shader::d3d9::bytecode::Variable;
use crate::shader::hlsl::Translation;
use crate::shader::{Shape, Stages};

pub fn pass(material: &ShaderMaterial, index: usize, variables: &[Variable<Settled>]) -> Json {
    let (pass, mut program) = (&material.passes[index], material.programs[index].clone());
    let mut entry = json!({"state": pass.state.describe(), "pipeline": pass.state.descriptor(), "blend_constant": pass.blend_constant});
    let Some(translation) = program.d3d9.clone() else { return entry };
    let uniforms = uniforms(&translation, variables, &mut program.stages);
    entry["program"] = program.describe();
    entry["program"]["uniforms"] = uniforms.into();
    entry["program"]["registers"] = registers(&translation).into();

    let mut samplers = Vec::new();
    for binding in &pass.program.bindings {
        let Resource::Texture { name, dimension, .. } = &binding.resource else { continue };
        let Some(used) = translation.module.sampler_at(binding.binding) else { continue };
        let ty = match dimension {
            wgpu_types::TextureViewDimension::Cube => "samplerCUBE",
            wgpu_types::TextureViewDimension::D3 => "sampler3D",
            _ => "sampler2D",
        };
        let state = material.slots.iter().find(|slot| slot.name == *name).and_then(|slot| slot.sampler);
        let texture = material.aliases.iter().find(|(_, slot)| slot == name).map(|(texture, _)| texture);
        samplers.push(json!({
            "name": used.binding, "type": ty, "texture": texture, "state": state.map(|state| state.descriptor()),
            "register": material.registers.get(name).map(|number| format!("s{number}")),
        }));
    }
    entry["program"]["samplers"] = samplers.into();
    entry
}

/// The uniforms as they are declared. The members of the block in `stages` get their initial numbers.
fn uniforms(translation: &Translation, variables: &[Variable<Settled>], stages: &mut Stages) -> Vec<Json> {
    let (module, mut described) = (&translation.module, Vec::new());
    let mut numbers = vec![None; module.numbers()];
    for &cell in &module.ones {
        numbers[cell] = Some(1.0);
    }
    for uniform in &module.uniforms {
        let variable = variables.iter().find(|it| it.name == uniform.name);
        let stated = variable.and_then(|it| default(it).or_else(|| Some(it.default.clone())));
        let initial = stated.unwrap_or_else(|| uniform.default.clone());
        for &(number, cell) in &uniform.cells {
            numbers[cell] = initial.get(number).copied();
        }
        described.push(json!({
            "name": uniform.name, "type": uniform.ty.to_string(), "initial": Some(initial).filter(|it| !it.is_empty()),
            "semantic": variable.map(|it| &it.semantic).filter(|it| !it.is_empty()),
        }));
    }
    let mut numbers = numbers.into_iter();
    for global in stages.globals.iter_mut().filter(|global| global.name == "u") {
        let Shape::Block(block) = &mut global.shape else { continue };
        for member in &mut block.members {
            let own: Vec<_> = numbers.by_ref().take(member.count() as usize).collect();
            if own.iter().any(Option::is_some) {
                member.default = own.into_iter().map(Option::unwrap_or_default).collect();
            }
        }
    }
    described
}

/// Each program's constant table. One that Direct3D 9 could not run has none.
fn registers(translation: &Translation) -> Vec<Json> {
    let mut described = Vec::new();
    for counted in translation.programs.iter().filter_map(|program| program.count().ok()) {
        let stage = if counted.shader.profile.pixel { "fragment" } else { "vertex" };
        for constant in &counted.shader.constants {
            let register = constant.register.to_string();
            described.push(json!({"stage": stage, "name": constant.name, "register": register, "count": constant.count, "exact": counted.exact}));
        }
    }
    described
}
