//! M2 models from version 256 on, with their skins and their animation. Z is up.

mod animation;
mod emitter;
mod skin;
mod track;

use std::path::Path;

use glam::Vec3;

pub use self::animation::{Animation, Bone};
pub use self::emitter::{LifeCurve, ParticleEmitter, RibbonEmitter, Shape};
pub use self::skin::{Batch, Skin};
pub use self::track::Track;
use super::{Records, floats, position};
use crate::codecs::bytes::Bytes;
use crate::diag::Result;

/// The first version that was released.
const CLASSIC: u32 = 256;
/// Bones gain a checksum and 16-bit rotations, and sections a sphere to sort by.
const BURNING_CRUSADE: u32 = 260;
/// Triangles move to `.skin` files, and each sequence gets keys of its own.
const WRATH: u32 = 264;
/// Set where the header ends with a table of combiners.
const HAS_COMBINERS: u32 = 8;
const MAX_SEQUENCES: usize = 16384;

/// Flags of a sequence.
const PLAYS_ONCE: u32 = 0x1;
const KEYS_ARE_INSIDE: u32 = 0x20;
const IS_ALIAS: u32 = 0x40;

/// Kinds of texture that the game supplies: a character's body, an item's skin, and a creature's skins.
pub const BODY: u32 = 1;
pub const ITEM: u32 = 2;
pub const FIRST_SKIN: u32 = 11;
pub const LAST_SKIN: u32 = 13;
pub const SKINS: std::ops::RangeInclusive<u32> = FIRST_SKIN..=LAST_SKIN;

pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uvs: [[f32; 2]; 2],
    /// Each a bone and its weight, out of 255.
    pub influences: [(u8, u8); 4],
}

pub struct Texture {
    /// 0 for the file called `name`. The game supplies the others.
    pub kind: u32,
    /// 1 repeats across, and 2 up and down.
    pub flags: u32,
    /// Where a later client numbers the file, it is that number and `.blp`.
    pub name: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Material {
    pub flags: u16,
    pub blend: u16,
}

pub struct Sequence {
    /// A row of `AnimationData.dbc`.
    pub id: u16,
    pub variation: u16,
    /// Milliseconds. Before version 264 all sequences lie on one timeline, and each has its start there.
    start: u32,
    duration: u32,
    /// How often it plays before it holds its last pose. With `None` it loops.
    pub repeats: Option<u32>,
    /// The sequence that plays in its place.
    alias: Option<usize>,
    /// Whether its keys are in an `.anim` file.
    pub is_external: bool,
}

impl Sequence {
    pub fn seconds(&self) -> f32 {
        self.duration as f32 / 1000.0
    }
}

pub struct M2<'a> {
    file: Bytes<'a>,
    pub version: u32,
    pub name: String,
    pub vertices: Vec<Vertex>,
    pub textures: Vec<Texture>,
    pub materials: Vec<Material>,
    pub sequences: Vec<Sequence>,
    /// The numbers of its `.skin` files, most detailed first, if a later client gives them.
    pub skin_ids: Vec<u32>,
    /// Whether a later client keeps its bones in a `.skel` file.
    pub has_skeleton_file: bool,
    pub lights: usize,
}

pub fn is_m2(bytes: &[u8]) -> bool {
    bytes.starts_with(b"MD20") || bytes.starts_with(b"MD21")
}

/// The records that a count and an offset at `at` describe.
fn array(file: &Bytes, at: usize, size: usize, field: &str) -> Result<Records> {
    array_in(file, at, file, size, field)
}

/// The same, for records that lie in another file, `data`.
fn array_in(file: &Bytes, at: usize, data: &Bytes, size: usize, field: &str) -> Result<Records> {
    let (count, start) = (file.u32(at, field)? as usize, file.u32(at + 4, field)? as usize);
    if count > 0 {
        data.slice(start, count.saturating_mul(size), field)?;
    }
    Ok(Records { start, count, size })
}

/// Where the header of `version` has the field that version 264 has `at`. Earlier ones have two more lists, and list
/// their skins.
fn header(version: u32, at: usize) -> usize {
    match at {
        0x60.. if version < WRATH => at + 20,
        0x48.. if version < WRATH => at + 12,
        0x2C.. if version < WRATH => at + 8,
        _ => at,
    }
}

fn name(file: &Bytes, at: usize) -> Result<String> {
    let Records { start, count, .. } = array(file, at, 1, "a name")?;
    if count == 0 { Ok(String::new()) } else { file.text(start, count.min(1024), "a name") }
}

/// The file IDs in the chunk `name`, of a model that is made of chunks. Unlike a WMO's, their names are not reversed.
fn file_ids(file: Bytes, name: &str) -> Result<Vec<u32>> {
    let mut at = 0;
    while file.data.starts_with(b"MD21") && at + 8 <= file.data.len() {
        let length = file.u32(at + 4, "a chunk's length")? as usize;
        if file.data[at..].starts_with(name.as_bytes()) {
            let words = file.slice(at + 8, length, &format!("chunk {name}"))?.as_chunks().0;
            return Ok(words.iter().copied().map(u32::from_le_bytes).collect());
        }
        at += 8 + length;
    }
    Ok(Vec::new())
}

