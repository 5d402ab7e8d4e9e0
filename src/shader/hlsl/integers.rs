//! Constant expressions of whole numbers, worked out exactly: a colour or a mask has more bits than a float holds.

use super::ast::{Expr, ExprKind, TypeName, Unit, Var};
use crate::shader::preprocess::condition::{apply, precedence};

/// The most operands that are looked at, through all the constants that an expression names.
const MAX_STEPS: usize = 500;

impl Unit {
    pub(super) fn static_named(&self, name: &str) -> Option<&Var> {
        self.globals.iter().find(|var| var.name == name && var.is("static"))
    }

    /// `None` unless it is made of whole numbers and of `static const` variables that hold one.
    pub(super) fn integer(&self, expr: &Expr) -> Option<u32> {
        self.fold(expr, &mut 0).map(|number| number as u32)
    }

    /// The same, of a variable.
    pub(super) fn integer_in(&self, var: &Var) -> Option<u32> {
        self.integer(integer_initializer(var)?)
    }

    fn fold(&self, expr: &Expr, steps: &mut usize) -> Option<i64> {
        *steps += 1;
        match &expr.kind {
            _ if *steps > MAX_STEPS => None,
            ExprKind::Number(number, base) if base.is_whole() => Some(*number as i64),
            ExprKind::Name(name) => self.fold(integer_initializer(self.static_named(name)?)?, steps),
            ExprKind::Unary("-", inner) => Some(self.fold(inner, steps)?.wrapping_neg()),
            ExprKind::Unary("~", inner) => Some(!self.fold(inner, steps)?),
            ExprKind::Binary(operator, left, right) if precedence(operator).is_some() => {
                apply(operator, self.fold(left, steps)?, self.fold(right, steps)?)
            }
            _ => None,
        }
    }
}

fn integer_initializer(var: &Var) -> Option<&Expr> {
    let TypeName::Known(ty) = &var.ty.name else { return None };
    let is_integer = ty.numeric().is_some_and(|it| it.base.is_whole() && it.count() == 1) && var.ty.sizes.is_empty();
    var.value.as_ref().filter(|_| is_integer && var.is("static") && var.is("const"))
}
