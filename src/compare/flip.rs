//! FLIP for pictures of low dynamic range: Andersson and others, "FLIP: A Difference Evaluator for Alternating
//! Images" (2020). Stored values are taken as sRGB, and alpha plays no part.
//!
//! Every filter is separable, and the picture is cut into tiles whose planes stay in the cache. The loops over a
//! row have no calls or branches, so that they compile to vector instructions.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, PI};
use std::sync::LazyLock;

use image::RgbaImage;
use rayon::prelude::*;

/// The standard viewer: 0.7 m from a 4K screen that is 0.7 m wide.
const PIXELS_PER_DEGREE: f32 = 3840.0 * PI / 180.0;
/// The radius of the widest filter in pixels, for that viewer.
const MARGIN: usize = 10;
const TILE_WIDTH: usize = 128;
const TILE_HEIGHT: usize = 96;

/// The matrix from linear sRGB to XYZ, normalised by the white point.
const TO_XYZ: [[f32; 3]; 3] = [
    [0.433_895_4, 0.376_242_4, 0.189_862_2],
    [0.212_636_8, 0.715_183, 0.072_180_2],
    [0.017_752_4, 0.109_465_6, 0.872_781_9],
];

/// One row of a tile.
type Row = [f32; TILE_WIDTH];

/// The FLIP error between two pictures, from 0 to 1.
pub struct Flip {
    pub mean: f64,
    pub max: f64,
    /// The error of each pixel, scaled to 255.
    pub levels: Vec<u8>,
}

impl Flip {
    /// The pictures must have the same size.
    pub fn of(a: &RgbaImage, b: &RgbaImage) -> Self {
        let width = a.width() as usize;
        let mut levels = vec![0; a.len() / 4];
        let bands = levels.par_chunks_mut((width * TILE_HEIGHT).max(1)).enumerate().map(|(band, levels)| {
            let (mut sum, mut max, mut planes) = (0.0, 0.0_f32, [Planes::default(), Planes::default()]);
            for left in (0..width).step_by(TILE_WIDTH) {
                let tile = Tile { left, top: band * TILE_HEIGHT, rows: levels.len() / width };
                if tile.surroundings(a).eq(tile.surroundings(b)) {
                    continue;
                }
                planes[0].fill(a, tile);
                planes[1].fill(b, tile);
                for (y, levels) in levels.chunks_exact_mut(width).enumerate() {
                    let errors = errors(&planes[0].seen(y), &planes[1].seen(y));
                    for (level, &error) in levels[left..].iter_mut().zip(&errors) {
                        (*level, sum, max) = ((255.0 * error + 0.5) as u8, sum + f64::from(error), max.max(error));
                    }
                }
            }
            (sum, max)
        });
        // Summed in order, so that the number of threads does not change the result.
        let bands: Vec<(f64, f32)> = bands.collect();
        let mean = bands.iter().map(|band| band.0).sum::<f64>() / levels.len().max(1) as f64;
        Self { mean, max: bands.iter().map(|band| band.1).fold(0.0, f32::max).into(), levels }
    }
}

#[derive(Clone, Copy)]
struct Tile {
    left: usize,
    top: usize,
    rows: usize,
}

impl Tile {
    /// The pixels of each row that the filters read. Rows past the picture's edge repeat the last.
    fn surroundings(self, image: &RgbaImage) -> impl Iterator<Item = &[[u8; 4]]> {
        let (width, height) = (image.width() as usize, image.height() as usize);
        let columns = self.left.saturating_sub(MARGIN)..(self.left + TILE_WIDTH + MARGIN).min(width);
        (self.top..self.top + self.rows + 2 * MARGIN).map(move |y| {
            &image.as_chunks::<4>().0[y.saturating_sub(MARGIN).min(height - 1) * width..][columns.clone()]
        })
    }
}

/// Half of a symmetric or antisymmetric kernel, from its centre. The other half is this times `mirror`.
struct Kernel {
    weights: Vec<f32>,
    mirror: f32,
}

impl Kernel {
    /// Scales the positive weights to sum to 1, and the negative ones to -1.
    fn new(reach: usize, mirror: f32, weight: impl Fn(f32) -> f32) -> Self {
        let side = || (0..=reach).map(|x| weight(x as f32));
        let total = |sign: f32| {
            side().chain(side().skip(1).map(|weight| mirror * weight)).map(|w| (sign * w).max(0.0)).sum::<f32>()
        };
        let mut weights: Vec<_> = side().map(|weight| weight / total(weight.signum())).collect();
        while weights.pop_if(|weight| weight.abs() < 1e-7).is_some() {}
        Self { weights, mirror }
    }

