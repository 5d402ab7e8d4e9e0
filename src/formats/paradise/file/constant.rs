//! Shader constants, as techniques, shaders and materials hold them.

use super::read::Fields;
use crate::codecs::bytes::Bytes;
use crate::diag::{Report, Result};

/// The most constants in one list, and the most vectors in one constant.
pub const MAX_CONSTANTS: usize = 256;

/// The hash of a constant's name: CRC-32 with its bits inverted, and the letters' case kept.
pub fn jamcrc(name: &str) -> u32 {
    !crc32fast::hash(name.as_bytes())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ConstantStage {
    Vertex,
    Pixel,
    Cpu,
    /// A PC shader has one list for both of its stages.
    Both,
}

/// What sets a constant's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// The resource itself.
    Internal,
    /// The game, for each object.
    Object,
    /// The game, for each frame.
    Global,
    /// The game; a PC shader does not say how often.
    External,
    Cpu,
}

/// A constant's components, and their offset in the resource.
#[derive(Clone, Debug, PartialEq)]
pub struct Stored {
    pub offset: usize,
    pub floats: Vec<f32>,
}

impl Stored {
    /// Numbers that are not finite are kept, with a warning, so that they can be repaired.
    pub(super) fn read(block: Bytes, offset: usize, count: usize, name: &str, report: &mut Report) -> Result<Self> {
        let floats = block.floats(offset, count, name)?;
        if let Some(index) = floats.iter().position(|number| !number.is_finite()) {
            let problem =
                block.error(offset + 4 * index, format!("{name} holds {}, which is shown as 0", floats[index]));
            report.warn(problem.help("`slicelight edit FILE --set NAME=...` repairs it"));
        }
        Ok(Self { offset, floats })
    }

    /// Its numbers, with zero for each that is not finite.
    pub fn finite(&self) -> Vec<f32> {
        self.floats.iter().map(|&number| if number.is_finite() { number } else { 0.0 }).collect()
    }
}

/// A constant's register binding in its program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    Full {
        index: u16,
        count: u8,
        flags: u8,
    },
    /// Xbox 360 files have four bytes that the game fills when it loads them.
    Unset(u32),
}

impl Handle {
    pub const FLAGS: [(u8, &str); 4] = [(1, "float"), (2, "sampler"), (4, "bool"), (0x80, "vertex_program")];
}

#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    /// Its hash in hexadecimal, where no name is known.
    pub name: String,
    pub hash: u32,
    pub stage: ConstantStage,
    pub scope: Scope,
    pub value: Option<Stored>,
    pub handle: Option<Handle>,
    /// An external constant's data word.
    pub word: Option<u32>,
}

impl Constant {
    pub(super) fn named(name: String, stage: ConstantStage, scope: Scope) -> Self {
        Self { hash: jamcrc(&name), name, stage, scope, value: None, handle: None, word: None }
    }

    /// The bytes that a list of them takes in memory.
    pub fn size_of(constants: &[Self]) -> usize {
        let floats = |one: &Self| one.value.as_ref().map_or(0, |value| size_of_val(&value.floats[..]));
        size_of_val(constants) + constants.iter().map(|one| one.name.len() + floats(one)).sum::<usize>()
    }

    /// Whether its name is more than its hash.
    pub fn has_name(&self) -> bool {
        self.name != unnamed(self.hash)
    }
}

fn unnamed(hash: u32) -> String {
    format!("0x{hash:08X}")
}

/// Warns if `hash`, which lies at `offset`, is not that of `name`.
pub(super) fn check_hash(block: Bytes, offset: usize, hash: u32, name: &str, report: &mut Report) {
    if hash != jamcrc(name) {
        let message = format!("`{name}` has the hash 0x{hash:08X}, but its JAMCRC is 0x{:08X}", jamcrc(name));
        report.warn(block.error(offset, message).help("the game finds constants by hash, so materials may miss it"));
    }
}

/// Whether a size entry is one byte and three zeros, and not a big-endian word.
pub(super) fn is_byte_size(word: u32) -> bool {
    word != 0 && word << 8 == 0
}

/// Reads the count, sizes, data and hashes that start at `at`. `name_of` is given each hash.
pub(super) fn internal(
    block: Bytes,
    at: usize,
    stage: ConstantStage,
    name_of: impl Fn(u32) -> Option<String>,
    report: &mut Report,
) -> Result<Vec<Constant>> {
    let count = block.count(at, MAX_CONSTANTS, "the count of internal constants")?;
    let sizes = block.table(at + 4, count, 4, "the list of constant sizes")?;
    let data = block.table(at + 8, count, 4, "the list of constant data")?;
    let hashes = block.table(at + 12, count, 4, "the list of constant hashes")?;
    let mut total = 0;
    let constant = |index: usize| {
        let hash = block.u32(hashes[index], "a hash")?;
        let name = name_of(hash).unwrap_or_else(|| unnamed(hash));
        let size = match block.u32(sizes[index], "a size")? {
            word if is_byte_size(word) => word as usize >> 24,
            _ => block.count(sizes[index], MAX_CONSTANTS, &format!("the size of {name}"))?,
        };
        total += 16 * size;
        if total > block.data.len() {
            return Err(block.error(sizes[index], format!("the size of {name} is {size} vectors, which cannot fit")));
        }
        let start = (size > 0).then(|| block.target(data[index], 16 * size, &format!("the data of {name}")));
        let value = start.map(|start| Stored::read(block, start?, 4 * size, &name, report)).transpose()?;
        Ok(Constant { hash, value, ..Constant::named(name, stage, Scope::Internal) })
    };
    (0..count).map(constant).collect()
}
