//! Fog that belongs to a place, such as a building's rooms. It is mixed over the environment's while the camera is there.

use std::fmt::Debug;
use std::sync::Arc;

use glam::{Mat4, Vec3, vec2};

use super::{FogCurve, Frame};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinearFog {
    pub color: Vec3,
    pub start: f32,
    pub end: f32,
}

pub trait LocalFog: Debug + Send + Sync {
    /// The fog for a camera at `eye`, and its share from 0 to 1. `None` where the environment's holds.
    fn at(&self, eye: Vec3) -> Option<(LinearFog, f32)>;
}

#[derive(Clone, Debug)]
pub struct PlacedFog {
    pub fog: Arc<dyn LocalFog>,
    /// From the fog's own space. It does not scale.
    pub transform: Mat4,
}

pub(super) fn add_to(frame: &mut Frame) {
    let (graph, inputs) = (&frame.scene.graph, &mut frame.inputs);
    let at_eye = |it: &PlacedFog| it.fog.at(it.transform.inverse().transform_point3(inputs.eye));
    let Some((local, share)) = graph.local_fogs.iter().find_map(at_eye) else { return };
    let (outer, mut range, mut color, mut strength) =
        (inputs.lighting.fog, vec2(local.start, local.end), local.color, share);
    // Where the environment has no fog, the local one fades in.
    if outer.strength > 0.0 {
        range = inputs.fog_range(outer.strength).lerp(range, share);
        (color, strength) = (outer.color.lerp(color, share), 1.0);
    }
    let (fog, range) = (&mut inputs.lighting.fog, range * inputs.fog_scale);
    (fog.curve, fog.color, fog.strength) = (FogCurve::Linear { start: range.x, end: range.y }, color, strength);
    frame.pose.objects.iter_mut().for_each(|object| object.fog_strength = strength);
}
