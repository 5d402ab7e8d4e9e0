//! Chooses a model's clip, and finds the space that it moves through.

use std::collections::HashMap;
use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Vec3, vec3};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::{Attachment, Model, ModelPart};
use crate::diag::{Diagnostic, Result};
use crate::scene::animation::{Clip, Poses, Skeleton};

/// What `--animation` takes for the rest pose.
pub const REST_POSE: &str = "none";

/// A model's clips, and the one that plays.
#[derive(Clone, Debug, Default)]
pub struct Playback {
    /// Each clip's duration, by the name that chooses it: its own, with its number added if that is empty or taken.
    pub clips: IndexMap<String, f32>,
    pub selected: Option<usize>,
}

impl Playback {
    /// The name and duration of the clip that plays.
    pub fn playing(&self) -> Option<(&str, f32)> {
        self.clips.get_index(self.selected?).map(|(name, duration)| (name.as_str(), *duration))
    }

    /// A name comes before a number. Blender's `Armature|Walk` is also known as `Walk`.
    fn find(&self, wanted: &str) -> Result<usize> {
        let is_tail = |name: &str| name.rsplit_once('|').is_some_and(|(_, tail)| tail.eq_ignore_ascii_case(wanted));
        let found = (self.clips.get_index_of(wanted))
            .or_else(|| wanted.parse().ok().filter(|&number| number < self.clips.len()))
            .or_else(|| self.clips.keys().position(|name| name.eq_ignore_ascii_case(wanted)))
            .or_else(|| self.clips.keys().position(|name| is_tail(name)));
        found.ok_or_else(|| match self.clips.is_empty() {
            true => Diagnostic::error("--animation has no animated model to choose from"),
            false => Diagnostic::unknown("animation", wanted, self.clips.keys().map(String::as_str).chain([REST_POSE])),
        })
    }
}

impl Model {
    /// Plays the clip that `wanted` names, or else the first. Parts that it leaves alone become static.
    ///
    /// Of several joined models, each plays its own clip of that name or number, if it has one.
    pub fn play(mut self, wanted: Option<&str>) -> Result<Self> {
        let motions = self.parts.iter().filter_map(|part| part.motion.as_ref());
        let skeletons: IndexMap<_, _> = motions.map(|it| (Arc::as_ptr(&it.skeleton), it.skeleton.clone())).collect();
        let is_rest = wanted.is_some_and(|name| name.eq_ignore_ascii_case(REST_POSE));
        let (mut all, mut playing) = (Playback::default(), HashMap::new());
        for (&address, skeleton) in &skeletons {
            let own = Playback { clips: named_clips(skeleton), selected: None };
            for (name, &duration) in &own.clips {
                all.clips
                    .entry(name.clone())
                    .and_modify(|longest| *longest = longest.max(duration))
                    .or_insert(duration);
            }
            if let Some(clip) = wanted.map_or(Ok(0), |wanted| own.find(wanted)).ok().filter(|_| !is_rest) {
                all.selected = all.selected.or_else(|| all.clips.get_index_of(own.clips.get_index(clip)?.0));
                playing.insert(address, (clip, skeleton.changed_by(clip)));
            }
        }
        if let Some(wanted) = wanted.filter(|_| playing.is_empty() && !is_rest) {
            all.find(wanted)?;
        }
        for part in &mut self.parts {
            part.motion = part.motion.take().and_then(|mut motion| {
                let (clip, changed) = playing.get(&Arc::as_ptr(&motion.skeleton))?;
                motion.clip = Some(*clip);
                motion.is_changed(changed).then_some(motion)
            });
        }
        for Attachment(motion) in self.attachments() {
            let played = playing.get(&Arc::as_ptr(&motion.skeleton));
            motion.clip = played.filter(|(_, changed)| motion.is_changed(changed)).map(|&(clip, _)| clip);
        }
        let clips = playing.iter().map(|(address, (clip, _))| &skeletons[address].clips[*clip]);
        let joints = skeletons.values().map(|skeleton| skeleton.joints.len() + skeleton.weights.len()).sum();
        let reach = reach(&self.parts, &Vec::from_iter(clips), joints);
        Ok(Self { playback: all, reach, ..self })
    }

