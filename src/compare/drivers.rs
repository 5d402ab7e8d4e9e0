//! The gate for two pictures from different drivers.
//!
//! Conforming drivers snap vertices to different grids, choose mip levels differently, and so also disagree on a few
//! texels of a shadow map. Those errors can be large, but they are scattered, have both signs, or fade out softly. A
//! real change is coherent, so this gate counts the pixels that change together and does not add up their errors.

use std::fmt;

use image::RgbaImage;
use serde::Serialize;

use super::grid::{Grid, SIGNIFICANT, sign};
use super::soft_spots;

/// The side of the square in which pixels are counted.
const WINDOW: usize = 12;
/// The least error that is plain to see in a small area.
const STRONG: i16 = 24;
/// The side of the squares in which motion is estimated.
const TILE: usize = 16;

/// The limits of the measures of the same names.
const MAX_SHIFTED: f64 = 0.55;
const MAX_CHANGED: f64 = 0.5;
const MAX_AREA: f64 = 40.0;
const MAX_BIAS: f64 = 0.03;
const MAX_MOTION: f64 = 0.05;

/// A measure's maximum, and its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Worst {
    pub value: f64,
    pub at: [u32; 2],
}

/// The measures of two pictures of one size from different drivers. Alpha is a channel like the others.
///
/// A pixel is an *outlier* if it lies outside the range of the 3x3 pixels around it in the other picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct AcrossDrivers {
    /// The worst 12x12 window's net share of pixels in which a channel moved by 3 or more levels in the same direction.
    pub shifted: Worst,
    /// The worst 12x12 window's share of pixels that are outliers by 3 or more levels.
    pub changed: Worst,
    /// The size in pixels of the largest connected region of outliers by 24 or more levels.
    pub area: Worst,
    /// As `shifted`, but in the whole picture and by 2 levels.
    pub bias: f64,
    /// The upper quartile of the estimated motion along the image gradient, in pixels.
    pub motion: f64,
}

impl AcrossDrivers {
    /// `None` if the sizes differ, or there are no pixels.
    pub fn of(a: &RgbaImage, b: &RgbaImage) -> Option<Self> {
        if a.dimensions() != b.dimensions() || a.is_empty() {
            return None;
        }
        let grid = Grid { width: a.width() as usize, height: a.height() as usize };
        let [a, b] = [a, b].map(|image| image.as_chunks::<4>().0);
        let mut found = Self { motion: motion(grid, a, b), ..Self::default() };
        let mut errors: Vec<_> = a.iter().zip(b).map(|(a, b)| error(*a, *b)).collect();
        for channel in 0..4 {
            let net: i64 = errors.iter().map(|error| i64::from(sign(error[channel], 2))).sum();
            found.bias = found.bias.max(net.abs() as f64 / errors.len() as f64);
        }

        soft_spots::clear(grid, a, &mut errors);
        let mut outliers = vec![0; errors.len()];
        #[allow(clippy::needless_range_loop, reason = "it indexes each pixel, and not `errors`")]
        for channel in 0..4 {
            found.shifted.raise(grid.worst_window(WINDOW, |at| sign(errors[at][channel], SIGNIFICANT)));
            for (at, outlier) in outliers.iter_mut().enumerate() {
                if errors[at][channel].abs() >= SIGNIFICANT {
                    let distance = outside(grid, a, b, at, channel).max(outside(grid, b, a, at, channel));
                    *outlier = distance.max(*outlier);
                }
            }
        }
        found.changed.raise(grid.worst_window(WINDOW, |at| i32::from(outliers[at] >= SIGNIFICANT)));
        let strong = outliers.iter().map(|&distance| i8::from(distance >= STRONG)).collect();
        grid.for_each_region(strong, |region| {
            if !is_sliver(grid, region) {
                found.area.raise((region.len() as f64, grid.position(region[0])));
            }
        });
        Some(found)
    }

    /// A message for each limit that is exceeded.
    pub fn faults(&self) -> Vec<String> {
        let Self { shifted, changed, area, bias, motion } = self;
        let percent = |share: f64| format!("{:.0}%", 100.0 * share);
        let mut faults = Vec::new();
        if shifted.value > MAX_SHIFTED {
            faults.push(format!("{} of the square at {shifted} shifted by 3 levels or more", percent(shifted.value)));
        }
        if changed.value > MAX_CHANGED {
            faults.push(format!("{} of the square at {changed} changed", percent(changed.value)));
        }
        if area.value > MAX_AREA {
            faults.push(format!("an area of {} pixels at {area} changed by 24 levels or more", area.value));
        }
        if *bias > MAX_BIAS {
            faults.push(format!("{} of the picture shifted by 2 levels or more", percent(*bias)));
        }
        if *motion > MAX_MOTION {
            faults.push("the picture moved".into());
        }
        faults
    }
}

