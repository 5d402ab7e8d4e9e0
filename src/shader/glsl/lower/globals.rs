//! Names and types: looking them up, and writing top-level ones on their first use.

use std::rc::Rc;

use super::{Access, Body, Done, Lower, MAX_CALL_DEPTH, Symbol, Value, unknown};
use crate::atom::Atom;
use crate::diag::Cause;
use crate::shader::glsl::ast::{Declaration, Declarator, Expr, ExprKind, Sizes, TypeName};
use crate::shader::glsl::names;
use crate::shader::glsl::types::{Base, Structure, Ty};
use crate::shader::token::{Fault, Token};
use crate::shader::wgsl::CONSTANT_PREFIX;

/// The largest variable, as it would lie in a block.
const MAX_BYTES: usize = 1 << 18;

impl Lower<'_> {
    pub(super) fn index_names(&mut self) -> Done<()> {
        for (index, declaration) in self.unit.declarations.iter().enumerate() {
            let ty = &declaration.ty;
            let structure = (ty.members.is_some() && !declaration.is_block && !ty.name.is("struct")).then_some(ty.name);
            // Redeclaring a built-in variable only qualifies it.
            for name in
                declaration.variables().into_iter().chain(structure).filter(|name| !name.str().starts_with("gl_"))
            {
                if self.declared.insert(name.text, index).is_some() {
                    return Err(name.fault(format!("`{}` is declared twice", name.text)));
                }
            }
        }
        for (index, function) in self.unit.functions.iter().enumerate() {
            self.functions.entry(function.name.text).or_default().push(index);
        }
        self.survey_bindings();
        self.survey_uniforms()
    }

    /// Runs `work` as if at the top level. `id` tells overloads apart.
    pub(super) fn at_top<T>(&mut self, name: Token, id: usize, work: impl FnOnce(&mut Self) -> Done<T>) -> Done<T> {
        if self.underway.contains(&(name.text, id)) {
            return Err(self.at.fault(format!("`{}` depends on itself, and GLSL has no recursion", name.text)));
        }
        if self.underway.len() > MAX_CALL_DEPTH {
            return Err(self.at.over_limit(format!("calls are nested deeper than the limit of {MAX_CALL_DEPTH}")));
        }
        self.underway.push((name.text, id));
        let (outer, at) = (std::mem::take(&mut self.body), std::mem::replace(&mut self.at, name));
        let done = work(self);
        // An initialiser's temporaries belong to the entry point.
        let Body { temporaries, .. } = std::mem::replace(&mut self.body, outer);
        self.prologue.splice(..0, temporaries.into_iter().map(|line| (line, name)));
        self.underway.pop();
        self.at = at;
        done
    }

    /// What `name` means here, if anything.
    pub(super) fn symbol(&mut self, name: Token) -> Done<Option<Symbol>> {
        if let Some(symbol) =
            self.body.scopes.iter().rev().chain([&self.globals]).find_map(|scope| scope.get(&name.text))
        {
            return Ok(Some(symbol.clone()));
        }
        match self.declared.get(&name.text) {
            Some(&index) => self.at_top(name, usize::MAX, |this| this.global(&this.unit.declarations[index], name))?,
            None => {
                let found = self.built_in_variable(name)?;
                self.globals.extend(found.map(|value| (name.text, Symbol::Value(value))));
            }
        }
        Ok(self.globals.get(&name.text).cloned())
    }

    pub(super) fn variable(&mut self, name: Token) -> Done<Value> {
        match self.symbol(name)? {
            Some(Symbol::Value(value)) => Ok(self.unfolded(value)),
            Some(Symbol::Type(_)) => Err(name.fault(format!("`{}` is a type, not a value", name.text))),
            None => {
                let known = self.body.scopes.iter().flat_map(|scope| scope.keys()).chain(self.declared.keys());
                let fault =
                    unknown(name, format!("`{}` is not declared", name.text), known.map(|known| known.as_str()));
                // Of the built-in variables, only the usual ones are translated.
                self.excused |= name.str().starts_with("gl_");
                Err(Fault { cause: Cause::Undeclared(name.text), ..fault })
            }
        }
    }

    fn named_constant(&mut self, name: &str, value: Value, at: Token) -> Value {
        let code = self.unique(name);
        self.lines.push((format!("const {} {code} = {};", value.ty, value.within(super::ASSIGN)), at));
        self.constants.insert(code.clone());
        Value { number: value.number, fixed: true, ..Value::variable(code, value.ty, Access::Read) }
    }

    /// The macro that an expression in a function comes from, if that stands for a constant.
    pub(super) fn constant_macro(&self, Expr { token, .. }: &Expr) -> Option<Atom> {
        let may_be = token.at != token.site && !self.cautious && self.body.result.is_some();
        may_be.then(|| self.numbers.get(&token.at).copied())?
    }

    /// The expression of such a macro, as a constant of its name.
    pub(super) fn named_macro(&mut self, name: Atom, expr: &Expr) -> Done<Value> {
        // Its parts are written as they would be outside a function.
        let result = self.body.result.take();
        let value = self.expr(expr);
        self.body.result = result;
        let value = value?;
        if !value.fixed {
            return Ok(value);
        }
        let key = (name, value.code.clone());
        if !self.macros.contains_key(&key) {
            let constant = self.named_constant(name.as_str(), value, Token { site: expr.token.at, ..expr.token });
            self.macros.insert(key.clone(), constant);
        }
        Ok(self.unfolded(self.macros[&key].clone()))
    }

    /// naga would put a constant's value in place of its name. So a function reads a variable that stands for it.
    fn unfolded(&mut self, value: Value) -> Value {
        if !value.fixed || self.cautious || self.body.result.is_none() || !self.constants.contains(&value.code) {
            return value;
        }
        let code = format!("{CONSTANT_PREFIX}{}", value.code);
        if self.taken.insert(code.clone()) {
            self.lines.push((format!("{} {code} = {};", value.ty, value.code), self.at));
        }
        Value { code, ..value }
    }

    /// Writes the part of `declaration` that gives `name`.
    fn global(&mut self, declaration: &Declaration, name: Token) -> Done<()> {
        if declaration.is_block {
            return self.block(declaration);
        }
        let Some(declarator) = declaration.declarators.iter().find(|declarator| declarator.name.text == name.text)
        else {
            return self.base_type(&declaration.ty).map(drop);
        };
        self.step(declarator.name)?;
        let (qualifiers, base) = (&declaration.qualifiers, self.base_type(&declaration.ty)?);
        let (ty, value) = self.typed(base, declarator)?;
        let value = match value {
            _ if qualifiers.has("uniform") => self.loose_uniform(name.str(), ty, declarator.value.as_ref())?,
            _ if ["in", "out", "attribute", "varying"].iter().any(|word| qualifiers.has(word)) => {
                self.interface_variable(declarator.name, qualifiers, ty)?
            }
            Some(value) if qualifiers.has("const") && value.fixed => {
                self.named_constant(name.str(), value, declarator.name)
            }
            value => {
                let code = self.unique(name.str());
                self.lines.push((
                    format!("{}{ty} {code};", if qualifiers.has("shared") { "shared " } else { "" }),
                    declarator.name,
                ));
                self.prologue.extend(
                    value.iter().map(|value| (format!("{code} = {};", value.within(super::ASSIGN)), declarator.name)),
                );
                let (access, number) = if qualifiers.has("const") {
                    (Access::Read, value.and_then(|value| value.number))
                } else {
                    (Access::Write, None)
                };
                Value { number, ..Value::variable(code, ty, access) }
            }
        };
        self.globals.insert(name.text, Symbol::Value(value));
        Ok(())
    }

    /// A declarator's type, and its initial value converted to it.
    pub(super) fn typed(&mut self, base: Ty, declarator: &Declarator) -> Done<(Ty, Option<Value>)> {
        let ty = self.sized(base, &declarator.sizes)?;
        if ty == Ty::Void {
            return Err(declarator.name.fault("a variable cannot be void"));
        }
        let Some(expr) = &declarator.value else { return Ok((ty, None)) };
        let value = self.initial_value(expr, &ty)?;
        Ok((value.ty.clone(), Some(value)))
    }

    fn initial_value(&mut self, expr: &Expr, ty: &Ty) -> Done<Value> {
        let ExprKind::List(items) = &expr.kind else {
            let value = self.expr(expr)?;
            let takes_size = matches!((ty, &value.ty), (Ty::Array(wanted, 0), Ty::Array(found, _)) if wanted == found);
            return if takes_size { Ok(value) } else { self.convert(value, ty, expr.token) };
        };
        let parts = ty.parts();
        let part = |index: usize| match ty {
            Ty::Array(element, _) => (**element).clone(),
            Ty::Vector(base, _) => Ty::Vector(*base, 1),
            _ => parts.get(index).map_or(Ty::FLOAT, |(_, ty)| ty.clone()),
        };
        let values = items
            .iter()
            .enumerate()
            .map(|(index, item)| self.initial_value(item, &part(index)))
            .collect::<Done<_>>()?;
        self.construct(ty.clone(), values, expr.token)
    }

    /// The type that `name` stands for, if it is one.
    pub(super) fn find_type(&mut self, name: Token) -> Done<Option<Ty>> {
        let could_be = self.body.scopes.iter().any(|scope| scope.contains_key(&name.text))
            || self
                .declared
                .get(&name.text)
                .is_some_and(|&index| self.unit.declarations[index].ty.name.text == name.text);
        Ok(match Ty::named(name.str()) {
            Some(ty) if name.str().starts_with('d') => {
                let message = "WGSL has no doubles, so they become 32-bit floats";
                if self.warnings.iter().all(|warning| warning.message != message) {
                    self.warn(name, message.into());
                }
                Some(ty)
            }
            None if could_be && let Some(Symbol::Type(ty)) = self.symbol(name)? => Some(ty),
            // A variable may have taken its own type's name.
            None if could_be && let Some(Symbol::Type(ty)) = self.globals.get(&name.text) => Some(ty.clone()),
            found => found,
        })
    }

    /// The type of a declaration, before its declarators' own sizes. A structure that it defines is written.
    pub(super) fn base_type(&mut self, name: &TypeName) -> Done<Ty> {
        let known = self.globals.get(&name.name.text).filter(|_| self.body.scopes.is_empty());
        let ty = match (&name.members, known) {
            (Some(_), Some(Symbol::Type(ty))) => ty.clone(),
            (Some(members), _) => self.structure(name.name, members)?,
            (None, _) => self.find_type(name.name)?.ok_or_else(|| {
                self.untranslatable(unknown(
                    name.name,
                    format!("`{}` is not a type that can be translated", name.name.text),
                    self.declared.keys().map(|known| known.as_str()),
                ))
            })?,
        };
        self.sized(ty, &name.sizes)
    }

    /// The names and types of a structure's or a block's members.
    pub(super) fn members(&mut self, declarations: &[Declaration]) -> Done<Vec<(Token, Ty)>> {
        let mut members = Vec::new();
        for declaration in declarations {
            let base = self.base_type(&declaration.ty)?;
            for declarator in &declaration.declarators {
                members.push((declarator.name, self.typed(base.clone(), declarator)?.0));
            }
        }
        Ok(members)
    }

    fn structure(&mut self, name: Token, declarations: &[Declaration]) -> Done<Ty> {
        let members = self.members(declarations)?.into_iter().map(|(name, ty)| (name.str(), ty)).collect();
        let ty = Ty::Struct(Rc::new(Structure::new(
            self.unique(if name.is("struct") { "Unnamed" } else { name.str() }),
            members,
        )));
        if ty.bulk() > MAX_BYTES {
            return Err(name.over_limit(format!("the structure is larger than the limit of {MAX_BYTES} bytes")));
        }
        let fields: String = ty
            .parts()
            .iter()
            .map(|(selector, ty)| format!("{} {}; ", super::padded::stored(ty), &selector[1..]))
            .collect();
        self.lines.extend((!fields.is_empty()).then(|| (format!("struct {ty} {{ {fields}}};"), name)));
        if !name.is("struct") {
            self.body.scopes.last_mut().unwrap_or(&mut self.globals).insert(name.text, Symbol::Type(ty.clone()));
        }
        Ok(ty)
    }

    pub(super) fn sized(&mut self, element: Ty, sizes: &Sizes) -> Done<Ty> {
        sizes.iter().rev().try_fold(element, |element, size| {
            let Some(size) = size else { return Ok(Ty::Array(element.into(), 0)) };
            let count = self.whole_number(size)?;
            if count < 1 || (count as usize).saturating_mul(element.bulk().max(16)) > MAX_BYTES {
                self.excused |= count > 0;
                return Err(size
                    .token
                    .fault(format!("an array has from one element to {MAX_BYTES} bytes, not {count} elements")));
            }
            Ok(Ty::Array(element.into(), count as usize))
        })
    }

    /// The value of a constant integer expression.
    pub(super) fn whole_number(&mut self, expr: &Expr) -> Done<i64> {
        match self.expr(expr)? {
            Value { ty: Ty::Vector(Base::Int | Base::Uint, 1), number: Some(number), .. } => Ok(number as i64),
            Value { ty: Ty::Vector(Base::Int | Base::Uint, 1), .. } if let Some(numbers) = self.constant(expr) => {
                Ok(numbers[0] as i64)
            }
            Value { ty, .. } => {
                self.excused |= matches!(ty, Ty::Vector(Base::Int | Base::Uint, 1));
                Err(expr.token.fault("this must be a constant whole number"))
            }
        }
    }

    /// Adds a local variable or parameter to the innermost scope, and returns its name in the output.
    pub(super) fn local(&mut self, name: Token, ty: Ty, access: Access, number: Option<f64>) -> Done<String> {
        // naga would take a variable for the type of the same name.
        let hides_type =
            self.declared.get(&name.text).is_some_and(|&index| self.unit.declarations[index].ty.name.text == name.text)
                || ty.to_string() == name.str();
        let code = if hides_type { format!("{}_", name.text) } else { names::safe(name.str()).into() };
        let value = Value { number, ..Value::variable(&code, ty, access) };
        match self.body.scopes.last_mut().and_then(|scope| scope.insert(name.text, Symbol::Value(value))) {
            Some(_) => Err(name.fault(format!("`{}` is declared twice", name.text))),
            None => Ok(code),
        }
    }
}
