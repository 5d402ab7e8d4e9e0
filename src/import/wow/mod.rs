//! World of Warcraft's buildings and models. Their materials ask for WFX effects.

pub mod m2;
pub mod wmo;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Mat4, Vec3, Vec4};
use image::RgbaImage;
use wgpu::AddressMode;

use super::surface::image_or_placeholder;
use super::wfx::{Blend, Game};
use super::{Alpha, Model, Part, Surface};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::format::picture;
use crate::model::{Mesh, Sampler, Texture, Vertex};

/// The game has Z up, and its models face along X.
const UPRIGHT: Mat4 = Mat4::from_cols(Vec4::Z, Vec4::X, Vec4::Y, Vec4::W);

/// The textures of one model, each read once.
struct Textures<'a> {
    files: &'a Files,
    model: &'a Path,
    read: HashMap<String, Arc<RgbaImage>>,
}

impl<'a> Textures<'a> {
    fn new(files: &'a Files, model: &'a Path) -> Self {
        Self { files, model, read: HashMap::new() }
    }

    /// A game path counts from a folder above the model. Failing that, its last parts count from the model's own.
    fn find(&self, name: &str) -> Option<PathBuf> {
        let (folder, parts): (_, Vec<_>) = (
            files::folder_of(self.model),
            name.split(['\\', '/']).filter(|part| !matches!(*part, "" | "..")).collect(),
        );
        let above = files::identity(folder);
        let places = [(folder, 0)].into_iter().chain(above.ancestors().skip(1).map(|root| (root, 0)));
        // Most of these do not exist, and are not worth watching.
        let probe = Files::default();
        places.chain((1..parts.len()).map(|skipped| (folder, skipped))).find_map(|(root, skipped)| {
            let path = parts[skipped..].join("/");
            let converted = Path::new(&path).with_extension("png");
            probe.find(root, &path).or_else(|_| probe.find(root, &converted.to_string_lossy())).ok()
        })
    }

    fn image(&mut self, name: &str, report: &mut Report) -> Result<Arc<RgbaImage>> {
        if let Some(image) = self.read.get(&name.to_lowercase()) {
            return Ok(Arc::clone(image));
        }
        let image = match self.find(name) {
            Some(path) => self.files.read(&path).and_then(|bytes| picture::decode(&path, &bytes)),
            None => {
                let beside = files::folder_of(self.model).join(name.rsplit(['\\', '/']).next().unwrap_or(name));
                self.files.record(&beside, None);
                let message = format!("the texture {name} is neither beside the model nor under a folder above it");
                Err(Diagnostic::error(message).in_file(self.model))
            }
        };
        let image = image_or_placeholder(image, report)?;
        self.read.insert(name.to_lowercase(), Arc::clone(&image));
        Ok(image)
    }

    /// `clamped` is for U and V.
    fn texture(&mut self, name: &str, clamped: [bool; 2], report: &mut Report) -> Result<Texture> {
        let wrap = clamped.map(|clamped| if clamped { AddressMode::ClampToEdge } else { AddressMode::Repeat });
        Ok(Texture::image(self.image(name, report)?, Sampler { wrap, ..Sampler::REPEAT }))
    }
}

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
    let (mut mesh, mut places) = (Mesh { has_colors, ..Mesh::default() }, HashMap::new());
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
