//! Each value that a user's shader works out for one pixel, with its line.
//!
//! The IR of each stage gains a call after every assignment, which appends the value to a buffer. The renderer then
//! draws the scene as always, so interpolation, derivatives and filtering are the device's own.

mod difference;
mod instrument;
mod interface;
mod log;
mod narrow;
mod outline;
mod reach;
mod recorder;
mod rounding;
mod source_map;
mod step;

use std::sync::Arc;

use glam::UVec2;
use image::RgbaImage;
use naga::ShaderStage;
use wgpu::{CompareFunction, ShaderStages};

pub use self::difference::{Difference, Wrong, at_its_source, first_difference};
use self::log::{Log, Run};
pub use self::reach::{Reach, fork_count};
pub use self::rounding::{is_undefined, may_be_rounding};
use self::source_map::SourceMap;
pub use self::step::{Kind, Line, Step, Value};
use crate::capture::Readback;
use crate::diag::{Diagnostic, Result};
use crate::render::Renderer;
use crate::scene::{Binding, EntryPoint, Material, Program, Resource, Scene, View};
use crate::shader::{Failure, Stages, Translated, passes, stage_locations, wgsl, with_deep_stack};

/// The locations between the stages that every device has, beside its built-in inputs.
const MAX_LOCATIONS: u32 = 14;
/// As many as meet at a vertex of most meshes.
const MAX_TRIANGLES: usize = 8;

/// What one pass did for a pixel.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub pass: usize,
    pub depth: f32,
    /// Those of the fragment stage, in the order that they ran.
    pub steps: Vec<Step>,
    /// The first vertex of the pixel's triangle, if the device can trace it.
    pub vertex: Option<u32>,
    pub vertex_steps: Vec<Step>,
    /// Whether there were more values than the log holds.
    pub is_truncated: bool,
}

impl Trace {
    pub fn is_discarded(&self) -> bool {
        self.steps.iter().any(|step| step.site.kind == Kind::Discard)
    }
}

/// A scene whose user's shader writes down its values.
pub struct Tracer {
    renderer: Renderer,
    scene: Scene,
    log: Log,
    /// The depth test of each pass.
    tests: Vec<CompareFunction>,
}

/// What is written down.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recorded {
    /// Each value that the source names, passes, returns or branches on.
    Steps,
    /// The same, but a stage of very many calls has only the first of each that a function repeats.
    Outline,
    /// Only what [`may_be_rounding`] and [`is_undefined`] need.
    Operands,
}

/// How a scene's stages differ from a preview's.
#[derive(Clone, Copy)]
pub struct Alteration<'a> {
    /// What the positions that fragment stages see are multiplied by.
    pub stride: Option<u32>,
    pub stage: &'a AlteredStage<'a>,
}

/// Gives what is drawn in the place of a stage, if anything is.
type AlteredStage<'a> = dyn Fn(&Stages, ShaderStage) -> Result<Option<EntryPoint>> + Sync + 'a;

impl Tracer {
    /// `programs` are the passes of the user's shader. It draws with a fork of `renderer`.
    pub fn new(renderer: &Renderer, scene: &Scene, programs: &[Translated]) -> Result<Self> {
        Self::altered(renderer, scene, programs, Alteration { stride: None, stage: &|_, _| Ok(None) }, Recorded::Steps)
    }

    /// For a scene whose stages are not drawn as a preview draws them.
    pub fn altered(
        renderer: &Renderer,
        scene: &Scene,
        programs: &[Translated],
        alteration: Alteration,
        recorded: Recorded,
    ) -> Result<Self> {
        let (mut scene, mut log, mut tests) = (scene.clone(), Log::new(renderer.gpu()), Vec::new());
        // The materials of a model may share a program.
        let mut done: Vec<(Arc<Program>, Arc<Program>)> = Vec::new();
        let materials = Arc::make_mut(&mut scene.graph).materials.iter_mut();
        for material in materials.filter(|material| material.name == Material::USER && !material.is_buffer) {
            tests = material.passes.iter().map(|pass| pass.state.depth_compare).collect();
            for (number, pass) in material.passes.iter_mut().enumerate() {
                let traced = match done.iter().find(|(own, _)| Arc::ptr_eq(own, &pass.program)) {
                    Some((_, traced)) => Arc::clone(traced),
                    None => {
                        with_deep_stack(|| traced(&pass.program, (number, programs), alteration, recorded, &mut log))?
                    }
                };
                done.push((std::mem::replace(&mut pass.program, Arc::clone(&traced)), traced));
            }
        }
        if done.is_empty() {
            return Err(Diagnostic::error("no shader or effect is open, so there is nothing to trace"));
        }
        Ok(Self { renderer: renderer.with_storage(&log.buffer), scene, log, tests })
    }

