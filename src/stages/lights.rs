//! Gives physically based programs the punctual lights of the models on a stage.

use std::sync::Arc;

use glam::Mat4;

use crate::asset::{Attachment, MAX_LIGHTS, Model};
use crate::params::Value;
use crate::scene::animation::Poses;
use crate::scene::{Frame, FrameEffect, PunctualLight, SceneGraph};

/// Each with the node that carries it.
#[derive(Debug, Default)]
pub struct Lights(Vec<(PunctualLight, Attachment, Option<usize>)>);

impl Lights {
    /// How many of the lights of `models` a stage draws.
    pub fn count<'a>(models: impl IntoIterator<Item = &'a Model>) -> usize {
        models.into_iter().map(|model| model.lights.len()).sum::<usize>().min(MAX_LIGHTS)
    }

    /// Adds those of a model that `transform` scales evenly and puts on `node`.
    pub fn add(&mut self, model: &Model, transform: Mat4, node: Option<usize>) {
        for (light, attachment) in model.lights.iter().take(MAX_LIGHTS - self.0.len()) {
            self.0.push((light.scaled(transform.x_axis.length()), attachment.then(transform.as_dmat4()), node));
        }
    }

    pub fn add_to_graph(self, graph: &mut SceneGraph) {
        if !self.0.is_empty() {
            graph.effects.push(Arc::new(self));
        }
    }
}

impl FrameEffect for Lights {
    fn add_to(&self, frame: &mut Frame) {
        let mut poses = Poses::at(frame.inputs.time);
        let uniforms = self.0.iter().flat_map(|(light, attachment, node)| {
            light.uniforms(node.map_or(Mat4::IDENTITY, |node| frame.pose.nodes[node]) * attachment.place(&mut poses))
        });
        frame.values.insert("lights".into(), Value::Floats(uniforms.flat_map(|vector| vector.to_array()).collect()));
    }
}
