//! Images, as the device's textures.

use std::borrow::Cow;
use std::f32::consts::TAU;

use glam::vec3;
use image::{RgbaImage, imageops};
use wgpu::TextureViewDimension as Dimension;

use super::mipmaps;
use super::staging::Staging;
use super::targets::COLOR_FORMAT;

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

/// The strip of a cube that shows a panorama of the sky as `shaders/reflection.wgsl` does, over dark ground.
pub fn sky_cube(panorama: &RgbaImage) -> RgbaImage {
    const SIDE: u32 = 128;
    RgbaImage::from_fn(6 * SIDE, SIDE, |x, y| {
        let [s, t] = [x % SIDE, y].map(|at| (2 * at + 1) as f32 / SIDE as f32 - 1.0);
        let faces = [
            vec3(1.0, -t, -s),
            vec3(-1.0, -t, s),
            vec3(s, 1.0, t),
            vec3(s, -1.0, -t),
            vec3(s, -t, 1.0),
            vec3(-s, -t, -1.0),
        ];
        let ray = faces[(x / SIDE) as usize].normalize();
        let (u, v) = ((ray.z.atan2(ray.x) / TAU).rem_euclid(1.0), (1.0 - ray.y).clamp(0.0, 1.0));
        let [red, green, blue, alpha] = imageops::sample_bilinear(panorama, u, v).map_or([0; 4], |pixel| pixel.0);
        let share = 0.2 + 0.8 * (10.0 * ray.y + 0.2).clamp(0.0, 1.0);
        let [red, green, blue] = [red, green, blue].map(|channel| (f32::from(channel) * share).round() as u8);
        [red, green, blue, alpha].into()
    })
}

/// A layer, and its smaller copies if it is `mipmapped`.
pub fn levels(layer: Cow<RgbaImage>, mipmapped: bool) -> impl Iterator<Item = Cow<RgbaImage>> {
    std::iter::successors(Some(layer), move |level| {
        (mipmapped && level.dimensions() != (1, 1)).then(|| Cow::Owned(mipmaps::halve(level)))
    })
}

pub fn image(staging: &mut Staging, image: &RgbaImage, mipmapped: bool, dimension: Dimension) -> wgpu::TextureView {
    let (limits, (width, height)) = (staging.gpu.device.limits(), image.dimensions());
    if width.max(height)
        > if dimension == Dimension::D3 { limits.max_texture_dimension_3d } else { limits.max_texture_dimension_2d }
    {
        return self::image(staging, &mipmaps::halve(image), mipmapped, dimension);
    }
    let layers = layers(image, dimension);
    let extent =
        |image: &RgbaImage| wgpu::Extent3d { width: image.width(), height: image.height(), depth_or_array_layers: 1 };
    let mip_level_count = if mipmapped { extent(&layers[0]).max_mips(wgpu::TextureDimension::D2) } else { 1 };
    let texture = staging.gpu.device.create_texture(&wgpu::TextureDescriptor {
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
            staging.image(&texture, z, mip_level, &level);
        }
    }
    texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(dimension), ..Default::default() })
}
