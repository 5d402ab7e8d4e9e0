//! Bounds-checked reads whose errors name the file, the offset and the field.

use std::fmt::Display;
use std::path::Path;

use crate::diag::{Diagnostic, Place, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endian {
    Little,
    Big,
}

impl Endian {
    /// Converts between little-endian bytes and this order, in either direction.
    pub fn order<const N: usize>(self, mut bytes: [u8; N]) -> [u8; N] {
        if self == Self::Big {
            bytes.reverse();
        }
        bytes
    }

    /// Stores `word` at `offset`, which must lie within `data`.
    pub fn put(self, data: &mut [u8], offset: usize, word: u32) {
        data[offset..offset + 4].copy_from_slice(&self.order(word.to_le_bytes()));
    }
}

/// A binary file in memory.
#[derive(Clone, Copy)]
pub struct Bytes<'a> {
    pub path: &'a Path,
    pub data: &'a [u8],
    pub endian: Endian,
}

impl<'a> Bytes<'a> {
    pub fn little(path: &'a Path, data: &'a [u8]) -> Self {
        Self { path, data, endian: Endian::Little }
    }

    /// The RGBA of a colour that is stored as BGRA.
    pub fn bgra(&self, offset: usize, field: &str) -> Result<[u8; 4]> {
        Ok(self.u32(offset, field)?.rotate_left(8).to_be_bytes())
    }

    pub fn error(&self, offset: usize, message: impl Display) -> Diagnostic {
        Diagnostic::error(message).at(Place::byte(self.path, offset))
    }

    pub fn slice(&self, offset: usize, length: usize, field: &str) -> Result<&'a [u8]> {
        let slice = offset.checked_add(length).and_then(|end| self.data.get(offset..end));
        slice.ok_or_else(|| {
            let message = format!("{field} ({length} bytes) runs past the end of the file at 0x{:X}", self.data.len());
            self.error(offset, message).help("the file may be truncated")
        })
    }

    fn array<const N: usize>(&self, offset: usize, field: &str) -> Result<[u8; N]> {
        let slice = self.slice(offset, N, field)?;
        Ok(self.endian.order(std::array::from_fn(|index| slice[index])))
    }

    pub fn u8(&self, offset: usize, field: &str) -> Result<u8> {
        self.array(offset, field).map(u8::from_le_bytes)
    }

    pub fn u16(&self, offset: usize, field: &str) -> Result<u16> {
        self.array(offset, field).map(u16::from_le_bytes)
    }

    pub fn u32(&self, offset: usize, field: &str) -> Result<u32> {
        self.array(offset, field).map(u32::from_le_bytes)
    }

    /// Follows the pointer at `offset`, which counts from `base`, to a place within the file.
    pub fn pointer(&self, offset: usize, base: usize, field: &str) -> Result<usize> {
        let target = base.saturating_add(self.u32(offset, field)? as usize);
        if target >= self.data.len() {
            let message =
                format!("{field} points to 0x{target:X}, past the end of the file at 0x{:X}", self.data.len());
            return Err(self.error(offset, message).help("the file may be truncated"));
        }
        Ok(target)
    }

    /// Reads text that ends at a NUL or after `limit` bytes.
    pub fn text(&self, offset: usize, limit: usize, field: &str) -> Result<String> {
        let bytes = self.slice(offset, limit, field)?.split(|&byte| byte == 0).next().unwrap_or_default();
        Ok(String::from_utf8_lossy(bytes).replace(char::is_control, "?"))
    }
}