    pub fn shares_device(&self, renderer: &Renderer) -> bool {
        self.renderer.gpu().device == renderer.gpu().device
    }

    /// Takes all but the graph from a later state of its scene.
    pub fn take_values(&mut self, scene: Scene) {
        self.scene = Scene { graph: Arc::clone(&self.scene.graph), ..scene };
    }

    /// One trace for each pass that covers the centre of `pixel`, which is counted from the top left.
    pub fn pixel(&mut self, view: &View, pixel: UVec2) -> Result<Vec<Trace>> {
        if pixel.cmpge(view.size).any() {
            let message =
                format!("pixel {},{} is outside the picture of {}x{}", pixel.x, pixel.y, view.size.x, view.size.y);
            return Err(Diagnostic::error(message).help("pixels count from 0,0 at the top left; --size sets the size"));
        }
        let (runs, mut traces) = (self.draw(view, Some(pixel), None)?, Vec::new());
        for (pass, test) in self.tests.clone().into_iter().enumerate() {
            let Some(run) = visible(runs.iter().filter(|run| run.pass == pass), test) else { continue };
            let mut trace = Trace {
                pass,
                depth: run.depth,
                steps: run.steps.clone(),
                is_truncated: run.is_truncated,
                ..Trace::default()
            };
            if let Some(tag @ [index, ..]) = run.vertex {
                // Each instance has a vertex of that index.
                let vertices = self.draw(view, None, Some(index))?;
                let vertex = vertices.into_iter().find(|vertex| vertex.pass == pass && vertex.vertex == Some(tag));
                (trace.vertex, trace.vertex_steps) = (Some(index), vertex.map_or(Vec::new(), |vertex| vertex.steps));
            }
            traces.push(trace);
        }
        Ok(traces)
    }

    /// The steps of a pass's vertex stage for one vertex, of the first instance that has it.
    fn vertex(&mut self, view: &View, pass: usize, index: u32) -> Result<Vec<Step>> {
        let runs = self.draw(view, None, Some(index))?;
        Ok(runs.into_iter().find(|run| run.pass == pass).map_or(Vec::new(), |run| run.steps))
    }

    /// The corners of the first triangles that have the vertex `index`, in the meshes that the shader draws.
    fn corners_around(&self, index: u32) -> Vec<u32> {
        let graph = &self.scene.graph;
        let own = graph.instances.iter().filter(|it| graph.materials[it.material].name == Material::USER);
        let triangles = own.flat_map(|instance| instance.mesh.indices.chunks(3));
        triangles.filter(|corners| corners.contains(&index)).take(MAX_TRIANGLES).flatten().copied().collect()
    }

    fn picture(&mut self, view: &View) -> Result<RgbaImage> {
        self.log.start(None, None);
        let texture = self.renderer.draw(&self.scene, &View { samples: 1, ..*view })?;
        Readback::start(self.renderer.gpu(), &texture).finish_with_alpha()
    }

    fn draw(&mut self, view: &View, pixel: Option<UVec2>, vertex: Option<u32>) -> Result<Vec<Run>> {
        let mut frame = self.scene.frame(&View { samples: 1, ..*view }, None);
        // A shadow map has pixels too, so the steps before the main one run with nothing wanted.
        if frame.before.iter().any(|step| !step.phases.is_empty()) {
            self.log.start(None, None);
            self.renderer.run(&frame)?;
            frame.before.clear();
        }
        self.log.start(pixel, vertex);
        self.renderer.run(&frame)?;
        self.log.read()
    }
}

