//! A function as WGSL's own statements and expressions.
//!
//! Unlike in naga's IR, an expression is evaluated where it stands, and naming a variable loads it.

use naga::proc::TypeResolution;
use naga::{BinaryOperator, Literal, UnaryOperator};

/// An index into [`Function::locals`].
pub type LocalId = usize;
pub type Block = Vec<Statement>;

/// The deepest expression that is written in one piece. Compilers limit nesting, and so do readers.
pub const MAX_DEPTH: usize = 48;

#[derive(Default)]
pub struct Function {
    /// The parameters come first.
    pub locals: Vec<Local>,
    pub body: Block,
}

pub struct Local {
    /// The author's. One without is a temporary.
    pub name: Option<String>,
    /// Present for a variable, which the IR does not declare in any block.
    pub variable: Option<Variable>,
    /// A structure's handle, and any other type's value, so that equal types compare as equal. A parameter has none.
    pub ty: Option<TypeResolution>,
}

pub struct Variable {
    pub ty: String,
    pub initial: Option<Expr>,
    pub is_integer: bool,
    /// Whether `select` can choose between two of its type.
    pub is_selectable: bool,
}

/// What a call does beyond giving a result.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Effects {
    /// Whether the module defines the function.
    pub user: bool,
    /// Whether its result depends on [`Place::Memory`].
    pub reads: bool,
    /// Whether it may change [`Place::Memory`] or what its arguments point to. A discard counts.
    pub writes: bool,
    /// Whether it takes derivatives, and so must stay in its control flow.
    pub derivatives: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    Literal(Literal),
    /// A `const` or an `override`.
    Constant(String),
    /// A uniform, a texture or a sampler.
    Resource(String),
    /// A variable of the module that can change.
    Global(String),
    Local(LocalId),
    /// A member or a swizzle.
    Member(String),
    Index,
    AddressOf,
    Dereference,
    Unary(UnaryOperator),
    Binary(BinaryOperator),
    Call(String, Effects),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub operation: Operation,
    pub operands: Vec<Expr>,
    /// For the head of a statement, a byte of that in the text that naga read.
    pub origin: Option<u32>,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.operation == other.operation && self.operands == other.operands
    }
}

/// What can change.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Local(LocalId),
    /// All of the module's variables and all that parameters point to, since these may overlap.
    Memory,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

pub enum Statement {
    Let(LocalId, Expr),
    Var(LocalId, Option<Expr>),
    Assign(Expr, Expr),
    Call(Expr),
    If(Expr, Block, Block),
    /// Each case with its selectors.
    Switch(Expr, Vec<(String, Block)>),
    Loop {
        body: Block,
        continuing: Block,
    },
    /// `start` and `step` have at most one statement. With neither, it is a `while`.
    For {
        start: Block,
        condition: Expr,
        step: Block,
        body: Block,
    },
    Break,
    BreakIf(Expr),
    Continue,
    Return(Option<Expr>),
    Discard,
}

impl Operation {
    pub fn of(self, operands: impl Into<Vec<Expr>>) -> Expr {
        Expr { operation: self, operands: operands.into(), origin: None }
    }
}

impl Expr {
    pub fn local(id: LocalId) -> Self {
        Operation::Local(id).of([])
    }

    /// A constructor, or a built-in function of its arguments alone.
    pub fn call(name: impl Into<String>, arguments: impl Into<Vec<Self>>) -> Self {
        Operation::Call(name.into(), Effects::default()).of(arguments)
    }

    pub fn member(self, name: impl Into<String>) -> Self {
        Operation::Member(name.into()).of([self])
    }

    pub fn negated(mut self) -> Self {
        let origin = self.origin;
        let negated = match self.operation {
            Operation::Unary(UnaryOperator::LogicalNot) => self.operands.remove(0),
            Operation::Binary(BinaryOperator::Equal) => Operation::Binary(BinaryOperator::NotEqual).of(self.operands),
            _ => Operation::Unary(UnaryOperator::LogicalNot).of([self]),
        };
        Self { origin, ..negated }
    }

    pub fn is_bool(&self, value: bool) -> bool {
        self.operation == Operation::Literal(Literal::Bool(value))
    }

    pub fn depth(&self) -> usize {
        1 + self.operands.iter().map(Self::depth).max().unwrap_or(0)
    }

