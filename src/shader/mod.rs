//! Shader front ends. Every route ends in WGSL, which is validated again before it runs.

pub mod glsl;
mod library;
mod merge;
pub mod preprocess;
mod reflect;
mod source;
mod tidy;
pub mod token;
pub mod wgsl;

pub use library::{Chunk, Library, Memo};
pub use merge::merge;
pub use reflect::{Block, Global, Member, Shape, Stages};
pub use source::{Source, SourceFile};
pub use tidy::tidy;
