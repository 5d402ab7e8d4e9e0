//! Everything that a user can say about a scene. Each option is both a flag and a key of a scene file.

mod arguments;
mod capture;
mod changes;
mod compile;
mod quantity;
mod scene;
mod scene_file;
mod setup;
mod shard;
mod sweep;
mod tables;
mod track;

pub use self::capture::{CaptureOptions, SAVED};
pub use self::changes::OptionChanges;
pub use self::compile::{CompileOptions, CompileRequest};
pub use self::quantity::{Point, Rgb, Size};
pub use self::scene::{DebugView, SceneOptions, ShotSetup, StageKind, Variant, Weather};
pub use self::setup::{DEFAULT_SIZE, ModelRequest, Setup};
pub use self::shard::Shard;
pub use self::sweep::{Steps, Sweep};
pub use self::tables::TableRequest;
pub use self::track::{Track, Tunnel};
