//! The 32-bit words that programs and their containers are made of.

use std::ops::Range;

use crate::codecs::bytes::Bytes;
use crate::diag::{Diagnostic, Result};

pub(super) const END: u32 = 0xFFFF;
pub(super) const COMMENT: u32 = 0xFFFE;

/// Reads 32-bit words one after another.
#[derive(Clone, Copy)]
pub(super) struct Words<'a> {
    pub file: Bytes<'a>,
    pub at: usize,
}

impl<'a> Words<'a> {
    /// Reads `range` and nothing after it. Offsets stay those of the whole file.
    pub fn within(file: Bytes<'a>, range: Range<usize>, field: &str) -> Result<Self> {
        file.slice(range.start, range.len(), field)?;
        Ok(Self { file: Bytes { data: &file.data[..range.end], ..file }, at: range.start })
    }

    pub fn next(&mut self, field: &str) -> Result<u32> {
        self.at += 4;
        self.file.u32(self.at - 4, field)
    }

    /// A count of things that take at least `size` bytes each.
    pub fn count(&mut self, size: usize, field: &str) -> Result<usize> {
        let count = self.next(field)? as usize;
        if count.saturating_mul(size) > self.file.data.len() {
            return Err(self.error(format!("{field} is {count}, which is more than the file can hold")));
        }
        Ok(count)
    }

    /// The bytes that a length announces, which are padded to a whole word.
    pub fn block(&mut self, field: &str) -> Result<Self> {
        let length = self.next(field)? as usize;
        let block = Self::within(self.file, self.at..self.at + length, field)?;
        self.at += length.next_multiple_of(4);
        Ok(block)
    }

    pub fn rest(&self) -> &'a [u8] {
        self.file.data.get(self.at..).unwrap_or_default()
    }

    /// The text up to the next NUL.
    pub fn text(&self) -> Result<String> {
        self.file.text(self.at, self.rest().len().min(1024), "a name")
    }

    /// If a comment comes next: its tag, and what follows that.
    pub fn comment(&mut self) -> Result<Option<([u8; 4], Self)>> {
        let token = self.file.u32(self.at, "an instruction")?;
        if token & 0xFFFF != COMMENT {
            return Ok(None);
        }
        let end = self.at + 4 + 4 * (token as usize >> 16 & 0x7FFF);
        let mut body = Self::within(self.file, self.at + 4..end, "a comment")?;
        self.at = end;
        Ok(Some((body.next("a tag").unwrap_or(0).to_le_bytes(), body)))
    }

    /// An error at the last word.
    pub fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        self.file.error(self.at.saturating_sub(4), message)
    }
}
