//! `.wgsl` files, with a stage of ours for the one that is missing.

use std::sync::Arc;

use naga::{Module, ShaderStage};

use super::StandaloneShader;
use super::names::Part;
use crate::asset::InputFile;
use crate::diag::{Diagnostic, Result};
use crate::shader::{Location, MappedText, SourceFile, Stages, Translated, locations, wgsl, with_deep_stack};

/// Adds the file's first entry points whose names end in `suffix` to `stages`.
fn read(input: &InputFile, stages: &mut Stages, suffix: &str) -> Result<(MappedText, Arc<Module>)> {
    let source = MappedText::verbatim(SourceFile { path: input.path.clone(), text: input.text() });
    if let Some((at, message)) = super::wgsl_size::excess(source.text()) {
        return Err(source.error(Some(at..at), message));
    }
    let module = with_deep_stack(|| wgsl::read_named(&source, stages, suffix))?;
    Ok((source, module))
}

/// The stage and the name of each entry point of a WGSL file.
pub fn entry_points(input: &InputFile) -> Result<Vec<(ShaderStage, String)>> {
    let (_, module) = read(input, &mut Stages::default(), "")?;
    Ok(module.entry_points.iter().map(|entry| (entry.stage, entry.name.clone())).collect())
}

/// Takes the first entry points whose names end in `suffix`.
pub fn open(input: &InputFile, suffix: &str) -> Result<StandaloneShader> {
    let (mut stages, source) =
        (Stages::default(), |text| MappedText::verbatim(SourceFile { path: input.path.clone(), text }));
    let (own, module) = read(input, &mut stages, suffix)?;
    let (lone_fragment, lone_vertex) = (stages.vertex.name.is_empty(), stages.fragment.name.is_empty());
    if lone_fragment && lone_vertex {
        return Err(Diagnostic::error("the module has no @fragment or @vertex entry point").in_file(&input.path));
    }
    if lone_vertex {
        wgsl::read(&source("@fragment fn main() -> @location(0) vec4f { return vec4f(1.0); }".into()), &mut stages)?;
    }
    let inputs = locations(&module, ShaderStage::Fragment);
    let supplies = super::hosts::for_translation(&stages, &inputs, lone_fragment);
    if lone_fragment {
        let binding = stages.globals.iter().map(|global| global.binding + 1).max().unwrap_or(0);
        wgsl::read(&source(vertex_for(inputs, binding, supplies.upside_down == Some(true))), &mut stages)?;
    }
    let upside_down = super::ported::is_upside_down(&stages, &module);
    stages.preview.attribute = super::ported::attribute_values(&stages);
    stages.preview.untiled = stages.fragment.info.reads_position;
    Ok(StandaloneShader {
        undrawable: super::undrawable::reason(&module, &own, &stages),
        program: Translated {
            name: stages.fragment.name.clone(),
            stages,
            wgsl: Some(SourceFile { path: input.path.clone(), text: input.text() }.into()),
            ..Translated::default()
        },
        lone_fragment,
        lone_vertex,
        upside_down,
        supplies,
    })
}

/// A vertex stage that gives each input of the fragment stage the part of the mesh that its name suggests.
fn vertex_for(inputs: Vec<Location>, binding: u32, upside_down: bool) -> String {
    let (mut fields, mut copies) = (String::new(), String::new());
    for input in inputs {
        fields += &input.member();
        let Location { number: location, name, size, .. } = input;
        let Some(size) = size else { continue };
        let value = match Part::named(&name, size) {
            Some(Part::Position) => "(sl.sl_world * vec4(position, 1.0))",
            Some(Part::Normal) => "normalize(sl.sl_world_inverse_transpose * vec4(normal, 0.0))",
            Some(Part::Uv) if upside_down => "vec4(uv.x, 1.0 - uv.y, 0.0, 1.0)",
            Some(Part::Uv) => "vec4(uv, 0.0, 1.0)",
            Some(Part::Color) => "color",
            Some(Part::Tangent) | None => continue,
        };
        copies += &format!("out.v{location} = {value}.{}; ", &"xyzw"[..size]);
    }
    format!("struct Matrices {{ sl_world: mat4x4f, sl_world_inverse_transpose: mat4x4f, sl_world_view_projection: mat4x4f }}
@group(0) @binding({binding}) var<uniform> sl: Matrices;
struct Out {{ @builtin(position) clip: vec4f, {fields}}}
@vertex fn vertex(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f, @location(4) color: vec4f) -> Out {{
    var out: Out;
    {copies}
    out.clip = sl.sl_world_view_projection * vec4(position, 1.0);
    return out;
}}")
}
