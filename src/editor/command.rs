//! The current view as a `capture` command.

use std::path::Path;

use super::Editor;
use crate::capture::{Origin, Record};
use crate::diag::Result;
use crate::files::{self, quote};
use crate::options::{CaptureOptions, SceneOptions, Setup, ShotSetup, Size, Sweep};
use crate::params::{Assignment, Param};
use crate::render::Gpu;

fn arguments(flags: &Setup) -> Vec<String> {
    // This fails only for paths that are not Unicode, and these have already been converted.
    let arguments = flags.to_arguments().unwrap_or_default();
    let against = flags.capture.against.iter().flat_map(|path| ["--against".into(), path.display().to_string()]);
    ["capture".to_owned()].into_iter().chain(arguments).chain(against).collect()
}

impl Editor {
    /// The flags that capture what the viewport shows: those of the window, with its view and its edits.
    /// Unless they are `spelt_out`, they name the scene file, and not what it says.
    pub(super) fn capture_flags(&self, spelt_out: bool) -> Setup {
        let document = self.session.document();
        // No flag takes away what a scene file says, so one whose options were changed is spelt out.
        let is_spelt_out = spelt_out || !self.session.edits().options.is_empty();
        let flags = if is_spelt_out { &document.setup } else { self.session.flags() };
        let from_scene =
            |all: &[Assignment]| Vec::from_iter(all.iter().filter(|it| is_spelt_out && it.place.is_some()).cloned());
        // In the studio, setting one of a group's values turns the group on, so its flag is spelt out too.
        let changed = self.session.changed_values();
        let switches = |name: &str| {
            document.environment_path.is_none()
                && name
                    .strip_suffix("enabled")
                    .is_some_and(|group| changed.keys().any(|changed| changed.starts_with(group)))
        };
        let to_set = document.values.iter().filter(|(name, _)| changed.contains_key(*name) || switches(name));
        let textures = document.setup.scene.textures.iter().filter(|binding| binding.place.is_none());
        // No flag turns off a scene file's sweep, so it is held at the value that is shown.
        let held = |sweep: &Sweep| {
            let value = document.values[&Param::find(&document.params, &sweep.name).ok()?.name].to_string();
            Some(Sweep { name: sweep.name.clone(), ends: [value.clone(), value], place: None })
        };
        let ShotSetup { from: shot, camera, target, fov, time, .. } = self.described_view();
        let mut flags = Setup {
            scene: SceneOptions {
                set: from_scene(&flags.scene.set)
                    .into_iter()
                    .chain(to_set.map(|(name, value)| Assignment::new(name, value)))
                    .collect(),
                textures: from_scene(&flags.scene.textures).into_iter().chain(textures.cloned()).collect(),
                shots: Default::default(),
                stage: Some(document.stage),
                fog_scale: flags.scene.fog_scale.or(Some(document.graph().fog_scale).filter(|&scale| scale != 1.0)),
                shot,
                camera,
                target,
                fov,
                time,
                ..flags.scene.clone()
            },
            capture: CaptureOptions {
                size: Some(Size(self.capture_size())), // It is a still.
                frames: document.setup.capture.frames.map(|_| 1),
                orbit: false,
                sweep: document.setup.capture.sweep.as_ref().filter(|sweep| sweep.place.is_some()).and_then(held),
                sheet: false,
                shard: None,
                resume: false,
                ..flags.capture.clone()
            },
            ..flags.clone()
        };
        flags.map_paths(|path| files::place(path).display().to_string().into());
        flags
    }

    /// The arguments after `slicelight` that capture what the viewport shows, but for the output's name.
    #[cfg(feature = "internals")]
    pub fn command_arguments(&self) -> Vec<String> {
        arguments(&self.capture_flags(false))
    }

    /// The record for a PNG at `path` of what the viewport shows.
    pub(super) fn record(&self, gpu: &Gpu, path: &Path) -> Result<Record> {
        let origin = Origin::new(gpu, self.session.sources());
        Ok(origin.record(&self.capture_flags(false), self.session.document(), path)?.for_frame(0))
    }

    pub(super) fn copy_command(&mut self, context: &egui::Context, flags: &Setup, output: &Path) {
        let words = arguments(flags).into_iter().chain(["-o".into(), output.display().to_string()]);
        let command = format!("slicelight {}", Vec::from_iter(words.map(|word| quote(&word))).join(" "));
        context.copy_text(command.clone());
        self.say(format!("copied: {command}"));
    }
}
