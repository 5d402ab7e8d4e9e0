//! The programs that GLSL files are written for. Each wraps a source in its own way, and fills its own uniforms.

pub mod compatibility;
mod libretro;
pub mod shadertoy;
mod transition;
mod viewer;

use super::draft::{Draft, Initial, Supplies, sample_slot};
use super::main_image::is_tabs_entry;
use super::stage::Sources;
use crate::asset::InputFile;
use crate::codecs::text::{blank_comments, identifiers};
use crate::diag::{Report, Result};
use crate::shader::{Location, Stages};

/// The words of the `#if`, `#ifdef` and `#elif` lines of `code`, which has no comments.
fn tested(code: &str) -> impl Iterator<Item = &str> {
    let directives = code.lines().filter_map(|line| Some(line.trim_start().strip_prefix('#')?.trim_start()));
    directives.filter(|line| line.starts_with("if") || line.starts_with("elif")).flat_map(identifiers)
}

/// Whether `code`, which has no comments, has a function that a host calls.
pub fn has_entry_point(code: &str) -> bool {
    identifiers(code).any(|word| word == "main" || is_tabs_entry(word)) || transition::is_one(code)
}

pub fn has_both_stages(input: &InputFile) -> bool {
    libretro::has_both_stages(&blank_comments(&input.text()))
}

/// What WGSL gets whose names show it to be a translation of a host's shader. `inputs` are the fragment stage's.
pub fn for_translation(stages: &Stages, inputs: &[Location], is_lone_fragment: bool) -> Supplies {
    let has = |name: &str| stages.members().any(|member| member.name == name);
    let is_transition = inputs.iter().any(|input| input.name == "_uv");
    // A buffer's own pass need not read one.
    let module = stages.fragment.module();
    let has_buffer = module.global_variables.iter().any(|(_, it)| it.name.as_deref().is_some_and(viewer::is_buffer));
    let is_libretro = has("MVPMatrix")
        && stages.vertex.module().types.iter().any(|(_, ty)| match &ty.inner {
            naga::TypeInner::Struct { members, .. } => {
                members.iter().any(|it| it.name.as_deref() == Some("VertexCoord"))
            }
            _ => false,
        });
    Supplies {
        inputs: Vec::from_iter(is_libretro.then(|| ("MVPMatrix".into(), &libretro::MVP))),
        upside_down: (is_lone_fragment && (is_transition || has_buffer)).then_some(true),
        flat: is_libretro,
        ..Supplies::default()
    }
}

/// The pass that draws the picture, and then the buffers in their order.
pub fn drafts<'a>(
    sources: Sources,
    mut vertex: Option<&'a InputFile>,
    mut fragment: Option<&'a InputFile>,
    report: &mut Report,
) -> Result<Vec<Draft>> {
    if let (Some(input), None) | (None, Some(input)) = (vertex, fragment) {
        let code = blank_comments(&input.text());
        if libretro::has_both_stages(&code) {
            (vertex, fragment) = match (sources.defines("VERTEX"), sources.defines("FRAGMENT")) {
                (false, false) => return Ok(vec![libretro::draft(sources, input, &code)?]),
                (true, false) => (Some(input), None),
                (false, true) => (None, Some(input)),
                (true, true) => (vertex, fragment),
            };
        } else if transition::is_one(&code) {
            return Ok(vec![transition::draft(sources, input)?]);
        } else if fragment.is_some() && identifiers(&code).any(is_tabs_entry) {
            return shadertoy::from_files(sources, input, report);
        }
    }
    let picture = Draft {
        vertex: vertex.map(|input| sources.stage(input, "VERTEX", &[], None)).transpose()?,
        fragment: fragment.map(|input| sources.stage(input, "FRAGMENT", &[], None)).transpose()?,
        ..Draft::default()
    };
    match fragment {
        Some(input) => viewer::with_buffers(sources, input, picture),
        None => Ok(vec![picture]),
    }
}
