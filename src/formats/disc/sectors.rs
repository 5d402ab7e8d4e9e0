//! A disc's bytes, whether its image stores them plain or compressed. Offsets count in the plain image.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use super::cso::Cso;
use crate::diag::{Diagnostic, Result};
use crate::files::ContainerFile;

pub const SECTOR: u64 = 2048;

/// How much of a compressed image is in memory at once, while it is copied.
const COPY_STEP: u64 = 4 << 20;

#[derive(Debug)]
pub enum Sectors {
    Plain(Arc<ContainerFile>),
    Compressed(Cso),
}

impl Sectors {
    pub fn file(&self) -> &ContainerFile {
        match self {
            Self::Plain(file) | Self::Compressed(Cso { file, .. }) => file,
        }
    }

    fn length(&self) -> u64 {
        match self {
            Self::Plain(file) => file.length,
            Self::Compressed(cso) => cso.length,
        }
    }

    pub fn error(&self, offset: u64, message: impl std::fmt::Display) -> Diagnostic {
        let mut error = self.file().error(offset, message);
        if let Self::Compressed(_) = self {
            error.notes.push("the offset counts in the unpacked image".into());
        }
        error
    }

    /// Fails if `what`, which lies at `range`, is not all there.
    pub fn check(&self, range: &Range<u64>, what: &str) -> Result<()> {
        if !range.is_empty() && range.end > self.length() {
            let (length, end) = (range.end - range.start, self.length());
            let message = format!("{what} ({length} bytes) runs past the end of the image at 0x{end:X}");
            return Err(self.error(range.start, message).help("the image may be truncated"));
        }
        Ok(())
    }

    pub fn read(&self, range: &Range<u64>, what: &str) -> Result<Vec<u8>> {
        self.check(range, what)?;
        match self {
            _ if range.is_empty() => Ok(Vec::new()),
            Self::Plain(file) => file.read(range.start, range.end - range.start),
            Self::Compressed(cso) => cso.read(range),
        }
    }

    /// Whether `signature` stands at `offset`.
    pub fn holds(&self, offset: u64, signature: &[u8]) -> Result<bool> {
        let range = offset..offset + signature.len() as u64;
        Ok(range.end <= self.length() && self.read(&range, "a signature")? == signature)
    }

    /// Appends the plain image to `copy`.
    pub fn copy_to(&self, copy: &mut File) -> io::Result<()> {
        let Self::Compressed(cso) = self else { return self.file().copy_to(copy) };
        for start in (0..cso.length).step_by(COPY_STEP as usize) {
            copy.write_all(&cso.read(&(start..cso.length.min(start + COPY_STEP))).map_err(io::Error::other)?)?;
        }
        Ok(())
    }
}

/// The little-endian number in `bytes`, of which there are at most 8.
pub fn little(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
