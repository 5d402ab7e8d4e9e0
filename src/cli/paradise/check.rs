//! Reads all of a bundle, and holds a user's shader against a technique.

use std::path::Path;

use rayon::prelude::*;

use crate::diag::{Diagnostic, Report, Result};
use crate::document::{Document, role};
use crate::files::Files;
use crate::format::paradise::texture::Header;
use crate::format::paradise::{Archive, Entry, Holds, Type};
use crate::import::paradise::Resources;
use crate::import::{FileKind, Input, Setup};

/// Inflates every block of `input`, and decodes what can be drawn. `others` resolve its imports. Returns the names
/// of its techniques.
pub fn file(input: &Input, others: &[Input], report: &mut Report) -> Result<Vec<Result<String>>> {
    // Another file's faults are reported under its own name.
    let is_sound =
        |other: &&Input| other.path != input.path && Resources::open([*other], &mut Report::default()).is_ok();
    let mut own = Report { strict: report.strict, ..Report::default() };
    let resources = Resources::open([input].into_iter().chain(others.iter().filter(is_sound)), &mut own)?;
    let archive = &resources.archives[0];
    let read = |entry: &Entry| {
        let mut own = Report { strict: report.strict, ..Report::default() };
        (resource(archive, entry, &mut own).err(), own.warnings)
    };
    let (faults, warnings): (Vec<_>, Vec<_>) = archive.entries.par_iter().map(read).unzip();
    warnings.into_iter().flatten().for_each(|warning| own.warn(warning));
    let whole = [resources.check_imports(&mut own).err(), resources.check_models(&mut own).err()];
    let mut outcomes: Vec<_> = faults.into_iter().chain(whole).flatten().map(Err).collect();
    let here = |problem: &Diagnostic| problem.place.as_ref().is_none_or(|place| place.file == input.path);
    outcomes.retain(|outcome: &Result<String>| outcome.as_ref().err().is_none_or(here));
    report.warnings.extend(own.warnings.into_iter().filter(here));
    let shaders = resources.shaders.iter().filter(|shader| shader.key.file == 0);
    outcomes.extend(shaders.flat_map(|shader| &shader.content.techniques).map(|technique| Ok(technique.name.clone())));
    Ok(outcomes)
}

fn resource(archive: &Archive, entry: &Entry, report: &mut Report) -> Result<()> {
    if entry.ty == Type::TEXTURE {
        let header = Header::read(archive, entry, report)?;
        match &header.encoding {
            Ok(_) => return header.decode(archive, entry, report).map(drop),
            Err(reason) => report.missing(archive.error(entry, reason))?,
        }
    }
    (0..3).try_for_each(|index| archive.block(entry, index, report).map(drop))
}

/// If the file at `path` is a shader, adds to `report` where it differs from its technique among `bundles`.
pub fn shader(files: &Files, path: &Path, bundles: &[Input], setup: &Setup, report: &mut Report) -> Result<()> {
    let has_shading = |input: &&Input| matches!(input.kind, FileKind::Paradise(Holds::Shading | Holds::Models));
    let mut paths: Vec<_> = bundles.iter().filter(has_shading).map(|input| input.path.clone()).collect();
    let is_shader = |input: Input| role(&input) == "material" && input.kind != FileKind::Wfx;
    if !paths.is_empty() && is_shader(Input::read(files, path)?) {
        paths.push(path.into());
        let setup = Setup { files: paths, strict: false, ..setup.clone() };
        add_mismatches(Document::open(files, setup, &mut Report::default())?, report);
    }
    Ok(())
}

/// For a preview they are only warnings.
pub fn add_mismatches(document: Document, report: &mut Report) {
    let mismatches = document.paradise.mismatches;
    report.warnings.retain(|warning| mismatches.iter().all(|mismatch| mismatch.message != warning.message));
    report.warnings.extend(mismatches);
}
