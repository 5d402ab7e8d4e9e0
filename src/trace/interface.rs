//! What tracing adds to an entry point's inputs and outputs.
//!
//! A fragment needs its position and a vertex its index, to know whether they are wanted. A vertex also passes on a tag,
//! by which a fragment names the first vertex of its triangle.

use naga::{
    Binding, BuiltIn, Expression, Function, FunctionArgument, FunctionResult, Handle, Interpolation, Module, Span,
    StructMember, Type, TypeInner, UniqueArena,
};

use super::recorder::Expr;
use crate::shader::ir::{Builder, add_type, is_position};

pub fn tag_binding(location: u32) -> Binding {
    let interpolation = Some(Interpolation::Flat);
    Binding::Location { location, interpolation, sampling: None, blend_src: None, per_primitive: false }
}

/// An argument of an entry point, or a member of one.
#[derive(Clone, Copy)]
pub struct Input {
    argument: u32,
    member: Option<u32>,
}

impl Input {
    /// The input of `function` that has `binding`. It is added, with the type `ty`, if there is none.
    pub fn bound(function: &mut Function, types: &UniqueArena<Type>, binding: Binding, ty: Handle<Type>) -> Self {
        let binding = Some(binding);
        let is_it = |other: &Option<Binding>| *other == binding || is_position(other) && is_position(&binding);
        for (argument, it) in (0..).zip(&function.arguments) {
            let member = match &types[it.ty].inner {
                TypeInner::Struct { members, .. } => members.iter().position(|member| is_it(&member.binding)),
                _ => None,
            };
            if member.is_some() || is_it(&it.binding) {
                return Self { argument, member: member.map(|at| at as u32) };
            }
        }
        let argument = function.arguments.len() as u32;
        function.arguments.push(FunctionArgument { name: Some(format!("sl_input{argument}")), ty, binding });
        Self { argument, member: None }
    }

    pub fn read(self, code: &mut Builder) -> Expr {
        let whole = code.value(Expression::FunctionArgument(self.argument));
        self.member.map_or(whole, |member| code.member(whole, member))
    }
}

/// The result of a vertex stage, with a tag as its last member.
#[derive(Clone, Copy)]
pub struct Tagged {
    ty: Handle<Type>,
    /// The number of members that the stage's own result has, if it is a structure.
    own: Option<u32>,
    position: usize,
}

impl Tagged {
    /// Changes the result of the module's first entry point. Each `return` must then [`Self::compose`] one.
    pub fn new(module: &mut Module, location: u32, words: Handle<Type>) -> Option<Self> {
        let FunctionResult { ty, binding } = module.entry_points[0].function.result.clone()?;
        let (mut members, own) = match &module.types[ty].inner {
            TypeInner::Struct { members, .. } => (members.clone(), Some(members.len() as u32)),
            _ => (vec![StructMember { name: Some("position".into()), ty, binding, offset: 0 }], None),
        };
        let offset = module.types[ty].inner.size(module.to_ctx()).next_multiple_of(16);
        let position = members.iter().position(|member| is_position(&member.binding))?;
        members.push(StructMember {
            name: Some("sl_tag".into()),
            ty: words,
            binding: Some(tag_binding(location)),
            offset,
        });
        let ty = add_type(module, Some("sl_Tagged".into()), TypeInner::Struct { members, span: offset + 16 });
        module.entry_points[0].function.result = Some(FunctionResult { ty, binding: None });
        Some(Self { ty, own, position })
    }

    /// The stage's own `result`, and the tag that `tag` makes of its position.
    pub fn compose(self, code: &mut Builder, result: Expr, tag: impl FnOnce(&mut Builder, Expr) -> Expr) -> Expr {
        let mut components = match self.own {
            Some(count) => (0..count).map(|index| code.member(result, index)).collect(),
            None => vec![result],
        };
        components.push(tag(code, components[self.position]));
        code.value(Expression::Compose { ty: self.ty, components })
    }
}

pub const POSITION: Binding = Binding::BuiltIn(BuiltIn::Position { invariant: false });
pub const VERTEX_INDEX: Binding = Binding::BuiltIn(BuiltIn::VertexIndex);

/// Where an argument is declared, if the front end says.
pub fn argument_span(function: &Function, index: u32) -> Span {
    let mut all = function.expressions.iter();
    let found = all.find(|(_, expression)| **expression == Expression::FunctionArgument(index));
    found.map_or(Span::UNDEFINED, |(handle, _)| function.expressions.get_span(handle))
}
