//! A game's track beside its environment.

mod bake;
mod baked;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::bake::Bake;
use self::baked::kept_light;
pub use self::baked::{baked_light, edit_image};
use super::inputs::Inputs;
pub use super::inputs::environment_beside;
use super::models::Models;
use crate::asset::{EnvironmentSource, InputFile, Reader, Role, TrackSource};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::formats;
use crate::options::{StageKind, Variant};
use crate::params::{Kind, Param};
use crate::scene::Light;

/// The parameter that shows a baked track as a relight would leave it.
pub const RELIGHT: &str = "track.relight";

pub fn relight_param() -> Param {
    let help = "Shows the track baked again for this light, as `slicelight relight` writes it. Off, it keeps the light \
                that it was baked with, as in the game. Not stored in the file.";
    Param::new(RELIGHT, Kind::Bool, help)
}

#[derive(Clone, Debug)]
pub struct GameTrack {
    /// The file that stands for it.
    pub path: PathBuf,
    pub source: Arc<dyn TrackSource>,
    /// The environment that lies beside it.
    pub environment: Option<PathBuf>,
}

impl GameTrack {
    /// The track that is given, or else the one beside the environment. If that one fails, the stand-in serves.
    pub(super) fn open(
        files: &Files,
        inputs: &Inputs,
        known: &Models,
        models: &mut Models,
        report: &mut Report,
    ) -> Result<Option<Self>> {
        let mut open = |input: &InputFile, report: &mut Report| {
            let source = models.load_track(files, input, known, report)?;
            Ok(Self { path: input.path.clone(), source, environment: environment_beside(files, input) })
        };
        let options = &inputs.setup.scene;
        if let Some(input) = inputs.of(Role::Track).next() {
            if options.track.model.is_some() {
                return Err(Diagnostic::error("a scene has one track, but [track] names another").in_file(&input.path));
            }
            return open(input, report).map(Some);
        }
        let is_wanted = options.track.model.is_none() && options.stage.is_none_or(|stage| stage == StageKind::Drive);
        let environment = inputs.of(Role::Environment).next().filter(|_| is_wanted);
        let Some(path) = environment.and_then(|input| formats::track_in(files, files::folder_of(&input.path))) else {
            return Ok(None);
        };
        match formats::read(files, &path).and_then(|input| open(&input, report)) {
            Ok(track) => Ok(Some(track)),
            Err(mut error) => {
                error.notes.push("the stand-in track is shown in its place".into());
                report.warn(error);
                Ok(None)
            }
        }
    }
}

pub fn open_environment(
    input: &InputFile,
    variant: Option<Variant>,
    report: &mut Report,
) -> Result<Arc<dyn EnvironmentSource>> {
    match input.format.reader {
        Reader::Environment(open) => open(input, variant, report),
        _ => Err(Diagnostic::error(format!("this is {}, not an environment", input.format.name)).in_file(&input.path)),
    }
}

/// The light of an environment's own values and textures.
pub fn stored_light(environment: &dyn EnvironmentSource) -> Light {
    environment.evaluate(&environment.values(&mut Report::default())).lighting.light
}

/// The light that the drive is baked with, if that may differ from the open `environment`'s own.
pub fn light_on_drive(
    files: &Files,
    track: Option<&GameTrack>,
    environment: Option<&Path>,
    variant: Option<Variant>,
) -> Result<Option<Light>> {
    let source = track.map(|track| &*track.source);
    match track.and_then(|track| track.environment.as_deref()).or(environment) {
        Some(path) if Some(path) == environment => kept_light(files, path, source, variant),
        Some(path) => baked_light(files, path, source, variant).map(Some),
        None => Ok(None),
    }
}
