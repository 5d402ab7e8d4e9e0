//! Conservative rasterisation of one triangle's coverage and depth.
//!
//! Each device snaps vertices differently, so each vertex carries its *slack*: a bound on its distance from the
//! device's position. A triangle occludes only the samples that are further inside it than that, and may be visible at
//! any sample within that distance.

use std::ops::Range;

use glam::{BVec4A, IVec4, Mat4, UVec2, Vec2, Vec3, Vec3A, Vec4, Vec4Swizzles, vec2, vec4};

/// Devices snap vertices to 1/256 of a pixel or finer, and do so again after clipping.
const SNAP: f32 = 1.0 / 192.0;
/// A bound on the relative rounding error of two matrix products.
const ROUNDING: f32 = 4e-7;
/// Adding this rounds a float to an integer, which is then in the low mantissa bits. A cast is several times slower.
const ROUNDER: f32 = (3 << 22) as f32;
/// Depths that are this close may compare either way.
const DEPTH_TIE: f32 = 1e-6;

/// A target's samples in cells of 4, for SIMD: 2x2 pixels, or one multisampled pixel. Positions are in cells, from the
/// top left.
#[derive(Clone, Copy)]
pub struct Grid {
    pub cells: UVec2,
    /// The target's size, twice. It may end halfway through a cell.
    extent: Vec4,
    /// The number of distinct sample positions along each axis of a cell, and their spacing.
    places: f32,
    pitch: f32,
    /// A bias that makes rounding take a bounding box's minimum down and its maximum up, in multiples of the pitch.
    outwards: Vec4,
    offsets: [Vec4; 2],
    /// The snapping of vertices, in cells.
    snap: f32,
    /// The focal length, in cells.
    focal: f32,
    /// In an orthographic view, the depth of one unit of distance.
    depth_per_unit: Option<f32>,
}

impl Grid {
    pub fn new(size: UVec2, samples: u32, projection: Mat4) -> Self {
        let (side, places, offsets) = match samples {
            1 => (2, 2.0, [vec4(0.25, 0.75, 0.25, 0.75), vec4(0.25, 0.25, 0.75, 0.75)]),
            _ => (1, 4.0, [vec4(0.375, 0.875, 0.125, 0.625), vec4(0.125, 0.375, 0.625, 0.875)]),
        };
        let extent = size.as_vec2() / side as f32;
        let focal = 0.5 * (extent * vec2(projection.x_axis.x, projection.y_axis.y)).max_element();
        Self {
            cells: extent.ceil().as_uvec2(),
            extent: vec4(extent.x, extent.y, extent.x, extent.y),
            places,
            pitch: 1.0 / places,
            outwards: vec4(-1.0, -1.0, 1.0, 1.0) * (0.5 - 0.5 / places),
            offsets,
            snap: SNAP / side as f32,
            focal,
            depth_per_unit: (projection.w_axis.w != 0.0).then_some(projection.z_axis.z.abs()),
        }
    }

    /// A bound on the error of the `depth` of a point with `slack`.
    #[inline]
    fn depth_rounding(&self, depth: f32, slack: f32) -> f32 {
        DEPTH_TIE + self.depth_per_unit.unwrap_or(1.0 - depth) * slack / self.focal
    }

    /// Turns a mesh's points into x, y, depth and slack. No coordinate on the way to `to_clip` is larger than `reach`.
    ///
    /// A point on the camera's side of the near plane has infinite slack.
    pub fn projector(&self, to_clip: Mat4, reach: f32) -> impl Fn(Vec3) -> Vec4 + Sync {
        let Vec2 { x, y } = 0.5 * self.extent.xy();
        let (scale, offset) = (vec4(x, -y, 1.0, 0.0), vec4(x, y, 0.0, self.snap));
        let rounding = Vec4::W * (ROUNDING * reach * (self.focal + x.max(y)));
        move |point| {
            let clip = to_clip * point.extend(1.0);
            if clip.z > 0.0 && clip.w > 0.0 { (clip * scale + rounding) / clip.w + offset } else { Vec4::INFINITY }
        }
    }
}

/// The cells that a box may touch, and a depth that all in it lies behind.
pub struct Extent {
    pub columns: Range<u32>,
    pub rows: Range<u32>,
    pub nearest: f32,
}

