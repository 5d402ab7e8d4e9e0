//! The settings that models and materials are shown in: the drive, the studio and the quad.

mod build;
mod drive;
mod floor;
mod lights;
mod shadows;

pub use self::build::build_stage;
