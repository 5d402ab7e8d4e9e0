//! The two sides of one trial.

use crate::asset::Switch;
use std::sync::Arc;

use glam::UVec2;

use super::{Isolated, Subject, Trial, port};
use crate::asset::{MaterialOverride, SceneContents};
use crate::diag::{Report, Result};
use crate::options::StageKind;
use crate::render::Renderer;
use crate::scene::{RenderState, Sampler, Scene, View};

/// Small enough for an interpreter, and not square.
const SIZE: UVec2 = UVec2::new(128, 96);

#[derive(Clone)]
pub struct Pair {
    pub trial: Trial,
    /// Drawn by its reference, if it has one.
    pub original: Isolated,
    /// Drawn by the device: the same shader, or its port.
    pub translation: Isolated,
    pub view: View,
    /// The definitions that the trial adds.
    pub switches: Vec<String>,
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

        let size = subject.setup.capture.size.map_or(SIZE, |size| size.0);
        let (aspect, time) = (size.x as f32 / size.y as f32, subject.setup.scene.time.unwrap_or(trial.time()));
        let camera = original.scene.shot(None, aspect)?.rig.camera(&original.scene, time, aspect);
        let view = View { camera: camera.orbited(trial.orbit()), time, size, samples: 1 };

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
                (true, false) => copy_states(&original, &mut translation),
                (false, true) => copy_states(&translation, &mut original),
                _ => {}
            }
        }
        let passes = original.material().passes.len();
        if trial.is_bare() && passes > 0 && passes == translation.material().passes.len() {
            [&mut original, &mut translation]
                .into_iter()
                .for_each(|side| strip(side, trial.number as usize / 2 % passes));
        }
        Ok(Self { trial, original, translation, view, switches })
    }

    /// With the original moved to the port's pixel centres, if only one side has those of Direct3D 9.
    pub(super) fn aligned(&self) -> Option<Self> {
        let [original, port] = [&self.original, &self.translation];
        let is_mixed = original.is_d3d9() != port.is_d3d9() && (original.is_off_centre() || port.is_off_centre());
        is_mixed.then(|| Self { original: Isolated { has_other_centres: true, ..original.clone() }, ..self.clone() })
    }

    pub(super) fn without_mipmaps(&self) -> Self {
        let mut pair = self.clone();
        for side in [&mut pair.original, &mut pair.translation] {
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
    let (front_face, depth_compare) = (pass.state.front_face, wgpu::CompareFunction::Always);
    pass.state = RenderState { cull: None, front_face, depth_compare, ..RenderState::OPAQUE };
    material.passes = vec![pass];
}
