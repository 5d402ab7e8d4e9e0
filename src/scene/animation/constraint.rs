//! Joints that do more than follow their parents: they turn about a pivot, ignore a part of the parent's transform, or
//! face the camera.

use glam::{DMat3, DMat4, DVec3, dvec3};

/// How a joint turns its X axis to the camera. Its Y axis then points right, and its Z axis up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Billboard {
    Spherical,
    /// It turns only about that axis of its own.
    AboutX,
    AboutY,
    AboutZ,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Constraint {
    /// The point that the joint is turned and scaled about.
    pub pivot: DVec3,
    pub ignores_translation: bool,
    pub ignores_rotation: bool,
    pub ignores_scale: bool,
    pub billboard: Option<Billboard>,
}

fn lengths(axes: DMat3) -> DMat3 {
    DMat3::from_diagonal(dvec3(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length()))
}

fn normalized(DMat3 { x_axis, y_axis, z_axis }: DMat3) -> DMat3 {
    DMat3::from_cols(x_axis.normalize_or(DVec3::X), y_axis.normalize_or(DVec3::Y), z_axis.normalize_or(DVec3::Z))
}

impl Constraint {
    /// From the joint to the skeleton's space. `to_view` turns that space to a camera's.
    pub(super) fn apply(&self, parent: DMat4, local: DMat4, to_view: Option<DMat3>) -> DMat4 {
        let (inherited, own) = (DMat3::from_mat4(parent), DMat3::from_mat4(local));
        let inherited = match (self.ignores_rotation, self.ignores_scale) {
            (false, false) => inherited,
            (false, true) => normalized(inherited),
            (true, false) => lengths(inherited),
            (true, true) => DMat3::IDENTITY,
        };
        let pivot = if self.ignores_translation { inherited * self.pivot } else { parent.transform_point3(self.pivot) };
        let (position, mut axes) = (pivot + inherited * local.w_axis.truncate(), inherited * own);
        if let Some((billboard, to_view)) = self.billboard.zip(to_view) {
            axes = to_view.transpose() * billboard.axes(normalized(to_view * axes), normalized(own)) * lengths(axes);
        }
        DMat4::from_mat3_translation(axes, position - axes * self.pivot)
    }
}

impl Billboard {
    /// The unit axes in view space, which looks along -Z. `seen` holds them as they would be, and `own` is the joint's
    /// own rotation.
    fn axes(self, seen: DMat3, own: DMat3) -> DMat3 {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = seen;
        // In the picture's plane, a quarter turn clockwise from `axis`.
        let across = |axis: DVec3| dvec3(axis.y, -axis.x, 0.0).normalize_or(DVec3::X);
        match self {
            Self::Spherical => DMat3::from_cols(DVec3::Z, DVec3::X, DVec3::Y) * own,
            Self::AboutX => DMat3::from_cols(x, across(x), x.cross(across(x))),
            Self::AboutY => DMat3::from_cols(-across(y), y, y.cross(across(y))),
            Self::AboutZ => DMat3::from_cols(across(z).cross(z), across(z), z),
        }
    }
}
