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

#![cfg_attr(not(test), warn(unused_crate_dependencies))]
#![warn(missing_docs)]
#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::print_stdout, clippy::exit)]

mod api;
mod atom;
pub mod diag;

// These are public for the program, its tests and its fuzzers.
#[doc(hidden)]
pub mod asset;
#[doc(hidden)]
pub mod capture;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod codecs;
#[doc(hidden)]
pub mod compare;
#[doc(hidden)]
pub mod document;
#[doc(hidden)]
pub mod editor;
#[doc(hidden)]
pub mod files;
#[doc(hidden)]
pub mod formats;
#[doc(hidden)]
pub mod lettering;
#[doc(hidden)]
pub mod noise;
#[doc(hidden)]
pub mod options;
#[doc(hidden)]
pub mod params;
#[doc(hidden)]
pub mod render;
#[doc(hidden)]
pub mod scene;
#[doc(hidden)]
pub mod shader;
#[doc(hidden)]
pub mod sky;
#[doc(hidden)]
pub mod stages;
#[doc(hidden)]
pub mod suite;
#[doc(hidden)]
pub mod verify;

pub use image::RgbaImage;

pub use self::api::{Device, Preview, Shader, Translation};
#[doc(inline)]
pub use self::asset::Target;
pub use self::diag::Diagnostic;
