//! `slicelight export`.

use std::path::PathBuf;

use crate::diag::{Diagnostic, Report, Result};
use crate::document::values_file;
use crate::files::{Files, Staged};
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
    let mut outputs = vec![("values.toml".to_owned(), values_file::write(&file).into_bytes())];
    for texture in file.textures() {
        outputs.push((texture.file_name(), encode_png(&texture.image)?));
    }
    let mut staged = Vec::new();
    for (name, bytes) in outputs {
        let path = arguments.output.join(&name);
        // An earlier export may have been edited or painted since.
        if let Some(earlier) = Files::default().read(&path).ok().filter(|earlier| *earlier != bytes) {
            let copy = (1..)
                .map(|number| arguments.output.join(format!("{name}.{number}.bak")))
                .find(|copy| !copy.exists())
                .unwrap_or_default();
            report.warn(
                Diagnostic::error(format!("it held something else, which is kept as {}", copy.display()))
                    .in_file(&path),
            );
            staged.push(Staged::durable(&copy, &earlier)?);
        }
        staged.push(Staged::new(&path, &bytes)?);
    }
    staged.into_iter().try_for_each(Staged::commit)
}
