//! A translated program, with what is known of its source.

use std::sync::Arc;

use naga::ShaderStage;
use serde_json::{Value as Json, json};
use wgpu_types::ShaderStages;

use super::Origins;
use super::comments::with_comments;
use super::glsl::{Dialect, Linker, Listing, Varying};
use super::token::Position;
use super::{Block, Global, Location, Preview, Shape, SourceFile, Stages, hlsl, interface};
use crate::diag::{Diagnostic, Result};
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
    /// The blocks and textures whose `layout` states a binding.
    pub stated_bindings: Vec<(String, naga::ResourceBinding)>,
    pub called: Vec<String>,
    pub varyings: Vec<Varying>,
    /// Present if the source is GLSL.
    pub dialect: Option<Dialect>,
    /// Present if the source is HLSL or Direct3D 9 bytecode.
    pub d3d9: Option<Arc<hlsl::Translation>>,
    /// Present if the source is WGSL.
    pub wgsl: Option<Arc<SourceFile>>,
}

impl Translated {
    /// Of one module of WGSL that has both stages.
    pub fn of(name: &str, wgsl: &str) -> Result<Self> {
        let stages = Stages::of(wgsl).map_err(|(_, message)| Diagnostic::error(message))?;
        Ok(Self { name: name.into(), stages, ..Self::default() })
    }

    pub fn calls(&self, function: &str) -> bool {
        self.called.iter().any(|called| called == function)
    }

    pub fn listing(&self, stage: ShaderStage) -> Option<&Listing> {
        self.listings.iter().find(|listing| listing.stage == stage)
    }

    /// The file that was opened for a stage, if that has a source.
    pub(super) fn root(&self, stage: ShaderStage) -> Option<Arc<SourceFile>> {
        let mut programs = self.d3d9.iter().flat_map(|translation| &translation.programs);
        match programs.find(|program| program.profile().pixel == (stage == ShaderStage::Fragment)) {
            Some(hlsl::Program::Source(hlsl, _)) => Some(hlsl.source()),
            _ => self.listing(stage).map(|listing| Arc::clone(&listing.original)),
        }
    }

    /// The one module of a pass of Direct3D 9, with its source's comments.
    pub fn commented_module(&self) -> String {
        let roots: Vec<_> =
            [ShaderStage::Vertex, ShaderStage::Fragment].into_iter().filter_map(|it| self.root(it)).collect();
        let mut origins = Origins::new();
        // The positions of two files cannot be told apart.
        if let Some(translation) = self.d3d9.as_ref().filter(|_| roots.iter().all(|root| Arc::ptr_eq(root, &roots[0])))
            && let Some(hlsl::Program::Source(hlsl, _)) =
                translation.programs.iter().find(|it| matches!(it, hlsl::Program::Source(..)))
        {
            let origin = |at: Position| Some((hlsl.file(at.file)?, Some(at.offset as usize)));
            origins.extend(translation.starts.iter().map(|&(start, at)| (start, at.and_then(origin))));
        }
        with_comments(&self.stages.fragment.wgsl, &origins, &roots, &[])
    }

    /// Whether its source has the stage. The tokens of a stand-in of ours all stand at one place.
    pub fn has_own(&self, stage: ShaderStage) -> bool {
        let is_pixel = stage == ShaderStage::Fragment;
        match (&self.d3d9, self.listing(stage)) {
            (Some(translation), _) => translation.programs.iter().any(|program| program.profile().pixel == is_pixel),
            (_, Some(Listing { tokens, .. })) => tokens.iter().any(|token| token.site != tokens[0].site),
            _ => true,
        }
    }

    pub fn entry_point(&self, stage: ShaderStage) -> &EntryPoint {
        if stage == ShaderStage::Vertex { &self.stages.vertex } else { &self.stages.fragment }
    }

    pub fn describe(&self) -> Json {
        self.describe_stages(&[ShaderStage::Vertex, ShaderStage::Fragment, ShaderStage::Compute])
    }

    /// Its bindings, the layouts of all that it declares, and what goes in and out of those of `stages` that it has.
    pub fn describe_stages(&self, stages: &[ShaderStage]) -> Json {
        let flag = |stage: &ShaderStage| match stage {
            ShaderStage::Vertex => ShaderStages::VERTEX,
            ShaderStage::Fragment => ShaderStages::FRAGMENT,
            _ => ShaderStages::COMPUTE,
        };
        let wanted = ShaderStages::from_iter(stages.iter().map(flag));
        let binding = |Global { name, group, binding, stages, shape }: &Global| {
            let stages: Vec<_> = (*stages & wanted).iter_names().map(|(stage, _)| stage.to_lowercase()).collect();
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
            if let Some((_, stated)) = self.stated_bindings.iter().find(|(known, _)| known == name) {
                entry["layout"] = json!({"set": stated.group, "binding": stated.binding});
            }
            entry
        };
        let samplers: Vec<_> = self.samplers.iter().map(|(name, ty)| json!({"name": name, "type": ty})).collect();
        let is_wanted = |global: &&Global| global.stages.intersects(wanted);
        let bindings: Vec<_> = self.stages.globals.iter().filter(is_wanted).map(binding).collect();
        let mut described = json!({
            "name": self.name, "bindings": bindings, "blocks": self.blocks, "samplers": samplers,
            "vertex_inputs": [], "varyings": [], "targets": [], "writes_depth": self.stages.fragment.info.writes_depth,
        });
        for own in [&self.stages.fragment, &self.stages.vertex] {
            let module = own.module();
            let Some(entry) = module.entry_points.get(own.index).filter(|it| stages.contains(&it.stage)) else {
                continue;
            };
            let [inputs, outputs] = [false, true].map(|outputs| interface(&module, entry, outputs));
            let keys = if entry.stage == ShaderStage::Vertex {
                ["vertex_inputs", "varyings"]
            } else {
                ["varyings", "targets"]
            };
            for (key, locations) in keys.into_iter().zip([inputs, outputs]) {
                described[key] = locations.iter().map(Location::describe).collect();
            }
        }
        described
    }
}

impl Linker<'_> {
    pub fn finish(self, name: &str) -> Translated {
        let untiled = self.stages.fragment.info.reads_position;
        let preview = Preview { attribute: Some(self.dialect.attribute), untiled, ..Preview::default() };
        Translated {
            name: name.into(),
            stages: Stages { preview, ..self.stages },
            stated_bindings: self.shared.bindings.stated,
            listings: self.listings,
            blocks: self.shared.declared,
            samplers: self.shared.samplers,
            varyings: self.shared.varyings,
            dialect: Some(self.dialect),
            d3d9: None,
            wgsl: None,
            called: self.shared.called.iter().map(ToString::to_string).collect(),
        }
    }
}
