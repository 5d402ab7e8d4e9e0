//! Conversions: vectors are cut short, scalars are spread, and braces are flattened.

use std::collections::VecDeque;

use super::types::spell_numeric;
use super::value::{Value, has_rows};
use super::{Lowered, Writer};
use crate::shader::d3d9::bytecode::{Base, Numeric, Shape, Type};

/// Whether `from` converts to `to` with no cast.
pub fn converts(from: &Type, to: &Type) -> bool {
    match (from.numeric(), to.numeric()) {
        (Some(from), Some(to)) => match (from.shape, to.shape) {
            _ if from.count() == 1 || to.count() == 1 => true,
            (Shape::Matrix(rows, columns), Shape::Matrix(to_rows, to_columns)) => {
                rows >= to_rows && columns >= to_columns
            }
            _ => from.count() == to.count() || !has_rows(from) && !has_rows(to) && from.count() > to.count(),
        },
        _ if matches!((from, to), (Type::Sampler(_), Type::Sampler(_)) | (Type::Texture(_), Type::Texture(_))) => true,
        _ => from == to || from.is_data() && to.is_data() && from.count() == to.count(),
    }
}

impl<'a> Writer<'a, '_> {
    /// Converts with no cast, and warns if that drops numbers. `at` is blamed.
    pub(super) fn convert(&mut self, value: Value<'a>, to: &Type, at: usize) -> Lowered<Value<'a>> {
        if !converts(&value.ty, to) {
            return Err(self.fault(at, "X3017", format!("a `{}` does not convert to a `{to}`", value.ty)));
        }
        if value.ty.count() > to.count() {
            self.warn(at, "X3206", format!("a `{}` is cut short to a `{to}`", value.ty));
        }
        self.cast(value, to, at)
    }

    pub(super) fn cast(&mut self, value: Value<'a>, to: &Type, at: usize) -> Lowered<Value<'a>> {
        if value.ty == *to && value.stored.is_none() || value.resource.is_some() && converts(&value.ty, to) {
            return Ok(value);
        }
        if let (Some(numeric), true) = (to.numeric(), value.ty.numeric().is_some() && converts(&value.ty, to)) {
            return Ok(self.reshape(value, numeric));
        }
        let (have, need) = (value.ty.count(), to.count());
        if !value.ty.is_data()
            || !to.is_data()
            || have != 1 && have < need
            || value.ty.numeric().and(to.numeric()).is_some()
        {
            return Err(self.fault(at, "X3017", format!("a `{}` cannot be cast to a `{to}`", value.ty)));
        }
        if value.literal == Some(0.0) {
            return Ok(Value::call(&self.spell(to), &[], to.clone()).made_of(&[]));
        }
        let mut pieces = self.pieces(value);
        if have == 1 {
            pieces = pieces.pop_front().map(|scalar| vec![self.shared(scalar); need]).unwrap_or_default().into();
        }
        Ok(self.assemble(to, &mut pieces))
    }

    /// A numeric value as another numeric type that it converts to.
    pub(super) fn reshape(&mut self, value: Value<'a>, to: Numeric) -> Value<'a> {
        let from = value.numeric();
        if spell_numeric(from) == spell_numeric(to) {
            return value.retyped(to);
        }
        if !has_rows(from) && !has_rows(to) {
            let cut = self.lanes(&value, &(0..from.count().min(to.count())).collect::<Vec<_>>());
            let value = self.rebase(cut, to.base);
            let spread = || {
                Value::call(&spell_numeric(to), std::slice::from_ref(&value), to).made_of(std::slice::from_ref(&value))
            };
            return if from.count() < to.count() { spread() } else { value.retyped(to) };
        }
        if value.literal == Some(0.0) && self.module.is_translation {
            return Value::call(&spell_numeric(to), &[], to).made_of(&[]);
        }
        let (rows, columns) = if has_rows(to) { to.size() } else { (1, to.count()) };
        let row = Numeric::vector(to.base, columns);
        let mut pieces = match from.shape {
            _ if from.count() == 1 => {
                let scalar = self.shared(value);
                vec![self.reshape(scalar, row); rows].into()
            }
            Shape::Matrix(..) if matches!(to.shape, Shape::Matrix(..)) => {
                let row = Numeric::vector(to.base, to.size().1);
                self.pieces(value).into_iter().map(|whole| self.reshape(whole, row)).collect()
            }
            _ => self.pieces(value),
        };
        self.assemble(&to.into(), &mut pieces)
    }

    /// A scalar or vector with another kind of number.
    fn rebase(&mut self, value: Value<'a>, base: Base) -> Value<'a> {
        let (from, to) = (value.numeric(), value.numeric().of(base));
        match value.bare_literal() {
            _ if spell_numeric(from) == spell_numeric(to) => value.retyped(to),
            Some(literal) => self.literal(literal, base),
            None => Value {
                literal: value.literal.and_then(|literal| self.literal(literal, base).literal),
                constant: value.constant,
                ..Value::call(&spell_numeric(to), &[value], to)
            },
        }
    }

    /// Splits a value into its scalars and vectors, in order.
    pub(super) fn pieces(&mut self, value: Value<'a>) -> VecDeque<Value<'a>> {
        let count = match &value.ty {
            Type::Numeric(numeric, _) if has_rows(*numeric) => numeric.size().0,
            Type::Array(_, count) => *count,
            Type::Struct(structure) => structure.fields.len(),
            _ => return [value].into(),
        };
        let whole = self.shared(value);
        let mut pieces = VecDeque::new();
        for index in 0..count {
            let part = self.nth(&whole, index);
            pieces.append(&mut self.pieces(part));
        }
        pieces
    }

    /// Splits a value into its numbers.
    pub(super) fn scalars(&mut self, value: Value<'a>) -> Vec<Value<'a>> {
        let mut scalars = Vec::new();
        for piece in self.pieces(value) {
            let piece = self.shared(piece);
            scalars.extend((0..piece.ty.count()).map(|lane| self.lanes(&piece, &[lane])));
        }
        scalars
    }

    /// Makes a `ty` from the first of `pieces`, which must have enough numbers.
    pub(super) fn assemble(&mut self, ty: &Type, pieces: &mut VecDeque<Value<'a>>) -> Value<'a> {
        let parts: Vec<_> = match ty {
            Type::Array(inner, count) => (0..*count).map(|_| self.assemble(inner, pieces)).collect(),
            Type::Struct(structure) => structure.fields.iter().map(|field| self.assemble(&field.ty, pieces)).collect(),
            Type::Numeric(numeric, _) if has_rows(*numeric) => {
                let row = Numeric::vector(numeric.base, numeric.size().1).into();
                (0..numeric.size().0).map(|_| self.assemble(&row, pieces)).collect()
            }
            _ => {
                let (base, mut parts, mut missing) =
                    (ty.numeric().map_or(Base::Int, |it| it.base), Vec::new(), ty.count());
                while let Some(mut piece) = pieces.pop_front_if(|_| missing > 0) {
                    let count = piece.ty.count();
                    if count > missing {
                        let whole = self.shared(piece);
                        pieces.push_front(self.lanes(&whole, &Vec::from_iter(missing..count)));
                        piece = self.lanes(&whole, &Vec::from_iter(0..missing));
                    }
                    missing -= piece.ty.count();
                    parts.push(self.rebase(piece, base));
                }
                if let [only] = &parts[..] {
                    return only.clone().retyped(ty.clone());
                }
                parts
            }
        };
        Value::call(&self.spell(ty), &parts, ty.clone()).made_of(&parts)
    }

    /// Makes a `ty` from all the numbers of `values`.
    pub(super) fn construct(
        &mut self,
        ty: &Type,
        values: Vec<Value<'a>>,
        at: usize,
        code: &'static str,
    ) -> Lowered<Value<'a>> {
        let count: usize = values.iter().map(|value| value.ty.count()).sum();
        if count != ty.count() || !ty.is_data() || values.iter().any(|value| !value.ty.is_data()) {
            return Err(self.fault(at, code, format!("a `{ty}` takes {} numbers, and here are {count}", ty.count())));
        }
        let mut pieces = values.into_iter().flat_map(|value| self.pieces(value)).collect();
        Ok(self.assemble(ty, &mut pieces))
    }
}
