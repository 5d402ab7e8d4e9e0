//! Keeps a trace of very many calls quick to compile.
//!
//! A driver inlines every call, and with it all that the callee records. So repeated calls go to untraced copies.

use std::collections::HashSet;

use naga::{Expression, Function, Handle, Module, Statement};

use super::source_map::SourceMap;
use crate::shader::ir::{functions, functions_mut, rewrite, statements};

/// The most calls of the author's functions that are traced, counted as a driver inlines them.
const MAX_CALLS: usize = 48;

/// Puts untraced copies ahead of the module's functions if it has too many calls, and returns how many copies there are.
///
/// From the entry point down, each function then traces only its first call of another, until few enough are left.
pub fn thin_calls(module: &mut Module, map: &SourceMap) -> usize {
    if traced_calls(module, map, 0) <= MAX_CALLS {
        return 0;
    }
    let count = module.functions.len();
    let copies = Vec::from_iter(module.functions.iter().map(|(handle, _)| handle));
    let mut traced = Vec::new();
    for &copy in &copies {
        let (function, span) = (module.functions[copy].clone(), module.functions.get_span(copy));
        traced.push(module.functions.append(function, span));
    }
    for function in functions_mut(module).skip(count) {
        redirect(function, |callee| traced[callee.index()]);
    }
    for caller in (count..=2 * count).rev() {
        if traced_calls(module, map, count) <= MAX_CALLS {
            break;
        }
        let mut called = HashSet::new();
        if let Some(function) = functions_mut(module).nth(caller) {
            redirect(function, |callee| if called.insert(callee) { callee } else { copies[callee.index() - count] });
        }
    }
    count
}

/// Those of the entry point, but for calls of the first `untraced` functions.
fn traced_calls(module: &Module, map: &SourceMap, untraced: usize) -> usize {
    let mut counts = Vec::<usize>::new();
    for function in functions(module) {
        let calls = statements(&function.body).into_iter().map(|(statement, _)| match *statement {
            Statement::Call { function: callee, .. } if callee.index() >= untraced => {
                counts[callee.index()].saturating_add(usize::from(!map.is_ours(&module.functions[callee])))
            }
            _ => 0,
        });
        counts.push(calls.fold(0, usize::saturating_add));
    }
    counts.pop().unwrap_or(0)
}

fn redirect(function: &mut Function, mut other: impl FnMut(Handle<Function>) -> Handle<Function>) {
    rewrite(&mut function.body, &mut |statement| {
        if let Statement::Call { function: callee, result, .. } = statement {
            *callee = other(*callee);
            if let Some(result) = *result {
                function.expressions[result] = Expression::CallResult(*callee);
            }
        }
    });
}
