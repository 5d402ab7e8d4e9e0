//! `.frag` and `.vert` files, with a stage of ours for the one that is missing.

use naga::ShaderStage;

use super::draft::Draft;
use super::hosts::compatibility;
use super::names::{self, Part};
use super::stage::StageSource;
use super::{StandaloneShader, main_image};
use crate::diag::{Report, Result};
use crate::shader::glsl::{Bindings, Dialect, Linker, Rules};
use crate::shader::preprocess::Expanded;
use crate::shader::token::{self, Token};
use crate::shader::{Library, Shape};

impl Draft {
    pub fn link(mut self, library: &Library, report: &mut Report) -> Result<StandaloneShader> {
        if let Some(StageSource { source, start, es: None, .. }) = &mut self.fragment {
            main_image::complete(&mut source.tokens, *start, [None; 4], false);
        }
        let initial = compatibility::complete(library.files, [self.vertex.as_mut(), self.fragment.as_mut()])?;
        self.supplies.initial.extend(initial);
        let mut shader = match link(library, &self, report) {
            Err(error) if error.message.contains("(sampler2D, vec3") => {
                self.link_with_cubes(library, report).ok_or(error)?
            }
            linked => linked?,
        };
        for global in &mut shader.program.stages.globals {
            let Shape::Block(block) = &mut global.shape else { continue };
            for member in &mut block.members {
                if let Some(initial) = self.supplies.initial.iter().find(|it| it.name == member.name) {
                    member.default = initial.numbers.iter().copied().cycle().take(member.count() as usize).collect();
                }
            }
        }
        Ok(shader)
    }

    /// Tries each choice of the untyped samplers as cubes.
    fn link_with_cubes(&mut self, library: &Library, report: &mut Report) -> Option<StandaloneShader> {
        let tokens = &self.fragment.as_ref()?.source.tokens;
        let is_ours = |pair: &[Token]| pair[0].is("sampler2D") && pair[0].at == pair[1].at;
        let is_untyped = |pair: &[Token]| is_ours(pair) && self.untyped.iter().any(|name| pair[1].is(name));
        let types: Vec<_> = tokens.windows(2).enumerate().filter(|(_, pair)| is_untyped(pair)).map(|it| it.0).collect();
        (1..1 << types.len()).find_map(|cubes: u32| {
            for (bit, &at) in types.iter().enumerate() {
                let ty = if cubes >> bit & 1 == 1 { "samplerCube" } else { "sampler2D" };
                self.fragment.as_mut()?.source.tokens[at].text = ty.into();
            }
            link(library, self, report).ok()
        })
    }
}

