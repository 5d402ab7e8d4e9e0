//! Images, as the device's textures.

use std::borrow::Cow;

use image::{RgbaImage, imageops};
use wgpu::TextureViewDimension as Dimension;

use super::targets::COLOR_FORMAT;
use super::{Gpu, mipmaps};

/// A cube takes its faces from a strip of six squares, or else has the whole image on each. A volume or an array is
/// one layer deep.
pub fn layers(image: &RgbaImage, dimension: Dimension) -> Vec<Cow<'_, RgbaImage>> {
    let (width, height) = image.dimensions();
    let side = width.min(height);
    let face = |index: u32| match (width == 6 * side, height == 6 * side) {
        (false, false) => imageops::resize(image, side, side, imageops::FilterType::Triangle),
        (across, down) => {
            imageops::crop_imm(image, u32::from(across) * index * side, u32::from(down) * index * side, side, side)
                .to_image()
        }
    };
    if dimension == Dimension::Cube { (0..6).map(face).map(Cow::Owned).collect() } else { vec![Cow::Borrowed(image)] }
}

/// A layer, and its smaller copies if it is `mipmapped`.
pub fn levels(layer: Cow<RgbaImage>, mipmapped: bool) -> impl Iterator<Item = Cow<RgbaImage>> {
    std::iter::successors(Some(layer), move |level| {
        (mipmapped && level.dimensions() != (1, 1)).then(|| Cow::Owned(mipmaps::halve(level)))
    })
}

pub fn image(gpu: &Gpu, image: &RgbaImage, mipmapped: bool, dimension: Dimension) -> wgpu::TextureView {
    let (limits, (width, height)) = (gpu.device.limits(), image.dimensions());
    if width.max(height)
        > if dimension == Dimension::D3 { limits.max_texture_dimension_3d } else { limits.max_texture_dimension_2d }
    {
        return self::image(gpu, &mipmaps::halve(image), mipmapped, dimension);
    }
    let layers = layers(image, dimension);
    let extent =
        |image: &RgbaImage| wgpu::Extent3d { width: image.width(), height: image.height(), depth_or_array_layers: 1 };
    let mip_level_count = if mipmapped { extent(&layers[0]).max_mips(wgpu::TextureDimension::D2) } else { 1 };
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("image"),
        size: wgpu::Extent3d { depth_or_array_layers: layers.len() as u32, ..extent(&layers[0]) },
        mip_level_count,
        sample_count: 1,
        dimension: dimension.compatible_texture_dimension(),
        format: COLOR_FORMAT,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    for (z, layer) in (0..).zip(layers) {
        for (mip_level, level) in (0..).zip(levels(layer, mipmapped)) {
            let layout =
                wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * level.width()), rows_per_image: None };
            let place = wgpu::TexelCopyTextureInfo {
                mip_level,
                origin: wgpu::Origin3d { x: 0, y: 0, z },
                ..texture.as_image_copy()
            };
            gpu.queue.write_texture(place, &level, layout, extent(&level));
        }
    }
    texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(dimension), ..Default::default() })
}
