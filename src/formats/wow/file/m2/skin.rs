//! A model's triangles and the batches that draw them. From version 264 on they are in `.skin` files.

use std::ops::Range;
use std::path::Path;

use super::{BURNING_CRUSADE, M2, Material, WRATH, array};
use crate::codecs::bytes::Bytes;
use crate::diag::Result;
use crate::formats::wow::file::{check_overlap, corners, index};

const MAX_BATCHES: usize = 4096;

/// One texture of a batch.
pub struct Layer {
    pub texture: usize,
    /// A set of texture coordinates, or `None` for a reflection.
    pub coordinates: Option<u16>,
    /// The combiner operation, if the model gives one.
    pub combiner: Option<u16>,
    /// One of the model's texture transforms, unless it lies past them.
    pub transform: Option<usize>,
}

#[derive(Clone)]
pub struct Section {
    /// The part of the body; 0 is always shown.
    pub geoset: u16,
    /// A range of the skin's indices.
    pub indices: Range<usize>,
}

pub struct Batch {
    pub section: Section,
    pub material: Material,
    /// At most two.
    pub layers: Vec<Layer>,
    /// Whether it has more layers than those, or combines them by a shader ID and not by the model's table.
    pub has_later_shader: bool,
    /// One of the model's colours and one of its opacities, unless they lie past them.
    pub color: usize,
    pub weight: Option<usize>,
    /// Its priority plane and its material layer. Of batches at one distance, the lowest is drawn first.
    pub order: (i8, u16),
}

#[derive(Default)]
pub struct Skin {
    /// Into the model's vertices.
    pub indices: Vec<u32>,
    pub batches: Vec<Batch>,
}

impl M2<'_> {
    /// The most detailed skin within the model. `None` where its skins are files.
    pub fn own_skin(&self) -> Result<Option<Skin>> {
        if self.vertices.is_empty() {
            return Ok(Some(Skin::default()));
        }
        if self.version >= WRATH {
            return Ok(None);
        }
        let skins = array(&self.file, 0x4C, 44, "the list of skins")?;
        if skins.count == 0 { Ok(Some(Skin::default())) } else { self.skin_at(&self.file, skins.start).map(Some) }
    }

    /// Reads one of its `.skin` files.
    pub fn skin(&self, path: &Path, data: &[u8]) -> Result<Skin> {
        let file = &Bytes::little(path, data);
        if !data.starts_with(b"SKIN") {
            return Err(file.error(0, "this is not a skin: it does not begin with SKIN"));
        }
        self.skin_at(file, 4)
    }

    fn skin_at(&self, file: &Bytes, start: usize) -> Result<Skin> {
        let (textures, coordinates) =
            (self.table(0x80, "the texture table")?, self.table(0x88, "the coordinate table")?);
        let (weights, transforms) = (self.table(0x90, "the opacity table")?, self.table(0x98, "the transform table")?);
        let combiners = self.combiners()?;
        let list = |offset, size, field| array(file, start + offset, size, field);
        let vertices = list(0, 2, "the list of vertices")?.indices(file, self.vertices.len(), "a vertex")?;
        let indices = list(8, 2, "the list of indices")?.indices(file, vertices.len(), "a vertex index")?;
        let section_size = if self.version < BURNING_CRUSADE { 32 } else { 48 };
        let sections = list(24, section_size, "the list of sections")?.read(|at| {
            let field = |offset| file.u16(at + offset, "a section");
            let first = usize::from(field(8)?) + (usize::from(field(2)?) << 16);
            Ok(Section { geoset: field(0)?, indices: corners(file, at + 8, first, field(10)?, indices.len())? })
        })?;
        let batches = list(32, 24, "the list of batches")?.at_most(MAX_BATCHES, file, "batches")?.read(|at| {
            let field = |offset| file.u16(at + offset, "a batch").map(usize::from);
            let checked = |offset, add, limit, what| index(file, at + offset, field(offset)? + add, limit, what);
            let layer = |layer: usize| {
                let texture = textures[checked(16, layer, textures.len(), "a texture entry")?];
                let set = coordinates.get(field(18)? + layer).copied().unwrap_or(layer as u16);
                Ok(Layer {
                    texture: index(file, at + 16, texture.into(), self.textures.len(), "a batch's texture")?,
                    coordinates: Some(set).filter(|&set| set <= 2),
                    combiner: combiners.get(field(2)? + layer).copied(),
                    transform: transforms.get(field(22)? + layer).map(|&entry| entry.into()),
                })
            };
            let (shader, count) = (field(2)?, field(14)?);
            Ok(Batch {
                section: sections[checked(4, 0, sections.len(), "a batch's section")?].clone(),
                material: self.materials[checked(10, 0, self.materials.len(), "a batch's material")?],
                layers: (0..count.min(2)).map(layer).collect::<Result<_>>()?,
                has_later_shader: count > 2 || shader >= 0x8000 || count == 2 && shader != 0 && combiners.is_empty(),
                color: field(8)?,
                weight: weights.get(field(20)?).map(|&entry| entry.into()),
                order: (file.u8(at + 1, "a batch")? as i8, field(12)? as u16),
            })
        })?;
        let drawn = batches.iter().map(|batch| batch.section.indices.len()).sum();
        check_overlap(file, start + 32, drawn, indices.len())?;
        Ok(Skin { indices: indices.into_iter().map(|index| vertices[index as usize]).collect(), batches })
    }
}
