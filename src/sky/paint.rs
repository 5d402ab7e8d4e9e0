//! Generates the four sky textures. Clouds and corona use at most 256 colours, so that a palette holds them exactly.

use std::f32::consts::TAU;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{FloatExt, Vec2, Vec3, Vec4, ivec3, vec2, vec3};
use image::RgbaImage;
use image::imageops::{FilterType, resize, sample_bilinear};
use rayon::prelude::*;

use crate::noise::{fractal, hash, pixel, smoothstep};
use crate::params::{Key, KeyRange, Kind, Param, Value, Values};

/// The height on the dome that the top row of a cloud texture reaches, on PS2.
pub const CLOUD_TOP: f32 = 0.9375;

const CLOUD_ROWS: u32 = 128;

/// How to paint a sky.
#[derive(Clone, Debug, PartialEq)]
pub struct SkyPainter {
    zenith: Vec3,
    horizon: Vec3,
    /// Colours by height on the dome, in order. With none, the sky runs from `horizon` to `zenith` on its usual curve.
    stops: Vec<Key>,
    glow: Vec3,
    cloud_color: Vec3,
    cloud_shade: Vec3,
    cloud_cover: f32,
    seed: f32,
    stars: f32,
    /// `None` leaves a file's corona as it is.
    moon: Option<bool>,
}

fn steps(value: f32, levels: f32) -> f32 {
    (value.clamp(0.0, 1.0) * (levels - 1.0)).round() / (levels - 1.0)
}

impl SkyPainter {
    /// The values that `new` takes beside the header's.
    pub fn params() -> [Param; 11] {
        let color = |name: &str, help: &str| Param::new(name, Kind::Color(3), help);
        [
            Param::new("paint.enabled", Kind::Bool, "Paints the sky anew. Giving any other paint value turns it on."),
            color("paint.zenith", "The sky overhead."),
            color("paint.horizon", "The sky at the horizon; the fog colour if not given."),
            Param {
                keys: Some(KeyRange::NUMBERS),
                ..color("paint.gradient", "Colour stops from the horizon at 0 to the zenith at 1.")
            },
            color("paint.glow", "The sky near the sun."),
            color("paint.cloud_color", "The lit side of the clouds."),
            color("paint.cloud_shade", "Their shaded side."),
            Param {
                limits: 0.0..=1.0,
                ..Param::new("paint.cloud_cover", Kind::Float, "From a clear sky to overcast.")
            },
            Param {
                range: 0.0..=20.0,
                limits: 0.0..=9999.0,
                ..Param::new("paint.seed", Kind::Int, "Chooses the clouds' shapes.")
            },
            Param {
                limits: 0.0..=1.0,
                ..Param::new("paint.stars", Kind::Float, "How many stars lie between the clouds.")
            },
            Param::new("paint.moon", Kind::Bool, "Paints a moon in place of the corona and its flares."),
        ]
        .map(|param| Param { is_optional: true, ..param })
    }

    /// Whether `name` is that of one of its [parameters](Self::params).
    pub fn takes(name: &str) -> bool {
        name.starts_with("paint.")
    }

    /// `None` unless `values` ask for a file's sky to be painted anew.
    pub fn asked_for(values: &Values) -> Option<Self> {
        let given = |name: &str| values.get(name).filter(|value| !value.is_auto());
        let is_on = match given("paint.enabled") {
            Some(enabled) => enabled.component(0) != 0.0,
            None => values.keys().any(|name| Self::takes(name) && given(name).is_some()),
        };
        is_on.then(|| Self::new(values))
    }

