//! Seeded choices, for the tests of properties.

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// How many seeds to try: `usual`, or what `SLICELIGHT_SEEDS` says.
pub fn seeds(usual: u64) -> u64 {
    std::env::var("SLICELIGHT_SEEDS").map_or(usual, |count| count.parse().unwrap())
}
