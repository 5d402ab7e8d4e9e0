//! Size limits for models, since a small file can reference the same data any number of times.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use image::RgbaImage;

use super::Model;
use crate::codecs::picture;
use crate::diag::{Diagnostic, Result};
use crate::scene::Image;

const MAX_IMAGE_BYTES: u64 = 4 << 30;
/// Both limits count every instance of a mesh.
const MAX_PARTS: usize = 1 << 20;
const MAX_CORNERS: usize = 1 << 30;

/// The memory that decoding may take, on any thread.
pub struct MemoryBudget {
    what: &'static str,
    limit: u64,
    spent: AtomicU64,
}

impl MemoryBudget {
    pub fn new(what: &'static str, limit: u64) -> Self {
        Self { what, limit, spent: AtomicU64::new(0) }
    }

    /// The budget for all the images that one file references.
    pub fn for_images() -> Self {
        Self::new("the images", MAX_IMAGE_BYTES)
    }

    pub fn spend(&self, bytes: usize) -> Result<()> {
        if self.spent.fetch_add(bytes as u64, Ordering::Relaxed) + bytes as u64 > self.limit {
            let Self { what, limit, .. } = self;
            return Err(Diagnostic::error(format!("{what} come to more than the limit of {} MiB", limit >> 20)));
        }
        Ok(())
    }

    /// Like [`Self::decode`], but 16 bits and floats keep their depth.
    pub fn decode_any(&self, path: &Path, bytes: &[u8]) -> Result<Image> {
        self.charged(path, || picture::decode_any(path, bytes, false).map(Image::exact), Image::size_in_bytes)
    }

    fn charged<T>(&self, path: &Path, decode: impl FnOnce() -> Result<T>, size: impl Fn(&T) -> usize) -> Result<T> {
        let spend = |bytes| self.spend(bytes).map_err(|error| error.in_file(path));
        let image = spend(0).and_then(|()| decode())?;
        spend(size(&image)).map(|()| image)
    }

    /// Decodes a texture in 8 bits, unless earlier ones have used up the budget.
    pub fn decode(&self, path: &Path, bytes: &[u8]) -> Result<RgbaImage> {
        self.charged(path, || picture::decode_as_stored(path, bytes), |image| image.len())
    }
}

pub fn check_parts(count: usize) -> Result<()> {
    if count > MAX_PARTS {
        return Err(Diagnostic::error(format!("the model has more than the limit of {MAX_PARTS} parts")));
    }
    Ok(())
}

/// Fails if the model exceeds the size limits.
pub fn check_size(model: &Model) -> Result<()> {
    let corners: usize = model.parts.iter().map(|part| part.mesh.indices.len().max(part.mesh.positions.len())).sum();
    if corners > MAX_CORNERS {
        return Err(Diagnostic::error(format!("the model's parts draw more than the limit of {MAX_CORNERS} vertices")));
    }
    check_parts(model.parts.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn images_are_not_decoded_once_the_budget_is_spent() -> Result<()> {
        let (budget, png) = (MemoryBudget::new("they", 2 << 20), picture::encode_png(&RgbaImage::new(512, 512))?);
        let problems = [&png[..], &png, &png, b"no image"].map(|bytes| budget.decode("a.png".as_ref(), bytes).err());
        let refusal = Some("error: a.png: they come to more than the limit of 2 MiB".to_owned());
        assert_eq!(problems.map(|it| it.map(|it| it.to_string())), [None, None, refusal.clone(), refusal]);
        Ok(())
    }
}
