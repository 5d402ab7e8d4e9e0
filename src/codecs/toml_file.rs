//! TOML parsing that keeps source positions, shared by scene files and values files.

use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diag::{Diagnostic, Place, Result};
use crate::params::{Assignment, Value};

/// The format version of scene files and values files.
pub const VERSION: u32 = 1;

/// The remedy for a Windows path in double quotes.
pub const BACKSLASHES: &str =
    "in double quotes a backslash starts an escape: write the path with / or in single quotes";

/// The text of a TOML file.
#[derive(Clone, Copy)]
pub struct TomlFile<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

impl<'a> TomlFile<'a> {
    pub fn place(&self, index: usize) -> Place {
        Place::in_text(self.path, self.text, index)
    }

    pub fn error(&self, error: &toml::de::Error) -> Diagnostic {
        let place = error.span().map(|span| self.place(span.start));
        let has_backslash = place.as_ref().is_some_and(|place| place.excerpt.contains('\\'));
        let error = Diagnostic::error(error.message()).at(place).in_file(self.path);
        if has_backslash { error.help(BACKSLASHES) } else { error.doubting_commas() }
    }

    /// Parses the file and takes out its `version`, which must be one that this release reads.
    pub fn parse(&self) -> Result<Spanned<DeTable<'a>>> {
        let mut table = DeTable::parse(self.text).map_err(|error| self.error(&error))?;
        if let Some(version) = table.get_mut().remove("version")
            && self.scalar(&version)? != VERSION.to_string()
        {
            let message = format!(
                "this file has format version {}, but this release reads version {VERSION}",
                self.scalar(&version)?
            );
            return Err(Diagnostic::error(message).at(self.place(version.span().start)));
        }
        Ok(table)
    }

    /// Flattens nested tables to assignments with dotted names, in the file's order.
    pub fn assignments(&self, table: &DeTable) -> Result<Vec<Assignment>> {
        let starts = [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1));
        self.flatten(table, &starts.collect::<Vec<_>>())
    }

    /// `starts` holds the offset of each line, so that finding an entry's position needs no scan of the file.
    fn flatten(&self, table: &DeTable, starts: &[usize]) -> Result<Vec<Assignment>> {
        let mut all = Vec::new();
        for (key, value) in table {
            match value.get_ref() {
                DeValue::Table(inner) => {
                    let inner = self.flatten(inner, starts)?.into_iter();
                    all.extend(
                        inner.map(|inner| Assignment { name: format!("{}.{}", key.get_ref(), inner.name), ..inner }),
                    );
                }
                _ => {
                    let line = starts.partition_point(|&start| start <= key.span().start);
                    let within =
                        Place::in_text(self.path, &self.text[starts[line - 1]..], key.span().start - starts[line - 1]);
                    let place = Some(Place { line: Some(line), ..within });
                    all.push(Assignment { name: key.get_ref().to_string(), text: self.scalar(value)?, place });
                }
            }
        }
        Ok(all)
    }

    /// A value as `--set` would take it. Numbers stay text, so that they are rounded only once.
    fn scalar(&self, value: &Spanned<DeValue>) -> Result<String> {
        Ok(match value.get_ref() {
            DeValue::String(text) => text.to_string(),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Float(number) => number.as_str().to_owned(),
            // It may be a colour.
            DeValue::Integer(number) if (number.radix(), number.as_str().len()) == (16, 8) => {
                format!("0x{}", number.as_str())
            }
            DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
                .map_or_else(|_| number.to_string(), |n| n.to_string()),
            DeValue::Array(items) => items.iter().map(|item| self.scalar(item)).collect::<Result<Vec<_>>>()?.join(","),
            DeValue::Datetime(_) | DeValue::Table(_) => {
                return Err(Diagnostic::error("expected a number, a list, text, true or false")
                    .at(self.place(value.span().start)));
            }
        })
    }
}

/// A value as TOML that reads back to the same bits.
pub fn literal(value: &Value) -> String {
    match value {
        _ if value.is_auto() => format!("\"{value}\""),
        Value::Bool(_) | Value::Int(_) => value.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::Floats(floats) => format!("{floats:?}"),
        Value::Keys(_) => format!("\"{value}\""),
    }
}
