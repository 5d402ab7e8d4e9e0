//! The syntax tree. Types are only names here, and a function's body stays tokens until it is called.

use std::ops::Range;

use crate::shader::token::Token;

#[derive(Clone, Debug)]
pub struct Expr {
    /// Its operator, name or literal.
    pub token: Token,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Number,
    Name,
    Prefix(Box<Expr>),
    Postfix(Box<Expr>),
    /// Also the comma.
    Binary(Box<[Expr; 2]>),
    Assign(Box<[Expr; 2]>),
    Select(Box<[Expr; 3]>),
    /// A function or a constructor, with an array constructor's sizes.
    Call(Sizes, Vec<Expr>),
    /// A member or a swizzle.
    Field(Box<Expr>),
    Length(Box<Expr>),
    Index(Box<[Expr; 2]>),
    /// An initialiser in braces.
    List(Vec<Expr>),
}

/// An array's sizes, outermost first; `None` where its initialiser decides.
pub type Sizes = Vec<Option<Expr>>;

#[derive(Clone, Debug, Default)]
pub struct Qualifiers {
    pub words: Vec<&'static str>,
    pub layout: Vec<(Token, Option<Expr>)>,
}

impl Qualifiers {
    pub fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }

    pub fn layout(&self, key: &str) -> Option<&Expr> {
        self.layout.iter().find(|(name, _)| name.is(key))?.1.as_ref()
    }
}

#[derive(Clone, Debug)]
pub struct TypeName {
    pub name: Token,
    pub sizes: Sizes,
    /// Present where it is defined on the spot, as a structure or a block.
    pub members: Option<Vec<Declaration>>,
}

#[derive(Clone, Debug)]
pub struct Declarator {
    pub name: Token,
    pub sizes: Sizes,
    pub value: Option<Expr>,
}

/// Variables, members or a parameter; or with no declarators only a type.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub qualifiers: Qualifiers,
    pub ty: TypeName,
    pub declarators: Vec<Declarator>,
    /// Whether the type is a `uniform`, `buffer`, `in` or `out` block.
    pub is_block: bool,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub result: TypeName,
    pub name: Token,
    pub parameters: Vec<Declaration>,
    /// Among the stage's tokens: all of it, and the start of its body.
    pub tokens: Range<usize>,
    pub body: usize,
}

/// A stage's top level.
#[derive(Debug, Default)]
pub struct Unit {
    pub declarations: Vec<Declaration>,
    pub functions: Vec<Function>,
    /// The tokens of the functions that are only declared.
    pub prototypes: Vec<Range<usize>>,
    /// The qualifiers that stand alone, such as a workgroup's size.
    pub defaults: Qualifiers,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub token: Token,
    pub kind: StatementKind,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Block(Vec<Statement>),
    Declaration(Box<Declaration>),
    Expr(Expr),
    If(Expr, Box<Statement>, Option<Box<Statement>>),
    /// `for` and `while`; or `do`, which skips its first test.
    Loop {
        start: Option<Box<Statement>>,
        test: Option<Expr>,
        step: Option<Expr>,
        body: Box<Statement>,
        test_first: bool,
    },
    Switch(Expr, Vec<Statement>),
    /// `default` has no value.
    Case(Option<Expr>),
    Return(Option<Expr>),
    /// `break`, `continue` or `discard`.
    Jump,
}
