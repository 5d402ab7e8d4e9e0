//! Any shader, effect or material in another language. No device is opened.

mod d3d9;
mod wfx;

use naga::ShaderStage;
use serde_json::json;

pub use self::d3d9::listing;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::import::cocos::Cocos;
use crate::import::plain::Plain;
use crate::import::{Content, FileKind, Input, Setup};
use crate::shader::{self, Language, Library};

/// What a shader is translated to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Target {
    /// One WGSL module, with an entry point for each stage
    Wgsl,
    /// The source after includes and macros, without its unused functions
    Glsl,
    /// The WGSL module as SPIR-V
    #[value(alias = "spv")]
    Spirv,
    /// The WGSL module as Metal Shading Language
    #[value(alias = "metal")]
    Msl,
    /// The WGSL module as HLSL for Shader Model 5.1
    Hlsl,
    /// The Direct3D 9 listing
    Asm,
    /// The Direct3D 9 listing as a page, linked to its source
    Html,
    /// Bindings, layouts, switches and states, as JSON
    Json,
}

impl Target {
    /// The usual extension of such a file.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Wgsl => "wgsl",
            Self::Glsl => "glsl",
            Self::Spirv => "spv",
            Self::Msl => "metal",
            Self::Hlsl => "hlsl",
            Self::Asm => "asm",
            Self::Html => "html",
            Self::Json => "json",
        }
    }

    /// The kind of file that a translation to it, `bytes`, is.
    pub(crate) fn content(self, bytes: &[u8]) -> Content {
        match self {
            Self::Wgsl => Content::Wgsl,
            // It is in the language of its source.
            Self::Glsl => Content::of(bytes),
            Self::Spirv => Content::Spirv,
            Self::Msl => Content::Metal,
            Self::Hlsl => Content::ModernHlsl,
            Self::Asm => Content::Listing,
            Self::Html => Content::ListingPage,
            Self::Json => Content::Reflection,
        }
    }
}

/// Translates one file, or a vertex and a pixel shader: the passes that draw the surface, or the one numbered `pass`.
pub fn translate(
    files: &Files,
    inputs: &[Input],
    setup: &Setup,
    target: Target,
    pass: Option<usize>,
    report: &mut Report,
) -> Result<Vec<u8>> {
    let first = inputs.first().ok_or_else(|| Diagnostic::error("there is no file to translate"))?;
    let language = match target {
        Target::Spirv => Language::Spirv,
        Target::Msl => Language::Msl,
        Target::Hlsl => Language::Hlsl,
        Target::Wgsl | Target::Glsl | Target::Asm | Target::Html | Target::Json => {
            return text(files, inputs, setup, target, pass, report).map(String::into_bytes);
        }
    };
    let wgsl = text(files, inputs, setup, Target::Wgsl, pass, report)?;
    shader::export(&wgsl, language).map_err(|error| error.in_file(&first.path))
}

fn text(
    files: &Files,
    inputs: &[Input],
    setup: &Setup,
    target: Target,
    pass: Option<usize>,
    report: &mut Report,
) -> Result<String> {
    if let ([input @ Input { kind: FileKind::Wfx, .. }], Target::Wgsl | Target::Json) = (inputs, target) {
        return wfx::translate(files, input, setup, pass, target == Target::Json, report);
    }
    let is_listing = matches!(target, Target::Asm | Target::Html);
    if inputs.iter().all(|input| input.kind.is_d3d9()) {
        return Ok(match target {
            _ if is_listing => d3d9::assembly(files, inputs, setup, target == Target::Html, report)?,
            Target::Glsl => d3d9::expanded(files, inputs, setup, report)?,
            _ => {
                shader::on_this_thread(|| d3d9::translate(files, inputs, setup, pass, target == Target::Json, report))?
            }
        });
    }
    if is_listing {
        return Err(Diagnostic::error("only HLSL and Direct3D 9 bytecode have a listing").in_file(&inputs[0].path));
    }
    let library = Library::new(files);
    let (mut stages, mut reflection) = (vec![ShaderStage::Vertex, ShaderStage::Fragment, ShaderStage::Compute], None);
    let programs = match inputs.iter().map(|input| input.kind).collect::<Vec<_>>()[..] {
        [kind] if kind.is_cocos() => {
            let cocos = Cocos::open(&library, &inputs[0], setup)?;
            reflection = (target == Target::Json).then(|| cocos.reflection(report)).transpose()?;
            cocos.translate(pass, report)?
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
            let plain = Plain::open(&library, &inputs.iter().collect::<Vec<_>>(), setup, report)?;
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
        Target::Wgsl => {
            let entries = parts.map(|(index, program, stage, _)| (program.entry_point(stage), index));
            shader::merge(entries, programs.len() > 1 || pass.is_some())?
        }
        _ => parts
            .map(|(_, program, stage, listing)| {
                format!("// {stage:?} stage of {}\n{}", program.name.escape_debug(), listing.text())
            })
            .collect::<Vec<_>>()
            .join("\n"),
    };
    Ok(text)
}
