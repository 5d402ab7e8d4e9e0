//! A model's bones as a skeleton, and the points on them that emitters follow.

use std::sync::Arc;

use glam::{DMat3, Mat4, Vec3};

use super::super::UPRIGHT;
use super::super::file::m2::{Animation, Bone};
use crate::scene::Bounds;
use crate::scene::animation::{Billboard, Channel, Clip, Constraint, Joint, Motion, Property, Skeleton, Transform};

/// Flags of a bone.
const IGNORES_TRANSLATION: u32 = 0x1;
const IGNORES_SCALE: u32 = 0x2;
const IGNORES_ROTATION: u32 = 0x4;
const BILLBOARDS: [(u32, Billboard); 4] =
    [(0x8, Billboard::Spherical), (0x10, Billboard::AboutX), (0x20, Billboard::AboutY), (0x40, Billboard::AboutZ)];

/// The joint that is the model's own space. Each bone's joint is one past its number.
const ROOT: usize = 0;

fn joint(bone: &Bone) -> Joint {
    let mut joint = Joint::new(bone.parent.map(|parent| parent + 1), Transform::IDENTITY);
    let has = |flag| bone.flags & flag != 0;
    joint.constraint = Some(Constraint {
        pivot: bone.pivot.as_dvec3(),
        ignores_translation: has(IGNORES_TRANSLATION),
        ignores_rotation: has(IGNORES_ROTATION),
        ignores_scale: has(IGNORES_SCALE),
        billboard: BILLBOARDS.into_iter().find(|&(flag, _)| has(flag)).map(|(_, billboard)| billboard),
    });
    joint
}

/// Gives `skeleton` its joints and its loops, and `clip` its channels.
pub fn add_bones(skeleton: &mut Skeleton, clip: usize, animation: &Animation) {
    skeleton.joints =
        [Joint::new(None, Transform::IDENTITY)].into_iter().chain(animation.bones.iter().map(joint)).collect();
    skeleton.loops = animation.loops.iter().map(|it| Clip::clone(it)).collect();
    for (joint, bone) in (1..).zip(&animation.bones) {
        let properties = [Property::Translation(joint), Property::Rotation(joint), Property::Scale(joint)];
        for (property, track) in properties.into_iter().zip(&bone.tracks) {
            let Some(track) = track else { continue };
            let clip = track.global_loop.map_or(&mut skeleton.clips[clip], |index| &mut skeleton.loops[index]);
            clip.channels.push(Channel { property, curve: track.curve.clone() });
        }
    }
    skeleton.loops.retain(|clip| !clip.channels.is_empty());
}

pub struct Rig {
    skeleton: Arc<Skeleton>,
    clip: usize,
}

impl Rig {
    pub fn new(skeleton: Skeleton, clip: usize) -> Self {
        Self { skeleton: skeleton.into(), clip }
    }

    /// A bone that the model lacks does not move.
    pub fn joint_of(&self, bone: usize) -> usize {
        if bone < self.skeleton.joints.len() - 1 { bone + 1 } else { ROOT }
    }

    /// For a mesh in the model's space that `bone` carries.
    pub fn motion(&self, bone: Option<usize>) -> Motion {
        Motion::on(&self.skeleton, bone.map_or(ROOT, |bone| self.joint_of(bone))).then(UPRIGHT.as_dmat4())
    }

    pub fn anchor(&self, bone: usize, position: Vec3) -> Anchor {
        let chain = self.skeleton.chain_to(self.joint_of(bone), self.clip);
        let moves = chain.playing(0).flat_map(|clip| &clip.channels).any(|channel| channel.curve.times.len() > 1);
        let mut anchor = Anchor { offset: Mat4::from_translation(position), fixed: None, chain };
        anchor.fixed = (!moves).then(|| anchor.at(0.0));
        anchor
    }
}

/// A frame that a bone carries. It can be found for any time without posing the whole skeleton.
#[derive(Debug)]
pub struct Anchor {
    chain: Skeleton,
    offset: Mat4,
    /// Where it always is, if no key moves it.
    fixed: Option<Mat4>,
}

impl Anchor {
    /// To the model's space. Billboards are not turned.
    pub fn at(&self, time: f32) -> Mat4 {
        self.fixed.unwrap_or_else(|| self.posed(time, None))
    }

    /// The same for a camera, whose `axes` are given in the model's space.
    pub fn seen(&self, time: f32, axes: glam::Mat3) -> Mat4 {
        if self.chain.has_billboards() { self.posed(time, Some(axes.transpose().as_dmat3())) } else { self.at(time) }
    }

    fn posed(&self, time: f32, to_view: Option<DMat3>) -> Mat4 {
        self.chain.pose(Some(0), time, to_view).joints.last().map_or(Mat4::IDENTITY, |it| it.as_mat4()) * self.offset
    }

    /// A box that it keeps within, and its largest scale, which is at least 1. Both are from samples, with a margin.
    pub fn range(&self) -> (Bounds, f32) {
        const STEPS: usize = 48;
        let longest = self.chain.playing(0).map(|clip| clip.duration).fold(0.0, f32::max);
        let durations = [self.chain.clips[0].duration, longest].into_iter().filter(|_| self.fixed.is_none());
        let times = durations.flat_map(|it| (1..=STEPS).map(move |step| it * step as f32 / STEPS as f32));
        let frames: Vec<_> = times.chain([0.0]).map(|time| self.at(time)).filter(Mat4::is_finite).collect();
        let axes = frames.iter().flat_map(|it| [it.x_axis, it.y_axis, it.z_axis]);
        let (bounds, scale) = (
            Bounds::around(frames.iter().map(|it| it.w_axis.truncate())),
            axes.map(|it| it.length()).fold(1.0, f32::max),
        );
        // A billboard may turn it about any pivot above it.
        let pivots = self.chain.joints.iter().filter_map(|it| it.constraint.filter(|it| it.billboard.is_some()));
        let swing = pivots.map(|it| it.pivot.as_vec3().distance(self.offset.w_axis.truncate())).fold(0.0, f32::max);
        (bounds.grown(0.25 * bounds.size().length() + 2.0 * scale * swing), scale)
    }
}
