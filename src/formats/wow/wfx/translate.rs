//! A WFX effect as WGSL or as reflection.

use naga::ShaderStage;
use serde_json::{Value as Json, json};

use super::Wfx;
use super::pass::least_alpha;
use super::programs::Programs;
use crate::asset::InputFile;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{Files, ShortPaths};
use crate::options::CompileRequest;
use crate::scene::{Input, Mapping, Material, Pass};
use crate::shader::{self, Stages, Translated};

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
    // A plain surface has one draw for each pass of the effect.
    let all = material.passes.iter().zip(&material.mappings).zip(&wfx.paths[0].passes);
    let all = all.map(|((pass, mapping), (_, programs))| Part { pass, mapping, programs }).enumerate();
    let passes: Vec<_> =
        all.filter(|(index, _)| only.is_none_or(|only| only == *index)).map(|(_, pass)| pass).collect();
    if passes.is_empty() {
        let message = format!("the effect has no pass {}: it has {}, from 0", only.unwrap_or(0), material.passes.len());
        return Err(Diagnostic::error(message).in_file(&input.path));
    }
    if as_json {
        let passes = passes.iter().map(|part| part.describe(&material)).collect::<Result<Vec<_>>>()?;
        let path = &wfx.paths[0];
        return Ok(format!("{:#}\n", json!({"effect": path.effect.name.text, "path": path.name(), "passes": passes})));
    }
    let mut lines = Vec::new();
    for Part { pass, mapping, .. } in &passes {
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
    Ok(header + &module(&passes)?)
}

#[derive(Clone, Copy)]
struct Part<'a> {
    pass: &'a Pass,
    mapping: &'a Mapping,
    programs: &'a Programs,
}

impl<'a> Part<'a> {
    /// A user's program for a stage, without what the preview adds to it.
    fn users(&self, stage: ShaderStage) -> Option<&'a Translated> {
        let (vertex, pixel) = self.programs;
        let user = if stage == ShaderStage::Vertex { vertex.user_shader() } else { pixel.user_shader() }?;
        Some(&user.permutation(self.pass.values["lighting"].component(0) == 1.0).material.programs[0])
    }

    fn describe(&self, material: &Material) -> Result<Json> {
        let wgsl = module(&[*self])?;
        let mut program = Translated::of(&self.pass.program.label, &wgsl)?;
        for member in program.stages.members_mut().filter(|member| Input::named(&member.name).is_none()) {
            if let Some(value) = self.pass.values.get(&member.name).or(material.values.get(&member.name)) {
                member.default = (0..member.count() as usize).map(|index| value.component(index)).collect();
            }
        }
        let mut entry = self.pass.describe(Some(self.mapping));
        entry["pipeline"] = self.pass.state.descriptor();
        entry["program"] = program.describe();
        entry["wgsl"] = json!({"vertex": wgsl, "fragment": wgsl});
        Ok(entry)
    }
}

fn module(parts: &[Part]) -> Result<String> {
    // A module of ours reads better than one that is written from its IR.
    if let [Part { pass, .. }] = parts
        && [ShaderStage::Vertex, ShaderStage::Fragment].iter().all(|&stage| parts[0].users(stage).is_none())
    {
        return Ok(pass.program.vertex.wgsl.to_string());
    }
    let drawn = |Part { pass, .. }: &Part| {
        let (vertex, fragment) = (pass.program.vertex.clone(), pass.program.fragment.clone());
        Translated { stages: Stages { vertex, fragment, ..Stages::default() }, ..Translated::default() }
    };
    let drawn: Vec<_> = parts.iter().map(drawn).collect();
    let (mut stages, mut thresholds) = (Vec::new(), Vec::new());
    for (number, (part, drawn)) in parts.iter().zip(&drawn).enumerate() {
        for stage in [ShaderStage::Vertex, ShaderStage::Fragment] {
            let users = part.users(stage);
            stages.push((users.unwrap_or(drawn), stage, number));
            thresholds.push(users.map(|_| part.pass.values["threshold"].component(0)));
        }
    }
    shader::merge_changed(stages, true, |index, module| {
        if let Some(threshold) = thresholds[index] {
            shader::make_spliceable(module, least_alpha(threshold));
        }
    })
}
