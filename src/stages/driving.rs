//! The `drive` stage: a vehicle on the built-in track, a game's or the user's own.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{Mat4, Vec3};
use rayon::prelude::*;

use super::drive;
use super::lights::Lights;
use super::outline::{ItemKind, Outline, Owner};
use super::place::{add_cameras, place, takes_shadows};
use super::shadows::Shadows;
use crate::asset::{Illumination, Model, SceneContents, ShadowMap, Vehicle};
use crate::diag::{Diagnostic, Result};
use crate::options::{SceneOptions, Track};
use crate::scene::{Ray, Route, SceneGraph, Volume};

/// The length that a model is given as a vehicle.
const VEHICLE_LENGTH: f32 = 4.5;

pub fn build(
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
