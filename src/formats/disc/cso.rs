//! CSO: an image in blocks that are deflated one by one, with an index of where each starts.

use std::ops::Range;
use std::sync::Arc;

use flate2::{Decompress, FlushDecompress};

use crate::codecs::bytes::Bytes;
use crate::diag::Result;
use crate::files::ContainerFile;

pub const MAGIC: &[u8] = b"CISO";

/// Where the index starts. The header's own word for its size is often 0.
const INDEX: u64 = 0x18;
/// Marks a block that is not compressed, in its entry of the index.
const STORED: u32 = 1 << 31;
const MAX_BLOCK_BYTES: u64 = 1 << 20;
const MAX_IMAGE_BYTES: u64 = 16 << 30;

#[derive(Debug)]
pub struct Cso {
    pub file: Arc<ContainerFile>,
    /// Of the plain image.
    pub length: u64,
    block_size: u64,
    /// Positions in the index are shifted right by this.
    shift: u8,
}

impl Cso {
    /// `None` if the file is no CSO.
    pub fn open(file: &Arc<ContainerFile>) -> Result<Option<Self>> {
        let header = file.read(0, INDEX)?;
        if !header.starts_with(MAGIC) {
            return Ok(None);
        }
        let header = Bytes::little(&file.path, &header);
        let length = u64::from(header.u32(8, "the size")?) | u64::from(header.u32(12, "the size")?) << 32;
        let block_size = u64::from(header.u32(0x10, "the block size")?);
        let (version, shift) = (header.u8(0x14, "the version")?, header.u8(0x15, "the index's shift")?);
        if version > 1 {
            let error = header.error(0x14, format!("this is a CSO of version {version}, which cannot be opened"));
            return Err(error.help("unpack it to an ISO with the tool that made it, such as `maxcso --decompress`"));
        }
        if length > MAX_IMAGE_BYTES {
            return Err(header.error(8, format!("the image has {length} bytes unpacked, past the limit of 16 GiB")));
        }
        if !block_size.is_power_of_two() || !(512..=MAX_BLOCK_BYTES).contains(&block_size) {
            return Err(
                header.error(0x10, format!("the block size {block_size} is no power of 2 from 512 bytes to 1 MiB"))
            );
        }
        if shift > 20 {
            return Err(header.error(0x15, format!("the index's shift {shift} is past the limit of 20")));
        }
        if INDEX + 4 * (length.div_ceil(block_size) + 1) > file.length {
            let message = format!("the index runs past the end of the file at 0x{:X}", file.length);
            return Err(file.error(INDEX, message).help("the image may be truncated"));
        }
        Ok(Some(Self { file: Arc::clone(file), length, block_size, shift }))
    }

    /// A part of the plain image. It must lie within the image, and not be empty.
    pub fn read(&self, range: &Range<u64>) -> Result<Vec<u8>> {
        let (first, end) = (range.start / self.block_size, range.end.div_ceil(self.block_size));
        let index = self.file.read(INDEX + 4 * first, 4 * (end - first + 1))?;
        let index: Vec<_> = index.as_chunks().0.iter().map(|entry| u32::from_le_bytes(*entry)).collect();
        let (mut plain, mut inflater) = (Vec::new(), Decompress::new(false));
        for (number, entries) in (first..end).zip(index.windows(2)) {
            plain.extend(self.block(number, [entries[0], entries[1]], &mut inflater)?);
        }
        plain.drain(..(range.start % self.block_size) as usize);
        plain.truncate((range.end - range.start) as usize);
        Ok(plain)
    }

    /// `entries` are the block's own in the index, and the next.
    fn block(&self, number: u64, entries: [u32; 2], inflater: &mut Decompress) -> Result<Vec<u8>> {
        let [start, end] = entries.map(|entry| u64::from(entry & !STORED) << self.shift);
        if end <= start {
            return Err(self.file.error(INDEX + 4 * number, format!("block {number} does not end after it starts")));
        }
        // Padding may follow a block, and deflate makes none twice as long.
        let stored = self.file.read(start, (end - start).min(2 * self.block_size))?;
        let mut plain = stored.clone();
        if entries[0] & STORED == 0 {
            plain.resize(self.block_size as usize, 0);
            inflater.reset(false);
            let inflated = inflater.decompress(&stored, &mut plain, FlushDecompress::Finish);
            plain.truncate(if inflated.is_ok() { inflater.total_out() as usize } else { 0 });
        }
        let wanted = self.block_size.min(self.length - number * self.block_size) as usize;
        if plain.len() < wanted {
            let error = self.file.error(start, format!("block {number} does not unpack to its {wanted} bytes"));
            return Err(error.help(if end > self.file.length {
                "the image may be truncated"
            } else {
                "the image is damaged"
            }));
        }
        plain.truncate(wanted);
        Ok(plain)
    }
}
