//! The lights and cameras of a model's file.

use glam::{DMat4, Mat4, Vec3};

use crate::scene::animation::{Motion, Poses};
use crate::scene::{Animator, Bounds, Camera};

/// A scene's further punctual lights are left out.
pub const MAX_LIGHTS: usize = 128;

/// Where a light or a camera is in its model. Each points along its -Z.
#[derive(Clone, Debug)]
pub struct Attachment(pub Motion);

impl Attachment {
    pub fn then(&self, transform: DMat4) -> Self {
        Self(self.0.clone().then(transform))
    }

    pub fn moves(&self) -> bool {
        self.0.clip.is_some()
    }

    pub fn place(&self, poses: &mut Poses) -> Mat4 {
        self.0.place(poses.of(&self.0)).transform.as_mat4()
    }
}

impl Animator for Attachment {
    fn transform(&self, time: f32) -> Mat4 {
        self.place(&mut Poses::at(time))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Projection {
    /// With its vertical field of view, in radians.
    Perspective(f32),
    /// With half the height that it sees.
    Orthographic(f32),
}

#[derive(Clone, Debug)]
pub struct ModelCamera {
    pub name: String,
    pub projection: Projection,
}

impl ModelCamera {
    /// The camera in its own frame. With `transform` from that, its target is as deep as the middle of `model`, so that
    /// an orbit turns about that.
    pub fn in_own_frame(&self, transform: Mat4, model: Bounds) -> Camera {
        let (eye, forward) = (transform.w_axis.truncate(), (-transform.z_axis.truncate()).normalize_or(Vec3::NEG_Z));
        let least = 0.1 * model.size().length() + 1e-3 * eye.length();
        let distance = Some((model.center() - eye).dot(forward).max(least)).filter(|it| it.is_normal()).unwrap_or(1.0);
        let (fov, is_orthographic) = match self.projection {
            Projection::Perspective(fov) => (fov, false),
            Projection::Orthographic(top) => (2.0 * (top / distance).atan(), true),
        };
        Camera { is_orthographic, ..Camera::new(Vec3::ZERO, distance * Vec3::NEG_Z, fov.to_degrees()) }
    }
}
