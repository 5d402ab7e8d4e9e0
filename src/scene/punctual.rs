//! Point, spot and directional lights, as `KHR_lights_punctual` defines them.

use glam::{Mat4, Vec3, Vec4};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightShape {
    Directional,
    Point,
    /// Its light falls off between these angles from its axis, in radians.
    Spot {
        inner: f32,
        outer: f32,
    },
}

/// A light at the origin that shines along -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PunctualLight {
    pub shape: LightShape,
    /// Its colour times its intensity, in linear light: candela, or lux for a directional one.
    pub color: Vec3,
    /// The distance at which it has faded out. It may be infinite.
    pub range: f32,
}

impl PunctualLight {
    /// The light that looks the same on a model that is `scale` times as large.
    pub fn scaled(self, scale: f32) -> Self {
        match self.shape {
            LightShape::Directional => self,
            _ => Self { color: self.color * scale * scale, range: self.range * scale, ..self },
        }
    }

    /// Its position, or with a w of 0 the direction towards it; its colour, and one over its range squared; and a plane
    /// in which the direction towards it gives the square root of a spot's falloff.
    pub fn uniforms(&self, world: Mat4) -> [Vec4; 3] {
        let (back, color) = (world.z_axis.truncate().normalize_or(Vec3::Z), self.color.extend(self.range.powi(-2)));
        match self.shape {
            LightShape::Directional => [back.extend(0.0), self.color.extend(0.0), Vec4::W],
            LightShape::Point => [world.w_axis, color, Vec4::W],
            LightShape::Spot { inner, outer } => {
                [world.w_axis, color, back.extend(-outer.cos()) / (inner.cos() - outer.cos()).max(1e-3)]
            }
        }
    }
}
