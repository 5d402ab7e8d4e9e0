//! WMO buildings, version 17: a root file with the materials, and a file for each group of geometry.
//!
//! Both are chunks, each a reversed name and a length. Z is up.

mod furnishing;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use glam::Vec3;

pub use self::furnishing::{Doodad, DoodadSet, Fog, Liquid, Portal};
use super::{Records, check_overlap, corners, floats, index, position};
use crate::codecs::bytes::Bytes;
use crate::diag::Result;

const VERSION: u32 = 17;
/// The fields of `MOGP`, ahead of the chunks inside it.
const GROUP_HEADER: usize = 68;
/// A group's file is numbered in three digits.
const MAX_GROUPS: usize = 1000;
/// A flag of a batch, from Legion on: its material's number has 16 bits, and lies at the end of its bounding box.
const LARGE_MATERIAL: u8 = 0x2;

pub struct Material {
    pub flags: u32,
    pub shader: u32,
    pub blend: u32,
    /// Game paths; empty for none.
    pub textures: [String; 2],
    /// The colour of the night glow.
    pub glow: [u8; 4],
    /// The colour of a liquid indoors.
    pub color: [u8; 4],
}

/// What the root knows of a group.
pub struct GroupInfo {
    pub name: String,
    pub flags: u32,
    pub corners: [Vec3; 2],
    /// Later clients refer to files by ID.
    pub file_id: Option<u32>,
}

pub struct Root {
    pub flags: u16,
    pub ambient: [u8; 4],
    pub materials: Vec<Material>,
    pub groups: Vec<GroupInfo>,
    pub doodad_sets: Vec<DoodadSet>,
    pub doodads: Vec<Doodad>,
    /// The first is the one that every building has.
    pub fogs: Vec<Fog>,
    pub portals: Vec<Portal>,
    pub has_skybox: bool,
}

/// Whether a batch is indoors, outdoors or between, which decides its lighting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Zone {
    Transition,
    Interior,
    Exterior,
}

pub struct Batch {
    pub zone: Zone,
    /// A range of the group's indices.
    pub indices: Range<usize>,
    pub last_vertex: usize,
    pub material: usize,
}

/// Each list of vertex data is empty, or as long as `positions`.
pub struct Group {
    pub flags: u32,
    /// It is an error only for one who draws it.
    pub liquid: Result<Option<Liquid>>,
    /// By the root's flags, a row of `LiquidType.dbc` or a basic kind.
    pub liquid_type: u32,
    /// Indices of the root's doodads, fogs and portals, which may lie past them.
    pub doodads: Vec<u16>,
    pub fogs: [u8; 4],
    pub portals: Range<usize>,
    /// Whether `MOGP` claims more bytes than the file has, though the chunks inside it are whole.
    pub is_overstated: bool,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: [Vec<[f32; 2]>; 2],
    pub colors: [Vec<[u8; 4]>; 2],
    pub indices: Vec<u32>,
    pub batches: Vec<Batch>,
}

/// Terrain files also begin with a version, so the second chunk has to tell.
pub fn is_wmo(bytes: &[u8]) -> bool {
    bytes.starts_with(b"REVM") && bytes.get(12..16) == Some(b"DHOM") || is_group(bytes)
}

pub fn is_group(bytes: &[u8]) -> bool {
    bytes.starts_with(b"REVM") && bytes.get(12..16) == Some(b"PGOM")
}

/// Checks a file's first chunk.
fn versioned<'a>(path: &'a Path, data: &'a [u8]) -> Result<Bytes<'a>> {
    let file = Bytes::little(path, data);
    if !data.starts_with(b"REVM") {
        return Err(file.error(0, "this is not a WMO file: it does not begin with an MVER chunk"));
    }
    let version = file.u32(8, "the version")?;
    if version != VERSION {
        return Err(file.error(8, format!("WMO version {version} is not read; only {VERSION} is")));
    }
    Ok(file)
}

struct Chunks<'a> {
    file: Bytes<'a>,
    found: HashMap<String, Vec<Range<usize>>>,
    /// Where the last one ends.
    end: usize,
}

