//! Reads all of a bundle.

use rayon::prelude::*;
use serde_json::json;

use super::file::texture::Header;
use super::file::{Archive, Entry, Type};
use super::model;
use super::resources::Resources;
use crate::asset::{Checked, InputFile};
use crate::diag::{Diagnostic, Report, Result};

/// Inflates every block of `input`, and decodes what can be drawn. `others` resolve its imports. Returns the names
/// of its techniques.
pub fn file(input: &InputFile, others: &[InputFile], report: &mut Report) -> Result<Checked> {
    // Another file's faults are reported under its own name.
    let is_sound =
        |other: &&InputFile| other.path != input.path && Resources::open([*other], &mut Report::default()).is_ok();
    let mut local_report = Report { strict: report.strict, ..Report::default() };
    let resources = Resources::open([input].into_iter().chain(others.iter().filter(is_sound)), &mut local_report)?;
    let archive = &resources.archives[0];
    let read = |entry: &Entry| {
        let mut local_report = Report { strict: report.strict, ..Report::default() };
        (resource(archive, entry, &mut local_report).err(), local_report.warnings)
    };
    let (faults, warnings): (Vec<_>, Vec<_>) = archive.entries.par_iter().map(read).unzip();
    for warning in warnings.into_iter().flatten() {
        local_report.warn(warning);
    }
    let whole = [resources.check_imports(&mut local_report).err(), model::load(&resources, &mut local_report).err()];
    let mut outcomes: Vec<_> = faults.into_iter().chain(whole).flatten().map(Err).collect();
    let here = |problem: &Diagnostic| problem.place.as_ref().is_none_or(|place| place.file == input.path);
    outcomes.retain(|outcome: &Result<_>| outcome.as_ref().err().is_none_or(here));
    report.warnings.extend(local_report.warnings.into_iter().filter(here));
    let shaders = resources.shaders.iter().filter(|shader| shader.key.file == 0);
    outcomes.extend(
        shaders.flat_map(|shader| &shader.content.techniques).map(|technique| Ok(json!({"name": technique.name}))),
    );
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
