//! The window. [`Editor`] is all of its state and interface, and runs without one; `shell` gives it a real window.

mod actions;
mod app;
mod bars;
mod browser;
mod budget_panel;
mod busy;
mod choices_panel;
mod color_picker;
mod command;
mod controls;
mod day;
mod dialogs;
mod export;
mod eyedropper;
mod finding;
mod icon;
mod input;
mod inspector;
mod job;
mod key_strip;
mod lens;
mod lists;
mod navigation;
mod notices;
mod pictures;
mod pixel_trace;
mod recent;
mod reference_picture;
mod route_tool;
mod scene_panel;
mod selection;
mod settings;
mod shell;
mod sky;
mod source_panel;
mod start;
mod states_panel;
mod texture_panel;
mod thumbnails;
mod viewport;
mod widgets;
#[cfg(target_os = "linux")]
mod x11;

use std::path::PathBuf;

pub use self::app::{Compare, Editor};
pub use self::browser::Errand;
pub use self::shell::run;
use crate::options::Setup;

// What the window opens with.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// Compare with this file, in place of the open one of its kind
    #[arg(long, value_name = "FILE")]
    pub against: Option<PathBuf>,
    /// Compare the open shader, as its own driver draws it, with its translation or the --against port
    #[arg(long)]
    pub original: bool,
    /// Lay this image beside the view, to match it
    #[arg(long, value_name = "IMAGE")]
    pub reference: Option<PathBuf>,
    /// Show only the picture; Tab brings the panels back
    #[arg(long)]
    pub no_panels: bool,
    #[command(flatten)]
    pub setup: Setup,
}
