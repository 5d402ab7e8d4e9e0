//! Lays the values of a scene file and of `--set` over those of the files.

use std::collections::HashMap;
use std::slice;

use crate::asset::constants::Constants;
use crate::diag::{Report, Result};
use crate::options::Setup;
use crate::params::{Assignment, Param, Value, Values, names};

/// Those that it sets or sweeps.
pub fn named_values(setup: &Setup) -> impl Iterator<Item = &String> {
    setup.scene.set.iter().map(|set| &set.name).chain(setup.capture.sweep.iter().map(|sweep| &sweep.name))
}

/// A model alone is shown as it is, at any scale, unless its user asks for fog or bloom.
pub fn turn_off_atmosphere(setup: &Setup, values: &mut Values) {
    let is_named = |group: &str| named_values(setup).any(|name| name.to_lowercase().starts_with(group));
    for group in ["fog", "bloom"].into_iter().filter(|group| !is_named(group)) {
        values.entry(format!("{group}.enabled")).and_modify(|value| *value = Value::Bool(false));
    }
}

/// Applies `assignments` to `values`, and spells them out in full. Returns the values with only the scene file's applied.
pub fn apply_assignments(
    assignments: &mut Vec<Assignment>,
    params: &[Param],
    constants: &Constants,
    hour: f32,
    values: &mut Values,
) -> Result<Values> {
    let mut stored = values.clone();
    // An exact name needs no search, which matters where thousands of values are set.
    let named: HashMap<_, _> = params.iter().rev().map(|param| (&param.name, slice::from_ref(param))).collect();
    let candidates = |set: &Assignment| named.get(&set.name).copied().unwrap_or(params);
    for given in std::mem::take(assignments) {
        let given = given.clone().with_all_keys(candidates(&given), values, hour)?;
        for assignment in constants.expand(&given, candidates(&given), values) {
            assignment.apply(candidates(&assignment), values)?;
            if given.place.is_some() {
                assignment.apply(candidates(&assignment), &mut stored)?;
            }
            assignments.push(assignment);
        }
    }
    Ok(stored)
}

pub fn warn_of_unused(assignments: &[Assignment], params: &[Param], report: &mut Report) {
    let unused = Vec::from_iter(params.iter().filter(|param| param.is_unused));
    let warnings = assignments.iter().filter_map(|set| unused.iter().find(|it| names(&set.name, &it.name))?.warning());
    warnings.for_each(|warning| report.warn(warning));
}
