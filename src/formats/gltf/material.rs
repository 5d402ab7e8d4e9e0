//! glTF materials as surfaces. Only the images that are drawn get decoded.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::{Affine2, FloatExt};
use gltf_json::material::AlphaMode;
use gltf_json::texture::{Info, MagFilter, MinFilter, WrappingMode};
use gltf_json::validation::Checked::{self, Valid};
use gltf_json::{self as json, Index};
use rayon::prelude::*;
use wgpu_types::{AddressMode, FilterMode, MipmapFilterMode};

use super::Gltf;
use crate::asset::placeholder::image_or_placeholder;
use crate::asset::{Alpha, MemoryBudget, Surface};
use crate::diag::{Diagnostic, Report, Result};
use crate::scene::{Image, Sampler, Texture, srgb};

/// The base colour texture and the emissive texture.
pub fn textures_of(material: &json::Material) -> [Option<&Info>; 2] {
    let older = material
        .extensions
        .as_ref()
        .and_then(|extensions| extensions.pbr_specular_glossiness.as_ref()?.diffuse_texture.as_ref());
    [
        older.or(material.pbr_metallic_roughness.base_color_texture.as_ref()),
        if material.emissive_factor.0 == [0.0; 3] { None } else { material.emissive_texture.as_ref() },
    ]
}

/// The set of coordinates that a texture is read with, and their transform.
pub fn coordinates(info: &Info) -> (u32, Affine2) {
    match info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.as_ref()) {
        Some(transform) => (
            transform.tex_coord.unwrap_or(info.tex_coord),
            Affine2::from_scale_angle_translation(
                transform.scale.0.into(),
                -transform.rotation.0,
                transform.offset.0.into(),
            ),
        ),
        None => (info.tex_coord, Affine2::IDENTITY),
    }
}

pub fn decode_images(gltf: &Gltf, materials: &[Index<json::Material>]) -> BTreeMap<usize, Result<Image>> {
    let infos = materials.iter().filter_map(|&index| gltf.root.get(index)).flat_map(textures_of).flatten();
    let sources: BTreeSet<usize> =
        infos.filter_map(|info| gltf.root.get(info.index)).map(|texture| texture.source.value()).collect();
    let budget = MemoryBudget::for_images();
    sources.into_par_iter().map(|source| (source, decode_image(gltf, Index::new(source as u32), &budget))).collect()
}

fn decode_image(gltf: &Gltf, index: Index<json::Image>, budget: &MemoryBudget) -> Result<Image> {
    let image = gltf.root.get(index).ok_or_else(|| gltf.error("a texture has no source that is read"))?;
    let decoded = match (&image.uri, image.buffer_view) {
        (Some(uri), _) => gltf.fetch(uri).and_then(|(path, bytes)| budget.decode_any(&path, &bytes)),
        (None, Some(view)) => budget.decode_any(gltf.path, gltf.view(view)?.0),
        (None, None) => Err(gltf.error("it has neither a uri nor a bufferView")),
    };
    decoded.map_err(|error| Diagnostic { message: format!("images[{index}]: {}", error.message), ..error })
}

/// The surfaces in use, each made when it is first asked for.
pub struct Surfaces<'a> {
    gltf: &'a Gltf<'a>,
    images: HashMap<usize, Image>,
    known: HashMap<(Option<usize>, bool), usize>,
    pub list: Vec<Surface>,
}

impl<'a> Surfaces<'a> {
    pub fn new(gltf: &'a Gltf, images: BTreeMap<usize, Result<Image>>, report: &mut Report) -> Result<Self> {
        let images = images.into_iter().map(|(index, image)| Ok((index, image_or_placeholder(image, report)?)));
        Ok(Self { gltf, images: images.collect::<Result<_>>()?, known: HashMap::new(), list: Vec::new() })
    }

    pub fn index(&mut self, material: Option<Index<json::Material>>, lit: bool) -> Result<usize> {
        let key = (material.map(|index| index.value()), lit);
        if !self.known.contains_key(&key) {
            let surface = material.map_or_else(
                || Ok(Surface { color: [0.9, 0.9, 0.9, 1.0], ..Surface::default() }),
                |index| self.surface(index),
            )?;
            self.known.insert(key, self.list.len());
            self.list.push(Surface { unlit: surface.unlit || !lit, ..surface });
        }
        Ok(self.known[&key])
    }

