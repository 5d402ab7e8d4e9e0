//! M2 models from version 264 on, in their bind pose, and the `.skin` files that hold their triangles. Z is up.

use std::ops::Range;
use std::path::Path;

use glam::Vec3;

use super::{Records, check_overlap, corners, floats, index, position};
use crate::codecs::bytes::Bytes;
use crate::diag::Result;

/// The first version whose triangles are in `.skin` files.
const FIRST_VERSION: u32 = 264;
/// Set where the header ends with a table of combiners.
const HAS_COMBINERS: u32 = 8;
/// The flags of a bone that faces the camera.
const BILLBOARDS: u32 = 0x78;
const MAX_BATCHES: usize = 4096;

pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uvs: [[f32; 2]; 2],
}

pub struct Texture {
    /// 0 for the file called `name`. The game supplies the others: 1 a character's body, 2 an item's skin, 11 to 13 a
    /// creature's skins.
    pub kind: u32,
    /// 1 repeats across, and 2 up and down.
    pub flags: u32,
    /// Where a later client numbers the file, it is that number and `.blp`.
    pub name: String,
}

#[derive(Clone, Copy)]
pub struct Material {
    pub flags: u16,
    pub blend: u16,
}

pub struct M2 {
    pub version: u32,
    pub name: String,
    pub vertices: Vec<Vertex>,
    pub textures: Vec<Texture>,
    pub materials: Vec<Material>,
    /// The numbers of its `.skin` files, most detailed first, if a later client gives them.
    pub skin_ids: Vec<u32>,
    /// Whether a bone or a colour has more than one key, or the keys are in other files.
    pub is_animated: bool,
    pub has_billboards: bool,
    pub texture_transforms: usize,
    pub lights: usize,
    pub ribbons: usize,
    pub particle_emitters: usize,
    /// Colours and opacities, each at its first key.
    colors: Vec<[f32; 4]>,
    weights: Vec<f32>,
    texture_lookup: Vec<u16>,
    coordinate_lookup: Vec<u16>,
    weight_lookup: Vec<u16>,
    combiners: Vec<u16>,
}

/// One texture of a batch.
pub struct Layer {
    pub texture: usize,
    /// A set of texture coordinates, or `None` for a reflection.
    pub coordinates: Option<u16>,
    /// The combiner operation, if the model gives one.
    pub combiner: Option<u16>,
}

pub struct Batch {
    /// The part of the body; 0 is always shown.
    pub geoset: u16,
    /// A range of the skin's indices.
    pub indices: Range<usize>,
    pub material: Material,
    /// At most two.
    pub layers: Vec<Layer>,
    /// Whether it has more layers than those, or combines them by a shader ID and not by the model's table.
    pub has_later_shader: bool,
    /// With its opacity.
    pub color: [f32; 4],
}

pub struct Skin {
    /// Into the model's vertices.
    pub indices: Vec<u32>,
    pub batches: Vec<Batch>,
}

pub fn is_m2(bytes: &[u8]) -> bool {
    bytes.starts_with(b"MD20") || bytes.starts_with(b"MD21")
}

/// The records that a count and an offset at `at` describe.
fn array(file: &Bytes, at: usize, size: usize, field: &str) -> Result<Records> {
    let (count, start) = (file.u32(at, field)? as usize, file.u32(at + 4, field)? as usize);
    if count > 0 {
        file.slice(start, count.saturating_mul(size), field)?;
    }
    Ok(Records { start, count, size })
}

fn name(file: &Bytes, at: usize) -> Result<String> {
    let Records { start, count, .. } = array(file, at, 1, "a name")?;
    if count == 0 { Ok(String::new()) } else { file.text(start, count.min(1024), "a name") }
}

/// Where the first key of the track at `at` is, unless it has none in this file.
fn first_key(file: &Bytes, at: usize, size: usize) -> Option<usize> {
    let animations = array(file, at + 12, 8, "a track").ok().filter(|all| all.count > 0)?;
    array(file, animations.start, size, "a track").ok().filter(|keys| keys.count > 0).map(|keys| keys.start)
}

