//! How two pictures differ, and whether that is too much.
//!
//! Errors are in levels of the stored 8-bit values. The gate looks at those, and FLIP says how visible they are.
//! [`AcrossDrivers`] is the gate for pictures that different drivers drew.
//!
//! ```
//! use slicelight::compare::{Comparison, Tolerance};
//!
//! let grey = |level| image::RgbaImage::from_pixel(16, 16, [level, level, level, 255].into());
//! assert!(Comparison::of(&grey(100), &grey(101))?.faults(Tolerance::default()).is_empty());
//! assert_eq!(Comparison::of(&grey(100), &grey(103))?.largest.error, 3);
//! # Ok::<(), slicelight::diag::Diagnostic>(())
//! ```

mod drivers;
mod flip;
mod grid;
mod maps;
mod soft_spots;
mod tolerance;
mod verdict;

use std::path::Path;

use image::RgbaImage;
use rayon::prelude::*;
use serde::Serialize;

pub use self::drivers::AcrossDrivers;
pub use self::flip::Flip;
pub use self::maps::{difference, heat_map};
pub use self::tolerance::Tolerance;
pub use self::verdict::{OtherAdapter, Verdict};
use crate::codecs::picture;
use crate::diag::{Diagnostic, Result};

/// The side of the square over which the local error is averaged.
const WINDOW: usize = 8;
/// The rows that one thread measures at a time.
const BAND: usize = 64;

/// The first pixel at which a channel, alpha included, differs most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Largest {
    pub error: u8,
    pub x: u32,
    pub y: u32,
    pub a: [u8; 4],
    pub b: [u8; 4],
}

/// The measures of two pictures of one size.
///
/// A pixel's excess is the largest error of its red, green and blue, less one level for rounding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    /// The mean excess.
    pub global: f64,
    /// The mean excess in the worst square of 8x8 pixels.
    pub local: f64,
    /// That square's top left corner.
    pub local_at: [u32; 2],
    /// The largest error in alpha.
    pub alpha: u8,
    pub largest: Largest,
    /// Of red, green and blue, in decibels; infinite if they are equal.
    pub psnr: f64,
}

/// What one band of rows adds to a [`Comparison`].
#[derive(Default)]
struct Sums {
    excess: u64,
    squares: u64,
    alpha: u8,
    /// The worst window's sum and the largest error, each with its column and row.
    window: (u32, [u32; 2]),
    largest: (u8, [u32; 2]),
}

impl Comparison {
    /// Fails if the sizes differ.
    pub fn of(a: &RgbaImage, b: &RgbaImage) -> Result<Self> {
        let ((width, height), (other_width, other_height)) = (a.dimensions(), b.dimensions());
        if a.dimensions() != b.dimensions() {
            return Err(Diagnostic::error(format!(
                "the sizes differ: {width}x{height} and {other_width}x{other_height}"
            )));
        }
        if a.is_empty() {
            return Err(Diagnostic::error("the pictures have no pixels"));
        }
        let window = [width, height].map(|side| WINDOW.min(side as usize));
        let bands: Vec<_> =
            (0..height as usize).into_par_iter().step_by(BAND).map(|top| measure(a, b, top, window)).collect();
        let total = bands.into_iter().fold(Sums::default(), |all, band| Sums {
            excess: all.excess + band.excess,
            squares: all.squares + band.squares,
            alpha: all.alpha.max(band.alpha),
            window: if band.window.0 > all.window.0 { band.window } else { all.window },
            largest: if band.largest.0 > all.largest.0 { band.largest } else { all.largest },
        });
        let (pixels, (error, [x, y])) = (f64::from(width) * f64::from(height), total.largest);
        Ok(Self {
            global: total.excess as f64 / pixels,
            local: f64::from(total.window.0) / (window[0] * window[1]) as f64,
            local_at: total.window.1,
            alpha: total.alpha,
            largest: Largest { error, x, y, a: a.get_pixel(x, y).0, b: b.get_pixel(x, y).0 },
            psnr: 10.0 * (255.0 * 255.0 * 3.0 * pixels / total.squares as f64).log10(),
        })
    }

