//! A scene's cameras in one frame.

use glam::camera::rh;
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles, vec2};

use super::fields::number;
use super::settings::Reading;
use crate::scene::{Frame, StepCamera, Tile};

/// The bits of `_clearFlags`.
pub const CLEARS_COLOR: u32 = 1;
pub const CLEARS_DEPTH: u32 = 2;
pub const CLEARS_TO_SKY: u32 = 8;

pub struct Camera<'a> {
    pub reading: Reading<'a>,
    /// For the whole picture.
    pub whole: StepCamera,
    pub near_far: Vec2,
    /// The tangents of half its fields of view, which even an orthographic one fits its cascades to.
    pub slopes: Vec2,
    pub clear_flags: u32,
    /// The part of the picture that it draws, from the bottom left, as shares: a corner and a size.
    viewport: Vec4,
}

impl<'a> Camera<'a> {
    /// The frame's view takes the place of the main one.
    pub fn new(reading: Reading<'a>, frame: &Frame) -> Self {
        let (json, size) = (reading.group.json(), frame.inputs.size);
        let field = |key: &str, default| number(&json[key]).unwrap_or(default);
        let rect = [("x", 0.0), ("y", 0.0), ("width", 1.0), ("height", 1.0)];
        let viewport = Vec4::from(rect.map(|(key, default)| number(&json["_rect"][key]).unwrap_or(default)));
        let aspect = size.x * viewport.z / (size.y * viewport.w);
        let slope = (field("_fov", 45.0).to_radians() / 2.0).tan();
        let mut slopes = vec2(aspect, 1.0) * if field("_fovAxis", 0.0) == 0.0 { slope } else { slope / aspect };
        let (mut view, mut near_far) =
            (reading.placement().inverse(), vec2(field("_near", 1.0), field("_far", 1000.0)));
        let mut half_height = (field("_projection", 1.0) == 0.0).then(|| field("_orthoHeight", 10.0));
        if reading.group.is_main_camera() {
            let (given, fitted) = (frame.inputs.camera, frame.inputs.near_far);
            let eye = reading.placement().w_axis.truncate();
            // Away from its place, it must not cut off what the user looks at.
            near_far = match reading.group.has_node() {
                true if frame.inputs.eye.distance(eye) <= 1e-4 * eye.length().max(1.0) => near_far,
                true => vec2(near_far.x.min(fitted.x).max(fitted.x / 100.0), near_far.y.max(fitted.y)),
                false => fitted * vec2(0.25, 16.0),
            };
            let top = given.projection.y_axis.y.recip();
            (view, half_height) = (given.view, (given.projection.w_axis.w != 0.0).then_some(top));
            if half_height.is_none() {
                slopes = vec2(aspect, 1.0) * top;
            }
        }
        let projection = match half_height {
            Some(top) => {
                rh::proj::directx::orthographic(-top * aspect, top * aspect, -top, top, near_far.x, near_far.y)
            }
            None => rh::proj::directx::perspective(2.0 * slopes.y.atan(), aspect, near_far.x.max(1e-9), near_far.y),
        };
        let clear_flags = field("_clearFlags", 7.0) as u32;
        Self { reading, whole: StepCamera::new(view, projection), near_far, slopes, clear_flags, viewport }
    }

    /// The camera for its viewport, within the tile that `crop` gives.
    pub fn within(&self, crop: Vec4) -> StepCamera {
        let (corner, size) = (self.viewport.xy(), self.viewport.zw());
        let place =
            Mat4::from_translation((2.0 * corner + size - 1.0).extend(0.0)) * Mat4::from_scale(size.extend(1.0));
        StepCamera::new(self.whole.view, place * self.whole.projection).cropped(crop)
    }

    /// The pixels of its viewport in a target of `pixels` that shows `crop`, unless that is all of them.
    pub fn scissor(&self, crop: Vec4, pixels: UVec2) -> Option<Tile> {
        let (corner, size) = (self.viewport.xy(), self.viewport.zw());
        let [a, b] = [corner, corner + size].map(|at| {
            let share = 0.5 + vec2(0.5, -0.5) * ((2.0 * at - 1.0) * crop.xy() + crop.zw());
            (share * pixels.as_vec2()).round().as_uvec2().min(pixels)
        });
        Some(Tile { origin: a.min(b), size: a.max(b) - a.min(b) }).filter(|tile| tile.size != pixels)
    }

    pub fn background(&self) -> Vec3 {
        if self.clear_flags & CLEARS_COLOR == 0 { Vec3::ZERO } else { self.reading.vector("color").truncate() }
    }
}
