//! A track's files as plain data: `static.dat`, `streamed.dat` and `Gamedata.bgd`. Space is right-handed, with Y up.

mod collision;
mod layout;
mod material;
mod model;
mod placement;
mod read;
mod rewrite;
mod route;
mod table;
mod unit;

use std::path::PathBuf;
use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};
use image::RgbaImage;

use self::layout::Layout;
pub use self::rewrite::Rewrite;
use crate::options::Variant;

/// Every index in it is in range, and every number is finite.
#[derive(Debug)]
pub struct TrackFile {
    pub platform: Variant,
    /// A later game's, whose layout is less well known.
    pub is_experimental: bool,
    /// The stored colour that leaves a texel unchanged on screen: 64 on the consoles, 255 in Legends.
    pub full_color: f32,
    layout: Layout,
    pub static_file: Source,
    /// It may have no bytes, and then the units hold only props.
    pub streamed_file: Source,
    pub textures: Vec<Texture>,
    pub materials: Vec<Material>,
    pub units: Vec<Unit>,
    pub backdrops: Vec<Group>,
    pub chevrons: Vec<Group>,
    pub water: Vec<Group>,
    /// What only a car's reflection shows.
    pub reflections: Vec<Group>,
    /// The finest meshes of each type, in its own space.
    pub instance_types: Vec<Group>,
    pub prop_types: Vec<Group>,
    /// Those of every stage, without repeats. Empty if there is no `Gamedata.bgd`.
    pub lanes: Vec<Lane>,
    /// Where the cars of the first stage start. A car faces +Z.
    pub grid: Vec<Mat4>,
}

pub type Group = Vec<Mesh>;

/// A file as it is stored.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

/// One of the two files that hold a track's light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DataFile {
    Static,
    Streamed,
}

/// Where a value is stored. In a packed file, the offset counts unpacked bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub file: DataFile,
    pub offset: u32,
}

#[derive(Clone, Debug)]
pub struct Texture {
    /// The largest level. An alpha of 255 is 1.
    pub image: Arc<RgbaImage>,
}

/// What a material means, on any platform.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub shading: Shading,
    /// As stored. Xbox doubles the finished frame, and with it the highlight.
    pub specular_strength: f32,
    pub specular_exponent: f32,
    /// Whether [`Mesh::gates`] scale the highlight.
    pub is_gated: bool,
    /// Indices of textures: none, one, or the frames of an animation.
    pub frames: Vec<usize>,
    /// 0 if the first frame stays.
    pub seconds_per_frame: f32,
    /// U grows by `1 - fract(speed * time)`. 0 if it does not scroll.
    pub scroll_speed: f32,
    /// The scroll moves in whole steps of this much U. 0 if it is smooth.
    pub scroll_step: f32,
    pub is_two_sided: bool,
    pub alpha: Alpha,
    /// Whether the vertex's alpha, over [`TrackFile::full_alpha`], multiplies the texel's.
    pub uses_vertex_alpha: bool,
    pub writes_depth: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shading {
    /// The texel times the baked colour, or times a placement's tint.
    Plain,
    /// Plain, and the light's highlight where the texel's alpha allows.
    Highlights,
    /// The texture is looked up by the reflected ray.
    Reflected,
    /// Untextured lines. PS2 subtracts their colour from what is behind them.
    Wires,
    /// Plain, with the light's colour added.
    Lamp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    /// The texel's alpha is gloss.
    Opaque,
    /// Drawn where alpha is above this share of 1.
    Cutout(f32),
    /// Blended by alpha times this scale, which is 1 except on Xbox.
    Blend(f32),
    /// Blended by this opacity, whatever the texel's alpha.
    Constant(f32),
    Additive,
}

/// Only the vertices that `indices` uses. Each list of them is either empty or as long as `positions`.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    pub material: usize,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// V = 0 is the top row.
    pub uvs: Vec<Vec2>,
    /// RGBA as stored, with 5551 widened to bytes. Where no alpha is stored it is [`TrackFile::full_alpha`].
    pub colors: Vec<[u8; 4]>,
    /// What scales the highlight at each vertex; 1 leaves it unchanged.
    pub gates: Vec<f32>,
    /// Counter-clockwise triangles, none of them degenerate; or pairs, if `is_lines`.
    pub indices: Vec<u32>,
    pub is_lines: bool,
    /// The file that holds the colours, and the offset of each. Meshes may share a vertex.
    pub file: DataFile,
    pub color_offsets: Vec<u32>,
}

/// A stretch of the track, which the game loads as one.
#[derive(Debug, Default)]
pub struct Unit {
    /// In the order of drawing.
    pub fine: Vec<Mesh>,
    /// The index in `fine` of the first mesh that is drawn after the cars.
    pub first_after_cars: usize,
    /// What reflections show, and the game from afar.
    pub coarse: Vec<Mesh>,
    /// The groups that are drawn while the camera is in this unit. `None` if the file does not say which backdrops.
    pub backdrops: Option<Vec<usize>>,
    pub chevrons: Option<usize>,
    pub water: Option<usize>,
    pub instances: Vec<Placement>,
    pub props: Vec<Placement>,
    /// What cars drive on and hit. Empty on PSP.
    pub collision: Vec<Polygon>,
    pub probes: Vec<Probe>,
}

/// An instance or a prop in its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// An index of the instance types or of the prop types.
    pub kind: usize,
    /// It may mirror.
    pub matrix: Mat4,
    /// The baked colour; 1 leaves a texel unchanged. On PSP it is 1, and the type's vertices hold the colour.
    pub tint: Vec3,
    /// That of the matrix, which holds the tint; `None` on PSP.
    pub address: Option<Address>,
}

/// A triangle of the collision mesh. A stored quad gives two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Polygon {
    pub corners: [Vec3; 3],
    /// Each corner's index in the unit's probes.
    pub probes: [u16; 3],
}

/// The grey light that falls on a car.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probe {
    /// Spherical harmonics: constant, y, z, x, xy, yz, zz, xz, xx - yy.
    pub coefficients: [i8; 9],
    pub address: Address,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lane {
    /// The midpoint of each rung. Those of a full lap may end where they start.
    pub points: Vec<Vec3>,
    pub is_full_lap: bool,
}

impl TrackFile {
    /// The stored vertex alpha that means 1.
    pub fn full_alpha(&self) -> f32 {
        if self.platform == Variant::Ps2 { 128.0 } else { 255.0 }
    }
}
