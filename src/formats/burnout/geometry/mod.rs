//! Each platform's vertices and strips, which tracks and cars share.

pub mod ps2;
pub mod psp;
pub mod xbox;

use glam::{Vec2, Vec3};

use super::input::{Input, is_in_range};
use crate::diag::Result;

/// Each list of vertices is either empty or as long as `positions`.
#[derive(Debug, Default)]
pub struct Geometry {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub colors: Vec<[u8; 4]>,
    pub color_offsets: Vec<u32>,
    pub gates: Vec<f32>,
    pub indices: Vec<u32>,
    pub is_lines: bool,
}

impl Geometry {
    /// Adds the primitives of a strip, or of a list of lines, that have a size. `vertex` gives the index of each of
    /// its `count` vertices, and `closes` whether a primitive ends there.
    fn connect(&mut self, count: usize, vertex: impl Fn(usize) -> usize, closes: impl Fn(usize) -> bool) {
        let Self { positions, indices, .. } = self;
        let apart = |a: usize, b: usize| positions[a] != positions[b];
        if self.is_lines {
            for end in (1..count).step_by(2).filter(|&end| closes(end)) {
                let (a, b) = (vertex(end - 1), vertex(end));
                if apart(a, b) {
                    indices.extend([a as u32, b as u32]);
                }
            }
            return;
        }
        indices.reserve(3 * count.saturating_sub(2));
        for end in (2..count).filter(|&end| closes(end)) {
            let odd = end % 2;
            let (a, b, c) = (vertex(end - 2 + odd), vertex(end - 1 - odd), vertex(end));
            if apart(a, b) && apart(b, c) && apart(c, a) {
                indices.extend([a as u32, b as u32, c as u32]);
            }
        }
    }

    /// Drops the vertices that nothing uses, and checks the others. The mesh's record is at `at`.
    fn finish(mut self, file: Input, at: usize) -> Result<Self> {
        let mut used = vec![false; self.positions.len()];
        for &index in &self.indices {
            used[index as usize] = true;
        }
        if used.contains(&false) {
            let renumbered = ranks(&used);
            for index in &mut self.indices {
                *index = renumbered[*index as usize];
            }
            keep(&mut self.positions, &used);
            keep(&mut self.normals, &used);
            keep(&mut self.uvs, &used);
            keep(&mut self.colors, &used);
            keep(&mut self.color_offsets, &used);
            keep(&mut self.gates, &used);
        }
        if let Some(position) = self.positions.iter().find(|&&position| !is_in_range(position)) {
            let [x, y, z] = position.to_array();
            return Err(file.error(at, format!("the mesh has a vertex at {x:e}, {y:e}, {z:e}, which is out of range")));
        }
        // An untextured mesh's coordinates are never looked at, and may hold anything.
        for uv in self.uvs.iter_mut().filter(|uv| !uv.is_finite()) {
            *uv = Vec2::ZERO;
        }
        for normal in &mut self.normals {
            *normal = normal.normalize_or(Vec3::Y);
        }
        Ok(self)
    }
}

/// For each vertex, how many of those before it are used.
fn ranks(used: &[bool]) -> Vec<u32> {
    used.iter().scan(0, |next, &is_used| Some(std::mem::replace(next, *next + u32::from(is_used)))).collect()
}

fn keep<T>(values: &mut Vec<T>, used: &[bool]) {
    let mut used = used.iter();
    values.retain(|_| used.next() == Some(&true));
}
