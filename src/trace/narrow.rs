//! Finds the line of a fault within a statement that has several, or in a macro that the statement uses.
//!
//! Values only say which statement differs. If the port spells it almost as the original does, the tokens say more.

use std::collections::HashSet;

use super::step::Line;
use crate::shader::token::{self, Position, Token};

/// Two statements or files are spelt alike if no more tokens than this differ, in one place.
const MAX_CHANGED: usize = 4;

struct Text {
    /// Every token of the file.
    all: Vec<Token>,
    /// The statement on the line.
    statement: Vec<Token>,
    /// What follows each `#define`.
    macros: Vec<Vec<Token>>,
}

impl Text {
    fn around(line: &Line) -> Option<Self> {
        let (mut code, mut macros, offset) = (Vec::new(), Vec::new(), line.offset?);
        let all = token::lex(&line.file.text, Position::default(), false);
        for tokens in token::lines(&all) {
            match token::directive(tokens) {
                None => code.extend_from_slice(tokens),
                Some(("define", [_, ..])) => macros.push(tokens[2..].to_vec()),
                Some(("pragma", [word, _, ..])) if word.is("define") => macros.push(tokens[3..].to_vec()),
                Some(_) => {}
            }
        }
        let mut statements = code.split_inclusive(|token| matches!(token.str(), ";" | "{" | "}"));
        let holds = |tokens: &&[Token]| tokens.last().is_some_and(|last| last.at.offset as usize >= offset);
        Some(Self { statement: statements.find(holds)?.to_vec(), macros, all })
    }

    fn definitions(&self, name: &str) -> impl Iterator<Item = &Vec<Token>> {
        self.macros.iter().filter(move |tokens| tokens[0].is(name))
    }
}

/// The first of the port's tokens that differs, if few do.
fn changed(original: &[Token], port: &[Token]) -> Option<Token> {
    let is_same = |(a, b): &(&Token, &Token)| a.text == b.text;
    let before = original.iter().zip(port).take_while(is_same).count();
    let after = original.iter().rev().zip(port.iter().rev()).take_while(is_same).count();
    let is_alike = original.len().max(port.len()) <= before + after + MAX_CHANGED;
    port.get(before).copied().filter(|_| is_alike)
}

/// The port's line on which the statements at these two lines part, if it can be told.
pub fn narrowed(original: &Line, port: &Line) -> Option<Line> {
    let (theirs, own) = (Text::around(original)?, Text::around(port)?);
    // Where a fault takes effect need not be where it is, as with an entry of a table.
    let mut found = changed(&theirs.all, &own.all).or_else(|| changed(&theirs.statement, &own.statement));
    let (mut names, mut seen) = (own.statement.clone(), HashSet::new());
    while found.is_none()
        && let Some(name) = names.pop()
    {
        if name.is_word() && seen.insert(name.text) {
            for (a, b) in theirs.definitions(name.str()).zip(own.definitions(name.str())) {
                found = found.or_else(|| changed(a, b));
                names.extend(b);
            }
        }
    }
    Some(Line::at(&port.file, Some(found?.at.offset as usize)))
}
