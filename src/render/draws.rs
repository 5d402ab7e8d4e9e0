//! A stage made ready to draw: for each pass of each instance, its uniform slots, bind groups and pipelines.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use image::RgbaImage;

use super::Gpu;
use super::cache::Cache;
use super::frame::Frame;
use super::pipeline::{Compiled, Layout, PipelineKey};
use super::relay::Relay;
use super::targets::Targets;
use super::uniforms::{Uniforms, Use};
use crate::diag::{Diagnostic, Result};
use crate::model::{Environment, FrameInputs, Instance, Material, Pass, Program, Resource, Role, Stage, TextureSource};

/// One pass of one instance. Device objects are made when it first comes into view.
struct Draw {
    /// For each of the program's bindings.
    slots: Vec<Option<usize>>,
    /// For drawing only depth, and for drawing colour.
    groups: [Option<Vec<wgpu::BindGroup>>; 2],
    pipelines: Vec<(Layout, wgpu::RenderPipeline)>,
}

impl Draw {
    fn pipeline(
        &mut self,
        instance: &Instance,
        pass: &Pass,
        layout: Layout,
        cache: &mut Cache,
    ) -> &wgpu::RenderPipeline {
        let known = self.pipelines.iter().position(|(known, _)| *known == layout).unwrap_or_else(|| {
            let mut state = pass.state;
            // A mirror turns the winding round.
            if instance.transform.as_dmat4().determinant() < 0.0 {
                state.front_face =
                    if state.front_face == wgpu::FrontFace::Ccw { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw };
            }
            self.pipelines.push((
                layout,
                cache.pipeline(&pass.program, PipelineKey { state, topology: instance.mesh.topology, layout }),
            ));
            self.pipelines.len() - 1
        });
        &self.pipelines[known].1
    }
}

/// What bind groups are made from.
struct Resources {
    gpu: Gpu,
    uniforms: Uniforms,
    buffer: wgpu::Buffer,
    sky: Vec<Arc<RgbaImage>>,
    /// Draws that bind the same things share a group, so that going from one to the next costs the device nothing.
    groups: HashMap<(wgpu::BindGroupLayout, Vec<Held>), wgpu::BindGroup>,
}

pub struct Draws {
    stage: Arc<Stage>,
    /// By instance, then by pass.
    draws: Vec<Vec<Draw>>,
    resources: Resources,
    pub relay: Relay,
}

/// A texture or sampler that lives long enough to be bound.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Held {
    Slot(usize),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Draws {
    pub fn new(gpu: &Gpu, stage: &Arc<Stage>) -> Result<Self> {
        stage.materials.iter().try_for_each(check_textures)?;
        let mut uniforms = Uniforms::default();
        let mut draws = Vec::new();
        for (instance, item) in stage.instances.iter().enumerate() {
            let passes = stage.materials[item.material].passes.iter().enumerate().map(|(pass, item)| {
                let slots = (0..item.program.bindings.len())
                    .map(|binding| uniforms.reserve(stage, Use { instance, pass, binding }));
                Draw { slots: slots.collect(), groups: [None, None], pipelines: Vec::new() }
            });
            draws.push(passes.collect());
        }
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("uniforms"),
            size: uniforms.size(),
            usage,
            mapped_at_creation: false,
        });
        Ok(Self {
            stage: Arc::clone(stage),
            draws,
            relay: Relay::new(gpu),
            resources: Resources { gpu: gpu.clone(), uniforms, buffer, sky: Vec::new(), groups: HashMap::new() },
        })
    }

    pub fn is_for(&self, stage: &Arc<Stage>) -> bool {
        Arc::ptr_eq(&self.stage, stage)
    }

    /// Whether `other` has the same things standing in the same places, and so casts the same shadows.
    pub fn casts_like(&self, other: &Stage) -> bool {
        let standing = |stage: &Stage| {
            let instances = stage.instances.iter().filter(|instance| instance.role == Role::World);
            instances.map(|instance| (Arc::as_ptr(&instance.mesh), instance.transform)).collect::<Vec<_>>()
        };
        standing(&self.stage) == standing(other)
    }

    /// Builds the pipelines that an instance needs in `layout`.
    pub fn prepare(&mut self, index: usize, layout: Layout, cache: &mut Cache) {
        let instance = &self.stage.instances[index];
        for (pass, draw) in self.stage.materials[instance.material].passes.iter().zip(&mut self.draws[index]) {
            draw.pipeline(instance, pass, layout, cache);
        }
    }

    /// Adopts the environment's textures, and returns whether they are new.
    pub fn take_sky(&mut self, environment: &Environment) -> bool {
        let old = std::mem::replace(&mut self.resources.sky, environment.textures.to_vec());
        !old.iter().map(Arc::as_ptr).eq(environment.textures.iter().map(Arc::as_ptr))
    }

    /// Drops the bind groups, because a texture in them was replaced.
    pub fn unbind(&mut self) {
        self.draws.iter_mut().flatten().for_each(|draw| draw.groups = [None, None]);
        self.resources.groups.clear();
    }

    /// Queues the uniforms of `instances`, for the next submission.
    pub fn write_uniforms(&mut self, frame: &Frame, inputs: &FrameInputs, instances: impl Iterator<Item = usize>) {
        let Resources { gpu, uniforms, buffer, .. } = &mut self.resources;
        let slots =
            instances.flat_map(|instance| &self.draws[instance]).flat_map(|draw| draw.slots.iter().flatten().copied());
        gpu.queue.write_buffer(buffer, 0, uniforms.fill(frame, inputs, slots));
    }

    /// Draws every pass of one instance, or of the `part` of it that those indices name. Returns the number of primitives.
    pub fn record(
        &mut self,
        target: &mut wgpu::RenderPass,
        index: usize,
        part: Option<(&wgpu::Buffer, Range<u32>)>,
        layout: Layout,
        cache: &mut Cache,
        targets: &Targets,
    ) -> u64 {
        let instance = &self.stage.instances[index];
        let range = part.as_ref().map_or(0..instance.mesh.indices.len() as u32, |(_, range)| range.clone());
        if range.is_empty() {
            return 0;
        }
        let material = &self.stage.materials[instance.material];
        let [vertices, indices] = cache.mesh(&instance.mesh);
        target.set_vertex_buffer(0, vertices.slice(..));
        target.set_index_buffer(part.map_or(indices, |(buffer, _)| buffer).slice(..), wgpu::IndexFormat::Uint32);
        for (pass, draw) in material.passes.iter().zip(&mut self.draws[index]) {
            target.set_pipeline(draw.pipeline(instance, pass, layout, cache));
            let groups = draw.groups[usize::from(layout.color)].get_or_insert_with(|| {
                self.resources.bind(&pass.program, material, &draw.slots, layout, cache, targets)
            });
            (0..).zip(groups.iter()).for_each(|(number, group)| target.set_bind_group(number, group, &[]));
            if pass.program.tangents {
                target.set_vertex_buffer(1, cache.tangents(&instance.mesh).slice(..));
            }
            if let Some(stencil) = pass.state.stencil {
                target.set_stencil_reference(stencil.reference);
            }
            if pass.state.blend.is_some() {
                let [r, g, b, a] = pass.blend_constant.map(f64::from);
                target.set_blend_constant(wgpu::Color { r, g, b, a });
            }
            self.relay.draw(target, range.clone(), pass.state.topology.is_none_or(|topology| !topology.is_strip()));
        }
        let corners = match instance.mesh.topology {
            wgpu::PrimitiveTopology::PointList => 1,
            wgpu::PrimitiveTopology::LineList => 2,
            _ => 3,
        };
        (material.passes.len() * range.len() / corners) as u64
    }
}

