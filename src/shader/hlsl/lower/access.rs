//! Members, swizzles and indices, and stores through them.

use super::types::spell_numeric;
use super::value::{Binding, Place, Resource, Value, has_rows, list};
use super::{Lowered, Writer};
use crate::diag::suggestion;
use crate::shader::d3d9::bytecode::{Base, Numeric, Shape, Type};
use crate::shader::hlsl::ast::Expr;

/// The numbers that a swizzle picks, counted row by row.
fn swizzle(name: &str, numeric: Numeric) -> Option<Vec<usize>> {
    let (rows, columns) = numeric.size();
    let picked: Option<Vec<_>> = if matches!(numeric.shape, Shape::Matrix(..)) {
        let element = |part: &str| {
            let (digits, first) = part.strip_prefix('m').map_or((part, b'1'), |digits| (digits, b'0'));
            let [row, column] =
                <[u8; 2]>::try_from(digits.as_bytes()).ok()?.map(|digit| usize::from(digit.wrapping_sub(first)));
            (row < rows && column < columns).then_some(row * columns + column)
        };
        name.strip_prefix('_')?.split('_').map(element).collect()
    } else {
        ["xyzw", "rgba"].into_iter().find_map(|set| name.chars().map(|letter| set[..columns].find(letter)).collect())
    };
    picked.filter(|lanes| lanes.len() <= 4)
}

