//! Device objects, each made on first use. Pipelines are cached by value; meshes and images by identity.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use image::RgbaImage;
use wgpu::util::DeviceExt;

use super::targets::{COLOR_FORMAT, DEPTH_FORMAT};
use super::{Gpu, mipmaps};
use crate::model::{Mesh, Program, RenderState, Resource, Sampler, Vertex};

/// The attachments of a render pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub color: bool,
    pub depth: bool,
    pub samples: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    pub state: RenderState,
    pub topology: wgpu::PrimitiveTopology,
    pub layout: Layout,
}

/// What equal programs share.
#[derive(Clone)]
pub struct Compiled {
    vertex: wgpu::ShaderModule,
    fragment: wgpu::ShaderModule,
    pub groups: Vec<wgpu::BindGroupLayout>,
    pipelines: HashMap<PipelineKey, wgpu::RenderPipeline>,
    /// The number of the last stage that used it.
    last_used: u64,
}

type StageSource = (Arc<str>, String);

/// Device objects for shared data. The weak pointer keeps the address from being used again.
type ByIdentity<K, T, V> = HashMap<K, (Weak<T>, V)>;

#[derive(Clone)]
pub struct Cache {
    gpu: Gpu,
    programs: HashMap<(StageSource, StageSource), Compiled>,
    meshes: ByIdentity<usize, Mesh, [wgpu::Buffer; 2]>,
    images: ByIdentity<(usize, bool), RgbaImage, wgpu::TextureView>,
    samplers: HashMap<(Sampler, bool), wgpu::Sampler>,
    clock: u64,
    pub pipelines_built: usize,
}

impl Cache {
    /// Programs that are kept beyond those last in use.
    const SPARE_PROGRAMS: usize = 256;

    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            programs: HashMap::new(),
            meshes: HashMap::new(),
            images: HashMap::new(),
            samplers: HashMap::new(),
            clock: 0,
            pipelines_built: 0,
        }
    }

    /// Frees the copies of meshes and images that no longer exist, and old programs once there are many.
    pub fn forget_unused(&mut self) {
        self.meshes.retain(|_, (mesh, _)| mesh.strong_count() > 0);
        self.images.retain(|_, (image, _)| image.strong_count() > 0);
        if self.programs.len() > Self::SPARE_PROGRAMS {
            self.programs.retain(|_, compiled| compiled.last_used == self.clock);
        }
        self.clock += 1;
    }

    /// The vertex and index buffers.
    pub fn mesh(&mut self, mesh: &Arc<Mesh>) -> &[wgpu::Buffer; 2] {
        let upload = |label, contents, usage| {
            self.gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some(label),
                contents,
                usage,
            })
        };
        let entry = self.meshes.entry(Arc::as_ptr(mesh).addr()).or_insert_with(|| {
            let vertices = upload("vertices", bytemuck::cast_slice(&mesh.vertices), wgpu::BufferUsages::VERTEX);
            (
                Arc::downgrade(mesh),
                [vertices, upload("indices", bytemuck::cast_slice(&mesh.indices), wgpu::BufferUsages::INDEX)],
            )
        });
        &entry.1
    }

    pub fn image(&mut self, image: &Arc<RgbaImage>, mipmapped: bool) -> wgpu::TextureView {
        let entry = self.images.entry((Arc::as_ptr(image).addr(), mipmapped));
        entry.or_insert_with(|| (Arc::downgrade(image), upload_image(&self.gpu, image, mipmapped))).1.clone()
    }

    pub fn sampler(&mut self, sampler: Sampler, comparison: bool) -> wgpu::Sampler {
        let descriptor = wgpu::SamplerDescriptor {
            label: Some("sampler"),
            address_mode_u: sampler.wrap[0],
            address_mode_v: sampler.wrap[1],
            mag_filter: sampler.magnify,
            min_filter: sampler.minify,
            mipmap_filter: sampler.mipmaps.unwrap_or_default(),
            lod_max_clamp: if sampler.mipmaps.is_some() { 32.0 } else { 0.25 },
            compare: comparison.then_some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        };
        self.samplers
            .entry((sampler, comparison))
            .or_insert_with(|| self.gpu.device.create_sampler(&descriptor))
            .clone()
    }

    pub fn program(&mut self, program: &Program) -> &mut Compiled {
        let compiled = self
            .programs
            .entry((program.vertex.clone(), program.fragment.clone()))
            .or_insert_with(|| compile(&self.gpu.device, program));
        compiled.last_used = self.clock;
        compiled
    }

    pub fn pipeline(&mut self, program: &Program, key: PipelineKey) -> wgpu::RenderPipeline {
        let device = self.gpu.device.clone();
        let compiled = self.program(program);
        if let Some(pipeline) = compiled.pipelines.get(&key) {
            return pipeline.clone();
        }
        let pipeline = build_pipeline(&device, program, compiled, key);
        compiled.pipelines.insert(key, pipeline.clone());
        self.pipelines_built += 1;
        pipeline
    }
}

