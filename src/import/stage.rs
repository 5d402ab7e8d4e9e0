//! Puts models and materials on the `drive`, `studio` or `quad` graph.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_2;

use glam::{Mat4, Vec3, Vec3Swizzles, vec3};

use super::shader_material::ShaderMaterial;
use super::{Finish, Model, Setup, Shape, Surface, Track, drive, shapes};
use crate::diag::{Diagnostic, Result};
use crate::model::{Camera, Instance, MeshBuilder, Rig, Route, Sampler, SceneGraph, Shot, Texture, Volume};

/// The setting that a model or material is shown in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StageKind {
    /// A track, with the model as its vehicle
    Drive,
    /// The model or shape alone, framed, under the sky
    Studio,
    /// A frame-filling quad, unlit and unfogged
    Quad,
}

/// What a stage is to show.
#[derive(Default)]
pub struct Cast {
    pub model: Option<Model>,
    /// Replaces the model's own materials.
    pub finish: Option<Finish>,
    /// Replaces the model's own textures.
    pub texture: Option<Texture>,
    /// For the finish, by its names for them.
    pub bound: BTreeMap<String, Texture>,
    /// The model of a user's own track.
    pub track: Option<Model>,
}

/// The length that a model is given as a vehicle.
const VEHICLE_LENGTH: f32 = 4.5;
/// In the studio, fog treats an automatic camera as being at most this far from the model.
const FOGGED_DISTANCE: f32 = 400.0;

pub fn build_stage(kind: StageKind, setup: &Setup, cast: &Cast) -> Result<SceneGraph> {
    let mut graph = SceneGraph { is_flat: kind == StageKind::Quad, ..SceneGraph::default() };
    let plain = || match &cast.finish {
        // A game's technique brings its own test pattern.
        Some(Finish::Shader(shader)) if shader.name.is_some() => Surface::default(),
        Some(_) => {
            Surface { texture: Some(Texture::image(shapes::sample_image(), Sampler::REPEAT)), ..Surface::default() }
        }
        None => Surface::default(),
    };
    let shape = setup
        .shape
        .map(|shape| Model::single(shape.mesh(), Surface { double_sided: shape == Shape::Plane, ..plain() }));
    let model = cast.model.as_ref().or(shape.as_ref());
    model.map(super::check_size).transpose()?;
    match kind {
        StageKind::Quad => {
            let texture = plain().texture.or_else(|| Some(Texture::image(shapes::sample_image(), Sampler::FLAT)));
            let alpha = if cast.finish.is_some() { super::Alpha::Opaque } else { super::Alpha::Blend };
            let surface =
                Surface { color: [1.0; 4], texture, unlit: true, alpha, fills_frame: true, ..Surface::default() };
            cast.place(
                &mut graph,
                &Model::single(MeshBuilder { has_colors: true, ..shapes::quad() }, surface),
                Mat4::IDENTITY,
                None,
            )?;
            graph.shots.push(Shot::new("front", Rig::Fixed(Camera::FLAT), 0.0));
        }
        StageKind::Studio => {
            studio(&mut graph, model.unwrap_or(&Model::single(Shape::Sphere.mesh(), plain())), setup, cast)?
        }
        StageKind::Drive => {
            match (&setup.track, &cast.track) {
                (Some(track), Some(model)) => own_track(&mut graph, track, model)?,
                _ => graph = drive::track()?,
            }
            let route = graph
                .route
                .clone()
                .ok_or_else(|| Diagnostic::error("track.route needs at least two different points"))?;
            let vehicle = graph.add_node(None, route.clone());
            let size = match model {
                Some(model) => {
                    let transform = as_vehicle(model);
                    cast.place(&mut graph, model, transform, Some(vehicle))?;
                    model.bounds().transformed(transform).size()
                }
                None => drive::build_car(&mut graph, vehicle, &route, |paint| cast.material(paint, true))?,
            };
            drive::add_shadow(&mut graph, vehicle, size, cast.track.is_none())?;
            drive::add_shots(&mut graph, cast.track.as_ref().map(Model::bounds));
        }
    }
    graph.fog_scale = setup.fog_scale.unwrap_or(graph.fog_scale);
    crate::sky::add_passes(&mut graph)?;
    Ok(graph)
}

impl Cast {
    /// The finish if it is a shader, and those of the model's own surfaces.
    fn shaders(&self) -> impl Iterator<Item = &ShaderMaterial> {
        let own = self.model.iter().flat_map(|model| &model.surfaces).filter_map(|surface| surface.shader.as_deref());
        self.finish.iter().filter_map(Finish::shader).chain(own)
    }

    /// Whether a shader also knows the texture `slot` as `name`.
    pub fn is_alias(&self, name: &str, slot: &str) -> bool {
        self.shaders()
            .flat_map(|shader| &shader.aliases)
            .any(|(alias, own)| alias.eq_ignore_ascii_case(name) && own == slot)
    }

    /// The names that textures can be bound to, each with the number that also means it. That is its register where
    /// shaders have those, and else its place in the list.
    pub fn texture_slots(&self) -> Vec<(String, Option<usize>)> {
        let mut names = self.finish.as_ref().map(Finish::texture_names).unwrap_or_default();
        for slot in self.shaders().flat_map(|shader| &shader.slots) {
            names.extend((!names.contains(&slot.name)).then(|| slot.name.clone()));
        }
        names.push("base".into());
        let registers: BTreeMap<_, _> = self.shaders().flat_map(|shader| &shader.registers).collect();
        let number = |index, name: &String| match registers.is_empty() {
            true => Some(index),
            false => registers.get(name).map(|&&register| register as usize),
        };
        names.iter().enumerate().map(|(index, name)| (name.clone(), number(index, name))).collect()
    }

