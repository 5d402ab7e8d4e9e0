//! What is drawn, as plain data that needs no device.
//!
//! Space is right-handed with Y up, in metres. Front faces wind counter-clockwise, clip depth runs from 0 to 1,
//! and texture coordinates start at the top left. Colours are stored (gamma-encoded) values, and all arithmetic
//! happens on them, as it did on the consoles.

mod camera;
mod environment;
mod input;
mod material;
mod mesh;
mod program;
mod route;
mod scene;
mod shot;
pub mod srgb;

pub use camera::Camera;
pub use environment::{Bloom, Corona, Environment, Fog, FogCurve, Light, Lighting, SkyTexture, Sun};
pub use input::{FrameInputs, Input, ObjectInputs};
pub use material::{Mapped, Mapping, Material, Pass, RenderState, Sampler, Stencil, Texture, TextureSource};
pub use mesh::{Bounds, Mesh, Vertex};
pub use program::{Binding, Fill, Program, Resource, Scalar, Source};
pub use route::{Route, Volume};
pub use scene::{Effect, Instance, Matte, Role, Scene, Stage, StageKind, View};
pub use shot::{Rig, Shot};
