//! Declares each variable as late and as deep as its meaning allows, and as a `let` if it is assigned once.
//!
//! In the IR a variable lives as long as its function. So it is declared within a loop only if each round assigns it
//! before reading it.

use ahash::HashMap;

use super::tree::{Access, Block, Expr, Function, Local, LocalId, Operation, Place, Statement};

/// A statement, in one of the blocks that lead to a mention.
#[derive(Clone, Copy)]
struct Step<'a> {
    /// Blocks are numbered in the order in which they open.
    block: usize,
    index: usize,
    statement: &'a Statement,
}

#[derive(Clone, Default)]
struct Usage<'a> {
    /// The way to the first mention, as far as the innermost block that holds all of them.
    path: Vec<Step<'a>>,
    writes: usize,
    /// Whether it has an index that is not constant, which is slow unless it is in memory.
    is_indexed: bool,
}

struct Declaration {
    id: LocalId,
    /// Whether the statement that it goes before is its first assignment, which it replaces.
    takes_assignment: bool,
    is_fixed: bool,
}

pub fn declare(function: &mut Function) {
    let mut usages = vec![Usage::default(); function.locals.len()];
    survey(&function.body, &mut Vec::new(), &mut 0, &mut usages);
    let mut declarations = HashMap::<_, Vec<_>>::default();
    for (id, Usage { path, writes, is_indexed }) in usages.into_iter().enumerate() {
        let (Some(_), Some(innermost)) = (&function.locals[id].variable, path.last()) else { continue };
        let outermost_loop = path.iter().find(|step| matches!(step.statement, Statement::Loop { .. }));
        let step = match outermost_loop {
            Some(step) if writes > 0 && !assigns(innermost.statement, id) => step,
            _ => innermost,
        };
        let takes_assignment = matches!(step.statement, Statement::Assign(..)) && assigns(step.statement, id);
        let is_fixed = writes == usize::from(takes_assignment) && !is_indexed;
        declarations.entry((step.block, step.index)).or_default().push(Declaration { id, takes_assignment, is_fixed });
    }
    insert(&mut function.body, &mut 0, &mut declarations, &function.locals);
}

fn survey<'a>(block: &'a Block, path: &mut Vec<Step<'a>>, count: &mut usize, usages: &mut [Usage<'a>]) {
    let number = std::mem::replace(count, *count + 1);
    for (index, statement) in block.iter().enumerate() {
        path.push(Step { block: number, index, statement });
        for head in statement.heads() {
            head.accesses(&mut |place, access| {
                let Place::Local(id) = place else { return };
                let usage = &mut usages[id];
                usage.writes += usize::from(access == Access::Write);
                if usage.path.is_empty() {
                    usage.path.clone_from(path);
                }
                let shared = usage.path.iter().zip(&*path).take_while(|(a, b)| a.block == b.block).count();
                usage.path.truncate(shared);
            });
            head.visit(&mut |expr| {
                if expr.operation == Operation::Index
                    && !expr.operands[1].is_constant()
                    && let Some(Place::Local(id)) = expr.place()
                {
                    usages[id].is_indexed = true;
                }
            });
        }
        if let Statement::Assign(target, _) = statement
            && let Some(Place::Local(id)) = target.place()
        {
            usages[id].writes += 1;
        }
        statement.blocks().into_iter().for_each(|inner| survey(inner, path, count, usages));
        path.pop();
    }
}

/// Whether a statement surely gives all of a variable a value, without reading it first.
pub fn assigns(statement: &Statement, id: LocalId) -> bool {
    let begins_so = |block: &Block| block.iter().find(|it| it.mentions(id) > 0).is_some_and(|first| assigns(first, id));
    match statement {
        Statement::Assign(target, value) => target.operation == Operation::Local(id) && value.mentions(id) == 0,
        Statement::If(condition, accept, reject) => {
            condition.mentions(id) == 0 && begins_so(accept) && begins_so(reject)
        }
        _ => false,
    }
}

fn insert(
    block: &mut Block,
    count: &mut usize,
    declarations: &mut HashMap<(usize, usize), Vec<Declaration>>,
    locals: &[Local],
) {
    let number = std::mem::replace(count, *count + 1);
    let mut copies = Vec::new();
    for (index, mut statement) in std::mem::take(block).into_iter().enumerate() {
        statement.blocks_mut().into_iter().for_each(|inner| insert(inner, count, declarations, locals));
        for Declaration { id, takes_assignment, is_fixed } in declarations.remove(&(number, index)).unwrap_or_default()
        {
            let Some(variable) = &locals[id].variable else { continue };
            let declared = |value: Option<Expr>| match value {
                Some(value) if value == Expr::call(&variable.ty, []) => Statement::Var(id, None),
                // naga would see through such a `let`, and refuse a division by it or an index that is never used.
                Some(value) if is_fixed && !(variable.is_integer && value.is_constant()) => Statement::Let(id, value),
                value => Statement::Var(id, value),
            };
            match statement {
                Statement::Assign(_, value) if takes_assignment => statement = declared(Some(value)),
                _ => block.push(declared(variable.initial.clone())),
            }
        }
        // naga's GLSL copies each parameter to a variable of the same name.
        match statement {
            Statement::Let(id, Expr { operation: Operation::Local(source), .. })
                if locals[source].variable.is_none() && locals[source].name == locals[id].name =>
            {
                copies.push((id, source));
            }
            other => block.push(other),
        }
    }
    for (id, source) in copies.into_iter().rev() {
        block.iter_mut().for_each(|statement| statement.replace(id, &Expr::local(source)));
    }
}
