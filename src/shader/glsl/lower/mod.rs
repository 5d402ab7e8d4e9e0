//! Checks a syntax tree and writes it as plain GLSL 450.
//!
//! Globals, types and functions are written when they are first used, so each comes after all that it needs.

mod attributes;
mod bindings;
mod builtin;
mod call;
mod constant;
mod construct;
mod expr;
mod fold;
mod globals;
mod interface;
mod operators;
mod padded;
mod statement;
mod survey;
mod texture;
mod uniforms;
mod varyings;

use std::collections::BTreeMap;
use std::mem::take;
use std::ops::Range;
use std::rc::Rc;

use ahash::{HashMap, HashSet};
use naga::ShaderStage;

pub use self::bindings::Bindings;
pub use self::interface::{Dialect, TARGET_HEIGHT};
pub use self::varyings::Varying;
use super::ast::Unit;
use super::entry::{Signature, TEMPORARY};
use super::es::Es;
use super::link::Port;
use super::names;
use super::types::{Base, Ty};
use crate::atom::{Atom, AtomMap};
use crate::codecs::text::identifiers;
use crate::shader::reflect::{Block, Global};
use crate::shader::token::{Fault, Position, Token};

type Done<T> = Result<T, Fault>;
/// A line of output, and the token that it came from.
type Line = (String, Token);

/// The most expressions and statements in a stage, and the longest chain of calls and initialisers.
const MAX_STEPS: usize = 1 << 20;
const MAX_CALL_DEPTH: usize = 64;

/// What the stages of a program agree on.
#[derive(Clone, Default)]
pub struct Shared {
    pub globals: Vec<Global>,
    pub bindings: Bindings,
    pub varyings: Vec<Varying>,
    /// By location.
    slots: BTreeMap<usize, varyings::Slot>,
    pub declared: Vec<Block>,
    pub samplers: Vec<(String, String)>,
    pub called: Vec<Atom>,
}

/// What a stage is held to, beyond what it takes to translate it.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// The version of GLSL ES that it declares.
    pub es: Option<Es>,
    /// Whether both stages are the author's, and must link as they would in OpenGL.
    pub linked: bool,
}

/// How a stage is to be written.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub stage: ShaderStage,
    pub dialect: Dialect,
    pub rules: &'a Rules,
    /// The macros that stand for a constant, by where each of their tokens is written.
    pub numbers: &'a HashMap<Position, Atom>,
    /// Whether `gl_Position` is invariant.
    pub invariant: bool,
    /// Whether to keep naga from evaluating built-in functions of constants.
    pub cautious: bool,
}

pub struct Lowered {
    pub lines: Vec<Line>,
    pub signature: Signature,
    pub warnings: Vec<Fault>,
    /// The functions that are called, by their index in the unit.
    pub live: Vec<usize>,
    /// Empty unless the stage is linked.
    pub ports: Vec<Port>,
}

impl Lowered {
    /// The token that the bytes `span` of the lines came from.
    pub fn blame(&self, span: Option<Range<usize>>) -> Option<Token> {
        let (wanted, mut end) = (span?.start, 0);
        let line = self.lines.iter().find(|(text, _)| {
            end += text.len() + 1;
            wanted < end
        });
        line.map(|(_, token)| *token)
    }
}

/// Whether a value can be assigned to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Access {
    Read,
    /// A whole local variable or parameter, which nothing else can point to.
    Local,
    Write,
}

/// How tightly written code holds together. Binary operators lie between `SELECT` and `PREFIX`.
const ASSIGN: u8 = 1;
const SELECT: u8 = 2;
const PREFIX: u8 = 14;
const ATOM: u8 = 15;

/// An expression that has been checked and written.
#[derive(Clone, Debug)]
struct Value {
    code: String,
    ty: Ty,
    binding: u8,
    access: Access,
    /// A scalar's value, if it is known.
    number: Option<f64>,
    /// Whether it is made only of literals, constants, constructors and plain arithmetic, which naga can fold.
    fixed: bool,
    /// Whether evaluating it may change anything.
    effects: bool,
    form: Form,
}

