//! Programs whose source is GLSL, as `translate` writes them.

use naga::ShaderStage;

use super::{MaterialFiles, Target};
use crate::diag::{Report, Result};
use crate::shader::{self, Library, Translated};

/// Runs `translate`, which ends in [`stages_text`]. For WGSL, only the merged module goes through naga at first. If
/// anything fails, each stage does by itself, which finds the place of the fault or a way round it.
pub fn merged_first(
    files: MaterialFiles,
    target: Target,
    report: &mut Report,
    translate: impl Fn(MaterialFiles, &mut Report) -> Result<String>,
) -> Result<String> {
    if target == Target::Wgsl {
        let (library, mut own) =
            (&Library::for_merging(files.library.files), Report { strict: report.strict, ..Report::default() });
        if let Ok(text) = translate(MaterialFiles { library, ..files }, &mut own) {
            own.warnings.into_iter().for_each(|warning| report.warn(warning));
            return Ok(text);
        }
    }
    translate(files, report)
}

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
