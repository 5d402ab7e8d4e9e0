//! Operators. All work number by number, on matrices too.

use super::convert::converts;
use super::types::spell_numeric;
use super::value::{Binding, Value, has_rows};
use super::{Lowered, Writer};
use crate::shader::d3d9::bytecode::{Base, Numeric, Shape, Type};

impl<'a> Writer<'a, '_> {
    pub(super) fn numeric_of(&self, value: &Value, at: usize) -> Lowered<Numeric> {
        value
            .ty
            .numeric()
            .ok_or_else(|| self.fault(at, "X3022", format!("a `{}` is not a scalar, a vector or a matrix", value.ty)))
    }

    /// The type that operands meet in: the highest kind of number, and the smallest shape that is no scalar.
    pub(super) fn common(&self, values: &[Value], at: usize) -> Lowered<Numeric> {
        let mut common = Numeric::vector(Base::Bool, 1);
        for value in values {
            let next = self.numeric_of(value, at)?;
            let shape = match (common.shape, next.shape) {
                _ if common.count() == 1 && (next.count() > 1 || common.shape == Shape::Scalar) => next.shape,
                _ if next.count() == 1 => common.shape,
                (Shape::Matrix(rows, columns), Shape::Matrix(other_rows, other_columns)) => {
                    Shape::Matrix(rows.min(other_rows), columns.min(other_columns))
                }
                _ if next.count() < common.count() => next.shape,
                _ => common.shape,
            };
            common = Numeric { base: common.base.max(next.base), shape };
        }
        match values.iter().find(|value| !converts(&value.ty, &common.into())) {
            Some(odd) => Err(self.fault(at, "X3020", format!("a `{}` does not go with a `{common}`", odd.ty))),
            None => Ok(common),
        }
    }

    pub(super) fn convert_all(
        &mut self,
        values: impl IntoIterator<Item = Value<'a>>,
        to: Numeric,
        at: usize,
    ) -> Lowered<Vec<Value<'a>>> {
        values.into_iter().map(|value| self.convert(value, &to.into(), at)).collect()
    }

    /// Applies `apply` to operands of one shape, or to each of their rows. The result has the type `ty`.
    pub(super) fn by_rows(
        &mut self,
        values: Vec<Value<'a>>,
        ty: Numeric,
        apply: &dyn Fn(&mut Self, Vec<Value<'a>>) -> Value<'a>,
    ) -> Value<'a> {
        if !has_rows(ty) {
            return apply(self, values).retyped(ty);
        }
        let mut rows: Vec<_> = values.into_iter().map(|value| self.pieces(value)).collect();
        let row = Numeric::vector(ty.base, ty.size().1);
        let results = (0..ty.size().0)
            .map(|_| apply(self, rows.iter_mut().filter_map(|rows| rows.pop_front()).collect()).retyped(row));
        let mut results = results.collect();
        self.assemble(&ty.into(), &mut results)
    }

    pub(super) fn unary(&mut self, operator: &str, operand: Value<'a>, at: usize) -> Lowered<Value<'a>> {
        let own = self.numeric_of(&operand, at)?;
        let ty = own.of(match operator {
            "!" => Base::Bool,
            "~" => Base::Int,
            _ => own.base.max(Base::Int),
        });
        let operand = Value { place: None, ..self.reshape(operand, ty) };
        Ok(match (operator, operand.literal) {
            ("+", _) => operand,
            ("-", Some(literal)) if operand.bare_literal().is_some() => self.literal(-literal, ty.base),
            ("-", Some(literal)) => Value {
                text: format!("-{}", operand.within(Binding::Postfix)),
                binding: Binding::Unary,
                literal: Some(-literal),
                ..operand
            },
            _ => self.by_rows(vec![operand], ty, &|_, row| {
                Value::new(format!("{operator}{}", row[0].within(Binding::Postfix)), ty, Binding::Unary).made_of(&row)
            }),
        })
    }

    pub(super) fn binary(&mut self, operator: &str, pair: [Value<'a>; 2], at: usize) -> Lowered<Value<'a>> {
        let common = self.common(&pair, at)?;
        let (arithmetic, logical) = ("+-*/%".contains(operator), matches!(operator, "&&" | "||"));
        let compares = matches!(operator, "<" | ">" | "<=" | ">=" | "==" | "!=");
        if !arithmetic && !logical && !compares && common.base.is_float() {
            return Err(self.fault(at, "X3082", format!("`{operator}` needs whole numbers")));
        }
        let base = if logical || matches!(operator, "==" | "!=") && common.base == Base::Bool {
            Base::Bool
        } else {
            common.base.max(Base::Int)
        };
        let legacy = self.module.legacy_multiply && base.is_float() && matches!(operator, "*" | "/");
        // WGSL adds matrices and scales them. The compiler takes them row by row, and so do naga's constants.
        let scalars = pair.iter().filter(|value| value.ty.count() == 1).count();
        let is_whole = matches!((operator, scalars), ("+" | "-", 0) | ("*", 1))
            && self.module.is_translation
            && base.is_float()
            && !legacy
            && !pair.iter().all(|value| value.constant);
        // WGSL's arithmetic spreads a scalar by itself.
        let spreads = arithmetic && !legacy && (is_whole || !has_rows(common));
        let mut values = Vec::new();
        for value in pair {
            let ty = if spreads && value.ty.count() == 1 { Numeric::vector(base, 1) } else { common.of(base) };
            values.push(self.convert(value, &ty.into(), at)?);
        }
        let ty = common.of(if compares { Base::Bool } else { base });
        let apply = |writer: &mut Self, mut pair: Vec<Value<'a>>| {
            let size = pair[0].ty.count().max(pair[1].ty.count());
            let reciprocal =
                operator == "/" && base.is_float() && !pair[1].constant && (legacy || pair[0].literal == Some(1.0));
            if reciprocal {
                let inverse = writer.module.finite(size, &format!("1.0 / {}", pair[1].within(Binding::Unary)));
                pair[1] = Value::new(inverse, ty, Binding::Postfix);
                if !legacy {
                    return pair.remove(1);
                }
            }
            if legacy && (reciprocal || operator == "*" && !pair[0].constant && !pair[1].constant) {
                return Value::new(
                    writer.module.legacy_product(size, &pair[0].text, &pair[1].text),
                    ty,
                    Binding::Postfix,
                );
            }
            if matches!(operator, "<<" | ">>") {
                pair[1] = Value::call(&spell_numeric(ty).replace('i', "u"), &pair[1..], ty).made_of(&pair[1..]);
            }
            let (binding, left, right) = match operator {
                "*" | "/" | "%" => (Binding::Product, Binding::Product, Binding::Unary),
                "+" | "-" => (Binding::Sum, Binding::Sum, Binding::Product),
                "<" | "<<" => (Binding::Less, Binding::Sum, Binding::Sum),
                _ if compares => (Binding::Loose, Binding::Sum, Binding::Sum),
                _ => (Binding::Loose, Binding::Unary, Binding::Unary),
            };
            let operator = if logical && size > 1 { &operator[1..] } else { operator };
            Value::new(format!("{} {operator} {}", pair[0].within(left), pair[1].within(right)), ty, binding)
                .made_of(&pair)
        };
        Ok(if is_whole { apply(self, values) } else { self.by_rows(values, ty, &apply) })
    }

    pub(super) fn choice(&mut self, [condition, accept, reject]: [Value<'a>; 3], at: usize) -> Lowered<Value<'a>> {
        let test = self.numeric_of(&condition, at)?;
        if accept.ty.numeric().is_none() && accept.ty.is_data() && accept.ty == reject.ty && test.count() == 1 {
            let (ty, condition) = (accept.ty.clone(), self.reshape(condition, Numeric::vector(Base::Bool, 1)));
            let (accept, reject, name) =
                (self.cast(accept, &ty, at)?, self.cast(reject, &ty, at)?, self.local("chosen"));
            self.line(format!("var {name} = {};", reject.text));
            self.line(format!("if {} {{ {name} = {}; }}", condition.text, accept.text));
            return Ok(Value::new(name, ty, Binding::Simple));
        }
        let sides = self.common(&[accept.clone(), reject.clone()], at)?;
        let ty = self.common(&[Value::new("", sides, Binding::Simple), condition.clone()], at)?.of(sides.base);
        let test = if test.count() == 1 && !has_rows(ty) { Numeric::vector(Base::Bool, 1) } else { ty.of(Base::Bool) };
        let mut values = self.convert_all([reject, accept], ty, at)?;
        values.push(self.convert(condition, &Type::from(test), at)?);
        Ok(self.by_rows(values, ty, &|_, row| Value::call("select", &row, ty)))
    }
}
