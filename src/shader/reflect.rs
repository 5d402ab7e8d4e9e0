//! The resources that a module's entry points use.

use naga::common::wgsl::TypeContext;
use naga::{ImageClass, ImageDimension, Module, ScalarKind, TypeInner};
use serde::Serialize;
use wgpu_types::{ShaderStages, TextureViewDimension};

use super::validate::{Failure, Parsed, parse};
use super::{MappedText, Preview};
use crate::diag::{Diagnostic, Result};
use crate::scene::{Binding, EntryPoint, Fill, Input, Program, Resource, Scalar};

/// Numbers that lie side by side in a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    pub offset: u32,
    pub count: u32,
    pub scalar: Scalar,
}

/// A member of a uniform block. Offsets and sizes are in bytes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Member {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub offset: u32,
    pub size: u32,
    #[serde(skip)]
    pub runs: Vec<Run>,
    /// The initial value in the source, if there is one.
    #[serde(rename = "initial", skip_serializing_if = "Vec::is_empty")]
    pub default: Vec<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Block {
    pub name: String,
    pub size: u32,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Block(Block),
    Texture { dimension: TextureViewDimension, depth: bool },
    Sampler { comparison: bool },
    Storage,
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
    pub vertex: EntryPoint,
    pub fragment: EntryPoint,
    pub globals: Vec<Global>,
    pub preview: Preview,
}

/// What follows a texture's name in its sampler's.
pub const SAMPLER_SUFFIX: &str = "_sampler";

impl Stages {
    /// Adds the entry points whose names are wanted. `source` gave rise to them.
    pub(super) fn add(&mut self, parsed: &Parsed, source: &MappedText, is_wanted: &dyn Fn(&str) -> bool) -> Result<()> {
        let Parsed { module, info, .. } = parsed;
        for (index, entry) in module.entry_points.iter().enumerate() {
            let (slot, stage) = match entry.stage {
                naga::ShaderStage::Vertex => (&mut self.vertex, ShaderStages::VERTEX),
                naga::ShaderStage::Fragment => (&mut self.fragment, ShaderStages::FRAGMENT),
                _ => continue,
            };
            if !slot.name.is_empty() || !is_wanted(&entry.name) {
                continue;
            }
            *slot = parsed.entry_point(index);
            for (handle, variable) in
                module.global_variables.iter().filter(|(handle, _)| !info.get_entry_point(index)[*handle].is_empty())
            {
                let Some(naga::ResourceBinding { group, binding }) = variable.binding else { continue };
                let error = |message| source.error(module.global_variables.get_span(handle).to_range(), message);
                let shape = shape(module, variable).filter(|_| group < 4 && binding < 1000).ok_or_else(|| {
                    error("only uniforms, samplers and textures of floats can be bound, in groups 0 to 3")
                })?;
                let name = variable.name.as_deref().unwrap_or_default();
                let name = if matches!(shape, Shape::Sampler { .. }) {
                    let named = |handle: naga::Handle<_>| module.global_variables[handle].name.as_deref();
                    let pairs = info.get_entry_point(index).sampling_set.iter().filter(|pair| pair.sampler == handle);
                    let read: Vec<_> = pairs.filter_map(|pair| named(pair.image)).collect();
                    let namesake = name.strip_suffix(SAMPLER_SUFFIX).unwrap_or(name);
                    if read.contains(&namesake) { namesake } else { read.into_iter().min().unwrap_or(namesake) }
                } else {
                    name
                };
                match self.globals.iter_mut().find(|known| (known.group, known.binding) == (group, binding)) {
                    Some(known) if known.shape != shape => {
                        return Err(error("this block differs between the two stages"));
                    }
                    Some(known) => known.stages |= stage,
                    None => self.globals.push(Global { name: name.into(), group, binding, stages: stage, shape }),
                }
            }
        }
        Ok(())
    }

    /// Of one module that has both stages.
    pub(super) fn of(text: &str) -> Result<Self, Failure> {
        let mut stages = Self::default();
        stages.add(&parse(text)?, &MappedText::default(), &|_| true).map_err(|error| (None, error.message))?;
        Ok(stages)
    }

    /// The members of all its blocks.
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.globals
            .iter()
            .flat_map(|global| if let Shape::Block(block) = &global.shape { &block.members[..] } else { &[] })
    }

    pub fn members_mut(&mut self) -> impl Iterator<Item = &mut Member> {
        let blocks = self
            .globals
            .iter_mut()
            .filter_map(|it| if let Shape::Block(block) = &mut it.shape { Some(block) } else { None });
        blocks.flat_map(|block| &mut block.members)
    }

    /// The names of the textures that it reads.
    pub fn textures(&self) -> impl Iterator<Item = &str> {
        self.globals
            .iter()
            .filter(|global| matches!(global.shape, Shape::Texture { .. }))
            .map(|global| global.name.as_str())
    }

    /// Makes the program that draws a mesh, with `fills` saying where each member's numbers come from.
    pub fn bind(self, label: &str, mut fills: impl FnMut(&Member) -> Vec<Fill>) -> Result<Program> {
        let ((vertex, block), fragment, own) =
            (self.drawn_vertex(&|_, _| None)?, self.drawn_fragment()?, self.globals.len());
        let tile = self.tile_block();
        let from_scene = |member: &Member| {
            let input = Input::named(member.name.trim_start_matches("sl_"));
            input.map_or(Vec::new(), |input| member.fill_all(crate::scene::Source::Input(input)))
        };
        let globals = self.globals.into_iter().chain(block).chain(tile).enumerate();
        let bindings = globals.map(|(index, Global { name, group, binding, stages, shape })| {
            let resource = match shape {
                Shape::Block(Block { size, members, .. }) if index >= own => {
                    Resource::Uniforms { size, fills: members.iter().flat_map(from_scene).collect() }
                }
                Shape::Block(Block { size, members, .. }) => {
                    Resource::Uniforms { size, fills: members.iter().flat_map(&mut fills).collect() }
                }
                Shape::Texture { dimension, depth } => Resource::Texture { name, dimension, depth },
                Shape::Sampler { comparison } => Resource::Sampler { name, comparison },
                Shape::Storage => {
                    return Err(Diagnostic::error(format!(
                        "nothing fills the storage buffer `{name}`, so this translates but cannot be drawn"
                    )));
                }
            };
            Ok(Binding { group, binding, stages, resource })
        });
        Ok(Program::new(label.into(), vertex, fragment, bindings.collect::<Result<_>>()?))
    }
}

