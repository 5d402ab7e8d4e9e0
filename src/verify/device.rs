//! Draws a translation on the device, and keeps what its [`Probe`] asks for.

use std::sync::Arc;

use glam::Vec4;
use naga::Binding;

use super::Isolated;
use super::output::{Drawn, Name, Output, Probe};
use crate::capture::Readback;
use crate::diag::Result;
use crate::render::Renderer;
use crate::scene::{EntryPoint, Frame, FrameEffect, Target, View};
use crate::shader::{ends, passes, rewritten};

const MORE_TARGETS: [&str; 7] = ["color 1", "color 2", "color 3", "color 4", "color 5", "color 6", "color 7"];

/// The locations that a fragment stage writes.
pub fn color_targets(entry: &EntryPoint) -> Vec<u32> {
    let module = entry.module();
    let location = |(.., binding): (_, _, &Option<Binding>)| match binding {
        Some(Binding::Location { location, .. }) => Some(*location),
        _ => None,
    };
    ends(&module, &module.entry_points[entry.index], true).into_iter().filter_map(location).collect()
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
    pub(super) fn enlarge(&mut self, stride: u32) -> Result<()> {
        self.probe.stride = Some(stride);
        Arc::make_mut(&mut self.scene.graph).effects.push(Arc::new(Stride(stride)));
        for pass in self.material_mut().passes.iter_mut().filter(|pass| pass.program.fragment.info.reads_position) {
            let program = Arc::make_mut(&mut pass.program);
            program.fragment = rewritten(&program.fragment, |module| passes::scale_position(module, 0, stride as f32))?;
        }
        Ok(())
    }
}

pub fn draw(renderer: &mut Renderer, shown: &Isolated, view: &View) -> Result<Drawn> {
    let Probe { floats, all_targets, depth, .. } = shown.probe;
    let mut written = match &shown.material().passes[..] {
        [only] if all_targets => color_targets(&only.program.fragment),
        _ => Vec::new(),
    };
    written.retain(|target| (1..=MORE_TARGETS.len() as u32).contains(target));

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
