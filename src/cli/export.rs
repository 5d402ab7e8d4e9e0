//! `slicelight export`.

use std::path::PathBuf;

use crate::asset::Role;
use crate::codecs::picture::{self, encode_png};
use crate::diag::{Report, Result};
use crate::files::{Files, Staged};
use crate::formats::{self, Content};
use crate::options::Variant;

#[derive(clap::Args)]
pub struct Arguments {
    /// An ENVIRO.DAT, a Paradise bundle or resource, or a texture such as a .blp
    file: PathBuf,
    /// The folder for values.toml and SLOT-ROLE.png, or for a bundle's resources
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Read it as this platform's, whatever its content
    #[arg(long, value_name = "NAME", ignore_case = true)]
    format: Option<Variant>,
    /// Make a missing import an error
    #[arg(long)]
    strict: bool,
}

pub fn run(files: &Files, arguments: &Arguments, report: &mut Report) -> Result<()> {
    let (folder, was_there) = (&arguments.output, arguments.output.exists());
    report.strict = arguments.strict;
    let staged = stage_all(files, arguments, report);
    if staged.is_err() && !was_there {
        _ = std::fs::remove_dir(folder);
    }
    Staged::commit_all(staged?)
}

fn stage_all(
    files: &Files,
    Arguments { file, output, format, .. }: &Arguments,
    report: &mut Report,
) -> Result<Vec<Staged>> {
    let sink = |name: &str, bytes: &[u8], report: &mut Report| {
        files.stage_with_backup(&output.join(name), Content::of(bytes), bytes, report)
    };
    if let (Ok(input), None) = (formats::read(files, file), format)
        && input.role() == Role::Texture
    {
        let name = format!("{}.png", file.file_stem().unwrap_or_default().to_string_lossy());
        return Ok(vec![sink(&name, &encode_png(&picture::decode(file, &input.bytes)?)?, report)?]);
    }
    let input = formats::read_editable(files, file, format.is_some())?;
    input.editable()?.export(&input, *format, &sink, report)
}
