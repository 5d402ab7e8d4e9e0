//! `slicelight inspect`. Each kind of file is described as JSON, and the text form is printed from that.

mod d3d9;
mod describe;
mod paradise;
mod paradise_text;
mod plain;
mod text;
mod wow;

use std::path::Path;

use serde_json::{Value as Json, json};

use crate::diag::{Report, Result};
use crate::document::Document;
use crate::files::Files;
use crate::format::enviro::Enviro;
use crate::format::picture;
use crate::import::{FileKind, Input, Setup};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON, which also holds each pass's WGSL
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(files: &Files, Arguments { json, setup }: Arguments, report: &mut Report) -> Result<()> {
    report.strict = setup.strict;
    let lone = match &setup.files[..] {
        [path] if setup.set.is_empty() => describe_file(files, path, &setup, json, report)?,
        [_, _, ..] if setup.set.is_empty() => {
            let bundles: Option<Vec<_>> =
                setup.files.iter().map(|path| super::read_paradise(files, path, setup.format)).collect();
            bundles.map(|bundles| paradise::describe(&bundles, setup.technique.as_deref(), report)).transpose()?
        }
        _ => None,
    };
    let description = match lone {
        Some(description) => description,
        None => describe::scene(&Document::open(files, setup, report)?),
    };
    if json { super::print_json(&description) } else { super::print(text::render(&description)) }
}

/// `None` for a scene file, which is described with all that it names.
fn describe_file(files: &Files, path: &Path, setup: &Setup, json: bool, report: &mut Report) -> Result<Option<Json>> {
    let input = Input::read(files, path)?;
    Ok(Some(match input.kind {
        FileKind::Environment => describe::environment(&Enviro::read(path, input.bytes, setup.format, report)?),
        FileKind::Gltf | FileKind::Obj => describe::model(&input.model(files, &setup.include, report)?),
        FileKind::Paradise(_) => paradise::describe(&[input], setup.technique.as_deref(), report)?,
        FileKind::Wmo | FileKind::M2 => wow::model(files, &input, setup, report)?,
        FileKind::Wfx => wow::effects(files, &input, setup, json, report)?,
        FileKind::Texture if crate::format::wow::blp::is_blp(&input.bytes) => wow::texture(&input)?,
        FileKind::Cocos | FileKind::CocosMaterial => describe::cocos(files, &input, setup, report)?,
        FileKind::Vertex | FileKind::Fragment | FileKind::Wgsl => describe::plain(files, &input, setup, report)?,
        FileKind::Hlsl | FileKind::Bytecode => d3d9::inspect(files, &input, setup, report)?,
        FileKind::Texture => picture::decode(path, &input.bytes)
            .map(|image| json!({"kind": "texture", "width": image.width(), "height": image.height()}))?,
        FileKind::Scene => return Ok(None),
    }))
}