    fn surface(&self, index: Index<json::Material>) -> Result<Surface> {
        let material = self.gltf.get(index, "materials")?;
        let (pbr, extensions) = (&material.pbr_metallic_roughness, material.extensions.clone().unwrap_or_default());
        let ([r, g, b, mut opacity], roughness, metal) = match &extensions.pbr_specular_glossiness {
            Some(older) => (older.diffuse_factor.0, 1.0 - older.glossiness_factor.0, 0.0),
            // The factors then only scale a texture that is not read; painted and half rough is the usual case.
            None if pbr.metallic_roughness_texture.is_some() => {
                (pbr.base_color_factor.0, 0.45 * pbr.roughness_factor.0, 0.0)
            }
            None => (pbr.base_color_factor.0, pbr.roughness_factor.0, pbr.metallic_factor.0),
        };
        let mut alpha = match material.alpha_mode {
            Valid(AlphaMode::Opaque) | Checked::Invalid => Alpha::Opaque,
            Valid(AlphaMode::Mask) => Alpha::Mask(material.alpha_cutoff.unwrap_or_default().0),
            Valid(AlphaMode::Blend) => Alpha::Blend,
        };
        let mut cutout = None;
        if let Some(glass) = extensions.transmission.filter(|glass| glass.transmission_factor.0 > 0.0) {
            let share = 1.0.lerp(0.3, glass.transmission_factor.0);
            cutout = alpha.cutoff().map(|cutoff| cutoff * share);
            (alpha, opacity) = (Alpha::Blend, opacity * share);
        }
        let smooth = 1.0 - roughness.clamp(0.0, 1.0);
        let strength = extensions.emissive_strength.map_or(1.0, |extension| extension.emissive_strength.0);
        let [texture, glow] = textures_of(material).map(|info| info.map(|info| self.texture(info)).transpose());
        Ok(Surface {
            name: material.name.clone().unwrap_or_else(|| format!("material{index}")),
            color: [srgb::encode(r), srgb::encode(g), srgb::encode(b), opacity],
            texture: texture?,
            emissive: material.emissive_factor.0.map(|channel| srgb::encode(channel * strength)),
            glow: glow?,
            alpha,
            cutout,
            double_sided: material.double_sided,
            unlit: extensions.unlit.is_some(),
            gloss: 0.08.lerp(1.0, smooth),
            power: 6.0.lerp(128.0, smooth.powi(3)),
            // Rough metal shows no image of the sky.
            metal: metal.clamp(0.0, 1.0) * smooth,
            ..Surface::default()
        })
    }

    fn texture(&self, info: &Info) -> Result<Texture> {
        let texture = self.gltf.get(info.index, "textures")?;
        let sampler = texture.sampler.map(|index| self.gltf.get(index, "samplers")).transpose()?;
        Ok(Texture::image(
            self.images[&texture.source.value()].to_srgb(),
            sampler.map_or(Sampler::REPEAT, convert_sampler),
        ))
    }
}

fn convert_sampler(sampler: &json::texture::Sampler) -> Sampler {
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
        Valid(WrappingMode::ClampToEdge) => AddressMode::ClampToEdge,
        Valid(WrappingMode::MirroredRepeat) => AddressMode::MirrorRepeat,
        Valid(WrappingMode::Repeat) | Checked::Invalid => AddressMode::Repeat,
    });
    let (minify, mipmaps) = match sampler.min_filter {
        Some(Valid(MinFilter::Nearest)) => (FilterMode::Nearest, None),
        Some(Valid(MinFilter::Linear)) => (FilterMode::Linear, None),
        Some(Valid(MinFilter::NearestMipmapNearest)) => (FilterMode::Nearest, Some(MipmapFilterMode::Nearest)),
        Some(Valid(MinFilter::LinearMipmapNearest)) => (FilterMode::Linear, Some(MipmapFilterMode::Nearest)),
        Some(Valid(MinFilter::NearestMipmapLinear)) => (FilterMode::Nearest, Some(MipmapFilterMode::Linear)),
        Some(Valid(MinFilter::LinearMipmapLinear) | Checked::Invalid) | None => {
            (FilterMode::Linear, Some(MipmapFilterMode::Linear))
        }
    };
    Sampler {
        wrap,
        minify,
        mipmaps,
        magnify: if sampler.mag_filter == Some(Valid(MagFilter::Nearest)) {
            FilterMode::Nearest
        } else {
            FilterMode::Linear
        },
    }
}
