//! A graph made ready to draw: its queues, and for each pass of each instance its pipelines.

use std::sync::Arc;

use super::Gpu;
use super::bindings::Bindings;
use super::cache::Cache;
use super::pipeline::{Layout, PipelineKey};
use super::queue::{Item, Queues};
use super::reorder::ReorderedIndices;
use super::streamed::StreamedMeshes;
use super::targets::{self, Targets};
use super::workarounds::draw_splitter::DrawSplitter;
use super::workarounds::triangle_culler::TriangleCuller;
use crate::diag::Result;
use crate::scene::{Attribute, Frame, SceneGraph, Step, Tile};

/// What a pass's pipelines differ in: the layout, and whether the instance is mirrored.
type Variant = (Layout, bool);

pub struct Draws {
    gpu: Gpu,
    graph: Arc<SceneGraph>,
    queues: Queues,
    pub bindings: Bindings,
    /// By instance, then by pass. Each is built when it first comes into view.
    pipelines: Vec<Vec<Vec<(Variant, wgpu::RenderPipeline)>>>,
    splitter: DrawSplitter,
    culler: TriangleCuller,
    reordered: ReorderedIndices,
    streamed: StreamedMeshes,
    /// The addresses of the last draw's mesh and program, if they alone decide its vertex buffers.
    bound_streams: Option<(usize, usize)>,
}

impl Draws {
    pub fn new(gpu: &Gpu, graph: &Arc<SceneGraph>) -> Self {
        let pipelines = (0..graph.instances.len()).map(|index| vec![Vec::new(); graph.material_of(index).passes.len()]);
        Self {
            gpu: gpu.clone(),
            graph: Arc::clone(graph),
            queues: Queues::new(graph),
            bindings: Bindings::new(gpu, graph),
            pipelines: pipelines.collect(),
            splitter: DrawSplitter::new(gpu),
            culler: TriangleCuller::default(),
            reordered: ReorderedIndices::default(),
            streamed: StreamedMeshes::default(),
            bound_streams: None,
        }
    }

    pub fn is_for(&self, graph: &Arc<SceneGraph>) -> bool {
        Arc::ptr_eq(&self.graph, graph)
    }

    /// Whether `other` has the same static meshes in the same places.
    pub fn has_same_static_instances(&self, other: &SceneGraph) -> bool {
        let placed = |graph: &SceneGraph| {
            let instances = graph.instances.iter().filter(|instance| instance.is_static());
            instances.map(|instance| (Arc::as_ptr(&instance.mesh), instance.transform)).collect::<Vec<_>>()
        };
        placed(&self.graph) == placed(other)
    }

    /// Builds every pipeline that `step` may need.
    pub fn prepare(&mut self, step: &Step, layout: Layout, cache: &mut Cache) {
        let phases = step.phases.iter().chain(&step.idle_phases);
        let items = phases.flat_map(|&phase| self.queues.of(phase));
        let wanted = items.map(|&item| (item, (layout, self.graph.instances[item.instance].is_mirrored())));
        self.build_pipelines(Vec::from_iter(wanted), cache);
    }

    /// Submits steps that share one camera, of which only the first has depth. Returns the number of primitives.
    pub fn submit(&mut self, frame: &Frame, steps: &[&Step], cache: &mut Cache, targets: &Targets) -> Result<u64> {
        let mut queues: Vec<_> = steps.iter().map(|step| self.queues.sorted(frame, step)).collect();
        self.culler.clear();
        if let Some(depth) = steps[0].depth
            && self.gpu.workarounds.cull_triangles
        {
            let size = steps[0].scissor.map_or(targets::size_of(targets.get(depth)?), |part| part.size);
            self.culler.cull(&self.gpu, frame, steps[0], &queues[0], size, targets::layout(frame, steps[0]).samples);
            queues[0].retain(|item| !self.culler.hides(item.instance));
        }
        let wanted = steps.iter().zip(&queues).flat_map(|(step, items)| {
            let layout = targets::layout(frame, step);
            items.iter().map(move |&item| (item, (layout, frame.pose.is_mirrored[item.instance])))
        });
        self.build_pipelines(wanted, cache);
        self.bindings.write_uniforms(frame, steps[0], queues.iter().flatten().copied());
        self.streamed.write(&self.gpu, frame, queues.iter().flatten().copied());
        let mut encoder =
            self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") });
        let mut primitives = 0;
        for (step, items) in steps.iter().zip(&queues) {
            let (mut pass, layout) = (targets.begin(&mut encoder, step)?, targets::layout(frame, step));
            self.splitter.start_pass();
            self.bound_streams = None;
            self.reordered.write(&self.gpu, frame, &step.camera, items);
            if let Some(Tile { origin, size }) = step.scissor {
                pass.set_scissor_rect(origin.x, origin.y, size.x, size.y);
            }
            for &item in items {
                primitives += self.record(&mut pass, frame, item, layout, cache, targets)?;
            }
            drop(pass);
            self.culler.clear();
            targets.end(&mut encoder, step);
        }
        self.gpu.queue.submit([encoder.finish()]);
        Ok(primitives)
    }

