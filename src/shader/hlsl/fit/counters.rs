//! Tests against 0, 1, 2 and so on need a literal each. A counter that is tested against zero as it falls needs one.
//!
//! fxc merges the subtractions again unless the counter is `precise`.

use super::edit::{Rewrite, Text, equality, parts};
use crate::shader::hlsl::ast::{Expr, ExprKind, Function, Statement, StatementKind, Var};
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

/// A uniform that is counted down, which fxc refuses, gets a `precise` copy.
pub fn uniforms(text: &Text) -> Vec<Rewrite> {
    let rewrite = |function: &Function, var: &Var| {
        let first = function.body.iter().find(|statement| text.may_change(statement.tokens.clone(), var.name))?;
        let (end, counter) = (function.body.last()?.tokens.end, text.fresh(&format!("{}Left", var.name)));
        let (start, tokens) = (text.bytes(&first.tokens)?.start, &text.unit.tokens);
        let uses = (first.tokens.start..end).filter(|&at| tokens[at].is(var.name) && !tokens[at - 1].is("."));
        let mut edits =
            uses.map(|at| Some((text.bytes(&(at..at + 1))?, counter.clone()))).collect::<Option<Vec<_>>>()?;
        edits.push((start..start, format!("precise float {counter} = {};{}", var.name, text.new_line(start))));
        let explanation = format!("a `precise` copy of the uniform `{}` is counted down in its place", var.name);
        Some(Rewrite { at: first.tokens.start, explanation, edits, prepares: true })
    };
    let uniforms = || text.unit.globals.iter().filter(|var| !var.is("static"));
    text.unit.functions.iter().flat_map(|function| uniforms().filter_map(move |var| rewrite(function, var))).collect()
}

/// Of an `if` with no `else`, or of `a = test ? b : c`: the test.
fn condition(statement: &Statement) -> Option<&Expr> {
    match &statement.kind {
        StatementKind::If(condition, _, None) => Some(condition),
        StatementKind::Expr(Expr { kind: ExprKind::Assign(_, _, value), .. })
            if let ExprKind::Choice(parts) = &value.kind =>
        {
            Some(&parts[0])
        }
        StatementKind::Block(only) if only.len() == 1 => condition(&only[0]),
        _ => None,
    }
}

/// If that tests a variable against a literal and leaves it alone: the test, the name and the value.
fn test<'s>(text: &'s Text, statement: &'s Statement) -> Option<(&'s Expr, &'s str, f64)> {
    let condition = condition(statement)?;
    let (variable, _, value) =
        equality(condition).filter(|(variable, ..)| text.types.contains_key(&variable.tokens))?;
    Some((condition, text.spelled(variable).filter(|name| !text.may_change(statement.tokens.clone(), name))?, value))
}

/// Declares a counter before `first`, and has each of `tests` step it. It starts at `name` less `from`.
fn counted(text: &Text, first: &Statement, tests: &[&Expr], name: &str, from: f64, step: &str) -> Option<Rewrite> {
    let (counter, start) = (text.fresh(&format!("{name}Left")), text.bytes(&first.tokens)?.start);
    let from = if from == 0.0 { name.to_owned() } else { format!("{name} - {from}") };
    let mut edits = vec![(start..start, format!("precise float {counter} = {from};{}", text.new_line(start)))];
    for test in tests {
        let bracketed = text.spelled(test)?.starts_with('(') && text.spelled(test)?.ends_with(')');
        edits.push((
            text.bytes(&test.tokens)?,
            if bracketed { format!("(0 == {counter}{step})") } else { format!("0 == {counter}{step}") },
        ));
    }
    let explanation =
        format!("the tests of `{name}` become tests of a `precise` counter against zero, which need one literal");
    Some(Rewrite { at: first.tokens.start, explanation, edits, prepares: true })
}

/// A row of tests against numbers that go up by one, or down.
pub fn decrements(text: &Text) -> Vec<Rewrite> {
    let mut rewrites = Vec::new();
    for (difference, step) in [(1.0, "--"), (-1.0, "++")] {
        let follows = |a: &Statement, b: &Statement| {
            test(text, a).zip(test(text, b)).is_some_and(|(a, b)| (a.1, a.2 + difference) == (b.1, b.2))
        };
        let rewrite = |row: &[Statement]| {
            let (_, name, first) = test(text, &row[0]).filter(|_| row.len() > 2)?;
            counted(text, &row[0], &Vec::from_iter(row.iter().filter_map(condition)), name, first, step)
        };
        rewrites.extend(text.lists().into_iter().flat_map(|(list, _)| list.chunk_by(follows)).filter_map(rewrite));
    }
    rewrites
}

/// A loop that does nothing but test its own counter against a variable.
pub fn loops(text: &Text) -> Vec<Rewrite> {
    let rewrite = |(statement, is_open): (&Statement, bool)| {
        let StatementKind::For { start: Some(start), body, .. } = &statement.kind else { return None };
        let (StatementKind::Declare(vars), test) = (&start.kind, condition(body).filter(|_| is_open)?) else {
            return None;
        };
        let (ExprKind::Number(first, _), ExprKind::Binary("==", left, right)) =
            (&vars.first()?.value.as_ref()?.kind, &test.kind)
        else {
            return None;
        };
        let other = [(left, right), (right, left)]
            .into_iter()
            .find(|(own, _)| text.whole_variable(own) == Some(vars[0].name))?
            .1;
        counted(text, statement, &[test], text.whole_variable(other)?, *first, "--")
    };
    text.statements().filter_map(rewrite).collect()
}

/// A read through an index has the same tests within it, so it is written out with a counter too.
pub fn reads(text: &Text) -> Vec<Rewrite> {
    let rewrite = |statement: &Statement, read: &Expr| {
        let ExprKind::Index(array, index) = &read.kind else { return None };
        let (name, count) = (
            text.whole_variable(index)?,
            text.types.get(&array.tokens)?.length().filter(|count| (3..=64).contains(count))?,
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
