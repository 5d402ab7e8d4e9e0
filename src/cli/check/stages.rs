//! GLSL files that are not whole programs: a stage with its partner, and an include.

use std::collections::HashMap;
use std::path::Path;

use crate::asset::{Checked, InputFile, MaterialFiles, MaterialSource};
use crate::cli::search;
use crate::diag::{Cause, Diagnostic, Report, Result};
use crate::files::{Files, Found};
use crate::formats;
use crate::options::Setup;
use crate::shader::Library;

/// Pairs each vertex or fragment shader with its other stage: the one of the same name, or any if `are_all`.
pub fn partners<'a>(files: &Files, found: &'a [Found], are_all: bool) -> HashMap<&'a Path, &'a Path> {
    let mut programs = HashMap::<_, Vec<_>>::new();
    let is_linked = |path: &Path| {
        formats::by_name(path).any(|format| format.material_source().is_some_and(|source| source.links_stages()))
    };
    for Found { path, .. } in found.iter().filter(|it| is_linked(&it.path)) {
        let name = if are_all { String::new() } else { search::program_name(path) };
        programs.entry(name).or_default().push(path.as_path());
    }
    let mut partners = HashMap::new();
    for paths in programs.into_values().filter(|paths| paths.len() > 1) {
        let inputs: Vec<_> =
            paths.into_iter().filter_map(|path| Some((path, formats::read(files, path).ok()?))).collect();
        for (path, input) in &inputs {
            partners
                .extend(inputs.iter().find(|(_, other)| input.pairs_with(other)).map(|(partner, _)| (*path, *partner)));
        }
    }
    partners
}

/// Links the single file in `files` with `partner`. Errors in the partner alone are left to its own check.
pub fn link(source: &dyn MaterialSource, files: MaterialFiles, partner: &Path, report: &mut Report) -> Result<Checked> {
    let check =
        |inputs: &[&InputFile], report: &mut Report| source.check(MaterialFiles { inputs, ..files }, false, report);
    let partner = formats::read(files.library.files, partner)?;
    let linked = check(&[files.inputs[0], &partner], report);
    report.warnings.retain(|warning| warning.place.as_ref().is_none_or(|place| place.file != partner.path));
    if linked.is_err() && linked == check(&[&partner], &mut Report::default()) {
        return check(files.inputs, report);
    }
    linked
}

/// What is wrong with an include's directives and declarations. Its functions are compiled only where they are called,
/// and a name that it does not declare may be its includer's.
pub fn include_fault(library: &Library, path: &Path, setup: &Setup) -> Option<Diagnostic> {
    let compiled = formats::read(library.files, path).and_then(|input| {
        let whole = InputFile { bytes: (input.text() + "\nvoid main() {}\n").into(), ..input };
        let files = MaterialFiles { library, inputs: &[&whole], request: &setup.compile_request() };
        formats::source_for("check", files.inputs)?.check(files, false, &mut Report::default())
    });
    compiled.err().filter(|error| !matches!(error.cause, Cause::Undeclared(_)))
}
