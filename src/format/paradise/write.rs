//! Changes constants in a copy of a file. Every other resource keeps its stored bytes.

use std::collections::BTreeMap;
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;

use super::archive::Extent;
use super::{Archive, Constant, Entry, Material, Shader, Type, header, keyframe};
use crate::diag::{Diagnostic, Report, Result};

/// Sections start on multiples of this, so moving them by one keeps every block aligned.
const ALIGNMENT: usize = 0x80;

/// New numbers for each constant of one hash in one resource.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// An index into the archive's entries.
    pub entry: usize,
    pub hash: u32,
    pub floats: Vec<f32>,
}

impl Archive<'_> {
    /// The file with `changes` made. A resource that already holds the numbers is left alone.
    pub fn with(&self, changes: &[Change]) -> Result<Vec<u8>> {
        let mut blocks = BTreeMap::<usize, Vec<u8>>::new();
        for group in changes.chunk_by(|a, b| a.entry == b.entry) {
            let gone = || Diagnostic::error("the file no longer has the constant").in_file(self.file.path);
            let (index, quiet) = (group[0].entry, &mut Report::default());
            let entry = self.entries.get(index).ok_or_else(gone)?;
            let (original, constants) = (self.block(entry, 0, quiet)?, self.constants(entry, quiet)?);
            let mut data = blocks.remove(&index).unwrap_or_else(|| original.to_vec());
            for change in group {
                let named = constants.iter().filter(|constant| constant.hash == change.hash);
                let values: Vec<_> = named.filter_map(|constant| constant.value.as_ref()).collect();
                values.first().ok_or_else(gone)?;
                for value in values {
                    for (index, number) in change.floats.iter().take(value.floats.len()).enumerate() {
                        self.file.endian.put(&mut data, value.offset + 4 * index, number.to_bits());
                    }
                }
            }
            blocks.extend((data != *original).then_some((index, data)));
        }
        // From the last to the first, so that making room for one does not move those still to be written.
        let mut blocks: Vec<_> = blocks.into_iter().map(|(index, data)| (&self.entries[index], data)).collect();
        blocks.sort_by_key(|(entry, _)| std::cmp::Reverse(entry.blocks[0].start));
        let (mut file, mut gaps, mut sizes) = (self.file.data.to_vec(), Vec::new(), Vec::new());
        for (entry, data) in blocks {
            let Extent { start, stored, .. } = entry.blocks[0];
            let room = self.room(entry)?;
            if !self.is_compressed() {
                file[start..start + data.len()].copy_from_slice(&data);
                continue;
            }
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::best());
            let packed = encoder.write_all(&data).and_then(|()| encoder.finish()).map_err(Diagnostic::error)?;
            let gap = packed.len().saturating_sub(room).next_multiple_of(ALIGNMENT);
            file[start..start + room.min(stored + 1)].fill(0);
            file.splice(start + room..start + room, std::iter::repeat_n(0, gap));
            file[start..start + packed.len()].copy_from_slice(&packed);
            gaps.extend((gap > 0).then_some((start + room, gap)));
            sizes.push((entry, packed.len() as u32));
        }
        self.mend_tables(&mut file, &gaps, &sizes)?;
        Ok(file)
    }

    /// The constants of a shader, material or keyframe, and none of any other resource.
    fn constants(&self, entry: &Entry, report: &mut Report) -> Result<Vec<Constant>> {
        self.parse(entry, 0, report, |block, report| {
            Ok(match entry.ty {
                Type::SHADER => Shader::read(block, self.platform, report)?.map(|shader| shader.constants),
                Type::MATERIAL => Material::read(block, self.platform, report)?.map(|material| material.constants),
                Type::KEYFRAME => Some(keyframe::read(block, report)?),
                _ => None,
            }
            .unwrap_or_default())
        })
    }

    /// The bytes from a resource's start to whatever follows it in the file.
    fn room(&self, entry: &Entry) -> Result<usize> {
        let Extent { start, stored, unpacked } = entry.blocks[0];
        let (mut next, least) =
            (self.file.data.len(), if self.is_compressed() { stored.saturating_sub(header::SLACK) } else { unpacked });
        let others = self.entries.iter().flat_map(|other| &other.blocks).filter(|block| block.unpacked > 0);
        for other in others.filter(|other| !std::ptr::eq(*other, &entry.blocks[0]) && other.start >= start) {
            next = next.min(other.start);
        }
        for field in self.header_offsets() {
            let place = self.file.u32(field, "the header")? as usize;
            next = if place >= start + least.max(1) { next.min(place) } else { next };
        }
        match next - start {
            room if room >= least.max(1) => Ok(room),
            _ => Err(self.error(entry, "it shares its bytes with another resource, so it cannot be changed alone")),
        }
    }

    /// The fields of the header that hold places in the file.
    fn header_offsets(&self) -> impl Iterator<Item = usize> {
        let fields = [header::NAMES, header::TABLE, header::SECTIONS, header::SECTIONS + 4, header::SECTIONS + 8];
        self.flags.map(|_| fields).into_iter().flatten()
    }

    /// Writes new stored sizes, and moves every offset past one of `gaps`: each an old place and the bytes put there.
    fn mend_tables(&self, file: &mut [u8], gaps: &[(usize, usize)], sizes: &[(&Entry, u32)]) -> Result<()> {
        let moved =
            |place: usize| place + gaps.iter().filter(|(at, _)| *at <= place).map(|(_, gap)| gap).sum::<usize>();
        let word = |at| self.file.u32(at, "the header");
        let mut put = |at, value: u32| self.file.endian.put(file, moved(at), value);
        for &(entry, size) in sizes {
            put(entry.offset + header::STORED, word(entry.offset + header::STORED)? & !header::SIZE_MASK | size);
        }
        for field in self.header_offsets() {
            put(field, moved(word(field)? as usize) as u32);
        }
        for entry in self.entries.iter().filter(|_| !gaps.is_empty()) {
            for (index, block) in entry.blocks.iter().enumerate().filter(|(_, block)| block.unpacked > 0) {
                let section = word(header::SECTIONS + 4 * index)? as usize;
                put(entry.offset + header::OFFSETS + 4 * index, (moved(block.start) - moved(section)) as u32);
            }
        }
        Ok(())
    }
}
