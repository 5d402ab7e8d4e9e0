//! The statements of OBJ and MTL files.

use std::borrow::Cow;
use std::path::Path;

use crate::codecs::text::is_continued;
use crate::diag::{Diagnostic, Place, Result};

/// A statement or a comment: its first word, and the rest of its line.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub path: &'a Path,
    text: &'a str,
    pub keyword: &'a str,
    pub rest: &'a str,
}

/// Splits `text`, in which [`joined`] has hidden the line continuations.
pub fn lines<'a>(path: &'a Path, text: &'a str) -> impl Iterator<Item = Line<'a>> {
    // Some exporters end a file with a NUL, or with DOS's end-of-file mark.
    let trimmed = text.trim_end_matches(['\0', '\x1A']).lines().map(str::trim);
    trimmed.filter(|line| !line.is_empty()).map(move |line| {
        let (keyword, rest) = line.split_at(line.find(char::is_whitespace).unwrap_or(line.len()));
        Line { path, text, keyword, rest: rest.trim_start() }
    })
}

/// A comment is never continued, since exporters end comments with folder paths that end in a backslash.
pub fn joined(text: &str) -> Cow<'_, str> {
    let (mut joined, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices("\\\n") {
        let line = text[..=at].rsplit('\n').next().unwrap_or_default();
        if is_continued(line) && !line.contains('#') {
            joined.extend([&text[copied..at], "  "]);
            copied = at + 2;
        }
    }
    if copied == 0 { text.into() } else { (joined + &text[copied..]).into() }
}

/// Where `word`, which is a slice of `text`, starts.
pub fn offset(text: &str, word: &str) -> usize {
    word.as_ptr().addr() - text.as_ptr().addr()
}

/// A number that is finite as an `f32`.
pub fn number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|&number: &f64| (number as f32).is_finite())
}

impl<'a> Line<'a> {
    /// The place of `word`, which is a slice of the file's text.
    pub fn place(&self, word: &str) -> Place {
        Place::in_text(self.path, self.text, offset(self.text, word))
    }

    pub fn quoted_keyword(&self) -> String {
        format!("`{}`", self.keyword[..self.keyword.floor_char_boundary(24)].escape_debug())
    }

    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rest.split_ascii_whitespace().take_while(|word| !word.starts_with('#'))
    }

    /// Up to six numbers, and how many there were. [`Self::bad_numbers`] explains a failure, which takes longer.
    pub fn numbers(&self, at_least: usize) -> Option<([f64; 6], usize)> {
        let (mut numbers, mut count) = ([0.0; 6], 0);
        for (slot, word) in numbers.iter_mut().zip(self.words()) {
            *slot = number(word)?;
            count += 1;
        }
        (count >= at_least).then_some((numbers, count))
    }

    pub fn bad_numbers(&self, at_least: usize) -> Diagnostic {
        let Some(word) = self.words().find(|word| number(word).is_none()) else {
            let message = format!("`{}` needs {at_least} numbers", self.keyword);
            return Diagnostic::error(message).at(self.place(self.keyword));
        };
        let error = Diagnostic::error(format!("`{word}` is not a finite number")).at(self.place(word));
        if word.contains(',') { error.help("write a decimal point, not a decimal comma") } else { error }
    }

    /// Three numbers, or one for grey.
    pub fn color(&self) -> Result<[f32; 3]> {
        let ([r, g, b, ..], count) = self.numbers(1).ok_or_else(|| self.bad_numbers(1))?;
        Ok(if count < 3 { [r; 3] } else { [r, g, b] }.map(|channel| channel as f32))
    }

    pub fn scalar(&self) -> Result<f32> {
        self.color().map(|[first, ..]| first)
    }
}
