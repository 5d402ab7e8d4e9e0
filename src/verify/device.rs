//! Draws a translation on the device, and keeps what its [`Probe`] asks for.

use std::sync::Arc;

use glam::Vec4;

use super::Isolated;
use super::inputs::{Inputs, key, locations};
use super::output::{Drawn, Name, Output, Probe};
use crate::capture::Readback;
use crate::diag::Result;
use crate::render::Renderer;
use crate::scene::{EntryPoint, Frame, FrameEffect, Program, Target, View};
use crate::shader::{passes, rewritten};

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
        let (probe, programs, mut targets) = (self.probe.clone(), self.programs.clone(), Vec::new());
        let Inputs { attributes, varyings } = &probe.inputs;
        for (index, pass) in self.material_mut().passes.iter_mut().enumerate() {
            let Program { mut vertex, mut fragment, .. } = (*pass.program).clone();
            if let Some(stages) = programs.get(index).map(|program| &program.stages) {
                if !attributes.is_empty() {
                    vertex = stages
                        .drawn_vertex(&|name, given| Some(attributes.get(&key(name))?.code(given, "sl_position")))?
                        .0;
                }
                let colors = if probe.all_targets { locations(&stages.fragment, true) } else { Vec::new() };
                targets =
                    colors.iter().map(|color| color.number).filter(|&at| at as usize <= MORE_TARGETS.len()).collect();
                let count = targets.iter().max().map_or(1, |last| last + 1);
                if count > 1 && colors.iter().filter(|color| color.size == Some(4)).count() != count as usize {
                    fragment = rewritten(&stages.fragment, |module| passes::float_colors(module, count))?;
                }
            }
            if !varyings.is_empty() {
                let offset = |name: &str| varyings.get(&key(name))?.rows.first_chunk().copied();
                vertex = rewritten(&vertex, |module| passes::offset_varyings(module, offset))?;
            }
            if let Some(stride) = probe.stride.filter(|_| fragment.info.reads_position) {
                fragment = rewritten(&fragment, |module| passes::scale_position(module, 0, stride as f32))?;
            }
            let Program { label, bindings, .. } = &*pass.program;
            pass.program = Arc::new(Program::new(label.clone(), vertex, fragment, bindings.clone()));
        }
        self.probe.targets = targets;
        Ok(())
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
