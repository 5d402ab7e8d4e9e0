//! Generated text that remembers where each of its lines came from.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use crate::codecs::text::blank_comments;
use crate::diag::{Diagnostic, Place};

/// A file that a user or we wrote.
#[derive(Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    pub text: String,
}

/// A file and a line of it, from 1.
#[derive(Clone, Debug)]
pub struct Origin(pub Arc<SourceFile>, pub usize);

impl Origin {
    /// The line's place, at `column` or else at its first word.
    pub fn place(&self, column: Option<usize>) -> Place {
        let mut place = Place::line(&self.0.path, &self.0.text, self.1, 1);
        place.column = column.or(Some(place.excerpt.chars().take_while(|c| c.is_whitespace()).count() + 1));
        place
    }
}

#[derive(Clone, Debug, Default)]
pub struct MappedText {
    text: String,
    /// The byte at which each line starts, and its origin.
    lines: Vec<(usize, Origin)>,
}

impl MappedText {
    /// The file without its comments.
    pub fn whole(file: SourceFile) -> Self {
        let file = Arc::new(file);
        Self::of(&file, blank_comments(&file.text).lines().map(str::trim_end))
    }

    /// With its comments, which in WGSL may nest.
    pub fn verbatim(file: SourceFile) -> Self {
        let file = Arc::new(file);
        Self::of(&file, file.text.lines())
    }

    fn of<'a>(file: &Arc<SourceFile>, lines: impl Iterator<Item = &'a str>) -> Self {
        let mut source = Self::default();
        (1..).zip(lines).for_each(|(number, line)| source.push(line, &Origin(Arc::clone(file), number)));
        source
    }

    /// Adds one or more lines.
    pub fn push(&mut self, text: &str, origin: &Origin) {
        self.lines.push((self.text.len(), origin.clone()));
        self.text.push_str(text);
        self.text.push('\n');
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn lines(&self) -> impl Iterator<Item = (&str, &Origin)> {
        let ends = self.lines.iter().skip(1).map(|(start, _)| *start).chain([self.text.len()]);
        self.lines.iter().zip(ends).map(|((start, origin), end)| (&self.text[*start..end - 1], origin))
    }

    fn line_at(&self, index: usize) -> Option<&(usize, Origin)> {
        self.lines.get(self.lines.partition_point(|(start, _)| *start <= index).saturating_sub(1))
    }

    /// An error at the bytes `span`. The column is that of the same text in the original line, if it is there.
    pub fn error(&self, span: Option<Range<usize>>, message: impl std::fmt::Display) -> Diagnostic {
        let span = span.unwrap_or(self.text.len()..self.text.len());
        let place = self.line_at(span.start).map(|(start, origin)| {
            let (original, quoted) = (origin.place(None).excerpt, self.text.get(span.clone()).unwrap_or_default());
            let unmoved =
                Some(span.start - start).filter(|&at| original.get(at..).is_some_and(|rest| rest.starts_with(quoted)));
            origin.place(unmoved.or_else(|| original.find(quoted)).map(|at| original[..at].chars().count() + 1))
        });
        Diagnostic::error(message).at(place)
    }
}
