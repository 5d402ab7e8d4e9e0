//! Literals, selections of parts, and assignments.

use std::rc::Rc;

use super::{ASSIGN, ATOM, Access, Done, Form, Lower, PREFIX, SELECT, Value, padded, unknown};
use crate::shader::glsl::ast::{Expr, ExprKind};
use crate::shader::glsl::es::Es;
use crate::shader::glsl::names;
use crate::shader::glsl::types::{Base, Ty};
use crate::shader::preprocess::condition::integer;
use crate::shader::token::Token;

const LANES: [&str; 3] = ["xyzw", "rgba", "stpq"];

impl Value {
    /// Lanes of a scalar or vector.
    pub(super) fn lanes(&self, lanes: &[usize]) -> Self {
        let Ty::Vector(base, size) = self.ty else { return self.clone() };
        let ty = Ty::Vector(base, lanes.len());
        match &self.form {
            _ if lanes.iter().copied().eq(0..size) => self.clone(),
            _ if size == 1 => Self::call(&ty, ty.clone(), std::slice::from_ref(self)),
            Form::Swizzle(vector, inner) => vector.lanes(&lanes.iter().map(|&lane| inner[lane]).collect::<Vec<_>>()),
            _ => {
                let distinct = lanes.iter().enumerate().all(|(index, lane)| !lanes[..index].contains(lane));
                let code = format!(
                    "{}.{}",
                    self.within(ATOM),
                    lanes.iter().map(|&lane| &LANES[0][lane..=lane]).collect::<String>()
                );
                Self { form: Form::Swizzle(Rc::new(self.clone()), lanes.into()), ..self.part(code, ty, distinct) }
            }
        }
    }

    /// A part of it, which can be assigned to if the whole can.
    fn part(&self, code: String, ty: Ty, assignable: bool) -> Self {
        let access = if assignable && self.access != Access::Read { Access::Write } else { Access::Read };
        Self { access, effects: self.effects, ..Self::new(code, ty, ATOM) }
    }

    /// The path of a uniform's part.
    fn path(&self, selector: &str) -> Form {
        if let Form::Uniform(path) = &self.form { Form::Uniform(format!("{path}{selector}")) } else { Form::Plain }
    }

    /// Steps in a row, whose result is that of `last`.
    pub(super) fn sequence(steps: Vec<String>, last: &str, ty: Ty) -> Self {
        // naga's comma needs values, so steps with no result are statements.
        let code = if ty == Ty::Void { steps.join("; ") } else { format!("({}, {last})", steps.join(", ")) };
        Self { effects: true, ..Self::new(code, ty, ATOM) }
    }
}

