//! A translated program, with what is known of its source.

use std::collections::BTreeMap;
use std::sync::Arc;

use naga::ShaderStage;
use serde_json::{Value as Json, json};

use crate::diag::Place;
use crate::shader::token::{self, Token};
use crate::shader::{Block, Global, Shape, SourceFile, Stages};

/// One stage after preprocessing, without the functions that it never calls.
#[derive(Clone, Debug)]
pub struct Listing {
    pub stage: ShaderStage,
    /// The file that it started from.
    pub original: Arc<SourceFile>,
    /// Its `#version` line, if it has one.
    pub version: String,
    pub tokens: Arc<[Token]>,
    /// The files that its tokens stand in, by number.
    pub sources: BTreeMap<u32, Arc<SourceFile>>,
}

impl Listing {
    pub fn text(&self) -> String {
        format!("{}{}\n", self.version, token::spell(&self.tokens))
    }

    /// Where one of its tokens was written, or the macro that gave it was used.
    pub fn place(&self, token: &Token) -> Option<Place> {
        let source = self.sources.get(&token.site.file)?;
        Some(Place::in_text(&source.path, &source.text, token.site.offset as usize))
    }
}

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
    pub varyings: Vec<super::Varying>,
    /// Present if the source is GLSL.
    pub dialect: Option<super::Dialect>,
    /// Present if the source is HLSL or Direct3D 9 bytecode.
    pub d3d9: Option<Arc<crate::shader::hlsl::Translation>>,
}

impl Translated {
    pub fn calls(&self, function: &str) -> bool {
        self.called.iter().any(|called| called == function)
    }

    pub fn listing(&self, stage: ShaderStage) -> Option<&Listing> {
        self.listings.iter().find(|listing| listing.stage == stage)
    }

    pub fn wgsl(&self, stage: ShaderStage) -> &str {
        &if stage == ShaderStage::Vertex { &self.stages.vertex } else { &self.stages.fragment }.0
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
