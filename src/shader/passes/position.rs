//! The built-in position, as it leaves a vertex stage and as it reaches a fragment stage.

use naga::{
    BinaryOperator, Binding, BuiltIn, Expression, Handle, Literal, Module, ShaderStage, Statement, Type, TypeInner,
};

use crate::shader::ir::{Builder, demote, is_position};
use crate::shader::link::import;

const INVARIANT: Option<Binding> = Some(Binding::BuiltIn(BuiltIn::Position { invariant: true }));

/// Makes each vertex stage's position invariant. Without that, two programs that compute it alike may round
/// differently, and a pass that redraws a surface fails the depth test in patches.
pub fn invariant_position(module: &mut Module) {
    let entries = module.entry_points.iter_mut().filter(|entry| entry.stage == ShaderStage::Vertex);
    for result in entries.filter_map(|entry| entry.function.result.as_mut()) {
        if is_position(&result.binding) {
            result.binding = INVARIANT;
        }
        let mut ty = module.types[result.ty].clone();
        let TypeInner::Struct { members, .. } = &mut ty.inner else { continue };
        let Some(position) = members.iter_mut().find(|member| is_position(&member.binding)) else { continue };
        if std::mem::replace(&mut position.binding, INVARIANT) != INVARIANT {
            // No two types may be equal.
            while module.types.get(&ty).is_some() {
                ty.name.get_or_insert_default().push('_');
            }
            module.types.replace(result.ty, ty);
        }
    }
}

/// For Direct3D, where the `w` of `SV_Position` is the clip position's. In WGSL and GLSL it is one over that, and naga's
/// HLSL does not make up the difference (gfx-rs/wgpu issue 4963).
pub fn reciprocal_position_w(module: &mut Module, index: usize) {
    map_position(module, index, &|code, [x, y, z, w]| {
        let one = code.value(Expression::Literal(Literal::F32(1.0)));
        [x, y, z, code.binary(one, BinaryOperator::Divide, w)]
    });
}

/// Multiplies the pixel coordinates that a fragment stage reads.
pub fn scale_position(module: &mut Module, index: usize, scale: f32) {
    map_position(module, index, &|code, [x, y, z, w]| {
        let scale = code.value(Expression::Literal(Literal::F32(scale)));
        let [x, y] = [x, y].map(|lane| code.binary(lane, BinaryOperator::Multiply, scale));
        [x, y, z, w]
    });
}

/// Passes the position that a module's only entry point reads through the first function of `change`.
pub fn change_position(module: &mut Module, change: &Module) {
    let function = import(module, change)[0];
    let ty = module.functions[function].arguments[0].ty;
    map_position(module, 0, &|code, lanes| {
        let position = code.value(Expression::Compose { ty, components: lanes.into() });
        let changed = code.call(function, vec![position]);
        [0, 1, 2, 3].map(|lane| code.member(changed, lane))
    });
}

type Lanes = [Handle<Expression>; 4];

/// The fragment stage numbered `index` becomes a function, which a new entry point calls with the changed position.
fn map_position(module: &mut Module, index: usize, change: &dyn Fn(&mut Builder, Lanes) -> Lanes) {
    let changed = |code: &mut Builder, position, ty: Handle<Type>| {
        let lanes = [0, 1, 2, 3].map(|lane| code.member(position, lane));
        let components = change(code, lanes).into();
        code.value(Expression::Compose { ty, components })
    };
    let function = demote(module, index);
    let outer = &mut module.entry_points[index].function;
    let (mut code, mut arguments) = (Builder::new(&mut outer.expressions), Vec::new());
    for (argument, number) in outer.arguments.iter().zip(0..) {
        let value = code.value(Expression::FunctionArgument(number));
        arguments.push(match &module.types[argument.ty].inner {
            TypeInner::Struct { members, .. } if members.iter().any(|member| is_position(&member.binding)) => {
                let part = |(member, index): (&naga::StructMember, u32)| {
                    let part = code.member(value, index);
                    if is_position(&member.binding) { changed(&mut code, part, member.ty) } else { part }
                };
                let components = members.iter().zip(0..).map(part).collect();
                code.value(Expression::Compose { ty: argument.ty, components })
            }
            _ if is_position(&argument.binding) => changed(&mut code, value, argument.ty),
            _ => value,
        });
    }
    let result = outer.result.is_some().then(|| code.value(Expression::CallResult(function)));
    code.push(Statement::Call { function, arguments, result });
    code.push(Statement::Return { value: result });
    outer.body = code.finish();
}
