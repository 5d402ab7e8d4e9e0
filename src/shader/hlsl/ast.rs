//! The syntax tree. A `usize` in it is the number of a token, unless it says otherwise.

use std::ops::Range;

use crate::shader::d3d9::bytecode::{Base, Profile, State, Technique, Type};
use crate::shader::token::Token;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// The token to blame.
    pub at: usize,
    pub tokens: Range<usize>,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Number(f64, Base),
    Text(String),
    Name(&'static str),
    Unary(&'static str, Box<Expr>),
    /// `+` or `-` by one, and whether the value is that from before.
    Step(&'static str, bool, Box<Expr>),
    /// The comma too.
    Binary(&'static str, Box<Expr>, Box<Expr>),
    /// With the operator of a compound assignment, or else nothing.
    Assign(&'static str, Box<Expr>, Box<Expr>),
    Choice(Box<[Expr; 3]>),
    Cast(Box<TypeExpr>, Box<Expr>),
    Construct(Box<TypeExpr>, Vec<Expr>),
    Call(&'static str, Vec<Expr>),
    Method(Box<Expr>, &'static str, Vec<Expr>),
    Member(Box<Expr>, &'static str),
    Index(Box<Expr>, Box<Expr>),
    /// In braces.
    List(Vec<Expr>),
    /// One of the unit's entries, by its number.
    Compile(usize),
    States(Vec<State<Expr>>),
}

#[derive(Clone, Debug)]
pub enum TypeName {
    Known(Type),
    /// One of the unit's types, by its number.
    Declared(usize),
    /// `vector<float, 3>` or `matrix<float, 3, 4>`.
    Sized(Base, Vec<Expr>),
}

#[derive(Clone, Debug)]
pub struct TypeExpr {
    pub name: TypeName,
    pub at: usize,
    /// Outermost first; `None` is left to the initializer.
    pub sizes: Vec<Option<Expr>>,
    /// The numbers in a texel of a `Texture2D<float2>` or the like.
    pub texel_size: Option<usize>,
    /// Whether it says `row_major` or `column_major`.
    pub by_rows: Option<bool>,
    /// The packing that is in force where it stands.
    pub usually_by_rows: bool,
}

#[derive(Debug)]
pub enum Declared {
    Struct(&'static str, Vec<Var>),
    Alias(TypeExpr),
}

/// `register(ps, c3[1])`, or `packoffset(c3)`.
#[derive(Clone, Debug)]
pub struct Pin {
    /// The profiles that it is for start with this.
    pub profile: &'static str,
    pub register: &'static str,
    pub offset: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Var {
    pub name: &'static str,
    pub at: usize,
    pub ty: TypeExpr,
    pub modifiers: Vec<&'static str>,
    pub semantic: Option<usize>,
    pub registers: Vec<Pin>,
    pub annotations: Vec<Var>,
    pub value: Option<Expr>,
}

impl Var {
    pub fn is(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }

    pub fn is_output(&self) -> bool {
        self.is("out") || self.is("inout")
    }

    pub fn is_input(&self) -> bool {
        !self.is("out") || self.is("in")
    }
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub tokens: Range<usize>,
}

#[derive(Debug)]
pub enum StatementKind {
    Block(Vec<Statement>),
    Declare(Vec<Var>),
    Expr(Expr),
    If(Expr, Box<Statement>, Option<Box<Statement>>),
    /// `for` and `while`, with the most rounds that `[unroll(n)]` allows.
    For {
        rounds: Option<Expr>,
        start: Option<Box<Statement>>,
        condition: Option<Expr>,
        step: Option<Expr>,
        body: Box<Statement>,
    },
    Do(Box<Statement>, Expr),
    Switch(Expr, Vec<Case>),
    Return(Option<Expr>),
    /// `break`, `continue` or `discard`.
    Jump(&'static str),
}

#[derive(Debug)]
pub struct Case {
    /// `None` is `default`.
    pub labels: Vec<Option<Expr>>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub struct Function {
    /// Its name, and the type and semantic of its result.
    pub result: Var,
    pub parameters: Vec<Var>,
    pub body: Vec<Statement>,
}

/// A function to compile as a stage.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub profile: Profile,
    /// The values of its `uniform` parameters.
    pub arguments: Vec<Expr>,
    pub at: usize,
}

#[derive(Debug, Default)]
pub struct Unit {
    /// The last stands for the end of the file.
    pub tokens: Vec<Token>,
    pub types: Vec<Declared>,
    pub globals: Vec<Var>,
    /// Those that have a body.
    pub functions: Vec<Function>,
    /// The places among them of each name.
    pub overloads: ahash::HashMap<&'static str, Vec<usize>>,
    /// The names of the functions that are declared with no body.
    pub prototypes: Vec<&'static str>,
    pub techniques: Vec<Technique<Expr>>,
    pub entries: Vec<Entry>,
}

impl Statement {
    /// The statements directly within it, list by list.
    pub fn lists(&self) -> Vec<&[Statement]> {
        use std::slice::from_ref;
        match &self.kind {
            StatementKind::Block(body) => vec![body],
            StatementKind::If(_, then, other) => {
                [Some(then), other.as_ref()].into_iter().flatten().map(|it| from_ref(&**it)).collect()
            }
            StatementKind::For { body, .. } | StatementKind::Do(body, _) => vec![from_ref(body)],
            StatementKind::Switch(_, cases) => cases.iter().map(|case| &case.body[..]).collect(),
            _ => Vec::new(),
        }
    }
}