    /// Convolves at `MARGIN` steps into `plane`. The step is 1 for the horizontal pass, and the row length for the
    /// vertical one.
    fn apply(&self, plane: &[f32], step: usize) -> Row {
        let at = |steps: usize| &plane[steps * step..][..TILE_WIDTH];
        let mut sums = [0.0; TILE_WIDTH];
        sums.iter_mut().zip(at(MARGIN)).for_each(|(sum, centre)| *sum = self.weights[0] * centre);
        for (distance, &weight) in self.weights.iter().enumerate().skip(1) {
            let pairs = sums.iter_mut().zip(at(MARGIN + distance).iter().zip(at(MARGIN - distance)));
            if self.mirror > 0.0 {
                pairs.for_each(|(sum, (after, before))| *sum += weight * (after + before));
            } else {
                pairs.for_each(|(sum, (after, before))| *sum += weight * (after - before));
            }
        }
        sums
    }
}

struct Constants {
    linear: [f32; 256],
    to_rgb: [[f32; 3]; 3],
    /// The contrast sensitivity filters: luminance, red-green, and two Gaussians for blue-yellow.
    contrast: [Kernel; 4],
    /// The weight of the first blue-yellow Gaussian.
    wide_share: f32,
    /// A Gaussian, its first derivative (for edges) and its second derivative (for points).
    feature: [Kernel; 3],
    /// The distance from green to blue, the largest there is.
    furthest: f32,
}

static CONSTANTS: LazyLock<Constants> = LazyLock::new(|| {
    let sensitivity = |b: f32| move |x: f32| (-(PI * x / PIXELS_PER_DEGREE).powi(2) / b).exp();
    let volume = |a: f32, b: f32| {
        a * (PI / b).sqrt() * (0..=2 * MARGIN).map(|x| sensitivity(b)(x as f32 - MARGIN as f32)).sum::<f32>().powi(2)
    };
    let deviation = 0.5 * 0.082 * PIXELS_PER_DEGREE;
    let (reach, bell) = ((3.0 * deviation).ceil() as usize, |x: f32| (-0.5 * (x / deviation).powi(2)).exp());
    Constants {
        linear: std::array::from_fn(|level| crate::scene::srgb::decode(level as f32 / 255.0)),
        to_rgb: glam::Mat3::from_cols_array_2d(&TO_XYZ).inverse().to_cols_array_2d(),
        contrast: [0.0047, 0.0053, 0.04, 0.025].map(|b| Kernel::new(MARGIN, 1.0, sensitivity(b))),
        wide_share: volume(34.1, 0.04) / (volume(34.1, 0.04) + volume(13.5, 0.025)),
        feature: [
            Kernel::new(reach, 1.0, bell),
            Kernel::new(reach, -1.0, |x| x * bell(x)),
            Kernel::new(reach, 1.0, |x| ((x / deviation).powi(2) - 1.0) * bell(x)),
        ],
        furthest: distance(hunt_lab([0.0, 1.0, 0.0]), hunt_lab([0.0, 0.0, 1.0])),
    }
});

/// A tile and its margins, after each kernel's horizontal pass.
#[derive(Default)]
struct Planes {
    contrast: [Vec<f32>; 4],
    feature: [Vec<f32>; 3],
}

/// A row after both filter passes.
struct Seen {
    lab: [Row; 3],
    edges: Row,
    points: Row,
}

impl Planes {
    fn fill(&mut self, image: &RgbaImage, tile: Tile) {
        let constants = &*CONSTANTS;
        self.contrast.iter_mut().chain(&mut self.feature).for_each(Vec::clear);
        // The opponent space YyCxCz, without the scales and offsets that filtering leaves alone.
        let mut opponent = [[0.0; TILE_WIDTH + 2 * MARGIN]; 3];
        let outside = MARGIN.saturating_sub(tile.left);
        for pixels in tile.surroundings(image) {
            for column in 0..TILE_WIDTH + 2 * MARGIN {
                let pixel = pixels[column.saturating_sub(outside).min(pixels.len() - 1)];
                let linear = |channel: usize| constants.linear[usize::from(pixel[channel])];
                let [x, y, z] = transform(&TO_XYZ, [linear(0), linear(1), linear(2)]);
                (opponent[0][column], opponent[1][column], opponent[2][column]) = (y, x - y, y - z);
            }
            for (index, (plane, kernel)) in self.contrast.iter_mut().zip(&constants.contrast).enumerate() {
                plane.extend_from_slice(&kernel.apply(&opponent[index.min(2)], 1));
            }
            for (plane, kernel) in self.feature.iter_mut().zip(&constants.feature) {
                plane.extend_from_slice(&kernel.apply(&opponent[0], 1));
            }
        }
    }

