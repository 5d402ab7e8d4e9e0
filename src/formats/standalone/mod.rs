//! Standalone GLSL and WGSL files as materials. Uniforms and attributes get their meaning from their names.

mod draft;
mod glsl;
mod hosts;
mod main_image;
mod material;
mod names;
mod ported;
mod reflection;
mod source;
mod stage;
mod undrawable;
mod wgsl;
mod wgsl_size;

use self::draft::{Draft, Supplies};
pub use self::hosts::has_entry_point;
pub(super) use self::names::Part;
pub use self::source::{FORMATS, FRAGMENT, VERTEX, WGSL};
use self::stage::Sources;
pub use self::wgsl::entry_points;
use crate::asset::{InputFile, ShaderMaterial};
use crate::diag::{Diagnostic, Report, Result};
use crate::options::CompileRequest;
use crate::scene::BufferSize;
use crate::shader::{Library, Translated, entry_suffix};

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
    supplies: Supplies,
    /// That of the buffer that it draws, if it does.
    size: Option<BufferSize>,
}

/// The passes of GLSL files: the picture's, and then the buffers' in their order.
fn drafts(sources: Sources, inputs: &[&InputFile], report: &mut Report) -> Result<Vec<Draft>> {
    let of = |format| inputs.iter().copied().find(|input| input.is(format));
    match of(&source::SHADERTOY) {
        Some(export) => hosts::shadertoy::from_export(sources, export, report),
        None => hosts::drafts(sources, of(&VERTEX), of(&FRAGMENT), report),
    }
}

impl StandaloneShader {
    /// `inputs` is one file, or a vertex and a fragment shader, which must link as they would in OpenGL.
    pub fn open(
        library: &Library,
        inputs: &[&InputFile],
        request: &CompileRequest,
        report: &mut Report,
    ) -> Result<Self> {
        match inputs.iter().find(|input| input.is(&WGSL)) {
            Some(input) => wgsl::open_entry(input, None),
            None => drafts(Sources { library, request }, inputs, report)?.remove(0).link(library, report),
        }
    }

    /// The passes `numbers` of a WGSL file whose entry points are named as `translate` names them, if it has them all.
    pub fn passes(input: &InputFile, numbers: &[usize]) -> Result<Option<ShaderMaterial>> {
        let (entries, suffixes) = (entry_points(input)?, numbers.iter().map(|&number| entry_suffix(number)));
        if !suffixes.clone().all(|suffix| entries.iter().any(|(_, name)| name.strip_prefix("fs") == Some(&suffix))) {
            return Ok(None);
        }
        let mut passes = suffixes.map(|suffix| wgsl::open(input, &|name| name.ends_with(&suffix))?.material());
        let Some(mut all) = passes.next().transpose()? else { return Ok(None) };
        for pass in passes {
            let mut pass = pass?;
            material::share(&mut all, &mut pass);
            all.passes.extend(pass.passes);
            all.programs.extend(pass.programs);
        }
        Ok(Some(all))
    }
}
