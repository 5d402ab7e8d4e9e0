//! Finds the directives outside uncalled functions. Like Cocos, it finds calls by name and ignores switches.

use std::ops::Range;

use crate::atom::{Atom, AtomMap};
use crate::shader::token::{Token, directive};

/// The directives among `lines` that `entry` can reach, or that stand outside any function.
pub fn live_directives<'a>(lines: &[&'a [Token]], entry: Atom) -> Vec<&'a [Token]> {
    let mut functions = AtomMap::<Vec<Range<usize>>>::default();
    let (mut braces, mut brackets, mut last) = (0, 0, None::<&Token>);
    // The name before the last bracket at the top level, with its line; and the function that is open.
    let (mut named, mut open) = (None, None);
    for (number, line) in lines.iter().enumerate() {
        for token in if directive(line).is_some() { &[][..] } else { line } {
            match token.str() {
                "(" if braces == 0 && brackets == 0 => (named, brackets) = (last.map(|name| (name.text, number)), 1),
                "(" => brackets += 1,
                ")" => brackets -= 1,
                "{" if braces == 0 => {
                    (open, braces, brackets) = (if last.is_some_and(|last| last.is(")")) { named } else { None }, 1, 0)
                }
                "{" => braces += 1,
                "}" if braces == 1 => {
                    if let Some((name, first)) = open.take() {
                        functions.entry(name).or_default().push(first..number + 1);
                    }
                    (braces, brackets) = (0, 0);
                }
                "}" => braces -= 1,
                _ => {}
            }
            last = Some(token);
        }
    }
    let mut live = vec![true; lines.len()];
    for range in functions.values().flatten() {
        live[range.clone()].fill(false);
    }
    let outside = lines.iter().zip(&live).filter(|(_, live)| **live).flat_map(|(line, _)| *line);
    let mut names: Vec<Atom> = outside.map(|token| token.text).chain([entry]).collect();
    while let Some(name) = names.pop() {
        for range in functions.remove(&name).unwrap_or_default() {
            names.extend(
                lines[range.clone()]
                    .iter()
                    .flat_map(|line| *line)
                    .filter(|token| token.is_word())
                    .map(|token| token.text),
            );
            live[range].fill(true);
        }
    }
    lines.iter().zip(live).filter(|(line, live)| *live && directive(line).is_some()).map(|(line, _)| *line).collect()
}
