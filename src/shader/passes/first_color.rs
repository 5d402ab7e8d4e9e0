//! A picture takes four floats at location 0. The device itself drops what goes to the other colour targets.

use naga::{
    Binding, BuiltIn, Expression, FunctionResult, Literal, Module, Scalar, ScalarKind, Statement, StructMember,
    TypeInner, VectorSize,
};

use crate::shader::ends;
use crate::shader::ir::{Builder, add_type, demote, located};

const COLOR: TypeInner = TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::F32 };

fn is_first(binding: &Option<Binding>) -> bool {
    matches!(binding, Some(Binding::Location { location: 0, .. }))
}

/// Whether the fragment stage numbered `index` needs no [`first_color`].
pub fn has_first_color(module: &Module, index: usize) -> bool {
    let outputs = ends(module, &module.entry_points[index], true);
    outputs.iter().any(|(_, ty, binding)| is_first(binding) && module.types[*ty].inner == COLOR)
}

/// Has a module's only entry point return its first colour as four floats, and its depth. The numbers that it lacks
/// are those of opaque black.
pub fn first_color(module: &mut Module) {
    let outputs = ends(module, &module.entry_points[0], true);
    let first = outputs.iter().position(|(.., binding)| is_first(binding));
    let size = first.map_or(0, |at| {
        module.types[outputs[at].1].inner.vector_size_and_scalar().and_then(|it| it.0).map_or(1, |size| size as usize)
    });
    let depth = outputs.iter().position(|(.., binding)| **binding == Some(Binding::BuiltIn(BuiltIn::FragDepth)));
    let depth = depth.map(|at| (at, outputs[at].1));

    let color = add_type(module, None, COLOR);
    let member =
        |name: &str, ty, binding, offset| StructMember { name: Some(name.into()), ty, binding: Some(binding), offset };
    let mut members = vec![member("color", color, located(0), 0)];
    members.extend(depth.map(|(_, ty)| member("depth", ty, Binding::BuiltIn(BuiltIn::FragDepth), 16)));
    let span = 16 * members.len() as u32;
    let ty = add_type(module, Some("sl_Shown".into()), TypeInner::Struct { members, span });

    let function = demote(module, 0);
    let outer = &mut module.entry_points[0].function;
    let own = outer.result.replace(FunctionResult { ty, binding: None });
    let mut code = Builder::new(&mut outer.expressions);
    let arguments = code.parameters(outer.arguments.len());
    let result = own.is_some().then(|| code.value(Expression::CallResult(function)));
    code.push(Statement::Call { function, arguments, result });
    let is_structure = own.is_some_and(|own| own.binding.is_none());
    let mut output = |at: usize| result.map(|all| if is_structure { code.member(all, at as u32) } else { all });
    let (first, depth) = (first.and_then(&mut output), depth.and_then(|(at, _)| output(at)));

    let floats = first.map(|expr| code.value(Expression::As { expr, kind: ScalarKind::Float, convert: Some(4) }));
    let padding = [0.0, 0.0, 0.0, 1.0][size..].iter().map(|&number| Expression::Literal(Literal::F32(number)));
    let components = floats.into_iter().chain(padding.map(|number| code.value(number))).collect();
    let color = code.value(Expression::Compose { ty: color, components });
    let value = code.value(Expression::Compose { ty, components: [color].into_iter().chain(depth).collect() });
    code.push(Statement::Return { value: Some(value) });
    outer.body = code.finish();
}
