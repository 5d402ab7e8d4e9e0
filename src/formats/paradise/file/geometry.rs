//! Remastered's meshes, and the resources that choose and place them. Each names another resource by the offset at
//! which it imports it.

use glam::{Mat4, Vec4};

use super::read::Fields;
use super::texture::WIDE;
use crate::codecs::bytes::Bytes;
use crate::diag::Result;

/// The most parts in one list of placements.
pub const MAX_PARTS: usize = 65536;
const MAX_MESHES: usize = 4096;

/// The meanings of a vertex's elements.
pub const POSITION: u8 = 1;
pub const NORMAL: u8 = 3;
pub const UV: u8 = 5;
pub const UV1: u8 = 6;

/// A part of a Renderable's second block.
#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    pub offset: usize,
    pub size: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Mesh {
    pub is_strip: bool,
    pub base_vertex: usize,
    pub first_index: usize,
    pub index_count: usize,
    pub material: usize,
    pub descriptor: usize,
}

#[derive(Clone, Debug)]
pub struct Renderable {
    pub indices: Buffer,
    /// The bytes in an index.
    pub index_size: usize,
    pub vertices: Buffer,
    pub meshes: Vec<Mesh>,
}

impl Renderable {
    /// `body` is the size of the second block.
    pub fn read(block: Bytes, body: usize) -> Result<Self> {
        let word = |at, field| block.u32(at, field).map(|word| word as usize);
        let count = block.u16(0x12, "the mesh count")?.into();
        if count > MAX_MESHES {
            return Err(block.error(0x12, format!("the mesh count is {count}, past the limit of {MAX_MESHES}")));
        }
        if count > 0 && word(0x14, "the list of meshes")? == 0 && word(0x18, "the list of meshes")? != 0 {
            return Err(block.error(0x14, WIDE));
        }
        let buffer = |at, field| {
            let record = block.target(at, 0x14, field)?;
            let buffer = Buffer { offset: word(record + 0xC, field)?, size: word(record + 0x10, field)? };
            if buffer.offset + buffer.size > body {
                let Buffer { offset, size } = buffer;
                let message = format!("{field} ({size} bytes at 0x{offset:X}) runs past the {body} bytes of block 1");
                return Err(block.error(record + 0xC, message));
            }
            Ok((buffer, record))
        };
        let ((indices, record), (vertices, _)) =
            (buffer(0x20, "the index buffer")?, buffer(0x24, "the vertex buffer")?);
        let index_size = if word(record + 0x14, "") == Ok(4) { 4 } else { 2 };
        let mesh = |pointer| {
            let at = block.target(pointer, 0x64, "a mesh")?;
            let (first_index, index_count) = (word(at + 0x48, "a mesh")?, word(at + 0x4C, "a mesh")?);
            if (first_index + index_count) * index_size > indices.size {
                let message = format!("the mesh's {index_count} indices from {first_index} run past the index buffer");
                return Err(block.error(at + 0x4C, message));
            }
            let (is_strip, base_vertex) = (word(at + 0x40, "a mesh")? == 5, word(at + 0x44, "a mesh")?);
            Ok(Mesh { is_strip, base_vertex, first_index, index_count, material: at + 0x50, descriptor: at + 0x60 })
        };
        let meshes = block.table(0x14, count, 4, "the list of meshes")?.into_iter().map(mesh);
        Ok(Self { indices, index_size, vertices, meshes: meshes.collect::<Result<_>>()? })
    }
}

/// One part of a vertex.
#[derive(Clone, Copy, Debug)]
pub struct Element {
    pub meaning: u8,
    offset: usize,
    pub stride: usize,
    /// The number of components, and the bytes in each.
    shape: (usize, usize),
    decode: fn(&[u8]) -> f32,
}

