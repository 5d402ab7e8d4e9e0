//! A whole game, in a folder or a disc image.

use std::path::PathBuf;

use crate::diag::Diagnostic;

#[derive(Clone, Debug)]
pub struct Game {
    /// The folder or the image.
    pub path: PathBuf,
    /// As `--format` names it. `None` if no file tells.
    pub platform: Option<String>,
    pub tracks: Vec<GameItem>,
    pub cars: Vec<GameItem>,
}

#[derive(Clone, Debug)]
pub struct GameItem {
    /// Such as `US/C3_V1`.
    pub name: String,
    /// What a command takes to open it.
    pub path: PathBuf,
    /// The files that `check` must judge for it, whether they are there or not.
    pub files: Vec<PathBuf>,
}

impl Game {
    /// The error of a command that was given the whole game.
    pub fn unnamed_track(&self) -> Diagnostic {
        let error = Diagnostic::error("this is a whole game, and no track or file in it is named").in_file(&self.path);
        let (what, items) = if self.tracks.is_empty() { ("cars", &self.cars) } else { ("tracks", &self.tracks) };
        let paths: String = items.iter().map(|item| format!("\n    {}", item.path.display())).collect();
        error.help(format!("name one of its {what}; `inspect` lists all that it has{paths}"))
    }
}
