//! All that `test` and `capture` ask of a scene file before they need a device.

use std::path::Path;

use crate::cli::capture;
use crate::diag::{Report, Result};
use crate::document::Document;
use crate::files::Files;
use crate::options::{SceneOptions, Setup};
use crate::suite::Cases;

/// What is wrong with its own view or sequence, and with each shot.
pub fn check<T>(files: &Files, path: &Path, setup: &Setup, report: &mut Report) -> Result<Vec<Result<T>>> {
    // `test` is always strict.
    let flags = Setup {
        scene: SceneOptions { files: vec![path.into()], strict: true, ..setup.scene.clone() },
        ..setup.clone()
    };
    let mut document = Document::open(files, flags, report)?;
    let mut faults = Vec::from_iter(capture::check(&document).err());
    for case in Cases::of_scene(files, path) {
        faults.extend(case.picture(&mut document).err());
    }
    super::bundles::add_mismatches(document, report);
    Ok(faults.into_iter().map(|fault| Err(fault.in_file(path))).collect())
}
