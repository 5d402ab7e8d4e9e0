//! A translated program, with what is known of its source.

use std::sync::Arc;

use naga::ShaderStage;
use serde_json::{Value as Json, json};

use super::glsl::{Dialect, Linker, Listing, Varying};
use super::{Block, Global, Preview, Shape, Stages, hlsl};
use crate::scene::EntryPoint;

#[derive(Clone, Debug, Default)]
pub struct Translated {
    pub name: String,
    /// A compute stage takes the fragment stage's place.
    pub stages: Stages,
    pub listings: Vec<Listing>,
    /// Every uniform block that the source declares, used or not.
    pub blocks: Vec<Block>,
    /// Likewise every texture, with its GLSL type.
    pub samplers: Vec<(String, String)>,
    pub called: Vec<String>,
    pub varyings: Vec<Varying>,
    /// Present if the source is GLSL.
    pub dialect: Option<Dialect>,
    /// Present if the source is HLSL or Direct3D 9 bytecode.
    pub d3d9: Option<Arc<hlsl::Translation>>,
}

impl Translated {
    pub fn calls(&self, function: &str) -> bool {
        self.called.iter().any(|called| called == function)
    }

    pub fn listing(&self, stage: ShaderStage) -> Option<&Listing> {
        self.listings.iter().find(|listing| listing.stage == stage)
    }

    pub fn entry_point(&self, stage: ShaderStage) -> &EntryPoint {
        if stage == ShaderStage::Vertex { &self.stages.vertex } else { &self.stages.fragment }
    }

    /// Its bindings, and the layouts of all that it declares.
    pub fn describe(&self) -> Json {
        let binding = |Global { name, group, binding, stages, shape }: &Global| {
            let stages: Vec<_> = stages.iter_names().map(|(stage, _)| stage.to_lowercase()).collect();
            let mut entry = json!({"name": name, "group": group, "binding": binding, "stages": stages});
            entry["kind"] = match shape {
                Shape::Block(block) => {
                    (entry["size"], entry["members"]) = (block.size.into(), json!(block.members));
                    "uniforms"
                }
                Shape::Texture { dimension, .. } => {
                    entry["dimension"] = format!("{dimension:?}").into();
                    "texture"
                }
                Shape::Sampler { .. } => "sampler",
                Shape::Storage => "storage",
            }
            .into();
            entry
        };
        let samplers: Vec<_> = self.samplers.iter().map(|(name, ty)| json!({"name": name, "type": ty})).collect();
        json!({"name": self.name, "bindings": self.stages.globals.iter().map(binding).collect::<Vec<_>>(), "blocks": self.blocks, "samplers": samplers})
    }
}

impl Linker<'_> {
    pub fn finish(self, name: &str) -> Translated {
        Translated {
            name: name.into(),
            stages: Stages {
                preview: Preview { attribute: Some(self.dialect.attribute), half_pixel: false },
                ..self.stages
            },
            listings: self.listings,
            blocks: self.shared.declared,
            samplers: self.shared.samplers,
            varyings: self.shared.varyings,
            dialect: Some(self.dialect),
            d3d9: None,
            called: self.shared.called.iter().map(ToString::to_string).collect(),
        }
    }
}
