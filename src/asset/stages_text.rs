//! Programs whose source is GLSL, as `translate` writes them.

use naga::ShaderStage;

use super::Target;
use crate::diag::Result;
use crate::shader::{self, Translated};

/// Prints the given `stages` of `programs` as one WGSL module or as preprocessed GLSL. With `is_multi_pass`, positions
/// are declared invariant.
pub fn stages_text(
    programs: &[Translated],
    stages: &[ShaderStage],
    target: Target,
    is_multi_pass: bool,
) -> Result<String> {
    let parts = programs.iter().enumerate().flat_map(|(index, program)| {
        stages.iter().filter_map(move |&stage| Some((index, program, stage, program.listing(stage)?)))
    });
    match target {
        Target::Wgsl => {
            shader::merge(parts.map(|(index, program, stage, _)| (program, stage, index)).collect(), is_multi_pass)
        }
        Target::Glsl => {
            let listings = parts.map(|(_, program, stage, listing)| {
                format!("// {stage:?} stage of {}\n{}", program.name.escape_debug(), listing.text())
            });
            Ok(listings.collect::<Vec<_>>().join("\n"))
        }
        _ => Err(Target::no_listing()),
    }
}