impl Worst {
    fn raise(&mut self, (value, at): (f64, [u32; 2])) {
        if value > self.value {
            *self = Self { value, at };
        }
    }
}

/// Prints its position.
impl fmt::Display for Worst {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{},{}", self.at[0], self.at[1])
    }
}

/// `b` minus `a`, less the rounding error that un-premultiplying amplifies at low alpha.
fn error(a: [u8; 4], b: [u8; 4]) -> [i16; 4] {
    let alpha = i32::from(a[3].max(b[3]));
    std::array::from_fn(|channel| {
        let error = i16::from(b[channel]) - i16::from(a[channel]);
        let is_rounding = channel < 3 && alpha > 0 && i32::from(error.abs()) * alpha < 2 * 255;
        if is_rounding { 0 } else { error }
    })
}

/// How many levels a channel of `picture` is outside the range of its neighbourhood in `other`.
fn outside(grid: Grid, picture: &[[u8; 4]], other: &[[u8; 4]], at: usize, channel: usize) -> i16 {
    let (mut low, mut high) = (u8::MAX, 0);
    for near in grid.neighbourhood(at) {
        (low, high) = (low.min(other[near][channel]), high.max(other[near][channel]));
    }
    let level = picture[at][channel];
    low.saturating_sub(level).max(level.saturating_sub(high)).into()
}

/// Whether a region lies in 2 rows or 1 column. A wire, or a surface seen edge-on, can fall between samples as a whole.
fn is_sliver(grid: Grid, region: &[usize]) -> bool {
    let span = |axis: usize| {
        let places = region.iter().map(|&at| grid.position(at)[axis]);
        places.clone().max().unwrap_or(0) - places.min().unwrap_or(0) + 1
    };
    span(0) == 1 || span(1) <= 2
}

/// The upper quartile of the tiles' motion, each by least squares along the gradient (Lucas and Kanade). A sharper or
/// softer filter adds nothing to that, as its error is symmetric about an edge.
fn motion(grid: Grid, a: &[[u8; 4]], b: &[[u8; 4]]) -> f64 {
    /// The smallest sum of squared gradients, on each axis, for which motion is estimated.
    const DETAIL: f64 = 4000.0;
    const FEWEST_TILES: usize = 6;
    let columns = grid.width.div_ceil(TILE);
    // For each tile and axis, the sums of gradient times error, and of gradient squared.
    let mut tiles = vec![[[0_i64; 2]; 2]; columns * grid.height.div_ceil(TILE)];
    for y in 1..grid.height - 1 {
        for x in 1..grid.width - 1 {
            let (at, tile) = (y * grid.width + x, &mut tiles[y / TILE * columns + x / TILE]);
            for ([along, squares], step) in tile.iter_mut().zip([1, grid.width]) {
                for channel in 0..4 {
                    let both = |at: usize| i64::from(a[at][channel]) + i64::from(b[at][channel]);
                    // Four times the mean picture's gradient.
                    let gradient = both(at + step) - both(at - step);
                    *along += gradient * (i64::from(b[at][channel]) - i64::from(a[at][channel]));
                    *squares += gradient * gradient;
                }
            }
        }
    }
    // An edge along a row or a column can snap to the next pixel as a whole, so a tile needs detail in both directions.
    let mut motions = Vec::new();
    for tile in tiles.iter().filter(|tile| tile.iter().all(|&[_, squares]| squares as f64 / 16.0 >= DETAIL)) {
        let [[along_x, squares_x], [along_y, squares_y]] = tile.map(|sums| sums.map(|sum| sum as f64));
        motions.push(4.0 * along_x.hypot(along_y) / (squares_x + squares_y));
    }
    motions.sort_by(f64::total_cmp);
    if motions.len() < FEWEST_TILES {
        return 0.0;
    }
    // Snapping moves each edge a little, and only many tiles average that out.
    let uncertainty = 0.3 / (motions.len() as f64).sqrt();
    (motions[motions.len() * 3 / 4] - uncertainty).max(0.0)
}
