//! Everything that a user can say about a scene. Each option is both a flag and a key of a scene file.

mod arguments;
mod capture;
mod compile;
mod quantity;
mod scene;
mod scene_file;
mod setup;
mod shard;
mod sweep;

pub use self::capture::CaptureOptions;
pub use self::compile::{CompileOptions, CompileRequest};
pub use self::quantity::{Point, Size};
pub use self::scene::{SceneOptions, ShotSetup, StageKind, Track, Variant};
pub use self::setup::{DEFAULT_SIZE, ModelRequest, Setup};
pub use self::shard::Shard;
pub use self::sweep::{Steps, Sweep};
