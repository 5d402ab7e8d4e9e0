//! What a track does to the vehicle on it: it lights it from its probes, and shows in its paint.

use std::fmt;
use std::sync::Arc;

use glam::camera::rh;
use glam::{Mat4, UVec2, Vec3};

use super::file::TrackFile;
use super::ground::Ground;
use super::materials::REFLECTED;
use super::probe::Harmonics;
use super::relight::Relighter;
use crate::bake::Quality;
use crate::params::Value;
use crate::scene::{Frame, FrameEffect, Load, SceneGraph, Step, StepCamera, Target, Texture};

/// The texture of a material that takes the track's reflection, and the target that holds it.
pub const SCENERY: &str = "scenery";
const SCENERY_SIDE: u32 = 128;
/// The game reflects what is within this many metres.
const REACH: f32 = 100.0;

pub struct VehicleLight {
    file: Arc<TrackFile>,
    ground: Arc<Ground>,
    relighter: Arc<Relighter>,
    node: usize,
    is_reflective: bool,
}

impl fmt::Debug for VehicleLight {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the light on node {}", self.node)
    }
}

impl VehicleLight {
    pub fn add_to_graph(
        graph: &mut SceneGraph,
        node: usize,
        file: &Arc<TrackFile>,
        ground: &Arc<Ground>,
        relighter: &Arc<Relighter>,
    ) {
        let mut is_reflective = false;
        for texture in graph.materials.iter_mut().filter_map(|material| material.textures.get_mut(SCENERY)) {
            (*texture, is_reflective) = (Texture::target(SCENERY), true);
        }
        let light =
            Self { file: file.clone(), ground: ground.clone(), relighter: relighter.clone(), node, is_reflective };
        // The track's own effect relights what this one's step draws.
        graph.effects.insert(0, Arc::new(light));
    }

    /// The blend of the probes at the corners of the collision polygon under `place`.
    fn probe(&self, frame: &Frame, place: Vec3) -> Option<Harmonics> {
        let contact = self.ground.contact(place)?;
        let relit =
            frame.scene.relight.and_then(|it| self.relighter.units(&[contact.unit], it, Quality::of(frame)).pop());
        let mut sum = Harmonics::default();
        for (index, weight) in contact.polygon.probes.map(usize::from).into_iter().zip(contact.weights.to_array()) {
            let stored = self.file.units[contact.unit].probes.get(index)?.coefficients;
            sum = sum.add_share(Harmonics::from_stored(relit.as_ref().map_or(stored, |it| it.probes[index])), weight);
        }
        Some(sum)
    }

    fn add_reflection(frame: &mut Frame, place: Vec3) {
        // The program projects for itself, from the view's origin. This box only culls.
        let view = Mat4::from_translation(-place - Vec3::Y);
        let camera =
            StepCamera::new(view, rh::proj::directx::orthographic(-REACH, REACH, -REACH, REACH, -REACH, REACH));
        let size = UVec2::splat(SCENERY_SIDE);
        let depth = Target::depth("scenery depth", size);
        frame.targets.extend([Target::color(SCENERY, size), depth]);
        let step = Step::over(SCENERY, camera);
        frame.before.push(Step { phases: vec![REFLECTED], depth: Some(depth.name), load: Load::Transparent, ..step });
    }
}

impl FrameEffect for VehicleLight {
    fn add_to(&self, frame: &mut Frame) {
        let graph = &frame.scene.graph;
        let place = graph.nodes[self.node].animator.transform(frame.inputs.time).w_axis.truncate();
        if self.is_reflective {
            Self::add_reflection(frame, place);
        }
        let Some(probe) = self.probe(frame, place) else { return };
        for (object, _) in frame.pose.objects.iter_mut().zip(&graph.instances).filter(|(_, it)| it.node.is_some()) {
            object.light = probe.as_light(object.light);
        }
        let [constant, y, z, x, xy, yz, zz, xz, xx_yy] = probe.0;
        frame.values.extend([
            ("probe_linear".into(), Value::from([x, y, z, constant])),
            ("probe_mixed".into(), [xy, yz, xz].into()),
            ("probe_squares".into(), [zz, xx_yy].into()),
            ("has_probe".into(), 1.0.into()),
        ]);
    }
}