impl Member {
    /// Its size, in numbers.
    pub fn count(&self) -> u32 {
        self.runs.iter().map(|run| run.count).sum()
    }

    /// Fills up to `count` of the member's numbers, from number `first`.
    pub fn fill(&self, first: u32, count: u32, source: crate::scene::Source) -> Vec<Fill> {
        let mut start = 0;
        let fills = self.runs.iter().filter_map(|run| {
            let (from, to) = (first.max(start), first.saturating_add(count).min(start + run.count));
            let fill = (from < to).then(|| Fill {
                offset: run.offset + 4 * (from - start),
                first: from - first,
                count: to - from,
                scalar: run.scalar,
                source: source.clone(),
            });
            start += run.count;
            fill
        });
        fills.collect()
    }

    /// Fills all of it.
    pub fn fill_all(&self, source: crate::scene::Source) -> Vec<Fill> {
        self.fill(0, u32::MAX, source)
    }
}

/// A block in group 0, whose members are each 1 or 4 columns of four floats.
pub(super) fn plain_block(name: &str, binding: u32, stages: ShaderStages, members: &[(&str, u32)]) -> Global {
    let mut block = Block { name: name.into(), size: 0, members: Vec::new() };
    for &(name, columns) in members {
        let (offset, size, ty) = (block.size, 16 * columns, if columns == 1 { "vec4<f32>" } else { "mat4x4<f32>" });
        let runs = (0..columns).map(|at| Run { offset: offset + 16 * at, count: 4, scalar: Scalar::Float }).collect();
        block.members.push(Member { name: name.into(), ty: ty.into(), offset, size, runs, default: Vec::new() });
        block.size += size;
    }
    Global { name: name.into(), group: 0, binding, stages, shape: Shape::Block(block) }
}

fn shape(module: &Module, variable: &naga::GlobalVariable) -> Option<Shape> {
    let (name, inner) = (variable.name.clone().unwrap_or_default(), &module.types[variable.ty].inner);
    Some(match *inner {
        TypeInner::Image {
            dim,
            arrayed,
            class:
                class @ (ImageClass::Sampled { kind: ScalarKind::Float, multi: false } | ImageClass::Depth { multi: false }),
        } => {
            let dimension = match (dim, arrayed) {
                (ImageDimension::D2, false) => TextureViewDimension::D2,
                (ImageDimension::D2, true) => TextureViewDimension::D2Array,
                (ImageDimension::D3, _) => TextureViewDimension::D3,
                (ImageDimension::Cube, false) => TextureViewDimension::Cube,
                _ => return None,
            };
            Shape::Texture { dimension, depth: matches!(class, ImageClass::Depth { .. }) }
        }
        TypeInner::Sampler { comparison } => Shape::Sampler { comparison },
        _ if variable.space == naga::AddressSpace::Uniform => {
            let size = Some(inner.size(module.to_ctx())).filter(|&size| size <= 65536)?;
            let members =
                members(module, if matches!(inner, TypeInner::Struct { .. }) { "" } else { &name }, variable.ty, 0);
            Shape::Block(Block { name, size, members })
        }
        _ => return None,
    })
}

/// Structures are listed member by member.
fn members(module: &Module, name: &str, ty: naga::Handle<naga::Type>, offset: u32) -> Vec<Member> {
    let inner = &module.types[ty].inner;
    let run = |offset, count| Run {
        offset,
        count,
        scalar: if inner.scalar_kind() == Some(ScalarKind::Float) { Scalar::Float } else { Scalar::Int },
    };
    let size = inner.size(module.to_ctx());
    let runs = match inner {
        TypeInner::Struct { members: fields, .. } => {
            let path = |field: &naga::StructMember| {
                format!("{name}.{}", field.name.as_deref().unwrap_or_default()).trim_start_matches('.').to_owned()
            };
            return fields
                .iter()
                .flat_map(|field| members(module, &path(field), field.ty, offset + field.offset))
                .collect();
        }
        TypeInner::Array { base, stride, .. } => (0..size / stride)
            .flat_map(|index| members(module, name, *base, offset + index * stride))
            .flat_map(|member| member.runs)
            .collect(),
        TypeInner::Matrix { columns, rows, .. } => {
            (0..*columns as u32).map(|column| run(offset + column * size / *columns as u32, *rows as u32)).collect()
        }
        _ => vec![run(offset, size / 4)],
    };
    vec![Member { name: name.into(), ty: module.to_ctx().type_to_string(ty), offset, size, runs, default: Vec::new() }]
}
