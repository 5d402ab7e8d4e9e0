//! Which row of a game's tables of light is meant.

use std::path::PathBuf;

use super::scene::{SceneOptions, Weather};
use super::setup::Setup;
use crate::files::Files;
use crate::params::Assignment;

/// All that the reading of such tables depends on, besides their files.
#[derive(Clone, Debug, Default)]
pub struct TableRequest {
    pub light: Option<u32>,
    pub weather: Option<Weather>,
    pub hour: Option<f32>,
    /// Where else tables and models are looked for.
    pub roots: Vec<PathBuf>,
    /// What the user has set, since a switch may name a model.
    pub values: Vec<Assignment>,
    /// If not, no model is read.
    pub is_drawn: bool,
}

impl Setup {
    pub fn table_request(&self, files: &Files) -> TableRequest {
        let SceneOptions { light, weather, hour, .. } = self.scene;
        TableRequest { light, weather, hour, roots: self.roots(files), values: self.scene.set.clone(), is_drawn: false }
    }
}
