//! The limits of WGSL text. naga follows a row of operators, of `else if`s or of declarations by recursion.

use std::collections::HashMap;

use crate::codecs::wgsl::tokens;
use crate::shader::{MAX_DECLARATIONS, MAX_TOKENS, with_deep_stack};

const MAX_DEPTH: usize = 256;
const MAX_CONSTANT_TOKENS: usize = 4 << 20;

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
    let at = with_deep_stack(|| swollen_constant(text))?;
    Some((
        at,
        format!(
            "with the constants that they name written out, the constants pass the limit of {MAX_CONSTANT_TOKENS} tokens"
        ),
    ))
}

/// The offset of the constant at which all of them pass their limit. naga copies each wherever it is named.
fn swollen_constant(text: &str) -> Option<usize> {
    fn size(index: usize, named: &[(usize, Vec<usize>)], sizes: &mut [Option<usize>]) -> usize {
        if let Some(known) = sizes[index] {
            return known;
        }
        // naga reports a constant that names itself.
        sizes[index] = Some(0);
        let (own, others) = &named[index];
        let total = others.iter().fold(*own, |sum, &other| sum.saturating_add(size(other, named, sizes)));
        *sizes[index].insert(total)
    }

    let tokens: Vec<_> = tokens(text).collect();
    let statements = tokens.split(|(_, token)| *token == ";");
    let constants: Vec<_> = statements
        .filter_map(|it| it[it.iter().position(|(_, token)| *token == "const")? + 1..].split_first())
        .collect();
    // A name means the last constant before it, or else the first after.
    let mut meant: HashMap<_, _> =
        constants.iter().enumerate().rev().map(|(index, ((_, name), _))| (*name, index)).collect();
    let mut named = Vec::new();
    for (index, ((_, name), value)) in constants.iter().enumerate() {
        named.push((value.len(), value.iter().filter_map(|(_, token)| meant.get(token).copied()).collect()));
        meant.insert(name, index);
    }
    let (mut sizes, mut total) = (vec![None; named.len()], 0_usize);
    let last = (0..named.len()).find(|&index| {
        total = total.saturating_add(size(index, &named, &mut sizes));
        total > MAX_CONSTANT_TOKENS
    })?;
    Some(constants[last].0.0)
}
