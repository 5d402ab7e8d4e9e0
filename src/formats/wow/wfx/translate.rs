//! A WFX effect as WGSL or as reflection.

use crate::asset::InputFile;
use serde_json::{Value as Json, json};

use super::Wfx;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{Files, ShortPaths};
use crate::options::CompileRequest;
use crate::shader;

/// The passes of the chosen effect, or the one numbered `only`: as JSON, or as WGSL under their pipelines' description.
pub fn translate(
    files: &Files,
    input: &InputFile,
    request: &CompileRequest,
    only: Option<usize>,
    as_json: bool,
    report: &mut Report,
) -> Result<String> {
    let wfx = Wfx::open(files, &[input], request, &[], report)?;
    let mut material = wfx.sample()?;
    let short = ShortPaths::new(&[&input.path], &files.asked());
    for row in material.mappings.iter_mut().flat_map(|mapping| &mut mapping.rows) {
        row.becomes = short.apply(&row.becomes);
    }
    let all = material.passes.iter().zip(&material.mappings).enumerate();
    let passes: Vec<_> =
        all.filter(|(index, _)| only.is_none_or(|only| only == *index)).map(|(_, pass)| pass).collect();
    if passes.is_empty() {
        let message = format!("the effect has no pass {}: it has {}, from 0", only.unwrap_or(0), material.passes.len());
        return Err(Diagnostic::error(message).in_file(&input.path));
    }
    if as_json {
        let passes: Vec<Json> = passes
            .iter()
            .map(|(pass, mapping)| {
                let mut entry = pass.describe(Some(mapping));
                entry["pipeline"] = pass.state.descriptor();
                entry
            })
            .collect();
        let path = &wfx.paths[0];
        return Ok(format!("{:#}\n", json!({"effect": path.effect.name.text, "path": path.name(), "passes": passes})));
    }
    let mut lines = Vec::new();
    for (pass, mapping) in &passes {
        lines.extend([mapping.title.clone(), String::new(), "Pipeline:".into()]);
        let state = pass.state.describe();
        lines.extend(
            state.as_object().into_iter().flatten().map(|(key, value)| format!("  {key}: {value}").replace('"', "")),
        );
        lines.extend([String::new(), "States:".into()]);
        lines.extend(mapping.rows.iter().map(|row| format!("  {} {} -> {}", row.state, row.value, row.becomes)));
        lines.push(String::new());
    }
    // Names come from the user's file, and WGSL ends a comment at any kind of line break.
    let comment = |line: &String| format!("// {}", line.replace(|c: char| c.is_whitespace() || c.is_control(), " "));
    let header: String = lines.iter().map(|line| comment(line).trim_end().to_owned() + "\n").collect();
    Ok(match &passes[..] {
        // A module of ours reads better than one that is written from its IR.
        [(pass, _)] if pass.program.vertex.wgsl == pass.program.fragment.wgsl => header + &pass.program.vertex.wgsl,
        _ => {
            header
                + &shader::merge_passes(
                    passes.iter().map(|(pass, _)| [&pass.program.vertex, &pass.program.fragment]).enumerate(),
                )?
        }
    })
}
