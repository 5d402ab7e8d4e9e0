//! naga's GLSL copies a stage's inputs and outputs through variables. So the lowering writes the entry point as a plain
//! function of a structure, which is given its bindings here.

use naga::{AddressSpace, Binding, Expression, Function, Handle, Module, ShaderStage, Statement, Type, TypeInner};

use crate::shader::entry_names::entry_name;
use crate::shader::ir::{functions_mut, rewrite};
use crate::shader::link::block_variable;

/// The function, its parameter, and the variable that a vertex stage returns.
pub const ENTRY: &str = "sl_entry";
pub const INPUTS: &str = "sl_in";
pub const OUTPUTS: &str = "sl_out";

/// What comes before the number and the meaning in the name of a variable that the lowering adds.
pub const TEMPORARY: &str = "sl_temp";

/// A loop whose step assigns to this ends when that is true.
pub const UNTIL: &str = "sl_until";

/// The bindings of the members of the function's parameter and of its result.
#[derive(Clone, Debug)]
pub struct Signature {
    pub inputs: Vec<Binding>,
    pub outputs: Vec<Binding>,
}

/// Makes [`ENTRY`] the entry point, and names what naga or the lowering left without a good name. The result is a whole
/// translation if the stage stands alone.
pub fn finish(module: &mut Module, stage: ShaderStage, signature: &Signature) {
    // It and an empty `main` are the last functions, so the others keep their handles.
    for (_, function, span) in module.functions.take().drain() {
        match function.name.as_deref() {
            Some("main") => {}
            Some(ENTRY) => module.entry_points[0].function = function,
            _ => _ = module.functions.append(function, span),
        }
    }
    module.entry_points[0].name = entry_name(stage, 0);
    if let Some(parameter) = module.entry_points[0].function.arguments.first() {
        bind_members(module, parameter.ty, &signature.inputs);
    }
    if let Some(mut result) = module.entry_points[0].function.result.take() {
        if !bind_members(module, result.ty, &signature.outputs) {
            result.binding = signature.outputs.first().cloned();
        }
        module.entry_points[0].function.result = Some(result);
    }
    for function in functions_mut(module) {
        restore_do_while(function);
        function.arguments.iter_mut().for_each(|argument| rename(&mut argument.name));
        function.local_variables.iter_mut().for_each(|(_, local)| rename(&mut local.name));
    }
    for (_, variable) in module.global_variables.iter_mut() {
        if matches!(variable.space, AddressSpace::Uniform | AddressSpace::Storage { .. }) && variable.name.is_none() {
            variable.name = module.types[variable.ty].name.as_deref().map(block_variable);
        }
        rename(&mut variable.name);
    }
}

fn restore_do_while(function: &mut Function) {
    rewrite(&mut function.body, &mut |statement| {
        if let Statement::Loop { continuing, break_if, .. } = statement
            && let Some(at) = continuing.iter().rposition(|it| !matches!(it, Statement::Emit(_)))
            && let Statement::Store { pointer, value } = continuing[at]
            && let Expression::LocalVariable(local) = function.expressions[pointer]
            && function.local_variables[local].name.as_deref() == Some(UNTIL)
        {
            continuing.cull(at..=at);
            *break_if = Some(value);
        }
    });
}

/// Returns whether the type is a structure.
fn bind_members(module: &mut Module, handle: Handle<Type>, bindings: &[Binding]) -> bool {
    let mut ty = module.types[handle].clone();
    let TypeInner::Struct { members, .. } = &mut ty.inner else { return false };
    members.iter_mut().zip(bindings).for_each(|(member, binding)| member.binding = Some(binding.clone()));
    ty.name = ty.name.map(|name| name.trim_start_matches("sl_").into());
    module.types.replace(handle, ty);
    true
}

/// These names only had to differ from the author's in GLSL.
fn rename(name: &mut Option<String>) {
    let better = match name.as_deref().unwrap_or_default() {
        INPUTS => "in",
        OUTPUTS => "out",
        own if let Some((_, meaning)) = own.strip_prefix(TEMPORARY).and_then(|rest| rest.split_once('_')) => meaning,
        own if let Some(output) = own.strip_prefix(OUTPUTS).and_then(|rest| rest.strip_prefix('_')) => output,
        _ => return,
    };
    *name = Some(better.into());
}
