//! The settings that models and materials are shown in: the drive, the studio and the quad.

mod build;
mod drive;
mod driving;
mod floor;
mod hiding;
mod lights;
mod outline;
mod place;
mod shadows;
mod studio;

pub use self::build::build_stage;
pub use self::hiding::build_shown;
pub use self::outline::{Item, ItemKind, Outline, Owner, PlacedSurface};
