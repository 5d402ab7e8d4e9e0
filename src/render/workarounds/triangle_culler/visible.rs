//! Occlusion culling: rasterises depth in horizontal bands, in parallel, to find the potentially visible triangles.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::{Mat4, Vec4};
use rayon::prelude::*;

use super::triangle::{Corners, Grid};
use crate::scene::Mesh;

/// Vertices or triangles in one piece of work.
const CHUNK: usize = 4096;
/// Rows of cells in a band, whose depths then stay in a core's cache.
const BAND: u32 = 24;

/// A triangle list with its transform.
pub struct PlacedMesh<'a> {
    pub mesh: &'a Mesh,
    pub to_clip: Mat4,
    /// A bound on the intermediate coordinates of the transform, for estimating rounding error.
    pub reach: f32,
    /// Face culling: 1 culls clockwise triangles, -1 counter-clockwise ones, and 0 none.
    pub culled: f32,
    /// Whether it is an occluder.
    pub hides: bool,
}

/// Some of a mesh's triangles.
struct Chunk<'a> {
    placed: usize,
    points: &'a [Vec4],
    triangles: &'a [[u32; 3]],
    is_visible: Vec<AtomicBool>,
    /// The triangles that passed the early tests, each with the bands that it overlaps.
    open: Vec<(u16, Range<u16>)>,
    bands: Range<u16>,
}

impl<'a> Chunk<'a> {
    fn new(grid: &Grid, placed: usize, culled: f32, points: &'a [Vec4], triangles: &'a [[u32; 3]]) -> Self {
        let (mut open, mut count) = ([const { (0, 0..0) }; CHUNK], 0);
        let judge = |(number, triangle): (usize, &[u32; 3])| {
            let verdict = corners(points, triangle).judge(grid, culled);
            open[count] = (number as u16, (verdict.rows.start / BAND) as u16..verdict.rows.end.div_ceil(BAND) as u16);
            count += usize::from(verdict.open);
            AtomicBool::new(verdict.doubtful)
        };
        let is_visible = triangles.iter().enumerate().map(judge).collect();
        let mut chunk = Self { placed, points, triangles, is_visible, open: open[..count].to_vec(), bands: 0..0 };
        let bands = || chunk.open.iter().map(|(_, bands)| bands);
        chunk.bands = bands().map(|it| it.start).min().unwrap_or(0)..bands().map(|it| it.end).max().unwrap_or(0);
        chunk
    }
}

#[inline(always)]
fn corners(points: &[Vec4], &[a, b, c]: &[u32; 3]) -> Corners {
    Corners([points[a as usize], points[b as usize], points[c as usize]])
}

/// The indices of the triangles that may show, in their order, and the number of those indices for each mesh.
pub fn visible(grid: &Grid, meshes: &[PlacedMesh]) -> (Vec<u32>, Vec<u32>) {
    let project = |placed: &PlacedMesh| {
        let project = grid.projector(placed.to_clip, placed.reach);
        placed.mesh.positions.par_iter().with_min_len(CHUNK).map(|&position| project(position)).collect()
    };
    let points: Vec<Vec<Vec4>> = meshes.par_iter().map(project).collect();
    let pieces = meshes.iter().enumerate().flat_map(|(index, placed)| {
        placed.mesh.indices.as_chunks().0.chunks(CHUNK).map(move |triangles| (index, triangles))
    });
    let chunk =
        |(placed, triangles): (usize, _)| Chunk::new(grid, placed, meshes[placed].culled, &points[placed], triangles);
    let chunks: Vec<_> = pieces.collect::<Vec<_>>().into_par_iter().map(chunk).collect();

    let bands = (0..grid.cells.y.div_ceil(BAND) as u16).into_par_iter().with_max_len(1);
    bands.for_each(|band| {
        let rows = u32::from(band) * BAND..u32::from(band + 1) * BAND;
        let (mut depths, mut fronts) = (Vec::new(), Vec::new());
        for chunk in chunks.iter().filter(|chunk| chunk.bands.contains(&band)) {
            depths.resize((BAND * grid.cells.x) as usize, Vec4::INFINITY);
            let hides = meshes[chunk.placed].hides;
            for &(number, _) in chunk.open.iter().filter(|(_, bands)| bands.contains(&band)) {
                let triangle = corners(chunk.points, &chunk.triangles[usize::from(number)]).within(grid, &rows);
                if !hides || triangle.hide(grid, &mut depths) {
                    fronts.push((triangle, &chunk.is_visible[usize::from(number)]));
                }
            }
        }
        for (triangle, is_visible) in &fronts {
            if triangle.shows(grid, &mut depths) {
                is_visible.store(true, Relaxed);
            }
        }
    });

    let (mut indices, mut counts) = (Vec::new(), vec![0; meshes.len()]);
    for chunk in &chunks {
        let start = indices.len();
        let mut end = start;
        indices.extend_from_slice(chunk.triangles);
        // Without a branch, which could not be predicted.
        for (triangle, is_visible) in chunk.triangles.iter().zip(&chunk.is_visible) {
            indices[end] = *triangle;
            end += usize::from(is_visible.load(Relaxed));
        }
        indices.truncate(end);
        counts[chunk.placed] += 3 * (end - start) as u32;
    }
    (indices.into_flattened(), counts)
}
