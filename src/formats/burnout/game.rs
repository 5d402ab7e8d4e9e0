//! Where a game keeps its tracks and cars: `Tracks/<region>/<route>/` and `pveh/<class>/`, in any letter case.

use std::path::{Path, PathBuf};

use crate::asset::{Game, GameItem};
use crate::files::{self, Files};
use crate::options::Variant;

/// Where the game's own folders may lie. A PSP disc has them two levels down.
const ROOTS: [&str; 3] = ["", "PSP_GAME/USRDIR/", "USRDIR/"];
/// A folder with any of these is a track's. A mod's folder may hold an ENVIRO.DAT alone.
const TRACK_FILES: [&str; 3] = ["static.dat", "streamed.dat", "Gamedata.bgd"];

/// The game in the folder or container at `path`, if it has a track or a car. Only an ENVIRO.DAT is read.
pub fn find(files: &Files, path: &Path) -> Option<Game> {
    let path = files.as_stored(path);
    ROOTS.iter().find_map(|root| {
        let below = |name: &str| grandchildren(files, &files.resolve(&path, &format!("{root}{name}")));
        let tracks: Vec<_> = below("Tracks").into_iter().filter_map(|(name, path)| track(files, name, path)).collect();
        let cars: Vec<_> = below("pveh").into_iter().filter_map(|(name, path)| car(files, name, path)).collect();
        if tracks.is_empty() && cars.is_empty() {
            return None;
        }
        let variant =
            |track: &GameItem| Variant::detect(&files.peek(&files.find(&track.path, "enviro.dat").ok()?).ok()?);
        let platform = tracks.iter().find_map(variant).map(|variant| variant.to_string());
        Some(Game { path: path.clone(), platform, tracks, cars })
    })
}

/// All that lies two levels below `folder`, each with its two names.
fn grandchildren(files: &Files, folder: &Path) -> Vec<(String, PathBuf)> {
    let names = |folder: &Path| {
        let names = if files.is_folder(folder) { files.list(folder) } else { Vec::new() };
        names.into_iter().filter(|name| !name.as_encoded_bytes().starts_with(b"."))
    };
    let mut found = Vec::new();
    for group in names(folder) {
        for name in names(&folder.join(&group)) {
            found.push((format!("{}/{}", group.display(), name.display()), folder.join(&group).join(name)));
        }
    }
    found
}

fn track(files: &Files, name: String, path: PathBuf) -> Option<GameItem> {
    if !TRACK_FILES.iter().any(|file| files.find(&path, file).is_ok()) {
        return None;
    }
    let judged = ["enviro.dat", "static.dat"].map(|file| files.resolve(&path, file));
    Some(GameItem { name, path, files: judged.into() })
}

fn car(files: &Files, name: String, path: PathBuf) -> Option<GameItem> {
    let is_car = matches!(&*files::extension(&path), "bgv" | "btv") && files.is_file(&path);
    is_car.then(|| GameItem { name, files: vec![path.clone()], path })
}
