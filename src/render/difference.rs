//! The difference between two pictures.

use super::{Gpu, targets};
use crate::scene::{Load, Target};

pub struct Difference {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    target: Option<wgpu::TextureView>,
}

impl Difference {
    pub fn new(gpu: &Gpu) -> Self {
        let module = gpu.device.create_shader_module(wgpu::include_wgsl!("../../shaders/difference.wgsl"));
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("difference"),
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(Target::COLOR_FORMAT.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { gpu: gpu.clone(), pipeline, target: None }
    }

    /// Queues a pass that computes the square root of each channel's difference. The returned texture is valid until
    /// the next call.
    pub fn draw(&mut self, pictures: [&wgpu::Texture; 2]) -> wgpu::Texture {
        let (device, views) = (&self.gpu.device, pictures.map(|picture| picture.create_view(&Default::default())));
        let size = targets::size_of(&views[0]);
        self.target.take_if(|target| targets::size_of(target) != size);
        let target = self.target.get_or_insert_with(|| targets::create(device, Target::color("difference", size)));
        let entries = [0, 1].map(|binding| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::TextureView(&views[binding as usize]),
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("difference"),
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("difference") });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("difference"),
            color_attachments: &[Some(targets::color_attachment(target, None, Load::Keep))],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
        target.texture().clone()
    }
}
