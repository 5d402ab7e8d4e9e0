//! GLSL files that are not whole programs: a stage with its partner, and an include.

use std::collections::HashMap;
use std::path::Path;

use crate::cli::search;
use crate::diag::{Cause, Diagnostic, Report, Result};
use crate::files::{self, Files, Found};
use crate::import::plain::Plain;
use crate::import::{FileKind, Input, Setup};
use crate::shader::Library;

/// The other stage of each vertex or fragment shader that has one: that of the same name, or any if `are_all`.
pub fn partners<'a>(files: &Files, found: &'a [Found], are_all: bool) -> HashMap<&'a Path, &'a Path> {
    let mut programs = HashMap::<_, Vec<_>>::new();
    for Found { path, .. } in found.iter().filter(|it| search::GLSL.contains(&&*files::extension(&it.path))) {
        let name = if are_all { String::new() } else { search::program_name(path) };
        programs.entry(name).or_default().push(path.as_path());
    }
    let mut partners = HashMap::new();
    for paths in programs.into_values().filter(|paths| paths.len() > 1) {
        let inputs: Vec<_> =
            paths.into_iter().filter_map(|path| Some((path, Input::read(files, path).ok()?.kind))).collect();
        for (own, other) in [(FileKind::Vertex, FileKind::Fragment), (FileKind::Fragment, FileKind::Vertex)] {
            if let Some((partner, _)) = inputs.iter().find(|(_, kind)| *kind == other) {
                partners.extend(inputs.iter().filter(|(_, kind)| *kind == own).map(|(path, _)| (*path, *partner)));
            }
        }
    }
    partners
}

/// Links `input` with its `partner`, and returns the program's name. A fault of the partner alone is left to it.
pub fn link(
    library: &Library,
    input: &Input,
    partner: Option<&Path>,
    setup: &Setup,
    report: &mut Report,
) -> Result<String> {
    let open = |inputs: &[&Input], report: &mut Report| Ok(Plain::open(library, inputs, setup, report)?.program.name);
    let Some(partner) = partner else { return open(&[input], report) };
    let partner = Input::read(library.files, partner)?;
    let linked: Result<String> = open(&[input, &partner], report);
    report.warnings.retain(|warning| warning.place.as_ref().is_none_or(|place| place.file != partner.path));
    if linked.is_err() && linked == open(&[&partner], &mut Report::default()) {
        return open(&[input], report);
    }
    linked
}

/// What is wrong with an include's directives and declarations. Its functions are compiled only where they are called,
/// and a name that it does not declare may be its includer's.
pub fn include_fault(library: &Library, path: &Path, setup: &Setup) -> Option<Diagnostic> {
    let compiled = Input::read(library.files, path).and_then(|input| {
        let whole = Input { bytes: (input.text() + "\nvoid main() {}\n").into(), ..input };
        Plain::open(library, &[&whole], setup, &mut Report::default())
    });
    compiled.err().filter(|error| !matches!(error.cause, Cause::Undeclared(_)))
}
