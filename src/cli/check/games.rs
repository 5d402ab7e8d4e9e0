//! The report on whole games. It is meant to be passed on, so it tells nothing of where a game lies.

use std::fmt::Write;
use std::path::{Component, MAIN_SEPARATOR, Path};

use serde_json::{Value as Json, json};

use crate::asset::Game;
use crate::diag::Diagnostic;
use crate::files::Files;

/// The release, and the system that it runs on.
fn version() -> String {
    format!("Slicelight {} on {} {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH)
}

fn image(files: &Files, game: &Game) -> Option<String> {
    files.container(&game.path).ok()??.summary()
}

/// `text` without the folders above each game, unless they lie below the current folder.
fn without_places(games: &[Game], text: &str) -> String {
    let mut text = text.to_owned();
    for Game { path, .. } in games {
        let is_below = path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let (false, Some(name)) = (is_below, path.file_name()) else { continue };
        text = text.replace(path.to_string_lossy().trim_end_matches(MAIN_SEPARATOR), &name.to_string_lossy());
    }
    text
}

/// Adds the version and the games to the JSON of `check`.
pub fn add_to_json(files: &Files, games: &[Game], json: &mut Json) {
    let describe = |game: &Game| {
        json!({
            "path": game.path.display().to_string(), "format": game.platform, "image": image(files, game),
            "tracks": game.tracks.len(), "cars": game.cars.len(),
        })
    };
    (json["version"], json["games"]) = (version().into(), games.iter().map(describe).collect());
    hide_places(games, json);
}

fn hide_places(games: &[Game], json: &mut Json) {
    match json {
        Json::String(text) => *text = without_places(games, text),
        Json::Array(items) => items.iter_mut().for_each(|item| hide_places(games, item)),
        Json::Object(members) => members.values_mut().for_each(|member| hide_places(games, member)),
        _ => {}
    }
}

/// The games, and then each file with whether it passes and with its problems.
pub fn report<'a>(
    files: &Files,
    games: &[Game],
    results: impl Iterator<Item = (&'a Path, bool, &'a [Diagnostic])>,
) -> String {
    let mut text = version() + "\n";
    for game in games {
        let (platform, kind) = (game.platform.as_deref(), image(files, game));
        let (platform, kind) = (platform.unwrap_or("unknown platform"), kind.as_deref().unwrap_or("folder"));
        let (path, tracks, cars) = (game.path.display(), game.tracks.len(), game.cars.len());
        _ = writeln!(text, "{path}: {platform}; {kind}; tracks: {tracks}, cars: {cars}");
    }
    for (path, passes, problems) in results {
        _ = writeln!(text, "{}: {}", if passes { "passed" } else { "failed" }, path.display());
        for problem in problems {
            _ = writeln!(text, "  {}", problem.to_string().replace('\n', "\n  "));
        }
    }
    without_places(games, &text)
}
