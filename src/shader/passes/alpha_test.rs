//! The fixed-function alpha test, for a fragment stage that has none.

use naga::{BinaryOperator, Binding, Expression, Literal, Module, Statement, TypeInner};

use crate::shader::ir::{Builder, rewrite};

/// Has the module's first entry point discard a fragment whose alpha is below `least`.
pub fn alpha_test(module: &mut Module, least: f32) {
    let Some(function) = module.entry_points.first_mut().map(|entry| &mut entry.function) else { return };
    let is_color = |member: &naga::StructMember| matches!(member.binding, Some(Binding::Location { location: 0, .. }));
    // The indices that lead from the result to its alpha.
    let path = match function.result.as_ref().map(|result| &module.types[result.ty].inner) {
        Some(TypeInner::Struct { members, .. }) => members.iter().position(is_color).map(|at| vec![at as u32, 3]),
        Some(TypeInner::Vector { .. }) => Some(vec![3]),
        _ => None,
    };
    let Some(path) = path else { return };
    rewrite(&mut function.body, &mut |statement| {
        let Statement::Return { value: Some(value) } = *statement else { return };
        let mut code = Builder::new(&mut function.expressions);
        let alpha = path.iter().fold(value, |base, &index| code.member(base, index));
        let least = code.value(Expression::Literal(Literal::F32(least)));
        let fails = code.binary(alpha, BinaryOperator::Less, least);
        code.when(fails, |code| code.push(Statement::Kill));
        code.push(Statement::Return { value: Some(value) });
        *statement = Statement::Block(code.finish());
    });
}
