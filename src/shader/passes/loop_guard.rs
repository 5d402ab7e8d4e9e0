//! Ends endless loops.

use naga::{
    AddressSpace, BinaryOperator, Expression, GlobalVariable, MathFunction, Module, ResourceBinding, Scalar, Span,
    Statement, StorageAccess, TypeInner,
};

use crate::shader::ir::{Builder, add_type, functions_mut, rewrite};

/// Has each invocation count the rounds of all its loops, and leave them once there are more than `limit`. It then
/// writes to the word of storage at `alarm`, and the invocations that follow skip their loops.
pub fn guard_loops(module: &mut Module, limit: u32, alarm: Option<ResourceBinding>) {
    let ty = add_type(module, None, TypeInner::Scalar(Scalar::U32));
    let mut word = |name: &str, space, binding| {
        let (name, memory_decorations) = (Some(name.into()), naga::MemoryDecorations::empty());
        let variable = GlobalVariable { name, space, binding, ty, init: None, memory_decorations };
        module.global_variables.append(variable, Span::UNDEFINED)
    };
    let stored = AddressSpace::Storage { access: StorageAccess::LOAD | StorageAccess::STORE };
    let alarm = word("sl_loop_alarm", if alarm.is_some() { stored } else { AddressSpace::Private }, alarm);
    let rounds = word("sl_loop_rounds", AddressSpace::Private, None);
    // A loop's test is in its body, so the last time that the body starts is no round.
    let limit = limit + 1;
    let is_spent = |code: &mut Builder| {
        let (count, limit) = (code.load(rounds), code.u32(limit));
        code.binary(count, BinaryOperator::Greater, limit)
    };

    for function in functions_mut(module) {
        rewrite(&mut function.body, &mut |statement| {
            let Statement::Loop { body, .. } = statement else { return };
            let mut head = Builder::new(&mut function.expressions);
            let (count, one) = (head.load(rounds), head.u32(1));
            let count = head.binary(count, BinaryOperator::Add, one);
            head.store(rounds, count);
            let spent = is_spent(&mut head);
            head.when(spent, |code| code.push(Statement::Break));
            head.prepend_to(body);

            let mut code = Builder::new(&mut function.expressions);
            let (arg, arg1) = (code.load(rounds), Some(code.load(alarm)));
            let count = code.value(Expression::Math { fun: MathFunction::Max, arg, arg1, arg2: None, arg3: None });
            code.store(rounds, count);
            code.push(std::mem::replace(statement, Statement::Break));
            let spent = is_spent(&mut code);
            code.when(spent, |code| {
                let limit = code.u32(limit);
                code.store(alarm, limit);
            });
            *statement = Statement::Block(code.finish());
        });
    }
}
