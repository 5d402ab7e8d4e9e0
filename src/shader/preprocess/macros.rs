//! Macro expansion, for `#define` and for Cocos's `#pragma define`.

use crate::atom::{Atom, AtomMap};
use crate::shader::token::{Fault, Gap, Kind, Token};

/// The most tokens that the macros of one stage may take and give, and their deepest nesting.
const MAX_TOKENS: usize = 1 << 20;
const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug)]
pub struct Macro {
    /// `None` for one that is used without brackets.
    pub parameters: Option<Vec<Atom>>,
    pub body: Vec<Token>,
}

impl Macro {
    /// Parses the tokens after `define`. If there are none, the error is at `keyword`.
    pub fn parse(keyword: &Token, line: &[Token]) -> Result<(Atom, Self), Fault> {
        let name = line
            .first()
            .filter(|name| name.is_word())
            .ok_or_else(|| line.first().unwrap_or(keyword).fault("expected the macro's name"))?;
        if !line.get(1).is_some_and(|open| open.is("(") && open.gap == Gap::None) {
            return Ok((name.text, Self { parameters: None, body: line[1..].to_vec() }));
        }
        let close =
            line.iter().position(|token| token.is(")")).ok_or_else(|| line[1].fault("this `(` is never closed"))?;
        let parameters = line[2..close].iter().filter(|token| !token.is(",")).map(|token| token.text).collect();
        Ok((name.text, Self { parameters: Some(parameters), body: line[close + 1..].to_vec() }))
    }
}

/// How a run of tokens is expanded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Code,
    /// The name after `defined` is left alone.
    Condition,
    /// Whole lines, directives among them. A macro's continued lines become lines again, so it may hold `#if`.
    Lines,
}

#[derive(Default)]
pub struct Macros {
    pub defined: AtomMap<Macro>,
    produced: usize,
}

/// The tokens still to be read: pending macro output, as a stack, and then the rest of the input.
struct TokenStream<'a> {
    pending: Vec<Token>,
    rest: &'a [Token],
    /// The macros being expanded, each with the length of `pending` at which it ends.
    active: Vec<(Atom, usize)>,
}

impl TokenStream<'_> {
    fn peek(&self) -> Option<&Token> {
        self.pending.last().or(self.rest.first())
    }

    fn next(&mut self) -> Option<Token> {
        while self.active.pop_if(|(_, end)| *end != usize::MAX && *end >= self.pending.len()).is_some() {}
        self.pending.pop().or_else(|| self.rest.split_off_first().copied())
    }

    /// Reads a call's arguments, from its opening bracket.
    fn arguments(&mut self, name: &Token) -> Result<Vec<Vec<Token>>, Fault> {
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        self.next();
        loop {
            let token =
                self.next().ok_or_else(|| name.fault(format!("the arguments of `{}` are never closed", name.text)))?;
            match token.str() {
                "," | ")" if depth == 0 => {
                    arguments.push(std::mem::take(&mut current));
                    if token.is(")") {
                        return Ok(arguments);
                    }
                }
                text => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    current.push(token);
                }
            }
        }
    }
}

impl Macros {
    pub fn expand(&mut self, tokens: &[Token], mode: Mode, output: &mut Vec<Token>) -> Result<(), Fault> {
        self.expand_within(tokens, mode, &[], 0, output)
    }

    /// Adds to the tokens that macros have handled.
    fn count(&mut self, used: &Token, tokens: usize) -> Result<(), Fault> {
        self.produced += tokens;
        if self.produced > MAX_TOKENS {
            let message = format!("macros expand to more than the limit of {MAX_TOKENS} tokens");
            return Err(Fault { at: used.site, ..used.over_limit(message) });
        }
        Ok(())
    }

