//! Tests against 0, 1, 2 and so on need a literal each. A counter that is tested against zero as it falls needs one.
//!
//! fxc merges the subtractions again unless the counter is `precise`.

use super::edit::{Rewrite, Text, equality, length, parts};
use crate::shader::hlsl::ast::{Expr, ExprKind, Statement, StatementKind};
use crate::shader::token::Token;

/// A counter that is already counted down becomes `precise float`.
pub fn precise(text: &Text) -> Vec<Rewrite> {
    let rewrite = |(statement, _): (&Statement, bool)| {
        let StatementKind::Declare(vars) = &statement.kind else { return None };
        let ([var], tokens) = (&vars[..], &text.unit.tokens) else { return None };
        let is_counted = |pair: &[Token]| {
            pair.iter().any(|it| it.is(var.name)) && pair.iter().any(|it| matches!(it.str(), "--" | "++" | "-=" | "+="))
        };
        let (ty, value) = (text.bytes(&(var.ty.at..var.ty.at + 1))?, var.value.as_ref()?);
        let is_whole = matches!(text.slice(ty.clone()), "int" | "uint");
        if var.is("precise")
            || !is_whole && text.slice(ty.clone()) != "float"
            || !tokens[var.at..].windows(2).any(is_counted)
        {
            return None;
        }
        let mut edits = vec![(ty, "precise float".to_owned())];
        if is_whole && text.types.get(&value.tokens)?.numeric()?.base.is_float() {
            edits.push((text.bytes(&value.tokens)?, format!("(int)({})", text.spelled(value)?)));
        }
        let explanation = format!(
            "`{}` becomes a `precise float`, so that fxc does not merge its subtractions into new literals",
            var.name
        );
        Some(Rewrite { at: var.at, explanation, edits, prepares: false })
    };
    text.statements().filter_map(rewrite).collect()
}

/// Of an `if` with no `else` that tests a variable against a literal and leaves it alone: the test, the name and the value.
fn test<'s>(text: &'s Text, statement: &'s Statement) -> Option<(&'s Expr, &'s str, f64)> {
    let StatementKind::If(condition, then, None) = &statement.kind else { return None };
    let (variable, _, value) = equality(condition)?;
    let name = text
        .spelled(variable)
        .filter(|name| text.types.contains_key(&variable.tokens) && !text.may_change(then.tokens.clone(), name))?;
    Some((condition, name, value))
}

/// A row of tests against numbers that go up by one.
pub fn decrements(text: &Text) -> Vec<Rewrite> {
    let follows = |a: &Statement, b: &Statement| {
        test(text, a).zip(test(text, b)).is_some_and(|(a, b)| (a.1, a.2 + 1.0) == (b.1, b.2))
    };
    let rewrite = |row: &[Statement]| {
        let (_, name, first) = test(text, &row[0]).filter(|_| row.len() > 2)?;
        let (counter, start) = (text.fresh(&format!("{name}Left")), text.bytes(&row[0].tokens)?.start);
        let from = if first == 0.0 { name.to_owned() } else { format!("{name} - {first}") };
        let mut edits = vec![(start..start, format!("precise float {counter} = {from};{}", text.new_line(start)))];
        for statement in row {
            edits.push((text.bytes(&test(text, statement)?.0.tokens)?, format!("0 == {counter}--")));
        }
        let explanation = format!(
            "the {} tests of `{name}` become tests of a falling `precise` counter against zero, which need one literal",
            row.len()
        );
        Some(Rewrite { at: row[0].tokens.start, explanation, edits, prepares: true })
    };
    text.lists().into_iter().flat_map(|(list, _)| list.chunk_by(follows)).filter_map(rewrite).collect()
}

/// A read through an index has the same tests within it, so it is written out with a counter too.
pub fn reads(text: &Text) -> Vec<Rewrite> {
    let rewrite = |statement: &Statement, read: &Expr| {
        let ExprKind::Index(array, index) = &read.kind else { return None };
        let (name, count) = (
            text.whole_variable(index)?,
            length(text.types.get(&array.tokens)?).filter(|count| (3..=64).contains(count))?,
        );
        let (whole, bytes) = (text.bytes(&statement.tokens)?, text.bytes(&read.tokens)?);
        let (array, picked, counter) = (text.spelled(array)?, text.fresh("picked"), text.fresh(&format!("{name}Left")));
        let mut lines = vec![
            format!("{} = {array}[0];", text.types.get(&read.tokens)?.declare(&picked)),
            format!("precise float {counter} = {name};"),
        ];
        lines.extend((1..count).map(|at| format!("if (0 == --{counter}) {picked} = {array}[{at}];")));
        let before = lines.into_iter().map(|line| line + &text.new_line(whole.start)).collect();
        let explanation = format!(
            "the read through the index `{name}` becomes flat ifs on a falling `precise` counter, which need one literal"
        );
        Some(Rewrite {
            at: read.at,
            explanation,
            edits: vec![(whole.start..whole.start, before), (bytes, picked)],
            prepares: true,
        })
    };
    let mut rewrites = Vec::new();
    for (statement, _) in text.statements().filter(|(_, is_open)| *is_open) {
        let mut pending = match &statement.kind {
            StatementKind::Declare(vars) if vars.len() == 1 => Vec::from_iter(&vars[0].value),
            StatementKind::Expr(Expr { kind: ExprKind::Assign(_, _, value), .. }) => vec![&**value],
            StatementKind::Return(value) => Vec::from_iter(value),
            _ => Vec::new(),
        };
        while let Some(expr) = pending.pop() {
            rewrites.extend(rewrite(statement, expr));
            pending.extend(parts(expr));
        }
    }
    rewrites
}
