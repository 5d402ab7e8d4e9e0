//! Whether two pictures of one trial agree.
//!
//! Two right drivers differ wherever a shader magnifies rounding: at a threshold, in a hash, or where its language
//! defines no result. Those pixels are found by drawing the original again with a [`super::Perturbation`], and only the
//! others are held against the translation.

use image::{Rgba, RgbaImage};

use crate::compare::Largest;

/// A pixel that a perturbation moves by more levels than this is not judged.
const STEADY: u8 = 4;
/// Fewer pixels than this prove nothing.
const LEAST_PIXELS: usize = 16;
/// Rounding errs both ways, so it does not move a channel's mean over the drawn pixels by this many levels.
const MOST_DRIFT: usize = 24;

fn distance(a: &Rgba<u8>, b: &Rgba<u8>) -> u8 {
    (0..4).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap_or(0)
}

/// Counts of pixels.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Tally {
    /// Those that either side drew.
    pub drawn: usize,
    /// Those of them that the original does not hold steady.
    pub unsteady: usize,
    /// Those of the rest that differ by more than the tolerance.
    pub wrong: usize,
    /// The wrong one that differs most.
    #[serde(skip)]
    pub worst: Option<Largest>,
    /// The sum of the unsteady ones' signed errors, in the channel where it is largest.
    #[serde(skip)]
    drift: usize,
}

impl Tally {
    fn add_wrong(&mut self, count: usize, worst: Largest) {
        self.wrong += count;
        self.worst = self.worst.filter(|known| known.error >= worst.error).or(Some(worst));
    }

    /// With its wrong pixels put down to rounding.
    pub(super) fn excused(self) -> Self {
        Self { unsteady: self.unsteady + self.wrong, wrong: 0, worst: None, ..self }
    }

    /// Why pictures with no wrong pixel still prove nothing, if they do not.
    pub fn doubt(&self) -> Option<String> {
        match self.drawn {
            0 => Some("neither side drew anything".into()),
            drawn if drawn < LEAST_PIXELS => Some(format!("only {drawn} pixels were drawn")),
            drawn if self.drift > MOST_DRIFT * drawn => Some(format!(
                "the pictures differ by {} levels on average, where the original itself changes with rounding",
                self.drift / drawn
            )),
            drawn if 10 * (drawn - self.unsteady) < drawn => {
                Some("the pictures differ, but the original itself changes as much with rounding".into())
            }
            _ => None,
        }
    }
}

pub struct Gate<'a> {
    original: &'a RgbaImage,
    translation: &'a RgbaImage,
    background: Rgba<u8>,
    tolerance: u8,
    /// For each pixel, the most that a perturbation has moved it or a neighbour.
    spread: Vec<u8>,
}

impl<'a> Gate<'a> {
    pub fn new([original, translation]: [&'a RgbaImage; 2], background: Rgba<u8>, tolerance: u8) -> Self {
        Self { original, translation, background, tolerance, spread: vec![0; original.len() / 4] }
    }

    /// Takes note of the original as it is with a perturbation.
    pub fn allow_for(&mut self, wobbled: &RgbaImage) {
        let (width, height) = wobbled.dimensions();
        for (x, y, pixel) in wobbled.enumerate_pixels() {
            let moved = distance(pixel, self.original.get_pixel(x, y));
            for row in y.saturating_sub(1)..height.min(y + 2) {
                for column in x.saturating_sub(1)..width.min(x + 2) {
                    let spread = &mut self.spread[(row * width + column) as usize];
                    *spread = moved.max(*spread);
                }
            }
        }
    }

    /// Whether the wrong pixels are as few as rounding alone makes wrong, given the original with a further perturbation.
    pub fn is_noise(&self, control: &RgbaImage) -> bool {
        let (Tally { drawn, unsteady, wrong, .. }, by_chance) = (self.tally(), self.tally_of(control).wrong);
        // Where rounding flips many pixels, it flips a rare one that no perturbation does.
        20 * wrong < drawn && wrong <= 4 * by_chance || 10 * wrong <= unsteady && 1000 * wrong <= drawn
    }

    pub fn tally(&self) -> Tally {
        self.tally_of(self.translation)
    }

    fn tally_of(&self, other: &RgbaImage) -> Tally {
        // `far` counts the unsteady pixels that are wrong by far more than a perturbation moves them.
        let (mut tally, mut far, mut drift) = (Tally::default(), Tally::default(), [0_isize; 4]);
        for (((x, y, a), b), &spread) in self.original.enumerate_pixels().zip(other.pixels()).zip(&self.spread) {
            if *a == self.background && *b == self.background {
                continue;
            }
            tally.drawn += 1;
            let found = Largest { error: distance(a, b), x, y, a: a.0, b: b.0 };
            let excess = found.error.saturating_sub(self.tolerance);
            if excess > 0 && spread > STEADY {
                tally.unsteady += 1;
                (0..4).for_each(|channel| drift[channel] += isize::from(a[channel]) - isize::from(b[channel]));
                if excess / 4 > spread {
                    far.add_wrong(1, found);
                }
            } else if excess > spread {
                tally.add_wrong(1, found);
            }
        }
        tally.drift = drift.into_iter().map(isize::unsigned_abs).max().unwrap_or(0);
        if let Some(worst) = far.worst.filter(|_| far.wrong >= LEAST_PIXELS && 10 * far.wrong > 9 * tally.unsteady) {
            tally.unsteady -= far.wrong;
            tally.add_wrong(far.wrong, worst);
        }
        tally
    }
}
