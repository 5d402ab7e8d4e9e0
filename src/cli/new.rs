//! `slicelight new`.

use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::formats::{self, Content};
use crate::options::Variant;
use crate::params::Assignment;

#[derive(clap::Args)]
pub struct Arguments {
    /// ps2, xbox, x360, psp-legends, psp-dominator, scene, effect, chunk or wfx
    #[arg(long, value_name = "NAME")]
    format: String,
    /// The file to make
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Set a header value, or how the sky is painted: paint.zenith, paint.horizon, paint.glow, paint.cloud_color,
    /// paint.cloud_shade, paint.cloud_cover, paint.seed
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<Assignment>,
    /// Put an image in a slot, by number or role
    #[arg(long, value_name = "SLOT=FILE")]
    texture: Vec<Assignment>,
    /// Replace OUT if it is a file of the same kind
    #[arg(long)]
    force: bool,
}

pub fn formats() -> Vec<PossibleValue> {
    let variants = Variant::value_variants().iter().filter_map(ValueEnum::to_possible_value);
    variants.chain(starters().map(|(name, ..)| name.into())).collect()
}

/// Each format's name, its extension and its text.
fn starters() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    formats::all().filter_map(|format| format.starter.map(|(name, text)| (name, format.extensions[0], text)))
}

pub fn run(files: &Files, arguments: &Arguments, report: &mut Report) -> Result<()> {
    if arguments.output.metadata().is_ok_and(|existing| existing.len() > 0) && !arguments.force {
        return Err(Diagnostic::error("the file already exists")
            .in_file(&arguments.output)
            .help("--force replaces it"));
    }
    let bytes = match Variant::from_str(&arguments.format, true) {
        Ok(variant) => {
            formats::new_environment(files, &arguments.output, variant, &arguments.set, &arguments.texture, report)?
        }
        Err(_) => {
            let starter = starters().find(|(name, ..)| arguments.format.eq_ignore_ascii_case(name));
            let (name, extension, text) = starter.ok_or_else(|| {
                Diagnostic::unknown("format", &arguments.format, formats().iter().map(PossibleValue::get_name))
            })?;
            if files::extension(&arguments.output) != extension {
                return Err(Diagnostic::error(format!("the name of a new {name} file must end in .{extension}"))
                    .in_file(&arguments.output));
            }
            if !arguments.set.is_empty() || !arguments.texture.is_empty() {
                return Err(Diagnostic::error(format!(
                    "--set and --texture apply to a new ENVIRO.DAT, not to a new {name} file"
                )));
            }
            text.into()
        }
    };
    // Any game's file may end in `.dat`, so one that cannot be told is kept.
    if files.peek(&arguments.output).is_ok_and(|old| !old.is_empty() && Content::of(&old) == Content::Unknown) {
        return files.edit("".as_ref(), &[], &arguments.output, Content::of(&bytes), &bytes)?.commit().map(super::note);
    }
    files.write(&arguments.output, Content::of(&bytes), &bytes)
}
