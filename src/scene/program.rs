//! A compiled program: its two stages, and where the contents of its bindings come from.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use wgpu_types::ShaderStages;

use super::Input;
use crate::params::Value;

/// Where a uniform's numbers come from.
#[derive(Clone, Debug)]
pub enum Source {
    Input(&'static Input),
    /// A value of the material.
    Value(String),
    /// The same, with its first three numbers squared: a colour for a program that works in linear light.
    Squared(String),
    /// A value that an effect gives the step, or else the frame.
    Frame(&'static str),
    Constant(Value),
}

/// How a uniform's numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Float,
    Int,
}

/// A run of numbers in a uniform block. Bytes that no fill covers are zero.
#[derive(Clone, Debug)]
pub struct Fill {
    pub offset: u32,
    /// The first of the source's numbers to take.
    pub first: u32,
    pub count: u32,
    pub scalar: Scalar,
    pub source: Source,
}

#[derive(Clone, Debug)]
pub enum Resource {
    Uniforms {
        size: u32,
        fills: Vec<Fill>,
    },
    /// The material's texture of that name.
    Texture {
        name: String,
        dimension: wgpu_types::TextureViewDimension,
        depth: bool,
    },
    /// The sampler of the material's texture of that name.
    Sampler {
        name: String,
        comparison: bool,
    },
    /// The buffer that the renderer was given for programs to write to.
    Storage,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub group: u32,
    pub binding: u32,
    pub stages: ShaderStages,
    pub resource: Resource,
}

/// How a stage reads a uniform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UniformUse {
    Whole,
    /// It takes a column of the matrix, or an element of the array.
    Indexed,
}

/// What an entry point does, together with the functions that it calls. It is worked out once, from the IR.
#[derive(Clone, Debug, Default)]
pub struct StageInfo {
    /// A bit for each location that it declares as an input.
    pub inputs: u32,
    /// Those of `inputs` that it may read.
    pub inputs_read: u32,
    /// Whether it reads the built-in position, as only a fragment stage can.
    pub reads_position: bool,
    /// Whether it may read a varying that is not interpolated.
    pub reads_flat: bool,
    /// Whether the position that it returns is the result of a function called `placed`.
    pub is_placed: bool,
    pub discards: bool,
    pub writes_depth: bool,
    pub loops: bool,
    /// Whether it has an `if`, a `switch` or a loop.
    pub branches: bool,
    /// Whether it takes derivatives, as sampling without a level does.
    pub derivatives: bool,
    /// Those that it reads.
    pub overrides: BTreeSet<String>,
    /// The uniform blocks that it reads, and their members, by name.
    pub uniforms: BTreeMap<String, UniformUse>,
}

/// One stage of a program.
#[derive(Clone, Debug, Default)]
pub struct EntryPoint {
    /// The text of its module, which may hold other stages too.
    pub wgsl: Arc<str>,
    /// That text, parsed and valid, unless it was dropped to save memory.
    pub ir: Option<Arc<naga::Module>>,
    /// Among the module's entry points.
    pub index: usize,
    pub name: String,
    pub info: Arc<StageInfo>,
    /// Whether it is one of Slicelight's own, whose loops end and whose `placed` is that of `common.wgsl`.
    pub is_built_in: bool,
}

impl EntryPoint {
    pub fn module(&self) -> Arc<naga::Module> {
        // The text was parsed before, so that cannot fail.
        self.ir.clone().unwrap_or_else(|| naga::front::wgsl::parse_str(&self.wgsl).unwrap_or_default().into())
    }
}

/// Entry points are equal if they run the same code.
impl PartialEq for EntryPoint {
    fn eq(&self, other: &Self) -> bool {
        (self.index, self.is_built_in) == (other.index, other.is_built_in)
            && (Arc::ptr_eq(&self.wgsl, &other.wgsl) || self.wgsl == other.wgsl)
    }
}

impl Eq for EntryPoint {}

/// Thousands of materials may share a long text. Comparing it with itself is free, but hashing it is not.
impl std::hash::Hash for EntryPoint {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.wgsl.len(), self.index).hash(state);
    }
}

/// What drawing with a program needs to know of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct ProgramInfo {
    /// A bit for each vertex location that it declares. A pipeline must supply them all.
    pub attributes: u32,
    /// Whether the fragment stage can discard, and so must run even where only depth is drawn.
    pub discards: bool,
    pub writes_depth: bool,
    /// Whether it has a loop of a user's, which may never end.
    pub loops: bool,
    /// Whether it is known to put each vertex where its instance's transform does, and to leave depth alone.
    pub rigid: bool,
}

/// Both stages, and the bindings that they use.
///
/// Vertex inputs are at the locations that [`super::Vertex`] lists.
#[derive(Clone, Debug)]
pub struct Program {
    pub label: String,
    pub vertex: EntryPoint,
    pub fragment: EntryPoint,
    pub bindings: Vec<Binding>,
    pub info: ProgramInfo,
}

impl Program {
    pub fn new(label: String, vertex: EntryPoint, fragment: EntryPoint, bindings: Vec<Binding>) -> Self {
        let info = ProgramInfo {
            attributes: vertex.info.inputs,
            discards: fragment.info.discards,
            writes_depth: fragment.info.writes_depth,
            loops: [&vertex, &fragment].iter().any(|entry| entry.info.loops && !entry.is_built_in),
            rigid: vertex.is_built_in && vertex.info.is_placed && fragment.is_built_in && !fragment.info.writes_depth,
        };
        Self { label, vertex, fragment, bindings, info }
    }

    /// What its vertex stage takes.
    pub fn attributes(&self) -> impl Iterator<Item = super::Attribute> {
        let declared = self.info.attributes;
        super::Attribute::ALL.into_iter().filter(move |&it| declared >> it.location() & 1 == 1)
    }
}
