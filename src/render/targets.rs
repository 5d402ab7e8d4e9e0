//! The textures that a frame is drawn into.

use glam::{UVec2, uvec2};
use wgpu::{TextureFormat, TextureUsages};

use super::Gpu;
use crate::model::Stage;

/// Not sRGB: the formats shown here do their arithmetic on stored values.
pub const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

const SHADOW_MAP_SIDE: u32 = 2048;
const SUN_PROBE_SIDE: u32 = 24;
/// Bloom has the same number of rows at every picture size, so that it looks the same at all of them.
const BLOOM_ROWS: u32 = 136;

pub struct Targets {
    device: wgpu::Device,
    pub color: wgpu::TextureView,
    pub multisampled: Option<wgpu::TextureView>,
    pub depth: wgpu::TextureView,
    pub bloom: [wgpu::TextureView; 2],
    pub shadow_map: wgpu::TextureView,
    /// Bound in its place where only depth is drawn, since that may be into the map itself.
    pub no_shadow_map: wgpu::TextureView,
    pub sun_probe: wgpu::TextureView,
}

pub fn create(
    device: &wgpu::Device,
    label: &str,
    size: UVec2,
    format: TextureFormat,
    samples: u32,
) -> wgpu::TextureView {
    let readable = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | if samples == 1 { readable } else { TextureUsages::empty() },
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

pub fn size_of(view: &wgpu::TextureView) -> UVec2 {
    uvec2(view.texture().width(), view.texture().height())
}

impl Targets {
    pub fn new(gpu: &Gpu) -> Self {
        let tiny = |label, format| create(&gpu.device, label, UVec2::ONE, format, 1);
        Self {
            device: gpu.device.clone(),
            color: tiny("picture", COLOR_FORMAT),
            multisampled: None,
            depth: tiny("depth", DEPTH_FORMAT),
            bloom: [(); 2].map(|()| tiny("bloom", COLOR_FORMAT)),
            shadow_map: tiny("shadow map", DEPTH_FORMAT),
            no_shadow_map: tiny("no shadow map", DEPTH_FORMAT),
            sun_probe: create(&gpu.device, "sun probe", UVec2::splat(SUN_PROBE_SIDE), DEPTH_FORMAT, 1),
        }
    }

    /// Sizes the targets for a picture, or for a tile of one. Returns whether one that programs read was replaced.
    pub fn fit(&mut self, size: UVec2, samples: u32, whole_picture: bool, stage: &Stage) -> bool {
        let stencil =
            stage.materials.iter().flat_map(|material| &material.passes).any(|pass| pass.state.stencil.is_some());
        let format = if stencil { TextureFormat::Depth24PlusStencil8 } else { DEPTH_FORMAT };
        if (size_of(&self.depth), self.depth.texture().sample_count(), self.depth.texture().format())
            != (size, samples, format)
        {
            self.depth = create(&self.device, "depth", size, format, samples);
            self.multisampled = (samples > 1).then(|| create(&self.device, "samples", size, COLOR_FORMAT, samples));
        }
        let mut replaced = false;
        let mut resize = |view: &mut wgpu::TextureView, label, size| {
            if size_of(view) != size {
                (*view, replaced) = (create(&self.device, label, size, view.texture().format(), 1), true);
            }
        };
        resize(&mut self.color, "picture", size);
        if whole_picture {
            let bloom = uvec2((BLOOM_ROWS * size.x / size.y).clamp(1, 1024), BLOOM_ROWS);
            self.bloom.iter_mut().for_each(|view| resize(view, "bloom", bloom));
        }
        if stage.shadowed.is_some() {
            resize(&mut self.shadow_map, "shadow map", UVec2::splat(SHADOW_MAP_SIDE));
        }
        replaced
    }
}
