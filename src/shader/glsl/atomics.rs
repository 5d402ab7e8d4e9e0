//! naga's GLSL has no atomic operations. Each goes through a function that only reads its target, and is made
//! atomic here, in naga's own representation.

use naga::{AtomicFunction, Expression, Handle, Module, Span, Statement, Type, TypeInner};

/// The start of such a function's name; the operation and a number follow. Its first parameter is the operand.
pub const PREFIX: &str = "sl_atomic";

pub fn operation(name: &str) -> Option<AtomicFunction> {
    Some(match name {
        "Add" => AtomicFunction::Add,
        "Min" => AtomicFunction::Min,
        "Max" => AtomicFunction::Max,
        "And" => AtomicFunction::And,
        "Or" => AtomicFunction::InclusiveOr,
        "Xor" => AtomicFunction::ExclusiveOr,
        "Exchange" => AtomicFunction::Exchange { compare: None },
        _ => return None,
    })
}

pub fn upgrade(module: &mut Module) {
    for (_, function) in module.functions.iter_mut() {
        narrow_barriers(&mut function.body);
        let Some(fun) =
            function.name.as_deref().and_then(|name| operation(name.strip_prefix(PREFIX)?.split('_').next()?))
        else {
            continue;
        };
        let Some(&Statement::Return { value: Some(read) }) = function.body.last() else { continue };
        let operand = function
            .expressions
            .iter()
            .find(|(_, expression)| matches!(expression, Expression::FunctionArgument(0)))
            .map(|(handle, _)| handle);
        let (Expression::Load { pointer }, Some(value)) = (&function.expressions[read], operand) else { continue };
        let (pointer, mut path) = (*pointer, Vec::new());
        let mut step = pointer;
        while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } = function.expressions[step] {
            path.push(if let Expression::AccessIndex { index, .. } = function.expressions[step] {
                index as usize
            } else {
                0
            });
            step = base;
        }
        if let Expression::GlobalVariable(global) = function.expressions[step] {
            module.global_variables[global].ty =
                atomic_at(&mut module.types, module.global_variables[global].ty, &path);
        }
        let result = function
            .expressions
            .append(Expression::AtomicResult { ty: function.arguments[0].ty, comparison: false }, Span::UNDEFINED);
        function.body.cull(function.body.len() - 1..);
        function.body.push(Statement::Atomic { pointer, fun, value, result: Some(result) }, Span::UNDEFINED);
        function.body.push(Statement::Return { value: Some(result) }, Span::UNDEFINED);
    }
}

/// `ty` with the scalar at `path`, whose outermost step is last, made atomic.
fn atomic_at(types: &mut naga::UniqueArena<Type>, ty: Handle<Type>, path: &[usize]) -> Handle<Type> {
    let mut changed = types[ty].clone();
    match (&mut changed.inner, path) {
        (TypeInner::Scalar(scalar), _) => changed.inner = TypeInner::Atomic(*scalar),
        (TypeInner::Array { base, .. }, [inner @ .., _]) => *base = atomic_at(types, *base, inner),
        (TypeInner::Struct { members, .. }, [inner @ .., index]) => {
            members[*index].ty = atomic_at(types, members[*index].ty, inner)
        }
        _ => {}
    }
    types.insert(changed, Span::UNDEFINED)
}

/// naga's `barrier` also waits for subgroups, which plain WGSL does not have.
fn narrow_barriers(block: &mut naga::Block) {
    crate::shader::ir::rewrite(block, &mut |statement| {
        if let Statement::ControlBarrier(kinds) = statement {
            *kinds &= naga::Barrier::STORAGE | naga::Barrier::WORK_GROUP;
        }
    });
}
