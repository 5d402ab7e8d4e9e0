//! `.wgsl` files, with a stage of ours for the one that is missing.

use std::sync::Arc;

use naga::{Module, ShaderStage};

use super::StandaloneShader;
use super::names::Part;
use crate::asset::InputFile;
use crate::diag::{Diagnostic, Result};
use crate::shader::{Location, MappedText, SourceFile, Stages, Translated, locations, wgsl, with_deep_stack};

type IsWanted<'a> = &'a (dyn Fn(&str) -> bool + Sync);

/// Adds the file's first wanted entry points to `stages`.
fn read(input: &InputFile, stages: &mut Stages, is_wanted: IsWanted) -> Result<(MappedText, Arc<Module>)> {
    let source = MappedText::verbatim(SourceFile { path: input.path.clone(), text: input.text() });
    if let Some((at, message)) = super::wgsl_size::excess(source.text()) {
        return Err(source.error(Some(at..at), message));
    }
    let module = with_deep_stack(|| wgsl::read_named(&source, stages, is_wanted))?;
    Ok((source, module))
}

/// The stage and the name of each entry point of a WGSL file.
pub fn entry_points(input: &InputFile) -> Result<Vec<(ShaderStage, String)>> {
    let (_, module) = read(input, &mut Stages::default(), &|_| true)?;
    Ok(module.entry_points.iter().map(|entry| (entry.stage, entry.name.clone())).collect())
}

/// The names of a vertex and a fragment entry point that draw together, so that each entry point is in some program.
/// Partners are named alike but for a prefix, as `vs_sky` and `fs_sky` are; one that has none takes the first.
pub fn programs(input: &InputFile) -> Result<Vec<Vec<String>>> {
    let (entries, mut programs) = (entry_points(input)?, Vec::<Vec<String>>::new());
    let of = |wanted| entries.iter().filter(move |(stage, _)| *stage == wanted).map(|(_, name)| name);
    let ending = |name: &str| name.split_once('_').map(|(_, ending)| ending.to_owned());
    for [stage, other] in [[ShaderStage::Fragment, ShaderStage::Vertex], [ShaderStage::Vertex, ShaderStage::Fragment]] {
        for name in of(stage) {
            if programs.iter().all(|program| !program.contains(name)) {
                let partner = of(other).find(|it| ending(it) == ending(name)).or(of(other).next());
                programs.push([name].into_iter().chain(partner).cloned().collect());
            }
        }
    }
    Ok(programs)
}

/// Takes the [program](programs) that starts with `entry`, or else the first entry points.
pub fn open_entry(input: &InputFile, entry: Option<&String>) -> Result<StandaloneShader> {
    let programs = if entry.is_some() { programs(input)? } else { Vec::new() };
    let chosen = programs.iter().find(|program| program.first() == entry);
    open(input, &|name| chosen.is_none_or(|program| program.iter().any(|own| own == name)))
}

/// Takes the first wanted entry points.
pub fn open(input: &InputFile, is_wanted: IsWanted) -> Result<StandaloneShader> {
    let (mut stages, source) =
        (Stages::default(), |text| MappedText::verbatim(SourceFile { path: input.path.clone(), text }));
    let (own, module) = read(input, &mut stages, is_wanted)?;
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
        size: None,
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