    fn seen(&self, row: usize) -> Seen {
        let Constants { contrast, feature, to_rgb, wide_share, .. } = &*CONSTANTS;
        let down = |kernel: &Kernel, plane: &[f32]| kernel.apply(&plane[row * TILE_WIDTH..], TILE_WIDTH);
        let [y, cx, wide, narrow] = [0, 1, 2, 3].map(|index| down(&contrast[index], &self.contrast[index]));
        let [edge_x, edge_y, point_x, point_y] =
            [(0, 1), (1, 0), (0, 2), (2, 0)].map(|(kernel, plane)| down(&feature[kernel], &self.feature[plane]));
        let mut seen = Seen { lab: [[0.0; TILE_WIDTH]; 3], edges: [0.0; TILE_WIDTH], points: [0.0; TILE_WIDTH] };
        for x in 0..TILE_WIDTH {
            let cz = narrow[x] + wide_share * (wide[x] - narrow[x]);
            let [r, g, b] = transform(to_rgb, [cx[x] + y[x], y[x], y[x] - cz]);
            [seen.lab[0][x], seen.lab[1][x], seen.lab[2][x]] =
                hunt_lab([r.clamp(0.0, 1.0), g.clamp(0.0, 1.0), b.clamp(0.0, 1.0)]);
            seen.edges[x] = (edge_x[x] * edge_x[x] + edge_y[x] * edge_y[x]).sqrt();
            seen.points[x] = (point_x[x] * point_x[x] + point_y[x] * point_y[x]).sqrt();
        }
        seen
    }
}

fn errors(a: &Seen, b: &Seen) -> Row {
    let furthest = CONSTANTS.furthest;
    let knee = 0.4 * furthest;
    let mut errors = [0.0; TILE_WIDTH];
    for (x, error) in errors.iter_mut().enumerate() {
        let apart = distance([a.lab[0][x], a.lab[1][x], a.lab[2][x]], [b.lab[0][x], b.lab[1][x], b.lab[2][x]]);
        let color =
            if apart < knee { apart * (0.95 / knee) } else { 0.95 + (apart - knee) * (0.05 / (furthest - knee)) };
        let feature = (FRAC_1_SQRT_2 * (a.edges[x] - b.edges[x]).abs().max((a.points[x] - b.points[x]).abs())).sqrt();
        *error = power(color, 1.0 - feature);
    }
    errors
}

#[inline(always)]
fn transform(rows: &[[f32; 3]; 3], v: [f32; 3]) -> [f32; 3] {
    let dot = |row: [f32; 3]| row[0] * v[0] + row[1] * v[1] + row[2] * v[2];
    [dot(rows[0]), dot(rows[1]), dot(rows[2])]
}

/// CIELAB, with the colours of dark pixels weakened as the Hunt effect has it.
#[inline(always)]
fn hunt_lab(linear: [f32; 3]) -> [f32; 3] {
    let [x, y, z] = transform(&TO_XYZ, linear);
    let (x, y, z) = (lab_curve(x), lab_curve(y), lab_curve(z));
    let lightness = 116.0 * y - 16.0;
    [lightness, 5.0 * lightness * (x - y), 2.0 * lightness * (y - z)]
}

#[inline(always)]
fn lab_curve(share: f32) -> f32 {
    const TOE: f32 = 6.0 / 29.0;
    // A third of the exponent is a first guess at the cube root, which two steps of Halley's method make exact.
    let guess = f32::from_bits((709_921_077 + whole(share.to_bits() as i32 as f32 * (1.0 / 1536.0)) * 512) as u32);
    let step = |root: f32| {
        let cube = root * root * root;
        root * (cube + 2.0 * share) / (2.0 * cube + share)
    };
    let root = step(step(guess));
    if share > TOE * TOE * TOE { root } else { share * (1.0 / (3.0 * TOE * TOE)) + 4.0 / 29.0 }
}

/// The HyAB distance, compressed.
#[inline(always)]
fn distance(a: [f32; 3], b: [f32; 3]) -> f32 {
    power((a[0] - b[0]).abs() + ((a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2])).sqrt(), 0.7)
}

/// Rounds a number below 2^22 to the nearest integer. Unlike `round` and `as`, this is two vector instructions.
#[inline(always)]
fn whole(number: f32) -> i32 {
    const NO_FRACTION: f32 = 12_582_912.0;
    (number + NO_FRACTION).to_bits() as i32 - NO_FRACTION.to_bits() as i32
}

/// `powf` for an exponent from 0 to 1, to five digits.
#[inline(always)]
fn power(base: f32, exponent: f32) -> f32 {
    let octave = (base.to_bits() as i32 - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let near_one = f32::from_bits((base.to_bits() as i32 - (octave << 23)) as u32);
    let s = (near_one - 1.0) / (near_one + 1.0);
    let log = exponent * (octave as f32 + 2.0 * LOG2_E * s * (1.0 + s * s * (1.0 / 3.0 + s * s * 0.2)));
    let octave = whole(log);
    let t = (log - octave as f32) * LN_2;
    let series = 1.0 + t * (1.0 + t * (0.5 + t * (1.0 / 6.0 + t * (1.0 / 24.0 + t * (1.0 / 120.0)))));
    if base > 1e-30 { series * f32::from_bits(((octave + 127) << 23) as u32) } else { 0.0 }
}