    /// Takes the `paint.` values among `values`. The rest follow from the fog and sun colours.
    pub fn new(values: &Values) -> Self {
        let given = |name: &str| values.get(name).filter(|value| !value.is_auto());
        let color = |name: &str| given(name).map(Value::vec3);
        let number = |name: &str| given(name).map(|value| value.component(0));
        let horizon = color("paint.horizon").or(color("fog.color")).unwrap_or(Vec3::splat(0.8));
        let daylight = (horizon.max_element() / 0.85).clamp(0.0, 1.0);
        let zenith = color("paint.zenith").unwrap_or(vec3(0.13, 0.36, 0.8) * daylight);
        let sun = color("sun.color").unwrap_or(Vec3::ONE) * daylight;
        let mut stops = given("paint.gradient").map_or_else(Vec::new, |stops| stops.keys().into());
        stops.sort_by(|a: &Key, b| a.at.total_cmp(&b.at));
        Self {
            zenith,
            horizon,
            stops,
            glow: color("paint.glow").unwrap_or(horizon.lerp(sun, 0.6)),
            cloud_color: color("paint.cloud_color").unwrap_or(sun.lerp(Vec3::splat(daylight), 0.8)),
            cloud_shade: color("paint.cloud_shade").unwrap_or(0.95 * horizon.lerp(zenith, 0.15)),
            cloud_cover: number("paint.cloud_cover").unwrap_or(0.42),
            seed: number("paint.seed").unwrap_or_default(),
            stars: number("paint.stars").unwrap_or_default(),
            moon: number("paint.moon").map(|moon| moon != 0.0),
        }
    }

    /// Its `paint.` values, whether they were given or not.
    pub fn values(&self) -> Values {
        let stop = |at: f32| Key { at, value: self.plain_sky(at).map(|it| steps(it, 256.0)).to_array().into() };
        let stops =
            if self.stops.is_empty() { [0.0, 0.15, 0.35, 0.6, 1.0].map(stop).into() } else { self.stops.clone() };
        let values = [
            ("gradient", Value::Keys(stops)),
            ("zenith", self.zenith.to_array().into()),
            ("horizon", self.horizon.to_array().into()),
            ("glow", self.glow.to_array().into()),
            ("cloud_color", self.cloud_color.to_array().into()),
            ("cloud_shade", self.cloud_shade.to_array().into()),
            ("cloud_cover", self.cloud_cover.into()),
            ("seed", Value::Int(self.seed as u32)),
            ("stars", self.stars.into()),
            ("moon", Value::Bool(self.moon == Some(true))),
        ];
        values.map(|(name, value)| (format!("paint.{name}"), value)).into()
    }

    /// The `paint.` colours that come nearest to a stored gradient.
    pub fn colors_of(gradient: &RgbaImage) -> Values {
        let colors = [("zenith", 0.5, 0.5), ("horizon", 0.5, 24.5), ("glow", 16.5, 24.5)];
        let color = |column: f32, row: f32| sample(gradient, column / 32.0, row / 32.0).truncate().to_array().into();
        colors.map(|(name, column, row)| (format!("paint.{name}"), color(column, row))).into()
    }

    /// How many of the [textures](Self::textures) replace those of a file.
    pub fn replaces(&self) -> usize {
        super::SkyTexture::Corona as usize + usize::from(self.moon.is_some())
    }

    /// All four as a file holds them, in the order of [`super::SkyTexture`].
    pub fn textures(&self, cloud_width: u32) -> [RgbaImage; 4] {
        let clouds = self.clouds(cloud_width);
        let reflected = reflected(&clouds);
        [self.gradient(), clouds, reflected, if self.moon == Some(true) { moon() } else { corona() }]
    }

    /// The lookup table: the plain sky on the left, the sky near the sun on the right, and their mix in alpha.
    pub fn gradient(&self) -> RgbaImage {
        gradient(|height| {
            let plain = self.plain_sky(height);
            [plain, plain.lerp(self.glow, 0.55.lerp(1.0, smoothstep(0.7, 0.0, height)))]
        })
    }

    /// The colour away from the sun, at a height from 0 to 1. The horizon and the zenith are stops too, where no other is.
    fn plain_sky(&self, height: f32) -> Vec3 {
        if self.stops.is_empty() {
            return self.zenith.lerp(self.horizon, (1.0 - height).powf(3.0).lerp(1.0 - height, 0.25));
        }
        let end = |at: f32, color: Vec3| {
            self.stops.iter().all(|stop| stop.at != at).then(|| Key { at, value: color.to_array().into() })
        };
        let all = end(0.0, self.horizon).into_iter().chain(self.stops.clone()).chain(end(1.0, self.zenith));
        KeyRange::NUMBERS.sample(&Vec::from_iter(all), height).map_or(self.zenith, |color| Vec3::from_slice(&color))
    }

