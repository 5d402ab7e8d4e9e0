//! Values that must be known before a shader runs: sizes, defaults and states.
//!
//! Plain lists of literals are read directly. Anything else is written as WGSL, and run by the back end's executor.

use super::expr::flatten;
use super::{Attempt, Lowered, Writer};
use crate::shader::d3d9::bytecode::{Base, Profile, Type};
use crate::shader::d3d9::{Module, compile};
use crate::shader::hlsl::ast::{Expr, ExprKind, Pin, TypeName, Unit, Var};

/// Gives a uniform's numbers, if they are not its default.
pub type Overrides<'o> = &'o dyn Fn(&str) -> Option<Vec<f32>>;

/// The numbers of literals, their negatives, and float constructors and lists of those.
fn literals(expr: &Expr) -> Option<Vec<f32>> {
    let all = |items: &[Expr]| Some(items.iter().map(literals).collect::<Option<Vec<_>>>()?.concat());
    match &expr.kind {
        ExprKind::Number(value, _) => Some(vec![*value as f32]),
        ExprKind::Unary("-", inner) => Some(literals(inner)?.into_iter().map(|number| -number).collect()),
        ExprKind::List(items) => all(items),
        ExprKind::Construct(ty, items) if let TypeName::Known(Type::Numeric(numeric, _)) = ty.name => {
            all(items).filter(|numbers| numeric.base.is_float() && numbers.len() == numeric.count())
        }
        _ => None,
    }
}

impl<'a> Writer<'a, '_> {
    pub(super) fn visible_constants(&self) -> Vec<&'a Var> {
        let locals = self.body.scope.iter().filter_map(|(_, value)| Some(value.place.as_ref()?.var));
        self.outer.iter().copied().chain(locals.filter(|var| var.is("const") && var.value.is_some())).collect()
    }

    pub(super) fn whole_number(&mut self, expr: &'a Expr) -> Lowered<i64> {
        Ok(self.numbers(expr, None, &|_| None)?.first().map_or(0, |number| *number as i64))
    }

    /// The numbers of an expression, as the initializer of `var` if there is one.
    fn numbers(&mut self, expr: &'a Expr, var: Option<&'a Var>, overrides: Overrides) -> Lowered<Vec<f32>> {
        let ty = var.map(|var| self.resolve(&var.ty, Some(flatten(expr).len()))).transpose()?;
        let is_plain = |numbers: &Vec<f32>| {
            let keeps = |base: Base| {
                base.is_float() || numbers.iter().all(|&x| x == x.trunc() && (base.is_whole() || x == x * x))
            };
            ty.as_ref()
                .is_none_or(|ty| ty.count() == numbers.len() && ty.element().numeric().is_some_and(|it| keeps(it.base)))
        };
        if let Some(numbers) = literals(expr).filter(is_plain) {
            return Ok(numbers);
        }
        // A module of its own costs about as much as this many operations.
        self.step(expr.at, 200)?;
        let mut module = Module::default();
        let mut inner = Writer::new(self.unit, &mut module, Attempt { cautious: true, ..Attempt::default() });
        (inner.outer, inner.depth) = (self.visible_constants(), self.depth + 4);
        (inner.nesting, inner.steps) = (self.nesting, self.steps);
        let (value, body) = inner.apart(expr.at, |inner| {
            let value = if let Some(var) = var { inner.initializer(&var.ty, expr)? } else { inner.expr(expr)? };
            inner.cast(value.clone(), &value.ty, expr.at)
        })?;
        self.steps = inner.steps;
        let result = (format!("    return {};", value.text), None);
        let (ty, lines) = (inner.spell(&value.ty), [inner.initializers, body.lines, vec![result]].concat());
        let mut block = vec![0.0; module.numbers()];
        for uniform in &module.uniforms {
            let var = self.unit.globals.iter().find(|var| var.name == uniform.name);
            let numbers = match (overrides(&uniform.name), var) {
                (None, Some(var)) => self.apart(var.at, |writer| writer.default(var, overrides))?.0,
                (numbers, _) => numbers.unwrap_or_default(),
            };
            uniform
                .cells
                .iter()
                .for_each(|&(number, cell)| block[cell] = numbers.get(number).copied().unwrap_or_default());
        }
        let numbers = value.ty.is_data().then(|| compile::evaluate(&module.function("", &ty, lines), &block));
        numbers.flatten().ok_or_else(|| self.fault(expr.at, "X3011", "this must be a constant"))
    }

    fn default(&mut self, var: &'a Var, overrides: Overrides) -> Lowered<Vec<f32>> {
        var.value.as_ref().map_or(Ok(Vec::new()), |value| self.numbers(value, Some(var), overrides))
    }
}

/// Answers questions about a unit, outside any stage.
pub struct Evaluator<'a>(pub &'a Unit);

impl<'a> Evaluator<'a> {
    /// A variable's type, and the numbers of its initializer.
    pub fn variable(&self, var: &'a Var) -> Lowered<(Type, Vec<f32>)> {
        let mut module = Module::default();
        let mut writer = Writer::new(self.0, &mut module, Attempt::default());
        let ty = writer.type_of(var)?;
        let default = if ty.is_data() { writer.default(var, &|_| None)? } else { Vec::new() };
        Ok((ty, default))
    }

    /// The number that `register(...)` gives a variable among the registers of `letter`.
    pub fn register(&self, var: &'a Var, letter: char, profile: Profile) -> Option<u32> {
        let (name, is_of_kind) =
            (profile.to_string(), |pin: &&Pin| pin.register.to_ascii_lowercase().starts_with(letter));
        let pin = var
            .registers
            .iter()
            .filter(is_of_kind)
            .filter(|pin| name.starts_with(pin.profile))
            .max_by_key(|pin| pin.profile.len())?;
        let first: f32 = pin.register[1..].split(|c: char| !c.is_ascii_digit()).next()?.parse().unwrap_or(0.0);
        let offset = pin.offset.as_ref().and_then(|offset| self.numbers(offset, &|_| None).ok()?.first().copied());
        Some(((first + offset.unwrap_or(0.0).trunc()) as u32).min(2047))
    }

    pub fn numbers(&self, expr: &'a Expr, overrides: Overrides) -> Lowered<Vec<f32>> {
        Writer::new(self.0, &mut Module::default(), Attempt::default()).numbers(expr, None, overrides)
    }
}
