//! A relit track against a slow tracer, which follows docs/lighting.md with random rays and the generator's own meshes.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use rayon::prelude::*;
use slicelight::document::track::baked_light;
use slicelight::scene::Light;

use super::Game;
use super::generate::{Circuit, Mesh, Platform};
use super::read::try_read;

const RAYS: usize = 128;

/// Each mesh's triangles, with the centre and radius of a sphere round them.
struct World(Vec<(Vec3, f32, Vec<[Vec3; 3]>)>);

impl World {
    fn new<'a>(meshes: impl Iterator<Item = &'a Mesh>) -> Self {
        let bounded = |mesh: &Mesh| {
            let centre = mesh.vertices.iter().map(|it| it.position).sum::<Vec3>() / mesh.vertices.len() as f32;
            let radius = mesh.vertices.iter().map(|it| it.position.distance(centre)).fold(0.0, f32::max);
            (centre, radius, mesh.triangles().iter().map(|it| it.map(|index| mesh.vertices[index].position)).collect())
        };
        Self(meshes.map(bounded).collect())
    }

    /// The distance to the nearest triangle, and whether its front was met.
    fn hit(&self, origin: Vec3, direction: Vec3) -> Option<(f32, bool)> {
        let near = self.0.iter().filter(|(centre, radius, _)| (centre - origin).cross(direction).length() <= *radius);
        let hits = near.flat_map(|it| &it.2).filter_map(|&[a, b, c]| {
            let normal = (b - a).cross(c - a);
            let distance = normal.dot(a - origin) / normal.dot(direction);
            let point = origin + distance * direction;
            let is_inside = || {
                [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0)
            };
            (distance > 0.0 && is_inside()).then_some((distance, normal.dot(direction) < 0.0))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The new light at a vertex over the old.
    fn ratio(&self, position: Vec3, normal: Vec3, old: &Light, new: &Light) -> Vec3 {
        let mut state = u64::from(position.x.to_bits());
        let mut random = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 40) as f32 / (1 << 24) as f32
        };
        let (origin, mut sky, mut roofed) = (position + 0.05 * normal, 0.0, 0.0);
        for _ in 0..RAYS {
            // A normal plus a point of the unit sphere is weighted by the cosine.
            let height = 2.0 * random() - 1.0;
            let on_sphere = (Vec2::from_angle(TAU * random()) * (1.0 - height * height).sqrt()).extend(height);
            let direction = (normal + on_sphere).normalize_or(normal);
            match self.hit(origin, direction).filter(|hit| hit.0 < 150.0) {
                None => sky += f32::from(direction.y > 0.0) / RAYS as f32,
                Some((distance, is_front)) => {
                    let is_roofed = is_front && self.hit(origin + 0.9 * distance * direction, Vec3::Y).is_some();
                    roofed += f32::from(is_roofed) / RAYS as f32;
                }
            }
        }
        let fade = ((roofed - 0.4) / 0.4).clamp(0.0, 1.0);
        let lamps = roofed * fade * fade * (3.0 - 2.0 * fade);
        let mut total = |light: &Light| {
            let (across, along) = light.direction.any_orthonormal_pair();
            let on_disc = (0..RAYS / 8).map(|_| Vec2::from_angle(TAU * random()) * 0.03 * random().sqrt());
            let rays = on_disc.map(|it| (light.direction + it.x * across + it.y * along).normalize());
            let seen = rays.filter(|&ray| self.hit(origin, ray).is_none()).count() as f32 / (RAYS / 8) as f32;
            let sun = seen * normal.dot(light.direction).max(0.0);
            let bounced = 0.3 * (light.ambient + light.diffuse * light.direction.y);
            0.01 + sky * light.ambient + sun * light.diffuse + 0.4 * lamps + (1.0 - sky - lamps) * bounced
        };
        total(new) / total(old)
    }
}

#[test]
fn relit_vertices_agree_with_a_slow_tracer() {
    let mut track = Circuit::new(8, 450).track();
    for unit in &mut track.units {
        (unit.instances, unit.props) = Default::default();
        unit.fine.retain(|mesh| mesh.material <= Circuit::TUNNEL);
    }
    let game = Game::new(Platform::Xbox, &track);
    let edit = "--set light.direction=0.8,-0.45,0.4 --set light.color=1,0.6,0.3 --set paint.zenith=0.1,0.1,0.3";
    game.folder.run(0, &format!("relight {} {edit} -o out", game.track));
    let [old, new] = [game.file("enviro.dat"), "out/enviro.dat".into()]
        .map(|name| baked_light(&slicelight::formats::files(), &game.folder.path(&name), None, None).unwrap());
    let relit = try_read(&game.folder.path("out")).unwrap().0;

    let described = || track.units.iter().flat_map(|unit| &unit.fine);
    let world = World::new(described());
    let vertices = described().zip(relit.units.iter().flat_map(|unit| &unit.fine)).flat_map(|(mesh, relit)| {
        // A vertex on an edge of its mesh often lies in the plane of another.
        let inner =
            mesh.vertices.iter().filter(|it| it.uv.x.fract() > 0.0 && it.uv.y > 0.0 && it.uv.y != 1.0 && it.uv.y < 4.0);
        inner.map(move |vertex| {
            (vertex, relit.colors[relit.positions.iter().position(|it| *it == vertex.position).unwrap()])
        })
    });
    let vertices: Vec<_> = vertices.step_by(3).collect();
    let compare = |&(vertex, [red, green, blue, _]): &(&super::generate::Vertex, [u8; 4])| {
        let stored = (64.0 * vertex.light).round();
        let expected = stored * world.ratio(vertex.position, vertex.normal, &old, &new);
        [Vec3::from([red, green, blue].map(f32::from)), stored].map(|color| (color - expected).abs().max_element())
    };
    let (mut errors, changes): (Vec<f32>, Vec<f32>) =
        vertices.par_iter().map(compare).map(Into::<(f32, f32)>::into).unzip();
    errors.sort_by(f32::total_cmp);
    let mean = |all: &[f32]| all.iter().sum::<f32>() / all.len() as f32;
    let (error, worst, change) = (mean(&errors), errors[errors.len() * 97 / 100], mean(&changes));
    println!("{} vertices: mean error {error}, 97% within {worst}, mean change {change}", errors.len());
    assert!(errors.len() > 300 && change > 15.0 && error < 1.0 && worst < 3.0);
}
