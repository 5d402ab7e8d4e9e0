//! Occlusion culling: rasterises depth in horizontal bands, in parallel, to find the potentially visible triangles.
//!
//! The meshes that are large in the picture go first. Each other mesh is then tested as a box, which settles most of a building's
//! furniture, and only those that may show are rasterised.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::{Mat4, Vec4};
use rayon::prelude::*;

use super::triangle::{Corners, Extent, Grid};
use crate::scene::{Bounds, Mesh};

/// Vertices or triangles in one piece of work.
const CHUNK: usize = 4096;
/// Rows of cells in a band, whose depths then stay in a core's cache.
const BAND: u32 = 24;
/// An occluder goes first if its box has this many times the pixels of the median one.
const LARGE: usize = 16;

/// A triangle list with its transform.
pub struct PlacedMesh<'a> {
    /// `None` if it is culled only as a whole.
    pub mesh: Option<&'a Mesh>,
    pub bounds: Bounds,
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
        let (mut open, mut count) = (vec![(0, 0..0); triangles.len()], 0);
        let judge = |(number, triangle): (usize, &[u32; 3])| {
            let verdict = corners(points, triangle).judge(grid, culled);
            open[count] = (number as u16, (verdict.rows.start / BAND) as u16..verdict.rows.end.div_ceil(BAND) as u16);
            count += usize::from(verdict.open);
            AtomicBool::new(verdict.doubtful)
        };
        let is_visible = triangles.iter().enumerate().map(judge).collect();
        open.truncate(count);
        let mut chunk = Self { placed, points, triangles, is_visible, open, bands: 0..0 };
        let bands = || chunk.open.iter().map(|(_, bands)| bands);
        chunk.bands = bands().map(|it| it.start).min().unwrap_or(0)..bands().map(|it| it.end).max().unwrap_or(0);
        chunk
    }
}

#[inline(always)]
fn corners(points: &[Vec4], &[a, b, c]: &[u32; 3]) -> Corners {
    Corners([points[a as usize], points[b as usize], points[c as usize]])
}

/// The triangles that may show.
pub struct Visible {
    pub indices: Vec<[u32; 3]>,
    /// For each mesh, its part of `indices`, in its own order. `None` stands for all of its own.
    pub ranges: Vec<Option<Range<u32>>>,
}

/// For each band, the depth that its cells are certainly covered at. It is empty until something is drawn there.
type Depths = [Vec<Vec4>];

pub fn visible(grid: &Grid, meshes: &[PlacedMesh]) -> Visible {
    let extent = |it: &PlacedMesh| Extent::new(grid, it.bounds.corners().map(grid.projector(it.to_clip, it.reach)));
    let extents: Vec<_> = meshes.iter().map(extent).collect();
    let mut sizes = Vec::from_iter(extents.iter().flatten().map(Extent::cells));
    sizes.sort_unstable();
    let large = LARGE * sizes.get(sizes.len() / 2).unwrap_or(&0);
    let is_early =
        |&index: &usize| meshes[index].hides && extents[index].as_ref().is_none_or(|extent| extent.cells() >= large);
    let (early, mut late): (Vec<_>, Vec<_>) = (0..meshes.len()).partition(is_early);
    let mut visible = Visible { indices: Vec::new(), ranges: vec![Some(0..0); meshes.len()] };
    let mut depths = vec![Vec::new(); grid.cells.y.div_ceil(BAND) as usize];
    visible.add(grid, meshes, &early, &mut depths, !late.is_empty());
    late.retain(|&index| extents[index].as_ref().is_none_or(|extent| may_show(grid, extent, &depths)));
    late.iter().for_each(|&index| visible.ranges[index] = None);
    visible.add(grid, meshes, &late, &mut depths, false);
    visible
}

fn may_show(grid: &Grid, Extent { columns, rows, nearest }: &Extent, depths: &Depths) -> bool {
    rows.clone().any(|row| {
        let start = row % BAND * grid.cells.x;
        let cells = depths[(row / BAND) as usize].get((start + columns.start) as usize..(start + columns.end) as usize);
        cells.is_none_or(|cells| cells.iter().any(|known| known.cmpge(Vec4::splat(*nearest)).any()))
    })
}

impl Visible {
    /// Rasterises the `chosen` meshes over `depths`, which are freed unless it `keeps_depths`.
    fn add(&mut self, grid: &Grid, meshes: &[PlacedMesh], chosen: &[usize], depths: &mut Depths, keeps_depths: bool) {
        let chosen = Vec::from_iter(chosen.iter().filter_map(|&index| Some((index, meshes[index].mesh?))));
        if chosen.is_empty() {
            return;
        }
        let project = |&(index, mesh): &(usize, &Mesh)| {
            let project = grid.projector(meshes[index].to_clip, meshes[index].reach);
            mesh.positions.par_iter().with_min_len(CHUNK).map(|&position| project(position)).collect()
        };
        let points: Vec<Vec<Vec4>> = chosen.par_iter().map(project).collect();
        let pieces = chosen.iter().zip(&points).flat_map(|(&(index, mesh), points)| {
            mesh.indices.as_chunks().0.chunks(CHUNK).map(move |triangles| (index, &points[..], triangles))
        });
        let chunk = |(index, points, triangles): (usize, _, _)| {
            Chunk::new(grid, index, meshes[index].culled, points, triangles)
        };
        let chunks: Vec<_> = pieces.collect::<Vec<_>>().into_par_iter().map(chunk).collect();

        depths.par_iter_mut().enumerate().with_max_len(1).for_each(|(band, depths)| {
            let (rows, band, mut fronts) = (band as u32 * BAND..(band as u32 + 1) * BAND, band as u16, Vec::new());
            for chunk in chunks.iter().filter(|chunk| chunk.bands.contains(&band)) {
                depths.resize((BAND * grid.cells.x) as usize, Vec4::INFINITY);
                let hides = meshes[chunk.placed].hides;
                for &(number, _) in chunk.open.iter().filter(|(_, bands)| bands.contains(&band)) {
                    let triangle = corners(chunk.points, &chunk.triangles[usize::from(number)]).within(grid, &rows);
                    if !hides || triangle.hide(grid, depths) {
                        fronts.push((triangle, &chunk.is_visible[usize::from(number)]));
                    }
                }
            }
            for (triangle, is_visible) in &fronts {
                if triangle.shows(grid, depths) {
                    is_visible.store(true, Relaxed);
                }
            }
            if !keeps_depths {
                *depths = Vec::new();
            }
        });

        for chunks in chunks.chunk_by(|a, b| a.placed == b.placed) {
            let start = self.indices.len();
            for chunk in chunks {
                let mut end = self.indices.len();
                self.indices.extend_from_slice(chunk.triangles);
                // Without a branch, which could not be predicted.
                for (triangle, is_visible) in chunk.triangles.iter().zip(&chunk.is_visible) {
                    self.indices[end] = *triangle;
                    end += usize::from(is_visible.load(Relaxed));
                }
                self.indices.truncate(end);
            }
            self.ranges[chunks[0].placed] = Some(3 * start as u32..3 * self.indices.len() as u32);
        }
    }
}
