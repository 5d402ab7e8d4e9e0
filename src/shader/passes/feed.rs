//! Has a vertex stage take a mesh's attributes, whatever its own are.

use naga::{Binding, BuiltIn, Expression, Function, FunctionArgument, Handle, Module, Statement, TypeInner};

use crate::shader::attributes::MESH;
use crate::shader::ir::{Builder, demote, is_position, located};
use crate::shader::link::import;

/// Gives a module's only entry point the attributes of [`MESH`] in the place of its own.
///
/// `values` has a function for each of its own, in order, whose parameters are named as in [`MESH`], or else are the
/// vertex's index. A further function, if there is one, changes the position that is returned.
pub fn feed(module: &mut Module, values: &Module) {
    let mut values = import(module, values).into_iter();
    let inner = demote(module, 0);
    let Module { entry_points, functions, types, .. } = module;
    let outer = &mut entry_points[0].function;
    let own = std::mem::take(&mut outer.arguments);
    let Function { arguments: parameters, expressions, .. } = outer;
    let mut code = Builder::new(expressions);

    let mut parameter = |code: &mut Builder, wanted: FunctionArgument| {
        let number = parameters.iter().position(|known| known.binding == wanted.binding).unwrap_or(parameters.len());
        parameters.extend((number == parameters.len()).then_some(wanted));
        code.value(Expression::FunctionArgument(number as u32))
    };
    let mut input = |code: &mut Builder, wanted: FunctionArgument| -> Handle<Expression> {
        let is_attribute = matches!(wanted.binding, Some(Binding::Location { .. }));
        let Some(value) = is_attribute.then(|| values.next()).flatten() else { return parameter(code, wanted) };
        let mut arguments = Vec::new();
        for taken in &functions[value].arguments {
            let location = MESH.iter().position(|(_, name)| taken.name.as_deref() == Some(name));
            let binding = location.map_or(Binding::BuiltIn(BuiltIn::VertexIndex), |at| located(at as u32));
            arguments.push(parameter(code, FunctionArgument { binding: Some(binding), ..taken.clone() }));
        }
        code.call(value, arguments)
    };
    let mut arguments = Vec::new();
    for argument in own {
        arguments.push(match &types[argument.ty].inner {
            TypeInner::Struct { members, .. } => {
                let members = members.iter().cloned();
                let wanted = members.map(|it| FunctionArgument { name: it.name, ty: it.ty, binding: it.binding });
                let components = wanted.map(|wanted| input(&mut code, wanted)).collect();
                code.value(Expression::Compose { ty: argument.ty, components })
            }
            _ => input(&mut code, argument),
        });
    }

    let mut value = code.call(inner, arguments);
    if let (Some(moved), Some(result)) = (values.next(), &functions[inner].result) {
        value = match &types[result.ty].inner {
            TypeInner::Struct { members, .. } => {
                let mut components = Vec::new();
                for (index, member) in (0..).zip(members) {
                    let part = code.member(value, index);
                    components.push(if is_position(&member.binding) { code.call(moved, vec![part]) } else { part });
                }
                code.value(Expression::Compose { ty: result.ty, components })
            }
            _ => code.call(moved, vec![value]),
        };
    }
    code.push(Statement::Return { value: Some(value) });
    outer.body = code.finish();
}
