//! Morphing and skinning. They run on the CPU, so every program gets a posed mesh and needs no code for either.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{Affine3A, DMat4, DVec3, Mat3A, Vec3, Vec3A};
use rayon::prelude::*;

use super::{Changed, SkeletonPose};
use crate::scene::{Bounds, Mesh, Vertex};

/// The fewest vertices that are worth another thread.
const CHUNK: usize = 4096;

/// What a morph target adds to one vertex at full weight.
#[derive(Clone, Copy, Debug, Default)]
pub struct Offset {
    pub vertex: u32,
    pub position: Vec3,
    pub normal: Vec3,
}

/// For each vertex, any number of a skin's joints, with weights that add up to 1. A vertex with none stays in place.
#[derive(Clone, Debug, Default)]
pub struct Influences {
    ends: Vec<usize>,
    list: Vec<(u32, f32)>,
}

impl Influences {
    /// Adds the next vertex.
    pub fn push(&mut self, weights: impl IntoIterator<Item = (u32, f32)>) {
        let start = self.list.len();
        self.list.extend(weights.into_iter().filter(|&(_, weight)| weight > 0.0));
        let sum: f32 = self.list[start..].iter().map(|(_, weight)| weight).sum();
        self.list[start..].iter_mut().for_each(|(_, weight)| *weight /= sum);
        self.ends.push(self.list.len());
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn of(&self, vertex: usize) -> &[(u32, f32)] {
        let start = || vertex.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.ends.get(vertex).map_or(&[], |&end| &self.list[start()..end])
    }
}

/// A mesh in its bind pose, with what deforms it.
#[derive(Clone, Debug)]
pub struct Deformable {
    pub mesh: Arc<Mesh>,
    /// Each lists only the vertices that it moves.
    pub morph_targets: Vec<Vec<Offset>>,
    pub influences: Influences,
    /// Whether each triangle has its own vertices, whose normals follow from its corners.
    pub is_faceted: bool,
}

/// Joints of a skeleton, each with its inverse bind matrix: from the mesh to the joint.
pub type Skin = [(usize, DMat4)];

/// A mesh in one pose.
#[derive(Clone, Debug)]
pub struct Deformed {
    pub mesh: Arc<Mesh>,
    pub bounds: Bounds,
}

/// All that a deformed mesh depends on.
#[derive(Debug, PartialEq)]
pub(super) struct Controls {
    joints: Vec<Affine3A>,
    weights: Vec<f32>,
}

/// A deformable mesh, tied to a skeleton.
#[derive(Debug)]
pub struct Deformer {
    pub shape: Arc<Deformable>,
    skin: Option<Arc<Skin>>,
    /// Among the skeleton's, one for each morph target.
    weights: Range<usize>,
    /// While the pose stays, so does the mesh, and with it the device's copy.
    last: Mutex<Option<(Controls, Deformed)>>,
}

impl Deformer {
    /// Up to this, an `f32` translation is right to a quarter of a millimetre.
    pub const NEAR: f32 = 4096.0;

    pub fn new(shape: Arc<Deformable>, skin: Option<Arc<Skin>>, weights: Range<usize>) -> Self {
        Self { shape, skin, weights, last: Mutex::default() }
    }

    pub fn joint_count(&self) -> usize {
        self.skin.as_ref().map_or(0, |skin| skin.len())
    }

    /// Of all its morph targets.
    pub fn offset_count(&self) -> usize {
        self.shape.morph_targets.iter().map(Vec::len).sum()
    }

    /// About how many bytes one pose reads and writes.
    pub fn cost(&self) -> usize {
        let Deformable { mesh, morph_targets, influences, .. } = &*self.shape;
        let offsets = morph_targets.len() + self.offset_count();
        let numbers = mesh.indices.len() + offsets + influences.list.len() + 16 * self.joint_count();
        4 * numbers + size_of::<Vertex>() * mesh.positions.len()
    }

    pub(super) fn is_changed(&self, changed: &Changed) -> bool {
        changed.weights[self.weights.clone()].contains(&true)
            || self.skin.iter().flat_map(|skin| skin.iter()).any(|&(joint, _)| changed.joints[joint])
    }

    /// With a skin, also the transform from the deformed mesh to the skeleton's space. It holds a mirror, so that faces
    /// keep their fronts, and a translation that is too large for vertices.
    pub(super) fn controls(&self, pose: &SkeletonPose) -> (Controls, Option<DMat4>) {
        let mut controls = Controls { joints: Vec::new(), weights: pose.weights[self.weights.clone()].into() };
        let Some(skin) = &self.skin else { return (controls, None) };
        let matrix = |&(joint, inverse_bind): &(usize, DMat4)| pose.joints[joint] * inverse_bind;
        let first = self.shape.influences.list.first().and_then(|&(joint, _)| skin.get(joint as usize));
        let first = first.map_or(DMat4::IDENTITY, matrix);
        let far = Some(first.w_axis.truncate()).filter(|it| it.abs().max_element() > Self::NEAR.into());
        let mirror = DMat4::from_scale(DVec3::new(if first.determinant() < 0.0 { -1.0 } else { 1.0 }, 1.0, 1.0));
        let anchor = DMat4::from_translation(far.unwrap_or_default()) * mirror;
        let to_anchor = anchor.inverse();
        controls.joints = skin.iter().map(|joint| Affine3A::from_mat4((to_anchor * matrix(joint)).as_mat4())).collect();
        (controls, Some(anchor))
    }

