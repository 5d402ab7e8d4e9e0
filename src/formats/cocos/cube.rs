//! Cube maps as the editor imports them: from a panorama, a cross or strip of faces, six images, or its baked mipmaps.

use std::f32::consts::PI;
use std::path::Path;

use glam::{Vec3, Vec4, vec3};
use image::{DynamicImage, Rgba32FImage, RgbaImage, imageops};
use rayon::prelude::*;
use serde_json::json;

use super::assets::Asset;
use super::decoded::remembered;
use super::project::Project;
use super::states;
use crate::codecs::picture;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::scene::{CubeMapping, Image, Texture};

/// The engine's names for +X, −X, +Y, −Y, +Z and −Z.
const FACES: [&str; 6] = ["right", "left", "top", "bottom", "front", "back"];
/// An image of so many squares across and down holds the faces in these squares.
const LAYOUTS: [([u32; 2], [[u32; 2]; 6]); 4] = [
    ([3, 4], [[1, 1], [1, 3], [1, 0], [1, 2], [0, 1], [2, 1]]),
    ([4, 3], [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [3, 1]]),
    ([6, 1], [[0, 0], [1, 0], [2, 0], [3, 0], [4, 0], [5, 0]]),
    ([1, 6], [[0, 0], [0, 1], [0, 2], [0, 3], [0, 4], [0, 5]]),
];
const MAX_SIDE: u32 = 2048;
/// The base of the engine's RGBE.
const BASE: f32 = 1.1;

#[derive(Clone, Debug)]
pub struct Cube {
    pub texture: Texture,
    pub is_rgbe: bool,
    /// Whether its mipmaps are prefiltered for roughness.
    pub is_convolved: bool,
    pub levels: u32,
}

impl Cube {
    pub fn is(asset: &Asset) -> bool {
        asset.sub_meta()["importer"] == "erp-texture-cube" || asset.meta["importer"] == "texture-cube"
    }

    pub fn read(files: &Files, project: &Project, asset: &Asset, report: &mut Report) -> Result<Self> {
        if !Self::is(asset) {
            return Err(asset.mismatch("a cube map"));
        }
        let (path, has_six) = (&asset.path, asset.meta["importer"] == "texture-cube");
        let settings = if has_six { &asset.meta["userData"] } else { &asset.sub_meta()["userData"] };
        let is_rgbe = settings["isRGBE"] == true;
        let atlases = (settings["mipBakeMode"] == 2).then(|| baked_atlases(files, path, report)).flatten();
        let is_convolved = atlases.is_some();
        let sources = match atlases {
            Some(atlases) => atlases,
            None if has_six => {
                let face = |name| project.image(files, &json!({"__uuid__": settings[name]})).map(|image| image.bytes);
                FACES.into_iter().map(face).collect::<Result<_>>()?
            }
            None => vec![files.read(path)?],
        };
        let image = remembered(&sources, &format!("cube {settings}"), || {
            let decode = |bytes: &Vec<u8>| {
                picture::decode_any(&if is_convolved { path.with_extension("png") } else { path.clone() }, bytes, false)
                    .map(packed)
            };
            let images = sources.par_iter().map(decode).collect::<Result<Vec<_>>>()?;
            let strip = match &images[..] {
                [whole] => faces_of(whole, settings["faceSize"].as_u64().filter(|&side| side > 0), is_rgbe),
                faces => side_by_side(faces, is_convolved).map_err(|error| error.in_file(path))?,
            };
            let cube_mapping = if is_convolved { CubeMapping::Mipmapped } else { CubeMapping::Faces };
            Ok(Image { cube_mapping, ..strip.into() })
        })?;
        let (sampler, side) = (states::image_sampler(settings), image.dimensions().0 / 6);
        let levels = if sampler.mipmaps.is_some() || is_convolved { side.ilog2() + 1 } else { 1 };
        Ok(Self { texture: Texture::image(image, sampler), is_rgbe, is_convolved, levels })
    }
}

/// The files in which the editor keeps each face's prefiltered mipmaps.
fn baked_atlases(files: &Files, image: &Path, report: &mut Report) -> Option<Vec<Vec<u8>>> {
    let folder = image.with_file_name(format!("{}_convolution", image.file_stem()?.to_string_lossy()));
    let atlases: Result<_> = (0..6).map(|face| files.read(&folder.join(format!("mipmap_{face}.png")))).collect();
    atlases
        .map_err(|error| report.warn(error.help("plain mipmaps stand in; bake the reflection again in Cocos Creator")))
        .ok()
}

fn side_by_side(faces: &[RgbaImage], has_mipmaps: bool) -> Result<RgbaImage> {
    let side = faces[0].width();
    let height = if has_mipmaps { side + side / 2 } else { side };
    if side > MAX_SIDE || faces.iter().any(|face| face.width() != side || face.height() < height) {
        return Err(Diagnostic::error(format!(
            "the faces of a cube must be squares of one size, up to {MAX_SIDE} texels"
        )));
    }
    let mut strip = RgbaImage::new(6 * side, height);
    (0..).zip(faces).for_each(|(index, face)| imageops::replace(&mut strip, face, index * i64::from(side), 0));
    Ok(strip)
}