    /// The model as it stands at `time`, with no motion.
    pub fn frozen(mut self, time: f32) -> Self {
        let mut poses = Poses::at(time);
        for part in &mut self.parts {
            if let Some(motion) = part.motion.take() {
                let placement = motion.place(poses.of(&motion));
                part.transform = placement.transform.as_mat4();
                part.mesh = placement.deformed.map_or_else(|| Arc::clone(&part.mesh), |deformed| deformed.mesh);
            }
        }
        Self { reach: Vec::new(), ..self }
    }
}

fn named_clips(skeleton: &Skeleton) -> IndexMap<String, f32> {
    let mut clips = IndexMap::new();
    for (number, Clip { name, duration, .. }) in skeleton.clips.iter().enumerate() {
        let mut name = if name.is_empty() { number.to_string() } else { name.clone() };
        while clips.contains_key(&name) || name.eq_ignore_ascii_case(REST_POSE) {
            name = format!("{name} {number}");
        }
        clips.insert(name, *duration);
    }
    clips
}

/// The outermost points of the moving parts over the whole of `clips`: the highest, the lowest, and those along 16
/// bearings. A dense mesh is judged by a sample of its vertices.
fn reach(parts: &[ModelPart], clips: &[&Clip], joints: usize) -> Vec<Vec3> {
    /// About how many vertices are posed, over all times.
    const VERTICES: usize = 1 << 19;
    /// A part with fewer has all its vertices posed.
    const FEW_VERTICES: usize = 64;
    /// The most work over all times, where thinning the vertices cannot reduce it.
    const MAX_WORK: usize = 1 << 24;

    let moving: Vec<_> = parts.iter().filter_map(|part| Some((&*part.mesh, part.motion.as_ref()?))).collect();
    let skins: usize = moving.iter().filter_map(|(_, motion)| Some(motion.deformer.as_ref()?.joint_count())).sum();
    let channels: usize = clips.iter().map(|clip| clip.channels.len()).sum();
    let times = sample_times(clips, (MAX_WORK / (1 + joints + skins + channels + FEW_VERTICES * moving.len())).max(1));
    let vertices: usize = moving.iter().map(|(mesh, _)| mesh.positions.len()).sum();
    let step = (vertices * times.len()).div_ceil(VERTICES);
    let axes: [Vec3; 9] = std::array::from_fn(|index| {
        let (sine, cosine) = (index as f32 * PI / 8.0).sin_cos();
        if index == 8 { Vec3::Y } else { vec3(cosine, 0.0, sine) }
    });
    let outermost = |&time: &f32| {
        let (mut poses, mut ends) = (Poses::at(time), [[(f32::NEG_INFINITY, None); 2]; 9]);
        for (mesh, motion) in &moving {
            // An odd step does not fall on the same corner of each quad.
            let step = step.min(mesh.positions.len() / FEW_VERTICES) | 1;
            for point in motion.points(mesh, poses.of(motion), step).filter(|point| point.is_finite()) {
                for (axis, [low, high]) in axes.iter().zip(&mut ends) {
                    let along = axis.dot(point);
                    if -along > low.0 {
                        *low = (-along, Some(point));
                    }
                    if along > high.0 {
                        *high = (along, Some(point));
                    }
                }
            }
        }
        ends.into_iter().flatten().filter_map(|(_, point)| point)
    };
    times.par_iter().flat_map_iter(outermost).collect()
}

/// Even steps, and the keys if they are few, since a pose is often at its most extreme on a key.
fn sample_times(clips: &[&Clip], limit: usize) -> Vec<f32> {
    const STEPS: usize = 64;
    const FEW_KEYS: usize = 64;
    let mut times = Vec::new();
    for clip in clips {
        times.extend((0..=STEPS).map(|step| clip.duration * (step as f32 / STEPS as f32)));
        let curves = clip.channels.iter().map(|channel| &channel.curve.times).filter(|times| times.len() <= FEW_KEYS);
        times.extend(curves.flat_map(|times| times.iter()).map(|time| time.clamp(0.0, clip.duration)));
    }
    times.sort_by(f32::total_cmp);
    times.dedup();
    let step = times.len().div_ceil(limit.min(STEPS + 2 * FEW_KEYS)).max(1);
    times.into_iter().step_by(step).collect()
}