    fn expand_within(
        &mut self,
        tokens: &[Token],
        mode: Mode,
        outer: &[(Atom, usize)],
        depth: usize,
        output: &mut Vec<Token>,
    ) -> Result<(), Fault> {
        let mut input = TokenStream {
            pending: Vec::new(),
            rest: tokens,
            active: outer.iter().map(|&(name, _)| (name, usize::MAX)).collect(),
        };
        // The leading white space of a macro that expanded to nothing, which the next token inherits.
        let mut owed = Gap::None;
        // Whether the last line of the output is a directive, as far as that has been looked at.
        let (mut in_directive, mut scanned) = (false, 0);
        while let Some(mut token) = input.next() {
            token.gap = token.gap.max(std::mem::replace(&mut owed, Gap::None));
            let tested = || {
                mode == Mode::Condition
                    && output.iter().rfind(|token| !token.is("(")).is_some_and(|token| token.is("defined"))
            };
            let found = self.defined.get(&token.text).filter(|found| {
                token.kind == Kind::Word
                    && !tested()
                    && (found.parameters.is_none() || input.peek().is_some_and(|next| next.is("(")))
            });
            let Some(Macro { parameters, body }) = found.cloned() else {
                output.push(token);
                continue;
            };
            if input.active.iter().any(|(name, _)| *name == token.text) {
                output.push(Token { kind: Kind::Painted, ..token });
                continue;
            }
            if depth + input.active.len() > MAX_DEPTH {
                return Err(token.over_limit(format!("macros are nested more than {MAX_DEPTH} deep")));
            }
            let arguments = parameters.as_ref().map(|_| input.arguments(&token)).transpose()?.unwrap_or_default();
            let parameters = parameters.unwrap_or_default();
            self.count(&token, arguments.iter().map(Vec::len).sum())?;
            if arguments.len() != parameters.len() && !(parameters.is_empty() && arguments[0].is_empty()) {
                return Err(token.fault(format!(
                    "the macro `{}` takes {} arguments, not {}",
                    token.text,
                    parameters.len(),
                    arguments.len()
                )));
            }
            let start = output[scanned..].iter().rposition(|token| token.gap == Gap::Line);
            (in_directive, scanned) =
                (start.map_or(in_directive, |start| output[scanned + start].is("#")), output.len());
            let restore = mode == Mode::Lines && (token.gap == Gap::Line || !in_directive);
            let mut result = Vec::<Token>::new();
            for (index, part) in body.iter().enumerate().filter(|(_, part)| !part.is("##")) {
                let (joins, start) = (index > 0 && body[index - 1].is("##"), result.len());
                match parameters.iter().position(|&parameter| parameter == part.text).map(|at| &arguments[at]) {
                    Some(argument) if mode == Mode::Code && index > 0 && body[index - 1].is("#") => {
                        result.pop();
                        let text = format!("{:?}", crate::shader::token::spell(argument)).into();
                        result.push(Token { text, kind: Kind::Text, site: token.site, ..*part });
                    }
                    Some(argument) if joins || body.get(index + 1).is_some_and(|next| next.is("##")) => {
                        result.extend(argument)
                    }
                    Some(argument) => self.expand_within(argument, mode, &input.active, depth + 1, &mut result)?,
                    None => result.push(Token { site: token.site, ..*part }),
                }
                if let Some(first) = result.get_mut(start) {
                    first.gap = if restore && part.gap == Gap::Continued { Gap::Line } else { part.gap };
                }
                if joins && start > 0 && start < result.len() {
                    let right = result.remove(start);
                    result[start - 1].text = format!("{}{}", result[start - 1].text, right.text).into();
                }
                let long = result.last().map_or(0, |last| last.text.len() / 64) + parameters.len() / 64;
                self.count(&token, result.len() - start + 1 + long)?;
            }
            match result.first_mut() {
                Some(first) if first.gap != Gap::Line || !first.is("#") => first.gap = token.gap,
                Some(_) => {}
                None => owed = token.gap,
            }
            input.active.push((token.text, input.pending.len()));
            input.pending.extend(result.into_iter().rev());
        }
        Ok(())
    }
}
