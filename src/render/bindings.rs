//! The bind groups of a graph's passes, and the uniform buffer behind them.

use std::collections::HashMap;

use super::Gpu;
use super::cache::Cache;
use super::pipeline::Compiled;
use super::queue::Item;
use super::targets::Targets;
use super::uniforms::Uniforms;
use super::upload::Usage;
use crate::diag::{Diagnostic, Result};
use crate::scene::{Environment, Frame, LazyImage, Resource, SceneGraph, Step, TextureSource};

/// What one entry of a bind group holds.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Entry {
    UniformSlot(usize),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
    Storage(wgpu::Buffer),
}

struct ItemBindings {
    /// The uniform slot of each of the program's bindings.
    slots: Vec<Option<usize>>,
    /// The bind groups for depth-only and for colour passes, each created on first use.
    groups: [Option<Vec<wgpu::BindGroup>>; 2],
}

pub struct Bindings {
    gpu: Gpu,
    uniforms: Uniforms,
    buffer: wgpu::Buffer,
    /// By instance, then by pass.
    items: Vec<Vec<ItemBindings>>,
    /// Items with equal bindings share a bind group, which avoids state changes between them.
    groups: HashMap<(wgpu::BindGroupLayout, Vec<Entry>), wgpu::BindGroup>,
    /// The environment's images and the targets that the groups may hold.
    images: Vec<LazyImage>,
    targets: Vec<&'static str>,
}

impl Bindings {
    pub fn new(gpu: &Gpu, graph: &SceneGraph) -> Self {
        let (mut uniforms, mut items) = (Uniforms::default(), Vec::new());
        for instance in 0..graph.instances.len() {
            let passes = graph.material_of(instance).passes.iter().enumerate().map(|(index, pass)| {
                let item = Item { instance, pass: index };
                let slots = (0..pass.program.bindings.len()).map(|binding| uniforms.reserve(graph, item, binding));
                ItemBindings { slots: slots.collect(), groups: [None, None] }
            });
            items.push(passes.collect());
        }
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("uniforms"),
            size: uniforms.size(),
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self {
            gpu: gpu.clone(),
            uniforms,
            buffer,
            items,
            groups: HashMap::new(),
            images: Vec::new(),
            targets: Vec::new(),
        }
    }

    /// Drops the bind groups if a texture in them was replaced, and returns whether one was.
    pub fn update(&mut self, environment: &Environment, new_targets: &[&str]) -> bool {
        let has_same_images = self.images.iter().map(LazyImage::id).eq(environment.images.values().map(LazyImage::id));
        if has_same_images && !self.targets.iter().any(|name| new_targets.contains(name)) {
            return false;
        }
        self.images = environment.images.values().cloned().collect();
        self.targets.clear();
        self.groups.clear();
        for item in self.items.iter_mut().flatten() {
            item.groups = [None, None];
        }
        true
    }

    /// Queues the uniforms of `items`, for the next submission.
    pub fn write_uniforms(&mut self, frame: &Frame, step: &Step, items: impl Iterator<Item = Item>) {
        let slots = items.flat_map(|item| self.items[item.instance][item.pass].slots.iter().flatten().copied());
        for changed in self.uniforms.fill(frame, step, slots) {
            self.gpu.queue.write_buffer(&self.buffer, changed.start as u64, &self.uniforms.bytes()[changed]);
        }
    }

    pub fn groups(
        &mut self,
        frame: &Frame,
        item: Item,
        has_color: bool,
        cache: &mut Cache,
        targets: &Targets,
    ) -> Result<&[wgpu::BindGroup]> {
        let groups = match self.items[item.instance][item.pass].groups[usize::from(has_color)].take() {
            Some(groups) => groups,
            None => {
                let entries = self.entries(frame, item, has_color, cache, targets)?;
                self.bind(&frame.scene.graph, item, &entries, cache)
            }
        };
        Ok(self.items[item.instance][item.pass].groups[usize::from(has_color)].insert(groups))
    }

    /// One for each of the program's bindings.
    fn entries(
        &mut self,
        frame: &Frame,
        item: Item,
        has_color: bool,
        cache: &mut Cache,
        targets: &Targets,
    ) -> Result<Vec<Entry>> {
        let material = frame.scene.graph.material_of(item.instance);
        let missing = |what: &str, name: &str| {
            Diagnostic::error(format!("material `{}` has no {what} `{name}`, which its program reads", material.name))
        };
        let texture = |name: &String| material.textures.get(name).ok_or_else(|| missing("texture", name));
        let (program, mut entries) = (&material.passes[item.pass].program, Vec::new());
        for (binding, slot) in program.bindings.iter().zip(&self.items[item.instance][item.pass].slots) {
            entries.push(match &binding.resource {
                Resource::Uniforms { .. } => Entry::UniformSlot(slot.unwrap_or_default()),
                Resource::Storage => Entry::Storage(cache.storage.clone().ok_or_else(|| missing("buffer", "storage"))?),
                Resource::Sampler { name, comparison } => {
                    Entry::Sampler(cache.sampler(texture(name)?.sampler, *comparison))
                }
                &Resource::Texture { ref name, dimension, depth } => {
                    let usage = Usage::new(texture(name)?.sampler, dimension, depth);
                    Entry::View(match &texture(name)?.source {
                        TextureSource::Image(image) => cache.image(image, usage),
                        TextureSource::Environment(name) => {
                            let image =
                                frame.scene.environment.images.get(name).ok_or_else(|| missing("image", name))?;
                            cache.image(image, usage)
                        }
                        TextureSource::Uploaded(key) => {
                            cache.moved_image(key, usage).ok_or_else(|| missing("image", name))?
                        }
                        // A step cannot sample the target that it is rendering to.
                        TextureSource::Target(_) if !has_color && dimension == wgpu::TextureViewDimension::D2 => {
                            targets.blank(depth).clone()
                        }
                        TextureSource::Target(name) => {
                            if !self.targets.contains(name) {
                                self.targets.push(name);
                            }
                            targets.sampled(name)?.clone()
                        }
                    })
                }
            });
        }
        Ok(entries)
    }

    fn bind(&mut self, graph: &SceneGraph, item: Item, entries: &[Entry], cache: &mut Cache) -> Vec<wgpu::BindGroup> {
        let program = &graph.material_of(item.instance).passes[item.pass].program;
        let (loop_guard, place) = (cache.loop_guard.clone(), super::loops::binding(&self.gpu.device, program));
        let Compiled { groups, indexes_uniforms, .. } = &*cache.program(program);
        let groups = (0..).zip(groups).map(|(group, layout)| {
            let members = program.bindings.iter().zip(entries).filter(|(binding, _)| binding.group == group);
            let key = (layout.clone(), members.clone().map(|(_, entry)| entry.clone()).collect());
            let entries = members.map(|(binding, entry)| wgpu::BindGroupEntry {
                binding: binding.binding,
                resource: match entry {
                    Entry::UniformSlot(slot) => self.uniforms.binding(&self.buffer, *slot, *indexes_uniforms),
                    Entry::Storage(buffer) => buffer.as_entire_binding(),
                    Entry::View(view) => wgpu::BindingResource::TextureView(view),
                    Entry::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
                },
            });
            let flag = if group == 0 { place } else { None };
            let entries = entries.chain(flag.map(|binding| loop_guard.entry(binding)));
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
