//! Xbox meshes: 16-bit indices into a buffer of vertices, which several meshes may share.

use std::ops::Range;

use glam::Vec3;

use super::{Geometry, ranks};
use crate::diag::Result;
use crate::formats::burnout::input::{Input, values};

/// What lies between a vertex's position and its texture coordinates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Vertex {
    Plain,
    /// A normal.
    Lit,
    /// A normal and a colour.
    Colored,
}

const COLOR: usize = 16;

/// Reads the mesh whose `count` indices are at `at`. Its vertices lie within `buffer`.
pub fn read(
    file: Input,
    buffer: Range<usize>,
    vertex: Vertex,
    at: usize,
    count: usize,
    is_lines: bool,
) -> Result<Geometry> {
    let mut geometry = Geometry { is_lines, ..Geometry::default() };
    let indices = file.take(at, count.saturating_mul(2), "the list of indices")?.as_chunks().0;
    let index = |position: usize| usize::from(u16::from_le_bytes(indices[position]));
    let (Some(lowest), Some(highest)) = ((0..count).map(index).min(), (0..count).map(index).max()) else {
        return Ok(geometry);
    };
    let size = match vertex {
        Vertex::Plain => 20,
        Vertex::Lit => 24,
        Vertex::Colored => 28,
    };
    let vertices = file.slice(buffer.start, buffer.len(), "the list of vertices")?;
    let stray = (0..count).find(|&position| index(position) == highest).unwrap_or(0);
    file.index(at + 2 * stray, highest, vertices.len() / size, "vertex")?;

    let mut used = vec![false; highest - lowest + 1];
    for position in 0..count {
        used[index(position) - lowest] = true;
    }
    let starts: Vec<usize> = (lowest..=highest).filter(|it| used[it - lowest]).map(|it| size * it).collect();
    file.spend(at, size * starts.len() + used.len() / 4)?;
    geometry.positions = starts.iter().map(|&start| values(vertices, start)).collect();
    geometry.uvs = starts.iter().map(|&start| values(vertices, start + size - 8)).collect();
    if vertex != Vertex::Plain {
        geometry.normals = starts.iter().map(|&start| normal(values(vertices, start + 12))).collect();
    }
    if vertex == Vertex::Colored {
        let rgba = |[b, g, r, a]: [u8; 4]| [r, g, b, a];
        geometry.colors = starts.iter().map(|&start| rgba(values(vertices, start + COLOR))).collect();
        geometry.color_offsets = starts.iter().map(|&start| (buffer.start + start + COLOR) as u32).collect();
    }
    let renumbered = ranks(&used);
    geometry.connect(count, |position| renumbered[index(position) - lowest] as usize, |_| true);
    geometry.finish(file, at)
}

/// Signed fields of 11, 11 and 10 bits, from the low end.
fn normal(word: i32) -> Vec3 {
    Vec3::new((word << 21 >> 21) as f32 / 1023.0, (word << 10 >> 21) as f32 / 1023.0, (word >> 22) as f32 / 511.0)
}
