//! naga's GLSL makes an entry point that copies its inputs to variables, calls `main`, and gathers the outputs.

use naga::{AddressSpace, Block, Expression, Function, Handle, Module, ShaderStage, Statement, TypeInner};

use crate::shader::ir::Builder;
use crate::shader::link::entry_name;
use crate::shader::passes::block_variable;

/// Makes one function of the two, and names what naga or the lowering left without a good name. The result
/// is a whole translation if the stage stands alone.
pub fn simplify(module: &mut Module, stage: ShaderStage) {
    absorb_main(module);
    module.entry_points.iter_mut().for_each(|entry| entry.name = entry_name(stage, 0));
    for (_, function) in module.functions.iter_mut() {
        if function.name.as_deref() == Some("main_") {
            function.name = Some(format!("{stage:?}_main").to_lowercase());
        }
    }
    for function in crate::shader::ir::functions_mut(module) {
        for (_, local) in function.local_variables.iter_mut() {
            if local.name.as_deref().is_some_and(|name| name.starts_with("sl_temp")) {
                local.name = Some("sl_temp".into());
            }
        }
    }
    for (_, variable) in module.global_variables.iter_mut() {
        if matches!(variable.space, AddressSpace::Uniform | AddressSpace::Storage { .. }) && variable.name.is_none() {
            variable.name = module.types[variable.ty].name.as_deref().map(block_variable);
        }
    }
    if let Some(result) = module.entry_points.first().and_then(|entry| entry.function.result.as_ref()) {
        let mut ty = module.types[result.ty].clone();
        if let (TypeInner::Struct { .. }, None) = (&ty.inner, &ty.name) {
            ty.name = Some(format!("{stage:?}Output"));
            module.types.replace(result.ty, ty);
        }
    }
}

/// `main` is the lowering's own: it is the last function, and has one `return`, at its end.
fn absorb_main(module: &mut Module) -> Option<()> {
    let entry = &mut module.entry_points.first_mut()?.function;
    let (handle, main) = module.functions.iter().next_back()?;
    let Function { mut expressions, body: mut inner, .. } = main.clone();
    if matches!(inner.last(), Some(Statement::Return { .. })) {
        inner.cull(inner.len() - 1..);
    }
    let mut code = Builder::new(&mut expressions);
    for statement in &entry.body {
        let statement = match *statement {
            Statement::Emit(_) => continue,
            Statement::Store { pointer, value } => {
                Statement::Store { pointer: copy(entry, pointer, &mut code)?, value: copy(entry, value, &mut code)? }
            }
            Statement::Call { function, .. } if function == handle => {
                Statement::Block(std::mem::replace(&mut inner, Block::new()))
            }
            Statement::Return { value: Some(value) } => {
                Statement::Return { value: Some(copy(entry, value, &mut code)?) }
            }
            Statement::Return { value: None } => Statement::Return { value: None },
            _ => return None,
        };
        code.push(statement);
    }
    entry.body = code.finish();
    (entry.expressions, entry.named_expressions) = (expressions, main.named_expressions.clone());
    entry.local_variables = main.local_variables.clone();
    for (other, function, span) in module.functions.take().drain() {
        if other != handle {
            module.functions.append(function, span);
        }
    }
    Some(())
}

/// One of the few kinds of expression that naga's entry point has. Each is used right after it is emitted.
fn copy(entry: &Function, handle: Handle<Expression>, code: &mut Builder) -> Option<Handle<Expression>> {
    let expression = match entry.expressions[handle] {
        ref plain @ (Expression::GlobalVariable(_) | Expression::FunctionArgument(_)) => plain.clone(),
        Expression::Load { pointer } => Expression::Load { pointer: copy(entry, pointer, code)? },
        Expression::Compose { ty, ref components } => {
            let components = components.iter().map(|&component| copy(entry, component, code)).collect::<Option<_>>()?;
            Expression::Compose { ty, components }
        }
        _ => return None,
    };
    Some(code.value(expression))
}
