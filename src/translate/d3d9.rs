//! HLSL and Direct3D 9 bytecode as WGSL, as reflection, or as a listing.

use std::collections::HashMap;
use std::path::Path;

use serde_json::json;

use crate::diag::{Diagnostic, Report, Result};
use crate::files::{Files, ShortPaths};
use crate::format::d3d9::Listing;
use crate::import::d3d9::{self, D3d9};
use crate::import::{Input, Setup};
use crate::shader;
use crate::shader::d3d9::Counted;

fn open_all(files: &Files, inputs: &[Input], setup: &Setup, report: &mut Report) -> Result<Vec<D3d9>> {
    inputs.iter().map(|input| D3d9::open(files, input, setup, report)).collect()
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

/// The listings of all the programs, or of those of the technique that `setup` names. Any excess is a warning.
pub fn assembly(files: &Files, inputs: &[Input], setup: &Setup, html: bool, report: &mut Report) -> Result<String> {
    let mut counted = Vec::new();
    for file in open_all(files, inputs, setup, report)? {
        let chosen = || {
            file.plan(setup, &mut Report::default())
                .map(|plan| plan.passes.into_iter().flat_map(|pass| pass.programs).collect())
        };
        for program in if setup.technique.is_some() { chosen()? } else { file.programs.clone() } {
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
pub fn expanded(files: &Files, inputs: &[Input], setup: &Setup, report: &mut Report) -> Result<String> {
    let source = |file: &D3d9| {
        file.hlsl()
            .map(|hlsl| hlsl.expanded())
            .ok_or_else(|| Diagnostic::error("bytecode has no source").in_file(&file.path))
    };
    open_all(files, inputs, setup, report)?.iter().map(source).collect()
}

/// The WGSL or the reflection of the passes of a technique, or of the one that `pass` picks.
pub fn translate(
    files: &Files,
    inputs: &[Input],
    setup: &Setup,
    pass: Option<usize>,
    json: bool,
    report: &mut Report,
) -> Result<String> {
    let material = d3d9::material(None, &open_all(files, inputs, setup, report)?, setup, report)?;
    let (count, wanted) = (material.passes.len(), |index: &usize| pass.is_none_or(|pass| pass == *index));
    let chosen: Vec<_> = (0..count).filter(wanted).collect();
    let described = |&index: &usize| json!({"program": material.programs[index].describe(), "state": material.passes[index].state.describe()});
    Ok(match chosen[..] {
        [] => {
            return Err(Diagnostic::error(format!(
                "there is no pass {}: the technique has {count}",
                pass.unwrap_or_default()
            )));
        }
        _ if json => format!("{:#}\n", json!({"passes": chosen.iter().map(described).collect::<Vec<_>>()})),
        [only] => material.programs[only].stages.fragment.wgsl.to_string(),
        _ => shader::merge_passes(chosen.iter().map(|&index| (index, &*material.passes[index].program)))?,
    })
}
