//! Diagnostics: what went wrong, where, and what to do about it.
//!
//! A place in a text file is a line and a column, both from 1. A place in a binary file is a byte offset.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

/// The result of anything that reads users' input.
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

pub(crate) const DECIMAL_COMMA: &str = "if a comma here is a decimal comma, write a point";
const NOT_UTF8: &str = "some of the text is in a code page such as GBK or Windows-1252: save it as UTF-8";

const MAX_WARNINGS: usize = 1000;
const MAX_CHOICES: usize = 200;

/// Whether the work could go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The work stopped.
    Error,
    /// The work went on, perhaps with a placeholder.
    Warning,
}

/// A place in a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Place {
    /// The file, named as it was given or found.
    #[serde(serialize_with = "serialize_path")]
    pub file: PathBuf,
    /// In a text file, the line, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The character within that line, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
    /// In a binary file, the byte, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<usize>,
    /// The text of the line, for display.
    #[serde(skip)]
    pub excerpt: String,
}

fn serialize_path<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

#[doc(hidden)]
impl Place {
    /// The columns of the line's commas that stand between digits.
    fn decimal_commas(&self) -> impl Iterator<Item = usize> {
        let is_digit = |c: char| c.is_ascii_digit();
        let halves = self.excerpt.match_indices(',').map(|(at, _)| (&self.excerpt[..at], &self.excerpt[at + 1..]));
        let between = halves.filter(move |(before, after)| before.ends_with(is_digit) && after.starts_with(is_digit));
        between.map(|(before, _)| before.chars().count() + 1)
    }

    /// A whole file.
    pub fn file(file: &Path) -> Self {
        Self { file: file.into(), ..Self::default() }
    }

    /// A byte of a binary file.
    pub fn byte(file: &Path, offset: usize) -> Self {
        Self { offset: Some(offset), ..Self::file(file) }
    }

    /// A line and column of `text`.
    pub fn line(file: &Path, text: &str, line: usize, column: usize) -> Self {
        let excerpt = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let excerpt = if excerpt.len() > 240 { String::new() } else { excerpt.replace('\t', " ") };
        Self { line: Some(line), column: Some(column), excerpt, ..Self::file(file) }
    }

    /// The line and column that hold byte `index` of `text`.
    pub fn in_text(file: &Path, text: &str, index: usize) -> Self {
        let before = &text[..text.floor_char_boundary(index)];
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Self::line(file, text, before.matches('\n').count() + 1, column)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        match (self.line, self.column, self.offset) {
            (Some(line), Some(column), _) => write!(f, ":{line}:{column}"),
            (_, _, Some(offset)) => write!(f, " at offset 0x{offset:X}"),
            _ => Ok(()),
        }
    }
}

/// The category of a problem, for callers that handle some specially.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Cause {
    /// No special category.
    #[default]
    Other,
    /// The input is past one of the limits of size, nesting or expansion.
    Limit,
    /// A shader uses this name, and does not declare it.
    Undeclared(crate::atom::Atom),
    /// A file was not found, and may be in a folder that `-I` could name.
    MissingFile,
    /// The same, where it is likelier to be a file of the engine that `--engine` names.
    MissingEngine,
}

/// One problem.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    /// Whether it stopped the work.
    pub severity: Severity,
    /// The error code that another compiler, such as fxc, gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<&'static str>,
    /// What is wrong.
    pub message: String,
    /// Where, if it is in a file.
    #[serde(flatten)]
    pub place: Option<Box<Place>>,
    /// The remedy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// How the place was reached: macros and includes, innermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(crate) cause: Cause,
}

#[doc(hidden)]
impl Diagnostic {
    /// What is wrong with the JSON `text`, and where.
    pub fn json(error: &serde_json::Error, file: &Path, text: &str) -> Self {
        let place = Place::line(file, text, error.line(), error.column().max(1));
        let error = Self::error(error.to_string().split(" at line ").next().unwrap_or_default()).at(place);
        if text.contains(char::REPLACEMENT_CHARACTER) { error.help(NOT_UTF8) } else { error }
    }

    pub fn error(message: impl fmt::Display) -> Self {
        Self {
            severity: Severity::Error,
            code: None,
            message: message.to_string(),
            place: None,
            help: None,
            notes: Vec::new(),
            cause: Cause::Other,
        }
    }

