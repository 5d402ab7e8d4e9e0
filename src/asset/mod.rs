//! What files become, whatever their format, and the interfaces by which the rest of the program knows a format.

pub mod constants;
mod contents;
pub mod describe;
pub mod diff;
mod fixtures;
mod format;
mod game;
mod illumination;
mod limits;
mod model;
pub mod pbr;
pub mod placeholder;
pub mod plain_text;
mod playback;
pub mod relocate;
mod rigging;
pub mod shader_material;
mod stages_text;
mod surface;
mod switch;
mod target;
pub mod undrawn;

pub use self::contents::SceneContents;
pub use self::fixtures::{Attachment, MAX_LIGHTS, ModelCamera, Projection};
pub use self::format::*;
pub use self::game::{Game, GameItem};
pub use self::illumination::{Illumination, ShadowMap};
pub use self::limits::{MemoryBudget, check_parts, check_size};
pub use self::model::{MaterialVariant, Model, ModelPart, Vehicle};
pub use self::playback::{Playback, REST_POSE};
pub use self::rigging::{PointDeformation, RiggedPart};
pub use self::shader_material::{MaterialOverride, ShaderMaterial};
pub use self::stages_text::{merged_first, stages_text};
pub use self::surface::{Alpha, NativeMaterial, Surface};
pub use self::switch::{Switch, SwitchKind};
pub use self::target::Target;
