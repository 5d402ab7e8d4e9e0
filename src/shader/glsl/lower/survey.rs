//! What `main` does not reach: it is checked where a version of GLSL ES is declared, and listed for the link.

use naga::ShaderStage;

use super::{Done, Lower};
use crate::diag::Cause;
use crate::shader::glsl::ast::Declaration;
use crate::shader::glsl::link::{Port, Role};
use crate::shader::glsl::types::Ty;
use crate::shader::token::{Fault, Token};

/// A type with a structure's members spelt out. `budget` counts down the members.
fn spelling(ty: &Ty, budget: &mut usize) -> String {
    match ty {
        Ty::Array(element, count) => format!("{}[{count}]", spelling(element, budget)),
        Ty::Struct(structure) if *budget >= structure.members.len() => {
            *budget -= structure.members.len();
            let members = structure.members.iter().map(|(name, ty)| format!("{} {name}; ", spelling(ty, budget)));
            format!("struct {{ {}}}", members.collect::<String>())
        }
        _ => ty.to_string(),
    }
}

impl Lower<'_> {
    /// Notes that `fault` may be about valid code that cannot be translated.
    pub(super) fn untranslatable(&mut self, fault: Fault) -> Fault {
        self.excused = true;
        fault
    }

    /// Runs `work` on code that is not drawn, which therefore only has to be valid.
    fn unreached<T>(&mut self, work: impl FnOnce(&mut Self) -> Done<T>) -> Done<Option<T>> {
        self.excused = false;
        match work(self) {
            Err(fault) if self.excused || fault.cause == Cause::Limit => Ok(None),
            done => done.map(Some),
        }
    }

    /// Checks the types of all the author's functions and initial values.
    pub(super) fn check_unreached(&mut self, own_tokens: usize) -> Done<()> {
        let unit = self.unit;
        for index in (0..unit.functions.len()).filter(|&index| unit.functions[index].tokens.start < own_tokens) {
            self.unreached(|this| this.function(index))?;
        }
        let declarators = unit.declarations.iter().flat_map(|declaration| &declaration.declarators);
        for declarator in declarators.filter(|declarator| declarator.value.is_some()) {
            self.unreached(|this| this.symbol(declarator.name))?;
        }
        Ok(())
    }

    /// The uniforms and varyings that are declared, whether or not they are used.
    pub(super) fn ports(&mut self) -> Done<Vec<Port>> {
        let (unit, mut ports) = (self.unit, Vec::new());
        let storage = if self.stage == ShaderStage::Vertex { "out" } else { "in" };
        for declaration in &unit.declarations {
            let qualifiers = &declaration.qualifiers;
            let role = match () {
                () if qualifiers.has("uniform") && !declaration.is_block => Role::Uniform,
                () if qualifiers.has(storage) || qualifiers.has("varying") => Role::Varying,
                () => continue,
            };
            let used = |this: &Self, name: Token| match declaration.declarators.first() {
                Some(instance) if declaration.is_block => this.globals.contains_key(&instance.name.text),
                _ => this.globals.contains_key(&name.text),
            };
            let members: &[Declaration] = match &declaration.ty.members {
                Some(members) if declaration.is_block => members,
                _ => std::slice::from_ref(declaration),
            };
            let location = qualifiers.layout("location").filter(|_| !declaration.is_block);
            let found = self.unreached(|this| {
                Ok((this.members(members)?, location.map(|location| this.whole_number(location)).transpose()?))
            })?;
            let (variables, location) = found.unwrap_or_default();
            ports.extend(variables.into_iter().filter(|(name, _)| !name.str().starts_with("gl_")).map(|(name, ty)| {
                Port {
                    name,
                    role,
                    ty: spelling(&ty, &mut 256),
                    location,
                    precision: None,
                    flat: qualifiers.has("flat"),
                    invariant: unit.is_invariant(name.str()),
                    used: used(self, name),
                }
            }));
        }
        Ok(ports)
    }
}
