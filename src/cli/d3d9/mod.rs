//! The commands that only HLSL has.

pub mod fit;
pub mod fxc;
