//! The values of each platform's header that give a [`Look`].

use glam::Vec3;

use crate::asset::Look;
use crate::options::Variant;
use crate::params::{Value, Values};

/// The header's values and the `paint.` ones.
pub fn values(variant: Variant, look: &Look) -> Values {
    // As many digits as a person would type.
    let short = |number: f32| (1000.0 * number).round() / 1000.0;
    let (number, vector) = (|it: f32| Value::Float(short(it)), |it: Vec3| Value::from(it.to_array().map(short)));
    let by_night = |night: f32, day: f32| if look.is_night { night } else { day };
    let mut values = vec![
        ("fog.color", vector(look.fog)),
        ("light.direction", vector(-look.to_sun)),
        ("sun.color", vector(look.sun)),
        ("paint.enabled", Value::Bool(true)),
        ("paint.zenith", vector(look.zenith)),
        ("paint.horizon", vector(look.horizon)),
        ("paint.gradient", Value::AUTO),
        ("paint.glow", vector(look.glow)),
        ("paint.cloud_color", vector(look.cloud_color)),
        ("paint.cloud_shade", vector(look.cloud_shade)),
        ("paint.cloud_cover", number(look.cloud_cover)),
        ("paint.stars", number(look.stars)),
        ("paint.moon", Value::Bool(look.is_night)),
    ];
    if variant.is_psp() {
        values.extend([
            ("fog.enabled", Value::Bool(true)),
            ("fog.start", number((0.03 * look.visibility).round())),
            ("fog.end", number((2.0 * look.visibility).round())),
            ("light.ambient", vector(look.ambient)),
            ("light.diffuse", vector(look.diffuse)),
            ("light.specular", vector((1.3 * look.diffuse).min(Vec3::ONE))),
            ("sun.enabled", Value::Bool(!look.is_night)),
            ("sun.direction", vector(look.to_sun)),
            ("sun.core_color", vector(look.sun.lerp(Vec3::splat(look.sun.max_element()), 0.8))),
            ("corona.enabled", Value::Bool(true)),
            // The moon is painted in the corona's texture.
            ("corona.color", vector(by_night(7.0, look.glare) * look.sun)),
            ("corona.size_x", number(by_night(34.0, 90.0))),
            ("corona.size_y", number(by_night(34.0, 90.0))),
        ]);
    } else {
        values.extend([
            ("fog.distance", number(look.visibility.round())),
            ("fog.strength", number((1.05 - look.visibility / 3600.0).min(1.0))),
            ("light.color", vector(1.3 * look.diffuse)),
            ("corona.intensity", number(by_night(4.4, look.glare))),
            ("corona.radius", number(by_night(0.07, 0.2))),
        ]);
    }
    values.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}
