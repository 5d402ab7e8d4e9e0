//! What each platform's header values mean for the picture. docs/enviro.md says which readings are inferred.

use crate::options::Variant;
use glam::{Vec2, Vec3, vec2};
use image::RgbaImage;

use crate::params::Values;
use crate::scene::srgb::luma;
use crate::scene::{Fog, FogCurve, Highlights, Light, Lighting};
use crate::sky::{Bloom, CLOUD_TOP, Corona, Sky, Sun};

const PSP_ROWS: f32 = 272.0;
/// The tangent of the angle that one PSP pixel covers, at a vertical field of view of 60 degrees.
const PSP_PIXEL: f32 = 1.1547 / PSP_ROWS;

struct Reader<'a>(&'a Values);

impl Reader<'_> {
    fn number(&self, name: &str) -> f32 {
        self.0.get(name).map_or(0.0, |value| value.component(0))
    }

    fn flag(&self, name: &str) -> bool {
        self.number(name) != 0.0
    }

    fn vec3(&self, name: &str) -> Vec3 {
        self.0.get(name).map_or(Vec3::ZERO, |value| value.vec3())
    }

    fn unit(&self, name: &str) -> Option<Vec3> {
        self.vec3(name).as_dvec3().try_normalize().map(|unit| unit.as_vec3())
    }

    /// The direction or its opposite, whichever points up.
    fn upward(&self, name: &str) -> Vec3 {
        self.unit(name).map_or(Vec3::Y, |unit| if unit.y < 0.0 { -unit } else { unit })
    }
}

pub fn psp(values: &Values) -> (Lighting, Sky) {
    let read = Reader(values);
    let light = |group: &str, direction| Light {
        direction,
        ambient: read.vec3(&format!("{group}.ambient")),
        diffuse: read.vec3(&format!("{group}.diffuse")),
        specular: read.vec3(&format!("{group}.specular")) * read.number(&format!("{group}.specular_intensity")),
        specular_direction: direction,
    };
    let (fog, sun) = (read.flag("fog.enabled"), read.flag("sun.enabled"));
    let lighting = Lighting {
        fog: Fog {
            color: read.vec3("fog.color"),
            curve: FogCurve::Linear { start: read.number("fog.start"), end: read.number("fog.end") },
            power: None,
            strength: f32::from(fog),
            on_animated: true,
        },
        light: light("light", read.upward("light.direction")),
        scenery_light: light("light", read.upward("light.direction")),
        highlights: Highlights::default(),
        covered_light: light("tunnel", Vec3::Y),
        sun_direction: read.upward("sun.direction"),
    };
    let sky = Sky {
        sun: Sun {
            enabled: sun,
            color: read.vec3("sun.color"),
            core_color: read.vec3("sun.core_color"),
            size: vec2(read.number("sun.scale_x"), read.number("sun.scale_y")).abs() * read.number("sun.size") / 2.0
                * PSP_PIXEL,
            copies: read.number("sun.copies") as u32,
            // The order of sun and clouds is not known here, and the sun has many values that an artist needs to see.
            veil: 0.2,
            blur: if sun && read.flag("sun.blur_occlusion") {
                2.0 + 6.0 * read.number("sun.blur_offset").abs()
            } else {
                0.0
            },
        },
        corona: Corona {
            // Added at full strength, on top of the halo and bloom, it would burn out the sun's own colours.
            color: 0.6 * read.vec3("corona.color") * read.number("corona.enabled"),
            radii: vec2(read.number("corona.size_x"), read.number("corona.size_y")) / PSP_ROWS,
            of_width: false,
            opacity: 0.5,
        },
        bloom: Bloom {
            amount: read.number("bloom.enabled") * read.number("bloom.amount") / 255.0,
            spread: 4.0 * read.number("bloom.blur") / PSP_ROWS,
        },
        cloud_top: cloud_top(Variant::PspLegends),
        fog: 0.0,
        fog_on_horizon: fog,
    };
    (lighting, sky)
}

