//! Burnout's tracks and cars.

mod cars;
mod draw;
mod games;
pub mod generate;
mod read;
mod read_faults;
mod read_samples;
mod relight;
mod sample_views;
mod tracer;

use glam::Vec3;

use self::generate::{Machine, Platform, Track};
pub use self::read::varied;
use crate::support::*;

/// A folder that holds a game with `track` in it, as `game`.
struct Game {
    folder: Folder,
    platform: Platform,
    /// The track's folder and the car, as words of a command line.
    track: String,
    car: String,
}

impl Game {
    fn new(platform: Platform, track: &Track) -> Self {
        let folder = folder();
        generate::write_game(platform, &folder.path("game"), track);
        let word = |path: &str| format!("@game/{}", platform.path(path).display()).replace('\\', "/");
        Self { folder, platform, track: word(generate::TRACK), car: word(generate::CAR) }
    }

    /// The path within the folder of one of the track's files.
    fn file(&self, name: &str) -> String {
        let name = if self.platform.machine() == Machine::Ps2 { name.to_uppercase() } else { name.into() };
        format!("{}/{name}", &self.track[1..])
    }

    /// The colour at `target`, with no fog or bloom.
    fn look(&self, flags: &str, eye: Vec3, target: Vec3) -> [f32; 3] {
        let clear = clear_air(self.platform.machine() == Machine::Psp);
        let (eye, target) = (commas(eye), commas(target));
        middle(&self.folder.draw(&format!("{} {clear} --camera={eye} --target={target} --fov 5 {flags}", self.track)))
    }
}

fn clear_air(is_psp: bool) -> &'static str {
    if is_psp { "--set fog.enabled=false --set bloom.enabled=false" } else { "--set fog.strength=0" }
}

fn commas(vector: Vec3) -> String {
    format!("{},{},{}", vector.x, vector.y, vector.z)
}
