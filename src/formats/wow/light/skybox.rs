//! A model that stands round the eye, in place of the sky or over it.

use std::path::PathBuf;

use super::tables::Tables;
use crate::asset::{InputFile, Model};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::formats::wow::{M2, game_path};
use crate::options::ModelRequest;
use crate::scene::{Frame, Instance, Phase, RenderState, SceneGraph, Step};

/// Fields of a skybox, and its flags.
const PATH: usize = 1;
const FLAGS: usize = 2;
const SPANS_DAY: u32 = 1;
const KEEPS_DOME: u32 = 2;

/// One for the stored skybox, and one for an edited choice.
pub const PHASES: [Phase; 2] = [Phase::Named("skybox"), Phase::Named("other skybox")];

#[derive(Debug)]
pub struct Skybox {
    pub id: u32,
    model: Model,
    phase: Phase,
    /// Of all its vertices, from the eye.
    pub radius: f32,
    pub keeps_dome: bool,
    /// Whether its clip plays once in a day.
    spans_day: bool,
}

/// The game path of a skybox's model, and its flags.
pub fn entry(tables: &Tables, id: u32) -> Result<(String, u32)> {
    let found = tables.skyboxes.as_ref().and_then(|table| Some((table.row(id)?, table.fields)));
    let (row, fields) = found.ok_or_else(|| {
        let lack = if tables.skyboxes.is_some() { "has no such row" } else { "is not beside it, nor on -I" };
        Diagnostic::error(format!("the skybox is {id}, but LightSkybox.dbc {lack}")).in_file(&tables.params.path)
    })?;
    Ok((row.text(PATH)?, if fields > FLAGS { row.u32(FLAGS) } else { 0 }))
}

impl Skybox {
    pub fn load(
        files: &Files,
        tables: &Tables,
        (id, phase): (u32, Phase),
        roots: &[PathBuf],
        report: &mut Report,
    ) -> Result<Self> {
        let ((name, flags), from) = (entry(tables, id)?, &tables.lights.path);
        let roots = [roots, &files.roots_of(from)].concat();
        let path = game_path::find(files, from, &roots, &name, &["m2"]).ok_or_else(|| {
            Diagnostic::error(format!("the skybox {name} is not under a folder above this table, nor on -I"))
                .in_file(from)
        })?;
        let input = InputFile { bytes: files.read(&path)?, path, format: &M2 };
        let model = input.model(files, &ModelRequest { roots, ..ModelRequest::default() }, report)?.play(None)?;
        let radius = model.points().map(|point| point.length()).fold(1e-3, f32::max);
        Ok(Self { id, model, phase, radius, keeps_dome: flags & KEEPS_DOME != 0, spans_day: flags & SPANS_DAY != 0 })
    }

    /// Its batches are drawn in their own order, with no depth.
    pub fn add_to(&self, graph: &mut SceneGraph) -> Result<()> {
        let first = graph.materials.len();
        for surface in &self.model.surfaces {
            let mut material = surface.material(false)?;
            for pass in &mut material.passes {
                (pass.phase, pass.state) = (Some(self.phase), RenderState { depth_write: false, ..pass.state });
            }
            graph.add_material(material);
        }
        graph.instances.extend(self.model.parts.iter().map(|part| Instance {
            transform: part.transform,
            bounds: None,
            motion: part.motion.clone().filter(|motion| motion.clip.is_some()),
            ..Instance::new(part.mesh.clone(), first + part.surface, None)
        }));
        Ok(())
    }

    /// Has `step` draw it, with no fog.
    pub fn add_to_step(&self, step: &mut Step, frame: &mut Frame, hour: f32) {
        let graph = &frame.scene.graph;
        let is_own = |&index: &usize| graph.material_of(index).phases().next() == Some(self.phase);
        let seconds = self.model.playback.playing().filter(|_| self.spans_day).map(|(_, seconds)| seconds);
        let of_day = seconds.map(|seconds| frame.scene.evaluate(seconds * hour / 24.0));
        for index in (0..graph.instances.len()).filter(is_own) {
            if let Some(pose) = &of_day {
                frame.pose.objects[index] = pose.objects[index];
                let material = graph.instances[index].material;
                if let Some(factors) = pose.factors.get(&material) {
                    frame.is_hidden[index] = factors.is_none();
                    frame.pose.factors.insert(material, factors.clone());
                }
                frame.pose.deformed.extend(pose.deformed.get(&index).map(|mesh| (index, mesh.clone())));
            }
            (frame.pose.objects[index].fog_strength, frame.pose.bounds[index]) = (0.0, None);
        }
        step.add(self.phase, true);
    }
}
