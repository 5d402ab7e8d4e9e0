//! Builds the scene graph of the `drive`, `studio` or `quad` stage from models and materials.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{Mat4, Vec3, Vec3Swizzles, vec3};
use rayon::prelude::*;

use super::lights::Lights;
use super::outline::{ItemKind, Outline, Owner, Placed, PlacedSurface};
use super::shadows::Shadows;
use super::{drive, floor};
use crate::asset::{Alpha, Illumination, Model, SceneContents, ShadowMap, Surface, Vehicle, check_size};
use crate::diag::{Diagnostic, Result};
use crate::options::{SceneOptions, StageKind, Track};
use crate::scene::animation::Poses;
use crate::scene::shapes::{self, Shape};
use crate::scene::{Camera, Instance, MeshBuilder, Ray, Rig, Route, Sampler, SceneGraph, Shot, Texture, Volume};

/// The length that a model is given as a vehicle.
const VEHICLE_LENGTH: f32 = 4.5;
/// In the studio, fog treats an automatic camera as being at most this far from the model.
const FOGGED_DISTANCE: f32 = 400.0;

pub fn build_stage(kind: StageKind, options: &SceneOptions, contents: &SceneContents) -> Result<SceneGraph> {
    build_outlined(kind, options, contents).map(|(graph, _)| graph)
}

pub fn build_outlined(
    kind: StageKind,
    options: &SceneOptions,
    contents: &SceneContents,
) -> Result<(SceneGraph, Outline)> {
    let mut outline = Outline::default();
    let mut graph = SceneGraph { is_flat: kind == StageKind::Quad, ..SceneGraph::default() };
    let plain = || match &contents.material {
        Some(material) if material.brings_textures() => Surface::default(),
        Some(_) => {
            Surface { texture: Some(Texture::image(shapes::sample_image(), Sampler::REPEAT)), ..Surface::default() }
        }
        None => Surface::default(),
    };
    let shape = options
        .shape
        .map(|shape| Model::single(shape.mesh(), Surface { double_sided: shape == Shape::Plane, ..plain() }));
    let model = contents.model.as_ref().or(shape.as_ref());
    model.map(check_size).transpose()?;
    match kind {
        StageKind::Quad => {
            let texture = plain().texture.or_else(|| Some(Texture::image(shapes::sample_image(), Sampler::FLAT)));
            let alpha = if contents.material.is_some() { Alpha::Opaque } else { Alpha::Blend };
            let surface =
                Surface { color: [1.0; 4], texture, unlit: true, alpha, fills_frame: true, ..Surface::default() };
            place(
                contents,
                &mut graph,
                &Model::single(MeshBuilder { has_colors: true, ..shapes::quad() }, surface),
                Mat4::IDENTITY,
                None,
                Illumination::default(),
            )?;
            graph.shots.push(Shot::new("front", Rig::Fixed(Camera::FLAT), 0.0));
        }
        StageKind::Studio => studio(
            &mut graph,
            &mut outline,
            model.unwrap_or(&Model::single(Shape::Sphere.mesh(), plain())),
            options,
            contents,
        )?,
        StageKind::Drive => graph = drive(&mut outline, model, options, contents)?,
    }
    graph.add_buffers();
    graph.fog_scale = options.fog_scale.unwrap_or(graph.fog_scale);
    outline.give_keys();
    Ok((graph, outline))
}

fn drive(
    outline: &mut Outline,
    model: Option<&Model>,
    options: &SceneOptions,
    contents: &SceneContents,
) -> Result<SceneGraph> {
    use ShadowMap::{Near, Scenery};
    let (mut lights, count) = (Lights::default(), Lights::count(contents.track.iter().chain(model)));
    let mut illumination =
        Illumination { is_panorama: contents.has_panorama, lights: count, ..Illumination::default() };
    let (mut graph, shadows): (_, &[_]) = match (&contents.game_track, &contents.track) {
        (Some(track), _) => (track.graph()?, &[ShadowMap::Vehicle]),
        (_, Some(model)) => {
            lights.add(model, Mat4::IDENTITY, None);
            if contents.has_panorama || !takes_shadows(model) {
                (own_track(outline, &options.track, model, illumination)?, &[ShadowMap::Vehicle])
            } else {
                let mut graph = own_track(
                    outline,
                    &options.track,
                    model,
                    Illumination { shadows: &[Scenery, Near], ..illumination },
                )?;
                let maps = [Shadows::Track, Shadows::NearCamera].map(|shadows| shadows(model.bounds()));
                graph.effects.extend(maps.map(|shadows| Arc::new(shadows) as _));
                (graph, &[Scenery, Near, ShadowMap::Vehicle])
            }
        }
        _ => (drive::track()?, &[Scenery, ShadowMap::Vehicle]),
    };
    illumination.shadows = shadows;
    let route =
        graph.route.clone().ok_or_else(|| Diagnostic::error("track.route needs at least two different points"))?;
    let vehicle = graph.add_node(None, route.clone());
    let (item, first) = (outline.add(Outline::VEHICLE, ItemKind::Node, None), graph.instances.len());
    let size = match model {
        Some(model) => {
            let transform = Mat4::from_rotation_y(options.heading.unwrap_or(0.0).to_radians()) * as_vehicle(model);
            let placed = place(contents, &mut graph, model, transform, Some(vehicle), illumination)?;
            outline.add_model(model, placed, Owner::Subject, Some(item));
            lights.add(model, transform, Some(vehicle));
            if let Some(Vehicle { wheels, wheel_radius }) = &model.vehicle {
                drive::roll_wheels(&mut graph, first + wheels.start..first + wheels.end, *wheel_radius, &route);
            }
            model.bounds().transformed(transform).size()
        }
        None => {
            // It is a game's car, under any light.
            let illumination = Illumination { is_panorama: false, ..illumination };
            drive::build_car(&mut graph, vehicle, &route, illumination, |paint| contents.material_for(paint, true))?
        }
    };
    outline.add_others(&graph);
    drive::add_shadow(&mut graph, vehicle, size, illumination)?;
    outline.adopt(item, first..graph.instances.len());
    lights.add_to_graph(&mut graph);
    if let Some(track) = &contents.game_track {
        track.add_vehicle(&mut graph, vehicle);
    }
    drive::add_shots(&mut graph, contents.track.as_ref().map(Model::bounds));
    if let Some(track) = &contents.track {
        add_cameras(&mut graph, track);
    }
    Ok(graph)
}

