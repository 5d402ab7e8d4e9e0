//! The scene's light, fog and camera, packed as the game's external constants hold them.

use glam::{Mat4, Vec3, Vec4, vec4};

use crate::scene::{FrameInputs, Input, ObjectInputs};

pub const CLAMPED_DIFFUSE: &Input =
    &Input { name: "clamped_diffuse", per_object: true, read: |_, object| object.light.diffuse.min(Vec3::ONE).into() };
pub const OPAQUE_FOG_COLOR: &Input = &Input {
    name: "opaque_fog_color",
    per_object: false,
    read: |frame, _| frame.lighting.fog.color.extend(1.0).into(),
};
pub const IRRADIANCE: &Input =
    &Input { name: "irradiance", per_object: true, read: |_, object| irradiance(object.light.ambient).into() };
pub const SCATTERING: &Input =
    &Input { name: "scattering", per_object: true, read: |frame, object| scattering(frame, object).into() };
pub const OBJECT_FOG: &Input =
    &Input { name: "object_fog", per_object: true, read: |frame, object| object_fog(frame, object).into() };
pub const PACKED_VIEW_PROJECTION: &Input =
    &Input { name: "packed_view_projection", per_object: false, read: |frame, _| packed_view_projection(frame).into() };

/// The game's fog is `saturate(distance * x - y) ^ z * w`. It applies to vehicles too.
fn scattering(frame: &FrameInputs, object: &ObjectInputs) -> Vec4 {
    let (range, fog) = (frame.fog_range(1.0), frame.lighting.fog);
    let slope = (range.y - range.x).max(1e-6).recip();
    vec4(slope, range.x * slope, fog.power.unwrap_or(1.0), if object.lit { fog.strength } else { 0.0 })
}

/// That fog at the object's origin: the colour to add, and the share of the object's own that is left.
fn object_fog(frame: &FrameInputs, object: &ObjectInputs) -> Vec4 {
    let (k, distance) = (scattering(frame, object), frame.eye.distance(object.world.w_axis.truncate()));
    let share = ((distance * k.x - k.y).clamp(0.0, 1.0).powf(k.z) * k.w).clamp(0.0, 1.0);
    (frame.lighting.fog.color * share).extend(1.0 - share)
}

/// A constant colour, then each channel's terms in the normal's x, y, z and x squared. More of the sky reaches faces
/// that look up.
fn irradiance(ambient: Vec3) -> Mat4 {
    let [red, green, blue] = ambient.to_array().map(|channel| 0.2 * channel * Vec4::Y);
    Mat4::from_cols(ambient.extend(0.0), red, green, blue)
}

/// The vectors that give clip X, clip Y and view Z; then the scale and bias from view Z to clip Z, and to clip W.
fn packed_view_projection(frame: &FrameInputs) -> Mat4 {
    let (whole, Mat4 { z_axis: z, w_axis: w, .. }) = (frame.camera.view_projection(), frame.camera.projection);
    Mat4::from_cols(whole.row(0), whole.row(1), frame.camera.view.row(2), vec4(z.z, w.z, z.w, w.w))
}
