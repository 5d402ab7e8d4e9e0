//! Uniforms, static variables and samplers, each declared at its first use.

use super::expr::flatten;
use super::types::{cells, stored};
use super::value::{Binding, Place, Resource, Value};
use super::{Lowered, Writer};
use crate::diag::suggestion;
use crate::shader::d3d9::Uniform;
use crate::shader::d3d9::bytecode::Type;
use crate::shader::hlsl::ast::Var;

impl<'a> Writer<'a, '_> {
    pub(super) fn variable(&mut self, name: &str, at: usize) -> Lowered<Value<'a>> {
        if let Some((_, value)) = self.body.scope.iter().rfind(|(known, _)| *known == name) {
            return Ok(value.clone());
        }
        let declared = self.unit.globals.iter().chain(self.outer.iter().copied()).rfind(|var| var.name == name);
        let Some(var) = declared else {
            let known =
                self.body.scope.iter().map(|(name, _)| *name).chain(self.unit.globals.iter().map(|var| var.name));
            let near = suggestion(name, known);
            return Err(self.fault(at, "X3004", format!("`{name}` is not declared")).help(near));
        };
        if self.is_checking && var.at > at {
            return Err(self.fault(at, "X3004", format!("`{name}` is used before it is declared")));
        }
        self.global(var)
    }

    /// A variable that lives outside any function.
    pub(super) fn global(&mut self, var: &'a Var) -> Lowered<Value<'a>> {
        if let Some(known) = self.globals.get(&var.at) {
            return known
                .clone()
                .ok_or_else(|| self.fault(var.at, "X3004", format!("the value of `{}` depends on itself", var.name)));
        }
        self.globals.insert(var.at, None);
        let is_static = var.is("static") || self.outer.iter().any(|local| local.at == var.at);
        let (value, body) =
            self.apart(var.at, |writer| if is_static { writer.static_variable(var) } else { writer.uniform(var) })?;
        self.initializers.extend(body.lines);
        self.globals.insert(var.at, Some(value.clone()));
        Ok(value)
    }

    /// Its type, whose size may be that of its initializer.
    pub(super) fn type_of(&mut self, var: &'a Var) -> Lowered<Type> {
        let Some(value) = var.value.as_ref().filter(|_| matches!(var.ty.sizes.first(), Some(None))) else {
            return self.resolve(&var.ty, None);
        };
        let ty = self.resolve(&var.ty, Some(flatten(value).len()))?;
        if ty.is_data() { Ok(self.apart(var.at, |writer| writer.initializer(&var.ty, value))?.0.ty) } else { Ok(ty) }
    }

    fn static_variable(&mut self, var: &'a Var) -> Lowered<Value<'a>> {
        let value = var.value.as_ref().map(|value| self.initializer(&var.ty, value)).transpose()?;
        let ty = value.as_ref().map_or_else(|| self.resolve(&var.ty, None), |value| Ok(value.ty.clone()))?;
        if ty.is_data() { Ok(self.private(var, ty, value)) } else { value.map_or_else(|| self.uniform(var), Ok) }
    }

    fn private(&mut self, var: &'a Var, ty: Type, value: Option<Value<'a>>) -> Value<'a> {
        let (spelled, name) = (self.spell(&ty), self.module.global(var.name));
        let fixed = value.as_ref().filter(|value| value.constant);
        let constant = fixed.is_some() && var.is("const");
        let first = fixed.map(|value| format!(" = {}", value.text)).unwrap_or_default();
        let keyword = if constant { "const" } else { "var<private>" };
        self.module.lines.push((format!("{keyword} {name}: {spelled}{first};\n"), self.body.at));
        value.iter().filter(|value| !value.constant).for_each(|value| self.line(format!("{name} = {};", value.text)));
        let place = Some(Place { var, root: name.clone(), global: true, lanes: None, cast: None });
        Value { constant, place, ..Value::new(name, ty, Binding::Simple) }
    }

    fn uniform(&mut self, var: &'a Var) -> Lowered<Value<'a>> {
        let ty = self.type_of(var)?;
        if matches!(ty.element(), Type::Struct(_)) && (!ty.is_data() || ty.count() == 0) {
            return Err(self.fault(
                var.at,
                "X3090",
                format!("the structure `{}` must hold numbers, and nothing else", var.name),
            ));
        }
        if !ty.is_data() {
            return Ok(Value {
                resource: Some(Resource { var, element: 0, chosen: None }),
                ..Value::new(var.name, ty, Binding::Simple)
            });
        }
        let held = stored(&ty, false);
        let spelled = self.spell(&held);
        let (text, first) = self.module.member(var.name, &spelled, held.count());
        let cells = cells(&ty, &held).into_iter().map(|cell| first + cell).enumerate().collect();
        self.module.uniforms.push(Uniform {
            name: var.name.into(),
            ty: ty.clone(),
            cells,
            default: Vec::new(),
            column_vectors: false,
        });
        let place = Some(Place { var, root: text.clone(), global: true, lanes: None, cast: None });
        let value = self.unpad(Value { place, ..Value::new(text, ty.clone(), Binding::Simple) }, &held);
        if !self.attempt.written.contains(var.name) {
            return Ok(value);
        }
        let copy = self.cast(value, &ty, var.at)?;
        Ok(self.private(var, ty, Some(copy)))
    }
}
