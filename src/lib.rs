//! A preview renderer for game lighting, effects and shaders.
//!
//! A [`Preview`] is a set of open files: lighting, models, a material, or a scene file that names them. They combine
//! by kind, as on the command line. A [`Device`] draws it, with no display.
//!
//! ```
//! use slicelight::{Device, Preview};
//!
//! let mut preview = Preview::open(["scenes/sunset.toml"])?;
//! preview.set("fog.end", "600")?;
//! preview.set_shot("vista")?;
//!
//! let picture = Device::open(None)?.capture(&preview, 320, 180)?;
//! assert_eq!(picture.dimensions(), (320, 180));
//! # Ok::<(), slicelight::Diagnostic>(())
//! ```
//!
//! A [`Shader`] is translated with no device.
//!
//! ```
//! use slicelight::{Shader, Target};
//!
//! let wgsl = Shader::new(["shaders/starter.effect"]).define("USE_RIM").translate(Target::Wgsl)?;
//! assert!(wgsl.text().is_some_and(|text| text.contains("fn fs_main")));
//! # Ok::<(), slicelight::Diagnostic>(())
//! ```
//!
//! Bad input gives a [`Diagnostic`], which says where the problem is. The library never prints or exits. Colours are
//! stored (gamma-encoded) values throughout, and space is right-handed, with Y up, in metres.
//!
//! The default feature, `app`, builds the program. With `default-features = false` the library only translates, and needs
//! no wgpu, winit or egui; the feature `render` adds [`Preview`] and [`Device`] to that.

#![cfg_attr(all(feature = "app", not(test)), warn(unused_crate_dependencies))]
#![cfg_attr(not(feature = "app"), allow(dead_code, unused_imports, reason = "the program uses them"))]
#![cfg_attr(not(feature = "internals"), warn(missing_docs))]
#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::print_stdout, clippy::exit)]

mod api;
mod atom;
pub mod diag;

#[cfg(feature = "app")]
#[doc(hidden)]
pub mod cli;

// They are private in any other build, so that the compiler finds what nothing uses.
cfg_select! {
    feature = "internals" => {
        pub mod asset;
        pub mod bake;
        pub mod capture;
        pub mod codecs;
        pub mod compare;
        pub mod document;
        pub mod editor;
        pub mod files;
        pub mod formats;
        pub mod lettering;
        pub mod light;
        pub mod noise;
        pub mod options;
        pub mod params;
        pub mod render;
        pub mod scene;
        pub mod shader;
        pub mod sky;
        pub mod stages;
        pub mod suite;
        pub mod trace;
        pub mod verify;
    }
    _ => {}
}
#[cfg(not(feature = "internals"))]
mod asset;
#[cfg(not(feature = "internals"))]
mod bake;
#[cfg(all(feature = "render", not(feature = "internals")))]
mod capture;
#[cfg(not(feature = "internals"))]
mod codecs;
#[cfg(not(feature = "internals"))]
mod compare;
#[cfg(all(feature = "render", not(feature = "internals")))]
mod document;
#[cfg(all(feature = "app", not(feature = "internals")))]
mod editor;
#[cfg(not(feature = "internals"))]
mod files;
#[cfg(not(feature = "internals"))]
mod formats;
#[cfg(all(feature = "render", not(feature = "internals")))]
mod lettering;
#[cfg(not(feature = "internals"))]
mod light;
#[cfg(not(feature = "internals"))]
mod noise;
#[cfg(not(feature = "internals"))]
mod options;
#[cfg(not(feature = "internals"))]
mod params;
#[cfg(all(feature = "render", not(feature = "internals")))]
mod render;
#[cfg(not(feature = "internals"))]
mod scene;
#[cfg(not(feature = "internals"))]
mod shader;
#[cfg(not(feature = "internals"))]
mod sky;
#[cfg(all(feature = "render", not(feature = "internals")))]
mod stages;
#[cfg(all(feature = "app", not(feature = "internals")))]
mod suite;
#[cfg(all(feature = "app", not(feature = "internals")))]
mod trace;
#[cfg(all(feature = "app", not(feature = "internals")))]
mod verify;

pub use image::RgbaImage;

#[cfg(feature = "render")]
pub use self::api::{Device, Preview};
pub use self::api::{Shader, Translation};
#[doc(inline)]
pub use self::asset::Target;
pub use self::diag::Diagnostic;
