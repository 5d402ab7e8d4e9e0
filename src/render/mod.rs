//! Runs a [`Frame`] on a device. It reads no file, has no clock, and does not know what the frame's steps are for.
//!
//! The window shows the same texture that a capture reads back.

mod bindings;
mod cache;
mod calls;
mod covering;
mod difference;
mod draws;
mod gpu;
mod history;
mod loops;
mod pipeline;
mod queue;
mod reorder;
mod streamed;
mod target_copy;
mod targets;
mod uniforms;
mod upload;
mod workarounds;

use std::collections::HashMap;

use glam::Vec3;

use self::cache::Cache;
pub use self::calls::{DrawCall, draw_calls};
pub use self::difference::Difference;
use self::draws::Draws;
pub use self::gpu::{Gpu, describe};
use self::history::History;
use self::targets::Targets;
pub use self::workarounds::Workarounds;
use crate::diag::Result;
use crate::scene::{Drawn, Frame, FrameInputs, Scene, SceneGraph, Step, StepCamera, Target, View};

/// Each holds some memory until the device has drawn it.
const MAX_QUEUED_TICKS: u32 = 32;

/// Draws frames, and keeps on the device whatever the next one can use again.
pub struct Renderer {
    gpu: Gpu,
    cache: Cache,
    targets: Targets,
    /// For the graph that was last drawn.
    draws: Option<Draws>,
    /// The targets that hold the result of a static step, each with that step's camera.
    static_results: HashMap<&'static str, StepCamera>,
    history: History,
    primitives: u64,
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            cache: Cache::new(gpu),
            targets: Targets::new(&gpu.device),
            draws: None,
            static_results: HashMap::new(),
            history: History::default(),
            primitives: 0,
        }
    }

    /// A second renderer with targets of its own, which starts with all that this one has built.
    pub fn fork(&self) -> Self {
        Self { cache: self.cache.clone(), ..Self::new(&self.gpu) }
    }

    /// A [fork](Self::fork) that binds `buffer` wherever a program has storage.
    pub fn with_storage(&self, buffer: &wgpu::Buffer) -> Self {
        let mut fork = self.fork();
        fork.cache.storage = Some(buffer.clone());
        fork
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The number of pipelines built so far.
    pub fn pipelines_built(&self) -> usize {
        self.cache.pipelines_built
    }

    /// The number of triangles, lines and points that the device has been given so far.
    pub fn primitives_drawn(&self) -> u64 {
        self.primitives
    }

    /// Where the device's memory is the process's own, moves the graph's large images there, so that they do not stand
    /// in it twice. From then on only this renderer can draw the graph. `freed` is told the size of each.
    pub fn move_images(&mut self, graph: &mut SceneGraph, freed: impl Fn(usize) + Sync) {
        if self.gpu.workarounds.save_memory {
            self.cache.move_images(graph, freed);
        }
    }

    /// [Runs](Self::run) the frame of a whole picture.
    pub fn draw(&mut self, scene: &Scene, view: &View) -> Result<wgpu::Texture> {
        self.run(&scene.frame(view, None))
    }

    /// Queues a frame, and returns the texture that holds its picture until the next one.
    ///
    /// If a user's shader has loops, it waits for the picture, and fails if one did not end.
    pub fn run(&mut self, frame: &Frame) -> Result<wgpu::Texture> {
        let picture = self.gpu.clone().guard(|| {
            self.submit(frame)?;
            self.cache.loop_guard.check(&self.gpu, &frame.scene.graph)?;
            self.gpu.check()?;
            self.target(Target::PICTURE)
        });
        picture.inspect_err(|_| self.history = History::default())
    }

    /// A target of the last frame.
    pub fn target(&self, name: &str) -> Result<wgpu::Texture> {
        Ok(self.targets.get(name)?.texture().clone())
    }

    /// Builds every pipeline that a frame of the graph last drawn can need, so that no later edit or move does.
    pub fn prepare(&mut self, frame: &Frame) {
        if let Some(draws) = self.draws.as_mut().filter(|draws| draws.is_for(&frame.scene.graph)) {
            for step in frame.steps() {
                draws.prepare(step, targets::layout(frame, step), &mut self.cache);
            }
        }
    }

    fn submit(&mut self, frame: &Frame) -> Result<()> {
        let Self { gpu, cache, targets, draws, static_results, history, primitives } = self;
        let graph = &frame.scene.graph;
        let draws = match draws {
            Some(draws) if draws.is_for(graph) => draws,
            _ => {
                if !draws.take().is_some_and(|old| old.has_same_static_instances(graph)) {
                    static_results.clear();
                }
                *history = History::default();
                cache.forget_unused();
                draws.insert(Draws::new(gpu, graph))
            }
        };
        cache.forget_unused_colors();
        if !frame.pose.deformed.is_empty() {
            cache.forget_unused_meshes();
        }
        let ticks = history.advance(frame)?;
        if ticks.start == 0 {
            frame.ticks.iter().filter_map(|step| step.color).for_each(|name| targets.forget(name));
        }
        let new_targets = targets.update(&frame.targets);
        static_results.retain(|name, _| !new_targets.contains(name));
        if draws.bindings.update(&frame.scene.environment, &new_targets) {
            cache.forget_unused();
        }

        for tick in ticks {
            // The camera of a tick is not known.
            let inputs = FrameInputs { time: tick as f32 / Frame::TICK_RATE, eye: Vec3::ZERO, ..frame.inputs };
            let past = Frame { inputs, ..frame.clone() };
            for steps in Vec::from_iter(&frame.ticks).chunk_by(|before, step| before.camera == step.camera) {
                *primitives += draws.submit(&past, steps, cache, targets)?;
            }
            if tick % MAX_QUEUED_TICKS == MAX_QUEUED_TICKS - 1 {
                gpu.finish()?;
            }
        }

        let mut steps: Vec<&Step> = Vec::new();
        for step in frame.steps().filter(|step| !step.phases.is_empty()) {
            let target = step.color.or(step.depth).unwrap_or_default();
            if step.drawn != Drawn::Static || static_results.insert(target, step.camera) != Some(step.camera) {
                steps.push(step);
            }
        }
        // Uniforms and culled indices are written once for each submission. So only its first step has depth, and all
        // its steps have one camera.
        for steps in steps.chunk_by(|before, step| before.camera == step.camera && step.depth.is_none()) {
            *primitives += draws.submit(frame, steps, cache, targets).inspect_err(|_| static_results.clear())?;
        }
        Ok(())
    }
}
