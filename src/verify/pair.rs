//! The two sides of one trial.

use std::sync::Arc;

use glam::UVec2;

use super::inputs::Inputs;
use super::{Isolated, Probe, Subject, Trial, port, uniforms};
use crate::asset::{MaterialOverride, SceneContents, Switch};
use crate::diag::{Report, Result};
use crate::options::StageKind;
use crate::params::{Assignment, Value};
use crate::render::Renderer;
use crate::scene::{Pass, RenderState, Sampler, Scene, View};
use crate::trace::{Alteration, Reach, Recorded, Tracer};

/// Takes a trial's 128x96 pixels across 1920x1440.
const STRIDE: u32 = 15;

#[derive(Clone)]
pub struct Pair {
    pub trial: Trial,
    /// Drawn by its reference, if it has one.
    pub original: Isolated,
    /// Drawn by the device: the same shader, or its port.
    pub translation: Isolated,
    pub has_port: bool,
    pub view: View,
    /// The definitions that the trial adds.
    pub switches: Vec<String>,
    /// The macros of the permutation that it is a trial of.
    pub defines: Vec<String>,
    /// The value that it holds, to reach a condition.
    pub held: Option<Assignment>,
    /// The inputs that it cannot vary by themselves.
    pub unvaried: Vec<String>,
}

impl Pair {
    /// The trial may change `switches`. `blank` gives the light.
    pub(super) fn new(
        subject: &Subject,
        port: Option<&Subject>,
        switches: &[Switch],
        trial: Trial,
        blank: &Scene,
        report: &mut Report,
    ) -> Result<Self> {
        // Not every choice of switches is valid, so the later ones give way until one is.
        let mut switches = trial.switches(switches);
        let (compiled, ported) = loop {
            match subject.load_with(port, &switches, &mut Report::default()) {
                Err(_) if !switches.is_empty() => switches.truncate(switches.len() * 3 / 4),
                loaded => break loaded?,
            }
        };
        // On a quad, normals and depths are the same everywhere. A port's vertex stage may serve only a quad, though.
        let is_flat =
            compiled.is_flat() && subject.setup.scene.shape.is_none() && (port.is_some() || trial.number % 8 != 7);
        let kind = if is_flat { StageKind::Quad } else { StageKind::Studio };
        let bound = subject.textures(&*compiled, trial, trial.is_varied() || port.is_some())?;
        let contents = SceneContents { material: Some(compiled), bound, ..SceneContents::default() };
        let mut original = subject.staged(&contents, kind, trial, blank)?;
        subject.vary(&mut original, trial);

        let size = subject.setup.capture.size.map_or(trial.size(), |size| size.0);
        let (aspect, time) = (size.x as f32 / size.y as f32, subject.setup.scene.time.unwrap_or(trial.time()));
        let camera = original.scene.shot(None, aspect)?.rig.camera(&original.scene, time, aspect);
        let view =
            View { camera: camera.orbited(camera.target, trial.orbit()), time, size, samples: 1, is_draft: false };

        let is_large = trial.is_large() && subject.setup.capture.size.is_none() && reads_position(&original);
        if is_large {
            original.enlarge(STRIDE);
        }
        let mut translation = original.clone();
        if let Some((port, compiled)) = port.zip(ported) {
            let names = compiled.texture_names();
            let bound = port::textures(&contents.bound, &names, report);
            let (stated, own_stated) =
                (contents.material.as_deref().map(wrapped).unwrap_or_default(), wrapped(&*compiled));
            translation = subject.staged(
                &SceneContents { material: Some(compiled), bound, ..SceneContents::default() },
                kind,
                trial,
                blank,
            )?;
            if is_large {
                translation.enlarge(STRIDE);
            }
            for (name, (theirs, texture)) in port::paired(&original.material().textures, &names, &mut Report::default())
            {
                // Where both sides say how a texture wraps, that is part of what is compared.
                let keeps_wrap = stated.contains(theirs) && own_stated.contains(name);
                translation.material_mut().textures.entry(name.clone()).and_modify(|own| {
                    let wrap = if keeps_wrap { own.sampler.wrap } else { texture.sampler.wrap };
                    own.sampler = Sampler { wrap, ..texture.sampler };
                });
            }
            port::match_uniforms(&original, &mut translation, &view, report);
            match (has_states(subject), has_states(port)) {
                (_, false) => copy_states(&original, &mut translation),
                (false, true) => copy_states(&translation, &mut original),
                _ => {}
            }
        }
        let passes = original.material().passes.len();
        let is_bare = trial.is_bare() && passes > 0 && passes == translation.material().passes.len();
        if is_bare {
            [&mut original, &mut translation]
                .into_iter()
                .for_each(|side| strip(side, trial.number as usize / 2 % passes));
        }
        // An input that a preview leaves at zero may be why an earlier attempt proved nothing.
        let (inputs, unvaried) =
            if is_bare || trial.attempt > 0 { Inputs::between(&original, &translation) } else { Default::default() };
        let mut pair = Self {
            trial,
            original,
            translation,
            has_port: port.is_some(),
            view,
            switches,
            defines: Vec::new(),
            held: None,
            unvaried,
        };
        let floats = pair.passes().all(|pass| pass.state.blend.is_none());
        let all_targets = floats && pair.passes().count() == 2;
        // Where a flat shader's quad lies in depth is the host's choice.
        let depth = is_bare
            && (!is_flat
                || pair.original.is_lone_vertex() && port.is_none()
                || pair.passes().any(|pass| pass.program.info.writes_depth));
        for side in pair.sides() {
            side.probe = Probe { floats, all_targets, depth, inputs: inputs.clone(), ..side.probe.clone() };
            side.apply_probe()?;
        }
        Ok(pair)
    }