pub fn console(variant: Variant, values: &Values, gradient: &RgbaImage, has_sun: bool) -> (Lighting, Sky) {
    let read = Reader(values);
    let (distance, ps2) = (read.number("fog.distance"), variant == Variant::Ps2);
    let direction = read.unit("light.direction").map_or(Vec3::Y, |travel| -travel);
    let (color, sun_color) = (read.vec3("light.color"), read.vec3("sun.color"));
    let light = Light {
        direction,
        ambient: sky_light(gradient),
        diffuse: 0.74 * color,
        specular: if ps2 { color * read.number("light.specular_intensity") } else { color },
        specular_direction: direction,
    };
    let lighting = Lighting {
        fog: Fog {
            color: read.vec3("fog.color"),
            curve: if ps2 { ps2_fog(distance) } else { FogCurve::Linear { start: 0.05 * distance, end: distance } },
            power: None,
            strength: read.number("fog.strength"),
            on_animated: ps2,
        },
        light,
        scenery_light: light,
        // The Xbox doubles the finished frame, and the highlights with it.
        highlights: if ps2 {
            Highlights { eye_lift: 10.0, scale: 1.0 }
        } else {
            Highlights { eye_lift: 5.0, scale: 2.0 }
        },
        covered_light: light.under_cover(),
        sun_direction: direction,
    };
    let sky = Sky {
        sun: Sun {
            enabled: has_sun,
            color: sun_color,
            // The game doubles a sprite that is brightest in the middle.
            core_color: (2.0 * sun_color).min(Vec3::ONE),
            size: Vec2::splat(0.0375),
            copies: 1,
            veil: 1.0,
            blur: 0.0,
        },
        corona: Corona {
            color: sun_color * read.number("corona.intensity") * f32::from(has_sun),
            radii: Vec2::splat(read.number("corona.radius")),
            of_width: true,
            opacity: 0.0,
        },
        bloom: Bloom::default(),
        cloud_top: cloud_top(variant),
        fog: if ps2 { read.number("fog.sky") } else { 0.0 },
        fog_on_horizon: false,
    };
    (lighting, sky)
}

/// The height on the dome that the top row of the clouds reaches.
pub fn cloud_top(variant: Variant) -> f32 {
    if matches!(variant, Variant::Xbox | Variant::X360) { 0.85 } else { CLOUD_TOP }
}

/// What is left of `live` on a track that was baked with `baked`.
pub fn on_baked_track(variant: Variant, live: Lighting, baked: Light) -> Lighting {
    if variant.is_psp() {
        return Lighting { scenery_light: baked, ..live };
    }
    // Only highlights follow the file. A car's light comes from grey probes, which hold half of a noon in a tunnel.
    let scenery_light =
        Light { direction: baked.direction, ambient: baked.ambient, diffuse: baked.diffuse, ..live.light };
    let grey = |color: Vec3| Vec3::splat(luma(color));
    let light = Light { ambient: grey(baked.ambient), diffuse: grey(baked.diffuse), ..scenery_light };
    let covered_light = Light { ambient: Vec3::splat(0.28), diffuse: Vec3::splat(0.24), ..light.under_cover() };
    Lighting { light, scenery_light, covered_light, ..live }
}

/// Burnout 3 on PS2 looks fog up from its depth buffer, whose near plane follows the fog's distance.
fn ps2_fog(distance: f32) -> FogCurve {
    let near = (0.0003 * distance).clamp(0.003, 0.4);
    let scale = 16_773_860.0 / (near.recip() - 1e-4);
    FogCurve::DepthTable { scale, bias: 1678.0 - scale * 1e-4, start: 0.07 * distance, end: distance }
}

/// The file has no ambient light. For baking, it is the mean of the sky, half way to grey.
fn sky_light(gradient: &RgbaImage) -> Vec3 {
    let rows = (gradient.height() * 25 / 32).max(1);
    let sum: Vec3 = (0..rows)
        .map(|row| Vec3::from_array([0, 1, 2].map(|channel| f32::from(gradient.get_pixel(0, row)[channel]))))
        .sum();
    let mean = sum / (255.0 * rows as f32);
    0.08 + 0.76 * mean.lerp(Vec3::splat(mean.element_sum() / 3.0), 0.55)
}
