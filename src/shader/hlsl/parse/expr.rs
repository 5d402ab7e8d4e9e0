//! Expressions.

use super::{Parsed, Parser};
use crate::shader::d3d9::bytecode::{Base, Type};
use crate::shader::hlsl::ast::{Expr, ExprKind, TypeName};
use crate::shader::token::Kind;

/// The most operators in a row, with those in the operand that has most.
const MAX_CHAIN: usize = 1000;

/// Loosest first.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// A literal's value, its type, and the swizzle that follows it with no space, as in `1.xxx`.
fn number(text: &'static str) -> Option<(f64, Base, Option<&'static str>)> {
    let split = text.rsplit_once('.').filter(|(_, lanes)| lanes.starts_with(['x', 'r']));
    let (text, swizzle) = split.map_or((text, None), |(number, lanes)| (number, Some(lanes)));
    let (lower, whole) = (text.to_ascii_lowercase(), if text.contains(['u', 'U']) { Base::Uint } else { Base::Int });
    let digits = lower.trim_end_matches(['u', 'l']);
    let (radix, digits) = match digits.strip_prefix("0x") {
        Some(digits) => (16, digits),
        None => (if digits.starts_with('0') { 8 } else { 10 }, digits),
    };
    if let Ok(value) = u64::from_str_radix(digits, radix) {
        return Some((f64::from(value as u32), whole, swizzle));
    }
    let value = lower.strip_suffix(['f', 'h', 'l']).unwrap_or(&lower).parse().ok()?;
    Some((value, if lower.ends_with('h') { Base::Half } else { Base::Float }, swizzle))
}

impl Parser {
    pub(super) fn made(&self, start: usize, at: usize, kind: ExprKind) -> Expr {
        Expr { kind, at, tokens: start..self.next }
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.chain(&[","], &Self::assignment)
    }

    fn chain(&mut self, operators: &[&str], operand: &dyn Fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let (start, beside) = (self.next, std::mem::take(&mut self.height));
        let mut left = operand(self)?;
        while self.height < MAX_CHAIN {
            if !operators.contains(&self.peek(0).str()) {
                self.height = self.height.max(beside);
                return Ok(left);
            }
            let (at, operator, right) = (self.next, self.take().str(), operand(self)?);
            left = self.made(start, at, ExprKind::Binary(operator, left.into(), right.into()));
            self.height += 1;
        }
        Err(self.too_long())
    }

    fn too_long(&self) -> crate::shader::token::Fault {
        self.peek(0).over_limit(format!("the expression has more than the limit of {MAX_CHAIN} operators in a row"))
    }

