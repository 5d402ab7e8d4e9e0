//! Which of a scene's cameras the view stands for, and the cameras as shots.

use std::sync::Arc;

use glam::DMat4;

use super::tree::{Component, Item, Tree};
use crate::asset::{Attachment, Model, ModelCamera, Projection};
use crate::formats::cocos::runtime::world::Renderer;
use crate::scene::animation::{Joint, Motion, Skeleton};

/// The clear flags for a colour and for the skybox.
const CLEARS_PICTURE: u32 = 1 | 8;
/// All layers but those of the editor, the profiler and the UI.
const DEFAULT_VISIBILITY: u32 = !(0b1_0010_1111 << 20);

/// Of the cameras that see a mesh, or else a sprite: the last to clear the whole picture, or else the first to draw.
pub fn main(cameras: &[&Component], model: &Model) -> usize {
    let renderers = || model.surfaces.iter().filter_map(|surface| surface.native_as::<Renderer>());
    let layers = |of_sprites| renderers().filter(|it| it.is_sprite == of_sprites).fold(0, |all, it| all | it.layer);
    let mut order = Vec::from_iter(0..cameras.len());
    order.sort_by_key(|&index| cameras[index].item.number("_priority", 0.0) as i64);
    let covers = |camera: &Item| {
        let size = camera.numbers("_rect", ["width", "height"], [1.0; 2]);
        camera.bits("_clearFlags", 7) & CLEARS_PICTURE != 0 && size.iter().all(|&share| share >= 1.0)
    };
    let seeing = |layers: u32| {
        let seeing =
            || order.iter().filter(|&&it| cameras[it].item.bits("_visibility", DEFAULT_VISIBILITY) & layers != 0);
        seeing().rfind(|&&index| covers(&cameras[index].item)).or_else(|| seeing().next()).copied()
    };
    [layers(false), layers(true), u32::MAX].into_iter().find_map(seeing).unwrap_or(0)
}

fn at(world: DMat4) -> Attachment {
    let skeleton = Skeleton { joints: vec![Joint::from_matrix(None, world)], ..Skeleton::default() };
    Attachment(Motion::on(&Arc::new(skeleton), 0))
}

/// A camera for a picture of `aspect`.
pub fn shot(tree: &Tree, Component { item, node, .. }: &Component, aspect: f64) -> (ModelCamera, Attachment) {
    let fov = item.number("_fov", 45.0).clamp(0.01, 179.0).to_radians();
    let projection = match (item.bits("_projection", 1), item.bits("_fovAxis", 0)) {
        (0, _) => Projection::Orthographic(item.number("_orthoHeight", 10.0).max(1e-6) as f32),
        (_, 0) => Projection::Perspective(fov as f32),
        _ => Projection::Perspective(2.0 * ((fov / 2.0).tan() / aspect).atan() as f32),
    };
    // The engine takes a camera's position and rotation, and none of its scale.
    let above = std::iter::successors(Some(*node), |&node| tree.nodes[node].parent);
    let rotation = above.fold(glam::DQuat::IDENTITY, |below, node| tree.nodes[node].local().rotation * below);
    let (node, position) = (&tree.nodes[*node], tree.nodes[*node].world.w_axis.truncate());
    let position = if position.as_vec3().is_finite() { position } else { glam::DVec3::ZERO };
    let name = Some(node.name()).filter(|name| !name.is_empty()).unwrap_or("camera").into();
    (ModelCamera { name, projection }, at(DMat4::from_rotation_translation(rotation, position)))
}

/// A camera that faces a model of sprites alone, such as a prefab of a dialog.
pub fn facing(model: &Model, aspect: f64) -> Option<(ModelCamera, Attachment)> {
    let is_flat = model.surfaces.iter().all(|it| it.native_as::<Renderer>().is_some_and(|it| it.is_sprite));
    let bounds = (is_flat && !model.parts.is_empty()).then(|| model.bounds())?;
    let height = 1.1 * bounds.size().y.max(bounds.size().x / aspect as f32).max(1e-3);
    let eye = bounds.center().with_z(bounds.max.z + height).as_dvec3();
    let camera = ModelCamera { name: "canvas".into(), projection: Projection::Orthographic(height / 2.0) };
    Some((camera, at(DMat4::from_translation(eye))))
}