    fn sides(&mut self) -> [&mut Isolated; 2] {
        [&mut self.original, &mut self.translation]
    }

    fn passes(&self) -> impl Iterator<Item = &Pass> {
        self.original.material().passes.iter().chain(&self.translation.material().passes)
    }

    /// The size that the shader is told of.
    pub fn size(&self) -> UVec2 {
        self.view.size * self.original.probe.stride.unwrap_or(1)
    }

    /// With the original moved to the port's pixel centres, if only one side has those of Direct3D 9.
    pub(super) fn aligned(&self) -> Option<Self> {
        let [original, port] = [&self.original, &self.translation];
        let is_mixed = original.is_d3d9() != port.is_d3d9() && (original.is_off_centre() || port.is_off_centre());
        is_mixed.then(|| Self { original: Isolated { has_other_centres: true, ..original.clone() }, ..self.clone() })
    }

    /// As the device draws both sides at the same pixel centres, if only one side has those of Direct3D 9.
    pub fn centred(&self) -> Option<Self> {
        let mut pair = self.aligned().map(|_| self.clone())?;
        for side in pair.sides() {
            let programs = Arc::clone(&side.programs);
            for (pass, program) in side.material_mut().passes.iter_mut().zip(&*programs) {
                // The preview scales its half pixel by this.
                uniforms::of(program).get("sl.sl_crop").into_iter().for_each(|crop| crop.give(pass, &[0.0; 4]));
            }
        }
        Some(pair)
    }

    /// With each value of the material that is zero moved a little, if any is.
    pub(super) fn without_zeros(&self) -> Option<Self> {
        let mut pair = self.clone();
        for value in pair.original.scene.values.values_mut() {
            let numbers = match value {
                Value::Float(number) => std::slice::from_mut(number),
                Value::Floats(numbers) => numbers,
                _ => continue,
            };
            numbers.iter_mut().filter(|number| **number == 0.0).for_each(|number| *number = 1.0 / 64.0);
        }
        if pair.original.scene.values == self.original.scene.values {
            return None;
        }
        port::match_uniforms(&pair.original, &mut pair.translation, &self.view, &mut Report::default());
        Some(pair)
    }