impl<'a> Chunks<'a> {
    fn within(file: Bytes<'a>, range: Range<usize>) -> Result<Self> {
        let (mut found, mut at) = (HashMap::<_, Vec<_>>::new(), range.start);
        // Padding ends the list.
        while at + 8 <= range.end && file.u32(at, "a chunk's name")? != 0 {
            let name: String = file.text(at, 4, "a chunk's name")?.chars().rev().collect();
            let length = file.u32(at + 4, "a chunk's length")? as usize;
            file.slice(at + 8, length, &format!("chunk {name}"))?;
            found.entry(name).or_default().push(at + 8..at + 8 + length);
            at += 8 + length;
        }
        Ok(Self { file, found, end: at })
    }

    /// Empty where there is no such chunk.
    fn nth(&self, name: &str, nth: usize) -> Range<usize> {
        self.found.get(name).and_then(|named| named.get(nth)).cloned().unwrap_or_default()
    }

    fn records(&self, name: &str, nth: usize, size: usize) -> Records {
        let range = self.nth(name, nth);
        Records { start: range.start, count: range.len() / size, size }
    }

    /// The text in the chunk `name` that the field at `offset` points to; empty if it points outside.
    fn text(&self, name: &str, offset: usize) -> Result<String> {
        self.text_at(name, self.file.u32(offset, "a name's offset")? as usize)
    }

    fn text_at(&self, name: &str, within: usize) -> Result<String> {
        let range = self.nth(name, 0);
        match range.len().checked_sub(within) {
            Some(left) => self.file.text(range.start + within, left.min(1024), name),
            None => Ok(String::new()),
        }
    }
}

impl Root {
    pub fn read(path: &Path, data: &[u8]) -> Result<Self> {
        let chunks = Chunks::within(versioned(path, data)?, 0..data.len())?;
        let (file, header) = (&chunks.file, chunks.nth("MOHD", 0));
        if header.len() < 64 {
            return Err(file.error(12, "the file has no whole MOHD chunk"));
        }
        let materials = chunks.records("MOMT", 0, 64).read(|at| {
            // Later clients use file IDs in place of names.
            let texture = |at| match file.u32(at, "a texture")? {
                number @ 1.. if chunks.nth("MOTX", 0).is_empty() => Ok(format!("{number}.blp")),
                _ => chunks.text("MOTX", at),
            };
            Ok(Material {
                flags: file.u32(at, "a material's flags")?,
                shader: file.u32(at + 4, "a material's shader")?,
                blend: file.u32(at + 8, "a material's blend mode")?,
                textures: [texture(at + 12)?, texture(at + 24)?],
                glow: file.bgra(at + 16, "a material's glow")?,
                color: file.bgra(at + 28, "a material's colour")?,
            })
        })?;
        let (infos, count) = (chunks.records("MOGI", 0, 32), file.u32(header.start + 4, "the group count")? as usize);
        if count.max(infos.count) > MAX_GROUPS {
            return Err(file.error(header.start + 4, format!("there are more than the limit of {MAX_GROUPS} groups")));
        }
        let mut groups = infos.read(|at| {
            Ok(GroupInfo {
                name: chunks.text("MOGN", at + 28)?,
                flags: file.u32(at, "a group's flags")?,
                corners: [position(file, at + 4, "a group's box")?, position(file, at + 16, "a group's box")?],
                file_id: None,
            })
        })?;
        let undescribed = || GroupInfo { name: String::new(), flags: 0, corners: [Vec3::ZERO; 2], file_id: None };
        groups.resize_with(count.max(infos.count), undescribed);
        let ids = chunks.records("GFID", 0, 4).read(|at| file.u32(at, "a group's file ID"))?;
        for (group, id) in groups.iter_mut().zip(ids) {
            group.file_id = Some(id);
        }
        Ok(Self {
            flags: file.u16(header.start + 60, "the flags")?,
            ambient: file.bgra(header.start + 28, "the ambient colour")?,
            doodad_sets: chunks.doodad_sets()?,
            doodads: chunks.doodads()?,
            fogs: chunks.fogs()?,
            portals: chunks.portals()?,
            has_skybox: ["MOSB", "MOSI"].iter().any(|name| data[chunks.nth(name, 0)].iter().any(|&byte| byte != 0)),
            materials,
            groups,
        })
    }
}

