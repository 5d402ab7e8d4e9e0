//! Writes a `loop` that starts with its test as the `for` or the `while` that it was.

use super::tree::{Block, Function, Statement};

pub fn restore_loops(function: &mut Function) {
    let mentions = function.mentions();
    restore(&mut function.body, &mentions);
}

fn restore(block: &mut Block, mentions: &[usize]) {
    for mut statement in std::mem::take(block) {
        statement.blocks_mut().into_iter().for_each(|inner| restore(inner, mentions));
        let mut statement = with_test(statement);
        // A counter that nothing else uses is declared in the head.
        let is_counter = |before: &mut Statement| match (&*before, &statement) {
            (&Statement::Var(id, Some(_)), Statement::For { step, .. }) => {
                step.iter().any(|step| step.mentions(id) > 0) && statement.mentions(id) == mentions[id]
            }
            _ => false,
        };
        if let (Some(counter), Statement::For { start, .. }) = (block.pop_if(is_counter), &mut statement) {
            start.push(counter);
        }
        block.push(statement);
    }
}

fn with_test(statement: Statement) -> Statement {
    let Statement::Loop { mut body, continuing } = statement else { return statement };
    let fits_head = match &continuing[..] {
        [] => true,
        [step @ (Statement::Assign(..) | Statement::Call(_))] => {
            !body.iter().any(|it| matches!(it, Statement::Let(id, _) if step.mentions(*id) > 0))
        }
        _ => false,
    };
    match body.first() {
        Some(Statement::If(leaves, accept, reject))
            if fits_head && matches!((&accept[..], &reject[..]), ([Statement::Break], [])) =>
        {
            let condition = leaves.clone().negated();
            body.remove(0);
            Statement::For { start: Vec::new(), condition, step: continuing, body }
        }
        _ => Statement::Loop { body, continuing },
    }
}