    /// Says where the problem is, unless that is already known.
    pub fn at(mut self, place: impl Into<Option<Place>>) -> Self {
        let (None, Some(place)) = (&self.place, place.into()) else { return self };
        let is_unreadable = |text: &str| text.contains(char::REPLACEMENT_CHARACTER);
        if is_unreadable(&self.message) || place.file.to_str().is_some_and(is_unreadable) {
            self.notes.push(NOT_UTF8.into());
        }
        let column = place.column.unwrap_or(0);
        let is_at_comma = place.decimal_commas().any(|comma| column == comma || column == comma + 1);
        self.place = Some(place.into());
        if is_at_comma { self.doubting_commas() } else { self }
    }

    /// Names a decimal comma as a likely cause, if the line may have one and there is no other remedy.
    pub fn doubting_commas(self) -> Self {
        let has_one = self.place.as_ref().is_some_and(|place| place.decimal_commas().next().is_some());
        if has_one && self.help.is_none() { self.help(DECIMAL_COMMA) } else { self }
    }

    pub fn in_file(self, file: &Path) -> Self {
        self.at(Place::file(file))
    }

    pub fn code(self, code: impl Into<Option<&'static str>>) -> Self {
        Self { code: code.into(), ..self }
    }

    /// Adds the remedy.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// The error for a `name` that is not among `known`, with the nearest spelling or else the choices.
    pub fn unknown<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
        Self::error(format!("unknown {what} `{name}`")).help(match nearest(name, known.iter().map(String::as_str)) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None if known.is_empty() => "there are none to choose from".to_owned(),
            None if known.len() > MAX_CHOICES => {
                format!("choose from: {} and {} more", known[..MAX_CHOICES].join(", "), known.len() - MAX_CHOICES)
            }
            None => format!("choose from: {}", known.join(", ")),
        })
    }
}

/// The one of `known` that `name` most likely misspells.
#[doc(hidden)]
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance costs the product of the two lengths.
    let scored = known
        .into_iter()
        .filter(|other| name.len().max(other.len()) <= 200)
        .map(|other| (strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase()), other));
    scored
        .filter(|(likeness, _)| *likeness > 0.65)
        .max_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal))
        .map(|(_, other)| other)
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.severity {
            Severity::Error => "error: ",
            Severity::Warning => "warning: ",
        })?;
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        self.code.iter().try_for_each(|code| write!(f, "{code}: "))?;
        f.write_str(&self.message)?;
        if let Some(place) = self.place.as_ref().filter(|place| !place.excerpt.is_empty()) {
            write!(f, "\n  | {}\n  | {:>2$}", place.excerpt, "^", place.column.unwrap_or(1).min(240))?;
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n  {note}"))?;
        self.help.iter().try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

impl std::error::Error for Diagnostic {}

/// Collects the problems that do not stop the work.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct Report {
    /// Makes a missing texture or material library an error.
    pub strict: bool,
    pub warnings: Vec<Diagnostic>,
}

impl Report {
    /// Records `problem` as a warning, once.
    pub fn warn(&mut self, problem: Diagnostic) {
        let warning = Diagnostic { severity: Severity::Warning, ..problem };
        if self.is_full() || self.warnings.contains(&warning) {
            return;
        }
        let last = || Diagnostic::error(format!("only the first {MAX_WARNINGS} warnings are listed"));
        let is_last = self.warnings.len() == MAX_WARNINGS;
        self.warnings.push(if is_last { Diagnostic { severity: Severity::Warning, ..last() } } else { warning });
    }

    /// Whether further warnings are dropped.
    pub fn is_full(&self) -> bool {
        self.warnings.len() > MAX_WARNINGS
    }

    /// Records something that a placeholder can stand in for; fails in strict mode.
    pub fn missing(&mut self, problem: Diagnostic) -> Result<()> {
        self.tolerate(Diagnostic { cause: Cause::MissingFile, ..problem }, "a placeholder stands in")
    }

    /// Records a `problem` that has another `outcome` than an error; fails in strict mode.
    pub(crate) fn tolerate(&mut self, problem: Diagnostic, outcome: &str) -> Result<()> {
        if self.strict {
            return Err(problem);
        }
        self.warn(problem.help(format!("{outcome}; --strict makes this an error")));
        Ok(())
    }
}

/// The help for a `name` that misspells one of `known`.
#[doc(hidden)]
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(name, known).map(|near| format!("did you mean `{near}`?"))
}
