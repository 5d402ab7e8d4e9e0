//! What the window remembers between runs: its layout, and the places that the user has shown it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::{self, Files, Staged};

const NAME: &str = "window.json";
const MOST_PLACES: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// In the system's points.
    pub size: Option<[u16; 2]>,
    pub is_maximized: bool,
    pub zoom: Option<f32>,
    pub scene_width: Option<u16>,
    pub side_width: Option<u16>,
    pub hides_scene: bool,
    /// Where missing files are looked for, the newest first.
    pub folders: Vec<PathBuf>,
    /// The games that have been browsed, the newest first.
    pub games: Vec<PathBuf>,
}

impl Settings {
    /// A file that is missing or damaged gives the defaults.
    pub fn load(folder: &Path) -> Self {
        serde_json::from_value(Files::default().optional_json(&folder.join(NAME))).unwrap_or_default()
    }

    /// They are a convenience, so a failure is not worth a message.
    pub fn store(&self, folder: &Path) {
        if let Ok(json) = serde_json::to_vec_pretty(self) {
            _ = Staged::new(&folder.join(NAME), &json).and_then(Staged::commit);
        }
    }
}

/// Puts `place` at the head of `places`.
pub fn remember(places: &mut Vec<PathBuf>, place: &Path) {
    let place = files::identity(place);
    places.retain(|known| *known != place);
    places.insert(0, place);
    places.truncate(MOST_PLACES);
}
