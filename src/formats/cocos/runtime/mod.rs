//! What the running engine does around an effect: its macros, its light and sky, and its order of passes.

mod cameras;
pub mod fields;
mod globals;
mod lights;
mod pipeline;
mod queues;
pub mod settings;
mod shadows;
mod sky;
pub mod staged;
mod visit;
pub mod world;
