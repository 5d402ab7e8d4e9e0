//! Tokens to a syntax tree: declarations and statements.

mod effect;
mod expr;
mod types;

use super::ast::{Case, Declared, Expr, Function, Pin, Statement, StatementKind, TypeExpr, Unit, Var};
use crate::shader::MAX_DECLARATIONS;
use crate::shader::token::{Fault, Token};

/// The words of statements, which nothing may be called.
const KEYWORDS: [&str; 14] = [
    "if", "else", "for", "while", "do", "switch", "case", "break", "continue", "return", "discard", "struct", "true",
    "false",
];

/// The deepest nesting of statements and brackets.
const MAX_DEPTH: usize = 100;

type Parsed<T> = Result<T, Fault>;

struct Parser {
    unit: Unit,
    next: usize,
    depth: usize,
    /// The most operators in a row among the operands that have been read.
    height: usize,
    /// The names in scope, innermost last, each with its type if it names one.
    names: Vec<(&'static str, Option<usize>)>,
    by_rows: bool,
}

/// `end` stands for the end of the file. `by_rows` is the packing of matrices until a pragma changes it.
pub fn parse(mut tokens: Vec<Token>, end: Token, by_rows: bool) -> Parsed<Unit> {
    tokens.push(end);
    let mut parser =
        Parser { unit: Unit { tokens, ..Unit::default() }, next: 0, depth: 0, height: 0, names: Vec::new(), by_rows };
    while !parser.at_end() {
        parser.item()?;
    }
    Ok(parser.unit)
}

impl Parser {
    fn at_end(&self) -> bool {
        self.next + 1 >= self.unit.tokens.len()
    }

    fn peek(&self, ahead: usize) -> Token {
        self.unit.tokens[(self.next + ahead).min(self.unit.tokens.len() - 1)]
    }

    fn take(&mut self) -> Token {
        let token = self.peek(0);
        self.next += usize::from(!self.at_end());
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        self.peek(0).is(text) && self.take().is(text)
    }