    fn pipeline(&self, item: Item, variant: Variant) -> Option<&wgpu::RenderPipeline> {
        self.pipelines[item.instance][item.pass].iter().find(|(known, _)| *known == variant).map(|(_, it)| it)
    }

    fn build_pipelines(&mut self, wanted: impl IntoIterator<Item = (Item, Variant)>, cache: &mut Cache) {
        let missing =
            Vec::from_iter(wanted.into_iter().filter(|&(item, variant)| self.pipeline(item, variant).is_none()));
        let describe = |&(item, (layout, is_mirrored)): &(Item, Variant)| {
            let pass = &self.graph.material_of(item.instance).passes[item.pass];
            let mut state = pass.state;
            if is_mirrored {
                state.front_face = match state.front_face {
                    wgpu::FrontFace::Ccw => wgpu::FrontFace::Cw,
                    wgpu::FrontFace::Cw => wgpu::FrontFace::Ccw,
                };
            }
            (&*pass.program, PipelineKey { state, topology: self.graph.instances[item.instance].mesh.topology, layout })
        };
        let built = cache.pipelines(&Vec::from_iter(missing.iter().map(describe)));
        for ((item, variant), pipeline) in missing.into_iter().zip(built) {
            self.pipelines[item.instance][item.pass].push((variant, pipeline));
        }
    }

    /// Returns the number of primitives.
    fn record(
        &mut self,
        target: &mut wgpu::RenderPass,
        frame: &Frame,
        item: Item,
        layout: Layout,
        cache: &mut Cache,
        targets: &Targets,
    ) -> Result<u64> {
        let graph = &frame.scene.graph;
        let (mesh, pass) = (frame.undeformed_mesh(item.instance), &graph.material_of(item.instance).passes[item.pass]);
        let culled = self.reordered.indices_of(item).or_else(|| self.culler.indices_of(item.instance));
        let range = culled.as_ref().map_or(0..mesh.indices.len() as u32, |(_, range)| range.clone());
        if range.is_empty() {
            return Ok(0);
        }
        let indices = culled.map(|(buffer, _)| buffer.slice(..)).or_else(|| self.streamed.slice(item.instance, None));
        target.set_index_buffer(indices.unwrap_or_else(|| cache.indices(mesh)), wgpu::IndexFormat::Uint32);
        let is_plain =
            graph.instances[item.instance].motion.is_none() && !frame.pose.colors.contains_key(&item.instance);
        let streams = is_plain.then(|| (Arc::as_ptr(mesh).addr(), Arc::as_ptr(&pass.program).addr()));
        let is_bound = std::mem::replace(&mut self.bound_streams, streams) == streams && is_plain;
        for (slot, attribute) in (0..).zip(pass.program.attributes()).filter(|_| !is_bound) {
            let stream = match frame.pose.colors.get(&item.instance) {
                _ if let Some(streamed) = self.streamed.slice(item.instance, Some(attribute)) => streamed,
                Some(colors) if attribute == Attribute::Color => cache.colors(colors),
                _ if attribute.is_deformed() => cache.stream(frame.mesh(item.instance), attribute),
                _ => cache.stream(mesh, attribute),
            };
            target.set_vertex_buffer(slot, stream);
        }
        if let Some(pipeline) = self.pipeline(item, (layout, frame.pose.is_mirrored[item.instance])) {
            target.set_pipeline(pipeline);
        }
        for (number, group) in (0..).zip(self.bindings.groups(frame, item, layout.color.is_some(), cache, targets)?) {
            target.set_bind_group(number, group, &[]);
        }
        if let Some(stencil) = pass.state.stencil {
            target.set_stencil_reference(stencil.reference);
        }
        if pass.state.blend.is_some() {
            let [r, g, b, a] = pass.blend_constant.map(f64::from);
            target.set_blend_constant(wgpu::Color { r, g, b, a });
        }
        let corners = match mesh.topology {
            wgpu::PrimitiveTopology::PointList => 1,
            wgpu::PrimitiveTopology::LineList => 2,
            _ => 3,
        };
        let primitives = range.len() / corners;
        self.splitter.draw(target, range, pass.state.topology.is_none_or(|topology| !topology.is_strip()));
        Ok(primitives as u64)
    }
}
