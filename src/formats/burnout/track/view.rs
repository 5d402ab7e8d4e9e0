//! What a camera sees of a track: the units round its own with their backdrops, in the light that the scene asks for.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec3;
use rayon::prelude::*;

use super::file::TrackFile;
use super::ground::Ground;
use super::materials::REFLECTED;
use super::meshes::Owner;
use super::pieces::Piece;
use super::relight::{BakedLight, Relighter};
use crate::bake::Quality;
use crate::scene::{Frame, FrameEffect, VertexColors, Visibility};

/// The game keeps this many units each way.
const UNITS_EACH_WAY: usize = 8;
/// A camera that is further than this from the track, in metres, sees all its units and no backdrop.
const OVERVIEW: f32 = 150.0;

pub struct TrackView {
    file: Arc<TrackFile>,
    ground: Arc<Ground>,
    relighter: Arc<Relighter>,
    pieces: Vec<Piece>,
    /// The last colours of each instance, with the light that they were made from.
    relit: Mutex<HashMap<usize, (Arc<BakedLight>, VertexColors)>>,
}

impl fmt::Debug for TrackView {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a track of {} pieces", self.pieces.len())
    }
}

impl TrackView {
    pub fn new(file: &Arc<TrackFile>, ground: &Arc<Ground>, relighter: &Arc<Relighter>, pieces: Vec<Piece>) -> Self {
        Self {
            file: file.clone(),
            ground: ground.clone(),
            relighter: relighter.clone(),
            pieces,
            relit: Mutex::default(),
        }
    }
}

impl Visibility for TrackView {
    fn hide(&self, eye: Vec3, time: f32, is_hidden: &mut [bool]) {
        let (units, nearest) = (&self.file.units, self.ground.unit_at(eye));
        let own = nearest.filter(|&(_, distance)| distance <= OVERVIEW).map(|(unit, _)| unit);
        let is_shown = |owner: Owner| match (owner, own) {
            (Owner::Unit(unit), Some(own)) => {
                unit.abs_diff(own).min(units.len() - unit.abs_diff(own)) <= UNITS_EACH_WAY
            }
            (Owner::Backdrop(group), Some(own)) => units[own].backdrops.as_ref().is_some_and(|it| it.contains(&group)),
            (Owner::Chevrons(group), Some(own)) => units[own].chevrons == Some(group),
            (Owner::Water(group), Some(own)) => units[own].water == Some(group),
            (Owner::Unit(_), None) => true,
            // A track with no units is all backdrop.
            (_, None) => nearest.is_none(),
        };
        for (piece, is_hidden) in self.pieces.iter().zip(is_hidden) {
            let material = &self.file.materials[piece.usage.material];
            let frame = match material.frame_count() {
                1 => 0,
                count => ((time / material.seconds_per_frame).floor() as i64).rem_euclid(count as i64) as usize,
            };
            *is_hidden = !is_shown(piece.owner) || piece.usage.frame != frame;
        }
    }
}

impl FrameEffect for TrackView {
    fn add_to(&self, frame: &mut Frame) {
        let Some(relight) = frame.scene.relight else { return };
        let (quality, camera) = (Quality::of(frame), frame.inputs.camera.view_projection());
        let reflection = frame.before.iter().find(|step| step.phases.contains(&REFLECTED));
        let is_seen = |index: usize| {
            let in_reflection = self.pieces[index].usage.in_reflection;
            let camera =
                if in_reflection { reflection.map(|step| step.camera.view_projection()) } else { Some(camera) };
            !frame.is_hidden[index]
                && camera.zip(frame.pose.bounds[index]).is_some_and(|(camera, it)| it.visible(camera))
        };
        let seen: Vec<usize> = (0..self.pieces.len()).filter(|&index| is_seen(index)).collect();
        let unit_of = |index: usize| if let Owner::Unit(unit) = self.pieces[index].owner { Some(unit) } else { None };
        let units = Vec::from_iter(seen.iter().filter_map(|&index| unit_of(index)).collect::<BTreeSet<_>>());
        let lights: HashMap<_, _> = units.iter().zip(self.relighter.units(&units, relight, quality)).collect();
        let shared = self.relighter.statics(relight);

        let known = self.relit.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let relit = |&index: &usize| {
            let own = unit_of(index).map_or(&shared, |unit| &lights[&unit]);
            let colors = match known.get(&index) {
                Some((light, colors)) if Arc::ptr_eq(light, own) => Arc::clone(colors),
                _ => self.pieces[index].colors(&self.file, &self.relighter.static_meshes, Some((own, &shared))).into(),
            };
            (index, (Arc::clone(own), colors))
        };
        let relit: HashMap<_, _> = seen.par_iter().map(relit).collect();
        frame.pose.colors.extend(relit.iter().map(|(&index, (_, colors))| (index, Arc::clone(colors))));
        *self.relit.lock().unwrap_or_else(PoisonError::into_inner) = relit;
    }
}