fn link(library: &Library, draft: &Draft, report: &mut Report) -> Result<StandaloneShader> {
    let (vertex, fragment) = (draft.vertex.as_ref(), draft.fragment.as_ref());
    let start = fragment.or(vertex).map(|stage| stage.start).unwrap_or_default();
    let written = |text: &str| StageSource {
        source: Expanded::of(token::generated(text, start)),
        start,
        es: None,
        is_compatible: false,
    };
    let StageSource { source: fragment_source, start, es, .. } = match fragment {
        Some(own) => own,
        None => &written(&fragment_for(vertex.map_or(&[], |stage| &stage.source.tokens))),
    };

    let linked = vertex.is_some() && fragment.is_some();
    let mut resources = vertex.into_iter().chain(fragment).flat_map(|stage| &stage.source.resources);
    let first = if resources.any(|resource| resource.states_binding) { Bindings::PAST_STATED } else { 0 };
    let dialect = Dialect {
        attribute: names::attribute,
        signed_depth: true,
        resolution: draft.supplies.resolution,
        first_color: None,
        unstated: naga::ResourceBinding { group: 0, binding: first },
    };
    let mut linker = Linker::new(library, dialect);
    linker.add_under(&Rules { es: es.clone(), linked }, ShaderStage::Fragment, fragment_source, *start, report)?;
    let parts: Vec<_> = linker
        .varyings()
        .iter()
        .map(|varying| {
            (
                varying.clone(),
                Part::named(&varying.name, if varying.ty == "vec2" { 2 } else { 0 })
                    .filter(|_| varying.ty.starts_with("vec") && !varying.ty.contains('[')),
            )
        })
        .collect();
    let our_vertex = || {
        let (mut outputs, mut copies) = (String::new(), String::new());
        for (varying, part) in &parts {
            if varying.name == "glTexCoord" {
                outputs += &format!("out {} glTexCoord;\n", varying.ty);
                copies += "glTexCoord[0] = mesh_uv;\n";
            } else if varying.name == "glFogFragCoord" {
                outputs += "uniform mat4 sl_world_view;\nout float glFogFragCoord;\n";
                copies += "glFogFragCoord = abs((sl_world_view * mesh_position).z);\n";
            }
            let value = match part {
                Some(Part::Color) if varying.name == "glFrontSecondaryColor" => "0.0",
                Some(Part::Uv) if draft.supplies.upside_down == Some(true) => {
                    "vec4(mesh_uv.x, 1.0 - mesh_uv.y, 0.0, 1.0)"
                }
                Some(Part::Position) => "sl_world * mesh_position",
                Some(Part::Normal) => "normalize(sl_world_inverse_transpose * mesh_normal)",
                Some(Part::Uv) => "mesh_uv",
                Some(Part::Color) => "mesh_color",
                Some(Part::Tangent) => "mesh_tangent",
                None => continue,
            };
            outputs += &format!("out {} {};\n", varying.ty, varying.name);
            copies += &format!("{} = {}({});\n", varying.name, varying.ty, value);
        }
        let others = ["mesh_normal", "mesh_uv", "mesh_color", "mesh_tangent"];
        let read: String = others.iter().filter(|&name| copies.contains(name)).flat_map(|name| [", ", name]).collect();
        written(&format!(
            "in vec4 mesh_position{read};\nuniform mat4 sl_world, sl_world_inverse_transpose, sl_gl_world_view_projection;\n{outputs}void main() {{\n{copies}gl_Position = sl_gl_world_view_projection * mesh_position;\n}}"
        ))
    };
    let StageSource { source, start, es, .. } = match vertex {
        Some(own) => own,
        None => &our_vertex(),
    };
    linker.add_under(&Rules { es: es.clone(), linked }, ShaderStage::Vertex, source, *start, report)?;
    let upside_down = fragment_source.tokens.iter().any(|token| token.is("gl_FragCoord"))
        && parts.iter().all(|(_, part)| *part != Some(Part::Uv))
        && parts.iter().all(|(varying, _)| varying.name != "glTexCoord");
    Ok(StandaloneShader {
        program: linker.finish(if draft.size.is_some() { draft.name } else { "main" }),
        lone_fragment: vertex.is_none(),
        lone_vertex: fragment.is_none(),
        undrawable: None,
        upside_down,
        supplies: draft.supplies.clone(),
        size: draft.size,
    })
}

/// Shows a vertex stage's colour output, or else its first vector.
fn fragment_for(vertex: &[Token]) -> String {
    let declarations = vertex.split(|token| token.is(";") || token.is("}")).filter(|tokens| {
        tokens.iter().any(|token| token.is("out") || token.is("varying")) && !tokens.iter().any(|token| token.is("{"))
    });
    // It declares them as the vertex stage does, so that they keep their locations.
    let is_plain = |tokens: &&[Token]| {
        let mut words = tokens.iter().rev().take_while(|token| !token.is(")"));
        words.all(|token| token.is_word() || token.is(",")) && !tokens.last().is_some_and(|last| last.is(")"))
    };
    let declarations = declarations.filter(is_plain);
    let input = |tokens: &[Token]| {
        let words = tokens.iter().map(|token| if token.is("out") { "in" } else { token.str() });
        words.collect::<Vec<_>>().join(" ") + ";\n"
    };
    let inputs: String = declarations.clone().map(input).collect();
    let outputs: Vec<_> = declarations
        .filter_map(|tokens| tokens.last_chunk::<2>())
        .filter(|[ty, _]| matches!(ty.str(), "vec2" | "vec3" | "vec4"))
        .collect();
    match outputs.iter().find(|[_, name]| Part::named(name.str(), 0) == Some(Part::Color)).or(outputs.first()) {
        Some([ty, name]) => format!(
            "{inputs}void main() {{ gl_FragColor = vec4(vec3({}{}), 1.0); }}",
            name.text,
            if ty.is("vec2") { ", 0.0" } else { "" }
        ),
        None => "void main() { gl_FragColor = vec4(1.0); }".into(),
    }
}
