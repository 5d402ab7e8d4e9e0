//! Stand-ins for the stock shapes, where there is no engine to take `primitives.fbx` from.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use serde_json::Value as Json;

use crate::formats::cocos::import::{ImportedMesh, ImportedModel, Submesh, tangents};
use crate::formats::cocos::stock;
use crate::scene::animation::{Deformable, Influences};
use crate::scene::shapes::{creased, cuboid, lathe, quad};
use crate::scene::{Mesh, MeshBuilder, Vertex};

/// A model whose only mesh is the shape with `uuid`.
pub fn stand_in(uuid: &str) -> Option<ImportedModel> {
    let shape = match uuid.strip_prefix(stock::PRIMITIVES)? {
        "@a804a" => cuboid(Vec3::ZERO, Vec3::ONE).map(|vertex| {
            if vertex.normal.y != 0.0 || vertex.normal.z > 0.0 {
                vertex.uv = vertex.uv.map(|along| 1.0 - along);
            }
        }),
        "@fc873" => quad().map(|vertex| vertex.position *= 0.5),
        "@2e76e" => MeshBuilder::grid(10, 10, |column, row| {
            let uv = [column as f32 / 10.0, 1.0 - row as f32 / 10.0];
            Vertex { uv, ..Vertex::at(vec3(column as f32 - 5.0, 0.0, 5.0 - row as f32)) }
        }),
        "@17020" => turned(arc(Vec2::ZERO, 0.5, -FRAC_PI_2, PI, 35), 35, 0.75 - 34.0 / 35.0),
        "@40ece" => turned(arc(vec2(0.4, 0.0), 0.1, 0.0, TAU, 32), 32, 0.5),
        "@801ec" => {
            let side = (1..16).map(|row| (vec2(0.5, row as f32 / 16.0 - 0.5), Vec2::X));
            let cap = |y: f32, from| arc(vec2(0.0, y), 0.5, from, FRAC_PI_2, 8);
            turned(cap(-0.5, -FRAC_PI_2).chain(side).chain(cap(0.5, 0.0)), 32, 0.25)
        }
        "@8abdc" => cylinder(),
        "@38fd2" => {
            let outline = creased(&[vec2(0.0, -0.5), vec2(0.5, -0.5), vec2(0.0, 0.5)]);
            let from_above = |it: &mut Vertex| it.uv = [0.25 + 0.48 * it.position.x, 0.75 + 0.48 * it.position.z];
            lathe(&outline, 32).faceted().map(from_above)
        }
        _ => return None,
    };
    let mut mesh = Mesh::from(shape.map(|vertex| vertex.uv1 = vertex.uv));
    tangents::add(&mut mesh);
    let shape = Deformable {
        mesh: mesh.into(),
        morph_targets: Vec::new(),
        influences: Influences::default(),
        is_faceted: false,
    };
    let submeshes = vec![Submesh { shape: shape.into(), material: Json::Null }];
    Some(ImportedModel { meshes: vec![ImportedMesh { submeshes, skin: Vec::new() }], ..ImportedModel::default() })
}

/// Points with their normals.
fn arc(center: Vec2, radius: f32, from: f32, sweep: f32, steps: usize) -> impl Iterator<Item = (Vec2, Vec2)> {
    let normals = (0..=steps).map(move |step| Vec2::from_angle(from + sweep * step as f32 / steps as f32));
    normals.map(move |normal| (center + radius * normal, normal))
}

/// A profile on the lathe, with its seam moved on by `turns`.
fn turned(profile: impl IntoIterator<Item = (Vec2, Vec2)>, segments: usize, turns: f32) -> MeshBuilder {
    lathe(&Vec::from_iter(profile), segments).transformed(Mat4::from_rotation_y(TAU * turns))
}

/// The texture goes round its side twice.
fn cylinder() -> MeshBuilder {
    let outline = creased(&[vec2(0.0, -1.0), vec2(0.5, -1.0), vec2(0.5, 1.0), vec2(0.0, 1.0)]);
    turned(outline, 32, 0.5).map(|Vertex { position, normal, uv, .. }| {
        *uv = match normal.y.abs() > 0.5 {
            true => [0.5 - position.x * normal.y, 0.5 - position.z],
            false => [2.0 - 2.0 * uv[0], 0.5 - position.y / 2.0],
        }
    })
}
