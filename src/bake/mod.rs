//! How much of a sun and a sky reaches a point of a static world, by tracing rays. docs/lighting.md gives the model.

mod exposure;
mod occluders;

pub use self::exposure::{Exposure, Facing, Quality, Sample};
pub use self::occluders::{Cutout, Occluder, Occluders};
