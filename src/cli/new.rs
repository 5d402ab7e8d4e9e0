//! `slicelight new`.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::diag::{Diagnostic, Report, Result};
use crate::files;
use crate::format::enviro::Variant;
use crate::import::environment;
use crate::params::Assignment;

#[derive(clap::Args)]
pub struct Arguments {
    /// ps2, xbox, x360, psp-legends, psp-dominator or scene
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
    /// Replace OUT if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<()> {
    if arguments.output.metadata().is_ok_and(|existing| existing.len() > 0) && !arguments.force {
        return Err(Diagnostic::error("the file already exists")
            .in_file(&arguments.output)
            .help("--force replaces it"));
    }
    let bytes = match Variant::from_str(&arguments.format, true) {
        Ok(variant) => {
            let mut file = environment::create(variant, &arguments.set)?;
            file.path.clone_from(&arguments.output);
            super::edit::replace_textures(&mut file, &arguments.texture, report)?;
            file.bytes().to_vec()
        }
        Err(_) if !arguments.format.eq_ignore_ascii_case("scene") => {
            return Err(Diagnostic::unknown(
                "format",
                &arguments.format,
                Variant::ALL.iter().map(ToString::to_string).chain(["scene".to_owned()]),
            ));
        }
        Err(_) if files::extension(&arguments.output) != "toml" => {
            return Err(Diagnostic::error("a scene file's name must end in .toml").in_file(&arguments.output));
        }
        Err(_) if arguments.set.is_empty() && arguments.texture.is_empty() => {
            include_bytes!("../../scenes/starter.toml").to_vec()
        }
        Err(_) => return Err(Diagnostic::error("--set and --texture apply to a new ENVIRO.DAT, not to a scene file")),
    };
    files::write_atomic(&arguments.output, &bytes)
}
