//! HLSL and Direct3D 9 bytecode as a language of materials.

use naga::ShaderStage;
use serde_json::Value as Json;

use super::{D3d9, describe, is_bytecode, material, translate};
use crate::asset::{
    Authority, Checked, Format, InputFile, MaterialFiles, MaterialOverride, MaterialSource, Reader, Selector, Surface,
    Switch, SwitchKind, Target,
};
use crate::diag::{Report, Result, Severity};
use crate::files::Files;
use crate::options::{CompileOptions, CompileRequest};
use crate::params::Assignment;
use crate::shader::d3d9::FixedFunction;
use crate::shader::d3d9::bytecode::{Base, Shader};
use crate::shader::hlsl::{self, Program};
use crate::shader::on_this_thread;

pub static FORMATS: &[&Format] = &[&HLSL, &BYTECODE, &HEADER];

const READER: Reader = Reader::Material(&D3d9Source);

pub static HLSL: Format = Format::new("HLSL source", &["fx", "hlsl"], READER);
/// A program, an effect, or the permutations of a `.bls`.
pub static BYTECODE: Format = Format {
    has_signature: is_bytecode,
    written_as: &["pso", "vso", "cso", "fxo", "fxb"],
    ..Format::new("Direct3D 9 bytecode", &["fxb", "pso", "vso", "cso", "bls"], READER)
};
static HEADER: Format = Format::new(
    "an HLSL header",
    &["fxh", "hlsli"],
    Reader::Part("a header is only a part of a shader", "open a file that includes it"),
);

struct D3d9Source;

fn open_first(files: MaterialFiles) -> Result<D3d9> {
    D3d9::open(files.library.files, files.inputs[0], files.request, &mut Report::default())
}

impl MaterialSource for D3d9Source {
    fn name(&self) -> &'static str {
        "d3d9"
    }

    fn stage(&self, input: &InputFile) -> Option<ShaderStage> {
        // The upper half of a bare program's first word tells.
        let is_pixel = Shader::detect(&input.bytes).then(|| input.bytes.get(2) == Some(&0xFF))?;
        Some(if is_pixel { ShaderStage::Fragment } else { ShaderStage::Vertex })
    }

    /// Each of two files may hold a stage.
    fn combines(&self, inputs: &[&InputFile]) -> bool {
        inputs.len() == 2
    }

    fn selectors(&self) -> &'static [Selector] {
        &[Selector::Technique, Selector::Entry]
    }

    fn techniques(&self, files: MaterialFiles) -> Result<Vec<CompileOptions>> {
        let (file, options) = (open_first(files)?, &files.request.options);
        let technique = |(index, name): (usize, String)| CompileOptions {
            technique: Some(if name.is_empty() { index.to_string() } else { name }),
            ..options.clone()
        };
        let entry = |program: &Program| CompileOptions { entry: Some(program.name().into()), ..options.clone() };
        Ok(match &file.programs[..] {
            _ if options.technique.is_some() || files.inputs.len() > 1 => vec![options.clone()],
            _ if file.is_effect => file
                .techniques()
                .into_iter()
                .enumerate()
                .filter(|(index, _)| file.draws(*index))
                .map(technique)
                .collect(),
            [a, b] if a.profile().pixel != b.profile().pixel => vec![options.clone()],
            [] | [_] => vec![options.clone()],
            several => several.iter().map(entry).collect(),
        })
    }

    fn find_technique(&self, files: MaterialFiles) -> Option<Result<()>> {
        let file = open_first(files).ok().filter(|file| file.is_effect)?;
        Some(file.technique(files.request).map(drop))
    }

    /// The values by which an effect chooses among its programs.
    fn switches(&self, files: MaterialFiles) -> Result<Vec<Switch>> {
        let (file, mut switches) = (open_first(files)?, Vec::new());
        if file.is_effect {
            let plan = file.plan(files.request, &mut Report::default())?;
            for variable in plan.variables.iter().filter(|it| plan.switches.contains(&it.name) && it.ty.count() == 1) {
                let is_boolean = variable.ty.numeric().is_some_and(|numeric| numeric.base == Base::Bool);
                let kind = SwitchKind::Number { range: [0, file.programs.len().max(2) as i32 - 1] };
                let switch = Switch::boolean(&variable.name);
                switches.push(if is_boolean { switch } else { Switch { kind, ..switch } });
            }
        }
        Ok(switches)
    }

    fn preprocessed_texts(&self, files: MaterialFiles) -> Vec<String> {
        if files.inputs[0].authority() == Authority::Source { files.texts_with_includes() } else { Vec::new() }
    }

    fn set_switch(&self, request: &mut CompileRequest, switch: Assignment) {
        request.values.push(Assignment { name: format!("material.{}", switch.name), ..switch });
    }

    fn compile(&self, files: MaterialFiles, _: &[Surface], report: &mut Report) -> Result<Box<dyn MaterialOverride>> {
        let opened = translate::open_all(files.library.files, files.inputs, files.request, report)?;
        Ok(Box::new(material(Some(files.library.files), &opened, files.request, report)?))
    }

    fn check(&self, files: MaterialFiles, _: bool, report: &mut Report) -> Result<Checked> {
        check(files.library.files, files.inputs[0], files.request, report)
    }

    fn describe(&self, files: MaterialFiles, _: bool, report: &mut Report) -> Result<Json> {
        describe::inspect(files.library.files, files.inputs[0], files.request, report)
    }

    fn translate(
        &self,
        files: MaterialFiles,
        target: Target,
        pass: Option<usize>,
        report: &mut Report,
    ) -> Result<String> {
        let (MaterialFiles { inputs, request, .. }, files) = (files, files.library.files);
        match target {
            Target::Asm | Target::Html => translate::assembly(files, inputs, request, target == Target::Html, report),
            Target::Glsl => translate::expanded(files, inputs, request, report),
            _ => on_this_thread(|| translate::translate(files, inputs, request, pass, target == Target::Json, report)),
        }
    }

    fn authority(&self, format: &Format) -> Authority {
        if *format == BYTECODE { Authority::Compiled } else { Authority::Source }
    }

    fn has_states(&self, options: &CompileOptions) -> bool {
        options.technique.is_some()
    }
}

/// Counts and translates every program, and works out every technique.
fn check(files: &Files, input: &InputFile, request: &CompileRequest, report: &mut Report) -> Result<Checked> {
    let (file, mut outcomes) = (D3d9::open(files, input, request, report)?, Vec::new());
    for program in &file.programs {
        if matches!(program, Program::Bytecode { .. }) {
            let translated = hlsl::translate(std::slice::from_ref(program), false, FixedFunction::default(), report);
            outcomes.extend(translated.err().map(|error| Err(error.in_file(&input.path))));
        }
        match program.count() {
            Ok(counted) => {
                outcomes.push(Ok(counted.describe()));
                let (errors, warnings): (Vec<_>, _) =
                    counted.problems.into_iter().partition(|it| it.severity == Severity::Error);
                warnings.into_iter().for_each(|warning| report.warn(warning));
                outcomes.extend(errors.into_iter().map(Err));
            }
            Err(error) => outcomes.push(Err(error)),
        }
    }
    outcomes.extend(file.hlsl().and_then(|hlsl| hlsl.check_functions().err()).map(Err));
    for technique in 0..file.techniques().len() {
        let plan = file.plan(&request.with_technique(Some(technique.to_string())), report);
        outcomes.extend(plan.and_then(|plan| plan.check()).err().map(|error| Err(error.in_file(&input.path))));
    }
    Ok(outcomes)
}
