//! What is open: the files that make a scene, and the values laid over them.
//!
//! A value comes from the last of these that has one: its default, its file, the scene file, `--set`, an edit.

mod assignments;
mod before;
mod contents;
mod day;
mod folders;
mod frames;
mod homes;
mod inputs;
mod material;
mod models;
mod open;
pub mod recovery;
mod scene_text;
mod session;
mod shots;
mod surfaces;
mod textures;
pub mod track;
mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use glam::{UVec2, Vec3};

pub use self::frames::Frames;
pub use self::session::{Edits, Refusal, Session, TrackEdit, Transfer, kept_looks};
pub use self::surfaces::{is_for_surface, surface_prefix};
pub use self::textures::EnvironmentTexture;
use self::track::{GameTrack, RELIGHT};
pub use self::watch::Watcher;
use crate::asset::{BundleContents, EnvironmentSource, HOUR, Home, Look, Playback, TextureSlot};
use crate::diag::{Report, Result};
use crate::files::{Files, Mounts};
use crate::options::{DEFAULT_SIZE, DebugView, SceneOptions, Setup, StageKind};
use crate::params::{Assignment, Param, Value, Values, names};
use crate::scene::{Light, Matte, Relight, Scene, SceneGraph, Shot, View};
use crate::stages::Outline;

/// What a debug view has in place of the sky.
const DEBUG_BACKGROUND: Vec3 = Vec3::splat(0.1);

/// An open scene. Clones share its geometry.
#[derive(Clone, Debug)]
pub struct Document {
    /// The flags, laid over the scene files.
    pub setup: Setup,
    /// `setup` without an editor's changes.
    stored_setup: Setup,
    /// The scene file, if one was given.
    pub scene_path: Option<PathBuf>,
    /// The environment's file; `None` for the built-in one, and for one in a bundle.
    pub environment_path: Option<PathBuf>,
    /// The environment, with the textures that `setup` replaces.
    pub environment: Arc<dyn EnvironmentSource>,
    /// The environment's parameters, then the materials'.
    pub params: Vec<Param>,
    /// The value of every parameter.
    pub values: Values,
    /// The values that the files give: `values` without `--set` and edits.
    pub stored: Values,
    /// `stored` without the scene file's values.
    from_files: Values,
    /// The storage location of each value that a game's file holds.
    homes: BTreeMap<String, Home>,
    /// The names of the built-in environment's values, which have no file yet.
    built_in: BTreeSet<String>,
    /// Replacements for the environment's textures. A later one wins.
    pub environment_textures: Vec<EnvironmentTexture>,
    /// The passes of the user's shader, if one is open.
    pub programs: Arc<[crate::shader::Translated]>,
    pub bundles: BundleContents,
    /// The model's clips.
    pub playback: Playback,
    pub stage: StageKind,
    pub track: Option<GameTrack>,
    /// The light that the drive's track is baked with. `None` where all is lit as it is drawn.
    baked_light: Option<Light>,
    /// The point, in the files' coordinates, that is drawn at the stage's origin. It is zero unless the model lies far away.
    pub origin: glam::Vec3,
    /// The environment without the textures of `--texture` and of edits.
    stored_environment: Arc<dyn EnvironmentSource>,
    /// Where its files are read from again.
    pub mounts: Mounts,
    models: models::Models,
    graph: Arc<SceneGraph>,
    copies: surfaces::Copies,
    /// The nodes, lights and materials of `graph`.
    pub outline: Arc<Outline>,
    /// The texture slots of the user's material.
    pub material_slots: Vec<String>,
    /// The other side of a before and after picture, if that is a file.
    before: Option<Arc<Self>>,
}

impl Document {
    /// The graph, after dropping the model cache so that the graph alone owns its meshes and images. A reload must then
    /// read them again. It must [draw that graph](Self::draws_own_graph).
    pub fn sole_graph(&mut self) -> &mut SceneGraph {
        (self.models, self.outline) = Default::default();
        Arc::make_mut(&mut self.graph)
    }

