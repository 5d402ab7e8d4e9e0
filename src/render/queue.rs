//! Which passes of which instances a step draws, and in which order.

use std::collections::HashMap;

use crate::scene::{Drawn, Frame, Phase, SceneGraph, Step};

/// One pass of one instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub instance: usize,
    pub pass: usize,
}

/// A graph's items by phase, in the order of the instances and of their passes.
pub struct Queues(HashMap<Phase, Vec<Item>>);

impl Queues {
    pub fn new(graph: &SceneGraph) -> Self {
        let mut queues = HashMap::<_, Vec<_>>::new();
        for instance in 0..graph.instances.len() {
            for (pass, phase) in graph.material_of(instance).phases().enumerate() {
                queues.entry(phase).or_default().push(Item { instance, pass });
            }
        }
        Self(queues)
    }

    pub fn of(&self, phase: Phase) -> &[Item] {
        self.0.get(&phase).map_or(&[], Vec::as_slice)
    }

    /// What `step` draws, after frustum culling and sorting. The sorts are stable, so passes keep their order.
    pub fn sorted(&self, frame: &Frame, step: &Step) -> Vec<Item> {
        let (graph, bounds, view_projection) =
            (&frame.scene.graph, &frame.pose.bounds, frame.culling_camera(step).view_projection());
        let is_drawn = |item: &Item| {
            let is_left_out = frame.is_hidden[item.instance] || !step.drawn.includes(&graph.instances[item.instance]);
            !is_left_out && bounds[item.instance].is_none_or(|bounds| bounds.visible(view_projection))
        };
        // Front-to-back order reduces overdraw. Objects that surround the camera have no useful distance, so they go
        // first, by layer. Those that look small hide little, so they go last, by material, which saves changes of state.
        // Distances are positive, so their bits sort like the floats.
        let opaque_order = |item: &Item| {
            let bounds = bounds[item.instance]?;
            let distance = bounds.distance(frame.inputs.eye);
            let is_around = graph.instances[item.instance].node.is_some() || distance < 0.1 * bounds.size().length();
            let layer = if is_around { graph.material_of(item.instance).layer } else { u8::MAX };
            let is_small = !is_around && bounds.size().length() < 0.05 * distance;
            Some((layer, is_small.then_some(graph.instances[item.instance].material), distance.to_bits()))
        };
        let view_z = |item: &Item| {
            bounds[item.instance].map_or(0.0, |bounds| step.camera.view.transform_point3(bounds.center()).z)
        };
        let mut items = Vec::new();
        for &phase in &step.phases {
            let start = items.len();
            items.extend(self.of(phase).iter().copied().filter(is_drawn));
            match phase {
                Phase::Opaque if step.drawn != Drawn::Static => items[start..].sort_by_cached_key(opaque_order),
                Phase::Transmissive | Phase::Transparent => {
                    items[start..].sort_by(|a, b| view_z(a).total_cmp(&view_z(b)))
                }
                Phase::Listed => {
                    // An instance that was blanked has no passes.
                    let is_there = |item: &Item| item.pass < graph.material_of(item.instance).passes.len();
                    items.extend(step.list.iter().map(|&(instance, pass)| Item { instance, pass }).filter(is_there))
                }
                Phase::Opaque | Phase::Named(_) => {}
            }
        }
        items
    }
}