fn upload_image(gpu: &Gpu, image: &RgbaImage, mipmapped: bool) -> wgpu::TextureView {
    if image.width().max(image.height()) > gpu.device.limits().max_texture_dimension_2d {
        return upload_image(gpu, &mipmaps::halve(image), mipmapped);
    }
    let extent =
        |image: &RgbaImage| wgpu::Extent3d { width: image.width(), height: image.height(), depth_or_array_layers: 1 };
    let levels = if mipmapped { extent(image).max_mips(wgpu::TextureDimension::D2) } else { 1 };
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("image"),
        size: extent(image),
        mip_level_count: levels,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: COLOR_FORMAT,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    let mut level = std::borrow::Cow::Borrowed(image);
    for mip_level in 0..levels {
        if mip_level > 0 {
            level = std::borrow::Cow::Owned(mipmaps::halve(&level));
        }
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * level.width()), rows_per_image: None };
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
            &level,
            layout,
            extent(&level),
        );
    }
    texture.create_view(&Default::default())
}

fn compile(device: &wgpu::Device, program: &Program) -> Compiled {
    let label = Some(program.label.as_str());
    let module = |wgsl: &str| {
        device
            .create_shader_module(wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(wgsl.into()) })
    };
    let vertex = module(&program.vertex.0);
    let fragment = if program.fragment.0 == program.vertex.0 { vertex.clone() } else { module(&program.fragment.0) };
    let group_count = program.bindings.iter().map(|binding| binding.group + 1).max().unwrap_or(0);
    let groups = (0..group_count).map(|group| {
        let entries = program.bindings.iter().filter(|binding| binding.group == group).map(|binding| {
            wgpu::BindGroupLayoutEntry {
                binding: binding.binding,
                visibility: binding.stages,
                count: None,
                ty: match binding.resource {
                    Resource::Uniforms { .. } => wgpu::BindingType::Buffer {
                        ty: wgpu::BufferBindingType::Uniform,
                        has_dynamic_offset: false,
                        min_binding_size: None,
                    },
                    Resource::Texture { depth, .. } => wgpu::BindingType::Texture {
                        sample_type: if depth {
                            wgpu::TextureSampleType::Depth
                        } else {
                            wgpu::TextureSampleType::Float { filterable: true }
                        },
                        view_dimension: wgpu::TextureViewDimension::D2,
                        multisampled: false,
                    },
                    Resource::Sampler { comparison: true, .. } => {
                        wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison)
                    }
                    Resource::Sampler { comparison: false, .. } => {
                        wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)
                    }
                },
            }
        });
        device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries.collect::<Vec<_>>() })
    });
    Compiled { vertex, fragment, groups: groups.collect(), pipelines: HashMap::new(), last_used: 0 }
}

fn build_pipeline(
    device: &wgpu::Device,
    program: &Program,
    compiled: &Compiled,
    key: PipelineKey,
) -> wgpu::RenderPipeline {
    let PipelineKey { state, topology, layout } = key;
    let label = Some(program.label.as_str());
    let groups: Vec<_> = compiled.groups.iter().map(Some).collect();
    let targets =
        [Some(wgpu::ColorTargetState { format: COLOR_FORMAT, blend: state.blend, write_mask: state.color_writes })];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &groups, immediate_size: 0 })),
        vertex: wgpu::VertexState {
            module: &compiled.vertex,
            entry_point: Some(&program.vertex.1),
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Vertex>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x2, 4 => Float32x4],
            })],
        },
        fragment: (layout.color || program.discards).then(|| wgpu::FragmentState {
            module: &compiled.fragment,
            entry_point: Some(&program.fragment.1),
            compilation_options: Default::default(),
            targets: if layout.color { &targets } else { &[] },
        }),
        primitive: wgpu::PrimitiveState { topology, front_face: state.front_face, cull_mode: state.cull, ..Default::default() },
        depth_stencil: layout.depth.then(|| wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(state.depth_write),
            depth_compare: Some(state.depth_compare),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: layout.samples, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}
