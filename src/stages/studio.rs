//! The `studio` stage: a model alone on a floor, framed by each shot.

use std::sync::Arc;

use glam::{Mat4, Vec3, Vec3Swizzles, vec3};

use super::floor;
use super::lights::Lights;
use super::outline::{Outline, Owner};
use super::place::{add_cameras, place, takes_shadows};
use super::shadows::Shadows;
use crate::asset::{Illumination, Model, SceneContents, ShadowMap};
use crate::diag::Result;
use crate::options::SceneOptions;
use crate::scene::{Rig, SceneGraph, Shot};

/// In the studio, fog treats an automatic camera as being at most this far from the model.
const FOGGED_DISTANCE: f32 = 400.0;

pub fn build(
    graph: &mut SceneGraph,
    outline: &mut Outline,
    model: &Model,
    options: &SceneOptions,
    contents: &SceneContents,
) -> Result<()> {
    let casts_shadow = contents.material.as_ref().is_none_or(|material| material.casts_shadow());
    let (bounds, is_shadowed) = (model.bounds(), casts_shadow && takes_shadows(model));
    let sun = (is_shadowed && !contents.has_panorama).then_some(Shadows::Model(bounds));
    let shadows: &[_] = if sun.is_some() { &[ShadowMap::Near] } else { &[] };
    let illumination =
        Illumination { is_panorama: contents.has_panorama, lights: Lights::count([model]), shadows, scale: 1.0 };
    outline.add_model(model, place(contents, graph, model, Mat4::IDENTITY, None, illumination)?, Owner::Subject, None);
    let mut lights = Lights::default();
    lights.add(model, Mat4::IDENTITY, None);
    lights.add_to_graph(graph);
    if is_shadowed && options.background.is_none() && !options.transparent && bounds.size().length().is_normal() {
        floor::add(graph, bounds, illumination, sun)?;
    } else {
        graph.effects.extend(sun.map(|sun| Arc::new(sun) as _));
    }
    outline.add_others(graph);
    let (center, half_height) = (bounds.center(), bounds.size().y / 2.0);
    let radius = model.points().map(|point| point.xz().distance_squared(center.xz())).fold(0.0, f32::max).sqrt();
    // A single point has no size to frame.
    let radius = if radius + half_height > 0.0 { radius } else { 1.0 };
    let framing = |along: Vec3| Rig::Framing { center, radius, half_height, along: along.normalize() };
    let views =
        [("studio", vec3(-0.5, -0.27, -0.866)), ("front", Vec3::NEG_Z), ("side", Vec3::NEG_X), ("top", Vec3::NEG_Y)];
    graph.shots.extend(views.map(|(name, along)| Shot::new(name, framing(along), 0.0)));
    graph.shots.push(Shot::new("sun", Rig::FacingSun, 0.0));
    let staged = graph.shots.len();
    add_cameras(graph, model);
    // A whole scene opens on its own camera.
    if model.setting.is_some() {
        graph.shots.rotate_left(staged);
    }
    if options.camera.is_none() {
        graph.fog_scale = (FOGGED_DISTANCE / (3.4 * radius.hypot(half_height))).min(1.0);
    }
    Ok(())
}