/// Whether the track at `at` changes: it has several keys in some sequence.
fn changes(file: &Bytes, at: usize) -> bool {
    // The count of sequences in a real model is far below this.
    const MAX_SEQUENCES: usize = 1024;
    let sequences = array(file, at + 4, 8, "a track").unwrap_or_default();
    let mut counts =
        (0..sequences.count.min(MAX_SEQUENCES)).map(|index| file.u32(sequences.start + 8 * index, "a track"));
    counts.any(|count| count.is_ok_and(|count| count > 1))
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

impl M2 {
    pub fn read(path: &Path, data: &[u8]) -> Result<Self> {
        // Later clients wrap the model in a chunk, from whose start its offsets count.
        let file = &Bytes::little(path, if data.starts_with(b"MD21") { data.get(8..).unwrap_or(data) } else { data });
        if !file.data.starts_with(b"MD20") {
            return Err(file.error(0, "this is not an M2 model: it does not begin with MD20"));
        }
        let version = file.u32(4, "the version")?;
        if version < FIRST_VERSION {
            let error = file.error(4, format!("M2 version {version} is not read"));
            return Err(error.help("models are read from Wrath of the Lich King on, which is version 264"));
        }
        let numbers = |at, field| array(file, at, 2, field)?.read(|at| file.u16(at, field));
        let opacity = |at| match first_key(file, at, 2) {
            Some(key) => file.u16(key, "an opacity").map(|fixed| (f32::from(fixed as i16) / 32767.0).max(0.0)),
            None => Ok(1.0),
        };
        // These only tell what is not drawn, so a damaged list counts as empty.
        let listed = |at, size| array(file, at, size, "a list").unwrap_or_default();
        let any_changes = |at, size, tracks: &[usize]| {
            let Records { start, count, .. } = listed(at, size);
            (0..count).any(|index| tracks.iter().any(|track| changes(file, start + index * size + track)))
        };
        let bone_flags = listed(44, 88).read(|at| file.u32(at + 4, "a bone"))?;
        let mut texture_ids = file_ids(Bytes::little(path, data), "TXID")?.into_iter();
        Ok(Self {
            skin_ids: file_ids(Bytes::little(path, data), "SFID")?,
            is_animated: any_changes(44, 88, &[16, 36, 56])
                || any_changes(72, 40, &[0, 20])
                || any_changes(88, 20, &[0])
                || !file_ids(Bytes::little(path, data), "SKID")?.is_empty(),
            has_billboards: bone_flags.iter().any(|flags| flags & BILLBOARDS != 0),
            texture_transforms: listed(96, 60).count,
            lights: listed(264, 156).count,
            ribbons: listed(288, 176).count,
            particle_emitters: listed(296, 476).count,
            version,
            name: name(file, 8)?,
            vertices: array(file, 60, 48, "the list of vertices")?.read(|at| {
                let [x, y, z, u, v, second_u, second_v] = floats(file, at + 20, "a vertex")?;
                let uvs = [[u, v], [second_u, second_v]];
                Ok(Vertex { position: position(file, at, "a vertex")?, normal: Vec3::new(x, y, z), uvs })
            })?,
            colors: array(file, 72, 40, "the list of colours")?.read(|at| {
                let rgb = first_key(file, at, 12).map_or(Ok([1.0; 3]), |key| floats(file, key, "a colour"))?;
                Ok([rgb[0], rgb[1], rgb[2], opacity(at + 20)?])
            })?,
            textures: array(file, 80, 16, "the list of textures")?.read(|at| {
                let (kind, flags) = (file.u32(at, "a texture")?, file.u32(at + 4, "a texture")?);
                let name = match (name(file, at + 8)?, texture_ids.next()) {
                    (name, Some(id @ 1..)) if name.is_empty() => format!("{id}.blp"),
                    (name, _) => name,
                };
                Ok(Texture { kind, flags, name })
            })?,
            weights: array(file, 88, 20, "the list of opacities")?.read(opacity)?,
            materials: array(file, 112, 4, "the list of materials")?.read(|at| {
                Ok(Material { flags: file.u16(at, "a material")?, blend: file.u16(at + 2, "a material")? })
            })?,
            texture_lookup: numbers(128, "the texture table")?,
            coordinate_lookup: numbers(136, "the coordinate table")?,
            weight_lookup: numbers(144, "the opacity table")?,
            combiners: match file.u32(16, "the flags")? & HAS_COMBINERS {
                0 => Vec::new(),
                _ => numbers(304, "the combiner table")?,
            },
        })
    }

    /// Reads one of its `.skin` files.
    pub fn skin(&self, path: &Path, data: &[u8]) -> Result<Skin> {
        let file = &Bytes::little(path, data);
        if !data.starts_with(b"SKIN") {
            return Err(file.error(0, "this is not a skin: it does not begin with SKIN"));
        }
        let vertices = array(file, 4, 2, "the list of vertices")?.indices(file, self.vertices.len(), "a vertex")?;
        let indices = array(file, 12, 2, "the list of indices")?.indices(file, vertices.len(), "a vertex index")?;
        let sections = array(file, 28, 48, "the list of sections")?.read(|at| {
            let field = |offset| file.u16(at + offset, "a section");
            let first = usize::from(field(8)?) + (usize::from(field(2)?) << 16);
            Ok((field(0)?, corners(file, at + 8, first, field(10)?, indices.len())?))
        })?;
        let batches = array(file, 36, 24, "the list of batches")?;
        if batches.count > MAX_BATCHES {
            return Err(file.error(36, format!("there are more than the limit of {MAX_BATCHES} batches")));
        }
        let batches = batches.read(|at| {
            let field = |offset| file.u16(at + offset, "a batch").map(usize::from);
            let checked = |offset, add, limit, what| index(file, at + offset, field(offset)? + add, limit, what);
            let layer = |layer: usize| {
                let texture = self.texture_lookup[checked(16, layer, self.texture_lookup.len(), "a texture entry")?];
                let coordinates = self.coordinate_lookup.get(field(18)? + layer).copied().unwrap_or(layer as u16);
                Ok(Layer {
                    texture: index(file, at + 16, texture.into(), self.textures.len(), "a batch's texture")?,
                    coordinates: Some(coordinates).filter(|&set| set <= 2),
                    combiner: self.combiners.get(field(2)? + layer).copied(),
                })
            };
            let mut color = self.colors.get(field(8)?).copied().unwrap_or([1.0; 4]);
            let weight = self.weight_lookup.get(field(20)?).and_then(|&entry| self.weights.get(usize::from(entry)));
            color[3] *= weight.unwrap_or(&1.0);
            let (geoset, indices) = sections[checked(4, 0, sections.len(), "a batch's section")?].clone();
            let material = self.materials[checked(10, 0, self.materials.len(), "a batch's material")?];
            let layers = (0..field(14)?.min(2)).map(layer).collect::<Result<_>>()?;
            let (shader, count) = (field(2)?, field(14)?);
            let has_later_shader =
                count > 2 || shader >= 0x8000 || count == 2 && shader != 0 && self.combiners.is_empty();
            Ok(Batch { geoset, indices, material, layers, has_later_shader, color })
        })?;
        check_overlap(file, 36, batches.iter().map(|batch| batch.indices.len()).sum(), indices.len())?;
        Ok(Skin { indices: indices.into_iter().map(|index| vertices[index as usize]).collect(), batches })
    }
}
