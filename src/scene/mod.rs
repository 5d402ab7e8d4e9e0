//! What is drawn, as plain data that needs no device and knows no file format.
//!
//! A [`Scene`] is a [`SceneGraph`] in an [`Environment`]. It poses itself for a time, and describes a [`Frame`], which
//! is all that the renderer sees.
//!
//! Space is right-handed with Y up, in metres. Front faces wind counter-clockwise, clip depth runs from 0 to 1, and
//! texture coordinates start at the top left. Colours are sRGB values, and game content does its arithmetic on those, as
//! the consoles did. A physically based program works in linear light, and tone maps its own result.

pub mod animation;
pub mod backdrop;
mod bounds;
mod buffers;
mod camera;
mod channels;
mod descriptor;
mod environment;
pub mod evaluate;
mod frame;
mod graph;
mod image;
pub mod input;
mod local_fog;
mod material;
mod mesh;
mod mesh_builder;
mod mipmap;
mod picking;
mod program;
mod punctual;
mod route;
pub mod shapes;
mod shot;
pub mod srgb;
mod tangents;

pub use self::bounds::Bounds;
pub use self::buffers::{Buffer, BufferSize};
pub use self::camera::Camera;
pub use self::channels::Channels;
pub use self::environment::{Environment, Fog, FogCurve, Highlights, Light, Lighting, Overrides, Relight};
pub use self::evaluate::{Matte, Pose, Scene};
pub use self::frame::{Drawn, Frame, FrameEffect, Load, Phase, Step, StepCamera, Target, Tile, View};
pub use self::graph::{Animator, Instance, SceneGraph, Visibility};
pub use self::image::{CubeMapping, Image, LazyImage};
pub use self::input::{FrameInputs, Input, ObjectInputs};
pub use self::local_fog::{LinearFog, LocalFog, PlacedFog};
pub use self::material::{
    Mapped, Mapping, Material, Pass, ProvokingVertex, RenderState, Sampler, Stencil, Texture, TextureSource,
};
pub use self::mesh::{Attribute, Mesh, Vertex, VertexColors};
pub use self::mesh_builder::MeshBuilder;
pub use self::picking::Ray;
pub use self::program::{Binding, EntryPoint, Fill, Program, Resource, Scalar, Source, StageInfo, UniformUse};
pub use self::punctual::{LightShape, PunctualLight};
pub use self::route::{Route, Volume};
pub use self::shot::{Rig, Shot};
