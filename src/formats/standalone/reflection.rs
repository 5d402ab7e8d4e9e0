//! A pass as JSON, with what its host would have given it.

use naga::ShaderStage;
use serde_json::{Value as Json, json};

use super::StandaloneShader;
use crate::scene::BufferSize;

impl StandaloneShader {
    pub(super) fn describe(&self, stages: &[ShaderStage]) -> Json {
        let (mut described, supplies) = (self.program.describe_stages(stages), &self.supplies);
        for sampler in described["samplers"].as_array_mut().into_iter().flatten() {
            let name = sampler["name"].as_str().unwrap_or_default().to_owned();
            let slot = supplies.slots.iter().find(|slot| slot.name == name);
            if let Some(state) = slot.map_or(supplies.sampler, |slot| slot.sampler) {
                sampler["state"] = state.descriptor();
            }
            if let Some((_, buffer)) = supplies.buffers.iter().find(|(slot, _)| *slot == name) {
                sampler["buffer"] = json!(buffer);
            }
            if let Some((_, media)) = supplies.media.iter().find(|(slot, _)| *slot == name) {
                sampler["media"] = media.clone();
            }
        }
        let parameters = supplies.initial.iter().filter_map(|initial| {
            let (slider, number) = (initial.slider.as_ref()?, initial.numbers.first());
            Some(json!({
                "name": initial.name, "label": slider.label, "initial": number,
                "minimum": slider.range.start(), "maximum": slider.range.end(), "step": slider.step,
            }))
        });
        let parameters = Vec::from_iter(parameters);
        if !parameters.is_empty() {
            described["parameters"] = parameters.into();
        }
        if let Some(host) = supplies.host {
            described["host"] = host.into();
        }
        if let Some(size) = self.size {
            described["size"] = match size {
                BufferSize::Scaled(scale) => json!({"scale": scale}),
                BufferSize::Fixed(size) => json!({"width": size.x, "height": size.y}),
                BufferSize::Cube(side) => json!({"width": side, "height": 6 * side}),
            };
        }
        described
    }
}
