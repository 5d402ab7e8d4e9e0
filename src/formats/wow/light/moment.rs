//! One light at one hour: its bands' values, and the curves that the client holds itself.
//!
//! Directions are along the game's axes: X north, Y west and Z up.

use glam::{Vec3, Vec4};

use crate::params::{Key, KeyRange, Value, Values};
use crate::scene::FogCurve;

pub const FAR_CLIP: &str = "fog.far_clip";
/// From this map on, fog runs to the far clip along a curve.
const OUTLAND: u32 = 530;

#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub values: &'a Values,
    pub hour: f32,
}

/// Linear between `points`, which wrap at 24.
pub fn curve(points: &[(f32, f32)], at: f32) -> f32 {
    let keys = Vec::from_iter(points.iter().map(|&(at, value)| Key { at, value: vec![value] }));
    KeyRange::DAY.sample(&keys, at).map_or(0.0, |value| value[0])
}

/// From its angles to the zenith and to the north, in degrees.
fn direction(polar: f32, azimuth: f32) -> Vec3 {
    let ((level, up), (west, north)) = (polar.to_radians().sin_cos(), azimuth.to_radians().sin_cos());
    Vec3::new(level * north, level * west, up)
}

impl<'a> Moment<'a> {
    pub fn new(values: &'a Values, hour: f32) -> Self {
        Self { values, hour: KeyRange::DAY.snap(hour) }
    }

    /// Zero for a band with no keys.
    fn numbers(self, name: &str) -> Vec3 {
        match self.values.get(name) {
            Some(Value::Keys(keys)) => Value::Floats(KeyRange::DAY.sample(keys, self.hour).unwrap_or_default()).vec3(),
            value => value.map_or(Vec3::ZERO, Value::vec3),
        }
    }

    pub fn number(self, name: &str) -> f32 {
        self.numbers(name).x
    }

    /// The game keeps whole bytes.
    pub fn color(self, name: &str) -> Vec3 {
        (255.0 * self.numbers(name)).round() / 255.0
    }

    /// Such as `river.near`, with its opacity.
    pub fn water(self, name: &str) -> Vec4 {
        self.color(name).extend(self.number(&format!("{name}_alpha")))
    }

    /// The way that the direct light travels. It does not come from the sun that is seen.
    pub fn light(self) -> Vec3 {
        direction(curve(&[(0.0, 127.0), (6.0, 110.0), (12.0, 127.0), (18.0, 110.0)], self.hour), 225.0)
    }

    /// Towards the sun, and the tangent of half its width.
    pub fn sun(self) -> Vec4 {
        let polar = [(5.5, 100.0), (11.917, 5.0), (12.083, 5.0), (21.5, 100.0)];
        let size = [(6.0, 2.0), (6.75, 1.0), (20.25, 1.0), (21.0, 2.0)];
        direction(curve(&polar, self.hour), 45.0).extend(curve(&size, self.hour) / 24.0)
    }

    /// The same for the larger moon.
    pub fn moon(self) -> Vec4 {
        let (polar, size) =
            ([(0.0, 35.0), (4.0, 100.0), (22.0, 100.0)], [(0.0, 1.0), (1.0, 1.0), (4.0, 1.5), (22.0, 1.5)]);
        direction(curve(&polar, self.hour), 45.0).extend(1.75 * curve(&size, self.hour) / 24.0)
    }

    /// Towards the one of them that lights the clouds.
    pub fn luminary(self) -> Vec3 {
        if (4.833..22.167).contains(&self.hour) { self.sun() } else { self.moon() }.truncate()
    }

    /// How far the stars show.
    pub fn stars(self) -> f32 {
        curve(&[(0.0, 1.0), (3.0, 1.0), (4.5, 0.0), (22.5, 0.0)], self.hour)
    }

    /// How far windows glow.
    pub fn darkness(self) -> f32 {
        curve(&[(6.0, 1.0), (7.0, 0.0), (20.5, 0.0), (21.5, 1.0)], self.hour)
    }

    pub fn twilight(self) -> f32 {
        let points = [(3.0, 0.0), (6.5, 1.0), (7.0, 0.0), (20.5, 0.0), (21.5, 1.0), (23.983, 0.0)];
        self.number("sky.twilight") * curve(&points, self.hour)
    }

    /// In yards, on the map of that id.
    pub fn fog(self, map: u32) -> FogCurve {
        let (far, own_end) = (self.number(FAR_CLIP), self.number("fog.end").max(10.0));
        let (share, end) = (self.number("fog.start_share").clamp(-1.0, 1.0), own_end.min(far));
        if map < OUTLAND {
            return FogCurve::Linear { start: end * share, end };
        }
        let (depth, span) = (own_end * (1.0 - share), far.min(700.0) - 200.0);
        let (end, power) = match own_end > 1000.0 / 36.0 {
            true if depth < span => (far, 1.5 + 5.5 * (1.0 - depth / span)),
            true => (far, 1.5),
            false => (end, 1.0),
        };
        FogCurve::Remainder { start: end * share.max(0.0), end, power }
    }
}