    /// A panorama of half the horizon: a flat layer of cloud, seen from below.
    pub fn clouds(&self, width: u32) -> RgbaImage {
        let (threshold, densities) = (0.72.lerp(0.22, self.cloud_cover), densities(width, self.seed));
        let paint = |x: u32, y: u32| {
            let (height, [here, nearer]) = (cloud_height(y), densities[(y * width + x) as usize]);
            let alpha = smoothstep(threshold, threshold + 0.15, here)
                * smoothstep(0.0, 0.13, height)
                * smoothstep(0.93, 0.7, height)
                * smoothstep(0.0, 0.05, self.cloud_cover);
            let star = self.star(x, y, width) * smoothstep(0.02, 0.2, height) * smoothstep(0.93, 0.8, height);
            if steps(alpha, 25.0) == 0.0 && steps(star, 6.0) > 0.0 {
                return pixel(vec3(0.85, 0.9, 1.0), steps(star, 6.0));
            }
            let lit = 0.8 + 3.2 * (here - nearer) - 1.7 * (here - threshold);
            pixel(self.cloud_shade.lerp(self.cloud_color, steps(lit, 10.0)), steps(alpha, 25.0) * 240.0 / 255.0)
        };
        let mut image = RgbaImage::new(width, CLOUD_ROWS);
        image.enumerate_rows_mut().par_bridge().for_each(|(_, row)| row.for_each(|(x, y, it)| *it = paint(x, y)));
        image
    }

    /// The brightness of the star in a texel of the clouds. A texel is narrow, so a star may take two.
    fn star(&self, x: u32, y: u32, width: u32) -> f32 {
        let random = |layer: i32| hash(ivec3((x * 512 / width) as i32, y as i32, layer + 2 * self.seed as i32));
        if random(0) < 0.008 * self.stars { 0.15 + 0.6 * random(1).powi(4) } else { 0.0 }
    }
}

/// The gradient's table. `sky` gives the plain sky and the sky near the sun, at a height from 0 to 1 on the dome.
pub(super) fn gradient(sky: impl Fn(f32) -> [Vec3; 2]) -> RgbaImage {
    RgbaImage::from_fn(32, 32, |column, row| {
        let height = 1.0 - row as f32 / 24.0;
        let [mut plain, mut near_sun] = sky(height.max(0.0));
        if height < 0.0 {
            plain = plain.lerp(0.5 * plain.lerp(Vec3::splat(plain.element_sum() / 3.0), 0.6), (-3.4 * height).sqrt());
            near_sun = plain.lerp(near_sun, smoothstep(-0.15, 0.0, height));
        }
        let mask = (-(vec2(column as f32 - 15.5, row as f32 - 12.0) / vec2(4.6, 5.0)).length_squared()).exp();
        pixel(if column < 16 { plain } else { near_sun }, mask)
    })
}

/// The small layer of clouds that a file holds for reflections.
pub(super) fn reflected(clouds: &RgbaImage) -> RgbaImage {
    resize(clouds, 128, 64, FilterType::Triangle)
}

fn cloud_height(row: u32) -> f32 {
    CLOUD_TOP * (1.0 - (row as f32 + 0.5) / CLOUD_ROWS as f32)
}

/// For each texel of the clouds, their density there and a little nearer. The last result is kept, since it is most of
/// the work and no colour changes it.
fn densities(width: u32, seed: f32) -> Arc<[[f32; 2]]> {
    type Known = ((u32, f32), Arc<[[f32; 2]]>);
    static LAST: Mutex<Option<Known>> = Mutex::new(None);
    let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, known)) = last().clone().filter(|known| known.0 == (width, seed)) {
        return known;
    }
    let texel = |index: u32| {
        let (around, height) =
            (Vec2::from_angle(TAU * (index % width) as f32 / width as f32), cloud_height(index / width));
        // The layer is rolled into a cone, so that it joins up after half a turn without being squeezed.
        [0.0, 0.16].map(|nearer| {
            let distance = 2.6 * (1.0 - height * height).sqrt() / (height + 0.3) - nearer;
            fractal((around * 0.5 * distance).extend(0.87 * distance + 13.7 * seed + 4.0), 5)
        })
    };
    let densities: Arc<[_]> = (0..width * CLOUD_ROWS).into_par_iter().map(texel).collect();
    *last() = Some(((width, seed), Arc::clone(&densities)));
    densities
}