    pub(super) fn deformed(&self, controls: Controls) -> Deformed {
        // The lock is not held while threads work, since they may take up another job that needs it.
        let last = || self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, deformed)) = last().as_ref().filter(|(known, _)| *known == controls) {
            return deformed.clone();
        }
        let mesh = self.shape.deformed(&controls);
        let deformed = Deformed { bounds: mesh.bounds(), mesh: mesh.into() };
        *last() = Some((controls, deformed.clone()));
        deformed
    }
}

impl Deformable {
    fn offsets<'a>(&'a self, controls: &'a Controls) -> impl Iterator<Item = (&'a Offset, f32)> {
        let active = self.morph_targets.iter().zip(&controls.weights).filter(|(_, weight)| **weight != 0.0);
        active.flat_map(|(target, &weight)| target.iter().map(move |offset| (offset, weight)))
    }

    /// The weighted sum of a vertex's joints.
    fn blend(&self, controls: &Controls, vertex: usize) -> Option<Affine3A> {
        let influences = Some(self.influences.of(vertex)).filter(|it| !it.is_empty() && !controls.joints.is_empty())?;
        Some(influences.iter().fold(Affine3A::ZERO, |sum, &(joint, weight)| {
            let joint = controls.joints.get(joint as usize).unwrap_or(&Affine3A::IDENTITY);
            Affine3A {
                matrix3: sum.matrix3 + joint.matrix3 * weight,
                translation: sum.translation + joint.translation * weight,
            }
        }))
    }

    /// The position of every `step`th vertex.
    pub(super) fn positions(&self, controls: &Controls, step: usize) -> Vec<Vec3> {
        let mut positions: Vec<_> = self.mesh.positions.iter().copied().step_by(step).collect();
        for (offset, weight) in self.offsets(controls).filter(|(it, _)| (it.vertex as usize).is_multiple_of(step)) {
            positions[offset.vertex as usize / step] += weight * offset.position;
        }
        for (vertex, position) in (0..).step_by(step).zip(&mut positions) {
            *position = self.blend(controls, vertex).map_or(*position, |blend| blend.transform_point3(*position));
        }
        positions
    }

    fn deformed(&self, controls: &Controls) -> Mesh {
        let mut mesh = Mesh::clone(&self.mesh);
        let normals = mesh.normals.get_or_insert_with(|| vec![Vec3::Y; mesh.positions.len()]);
        for (offset, weight) in self.offsets(controls) {
            mesh.positions[offset.vertex as usize] += weight * offset.position;
            normals[offset.vertex as usize] += weight * offset.normal;
        }
        let vertices = mesh.positions.par_iter_mut().zip(normals.par_iter_mut()).enumerate().with_min_len(CHUNK);
        vertices.for_each(|(vertex, (position, normal))| {
            if let Some(blend) = self.blend(controls, vertex) {
                (*position, *normal) = (blend.transform_point3(*position), for_normals(blend.matrix3) * *normal);
            }
            *normal = normal.normalize_or(Vec3::Y);
            *position = if position.is_finite() { *position } else { Vec3::ZERO };
        });
        let tangents = mesh.tangents.as_deref_mut().unwrap_or_default().par_iter_mut().zip(&*normals);
        tangents.enumerate().with_min_len(CHUNK).for_each(|(vertex, (tangent, &normal))| {
            let rest = Vec3::from_slice(tangent);
            let moved = self.blend(controls, vertex).map_or(rest, |blend| blend.transform_vector3(rest));
            // A morph turns it only by way of its normal.
            moved.reject_from_normalized(normal).normalize_or(rest).write_to_slice(tangent);
        });
        if self.is_faceted {
            for triangle in mesh.indices.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|index| mesh.positions[index as usize].as_dvec3());
                let normal = (b - a).cross(c - a).normalize_or(DVec3::Y).as_vec3();
                triangle.iter().for_each(|&index| normals[index as usize] = normal);
            }
        }
        mesh
    }
}

/// The inverse transpose but for its scale. Unlike that, it exists for a matrix that flattens.
fn for_normals(Mat3A { x_axis: x, y_axis: y, z_axis: z }: Mat3A) -> Mat3A {
    let cofactors: [Vec3A; 3] = [y.cross(z), z.cross(x), x.cross(y)];
    Mat3A::from_cols(cofactors[0], cofactors[1], cofactors[2]) * x.dot(cofactors[0]).signum()
}
