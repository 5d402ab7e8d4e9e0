//! Shader languages, to and from naga's IR. Every route ends in WGSL, which is parsed and validated again before it
//! runs. Facts come from that IR, and every rewrite is a pass over it.

mod analyze;
pub mod attributes;
mod budget;
pub mod checksum;
mod comments;
pub mod d3d9;
mod entry_names;
mod export;
pub mod glsl;
pub mod hlsl;
pub mod ir;
mod library;
mod link;
pub mod meaning;
mod merge;
mod origins;
pub mod passes;
pub mod preprocess;
mod preview;
mod reflect;
mod size;
mod source;
mod splice;
mod stack;
pub mod token;
mod translated;
mod validate;
mod varyings;
pub mod wgsl;

pub use budget::BudgetReport;
pub use entry_names::{entry_suffix, without_owner, without_pass};
pub use export::{Language, export};
pub use library::{Chunk, Library, Memo, Sources};
pub use merge::{merge, merge_changed};
pub use origins::Origins;
pub use preview::Preview;
pub use reflect::{Block, Global, Member, Shape, Stages};
pub use size::{MAX_DECLARATIONS, MAX_TOKENS};
pub use source::{MappedText, SourceFile};
pub use splice::{make_spliceable, rewritten, splice, stage_locations};
pub use stack::{on_this_thread, with_deep_stack};
pub use translated::Translated;
pub use validate::{Failure, validate};
pub use varyings::{Location, ends, interface, locations};