/// The fragment that a depth test leaves on top. One that was discarded counts only if all were.
fn visible<'a>(runs: impl Iterator<Item = &'a Run>, test: CompareFunction) -> Option<&'a Run> {
    let nearness = |run: &Run| match test {
        CompareFunction::Always => 0.0,
        CompareFunction::Greater | CompareFunction::GreaterEqual => run.depth,
        _ => -run.depth,
    };
    let is_kept = |run: &Run| run.steps.iter().all(|step| step.site.kind != Kind::Discard);
    runs.max_by(|a, b| is_kept(a).cmp(&is_kept(b)).then(nearness(a).total_cmp(&nearness(b))))
}

/// A binding of group 0 for the log.
fn free_binding(program: &Program) -> u32 {
    let taken = program.bindings.iter().filter(|binding| binding.group == 0);
    taken.map(|binding| binding.binding + 1).max().unwrap_or(0)
}

/// A stage of the pass numbered `pass`, drawn as `entry` is, once `change` has had the IR of its source.
fn rewritten(
    (stage, entry): (ShaderStage, &EntryPoint),
    (pass, programs): (usize, &[Translated]),
    Alteration { stride, stage: altered }: Alteration,
    change: impl FnOnce(&mut naga::Module, &SourceMap) -> Result<(), Failure>,
) -> Result<EntryPoint> {
    let stride = stride.filter(|_| stage == ShaderStage::Fragment && entry.info.reads_position);
    let failed = |(_, message)| Diagnostic::error(format!("this shader cannot be traced: {message}"));
    let drawn = |stages: &Stages| match stage {
        _ if let Some(entry) = altered(stages, stage)? => Ok(entry),
        ShaderStage::Vertex => Ok(stages.drawn_vertex(&|_, _| None)?.0),
        _ => stages.drawn_fragment(),
    };
    // Passes of the same code may still stand on different lines.
    let mut candidates = programs.get(pass).into_iter().chain(programs);
    let translated = candidates.find(|it| stride.is_some() || drawn(&it.stages).is_ok_and(|own| own == *entry));
    let (mut module, map) = SourceMap::of(entry, translated, stage).map_err(failed)?;
    if let Some(stride) = stride.filter(|_| translated.is_some()) {
        passes::scale_position(&mut module, 0, stride as f32);
    }
    change(&mut module, &map).map_err(failed)?;
    let own = wgsl::entry_point(&wgsl::text(&module).map_err(failed)?, &module.entry_points[0].name)?;
    match translated {
        Some(it) => drawn(&Stages { vertex: own.clone(), fragment: own, ..it.stages.clone() }),
        None => Ok(own),
    }
}

/// `program`, writing to `log`.
fn traced(
    program: &Program,
    pass: (usize, &[Translated]),
    alteration: Alteration,
    recorded: Recorded,
    log: &mut Log,
) -> Result<Arc<Program>> {
    let binding = free_binding(program);
    let free = stage_locations(program, ShaderStage::Vertex).iter().map(|it| it.number + 1).max().unwrap_or(0);
    let tag = Some(free).filter(|&free| log.takes_vertices() && free < MAX_LOCATIONS);
    let mut instrumented = |stage, entry| {
        rewritten((stage, entry), pass, alteration, |module, map| {
            instrument::instrument(module, map, (pass.0, binding, tag), recorded, &mut log.slots)
        })
    };
    let fragment = instrumented(ShaderStage::Fragment, &program.fragment)?;
    let (vertex, stages) = match tag {
        Some(_) => (instrumented(ShaderStage::Vertex, &program.vertex)?, ShaderStages::VERTEX_FRAGMENT),
        None => (program.vertex.clone(), ShaderStages::FRAGMENT),
    };
    let mut bindings = program.bindings.clone();
    bindings.push(Binding { group: 0, binding, stages, resource: Resource::Storage });
    Ok(Program::new(program.label.clone(), vertex, fragment, bindings).into())
}