impl Element {
    /// Of a VertexDescriptor's elements, those that are drawn.
    pub fn read_all(block: Bytes) -> Result<Vec<Self>> {
        let count = block.u8(0xC, "the element count")?;
        if count == 0 {
            return Err(block.error(0xC, "it has no elements in Remastered's layout; other meshes are not drawn"));
        }
        let float = |b: &[u8]| f32::from_le_bytes([b[0], b[1], b[2], b[3]]);
        let half = |b: &[u8]| half::f16::from_le_bytes([b[0], b[1]]).to_f32();
        let short = |b: &[u8]| f32::from(i16::from_le_bytes([b[0], b[1]])) / 32767.0;
        let mut elements = Vec::new();
        for at in (0..usize::from(count)).map(|index| 0x10 + 20 * index) {
            let meaning = block.u8(at, "an element")?;
            let (shape, decode): (_, fn(&[u8]) -> f32) = match block.u32(at + 4, "an element")? {
                _ if ![POSITION, NORMAL, UV, UV1].contains(&meaning) => continue,
                2 => ((4, 4), float),
                6 => ((3, 4), float),
                16 => ((2, 4), float),
                10 => ((4, 2), half),
                34 => ((2, 2), half),
                13 => ((4, 2), short),
                37 => ((2, 2), short),
                31 => ((4, 1), |b| f32::from(b[0] as i8) / 127.0),
                other => return Err(block.error(at + 4, format!("a vertex element's DXGI format {other} is not read"))),
            };
            let (offset, stride) =
                (block.u32(at + 8, "an element")? as usize, block.u32(at + 0x10, "an element")? as usize);
            if offset + shape.0 * shape.1 > stride {
                return Err(
                    block.error(at + 8, format!("an element at {offset} does not fit a vertex of {stride} bytes"))
                );
            }
            elements.push(Self { meaning, offset, stride, shape, decode });
        }
        Ok(elements)
    }

    /// Its numbers in one of `vertices`; `None` past their end.
    pub fn of(&self, vertices: &[u8], index: usize) -> Option<Vec4> {
        let bytes = vertices
            .get(index.checked_mul(self.stride)?.checked_add(self.offset)?..)?
            .get(..self.shape.0 * self.shape.1)?;
        let mut numbers = bytes.chunks(self.shape.1).map(self.decode);
        Some(Vec4::from_array([(); 4].map(|()| numbers.next().unwrap_or(0.0))))
    }
}

/// The import offset of a Model's highest LOD Renderable, which is that of its first state.
pub fn finest_level(block: Bytes) -> Result<Option<usize>> {
    let levels = block.table(0, block.u8(0x10, "the renderable count")?.into(), 4, "the list of renderables")?;
    let states = block.table(4, block.u8(0x12, "the state count")?.into(), 1, "the list of states")?;
    let chosen = states.into_iter().find_map(|at| levels.get(usize::from(block.data[at])));
    Ok(chosen.or(levels.first()).copied())
}

/// Where a Model is imported, and its transform.
pub type Placement = (usize, Mat4);

fn placement(block: Bytes, import: usize, at: usize) -> Result<Placement> {
    let stored = Mat4::from_cols_slice(&block.floats(at, 16, "a transform")?);
    // The fourth lanes are padding.
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| stored.col(row).truncate().extend(f32::from(row == 3)));
    let transform = Mat4::from_cols(x, y, z, w);
    if transform.is_finite() { Ok((import, transform)) } else { Err(block.error(at, "a transform is not finite")) }
}

/// The parts of a vehicle's GraphicsSpec.
pub fn vehicle_parts(block: Bytes) -> Result<Vec<Placement>> {
    let count = block.count(4, MAX_PARTS, "the part count")?;
    let (models, locators) =
        (block.table(8, count, 4, "the list of parts")?, block.table(0x14, count, 64, "the list of locators")?);
    models.into_iter().zip(locators).map(|(model, locator)| placement(block, model, locator)).collect()
}

/// The instances of a track's InstanceList.
pub fn instances(block: Bytes) -> Result<Vec<Placement>> {
    let count = block.count(4, MAX_PARTS, "the instance count")?.min(block.u32(8, "the instance count")? as usize);
    block
        .table(0, count, 0x50, "the list of instances")?
        .into_iter()
        .map(|at| placement(block, at, at + 0x10))
        .collect()
}
