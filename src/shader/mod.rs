//! Shader front ends. Every route ends in WGSL, which is validated again before it runs.

pub mod d3d9;
mod export;
pub mod glsl;
pub mod hlsl;
mod library;
mod merge;
pub mod preprocess;
mod reflect;
mod size;
mod source;
mod splice;
mod stack;
mod tidy;
pub mod token;
mod translated;
mod validate;
mod varyings;
pub mod wgsl;

pub use export::{Language, export};
pub use library::{Chunk, Library, Memo, Sources};
pub use merge::{entry_suffix, merge};
pub use reflect::{Block, Global, Member, Shape, Stages};
pub use size::{MAX_DECLARATIONS, MAX_TOKENS};
pub use source::{Source, SourceFile};
pub use splice::{merge_passes, splice, stage_locations};
pub use stack::{on_this_thread, with_deep_stack};
pub use tidy::tidy;
pub use translated::Translated;
pub use varyings::{Location, ends, locations};
