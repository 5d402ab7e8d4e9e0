//! What an entry point does, from its IR.

use std::collections::BTreeMap;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, Binding, BuiltIn, Expression, Function, Handle, Module, Statement, TypeInner};

use super::ir::{is_position, statements};
use super::varyings::ends;
use crate::scene::{StageInfo, UniformUse};

/// The function of `common.wgsl` that applies an instance's transform and the camera's.
const PLACED: &str = "placed";

/// Of the entry point numbered `index`, and the functions that it reaches.
pub fn analyze(module: &Module, info: &ModuleInfo, index: usize) -> StageInfo {
    let entry = &module.entry_points[index];
    let mut stage = StageInfo {
        writes_depth: ends(module, entry, true).iter().any(|end| *end.2 == Some(Binding::BuiltIn(BuiltIn::FragDepth))),
        is_placed: is_placed(module, &entry.function),
        ..StageInfo::default()
    };

    let (mut waiting, mut reached) = (vec![&entry.function], vec![false; module.functions.len()]);
    while let Some(function) = waiting.pop() {
        for (statement, _) in statements(&function.body) {
            match statement {
                Statement::Kill => stage.discards = true,
                Statement::Loop { .. } => (stage.loops, stage.branches) = (true, true),
                Statement::If { .. } | Statement::Switch { .. } => stage.branches = true,
                Statement::Call { function, .. } if !std::mem::replace(&mut reached[function.index()], true) => {
                    waiting.push(&module.functions[*function]);
                }
                _ => {}
            }
        }
        for (_, expression) in function.expressions.iter() {
            match *expression {
                Expression::ImageSample { level, .. } => stage.derivatives |= level.implicit_derivatives(),
                Expression::Derivative { .. } => stage.derivatives = true,
                Expression::Override(setting) => stage.overrides.extend(module.overrides[setting].name.clone()),
                _ => {}
            }
        }
        note_uniforms(module, function, &mut stage.uniforms);
    }

    for (number, argument) in entry.function.arguments.iter().enumerate() {
        let read = members_read(module, info, (&entry.function, info.get_entry_point(index)), number);
        let inputs = match &module.types[argument.ty].inner {
            TypeInner::Struct { members, .. } => {
                members.iter().zip(0..).map(|(member, index)| (&member.binding, read & bit(index) != 0)).collect()
            }
            _ => vec![(&argument.binding, read != 0)],
        };
        for (binding, is_read) in inputs {
            stage.reads_position |= is_read && is_position(binding);
            if let Some(Binding::Location { location, interpolation, .. }) = binding {
                stage.reads_flat |= is_read && *interpolation == Some(naga::Interpolation::Flat);
                stage.inputs |= bit(*location);
                stage.inputs_read |= if is_read { bit(*location) } else { 0 };
            }
        }
    }
    stage
}

/// The last bit stands for all higher numbers too.
fn bit(number: u32) -> u32 {
    1 << number.min(31)
}

/// A bit for each member of a parameter that a function may read, itself or through those that it passes it to.
fn members_read(module: &Module, info: &ModuleInfo, (function, own): (&Function, &FunctionInfo), number: usize) -> u32 {
    let is_parameter = |handle: Handle<_>| function.expressions[handle] == Expression::FunctionArgument(number as u32);
    let (mut read, mut uses, mut understood) = (0, 0, 0);
    for (handle, expression) in function.expressions.iter() {
        match *expression {
            Expression::FunctionArgument(_) if is_parameter(handle) => uses += own[handle].ref_count,
            Expression::AccessIndex { base, index } if is_parameter(base) => {
                (read, understood) = (read | bit(index), understood + 1);
            }
            _ => {}
        }
    }
    if understood < uses {
        for (statement, _) in statements(&function.body) {
            let Statement::Call { function: callee, arguments, .. } = statement else { continue };
            for position in (0..arguments.len()).filter(|&position| is_parameter(arguments[position])) {
                read |= members_read(module, info, (&module.functions[*callee], &info[*callee]), position);
                understood += 1;
            }
        }
    }
    if understood < uses { u32::MAX } else { read }
}

