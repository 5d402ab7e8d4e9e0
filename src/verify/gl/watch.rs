//! What a drawing with a [`Watch`] adds to the source.

use crate::shader::glsl::Listing;
use crate::shader::token::{self, Token};
use crate::verify::output::{Watch, Watched};

/// A uniform: the number of a variable, and how often its statement has run before.
pub const WANTED: &str = "sl_wanted";

/// Holds the wanted value at the end.
pub const SEEN: &str = "sl_seen";

pub fn declarations() -> String {
    format!(
        "uniform vec2 {WANTED};\nvec4 {SEEN} = vec4({:e});\nfloat sl_runs = 0.0;\n\
        bool sl_note(float variable, vec4 value) {{\n\
        if (variable == {WANTED}.x && sl_runs++ == {WANTED}.y) {SEEN} = value;\nreturn true;\n}}",
        Watch::NONE.x
    )
}

fn note((number, Watched { name, lanes, .. }): (usize, &Watched)) -> String {
    format!("sl_note({number}.0, vec4({name}{}))", ", 0.0".repeat(4 - lanes))
}

/// Statements that note the inputs among `watched`.
pub fn inputs(watched: &[Watched]) -> String {
    watched.iter().enumerate().filter(|(_, it)| it.place.is_none()).map(|it| note(it) + ";\n").collect()
}

/// Whether a statement, without what it has in brackets, assigns `name` or a part of it just once.
fn assigns(statement: &[Token], name: &str) -> bool {
    let root = name.split(['.', '[']).next().unwrap_or(name);
    let is_assigned = |at: &usize| {
        let mut rest = &statement[at + 1..];
        while let [dot, _, after @ ..] = rest
            && dot.is(".")
        {
            rest = after;
        }
        let is_root = statement[*at].is(root) && !statement[..*at].last().is_some_and(|before| before.is("."));
        is_root && rest.first().is_some_and(|next| matches!(next.str(), "=" | "+=" | "-=" | "*=" | "/=" | "++" | "--"))
    };
    (0..statement.len()).filter(is_assigned).count() == 1
}

/// A function that notes each of `watched` after its statement.
pub fn function(tokens: &[Token], listing: &Listing, watched: &[Watched]) -> Vec<Token> {
    // The statement so far, without what it has in brackets.
    let (mut noting, mut statement, mut depth) = (Vec::new(), Vec::<Token>::new(), 0);
    let mut start = 0;
    for (at, token) in tokens.iter().enumerate() {
        match token.str() {
            "(" | "[" => depth += 1,
            ")" | "]" => depth -= 1,
            _ if depth > 0 => {}
            "{" | "}" | ";" => {
                let is_here = |(path, byte): &(_, usize)| {
                    let mut origins = statement.iter().filter_map(|token| listing.origin(token));
                    origins.any(|(file, own)| own == *byte && file.path == *path)
                };
                let is_due = |(_, it): &(usize, &Watched)| {
                    token.is(";") && it.place.as_ref().is_some_and(is_here) && assigns(&statement, &it.name)
                };
                // An assignment may be the whole body of an `if`, so its note follows a comma.
                let declares = matches!(&tokens[start..], [ty, name, ..] if ty.is_word() && name.is_word() && !matches!(ty.str(), "else" | "do" | "case"));
                for call in watched.iter().enumerate().filter(is_due).map(note) {
                    noting
                        .extend(token::generated(&format!("{} {call}", if declares { ";" } else { "," }), token.site));
                }
                statement.clear();
                start = at + 1;
            }
            _ => statement.push(*token),
        }
        noting.push(*token);
    }
    noting
}
