//! Shots by name: the stage's, and the scene file's, which start from those.

use glam::UVec2;

use super::Document;
use crate::diag::{Diagnostic, Place, Result, nearest};
use crate::options::ShotSetup;
use crate::scene::{Camera, Rig, Shot};

impl Document {
    /// The stage's shots, then the scene file's.
    pub fn shot_names(&self) -> Vec<String> {
        self.each_shot_name().cloned().collect()
    }

    fn each_shot_name(&self) -> impl Iterator<Item = &String> {
        let staged = || self.graph.shots.iter().map(|shot| &shot.name);
        staged().chain(self.setup.scene.shots.keys().filter(move |name| staged().all(|other| other != *name)))
    }

    /// The shot called `name`, placed for a picture of `size`.
    pub fn shot(&self, name: &str, size: UVec2) -> Result<Shot> {
        let name = self.each_shot_name().find(|known| known.eq_ignore_ascii_case(name)).ok_or_else(|| match name {
            "tunnel" if self.setup.scene.track.model.is_some() => {
                Diagnostic::error("there is no `tunnel` shot: the route passes through none of track.tunnels")
            }
            _ => Diagnostic::unknown("shot", name, self.each_shot_name()),
        })?;
        let aspect = size.x as f32 / size.y as f32;
        // An entry that bears the name of a shot of the stage, and says nothing of the view, is that shot.
        let says_nothing = |entry: &ShotSetup| ShotSetup { tolerance: None, ..entry.clone() } == ShotSetup::default();
        let is_own =
            |entry: &&ShotSetup| !says_nothing(entry) || !self.graph.shots.iter().any(|shot| shot.name == *name);
        match self.setup.scene.shots.get(name).filter(is_own) {
            Some(entry)
                if says_nothing(entry)
                    && let Some(help) = self.meant_by(name) =>
            {
                Err(Diagnostic::error(format!("[shots.{name}] gives no view, and this stage has no shot of that name"))
                    .help(format!("{help}, or give it a `from` or a `camera`"))
                    .at(self.scene_path.as_deref().map(Place::file)))
            }
            Some(entry) => Ok(Shot {
                name: name.clone(),
                ..self.adjusted(self.scene().shot(entry.from.as_deref(), aspect)?, entry, aspect)?
            }),
            None => self.scene().shot(Some(name), aspect),
        }
    }

    /// Help for an entry that seems to misname one of the stage's shots, and would otherwise silently show the first.
    fn meant_by(&self, name: &str) -> Option<String> {
        let near = nearest(name, self.graph.shots.iter().map(|shot| &*shot.name));
        let of_drive = || ["chase", "tunnel", "vista"].contains(&name) && self.graph.route.is_none();
        near.map(|near| format!("name it `{near}`")).or_else(|| of_drive().then(|| "add `stage = \"drive\"`".into()))
    }

    /// The shot that `--shot` names, changed by `--camera`, `--target`, `--fov` and `--time`.
    pub fn opening_shot(&self, size: UVec2) -> Result<Shot> {
        let changes = self.setup.scene.opening_shot();
        let name = changes.from.clone().or_else(|| self.each_shot_name().next().cloned());
        self.adjusted(self.shot(&name.unwrap_or_default(), size)?, &changes, size.x as f32 / size.y as f32)
    }

    fn adjusted(&self, shot: Shot, changes: &ShotSetup, aspect: f32) -> Result<Shot> {
        let time = changes.time.unwrap_or(shot.time);
        let rig = match (shot.rig, changes.camera.or(changes.target), changes.fov) {
            (rig, None, None) => rig,
            (Rig::Riding(camera), None, Some(fov)) => Rig::Riding(Camera { fov, ..camera }),
            (rig, ..) => {
                let base = rig.camera(&self.scene(), time, aspect);
                let (eye, target) = (
                    changes.camera.map_or(base.eye, |point| point.0 - self.origin),
                    changes.target.map_or(base.target, |point| point.0 - self.origin),
                );
                if eye == target {
                    return Err(Diagnostic::error(format!(
                        "the camera and its target are both at {}, so it looks nowhere",
                        eye + self.origin
                    )));
                }
                Rig::Fixed(Camera::new(eye, target, changes.fov.unwrap_or(base.fov)))
            }
        };
        Ok(Shot { rig, time, ..shot })
    }
}
