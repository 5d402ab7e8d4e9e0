//! `slicelight export`.

use std::path::PathBuf;

use crate::diag::{Report, Result};
use crate::document::values_file;
use crate::files::Staged;
use crate::format::enviro::Variant;
use crate::format::picture::encode_png;

#[derive(clap::Args)]
pub struct Arguments {
    /// An ENVIRO.DAT
    file: PathBuf,
    /// The folder for values.toml and <slot>-<role>.png
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Read it as this platform's, whatever its content
    #[arg(long, value_name = "NAME", ignore_case = true)]
    format: Option<Variant>,
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<()> {
    let file = super::read_enviro(&arguments.file, arguments.format, report)?;
    let mut staged = vec![Staged::new(&arguments.output.join("values.toml"), values_file::write(&file).as_bytes())?];
    for texture in file.textures() {
        staged.push(Staged::new(&arguments.output.join(texture.file_name()), &encode_png(&texture.image)?)?);
    }
    staged.into_iter().try_for_each(Staged::commit)
}
