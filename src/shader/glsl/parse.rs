//! Tokens to a syntax tree, for GLSL ES 1.00 to 3.20 and desktop GLSL alike.

use super::ast::{
    Declaration, Declarator, Expr, ExprKind, Function, Item, Precision, Qualifiers, Sizes, Statement, StatementKind,
    TypeName, Unit,
};
use crate::shader::MAX_DECLARATIONS;
use crate::shader::preprocess::condition::precedence;
use crate::shader::token::{Fault, Kind, Token};

/// The deepest nesting of statements and expressions. Each operator in a row is one level.
pub const MAX_DEPTH: usize = 160;
const MAX_DIMENSIONS: usize = 8;

const QUALIFIERS: [&str; 16] = [
    "const",
    "in",
    "out",
    "inout",
    "uniform",
    "attribute",
    "varying",
    "highp",
    "mediump",
    "lowp",
    "flat",
    "smooth",
    "centroid",
    "invariant",
    "noperspective",
    "precise",
];
/// Older versions allow these as names.
const LATER_QUALIFIERS: [&str; 8] =
    ["buffer", "shared", "sample", "readonly", "writeonly", "coherent", "restrict", "volatile"];
const KEYWORDS: [&str; 13] = [
    "if", "else", "for", "while", "do", "switch", "case", "default", "return", "break", "continue", "discard", "struct",
];

pub struct Parser<'a> {
    tokens: &'a [Token],
    at: usize,
    depth: usize,
}

type Parsed<T> = Result<T, Fault>;

impl<'a> Parser<'a> {
    /// `tokens` is not empty.
    pub fn new(tokens: &'a [Token], at: usize) -> Self {
        Self { tokens, at, depth: 0 }
    }

