//! `slicelight inspect`. Each kind of file is described as JSON, and the text form is printed from that.

mod describe;
mod text;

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

pub fn run(Arguments { json, setup }: Arguments, report: &mut Report) -> Result<()> {
    let files = Files::default();
    report.strict = setup.strict;
    let lone = match &setup.files[..] {
        [path] if setup.set.is_empty() => describe_file(&files, path, &setup, report)?,
        _ => None,
    };
    let description = match lone {
        Some(description) => description,
        None => describe::scene(&Document::open(&files, setup, report)?),
    };
    if json { super::print_json(&description) } else { super::print(text::render(&description)) }
}

/// `None` for a scene file, which is described with all that it names.
fn describe_file(files: &Files, path: &Path, setup: &Setup, report: &mut Report) -> Result<Option<Json>> {
    let input = Input::read(files, path)?;
    Ok(Some(match input.kind {
        FileKind::Environment => describe::environment(&Enviro::read(path, input.bytes, setup.format, report)?),
        FileKind::Gltf | FileKind::Obj => describe::model(&input.model(files, report)?),
        FileKind::Wfx => describe::wfx(&input, setup, report)?,
        FileKind::Cocos | FileKind::CocosMaterial => describe::cocos(files, &input, setup, report)?,
        FileKind::Vertex | FileKind::Fragment | FileKind::Wgsl => describe::plain(files, &input, setup, report)?,
        FileKind::Texture => picture::decode(path, &input.bytes)
            .map(|image| json!({"kind": "texture", "width": image.width(), "height": image.height()}))?,
        FileKind::Scene => return Ok(None),
    }))
}
