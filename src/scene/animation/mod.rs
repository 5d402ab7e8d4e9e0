//! Keyframe animation of any format: a [`Skeleton`] with its clips, and the [`Motion`] by which a mesh follows one.

mod constraint;
mod curve;
mod deform;
mod skeleton;

use std::fmt::Debug;
use std::sync::Arc;

use ahash::AHashMap;
use glam::{DMat3, DMat4, Mat4, Vec3};

pub use self::constraint::{Billboard, Constraint};
pub use self::curve::{Curve, Interpolation};
pub use self::deform::{Deformable, Deformed, Deformer, Influences, Offset, Skin};
pub use self::skeleton::{Changed, Channel, Clip, Joint, Property, Skeleton, SkeletonPose, Transform};
use super::{Bounds, Mesh};
use crate::params::Values;

/// Changes a material with time. Meshes that share a material must share this too.
pub trait MaterialAnimator: Debug + Send + Sync {
    /// What its values are multiplied by at `time`, each by its name; `None` while it is not drawn.
    fn factors(&self, time: f32) -> Option<Values>;
}

/// Makes a new mesh for each picture, as for particles. It keeps no state, so a picture depends on its time alone.
pub trait Emitter: Debug + Send + Sync {
    /// Holds its mesh at any time.
    fn bounds(&self) -> Bounds;

    /// `to_view` leads from the mesh's space to the camera's. `seed` makes copies of one emitter differ.
    fn mesh(&self, time: f32, to_view: Mat4, seed: u32) -> Mesh;
}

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
    pub material: Option<Arc<dyn MaterialAnimator>>,
    /// Its mesh takes the place of the one that moves.
    pub emitter: Option<Arc<dyn Emitter>>,
    /// For the emitter.
    pub seed: u32,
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
        let (clip, deformer, material, emitter) = (None, None, None, None);
        Self {
            skeleton,
            clip,
            joint,
            mesh_to_joint: same,
            deformer,
            skeleton_to_parent: same,
            material,
            emitter,
            seed: 0,
        }
    }

    /// The same motion, followed by `transform`.
    pub fn then(self, transform: DMat4) -> Self {
        Self { skeleton_to_parent: transform * self.skeleton_to_parent, ..self }
    }

    pub fn is_changed(&self, changed: &Changed) -> bool {
        changed.joints[self.joint]
            || self.material.is_some()
            || self.emitter.is_some()
            || self.deformer.as_ref().is_some_and(|deformer| deformer.is_changed(changed))
    }

    /// Its emitter's mesh, if it has one.
    pub fn emitted(&self, time: f32, to_view: Mat4) -> Option<Mesh> {
        Some(self.emitter.as_ref()?.mesh(time, to_view, self.seed))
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

/// A skeleton's address, its clip, and the bits of its rotation to a camera.
type PoseKey = (usize, Option<usize>, Option<[u64; 9]>);

/// The poses of any skeletons at one time, each worked out once.
pub struct Poses {
    time: f32,
    known: AHashMap<PoseKey, SkeletonPose>,
}

impl Poses {
    pub fn at(time: f32) -> Self {
        Self { time, known: AHashMap::new() }
    }

    /// Billboards are not turned.
    pub fn of(&mut self, motion: &Motion) -> &SkeletonPose {
        self.seen(motion, None)
    }

    /// `parent_to_view` leads from the motion's parent to the camera that billboards face.
    pub fn seen(&mut self, motion: &Motion, parent_to_view: Option<Mat4>) -> &SkeletonPose {
        let Motion { skeleton, clip, skeleton_to_parent, .. } = motion;
        let to_view = parent_to_view.filter(|_| skeleton.has_billboards()).map(|to_view| {
            let axes = DMat3::from_mat4(to_view.as_dmat4() * *skeleton_to_parent);
            axes / axes.x_axis.length()
        });
        let key = (Arc::as_ptr(skeleton).addr(), *clip, to_view.map(|it| it.to_cols_array().map(f64::to_bits)));
        self.known.entry(key).or_insert_with(|| skeleton.pose(*clip, self.time, to_view))
    }
}
