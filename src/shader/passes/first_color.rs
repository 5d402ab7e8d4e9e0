//! A picture takes four floats at location 0. The device itself drops what goes to the other colour targets.

use naga::{
    Binding, BuiltIn, Expression, FunctionResult, Literal, Module, Scalar, ScalarKind, Statement, StructMember,
    TypeInner, VectorSize,
};

use crate::shader::ends;
use crate::shader::ir::{Builder, add_type, demote, located};

const COLOR: TypeInner = TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::F32 };

fn is_at(binding: &Option<Binding>, wanted: u32) -> bool {
    matches!(binding, Some(Binding::Location { location, .. }) if *location == wanted)
}

/// Whether the fragment stage numbered `index` needs no [`first_color`].
pub fn has_first_color(module: &Module, index: usize) -> bool {
    let outputs = ends(module, &module.entry_points[index], true);
    outputs.iter().any(|(_, ty, binding)| is_at(binding, 0) && module.types[*ty].inner == COLOR)
}

/// Has a module's only entry point return its first colour as four floats, and its depth.
pub fn first_color(module: &mut Module) {
    float_colors(module, 1);
}

/// The same for the first `count` colours. The numbers that one lacks are those of opaque black.
pub fn float_colors(module: &mut Module, count: u32) {
    let outputs = ends(module, &module.entry_points[0], true);
    let find = |location| {
        let at = outputs.iter().position(|(.., binding)| is_at(binding, location))?;
        let size = module.types[outputs[at].1].inner.vector_size_and_scalar().and_then(|it| it.0);
        Some((at, size.map_or(1, |size| size as usize)))
    };
    let colors: Vec<_> = (0..count).map(find).collect();
    let depth = outputs.iter().position(|(.., binding)| **binding == Some(Binding::BuiltIn(BuiltIn::FragDepth)));
    let depth = depth.map(|at| (at, outputs[at].1));

    let color = add_type(module, None, COLOR);
    let member =
        |name: &str, ty, binding, offset| StructMember { name: Some(name.into()), ty, binding: Some(binding), offset };
    let mut members = Vec::from_iter((0..count).map(|at| member(&format!("color{at}"), color, located(at), 16 * at)));
    members.extend(depth.map(|(_, ty)| member("depth", ty, Binding::BuiltIn(BuiltIn::FragDepth), 16 * count)));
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
    let output =
        |code: &mut Builder, at: usize| result.map(|all| if is_structure { code.member(all, at as u32) } else { all });
    let mut parts = Vec::new();
    for own in colors {
        let value = own.and_then(|(at, _)| output(&mut code, at));
        let floats = value.map(|expr| code.value(Expression::As { expr, kind: ScalarKind::Float, convert: Some(4) }));
        let padding = [0.0, 0.0, 0.0, 1.0].into_iter().skip(own.map_or(0, |(_, size)| size));
        let padding = padding.map(|number| code.value(Expression::Literal(Literal::F32(number))));
        let components = floats.into_iter().chain(padding).collect();
        parts.push(code.value(Expression::Compose { ty: color, components }));
    }
    parts.extend(depth.and_then(|(at, _)| output(&mut code, at)));
    let value = code.value(Expression::Compose { ty, components: parts });
    code.push(Statement::Return { value: Some(value) });
    outer.body = code.finish();
}
