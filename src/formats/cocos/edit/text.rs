//! Changes values in JSON text, and leaves every other byte as it is. New text is spelled as Creator spells it, with the
//! file's own indentation and line ends.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::asset::InputFile;
use crate::diag::{Diagnostic, Result};

const BOM: char = '\u{FEFF}';

pub struct JsonText {
    has_bom: bool,
    text: String,
    /// One level of indentation, and the end of a line. Both are empty in a file of one line.
    indent: String,
    line_end: &'static str,
}

/// The members of an object, or the items of a list by their numbers, each with the span of its value.
type Members = HashMap<String, Range<usize>>;

impl JsonText {
    pub fn new(file: &InputFile) -> Result<Self> {
        let whole = str::from_utf8(&file.bytes).map_err(|_| {
            Diagnostic::error("only UTF-8 text can be changed").in_file(&file.path).help("save the file as UTF-8")
        })?;
        let text = whole.strip_prefix(BOM).unwrap_or(whole);
        serde_json::from_str::<&RawValue>(text).map_err(|error| Diagnostic::json(&error, &file.path, text))?;
        let second = text.lines().filter(|line| !line.trim().is_empty()).nth(1);
        let indent = second.map_or("", |line| &line[..line.len() - line.trim_start().len()]).into();
        let line_end = second.map_or("", |_| if text.contains("\r\n") { "\r\n" } else { "\n" });
        Ok(Self { has_bom: whole.starts_with(BOM), text: text.into(), indent, line_end })
    }

    pub fn finish(self) -> Vec<u8> {
        (if self.has_bom { format!("{BOM}{}", self.text) } else { self.text }).into_bytes()
    }

    fn whole(&self) -> Range<usize> {
        self.text.len() - self.text.trim_start().len()..self.text.trim_end().len()
    }

    pub fn is_list(&self) -> bool {
        self.text[self.whole()].starts_with('[')
    }

    fn members(&self, span: Range<usize>) -> Option<Members> {
        let (text, origin) = (&self.text[span], self.text.as_ptr().addr());
        let raw: Vec<(String, &RawValue)> = match text.starts_with('[') {
            true => {
                (0..).map(|index: usize| index.to_string()).zip(serde_json::from_str::<Vec<_>>(text).ok()?).collect()
            }
            false => serde_json::from_str::<HashMap<_, _>>(text).ok()?.into_iter().collect(),
        };
        let start = |value: &RawValue| value.get().as_ptr().addr() - origin;
        Some(raw.into_iter().map(|(key, value)| (key, start(value)..start(value) + value.get().len())).collect())
    }

    fn find(&self, path: &[&str]) -> Option<Range<usize>> {
        path.iter().try_fold(self.whole(), |span, &step| self.members(span)?.remove(step))
    }

    /// The value at `path`, or else null.
    pub fn get(&self, path: &[&str]) -> Json {
        self.find(path).and_then(|span| serde_json::from_str(&self.text[span]).ok()).unwrap_or_default()
    }

    /// Sets the value at `path`. All but the last step must be there. In a list, the last may be its length.
    pub fn set(&mut self, path: &[&str], value: &Json) {
        let Some((&key, owner)) = path.split_last() else { return };
        match (self.get(path), value) {
            (Json::Object(old), Json::Object(new)) if old.get("__type__") == new.get("__type__") => {
                new.iter().for_each(|(member, value)| self.set(&[path, &[member]].concat(), value));
            }
            // The editor's doubles are finer than a parameter's floats.
            (old, new)
                if old == *new
                    || old.as_f64().is_some_and(|old| new.as_f64().is_some_and(|it| it as f32 == old as f32)) => {}
            _ => match self.find(path) {
                Some(span) => self.text.replace_range(span.clone(), &self.spelled(value, self.margin(span.start))),
                None => self.find(owner).into_iter().for_each(|owner| self.insert(owner, key, value)),
            },
        }
    }

    /// Adds an item to the list at `path`, and returns its index.
    pub fn push(&mut self, path: &[&str], value: &Json) -> usize {
        let length = self.find(path).and_then(|span| self.members(span)).map_or(0, |items| items.len());
        self.set(&[path, &[&length.to_string()]].concat(), value);
        length
    }

    /// The indentation of the line that holds byte `at`.
    fn margin(&self, at: usize) -> &str {
        let line = self.text[..at].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start().len()]
    }

    /// A new member of an object goes before its last, so that no other line changes.
    fn insert(&mut self, owner: Range<usize>, key: &str, value: &Json) {
        let Some(members) = self.members(owner.clone()) else { return };
        let (is_list, outer) = (self.text[owner.clone()].starts_with('['), self.margin(owner.start));
        let (margin, end) = (format!("{outer}{}", self.indent), self.line_end);
        let label = if is_list { String::new() } else { self.label(key) };
        let entry = format!("{end}{margin}{label}{}", self.spelled(value, &margin));
        let mut ends = Vec::from_iter(members.values().map(|span| span.end));
        ends.sort_unstable();
        let (span, text) = match ends[..] {
            [] => (owner.start + 1..owner.end - 1, format!("{entry}{end}{outer}")),
            [_] if !is_list && !members.contains_key("__type__") => (owner.start + 1..owner.start + 1, entry + ","),
            [.., before, _] if !is_list => (before..before, format!(",{entry}")),
            [.., last] => (last..last, format!(",{entry}")),
        };
        self.text.replace_range(span, &text);
    }

    fn label(&self, key: &str) -> String {
        format!("{}:{}", Json::from(key), if self.line_end.is_empty() { "" } else { " " })
    }

    fn spelled(&self, value: &Json, outer: &str) -> String {
        let (margin, end) = (format!("{outer}{}", self.indent), self.line_end);
        let ([open, close], entries): (_, Vec<_>) = match value {
            Json::Array(items) => (['[', ']'], items.iter().map(|item| self.spelled(item, &margin)).collect()),
            Json::Object(members) => {
                (['{', '}'], members.iter().map(|(key, it)| self.label(key) + &self.spelled(it, &margin)).collect())
            }
            Json::Number(number) if number.is_f64() => return javascript(number.as_f64().unwrap_or_default()),
            other => return other.to_string(),
        };
        match entries.is_empty() {
            true => format!("{open}{close}"),
            false => format!("{open}{end}{margin}{}{end}{outer}{close}", entries.join(&format!(",{end}{margin}"))),
        }
    }
}

/// A number as JavaScript writes it. One that came from a float gets only the digits that the float needs.
fn javascript(number: f64) -> String {
    let is_float = f64::from(number as f32) == number;
    let number = if is_float { (number as f32).to_string().parse().unwrap_or(number) } else { number } + 0.0;
    match number.abs() {
        0.0 | 1e-6..1e21 => number.to_string(),
        ..1.0 => format!("{number:e}"),
        _ => format!("{number:e}").replace('e', "e+"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_spelled_as_javascript_does() {
        let numbers = [1.0, -0.0, f64::from(0.3_f32), 0.1 + 0.2, 1e-5, 1e-7, 65000.0, 1e21];
        let expected = ["1", "0", "0.3", "0.30000000000000004", "0.00001", "1e-7", "65000", "1e+21"];
        assert_eq!(numbers.map(super::javascript), expected);
    }
}