impl Extent {
    /// `None` if one of the projected `corners` is on the camera's side of the near plane.
    pub fn new(grid: &Grid, corners: [Vec4; 8]) -> Option<Self> {
        let (least, most) = (corners.into_iter().reduce(Vec4::min)?, corners.into_iter().reduce(Vec4::max)?);
        let cell = |at: Vec2| at.as_uvec2().min(grid.cells);
        let (start, end) = (cell(least.xy() - most.w), cell(most.xy() + most.w + 1.0));
        let nearest = least.z - grid.depth_rounding(least.z, most.w);
        corners.iter().all(|it| it.is_finite()).then_some(Self {
            columns: start.x..end.x,
            rows: start.y..end.y,
            nearest,
        })
    }

    pub fn cells(&self) -> usize {
        self.columns.len() * self.rows.len()
    }
}

/// The result of the early tests on a triangle. It uses flags because a `match` would be mispredicted half of the time.
#[derive(Default)]
pub struct Verdict {
    /// It crosses the near plane, or is too thin to tell which way it faces.
    pub doubtful: bool,
    /// It is not culled yet, and may cover samples in `rows` of cells.
    pub open: bool,
    pub rows: Range<u32>,
}

/// Three projected vertices.
pub struct Corners(pub [Vec4; 3]);

impl Corners {
    fn slack(&self) -> f32 {
        self.0[0].max(self.0[1]).max(self.0[2]).w
    }

    /// The first and end column and row of the cells that have a sample in its bounding box, and whether there are any.
    #[inline]
    fn cells(&self, grid: &Grid) -> (IVec4, bool) {
        let [a, b, c] = self.0;
        let (least, most) = (a.min(b).min(c), a.max(b).max(c));
        let edges = vec4(least.x, least.y, most.x, most.y) + most.wwww() * vec4(-1.0, -1.0, 1.0, 1.0);
        let samples_before = edges.max(Vec4::ZERO).min(grid.extent) * grid.places + ROUNDER;
        let has_samples = samples_before.cmplt(samples_before.zwzw()).bitmask() == 0b11;
        let cells = (samples_before - ROUNDER) * grid.pitch + grid.outwards + ROUNDER;
        (IVec4::from(cells.to_array().map(|cell| cell.to_bits() as i32 - ROUNDER.to_bits() as i32)), has_samples)
    }

    /// The vertices' x and y, the edge vectors, and twice the signed area, which is positive if clockwise.
    #[inline]
    fn outline(&self) -> ([Vec3A; 2], [Vec3A; 2], f32) {
        let [a, b, c] = self.0;
        let at = [Vec3A::new(a.x, b.x, c.x), Vec3A::new(a.y, b.y, c.y)];
        let [across, down] = at.map(|at| glam::Vec3Swizzles::yzx(at) - at);
        (at, [across, down], across.x * down.y - down.x * across.y)
    }

    /// Runs the early tests. `culled` has the sign of the areas that face culling removes, or is zero.
    #[inline]
    pub fn judge(&self, grid: &Grid, culled: f32) -> Verdict {
        let slack = self.slack();
        if slack == f32::INFINITY {
            return Verdict { doubtful: self.0.iter().any(|corner| corner.w != slack), ..Verdict::default() };
        }
        let (_, [across, down], area) = self.outline();
        let doubt = slack * ((across.abs() + down.abs()).element_sum() + 8.0 * slack);
        if area * culled > doubt {
            return Verdict::default();
        }
        let ((cells, has_samples), is_clear) = (self.cells(grid), area.abs() > doubt);
        Verdict {
            doubtful: has_samples & !is_clear,
            open: has_samples & is_clear,
            rows: cells.y as u32..cells.w as u32,
        }
    }

    /// Sets up the edge functions of a triangle that passed the early tests, clipped to `rows`.
    #[inline]
    pub fn within(&self, grid: &Grid, rows: &Range<u32>) -> Triangle {
        let (cells, slack, [a, b, c]) = (self.cells(grid).0, self.slack(), self.0);
        let top = cells.y.max(rows.start as i32);
        let ([x, y], [across, down], area) = self.outline();
        let (x, y, inward) = (cells.x as f32 - x, top as f32 - y, area.signum());
        let (per_column, per_row) = (-inward * down, inward * across);
        // An edge function is largest at the opposite vertex, where it equals the area.
        let rises = Vec3A::new(c.z - a.z, 0.0, b.z - a.z) / area.abs();
        let [per_column, per_row] = [per_column, per_row].map(|step| step.extend(step.dot(rises)));
        let first = per_column * x.extend(x.x) + per_row * y.extend(y.x) + Vec4::W * a.z;
        let depth_rounding = grid.depth_rounding(a.z.min(b.z).min(c.z), slack);
        Triangle {
            first,
            per_column,
            per_row,
            margins: slack * (per_column.abs() + per_row.abs()) + Vec4::W * depth_rounding,
            start: (top as u32 - rows.start) * grid.cells.x + cells.x as u32,
            columns: (cells.z - cells.x) as u32,
            rows: (cells.w.min(rows.end as i32) - top) as u32,
        }
    }
}

