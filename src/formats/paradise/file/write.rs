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
            if data != *original {
                blocks.insert(index, data);
            }
        }
        let mut blocks: Vec<_> = blocks.into_iter().map(|(index, data)| (&self.entries[index], data)).collect();
        blocks.sort_by_key(|(entry, _)| entry.blocks[0].start);
        let all = self.entries.iter().flat_map(|entry| &entry.blocks).filter(|block| block.unpacked > 0);
        let mut starts: Vec<_> = all.map(|block| block.start).collect();
        starts.sort_unstable();
        let (mut file, mut copied) = (Vec::with_capacity(self.file.data.len()), 0);
        let (mut moves, mut sizes) = (Vec::new(), Vec::new());
        for (entry, mut data) in blocks {
            let (Extent { start, stored, .. }, room) = (entry.blocks[0], self.room(entry, &starts)?);
            file.extend(&self.file.data[copied..start + room]);
            copied = start + room;
            let at = file.len() - room;
            if self.is_compressed() {
                let mut encoder = ZlibEncoder::new(Vec::new(), Compression::best());
                data = encoder.write_all(&data).and_then(|()| encoder.finish()).map_err(Diagnostic::error)?;
                let gap = data.len().saturating_sub(room).next_multiple_of(ALIGNMENT);
                file[at..at + room.min(stored + 1)].fill(0);
                file.resize(file.len() + gap, 0);
                if gap > 0 {
                    moves.push((copied, file.len() - copied));
                }
                sizes.push((entry, data.len() as u32));
            }
            file[at..at + data.len()].copy_from_slice(&data);
        }
        file.extend(&self.file.data[copied..]);
        self.mend_tables(&mut file, &moves, &sizes)?;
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

    /// The bytes from a resource's start to whatever follows it in the file. `starts` are all blocks', in order.
    fn room(&self, entry: &Entry, starts: &[usize]) -> Result<usize> {
        let Extent { start, stored, unpacked } = entry.blocks[0];
        let least = if self.is_compressed() { stored.saturating_sub(header::SLACK) } else { unpacked };
        let following = starts.get(starts.partition_point(|&other| other < start) + 1);
        let mut next = following.map_or(self.file.data.len(), |&other| other.min(self.file.data.len()));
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

    /// Writes the new stored sizes and fixes every offset. Each of `moves` is an old offset, and the shift of the data
    /// after it.
    fn mend_tables(&self, file: &mut [u8], moves: &[(usize, usize)], sizes: &[(&Entry, u32)]) -> Result<()> {
        let moved = |place: usize| {
            place + moves[..moves.partition_point(|(at, _)| *at <= place)].last().map_or(0, |(_, by)| *by)
        };
        let word = |at| self.file.u32(at, "the header");
        let mut put = |at, value: u32| self.file.endian.put(file, moved(at), value);
        for &(entry, size) in sizes {
            put(entry.offset + header::STORED, word(entry.offset + header::STORED)? & !header::SIZE_MASK | size);
        }
        for field in self.header_offsets() {
            put(field, moved(word(field)? as usize) as u32);
        }
        if !moves.is_empty() {
            for entry in &self.entries {
                for (index, block) in entry.blocks.iter().enumerate().filter(|(_, block)| block.unpacked > 0) {
                    let section = word(header::SECTIONS + 4 * index)? as usize;
                    put(entry.offset + header::OFFSETS + 4 * index, (moved(block.start) - moved(section)) as u32);
                }
            }
        }
        Ok(())
    }
}
