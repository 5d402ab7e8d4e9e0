//! The built-in scene, generated in code: a loop around a lake, and the car that drives it.
//!
//! North is -Z. The start straight runs north between the lake and a town, under a bridge, to a tunnel.

mod batches;
mod bridge;
mod car;
mod land;
mod road;
mod signs;
mod textures;
mod town;
mod trees;
mod tunnel;

use std::sync::Arc;

use glam::{Vec3, vec3};
use wgpu::BlendState;

use self::batches::{Batches, Paint};
pub use self::car::{build_car, roll_wheels};
use self::land::Land;
use super::shadows::Shadows;
use crate::asset::{Illumination, ShadowMap, Surface};
use crate::diag::{Report, Result};
use crate::files::{self, Files};
use crate::formats;
use crate::options::CompileOptions;
use crate::scene::{
    Bounds, Camera, Channels, Instance, Material, Pass, RenderState, Rig, Route, Sampler, SceneGraph, Shot, Texture,
    shapes,
};
use crate::shader::wgsl;

const VISTA: Camera = Camera::new(vec3(12.0, 34.0, 132.0), vec3(-105.0, 14.0, -110.0), 48.0);

/// A graph with the track and its route. It is generated once, so that every reload shares its meshes and images.
pub fn track() -> Result<SceneGraph> {
    static TRACK: std::sync::OnceLock<Result<SceneGraph>> = std::sync::OnceLock::new();
    TRACK.get_or_init(generate).clone()
}

fn generate() -> Result<SceneGraph> {
    let land = Land::new()?;
    let build = || {
        let mut batches = Batches::default();
        land.build(&mut batches);
        road::build(&land, &mut batches);
        signs::build(&land, &mut batches);
        let cover = [tunnel::build(&land, &mut batches), bridge::build(&land, &mut batches)].concat();
        let plots = town::build(&land, &mut batches);
        trees::build(&land, &plots, &mut batches);
        (batches, cover)
    };
    let ((batches, cover), materials) =
        rayon::join(build, || Paint::ALL.into_iter().map(material).collect::<Result<Vec<_>>>());
    Ok(SceneGraph {
        materials: materials?,
        instances: batches.into_instances().collect(),
        route: Route::new(road::lane(&land), Route::USUAL_SPEED, cover).map(Arc::new),
        effects: vec![Arc::new(Shadows::Region(Bounds {
            min: vec3(-370.0, -6.0, -300.0),
            max: vec3(130.0, 70.0, 230.0),
        }))],
        shots: vec![Shot::new("vista", Rig::Fixed(VISTA), 0.0)],
        ..SceneGraph::default()
    })
}

fn material(paint: Paint) -> Result<Material> {
    // The road reads only red.
    let channels = if paint == Paint::Road { Channels::holding([0]) } else { Channels::ALL };
    let sampler = Sampler { mipmaps: Some(wgpu::MipmapFilterMode::Nearest), channels, ..Sampler::REPEAT };
    let texture = |image| Texture::image(image, sampler);
    let built_in_material = |file, flags: &[&'static str], image| -> Result<_> {
        let material = Material::new("track", Pass::new(wgsl::built_in(file, flags, "")?, RenderState::OPAQUE));
        Ok(material.with_texture("base", texture(image)).with_texture("shadow", ShadowMap::Scenery.texture()))
    };
    // These go through the same front ends as a user's files.
    let effect = |name: &str, file: &str, effect: Option<&str>, texture| {
        let (files, path) = (Files::default(), files::built_in(file));
        let request = CompileOptions { effect: effect.map(str::to_owned), ..CompileOptions::default() }.into();
        let material = formats::compile(&files, &[&formats::read(&files, &path)?], &request, &mut Report::default())?;
        material.material(name, &Surface { texture, ..Surface::default() }, &Default::default())
    };
    let layer = match paint {
        Paint::Plain | Paint::Facade | Paint::Sign | Paint::Glow => 1,
        Paint::Road => 2,
        Paint::Tree => 3,
        Paint::Ground => 4,
        Paint::Water => 5,
    };
    let material = match paint {
        Paint::Ground => built_in_material("drive/world.wgsl", &[], textures::ground()),
        Paint::Plain => built_in_material("drive/world.wgsl", &[], textures::concrete()),
        Paint::Facade => built_in_material("drive/world.wgsl", &[], textures::facade()),
        Paint::Road => built_in_material("drive/world.wgsl", &["ROAD"], textures::asphalt()),
        Paint::Tree => built_in_material("drive/tree.wgsl", &[], trees::atlas()),
        Paint::Sign => {
            effect("signs", "drive/roadside.wfx", Some("Signs"), Some(Texture::image(signs::atlas()?, Sampler::REPEAT)))
                .map(|mut material| {
                    material
                        .params
                        .retain(|param| matches!(&*param.name, "signs.mat_emissive" | "signs.scene_ambient"));
                    material
                })
        }
        Paint::Glow => effect("lamps", "drive/roadside.wfx", Some("Glow"), Some(texture(textures::glow())))
            .map(|material| Material { params: Vec::new(), ..material }),
        Paint::Water => effect("water", "drive/water.effect", None, None),
    };
    Ok(Material { layer, label: format!("{paint:?}").to_lowercase(), ..material? })
}

