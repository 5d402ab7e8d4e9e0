//! An expression as WGSL, with its HLSL type.

use super::Writer;
use crate::codecs::text::identifiers;
use crate::shader::d3d9::bytecode::{Base, Numeric, Shape, Type};
use crate::shader::hlsl::ast::Var;

/// How tightly a text holds together, tightest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    /// A name or a literal, or a fixed part of one. It costs nothing to repeat.
    Simple,
    Postfix,
    Unary,
    Product,
    Sum,
    Loose,
    /// Has a `<`, which in a list could open a template.
    Less,
}

/// Where a value lives, if it can be assigned to.
#[derive(Clone, Debug)]
pub struct Place<'a> {
    pub var: &'a Var,
    /// The variable's name in WGSL.
    pub root: String,
    pub global: bool,
    /// For a swizzle, which WGSL cannot assign to: the vector or matrix, and which of its numbers.
    pub lanes: Option<(Box<Value<'a>>, Vec<usize>)>,
    /// For a cast, what it is of.
    pub cast: Option<Box<Value<'a>>>,
}

/// Which sampler or texture a value is.
#[derive(Clone, Debug)]
pub struct Resource<'a> {
    pub var: &'a Var,
    pub element: usize,
    /// An index that is only known at run time, and how many elements it picks from.
    pub chosen: Option<(String, usize)>,
}

#[derive(Clone, Debug)]
pub struct Value<'a> {
    pub text: String,
    pub ty: Type,
    pub binding: Binding,
    /// Whether naga can evaluate it.
    pub constant: bool,
    pub literal: Option<f64>,
    pub place: Option<Place<'a>>,
    /// For an array or structure in the uniform block, the padded type that it has there.
    pub stored: Option<Type>,
    pub resource: Option<Resource<'a>>,
}

impl Value<'_> {
    pub fn new(text: impl Into<String>, ty: impl Into<Type>, binding: Binding) -> Self {
        let (text, ty) = (text.into(), ty.into());
        Self { text, ty, binding, constant: false, literal: None, place: None, stored: None, resource: None }
    }

    pub fn call(function: &str, arguments: &[Self], ty: impl Into<Type>) -> Self {
        Self::new(format!("{function}({})", list(arguments)), ty, Binding::Postfix)
    }

    /// Marks it as constant if all of `operands` are.
    pub fn made_of(self, operands: &[Self]) -> Self {
        Self { constant: operands.iter().all(|operand| operand.constant), ..self }
    }

    /// The text, in brackets if it binds more loosely than `loosest`.
    pub fn within(&self, loosest: Binding) -> String {
        if self.binding <= loosest { self.text.clone() } else { format!("({})", self.text) }
    }

    /// A part of it, which is as constant and as assignable as the whole.
    pub fn part(&self, suffix: &str, ty: impl Into<Type>) -> Self {
        let place = self.place.clone().filter(|place| place.lanes.is_none() && place.cast.is_none());
        let whole = Self::new(self.within(Binding::Postfix) + suffix, ty, self.binding.min(Binding::Postfix));
        Self { constant: self.constant, place, ..whole }
    }

    /// For a value that is known to be numeric.
    pub fn numeric(&self) -> Numeric {
        self.ty.numeric().unwrap_or(Numeric::vector(Base::Float, 1))
    }

    /// The same text under another type that WGSL spells alike.
    pub fn retyped(self, ty: impl Into<Type>) -> Self {
        Self { ty: ty.into(), ..self }
    }
}

pub fn list(values: &[Value]) -> String {
    values.iter().map(|value| value.within(Binding::Loose)).collect::<Vec<_>>().join(", ")
}

/// Whether WGSL holds it row by row. A matrix of one row or one column is a vector there.
pub fn has_rows(numeric: Numeric) -> bool {
    matches!(numeric.shape, Shape::Matrix(2.., 2..))
}

impl<'a> Writer<'a, '_> {
    pub(super) fn literal(&mut self, value: f64, base: Base) -> Value<'a> {
        let (value, text) = match base {
            Base::Bool => (f64::from(value != 0.0), (value != 0.0).to_string()),
            _ if base.is_whole() => (value.trunc(), (value as i32).max(-i32::MAX).to_string()),
            _ => (value, format!("{:?}", value.clamp(-3.402_823e38, 3.402_823e38))),
        };
        let binding = if text.starts_with('-') { Binding::Unary } else { Binding::Simple };
        let mut literal =
            Value { literal: Some(value), constant: true, ..Value::new(text, Numeric::vector(base, 1), binding) };
        if self.attempt.cautious && base != Base::Bool {
            let (name, definition) = if base.is_whole() {
                ("int", "(x: i32) -> i32 { return x; }")
            } else {
                ("float", "(x: T) -> T { return x; }")
            };
            (literal.text, literal.constant) = (self.module.helper(name, 1, definition, &literal.text), false);
        }
        literal
    }

    /// The value as it is now, under a name.
    pub(super) fn snapshot(&mut self, value: Value<'a>) -> Value<'a> {
        let name = match value.text.split_once('(').map(|(callee, _)| callee) {
            Some(callee) if identifiers(callee).next() == Some(callee) => self.local(&format!("{callee}_result")),
            _ => self.local("held"),
        };
        self.line(format!("let {name} = {};", value.text));
        Value { stored: value.stored, ..Value::new(name, value.ty, Binding::Simple) }
    }

    /// The value in a form that may be written many times.
    pub(super) fn shared(&mut self, value: Value<'a>) -> Value<'a> {
        let cheap =
            value.binding == Binding::Simple || value.literal.is_some() || value.constant && value.text.len() < 40;
        if cheap { value } else { self.snapshot(value) }
    }
}
