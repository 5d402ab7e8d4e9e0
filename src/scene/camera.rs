//! A viewpoint.

use glam::camera::rh;
use glam::{Mat4, Quat, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub eye: Vec3,
    /// Never equal to `eye`.
    pub target: Vec3,
    /// The vertical field of view, in degrees.
    pub fov: f32,
}

impl Camera {
    /// Faces a flat picture from -1 to 1.
    pub const FLAT: Self = Self { eye: Vec3::Z, target: Vec3::ZERO, fov: 90.0 };

    pub fn forward(&self) -> Vec3 {
        (self.target - self.eye).as_dvec3().normalize_or(glam::DVec3::NEG_Z).as_vec3()
    }

    pub fn view(&self) -> Mat4 {
        let forward = self.forward();
        let up = if forward.x.hypot(forward.z) < 1e-4 { Vec3::Z * forward.y } else { Vec3::Y };
        rh::view::look_to_mat4(self.eye, forward, up)
    }

    /// The tangent of half the vertical field of view.
    pub fn slope(&self) -> f32 {
        (self.fov.to_radians() / 2.0).tan()
    }

    /// The camera after `turns` about the vertical line through `pivot`.
    pub fn orbited(self, pivot: Vec3, turns: f32) -> Self {
        if turns == 0.0 {
            return self;
        }
        let turned = |point| pivot + Quat::from_rotation_y(turns * std::f32::consts::TAU) * (point - pivot);
        Self { eye: turned(self.eye), target: turned(self.target), ..self }
    }
}
