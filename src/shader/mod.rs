//! Shader front ends. Every route ends in WGSL, which is validated again before it runs.

pub mod chunk;
pub mod glsl;
mod reflect;
mod source;
pub mod wgsl;

pub use reflect::{Global, Member, Shape, Stages};
pub use source::{Origin, Source, SourceFile};
