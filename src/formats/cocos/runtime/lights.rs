//! The lights that `forward-add` passes draw, one at a time.

use glam::{Mat3, Vec3, Vec4, vec3};

use super::settings::Reading;
use super::shadows::LightCamera;
use crate::formats::cocos::uniforms::vectors;
use crate::params::Values;
use crate::scene::Bounds;

/// By the engine's numbers for them, from 1.
const CLASSES: [&str; 4] = ["cc.SphereLight", "cc.SpotLight", "cc.PointLight", "cc.RangedDirectionalLight"];

/// Linear sRGB of luminance 1, by Krystek's approximation of the Planckian locus.
fn black_body(kelvins: f32) -> Vec3 {
    let kelvins = f64::from(kelvins.clamp(1000.0, 15000.0));
    let quadratic = |[a, b, c]: [f64; 3]| (a + kelvins * (b + kelvins * c)) as f32;
    let u = quadratic([0.860117757, 1.54118254e-4, 1.28641212e-7]) / quadratic([1.0, 8.42420235e-4, 7.08145163e-7]);
    let v = quadratic([0.317398726, 4.22806245e-5, 4.20481691e-8]) / quadratic([1.0, -2.89741816e-5, 1.61456053e-7]);
    let from_xyz = Mat3::from_cols(
        vec3(3.240454, -0.969266, 0.055643),
        vec3(-1.537139, 1.876011, -0.204026),
        vec3(-0.498531, 0.041556, 1.057225),
    );
    from_xyz * vec3(3.0 * u, 2.0 * v, 4.0 - u - 10.0 * v) / (2.0 * v)
}

pub fn color(light: Reading) -> Vec3 {
    let tint =
        if light.flag("use_color_temperature") { black_body(light.number("color_temperature")) } else { Vec3::ONE };
    light.vector("color").truncate() * tint
}

/// A light in one frame.
pub struct Light<'a> {
    pub reading: Reading<'a>,
    /// Holds all that it lights.
    pub bounds: Bounds,
    /// That of a spot light.
    pub cone: Option<LightCamera>,
}

impl<'a> Light<'a> {
    pub fn new(reading: Reading<'a>) -> Self {
        let (placement, range) = (reading.placement(), reading.number("range"));
        let bounds = match &*reading.group.class {
            "cc.RangedDirectionalLight" => {
                Bounds::around([-0.5, 0.5].map(|end| end * reading.scale())).transformed(placement)
            }
            _ => Bounds::around([-range, range].map(|end| placement.w_axis.truncate() + end)),
        };
        let cone = || LightCamera::spot(placement, reading.number("spot_angle"), range);
        Self { reading, bounds, cone: (reading.group.class == "cc.SpotLight").then(cone) }
    }

    /// Whether it may light anything within `bounds`.
    pub fn touches(&self, bounds: Bounds) -> bool {
        (bounds.min.cmple(self.bounds.max) & bounds.max.cmpge(self.bounds.min)).all()
            && self.cone.is_none_or(|cone| cone.sees(bounds))
    }

    pub fn uniforms(&self, exposure: f32, is_shadowed: bool) -> Values {
        let (light, placement) = (self.reading, self.reading.placement());
        let number = 1 + CLASSES.iter().position(|&class| class == light.group.class).unwrap_or_default();
        let (intensity, shape, size) = if number == CLASSES.len() {
            (light.exposed("illuminance", exposure), placement.x_axis, (0.5 * light.scale()).extend(0.0))
        } else {
            let cosine = self.cone.map_or(0.0, |_| (light.number("spot_angle").to_radians() / 2.0).cos());
            let shape = Vec4::new(light.number("size"), light.number("range"), cosine, is_shadowed.into());
            (
                light.exposed("luminance", 10000.0 * exposure),
                shape,
                Vec4::W * light.number("angle_attenuation_strength"),
            )
        };
        vectors([
            ("cc_lightPos", placement.w_axis.with_w(number as f32)),
            ("cc_lightColor", color(light).extend(intensity)),
            ("cc_lightSizeRangeAngle", shape),
            ("cc_lightDir", -placement.z_axis),
            ("cc_lightBoundingSizeVS", size),
        ])
    }
}
