//! The limits of WGSL text. naga follows a row of operators, of `else if`s or of declarations by recursion.

use crate::format::wgsl::tokens;
use crate::shader::{MAX_DECLARATIONS, MAX_TOKENS};

const MAX_DEPTH: usize = 256;

/// How deep the work within one pair of brackets has got.
#[derive(Clone, Copy, Default)]
struct Level {
    /// That of the brackets themselves.
    outer: usize,
    branches: usize,
    operators: usize,
    /// Members and indices, since the last operator.
    selectors: usize,
}

impl Level {
    fn depth(self) -> usize {
        self.outer + self.branches + self.operators + self.selectors
    }
}

/// The offset at which `text` passes a limit, and which.
pub fn excess(text: &str) -> Option<(usize, String)> {
    let (mut level, mut around, mut declarations, mut last) = (Level::default(), Vec::new(), 0, "");
    for (count, (at, token)) in tokens(text).enumerate() {
        if last == "}" && token != "else" {
            level.branches = 0;
        }
        match token {
            "(" | "[" | "{" => {
                level.selectors += usize::from(token == "[");
                level.operators *= usize::from(token != "{");
                around.push(level);
                level = Level { outer: level.depth() + 1, ..Level::default() };
            }
            ")" | "]" | "}" => level = around.pop().unwrap_or_default(),
            ";" | "," => (level.operators, level.selectors) = (0, 0),
            "else" => (level.branches, level.selectors) = (level.branches + 1, 0),
            "." => level.selectors += 1,
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "!" | "~" | "<" | ">" | "=" => {
                (level.operators, level.selectors) = (level.operators + 1, 0);
            }
            "const" | "var" | "override" | "alias" | "struct" | "fn" => declarations += usize::from(around.is_empty()),
            _ => {}
        }
        last = token;
        let message = match () {
            () if level.depth() > MAX_DEPTH => {
                format!("this is nested deeper than the limit of {MAX_DEPTH}; each operator or `else` in a row counts")
            }
            () if declarations > MAX_DECLARATIONS => {
                format!("the file has more than the limit of {MAX_DECLARATIONS} declarations")
            }
            () if count == MAX_TOKENS => format!("the file has more than the limit of {MAX_TOKENS} tokens"),
            () => continue,
        };
        return Some((at, message));
    }
    None
}
