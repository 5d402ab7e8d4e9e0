//! A cube map with box-filtered mipmaps, from which Khronos's renderer takes its filtered importance samples.

use glam::{Vec2, Vec3, Vec4, vec2};
use rayon::prelude::*;

use super::Equirect;

/// Level `n` has faces of 2^n texels a side.
pub struct Cube(Vec<Vec<Vec4>>);

/// The direction of a place from -1 to 1 on a face.
fn direction(face: usize, at: Vec2) -> Vec3 {
    let mut direction = Vec3::splat(if face.is_multiple_of(2) { 1.0 } else { -1.0 });
    (direction[(face / 2 + 1) % 3], direction[(face / 2 + 2) % 3]) = at.into();
    direction
}

/// The reverse of [`direction`], but from 0 to 1.
fn place(direction: Vec3) -> (usize, Vec2) {
    let axis = direction.abs().max_position();
    let at = vec2(direction[(axis + 1) % 3], direction[(axis + 2) % 3]) / direction[axis].abs();
    (2 * axis + usize::from(direction[axis] < 0.0), 0.5 + 0.5 * at)
}

impl Cube {
    /// `side` is a power of 2.
    pub fn new(panorama: &Equirect, side: usize) -> Self {
        let texel = |index: usize| {
            let at = (vec2((index % side) as f32, (index / side % side) as f32) + 0.5) / side as f32;
            panorama.sample(direction(index / (side * side), 2.0 * at - 1.0))
        };
        let largest: Vec<_> = (0..6 * side * side).into_par_iter().with_min_len(8192).map(texel).collect();
        let halved = |level: &Vec<Vec4>| {
            let side = (level.len() / 6).isqrt();
            let row = |rows: &[Vec4]| {
                Vec::from_iter(
                    (0..side).step_by(2).map(|x| (rows[x] + rows[x + 1] + rows[side + x] + rows[side + x + 1]) / 4.0),
                )
            };
            (side > 1).then(|| level.chunks_exact(2 * side).flat_map(row).collect())
        };
        let mut levels: Vec<_> = std::iter::successors(Some(largest), halved).collect();
        levels.reverse();
        Self(levels)
    }

    /// Filters bilinearly, across the edges of faces too.
    pub fn sample(&self, level: usize, towards: Vec3) -> Vec4 {
        let (side, (face, at)) = (1_usize << level, place(towards));
        let texel = |texel: Vec2| {
            let at = 2.0 * (texel + 0.5) / side as f32 - 1.0;
            let (face, at) = place(direction(face, at.clamp(Vec2::splat(-1.001), Vec2::splat(1.001))));
            let [x, y] = (at * side as f32).to_array().map(|at| (at as usize).min(side - 1));
            self.0[level][(face * side + y) * side + x]
        };
        let at = at * side as f32 - 0.5;
        let (first, share) = (at.floor(), at - at.floor());
        let row = |first: Vec2| texel(first).lerp(texel(first + Vec2::X), share.x);
        row(first).lerp(row(first + Vec2::Y), share.y)
    }
}
