//! `slicelight fit`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use crate::cli::{ShaderOptions, note, print};
use crate::codecs::original::Original;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::formats::{Content, d3d9};
use crate::options::CompileOptions;
use crate::shader::d3d9::Counted;
use crate::shader::hlsl::{Hlsl, fit};

#[derive(clap::Args)]
pub struct Arguments {
    /// An .hlsl or .fx file
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// The file to write, if it can be made to fit. Over FILE itself, the original is kept as FILE.orig
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    options: ShaderOptions,
}

pub fn run(files: &Files, Arguments { file, output, options }: Arguments, report: &mut Report) -> Result<ExitCode> {
    let request = CompileOptions::from(options).into();
    let input = crate::formats::read(files, &file)?;
    if !input.is(&d3d9::HLSL) {
        return Err(Diagnostic::error("fit rewrites HLSL source, in an .hlsl or .fx file").in_file(&file));
    }
    let original = Original::new(&input.bytes);
    let open = |text| {
        let hlsl = Arc::new(Hlsl::open(files, &file, text, d3d9::options(&request)?)?);
        d3d9::entries(&hlsl, &request).map(|entries| (hlsl, entries)).map_err(|error| error.in_file(&file))
    };
    let fitted = fit::fit(original.text(), &open)?;
    for refusal in fitted.refused {
        report.warn(refusal);
    }

    let line = |when: &str, it: &Counted| format!("{when}: {} {}: {}\n", it.name, it.shader.profile, it.summary());
    let was_failing = |(before, _): &(&Counted, &Counted)| !fit::fits(before) || fitted.steps.is_empty();
    let (before, after): (String, String) = fitted
        .before
        .iter()
        .zip(&fitted.after)
        .filter(was_failing)
        .map(|(old, new)| (line("before", old), line("after", new)))
        .collect();
    let step = |(number, step): (usize, &fit::Step)| {
        let (line, fit::Step { explanation, budget, .. }) = (step.place.line.unwrap_or_default(), step);
        format!(
            "{number}. line {line}: {explanation}\n   now {} constant registers and {} arithmetic slots\n",
            budget.constants, budget.arithmetic
        )
    };
    let steps: String = (1..).zip(&fitted.steps).map(step).collect();
    let failing: Vec<_> = fitted.after.iter().filter(|counted| !fit::fits(counted)).collect();
    if !failing.is_empty() {
        print(before + &steps)?;
        for problem in failing.iter().flat_map(|counted| &counted.problems) {
            note(Diagnostic { help: None, ..problem.clone() });
        }
        for advice in failing.iter().flat_map(|counted| fit::advice(counted)) {
            note(format!("advice: {advice}"));
        }
        note("none of the rewrites that `fit` knows is enough, so nothing is written");
        return Ok(ExitCode::FAILURE);
    }
    let bytes = if steps.is_empty() { input.bytes.clone() } else { original.rewritten(&fitted.text) };
    if files::is_same_file(&file, &output) {
        note(files.edit(&file, &input.bytes, &output, Content::Hlsl, &bytes)?.commit()?);
    } else {
        files.write(&output, Content::Hlsl, &bytes)?;
    }
    let verdict = format!(
        "It fits, and draws the same as before at {} points with varied uniforms and textures.",
        fitted.samples
    );
    print(if steps.is_empty() {
        format!("{before}It fits as it is.\n")
    } else {
        format!("{before}{steps}{after}{verdict}\n")
    })?;
    Ok(ExitCode::SUCCESS)
}
