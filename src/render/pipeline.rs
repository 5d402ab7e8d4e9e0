//! Programs and pipelines, as the device wants them described.

use std::collections::HashMap;

use super::workarounds::uniform_leak;
use super::{Gpu, loops};
use crate::scene::{Attribute, EntryPoint, Overrides, Program, RenderState, Resource, Stencil};
use crate::shader::passes;

/// What all that is drawn in one render pass shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub color: Option<wgpu::TextureFormat>,
    pub more_colors: u8,
    pub depth: Option<wgpu::TextureFormat>,
    pub samples: u32,
    pub overrides: Overrides,
    pub is_two_sided: bool,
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
    /// Whether its uniform blocks are bound as arrays, for [`uniform_leak`].
    pub indexes_uniforms: bool,
    pub pipelines: HashMap<PipelineKey, wgpu::RenderPipeline>,
    /// The number of the last stage that used it.
    pub last_used: u64,
}

/// One stage of `program`, rewritten for the device.
fn shader_module(
    device: &wgpu::Device,
    program: &Program,
    entry: &EntryPoint,
    indexes_uniforms: bool,
) -> wgpu::ShaderModule {
    let mut module = passes::isolate(entry);
    passes::invariant_position(&mut module);
    if entry.info.reads_position && device.adapter_info().backend == wgpu::Backend::Dx12 {
        passes::reciprocal_position_w(&mut module, 0);
    }
    if indexes_uniforms {
        passes::indirect_uniforms(&mut module);
    }
    loops::guard(device, program, entry, &mut module);
    let source = wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(module));
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: !entry.is_built_in, ..Default::default() };
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(&program.label), source };
    // SAFETY: the loops of a built-in stage end.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}

pub fn compile(Gpu { device, workarounds, .. }: &Gpu, program: &Program) -> Compiled {
    let label = Some(program.label.as_str());
    let at_risk = if workarounds.index_uniforms { uniform_leak::stages_at_risk(program) } else { [false; 2] };
    let indexes_uniforms = at_risk.contains(&true);
    let [vertex, fragment] = [(&program.vertex, at_risk[0]), (&program.fragment, at_risk[1])]
        .map(|(entry, is_at_risk)| shader_module(device, program, entry, is_at_risk));
    let group_count =
        program.bindings.iter().map(|binding| binding.group + 1).max().unwrap_or(program.info.loops.into());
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
                    Resource::Storage => loops::layout(binding.binding).ty,
                    Resource::Texture { depth, dimension, .. } => wgpu::BindingType::Texture {
                        sample_type: if depth {
                            wgpu::TextureSampleType::Depth
                        } else {
                            wgpu::TextureSampleType::Float { filterable: true }
                        },
                        view_dimension: dimension,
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
        let entries = entries.chain(loops::binding(device, program).filter(|_| group == 0).map(loops::layout));
        device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries.collect::<Vec<_>>() })
    });
    Compiled { vertex, fragment, groups: groups.collect(), indexes_uniforms, pipelines: HashMap::new(), last_used: 0 }
}

pub fn build(device: &wgpu::Device, program: &Program, compiled: &Compiled, key: PipelineKey) -> wgpu::RenderPipeline {
    let PipelineKey { state, topology, layout } = key;
    let label = Some(program.label.as_str());
    let groups: Vec<_> = compiled.groups.iter().map(Some).collect();
    let target = layout.color.map(|format| wgpu::ColorTargetState {
        format,
        blend: state.blend,
        write_mask: state.color_writes,
    });
    let targets = vec![target; 1 + usize::from(layout.more_colors)];
    let describe =
        |it: Attribute| [wgpu::VertexAttribute { format: it.format(), offset: 0, shader_location: it.location() }];
    let attributes: Vec<_> = program.attributes().map(describe).collect();
    let buffers = Vec::from_iter(attributes.iter().map(|attributes| {
        Some(wgpu::VertexBufferLayout {
            array_stride: attributes[0].format.size(),
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes,
        })
    }));
    let mut topology = state.topology.unwrap_or(topology);
    let polygon_mode = match state.polygon_mode {
        wgpu::PolygonMode::Line if !device.features().contains(wgpu::Features::POLYGON_MODE_LINE) => {
            wgpu::PolygonMode::Fill
        }
        wgpu::PolygonMode::Point if !device.features().contains(wgpu::Features::POLYGON_MODE_POINT) => {
            // Metal and Direct3D 12 lack it. These are the same points, but none is culled.
            topology = if topology.is_triangles() { wgpu::PrimitiveTopology::PointList } else { topology };
            wgpu::PolygonMode::Fill
        }
        mode => mode,
    };
    let strip_index_format = topology.is_strip().then_some(wgpu::IndexFormat::Uint32);
    let constants = layout.overrides.iter().filter(|(name, _)| program.fragment.info.overrides.contains(*name));
    let constants: Vec<_> = constants.map(|&(name, value)| (name, f64::from(value))).collect();
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups,
            immediate_size: 0,
        })),
        vertex: wgpu::VertexState {
            module: &compiled.vertex,
            entry_point: Some(&program.vertex.name),
            compilation_options: Default::default(),
            buffers: &buffers,
        },
        fragment: (layout.color.is_some() || program.info.discards).then(|| wgpu::FragmentState {
            module: &compiled.fragment,
            entry_point: Some(&program.fragment.name),
            compilation_options: wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() },
            targets: if layout.color.is_some() { &targets[..] } else { &[] },
        }),
        primitive: wgpu::PrimitiveState {
            topology,
            strip_index_format,
            polygon_mode,
            front_face: state.front_face,
            cull_mode: state.cull.filter(|_| !layout.is_two_sided),
            ..Default::default()
        },
        depth_stencil: layout.depth.map(|format| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(state.depth_write),
            depth_compare: Some(state.depth_compare),
            stencil: state
                .stencil
                .filter(|_| format.has_stencil_aspect())
                .map(|Stencil { front, back, read_mask, write_mask, .. }| wgpu::StencilState {
                    front,
                    back,
                    read_mask,
                    write_mask,
                })
                .unwrap_or_default(),
            bias: if topology.is_triangles() { state.bias } else { Default::default() },
        }),
        multisample: wgpu::MultisampleState {
            count: layout.samples,
            alpha_to_coverage_enabled: state.alpha_to_coverage && layout.samples > 1,
            ..Default::default()
        },
        multiview_mask: None,
        cache: None,
    })
}