    pub(super) fn assignment(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let (start, left, at) = (parser.next, parser.binary(0)?, parser.next);
            let operator = parser.peek(0).str().strip_suffix('=').filter(|_| parser.peek(0).kind == Kind::Symbol);
            let kind = if parser.eat("?") {
                let accept = parser.expression()?;
                parser.expect(":")?;
                ExprKind::Choice([left, accept, parser.assignment()?].into())
            } else if let Some(operator) = operator {
                parser.take();
                ExprKind::Assign(operator, left.into(), parser.assignment()?.into())
            } else {
                return Ok(left);
            };
            Ok(parser.made(start, at, kind))
        })
    }

    fn binary(&mut self, level: usize) -> Parsed<Expr> {
        match LEVELS.get(level) {
            Some(operators) => self.chain(operators, &|parser| parser.binary(level + 1)),
            None => self.unary(),
        }
    }

    /// An expression that a `>` ends.
    pub(super) fn sum(&mut self) -> Parsed<Expr> {
        self.binary(LEVELS.len() - 2)
    }

    fn starts_cast(&self) -> bool {
        let first = (1..4).find(|&ahead| !self.is_modifier(ahead) && !self.peek(ahead).is("struct")).unwrap_or(1);
        let is_object = matches!(self.type_named(first), Some(TypeName::Known(Type::Texture(_) | Type::Program(_))));
        let after = self.peek(first + 1).str();
        // `(vector<float, 2>(a, b))` is a constructor.
        let closed =
            after == "<" && (first..first + 9).any(|ahead| self.peek(ahead).is(">") && self.peek(ahead + 1).is(")"));
        self.peek(0).is("(") && self.type_named(first).is_some() && !is_object && (closed || matches!(after, ")" | "["))
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let start = self.next;
        let kind = match self.peek(0).str() {
            operator @ ("-" | "+" | "!" | "~" | "++" | "--") => {
                self.take();
                let operand = self.nested(Self::unary)?.into();
                if operator.len() == 2 {
                    ExprKind::Step(&operator[1..], false, operand)
                } else {
                    ExprKind::Unary(operator, operand)
                }
            }
            "(" if self.starts_cast() => {
                self.take();
                let (_, mut ty) = self.head()?;
                ty.sizes = self.sizes()?;
                self.expect(")")?;
                ExprKind::Cast(ty.into(), self.nested(Self::unary)?.into())
            }
            _ => return self.postfix(),
        };
        Ok(self.made(start, start, kind))
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        self.expect("(").and_then(|()| self.list(")", Self::assignment))
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let (start, beside) = (self.next, std::mem::take(&mut self.height));
        let mut base = self.primary()?;
        while self.height < MAX_CHAIN {
            let (at, operator) = (self.next, self.peek(0).str());
            if !matches!(operator, "." | "[" | "++" | "--") {
                self.height = self.height.max(beside);
                return Ok(base);
            }
            let kind = match self.take().str() {
                "." => match self.word("a member's name")? {
                    name if self.peek(0).is("(") => ExprKind::Method(base.into(), name, self.arguments()?),
                    name => ExprKind::Member(base.into(), name),
                },
                "[" => ExprKind::Index(
                    base.into(),
                    self.expression().and_then(|index| self.expect("]").map(|()| index))?.into(),
                ),
                _ => ExprKind::Step(&operator[1..], true, base.into()),
            };
            base = self.made(start, at + usize::from(operator == "."), kind);
            self.height += 1;
        }
        Err(self.too_long())
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let (start, token) = (self.next, self.peek(0));
        let is_constructor =
            matches!(self.type_named(0), Some(TypeName::Known(Type::Numeric(..)) | TypeName::Declared(_)));
        let kind = match (token.kind, token.str()) {
            (Kind::Number, text) => {
                let (value, base, swizzle) = number(text).ok_or_else(|| self.unexpected("a number"))?;
                self.take();
                let infinite = self.peek(0).is("#") && self.peek(1).str().starts_with("INF");
                self.next += 2 * usize::from(infinite);
                let number = ExprKind::Number(if infinite { f64::INFINITY } else { value }, base);
                match swizzle {
                    Some(swizzle) => ExprKind::Member(self.made(start, start, number).into(), swizzle),
                    None => number,
                }
            }
            (Kind::Text, _) => {
                let mut text = String::new();
                while self.peek(0).kind == Kind::Text {
                    let quoted = self.take().str();
                    text += &quoted[1..quoted.len() - 1].replace("\\\\", "\\").replace("\\\"", "\"");
                }
                ExprKind::Text(text)
            }
            (_, "true" | "false" | "TRUE" | "FALSE") => {
                ExprKind::Number(self.take().str().starts_with(['t', 'T']).into(), Base::Bool)
            }
            (_, "(") => {
                self.take();
                let inner = self.expression()?;
                return self.expect(")").map(|()| Expr { tokens: start..self.next, ..inner });
            }
            (_, "compile" | "asm" | "sampler_state") => self.effect_value()?,
            _ if is_constructor && matches!(self.peek(1).str(), "(" | "<") => {
                ExprKind::Construct(self.head()?.1.into(), self.arguments()?)
            }
            _ => match self.word("an expression")? {
                name if self.peek(0).is("(") => ExprKind::Call(name, self.arguments()?),
                name => ExprKind::Name(name),
            },
        };
        Ok(self.made(start, start, kind))
    }

    pub(super) fn initializer(&mut self) -> Parsed<Expr> {
        let start = self.next;
        if !self.eat("{") {
            return self.assignment();
        }
        let items = self.nested(|parser| parser.list("}", Self::initializer))?;
        Ok(self.made(start, start, ExprKind::List(items)))
    }
}
