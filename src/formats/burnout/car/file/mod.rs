//! A car's `.bgv` or `.btv` file as plain data. A car faces +Z, with Y up.

mod read;

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};
use image::RgbaImage;

use crate::options::Variant;

/// The finest level of an undamaged car.
#[derive(Debug)]
pub struct CarFile {
    pub platform: Variant,
    /// The body and its panels, in the car's space.
    pub body: Vec<CarMesh>,
    /// One wheel, about its own centre. Its axle is X.
    pub wheel: Vec<CarMesh>,
    /// The place of each wheel. Those of one side mirror.
    pub wheels: Vec<Mat4>,
    pub wheel_radius: f32,
    /// The car's own texture in each of its palettes; at least one. Alpha is how much it reflects, and 255 is 1.
    pub paints: Vec<Arc<RgbaImage>>,
}

/// The three lists of vertices are equally long.
#[derive(Clone, Debug, PartialEq)]
pub struct CarMesh {
    pub finish: Finish,
    pub texture: CarTexture,
    /// Below 1 only for glass on PS2, where the file gives it.
    pub opacity: f32,
    /// Whether the texel's alpha is its opacity. Only PS2's files say so.
    pub is_blended: bool,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    /// Counter-clockwise triangles, none of them degenerate. PS2 draws both sides.
    pub indices: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Finish {
    Reflective,
    Matt,
    Glass,
    /// Always drawn, and brighter while it is lit.
    Lamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CarTexture {
    /// One of [`CarFile::paints`].
    Own,
    /// `VehicleUnderside` in `Data/Global.txd`.
    Underside,
    /// `UnbrokenGlass` in `Data/Global.txd`.
    Glass,
}
