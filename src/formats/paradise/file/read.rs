//! Readers for the field types that all resources share.

use crate::codecs::bytes::{Bytes, Endian};
use crate::diag::Result;

const MAX_NAME: usize = 1024;

pub trait Fields<'a> {
    fn u64(&self, offset: usize, field: &str) -> Result<u64>;
    fn floats(&self, offset: usize, count: usize, field: &str) -> Result<Vec<f32>>;
    /// A 32-bit count of at most `limit`.
    fn count(&self, offset: usize, limit: usize, field: &str) -> Result<usize>;
    /// Follows the pointer at `offset` to `length` bytes within the resource.
    fn target(&self, offset: usize, length: usize, field: &str) -> Result<usize>;
    /// The offset of each of `count` items of `size` bytes, whose pointer is at `offset`.
    fn table(&self, offset: usize, count: usize, size: usize, field: &str) -> Result<Vec<usize>>;
    /// The bytes up to a NUL, whose pointer is at `offset`. A null pointer gives none.
    fn terminated(&self, offset: usize, limit: usize, field: &str) -> Result<&'a [u8]>;
    fn name(&self, offset: usize, field: &str) -> Result<String>;
}

impl<'a> Fields<'a> for Bytes<'a> {
    fn u64(&self, offset: usize, field: &str) -> Result<u64> {
        let [first, second] = [self.u32(offset, field)?, self.u32(offset + 4, field)?].map(u64::from);
        Ok(if self.endian == Endian::Big { first << 32 | second } else { second << 32 | first })
    }

    fn floats(&self, offset: usize, count: usize, field: &str) -> Result<Vec<f32>> {
        let words = self.slice(offset, 4 * count, field)?.as_chunks().0;
        Ok(words.iter().map(|&word| f32::from_le_bytes(self.endian.order(word))).collect())
    }

    fn count(&self, offset: usize, limit: usize, field: &str) -> Result<usize> {
        match self.u32(offset, field)? as usize {
            count if count <= limit => Ok(count),
            count => Err(self.error(offset, format!("{field} is {count}, past the limit of {limit}"))),
        }
    }

    fn target(&self, offset: usize, length: usize, field: &str) -> Result<usize> {
        let target = self.pointer(offset, 0, field)?;
        if target == 0 {
            return Err(self.error(offset, format!("the pointer to {field} is null")));
        }
        if length > self.data.len() - target {
            let end = self.data.len();
            let message =
                format!("{field} ({length} bytes at 0x{target:X}) runs past the end of the file at 0x{end:X}");
            return Err(self.error(offset, message));
        }
        Ok(target)
    }

    fn table(&self, offset: usize, count: usize, size: usize, field: &str) -> Result<Vec<usize>> {
        let start = if count == 0 { 0 } else { self.target(offset, count.saturating_mul(size), field)? };
        Ok((0..count).map(|index| start + index * size).collect())
    }

    fn terminated(&self, offset: usize, limit: usize, field: &str) -> Result<&'a [u8]> {
        if self.u32(offset, field)? == 0 {
            return Ok(&[]);
        }
        let start = self.target(offset, 1, field)?;
        let length = self.data[start..].iter().take(limit).position(|&byte| byte == 0);
        length.map(|length| &self.data[start..start + length]).ok_or_else(|| {
            let room = limit.min(self.data.len() - start);
            self.error(offset, format!("{field} at 0x{start:X} has no end within {room} bytes"))
        })
    }

    fn name(&self, offset: usize, field: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(self.terminated(offset, MAX_NAME, field)?).replace(char::is_control, "?"))
    }
}
