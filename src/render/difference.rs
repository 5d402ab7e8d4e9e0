//! The difference between two pictures.

use super::{Gpu, covering, targets};
use crate::scene::Target;

pub struct Difference {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    target: Option<wgpu::TextureView>,
}

impl Difference {
    pub fn new(gpu: &Gpu) -> Self {
        let source = wgpu::include_wgsl!("../../shaders/difference.wgsl");
        let pipeline = covering::pipeline(&gpu.device, source, Target::COLOR_FORMAT);
        Self { gpu: gpu.clone(), pipeline, target: None }
    }

    /// Queues a pass that computes the square root of each channel's difference. The returned texture is valid until
    /// the next call.
    pub fn draw(&mut self, pictures: [&wgpu::Texture; 2]) -> wgpu::Texture {
        let (device, views) = (&self.gpu.device, pictures.map(|picture| picture.create_view(&Default::default())));
        let size = targets::size_of(&views[0]);
        self.target.take_if(|target| targets::size_of(target) != size);
        let target = self.target.get_or_insert_with(|| targets::create(device, Target::color("difference", size)));
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("difference") });
        covering::draw(
            device,
            &mut encoder,
            &self.pipeline,
            views.each_ref().map(wgpu::BindingResource::TextureView),
            target,
        );
        self.gpu.queue.submit([encoder.finish()]);
        target.texture().clone()
    }
}