    /// A message for each limit that is exceeded.
    pub fn faults(&self, tolerance: Tolerance) -> Vec<String> {
        let [x, y] = self.local_at;
        let measures = [
            (self.global, format!("global error {:.3}", self.global)),
            (self.local, format!("local error {:.2} at {x},{y}", self.local)),
            (f64::from(self.alpha), format!("alpha error {}", self.alpha)),
        ];
        let broken = measures.into_iter().zip(tolerance.limits()).filter(|((found, _), limit)| found > limit);
        broken.map(|((_, what), limit)| format!("{what} is over {limit}")).collect()
    }
}

/// Measures the pixels of the band that starts at row `top`, and the windows whose first row is in it.
fn measure(a: &RgbaImage, b: &RgbaImage, top: usize, [across, down]: [usize; 2]) -> Sums {
    let (width, end) = (a.width() as usize, (top + BAND + down - 1).min(a.height() as usize));
    let [a, b] = [a, b].map(|image| &image.as_chunks::<4>().0[top * width..end * width]);
    let mut sums = Sums::default();
    if a == b {
        return sums;
    }
    // The excess of the last `down` rows, and its sum in each column.
    let (mut recent, mut columns) = (vec![0_u8; width * down], vec![0_u32; width]);
    for (row, (a, b)) in a.chunks_exact(width).zip(b.chunks_exact(width)).enumerate() {
        let oldest = &mut recent[row % down * width..][..width];
        for (x, ((a, b), (old, column))) in a.iter().zip(b).zip(oldest.iter_mut().zip(&mut columns)).enumerate() {
            let [red, green, blue, alpha] = [0, 1, 2, 3].map(|channel| a[channel].abs_diff(b[channel]));
            let color = red.max(green).max(blue);
            let excess = color.saturating_sub(1);
            *column = *column + u32::from(excess) - u32::from(std::mem::replace(old, excess));
            if row < BAND {
                sums.excess += u64::from(excess);
                sums.squares += u64::from(red).pow(2) + u64::from(green).pow(2) + u64::from(blue).pow(2);
                sums.alpha = sums.alpha.max(alpha);
                if color.max(alpha) > sums.largest.0 {
                    sums.largest = (color.max(alpha), [x as u32, (top + row) as u32]);
                }
            }
        }
        let Some(first_row) = (row + 1).checked_sub(down) else { continue };
        let mut sum: u32 = columns[..across - 1].iter().sum();
        for (x, (leaving, entering)) in columns.iter().zip(&columns[across - 1..]).enumerate() {
            sum += entering;
            if sum > sums.window.0 {
                sums.window = (sum, [x as u32, (top + first_row) as u32]);
            }
            sum -= leaving;
        }
    }
    sums
}

/// Reads a picture to compare. An animation is refused, since only its first frame would be looked at.
pub fn decode(path: &Path, bytes: &[u8]) -> Result<RgbaImage> {
    let header = png::Decoder::new(std::io::Cursor::new(bytes)).read_info();
    if header.is_ok_and(|png| png.info().animation_control.is_some_and(|animation| animation.num_frames > 1)) {
        return Err(Diagnostic::error("an animation cannot be compared").in_file(path).help("compare numbered frames"));
    }
    picture::decode(path, bytes)
}

/// The adapter that drew a capture, if `bytes` are a PNG that records one.
pub fn recorded_adapter(bytes: &[u8]) -> Option<String> {
    let png = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().ok()?;
    let chunk = png.info().utf8_text.iter().find(|chunk| chunk.keyword == picture::RECORD_KEYWORD)?;
    let record: serde_json::Value = serde_json::from_str(&chunk.get_text().ok()?).ok()?;
    record["adapter"].as_str().map(String::from)
}
