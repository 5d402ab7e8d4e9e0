//! Moves the outputs of a vertex stage apart, so that no two hold the same numbers.

use glam::Vec4;
use naga::{BinaryOperator, Expression, Literal, Module, Statement, TypeInner};

use crate::shader::ir::{Builder, demote, is_position};

/// Adds to outputs of a module's only entry point. `offset` gives for the name of an output a constant, and the
/// factors of the clip position's x and y.
pub fn offset_varyings(module: &mut Module, offset: impl Fn(&str) -> Option<[Vec4; 3]>) {
    let Some(ty) = module.entry_points[0].function.result.as_ref().map(|result| result.ty) else { return };
    let TypeInner::Struct { members, .. } = module.types[ty].inner.clone() else { return };
    let Some(position) = members.iter().position(|member| is_position(&member.binding)) else { return };
    let inner = demote(module, 0);
    let outer = &mut module.entry_points[0].function;
    let mut code = Builder::new(&mut outer.expressions);
    let arguments = code.parameters(outer.arguments.len());
    let result = code.call(inner, arguments);
    let position = code.member(result, position as u32);
    let [x, y] = [0, 1].map(|lane| code.member(position, lane));

    let mut components = Vec::new();
    for (index, member) in (0..).zip(&members) {
        let value = code.member(result, index);
        let rows = member.name.as_deref().filter(|_| !is_position(&member.binding)).and_then(&offset);
        let (Some(rows), Some((size, scalar))) = (rows, module.types[member.ty].inner.vector_size_and_scalar()) else {
            components.push(value);
            continue;
        };
        let mut lanes = Vec::new();
        for lane in 0..size.map_or(1, |size| size as usize) {
            let [mut sum, by_x, by_y] = rows.map(|row| code.value(Expression::Literal(Literal::F32(row[lane]))));
            for (factor, coordinate) in [(by_x, x), (by_y, y)] {
                let product = code.binary(factor, BinaryOperator::Multiply, coordinate);
                sum = code.binary(sum, BinaryOperator::Add, product);
            }
            let whole = Expression::As { expr: sum, kind: scalar.kind, convert: Some(scalar.width) };
            lanes.push(if scalar == naga::Scalar::F32 { sum } else { code.value(whole) });
        }
        let sum = match size {
            Some(_) => code.value(Expression::Compose { ty: member.ty, components: lanes }),
            None => lanes[0],
        };
        components.push(code.binary(value, BinaryOperator::Add, sum));
    }
    let value = code.value(Expression::Compose { ty, components });
    code.push(Statement::Return { value: Some(value) });
    outer.body = code.finish();
}
