//! Keyframe animation of any format: a [`Skeleton`] with its clips, and the [`Motion`] by which a mesh follows one.

mod curve;
mod deform;
mod skeleton;

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DMat4, Vec3};

pub use self::curve::{Curve, Interpolation};
pub use self::deform::{Deformable, Deformed, Deformer, Influences, Offset, Skin};
pub use self::skeleton::{Changed, Channel, Clip, Joint, Property, Skeleton, SkeletonPose, Transform};
use super::Mesh;

/// How a mesh follows a skeleton.
#[derive(Clone, Debug)]
pub struct Motion {
    pub skeleton: Arc<Skeleton>,
    /// The one of its clips that plays.
    pub clip: Option<usize>,
    /// The joint that carries the mesh, unless a skin places it.
    pub joint: usize,
    pub mesh_to_joint: DMat4,
    pub deformer: Option<Arc<Deformer>>,
    /// From the skeleton's space to that of the model, or of an instance's node.
    pub skeleton_to_parent: DMat4,
}

/// Where a mesh is in one pose, and its shape if that changes.
#[derive(Clone, Debug)]
pub struct Placement {
    pub transform: DMat4,
    pub deformed: Option<Deformed>,
}

impl Motion {
    /// A rigid mesh on a joint, at rest.
    pub fn on(skeleton: &Arc<Skeleton>, joint: usize) -> Self {
        let (skeleton, same) = (Arc::clone(skeleton), DMat4::IDENTITY);
        Self { skeleton, clip: None, joint, mesh_to_joint: same, deformer: None, skeleton_to_parent: same }
    }

    /// The same motion, followed by `transform`.
    pub fn then(self, transform: DMat4) -> Self {
        Self { skeleton_to_parent: transform * self.skeleton_to_parent, ..self }
    }

    pub fn is_changed(&self, changed: &Changed) -> bool {
        changed.joints[self.joint] || self.deformer.as_ref().is_some_and(|deformer| deformer.is_changed(changed))
    }

    fn transform(&self, pose: &SkeletonPose, skin_anchor: Option<DMat4>) -> DMat4 {
        self.skeleton_to_parent * skin_anchor.unwrap_or_else(|| pose.joints[self.joint] * self.mesh_to_joint)
    }

    pub fn place(&self, pose: &SkeletonPose) -> Placement {
        let Some(deformer) = &self.deformer else {
            return Placement { transform: self.transform(pose, None), deformed: None };
        };
        let (controls, anchor) = deformer.controls(pose);
        Placement { transform: self.transform(pose, anchor), deformed: Some(deformer.deformed(controls)) }
    }

    /// Every `step`th vertex in the parent's space. `mesh` serves if there is no deformer.
    pub fn points(&self, mesh: &Mesh, pose: &SkeletonPose, step: usize) -> impl Iterator<Item = Vec3> {
        let (positions, anchor) = match &self.deformer {
            Some(deformer) => {
                let (controls, anchor) = deformer.controls(pose);
                (deformer.shape.positions(&controls, step), anchor)
            }
            None => (mesh.positions.iter().copied().step_by(step).collect(), None),
        };
        let transform = self.transform(pose, anchor).as_mat4();
        positions.into_iter().map(move |position| transform.transform_point3(position))
    }
}

/// The poses of any skeletons at one time, each worked out once.
pub struct Poses {
    time: f32,
    known: HashMap<(usize, Option<usize>), SkeletonPose>,
}

impl Poses {
    pub fn at(time: f32) -> Self {
        Self { time, known: HashMap::new() }
    }

    pub fn of(&mut self, Motion { skeleton, clip, .. }: &Motion) -> &SkeletonPose {
        self.known.entry((Arc::as_ptr(skeleton).addr(), *clip)).or_insert_with(|| skeleton.pose(*clip, self.time))
    }
}