    fn unexpected(&self, wanted: &str) -> Fault {
        let found = if self.at_end() { "the end of the file".into() } else { format!("`{}`", self.peek(0).text) };
        self.peek(0).fault(format!("expected {wanted}, but found {found}")).code("X3000")
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    fn word(&mut self, what: &str) -> Parsed<&'static str> {
        if self.peek(0).is_word() { Ok(self.take().str()) } else { Err(self.unexpected(what)) }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_DEPTH {
            return Err(self.peek(0).fault(format!("this is nested deeper than the limit of {MAX_DEPTH}")));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Items up to `close`, with commas between them and perhaps after the last.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.peek(0).is(close) && !self.eat(",") {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    /// Skips from `open` to the bracket that closes it.
    fn skip(&mut self, open: &str, close: &str) -> Parsed<()> {
        let (opening, mut depth) = (self.peek(0), 1);
        self.expect(open)?;
        while depth > 0 {
            if self.at_end() {
                return Err(opening.fault(format!("this `{open}` is never closed")).code("X3000"));
            }
            let token = self.take();
            depth += i32::from(token.is(open)) - i32::from(token.is(close));
        }
        Ok(())
    }

    /// Skips attributes, and obeys the pragmas that the preprocessor left. Gives the count of an `[unroll(n)]`.
    fn preamble(&mut self) -> Parsed<Option<Expr>> {
        let mut rounds = None;
        while self.peek(0).is("[") || self.peek(0).is("#") && self.peek(1).is("pack_matrix") {
            if self.eat("#") {
                self.by_rows = self.peek(2).is("row_major");
                self.take();
                self.skip("(", ")")?;
            } else if self.peek(1).is("unroll") && self.peek(2).is("(") {
                self.next += 2;
                rounds = self.arguments()?.pop();
                self.expect("]")?;
            } else {
                self.skip("[", "]")?;
            }
        }
        Ok(rounds)
    }

    fn item(&mut self) -> Parsed<()> {
        self.preamble()?;
        if self.at_end() || self.eat(";") || self.effect_item()? {
            return Ok(());
        }
        if self.peek(1).is("cbuffer") {
            self.eat("single");
        }
        if self.eat("cbuffer") || self.eat("tbuffer") {
            self.word("the buffer's name")?;
            if self.eat(":") {
                self.expect("register")?;
                self.skip("(", ")")?;
            }
            self.expect("{")?;
            while !self.eat("}") {
                if self.at_end() {
                    return Err(self.unexpected("`}`"));
                }
                self.nested(Self::item)?;
            }
            return Ok(());
        }
        let (modifiers, ty) = self.head()?;
        if !(self.peek(0).is_word() && self.peek(1).is("(")) {
            for var in self.declarators(modifiers, ty)? {
                if self.unit.globals.iter().any(|known| known.name == var.name) {
                    return Err(self.unit.tokens[var.at]
                        .fault(format!("`{}` is declared twice", var.name))
                        .code("X3003"));
                }
                self.unit.globals.push(var);
            }
            return Ok(());
        }
        let (mut result, outer) = (self.named(modifiers, ty)?, self.names.len());
        self.expect("(")?;
        if self.peek(1).is(")") {
            self.eat("void");
        }
        let parameters =
            self.list(")", |parser| parser.head().and_then(|(modifiers, ty)| parser.declarator(modifiers, ty)))?;
        self.names.extend(parameters.iter().map(|parameter| (parameter.name, None)));
        self.bindings(&mut result)?;
        if self.eat(";") {
            self.unit.prototypes.push(result.name);
        } else {
            let body = self.block()?;
            self.unit.overloads.entry(result.name).or_default().push(self.unit.functions.len());
            self.unit.functions.push(Function { result, parameters, body });
        }
        self.names.truncate(outer);
        Ok(())
    }

    fn named(&mut self, modifiers: Vec<&'static str>, ty: TypeExpr) -> Parsed<Var> {
        if self.names.len() + self.unit.globals.len() + self.unit.functions.len() > MAX_DECLARATIONS {
            let message = format!("the file has more than the limit of {MAX_DECLARATIONS} declarations in scope");
            return Err(self.peek(0).over_limit(message));
        }
        if KEYWORDS.contains(&self.peek(0).str()) {
            return Err(self.unexpected("a name"));
        }
        let (at, name) = (self.next, self.word("a name")?);
        Ok(Var { name, at, ty, modifiers, semantic: None, registers: vec![], annotations: vec![], value: None })
    }

    /// Semantics and registers.
    fn bindings(&mut self, var: &mut Var) -> Parsed<()> {
        while self.eat(":") {
            match (self.next, self.word("a semantic")?) {
                (_, "packoffset") => {
                    var.registers.push(Pin { profile: "", register: self.peek(1).str(), offset: None });
                    self.skip("(", ")")?;
                }
                (_, "register") => {
                    self.expect("(")?;
                    let mut words =
                        self.list(")", |parser| Ok((parser.word("a register")?, parser.sizes()?.pop().flatten())))?;
                    words.retain(|(word, _)| !word.starts_with("space"));
                    let profile = if words.len() > 1 { words[0].0 } else { "" };
                    var.registers.extend(words.pop().map(|(register, offset)| Pin { profile, register, offset }));
                }
                (at, _) => var.semantic = Some(at),
            }
        }
        Ok(())
    }

    fn declarator(&mut self, modifiers: Vec<&'static str>, ty: TypeExpr) -> Parsed<Var> {
        let mut var = self.named(modifiers, ty)?;
        var.ty.sizes = self.sizes()?;
        self.bindings(&mut var)?;
        var.annotations = self.annotations()?;
        self.bindings(&mut var)?;
        if self.eat("=") {
            var.value = Some(self.initializer()?);
        } else if self.peek(0).is("{") {
            var.value = Some(self.states_or_list()?);
        }
        Ok(var)
    }

    /// The variables of a declaration, to its semicolon. A typedef gives none.
    fn declarators(&mut self, modifiers: Vec<&'static str>, ty: TypeExpr) -> Parsed<Vec<Var>> {
        let mut vars = Vec::new();
        while self.peek(0).is_word() && (vars.is_empty() || self.unit.tokens[self.next - 1].is(",")) {
            vars.push(self.declarator(modifiers.clone(), ty.clone())?);
            self.eat(",");
        }
        self.expect(";")?;
        if modifiers.contains(&"typedef") {
            vars.drain(..).for_each(|var| _ = self.declare_type(var.name, Declared::Alias(var.ty)));
        }
        Ok(vars)
    }

    fn declaration(&mut self) -> Parsed<Vec<Var>> {
        self.head().and_then(|(modifiers, ty)| self.declarators(modifiers, ty))
    }

    fn block(&mut self) -> Parsed<Vec<Statement>> {
        self.expect("{")?;
        let (outer, mut body) = (self.names.len(), Vec::new());
        while !self.eat("}") {
            body.push(self.statement()?);
        }
        self.names.truncate(outer);
        Ok(body)
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let start = self.next;
        let (limit, mut kind) = (self.preamble()?, self.nested(Self::statement_kind)?);
        if let StatementKind::For { rounds, .. } = &mut kind {
            *rounds = limit;
        }
        Ok(Statement { kind, tokens: start..self.next })
    }

    fn statement_kind(&mut self) -> Parsed<StatementKind> {
        let bracketed = |parser: &mut Self| {
            parser.expect("(")?;
            parser.expression().and_then(|inner| parser.expect(")").map(|()| inner))
        };
        let until = |parser: &mut Self, end: &str| {
            let found = (!parser.peek(0).is(end)).then(|| parser.expression()).transpose()?;
            parser.expect(end).map(|()| found)
        };
        if self.peek(0).is("{") {
            return self.block().map(StatementKind::Block);
        }
        if self.starts_declaration() {
            let vars = self.declaration()?;
            self.names.extend(vars.iter().map(|var| (var.name, None)));
            return Ok(StatementKind::Declare(vars));
        }
        let start = self.next;
        Ok(match self.take().str() {
            "if" => {
                let (condition, then) = (bracketed(self)?, self.statement()?.into());
                StatementKind::If(
                    condition,
                    then,
                    self.eat("else").then(|| self.statement()).transpose()?.map(Box::new),
                )
            }
            "for" => {
                self.expect("(")?;
                let (start, condition, step) = (Some(self.statement()?.into()), until(self, ";")?, until(self, ")")?);
                StatementKind::For { rounds: None, start, condition, step, body: self.statement()?.into() }
            }
            "while" => StatementKind::For {
                rounds: None,
                start: None,
                condition: Some(bracketed(self)?),
                step: None,
                body: self.statement()?.into(),
            },
            "do" => {
                let body = self.statement()?.into();
                self.expect("while")?;
                let condition = bracketed(self)?;
                self.expect(";").map(|()| StatementKind::Do(body, condition))?
            }
            "switch" => StatementKind::Switch(bracketed(self)?, self.cases()?),
            "return" => StatementKind::Return(until(self, ";")?),
            jump @ ("break" | "continue" | "discard") => self.expect(";").map(|()| StatementKind::Jump(jump))?,
            _ => {
                self.next = start;
                until(self, ";")?.map_or(StatementKind::Block(Vec::new()), StatementKind::Expr)
            }
        })
    }

    fn cases(&mut self) -> Parsed<Vec<Case>> {
        self.expect("{")?;
        let mut cases = Vec::<Case>::new();
        while !self.eat("}") {
            if self.peek(0).is("case") || self.peek(0).is("default") {
                let label = self.take().is("case").then(|| self.expression()).transpose()?;
                self.expect(":")?;
                let mut labels = cases.pop_if(|case| case.body.is_empty()).map(|case| case.labels).unwrap_or_default();
                labels.push(label);
                cases.push(Case { labels, body: Vec::new() });
            } else {
                let (fault, statement) = (self.unexpected("`case`"), self.statement()?);
                cases.last_mut().ok_or(fault)?.body.push(statement);
            }
        }
        Ok(cases)
    }
}
