//! The light that a track is baked with.
//!
//! It is that of the environment before it was edited. Where no kept original tells that, as in a copy of a disc image,
//! or tells it wrongly, as once a relit track is copied over its source, a record beside the file does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{environment_beside, open_environment, stored_light};
use crate::asset::{InputFile, TrackSource};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Edit, Files};
use crate::formats::{self, Content};
use crate::options::Variant;
use crate::scene::{Light, Relight};

/// The extension that a record adds to the name of its environment, or of the image that holds that.
pub const RECORD_EXTENSION: &str = "baked";

#[derive(Clone, Copy, Deserialize, Serialize)]
struct BakedWith {
    to_light: [f32; 3],
    ambient: [f32; 3],
    diffuse: [f32; 3],
}

/// Lights by the checksums of the tracks that are baked with them, so that no entry can become untrue.
#[derive(Default, Deserialize, Serialize)]
pub struct BakeRecord {
    tracks: BTreeMap<String, BakedWith>,
}

fn checksum<'a>(contents: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = crc32fast::Hasher::new();
    contents.into_iter().for_each(|bytes| hasher.update(bytes));
    format!("{:08x}", hasher.finalize())
}

/// The record beside `path`, in any letter case; or else where it would be.
fn record_beside(files: &Files, path: &Path) -> Result<PathBuf, PathBuf> {
    files
        .find(files::folder_of(path), &format!("{}.{RECORD_EXTENSION}", path.file_name().unwrap_or_default().display()))
}

impl BakeRecord {
    /// That of the environment or the image at `path`, if there is one.
    fn read(files: &Files, path: &Path) -> Result<Option<Self>> {
        let Ok(path) = record_beside(files, &files::on_disk(path)) else { return Ok(None) };
        serde_json::from_str(&files.read_text(&path)?.to_ascii_lowercase()).map(Some).map_err(|error| {
            let error = Diagnostic::error(format!("this record of a track's light is damaged: {error}"));
            error
                .in_file(&path)
                .help("remove it; the track is then taken to be baked for its environment as it was kept")
        })
    }

    /// What a copy of the track beside `environment` needs in order to be copied back, once it is relit.
    pub fn for_relit_copy(files: &Files, environment: &Path) -> Result<Option<Self>> {
        let has_original = files.kept_original(environment).is_some();
        let known =
            if files::split_at_container(environment).is_some() { None } else { Self::read(files, environment)? };
        Ok(known.or_else(|| has_original.then(Self::default)))
    }

    /// Notes the light of the track whose [light files](TrackSource::light_files) hold `contents`.
    pub fn add<'a>(&mut self, contents: impl IntoIterator<Item = &'a [u8]>, light: Light) {
        let [to_light, ambient, diffuse] = [light.direction, light.ambient, light.diffuse].map(Into::into);
        self.tracks.insert(checksum(contents), BakedWith { to_light, ambient, diffuse });
    }

    /// Stores it beside the environment or the image at `path`.
    pub fn write(&self, files: &Files, path: &Path) -> Result<()> {
        let (Ok(target) | Err(target)) = record_beside(files, path);
        let bytes = serde_json::to_vec_pretty(self).map_err(Diagnostic::error)?;
        // It may replace the record that it was read from, all of which it holds.
        Files::new(files.mounts()).write(&target, Content::of(&bytes), &bytes)
    }
}

/// The light that the track beside `environment` is baked with. With no `track`, that of the stand-in.
pub fn baked_light(
    files: &Files,
    environment: &Path,
    track: Option<&dyn TrackSource>,
    variant: Option<Variant>,
) -> Result<Light> {
    let kept = kept_light(files, environment, track, variant)?;
    kept.map_or_else(|| light_in(&formats::read(files, environment)?, variant), Ok)
}

/// The same, if a record or a kept original tells it. Otherwise it is the environment's own.
pub fn kept_light(
    files: &Files,
    environment: &Path,
    track: Option<&dyn TrackSource>,
    variant: Option<Variant>,
) -> Result<Option<Light>> {
    let light_of = |path: &Path| light_in(&formats::read(files, path)?, variant);
    if let Some(track) = track
        && let Some(record) = BakeRecord::read(files, environment)?
        && let Some(&BakedWith { to_light, ambient, diffuse }) = record.tracks.get(&checksum(track.light_files()))
    {
        let [direction, ambient, diffuse] = [to_light, ambient, diffuse].map(Into::into);
        return Ok(Some(Light { direction, ambient, diffuse, ..light_of(environment)? }));
    }
    files.kept_original(environment).map(|original| light_of(&original)).transpose().map_err(|error| {
        error.help("the track's light is taken to be that of this kept original; remove it if it is none")
    })
}

fn light_in(environment: &InputFile, variant: Option<Variant>) -> Result<Light> {
    Ok(stored_light(&*open_environment(environment, variant, &mut Report::default())?))
}

/// As [`formats::edit_image`], and records the light of each track whose environment then has another.
pub fn edit_image(files: &Files, changes: &[(&Path, Vec<u8>)], target: &Path, is_own_copy: bool) -> Result<Edit> {
    let edit = formats::edit_image(files, changes, target, is_own_copy)?;
    let Some((first, _)) = changes.first() else { return Ok(edit) };
    let mut record = BakeRecord::read(files, first)?;
    for (path, bytes) in changes {
        let is_changed = |path: &PathBuf| changes.iter().any(|(other, _)| other == path);
        let Some(input) = formats::track_in(files, files::folder_of(path))
            .filter(|track| !is_changed(track))
            .and_then(|track| formats::read(files, &track).ok())
            .filter(|track| environment_beside(files, track).as_deref() == Some(path))
        else {
            continue;
        };
        // A track that cannot be read is never relit.
        let Ok(track) = input.track(files, &mut Report::default()) else { continue };
        let old = baked_light(files, path, Some(&*track), None)?;
        let edited = InputFile { bytes: bytes.clone(), ..formats::read(files, path)? };
        if Relight::between(old, light_in(&edited, None)?).is_some() {
            record.get_or_insert_default().add(track.light_files(), old);
        }
    }
    record.map(|record| record.write(files, target)).transpose()?;
    Ok(edit)
}
