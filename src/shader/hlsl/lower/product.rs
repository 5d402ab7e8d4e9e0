//! `mul` and `dot`.

use super::intrinsics::filled;
use super::value::{Binding, Value, has_rows};
use super::{Lowered, Writer};
use crate::shader::d3d9::bytecode::{Base, Numeric, Shape};

impl<'a> Writer<'a, '_> {
    /// Of two float vectors of one size.
    pub(super) fn dot(&mut self, pair: Vec<Value<'a>>, at: usize) -> Lowered<Value<'a>> {
        let (size, scalar) = (pair[0].ty.count(), Numeric::vector(pair[0].numeric().base, 1));
        if size > 1 && !self.module.legacy_multiply {
            return Ok(Value::call("dot", &pair, scalar));
        }
        let products = self.binary("*", [pair[0].clone(), pair[1].clone()], at)?;
        Ok(if size == 1 { products.retyped(scalar) } else { filled("dot($0, @(1.0))", &[products], scalar) })
    }

    /// `mul`. A vector is a row on the left and a column on the right.
    pub(super) fn product(&mut self, left: Value<'a>, right: Value<'a>, at: usize) -> Lowered<Value<'a>> {
        let (a, b) = (self.numeric_of(&left, at)?, self.numeric_of(&right, at)?);
        if a.shape == Shape::Scalar || b.shape == Shape::Scalar {
            return self.binary("*", [left, right], at);
        }
        let [a_is_vector, b_is_vector] = [a, b].map(|side| matches!(side.shape, Shape::Vector(_)));
        let (depth, columns) = if b_is_vector { (b.count(), 1) } else { b.size() };
        let (rows, inner, base) = (a.size().0, a.size().1.min(depth), a.base.max(b.base).max(Base::Int));
        let sized = |is_vector, count, rows, columns| Numeric {
            base: Base::Float,
            shape: if is_vector { Shape::Vector(count) } else { Shape::Matrix(rows, columns) },
        };
        let ty = if a_is_vector && b_is_vector {
            Numeric::vector(Base::Float, 1)
        } else {
            sized(a_is_vector || b_is_vector, rows * columns, rows, columns)
        };
        if b_is_vector && let Some(place) = left.place.as_ref().filter(|place| place.global) {
            self.module
                .uniforms
                .iter_mut()
                .filter(|it| it.name == place.var.name)
                .for_each(|it| it.column_vectors = true);
        }
        let left = self.convert(left, &sized(a_is_vector, inner, rows, inner).into(), at)?;
        let right = self.convert(right, &sized(b_is_vector, inner, inner, columns).into(), at)?;
        let is_native = |side: &Value, is_vector| has_rows(side.numeric()) || is_vector && inner > 1;
        let result = if is_native(&left, a_is_vector)
            && is_native(&right, b_is_vector)
            && ty.count() > 1
            && !self.module.legacy_multiply
        {
            // Rows are WGSL's columns, so the operands change places.
            Value::new(
                format!("{} * {}", right.within(Binding::Product), left.within(Binding::Unary)),
                ty,
                Binding::Product,
            )
        } else {
            let (lefts, rights, line) =
                (self.scalars(left), self.scalars(right), Numeric::vector(Base::Float, inner).into());
            let mut sums = std::collections::VecDeque::new();
            for (row, column) in (0..rows * columns).map(|at| (at / columns, at % columns)) {
                let row = self.assemble(&line, &mut lefts[row * inner..].iter().cloned().collect());
                let column = self.assemble(&line, &mut rights[column..].iter().step_by(columns).cloned().collect());
                sums.push_back(self.dot(vec![row, column], at)?);
            }
            self.assemble(&ty.into(), &mut sums)
        };
        Ok(self.reshape(result, ty.of(base)))
    }
}