/// Four linear functions over a bounding box of cells: three edge functions, positive inside, and depth.
pub struct Triangle {
    /// The functions' values at the top left of the box.
    first: Vec4,
    per_column: Vec4,
    per_row: Vec4,
    /// Each function's error bound against the device.
    margins: Vec4,
    /// The box's first cell, among those of its band.
    start: u32,
    columns: u32,
    rows: u32,
}

impl Triangle {
    /// Calls `visit` with the four functions at the samples of each cell that it may touch, until that returns true.
    #[inline(always)]
    fn walk(&self, grid: &Grid, depths: &mut [Vec4], mut visit: impl FnMut([Vec4; 4], &mut Vec4) -> bool) -> bool {
        let lanes = |all: Vec4| [all.xxxx(), all.yyyy(), all.zzzz(), all.wwww()];
        let (first, across, down) = (lanes(self.first), lanes(self.per_column), lanes(self.per_row));
        let first = [0, 1, 2, 3].map(|i| first[i] + across[i] * grid.offsets[0] + down[i] * grid.offsets[1]);
        for row in 0..self.rows {
            let columns = if self.columns > 6 { self.span(row) } else { 0..self.columns as usize };
            let left = [0, 1, 2, 3].map(|i| first[i] + down[i] * row as f32);
            let mut column = Vec4::splat(columns.start as i32 as f32);
            let cells = &mut depths[(self.start + row * grid.cells.x) as usize..];
            for depth in &mut cells[columns] {
                if visit([0, 1, 2, 3].map(|i| left[i] + across[i] * column), depth) {
                    return true;
                }
                column += 1.0;
            }
        }
        false
    }

    /// The columns that a row of a wide triangle may touch.
    #[inline]
    fn span(&self, row: u32) -> Range<usize> {
        let most = self.first + self.per_row * row as f32 + self.per_row.max(Vec4::ZERO) + self.margins;
        let (step, end) = (Vec3A::from_vec4(self.per_column), self.columns as f32);
        let crossings = -Vec3A::from_vec4(most) / step;
        let from = Vec3A::select(step.cmpgt(Vec3A::ZERO), crossings, Vec3A::ZERO).max_element().clamp(0.0, end);
        let to = Vec3A::select(step.cmplt(Vec3A::ZERO), crossings + 1.0, Vec3A::splat(end)).min_element();
        from as usize..to.clamp(from, end) as usize
    }

    #[inline(always)]
    fn shows_on(&self, [a, b, c, depth]: [Vec4; 4], known: Vec4) -> BVec4A {
        let margins = self.margins;
        let inside = (a + margins.xxxx()).min(b + margins.yyyy()).min(c + margins.zzzz());
        inside.min(known - depth + margins.wwww()).cmpge(Vec4::ZERO)
    }

    /// Writes its depth where it certainly covers a sample. Returns whether it may pass the test against the earlier
    /// `depths`.
    #[inline]
    pub fn hide(&self, grid: &Grid, depths: &mut [Vec4]) -> bool {
        let (margins, mut shows) = (self.margins, BVec4A::FALSE);
        self.walk(grid, depths, |[a, b, c, depth], known| {
            shows |= self.shows_on([a, b, c, depth], *known);
            let inside = (a - margins.xxxx()).min(b - margins.yyyy()).min(c - margins.zzzz()).cmpgt(Vec4::ZERO);
            *known = Vec4::select(inside, known.min(depth + margins.wwww()), *known);
            false
        });
        shows.any()
    }

    /// Whether it may pass the depth test against `depths` at any sample.
    #[inline]
    pub fn shows(&self, grid: &Grid, depths: &mut [Vec4]) -> bool {
        self.walk(grid, depths, |values, known| self.shows_on(values, *known).any())
    }
}
