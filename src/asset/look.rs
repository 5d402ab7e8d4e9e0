//! Looks: the sun, sky and fog of a time of day or a weather, which an environment turns into its own values.

use std::f32::consts::PI;

use glam::{FloatExt, Vec3, vec3};

use crate::diag::Result;
use crate::params::{Assignment, Kind, Param, Values};
use crate::scene::Lighting;

const NAME: &str = "sky.look";
const HOUR: &str = "sky.hour";

/// The hours at which the sun and the moon change places.
const SUNRISE: f32 = 5.25;
const SUNSET: f32 = 19.25;

/// Its colours are stored values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// A unit vector towards the sun, or the moon.
    pub to_sun: Vec3,
    pub is_night: bool,
    /// The colour of the sun's disc.
    pub sun: Vec3,
    /// How strong its corona is, from 0 to 1.
    pub glare: f32,
    pub diffuse: Vec3,
    pub ambient: Vec3,
    pub fog: Vec3,
    /// The distance in metres at which fog hides half of what is there.
    pub visibility: f32,
    pub zenith: Vec3,
    pub horizon: Vec3,
    pub glow: Vec3,
    pub cloud_color: Vec3,
    pub cloud_shade: Vec3,
    pub cloud_cover: f32,
    pub stars: f32,
}

const NOON: Look = Look {
    to_sun: Vec3::Y,
    is_night: false,
    sun: vec3(1.0, 0.95, 0.8),
    glare: 1.0,
    diffuse: vec3(0.78, 0.72, 0.58),
    ambient: vec3(0.46, 0.5, 0.6),
    fog: vec3(0.72, 0.82, 0.92),
    visibility: 1800.0,
    zenith: vec3(0.13, 0.36, 0.8),
    horizon: vec3(0.72, 0.82, 0.92),
    glow: vec3(0.89, 0.9, 0.86),
    cloud_color: vec3(1.0, 0.99, 0.96),
    cloud_shade: vec3(0.6, 0.71, 0.86),
    cloud_cover: 0.42,
    stars: 0.0,
};

const DAWN: Look = Look {
    sun: vec3(1.0, 0.72, 0.52),
    glare: 0.7,
    diffuse: vec3(0.82, 0.56, 0.44),
    ambient: vec3(0.38, 0.38, 0.52),
    fog: vec3(0.78, 0.66, 0.7),
    visibility: 700.0,
    zenith: vec3(0.2, 0.3, 0.56),
    horizon: vec3(0.84, 0.68, 0.7),
    glow: vec3(1.0, 0.78, 0.56),
    cloud_color: vec3(1.0, 0.78, 0.74),
    cloud_shade: vec3(0.5, 0.45, 0.62),
    cloud_cover: 0.34,
    ..NOON
};

const GOLDEN_HOUR: Look = Look {
    sun: vec3(1.0, 0.66, 0.3),
    diffuse: vec3(1.1, 0.68, 0.32),
    ambient: vec3(0.43, 0.38, 0.48),
    fog: vec3(0.9, 0.62, 0.46),
    visibility: 1500.0,
    zenith: vec3(0.16, 0.24, 0.52),
    horizon: vec3(0.92, 0.62, 0.46),
    glow: vec3(1.0, 0.7, 0.3),
    cloud_color: vec3(1.0, 0.74, 0.48),
    cloud_shade: vec3(0.5, 0.35, 0.46),
    cloud_cover: 0.46,
    ..NOON
};

/// Neither the sun nor the moon gives light, so that no shadow jumps where they change places.
const TWILIGHT: Look = Look {
    sun: vec3(1.0, 0.42, 0.26),
    glare: 0.0,
    diffuse: Vec3::ZERO,
    ambient: vec3(0.27, 0.27, 0.41),
    fog: vec3(0.3, 0.25, 0.38),
    visibility: 900.0,
    zenith: vec3(0.06, 0.09, 0.26),
    horizon: vec3(0.42, 0.3, 0.42),
    glow: vec3(0.42, 0.3, 0.42),
    cloud_color: vec3(0.46, 0.32, 0.42),
    cloud_shade: vec3(0.16, 0.15, 0.28),
    cloud_cover: 0.36,
    stars: 0.2,
    ..NOON
};

const NIGHT: Look = Look {
    sun: vec3(0.17, 0.185, 0.21),
    glare: 1.0,
    diffuse: vec3(0.24, 0.31, 0.49),
    ambient: vec3(0.14, 0.17, 0.27),
    fog: vec3(0.07, 0.11, 0.2),
    visibility: 700.0,
    zenith: vec3(0.02, 0.04, 0.13),
    horizon: vec3(0.11, 0.17, 0.32),
    glow: vec3(0.17, 0.25, 0.42),
    cloud_color: vec3(0.2, 0.26, 0.4),
    cloud_shade: vec3(0.06, 0.09, 0.17),
    cloud_cover: 0.3,
    stars: 1.0,
    ..NOON
};

const STORM: Look = Look {
    sun: vec3(0.4, 0.42, 0.41),
    glare: 0.1,
    diffuse: vec3(0.17, 0.18, 0.19),
    ambient: vec3(0.37, 0.4, 0.45),
    fog: vec3(0.36, 0.4, 0.44),
    visibility: 330.0,
    zenith: vec3(0.17, 0.19, 0.24),
    horizon: vec3(0.38, 0.42, 0.46),
    glow: vec3(0.5, 0.52, 0.5),
    cloud_color: vec3(0.42, 0.45, 0.5),
    cloud_shade: vec3(0.15, 0.17, 0.21),
    cloud_cover: 0.85,
    ..NOON
};

