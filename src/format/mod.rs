//! Faithful readers and writers. Nothing here decides how anything is drawn.

pub mod bytes;
pub mod cocos;
pub mod d3d9;
pub mod dds;
pub mod enviro;
pub mod original;
pub mod paradise;
pub mod picture;
pub mod texels;
pub mod text;
pub mod toml_file;
pub mod wfx;
pub mod wgsl;
pub mod wow;
