//! Checks a user's shader against the techniques in a game's bundles.

use std::path::Path;

use crate::asset::{InputFile, Role, Selector};
use crate::diag::{Report, Result};
use crate::document::Document;
use crate::files::Files;
use crate::formats;
use crate::options::Setup;

/// If the file at `path` is a shader, adds to `report` where it differs from its technique among `bundles`.
pub fn check_shader(
    files: &Files,
    path: &Path,
    bundles: &[InputFile],
    setup: &Setup,
    report: &mut Report,
) -> Result<()> {
    let with_techniques = bundles.iter().filter(|input| matches!(input.role(), Role::Technique | Role::Model));
    let mut paths: Vec<_> = with_techniques.map(|input| input.path.clone()).collect();
    // A file of a game's effects holds states, and no shader to bind.
    let is_shader = |input: InputFile| {
        input.format.material_source().is_some_and(|source| !source.selectors().contains(&Selector::Effect))
    };
    if !paths.is_empty() && is_shader(formats::read(files, path)?) {
        paths.push(path.into());
        let setup = Setup { compile: setup.compile.clone(), ..Setup::of_files(paths) };
        add_mismatches(Document::open(files, setup, &mut Report::default())?, report);
    }
    Ok(())
}

/// For a preview they are only warnings.
pub fn add_mismatches(document: Document, report: &mut Report) {
    let mismatches = document.bundles.mismatches;
    report.warnings.retain(|warning| mismatches.iter().all(|mismatch| mismatch.message != warning.message));
    report.warnings.extend(mismatches);
}
