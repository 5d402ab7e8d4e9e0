//! Conversions and constructors.

use super::{ATOM, Done, Lower, Value, padded, parameter};
use crate::shader::glsl::names;
use crate::shader::glsl::types::{Base, Ty};
use crate::shader::token::Token;

impl Value {
    /// A scalar or vector with another scalar type.
    pub(super) fn with_base(self, base: Base) -> Self {
        match (&self.ty, self.number) {
            (Ty::Vector(own, _), Some(number)) if *own != base => Self::literal(base, number),
            (Ty::Vector(own, size), None) if *own != base => {
                let ty = Ty::Vector(base, *size);
                Self { fixed: false, ..Self::call(&ty, ty.clone(), &[self]) }
            }
            _ => self,
        }
    }

    /// A scalar repeated `size` times; anything else as it is.
    pub(super) fn splat(self, size: usize) -> Self {
        if matches!(self.ty, Ty::Vector(_, 1)) { self.lanes(&vec![0; size]) } else { self }
    }
}

impl Lower<'_> {
    /// An implicit conversion.
    pub(super) fn convert(&mut self, value: Value, ty: &Ty, token: Token) -> Done<Value> {
        match ty {
            _ if !self.converts(&value.ty, ty) => Err(token
                .fault(format!("expected a {ty}, found a {}", value.ty))
                .help(self.conversion_help([&value.ty]))),
            Ty::Vector(base, _) => Ok(value.with_base(*base)),
            _ => Ok(value),
        }
    }

    pub(super) fn construct(&mut self, ty: Ty, arguments: Vec<Value>, token: Token) -> Done<Value> {
        let ty = if let Ty::Array(element, 0) = ty { Ty::Array(element, arguments.len()) } else { ty };
        if let Some((base, count)) = ty.components() {
            return self.construct_numbers(ty, base, count, arguments, token);
        }
        let parts = ty.parts();
        if parts.len() != arguments.len() || parts.is_empty() {
            return Err(token.fault(format!("a {ty} is made of {} values, not {}", parts.len(), arguments.len())));
        }
        let arguments = arguments
            .into_iter()
            .zip(&parts)
            .map(|(argument, (_, ty))| self.convert(argument, ty, token))
            .collect::<Done<Vec<_>>>()?;
        // naga's own constructors take apart an argument that is an array.
        let is_padded = |part| matches!(ty, Ty::Struct(_)) && padded::is_padded(part);
        if parts.iter().all(|(_, part)| part.components().is_some() && !is_padded(part)) {
            return Ok(Value::call(&ty, ty.clone(), &arguments));
        }
        let stores: String = parts
            .iter()
            .enumerate()
            .map(|(index, (selector, part))| {
                padded::copies(&format!("made{selector}"), &parameter(index), part).join("; ") + "; "
            })
            .collect();
        Ok(self.call_sole_helper(&format!("make_{}", names::flat(&ty)), ty.clone(), &arguments, |_| {
            format!("{ty} made; {stores}return made;")
        }))
    }

    fn construct_numbers(
        &mut self,
        ty: Ty,
        base: Base,
        count: usize,
        arguments: Vec<Value>,
        token: Token,
    ) -> Done<Value> {
        let sizes = arguments.iter().map(|argument| {
            argument
                .ty
                .components()
                .map(|(_, size)| size)
                .ok_or_else(|| token.fault(format!("a {ty} cannot be made from a {}", argument.ty)))
        });
        let sizes = sizes.collect::<Done<Vec<_>>>()?;
        let total: usize = sizes.iter().sum();
        let resizes = matches!((&ty, &arguments[..]), (Ty::Matrix(..), [Value { ty: Ty::Matrix(..), .. }]));
        if let (Some(es), Ty::Matrix(..)) = (self.es, &ty)
            && !resizes
            && arguments.iter().any(|argument| matches!(argument.ty, Ty::Matrix(..)))
        {
            return Err(token.fault(format!("in {es}, a matrix that makes a matrix must be the only argument")));
        }
        if sizes != [1] && !resizes && (total < count || total - sizes.last().unwrap_or(&0) >= count) {
            return Err(token.fault(format!("a {ty} has {count} components, but these arguments give {total}")));
        }
        let mut arguments: Vec<_> = arguments.into_iter().map(|argument| argument.with_base(base)).collect();
        let has_matrix = arguments.iter().any(|argument| matches!(argument.ty, Ty::Matrix(..)));
        match (&ty, &mut arguments[..]) {
            (_, [only]) if only.ty == ty => return Ok(Value { access: super::Access::Read, ..only.clone() }),
            (Ty::Vector(..), [only]) if !has_matrix => {
                let lanes = if total == 1 { vec![0; count] } else { (0..count).collect() };
                return Ok(Value { access: super::Access::Read, form: super::Form::Plain, ..only.lanes(&lanes) });
            }
            (Ty::Vector(..), [.., last]) if !has_matrix => {
                *last = last.lanes(&(0..sizes[sizes.len() - 1] + count - total).collect::<Vec<_>>())
            }
            (Ty::Matrix(_, rows), _)
                if !has_matrix && total == count && (sizes.iter().all(|size| size == rows) || sizes.len() == count) => {
            }
            _ => {
                let body = format!("return {};", spell_out(&ty, base, &arguments, resizes));
                let given = Vec::from_iter(arguments.iter().map(|argument| argument.ty.to_string()));
                return Ok(self.call_sole_helper(&format!("{ty}_from_{}", given.join("_")), ty, &arguments, |_| body));
            }
        }
        Ok(Value::call(&ty, ty.clone(), &arguments))
    }
}

/// A constructor of single components, taken from a helper's parameters.
fn spell_out(ty: &Ty, base: Base, arguments: &[Value], resizes: bool) -> String {
    let leaves = arguments.iter().enumerate().flat_map(|(index, argument)| {
        argument
            .ty
            .leaves(0)
            .into_iter()
            .map(move |(selector, ty, _)| Value::new(format!("{}{selector}", parameter(index)), ty, ATOM))
    });
    let lanes = |leaf: Value| {
        (0..leaf.ty.components().map_or(0, |(_, size)| size)).map(move |lane| leaf.lanes(&[lane]).with_base(base).code)
    };
    let given: Vec<String> = leaves.flat_map(lanes).collect();
    let components: Vec<String> = match (ty, &arguments[0].ty) {
        (Ty::Matrix(columns, rows), from) if resizes || given.len() == 1 => {
            let cell = |column: usize, row: usize| match from {
                Ty::Matrix(width, height) if column < *width && row < *height => given[column * height + row].clone(),
                _ if column != row => "0.0".into(),
                _ => if resizes { "1.0" } else { &given[0] }.into(),
            };
            (0..columns * rows).map(|index| cell(index / rows, index % rows)).collect()
        }
        _ => given.into_iter().take(ty.components().map_or(0, |(_, count)| count)).collect(),
    };
    if components.len() == 1 { components.concat() } else { format!("{ty}({})", components.join(", ")) }
}