/// What later operations need to know of how a value was reached.
#[derive(Clone, Debug)]
enum Form {
    Plain,
    /// A member that is read and written part by part, through this name.
    Padded(String),
    /// A column of a matrix.
    Column,
    /// Lanes of a vector.
    Swizzle(Rc<Value>, Vec<usize>),
    /// A uniform, or a fixed part of one, by this path. Samplers are found by it.
    Uniform(String),
    /// One of an array of samplers, chosen by this index.
    Choice(String, Vec<Value>),
    /// A block's instance, whose members are variables of their own.
    Instance(Rc<Vec<(&'static str, Value)>>),
}

impl Value {
    fn new(code: impl Into<String>, ty: Ty, binding: u8) -> Self {
        Self {
            code: code.into(),
            ty,
            binding,
            access: Access::Read,
            number: None,
            fixed: false,
            effects: false,
            form: Form::Plain,
        }
    }

    fn variable(name: impl Into<String>, ty: Ty, access: Access) -> Self {
        Self { access, ..Self::new(name, ty, ATOM) }
    }

    /// The result of an operation on `operands`.
    fn of(code: String, ty: Ty, binding: u8, operands: &[Self]) -> Self {
        Self {
            fixed: operands.iter().all(|operand| operand.fixed),
            effects: operands.iter().any(|operand| operand.effects),
            ..Self::new(code, ty, binding)
        }
    }

    fn call(name: impl std::fmt::Display, ty: Ty, arguments: &[Self]) -> Self {
        let list: Vec<_> = arguments.iter().map(|argument| argument.within(ASSIGN)).collect();
        Self::of(format!("{name}({})", list.join(", ")), ty, ATOM, arguments)
    }

    fn literal(base: Base, number: f64) -> Self {
        let (code, number) = match base {
            Base::Bool => ((number != 0.0).to_string(), f64::from(number != 0.0)),
            Base::Int if number as i64 as i32 == i32::MIN => ("(-2147483647 - 1)".into(), i32::MIN.into()),
            Base::Int => ((number as i64 as i32).to_string(), (number as i64 as i32).into()),
            Base::Uint => (format!("{}u", number as i64 as u32), (number as i64 as u32).into()),
            Base::Float => (format!("{:?}", (number as f32).clamp(f32::MIN, f32::MAX)), (number as f32).into()),
        };
        Self {
            number: Some(number),
            fixed: true,
            ..Self::new(code, Ty::Vector(base, 1), if number.is_sign_negative() { PREFIX } else { ATOM })
        }
    }

    /// A name for a copy of what it names: `p_xz` for `p.xz`, and `seed_copy` for `seed`.
    fn copy_name(&self) -> String {
        let own = identifiers(&self.code).filter(|word| !word.starts_with("sl_")).map(|word| word.trim_matches('_'));
        match own.collect::<Vec<_>>()[..] {
            [] => "copy".into(),
            [only] => format!("{only}_copy"),
            [.., whole, part] => format!("{whole}_{part}"),
        }
    }

    /// Its code, in brackets unless it binds at least as tightly as `binding`.
    fn within(&self, binding: u8) -> String {
        if self.binding < binding { format!("({})", self.code) } else { self.code.clone() }
    }
}

#[derive(Clone)]
enum Symbol {
    Value(Value),
    Type(Ty),
}

/// A member of the structure of a stage's inputs, or of its outputs.
struct End {
    name: String,
    ty: Ty,
    binding: naga::Binding,
}

/// The function being written.
#[derive(Default)]
struct Body {
    scopes: Vec<AtomMap<Symbol>>,
    lines: Vec<Line>,
    /// Declarations for the top of the function.
    temporaries: Vec<String>,
    result: Option<Ty>,
    loops: usize,
    switches: usize,
    /// While it is present, indices are evaluated once, by these assignments.
    hoisted: Option<Vec<String>>,
}

struct Lower<'a> {
    tokens: &'a [Token],
    unit: &'a Unit,
    stage: ShaderStage,
    dialect: Dialect,
    shared: &'a mut Shared,
    cautious: bool,
    numbers: &'a HashMap<Position, Atom>,
    /// The constants that those have become, by their name and their code.
    macros: HashMap<(Atom, String), Value>,
    /// The version that the code in hand must keep to.
    es: Option<&'a Es>,
    /// Whether code has been met that may be valid, but cannot be translated.
    excused: bool,
    /// For each top-level name, the index of its declaration.
    declared: AtomMap<usize>,
    globals: AtomMap<Symbol>,
    functions: AtomMap<Vec<usize>>,
    written: Vec<Option<Rc<call::Signature>>>,
    /// The names of the functions and globals that are being written, outermost first.
    underway: Vec<(Atom, usize)>,
    /// The top-level names in the output.
    taken: HashSet<String>,
    /// Those of constants.
    constants: HashSet<String>,
    interface: interface::Interface,
    /// Declarations that depend on nothing, and those that follow them.
    header: Vec<Line>,
    lines: Vec<Line>,
    /// What runs before and after the author's `main`.
    prologue: Vec<Line>,
    epilogue: Vec<Line>,
    body: Body,
    /// The token last worked on.
    at: Token,
    steps: usize,
    /// The expressions that are being written, one within another and through calls.
    nesting: usize,
    warnings: Vec<Fault>,
}

pub fn stage(tokens: &[Token], unit: &Unit, options: Options, shared: &mut Shared, start: Token) -> Done<Lowered> {
    let Options { stage, dialect, rules, numbers, invariant, cautious } = options;
    let mut lower = Lower {
        tokens,
        unit,
        stage,
        dialect,
        shared,
        cautious,
        numbers,
        macros: HashMap::default(),
        es: rules.es.as_ref(),
        excused: false,
        declared: AtomMap::default(),
        globals: AtomMap::default(),
        functions: AtomMap::default(),
        written: vec![None; unit.functions.len()],
        underway: Vec::new(),
        taken: HashSet::default(),
        constants: HashSet::default(),
        interface: Default::default(),
        header: vec![("#version 450".into(), start)],
        lines: Vec::new(),
        prologue: Vec::new(),
        epilogue: Vec::new(),
        body: Body::default(),
        at: start,
        steps: 0,
        nesting: 0,
        warnings: Vec::new(),
    };
    lower.index_names()?;
    let main = lower
        .functions
        .get(&start.text)
        .and_then(|all| all.first().copied())
        .ok_or_else(|| start.fault("there is no `main` function"))?;
    lower.interface.planned = lower.plan_varyings();
    let main = lower.main(main)?;
    let (entry, signature) = lower.close_interface(main, invariant)?;
    let lines = [take(&mut lower.header), take(&mut lower.lines), entry];
    let live = (0..lower.written.len()).filter(|&index| lower.written[index].is_some()).collect();
    let warnings = take(&mut lower.warnings);

    // What is written from here on is only checked.
    let mut scratch = lower.shared.clone();
    lower.shared = &mut scratch;
    if let Some(es) = &rules.es {
        lower.check_unreached(es.own_tokens)?;
    }
    let ports = if rules.linked { lower.ports()? } else { Vec::new() };
    Ok(Lowered { lines: lines.into_iter().flatten().collect(), signature, warnings, live, ports })
}

impl Lower<'_> {
    /// Notes that work has reached `token`.
    fn step(&mut self, token: Token) -> Done<()> {
        (self.at, self.steps) = (token, self.steps + 1);
        if self.steps > MAX_STEPS {
            Err(token.over_limit(format!("the stage is larger than the limit of {MAX_STEPS} operations")))
        } else {
            Ok(())
        }
    }

