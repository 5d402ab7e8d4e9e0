//! Whether both sides of a trial agree in one output.
//!
//! Two right drivers differ wherever a shader magnifies rounding: at a threshold, in a hash, or where its language
//! defines no result. Those channels are found by drawing the original again with a [`super::Perturbation`]. The others
//! are held against the translation pixel by pixel, and these by their mean.

use glam::{UVec2, Vec4, Vec4Swizzles};

use super::output::{Name, Output};

/// A channel that a perturbation moves by more levels than this is not judged by itself.
const STEADY: f32 = 4.0;
/// Fewer pixels than this prove nothing.
pub(super) const LEAST_PIXELS: usize = 16;
/// Numbers beyond this have overflowed, or come from a division by zero.
pub(super) const LARGEST: f32 = 1e30;
/// The levels between a number and what is none.
const UNDEFINED: f32 = 1e4;
/// The most that the levels of a faint output are made finer by, and what those of depth are.
const MOST_GAIN: f32 = 16.0;
/// The side of the squares whose means are compared, beside the whole picture's.
const TILE: usize = 16;

/// The pixel that differs most.
#[derive(Clone, Copy, Debug)]
pub struct Worst {
    pub x: u32,
    pub y: u32,
    /// In levels.
    pub error: f32,
    pub original: Vec4,
    pub translation: Vec4,
}

/// Counts of pixels.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Tally {
    /// Those that either side drew.
    pub drawn: usize,
    /// Those of them that are not judged, since the original is no number there or does not hold steady.
    pub unsteady: usize,
    /// Those of the rest that differ by more than the tolerance.
    pub wrong: usize,
    #[serde(skip)]
    pub worst: Option<Worst>,
    /// The wrong ones whose value a neighbour in the original has, or lies between two of theirs.
    #[serde(skip)]
    on_edges: usize,
    /// The original's value, if it is the same wherever it drew.
    #[serde(skip)]
    pub flat: Option<Vec4>,
}

impl Tally {
    fn add_wrong(&mut self, count: usize, worst: Worst) {
        self.wrong += count;
        self.worst = self.worst.filter(|known| known.error >= worst.error).or(Some(worst));
    }

    /// With its wrong pixels put down to rounding.
    pub(super) fn excused(self) -> Self {
        Self { unsteady: self.unsteady + self.wrong, wrong: 0, worst: None, ..self }
    }

    /// With none of its pixels judged.
    pub(super) fn unjudged(self) -> Self {
        Self { unsteady: self.drawn, ..self.excused() }
    }

    /// Why an output with no wrong pixel still proves nothing, if it does not.
    pub fn doubt(&self) -> Option<String> {
        match self.drawn {
            0 => Some("neither side drew anything".into()),
            drawn if drawn < LEAST_PIXELS => Some(format!("only {drawn} pixels were drawn")),
            drawn if 2 * self.unsteady > drawn => Some(format!(
                "in {}% of the pixels the original is undefined, or changes with rounding",
                100 * self.unsteady / drawn
            )),
            _ => None,
        }
    }
}

pub(super) fn is_defined(value: Vec4) -> bool {
    value.abs().cmplt(Vec4::splat(LARGEST)).all()
}

/// A level is a 255th of 1; and beyond 1, of the number itself. What is undefined becomes NaN.
fn levels(values: &[Vec4], gain: Vec4) -> Vec<[f32; 4]> {
    let level = |value: f32| match value.abs() {
        ..=1.0 => value,
        size @ ..LARGEST => (1.0 + size.ln()).copysign(value),
        _ => f32::NAN,
    };
    values.iter().map(|value| (value.map(level) * gain * 255.0).to_array()).collect()
}

fn distance(a: f32, b: f32) -> f32 {
    match (a.is_nan(), b.is_nan()) {
        (true, true) => 0.0,
        (false, false) => (a - b).abs(),
        _ => UNDEFINED,
    }
}

/// The index of a pixel, and those of the eight around it.
fn around(at: usize, size: UVec2) -> impl Iterator<Item = usize> {
    let (width, height) = (size.x as usize, size.y as usize);
    let (x, y) = (at % width, at / width);
    let rows = y.saturating_sub(1)..height.min(y + 2);
    rows.flat_map(move |row| (x.saturating_sub(1)..width.min(x + 2)).map(move |column| row * width + column))
}

/// The errors of the unsteady pixels of a part of the picture, in one channel.
#[derive(Clone, Copy, Default)]
struct Drift {
    count: usize,
    sum: f32,
    squares: f32,
    /// The largest error, and its pixel.
    worst: (f32, usize),
}

