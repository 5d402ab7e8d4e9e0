//! The limits of a module in any language. Past them, a driver's compiler would hang or crash.

use naga::{AddressSpace, Expression, Function, Module, Span, Statement, TypeInner};

use super::ir::{functions, statements};

/// The most declarations at the top level of a stage or a file.
pub const MAX_DECLARATIONS: usize = 8192;
/// The most tokens in a stage or a file, after includes and macros.
pub const MAX_TOKENS: usize = 1 << 19;

/// The most operations in a function once its calls are written out, as every driver does.
const MAX_OPERATIONS: usize = 1 << 20;
/// The deepest nesting of calls, and of types.
const MAX_DEPTH: usize = 100;
/// The most bytes in all the values that are larger than `SMALL`, and are not uniforms or buffers.
const MAX_BYTES: u64 = 512 << 10;
const SMALL: u64 = 256;

/// What is past a limit in a valid module, and where. Each arena has an item after all that it uses.
pub fn excess(module: &Module) -> Option<(Span, String)> {
    nested_type(module).or_else(|| long_function(module)).or_else(|| large_values(module))
}

fn nested_type(module: &Module) -> Option<(Span, String)> {
    let mut depths = Vec::new();
    module.types.iter().find_map(|(handle, ty)| {
        let depth = 1 + match &ty.inner {
            TypeInner::Array { base, .. } => depths[base.index()],
            TypeInner::Struct { members, .. } => members.iter().map(|it| depths[it.ty.index()]).max().unwrap_or(0),
            _ => 0,
        };
        depths.push(depth);
        let message = || format!("types are nested deeper than the limit of {MAX_DEPTH}");
        (depth > MAX_DEPTH).then(|| (module.types.get_span(handle), message()))
    })
}

fn long_function(module: &Module) -> Option<(Span, String)> {
    let mut known: Vec<(usize, usize)> = Vec::new();
    for function in functions(module) {
        let (mut operations, mut depth) = (1 + function.expressions.len(), 0);
        for (statement, span) in statements(&function.body) {
            let Statement::Call { function: callee, .. } = statement else { continue };
            let (inner, below) = known[callee.index()];
            (operations, depth) = (operations + inner, depth.max(below + 1));
            if depth > MAX_DEPTH {
                return Some((span, format!("calls are nested deeper than the limit of {MAX_DEPTH}")));
            }
            if operations > MAX_OPERATIONS {
                let limit = format!("the limit is {MAX_OPERATIONS} operations");
                return Some((span, format!("with its calls written out, the function is too large: {limit}")));
            }
        }
        known.push((operations, depth));
    }
    None
}

fn large_values(module: &Module) -> Option<(Span, String)> {
    let globals = module.global_variables.iter().filter(|(_, it)| it.space == AddressSpace::Private);
    let globals = globals.map(|(handle, it)| (it.ty, module.global_variables.get_span(handle)));
    let constants = module.constants.iter().map(|(handle, it)| (it.ty, module.constants.get_span(handle)));
    let locals = functions(module).flat_map(|Function { local_variables, expressions, .. }| {
        let zeros = expressions.iter().filter_map(|(handle, expression)| match expression {
            Expression::ZeroValue(ty) => Some((*ty, expressions.get_span(handle))),
            _ => None,
        });
        local_variables.iter().map(|(handle, it)| (it.ty, local_variables.get_span(handle))).chain(zeros)
    });
    let mut bytes = 0;
    let (_, span) = globals.chain(constants).chain(locals).find(|(ty, _)| {
        bytes += Some(module.types[*ty].inner.size(module.to_ctx()).into()).filter(|&size| size > SMALL).unwrap_or(0);
        bytes > MAX_BYTES
    })?;
    Some((span, format!("the arrays and structures take more than the limit of {} KiB in all", MAX_BYTES >> 10)))
}
