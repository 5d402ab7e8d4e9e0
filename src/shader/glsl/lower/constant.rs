//! The components of constant expressions, for uniforms' initial values and for array sizes.

use super::{Lower, Value, fold};
use crate::shader::glsl::ast::{Expr, ExprKind};
use crate::shader::glsl::types::{Base, Ty};

fn count(ty: &Ty) -> usize {
    ty.leaves(0).iter().filter_map(|(_, leaf, _)| leaf.components()).map(|(_, size)| size).sum()
}

impl Lower<'_> {
    /// `None` for what is not constant, or not worked out here.
    pub(super) fn constant(&mut self, expr: &Expr) -> Option<Vec<f64>> {
        let all =
            |this: &mut Self, items: &[Expr]| items.iter().map(|item| this.constant(item)).collect::<Option<Vec<_>>>();
        if let ExprKind::List(items) = &expr.kind {
            return Some(all(self, items)?.concat());
        }
        let Value { ty, number, .. } = self.expr(expr).ok()?;
        let (size, name) = (count(&ty), expr.token.str());
        let each = |operands: &[Vec<f64>], work: &dyn Fn(&[f64]) -> Option<f64>| {
            (0..size)
                .map(|lane| {
                    work(&operands.iter().map(|operand| operand[lane.min(operand.len() - 1)]).collect::<Vec<_>>())
                })
                .collect::<Option<Vec<_>>>()
        };
        let numbers = match &expr.kind {
            _ if number.is_some() => number.into_iter().collect(),
            ExprKind::Name if self.body.scopes.iter().all(|scope| !scope.contains_key(&expr.token.text)) => {
                let declaration = Some(&self.unit.declarations[*self.declared.get(&expr.token.text)?])
                    .filter(|declaration| declaration.qualifiers.has("const"))?;
                self.constant(
                    declaration.declarators.iter().find(|declarator| declarator.name.is(name))?.value.as_ref()?,
                )?
            }
            ExprKind::Prefix(operand) if name == "-" => self.constant(operand)?.iter().map(|number| -number).collect(),
            ExprKind::Binary(operands)
                if name != "*"
                    || operands.iter().any(|side| self.expr(side).is_ok_and(|side| side.ty == Ty::FLOAT))
                    || !operands
                        .iter()
                        .any(|side| self.expr(side).is_ok_and(|side| matches!(side.ty, Ty::Matrix(..)))) =>
            {
                each(&all(self, &operands[..])?, &|x| fold::arithmetic(name, x[0], x[1]))?
            }
            ExprKind::Index(parts) => {
                let [whole, index] = <[_; 2]>::try_from(all(self, &parts[..])?).ok()?;
                whole.chunks(size).nth(*index.first()? as usize)?.into()
            }
            ExprKind::Field(whole) => match (self.constant(whole)?, self.expr(whole).ok()?.ty) {
                (numbers, Ty::Struct(structure)) => numbers
                    .into_iter()
                    .skip(
                        structure.members.iter().take_while(|(known, _)| *known != name).map(|(_, ty)| count(ty)).sum(),
                    )
                    .take(size)
                    .collect(),
                (numbers, _) => name
                    .chars()
                    .map(|letter| numbers.get("xyzwrgbastpq".find(letter)? % 4).copied())
                    .collect::<Option<_>>()?,
            },
            ExprKind::Call(_, items) if !self.functions.contains_key(&expr.token.text) => {
                match (all(self, items)?, &ty) {
                    (given, _) if name == "normalize" => given[0]
                        .iter()
                        .map(|number| number / given[0].iter().map(|part| part * part).sum::<f64>().sqrt())
                        .collect(),
                    (given, _) if super::builtin::exists(name) => each(&given, &|x| fold::function(name, x))?,
                    (given, Ty::Matrix(_, rows)) if given.concat().len() == 1 => {
                        (0..size).map(|index| if index / rows == index % rows { given[0][0] } else { 0.0 }).collect()
                    }
                    (given, Ty::Matrix(..)) if given.concat().len() != size => return None,
                    (given, _) => given.concat().into_iter().cycle().take(size).collect(),
                }
            }
            _ => return None,
        };
        let is_whole = ty.components().is_some_and(|(base, _)| base != Base::Float);
        (numbers.len() == size && size > 0)
            .then(|| numbers.into_iter().map(|number| if is_whole { number.trunc() } else { number }).collect())
    }
}