    pub(super) fn without_blending(&self) -> Self {
        let mut pair = self.clone();
        for side in pair.sides() {
            side.material_mut().passes.iter_mut().for_each(|pass| pass.state.blend = None);
            side.probe.floats = true;
        }
        pair
    }

    pub(super) fn has_mipmaps(&self) -> bool {
        self.original.material().textures.values().any(|texture| texture.sampler.mipmaps.is_some())
    }

    pub(super) fn without_mipmaps(&self) -> Self {
        let mut pair = self.clone();
        for side in pair.sides() {
            side.change_samplers(|own| Sampler { mipmaps: None, minify: own.magnify, ..own });
        }
        pair
    }
}

impl Isolated {
    /// Fails if a loop does not end. A reference would not notice, so this comes before one draws.
    pub fn check_loops(&self, renderer: &mut Renderer, view: &View) -> Result<()> {
        self.scene.graph.material_with_loops().map_or(Ok(()), |_| renderer.draw(&self.scene, view).map(drop))
    }

    pub fn tracer(&self, renderer: &Renderer, recorded: Recorded) -> Result<Tracer> {
        let stage = &|stages: &_, stage| self.probe.stage(stages, stage);
        let alteration = Alteration { stride: self.probe.stride, stage };
        Tracer::altered(renderer, &self.scene, &self.programs, alteration, recorded)
    }

    /// Adds the branches that it runs to `reach`, as [`Reach::draw`] does.
    pub(super) fn reach(&self, reach: &mut Reach, view: &View, only_for_new_code: bool) -> Result<bool> {
        let stage = &|stages: &_, stage| self.probe.stage(stages, stage);
        let alteration = Alteration { stride: self.probe.stride, stage };
        reach.draw((&self.scene, &self.programs), alteration, view, only_for_new_code)
    }

    /// The same things, drawn with the material of `port` and given this one's uniforms and textures.
    pub fn ported(&self, port: &Self, view: &View) -> Self {
        let (mut ported, mut report) = (Self { programs: port.programs.clone(), ..self.clone() }, Report::default());
        if self.scene.graph.instances.is_empty() || port.scene.graph.instances.is_empty() {
            return port.clone();
        }
        let mut material = port.material().clone();
        let names: Vec<_> = material.textures.keys().cloned().collect();
        material.textures.extend(port::textures(&self.material().textures, &names, &mut report));
        let stage = Arc::make_mut(&mut ported.scene.graph);
        let index = stage.add_material(material);
        stage.instances.iter_mut().for_each(|instance| instance.material = index);
        ported.scene.values = port.scene.values.clone();
        port::match_uniforms(self, &mut ported, view, &mut report);
        ported
    }
}

fn reads_position(side: &Isolated) -> bool {
    side.material().passes.iter().any(|pass| pass.program.fragment.info.reads_position)
}

/// The textures whose samplers the source describes.
fn wrapped(compiled: &dyn MaterialOverride) -> Vec<String> {
    let slots = compiled.shader().into_iter().flat_map(|shader| &shader.slots);
    slots.filter(|slot| slot.sampler.is_some()).map(|slot| slot.name.clone()).collect()
}

/// Whether its language can say how a pass blends and culls.
fn has_states(subject: &Subject) -> bool {
    subject.source().is_some_and(|source| source.has_states(&subject.setup.compile))
}

fn copy_states(from: &Isolated, to: &mut Isolated) {
    for (to, from) in to.material_mut().passes.iter_mut().zip(&from.material().passes) {
        (to.state, to.blend_constant) = (from.state, from.blend_constant);
    }
}

/// Keeps one pass, with no state that could hide what it writes.
fn strip(side: &mut Isolated, kept: usize) {
    side.programs = side.programs.get(kept).cloned().into_iter().collect();
    let material = side.material_mut();
    let mut pass = material.passes.swap_remove(kept);
    let (RenderState { front_face, provoking_vertex, .. }, depth_compare) = (pass.state, wgpu::CompareFunction::Always);
    pass.state = RenderState { cull: None, front_face, depth_compare, provoking_vertex, ..RenderState::OPAQUE };
    material.passes = vec![pass];
}
