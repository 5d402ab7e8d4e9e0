//! The expressions of `#if`, and the integer arithmetic that they share with constant folding.

use super::Macros;
use crate::shader::token::{Fault, Kind, Token};

const MAX_DEPTH: usize = 200;

/// How tightly a binary operator binds; higher is tighter.
pub fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 3,
        "^^" => 4,
        "&&" => 5,
        "|" => 6,
        "^" => 7,
        "&" => 8,
        "==" | "!=" => 9,
        "<" | ">" | "<=" | ">=" => 10,
        "<<" | ">>" => 11,
        "+" | "-" => 12,
        "*" | "/" | "%" => 13,
        _ => return None,
    })
}

/// `None` for a division by zero or a shift out of range.
pub fn apply(operator: &str, a: i64, b: i64) -> Option<i64> {
    Some(match operator {
        "||" => (a != 0 || b != 0).into(),
        "^^" => ((a != 0) != (b != 0)).into(),
        "&&" => (a != 0 && b != 0).into(),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "<<" => a.checked_shl(b.try_into().ok()?)?,
        ">>" => a.checked_shr(b.try_into().ok()?)?,
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        _ => a.checked_rem(b)?,
    })
}

/// Reads a decimal, octal or hexadecimal literal, with or without its `u`.
pub fn integer(text: &str) -> Option<u32> {
    let digits = text.strip_suffix(['u', 'U']).unwrap_or(text);
    match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hex) => u32::from_str_radix(hex, 16),
        None => u32::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    }
    .ok()
}

/// Whether an expanded condition holds, and the first thing in it that GLSL ES forbids. A name that is no macro counts
/// as 0.
pub fn holds(keyword: &Token, tokens: &[Token], macros: &Macros) -> Result<(bool, Option<Fault>), Fault> {
    let mut reader = Reader { keyword, rest: tokens, macros, counts: true, forbidden: None };
    let value = reader.choice(0)?;
    match reader.rest.first() {
        Some(extra) => Err(extra.fault(format!("unexpected `{}` in the condition", extra.text))),
        None => Ok((value != 0, reader.forbidden)),
    }
}

struct Reader<'a> {
    keyword: &'a Token,
    rest: &'a [Token],
    macros: &'a Macros,
    /// False inside an operand of `&&` or `||` that is short-circuited.
    counts: bool,
    forbidden: Option<Fault>,
}

impl Reader<'_> {
    fn next(&mut self) -> Result<Token, Fault> {
        self.rest.split_off_first().copied().ok_or_else(|| self.keyword.fault("the condition ends too soon"))
    }

    fn choice(&mut self, depth: usize) -> Result<i64, Fault> {
        let test = self.binary(0, depth)?;
        if !self.rest.first().is_some_and(|next| next.is("?")) {
            return Ok(test);
        }
        let (mark, then) = (self.next()?, self.choice(depth + 1)?);
        self.forbidden.get_or_insert_with(|| mark.fault("GLSL ES has no `?:` in a condition"));
        if !self.rest.split_off_first().is_some_and(|next| next.is(":")) {
            return Err(mark.fault("this `?` has no `:`"));
        }
        let otherwise = self.choice(depth + 1)?;
        Ok(if test != 0 { then } else { otherwise })
    }

    fn binary(&mut self, weakest: u8, depth: usize) -> Result<i64, Fault> {
        let mut value = self.unary(depth)?;
        while let Some(strength) =
            self.rest.first().and_then(|next| precedence(next.str())).filter(|&strength| strength >= weakest)
        {
            let (operator, counts) = (self.next()?, self.counts);
            self.counts &= !operator.is(if value == 0 { "&&" } else { "||" });
            // A division by zero is usually in a short-circuited operand.
            value = apply(operator.str(), value, self.binary(strength + 1, depth + 1)?).unwrap_or(0);
            self.counts = counts;
        }
        Ok(value)
    }

    fn unary(&mut self, depth: usize) -> Result<i64, Fault> {
        let token = self.next()?;
        Ok(match token.str() {
            _ if depth > MAX_DEPTH => {
                return Err(token.fault(format!("the condition is nested more than {MAX_DEPTH} deep")));
            }
            "!" => (self.unary(depth + 1)? == 0).into(),
            "-" => self.unary(depth + 1)?.wrapping_neg(),
            "+" => self.unary(depth + 1)?,
            "~" => !self.unary(depth + 1)?,
            "(" => self.choice(depth + 1).and_then(|value| self.close(&token).map(|()| value))?,
            "defined" => {
                let next = self.next()?;
                let name =
                    if next.is("(") { self.next().and_then(|name| self.close(&next).map(|()| name))? } else { next };
                self.macros.is_defined(&name).into()
            }
            text if token.is_word() => {
                if self.counts && text != "__LINE__" {
                    self.forbidden.get_or_insert_with(|| {
                        let fault = token.fault(format!("`{text}` is not a macro, and GLSL ES does not take it for 0"));
                        fault.help(format!("test it with `defined({text})`, or define it with -D"))
                    });
                }
                (text == "true").into()
            }
            text => integer(text)
                .filter(|_| token.kind == Kind::Number)
                .ok_or_else(|| token.fault(format!("a condition takes whole numbers, not `{text}`")))?
                .into(),
        })
    }

    fn close(&mut self, open: &Token) -> Result<(), Fault> {
        self.rest
            .split_off_first()
            .filter(|token| token.is(")"))
            .map(drop)
            .ok_or_else(|| open.fault("this `(` is never closed"))
    }
}
