//! World of Warcraft's buildings and models. Their materials ask for WFX effects.

pub mod m2;
mod replaceable;
mod textures;
pub mod wmo;

use std::path::Path;

use ahash::AHashMap;
use glam::{Mat4, Vec3, Vec4};

use super::wfx::{Blend, Game};
use super::{Alpha, Model, Part, Surface};
use crate::model::{MeshBuilder, Texture, Vertex};

/// The game has Z up, and its models face along X.
const UPRIGHT: Mat4 = Mat4::from_cols(Vec4::Z, Vec4::X, Vec4::Y, Vec4::W);

/// A surface that `game` draws. Its other fields serve materials that are not effects.
fn surface(name: String, game: Game, texture: Option<Texture>, double_sided: bool) -> Surface {
    let alpha = match game.draws[..] {
        [(Blend::AlphaKey, _)] => Alpha::Mask(Blend::AlphaKey.threshold() / 255.0),
        [(Blend::Opaque, _)] | [_, _] => Alpha::Opaque,
        _ => Alpha::Blend,
    };
    Surface { name, color: [1.0; 4], texture, alpha, double_sided, game: Some(game.into()), ..Surface::default() }
}

/// Adds the triangles `indices` with only the vertices that they use.
fn add_part(model: &mut Model, surface: usize, indices: &[u32], has_colors: bool, vertex: impl Fn(usize) -> Vertex) {
    let (mut mesh, mut places) = (MeshBuilder { has_colors, ..MeshBuilder::default() }, AHashMap::new());
    for &index in indices {
        mesh.indices.push(*places.entry(index).or_insert_with(|| {
            let vertex = vertex(index as usize);
            mesh.vertices.push(Vertex { normal: vertex.normal.normalize_or(Vec3::Z), ..vertex });
            mesh.vertices.len() as u32 - 1
        }));
    }
    if !indices.is_empty() {
        model.parts.push(Part { mesh: mesh.into(), surface, transform: UPRIGHT });
    }
}

/// The name of `path` without its extension.
fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
