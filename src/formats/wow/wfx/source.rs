//! WFX as a language of materials.

use serde_json::{Value as Json, json};

use super::file::WfxEffect;
use super::{Finder, Wfx, read, translate};
use crate::asset::{
    Authority, Checked, Format, InputFile, MaterialFiles, MaterialOverride, MaterialSource, Reader, Selector, Surface,
    Target, describe,
};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::options::{CompileOptions, CompileRequest};

pub static WFX: Format = Format {
    starter: Some(("wfx", include_str!("../../../../shaders/starter.wfx"))),
    ..Format::new("a WFX file", &["wfx"], Reader::Material(&WfxSource))
};

pub struct WfxSource;

impl MaterialSource for WfxSource {
    fn name(&self) -> &'static str {
        "wfx"
    }

    /// A building takes its effects from several files.
    fn combines(&self, _: &[&InputFile]) -> bool {
        true
    }

    fn selectors(&self) -> &'static [Selector] {
        &[Selector::Effect]
    }

    fn compile(
        &self,
        files: MaterialFiles,
        surfaces: &[Surface],
        report: &mut Report,
    ) -> Result<Box<dyn MaterialOverride>> {
        Ok(Box::new(Wfx::open(files.library.files, files.inputs, files.request, surfaces, report)?))
    }

    fn check(&self, files: MaterialFiles, _: bool, report: &mut Report) -> Result<Checked> {
        check(files.library.files, files.inputs[0], files.request, report)
    }

    fn describe(&self, files: MaterialFiles, in_full: bool, report: &mut Report) -> Result<Json> {
        describe(files.library.files, files.inputs[0], files.request, in_full, report)
    }

    fn translate(
        &self,
        files: MaterialFiles,
        target: Target,
        pass: Option<usize>,
        report: &mut Report,
    ) -> Result<String> {
        let refuse = |error: Diagnostic| Err(error.in_file(&files.inputs[0].path));
        match (files.inputs, target) {
            ([input], Target::Wgsl | Target::Json) => {
                translate::translate(files.library.files, input, files.request, pass, target == Target::Json, report)
            }
            ([_], Target::Glsl) => refuse(Diagnostic::error("a WFX effect has no expanded GLSL")),
            ([_], _) => refuse(Target::no_listing()),
            _ => refuse(Diagnostic::error("translate takes one WFX file at a time")),
        }
    }

    fn authority(&self, _: &Format) -> Authority {
        Authority::None
    }

    fn has_states(&self, _: &CompileOptions) -> bool {
        true
    }
}

/// The name of each effect whose two paths both compile, or what is wrong with it.
fn check(files: &Files, input: &InputFile, request: &CompileRequest, report: &mut Report) -> Result<Checked> {
    let effects = read(&[input], report).inspect_err(|first| {
        let position = |problem: &Diagnostic| problem.place.as_ref().map(|place| (place.line, place.column));
        report.warnings.push(first.clone());
        report.warnings.sort_by_key(position);
    })?;
    let finder = Finder::new(files, request);
    let outcomes = effects.iter().map(|effect| {
        for fixed in [false, true].into_iter().take(if effect.fixed.is_empty() { 1 } else { 2 }) {
            Wfx::of_effect(&finder, effect, fixed, report)?.sample()?;
        }
        Ok(json!({"name": effect.name.text}))
    });
    Ok(outcomes.collect())
}

/// Every effect's parameters are much the same, so a list of effects has them only `in_full`.
fn describe(
    files: &Files,
    input: &InputFile,
    request: &CompileRequest,
    in_full: bool,
    report: &mut Report,
) -> Result<Json> {
    let (all, finder) = (read(&[input], report)?, Finder::new(files, request));
    let chosen = match &request.options.effect {
        Some(name) => std::slice::from_ref(&all[WfxEffect::find(&all, name)?]),
        None => &all[..],
    };
    let entry_for = |effect: &WfxEffect| {
        let mut path = |fixed: bool| -> Result<_> {
            let wfx = Wfx::of_effect(&finder, effect, fixed, report)?;
            let mut entry = describe::material(&effect.name.text, wfx.sample()?, wfx.texture_names());
            for (index, (pass, _)) in wfx.paths[0].passes.iter().enumerate() {
                entry["passes"][index]["stage_count"] = json!(pass.stage_count);
                entry["passes"][index]["pass_count"] = json!(pass.pass_count);
            }
            (entry["path"], entry["stand_ins"]) = (wfx.paths[0].name().into(), wfx.paths[0].stand_ins().into());
            Ok(entry)
        };
        let mut entry = path(request.options.fixed_function)?;
        if entry["path"] == "Shader" && !effect.fixed.is_empty() {
            entry["fixed_func_passes"] = path(true)?["passes"].take();
        }
        entry["argument"] = json!(effect.argument);
        if !in_full && chosen.len() > 1 {
            entry["params"].take();
        }
        Ok(entry)
    };
    Ok(
        json!({"kind": "material", "format": "wfx", "effects": chosen.iter().map(entry_for).collect::<Result<Vec<_>>>()?}),
    )
}
