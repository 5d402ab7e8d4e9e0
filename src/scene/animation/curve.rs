//! Values that change with time, given by keys.

use std::sync::Arc;

use glam::{DQuat, DVec3, DVec4};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    /// Spherical, for a rotation.
    Linear,
    /// Linear too, but a rotation's components are mixed and then normalised, so it may turn the long way round.
    NormalizedLinear,
    /// Hermite's. Each key holds three values: its incoming tangent, its own, and its outgoing tangent, per second.
    CubicSpline,
}

impl Interpolation {
    pub fn values_per_key(self) -> usize {
        if self == Self::CubicSpline { 3 } else { 1 }
    }
}

/// Before its first key and after its last, it keeps that key's value.
#[derive(Clone, Debug)]
pub struct Curve {
    /// Seconds, never falling. There is at least one.
    pub times: Arc<[f32]>,
    /// The components of each key's values, all finite.
    pub values: Arc<[f32]>,
    pub interpolation: Interpolation,
}

impl Curve {
    /// The keys before and after `time`, and how far it is from one to the other.
    fn span(&self, time: f32) -> (usize, usize, f64) {
        let next = self.times.partition_point(|&key| key <= time);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return (key, key, 0.0);
        }
        let [start, end, time] = [self.times[key], self.times[next], time].map(f64::from);
        (key, next, (time - start) / (end - start))
    }

    /// The function from a component's number to its value at `time`.
    pub fn components(&self, time: f32) -> impl Fn(usize) -> f64 {
        let (key, next, t) = self.span(time);
        let width = self.values.len() / self.times.len() / self.interpolation.values_per_key();
        let seconds = f64::from(self.times[next]) - f64::from(self.times[key]);
        move |component| {
            let value = |index: usize| f64::from(self.values[index * width + component]);
            if self.interpolation != Interpolation::CubicSpline {
                return value(key) + t * (value(next) - value(key));
            }
            let (rise, rest) = (t * t * (3.0 - 2.0 * t), 1.0 - t);
            (1.0 - rise) * value(3 * key + 1)
                + rise * value(3 * next + 1)
                + seconds * t * rest * (rest * value(3 * key + 2) - t * value(3 * next))
        }
    }

    pub fn vector(&self, time: f32) -> DVec3 {
        DVec3::from_array(std::array::from_fn(self.components(time)))
    }

    /// The values are quaternions, as X, Y, Z and W.
    pub fn rotation(&self, time: f32) -> DQuat {
        let unit = |parts: [f64; 4]| DQuat::from_vec4(DVec4::from_array(parts).normalize_or(DVec4::W));
        if matches!(self.interpolation, Interpolation::CubicSpline | Interpolation::NormalizedLinear) {
            return unit(std::array::from_fn(self.components(time)));
        }
        let (key, next, t) = self.span(time);
        let [from, to] = [key, next].map(|key| unit(std::array::from_fn(|part| self.values[4 * key + part].into())));
        from.slerp(to, t).normalize()
    }
}
