//! The meshes of a scene's visible nodes, with a part for each material.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use glam::{DMat4, Vec3};
use wgpu_types::PrimitiveTopology;

use super::animation::Rig;
use super::maps::UvLayout;
use super::{matrix, mesh};
use crate::asset::{MemoryBudget, RiggedPart, check_parts};
use crate::diag::Result;
use crate::scene::animation::{Deformable, Deformer, Influences, Motion, Skin};
use crate::scene::{Mesh, MeshBuilder, Vertex};

/// `surface` gives the index for a material, and for whether it is lit.
pub fn read<'a>(
    scene: &'a ufbx::Scene,
    rig: &Rig,
    budget: &MemoryBudget,
    mut surface: impl FnMut(Option<&'a ufbx::Material>, bool) -> usize,
) -> Result<Vec<RiggedPart>> {
    let (mut parts, mut deformations, mut shapes) = (Vec::new(), HashMap::new(), HashMap::new());
    for node in shown(scene) {
        let Some(source) = &node.mesh else { continue };
        let (number, joint) = (source.element.typed_id as usize, node.element.typed_id as usize);
        let deformation = match deformations.entry(number) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(entry) => entry.insert(mesh::deformation(source, budget)?),
        };
        let skin: Option<Arc<Skin>> = mesh::skin(source, node).map(Into::into);
        check_parts(parts.len() + source.material_parts.len())?;
        for part in source.material_parts.iter().filter(|part| part.num_triangles > 0) {
            let material = node.materials.get(part.index as usize).map(|material| &**material);
            let layout = material.map(UvLayout::of).unwrap_or_default();
            let shape = match shapes.entry((number, part.index, format!("{layout:?}"))) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(entry) => {
                    let (built, points) = mesh::triangles(source, part, &layout, budget)?;
                    entry.insert(Arc::new(deformation.for_mesh(built.into(), &points, budget)?))
                }
            };
            let mut motion =
                Motion { mesh_to_joint: matrix(&node.geometry_to_node), ..Motion::on(&rig.skeleton, joint) };
            if !deformation.is_empty() {
                let deformer = Deformer::new(Arc::clone(shape), skin.clone(), rig.weights[number].clone());
                budget.spend(deformer.cost())?;
                motion.deformer = Some(deformer.into());
            }
            parts.push(RiggedPart { mesh: Arc::clone(&shape.mesh), surface: surface(material, true), motion });
        }
    }
    if parts.is_empty() {
        parts.extend(bones(scene, rig).map(|(mesh, motion)| RiggedPart {
            mesh,
            surface: surface(None, false),
            motion,
        }));
    }
    Ok(parts)
}

/// Leaves out each level of detail but the first, and hidden nodes unless every mesh is hidden.
fn shown(scene: &ufbx::Scene) -> impl Iterator<Item = &ufbx::Node> {
    let index = |node: &ufbx::Node| node.element.typed_id as usize;
    let mut is_hidden = Vec::from_iter(scene.nodes.iter().map(|node| !node.visible));
    for node in scene.display_layers.iter().filter(|layer| !layer.visible).flat_map(|layer| &layer.nodes) {
        is_hidden[index(node)] = true;
    }
    let mut is_coarse = vec![false; scene.nodes.len()];
    // Parents come before their children.
    for node in &scene.nodes {
        let has_levels = node.attrib_type == ufbx::ElementType::LodGroup;
        for (level, child) in node.children.iter().filter(|child| !child.is_scale_helper).enumerate() {
            is_coarse[index(child)] = is_coarse[index(node)] || has_levels && level > 0;
        }
        for child in &node.children {
            let inherits =
                ufbx::find_prop(&child.element.props, "Visibility Inheritance").is_none_or(|it| it.value_int != 0);
            is_hidden[index(child)] |= inherits && is_hidden[index(node)];
        }
    }
    let has_visible = scene.nodes.iter().any(|node| !is_hidden[index(node)] && node.mesh.is_some());
    (&scene.nodes).into_iter().filter(move |node| !(is_hidden[index(node)] && has_visible || is_coarse[index(node)]))
}

/// A file that holds only an animation is shown as a line from each bone to its parent.
fn bones(scene: &ufbx::Scene, rig: &Rig) -> Option<(Arc<Mesh>, Motion)> {
    let mut lines = MeshBuilder { topology: PrimitiveTopology::LineList, ..MeshBuilder::default() };
    let (mut influences, mut skin) = (Influences::default(), Vec::new());
    for node in scene.nodes.iter().filter(|node| node.bone.is_some()) {
        let mut above = std::iter::successors(node.parent.as_ref(), |parent| parent.parent.as_ref());
        let Some(parent) = above.find(|parent| parent.bone.is_some()) else { continue };
        for end in [parent, node] {
            lines.indices.push(skin.len() as u32);
            lines.vertices.push(Vertex::at(Vec3::ZERO));
            influences.push([(skin.len() as u32, 1.0)]);
            skin.push((end.element.typed_id as usize, DMat4::IDENTITY));
        }
    }
    let mesh: Arc<Mesh> = (!skin.is_empty()).then(|| lines.into())?;
    let shape = Deformable { mesh: Arc::clone(&mesh), morph_targets: Vec::new(), influences, is_faceted: false };
    let deformer = Deformer::new(shape.into(), Some(skin.into()), 0..0);
    Some((mesh, Motion { deformer: Some(deformer.into()), ..Motion::on(&rig.skeleton, 0) }))
}
