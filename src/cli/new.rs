//! `slicelight new`.

use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::format::enviro::Variant;
use crate::import::{Content, environment};
use crate::params::Assignment;

/// Each format's name, its extension and its text.
const STARTERS: [(&str, &str, &str); 4] = [
    ("scene", "toml", include_str!("../../scenes/starter.toml")),
    ("effect", "effect", include_str!("../../shaders/starter.effect")),
    ("chunk", "chunk", include_str!("../../shaders/starter.chunk")),
    ("wfx", "wfx", include_str!("../../shaders/starter.wfx")),
];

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
    Variant::ALL.iter().filter_map(ValueEnum::to_possible_value).chain(STARTERS.map(|(name, ..)| name.into())).collect()
}

pub fn run(files: &Files, arguments: &Arguments, report: &mut Report) -> Result<()> {
    if arguments.output.metadata().is_ok_and(|existing| existing.len() > 0) && !arguments.force {
        return Err(Diagnostic::error("the file already exists")
            .in_file(&arguments.output)
            .help("--force replaces it"));
    }
    let bytes = match Variant::from_str(&arguments.format, true) {
        Ok(variant) => {
            let mut file = environment::create(variant, &arguments.set)?;
            file.path.clone_from(&arguments.output);
            super::edit::replace_textures(files, &mut file, &arguments.texture, report)?;
            file.bytes().to_vec()
        }
        Err(_) => {
            let starter = STARTERS.into_iter().find(|(name, ..)| arguments.format.eq_ignore_ascii_case(name));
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
    files.write(&arguments.output, Content::of(&bytes), &bytes)
}
