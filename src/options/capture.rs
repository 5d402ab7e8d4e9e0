//! How pictures are made of a scene.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::quantity::{Size, is_false};
use super::shard::Shard;
use super::sweep::Sweep;
use crate::compare::Tolerance;

/// What `--against` takes for the values before `--set`.
pub const SAVED: &str = "saved";

// The picture's size, the device, and the frames of a sequence.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct CaptureOptions {
    /// [default: 1280x720]
    #[arg(long, value_name = "WxH", help_heading = "View")]
    pub size: Option<Size>,
    /// Samples for each pixel [default: 4]
    #[arg(long, value_name = "1|4", help_heading = "View")]
    pub samples: Option<u32>,
    /// Part of the name of the device to draw with; see `adapters`
    #[arg(long, value_name = "NAME", help_heading = "View")]
    pub adapter: Option<String>,
    /// The number of frames [default: 60 for a film or bench; else 9 for a sweep or a sheet, 60 for an orbit, or 1]
    #[arg(long, value_name = "N", help_heading = "Sequences")]
    pub frames: Option<u32>,
    /// Frames for each second of the scene's time [default: 30]
    #[arg(long, value_name = "N", help_heading = "Sequences")]
    pub fps: Option<f32>,
    /// Make one turn about the target, with time standing still
    #[arg(long, help_heading = "Sequences")]
    #[serde(skip_serializing_if = "is_false")]
    pub orbit: bool,
    /// Run a value through the frames, with time standing still: fog.end=100..1000. One .png gets a sheet
    #[arg(long, value_name = "NAME=FROM..TO", help_heading = "Sequences")]
    pub sweep: Option<Sweep>,
    /// Put all the frames in one labelled contact sheet
    #[arg(long, help_heading = "Sequences")]
    #[serde(skip_serializing_if = "is_false")]
    pub sheet: bool,
    /// Draw the I-th of N parts of the frames, from 1
    #[arg(long, value_name = "I/N", help_heading = "Sequences")]
    pub shard: Option<Shard>,
    /// Keep the frames that an earlier run with the same settings and inputs finished
    #[arg(long, help_heading = "Sequences")]
    #[serde(skip_serializing_if = "is_false")]
    pub resume: bool,
    /// The file of a before and after picture, or [`SAVED`]. Each command that compares has a flag of its own.
    #[arg(skip)]
    pub against: Option<PathBuf>,
    /// The limits of `test`.
    #[arg(skip)]
    pub tolerance: Option<Tolerance>,
}

impl CaptureOptions {
    /// These options laid over `under`.
    pub fn over(self, under: Self) -> Self {
        Self {
            size: self.size.or(under.size),
            samples: self.samples.or(under.samples),
            adapter: self.adapter.or(under.adapter),
            frames: self.frames.or(under.frames),
            fps: self.fps.or(under.fps),
            orbit: self.orbit || under.orbit,
            sweep: self.sweep.or(under.sweep),
            sheet: self.sheet || under.sheet,
            shard: self.shard.or(under.shard),
            resume: self.resume || under.resume,
            against: self.against.or(under.against),
            tolerance: self.tolerance.or(under.tolerance),
        }
    }
}
