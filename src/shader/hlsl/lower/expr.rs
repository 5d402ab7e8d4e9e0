//! Expressions, from left to right.

use super::value::{Binding, Place, Value};
use super::{Lowered, Writer};
use crate::shader::d3d9::bytecode::{Base, Type};
use crate::shader::hlsl::ast::{Expr, ExprKind, TypeExpr};

/// A longer expression gets a name, for its reader and for naga's stack.
const LONGEST: usize = 300;

impl<'a> Writer<'a, '_> {
    pub(super) fn expr(&mut self, expr: &'a Expr) -> Lowered<Value<'a>> {
        let value = self.keeping_macro(expr, |writer| writer.evaluate(expr, true))?;
        if let Some(types) = &mut self.findings.types {
            types.insert(expr.tokens.clone(), value.ty.clone());
        }
        let is_long = value.text.len() > LONGEST && value.place.is_none() && !value.constant;
        Ok(if is_long { self.snapshot(value) } else { value })
    }

    /// Evaluates it for its effects alone.
    pub(super) fn run(&mut self, expr: &'a Expr) -> Lowered<()> {
        self.evaluate(expr, false).map(drop)
    }

    /// Each keeps the value that it had before the later ones ran, unless it is among `targets`.
    pub(super) fn operands(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
        targets: &dyn Fn(usize) -> bool,
    ) -> Lowered<Vec<Value<'a>>> {
        let mut done = Vec::new();
        for expr in exprs {
            done.push((self.expr(expr)?, self.body.lines.len(), self.body.effects));
        }
        for (index, (value, line, effects)) in done.iter_mut().enumerate().rev() {
            if *effects != self.body.effects
                && value.ty.is_data()
                && !value.constant
                && value.literal.is_none()
                && !targets(index)
            {
                *value = self.snapshot(value.clone());
                self.body.lines[*line..].rotate_right(1);
            }
        }
        Ok(done.into_iter().map(|(value, ..)| value).collect())
    }

    pub(super) fn values<const N: usize>(&mut self, exprs: [&'a Expr; N]) -> Lowered<[Value<'a>; N]> {
        let values = self.operands(exprs, &|_| false)?;
        Ok(std::array::from_fn(|index| values[index].clone()))
    }

    fn evaluate(&mut self, expr: &'a Expr, needed: bool) -> Lowered<Value<'a>> {
        self.step(expr.at, 1)?;
        self.nesting += 1;
        let value = self.evaluate_kind(expr, needed);
        self.nesting -= 1;
        value
    }

    fn evaluate_kind(&mut self, expr: &'a Expr, needed: bool) -> Lowered<Value<'a>> {
        let at = expr.at;
        match &expr.kind {
            ExprKind::Number(value, base) => Ok(self.literal(*value, *base)),
            ExprKind::Name(name) => self.variable(name, at),
            ExprKind::Unary(operator, operand) => {
                self.expr(operand).and_then(|operand| self.unary(operator, operand, at))
            }
            ExprKind::Binary(",", first, second) => self.run(first).and_then(|()| self.evaluate(second, needed)),
            ExprKind::Binary(operator, left, right) => {
                self.values([left, right]).and_then(|pair| self.binary(operator, pair, at))
            }
            ExprKind::Choice(parts) => self.values(parts.each_ref()).and_then(|parts| self.choice(parts, at)),
            ExprKind::Step(operator, from_before, target) => {
                let (target, one) = (self.expr(target)?, self.literal(1.0, Base::Int));
                let before = (needed && *from_before).then(|| self.snapshot(target.clone()));
                let after = self.assign(operator, target, one, at)?;
                Ok(before.unwrap_or(after))
            }
            ExprKind::Assign("", target, value) if let ExprKind::Construct(ty, parts) = &target.kind => {
                let (ty, value) = (self.resolve(ty, None)?, self.expr(value)?);
                let whole = self.convert(value, &ty, at).map(|value| self.snapshot(value))?;
                let (targets, mut pieces) = (self.operands(parts, &|_| true)?, self.pieces(whole.clone()));
                self.construct(&ty, targets.clone(), at, "X3014")?;
                for target in targets {
                    let part = self.assemble(&target.ty, &mut pieces);
                    self.store(&target, part, at)?;
                }
                Ok(whole)
            }
            ExprKind::Assign(operator, target, value) => {
                let mut pair = self.operands([&**value, target], &|index| index == 1)?;
                self.assign(operator, pair.remove(1), pair.remove(0), at)
            }
            ExprKind::Cast(ty, operand) => {
                let (ty, operand) = (self.resolve(ty, None)?, self.expr(operand)?);
                if ty == Type::Void || ty == operand.ty && operand.stored.is_none() {
                    return Ok(operand.retyped(ty));
                }
                let inner = |place: Place<'a>| Place {
                    cast: place.cast.clone().or(Some(operand.clone().into())),
                    lanes: None,
                    ..place
                };
                let place = operand.place.clone().filter(|_| ty.count() <= operand.ty.count()).map(inner);
                self.cast(operand, &ty, at).map(|value| Value { place, ..value })
            }
            ExprKind::Construct(ty, arguments) => {
                let (ty, values) = (self.resolve(ty, None)?, self.operands(arguments, &|_| false)?);
                self.construct(&ty, values, at, "X3014")
            }
            ExprKind::Call(name, arguments) => self.call(name, arguments, at, needed),
            ExprKind::Method(texture, name, arguments) => {
                let values = self.operands([&**texture].into_iter().chain(arguments), &|_| false)?;
                self.method(name, values, at)
            }
            ExprKind::Member(whole, name) => self.expr(whole).and_then(|whole| self.member(whole, name, at)),
            ExprKind::Index(whole, index) => {
                let mut pair = self.operands([&**whole, index], &|index| index == 0)?;
                self.index(pair.remove(0), pair.remove(0), index)
            }
            ExprKind::Text(_) => Ok(Value::new("0", Type::Text, Binding::Simple)),
            ExprKind::List(_) | ExprKind::Compile(_) | ExprKind::States(_) => {
                Err(self.fault(at, "X3000", "this cannot stand in an expression"))
            }
        }
    }

    /// Gives the target, which now holds the result.
    fn assign(&mut self, operator: &str, target: Value<'a>, value: Value<'a>, at: usize) -> Lowered<Value<'a>> {
        let value = if operator.is_empty() { value } else { self.binary(operator, [target.clone(), value], at)? };
        let value = self.convert(value, &target.ty, at)?;
        self.store(&target, value, at).map(|()| target)
    }

    /// The first value of a variable of the type `ty`.
    pub(super) fn initializer(&mut self, ty: &'a TypeExpr, value: &'a Expr) -> Lowered<Value<'a>> {
        if !matches!(value.kind, ExprKind::List(_)) {
            let found = self.expr(value)?;
            let ty = self.resolve(ty, Some(found.ty.count()))?;
            return self.convert(found, &ty, value.at);
        }
        let values = self.operands(flatten(value), &|_| false)?;
        let ty = self.resolve(ty, Some(values.iter().map(|value| value.ty.count()).sum()))?;
        self.construct(&ty, values, value.at, "X3017")
    }
}

/// The expressions within any braces.
pub fn flatten(expr: &Expr) -> Vec<&Expr> {
    if let ExprKind::List(items) = &expr.kind { items.iter().flat_map(flatten).collect() } else { vec![expr] }
}