fn note_uniforms(module: &Module, function: &Function, uniforms: &mut BTreeMap<String, UniformUse>) {
    // The name and type of the member of a block, or of the uniform that is no structure, which an expression points to.
    let uniform = |handle: Handle<Expression>| {
        let (block, member) = match function.expressions[handle] {
            Expression::AccessIndex { base, index } => (base, Some(index as usize)),
            _ => (handle, None),
        };
        let Expression::GlobalVariable(global) = function.expressions[block] else { return None };
        let global = &module.global_variables[global];
        match (&module.types[global.ty].inner, member) {
            _ if global.space != AddressSpace::Uniform => None,
            (TypeInner::Struct { members, .. }, Some(index)) => {
                Some((members[index].name.as_ref()?, members[index].ty))
            }
            (_, None) => Some((global.name.as_ref()?, global.ty)),
            (_, Some(_)) => None,
        }
    };
    for (handle, expression) in function.expressions.iter() {
        if let Some((name, _)) = uniform(handle)
            && !uniforms.contains_key(name)
        {
            uniforms.insert(name.clone(), UniformUse::Whole);
        }
        let (Expression::Access { base, .. } | Expression::AccessIndex { base, .. }) = *expression else { continue };
        let pointer = if let Expression::Load { pointer } = function.expressions[base] { pointer } else { base };
        if let Some((name, ty)) = uniform(pointer)
            && matches!(module.types[ty].inner, TypeInner::Matrix { .. } | TypeInner::Array { .. })
        {
            uniforms.insert(name.clone(), UniformUse::Indexed);
        }
    }
}

/// Whether the position that a function returns is always the result of [`PLACED`].
fn is_placed(module: &Module, function: &Function) -> bool {
    let Some(result) = &function.result else { return false };
    let expressions = &function.expressions;
    let is_call = |value: Handle<Expression>| matches!(expressions[value], Expression::CallResult(callee) if module.functions[callee].name.as_deref() == Some(PLACED));
    let member = match &module.types[result.ty].inner {
        TypeInner::Struct { members, .. } => members.iter().position(|member| is_position(&member.binding)),
        _ => None,
    };
    if member.is_none() && !is_position(&result.binding) {
        return false;
    }
    let all = statements(&function.body);
    // Whether a variable's position is assigned so, before any branch, and nothing else can change it.
    let holds_call = |variable: Handle<Expression>, member: u32| {
        let position = Expression::AccessIndex { base: variable, index: member };
        let overlaps = |mut pointer: Handle<Expression>| loop {
            match expressions[pointer] {
                Expression::AccessIndex { base, index } if base == variable => return index == member,
                Expression::AccessIndex { base, .. } | Expression::Access { base, .. } => pointer = base,
                _ => return pointer == variable,
            }
        };
        let changes = all.iter().filter(|(statement, _)| match statement {
            Statement::Store { pointer, .. } => overlaps(*pointer),
            Statement::Call { arguments, .. } => arguments.iter().copied().any(overlaps),
            _ => false,
        });
        let mut straight = function.body.iter().take_while(|statement| super::ir::blocks(statement).is_empty());
        let assigns = |statement: &Statement| matches!(*statement, Statement::Store { pointer, value } if expressions[pointer] == position && is_call(value));
        matches!(expressions[variable], Expression::LocalVariable(_)) && changes.count() == 1 && straight.any(assigns)
    };
    all.iter().all(|(statement, _)| {
        let Statement::Return { value: Some(value) } = **statement else { return true };
        match (&expressions[value], member) {
            (_, None) => is_call(value),
            (Expression::Compose { components, .. }, Some(member)) => is_call(components[member]),
            (&Expression::Load { pointer }, Some(member)) => holds_call(pointer, member as u32),
            _ => false,
        }
    })
}
