//! The library's documented face: a few types over the layers beneath.

#[cfg(feature = "render")]
mod preview;
mod shader;

#[cfg(feature = "render")]
pub use self::preview::{Device, Preview};
pub use self::shader::{Shader, Translation};
