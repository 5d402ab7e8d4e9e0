//! What fxc checks and a preview can do without: the names and types in code that never runs, and that each name is
//! declared once, before it is used.

use std::collections::HashSet;

use super::value::{Binding, Value};
use super::{Lowered, Writer};
use crate::shader::d3d9::bytecode::Type;
use crate::shader::hlsl::ast::{Function, Statement, StatementKind, TypeName, Var};
use crate::shader::token::{self, Fault};

/// The errors that hold under every profile and for any arguments.
const OF_THE_LANGUAGE: &str =
    "X3003 X3004 X3013 X3014 X3017 X3018 X3019 X3020 X3022 X3025 X3079 X3080 X3082 X3518 X3532";

fn is_of_the_language(fault: &Fault) -> bool {
    fault.code.is_some_and(|code| OF_THE_LANGUAGE.contains(code))
}

impl<'a> Writer<'a, '_> {
    /// The first such error in any function or static variable of the file.
    pub fn fault_in_any_function(&mut self) -> Option<Fault> {
        self.is_checking = true;
        let is_number = |var: &&Var| matches!(var.ty.name, TypeName::Known(Type::Numeric(..)));
        for var in self.unit.globals.iter().filter(|var| var.is("static")).filter(is_number) {
            if let Some(fault) = self.fault_of(|writer| writer.global(var).map(drop)) {
                return Some(fault);
            }
        }
        let mut signatures = HashSet::new();
        self.unit.functions.iter().find_map(|function| {
            let Var { name, at, .. } = function.result;
            self.fault_of(|writer| {
                let types = writer.parameter_types(function)?;
                // Some types that fxc tells apart are one type here, so their spelling counts too.
                let spelled = |var: &Var| (token::spell(&writer.unit.tokens[var.ty.at..var.at]), var.is_output());
                let spellings = Vec::from_iter(function.parameters.iter().map(spelled));
                if !signatures.insert((name, format!("{types:?}"), spellings)) {
                    return Err(writer.fault(at, "X3003", format!("`{name}` has a body already")));
                }
                writer.alone(function, &types)
            })
        })
    }

    fn fault_of(&mut self, check: impl FnOnce(&mut Self) -> Lowered<()>) -> Option<Fault> {
        let fault = check(self).err()?;
        // What was cut short must not pass for recursion.
        self.functions.retain(|_, written| written.is_some());
        self.globals.retain(|_, written| written.is_some());
        self.nesting = 0;
        is_of_the_language(&fault).then_some(fault)
    }

    fn alone(&mut self, function: &'a Function, types: &[Type]) -> Lowered<()> {
        self.declared_once(&function.parameters)?;
        let mut values = Vec::new();
        for (var, ty) in function.parameters.iter().zip(types) {
            if let Some(default) = var.value.as_ref().filter(|_| ty.is_data()) {
                self.apart(var.at, |writer| writer.initializer(&var.ty, default))?;
            }
            values.push(if ty.is_data() {
                Value::new(var.name, ty.clone(), Binding::Simple)
            } else {
                self.global(var)?
            });
        }
        self.callee(function, types, &values, function.result.at).map(drop)
    }

    fn declared_once(&self, vars: impl IntoIterator<Item = &'a Var>) -> Lowered<()> {
        let mut names = HashSet::new();
        let again = vars.into_iter().find(|var| !names.insert(var.name));
        again.map_or(Ok(()), |var| Err(self.fault(var.at, "X3003", format!("`{}` is declared twice", var.name))))
    }

    /// Checks them all, those after a `return` too, and goes on past what only this profile lacks.
    pub(super) fn check_statements(&mut self, statements: &'a [Statement]) -> Lowered<()> {
        let declared = |statement: &'a Statement| match &statement.kind {
            StatementKind::Declare(vars) => &vars[..],
            _ => &[],
        };
        self.declared_once(statements.iter().flat_map(declared))?;
        for statement in statements {
            let nesting = self.nesting;
            let Err(fault) = self.statement(statement) else { continue };
            let has_counter = matches!(statement.kind, StatementKind::For { .. });
            if fault.code.is_none() || is_of_the_language(&fault) || has_counter {
                return Err(fault);
            }
            self.nesting = nesting;
            self.globals.retain(|_, written| written.is_some());
            for var in declared(statement) {
                let ty = self.resolve(&var.ty, None).ok().filter(Type::is_data).ok_or_else(|| fault.clone())?;
                self.bind(var, var.name.into(), var.name.into(), ty);
            }
        }
        Ok(())
    }
}
