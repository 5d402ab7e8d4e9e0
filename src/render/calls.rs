//! A frame's draw calls as plain data, so that another back end can replay them.

use super::queue::Queues;
use super::uniforms::Uniforms;
use crate::scene::{Instance, Material, Pass, Scene, Tile, View};

/// One pass of one instance.
pub struct DrawCall<'a> {
    pub instance: &'a Instance,
    pub material: &'a Material,
    pub pass: &'a Pass,
    /// The pass's place in its material.
    pub index: usize,
    /// The bytes of each of the program's bindings; none for a texture or a sampler.
    pub blocks: Vec<Vec<u8>>,
}

/// The calls that draw a scene into its picture, in their order. They leave out shadow maps and post-processing.
pub fn draw_calls<'a>(scene: &'a Scene, view: &View) -> Vec<DrawCall<'a>> {
    let (frame, graph) = (scene.frame(view, Some(Tile { origin: glam::UVec2::ZERO, size: view.size })), &*scene.graph);
    let mut calls = Vec::new();
    for item in Queues::new(graph).sorted(&frame, &frame.main) {
        let material = graph.material_of(item.instance);
        let pass = &material.passes[item.pass];
        let block = |binding| {
            let mut uniforms = Uniforms::default();
            let slot = uniforms.reserve(graph, item, binding);
            uniforms.fill(&frame, &frame.main, slot.into_iter());
            uniforms.bytes().to_vec()
        };
        let blocks = (0..pass.program.bindings.len()).map(block).collect();
        calls.push(DrawCall { instance: &graph.instances[item.instance], material, pass, index: item.pass, blocks });
    }
    calls
}
