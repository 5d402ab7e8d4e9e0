//! Images and samplers. Only the images that are drawn get decoded.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use gltf_json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf_json::validation::Checked::{self, Valid};
use gltf_json::{self as json, Index};
use rayon::prelude::*;
use wgpu_types::{AddressMode, FilterMode, MipmapFilterMode};

use super::Gltf;
use crate::asset::MemoryBudget;
use crate::asset::placeholder::image_or_placeholder;
use crate::diag::{Diagnostic, Report, Result};
use crate::scene::{Image, Sampler, Texture};

/// The images of `textures`, by their index.
pub fn decode_images(gltf: &Gltf, textures: impl Iterator<Item = u32>) -> BTreeMap<usize, Result<Image>> {
    let textures = textures.filter_map(|index| gltf.root.textures.get(index as usize));
    let mut sources = Vec::from_iter(BTreeSet::from_iter(textures.map(|texture| texture.source)));
    // The largest go first, so that none is left for one core at the end.
    sources.sort_by_cached_key(|&source| Reverse(stored_size(gltf, source)));
    let budget = MemoryBudget::for_images();
    sources.into_iter().par_bridge().map(|source| (source.value(), decode_image(gltf, source, &budget))).collect()
}

fn stored_size(gltf: &Gltf, index: Index<json::Image>) -> Option<u64> {
    let image = gltf.root.get(index)?;
    image.uri.as_ref().map(|uri| gltf.size_hint(uri)).or_else(|| Some(gltf.root.get(image.buffer_view?)?.byte_length.0))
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

pub struct Textures(HashMap<usize, Image>);

impl Textures {
    pub fn new(images: BTreeMap<usize, Result<Image>>, report: &mut Report) -> Result<Self> {
        let images = images.into_iter().map(|(index, image)| Ok((index, image_or_placeholder(image, report)?)));
        images.collect::<Result<_>>().map(Self)
    }

    pub fn get(&self, gltf: &Gltf, index: u32) -> Result<Texture> {
        let texture: &json::Texture = gltf.get(Index::new(index), "textures")?;
        let sampler = texture.sampler.map(|index| gltf.get(index, "samplers")).transpose()?;
        Ok(Texture::image(self.0[&texture.source.value()].clone(), sampler.map_or(Sampler::REPEAT, convert_sampler)))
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
        ..Sampler::REPEAT
    }
}
