//! A tree of joints with its morph weights, and the clips that change them.

use std::ops::Range;

use glam::{DMat3, DMat4, DQuat, DVec3};

use super::{Constraint, Curve};

/// A transform in the parts that clips change one by one.
#[derive(Clone, Copy, Debug)]
pub struct Transform {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Transform {
    pub const IDENTITY: Self = Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE };

    pub fn matrix(self) -> DMat4 {
        DMat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// Any node of a model's hierarchy, whether or not a skin uses it.
#[derive(Clone, Debug)]
pub struct Joint {
    /// The index of an earlier joint.
    pub parent: Option<usize>,
    /// To its parent, at rest. It may shear, unlike `parts`.
    matrix: DMat4,
    parts: Transform,
    /// It holds only while a clip plays.
    pub constraint: Option<Constraint>,
}

impl Joint {
    pub fn new(parent: Option<usize>, rest: Transform) -> Self {
        Self { parent, matrix: rest.matrix(), parts: rest, constraint: None }
    }

    pub fn from_matrix(parent: Option<usize>, matrix: DMat4) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        let rotation = if rotation.is_finite() { rotation } else { DQuat::IDENTITY };
        Self { parent, matrix, parts: Transform { translation, rotation, scale }, constraint: None }
    }

    pub fn rest(&self) -> DMat4 {
        self.matrix
    }

    fn is_billboard(&self) -> bool {
        self.constraint.is_some_and(|constraint| constraint.billboard.is_some())
    }
}

/// What a curve changes: a part of a joint's transform, or some of the skeleton's morph weights.
#[derive(Clone, Debug)]
pub enum Property {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    Weights(Range<usize>),
}

/// The curve has as many components as the property.
#[derive(Clone, Debug)]
pub struct Channel {
    pub property: Property,
    pub curve: Curve,
}

#[derive(Clone, Debug, Default)]
pub struct Clip {
    /// It may be empty.
    pub name: String,
    /// Seconds. The clip then starts again.
    pub duration: f32,
    /// How often it plays before it holds its last pose. With `None` it never stops.
    pub repeats: Option<u32>,
    pub channels: Vec<Channel>,
}

impl Clip {
    /// The time within the clip. Its very end belongs to the first run, so that the last key can be seen.
    pub fn wrapped(&self, time: f32) -> f32 {
        match self.repeats {
            _ if (0.0..=self.duration).contains(&time) || self.duration <= 0.0 => time,
            Some(_) if time < 0.0 => 0.0,
            Some(repeats) if time >= repeats as f32 * self.duration => self.duration,
            _ => time.rem_euclid(self.duration),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Skeleton {
    pub joints: Vec<Joint>,
    /// The morph weights of all its meshes, at rest.
    pub weights: Vec<f32>,
    pub clips: Vec<Clip>,
    /// The one of `clips` that plays unless another is chosen.
    pub default_clip: usize,
    /// They play along with whichever clip does, each by its own duration.
    pub loops: Vec<Clip>,
    /// Whether it only furnishes a model. Its clips are then neither listed nor chosen, and cameras frame its rest pose.
    pub is_scenery: bool,
}

/// A skeleton at one time.
#[derive(Clone, Debug)]
pub struct SkeletonPose {
    /// From each joint to the skeleton's space. Doubles keep a model precise that lies far from the origin.
    pub joints: Vec<DMat4>,
    pub weights: Vec<f32>,
}

/// Which of a skeleton's joints and weights a clip may change.
pub struct Changed {
    pub joints: Vec<bool>,
    pub weights: Vec<bool>,
}

impl Skeleton {
    /// `clip` and the loops.
    pub fn playing(&self, clip: usize) -> impl Iterator<Item = &Clip> {
        [&self.clips[clip]].into_iter().chain(&self.loops)
    }

    /// Only `joint`, as the last, and those above it. Its one clip is `clip`.
    pub fn chain_to(&self, joint: usize, clip: usize) -> Self {
        let mut chain: Vec<_> = std::iter::successors(Some(joint), |&joint| self.joints[joint].parent).collect();
        chain.reverse();
        let kept = |Channel { property, curve }: &Channel| {
            let place = |joint| chain.binary_search(joint).ok();
            let property = match property {
                Property::Translation(joint) => Property::Translation(place(joint)?),
                Property::Rotation(joint) => Property::Rotation(place(joint)?),
                Property::Scale(joint) => Property::Scale(place(joint)?),
                Property::Weights(_) => return None,
            };
            Some(Channel { property, curve: curve.clone() })
        };
        let thinned =
            |it: &Clip| Clip { name: String::new(), channels: it.channels.iter().filter_map(kept).collect(), ..*it };
        let joint = |(place, &joint): (usize, &usize)| Joint { parent: place.checked_sub(1), ..self.joints[joint] };
        Self {
            joints: chain.iter().enumerate().map(joint).collect(),
            clips: vec![thinned(&self.clips[clip])],
            loops: self.loops.iter().map(thinned).filter(|it| !it.channels.is_empty()).collect(),
            ..Self::default()
        }
    }

    pub fn has_billboards(&self) -> bool {
        self.joints.iter().any(Joint::is_billboard)
    }

    /// With no `clip`, the rest pose. Billboards turn only if `to_view` is given, the rotation from the skeleton's space
    /// to a camera's.
    pub fn pose(&self, clip: Option<usize>, time: f32, to_view: Option<DMat3>) -> SkeletonPose {
        let (mut changed, mut weights) = (vec![None; self.joints.len()], self.weights.clone());
        for clip in clip.into_iter().flat_map(|clip| self.playing(clip)) {
            let time = clip.wrapped(time);
            for Channel { property, curve } in &clip.channels {
                let mut change = |joint: usize, change: &dyn Fn(&mut Transform)| {
                    change(changed[joint].get_or_insert(self.joints[joint].parts));
                };
                match property {
                    Property::Translation(joint) => change(*joint, &|it| it.translation = curve.vector(time)),
                    Property::Rotation(joint) => change(*joint, &|it| it.rotation = curve.rotation(time)),
                    Property::Scale(joint) => change(*joint, &|it| it.scale = curve.vector(time)),
                    Property::Weights(range) => {
                        let value = curve.components(time);
                        (0..).zip(&mut weights[range.clone()]).for_each(|(at, weight)| *weight = value(at) as f32);
                    }
                }
            }
        }
        let mut joints: Vec<DMat4> = Vec::with_capacity(self.joints.len());
        for (joint, changed) in self.joints.iter().zip(changed) {
            let local = changed.map_or(joint.matrix, Transform::matrix);
            let parent = joint.parent.map(|parent| joints[parent]);
            joints.push(match joint.constraint.filter(|_| clip.is_some()) {
                Some(constraint) => constraint.apply(parent.unwrap_or(DMat4::IDENTITY), local, to_view),
                None => parent.map_or(local, |parent| parent * local),
            });
        }
        SkeletonPose { joints, weights }
    }

    pub fn changed_by(&self, clip: usize) -> Changed {
        let (mut joints, mut weights) = (vec![false; self.joints.len()], vec![false; self.weights.len()]);
        for channel in self.playing(clip).flat_map(|clip| &clip.channels) {
            match &channel.property {
                Property::Translation(joint) | Property::Rotation(joint) | Property::Scale(joint) => {
                    joints[*joint] = true
                }
                Property::Weights(range) => weights[range.clone()].fill(true),
            }
        }
        for (index, joint) in self.joints.iter().enumerate() {
            joints[index] |= joint.is_billboard() || joint.parent.is_some_and(|parent| joints[parent]);
        }
        Changed { joints, weights }
    }
}
