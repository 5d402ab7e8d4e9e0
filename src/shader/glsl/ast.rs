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

impl Declaration {
    /// The variables that it adds to its scope.
    pub fn variables(&self) -> Vec<Token> {
        match &self.ty.members {
            Some(members) if self.is_block && self.declarators.is_empty() => {
                members.iter().flat_map(Self::variables).collect()
            }
            _ => self.declarators.iter().map(|declarator| declarator.name).collect(),
        }
    }
}

/// A default precision, and the type that it is for.
#[derive(Clone, Debug)]
pub struct Precision(pub Qualifiers, pub Token);

#[derive(Clone, Debug)]
pub struct Function {
    /// Those of its result.
    pub qualifiers: Qualifiers,
    pub result: TypeName,
    pub name: Token,
    pub parameters: Vec<Declaration>,
    /// Among the stage's tokens: all of it, and the start of its body.
    pub tokens: Range<usize>,
    pub body: usize,
}

#[derive(Debug)]
pub enum Item {
    /// These two are the unit's, by their index.
    Declaration(usize),
    Function(usize),
    Prototype(Box<Function>),
    Precision(Precision),
    /// A variable that `invariant` names after it is declared.
    Invariant(Token),
}

/// A stage's top level.
#[derive(Debug, Default)]
pub struct Unit {
    pub declarations: Vec<Declaration>,
    pub functions: Vec<Function>,
    /// All of it in order, each with the index of its first token.
    pub items: Vec<(usize, Item)>,
    /// The qualifiers that stand alone, such as a workgroup's size.
    pub defaults: Qualifiers,
}

impl Unit {
    pub fn prototypes(&self) -> impl Iterator<Item = &Function> {
        self.items
            .iter()
            .filter_map(|(_, item)| if let Item::Prototype(function) = item { Some(&**function) } else { None })
    }

    /// Whether the output `name` is qualified as `invariant`: by itself, in its declaration, or in its block.
    pub fn is_invariant(&self, name: &str) -> bool {
        let says = |declaration: &Declaration| {
            declaration.qualifiers.has("invariant") && declaration.variables().iter().any(|own| own.is(name))
        };
        self.items.iter().any(|(_, item)| matches!(item, Item::Invariant(own) if own.is(name)))
            || self.declarations.iter().any(|own| says(own) || own.ty.members.iter().flatten().any(says))
    }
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
    Precision(Precision),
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