fn sequence(file: &Bytes, version: u32, at: usize) -> Result<Sequence> {
    let (word, short) = (|at| file.u32(at, "a sequence"), |at| file.u16(at, "a sequence"));
    let (start, rest) = if version < WRATH { (word(at + 4)?, at + 4) } else { (0, at) };
    let flags = word(rest + 12)?;
    Ok(Sequence {
        id: short(at)?,
        variation: short(at + 2)?,
        start,
        duration: word(rest + 4)?.saturating_sub(start),
        repeats: Some(word(rest + 20)?.max(1)).filter(|_| flags & PLAYS_ONCE != 0),
        alias: Some(short(rest + 62)?.into()).filter(|_| flags & IS_ALIAS != 0),
        is_external: version >= WRATH && flags & (KEYS_ARE_INSIDE | IS_ALIAS) == 0,
    })
}

impl<'a> M2<'a> {
    pub fn read(path: &'a Path, data: &'a [u8]) -> Result<Self> {
        // Later clients wrap the model in a chunk, from whose start its offsets count.
        let file = &Bytes::little(path, if data.starts_with(b"MD21") { data.get(8..).unwrap_or(data) } else { data });
        if !file.data.starts_with(b"MD20") {
            return Err(file.error(0, "this is not an M2 model: it does not begin with MD20"));
        }
        let version = file.u32(4, "the version")?;
        if version < CLASSIC {
            let error = file.error(4, format!("M2 version {version} is not read"));
            return Err(error.help(format!("the game's first release has version {CLASSIC}")));
        }
        let list = |at, size, field| array(file, header(version, at), size, field);
        let sequences = list(0x1C, if version < WRATH { 68 } else { 64 }, "the list of sequences")?;
        let mut texture_ids = file_ids(Bytes::little(path, data), "TXID")?.into_iter();
        Ok(Self {
            file: *file,
            skin_ids: file_ids(Bytes::little(path, data), "SFID")?,
            has_skeleton_file: !file_ids(Bytes::little(path, data), "SKID")?.is_empty(),
            lights: list(0x108, 1, "the list of lights").unwrap_or_default().count,
            version,
            name: name(file, 8)?,
            sequences: sequences.at_most(MAX_SEQUENCES, file, "sequences")?.read(|at| sequence(file, version, at))?,
            vertices: list(0x3C, 48, "the list of vertices")?.read(|at| {
                let [x, y, z, u, v, second_u, second_v] = floats(file, at + 20, "a vertex")?;
                let skin = file.slice(at + 12, 8, "a vertex")?;
                Ok(Vertex {
                    position: position(file, at, "a vertex")?,
                    normal: Vec3::new(x, y, z),
                    uvs: [[u, v], [second_u, second_v]],
                    influences: std::array::from_fn(|index| (skin[4 + index], skin[index])),
                })
            })?,
            textures: list(0x50, 16, "the list of textures")?.read(|at| {
                let (kind, flags) = (file.u32(at, "a texture")?, file.u32(at + 4, "a texture")?);
                let name = match (name(file, at + 8)?, texture_ids.next()) {
                    (name, Some(id @ 1..)) if name.is_empty() => format!("{id}.blp"),
                    (name, _) => name,
                };
                Ok(Texture { kind, flags, name })
            })?,
            materials: list(0x70, 4, "the list of materials")?.read(|at| {
                Ok(Material { flags: file.u16(at, "a material")?, blend: file.u16(at + 2, "a material")? })
            })?,
        })
    }

    pub fn path(&self) -> &'a Path {
        self.file.path
    }

    /// The list that the header of version 264 has `at`.
    fn list(&self, at: usize, size: usize, field: &str) -> Result<Records> {
        array(&self.file, header(self.version, at), size, field)
    }

    fn table(&self, at: usize, field: &str) -> Result<Vec<u16>> {
        self.list(at, 2, field)?.read(|at| self.file.u16(at, field))
    }

    fn combiners(&self) -> Result<Vec<u16>> {
        match self.file.u32(16, "the flags")? & HAS_COMBINERS {
            0 => Ok(Vec::new()),
            _ => self.table(0x130, "the combiner table"),
        }
    }

    /// The sequence whose keys play for the one at `index`. An alias that leads nowhere stands for itself.
    pub fn played_for(&self, index: usize) -> usize {
        const MAX_ALIASES: usize = 64;
        let chain = std::iter::successors(Some(index), |&at| self.sequences.get(at)?.alias);
        let is_own = |&at: &usize| self.sequences.get(at).is_some_and(|sequence| sequence.alias.is_none());
        chain.take(MAX_ALIASES).find(is_own).unwrap_or(index)
    }
}
