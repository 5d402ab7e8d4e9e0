//! What the running engine does around an effect: its macros, its light and sky, and its order of passes.

mod cameras;
pub mod fields;
mod globals;
mod lights;
pub mod materials;
mod pipeline;
mod queues;
pub mod settings;
mod shadows;
mod sky;
mod visit;
pub mod world;
