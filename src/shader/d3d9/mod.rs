//! Direct3D 9 programs: bytecode to WGSL, naga IR to bytecode, and an interpreter that needs neither.

pub mod bytecode;
pub mod compile;
mod counted;
mod interpret;
mod link;
mod lower;
mod module;
mod pixel1;
mod simplify;

pub use counted::Counted;
pub use interpret::{Machine, Signals};
pub use link::{FixedFunction, Fog, Linked, attribute};
pub use module::{Line, Module, SamplerUse, Sampling, StageBody, Uniform, vector};
pub use simplify::Simple;
