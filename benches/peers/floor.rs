//! The least that any program must do for each job, on the same libraries. It decodes no model and shades nothing.

use std::time::Instant;

use slicelight::capture::Readback;
use slicelight::codecs::picture::{decode, encode_png};
use slicelight::render::Gpu;

const GRADIENT: &str = "
    @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1) * 4.0 - 1.0, f32(i >> 1) * 4.0 - 1.0, 0.0, 1.0);
    }
    @fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f { return at / 1280.0; }";

/// Does the job that `words` name.
pub fn run(words: &[String]) {
    match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["frames", count] => println!("{}", draw(count.parse().unwrap(), false)),
        ["still" | "orbit", count] => _ = draw(count.parse().unwrap(), true),
        ["compare", a, b] => {
            let read = |path: &str| decode(path.as_ref(), &std::fs::read(path).unwrap()).unwrap();
            std::fs::write("floor.png", encode_png(&rayon::join(|| read(a), || read(b)).0).unwrap()).unwrap();
        }
        ["read", paths @ ..] => {
            let files = paths.iter().flat_map(walkdir::WalkDir::new).flatten();
            files.for_each(|file| _ = std::hint::black_box(std::fs::read(file.path())));
        }
        _ => panic!("{words:?} is no job"),
    }
}

/// Fills the picture `count` times, and returns the median milliseconds that took.
fn draw(count: usize, write: bool) -> f64 {
    let gpu = Gpu::open(None).unwrap();
    let source = wgpu::ShaderSource::Wgsl(GRADIENT.into());
    let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(slicelight::scene::Target::COLOR_FORMAT.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 1280, height: 720, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: slicelight::scene::Target::COLOR_FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let view = &texture.create_view(&Default::default());
    let target =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
    let frame = |number: usize| {
        let (start, mut encoder) = (Instant::now(), gpu.device.create_command_encoder(&Default::default()));
        let color_attachments = &[Some(target.clone())];
        let mut pass =
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
        pass.set_pipeline(&pipeline);
        pass.draw(0..3, 0..1);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        if write {
            let picture = Readback::start(&gpu, &texture).finish().unwrap();
            std::fs::write(format!("floor_{number}.png"), encode_png(&picture).unwrap()).unwrap();
        }
        gpu.finish().unwrap();
        1e3 * start.elapsed().as_secs_f64()
    };
    super::table::median((0..count).map(frame).collect())
}