    /// Whether a value of one type can stand for another. GLSL ES converts nothing by itself.
    fn converts(&self, from: &Ty, to: &Ty) -> bool {
        from == to || self.exact().is_none() && from.converts_to(to)
    }

    /// The version that forbids implicit conversions here.
    fn exact(&self) -> Option<&Es> {
        self.es.filter(|es| !es.enables("shader_implicit_conversions"))
    }

    /// Advice for a fault about `types`, if a missing conversion may be its cause.
    fn conversion_help<'t>(&self, types: impl IntoIterator<Item = &'t Ty>) -> Option<String> {
        let has_whole = types.into_iter().any(|ty| matches!(ty, Ty::Vector(Base::Int | Base::Uint, _)));
        self.exact()
            .filter(|_| has_whole)
            .map(|es| format!("{es} converts nothing by itself: write `1.0`, or `float(n)`"))
    }

    /// A top-level name like `name` that is not in use.
    fn unique(&mut self, name: &str) -> String {
        let name = names::safe(name);
        (1..)
            .map(|number| if number == 1 { name.to_string() } else { format!("{name}_{number}") })
            .find(|name| self.taken.insert(name.clone()))
            .unwrap_or_default()
    }

    /// Adds the function `name`, unless it is there. `define` gives its parameters and its body.
    fn helper(&mut self, result: &Ty, name: String, define: impl FnOnce(&mut Self) -> (String, String)) -> String {
        if self.taken.insert(name.clone()) {
            let (parameters, body) = define(self);
            self.lines.push((format!("{result} {name}({parameters}) {{ {body} }}"), self.at));
        }
        name
    }

    /// Calls a helper whose parameters are `a`, `b` and so on, and always as many. There is one for each list of types.
    fn call_helper(
        &mut self,
        name: &str,
        result: Ty,
        arguments: &[Value],
        body: impl FnOnce(&mut Self) -> String,
    ) -> Value {
        let mut types: Vec<_> = arguments.iter().map(|argument| names::flat(&argument.ty)).collect();
        types.dedup();
        self.call_sole_helper(&format!("{name}_{}", types.join("_")), result, arguments, body)
    }

    /// The same, where `name` implies the types.
    fn call_sole_helper(
        &mut self,
        name: &str,
        result: Ty,
        arguments: &[Value],
        body: impl FnOnce(&mut Self) -> String,
    ) -> Value {
        let parameters: Vec<_> = arguments
            .iter()
            .enumerate()
            .map(|(index, argument)| format!("{} {}", argument.ty, parameter(index)))
            .collect();
        let name = self.helper(&result, format!("sl_{name}"), |this| (parameters.join(", "), body(this)));
        Value { fixed: false, ..Value::call(name, result, arguments) }
    }

    /// The same value, where naga cannot see it when it folds constants.
    fn at_run_time(&mut self, value: Value) -> Value {
        if value.fixed {
            self.call_helper("runtime", value.ty.clone(), &[value], |_| "return a;".into())
        } else {
            value
        }
    }

    /// A variable that the WGSL calls `meaning`.
    fn temporary(&mut self, ty: &Ty, meaning: &str) -> String {
        let name = format!("{TEMPORARY}{}_{meaning}", self.steps + self.body.temporaries.len());
        self.steps += 1;
        self.body.temporaries.push(format!("{ty} {name}; "));
        name
    }

    fn emit(&mut self, text: impl Into<String>) {
        self.body.lines.push((text.into(), self.at));
    }

    fn warn(&mut self, token: Token, message: String) {
        self.warnings.push(token.fault(message));
    }
}

/// The name of a helper's parameter.
fn parameter(index: usize) -> String {
    if index < 26 { char::from(b'a' + index as u8).into() } else { format!("p{index}") }
}

/// The error for a name that is not among `known`, with the nearest that is.
fn unknown<'a>(token: Token, message: String, known: impl IntoIterator<Item = &'a str>) -> Fault {
    token.fault(message).help(crate::diag::suggestion(token.str(), known))
}
