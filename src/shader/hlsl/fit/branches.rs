//! A `switch` or a chain of `else if` becomes a row of `if`s.

use super::edit::{Rewrite, Text, equality};
use crate::shader::hlsl::ast::{Case, Expr, Statement, StatementKind};

pub fn chains(text: &Text) -> Vec<Rewrite> {
    text.statements().filter_map(|(statement, is_open)| chain(text, statement, is_open)).collect()
}

/// Where each test is of one variable against another literal, at most one holds, and `else` does nothing.
fn chain(text: &Text, first: &Statement, is_open: bool) -> Option<Rewrite> {
    let (mut link, mut tests, mut edits) = (Some(first), Vec::new(), Vec::new());
    while let Some(statement) = link {
        let StatementKind::If(condition, then, other) = &statement.kind else { return None };
        let (variable, _, value) =
            equality(condition).filter(|(variable, ..)| text.types.contains_key(&variable.tokens))?;
        let name = text.spelled(variable)?;
        if tests.iter().any(|(known, taken)| *known != name || *taken == value)
            || text.may_change(then.tokens.clone(), name)
        {
            return None;
        }
        tests.push((name, value));
        edits.extend(other.as_ref().map(|_| text.word(then.tokens.end).map(|word| (word, String::new()))));
        link = other.as_deref();
    }
    let (whole, mut edits) =
        (text.bytes(&first.tokens)?, edits.into_iter().collect::<Option<Vec<_>>>().filter(|edits| !edits.is_empty())?);
    edits.extend(
        [(whole.start..whole.start, "{ ".into()), (whole.end..whole.end, " }".into())].into_iter().filter(|_| !is_open),
    );
    let explanation = format!(
        "the chain of {} tests of `{}` loses its `else`s, each of which costs selects and changes nothing",
        tests.len(),
        tests[0].0
    );
    Some(Rewrite { at: first.tokens.start, explanation, edits, prepares: true })
}

pub fn switches(text: &Text) -> Vec<Rewrite> {
    let rewrite = |(statement, _): (&Statement, bool)| match &statement.kind {
        StatementKind::Switch(selector, cases) if text.types.contains_key(&selector.tokens) => {
            switch(text, statement, selector, cases)
        }
        _ => None,
    };
    text.statements().filter_map(rewrite).collect()
}

/// Whether it has a `break` that would leave a switch around it.
fn breaks(statement: &Statement) -> bool {
    match statement.kind {
        StatementKind::Jump("break") => true,
        StatementKind::Block(_) | StatementKind::If(..) => statement.lists().into_iter().flatten().any(breaks),
        _ => false,
    }
}

/// The `break` that ends a case, within braces or not, if it is the only one. `Some(None)` if there is none at all.
fn final_break(body: &[Statement]) -> Option<Option<&Statement>> {
    let (last, before) = body.split_last()?;
    match &last.kind {
        _ if before.iter().any(breaks) => None,
        StatementKind::Jump("break") => Some(Some(last)),
        StatementKind::Block(inner) if breaks(last) => final_break(inner),
        _ => (!breaks(last)).then_some(None),
    }
}

fn switch(text: &Text, statement: &Statement, selector: &Expr, cases: &[Case]) -> Option<Rewrite> {
    let token = |at: usize| text.bytes(&(at..at + 1));
    let (start, brace) = (text.bytes(&statement.tokens)?.start, token(selector.tokens.end + 1)?);
    let own = text.whole_variable(selector).filter(|name| !text.may_change(statement.tokens.clone(), name));
    let name = own.map_or_else(|| text.fresh("selector"), str::to_owned);
    let declaration = if own.is_some() { String::new() } else { format!(" int {name} = {};", text.spelled(selector)?) };
    let between = text.slice(token(selector.tokens.end)?.end..brace.start);
    let mut edits =
        vec![(start..brace.end, format!("{}{{{declaration}", if between.trim().is_empty() { "" } else { between }))];
    let labels = cases.iter().flat_map(|case| &case.labels).flatten();
    let others = labels.map(|label| Some(format!("{} != {name}", text.spelled(label)?))).collect::<Option<Vec<_>>>()?;
    let mut next = selector.tokens.end + 2;
    for case in cases {
        for (index, label) in case.labels.iter().enumerate() {
            let (opening, colon) =
                (if index == 0 { "if (" } else { "|| " }, label.as_ref().map_or(next + 1, |label| label.tokens.end));
            let test = if label.is_some() {
                format!(" == {name}")
            } else {
                format!("({})", if others.is_empty() { "true".into() } else { others.join(" && ") })
            };
            edits.push((text.word(next)?.start..text.word(next)?.end.min(token(colon)?.start), opening.into()));
            edits.push((token(colon)?, test + if index + 1 == case.labels.len() { ") {" } else { "" }));
            next = colon + 1;
        }
        let (last, leaving) = (case.body.last()?, final_break(&case.body)?);
        let (end, is_last) =
            (text.bytes(&last.tokens)?.end, leaving.is_some_and(|leaving| std::ptr::eq(leaving, last)));
        edits.extend(
            leaving.and_then(|leaving| Some((text.bytes(&leaving.tokens)?, if is_last { "}" } else { "" }.into()))),
        );
        edits.extend((!is_last).then(|| (end..end, " }".into())));
        next = last.tokens.end;
    }
    let explanation = format!(
        "the `switch` becomes {} flat ifs, which every compiler takes and which need fewer selects",
        cases.len()
    );
    Some(Rewrite { at: statement.tokens.start, explanation, edits, prepares: true })
}
