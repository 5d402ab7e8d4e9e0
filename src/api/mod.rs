//! The library's documented face: a few types over the layers beneath.

mod preview;
mod shader;

pub use self::preview::{Device, Preview};
pub use self::shader::{Shader, Translation};
