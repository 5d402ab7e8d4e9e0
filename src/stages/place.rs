//! Puts a model's parts, materials and cameras into a scene graph.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::Arc;

use glam::Mat4;

use super::outline::{Placed, PlacedSurface};
use crate::asset::{Illumination, Model, SceneContents, Surface};
use crate::diag::Result;
use crate::scene::animation::Poses;
use crate::scene::shapes;
use crate::scene::{Instance, Rig, SceneGraph, Shot};

/// Whether any of a model is lit by our own shading. A game's materials stay as the game draws them.
pub fn takes_shadows(model: &Model) -> bool {
    model.surfaces.iter().any(|surface| surface.native.is_none() && !surface.unlit)
}

pub fn place(
    contents: &SceneContents,
    graph: &mut SceneGraph,
    model: &Model,
    transform: Mat4,
    node: Option<usize>,
    illumination: Illumination,
) -> Result<Placed> {
    let scale = transform.x_axis.truncate().length();
    let first = graph.materials.len();
    let mut uncolored = vec![true; model.surfaces.len()];
    for part in &model.parts {
        uncolored[part.surface] &= part.mesh.colors.is_none();
    }
    let mut placed = Placed { first_instance: graph.instances.len(), surfaces: Vec::new() };
    let lit = |(surface, uncolored): (&Surface, bool)| Surface {
        uncolored: uncolored || surface.uncolored,
        illumination: Illumination { scale, ..illumination },
        ..surface.clone()
    };
    let surfaces =
        Vec::from_iter(model.surfaces.iter().zip(uncolored).map(lit).map(|it| contents.textured(&it).unwrap_or(it)));
    for (material, surface) in contents.materials_for(&surfaces, node.is_some()).into_iter().zip(surfaces) {
        placed.surfaces.push(PlacedSurface {
            material: graph.add_material(material?),
            on_vehicle: node.is_some(),
            has_own_shading: surface.native.is_none() && contents.material.is_none(),
            surface,
        });
    }
    // Many parts may share one mesh, whose bounds take a pass over its vertices.
    let (mut known, mut lights) = (std::collections::HashMap::new(), std::collections::HashMap::new());
    for part in &model.parts {
        let (mesh, surface) = (&part.mesh, &model.surfaces[part.surface]);
        let points = mesh.topology == wgpu::PrimitiveTopology::PointList
            && contents.material.as_ref().is_some_and(|material| material.sizes_points(surface));
        let instance = known.entry((Arc::as_ptr(mesh), points)).or_insert_with(|| {
            Instance::new(if points { shapes::point_quads(mesh).into() } else { mesh.clone() }, 0, node)
        });
        let as_points =
            || Surface { points, illumination: Illumination { scale, ..surface.illumination }, ..surface.clone() };
        let for_points = points.then(|| contents.material_for(&as_points(), node.is_some())).transpose()?;
        let material = for_points.map_or(first + part.surface, |for_points| graph.add_material(for_points));
        // Points that became quads are no longer the vertices that a deformer knows.
        let motion =
            part.motion.clone().filter(|motion| motion.clip.is_some() && !(points && motion.deformer.is_some()));
        let motion = motion.map(|motion| motion.then(transform.as_dmat4()).into());
        let light = part.light.as_ref().map(|light| {
            Arc::clone(lights.entry(Arc::as_ptr(light)).or_insert_with(|| Arc::new(light.turned(transform))))
        });
        let transform = transform * part.transform;
        graph.instances.push(Instance { material, transform, motion, light, ..instance.clone() });
    }
    // No camera is inside a vehicle.
    graph.local_fogs.extend(model.fogs.iter().filter(|_| node.is_none()).cloned());
    Ok(placed)
}

/// Adds a shot for each of a model's cameras. A name that is taken gets a number.
pub fn add_cameras(graph: &mut SceneGraph, model: &Model) {
    let mut taken: HashSet<_> = graph.shots.iter().map(|shot| shot.name.to_lowercase()).collect();
    let bounds = LazyCell::new(|| model.bounds());
    let mut rest = Poses::at(0.0);
    for (index, (camera, attachment)) in model.cameras.iter().enumerate() {
        let mut name = camera.name.clone();
        while !taken.insert(name.to_lowercase()) {
            name = format!("{name}-{index}");
        }
        let transform = attachment.place(&mut rest);
        let camera = camera.in_own_frame(transform, *bounds);
        let rig = match attachment.moves() {
            true => Rig::OnNode(graph.add_node(None, Arc::new(attachment.clone())), camera),
            false => Rig::Fixed(camera.placed(transform)),
        };
        graph.shots.push(Shot::new(&name, rig, 0.0));
    }
}
