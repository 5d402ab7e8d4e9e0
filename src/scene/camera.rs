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
    /// Radians anticlockwise about its line of sight, as seen from behind it.
    pub roll: f32,
    /// If so, it sees at every depth as much as `fov` spans at the target.
    pub is_orthographic: bool,
}

impl Camera {
    /// Faces a flat picture from -1 to 1.
    pub const FLAT: Self = Self::new(Vec3::Z, Vec3::ZERO, 90.0);

    /// Upright, and in perspective.
    pub const fn new(eye: Vec3, target: Vec3, fov: f32) -> Self {
        Self { eye, target, fov, roll: 0.0, is_orthographic: false }
    }

    pub fn forward(&self) -> Vec3 {
        (self.target - self.eye).as_dvec3().normalize_or(glam::DVec3::NEG_Z).as_vec3()
    }

    pub fn view(&self) -> Mat4 {
        let forward = self.forward();
        let up = if forward.x.hypot(forward.z) < 1e-4 { Vec3::Z * forward.y } else { Vec3::Y };
        let upright = rh::view::look_to_mat4(self.eye, forward, up);
        if self.roll == 0.0 { upright } else { Mat4::from_rotation_z(-self.roll) * upright }
    }

    /// The camera after `transform`, whose scale does not count.
    pub fn placed(self, transform: Mat4) -> Self {
        let eye = transform.transform_point3(self.eye);
        let forward = transform.transform_vector3(self.forward()).normalize_or(Vec3::NEG_Z);
        let upright = Self { eye, target: eye + self.eye.distance(self.target) * forward, roll: 0.0, ..self };
        let up = (upright.view() * transform).transform_vector3(self.view().row(1).truncate());
        Self { roll: (-up.x).atan2(up.y), ..upright }
    }

    pub fn projection(&self, aspect: f32, near: f32, far: f32) -> Mat4 {
        if !self.is_orthographic {
            return rh::proj::directx::perspective(self.fov.to_radians(), aspect, near, far);
        }
        let top = self.slope() * self.eye.distance(self.target);
        rh::proj::directx::orthographic(-top * aspect, top * aspect, -top, top, near, far)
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