    fn ahead(&self, count: usize) -> &'static str {
        self.tokens.get(self.at + count).map_or("", Token::str)
    }

    fn word_ahead(&self, count: usize) -> bool {
        self.tokens.get(self.at + count).is_some_and(|token| token.is_word() && !KEYWORDS.contains(&token.str()))
    }

    fn current(&self) -> Token {
        self.tokens[self.at.min(self.tokens.len() - 1)]
    }

    fn take(&mut self) -> Token {
        let token = self.current();
        self.at += 1;
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.ahead(0) == text;
        self.at += usize::from(found);
        found
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        Err(self.current().fault(match self.ahead(0) {
            "" => format!("expected {what} after this, but the source ends"),
            found => format!("expected {what}, found `{found}`"),
        }))
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        match self.eat(text) {
            true => Ok(()),
            // A missing semicolon belongs to the line before.
            false if text == ";" && self.current().gap == crate::shader::token::Gap::Line => {
                Err(self.tokens[self.at - 1].fault("expected `;` after this"))
            }
            false => self.expected(&format!("`{text}`")),
        }
    }

    fn name(&mut self, what: &str) -> Parsed<Token> {
        if self.word_ahead(0) { Ok(self.take()) } else { self.expected(what) }
    }

    fn deeper(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err(self.current().over_limit(format!("this is nested deeper than the limit of {MAX_DEPTH}")))
        } else {
            Ok(())
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let parsed = self.deeper().and_then(|()| parse(self));
        self.depth = depth;
        parsed
    }

    /// Items with commas between, up to and including `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        if self.ahead(0) == "void" && self.ahead(1) == close {
            self.at += 1;
        }
        while !self.eat(close) {
            items.push(item(self)?);
            if self.ahead(0) != close && !self.eat(",") {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
        Ok(items)
    }

    /// The index just past the bracket that closes the one at `open`.
    fn past_group(&self, open: usize, [opener, closer]: [&str; 2]) -> Option<usize> {
        let mut depth = 0;
        let closes = |token: &Token| {
            depth += i32::from(token.is(opener)) - i32::from(token.is(closer));
            depth == 0
        };
        self.tokens[open..].iter().position(closes).map(|length| open + length + 1)
    }

    /// How far ahead the first token is that follows a name and any `[...]` after it.
    fn past_type(&self) -> usize {
        let mut count = 1;
        while self.ahead(count) == "[" {
            count = self.past_group(self.at + count, ["[", "]"]).unwrap_or(self.tokens.len()) - self.at;
        }
        count
    }

    pub fn unit(mut self) -> Parsed<Unit> {
        let mut unit = Unit::default();
        while self.at < self.tokens.len() {
            if unit.items.len() > MAX_DECLARATIONS {
                let message = format!("the stage has more than the limit of {MAX_DECLARATIONS} declarations");
                return Err(self.current().over_limit(message));
            }
            let start = self.at;
            if self.eat(";") {
                continue;
            }
            if let Some(precision) = self.precision()? {
                unit.items.push((start, Item::Precision(precision)));
                continue;
            }
            let qualifiers = self.qualifiers()?;
            if self.eat(";") {
                unit.defaults.layout.extend(qualifiers.layout);
                continue;
            }
            if qualifiers.words == ["invariant"] && matches!(self.ahead(1), ";" | ",") {
                let names = self.list(";", |this| this.name("a variable's name"))?;
                unit.items.extend(names.into_iter().map(|name| (start, Item::Invariant(name))));
                continue;
            }
            let (ty, is_block) = self.type_name()?;
            if self.ahead(1) != "(" {
                unit.items.push((start, Item::Declaration(unit.declarations.len())));
                unit.declarations.push(self.declarators(qualifiers, ty, is_block)?);
                continue;
            }
            let name = self.name("a function's name")?;
            self.at += 1;
            let parameters = self.list(")", Self::parameter)?;
            let (body, is_prototype) = (self.at, self.eat(";"));
            if !is_prototype {
                self.expect("{")?;
                let end = self.past_group(body, ["{", "}"]);
                self.at = end.ok_or_else(|| self.tokens[body].fault("this `{` is never closed"))?;
            }
            let function = Function { qualifiers, result: ty, name, parameters, tokens: start..self.at, body };
            if is_prototype {
                unit.items.push((start, Item::Prototype(function.into())));
            } else {
                unit.items.push((start, Item::Function(unit.functions.len())));
                unit.functions.push(function);
            }
        }
        Ok(unit)
    }

    fn precision(&mut self) -> Parsed<Option<Precision>> {
        if !self.eat("precision") {
            return Ok(None);
        }
        let precision = Precision(self.qualifiers()?, self.name("a type")?);
        self.expect(";").map(|()| Some(precision))
    }

    fn at_qualifier(&self) -> bool {
        QUALIFIERS.contains(&self.ahead(0))
            || LATER_QUALIFIERS.contains(&self.ahead(0)) && self.word_ahead(1)
            || self.ahead(0) == "layout" && self.ahead(1) == "("
    }

    fn qualifiers(&mut self) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        while self.at_qualifier() {
            match self.take().str() {
                "layout" => {
                    self.at += 1;
                    qualifiers.layout.extend(self.list(")", |this| {
                        Ok((this.name("a layout's name")?, if this.eat("=") { Some(this.assignment()?) } else { None }))
                    })?);
                }
                word => qualifiers.words.push(word),
            }
        }
        Ok(qualifiers)
    }

    fn sizes(&mut self) -> Parsed<Sizes> {
        let mut sizes = Vec::new();
        while self.eat("[") {
            if sizes.len() == MAX_DIMENSIONS {
                let message = format!("the array has more than the limit of {MAX_DIMENSIONS} dimensions");
                return Err(self.current().over_limit(message));
            }
            sizes.push(if self.ahead(0) == "]" { None } else { Some(self.nested(Self::assignment)?) });
            self.expect("]")?;
        }
        Ok(sizes)
    }

    /// A type, and whether it is a block.
    fn type_name(&mut self) -> Parsed<(TypeName, bool)> {
        let keyword = self.current();
        let is_struct = self.eat("struct");
        let name = if is_struct && self.ahead(0) == "{" { keyword } else { self.name("a type")? };
        let mut members = None;
        if self.eat("{") {
            let members = members.insert(Vec::new());
            while !self.eat("}") {
                if !self.eat(";") {
                    members.push(self.nested(Self::declaration)?);
                }
            }
        }
        let is_block = members.is_some() && !is_struct;
        Ok((TypeName { name, members, sizes: self.sizes()? }, is_block))
    }

    fn declaration(&mut self) -> Parsed<Declaration> {
        let (qualifiers, (ty, is_block)) = (self.qualifiers()?, self.type_name()?);
        self.declarators(qualifiers, ty, is_block)
    }

    fn declarators(&mut self, qualifiers: Qualifiers, ty: TypeName, is_block: bool) -> Parsed<Declaration> {
        let mut declarators = Vec::new();
        if ty.members.is_some()
            && self.ahead(0) != ";"
            && !(self.word_ahead(0) && matches!(self.ahead(1), ";" | "," | "[" | "="))
        {
            return Err(self.tokens[self.at - 1].fault("expected `;` after this `}`"));
        }
        while self.ahead(0) != ";" && (declarators.is_empty() || self.eat(",")) {
            let (name, sizes) = (self.name("a name")?, self.sizes()?);
            declarators.push(Declarator {
                name,
                sizes,
                value: if self.eat("=") { Some(self.initializer()?) } else { None },
            });
        }
        self.expect(";").map(|()| Declaration { qualifiers, ty, declarators, is_block })
    }

    fn initializer(&mut self) -> Parsed<Expr> {
        let token = self.current();
        if self.eat("{") {
            Ok(Expr { token, kind: ExprKind::List(self.nested(|this| this.list("}", Self::initializer))?) })
        } else {
            self.assignment()
        }
    }

    fn parameter(&mut self) -> Parsed<Declaration> {
        let (qualifiers, (ty, _)) = (self.qualifiers()?, self.type_name()?);
        let name = if self.word_ahead(0) {
            self.take()
        } else {
            Token { text: format!("unnamed{}", self.at).into(), ..ty.name }
        };
        Ok(Declaration {
            qualifiers,
            ty,
            declarators: vec![Declarator { name, sizes: self.sizes()?, value: None }],
            is_block: false,
        })
    }

    pub fn statement(&mut self) -> Parsed<Statement> {
        let token = self.current();
        self.nested(Self::statement_kind).map(|kind| Statement { token, kind })
    }

    fn statements(&mut self) -> Parsed<Vec<Statement>> {
        self.expect("{")?;
        std::iter::from_fn(|| (!self.eat("}")).then(|| self.statement())).collect()
    }

    fn bracketed(&mut self) -> Parsed<Expr> {
        self.expect("(")?;
        self.expression().and_then(|expr| self.expect(")").map(|()| expr))
    }

    /// An expression if there is one, and then `end`.
    fn optional(&mut self, end: &str) -> Parsed<Option<Expr>> {
        let expr = if self.ahead(0) == end { None } else { Some(self.expression()?) };
        self.expect(end).map(|()| expr)
    }

    fn statement_kind(&mut self) -> Parsed<StatementKind> {
        if let Some(precision) = self.precision()? {
            return Ok(StatementKind::Precision(precision));
        }
        if self.eat(";") {
            return Ok(StatementKind::Block(Vec::new()));
        }
        if self.ahead(0) == "struct" || self.at_qualifier() || self.word_ahead(0) && self.word_ahead(self.past_type()) {
            return Ok(StatementKind::Declaration(self.declaration()?.into()));
        }
        let keyword = self.ahead(0);
        self.at += usize::from(KEYWORDS.contains(&keyword) && keyword != "else");
        Ok(match keyword {
            "{" => StatementKind::Block(self.statements()?),
            "if" => StatementKind::If(
                self.bracketed()?,
                self.statement()?.into(),
                if self.eat("else") { Some(self.statement()?.into()) } else { None },
            ),
            "for" => {
                self.expect("(")?;
                StatementKind::Loop {
                    start: Some(self.statement()?.into()),
                    test: self.optional(";")?,
                    step: self.optional(")")?,
                    body: self.statement()?.into(),
                    test_first: true,
                }
            }
            "while" => StatementKind::Loop {
                start: None,
                test: Some(self.bracketed()?),
                step: None,
                body: self.statement()?.into(),
                test_first: true,
            },
            "do" => {
                let body = self.statement()?.into();
                self.expect("while")?;
                StatementKind::Loop { start: None, test: self.optional(";")?, step: None, body, test_first: false }
            }
            "switch" => StatementKind::Switch(self.bracketed()?, self.statements()?),
            "case" | "default" => StatementKind::Case(self.optional(":")?),
            "return" => StatementKind::Return(self.optional(";")?),
            "break" | "continue" | "discard" => self.expect(";").map(|()| StatementKind::Jump)?,
            _ => self.expression().and_then(|expr| self.expect(";").map(|()| StatementKind::Expr(expr)))?,
        })
    }

    fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|this| {
            let mut left = this.assignment()?;
            while this.ahead(0) == "," {
                this.deeper()?;
                left = Expr { token: this.take(), kind: ExprKind::Binary([left, this.assignment()?].into()) };
            }
            Ok(left)
        })
    }

    fn assignment(&mut self) -> Parsed<Expr> {
        let left = self.binary(0)?;
        match self.ahead(0) {
            "?" => {
                let (token, then) = (self.take(), self.expression()?);
                self.expect(":")?;
                Ok(Expr { token, kind: ExprKind::Select([left, then, self.nested(Self::assignment)?].into()) })
            }
            operator if operator.ends_with('=') => {
                Ok(Expr { token: self.take(), kind: ExprKind::Assign([left, self.nested(Self::assignment)?].into()) })
            }
            _ => Ok(left),
        }
    }

    fn binary(&mut self, weakest: u8) -> Parsed<Expr> {
        let (depth, mut left) = (self.depth, self.unary()?);
        while let Some(strength) = precedence(self.ahead(0)).filter(|&strength| strength >= weakest) {
            self.deeper()?;
            left = Expr { token: self.take(), kind: ExprKind::Binary([left, self.binary(strength + 1)?].into()) };
        }
        self.depth = depth;
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        if matches!(self.ahead(0), "+" | "-" | "!" | "~" | "++" | "--") {
            return Ok(Expr { token: self.take(), kind: ExprKind::Prefix(self.nested(Self::unary)?.into()) });
        }
        let (depth, mut expr) = (self.depth, self.primary()?);
        while matches!(self.ahead(0), "++" | "--" | "[" | ".") {
            self.deeper()?;
            let token = self.take();
            expr = match token.str() {
                "[" => Expr {
                    token,
                    kind: ExprKind::Index(
                        [expr, self.expression().and_then(|index| self.expect("]").map(|()| index))?].into(),
                    ),
                },
                "." if self.ahead(0) == "length" && self.ahead(1) == "(" && self.ahead(2) == ")" => {
                    self.at += 3;
                    Expr { token, kind: ExprKind::Length(expr.into()) }
                }
                "." => Expr { token: self.name("a member's name")?, kind: ExprKind::Field(expr.into()) },
                _ => Expr { token, kind: ExprKind::Postfix(expr.into()) },
            };
        }
        self.depth = depth;
        Ok(expr)
    }

    fn primary(&mut self) -> Parsed<Expr> {
        // Some of the engine's macros put a precision before a constructor.
        self.at += usize::from(matches!(self.ahead(0), "highp" | "mediump" | "lowp"));
        match self.ahead(0) {
            "(" => self.bracketed(),
            _ if self.at < self.tokens.len() && self.current().kind == Kind::Number => {
                Ok(Expr { token: self.take(), kind: ExprKind::Number })
            }
            _ if self.word_ahead(0) && self.ahead(self.past_type()) == "(" => self.nested(|this| {
                let (token, sizes) = (this.take(), this.sizes()?);
                this.expect("(")?;
                Ok(Expr { token, kind: ExprKind::Call(sizes, this.list(")", Self::assignment)?) })
            }),
            _ => self.name("an expression").map(|token| Expr { token, kind: ExprKind::Name }),
        }
    }
}