    /// Sets a parameter from text, as `--set` does.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        if let Some(param) = self.hour_named(name) {
            self.setup.scene.hour = Some(param.parse(value)?.component(0));
            return Ok(());
        }
        let value = &Assignment::new(name, value).with_all_keys(&self.params, &self.values, self.hour())?.text;
        if self.params.iter().any(|param| param.is_switch && names(name, &param.name)) {
            return self.set_switch(Assignment::new(name, value));
        }
        for given in Look::expand(&[Assignment::new(name, value)], |look| self.environment.look(look))? {
            for assignment in self.bundles.constants.expand(&given, &self.params, &self.values) {
                assignment.apply(&self.params, &mut self.values)?;
            }
        }
        Ok(())
    }

    /// The environment's textures, as the current values paint them.
    pub fn shown_textures(&self) -> Vec<TextureSlot> {
        self.environment.painted(&self.values).as_ref().unwrap_or(&self.environment).textures()
    }

    /// Compiles the material again, and keeps the numbers that were set before.
    fn set_switch(&mut self, switch: Assignment) -> Result<()> {
        let setup = Setup::from(SceneOptions { set: vec![switch], ..SceneOptions::default() }).over(self.setup.clone());
        let mut next = Self::reopen(
            &Files::new(&self.mounts),
            setup,
            &contents::Earlier { models: self.models.clone(), ..Default::default() },
            &mut Report::default(),
        )?;
        let request = self.setup.compile_request();
        for Param { name, .. } in self.params.iter().filter(|param| !param.is_switch) {
            let was_set = |value: &Value| self.stored.get(name) != Some(value) || request.value(name).is_some();
            let kept = self.values.get(name).filter(|value| was_set(value));
            if let (Some(value), Some(kept)) = (next.values.get_mut(name), kept) {
                value.clone_from(kept);
            }
        }
        *self = Self { scene_path: self.scene_path.take(), ..next };
        Ok(())
    }

    /// Names the track in `setup` if it was only found beside the environment, so that it stays with another.
    fn keep_track_in(&self, setup: &mut Setup) {
        if let Some(track) = self.track.as_ref().filter(|track| !self.setup.scene.files.contains(&track.path)) {
            setup.scene.files.push(track.path.clone());
        }
    }

    /// The game's file that stores a parameter. A value that has none is kept only by a scene file.
    pub fn home_of(&self, name: &str) -> Option<&std::path::Path> {
        self.homes.get(name).map(|home| &*home.file)
    }

    /// Whether no game's file can hold a parameter, not even the one that Save as makes of the built-in environment.
    pub fn is_preview_only(&self, name: &str) -> bool {
        !self.homes.contains_key(name) && !self.built_in.contains(name)
    }

    /// The part of the scene that does not depend on parameter values.
    pub fn graph(&self) -> &Arc<SceneGraph> {
        &self.graph
    }

    /// The current scene. This is cheap, and shares all GPU resources.
    pub fn scene(&self) -> Scene {
        self.scene_with(&*self.environment, &self.values)
    }

    /// Whether the track is shown baked again. `None` unless its light is baked.
    pub fn is_relit(&self) -> Option<bool> {
        self.baked_light.map(|_| self.values.get(RELIGHT) == Some(&Value::Bool(true)))
    }

    /// Whether the track would look different if it were baked again.
    fn has_unbaked_light(&self) -> bool {
        let live = || self.environment.evaluate(&self.values).lighting.light;
        self.baked_light.and_then(|old| Relight::between(old, live())).is_some()
    }

    /// Whether it would, and is not shown so.
    pub fn needs_relight(&self) -> bool {
        self.is_relit() == Some(false) && self.has_unbaked_light()
    }

    fn scene_with(&self, source: &dyn EnvironmentSource, values: &Values) -> Scene {
        let mut values = values.clone();
        values.extend(source.has_day().then(|| (HOUR.into(), self.hour().into())));
        if !self.setup.scene.hide.is_empty() {
            let hidden_lights = self.outline.hidden().filter_map(|item| item.group.as_ref());
            values.extend(hidden_lights.map(|group| (format!("{group}.color"), [0.0; 3].into())));
        }
        let (mut environment, mut relight) = (source.evaluate(&values), None);
        if let Some(old) = self.baked_light {
            let is_relit = values.get(RELIGHT) == Some(&Value::Bool(true));
            let new = if is_relit { environment.lighting.light } else { old };
            environment.lighting = source.on_baked_track(environment.lighting, new);
            relight = Relight::between(old, new);
        }
        let mut background =
            if self.setup.scene.transparent { None } else { self.setup.scene.background.map(|color| color.0) };
        if self.stage == StageKind::Quad || self.setup.scene.transparent {
            background = background.or(Some(Vec3::ZERO));
        }
        if let Some(view) = self.setup.scene.view {
            background = background.or(Some(if view == DebugView::Overdraw { Vec3::ZERO } else { DEBUG_BACKGROUND }));
        }
        let uniforms = values.iter().filter(|(name, _)| !name.starts_with(surfaces::SURFACE));
        Scene {
            graph: self.graph_for(&values),
            environment,
            values: uniforms.map(|(name, value)| (name.clone(), value.clone())).collect(),
            background,
            matte: self.matte(),
            relight,
        }
    }

    /// How a capture gets its alpha. The output alpha of an opaque pass is used only on the quad, or for a user's
    /// shader in the studio. Elsewhere it is a mask or undefined.
    fn matte(&self) -> Matte {
        let (kind, SceneGraph { instances, materials, .. }) = (&self.stage, &*self.graph);
        let drawn = instances.iter().filter(|instance| instance.bounds.is_some());
        let blends = || drawn.flat_map(|it| &materials[it.material].passes).any(|pass| pass.state.blend.is_some());
        let is_meant = *kind == StageKind::Quad || *kind == StageKind::Studio && !self.programs.is_empty();
        match self.setup.scene.transparent {
            false => Matte::Opaque,
            true if is_meant && !blends() => Matte::Written,
            true => Matte::Coverage,
        }
    }

    /// The scene as its files have it.
    pub fn stored_scene(&self) -> Scene {
        self.scene_with(&*self.stored_environment, &self.stored)
    }

    /// The size of a capture.
    pub fn size(&self) -> UVec2 {
        self.setup.capture.size.map_or(DEFAULT_SIZE, |size| size.0)
    }

    pub fn samples(&self) -> u32 {
        self.setup.capture.samples.unwrap_or(4)
    }

    /// The picture that the set-up asks for.
    pub fn view(&self) -> Result<View> {
        let shot = self.opening_shot(self.size())?;
        Ok(self.view_of(&self.scene(), &shot, shot.time, self.size()))
    }

    pub fn view_of(&self, scene: &Scene, shot: &Shot, time: f32, size: UVec2) -> View {
        View {
            camera: shot.rig.camera(scene, time, size.x as f32 / size.y as f32),
            time,
            size,
            samples: self.samples(),
            is_draft: false,
        }
    }
}