pub struct Gate<'a> {
    pub original: &'a Output,
    pub translation: &'a Output,
    background: Vec4,
    tolerance: f32,
    gain: Vec4,
    /// The original's and the translation's.
    levels: [Vec<[f32; 4]>; 2],
    /// Those of each perturbed drawing.
    perturbed: Vec<Vec<[f32; 4]>>,
    /// For each channel of each pixel, the most that a perturbation has moved it or a neighbour's.
    spread: Vec<[f32; 4]>,
}

impl<'a> Gate<'a> {
    /// If the outputs hold `floats`, a faint one is judged by its own brightness.
    pub fn new([original, translation]: [&'a Output; 2], background: Vec4, tolerance: u8, floats: bool) -> Self {
        let drawn = original.values.iter().chain(&translation.values).filter(|&&value| value != background);
        let (background, gain) = match original.name {
            Name::Depth => (Vec4::ONE, MOST_GAIN),
            _ if floats => {
                let brightest = drawn.map(|value| value.xyz().abs().max_element()).fold(0.0, f32::max);
                (background, brightest.recip().clamp(1.0, MOST_GAIN))
            }
            _ => (background, 1.0),
        };
        let gain = Vec4::splat(gain).with_w(1.0);
        Self {
            original,
            translation,
            background,
            // Levels of 8 bits are not exact as floats.
            tolerance: f32::from(tolerance) + 0.01,
            gain,
            levels: [original, translation].map(|output| levels(&output.values, gain)),
            perturbed: Vec::new(),
            spread: vec![[0.0; 4]; original.values.len()],
        }
    }

    /// Takes note of the original as it is with a perturbation.
    pub fn allow_for(&mut self, perturbed: &Output) {
        let perturbed = levels(&perturbed.values, self.gain);
        for (at, (a, b)) in self.levels[0].iter().zip(&perturbed).enumerate().filter(|(_, (a, b))| a != b) {
            let moved = Vec4::from_array(std::array::from_fn(|channel| distance(a[channel], b[channel])));
            for near in around(at, self.original.size) {
                self.spread[near] = moved.max(self.spread[near].into()).to_array();
            }
        }
        self.perturbed.push(perturbed);
    }

    /// Whether the wrong pixels are as few as rounding alone makes wrong, given the original with a further perturbation.
    pub fn is_noise(&self, control: &Output) -> bool {
        let Tally { drawn, unsteady, wrong, on_edges, .. } = self.tally();
        let by_chance = self.by_pixels(&levels(&control.values, self.gain)).wrong;
        20 * wrong < drawn && wrong <= 4 * by_chance
            // A hash of a few cells gives each drawing a picture of its own.
            || wrong <= 2 * by_chance
            // Where rounding flips many pixels, it flips a rare one that no perturbation does.
            || 4 * wrong <= unsteady && 1000 * wrong <= drawn
            // Where most are undefined, so may a few more be. The trial is then inconclusive.
            || 10 * wrong <= unsteady && 2 * unsteady > drawn
            || wrong == on_edges && wrong <= 4 + drawn / 1000
    }

    pub fn tally(&self) -> Tally {
        let mut tally = self.by_pixels(&self.levels[1]);
        let whole = self.original.size.max_element() as usize;
        if tally.wrong == 0
            && tally.unsteady > 0
            && let Some(drift) =
                self.shifted(whole, 4.0).or_else(|| self.shifted(TILE, 2.0)).or_else(|| self.outnumbering(tally.drawn))
        {
            let count = drift.count.min(tally.unsteady);
            tally.unsteady -= count;
            tally.add_wrong(count, self.worst(drift.worst.1, drift.worst.0));
        }
        let mut drawn = self.original.values.iter().filter(|&&value| value != self.background && is_defined(value));
        tally.flat = drawn.next().copied().filter(|first| drawn.all(|value| value.abs_diff_eq(*first, 1e-5)));
        tally
    }

    /// The pixels that differ where the original is a number, each with whether it lies on an edge.
    pub fn differing(&self) -> Vec<(usize, bool)> {
        let differs = |(a, b): (&f32, &f32)| !a.is_nan() && distance(*a, *b) > self.tolerance;
        let all = self.levels[0].iter().zip(&self.levels[1]).enumerate();
        let differing = all.filter(|(_, (a, b))| a.iter().zip(*b).any(differs));
        differing.map(|(at, (_, b))| (at, self.is_among_neighbours(at, b))).collect()
    }

    fn worst(&self, at: usize, error: f32) -> Worst {
        let (x, y) = (at as u32 % self.original.size.x, at as u32 / self.original.size.x);
        Worst { x, y, error, original: self.original.values[at], translation: self.translation.values[at] }
    }

    fn by_pixels(&self, other: &[[f32; 4]]) -> Tally {
        // `far` counts the unsteady pixels that are wrong by far more than a perturbation moves them.
        let (mut tally, mut far) = (Tally::default(), Tally::default());
        for (at, (a, b)) in self.levels[0].iter().zip(other).enumerate() {
            if self.original.values[at] == self.background && self.translation.values[at] == self.background {
                continue;
            }
            tally.drawn += 1;
            let (mut is_wrong, mut is_far, mut largest) = (false, false, 0.0_f32);
            let mut is_unsteady = a[..3].iter().all(|level| level.is_nan());
            for channel in 0..4 {
                let (error, spread) = (distance(a[channel], b[channel]), self.spread[at][channel]);
                let excess = error - self.tolerance;
                if excess > 0.0 && a[channel].is_nan() {
                    is_unsteady = true;
                } else if excess > 0.0 && spread > STEADY {
                    is_unsteady = true;
                    is_far |= excess > 4.0 * spread && !b[channel].is_nan();
                } else {
                    is_wrong |= excess > spread;
                }
                largest = largest.max(error);
            }
            if is_wrong {
                tally.add_wrong(1, self.worst(at, largest));
                tally.on_edges += usize::from(self.is_among_neighbours(at, b));
            } else if is_unsteady {
                tally.unsteady += 1;
                if is_far {
                    far.add_wrong(1, self.worst(at, largest));
                }
            }
        }
        if let Some(worst) = far.worst.filter(|_| far.wrong >= LEAST_PIXELS && 10 * far.wrong > 9 * tally.unsteady) {
            tally.unsteady -= far.wrong;
            tally.add_wrong(far.wrong, worst);
        }
        tally
    }

    fn is_among_neighbours(&self, at: usize, value: &[f32; 4]) -> bool {
        (0..4).all(|channel| {
            let near = || around(at, self.original.size).map(|near| self.levels[0][near][channel]);
            near().any(|level| level <= value[channel] + self.tolerance)
                && near().any(|level| level >= value[channel] - self.tolerance)
        })
    }

    /// For each channel of each square of `side` pixels.
    fn drifts(&self, other: &[[f32; 4]], side: usize) -> Vec<Drift> {
        let (width, height) = (self.original.size.x as usize, self.original.size.y as usize);
        let columns = width.div_ceil(side);
        let mut drifts = vec![Drift::default(); 4 * columns * height.div_ceil(side)];
        for (at, (a, b)) in self.levels[0].iter().zip(other).enumerate() {
            for channel in 0..4 {
                let error = b[channel] - a[channel];
                if (STEADY..UNDEFINED).contains(&self.spread[at][channel]) && !error.is_nan() {
                    let drift = &mut drifts[4 * (at / width / side * columns + at % width / side) + channel];
                    drift.count += 1;
                    drift.sum += error;
                    drift.squares += error * error;
                    if error.abs() > drift.worst.0 {
                        drift.worst = (error.abs(), at);
                    }
                }
            }
        }
        drifts
    }

    /// All the pixels that differ, if they are many, and three times as many as any perturbation changes.
    fn outnumbering(&self, drawn: usize) -> Option<Drift> {
        let changed = |other: &[[f32; 4]]| {
            let mut drift = Drift::default();
            for (at, (a, b)) in self.levels[0].iter().zip(other).enumerate() {
                let error = (0..4).map(|channel| (a[channel] - b[channel]).abs()).fold(0.0, f32::max);
                drift.count += usize::from(error > self.tolerance.max(STEADY));
                if error > drift.worst.0 {
                    drift.worst = (error, at);
                }
            }
            drift
        };
        let by_rounding = self.perturbed.iter().map(|perturbed| changed(perturbed).count).max()?;
        Some(changed(&self.levels[1]))
            .filter(|own| own.count > 3 * by_rounding + LEAST_PIXELS && 20 * own.count > drawn)
    }

    /// A square whose unsteady pixels err one way: by more than chance allows, and by `margin` times what a
    /// perturbation does to any square.
    fn shifted(&self, side: usize, margin: f32) -> Option<Drift> {
        let mut by_rounding = [0.0_f32; 4];
        for perturbed in &self.perturbed {
            for (at, drift) in self.drifts(perturbed, side).iter().enumerate() {
                by_rounding[at % 4] = by_rounding[at % 4].max(drift.sum.abs());
            }
        }
        let is_shifted = |(at, drift): &(usize, Drift)| {
            let by_chance = 5.0 * (drift.squares - drift.sum.powi(2) / drift.count as f32).max(0.0).sqrt();
            drift.count >= LEAST_PIXELS
                && drift.sum.abs() > self.tolerance * drift.count as f32 + by_chance + margin * by_rounding[at % 4]
        };
        self.drifts(&self.levels[1], side).into_iter().enumerate().find(is_shifted).map(|(_, drift)| drift)
    }
}
