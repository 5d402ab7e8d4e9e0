//! World of Warcraft's textures, buildings and models, as client 3.3.5a has them. All are little-endian.

pub mod dbc;
pub mod m2;
pub mod wmo;

use glam::Vec3;

use crate::codecs::bytes::Bytes;
use crate::diag::Result;

fn floats<const N: usize>(file: &Bytes, offset: usize, field: &str) -> Result<[f32; N]> {
    let words = file.slice(offset, 4 * N, field)?.as_chunks().0;
    Ok(std::array::from_fn(|index| f32::from_le_bytes(words[index])))
}

fn position(file: &Bytes, offset: usize, field: &str) -> Result<Vec3> {
    let point = Vec3::from_array(floats(file, offset, field)?);
    if point.abs().cmplt(Vec3::splat(1e15)).all() {
        Ok(point)
    } else {
        Err(file.error(offset, format!("{field} is not a finite point")))
    }
}

/// Records of one size that lie within a file.
#[derive(Clone, Copy, Default)]
struct Records {
    start: usize,
    count: usize,
    size: usize,
}

impl Records {
    /// Reads each record, from its offset.
    fn read<T>(self, read: impl FnMut(usize) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count).map(|index| self.start + index * self.size).map(read).collect()
    }

    /// Fails if there are more than `limit` of `what`.
    fn at_most(self, limit: usize, file: &Bytes, what: &str) -> Result<Self> {
        if self.count > limit {
            return Err(file.error(self.start, format!("there are more than the limit of {limit} {what}")));
        }
        Ok(self)
    }

    /// Where the record `index` starts, if there is one.
    fn offset(self, index: usize) -> Option<usize> {
        (index < self.count).then(|| self.start + index * self.size)
    }

    fn bytes<'a>(self, file: &Bytes<'a>) -> &'a [u8] {
        file.data.get(self.start..self.start + self.count * self.size).unwrap_or_default()
    }

    /// Reads 16-bit indices into `limit` things.
    fn indices(self, file: &Bytes, limit: usize, field: &str) -> Result<Vec<u32>> {
        self.read(|at| index(file, at, file.u16(at, field)?.into(), limit, field).map(|index| index as u32))
    }
}

/// Checks that `value`, which was read at `offset`, names one of `limit` things.
fn index(file: &Bytes, offset: usize, value: usize, limit: usize, field: &str) -> Result<usize> {
    if value < limit {
        Ok(value)
    } else {
        Err(file.error(offset, format!("{field} is {value}, but there are {limit}")))
    }
}

/// Limits the overlap of batches. Each becomes its own mesh, so a small file could otherwise exhaust memory.
fn check_overlap(file: &Bytes, offset: usize, drawn: usize, indices: usize) -> Result<()> {
    const MAX_TIMES: usize = 16;
    // Small models may have any number of layers.
    if drawn > (MAX_TIMES * indices).max(1 << 20) {
        return Err(file.error(offset, format!("the batches draw the triangles more than {MAX_TIMES} times over")));
    }
    Ok(())
}

/// Checks that a batch's vertex indices, which were read at `offset`, are below `limit`.
fn corners(file: &Bytes, offset: usize, first: usize, count: u16, limit: usize) -> Result<std::ops::Range<usize>> {
    let end = first + usize::from(count) / 3 * 3;
    if end > limit {
        return Err(file.error(offset, format!("a batch ends at index {end}, but there are {limit}")));
    }
    Ok(first..end)
}
