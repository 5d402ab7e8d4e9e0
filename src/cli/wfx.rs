//! `check` for WFX files.

use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::import::wfx::{self, Finder, Wfx};
use crate::import::{Input, Setup};

/// The name of each effect whose two paths both compile, or what is wrong with it.
pub fn check(files: &Files, input: &Input, setup: &Setup, report: &mut Report) -> Result<Vec<Result<String>>> {
    let effects = wfx::read(&[input], report).inspect_err(|first| {
        let position = |problem: &Diagnostic| problem.place.as_ref().map(|place| (place.line, place.column));
        report.warnings.push(first.clone());
        report.warnings.sort_by_key(position);
    })?;
    let finder = Finder::new(files, setup);
    let outcomes = effects.iter().map(|effect| {
        for fixed in [false, true].into_iter().take(if effect.fixed.is_empty() { 1 } else { 2 }) {
            Wfx::of_effect(&finder, effect, fixed, report)?.sample()?;
        }
        Ok(effect.name.text.clone())
    });
    Ok(outcomes.collect())
}
