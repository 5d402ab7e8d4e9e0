//! What is wrong with a file, collected by byte and then given lines and columns.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::diag::{Diagnostic, Place, Severity};

/// The most errors, and the most warnings, that one file gets.
const MAX_PROBLEMS: usize = 1000;

/// A file's text, and where its lines start.
#[derive(Debug, Default)]
pub struct Text {
    pub path: PathBuf,
    pub text: String,
    lines: Vec<usize>,
}

impl Text {
    pub fn new(path: &Path, text: String) -> Self {
        let lines = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { path: path.into(), text, lines }
    }

    pub fn place(&self, at: usize) -> Place {
        let line = self.lines.partition_point(|&start| start <= at).max(1);
        let rest = &self.text[self.lines[line - 1]..];
        let column = rest[..rest.floor_char_boundary(at - self.lines[line - 1])].chars().count() + 1;
        // A line too long to quote need not be read to its end.
        Place { line: Some(line), ..Place::line(&self.path, &rest[..rest.floor_char_boundary(512)], 1, column) }
    }
}

/// What is wrong with a file, each by its byte.
#[derive(Default)]
pub struct Problems {
    errors: Vec<(usize, Diagnostic)>,
    warnings: Vec<(usize, Diagnostic)>,
}

impl Problems {
    pub fn add(&mut self, at: usize, severity: Severity, problem: Diagnostic) {
        let list = if severity == Severity::Error { &mut self.errors } else { &mut self.warnings };
        let last = || Diagnostic::error(format!("no more than {MAX_PROBLEMS} problems like these are listed"));
        if list.len() <= MAX_PROBLEMS {
            list.push((at, Diagnostic { severity, ..if list.len() < MAX_PROBLEMS { problem } else { last() } }));
        }
    }

    pub fn error(&mut self, at: usize, message: impl Display) {
        self.add(at, Severity::Error, Diagnostic::error(message));
    }

    pub fn warn(&mut self, at: usize, message: impl Display) {
        self.add(at, Severity::Warning, Diagnostic::error(message));
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// All of them, in the order of the text.
    pub fn located(self, text: &Text) -> Vec<Diagnostic> {
        let mut all = [self.errors, self.warnings].concat();
        all.sort_by_key(|(at, _)| *at);
        all.into_iter().map(|(at, problem)| problem.at(text.place(at))).collect()
    }
}