fn check_textures(material: &Material) -> Result<()> {
    for binding in material.passes.iter().flat_map(|pass| &pass.program.bindings) {
        if let Resource::Texture { name, .. } | Resource::Sampler { name, .. } = &binding.resource
            && !material.textures.contains_key(name)
        {
            return Err(Diagnostic::error(format!(
                "material `{}` has no texture `{name}`, which its program reads",
                material.name
            )));
        }
    }
    Ok(())
}

impl Resources {
    fn bind(
        &mut self,
        program: &Program,
        material: &Material,
        slots: &[Option<usize>],
        layout: Layout,
        cache: &mut Cache,
        targets: &Targets,
    ) -> Vec<wgpu::BindGroup> {
        let held = program.bindings.iter().zip(slots).map(|(binding, slot)| match &binding.resource {
            Resource::Uniforms { .. } => Held::Slot(slot.unwrap_or_default()),
            Resource::Sampler { name, comparison } => {
                Held::Sampler(cache.sampler(material.textures[name].sampler, *comparison))
            }
            Resource::Texture { name, dimension, .. } => {
                let texture = &material.textures[name];
                Held::View(match &texture.source {
                    TextureSource::Image(image) => cache.image(image, texture.sampler.mipmaps.is_some(), *dimension),
                    TextureSource::Sky(role) if *dimension == wgpu::TextureViewDimension::Cube => {
                        cache.sky_cube(&self.sky[*role as usize])
                    }
                    TextureSource::Sky(role) => {
                        cache.image(&self.sky[*role as usize], texture.sampler.mipmaps.is_some(), *dimension)
                    }
                    TextureSource::ShadowMap if layout.color => targets.shadow_map.clone(),
                    TextureSource::ShadowMap => targets.no_shadow_map.clone(),
                    TextureSource::SunProbe => targets.sun_probe.clone(),
                    TextureSource::Frame => targets.color.clone(),
                    TextureSource::Bloom(index) => targets.bloom[*index].clone(),
                })
            }
        });
        let held: Vec<_> = held.collect();
        let (alarm, place) = (cache.alarm.clone(), super::loops::binding(&self.gpu.device, program));
        let Compiled { groups, crowded, .. } = &*cache.program(program);
        let groups = (0..).zip(groups).map(|(group, layout)| {
            let members = program.bindings.iter().zip(&held).filter(|(binding, _)| binding.group == group);
            let key = (layout.clone(), members.clone().map(|(_, held)| held.clone()).collect());
            let entries = members.map(|(binding, held)| wgpu::BindGroupEntry {
                binding: binding.binding,
                resource: match held {
                    Held::Slot(slot) => self.uniforms.binding(&self.buffer, *slot, *crowded),
                    Held::View(view) => wgpu::BindingResource::TextureView(view),
                    Held::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
                },
            });
            let entries = entries.chain(place.filter(|_| group == 0).map(|binding| alarm.entry(binding)));
            let create = || {
                self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: Some(&program.label),
                    layout,
                    entries: &entries.collect::<Vec<_>>(),
                })
            };
            self.groups.entry(key).or_insert_with(create).clone()
        });
        groups.collect()
    }
}
