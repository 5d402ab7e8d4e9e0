//! What the commands do with HLSL and Direct3D 9 bytecode.

pub mod fit;
pub mod fxc;

use std::path::Path;

use naga::ShaderStage;
use serde_json::{Value as Json, json};

use crate::diag::{Diagnostic, Report, Result, Severity};
use crate::files::Files;
use crate::format::d3d9::{Listing, Shader};
use crate::import::d3d9::{self, D3d9};
use crate::import::{Input, Setup};
use crate::shader::d3d9::{Counted, FixedFunction};
use crate::shader::hlsl::Program;
use crate::shader::{self, hlsl};

/// A program's budget, as `check` and `inspect` give it.
pub fn describe(counted: &Counted) -> Json {
    let Counted { name, shader, exact, merged_constants, .. } = counted;
    let mut budget = json!(shader.budget());
    budget["exact"] = (*exact).into();
    merged_constants.iter().for_each(|merged| budget["constants_merged"] = (*merged).into());
    let registers: Vec<_> = counted
        .holders()
        .into_iter()
        .map(|(registers, holder)| json!({"registers": registers, "holder": holder}))
        .collect();
    json!({"name": name, "profile": shader.profile.to_string(), "budget": budget, "summary": summary(shader, *exact), "registers": registers})
}

/// Each limit of the profile, with what is used of it.
fn summary(shader: &Shader, exact: bool) -> String {
    let meters = shader
        .budget()
        .meters(shader.profile)
        .into_iter()
        .filter(|(name, used, _)| *used > 0 || name.ends_with("slots"));
    let meters: Vec<_> = meters.map(|(name, used, limit)| format!("{used}/{limit} {name}")).collect();
    format!("{} ({})", meters.join(", "), if exact { "exact" } else { "estimate" })
}

/// Counts and translates every program, and works out every technique.
pub fn check(files: &Files, input: &Input, setup: &Setup, report: &mut Report) -> Result<Vec<Result<Json>>> {
    let (file, mut outcomes) = (D3d9::open(files, input, setup, report)?, Vec::new());
    for program in &file.programs {
        if matches!(program, Program::Bytecode { .. }) {
            let translated = hlsl::translate(std::slice::from_ref(program), false, FixedFunction::default(), report);
            outcomes.extend(translated.err().map(|error| Err(error.in_file(&input.path))));
        }
        match program.count() {
            Ok(counted) => {
                outcomes.push(Ok(describe(&counted)));
                let (errors, warnings): (Vec<_>, _) =
                    counted.problems.into_iter().partition(|it| it.severity == Severity::Error);
                warnings.into_iter().for_each(|warning| report.warn(warning));
                outcomes.extend(errors.into_iter().map(Err));
            }
            Err(error) => outcomes.push(Err(error)),
        }
    }
    for technique in 0..file.techniques().len() {
        let plan = file.plan(&Setup { technique: Some(technique.to_string()), ..setup.clone() }, report);
        outcomes.extend(plan.and_then(|plan| plan.check()).err().map(|error| Err(error.in_file(&input.path))));
    }
    Ok(outcomes)
}

fn open_all(files: &Files, inputs: &[Input], setup: &Setup, report: &mut Report) -> Result<Vec<D3d9>> {
    inputs.iter().map(|input| D3d9::open(files, input, setup, report)).collect()
}

/// The listing of some programs, as text or as a page.
fn listing(counted: &[Counted], title: &Path, html: bool, markers: bool) -> String {
    let (mut listing, mut sources) = (Listing::default(), Vec::new());
    for program in counted {
        if counted.len() > 1 {
            listing.lines.extend((!listing.lines.is_empty()).then(Default::default));
            listing.comment(&program.name);
        }
        program.add_to(&mut listing);
        for source in program.sources.iter().map(|source| (source.path.display().to_string(), source.text.as_str())) {
            sources.extend((!sources.contains(&source)).then_some(source));
        }
    }
    if html { listing.html(&title.display().to_string(), &sources) } else { listing.text(markers) }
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
        [only] => material.programs[only].stages.fragment.0.to_string(),
        _ => {
            let stages =
                chosen.iter().flat_map(|&index| [(index, ShaderStage::Vertex), (index, ShaderStage::Fragment)]);
            let texts = stages
                .map(|(index, stage)| Ok((shader::stage_text(&material.passes[index].program, stage)?, stage, index)));
            let texts = texts.collect::<Result<Vec<_>>>()?;
            shader::merge(texts.iter().map(|(text, stage, index)| (text.as_str(), *stage, *index)))
        }
    })
}