/// Draws a shadow under the vehicle on `node`, which is of `size`.
pub fn add_shadow(graph: &mut SceneGraph, node: usize, size: Vec3, illumination: Illumination) -> Result<()> {
    let pass = Pass::new(
        wgsl::built_in("drive/shadow.wgsl", &Vec::from_iter(illumination.shadow_flags()), "")?,
        RenderState::overlay(Some(BlendState::ALPHA_BLENDING)),
    );
    let material = Material::new("shadow", pass).with_value("extent", (size * vec3(0.5, 1.0, 0.5)).to_array());
    let material = graph.add_material(illumination.with_shadow_maps(material));
    let mesh = shapes::quad().map(|vertex| vertex.uv = vertex.position.truncate().into());
    // The program stretches it away from the light.
    let reach = size.length() + 5.0 * size.y;
    let bounds = Bounds { min: vec3(-reach, -0.1, -reach), max: vec3(reach, 0.1, reach) };
    graph.effects.push(Arc::new(Shadows::Vehicle(node)));
    graph.instances.push(Instance { bounds: Some(bounds), ..Instance::new(mesh, material, Some(node)) });
    Ok(())
}

/// Adds `chase`, `sun`, `tunnel` and `vista`. `own_track` holds the bounds of a user's track. Any other brings its own
/// vista, and may bring a time for `tunnel`, which serves if its route has no cover.
pub fn add_shots(graph: &mut SceneGraph, own_track: Option<Bounds>) {
    let Some(route) = &graph.route else { return };
    let places: Vec<f32> = (0..1024).map(|step| route.length() * step as f32 / 1024.0).collect();
    let uncovered = || places.iter().copied().filter(|&distance| route.cover_at(distance) == 0.0);
    // On a sharp corner the camera would look across the road.
    let straight =
        uncovered().find(|&distance| route.heading(distance - 6.0).dot(route.heading(distance + 6.0)) > 0.95);
    let open = straight.or(uncovered().next()).unwrap_or(0.0);
    let runs = places.chunk_by(|&a, &b| (route.cover_at(a) > 0.5) == (route.cover_at(b) > 0.5));
    let inside =
        runs.filter(|run| route.cover_at(run[0]) > 0.5).max_by_key(|run| run.len()).map(|run| run[run.len() / 2]);
    let chase = Rig::Riding(Camera::new(vec3(1.5, 2.0, -6.7), vec3(0.75, 1.6, 3.0), 52.0));
    let brought = |name: &str| graph.shots.iter().find(|shot| shot.name == name);
    let over = |bounds: Bounds| {
        let start = route.point(open);
        let target = bounds.center().with_y(start.y).midpoint(route.point(open + route.length() / 2.0));
        let eye = start - 20.0 * route.heading(open) + Vec3::Y * (0.04 * bounds.size().length()).max(8.0);
        Rig::Fixed(Camera::new(graph.above_nearby(eye, target), target, 50.0))
    };
    let vista = own_track.map(over).or_else(|| Some(brought("vista")?.rig));
    let tunnel = inside.map(|distance| distance / route.speed).or_else(|| Some(brought("tunnel")?.time));
    let mut shots = vec![Shot::new("chase", chase, open / route.speed), Shot::new("sun", Rig::FacingSun, 0.0)];
    shots.extend(tunnel.map(|time| Shot::new("tunnel", chase, time)));
    shots.extend(vista.map(|rig| Shot::new("vista", rig, open / route.speed)));
    graph.shots = shots;
}
