//! What the commands do with HLSL and Direct3D 9 bytecode.

pub mod fit;
pub mod fxc;

use serde_json::{Value as Json, json};

use crate::diag::{Report, Result, Severity};
use crate::files::Files;
use crate::format::d3d9::Shader;
use crate::import::d3d9::D3d9;
use crate::import::{Input, Setup};
use crate::shader::d3d9::{Counted, FixedFunction};
use crate::shader::hlsl;
use crate::shader::hlsl::Program;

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
