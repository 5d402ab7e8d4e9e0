//! A tree of joints with its morph weights, and the clips that change them.

use std::ops::Range;

use glam::{DMat4, DQuat, DVec3};

use super::Curve;

/// A transform in the parts that clips change one by one.
#[derive(Clone, Copy, Debug)]
pub struct Transform {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Transform {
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
}

impl Joint {
    pub fn new(parent: Option<usize>, rest: Transform) -> Self {
        Self { parent, matrix: rest.matrix(), parts: rest }
    }

    pub fn from_matrix(parent: Option<usize>, matrix: DMat4) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        let rotation = if rotation.is_finite() { rotation } else { DQuat::IDENTITY };
        Self { parent, matrix, parts: Transform { translation, rotation, scale } }
    }

    pub fn rest(&self) -> DMat4 {
        self.matrix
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

#[derive(Clone, Debug)]
pub struct Clip {
    /// It may be empty.
    pub name: String,
    /// Seconds. The clip then starts again.
    pub duration: f32,
    pub channels: Vec<Channel>,
}

impl Clip {
    /// The time within the clip. Its very end belongs to the first run, so that the last key can be seen.
    fn wrapped(&self, time: f32) -> f32 {
        if (0.0..=self.duration).contains(&time) || self.duration <= 0.0 {
            time
        } else {
            time.rem_euclid(self.duration)
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Skeleton {
    pub joints: Vec<Joint>,
    /// The morph weights of all its meshes, at rest.
    pub weights: Vec<f32>,
    pub clips: Vec<Clip>,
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
    /// With no `clip`, the rest pose.
    pub fn pose(&self, clip: Option<usize>, time: f32) -> SkeletonPose {
        let (mut changed, mut weights) = (vec![None; self.joints.len()], self.weights.clone());
        if let Some(clip) = clip.map(|clip| &self.clips[clip]) {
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
            joints.push(joint.parent.map_or(local, |parent| joints[parent] * local));
        }
        SkeletonPose { joints, weights }
    }

    pub fn changed_by(&self, clip: usize) -> Changed {
        let (mut joints, mut weights) = (vec![false; self.joints.len()], vec![false; self.weights.len()]);
        for channel in &self.clips[clip].channels {
            match &channel.property {
                Property::Translation(joint) | Property::Rotation(joint) | Property::Scale(joint) => {
                    joints[*joint] = true
                }
                Property::Weights(range) => weights[range.clone()].fill(true),
            }
        }
        for (index, joint) in self.joints.iter().enumerate() {
            joints[index] |= joint.parent.is_some_and(|parent| joints[parent]);
        }
        Changed { joints, weights }
    }
}
