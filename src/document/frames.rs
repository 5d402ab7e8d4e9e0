//! The pictures of a sequence. Each depends on its number alone, so they can be drawn in any order and anywhere.

use glam::{UVec2, Vec3};

use super::Document;
use crate::asset::Look;
use crate::diag::{Diagnostic, Result};
use crate::options::Steps;
use crate::params::{Assignment, Param};
use crate::scene::{Animator, Rig, Scene, Shot, View};

/// A sequence: either at a fixed time step, or with time frozen for an orbit, a sweep or both.
pub struct Frames<'a> {
    document: &'a Document,
    pub count: u32,
    shot: Shot,
    sweep: Option<Steps>,
    /// With this, there are two frames: it with its caption, and then the document's.
    before: Option<(Scene, String)>,
}

impl Document {
    /// The sequence that the set-up asks for, in `count` frames.
    pub fn frames(&self, count: u32) -> Result<Frames<'_>> {
        let steps = |sweep: &crate::options::Sweep| {
            if let Some(hour) = self.hour_named(&sweep.name) {
                return sweep
                    .ends
                    .iter()
                    .try_for_each(|end| hour.parse(end).map(drop))
                    .and_then(|()| sweep.steps(&hour));
            }
            let meant = self.bundles.constants.expand(
                &Assignment::new(&sweep.name, &sweep.ends[0]),
                &self.params,
                &self.values,
            );
            let mut trial = self.clone();
            sweep.ends.iter().try_for_each(|end| trial.set(&sweep.name, end))?;
            let name = meant.first().map_or(&sweep.name, |first| &first.name);
            let looks = Look::params();
            sweep.steps(Param::find(&looks, name).or_else(|_| Param::find(&self.params, name))?)
        };
        let sweep =
            self.setup.capture.sweep.as_ref().map(|sweep| steps(sweep).map_err(|error| error.at(sweep.place.clone())));
        let (before, capture) = (self.scene_before(), &self.setup.capture);
        if before.is_some()
            && (capture.orbit || capture.sweep.is_some() || capture.frames.is_some_and(|count| count != 2))
        {
            return Err(Diagnostic::error("--against makes two frames, so it takes no --orbit, --sweep or --frames"));
        }
        let count = if before.is_some() { 2 } else { count };
        Ok(Frames { document: self, count, shot: self.opening_shot(self.size())?, sweep: sweep.transpose()?, before })
    }

    /// Where the vehicle is at `time`, if it is what `shot` shows. A shot that is given a target shows that.
    fn vehicle_in(&self, shot: &Shot, time: f32) -> Option<Vec3> {
        let (options, staged) = (&self.setup.scene, &self.graph.shots);
        let entry = options.shots.get(&shot.name);
        let name = entry.and_then(|entry| entry.from.as_ref()).unwrap_or(&shot.name);
        let start = staged.iter().find(|it| it.name.eq_ignore_ascii_case(name)).or(staged.first())?;
        let has_target = options.target.or(entry.and_then(|entry| entry.target)).is_some();
        let route = self.graph.route.as_ref().filter(|_| matches!(start.rig, Rig::Riding(_) | Rig::FacingSun))?;
        (!has_target).then(|| route.transform(time).w_axis.truncate())
    }
}

impl Frames<'_> {
    pub fn size(&self) -> UVec2 {
        self.document.size()
    }

    pub fn fps(&self) -> f32 {
        self.document.setup.capture.fps.unwrap_or(30.0)
    }

    pub fn are_transparent(&self) -> bool {
        self.document.setup.scene.transparent
    }

    /// Whether time runs. If so, a frame is the same however many follow it.
    pub fn are_timed(&self) -> bool {
        !self.document.setup.capture.orbit && self.sweep.is_none() && self.before.is_none()
    }

    fn seconds(&self, frame: u32) -> f32 {
        if self.are_timed() { frame as f32 / self.fps() } else { 0.0 }
    }

    fn turns(&self, frame: u32) -> f32 {
        if self.document.setup.capture.orbit { frame as f32 / self.count as f32 } else { 0.0 }
    }

    fn swept(&self, frame: u32) -> Option<Assignment> {
        self.sweep.as_ref().map(|steps| steps.at(f64::from(frame) / f64::from(self.count.max(2) - 1)))
    }

    pub fn get(&self, frame: u32) -> Result<(Scene, View)> {
        let picture = |document: &Document, shot: &Shot| {
            let scene = document.scene();
            let view = document.view_of(&scene, shot, shot.time + self.seconds(frame), self.size());
            let pivot = document.vehicle_in(shot, view.time).unwrap_or(view.camera.target);
            (scene, View { camera: view.camera.orbited(pivot, self.turns(frame)), ..view })
        };
        if let (Some((scene, _)), 0) = (&self.before, frame) {
            return Ok((scene.clone(), picture(self.document, &self.shot).1));
        }
        let Some(value) = self.swept(frame) else { return Ok(picture(self.document, &self.shot)) };
        let mut document = self.document.clone();
        document.set(&value.name, &value.text)?;
        // A shot that faces the sun moves with it.
        Ok(picture(&document, &document.opening_shot(self.size())?))
    }

    /// The frame's caption.
    pub fn label(&self, frame: u32) -> String {
        match self.swept(frame) {
            Some(value) => format!("{}={}", value.name, value.text),
            None if let Some((_, caption)) = &self.before => {
                if frame == 0 {
                    caption.clone()
                } else {
                    "after".into()
                }
            }
            None if self.are_timed() => format!("{:.2} s", self.shot.time + self.seconds(frame)),
            None => format!("{}°", (3600.0 * self.turns(frame)).round() / 10.0),
        }
    }
}
