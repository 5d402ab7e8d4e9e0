//! A macro that stands for a constant becomes a `const` of its name.

use super::value::{Binding, Value};
use super::{Lowered, Writer};
use crate::atom::Atom;
use crate::shader::hlsl::ast::Expr;
use crate::shader::token::Position;

#[derive(Default)]
pub struct Macros<'a> {
    /// Those that are to keep their names, by where each of their tokens is written.
    pub numbers: Option<&'a ahash::HashMap<Position, Atom>>,
    /// Those whose expressions are being written.
    open: Vec<Atom>,
    /// The names of their constants, by their own names and their values.
    declared: ahash::HashMap<(Atom, String), String>,
}

impl<'a> Writer<'a, '_> {
    /// The value that `write` gives for `expr`, under the name of the macro that this is all of, if there is one.
    pub(super) fn keeping_macro(
        &mut self,
        expr: &Expr,
        write: impl FnOnce(&mut Self) -> Lowered<Value<'a>>,
    ) -> Lowered<Value<'a>> {
        let name = self.macros.numbers.and_then(|numbers| numbers.get(&self.unit.tokens[expr.at].at));
        let Some(&name) = name.filter(|name| !self.macros.open.contains(name)) else { return write(self) };
        self.macros.open.push(name);
        let value = write(self);
        self.macros.open.pop();
        let value = value?;
        if !value.constant {
            return Ok(value);
        }
        let constant = self.macros.declared.entry((name, value.text.clone())).or_insert_with(|| {
            let constant = self.module.global(name.as_str());
            // With no type, it is worked out just as its expression would be in its place.
            let line = format!("const {constant} = {};\n", value.text);
            self.module.lines.push((line, Some(self.unit.tokens[expr.at].at)));
            constant
        });
        Ok(Value { text: constant.clone(), binding: Binding::Simple, ..value })
    }
}

impl Value<'_> {
    /// The number that it is, unless it has a macro's name to keep.
    pub fn bare_literal(&self) -> Option<f64> {
        let is_named = self.text.starts_with(|c: char| c.is_alphabetic() || c == '_');
        self.literal.filter(|_| !is_named || !self.constant || matches!(&*self.text, "true" | "false"))
    }
}
