//! Parameters named `label.constant`. `--set` may omit the label, and may give only the leading components.

use indexmap::IndexSet;

use crate::params::{Assignment, Param, Value, Values, parse_color, parse_floats};

/// The names of such parameters.
#[derive(Clone, Debug, Default)]
pub struct Constants(pub IndexSet<String>);

impl Constants {
    /// Expands a `--set` into one assignment for each parameter that it matches.
    pub fn expand(&self, set: &Assignment, params: &[Param], values: &Values) -> Vec<Assignment> {
        let full_names = match self.0.get(&set.name) {
            Some(name) => vec![name],
            None => matching(&set.name, self.0.iter(), |name| name),
        };
        if full_names.is_empty() || Param::find(params, &set.name).is_ok_and(|exact| !self.0.contains(&exact.name)) {
            return vec![set.clone()];
        }
        full_names.into_iter().map(|name| complete(set, name, &values[name])).collect()
    }
}

/// The items that `wanted` names: one by its whole name, or else all that have that constant. `material.` and `*.`
/// stand for any label.
pub fn matching<'a, T>(wanted: &str, items: impl Iterator<Item = T> + Clone, name: impl Fn(&T) -> &'a str) -> Vec<T> {
    let constant = wanted.split_once('.').filter(|(label, _)| *label == "*" || label.eq_ignore_ascii_case("material"));
    let constant = constant.map_or(wanted, |(_, constant)| constant);
    let tests: [&dyn Fn(&str) -> bool; 3] =
        [&|name| name == wanted, &|name| name.eq_ignore_ascii_case(wanted), &|name| {
            name.split_once('.').is_some_and(|(_, suffix)| suffix.eq_ignore_ascii_case(constant))
        }];
    let found = tests.into_iter().map(|test| items.clone().filter(|item| test(name(item))).collect::<Vec<_>>());
    found.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
}

/// `set` as an assignment to the parameter `name`. Components that it omits keep their values from `now`.
pub fn complete(set: &Assignment, name: &str, now: &Value) -> Assignment {
    let text = set.text.trim();
    let given = parse_floats(text, text.split(',').count()).or_else(|| parse_color(text, 3));
    let text = match (given, now) {
        (Some(given), Value::Floats(now)) if given.len() < now.len() => {
            let rest = now[given.len()..].iter().map(|&number| if number.is_finite() { number } else { 0.0 });
            Value::Floats(given.iter().copied().chain(rest).collect()).to_string()
        }
        _ => set.text.clone(),
    };
    Assignment { name: name.into(), text, place: set.place.clone() }
}
