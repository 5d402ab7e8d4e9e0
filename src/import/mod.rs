//! Interprets files as parts of a scene.

mod allowance;
pub mod cocos;
pub mod d3d9;
mod drive;
pub mod environment;
mod finish;
mod gltf;
mod kind;
pub mod lettering;
pub mod noise;
mod obj;
pub mod paradise;
pub mod plain;
mod quantity;
mod relocate;
mod scene_file;
mod setup;
mod shader_material;
mod shapes;
mod shard;
mod stage;
mod surface;
mod sweep;
mod undrawn;
pub mod wfx;
pub mod wow;

pub use allowance::{Allowance, check_parts, check_size};
pub use finish::Finish;
pub use kind::{FileKind, Input};
pub use quantity::{Point, Rgb, Size};
pub use setup::{Setup, ShotSetup, Track, Tunnel};
pub use shapes::Shape;
pub use shard::Shard;
pub use stage::{Cast, build_stage};
pub use surface::{Alpha, Model, Part, Surface};
pub use sweep::{Steps, Sweep};
