//! A target as a cube, with mipmaps, or as sRGB. Steps draw into a plain texture, and textures read this copy of it.

use wgpu::{FilterMode, TextureUsages, TextureViewDimension};

use super::covering;
use crate::scene::Target;

pub struct TargetCopy {
    pub target: Target,
    pub view: wgpu::TextureView,
    /// `None` without mipmaps.
    halve: Option<wgpu::RenderPipeline>,
    sampler: wgpu::Sampler,
}

impl TargetCopy {
    /// `drawn` is the target's own texture.
    pub fn new(device: &wgpu::Device, target: Target, drawn: &wgpu::Texture) -> Self {
        let (layers, dimension) =
            if target.is_cube { (6, TextureViewDimension::Cube) } else { (1, TextureViewDimension::D2) };
        let size =
            wgpu::Extent3d { width: drawn.width(), height: drawn.height() / layers, depth_or_array_layers: layers };
        let format = if target.is_srgb { target.format.add_srgb_suffix() } else { target.format };
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some(target.name),
            size,
            mip_level_count: if target.has_mipmaps { size.max_mips(wgpu::TextureDimension::D2) } else { 1 },
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let linear = wgpu::SamplerDescriptor {
            min_filter: FilterMode::Linear,
            mag_filter: FilterMode::Linear,
            ..Default::default()
        };
        Self {
            target,
            view: texture
                .create_view(&wgpu::TextureViewDescriptor { dimension: Some(dimension), ..Default::default() }),
            halve: target
                .has_mipmaps
                .then(|| covering::pipeline(device, wgpu::include_wgsl!("../../shaders/mipmap.wgsl"), format)),
            sampler: device.create_sampler(&linear),
        }
    }

    pub fn refresh(&self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, drawn: &wgpu::Texture) {
        let texture = self.view.texture();
        for layer in 0..texture.depth_or_array_layers() {
            let at = |y, z| wgpu::Origin3d { x: 0, y, z };
            encoder.copy_texture_to_texture(
                wgpu::TexelCopyTextureInfo { origin: at(layer * texture.height(), 0), ..drawn.as_image_copy() },
                wgpu::TexelCopyTextureInfo { origin: at(0, layer), ..texture.as_image_copy() },
                wgpu::Extent3d { depth_or_array_layers: 1, ..texture.size() },
            );
            let Some(halve) = &self.halve else { continue };
            let view = |level| {
                texture.create_view(&wgpu::TextureViewDescriptor {
                    dimension: Some(TextureViewDimension::D2),
                    base_mip_level: level,
                    mip_level_count: Some(1),
                    base_array_layer: layer,
                    array_layer_count: Some(1),
                    ..Default::default()
                })
            };
            for level in 1..texture.mip_level_count() {
                let larger = view(level - 1);
                let resources =
                    [wgpu::BindingResource::TextureView(&larger), wgpu::BindingResource::Sampler(&self.sampler)];
                covering::draw(device, encoder, halve, resources, &view(level));
            }
        }
    }
}