    fn material(&self, surface: &Surface, on_vehicle: bool) -> Result<crate::model::Material> {
        let surface = match &self.texture {
            Some(texture) => &surface.with_image(texture),
            None => surface,
        };
        if let Some(shader) = &surface.shader {
            return Ok(shader.material(&surface.name, surface, &self.bound));
        }
        let Some(finish) = &self.finish else { return surface.material(on_vehicle) };
        let mut bound = self.bound.clone();
        bound.entry(super::wfx::TEXTURES[0].into()).and_modify(|texture| *texture = surface.wrapped(texture));
        finish.material("material", surface, &bound)
    }

    fn place(&self, graph: &mut SceneGraph, model: &Model, transform: Mat4, node: Option<usize>) -> Result<()> {
        // An effect's normals grow and shrink with the model's own scale, but not with the stage's.
        let scale = transform.x_axis.truncate().length();
        let material = |surface: &Surface| {
            self.material(surface, node.is_some()).map(|material| material.with_value("stage_scale", scale))
        };
        let first = graph.materials.len();
        let mut uncolored = vec![true; model.surfaces.len()];
        model.parts.iter().for_each(|part| uncolored[part.surface] &= part.mesh.colors.is_none());
        for (surface, uncolored) in model.surfaces.iter().zip(uncolored) {
            graph.add_material(material(&Surface { uncolored, ..surface.clone() })?);
        }
        // Many parts may share one mesh, whose bounds take a pass over its vertices.
        let mut known = std::collections::HashMap::new();
        for part in &model.parts {
            let (mesh, surface) = (&part.mesh, &model.surfaces[part.surface]);
            let points = mesh.topology == wgpu::PrimitiveTopology::PointList
                && matches!(&self.finish, Some(Finish::Wfx(wfx)) if wfx.sizes_points(surface));
            let instance = known.entry((std::sync::Arc::as_ptr(mesh), points)).or_insert_with(|| {
                Instance::new(if points { shapes::point_quads(mesh).into() } else { mesh.clone() }, 0, node)
            });
            let own = points.then(|| material(&Surface { points, ..surface.clone() })).transpose()?;
            let material = own.map_or(first + part.surface, |own| graph.add_material(own));
            graph.instances.push(Instance { material, transform: transform * part.transform, ..instance.clone() });
        }
        Ok(())
    }
}

fn studio(graph: &mut SceneGraph, model: &Model, setup: &Setup, cast: &Cast) -> Result<()> {
    cast.place(graph, model, Mat4::IDENTITY, None)?;
    let bounds = model.bounds();
    let (center, half_height) = (bounds.center(), bounds.size().y / 2.0);
    let radius = model.points().map(|point| point.xz().distance_squared(center.xz())).fold(0.0, f32::max).sqrt();
    // A single point has no size to frame.
    let radius = if radius + half_height > 0.0 { radius } else { 1.0 };
    let framing = |along: Vec3| Rig::Framing { center, radius, half_height, along: along.normalize() };
    let views =
        [("studio", vec3(-0.5, -0.27, -0.866)), ("front", Vec3::NEG_Z), ("side", Vec3::NEG_X), ("top", Vec3::NEG_Y)];
    graph.shots.extend(views.map(|(name, along)| Shot::new(name, framing(along), 0.0)));
    graph.shots.push(Shot::new("sun", Rig::FacingSun, 0.0));
    if setup.camera.is_none() {
        graph.fog_scale = (FOGGED_DISTANCE / (3.4 * radius.hypot(half_height))).min(1.0);
    }
    Ok(())
}

/// Stands a model on the road at a car's size, with its longer side along it.
fn as_vehicle(model: &Model) -> Mat4 {
    let bounds = model.bounds();
    let size = bounds.size();
    let turn = if size.x > 1.2 * size.z { Mat4::from_rotation_y(-FRAC_PI_2) } else { Mat4::IDENTITY };
    // A wide or tall model is made smaller still, to keep to its lane and fit the tunnel.
    let extent = size.x.max(size.z).max(1.6 * size.x.min(size.z)).max(2.0 * size.y);
    let scale = if extent > 0.0 { VEHICLE_LENGTH / extent } else { 1.0 };
    turn * Mat4::from_scale(Vec3::splat(scale)) * Mat4::from_translation(-bounds.center().with_y(bounds.min.y))
}

fn own_track(graph: &mut SceneGraph, track: &Track, model: &Model) -> Result<()> {
    Cast::default().place(graph, model, Mat4::IDENTITY, None)?;
    let cover = track.tunnels.iter().map(|tunnel| Volume {
        center: tunnel.center.0,
        size: tunnel.size.0,
        yaw: tunnel.yaw.to_radians(),
    });
    let route = Route::new(
        track.route.iter().map(|point| point.0).collect(),
        track.speed.unwrap_or(drive::SPEED),
        cover.collect(),
    );
    graph.route = route.map(Into::into);
    Ok(())
}
