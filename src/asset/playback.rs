//! Chooses a model's clip, and finds the space that it moves through.

use std::collections::HashMap;
use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Mat4, Vec3, vec3};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::{Attachment, Model, ModelPart};
use crate::diag::{Diagnostic, Result};
use crate::scene::animation::{Clip, Motion, Poses, Skeleton};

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

    /// The clip that a skeleton plays if `wanted` is asked for. With `None` it rests.
    pub fn choose(skeleton: &Skeleton, wanted: Option<&str>) -> Option<usize> {
        match wanted {
            Some(name) if name.eq_ignore_ascii_case(REST_POSE) => None,
            Some(name) if !skeleton.is_scenery => Self { clips: named_clips(skeleton), selected: None }.find(name).ok(),
            _ => Some(skeleton.default_clip),
        }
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
    /// Plays the clip that `wanted` names, or else the default. Parts that it leaves alone become static.
    ///
    /// Of several joined models, each plays its own clip of that name or number, if it has one.
    pub fn play(mut self, wanted: Option<&str>) -> Result<Self> {
        let motions = self.parts.iter().filter_map(|part| part.motion.as_ref());
        let skeletons: IndexMap<_, _> = motions.map(|it| (Arc::as_ptr(&it.skeleton), it.skeleton.clone())).collect();
        let is_rest = wanted.is_some_and(|name| name.eq_ignore_ascii_case(REST_POSE));
        let (mut all, mut playing) = (Playback::default(), HashMap::new());
        for (&address, skeleton) in &skeletons {
            let own = if skeleton.is_scenery { IndexMap::new() } else { named_clips(skeleton) };
            for (name, &duration) in &own {
                all.clips
                    .entry(name.clone())
                    .and_modify(|longest| *longest = longest.max(duration))
                    .or_insert(duration);
            }
            if let Some(clip) = Playback::choose(skeleton, wanted) {
                all.selected = all.selected.or_else(|| all.clips.get_index_of(own.get_index(clip)?.0));
                playing.insert(address, (clip, skeleton.changed_by(clip)));
            }
        }
        if let Some(wanted) = wanted.filter(|_| all.selected.is_none() && !is_rest) {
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
        let framed = || skeletons.iter().filter(|(_, skeleton)| !skeleton.is_scenery);
        let clips = framed().filter_map(|(address, it)| Some(it.playing(playing.get(address)?.0))).flatten();
        let joints = framed().map(|(_, skeleton)| skeleton.joints.len() + skeleton.weights.len()).sum();
        let reach = reach(&self.parts, &Vec::from_iter(clips), joints);
        Ok(Self { playback: all, reach, ..self })
    }

    /// The model as it stands at `time`, with no motion. What emitters make counts only where there is nothing else.
    pub fn frozen(mut self, time: f32) -> Self {
        let mut poses = Poses::at(time);
        let is_emitter = |part: &ModelPart| part.motion.as_ref().is_some_and(|motion| motion.emitter.is_some());
        let has_meshes = !self.parts.iter().all(is_emitter);
        self.parts.retain_mut(|part| {
            let Some(motion) = part.motion.take() else { return true };
            let placement = motion.place(poses.of(&motion));
            part.transform = placement.transform.as_mat4();
            if has_meshes && motion.emitter.is_some() {
                return false;
            }
            let emitted = motion.clip.and_then(|_| motion.emitted(time, part.transform)).map(Arc::new);
            part.mesh = emitted.or(placement.deformed.map(|it| it.mesh)).unwrap_or_else(|| Arc::clone(&part.mesh));
            motion.material.is_none_or(|material| material.factors(time).is_some())
        });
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
    /// Emitters are judged at one of this many times.
    const EMITTER_STEP: usize = 8;

    let moving: Vec<_> = parts.iter().filter_map(|part| Some((&*part.mesh, part.framed_motion()?))).collect();
    // Passing over 16 offsets of a morph target takes about as long as posing a joint.
    let deformers = moving.iter().filter_map(|(_, motion)| motion.deformer.as_ref());
    let skins: usize = deformers.map(|deformer| deformer.joint_count() + deformer.offset_count() / 16).sum();
    let channels: usize = clips.iter().map(|clip| clip.channels.len()).sum();
    let times = sample_times(clips, (MAX_WORK / (1 + joints + skins + channels + FEW_VERTICES * moving.len())).max(1));
    let vertices: usize = moving.iter().map(|(mesh, _)| mesh.positions.len()).sum();
    let step = (vertices * times.len()).div_ceil(VERTICES);
    let axes: [Vec3; 9] = std::array::from_fn(|index| {
        let (sine, cosine) = (index as f32 * PI / 8.0).sin_cos();
        if index == 8 { Vec3::Y } else { vec3(cosine, 0.0, sine) }
    });
    let outermost = |(number, &time): (usize, &f32)| {
        let (mut poses, mut ends) = (Poses::at(time), [[(f32::NEG_INFINITY, None); 2]; 9]);
        for (mesh, motion) in &moving {
            // An odd step does not fall on the same corner of each quad.
            let step = step.min(mesh.positions.len() / FEW_VERTICES) | 1;
            let is_due = motion.emitter.is_some() && number % EMITTER_STEP == 0;
            let emitted = if is_due { emitted(motion, &mut poses, time) } else { Vec::new() };
            for point in motion.points(mesh, poses.of(motion), step).chain(emitted).filter(|point| point.is_finite()) {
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
    times.par_iter().enumerate().flat_map_iter(outermost).collect()
}

/// The vertices that a motion's emitter makes at `time`, but for the faintest, as a camera in front sees them.
fn emitted(motion: &Motion, poses: &mut Poses, time: f32) -> Vec<Vec3> {
    let transform: Mat4 = motion.place(poses.of(motion)).transform.as_mat4();
    let Some(mesh) = motion.emitted(time, transform) else { return Vec::new() };
    let vertices = || (0..mesh.positions.len()).map(|index| mesh.vertex(index));
    let least = 0.25 * vertices().map(|vertex| vertex.color[3]).fold(0.0, f32::max);
    vertices().filter(|vertex| vertex.color[3] >= least).map(|it| transform.transform_point3(it.position)).collect()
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
