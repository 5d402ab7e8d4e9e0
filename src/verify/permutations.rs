//! The definitions that reach each branch of a source's `#if`s.

use std::collections::{BTreeMap, BTreeSet};

use crate::shader::token::{self, Position, Token, directive, lines};

/// Macros, each with its value or with none if it must stay undefined.
type Definitions = BTreeMap<&'static str, Option<i64>>;

/// What reaches a branch, or several.
#[derive(Clone, Default, PartialEq)]
pub struct Permutation(Definitions);

impl Permutation {
    /// Each `NAME=VALUE`.
    pub fn defines(&self) -> Vec<String> {
        self.0.iter().filter_map(|(name, value)| Some(format!("{name}={}", (*value)?))).collect()
    }

    pub fn union(all: &[Self]) -> Self {
        Self(all.iter().flat_map(|it| it.0.clone()).collect())
    }

    fn allows(&self, other: &Self) -> bool {
        self.0.iter().all(|(name, value)| other.0.get(name).is_none_or(|own| own == value))
    }
}

/// Few groups, within which no permutation contradicts another.
pub fn grouped(all: Vec<Permutation>) -> Vec<Vec<Permutation>> {
    let mut groups = Vec::<Vec<Permutation>>::new();
    for permutation in all {
        match groups.iter_mut().find(|group| group.iter().all(|other| other.allows(&permutation))) {
            Some(group) => group.push(permutation),
            None => groups.push(vec![permutation]),
        }
    }
    groups
}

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

/// The permutations of the macros that `texts` test and that neither they nor `given` define.
pub fn of(texts: &[String], given: &[String]) -> Vec<Permutation> {
    let files: Vec<_> = texts.iter().map(|text| token::lex(text, Position::default(), true)).collect();
    let directives = || files.iter().flat_map(|tokens| lines(tokens)).filter_map(directive);
    let defined = directives().filter(|(keyword, _)| *keyword == "define").filter_map(|(_, rest)| rest.first());
    let mut closed: BTreeSet<&str> = defined.map(|name| name.str()).collect();
    closed.extend(given.iter().filter_map(|flag| flag.split('=').next()));

    let (mut found, mut open) = (Vec::<Permutation>::new(), Vec::<Branch>::new());
    for (keyword, condition) in directives() {
        match keyword {
            "if" | "ifdef" | "ifndef" => open.push(Branch::default()),
            "elif" | "else" => {}
            "endif" => _ = open.pop(),
            _ => continue,
        }
        let Some((branch, outer)) = open.split_last_mut().filter(|_| keyword != "endif") else { continue };
        let mut around = Definitions::new();
        for (&name, &value) in outer.iter().flat_map(|it| &it.inside).chain(&branch.otherwise) {
            around.insert(name, value.or(around.get(name).copied().flatten()));
        }
        branch.inside = branch.otherwise.clone();
        let mut wanted = Vec::new();
        for (at, name) in condition.iter().enumerate() {
            if name.is_word() && !closed.contains(name.str()) && !is_reserved(name.str()) {
                let value = Some(satisfying(condition, at));
                let is_negated = keyword == "ifndef" || is_negated(condition, at);
                let (mut defined, mut undefined) = (&mut branch.inside, &mut branch.otherwise);
                if is_negated {
                    std::mem::swap(&mut defined, &mut undefined);
                }
                defined.insert(name.str(), value);
                undefined.entry(name.str()).or_insert(None);
                wanted.push(Definitions::from([(name.str(), value)]));
            }
        }
        for own in wanted.into_iter().chain([branch.inside.clone()]) {
            let mut all = around.clone();
            all.extend(own.into_iter().filter(|(name, value)| value.is_some() || !around.contains_key(name)));
            let all = Permutation(all);
            if !all.defines().is_empty() && !found.contains(&all) {
                found.push(all);
            }
        }
    }
    found
}

#[test]
fn each_branch_is_reached_with_what_encloses_it() {
    let text = "#ifndef GUARD\n#define GUARD\n#ifdef GL_ES\n#endif\n#ifdef A\n#if MODE == 2\n#elif MODE > 2\n#endif\n#endif\n\
        #ifndef B\n#else\n#if defined(C) && !defined(HELD)\n#endif\n#endif\n#endif";
    let spelt = |all: &[Permutation]| Vec::from_iter(all.iter().map(|it| it.defines().join(" ")));
    let found = of(&[text.into()], &["HELD=0".into()]);
    assert_eq!(spelt(&found), ["A=1", "A=1 MODE=2", "A=1 MODE=3", "B=1", "B=1 C=1"]);
    let unions = |all| Vec::from_iter(grouped(all).iter().map(|group| Permutation::union(group)));
    assert_eq!(spelt(&unions(found)), ["A=1 B=1 C=1 MODE=2", "A=1 MODE=3"]);
    let exclusive = "#if defined(A)\n#elif defined(B)\n#endif\n#ifndef A\n#ifdef C\n#endif\n#endif";
    assert_eq!(spelt(&unions(of(&[exclusive.into()], &[]))), ["A=1", "B=1 C=1"]);
}
