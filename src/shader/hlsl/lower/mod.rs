//! Checks the types of what an entry point reaches, and writes it as WGSL with the author's names.
//!
//! HLSL evaluates both sides of every operator, so each side effect can become a statement ahead of its expression.

mod access;
mod call;
mod check;
mod constant;
mod convert;
mod entry;
mod expr;
mod globals;
mod intrinsics;
mod macros;
mod operators;
mod product;
mod statement;
mod texture;
mod types;
mod value;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

pub use self::constant::Evaluator;
pub use self::expr::flatten;
use self::value::Value;
use super::ast::{Unit, Var};
use crate::shader::d3d9::bytecode::{Profile, Type};
use crate::shader::d3d9::{Line, Module};
use crate::shader::token::{Fault, Position};

type Lowered<T> = Result<T, Fault>;

/// What one attempt learns for the next.
#[derive(Clone, Default)]
pub struct Attempt {
    /// Hides every literal from naga, which refuses constant expressions that come out infinite or undefined.
    pub cautious: bool,
    /// The uniforms that the source writes to, which need copies.
    pub written: HashSet<&'static str>,
}

/// What is found on the way, and does not stop a preview.
#[derive(Default)]
pub struct Findings {
    pub warnings: Vec<Fault>,
    /// The type of each expression, by its tokens, if this is `Some` at the start.
    pub types: Option<HashMap<Range<usize>, Type>>,
}

pub struct Writer<'a, 'm> {
    unit: &'a Unit,
    module: &'m mut Module,
    pub attempt: Attempt,
    pub findings: Findings,
    pub macros: macros::Macros<'a>,
    profile: Profile,
    /// Whether it only [checks](Self::fault_in_any_function) the source, and what it writes is not used.
    is_checking: bool,
    types: types::Types,
    /// `None` while its initializer is being written.
    globals: HashMap<usize, Option<Value<'a>>>,
    /// The constant locals around an expression that is being evaluated.
    outer: Vec<&'a Var>,
    functions: HashMap<call::Key, Option<call::Callee>>,
    /// The statements that give static variables their first values.
    initializers: Vec<Line>,
    /// How many calls, initializers and evaluations are being written, one within another.
    depth: usize,
    /// The expressions that are being written, one within another and through calls.
    nesting: usize,
    /// The work so far.
    steps: usize,
    body: Body<'a>,
}

/// The function that is being written.
#[derive(Default)]
struct Body<'a> {
    lines: Vec<Line>,
    indent: usize,
    at: Option<Position>,
    /// The locals in scope, innermost last.
    scope: Vec<(&'static str, Value<'a>)>,
    taken: HashSet<String>,
    /// For each name, how many of its spellings are among those.
    tried: HashMap<String, usize>,
    /// The variables that are written after they are declared.
    changed: HashSet<String>,
    /// Counts the statements that change anything.
    effects: usize,
    /// Whether it discards, or changes a static variable.
    impure: bool,
    result: Option<Type>,
    /// For each loop or switch around the statement in hand, whether it is a loop.
    breakable: Vec<bool>,
}

const MAX_DEPTH: usize = 64;
const MAX_NESTING: usize = 2000;
const MAX_STEPS: usize = 1 << 20;

impl<'a, 'm> Writer<'a, 'm> {
    pub fn new(unit: &'a Unit, module: &'m mut Module, attempt: Attempt) -> Self {
        Self {
            unit,
            module,
            attempt,
            findings: Findings::default(),
            macros: macros::Macros::default(),
            profile: Profile::PS_2_0,
            is_checking: false,
            types: types::Types::default(),
            globals: HashMap::new(),
            outer: Vec::new(),
            functions: HashMap::new(),
            initializers: Vec::new(),
            depth: 0,
            nesting: 0,
            steps: 0,
            body: Body::default(),
        }
    }

    fn fault(&self, at: usize, code: &'static str, message: impl Into<String>) -> Fault {
        self.unit.tokens[at].fault(message).code(code)
    }

    fn warn(&mut self, at: usize, code: &'static str, message: impl Into<String>) {
        self.findings.warnings.push(self.fault(at, code, message));
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.body.lines.push((format!("{}{}", "    ".repeat(self.body.indent + 1), text.as_ref()), self.body.at));
    }

    fn local(&mut self, name: &str) -> String {
        let tried = self.body.tried.entry(name.into()).or_default();
        let name = self.module.local(name, tried, |name| self.body.taken.contains(name));
        self.body.taken.insert(name.clone());
        name
    }

    /// Notes more work, at the token `at`.
    fn step(&mut self, at: usize, steps: usize) -> Lowered<()> {
        self.steps += steps;
        let message = match () {
            () if self.steps > MAX_STEPS => format!("the shader is larger than the limit of {MAX_STEPS} operations"),
            () if self.nesting > MAX_NESTING => {
                format!("operators and calls are nested deeper than the limit of {MAX_NESTING}")
            }
            () => return Ok(()),
        };
        Err(self.unit.tokens[at].over_limit(message))
    }

    /// Writes a function or an initializer in the midst of another.
    fn apart<T>(&mut self, at: usize, write: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<(T, Body<'a>)> {
        if self.depth >= MAX_DEPTH {
            return Err(self.unit.tokens[at]
                .fault(format!("calls or constants are nested deeper than the limit of {MAX_DEPTH}")));
        }
        let outer = std::mem::replace(&mut self.body, Body { at: Some(self.unit.tokens[at].site), ..Body::default() });
        self.depth += 1;
        let written = write(self);
        self.depth -= 1;
        let body = std::mem::replace(&mut self.body, outer);
        Ok((written?, body))
    }
}
