//! A game's track, whose light is stored in it.

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value as Json;

use super::InputFile;
use crate::diag::{Report, Result};
use crate::files::Files;
use crate::options::Variant;
use crate::scene::{Relight, SceneGraph};

/// How a track is opened. Its folder stands for the file by which its format is searched for.
pub struct TrackFormat {
    pub open: fn(&Files, &InputFile, &mut Report) -> Result<Arc<dyn TrackSource>>,
    /// The name of the environment that lies beside it.
    pub environment: &'static str,
}

pub trait TrackSource: Debug + Send + Sync {
    fn platform(&self) -> Variant;

    /// For `inspect`.
    fn describe(&self) -> Json;

    /// The scenery with its route. It draws a scene's [`Relight`].
    fn graph(&self) -> Result<SceneGraph>;

    /// Lights what is on the `vehicle` node, and gives it the track to reflect.
    fn add_vehicle(&self, graph: &mut SceneGraph, vehicle: usize);

    /// The contents of the files that hold its light.
    fn light_files(&self) -> Vec<&[u8]>;

    /// Each of those files, baked again. `advance` is told each share of the work that is done, and may stop it.
    fn relight(&self, relight: Relight, advance: &dyn Fn(f64) -> Result<()>) -> Result<Vec<(PathBuf, Vec<u8>)>>;

    /// Whether the track in `folder` is this one in all but its light.
    fn is_relit_in(&self, files: &Files, folder: &Path) -> bool;
}