impl<'a> Writer<'a, '_> {
    /// Some of the numbers of a numeric value. A matrix must be cheap to repeat.
    pub(super) fn lanes(&mut self, value: &Value<'a>, lanes: &[usize]) -> Value<'a> {
        let numeric = value.numeric();
        let ty = Numeric::vector(numeric.base, lanes.len());
        if let Some(Place { lanes: Some((whole, picked)), .. }) = &value.place {
            return self.lanes(whole, &lanes.iter().map(|&lane| picked[lane]).collect::<Vec<_>>());
        }
        if !has_rows(numeric) && lanes.iter().copied().eq(0..numeric.count()) {
            return value.clone().retyped(ty);
        }
        let letters =
            |columns: usize| lanes.iter().map(|lane| ['x', 'y', 'z', 'w'][lane % columns]).collect::<String>();
        let (columns, first) = (numeric.size().1, lanes[0]);
        let picked = if numeric.count() == 1 {
            Value::call(&spell_numeric(ty), std::slice::from_ref(value), ty).made_of(std::slice::from_ref(value))
        } else if !has_rows(numeric) {
            value.part(&format!(".{}", letters(4)), ty)
        } else if lanes.iter().all(|lane| lane / columns == first / columns) {
            value.part(&format!("[{}].{}", first / columns, letters(columns)), ty)
        } else {
            let scalars: Vec<_> = lanes.iter().map(|&lane| self.lanes(value, &[lane])).collect();
            Value::call(&spell_numeric(ty), &scalars, ty).made_of(&scalars)
        };
        let place = value.place.clone().filter(|place| place.cast.is_none());
        let scattered = |place: Place<'a>| Place { lanes: Some((value.clone().into(), lanes.into())), ..place };
        if lanes.len() == 1 { picked } else { Value { place: place.map(scattered), ..picked } }
    }

    /// A member of a structure, an element of an array, or a row of a matrix, which must exist.
    pub(super) fn nth(&mut self, whole: &Value<'a>, index: usize) -> Value<'a> {
        let Type::Struct(structure) = &whole.ty else { return self.element(whole, &format!("[{index}]")) };
        let held = if let Some(Type::Struct(padded)) = &whole.stored { padded } else { structure };
        let part = whole.part(&format!(".{}", self.declared(held).1[index]), structure.fields[index].ty.clone());
        self.unpad(part, &held.fields[index].ty)
    }

    fn element(&mut self, whole: &Value<'a>, suffix: &str) -> Value<'a> {
        let Type::Array(inner, _) = &whole.ty else {
            return whole.part(suffix, Numeric::vector(whole.numeric().base, whole.numeric().size().1));
        };
        let held = if let Some(Type::Array(padded, _)) = &whole.stored { padded } else { inner };
        self.unpad(whole.part(suffix, (**inner).clone()), held)
    }

    /// `value` has its own type, but its text is of the type `stored`.
    pub(super) fn unpad(&mut self, value: Value<'a>, stored: &Type) -> Value<'a> {
        match value.ty.numeric() {
            _ if value.ty == *stored => value,
            Some(own) => {
                let place = value.place.clone();
                Value { place, ..self.reshape(value.retyped(stored.clone()), own) }
            }
            None => Value { stored: Some(stored.clone()), ..value },
        }
    }

    pub(super) fn member(&mut self, whole: Value<'a>, name: &str, at: usize) -> Lowered<Value<'a>> {
        let fields = if let Type::Struct(structure) = &whole.ty { &structure.fields[..] } else { &[] };
        if let Some(index) = fields.iter().rposition(|field| field.name == name) {
            return Ok(self.nth(&whole, index));
        }
        let Some(lanes) = whole.ty.numeric().and_then(|numeric| swizzle(name, numeric)) else {
            let near = suggestion(name, fields.iter().map(|field| field.name.as_str()));
            return Err(self.fault(at, "X3018", format!("a `{}` has no `{name}`", whole.ty)).help(near));
        };
        let whole = if has_rows(whole.numeric()) && whole.place.is_none() { self.shared(whole) } else { whole };
        let mut picked = self.lanes(&whole, &lanes);
        if name.starts_with(['r', 'g', 'b', 'a'])
            && let Some((start, end)) = picked.text.rsplit_once('.')
        {
            let colours: Option<String> =
                end.chars().map(|lane| "xyzw".find(lane).map(|at| ['r', 'g', 'b', 'a'][at])).collect();
            picked.text =
                colours.filter(|_| picked.text != whole.text).map_or(picked.text.clone(), |it| format!("{start}.{it}"));
        }
        Ok(picked)
    }

    pub(super) fn index(&mut self, whole: Value<'a>, index: Value<'a>, expr: &'a Expr) -> Lowered<Value<'a>> {
        let count = whole
            .ty
            .length()
            .ok_or_else(|| self.fault(expr.at, "X3121", format!("a `{}` cannot be indexed", whole.ty)))?;
        let index = self.convert(index, &Numeric::vector(Base::Int, 1).into(), expr.at)?;
        let fixed = match index.literal {
            None if whole.resource.is_some() => self.whole_number(expr).ok(),
            literal => literal.map(|index| index as i64),
        };
        if let Some(outside) = fixed.filter(|index| !(0..count as i64).contains(index)) {
            return Err(self.fault(expr.at, "X3504", format!("the index {outside} is outside a `{}`", whole.ty)));
        }
        let fixed = fixed.map(|index| index as usize);
        if let (Some(resource), Type::Array(inner, _)) = (&whole.resource, &whole.ty) {
            let chosen = if fixed.is_none() { Some((self.shared(index).text, count)) } else { resource.chosen.clone() };
            let element = resource.element + fixed.unwrap_or(0) * inner.elements();
            return Ok(Value {
                resource: Some(Resource { var: resource.var, element, chosen }),
                ..whole.clone().retyped((**inner).clone())
            });
        }
        let (numeric, binding) =
            (whole.numeric(), index.binding.clamp(whole.binding.min(Binding::Postfix), Binding::Postfix));
        let element = match fixed {
            _ if whole.ty.numeric().is_some() && count == 1 => {
                whole.retyped(Numeric::vector(numeric.base, numeric.count()))
            }
            Some(lane) if whole.ty.numeric().is_some() && !has_rows(numeric) => self.lanes(&whole, &[lane]),
            _ if whole.ty.numeric().is_some() && !has_rows(numeric) => {
                whole.part(&format!("[{}]", index.text), Numeric::vector(numeric.base, 1))
            }
            _ => self.element(&whole, &format!("[{}]", index.text)),
        };
        Ok(Value { constant: element.constant && index.constant, binding: element.binding.max(binding), ..element })
    }

    /// Notes that `target` is written, and fails if it cannot be.
    pub(super) fn writable(&mut self, target: &Value<'a>, at: usize) -> Lowered<Place<'a>> {
        let place = target.place.clone().ok_or_else(|| self.fault(at, "X3025", "this cannot be assigned to"))?;
        let repeats =
            place.lanes.as_ref().is_some_and(|(_, lanes)| (1..lanes.len()).any(|at| lanes[..at].contains(&lanes[at])));
        if place.var.is("const") || repeats {
            let cause = if repeats {
                "a swizzle that repeats a lane".into()
            } else {
                format!("the constant `{}`", place.var.name)
            };
            return Err(self.fault(at, "X3025", format!("{cause} cannot be assigned to")));
        }
        if place.global && !place.var.is("static") {
            self.attempt.written.insert(place.var.name);
            self.warn(
                at,
                "X3025",
                format!("`{}` is a uniform, which only fxc /Gec lets a shader change", place.var.name),
            );
        }
        self.body.effects += 1;
        self.body.impure |= place.global;
        self.body.changed.insert(place.root.clone());
        Ok(place)
    }

    /// Stores `value`, which has the type of `target`.
    pub(super) fn store(&mut self, target: &Value<'a>, value: Value<'a>, at: usize) -> Lowered<()> {
        let place = self.writable(target, at)?;
        if let Some(whole) = place.cast {
            // The cast's numbers are the first of the whole, or for a matrix its top left corner.
            let (numbers, mut all) = (self.scalars(value), self.scalars((*whole).clone()));
            let width = |value: &Value| value.ty.numeric().filter(|ty| has_rows(*ty)).map(|ty| ty.size().1);
            let (own, stride) =
                width(target).zip(width(&whole)).filter(|_| numbers.len() < all.len()).unwrap_or((1, 1));
            numbers.into_iter().enumerate().for_each(|(at, number)| all[at / own * stride + at % own] = number);
            let value = self.assemble(&whole.ty, &mut all.into());
            return self.store(&whole, value, at);
        }
        let value = self.as_declared(place.var, value);
        let Some((whole, lanes)) = place.lanes else {
            // WGSL reads better with `x += y` than with `x = x + y`.
            let rest = value.text.strip_prefix(&target.text).and_then(|rest| rest.strip_prefix(' ')?.split_once(' '));
            let short = rest.filter(|(operator, operand)| {
                "+-*/".contains(operator) && !operand.contains(' ') && !has_rows(value.numeric())
            });
            let (operator, operand) = short.unwrap_or(("", &value.text));
            self.line(format!("{} {operator}= {operand};", target.text));
            return Ok(());
        };
        let (first, size) = (lanes[0], whole.ty.count());
        if !has_rows(whole.numeric()) && lanes.iter().copied().eq(first..first + lanes.len()) {
            let mut kept =
                |range: std::ops::Range<usize>| (!range.is_empty()).then(|| self.lanes(&whole, &Vec::from_iter(range)));
            let parts: Vec<_> =
                [kept(0..first), Some(value), kept(first + lanes.len()..size)].into_iter().flatten().collect();
            self.line(format!("{} = {}({});", whole.text, spell_numeric(whole.numeric()), list(&parts)));
            return Ok(());
        }
        let value = self.snapshot(value);
        for (from, to) in lanes.into_iter().enumerate() {
            let (to, from) = (self.lanes(&whole, &[to]), self.lanes(&value, &[from]));
            self.line(format!("{} = {};", to.text, from.text));
        }
        Ok(())
    }

    /// What a `precise` variable is given goes through a function, which the back end does not look through.
    pub(super) fn as_declared(&mut self, var: &crate::shader::hlsl::ast::Var, value: Value<'a>) -> Value<'a> {
        match value.ty.numeric().filter(|numeric| var.is("precise") && numeric.base.is_float() && !has_rows(*numeric)) {
            Some(ty) => Value::new(
                self.module.helper("precise", ty.count(), "(x: T) -> T { return x; }", &value.text),
                ty,
                Binding::Postfix,
            ),
            None => value,
        }
    }
}