/// Filters bilinearly, and clamps.
pub(super) fn sample(image: &RgbaImage, u: f32, v: f32) -> Vec4 {
    sample_bilinear(image, u.clamp(0.0, 1.0), v.clamp(0.0, 1.0))
        .map_or(Vec4::ZERO, |texel| Vec4::from(texel.0.map(f32::from)) / 255.0)
}

/// What a vehicle reflects: once round the horizon, and from the zenith down. `clouds` lie over the plain sky, as they do
/// on the dome.
pub fn panorama(gradient: &RgbaImage, clouds: &RgbaImage, cloud_top: f32) -> RgbaImage {
    let clouds = resize(clouds, 64, 64, FilterType::Triangle);
    RgbaImage::from_fn(128, 64, |x, y| {
        let height = 1.0 - (y as f32 + 0.5) / 64.0;
        let sky = sample(gradient, 0.5 / 32.0, 0.765_625 - 0.75 * height);
        let cloud = sample(&clouds, ((x % 64) as f32 + 0.5) / 64.0, 1.0 - height / cloud_top);
        pixel(sky.lerp(cloud, cloud.w).truncate(), 1.0)
    })
}

/// A corona texture that holds a full moon with a faint halo, and no flares.
fn moon() -> RgbaImage {
    const RADIUS: f32 = 0.36;
    RgbaImage::from_fn(128, 256, |x, y| {
        let at = (vec2(x as f32, y as f32) - 63.5) / 63.5;
        let seas = smoothstep(0.42, 0.6, fractal((2.2 * at / RADIUS).extend(7.0) + 5.0, 3));
        let halo = 0.22 * ((1.0 - at.length()).max(0.0) / (1.0 - RADIUS)).powi(3);
        let disc = smoothstep(RADIUS + 0.015, RADIUS - 0.015, at.length());
        pixel(Vec3::splat(halo.lerp(0.95 - 0.3 * seas, disc)), 1.0)
    })
}

/// A rayed glow above, and four flares below: a disc, a ring, a hexagon and a spot.
pub fn corona() -> RgbaImage {
    RgbaImage::from_fn(128, 256, |x, y| {
        if y < 128 {
            let at = (vec2(x as f32, y as f32) - 63.5) / 63.5;
            let (radius, around) = (at.length(), at.normalize_or_zero());
            let rays =
                smoothstep(0.35, 0.85, fractal((around * 3.5).extend(2.0) + 9.0, 2)) * smoothstep(0.03, 0.25, radius);
            let glow = 0.5 * (-7.0 * radius).exp() + (0.3 + 0.36 * rays) * (1.0 - radius).max(0.0).powf(2.6);
            return pixel(Vec3::splat((glow * 255.0).min(159.0).round() / 255.0), 1.0);
        }
        let at = (vec2((x % 64) as f32, (y % 64) as f32) - 31.5) / 30.0;
        let hexagon = at.y.abs().max(0.866 * at.x.abs() + 0.5 * at.y.abs());
        let (tint, shape) = match (x / 64, (y - 128) / 64) {
            (0, 0) => (vec3(1.0, 0.72, 0.4), 0.7 * smoothstep(0.95, 0.75, at.length())),
            (_, 0) => (vec3(0.5, 0.95, 0.7), 0.7 * smoothstep(0.3, 0.0, (at.length() - 0.7).abs())),
            (0, _) => (vec3(0.5, 0.62, 1.0), 0.75 * smoothstep(0.85, 0.75, hexagon)),
            _ => (vec3(1.0, 0.65, 0.85), smoothstep(1.0, 0.0, at.length()).powi(2)),
        };
        pixel(tint * steps(shape, 24.0), 1.0)
    })
}
