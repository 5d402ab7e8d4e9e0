//! Neighbourhoods, windows and connected regions of a picture's pixels, which are numbered row by row.

#[derive(Clone, Copy)]
pub struct Grid {
    pub width: usize,
    pub height: usize,
}

impl Grid {
    pub fn position(self, at: usize) -> [u32; 2] {
        [(at % self.width) as u32, (at / self.width) as u32]
    }

    /// The 3x3 pixels around `at`, as far as the picture goes.
    pub fn neighbourhood(self, at: usize) -> impl Iterator<Item = usize> {
        let around = |middle: usize, end: usize| middle.saturating_sub(1)..end.min(middle + 2);
        around(at / self.width, self.height)
            .flat_map(move |y| around(at % self.width, self.width).map(move |x| y * self.width + x))
    }

    /// The pixels that share a side with `at`.
    pub fn adjacent(self, at: usize) -> impl Iterator<Item = usize> {
        let (x, y) = (at % self.width, at / self.width);
        [
            (x > 0).then(|| at - 1),
            (x + 1 < self.width).then(|| at + 1),
            (y > 0).then(|| at - self.width),
            (y + 1 < self.height).then(|| at + self.width),
        ]
        .into_iter()
        .flatten()
    }

    /// The morphological opening of `mask`: its pixels that lie in a 3x3 square that it fills.
    pub fn opening(self, mask: &[bool]) -> Vec<bool> {
        let mut opened = vec![false; mask.len()];
        for at in 0..mask.len() {
            if mask[at] && self.neighbourhood(at).all(|near| mask[near]) {
                for near in self.neighbourhood(at) {
                    opened[near] = true;
                }
            }
        }
        opened
    }

    /// The window of this `side` with the largest absolute mean of `value`: that magnitude, and its top left corner.
    pub fn worst_window(self, side: usize, value: impl Fn(usize) -> i32) -> (f64, [u32; 2]) {
        let (across, down) = (side.min(self.width), side.min(self.height));
        let (mut columns, mut worst, mut corner) = (vec![0; self.width], 0, [0, 0]);
        for y in 0..self.height {
            for (x, column) in columns.iter_mut().enumerate() {
                *column += value(y * self.width + x);
                if y >= down {
                    *column -= value((y - down) * self.width + x);
                }
            }
            let Some(top) = (y + 1).checked_sub(down) else { continue };
            let mut sum: i32 = columns[..across - 1].iter().sum();
            for (x, (leaving, entering)) in columns.iter().zip(&columns[across - 1..]).enumerate() {
                sum += entering;
                if sum.abs() > worst {
                    (worst, corner) = (sum.abs(), [x as u32, top as u32]);
                }
                sum -= leaving;
            }
        }
        (f64::from(worst) / (across * down) as f64, corner)
    }

    /// Calls `each` with every region of adjacent pixels that have the same label, other than 0.
    pub fn for_each_region(self, mut labels: Vec<i8>, mut each: impl FnMut(&[usize])) {
        let mut region = Vec::new();
        for start in 0..labels.len() {
            let label = std::mem::take(&mut labels[start]);
            if label == 0 {
                continue;
            }
            region.clear();
            region.push(start);
            let mut next = 0;
            while let Some(&at) = region.get(next) {
                for near in self.adjacent(at) {
                    if labels[near] == label {
                        labels[near] = 0;
                        region.push(near);
                    }
                }
                next += 1;
            }
            each(&region);
        }
    }
}

/// The smallest error, in 8-bit levels, that rounding differences between drivers cannot explain.
pub(super) const SIGNIFICANT: i16 = 3;

/// The sign of `error` if its magnitude is at least `least`, and else 0.
pub(super) fn sign(error: i16, least: i16) -> i32 {
    i32::from(error >= least) - i32::from(error <= -least)
}
