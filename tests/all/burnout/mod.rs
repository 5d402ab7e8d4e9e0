//! Burnout's tracks and cars.

pub mod generate;
mod read;
mod read_samples;
