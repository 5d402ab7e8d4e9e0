//! The definitions that reach each branch of a source's `#if`s.

use std::collections::{BTreeMap, BTreeSet};

use crate::shader::token::{self, Position, Token, directive, lines};

/// Macros and their values.
type Definitions = BTreeMap<&'static str, i64>;

/// The compiler or the host defines these.
fn is_reserved(name: &str) -> bool {
    name.starts_with("GL_")
        || name.starts_with("__")
        || matches!(name.trim_end_matches("_SHADER"), "VERTEX" | "FRAGMENT" | "defined" | "true" | "false")
}

/// A value of the macro at `at` that makes its comparison hold.
fn satisfying(condition: &[Token], at: usize) -> i64 {
    let [operator, number, ..] = &condition[at + 1..] else { return 1 };
    match (operator.str(), number.str().parse::<i64>()) {
        ("==" | ">=", Ok(number)) => number,
        (">" | "!=" | "<=", Ok(number)) => number.saturating_add(1),
        ("<", Ok(number)) => number,
        _ => 1,
    }
}

/// Whether a `!` stands before the macro at `at`.
fn is_negated(condition: &[Token], at: usize) -> bool {
    condition[..at].iter().rfind(|token| !token.is("(") && !token.is("defined")).is_some_and(|token| token.is("!"))
}

/// An `#if` that is open.
#[derive(Default)]
struct Branch {
    /// What reaches the lines that are being read.
    inside: Definitions,
    /// What reaches its `#else`.
    otherwise: Definitions,
}

/// Sets of `NAME=VALUE`, for the macros that `texts` test and that neither they nor `given` define.
pub fn of(texts: &[String], given: &[String]) -> Vec<Vec<String>> {
    let files: Vec<_> = texts.iter().map(|text| token::lex(text, Position::default(), true)).collect();
    let directives = || files.iter().flat_map(|tokens| lines(tokens)).filter_map(directive);
    let defined = directives().filter(|(keyword, _)| *keyword == "define").filter_map(|(_, rest)| rest.first());
    let mut closed: BTreeSet<&str> = defined.map(|name| name.str()).collect();
    closed.extend(given.iter().filter_map(|flag| flag.split('=').next()));

    let (mut found, mut open) = (Vec::<Definitions>::new(), Vec::<Branch>::new());
    for (keyword, condition) in directives() {
        match keyword {
            "if" | "ifdef" | "ifndef" => open.push(Branch::default()),
            "elif" | "else" => {}
            "endif" => _ = open.pop(),
            _ => continue,
        }
        let Some((branch, outer)) = open.split_last_mut().filter(|_| keyword != "endif") else { continue };
        let around: Definitions =
            outer.iter().flat_map(|it| it.inside.clone()).chain(branch.otherwise.clone()).collect();
        branch.inside = branch.otherwise.clone();
        let mut wanted = Vec::new();
        for (at, name) in condition.iter().enumerate() {
            if name.is_word() && !closed.contains(name.str()) && !is_reserved(name.str()) {
                let value = satisfying(condition, at);
                let is_negated = keyword == "ifndef" || is_negated(condition, at);
                if is_negated { &mut branch.otherwise } else { &mut branch.inside }.insert(name.str(), value);
                wanted.push(Definitions::from([(name.str(), value)]));
            }
        }
        for own in wanted.into_iter().chain([branch.inside.clone()]) {
            let all: Definitions = around.clone().into_iter().chain(own).collect();
            if !all.is_empty() && !found.contains(&all) {
                found.push(all);
            }
        }
    }
    found.iter().map(|all| all.iter().map(|(name, value)| format!("{name}={value}")).collect()).collect()
}

#[test]
fn each_branch_is_reached_with_what_encloses_it() {
    let text = "#ifndef GUARD\n#define GUARD\n#ifdef GL_ES\n#endif\n#ifdef A\n#if MODE == 2\n#elif MODE > 2\n#endif\n#endif\n\
        #ifndef B\n#else\n#if defined(C) && !defined(HELD)\n#endif\n#endif\n#endif";
    let found: Vec<_> = of(&[text.into()], &["HELD=0".into()]).iter().map(|set| set.join(" ")).collect();
    assert_eq!(found, ["A=1", "A=1 MODE=2", "A=1 MODE=3", "B=1", "B=1 C=1"]);
}
