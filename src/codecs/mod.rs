//! Faithful readers and writers. Nothing here decides how anything is drawn.

pub mod blp;
pub mod bytes;
pub mod dds;
pub mod ktx;
pub mod original;
pub mod picture;
pub mod pixels;
pub mod texels;
pub mod text;
pub mod toml_file;
pub mod wgsl;
