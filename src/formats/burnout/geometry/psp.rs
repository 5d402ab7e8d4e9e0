//! PSP meshes: 16-bit vertices within a box, and a display list that uses them in order.

use glam::{Vec2, Vec3};

use super::Geometry;
use crate::diag::Result;
use crate::formats::burnout::input::{Input, values};

const PRIMITIVE: u32 = 0x04;
const RETURN: u32 = 0x0B;
const LINES: u32 = 1;
const STRIP: u32 = 4;

/// What lies between a vertex's texture coordinates and its position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Vertex {
    Plain,
    Colored,
    /// A car's: a normal.
    Lit,
}

/// Where a mesh's record keeps its fields.
pub struct Fields {
    /// What its offsets count from.
    pub base: usize,
    pub vertex_count: usize,
    pub vertices: usize,
    /// The offset of the display list, which its length follows.
    pub commands: usize,
    pub centre: Option<usize>,
    pub extent: usize,
}

/// Widens a colour of 5 bits in each channel, red lowest, and one of alpha.
pub fn widen(color: u16) -> [u8; 4] {
    let channel = |shift: u16| {
        let level = (color >> shift & 31) as u8;
        level << 3 | level >> 2
    };
    [channel(0), channel(5), channel(10), if color >> 15 == 1 { 255 } else { 0 }]
}

/// The nearest colour of 5 bits in each channel, with no alpha.
pub fn narrow(rgb: [u8; 3]) -> u16 {
    let [r, g, b] = rgb.map(|level| (u16::from(level) * 31 + 127) / 255);
    r | g << 5 | b << 10
}

pub fn read(file: Input, fields: &Fields, vertex: Vertex) -> Result<Geometry> {
    let (mut geometry, count) = (Geometry::default(), file.u32(fields.vertex_count, "the vertex count")? as usize);
    if count == 0 {
        return Ok(geometry);
    }
    let (size, uv_one) = match vertex {
        Vertex::Plain => (10, 2048.0),
        Vertex::Colored => (12, 2048.0),
        Vertex::Lit => (14, 32768.0),
    };
    let start = file.follow(fields.vertices, fields.base, "the vertices")?;
    let vertices = file.take(start, count.saturating_mul(size), "the list of vertices")?.chunks_exact(size);
    let centre = fields.centre.map_or(Ok(Vec3::ZERO), |at| file.vec3(at, "the mesh's centre"))?;
    let step = file.vec3(fields.extent, "the mesh's extent")? / 32768.0;
    let position = |it| centre + step * Vec3::from(values::<[i16; 3]>(it, size - 6).map(f32::from));
    geometry.positions = vertices.clone().map(position).collect();
    geometry.uvs = vertices.clone().map(|it| Vec2::from(values::<[u16; 2]>(it, 0).map(f32::from)) / uv_one).collect();
    match vertex {
        Vertex::Plain => {}
        Vertex::Colored => {
            geometry.colors = vertices.map(|it| widen(values(it, 4))).collect();
            geometry.color_offsets = (0..count).map(|index| (start + size * index + 4) as u32).collect();
        }
        Vertex::Lit => geometry.normals = vertices.map(|it| values::<[i8; 3]>(it, 4).map(f32::from).into()).collect(),
    }

    let words = file.u32(fields.commands + 4, "the display list's length")? as usize;
    let mut used = 0;
    for at in file.list(fields.commands, fields.base, words, 4, "the display list")? {
        let word = file.u32(at, "the command")?;
        let (kind, length) = (word >> 16 & 7, (word & 0xFFFF) as usize);
        if word >> 24 == RETURN {
            break;
        }
        if word >> 24 != PRIMITIVE || !matches!(kind, LINES | STRIP) {
            return Err(file.error(at, format!("the command 0x{word:08X} draws neither a strip nor lines")));
        }
        if used > 0 && geometry.is_lines != (kind == LINES) {
            return Err(file.error(at, "the mesh has both strips and lines"));
        }
        geometry.is_lines = kind == LINES;
        if used + length <= count {
            geometry.connect(length, |vertex| used + vertex, |_| true);
        }
        used += length;
    }
    if used != count {
        return Err(
            file.error(fields.vertex_count, format!("the mesh has {count} vertices, but its strips use {used}"))
        );
    }
    geometry.finish(file, fields.base)
}
