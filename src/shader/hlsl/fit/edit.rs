//! The source as text that rules can read and replace, by its tokens.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::shader::SourceFile;
use crate::shader::d3d9::Counted;
use crate::shader::d3d9::bytecode::{Base, Type};
use crate::shader::hlsl::ast::{Expr, ExprKind, Statement, StatementKind, Unit};
use crate::shader::hlsl::{Hlsl, START};

pub type Types = HashMap<Range<usize>, Type>;

pub struct Rewrite {
    /// The token where it starts.
    pub at: usize,
    pub explanation: String,
    /// Ranges of bytes that do not overlap, each with what takes its place.
    pub edits: Vec<(Range<usize>, String)>,
    /// Whether it is worth making even if it only helps together with another.
    pub prepares: bool,
}

pub struct Text<'a> {
    pub unit: &'a Unit,
    /// Of the expressions that the failing program reaches.
    pub types: &'a Types,
    pub counted: &'a Counted,
    file: Arc<SourceFile>,
}

impl<'a> Text<'a> {
    pub fn new(hlsl: &'a Hlsl, types: &'a Types, counted: &'a Counted) -> Self {
        Self { unit: &hlsl.unit, types, counted, file: hlsl.source() }
    }

    pub fn apply(&self, rewrite: &Rewrite) -> String {
        let (mut text, mut edits) = (self.file.text.clone(), Vec::from_iter(&rewrite.edits));
        edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        edits.into_iter().rev().for_each(|(bytes, new)| text.replace_range(bytes.clone(), new));
        text
    }

    /// Whether a preprocessor line lies within a rewrite. What that hides may need the source as it is.
    pub fn crosses_directive(&self, rewrite: &Rewrite) -> bool {
        let ends = || rewrite.edits.iter().flat_map(|(bytes, _)| [bytes.start, bytes.end]);
        let span = ends().min().unwrap_or(0)..ends().max().unwrap_or(0);
        rewrite.prepares && self.slice(span).lines().skip(1).any(|line| line.trim_start().starts_with('#'))
    }

    /// The bytes of some tokens. `None` if they start or end in a macro or in another file, where they cannot be changed.
    pub fn bytes(&self, tokens: &Range<usize>) -> Option<Range<usize>> {
        let [first, last] = [tokens.start, tokens.end.checked_sub(1)?].map(|at| self.unit.tokens[at]);
        let is_own = [first, last].iter().all(|token| token.at == token.site && token.at.file == START.file);
        Some(first.at.offset as usize..last.at.offset as usize + last.text.len())
            .filter(|bytes| is_own && bytes.start < bytes.end)
    }

    /// The bytes of a token, and of the spaces after it.
    pub fn word(&self, token: usize) -> Option<Range<usize>> {
        let bytes = self.bytes(&(token..token + 1))?;
        Some(bytes.start..self.file.text.len() - self.file.text[bytes.end..].trim_start_matches(' ').len())
    }

    pub fn slice(&self, bytes: Range<usize>) -> &str {
        &self.file.text[bytes]
    }

    pub fn spelled(&self, expr: &Expr) -> Option<&str> {
        self.bytes(&expr.tokens).map(|bytes| self.slice(bytes))
    }

    /// A line break, and the indent of the line that holds a byte.
    pub fn new_line(&self, at: usize) -> String {
        let line = &self.file.text[self.file.text[..at].rfind('\n').map_or(0, |end| end + 1)..at];
        format!("\n{}", &line[..line.len() - line.trim_start().len()])
    }

    /// A name that the source does not have.
    pub fn fresh(&self, stem: &str) -> String {
        let names = [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}{number}")));
        names
            .into_iter()
            .find(|name| !self.file.text.contains(name) && self.unit.tokens.iter().all(|token| !token.is(name)))
            .unwrap_or_default()
    }

    /// Whether fxc would refuse a statement with that code.
    pub fn is_refused(&self, statement: &Statement, code: &str) -> bool {
        let line = self.bytes(&statement.tokens).map(|bytes| self.file.text[..bytes.start].matches('\n').count() + 1);
        self.counted
            .problems
            .iter()
            .any(|problem| problem.code == Some(code) && problem.place.as_ref().is_some_and(|place| place.line == line))
    }

    /// Every list of statements, and whether more may be put in it without new braces.
    pub fn lists(&self) -> Vec<(&'a [Statement], bool)> {
        let mut lists: Vec<_> = self.unit.functions.iter().map(|function| (&function.body[..], true)).collect();
        let mut next = 0;
        while let Some(&(list, _)) = lists.get(next) {
            for statement in list {
                let is_open = matches!(statement.kind, StatementKind::Block(_) | StatementKind::Switch(..));
                lists.extend(statement.lists().into_iter().map(|inner| (inner, is_open)));
            }
            next += 1;
        }
        lists
    }

    pub fn statements(&self) -> impl Iterator<Item = (&'a Statement, bool)> {
        self.lists().into_iter().flat_map(|(list, is_open)| list.iter().map(move |statement| (statement, is_open)))
    }

    /// The variable that an expression is, if it holds a whole number.
    pub fn whole_variable(&self, expr: &Expr) -> Option<&'static str> {
        let ExprKind::Name(name) = expr.kind else { return None };
        self.types.get(&expr.tokens)?.numeric().filter(|ty| ty.base.is_whole() && ty.count() == 1).map(|_| name)
    }

    /// Whether some tokens may change a variable. Passing it to one of the author's functions counts.
    pub fn may_change(&self, tokens: Range<usize>, name: &str) -> bool {
        let (all, has_outputs) =
            (&self.unit.tokens, self.unit.functions.iter().filter(|it| it.parameters.iter().any(|it| it.is_output())));
        let calls = has_outputs
            .into_iter()
            .any(|function| all[tokens.clone()].iter().any(|token| token.is(function.result.name)));
        tokens.filter(|&at| all[at].is(name)).any(|at| {
            let steps = [at - 1, at + 1].into_iter().any(|beside| matches!(all[beside].str(), "++" | "--"));
            calls
                || steps
                || all[at + 1].str().ends_with('=') && !matches!(all[at + 1].str(), "==" | "!=" | "<=" | ">=")
        })
    }
}

/// Of `k == name` or `name == k`: the variable, and the literal's expression and value.
pub fn equality(condition: &Expr) -> Option<(&Expr, &Expr, f64)> {
    let ExprKind::Binary("==", left, right) = &condition.kind else { return None };
    [(left, right), (right, left)].into_iter().find_map(|(variable, literal)| match (&variable.kind, &literal.kind) {
        (ExprKind::Name(_), ExprKind::Number(value, base)) if *base != Base::Bool => {
            Some((&**variable, &**literal, *value))
        }
        _ => None,
    })
}

/// The expressions directly within one.
pub fn parts(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Unary(_, inner)
        | ExprKind::Step(_, _, inner)
        | ExprKind::Cast(_, inner)
        | ExprKind::Member(inner, _) => vec![inner],
        ExprKind::Binary(_, a, b) | ExprKind::Assign(_, a, b) | ExprKind::Index(a, b) => vec![a, b],
        ExprKind::Choice(all) => all.iter().collect(),
        ExprKind::Construct(_, all) | ExprKind::Call(_, all) | ExprKind::List(all) => all.iter().collect(),
        ExprKind::Method(first, _, all) => [&**first].into_iter().chain(all).collect(),
        _ => Vec::new(),
    }
}