impl Group {
    /// `materials` is the number that the root has.
    pub fn read(path: &Path, data: &[u8], materials: usize) -> Result<Self> {
        let file = &versioned(path, data)?;
        if !is_group(data) {
            return Err(file.error(12, "the file has no MOGP chunk"));
        }
        // The game takes the rest of the file for MOGP, and converters often get its size wrong.
        let (header, length) = (20, file.u32(16, "a chunk's length")? as usize);
        file.slice(header, GROUP_HEADER, "the group's header")?;
        let chunks = Chunks::within(*file, header + GROUP_HEADER..data.len())?;
        let is_overstated = length > data.len() - header;
        if chunks.end != data.len() || !chunks.found.contains_key("MOBA") {
            file.slice(header, length, "chunk MOGP")?;
        }
        let flags = file.u32(header + 8, "the flags")?;
        let positions = chunks.records("MOVT", 0, 12).read(|at| position(file, at, "a vertex"))?;
        let per_vertex = |name: &str, nth: usize, size: usize| match chunks.records(name, nth, size) {
            Records { start, count, .. } if count > 0 && count < positions.len() => {
                Err(file.error(start, format!("{name} has {count} entries for {} vertices", positions.len())))
            }
            records => Ok(Records { count: records.count.min(positions.len()), ..records }),
        };
        let uvs = |nth| per_vertex("MOTV", nth, 8)?.read(|at| floats(file, at, "texture coordinates"));
        let colors = |nth| per_vertex("MOCV", nth, 4)?.read(|at| file.bgra(at, "a vertex colour"));
        let mut colors = [colors(0)?, colors(1)?];
        // A group may have the second colours without the first.
        if flags & 0x0100_0004 == 0x0100_0000 && colors[1].is_empty() {
            colors.swap(0, 1);
        }
        let indices = chunks.records("MOVI", 0, 2).indices(file, positions.len(), "a vertex index")?;
        let run =
            |zone, at| file.u16(header + at, "a batch count").map(|count| std::iter::repeat_n(zone, count.into()));
        let mut zones = run(Zone::Transition, 40)?.chain(run(Zone::Interior, 42)?);
        let batches = chunks.records("MOBA", 0, 24).read(|at| {
            let (first, count) = (file.u32(at + 12, "a batch")? as usize, file.u16(at + 16, "a batch")?);
            let (material_at, material) = match file.u8(at + 22, "a batch")? & LARGE_MATERIAL {
                0 => (at + 23, file.u8(at + 23, "a batch")?.into()),
                _ => (at + 10, file.u16(at + 10, "a batch")?.into()),
            };
            Ok(Batch {
                zone: zones.next().unwrap_or(Zone::Exterior),
                indices: corners(file, at + 12, first, count, indices.len())?,
                last_vertex: file.u16(at + 20, "a batch")?.into(),
                material: index(file, material_at, material, materials, "a batch's material")?,
            })
        })?;
        let drawn = batches.iter().map(|batch| batch.indices.len()).sum();
        check_overlap(file, chunks.nth("MOBA", 0).start, drawn, indices.len())?;
        let normals = per_vertex("MONR", 0, 12)?.read(|at| floats(file, at, "a normal").map(Vec3::from_array))?;
        let short = |at| file.u16(header + at, "the group's portals").map(usize::from);
        Ok(Self {
            flags,
            liquid: chunks.liquid(),
            liquid_type: file.u32(header + 52, "the liquid's type")?,
            doodads: chunks.records("MODR", 0, 2).read(|at| file.u16(at, "a doodad"))?,
            fogs: file.u32(header + 48, "the group's fogs")?.to_le_bytes(),
            portals: short(36)?..short(36)? + short(38)?,
            is_overstated,
            uvs: [uvs(0)?, uvs(1)?],
            positions,
            normals,
            colors,
            indices,
            batches,
        })
    }
}
