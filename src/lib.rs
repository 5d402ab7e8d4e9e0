//! A preview renderer for game lighting, effects and shaders.
//!
//! Files become a [`model::Scene`] by way of a [`document::Document`]; a [`render::Renderer`] draws it, into a
//! window or for [`capture`]. Only drawing needs a device. Bad input gives a [`diag::Diagnostic`].
//!
//! ```
//! use slicelight::{capture, diag::Report, document::Document, files::Files, import::Setup, render};
//!
//! let setup = Setup { shot: Some("tunnel".into()), size: Some("320x180".parse()?), ..Setup::default() };
//! let mut document = Document::open(&Files::default(), setup, &mut Report::default())?;
//! document.set("tunnel.ambient", "#403020")?;
//!
//! let mut renderer = render::Renderer::new(&render::Gpu::open(None)?);
//! let picture = capture::still(&mut renderer, &document.scene(), &document.view()?)?;
//! assert_eq!(picture.dimensions(), (320, 180));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::print_stdout, clippy::exit)]

pub mod capture;
pub mod cli;
pub mod compare;
pub mod diag;
pub mod document;
pub mod editor;
pub mod files;
pub mod format;
pub mod import;
pub mod model;
pub mod params;
pub mod render;
pub mod shader;
pub mod suite;
pub mod verify;
