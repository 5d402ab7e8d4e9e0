//! `slicelight engine`.

use std::path::PathBuf;

use crate::diag::{Diagnostic, Result};
use crate::files::Files;
use crate::formats::cocos::project;

#[derive(clap::Args)]
pub struct Arguments {
    /// A Cocos Creator 3.x install, or the folder that holds its `chunks`, to use from now on
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Forget the remembered one
    #[arg(long, conflicts_with = "folder")]
    forget: bool,
}

pub fn run(files: &Files, arguments: &Arguments) -> Result<()> {
    let setting = project::engine_setting();
    if let Some(folder) = &arguments.folder {
        project::remember_engine(files, folder)?;
    } else if arguments.forget && setting.exists() {
        std::fs::remove_file(&setting)
            .map_err(|error| Diagnostic::error(format!("cannot remove it: {error}")).in_file(&setting))?;
    }
    super::print(
        project::usual_engine(files)?
            .map_or("none; Slicelight's own small set of chunks stands in\n".into(), |folder| {
                format!("{}\n", folder.display())
            }),
    )
}