    /// Visits itself and all within it.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.operands.iter().for_each(|operand| operand.visit(visit));
    }

    pub fn any(&self, test: &impl Fn(&Operation) -> bool) -> bool {
        test(&self.operation) || self.operands.iter().any(|operand| operand.any(test))
    }

    pub fn has_call(&self, test: impl Fn(Effects) -> bool) -> bool {
        self.any(&|operation| matches!(operation, Operation::Call(_, effects) if test(*effects)))
    }

    pub fn mentions(&self, id: LocalId) -> usize {
        let own = usize::from(matches!(self.operation, Operation::Local(local) if local == id));
        own + self.operands.iter().map(|operand| operand.mentions(id)).sum::<usize>()
    }

    pub fn replace(&mut self, id: LocalId, value: &Self) {
        if matches!(self.operation, Operation::Local(local) if local == id) {
            *self = value.clone();
        } else {
            self.operands.iter_mut().for_each(|operand| operand.replace(id, value));
        }
    }

    /// Whether a compiler evaluates it. A division by zero or an overflow is then an error.
    pub fn is_constant(&self) -> bool {
        !self.any(&|operation| match operation {
            Operation::Resource(_) | Operation::Global(_) | Operation::Local(_) => true,
            Operation::Call(_, effects) => *effects != Effects::default(),
            _ => false,
        })
    }

    /// Whether it only names something or a part of it, and so can be repeated at no cost.
    pub fn is_path(&self) -> bool {
        !self.any(&|operation| matches!(operation, Operation::Unary(_) | Operation::Binary(_) | Operation::Call(..)))
    }

    /// What it names, or names a part of.
    pub fn place(&self) -> Option<Place> {
        match self.operation {
            Operation::Local(id) => Some(Place::Local(id)),
            Operation::Global(_) | Operation::Dereference => Some(Place::Memory),
            Operation::Member(_) | Operation::Index => self.operands[0].place(),
            _ => None,
        }
    }

    pub fn accesses(&self, note: &mut impl FnMut(Place, Access)) {
        self.visit(&mut |expr| match expr.operation {
            Operation::Local(id) => note(Place::Local(id), Access::Read),
            Operation::Global(_) | Operation::Dereference => note(Place::Memory, Access::Read),
            Operation::AddressOf => note(expr.operands[0].place().unwrap_or(Place::Memory), Access::Write),
            Operation::Call(_, Effects { writes: true, .. }) => note(Place::Memory, Access::Write),
            Operation::Call(_, Effects { reads: true, .. }) => note(Place::Memory, Access::Read),
            _ => {}
        });
    }
}

impl Statement {
    /// Its own expressions. Except in a `For`, they are evaluated once, before all else that it does.
    pub fn heads(&self) -> impl Iterator<Item = &Expr> {
        let heads = match self {
            Self::Assign(target, value) => [Some(target), Some(value)],
            Self::Let(_, head) | Self::Call(head) | Self::If(head, ..) | Self::Switch(head, _) => [Some(head), None],
            Self::BreakIf(head) | Self::For { condition: head, .. } => [Some(head), None],
            Self::Var(_, head) | Self::Return(head) => [head.as_ref(), None],
            Self::Loop { .. } | Self::Break | Self::Continue | Self::Discard => [None, None],
        };
        heads.into_iter().flatten()
    }

    pub fn origin(&self) -> Option<u32> {
        let mut origin = None;
        for head in self.heads() {
            head.visit(&mut |expr| origin = origin.or(expr.origin));
        }
        origin
    }

    pub fn heads_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let heads = match self {
            Self::Assign(target, value) => [Some(target), Some(value)],
            Self::Let(_, head) | Self::Call(head) | Self::If(head, ..) | Self::Switch(head, _) => [Some(head), None],
            Self::BreakIf(head) | Self::For { condition: head, .. } => [Some(head), None],
            Self::Var(_, head) | Self::Return(head) => [head.as_mut(), None],
            Self::Loop { .. } | Self::Break | Self::Continue | Self::Discard => [None, None],
        };
        heads.into_iter().flatten()
    }

    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::If(_, first, second) | Self::Loop { body: first, continuing: second } => vec![first, second],
            Self::For { start, step, body, .. } => vec![start, step, body],
            Self::Switch(_, cases) => cases.iter().map(|(_, body)| body).collect(),
            _ => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match self {
            Self::If(_, first, second) | Self::Loop { body: first, continuing: second } => vec![first, second],
            Self::For { start, step, body, .. } => vec![start, step, body],
            Self::Switch(_, cases) => cases.iter_mut().map(|(_, body)| body).collect(),
            _ => Vec::new(),
        }
    }

    /// Visits itself and all within it.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.blocks().into_iter().flatten().for_each(|inner| inner.visit(visit));
    }

    pub fn mentions(&self, id: LocalId) -> usize {
        let mut count = 0;
        self.visit(&mut |statement| count += statement.heads().map(|head| head.mentions(id)).sum::<usize>());
        count
    }

    pub fn replace(&mut self, id: LocalId, value: &Expr) {
        self.heads_mut().for_each(|head| head.replace(id, value));
        self.blocks_mut().into_iter().flatten().for_each(|inner| inner.replace(id, value));
    }

    /// All that it and the statements within it may read or write.
    pub fn accesses(&self, note: &mut impl FnMut(Place, Access)) {
        self.visit(&mut |statement| {
            statement.heads().for_each(|head| head.accesses(note));
            match statement {
                Self::Assign(target, _) => note(target.place().unwrap_or(Place::Memory), Access::Write),
                Self::Discard => note(Place::Memory, Access::Write),
                _ => {}
            }
        });
    }
}

impl Function {
    pub fn add(&mut self, local: Local) -> LocalId {
        self.locals.push(local);
        self.locals.len() - 1
    }

    pub fn visit_expressions<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        for statement in &self.body {
            statement.visit(&mut |statement| statement.heads().for_each(|head| head.visit(visit)));
        }
    }

    /// How often each local is named, not counting its declaration.
    pub fn mentions(&self) -> Vec<usize> {
        let mut counts = vec![0; self.locals.len()];
        self.visit_expressions(&mut |expr| {
            if let Operation::Local(id) = expr.operation {
                counts[id] += 1;
            }
        });
        counts
    }

    /// The effects of a call to it.
    pub fn effects(&self) -> Effects {
        let mut effects = Effects { user: true, ..Effects::default() };
        for statement in &self.body {
            statement.accesses(&mut |place, access| {
                effects.reads |= place == Place::Memory;
                effects.writes |= place == Place::Memory && access == Access::Write;
            });
        }
        self.visit_expressions(&mut |expr| {
            effects.derivatives |= matches!(expr.operation, Operation::Call(_, Effects { derivatives: true, .. }));
        });
        effects
    }
}