/// Whether any of a model is lit by our own shading. A game's materials stay as the game draws them.
fn takes_shadows(model: &Model) -> bool {
    model.surfaces.iter().any(|surface| surface.native.is_none() && !surface.unlit)
}

fn place(
    contents: &SceneContents,
    graph: &mut SceneGraph,
    model: &Model,
    transform: Mat4,
    node: Option<usize>,
    illumination: Illumination,
) -> Result<Placed> {
    // An effect's normals are scaled by the model's own transform, but not by the stage's.
    let scale = transform.x_axis.truncate().length();
    let material = |surface: &Surface| {
        contents.material_for(surface, node.is_some()).map(|material| material.with_value("stage_scale", scale))
    };
    let first = graph.materials.len();
    let mut uncolored = vec![true; model.surfaces.len()];
    for part in &model.parts {
        uncolored[part.surface] &= part.mesh.colors.is_none();
    }
    let mut placed = Placed { first_instance: graph.instances.len(), surfaces: Vec::new() };
    for (surface, uncolored) in model.surfaces.iter().zip(uncolored) {
        let surface = Surface {
            uncolored: uncolored || surface.uncolored,
            illumination: Illumination { scale, ..illumination },
            ..surface.clone()
        };
        placed.surfaces.push(PlacedSurface {
            material: graph.add_material(material(&surface)?),
            on_vehicle: node.is_some(),
            has_own_shading: surface.native.is_none() && contents.material.is_none(),
            surface: contents.texture.as_ref().and_then(|texture| surface.with_image(texture)).unwrap_or(surface),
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
        let for_points = points.then(|| material(&Surface { points, ..surface.clone() })).transpose()?;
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

fn studio(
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

/// Adds a shot for each of a model's cameras. A name that is taken gets a number.
fn add_cameras(graph: &mut SceneGraph, model: &Model) {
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

/// Stands a model on the road at a car's size, with its longer side along it.
fn as_vehicle(model: &Model) -> Mat4 {
    let bounds = model.bounds();
    if model.vehicle.is_some() {
        return Mat4::from_translation(-bounds.min.y * Vec3::Y);
    }
    let size = bounds.size();
    let turn = if size.x > 1.2 * size.z { Mat4::from_rotation_y(-FRAC_PI_2) } else { Mat4::IDENTITY };
    // A wide or tall model is made smaller still, to keep to its lane and fit the tunnel.
    let extent = size.x.max(size.z).max(1.6 * size.x.min(size.z)).max(2.0 * size.y);
    let scale = if extent > 0.0 { VEHICLE_LENGTH / extent } else { 1.0 };
    turn * Mat4::from_scale(Vec3::splat(scale)) * Mat4::from_translation(-bounds.center().with_y(bounds.min.y))
}

fn own_track(outline: &mut Outline, track: &Track, model: &Model, illumination: Illumination) -> Result<SceneGraph> {
    let mut graph = SceneGraph::default();
    let placed = place(&SceneContents::default(), &mut graph, model, Mat4::IDENTITY, None, illumination)?;
    outline.add_model(model, placed, Owner::Track, None);
    let cover = track.tunnels.iter().map(|tunnel| Volume {
        center: tunnel.center.0,
        size: tunnel.size.0,
        yaw: tunnel.yaw.to_radians(),
    });
    let route = Route::new(
        if track.route.is_empty() { route_through(model) } else { track.route.iter().map(|point| point.0).collect() },
        track.speed.unwrap_or(Route::USUAL_SPEED),
        cover.collect(),
    );
    graph.route = route.map(Into::into);
    Ok(graph)
}

/// A line along the middle of a model's longer side, on the lowest surface there that faces up.
fn route_through(model: &Model) -> Vec<Vec3> {
    const STEPS: usize = 16;
    let bounds = model.bounds();
    let size = bounds.size();
    let along = if size.x > size.z { size.x * Vec3::X } else { size.z.max(1.0) * Vec3::Z };
    let on_ground = |step: usize| {
        let origin = bounds.center().with_y(bounds.max.y + 1.0) + 0.9 * (step as f32 / STEPS as f32 - 0.5) * along;
        let ray = Ray { origin, direction: Vec3::NEG_Y };
        let hits = model.parts.iter().flat_map(|part| ray.hits(&part.mesh, part.transform, Some(wgpu::Face::Back)));
        hits.reduce(f32::max).map_or(origin.with_y(bounds.min.y), |distance| ray.at(distance))
    };
    (0..=STEPS).into_par_iter().map(on_ground).collect()
}
