//! `slicelight translate`.

use std::path::PathBuf;

use naga::ShaderStage;
use serde_json::json;

use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::import::cocos::Cocos;
use crate::import::plain::Plain;
use crate::import::{FileKind, Input, Setup};
use crate::shader::{self, Language, Library};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Target {
    /// One module, with an entry point for each stage
    Wgsl,
    /// The source after includes and macros, without its unused functions
    Glsl,
    /// That module as SPIR-V
    #[value(alias = "spv")]
    Spirv,
    /// That module as Metal Shading Language
    #[value(alias = "metal")]
    Msl,
    /// That module as HLSL for Shader Model 5.1
    Hlsl,
    /// The Direct3D 9 listing
    Asm,
    /// That listing as a page, linked to its source
    Html,
    /// Bindings, layouts, switches and states
    Json,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// A shader, an effect or a material; or a vertex and a pixel shader together
    #[arg(value_name = "FILE", required = true, num_args = 1..=2)]
    files: Vec<PathBuf>,
    /// [default: OUT's extension, or wgsl]
    #[arg(long, ignore_case = true)]
    to: Option<Target>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The technique within an effect [default: the first]
    #[arg(long, value_name = "NAME")]
    technique: Option<String>,
    /// One pass of it, from 0 [default: those that draw the surface]
    #[arg(long, value_name = "N")]
    pass: Option<usize>,
    #[command(flatten)]
    wfx: super::WfxOptions,
    #[command(flatten)]
    options: super::ShaderOptions,
}

pub fn run(arguments: Arguments, report: &mut Report) -> Result<()> {
    let (files, setup) = (Files::default(), Setup { technique: arguments.technique, ..arguments.options.into() });
    let by_name =
        arguments.output.as_deref().and_then(|path| clap::ValueEnum::from_str(&files::extension(path), true).ok());
    let (target, language) = match arguments.to.or(by_name).unwrap_or(Target::Wgsl) {
        Target::Spirv => (Target::Wgsl, Some(Language::Spirv)),
        Target::Msl => (Target::Wgsl, Some(Language::Msl)),
        Target::Hlsl => (Target::Wgsl, Some(Language::Hlsl)),
        target => (target, None),
    };
    let library = Library::new(&files);
    let inputs = arguments.files.iter().map(|path| Input::read(&files, path)).collect::<Result<Vec<_>>>()?;
    if let Some(output) = arguments
        .output
        .as_ref()
        .filter(|output| inputs.iter().any(|input| files::identity(&input.path) == files::identity(output)))
    {
        return Err(Diagnostic::error("the output would replace its own source").in_file(output));
    }
    let write = |text: String| {
        let exported =
            language.map(|language| shader::export(&text, language).map_err(|error| error.in_file(&inputs[0].path)));
        let bytes = exported.transpose()?.unwrap_or(text.into_bytes());
        arguments.output.as_ref().map_or_else(|| super::print(&bytes), |path| files::write_atomic(path, &bytes))
    };
    if let ([input @ Input { kind: FileKind::Wfx, .. }], Target::Wgsl | Target::Json) = (&inputs[..], target) {
        let setup = Setup { effect: arguments.wfx.effect, fixed_function: arguments.wfx.fixed_function, ..setup };
        return write(super::wfx::translate(&files, input, &setup, arguments.pass, target == Target::Json, report)?);
    }
    let is_listing = matches!(target, Target::Asm | Target::Html);
    if inputs.iter().all(|input| input.kind.is_d3d9()) {
        return write(match target {
            _ if is_listing => super::d3d9::assembly(&files, &inputs, &setup, target == Target::Html, report)?,
            Target::Glsl => super::d3d9::expanded(&files, &inputs, &setup, report)?,
            _ => super::d3d9::translate(&files, &inputs, &setup, arguments.pass, target == Target::Json, report)?,
        });
    }
    if is_listing {
        return Err(Diagnostic::error("only HLSL and Direct3D 9 bytecode have a listing").in_file(&inputs[0].path));
    }
    let (mut stages, mut reflection) = (vec![ShaderStage::Vertex, ShaderStage::Fragment, ShaderStage::Compute], None);
    let programs = match inputs.iter().map(|input| input.kind).collect::<Vec<_>>()[..] {
        [kind] if kind.is_cocos() => {
            let cocos = Cocos::open(&library, &inputs[0], &setup)?;
            reflection = (target == Target::Json).then(|| cocos.reflection(report)).transpose()?;
            cocos.translate(arguments.pass, report)?
        }
        [FileKind::Wfx] => {
            return Err(Diagnostic::error("a WFX effect has no expanded GLSL").in_file(&inputs[0].path));
        }
        [FileKind::Wgsl] if target == Target::Glsl => {
            return Err(Diagnostic::error("WGSL has no expanded GLSL").in_file(&inputs[0].path));
        }
        [FileKind::Vertex | FileKind::Fragment | FileKind::Wgsl]
        | [FileKind::Vertex, FileKind::Fragment]
        | [FileKind::Fragment, FileKind::Vertex] => {
            let plain = Plain::open(&library, &inputs.iter().collect::<Vec<_>>(), &setup, report)?;
            stages.retain(|stage| !if *stage == ShaderStage::Vertex { plain.lone_fragment } else { plain.lone_vertex });
            vec![plain.program]
        }
        _ => {
            return Err(Diagnostic::error(
                "translate takes one shader, effect or material, or a vertex and a pixel shader in one language",
            )
            .in_file(&inputs[0].path));
        }
    };
    let parts = programs.iter().enumerate().flat_map(|(index, program)| {
        stages.iter().filter_map(move |&stage| Some((index, program, stage, program.listing(stage)?)))
    });
    let text = match target {
        Target::Json => format!("{:#}\n", reflection.unwrap_or_else(|| json!({"program": programs[0].describe()}))),
        Target::Wgsl if inputs[0].kind == FileKind::Wgsl => inputs[0].text(),
        Target::Wgsl => shader::merge(parts.map(|(index, program, stage, _)| (program.wgsl(stage), stage, index))),
        _ => parts
            .map(|(_, program, stage, listing)| {
                format!("// {stage:?} stage of {}\n{}", program.name.escape_debug(), listing.text())
            })
            .collect::<Vec<_>>()
            .join("\n"),
    };
    write(text)
}
