//! `slicelight capture`.

use std::path::{Path, PathBuf};

use crate::capture;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::format::picture::encode_png;
use crate::import::Setup;

const FRAME: &str = "{frame}";

#[derive(clap::Args)]
pub struct Arguments {
    /// The PNG to write, or - for standard output. In a sequence, {frame} stands for 0000, 0001 and so on
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(Arguments { output, setup }: Arguments, report: &mut Report) -> Result<()> {
    let to_stdout = output == Path::new("-");
    if !to_stdout && files::extension(&output) != "png" {
        return Err(Diagnostic::error("captures are PNG files, so the name must end in .png").in_file(&output));
    }
    let sources = if output.exists() { Files::recording() } else { Files::default() };
    let (document, mut renderer) = super::open_for_drawing(&sources, setup, report)?;
    if sources.into_log().keys().any(|source| files::identity(source) == files::identity(&output)) {
        return Err(Diagnostic::error("the scene reads this file, so the capture does not replace it").in_file(&output));
    }
    let pattern = output.to_str().filter(|pattern| pattern.contains(FRAME));
    let count = document.setup.frames.unwrap_or(if document.setup.orbit && pattern.is_some() { 60 } else { 1 });
    if count > 1 && pattern.is_none() {
        return Err(Diagnostic::error(format!("{count} frames need {FRAME} in the output's name"))
            .help("for example: -o out/frame_{frame}.png"));
    }
    if to_stdout {
        super::print(encode_png(&capture::still(&mut renderer, &document.scene(), &document.view()?)?)?)?;
    } else {
        let paths = (0..count).map(|frame| {
            pattern.map_or_else(|| output.clone(), |pattern| pattern.replace(FRAME, &format!("{frame:04}")).into())
        });
        capture::write_pngs(&mut renderer, &document.scene(), document.sequence(count)?.zip(paths))?;
    }
    // The process is about to end, which frees these far sooner than dropping them does.
    std::mem::forget((document, renderer));
    Ok(())
}
