//! What track and car files share: packing, a version and a size, relative offsets, and a limit on the work of reading.

use std::borrow::Cow;
use std::io::Read;
use std::ops::Deref;
use std::path::Path;

use flate2::read::ZlibDecoder;
use glam::{Mat4, Vec3};

use crate::asset::MemoryBudget;
use crate::codecs::bytes::Bytes;
use crate::diag::{Report, Result};

const MAX_UNPACKED: u64 = 64 << 20;
/// No coordinate, scale or material value is larger. The longest track spans 30 km.
const MAX_MAGNITUDE: f32 = 1e7;

pub fn is_packed(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x78, 0xDA])
}

/// The file's content, inflated if it is packed.
pub fn unpack<'a>(path: &Path, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
    if !is_packed(bytes) {
        return Ok(bytes.into());
    }
    let (file, mut content) = (Bytes::little(path, bytes), Vec::new());
    let mut decoder = ZlibDecoder::new(bytes).take(MAX_UNPACKED + 1);
    match decoder.read_to_end(&mut content) {
        Ok(length) if length as u64 <= MAX_UNPACKED => Ok(content.into()),
        Ok(_) => Err(file.error(0, format!("the file unpacks to more than the limit of {} MiB", MAX_UNPACKED >> 20))),
        Err(error) => {
            Err(file.error(decoder.get_ref().total_in() as usize, format!("cannot unpack the file: {error}")))
        }
    }
}

/// How many bytes may be decoded from files of `size` bytes, whose offsets can name one record any number of times.
pub fn budget(size: usize) -> MemoryBudget {
    MemoryBudget::new("the records that the offsets name", (8 * size as u64 + (1 << 20)).min(512 << 20))
}

pub fn is_in_range(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(MAX_MAGNITUDE)).all()
}

/// The little-endian values at `offset` of a record that is known to hold them.
pub fn values<T: bytemuck::Pod>(record: &[u8], offset: usize) -> T {
    const { assert!(cfg!(target_endian = "little")) };
    bytemuck::pod_read_unaligned(&record[offset..offset + size_of::<T>()])
}

/// A file whose lists are charged to a budget.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    bytes: Bytes<'a>,
    budget: &'a MemoryBudget,
}

impl<'a> Deref for Input<'a> {
    type Target = Bytes<'a>;

    fn deref(&self) -> &Bytes<'a> {
        &self.bytes
    }
}

impl<'a> Input<'a> {
    pub fn new(path: &'a Path, data: &'a [u8], budget: &'a MemoryBudget) -> Self {
        Self { bytes: Bytes::little(path, data), budget }
    }

    /// The first word. Xbox 360's files, which are big-endian, are refused.
    pub fn version(&self, what: &str) -> Result<u32> {
        let version = self.u32(0, "the version")?;
        if (1..=0xFF).contains(&version.swap_bytes()) {
            return Err(self.error(0, format!("this is a {what} of Burnout Revenge for Xbox 360, which is not read")));
        }
        Ok(version)
    }

    /// Holds the file against the size that it states at `offset`, unless that is 0.
    pub fn check_size(&self, offset: usize, report: &mut Report) -> Result<()> {
        let (stated, size) = (self.u32(offset, "the size")? as usize, self.data.len());
        let mismatch = self.error(offset, format!("the file states a size of {stated} bytes, but has {size}"));
        if stated > size {
            return Err(mismatch.help("the file may be truncated"));
        }
        if stated != 0 && stated < size {
            report.warn(mismatch);
        }
        Ok(())
    }

    pub fn spend(&self, offset: usize, bytes: usize) -> Result<()> {
        self.budget.spend(bytes).map_err(|error| self.error(offset, error.message))
    }

    /// Follows the signed offset at `offset`, which counts from `base`.
    pub fn follow(&self, offset: usize, base: usize, field: &str) -> Result<usize> {
        let distance = self.u32(offset, field)?.cast_signed();
        base.checked_add_signed(distance as isize).filter(|&target| target <= self.data.len()).ok_or_else(|| {
            let size = self.data.len();
            self.error(offset, format!("the offset of {field} leads outside the file, which ends at 0x{size:X}"))
        })
    }

    /// Like [`Self::follow`], where an offset of 0 means that there is none.
    pub fn follow_if_set(&self, offset: usize, base: usize, field: &str) -> Result<Option<usize>> {
        if self.u32(offset, field)? == 0 { Ok(None) } else { self.follow(offset, base, field).map(Some) }
    }

    /// The start of each of `count` records of `size` bytes, which the offset at `offset` leads to from `base`.
    /// An empty list's offset means nothing.
    pub fn list(&self, offset: usize, base: usize, count: usize, size: usize, field: &str) -> Result<Vec<usize>> {
        if count == 0 {
            return Ok(Vec::new());
        }
        let start = self.follow(offset, base, field)?;
        self.take(start, count.saturating_mul(size), field)?;
        Ok((0..count).map(|index| start + index * size).collect())
    }

    /// Bytes that are about to be decoded.
    pub fn take(&self, offset: usize, length: usize, field: &str) -> Result<&'a [u8]> {
        let bytes = self.slice(offset, length, field)?;
        self.spend(offset, length).map(|()| bytes)
    }

    /// `index`, which was read at `offset`, if it names one of `count` things.
    pub fn index(&self, offset: usize, index: usize, count: usize, what: &str) -> Result<usize> {
        if index >= count {
            return Err(self.error(offset, format!("this names {what} {index}, but there are only {count}")));
        }
        Ok(index)
    }

    /// A count of one byte.
    pub fn count(&self, offset: usize, limit: usize, field: &str) -> Result<usize> {
        let count = self.u8(offset, field)?.into();
        if count > limit {
            return Err(self.error(offset, format!("{field} is {count}, but must be at most {limit}")));
        }
        Ok(count)
    }

    pub fn float(&self, offset: usize, field: &str) -> Result<f32> {
        let value = f32::from_bits(self.u32(offset, field)?);
        if !is_in_range(Vec3::splat(value)) {
            return Err(self.error(offset, format!("{field} holds {value:e}, which is out of range")));
        }
        Ok(value)
    }

    pub fn vec3(&self, offset: usize, field: &str) -> Result<Vec3> {
        Ok(Vec3::new(self.float(offset, field)?, self.float(offset + 4, field)?, self.float(offset + 8, field)?))
    }

    /// Right, up, forward and position. The fourth float of each is no part of the matrix.
    pub fn matrix(&self, offset: usize, field: &str) -> Result<Mat4> {
        let axis = |index: usize, w| self.vec3(offset + 16 * index, field).map(|axis| axis.extend(w));
        Ok(Mat4::from_cols(axis(0, 0.0)?, axis(1, 0.0)?, axis(2, 0.0)?, axis(3, 1.0)?))
    }
}
