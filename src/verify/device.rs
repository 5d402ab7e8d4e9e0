//! Draws a translation on the device, and keeps what its [`Probe`] asks for.

use std::sync::Arc;

use glam::Vec4;
use naga::ShaderStage;

use super::Isolated;
use super::inputs::{Inputs, key, locations};
use super::output::{Drawn, Name, Output, Probe};
use crate::capture::Readback;
use crate::diag::Result;
use crate::render::Renderer;
use crate::scene::{EntryPoint, Frame, FrameEffect, Program, Target, View};
use crate::shader::{Stages, passes, rewritten};

const MORE_TARGETS: [&str; 7] = ["color 1", "color 2", "color 3", "color 4", "color 5", "color 6", "color 7"];

/// The locations that a fragment stage writes.
pub fn color_targets(entry: &EntryPoint) -> Vec<u32> {
    locations(entry, true).iter().map(|color| color.number).collect()
}

/// Has the uniforms say that the picture is larger.
#[derive(Debug)]
struct Stride(u32);

impl FrameEffect for Stride {
    fn add_to(&self, frame: &mut Frame) {
        frame.inputs.size *= self.0 as f32;
    }
}

impl Isolated {
    /// Draws only every `stride`th pixel of a picture that is so much larger. With an odd one, the centres stay centres.
    pub(super) fn enlarge(&mut self, stride: u32) {
        self.probe.stride = Some(stride);
        Arc::make_mut(&mut self.scene.graph).effects.push(Arc::new(Stride(stride)));
    }

    /// Rewrites the stages that the device runs, to do what the probe asks.
    pub(super) fn apply_probe(&mut self) -> Result<()> {
        let programs = self.programs.clone();
        if let ([only], true) = (&*programs, self.probe.all_targets) {
            self.probe.targets = color_targets(&only.stages.fragment);
            self.probe.targets.retain(|&target| target as usize <= MORE_TARGETS.len());
        }
        let probe = self.probe.clone();
        for (index, pass) in self.material_mut().passes.iter_mut().enumerate() {
            let Program { label, mut vertex, mut fragment, bindings, .. } = (*pass.program).clone();
            if let Some(stages) = programs.get(index).map(|program| &program.stages) {
                vertex = probe.stage(stages, ShaderStage::Vertex)?.unwrap_or(vertex);
                fragment = probe.stage(stages, ShaderStage::Fragment)?.unwrap_or(fragment);
            }
            if let Some(stride) = probe.stride.filter(|_| fragment.info.reads_position) {
                fragment = rewritten(&fragment, |module| passes::scale_position(module, 0, stride as f32))?;
            }
            pass.program = Arc::new(Program::new(label, vertex, fragment, bindings));
        }
        Ok(())
    }
}

impl Probe {
    /// A stage with its inputs varied or its colours widened, if it is not drawn as a preview draws it.
    pub fn stage(&self, stages: &Stages, stage: ShaderStage) -> Result<Option<EntryPoint>> {
        if stage == ShaderStage::Fragment {
            let count = self.targets.iter().max().map_or(1, |last| last + 1);
            let is_wide =
                || locations(&stages.fragment, true).iter().filter(|it| it.size == Some(4)).count() == count as usize;
            let widen = || rewritten(&stages.fragment, |module| passes::float_colors(module, count));
            return (count > 1 && !is_wide()).then(widen).transpose();
        }
        let Inputs { attributes, varyings } = &self.inputs;
        if attributes.is_empty() && varyings.is_empty() {
            return Ok(None);
        }
        let substitute = |name: &str, given: &str| Some(attributes.get(&key(name))?.code(given, "sl_position"));
        let (vertex, _) = stages.drawn_vertex(&substitute)?;
        if varyings.is_empty() {
            return Ok(Some(vertex));
        }
        // A stand-in's outputs need not have the names of the inputs that they feed.
        let (outputs, inputs) = (locations(&vertex, true), locations(&stages.fragment, false));
        let fed = |name: &str| {
            let output = outputs.iter().find(|output| output.name == name)?;
            varyings.get(&key(&inputs.iter().find(|input| input.number == output.number)?.name))
        };
        let offset = |name: &str| varyings.get(&key(name)).or_else(|| fed(name))?.rows.first_chunk().copied();
        rewritten(&vertex, |module| passes::offset_varyings(module, offset)).map(Some)
    }
}

pub fn draw(renderer: &mut Renderer, shown: &Isolated, view: &View) -> Result<Drawn> {
    let Probe { floats, depth, .. } = shown.probe;
    let written: Vec<_> = shown.probe.targets.iter().copied().filter(|&target| target > 0).collect();

    let mut frame = shown.scene.frame(view, None);
    let format = if floats { wgpu::TextureFormat::Rgba32Float } else { Target::COLOR_FORMAT };
    let picture = Target { format, ..Target::color(Target::PICTURE, view.size) };
    frame.targets.retain(|target| target.name != picture.name);
    frame.targets.push(picture);
    frame.main.more_colors = &MORE_TARGETS[..written.iter().copied().max().unwrap_or(0) as usize];
    frame.targets.extend(frame.main.more_colors.iter().map(|&name| Target { name, ..picture }));
    renderer.run(&frame)?;

    let read = |name| Readback::start(renderer.gpu(), &renderer.target(name)?).finish_as_stored();
    let floats_of = |bytes: Vec<u8>| Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)));
    let mut outputs = Vec::new();
    for target in [0].into_iter().chain(written) {
        let bytes = read(target.checked_sub(1).map_or(picture.name, |more| MORE_TARGETS[more as usize]))?;
        outputs.push(if floats {
            let values = floats_of(bytes).chunks_exact(4).map(Vec4::from_slice).collect();
            Output { name: Name::Color(target), size: view.size, values }
        } else {
            Output::from_bytes(Name::Color(target), view.size, &bytes)
        });
    }
    if let Some(name) = frame.main.depth.filter(|_| depth) {
        outputs.push(Output::from_depths(view.size, floats_of(read(name)?)));
    }
    Ok(Drawn { outputs, by: "Slicelight's own device".into() })
}
