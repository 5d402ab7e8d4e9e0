//! Unary and binary operators, with constant folding of scalars.

use super::{ASSIGN, ATOM, Done, Lower, PREFIX, Value};
use crate::shader::glsl::types::{Base, Ty};
use crate::shader::preprocess::condition::{apply, precedence};
use crate::shader::token::Token;

impl Lower<'_> {
    pub(super) fn unary(&mut self, token: Token, operand: Value) -> Done<Value> {
        let (operator, ty) = (token.str(), operand.ty.clone());
        let base = ty.components().map(|(base, _)| base).filter(|&base| match operator {
            "!" => ty == Ty::BOOL,
            "~" => matches!(base, Base::Int | Base::Uint),
            _ => base != Base::Bool,
        });
        let base = base.ok_or_else(|| token.fault(format!("`{operator}` cannot take a {ty}")))?;
        let number = operand.number.map(|number| match operator {
            "!" => f64::from(number == 0.0),
            "~" => !(number as i64) as f64,
            _ => -number,
        });
        match (operator, number) {
            ("+", _) => Ok(Value { access: super::Access::Read, ..operand }),
            (_, Some(number))
                if base != Base::Float
                    || operand.code.starts_with(|c: char| c.is_ascii_digit()) && operand.binding == ATOM =>
            {
                Ok(Value::literal(base, number))
            }
            // WGSL negates neither matrices nor unsigned numbers.
            ("-", _) if matches!(ty, Ty::Matrix(..)) => self.binary("*", token, operand, Value::literal(base, -1.0)),
            ("-", _) if base == Base::Uint => self.binary("-", token, Value::literal(base, 0.0), operand),
            _ => {
                Ok(Value { number, ..Value::of(format!("{operator}{}", operand.within(ATOM)), ty, PREFIX, &[operand]) })
            }
        }
    }

    pub(super) fn binary(&mut self, operator: &str, token: Token, left: Value, right: Value) -> Done<Value> {
        let (ours, theirs) = (left.ty.clone(), right.ty.clone());
        let mismatch = || token.fault(format!("`{}` cannot take a {ours} and a {theirs}", token.text));
        if self.exact().is_some()
            && !matches!(operator, "," | "<<" | ">>")
            && ours.components().zip(theirs.components()).is_some_and(|(ours, theirs)| ours.0 != theirs.0)
        {
            return Err(mismatch().help(self.conversion_help([&ours, &theirs])));
        }
        self.whole_array(&ours, token)?;
        match operator {
            "," if left.ty == Ty::Void || right.ty == Ty::Void => {
                Ok(Value::sequence(vec![left.code, right.code], "", Ty::Void))
            }
            "," => Ok(Value::sequence(vec![left.within(ASSIGN)], &right.within(ASSIGN), right.ty)),
            "&&" | "||" | "^^" if left.ty != Ty::BOOL || right.ty != Ty::BOOL => Err(mismatch()),
            // naga evaluates both sides of these, but only one side of `?:`.
            "&&" if right.effects => Ok(Self::choose(left, right, Value::literal(Base::Bool, 0.0))),
            "||" if right.effects => Ok(Self::choose(left, Value::literal(Base::Bool, 1.0), right)),
            "&&" | "||" => Ok(combine(operator, Ty::BOOL, left, right)),
            "^^" => Ok(combine("!=", Ty::BOOL, left, right)),
            "==" | "!=" => {
                let ty = if left.ty.converts_to(&right.ty) { right.ty.clone() } else { left.ty.clone() };
                if !right.ty.converts_to(&ty) || ty.is_opaque() || ty == Ty::Void {
                    return Err(mismatch());
                }
                let (left, right) = (self.convert(left, &ty, token)?, self.convert(right, &ty, token)?);
                Ok(self.compare(operator, left, right))
            }
            _ => self.arithmetic(operator, left, right).ok_or_else(mismatch),
        }
    }

    /// Fails if `ty` is an array, in the version whose operators take none.
    pub(super) fn whole_array(&self, ty: &Ty, operator: Token) -> Done<()> {
        match (self.es, ty) {
            (Some(es), Ty::Array(..)) => es.needs(300, operator, format!("`{}` on a whole array", operator.text)),
            _ => Ok(()),
        }
    }

    /// `==` or `!=` on two values of one type.
    fn compare(&mut self, operator: &str, left: Value, right: Value) -> Value {
        let ty = left.ty.clone();
        let equal = match ty {
            Ty::Vector(_, 1) => return combine(operator, Ty::BOOL, left, right),
            Ty::Vector(_, size) => Value {
                fixed: false,
                ..Value::call("all", Ty::BOOL, &[Value::call("equal", Ty::Vector(Base::Bool, size), &[left, right])])
            },
            _ => self.call_helper("equal", Ty::BOOL, &[left, right], |this| {
                let tests = ty.leaves(0).into_iter().map(|(selector, ty, _)| {
                    let [a, b] = ["a", "b"].map(|name| Value::new(format!("{name}{selector}"), ty.clone(), ATOM));
                    format!("if (!({})) {{ return false; }} ", this.compare("==", a, b).code)
                });
                tests.collect::<String>() + "return true;"
            }),
        };
        if operator == "==" { equal } else { Value::of(format!("!{}", equal.code), Ty::BOOL, PREFIX, &[equal]) }
    }

    /// `None` where the operator cannot take these types.
    fn arithmetic(&mut self, operator: &str, left: Value, right: Value) -> Option<Value> {
        let ((ours, _), (theirs, _)) = (left.ty.components()?, right.ty.components()?);
        let (is_shift, is_order) = (matches!(operator, "<<" | ">>"), matches!(operator, "<" | ">" | "<=" | ">="));
        let base = if is_shift { ours } else { ours.max(theirs) };
        if ours.min(theirs) == Base::Bool || ours.max(theirs) == Base::Float && !is_order && !"+-*/".contains(operator)
        {
            return None;
        }
        let (mut left, mut right) = (left.with_base(base), right.with_base(if is_shift { Base::Uint } else { base }));
        let vector = |size| Ty::Vector(Base::Float, size);
        let ty = match (&left.ty, &right.ty) {
            (Ty::Vector(_, 1), Ty::Vector(_, 1)) if is_order => Ty::BOOL,
            _ if is_order => return None,
            (Ty::Matrix(columns, rows), Ty::Matrix(next, inner)) if operator == "*" => {
                (columns == inner).then_some(Ty::Matrix(*next, *rows))?
            }
            (Ty::Matrix(columns, rows), Ty::Vector(_, size @ 2..)) if operator == "*" => {
                (columns == size).then(|| vector(*rows))?
            }
            (Ty::Vector(_, size @ 2..), Ty::Matrix(columns, rows)) if operator == "*" => {
                (rows == size).then(|| vector(*columns))?
            }
            (Ty::Vector(_, size), Ty::Vector(_, other)) if size == other || *size.min(other) == 1 => {
                Ty::Vector(base, *size.max(other))
            }
            (matrix @ Ty::Matrix(..), other) | (other, matrix @ Ty::Matrix(..))
                if other == matrix || *other == Ty::FLOAT =>
            {
                matrix.clone()
            }
            _ => return None,
        };
        let has_matrix = matches!(left.ty, Ty::Matrix(..)) || matches!(right.ty, Ty::Matrix(..));
        if has_matrix && operator != "*" && (operator == "/" || left.ty != right.ty) {
            return Some(self.by_columns(operator, ty, [left, right]));
        }
        if let (Ty::Vector(_, size @ 2..), false) = (&ty, has_matrix || "+-*/".contains(operator)) {
            (left, right) = (left.splat(*size), right.splat(*size));
        }
        let undefined = right
            .number
            .is_some_and(|number| if is_shift { number >= 32.0 } else { number == 0.0 && "/%".contains(operator) });
        if undefined
            || left.fixed && (has_matrix || self.cautious && base == Base::Float)
            || self.cautious && operator == "/" && right.number.is_none()
        {
            right = self.at_run_time(right);
        }
        Some(combine(operator, ty, left, right))
    }

    /// An operator on each component of a matrix.
    pub(super) fn by_columns(&mut self, operator: &str, ty: Ty, operands: [Value; 2]) -> Value {
        let side = |index: usize, column: &str| {
            format!("{}{}", super::parameter(index), if operands[index].ty == Ty::FLOAT { "" } else { column })
        };
        let columns: Vec<_> = ty
            .parts()
            .iter()
            .map(|(column, _)| format!("{} {operator} {}", side(0, column), side(1, column)))
            .collect();
        let name = ["add", "subtract", "multiply", "divide"]["+-*/".find(operator).unwrap_or(0)];
        self.call_helper(name, ty.clone(), &operands, |_| format!("return {ty}({});", columns.join(", ")))
    }
}

fn combine(operator: &str, ty: Ty, left: Value, right: Value) -> Value {
    let number = left.number.zip(right.number).and_then(|(a, b)| match operator {
        _ if left.ty != Ty::FLOAT => apply(operator, a as i64, b as i64).map(|whole| whole as u32 as f64),
        _ => super::fold::arithmetic(operator, a, b)
            .or_else(|| apply(operator, a.partial_cmp(&b)? as i64, 0).map(|holds| holds as f64)),
    });
    let strength = precedence(operator).unwrap_or(ASSIGN);
    match (number, &ty) {
        // Whole numbers are folded here, because they wrap where naga would refuse.
        (Some(number), Ty::Vector(base, 1)) if *base != Base::Float => Value::literal(*base, number),
        _ => Value {
            number,
            ..Value::of(
                format!("{} {operator} {}", left.within(strength), right.within(strength + 1)),
                ty,
                strength,
                &[left, right],
            )
        },
    }
}