const DAY: [(f32, Look); 10] = [
    (0.0, NIGHT),
    (4.0, NIGHT),
    (SUNRISE, TWILIGHT),
    (6.25, DAWN),
    (9.0, NOON),
    (15.5, NOON),
    (18.0, GOLDEN_HOUR),
    (SUNSET, TWILIGHT),
    (20.5, NIGHT),
    (24.0, NIGHT),
];

impl Look {
    /// The looks that have names, each with its hour.
    pub const NAMED: [(&str, f32); 5] =
        [("dawn", 6.25), ("noon", 12.0), ("golden-hour", 18.0), ("storm", 14.0), ("night", 22.5)];

    /// The one at that index of [`Self::NAMED`].
    pub fn named(index: usize) -> Self {
        let (name, hour) = Self::NAMED[index];
        let clear = Self::at(hour);
        if name == "storm" { Self { to_sun: clear.to_sun, ..STORM } } else { clear }
    }

    /// Fair weather at an hour from 0 to 24.
    pub fn at(hour: f32) -> Self {
        let next = DAY.partition_point(|key| key.0 <= hour).clamp(1, DAY.len() - 1);
        let ((start, a), (end, b)) = (DAY[next - 1], DAY[next]);
        let share = f32::inverse_lerp(start, end, hour);
        let is_night = !(SUNRISE..SUNSET).contains(&hour);
        let (risen, hours, highest) = match is_night {
            false => (SUNRISE, SUNSET - SUNRISE, 50.0_f32),
            true => (SUNSET, 24.0 - SUNSET + SUNRISE, 26.0),
        };
        let crossed = (hour - risen).rem_euclid(24.0) / hours;
        let elevation = (highest * (PI * crossed).sin()).max(1.0).to_radians();
        let azimuth = (48.0 - 160.0 * crossed).to_radians();
        let color = |of: fn(&Self) -> Vec3| of(&a).lerp(of(&b), share);
        let number = |of: fn(&Self) -> f32| of(&a).lerp(of(&b), share);
        Self {
            to_sun: vec3(azimuth.sin() * elevation.cos(), elevation.sin(), azimuth.cos() * elevation.cos()),
            is_night,
            sun: if is_night { NIGHT.sun } else { color(|it| it.sun) },
            glare: number(|it| it.glare),
            diffuse: color(|it| it.diffuse),
            ambient: color(|it| it.ambient),
            fog: color(|it| it.fog),
            visibility: number(|it| it.visibility),
            zenith: color(|it| it.zenith),
            horizon: color(|it| it.horizon),
            glow: color(|it| it.glow),
            cloud_color: color(|it| it.cloud_color),
            cloud_shade: color(|it| it.cloud_shade),
            cloud_cover: number(|it| it.cloud_cover),
            stars: number(|it| it.stars),
        }
    }

    /// The hour, in steps of five minutes, whose sun and fog are nearest to those of `lighting`.
    pub fn nearest_hour(lighting: &Lighting) -> f32 {
        let distance = |hour: &f32| {
            let look = Self::at(*hour);
            look.to_sun.distance(lighting.sun_direction) + 4.0 * look.fog.distance(lighting.fog.color)
        };
        let hours = (0..24 * 12_u16).map(|step| f32::from(step) / 12.0);
        hours.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default()
    }

    /// The two names that choose a look. They hold no value themselves, but stand for those of the look.
    pub fn params() -> [Param; 2] {
        let options = Self::NAMED.map(|(name, _)| name.to_owned()).into();
        let hour = Param::new(HOUR, Kind::Float, "Sets the sun, sky and fog for a time of day.");
        [
            Param { options, ..Param::new(NAME, Kind::Int, "Sets the sun, sky and fog for a look.") },
            Param { range: 0.0..=24.0, limits: 0.0..=24.0, unit: "h", ..hour },
        ]
    }

    /// `assignments`, with each that chooses a look replaced by its values, where `values_of` has any. A look comes
    /// before the other values from the same source, so that they change it.
    pub fn expand(assignments: &[Assignment], values_of: impl Fn(&Self) -> Option<Values>) -> Result<Vec<Assignment>> {
        let (params, mut expanded) = (Self::params(), Vec::new());
        let param_of = |given: &Assignment| params.iter().find(|param| param.name.eq_ignore_ascii_case(&given.name));
        let mut ordered: Vec<_> = assignments.iter().map(|given| (given, param_of(given))).collect();
        ordered.sort_by_key(|(given, param)| (given.place.is_none(), param.is_none()));
        for (given, param) in ordered {
            let chosen = param.map(|param| param.parse(&given.text).map(|value| (param, value.component(0))));
            let look = chosen.transpose().map_err(|error| error.at(given.place.clone()))?.map(|(param, number)| {
                if param.name == HOUR { Self::at(number) } else { Self::named(number as usize) }
            });
            let spelled = |(name, value)| Assignment { place: given.place.clone(), ..Assignment::new(name, value) };
            match look.as_ref().and_then(&values_of) {
                Some(values) => expanded.extend(values.into_iter().map(spelled)),
                None => expanded.push(given.clone()),
            }
        }
        Ok(expanded)
    }
}
