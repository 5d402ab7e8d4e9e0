//! What the running engine does around an effect.

#[allow(dead_code)]
pub mod world;
