//! World of Warcraft's buildings and models. Their materials ask for WFX effects.

pub mod describe;
pub mod file;
mod game_path;
mod light;
pub mod m2;
pub mod mpq;
mod textures;
pub mod wfx;
pub mod wmo;

use std::path::{Path, PathBuf};

use ahash::AHashMap;
use glam::{Mat4, Vec3, Vec4};

use self::file::dbc::Dbc;
use super::wow::wfx::{Blend, WowMaterial};
use crate::asset::{Alpha, Surface};
use crate::asset::{Format, LoadModel, Reader, Search};
use crate::diag::Report;
use crate::files::Files;
use crate::scene::{Mesh, MeshBuilder, Texture, Vertex};

pub static FORMATS: &[&Format] = &[&WMO, &M2, &SKIN, &wfx::WFX, &mpq::MPQ, &light::TABLE];

static WMO: Format = Format {
    has_signature: file::wmo::is_wmo,
    describe: Some(|files, input, setup, report| describe::model(files, input, setup, describe::building, report)),
    ..model("a WMO building", &["wmo"], |files, input, request, report| {
        wmo::load(files, &input.path, &input.bytes, request, report)
    })
};
static M2: Format = Format {
    has_signature: file::m2::is_m2,
    describe: Some(|files, input, setup, report| describe::model(files, input, setup, describe::m2, report)),
    ..model("an M2 model", &["m2"], |files, input, request, report| {
        m2::load(files, &input.path, &input.bytes, request, report)
    })
};
static SKIN: Format =
    Format::new("an M2 model's skin", &["skin"], Reader::Part("a skin is only a part of a model", "open its .m2"));

const fn model(name: &'static str, extensions: &'static [&'static str], load: LoadModel) -> Format {
    Format {
        search: Search::ByExtension,
        reads_only_chosen: true,
        ..Format::new(name, extensions, Reader::Model { load, language: Some(&wfx::WfxSource) })
    }
}

/// The game has Z up, and its models face along X.
const UPRIGHT: Mat4 = Mat4::from_cols(Vec4::Z, Vec4::X, Vec4::Y, Vec4::W);

/// A surface that `game` draws. Its other fields serve materials that are not effects.
fn surface(name: String, game: WowMaterial, texture: Option<Texture>, double_sided: bool) -> Surface {
    let alpha = match game.draws[..] {
        [(Blend::AlphaKey, _)] => Alpha::Mask(Blend::AlphaKey.threshold() / 255.0),
        [(Blend::Opaque, _)] | [_, _] => Alpha::Opaque,
        _ => Alpha::Blend,
    };
    Surface {
        name,
        color: [1.0; 4],
        texture,
        alpha,
        double_sided,
        native: Some(std::sync::Arc::new(game)),
        ..Surface::default()
    }
}

/// The triangles `indices` with only the vertices that they use. `vertex` is called for each of those in turn.
fn compact(indices: &[u32], has_colors: bool, mut vertex: impl FnMut(usize) -> Vertex) -> Mesh {
    let (mut mesh, mut places) = (MeshBuilder { has_colors, ..MeshBuilder::default() }, AHashMap::new());
    for &index in indices {
        mesh.indices.push(*places.entry(index).or_insert_with(|| {
            let vertex = vertex(index as usize);
            mesh.vertices.push(Vertex { normal: vertex.normal.normalize_or(Vec3::Z), ..vertex });
            mesh.vertices.len() as u32 - 1
        }));
    }
    mesh.into()
}

/// One of the client's tables that a model can do without, by its name and the fields that it needs. A damaged one gets a
/// warning.
fn table(
    files: &Files,
    model: &Path,
    roots: &[PathBuf],
    (name, fields): (&str, usize),
    report: &mut Report,
) -> Option<Dbc> {
    let path = game_path::find(files, model, roots, &format!("DBFilesClient/{name}.dbc"), &["dbc"])?;
    files.read(&path).and_then(|bytes| Dbc::read(&path, bytes, fields)).map_err(|problem| report.warn(problem)).ok()
}

/// The name of `path` without its extension.
fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
