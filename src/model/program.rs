//! A compiled program: its two stages, and where the contents of its bindings come from.

use std::sync::Arc;

use wgpu::ShaderStages;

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
        dimension: wgpu::TextureViewDimension,
        depth: bool,
    },
    /// The sampler of the material's texture of that name.
    Sampler {
        name: String,
        comparison: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub group: u32,
    pub binding: u32,
    pub stages: ShaderStages,
    pub resource: Resource,
}

/// Valid WGSL for both stages, and the bindings that it uses.
///
/// Vertex inputs are at the locations that [`super::Vertex`] lists.
#[derive(Clone, Debug)]
pub struct Program {
    pub label: String,
    /// The WGSL module and entry point of the vertex stage.
    pub vertex: (Arc<str>, String),
    pub fragment: (Arc<str>, String),
    pub bindings: Vec<Binding>,
    /// Whether the fragment stage can discard, and so must run even where only depth is drawn.
    pub discards: bool,
    /// Whether it has a loop of a user's, which may never end.
    pub loops: bool,
    /// Whether the vertex stage reads [`super::Mesh::tangents`], at location 5.
    pub tangents: bool,
    /// Whether it is known to put each vertex where its instance's transform does, and to leave depth alone.
    pub rigid: bool,
}

impl Program {
    /// What its vertex stage reads.
    pub fn attributes(&self) -> impl Iterator<Item = super::Attribute> {
        super::Attribute::ALL.into_iter().filter(|&it| it != super::Attribute::Tangent || self.tangents)
    }
}
