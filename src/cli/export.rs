//! `slicelight export`.

use std::path::{Path, PathBuf};

use crate::diag::{Diagnostic, Report, Result};
use crate::document::values_file;
use crate::files::{Files, Staged};
use crate::format::enviro::Variant;
use crate::format::picture::{self, encode_png};
use crate::import::{Content, FileKind, Input};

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
    let staged = match super::read_paradise(files, &arguments.file, arguments.format) {
        Some(input) => super::paradise::export::stage_all(
            &input,
            &|name, bytes, report| stage(files, folder, name, bytes, report),
            report,
        ),
        None => match Input::read(files, &arguments.file).ok().filter(|_| arguments.format.is_none()) {
            Some(input) if input.kind == FileKind::Texture => stage_texture(files, &input, folder, report),
            _ => stage_enviro(files, arguments, report),
        },
    };
    Staged::commit_all(staged.inspect_err(|_| _ = (!was_there).then(|| std::fs::remove_dir(folder)))?)
}

fn stage_texture(files: &Files, input: &Input, folder: &Path, report: &mut Report) -> Result<Vec<Staged>> {
    let name = format!("{}.png", input.path.file_stem().unwrap_or_default().to_string_lossy());
    stage(files, folder, &name, &encode_png(&picture::decode(&input.path, &input.bytes)?)?, report)
}

fn stage_enviro(files: &Files, arguments: &Arguments, report: &mut Report) -> Result<Vec<Staged>> {
    let file = super::read_enviro(files, &arguments.file, arguments.format, report)?;
    let mut staged = stage(files, &arguments.output, "values.toml", values_file::write(&file).as_bytes(), report)?;
    for texture in file.textures() {
        staged.extend(stage(files, &arguments.output, &texture.file_name(), &encode_png(&texture.image)?, report)?);
    }
    Ok(staged)
}

/// A file, and a copy of what it replaces: an earlier export may have been edited or painted since.
fn stage(files: &Files, folder: &Path, name: &str, bytes: &[u8], report: &mut Report) -> Result<Vec<Staged>> {
    let path = folder.join(name);
    let mut staged = files.stage(&path, Content::of(bytes), bytes)?;
    if let Some(earlier) = files.peek(&path).ok().filter(|earlier| earlier != bytes) {
        let copy = (1..)
            .map(|number| folder.join(format!("{name}.{number}.bak")))
            .find(|copy| copy.symlink_metadata().is_err())
            .unwrap_or_default();
        report.warn(
            Diagnostic::error(format!("it held something else, which is kept as {}", copy.display())).in_file(&path),
        );
        staged.keep(&earlier, &copy)?;
    }
    Ok(vec![staged])
}