impl Lower<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Done<Value> {
        const MAX_NESTING: usize = 1000;
        self.step(expr.token)?;
        if self.nesting == MAX_NESTING {
            let message = format!("operators and calls are nested deeper than the limit of {MAX_NESTING}");
            return Err(expr.token.over_limit(message));
        }
        self.nesting += 1;
        let value = match self.constant_macro(expr) {
            Some(name) => self.named_macro(name, expr),
            None => self.evaluate(expr),
        };
        self.nesting -= 1;
        value
    }

    /// An expression whose value is not used.
    pub(super) fn effect(&mut self, expr: &Expr) -> Done<Value> {
        let ExprKind::Postfix(operand) = &expr.kind else { return self.expr(expr) };
        self.step(expr.token)?;
        self.increment(operand, expr.token, true)
    }

    fn evaluate(&mut self, expr: &Expr) -> Done<Value> {
        let token = expr.token;
        match &expr.kind {
            ExprKind::Number => number(token),
            ExprKind::Name if matches!(token.str(), "true" | "false") => {
                Ok(Value::literal(Base::Bool, f64::from(token.is("true"))))
            }
            ExprKind::Name => self.variable(token),
            ExprKind::Prefix(operand) if matches!(token.str(), "++" | "--") => self.increment(operand, token, true),
            ExprKind::Prefix(operand) => self.expr(operand).and_then(|operand| self.unary(token, operand)),
            ExprKind::Postfix(operand) => self.increment(operand, token, false),
            ExprKind::Binary(operands) => {
                let (left, right) = (self.expr(&operands[0])?, self.expr(&operands[1])?);
                self.binary(token.str(), token, left, right)
            }
            ExprKind::Assign(operands) => {
                let value = self.expr(&operands[1])?;
                self.assign(&operands[0], token, &token.str()[..token.text.len() - 1], value)
            }
            ExprKind::Select(parts) => self.select(parts, token),
            ExprKind::Call(sizes, arguments) => self.call(token, sizes, arguments),
            ExprKind::Field(whole) => match (self.expr(whole)?, self.es) {
                (Value { ty: Ty::Vector(_, 1), .. }, Some(es)) => Err(es.has_no(token, "swizzle of a scalar")),
                (whole, _) => self.field(&whole, token),
            },
            ExprKind::Length(whole) => match self.expr(whole)? {
                whole @ Value { ty: Ty::Array(_, 0), .. } => {
                    Ok(Value::new(format!("{}.length()", whole.code), Ty::INT, ATOM))
                }
                Value { ty: Ty::Vector(..) | Ty::Matrix(..), .. }
                    if let Some(es @ Es { version: 300, .. }) = self.es =>
                {
                    Err(es.has_no(token, "`.length()` of a vector or a matrix"))
                }
                Value { ty: Ty::Array(_, count) | Ty::Vector(_, count) | Ty::Matrix(count, _), .. } => {
                    Ok(Value::literal(Base::Int, count as f64))
                }
                whole => Err(token.fault(format!("a {} has no length", whole.ty))),
            },
            ExprKind::Index(parts) => self.index(parts, token),
            ExprKind::List(_) => Err(token.fault("a list in braces can only be a variable's initial value")),
        }
    }

    pub(super) fn condition(&mut self, expr: &Expr) -> Done<Value> {
        let value = self.expr(expr)?;
        if value.ty == Ty::BOOL {
            Ok(value)
        } else {
            Err(expr.token.fault(format!("a condition must be a bool, not a {}", value.ty)))
        }
    }

    fn select(&mut self, [test, then, otherwise]: &[Expr; 3], token: Token) -> Done<Value> {
        let (test, then, otherwise) = (self.condition(test)?, self.expr(then)?, self.expr(otherwise)?);
        let ty = if then.ty.converts_to(&otherwise.ty) { otherwise.ty.clone() } else { then.ty.clone() };
        Ok(Self::choose(test, self.convert(then, &ty, token)?, self.convert(otherwise, &ty, token)?))
    }

    /// `?:`, which naga evaluates on one side only.
    pub(super) fn choose(test: Value, then: Value, otherwise: Value) -> Value {
        let code = match test.number {
            Some(holds) => return Value { access: Access::Read, ..if holds != 0.0 { then } else { otherwise } },
            None if then.ty == Ty::Void => {
                format!("if ({}) {{ {}; }} else {{ {}; }}", test.code, then.code, otherwise.code)
            }
            None => format!("{} ? {} : {}", test.within(SELECT + 1), then.within(SELECT), otherwise.within(SELECT)),
        };
        Value { fixed: false, ..Value::of(code, then.ty.clone(), SELECT, &[test, then, otherwise]) }
    }

    fn field(&mut self, whole: &Value, name: Token) -> Done<Value> {
        let missing = |known: Vec<&'static str>| unknown(name, format!("a {} has no `{}`", whole.ty, name.text), known);
        match (&whole.form, &whole.ty) {
            (Form::Instance(members), _) => members
                .iter()
                .find(|(known, _)| name.is(known))
                .map(|(_, value)| value.clone())
                .ok_or_else(|| missing(members.iter().map(|member| member.0).collect())),
            (_, Ty::Struct(structure)) => {
                let (_, ty) = structure
                    .members
                    .iter()
                    .find(|(known, _)| name.is(known))
                    .ok_or_else(|| missing(structure.members.iter().map(|member| member.0).collect()))?;
                let form = whole.path(&format!(".{}", name.text));
                if ty.is_opaque() && matches!(form, Form::Plain) {
                    return Err(self.untranslatable(
                        name.fault("a sampler in a structure can only be used straight from its uniform"),
                    ));
                }
                Ok(padded::member(Value {
                    form,
                    ..whole.part(format!("{}.{}", whole.within(ATOM), names::safe(name.str())), ty.clone(), true)
                }))
            }
            (_, Ty::Vector(_, size)) => {
                let lanes = LANES.iter().find_map(|set| {
                    name.str().chars().map(|letter| set[..*size].find(letter)).collect::<Option<Vec<_>>>()
                });
                let lanes = lanes.filter(|lanes| lanes.len() <= 4).ok_or_else(|| missing(Vec::new()))?;
                let mut picked = whole.lanes(&lanes);
                // A colour keeps its letters.
                if let (Form::Swizzle(_, lanes), true) = (&picked.form, LANES[1].contains(&name.str()[..1])) {
                    picked.code.truncate(picked.code.len() - lanes.len());
                    picked.code.extend(lanes.iter().map(|&lane| &LANES[1][lane..=lane]));
                }
                Ok(picked)
            }
            _ => Err(missing(Vec::new())),
        }
    }

    fn index(&mut self, [whole, index]: &[Expr; 2], token: Token) -> Done<Value> {
        let whole = self.expr(whole)?;
        let whole = if let Form::Padded(name) = &whole.form { Value { code: name.clone(), ..whole } } else { whole };
        let hoisted = self.body.hoisted.take();
        let (written, index) = (index, self.expr(index));
        self.body.hoisted = hoisted;
        let mut index = index?;
        let (ty, count) = match &whole.ty {
            _ if !matches!(index.ty, Ty::Vector(Base::Int | Base::Uint, 1)) => {
                return Err(token.fault(format!("an index must be a whole number, not a {}", index.ty)));
            }
            Ty::Array(element, count) => ((**element).clone(), *count),
            Ty::Matrix(columns, rows) => (Ty::Vector(Base::Float, *rows), *columns),
            Ty::Vector(base, size @ 2..) => (Ty::Vector(*base, 1), *size),
            ty => return Err(token.fault(format!("a {ty} cannot be indexed"))),
        };
        let element = |number: usize| Value {
            form: whole.path(&format!("[{number}]")),
            ..whole.part(format!("{}[{number}]", whole.within(ATOM)), ty.clone(), true)
        };
        let value = match index.number {
            Some(number) if number < 0.0 || number >= count as f64 && count > 0 => {
                return Err(token.fault(format!("the index {number} is outside a {}", whole.ty)));
            }
            Some(number) if matches!(whole.ty, Ty::Vector(..)) => return Ok(whole.lanes(&[number as usize])),
            Some(number) => element(number as usize),
            None if ty.is_opaque() => {
                if let Some(es) = self.es.filter(|es| es.version > 100 && !es.enables("gpu_shader5"))
                    && self.constant(written).is_none()
                {
                    es.needs(320, token, "index into samplers that is not constant")?;
                }
                Value { form: Form::Choice(index.within(PREFIX), (0..count).map(element).collect()), ..element(0) }
            }
            None => {
                if self.body.hoisted.is_some() {
                    let name = self.temporary(&index.ty, "index");
                    self.body.hoisted.get_or_insert_default().push(format!("{name} = {}", index.within(ASSIGN)));
                    index = Value::new(name, index.ty, ATOM);
                }
                Value {
                    effects: whole.effects || index.effects,
                    ..whole.part(format!("{}[{}]", whole.within(ATOM), index.code), ty, true)
                }
            }
        };
        Ok(match (&whole.form, &whole.ty) {
            (Form::Padded(_), _) => padded::member(value),
            (_, Ty::Matrix(..)) => Value { form: Form::Column, ..value },
            _ => value,
        })
    }

    /// What `expr` names, in a form that can be evaluated again and again once the returned steps have run.
    pub(super) fn place(&mut self, expr: &Expr) -> Done<(Vec<String>, Value)> {
        let outer = self.body.hoisted.replace(Vec::new());
        let place = self.expr(expr);
        let steps = std::mem::replace(&mut self.body.hoisted, outer).unwrap_or_default();
        writable(place?, expr.token).map(|place| (steps, place))
    }

    /// Stores `code` in a place that can be evaluated again. naga cannot write lanes of a matrix's column.
    pub(super) fn store(&mut self, place: &Value, code: &str) -> String {
        match &place.form {
            Form::Swizzle(column, lanes) if matches!(column.form, Form::Column) => {
                let copy = Value::new(self.temporary(&column.ty, "column"), column.ty.clone(), ATOM);
                format!("({0} = {1}, {2} = {code}, {1} = {0})", copy.code, column.code, copy.lanes(lanes).code)
            }
            Form::Padded(name) => {
                let copy = self.temporary(&place.ty, &place.copy_name());
                format!("({copy} = {code}, {}, {copy})", padded::copies(name, &copy, &place.ty).join(", "))
            }
            _ => format!("{} = {code}", place.code),
        }
    }

    /// `operator` is empty for a plain assignment.
    fn assign(&mut self, target: &Expr, token: Token, operator: &str, value: Value) -> Done<Value> {
        let place = writable(self.expr(target)?, target.token)?;
        self.whole_array(&place.ty, token)?;
        let in_column = matches!(&place.form, Form::Swizzle(vector, _) if matches!(vector.form, Form::Column));
        let (mut steps, place) =
            if in_column || place.effects && !operator.is_empty() { self.place(target)? } else { (Vec::new(), place) };
        let value = if operator.is_empty() { value } else { self.binary(operator, token, place.clone(), value)? };
        let value = self.convert(value, &place.ty, token)?.within(ASSIGN);
        if steps.is_empty() && !in_column {
            return Ok(Value { effects: true, ..Value::new(self.store(&place, &value), place.ty, ASSIGN) });
        }
        let held = self.temporary(&place.ty, "assigned");
        steps.extend([format!("{held} = {value}"), self.store(&place, &held)]);
        Ok(Value::sequence(steps, &held, place.ty))
    }

    fn increment(&mut self, target: &Expr, token: Token, prefix: bool) -> Done<Value> {
        let place = writable(self.expr(target)?, target.token)?;
        let base = place
            .ty
            .components()
            .map(|(base, _)| base)
            .filter(|&base| base != Base::Bool)
            .ok_or_else(|| token.fault(format!("`{}` cannot change a {}", token.text, place.ty)))?;
        if matches!(place.ty, Ty::Vector(_, 1)) && matches!(place.form, Form::Plain) && !place.effects {
            let code =
                if prefix { format!("{}{}", token.text, place.code) } else { format!("{}{}", place.code, token.text) };
            return Ok(Value { effects: true, ..Value::new(code, place.ty, PREFIX) });
        }
        let (mut steps, place) = self.place(target)?;
        let before = match prefix {
            true => place.clone(),
            false => Value::new(self.temporary(&place.ty, &place.copy_name()), place.ty.clone(), ATOM),
        };
        let after = self.binary(&token.str()[1..], token, before.clone(), Value::literal(base, 1.0))?;
        steps.extend((!prefix).then(|| format!("{} = {}", before.code, place.code)));
        steps.push(self.store(&place, &after.code));
        Ok(Value::sequence(steps, &before.code, place.ty))
    }
}

fn writable(place: Value, token: Token) -> Done<Value> {
    if place.access == Access::Read { Err(token.fault("this cannot be assigned to")) } else { Ok(place) }
}

fn number(token: Token) -> Done<Value> {
    let text = token.str();
    let is_float = !text.starts_with("0x") && !text.starts_with("0X") && text.contains(['.', 'e', 'E']);
    let parsed = match is_float {
        true => text.trim_end_matches(['f', 'F', 'l', 'L']).parse().ok().map(|number| (Base::Float, number)),
        false => {
            integer(text).map(|number| (if text.ends_with(['u', 'U']) { Base::Uint } else { Base::Int }, number.into()))
        }
    };
    parsed
        .map(|(base, number)| Value::literal(base, number))
        .ok_or_else(|| token.fault(format!("`{text}` is not a number")))
}
