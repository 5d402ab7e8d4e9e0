//! `slicelight diff`.

use std::fmt::{Display, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use super::tables::TableOptions;
use crate::asset::diff::Diff;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::formats;
use crate::options::{CompileOptions, Variant};

#[derive(clap::Args)]
pub struct Arguments {
    /// An ENVIRO.DAT, a Light.dbc, a Paradise bundle or resource, or a Cocos scene or material
    a: PathBuf,
    /// Another, of any platform
    b: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Read both as this platform's, whatever their content
    #[arg(long, value_name = "NAME", ignore_case = true)]
    format: Option<Variant>,
    /// A Cocos Creator install, for the effects and prefabs that its files name
    #[arg(long, value_name = "DIR")]
    engine: Option<PathBuf>,
    #[command(flatten)]
    tables: TableOptions,
}

pub fn run(files: &Files, arguments: &Arguments, report: &mut Report) -> Result<ExitCode> {
    let read = |path: &PathBuf| {
        // An archive or a folder stands for the tables in it.
        let tables = formats::is_place(files, path).then(|| formats::tables_in(files, std::slice::from_ref(path)));
        formats::read_editable(files, tables.flatten().as_ref().unwrap_or(path), arguments.format.is_some())
    };
    let (a, b) = (read(&arguments.a)?, read(&arguments.b)?);
    if a.format != b.format {
        let message = format!("this is {}, which cannot be compared with {}", b.format.name, a.format.name);
        return Err(Diagnostic::error(message).in_file(&b.path));
    }
    let (engine, include) = (arguments.engine.clone(), arguments.tables.include.clone());
    let options = CompileOptions { engine, include, ..CompileOptions::default() };
    let found = match arguments.tables.format_of(&a)? {
        Some(format) => format.diff(files, [&a, &b], &arguments.tables.request(files)?)?,
        None => a.change(files, &options, |editable| editable.diff([&a, &b], arguments.format, report))?,
    };
    match arguments.json {
        true => super::print_json(&serde_json::to_value(&found).map_err(Diagnostic::error)?)?,
        false => super::print(text(&found))?,
    }
    Ok(ExitCode::from(u8::from(!found.equal)))
}

fn side(value: Option<&impl Display>) -> String {
    value.map_or_else(|| "(none)".to_owned(), ToString::to_string)
}

fn text(found: &Diff) -> String {
    let mut text = String::new();
    if found.formats[0] != found.formats[1] {
        _ = writeln!(text, "format: {} -> {}", found.formats[0], found.formats[1]);
    } else if found.other_bytes.is_none() {
        text.push_str("the files differ in size\n");
    }
    for change in &found.params {
        _ = writeln!(text, "{}: {} -> {}", change.name, side(change.a.as_ref()), side(change.b.as_ref()));
    }
    for change in &found.textures {
        let amount = change
            .pixels
            .zip(change.largest)
            .map(|(pixels, largest)| format!("; {pixels} pixels differ, by up to {largest}"));
        _ = writeln!(
            text,
            "texture {} ({}): {} -> {}{}",
            change.slot,
            change.role,
            side(change.a.as_ref()),
            side(change.b.as_ref()),
            amount.unwrap_or_default()
        );
    }
    for resource in &found.resources {
        _ = writeln!(text, "{}: {}", resource.name, resource.change);
    }
    if text.is_empty() && !found.equal && found.other_bytes == Some(0) {
        text.push_str("the files hold the same, but store it differently\n");
    }
    if let Some(count @ 1..) = found.other_bytes {
        _ = writeln!(text, "bytes that differ outside the values and the visible pixels: {count}");
    }
    text
}
