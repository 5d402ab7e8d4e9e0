//! What readers share to make a model from a skeleton and its meshes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DMat4;

use super::{MemoryBudget, Model, ModelNode, ModelPart};
use crate::diag::Result;
use crate::scene::Mesh;
use crate::scene::animation::{Deformable, Influences, Motion, Offset, Poses};

/// Morph targets and influences as a file has them: by its own points, each of which may become several vertices.
#[derive(Default)]
pub struct PointDeformation {
    pub morph_targets: Vec<Vec<Offset>>,
    pub influences: Influences,
}

impl PointDeformation {
    pub fn is_empty(&self) -> bool {
        self.morph_targets.is_empty() && self.influences.is_empty()
    }

    /// `points` holds the point of each of the mesh's vertices.
    pub fn for_mesh(&self, mesh: Arc<Mesh>, points: &[u32], budget: &MemoryBudget) -> Result<Deformable> {
        let count: usize = points.iter().map(|&point| self.influences.of(point as usize).len()).sum();
        budget.spend(8 * count)?;
        let mut influences = Influences::default();
        for &point in if count > 0 { points } else { &[] } {
            influences.push(self.influences.of(point as usize).iter().copied());
        }
        let mut by_point: Vec<(u32, u32)> = Vec::new();
        if !self.morph_targets.is_empty() {
            by_point.extend(points.iter().copied().zip(0..));
            by_point.sort_unstable();
        }
        let spread = |target: &Vec<Offset>| {
            budget.spend(size_of_val(target))?;
            let mut offsets = Vec::new();
            for &offset in target {
                let rest = &by_point[by_point.partition_point(|&(point, _)| point < offset.vertex)..];
                let vertices = &rest[..rest.iter().take_while(|&&(point, _)| point == offset.vertex).count()];
                budget.spend(vertices.len() * size_of::<Offset>())?;
                offsets.extend(vertices.iter().map(|&(_, vertex)| Offset { vertex, ..offset }));
            }
            Ok(offsets)
        };
        let morph_targets = self.morph_targets.iter().map(spread).collect::<Result<_>>()?;
        Ok(Deformable { mesh, morph_targets, influences, is_faceted: false })
    }
}

/// A mesh on a skeleton. A deformer's mesh takes the place of `mesh`.
pub struct RiggedPart {
    pub mesh: Arc<Mesh>,
    pub surface: usize,
    pub motion: Motion,
}

impl Model {
    /// A model of `parts` in their rest pose, with no surfaces yet. They keep their motion if there is a clip to play.
    /// If there are `nodes`, each joint is the one with its index.
    pub fn rigged(parts: Vec<RiggedPart>, nodes: Vec<ModelNode>) -> Self {
        let has_nodes = !nodes.is_empty();
        let (mut poses, mut bounds) = (Poses::at(0.0), HashMap::new());
        let at_rest = |RiggedPart { mesh, surface, motion }| {
            let placement = motion.place(poses.of(&motion));
            (placement.deformed.map_or(mesh, |deformed| deformed.mesh), placement.transform, surface, motion)
        };
        let placed: Vec<_> = parts.into_iter().map(at_rest).collect();
        let origin = Self::origin_for(placed.iter().flat_map(|(mesh, transform, ..)| {
            let bounds = *bounds.entry(Arc::as_ptr(mesh)).or_insert_with(|| mesh.bounds());
            bounds.corners().map(|corner| transform.transform_point3(corner.as_dvec3()))
        }));
        let shift = DMat4::from_translation(-origin);
        let part = |(mesh, transform, surface, motion): (_, DMat4, _, Motion)| ModelPart {
            mesh,
            surface,
            transform: (shift * transform).as_mat4(),
            node: has_nodes.then_some(motion.joint),
            motion: (!motion.skeleton.clips.is_empty()).then(|| Box::new(motion.then(shift))),
            light: None,
        };
        Self { parts: placed.into_iter().map(part).collect(), nodes, origin, ..Self::default() }
    }
}
