//! fxc checks the names and types in every function, even one that no entry point reaches.

use super::value::{Binding, Value};
use super::{Lowered, Writer};
use crate::shader::hlsl::ast::Function;
use crate::shader::token::Fault;

/// The errors that hold under every profile: of a name, a call, a conversion, a member, operands and a result.
const IN_ANY_PROFILE: [&str; 6] = ["X3004", "X3013", "X3017", "X3018", "X3020", "X3080"];

impl<'a> Writer<'a, '_> {
    /// The first such error in any function of the file.
    pub fn fault_in_any_function(&mut self) -> Option<Fault> {
        for function in &self.unit.functions {
            let Err(fault) = self.alone(function) else { continue };
            if fault.code.is_some_and(|code| IN_ANY_PROFILE.contains(&code)) {
                return Some(fault);
            }
            // What was cut short must not pass for recursion.
            self.functions.retain(|_, written| written.is_some());
            self.globals.retain(|_, written| written.is_some());
            self.nesting = 0;
        }
        None
    }

    fn alone(&mut self, function: &'a Function) -> Lowered<()> {
        let (types, mut values) = (self.parameter_types(function)?, Vec::new());
        for (var, ty) in function.parameters.iter().zip(&types) {
            values.push(if ty.is_data() {
                Value::new(var.name, ty.clone(), Binding::Simple)
            } else {
                self.global(var)?
            });
        }
        self.callee(function, &types, &values, function.result.at).map(drop)
    }
}