fn in_parallel(width: u32, height: u32, texel: impl Fn(u32, u32) -> [u8; 4] + Sync) -> RgbaImage {
    let mut image = RgbaImage::new(width, height);
    image.as_chunks_mut().0.par_chunks_mut(width.max(1) as usize).enumerate().for_each(|(y, row)| {
        (0..).zip(row).for_each(|(x, place)| *place = texel(x, y as u32));
    });
    image
}

/// The mantissas, from 0 to 255, and the exponent.
fn rgbe(light: Vec3) -> Vec4 {
    let exponent = ((light.max_element().ln() / BASE.ln()).ceil() + 128.0).clamp(0.0, 255.0);
    (255.0 * light / BASE.powi(exponent as i32 - 128)).extend(exponent)
}

/// An image in 8 bits. Floats become RGBE.
fn packed(image: DynamicImage) -> RgbaImage {
    if !matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) {
        return image.into_rgba8();
    }
    let light = image.into_rgb32f();
    in_parallel(light.width(), light.height(), |x, y| {
        rgbe(light[(x, y)].0.into()).round().to_array().map(|it| it as u8)
    })
}

/// The direction of a place on a face, which runs from -1 to 1 across and down.
fn direction(face: u32, s: f32, t: f32) -> Vec3 {
    [vec3(1.0, -t, -s), vec3(-1.0, -t, s), vec3(s, 1.0, t), vec3(s, -1.0, -t), vec3(s, -t, 1.0), vec3(-s, -t, -1.0)]
        [face as usize]
}

/// A strip of the six faces that `whole` holds or shows.
fn faces_of(whole: &RgbaImage, side: Option<u64>, is_rgbe: bool) -> RgbaImage {
    let (width, height) = whole.dimensions();
    let layout = LAYOUTS.iter().find(|([across, down], _)| width % across == 0 && width / across * down == height);
    if let Some(([across, _], squares)) = layout {
        let side = width / across;
        let texel = |x: u32, y| {
            let [left, top] = squares[(x / side) as usize].map(|square| square * side);
            whole[(left + x % side, top + y)]
        };
        return RgbaImage::from_fn(6 * side, side, texel);
    }
    let side =
        side.map_or((width as f32 / 4.0).log2().round().exp2(), |side| side as f32).clamp(1.0, MAX_SIDE as f32) as u32;
    let [scales, linear]: [[f32; 256]; 2] = [
        std::array::from_fn(|it| BASE.powi(it as i32 - 128) / 255.0),
        std::array::from_fn(|it| (it as f32 / 255.0).powf(2.2)),
    ];
    let light = |x: u32, y: u32| {
        let [r, g, b, a] = whole[(x % width, y.min(height - 1))].0.map(usize::from);
        match is_rgbe {
            true => vec3(r as f32, g as f32, b as f32).extend(0.0) * scales[a],
            false => Vec4::new(linear[r], linear[g], linear[b], 1.0) * (a as f32 / 255.0),
        }
    };
    // The editor samples at the corners of texels, and truncates.
    in_parallel(6 * side, side, |x, y| {
        let [s, t] = [x % side, y].map(|at| 2.0 * at as f32 / side as f32 - 1.0);
        let ray = direction(x / side, s, t);
        let angles = [ray.z.atan2(ray.x) + PI, (ray.x * ray.x + ray.z * ray.z).sqrt().atan2(ray.y)];
        let [u, v] = angles.map(|angle| angle * width as f32 / (2.0 * PI));
        let row = |y| light(u as u32, y).lerp(light(u as u32 + 1, y), u.fract());
        let mean = row(v as u32).lerp(row(v as u32 + 1), v.fract());
        let levels = if is_rgbe {
            rgbe(mean.truncate())
        } else {
            255.0 * (mean.truncate() / mean.w).powf(0.454545).extend(mean.w)
        };
        levels.to_array().map(|level| (level + 1e-4) as u8)
    })
}

/// A cube that effects read as one without RGBE: they square its texels. `light` takes a direction, and the roughness
/// that a mipmap stands for.
pub fn of_light(side: u32, light: impl Fn(Vec3, f32) -> Vec3) -> Image {
    let mut strip = Rgba32FImage::new(6 * side, side + side / 2);
    for (face, level) in (0..6).flat_map(|face| (0..=side.ilog2()).map(move |level| (face, level))) {
        let ([left, top], size) = (CubeMapping::corner(side, face, level), side >> level);
        for (x, y) in (0..size).flat_map(|y| (0..size).map(move |x| (x, y))) {
            let [s, t] = [x, y].map(|at| (2 * at + 1) as f32 / size as f32 - 1.0);
            let light = light(direction(face, s, t), level as f32 / side.ilog2() as f32);
            strip[(left + x, top + y)] = light.map(f32::sqrt).extend(1.0).to_array().into();
        }
    }
    Image { cube_mapping: CubeMapping::Mipmapped, ..DynamicImage::from(strip).into() }
}
