//! A technique as a material.

use std::path::Path;
use std::sync::Arc;

use super::states::States;
use super::textures::Slots;
use super::uniforms::Binder;
use super::{D3d9, Plan};
use crate::asset::shader_material::ShaderMaterial;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::options::CompileRequest;
use crate::scene::{Input, Pass, RenderState, Resource, Source};
use crate::shader::d3d9::bytecode::{Dimension, StateValue};
use crate::shader::d3d9::{FixedFunction, Fog, SamplerUse};
use crate::shader::hlsl::{Program, translate};
use crate::shader::{Shape, Translated};

/// `opened` is one file, or one with a vertex shader and one with a pixel shader.
/// With no `files`, the pictures that it names are not looked for.
pub fn material(
    files: Option<&Files>,
    opened: &[D3d9],
    request: &CompileRequest,
    report: &mut Report,
) -> Result<ShaderMaterial> {
    let mut plan = opened[0].plan(request, report)?;
    for other in &opened[1..] {
        let more = other.plan(request, report)?;
        let stages = |plan: &Plan| {
            plan.passes.iter().flat_map(|pass| &pass.programs).map(|it| it.profile().pixel).collect::<Vec<_>>()
        };
        if !matches!((&stages(&plan)[..], &stages(&more)[..]), ([true], [false]) | ([false], [true])) {
            let [first, second] = [&opened[0], other].map(|file| file.path.display());
            return Err(Diagnostic::error(format!(
                "{first} and {second} are not one vertex shader and one pixel shader"
            )));
        }
        plan.variables.extend(more.variables);
        plan.passes[0].programs.extend(more.passes.into_iter().flat_map(|pass| pass.programs));
        plan.passes[0].programs.sort_by_key(|program| program.profile().pixel);
    }
    if opened[0].format == "bls" && opened.len() == 1 && request.options.entry.is_none() && opened[0].programs.len() > 1
    {
        let problem = Diagnostic::error(format!("this shows the first of {} permutations", opened[0].programs.len()));
        report.warn(problem.in_file(&opened[0].path).help("-E chooses one by its number"));
    }
    pass_material(files, &opened[0].path, &plan, &FixedFunction::default(), request, report)
}

/// The material of a plan. `fixed` is the default for render states that the passes do not set.
pub fn pass_material(
    files: Option<&Files>,
    path: &Path,
    plan: &Plan,
    fixed: &FixedFunction,
    request: &CompileRequest,
    report: &mut Report,
) -> Result<ShaderMaterial> {
    let (mut material, mut binder) = (ShaderMaterial::default(), Binder::new(plan, request));
    let mut slots = Slots { files, path, plan, found: Vec::new() };
    let has_vertex = |programs: &[Program]| programs.iter().any(|program| !program.profile().pixel);
    let mut samplings = std::collections::BTreeMap::new();
    for (name, (element, states)) in
        plan.variables.iter().flat_map(|it| it.states.iter().enumerate().map(move |states| (&it.name, states)))
    {
        samplings.insert((name.clone(), element), States(states).sampling().map_err(|error| error.in_file(path))?);
    }
    for planned in &plan.passes {
        let (states, on_model) = (States(&planned.states), has_vertex(&planned.programs));
        let device = states.device().map_err(|error| error.in_file(path))?;
        let stage_texture = ["Sampler", "Texture"].into_iter().find_map(|name| match states.last(name) {
            Some(StateValue::Word(name)) if planned.programs.iter().all(|program| !program.profile().pixel) => {
                Some(SamplerUse {
                    name: name.clone(),
                    element: 0,
                    texture: None,
                    dimension: Dimension::D2,
                    register: Some(0),
                    binding: String::new(),
                })
            }
            _ => None,
        });
        let fog = if device.fog { Fog::FromVertices } else { fixed.fog };
        if let Some(state) = planned.states.iter().find(|state| state.name.to_lowercase().contains("shaderconstant")) {
            let problem = Diagnostic::error(format!("the state `{}` is not carried out", state.name)).in_file(path);
            report.warn(problem.help("give the uniform an initializer, or use --set"));
        }
        let fixed = FixedFunction {
            srgb: device.srgb,
            samplings: samplings.clone(),
            alpha_test: device.alpha_test,
            fog,
            texture: stage_texture,
            ..fixed.clone()
        };
        let translation = translate(&planned.programs, request.options.legacy_multiply, fixed, report)
            .map_err(|error| error.in_file(path))?;

        let label = planned.programs.iter().map(Program::name).collect::<Vec<_>>().join(" + ");
        let mut program = translation.stages.clone().bind(&label, |member| {
            member.fill_all(Input::named(&member.name).map_or(Source::Constant(0.0.into()), Source::Input))
        })?;
        for (global, binding) in translation.stages.globals.iter().zip(&mut program.bindings) {
            match (&global.shape, &mut binding.resource) {
                (Shape::Block(block), Resource::Uniforms { fills, .. }) if block.name == "u" => {
                    *fills = binder.fills(&translation.module, &block.members, on_model);
                }
                (_, Resource::Texture { name, .. } | Resource::Sampler { name, .. }) => {
                    if let Some(sampler) = translation.module.sampler_at(binding.binding) {
                        *name = slots.name(sampler);
                    }
                }
                _ => {}
            }
        }
        // A pass with no vertex shader is drawn over everything, with no face culling.
        let cull = if on_model || states.last("CullMode").is_some() { device.state.cull } else { None };
        let pass = Pass::new(Arc::new(program), RenderState { cull, ..device.state });
        material.passes.push(Pass { blend_constant: device.blend_constant, ..pass });
        let stages = translation.stages.clone();
        material.programs.push(Translated {
            name: label,
            stages,
            d3d9: Some(translation.into()),
            ..Translated::default()
        });
    }
    let is_placed = |(name, input): &(String, &str)| input.contains("projection") && name != "MatrixTransform";
    material.flat = !binder.bound.iter().any(is_placed) || !plan.passes.iter().any(|pass| has_vertex(&pass.programs));
    binder.params.sort_by_key(|(order, ..)| *order);
    material.values = binder.params.into_iter().map(|(_, param, value)| (param, value)).collect();
    material.bound = binder.bound;
    slots.add_to(&mut material, report).map(|()| material)
}
