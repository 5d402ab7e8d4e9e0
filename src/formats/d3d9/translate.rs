//! HLSL and Direct3D 9 bytecode as WGSL, as reflection, or as a listing.

use std::collections::HashMap;
use std::path::Path;

use naga::ShaderStage;
use serde_json::json;

use super::D3d9;
use crate::asset::InputFile;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{Files, ShortPaths};
use crate::options::CompileRequest;
use crate::shader;
use crate::shader::d3d9::Counted;
use crate::shader::d3d9::bytecode::Listing;

pub(super) fn open_all(
    files: &Files,
    inputs: &[&InputFile],
    request: &CompileRequest,
    report: &mut Report,
) -> Result<Vec<D3d9>> {
    inputs.iter().map(|input| D3d9::open(files, input, request, report)).collect()
}

/// The listing of some programs, as text or as a page.
pub fn listing(counted: &[Counted], title: &Path, html: bool, markers: bool) -> String {
    let paths: Vec<_> =
        counted.iter().flat_map(|it| it.sources.iter().map(|source| source.path.to_path_buf())).collect();
    let short = ShortPaths::new(&[title], &paths);
    let name = |path: &Path| short.apply(&path.to_string_lossy());
    let (mut listing, mut sources) = (Listing::default(), Vec::new());
    for program in counted {
        if counted.len() > 1 {
            listing.lines.extend((!listing.lines.is_empty()).then(Default::default));
            listing.comment(&program.name);
        }
        program.add_to(&mut listing);
        for source in program.sources.iter().map(|source| (name(&source.path), source.text.as_str())) {
            sources.extend((!sources.contains(&source)).then_some(source));
        }
    }
    let mut names = HashMap::new();
    for line in listing.lines.iter_mut().filter_map(|(_, source)| source.as_mut()) {
        line.file = names.entry(line.file.clone()).or_insert_with(|| short.apply(&line.file)).clone();
    }
    if html { listing.html(&name(title), &sources) } else { listing.text(markers) }
}

/// The listings of all the programs, or of those of the technique that `request` names. Any excess is a warning.
pub fn assembly(
    files: &Files,
    inputs: &[&InputFile],
    request: &CompileRequest,
    html: bool,
    report: &mut Report,
) -> Result<String> {
    let mut counted = Vec::new();
    for file in open_all(files, inputs, request, report)? {
        let chosen = || {
            file.plan(request, &mut Report::default())
                .map(|plan| plan.passes.into_iter().flat_map(|pass| pass.programs).collect())
        };
        for program in if request.options.technique.is_some() { chosen()? } else { file.programs.clone() } {
            counted.push(program.count()?);
        }
    }
    if counted.is_empty() {
        return Err(Diagnostic::error("the file has no Direct3D 9 program").in_file(&inputs[0].path));
    }
    counted.iter().flat_map(|counted| &counted.problems).for_each(|problem| report.warn(problem.clone()));
    Ok(listing(&counted, &inputs[0].path, html, false))
}

/// The source after includes and macros.
pub fn expanded(files: &Files, inputs: &[&InputFile], request: &CompileRequest, report: &mut Report) -> Result<String> {
    let source = |file: &D3d9| {
        file.hlsl()
            .map(|hlsl| hlsl.expanded())
            .ok_or_else(|| Diagnostic::error("bytecode has no source").in_file(&file.path))
    };
    open_all(files, inputs, request, report)?.iter().map(source).collect()
}

/// The WGSL or the reflection of the passes of a technique, or of the one that `pass` picks.
pub fn translate(
    files: &Files,
    inputs: &[&InputFile],
    request: &CompileRequest,
    pass: Option<usize>,
    json: bool,
    report: &mut Report,
) -> Result<String> {
    let opened = open_all(files, inputs, request, report)?;
    let material = super::material(None, &opened, request, report)?;
    let (count, wanted) = (material.passes.len(), |index: &usize| pass.is_none_or(|pass| pass == *index));
    let chosen: Vec<_> = (0..count).filter(wanted).collect();
    Ok(match chosen[..] {
        [] => {
            return Err(Diagnostic::error(format!(
                "there is no pass {}: the technique has {count}",
                pass.unwrap_or_default()
            )));
        }
        _ if json => {
            let mut variables = Vec::new();
            for file in &opened {
                variables.extend(file.plan(request, &mut Report::default())?.variables);
            }
            let passes: Vec<_> =
                chosen.iter().map(|&index| super::reflection::pass(&material, index, &variables)).collect();
            format!("{:#}\n", json!({"passes": passes}))
        }
        [only] => material.programs[only].commented_module(),
        _ => {
            let stages = |&index: &usize| {
                [ShaderStage::Vertex, ShaderStage::Fragment].map(|it| (&material.programs[index], it, index))
            };
            shader::merge(chosen.iter().flat_map(stages).collect(), true)?
        }
    })
}
