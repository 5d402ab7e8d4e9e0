//! What the device would be asked to draw, as plain data, so that something else can draw it too.

use super::frame::Frame;
use super::uniforms::{Uniforms, Use};
use crate::model::{Instance, Material, Pass, Scene, View};

/// One pass of one instance.
pub struct Call<'a> {
    pub instance: &'a Instance,
    pub material: &'a Material,
    pub pass: &'a Pass,
    /// The pass's place in its material.
    pub index: usize,
    /// The bytes of each of the program's bindings; none for a texture or a sampler.
    pub blocks: Vec<Vec<u8>>,
}

/// The calls that draw a scene's solid things, in their order. The sky and the effects are left out.
pub fn calls<'a>(scene: &'a Scene, view: &View) -> Vec<Call<'a>> {
    let (frame, stage) = (Frame::new(scene, view), &*scene.stage);
    let inputs = frame.cropped(glam::vec4(1.0, 1.0, 0.0, 0.0));
    let mut calls = Vec::new();
    for number in [frame.opaque(&inputs, true), frame.transparent(&inputs)].concat() {
        let instance = &stage.instances[number];
        let material = &stage.materials[instance.material];
        for (index, pass) in material.passes.iter().enumerate() {
            let block = |binding| {
                let mut uniforms = Uniforms::default();
                let slot = uniforms.reserve(stage, Use { instance: number, pass: index, binding });
                uniforms.fill(&frame, &inputs, slot.into_iter()).to_vec()
            };
            let blocks = (0..pass.program.bindings.len()).map(block).collect();
            calls.push(Call { instance, material, pass, index, blocks });
        }
    }
    calls
}
