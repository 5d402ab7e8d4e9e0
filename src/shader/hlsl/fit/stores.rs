//! A store through an index becomes a row of `if`s.

use super::edit::{Rewrite, Text};
use crate::shader::hlsl::ast::{Expr, ExprKind, Statement, StatementKind};

pub fn stores(text: &Text) -> Vec<Rewrite> {
    text.statements()
        .filter(|(statement, _)| text.is_refused(statement, "X3500"))
        .filter_map(|(statement, is_open)| store(text, statement, is_open))
        .collect()
}

/// The array and the index of the outermost index in a target that is no literal.
fn indexed(target: &Expr) -> Option<(&Expr, &Expr)> {
    match &target.kind {
        ExprKind::Index(array, index) if !matches!(index.kind, ExprKind::Number(..)) => Some((array, index)),
        ExprKind::Index(whole, _) | ExprKind::Member(whole, _) => indexed(whole),
        _ => None,
    }
}

fn store(text: &Text, statement: &Statement, is_open: bool) -> Option<Rewrite> {
    let (target, value) = match &statement.kind {
        StatementKind::Expr(Expr { kind: ExprKind::Assign(_, target, value), .. }) => (target, Some(&**value)),
        StatementKind::Expr(Expr { kind: ExprKind::Step(_, _, target), .. }) => (target, None),
        _ => return None,
    };
    let (array, index) = indexed(target)?;
    let (whole, place, mut lines) = (text.bytes(&statement.tokens)?, text.bytes(&index.tokens)?, Vec::new());
    let mut after = text.slice(place.end..whole.end).to_owned();
    if let Some(value) = value.filter(|value| !matches!(value.kind, ExprKind::Name(_) | ExprKind::Number(..))) {
        let (name, bytes) = (text.fresh("stored"), text.bytes(&value.tokens)?);
        lines.push(format!(
            "{} = {};",
            text.types.get(&value.tokens)?.declare(&name).replace("row_major ", ""),
            text.slice(bytes.clone())
        ));
        after = [text.slice(place.end..bytes.start), &name, text.slice(bytes.end..whole.end)].concat();
    }
    let chosen = text.whole_variable(index).map_or_else(|| text.fresh("chosen"), str::to_owned);
    if text.whole_variable(index).is_none() {
        lines.push(format!("int {chosen} = {};", text.slice(place.clone())));
    }
    let count = text.types.get(&array.tokens)?.length().filter(|count| *count <= 64)?;
    lines.extend(
        (0..count).map(|at| format!("if ({at} == {chosen}) {}{at}{after}", text.slice(whole.start..place.start))),
    );
    let lines = lines.join(&text.new_line(whole.start));
    Some(Rewrite {
        at: statement.tokens.start,
        explanation: format!(
            "the store through the index `{}` becomes {count} flat ifs, since no profile can index a temporary",
            text.slice(place)
        ),
        edits: vec![(whole, if is_open { lines } else { format!("{{ {lines} }}") })],
        prepares: true,
    })
}
