//! The textures behind a frame's targets, and the render passes that draw into them.

use std::collections::HashMap;

use glam::{UVec2, uvec2};
use wgpu::TextureUsages;

use super::pipeline::Layout;
use super::target_copy::TargetCopy;
use crate::diag::{Diagnostic, Result};
use crate::scene::{Frame, Load, Step, Target};

pub struct Targets {
    device: wgpu::Device,
    views: HashMap<&'static str, wgpu::TextureView>,
    copies: HashMap<&'static str, TargetCopy>,
    /// Colour and depth. One is bound in place of a target that a step cannot read.
    blanks: [wgpu::TextureView; 2],
}

pub fn create(device: &wgpu::Device, target: Target) -> wgpu::TextureView {
    let readable = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    let size = target.size.unwrap_or(UVec2::ONE);
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some(target.name),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: target.samples,
        dimension: wgpu::TextureDimension::D2,
        format: target.format,
        usage: TextureUsages::RENDER_ATTACHMENT | if target.samples == 1 { readable } else { TextureUsages::empty() },
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

pub fn size_of(view: &wgpu::TextureView) -> UVec2 {
    uvec2(view.texture().width(), view.texture().height())
}

/// What the pipelines of `step` must agree with.
pub fn layout(frame: &Frame, step: &Step) -> Layout {
    let find = |name: Option<&str>| frame.targets.iter().find(|target| Some(target.name) == name);
    let (color, depth) = (find(step.color), find(step.depth));
    Layout {
        color: color.map(|target| target.format),
        more_colors: step.more_colors.len() as u8,
        depth: depth.map(|target| target.format),
        samples: color.or(depth).map_or(1, |target| target.samples),
        overrides: frame.scene.environment.overrides(&frame.inputs.lighting.fog),
        is_two_sided: step.is_two_sided,
    }
}

impl Targets {
    pub fn new(device: &wgpu::Device) -> Self {
        let blanks = [Target::color("blank", UVec2::ONE), Target::depth("blank", UVec2::ONE)];
        Self {
            device: device.clone(),
            views: HashMap::new(),
            copies: HashMap::new(),
            blanks: blanks.map(|target| create(device, target)),
        }
    }

    /// Makes the textures match `wanted`, and frees the others. Returns the names of those that are new.
    pub fn update(&mut self, wanted: &[Target]) -> Vec<&'static str> {
        self.views.retain(|name, view| {
            wanted.iter().any(|target| {
                (target.name, target.format, target.samples)
                    == (name, view.texture().format(), view.texture().sample_count())
                    && target.size.is_none_or(|size| size == size_of(view))
            })
        });
        let mut new = Vec::new();
        for &target in wanted {
            self.views.entry(target.name).or_insert_with(|| {
                new.push(target.name);
                create(&self.device, target)
            });
        }
        self.copies.retain(|name, copy| {
            wanted.iter().any(|&target| Target { size: copy.target.size, ..target } == copy.target)
                && !new.contains(name)
        });
        for &target in wanted.iter().filter(|target| target.is_cube || target.has_mipmaps || target.is_srgb) {
            let drawn = self.views[target.name].texture();
            self.copies.entry(target.name).or_insert_with(|| TargetCopy::new(&self.device, target, drawn));
        }
        new
    }

    /// Frees a target, so that the next update makes it anew, filled with zeros.
    pub fn forget(&mut self, name: &str) {
        self.views.remove(name);
    }

    pub fn get(&self, name: &str) -> Result<&wgpu::TextureView> {
        self.views.get(name).ok_or_else(|| Diagnostic::error(format!("the frame has no target `{name}`")))
    }

    /// A target as textures read it.
    pub fn sampled(&self, name: &str) -> Result<&wgpu::TextureView> {
        self.copies.get(name).map_or_else(|| self.get(name), |copy| Ok(&copy.view))
    }

    /// Follows the render pass of `step`.
    pub fn end(&self, encoder: &mut wgpu::CommandEncoder, step: &Step) {
        let Some(drawn) = step.resolve.or(step.color) else { return };
        for copy in [drawn].into_iter().chain(step.copy_to).filter_map(|name| self.copies.get(name)) {
            copy.refresh(&self.device, encoder, self.views[drawn].texture());
        }
    }

    pub fn blank(&self, depth: bool) -> &wgpu::TextureView {
        &self.blanks[usize::from(depth)]
    }

    pub fn begin<'e>(&self, encoder: &'e mut wgpu::CommandEncoder, step: &Step) -> Result<wgpu::RenderPass<'e>> {
        let view = |name: Option<&str>| name.map(|name| self.get(name)).transpose();
        let mut color = match view(step.color)? {
            Some(color) => vec![Some(color_attachment(color, view(step.resolve)?, step.load))],
            None => Vec::new(),
        };
        for name in step.more_colors {
            color.push(Some(color_attachment(self.get(name)?, None, step.load)));
        }
        let store = wgpu::StoreOp::Store;
        let depth = view(step.depth)?.map(|view| {
            let has_stencil = view.texture().format().has_stencil_aspect();
            wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load: depth_load(step, 1.0), store }),
                stencil_ops: has_stencil.then_some(wgpu::Operations { load: depth_load(step, 0), store }),
            }
        });
        Ok(encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(step.label),
            color_attachments: &color,
            depth_stencil_attachment: depth,
            ..Default::default()
        }))
    }
}

fn depth_load<T>(step: &Step, cleared: T) -> wgpu::LoadOp<T> {
    if step.keeps_depth { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(cleared) }
}

fn color_attachment<'a>(
    view: &'a wgpu::TextureView,
    resolve_target: Option<&'a wgpu::TextureView>,
    load: Load,
) -> wgpu::RenderPassColorAttachment<'a> {
    let load = match load {
        Load::Keep => wgpu::LoadOp::Load,
        Load::Transparent => wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
        Load::Clear(color) => {
            let [r, g, b] = color.as_dvec3().to_array();
            wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 })
        }
    };
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops }
}
