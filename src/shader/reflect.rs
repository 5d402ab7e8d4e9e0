//! Validation, and what a module's entry points read.

use std::sync::Arc;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{ImageClass, ImageDimension, Module, ScalarKind, Statement, TypeInner};
use wgpu::ShaderStages;

use super::Source;
use crate::diag::Result;
use crate::model::{Binding, Fill, Program, Resource, Scalar};

/// A member of a uniform block.
#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub offset: u32,
    /// Its size, in numbers.
    pub count: u32,
    pub scalar: Scalar,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Block { size: u32, members: Vec<Member> },
    Texture { depth: bool },
    Sampler { comparison: bool },
}

/// A resource that an entry point uses. A sampler bears the name of its texture.
#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    pub group: u32,
    pub binding: u32,
    pub stages: ShaderStages,
    pub shape: Shape,
}

/// A valid vertex and fragment stage, whose uniforms have no meaning yet.
#[derive(Clone, Debug, Default)]
pub struct Stages {
    pub vertex: (Arc<str>, String),
    pub fragment: (Arc<str>, String),
    pub globals: Vec<Global>,
    discards: bool,
}

/// What follows a texture's name in its sampler's.
pub const SAMPLER_SUFFIX: &str = "_sampler";

pub fn validate(module: &Module, source: &Source) -> Result<ModuleInfo> {
    Validator::new(ValidationFlags::all(), Capabilities::default()).validate(module).map_err(|error| {
        let causes = std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |error| error.source());
        let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
        source.error(error.spans().last().and_then(|(span, _)| span.to_range()), message)
    })
}

impl Stages {
    /// Adds the entry points of `module`, which `wgsl` spells and `source` gave rise to.
    pub(super) fn add(&mut self, module: &Module, info: &ModuleInfo, wgsl: &Arc<str>, source: &Source) -> Result<()> {
        self.discards |= module
            .functions
            .iter()
            .map(|(_, function)| function)
            .chain(module.entry_points.iter().map(|entry| &entry.function))
            .any(|function| discards(&function.body));
        for (index, entry) in module.entry_points.iter().enumerate() {
            let (slot, stage) = match entry.stage {
                naga::ShaderStage::Vertex => (&mut self.vertex, ShaderStages::VERTEX),
                _ => (&mut self.fragment, ShaderStages::FRAGMENT),
            };
            *slot = (Arc::clone(wgsl), entry.name.clone());
            for (handle, variable) in
                module.global_variables.iter().filter(|(handle, _)| !info.get_entry_point(index)[*handle].is_empty())
            {
                let Some(naga::ResourceBinding { group, binding }) = variable.binding else { continue };
                let error = |message| source.error(module.global_variables.get_span(handle).to_range(), message);
                let shape = shape(module, variable.ty)
                    .ok_or_else(|| error("only uniform blocks and 2D textures can be bound"))?;
                let name = variable.name.as_deref().unwrap_or_default();
                let name = if matches!(shape, Shape::Sampler { .. }) {
                    name.strip_suffix(SAMPLER_SUFFIX).unwrap_or(name)
                } else {
                    name
                };
                match self.globals.iter_mut().find(|known| (known.group, known.binding) == (group, binding)) {
                    Some(known) if format!("{:?}", known.shape) != format!("{shape:?}") => {
                        return Err(error("this block differs between the two stages"));
                    }
                    Some(known) => known.stages |= stage,
                    None => self.globals.push(Global { name: name.into(), group, binding, stages: stage, shape }),
                }
            }
        }
        Ok(())
    }

    /// Makes the program, with `fills` saying where each member's numbers come from.
    pub fn bind(self, label: &str, mut fills: impl FnMut(&Member) -> Vec<Fill>) -> Program {
        let bindings = self.globals.into_iter().map(|Global { name, group, binding, stages, shape }| {
            let resource = match shape {
                Shape::Block { size, members } => {
                    Resource::Uniforms { size, fills: members.iter().flat_map(&mut fills).collect() }
                }
                Shape::Texture { depth } => Resource::Texture { name, depth },
                Shape::Sampler { comparison } => Resource::Sampler { name, comparison },
            };
            Binding { group, binding, stages, resource }
        });
        Program {
            label: label.into(),
            vertex: self.vertex,
            fragment: self.fragment,
            bindings: bindings.collect(),
            discards: self.discards,
        }
    }
}

impl Member {
    /// Fills up to `count` of the member's numbers, from number `first`.
    pub fn fill(&self, first: u32, count: u32, source: crate::model::Source) -> Fill {
        let first = first.min(self.count);
        Fill { offset: self.offset + 4 * first, count: count.min(self.count - first), scalar: self.scalar, source }
    }
}

fn shape(module: &Module, ty: naga::Handle<naga::Type>) -> Option<Shape> {
    Some(match &module.types[ty].inner {
        TypeInner::Struct { members, span } => {
            let members = members.iter().map(|member| {
                let inner = &module.types[member.ty].inner;
                let scalar = if matches!(inner.scalar_kind(), Some(ScalarKind::Sint | ScalarKind::Uint)) {
                    Scalar::Int
                } else {
                    Scalar::Float
                };
                Member {
                    name: member.name.clone().unwrap_or_default(),
                    offset: member.offset,
                    count: inner.size(module.to_ctx()) / 4,
                    scalar,
                }
            });
            Shape::Block { size: *span, members: members.collect() }
        }
        TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class } => {
            Shape::Texture { depth: matches!(class, ImageClass::Depth { .. }) }
        }
        TypeInner::Sampler { comparison } => Shape::Sampler { comparison: *comparison },
        _ => return None,
    })
}

fn discards(block: &naga::Block) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Kill => true,
        Statement::Block(block) | Statement::Loop { body: block, .. } => discards(block),
        Statement::If { accept, reject, .. } => discards(accept) || discards(reject),
        Statement::Switch { cases, .. } => cases.iter().any(|case| discards(&case.body)),
        _ => false,
    })
}
