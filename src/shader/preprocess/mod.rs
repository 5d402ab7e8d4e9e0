//! The C preprocessor, on tokens.

pub mod condition;
mod macros;

use std::sync::Arc;

use ahash::HashMap;

pub use self::macros::{Macro, Macros, Mode};
use super::token::{self, Fault, Kind, Position, Token, directive, lines};
use super::{Chunk, MAX_TOKENS, Sources};
use crate::atom::Atom;
use crate::diag::Diagnostic;

pub const MAX_INCLUDE_DEPTH: usize = 64;
const MAX_INCLUDES: usize = 4096;
/// The most tokens in the included files, whether or not conditions leave them out.
const MAX_INCLUDED: usize = 4 << 20;

/// Finds the chunk that the path token of an `#include` names.
pub type Resolver<'a> = dyn Fn(&Token) -> Result<Arc<Chunk>, Fault> + Sync + 'a;

impl Macros {
    /// Cocos may have put a constant's value in place of its name.
    fn is_defined(&self, name: &Token) -> bool {
        !name.is_word() || self.defined.contains_key(&name.text)
    }
}

/// A sampler, a texture, or a block of uniforms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resource {
    pub name: Atom,
    pub is_sampler: bool,
    pub states_binding: bool,
}

/// The resource that a line declares, if it starts to. A parameter is none.
fn resource(line: &[Token], hlsl: bool) -> Option<Resource> {
    let start = match hlsl {
        true => usize::from(matches!(line[0].str(), "uniform" | "extern" | "shared")),
        false if matches!(line[0].str(), "uniform" | "layout") => {
            1 + line.iter().position(|token| token.is("uniform") || token.is("buffer"))?
        }
        false => return None,
    };
    let mut rest = line[start..].iter().filter(|token| !matches!(token.str(), "lowp" | "mediump" | "highp"));
    let (ty, next) = (rest.next()?, rest.next());
    let is_sampler = ty.str().contains("sampler") || hlsl && ty.str().starts_with("Texture");
    let name = match next {
        Some(name) if is_sampler && name.is_word() => name,
        _ if !hlsl && next.is_none_or(|next| next.is("{")) => ty,
        _ => return None,
    };
    let states_binding = line[..start].iter().any(|token| token.is("binding"));
    Some(Resource { name: name.text, is_sampler: is_sampler && name.text != ty.text, states_binding })
}

/// One stage, after preprocessing.
#[derive(Debug, Default)]
pub struct Expanded {
    pub tokens: Vec<Token>,
    /// The `#pragma` and `#version` lines that were in force.
    pub pragmas: Vec<Vec<Token>>,
    /// The extensions that `#extension` enables.
    pub extensions: Vec<&'static str>,
    /// The first thing in its directives that GLSL ES forbids.
    pub forbidden_in_es: Option<Fault>,
    /// Those that its text declares, in order, whether or not conditions leave them out.
    pub resources: Vec<Resource>,
    /// The macros that stand for a constant, by where each of their tokens is written.
    pub numbers: HashMap<Position, Atom>,
    /// The start of each included chunk, and where it was included.
    includes: Vec<(Position, Option<Position>)>,
}

impl Expanded {
    pub fn of(tokens: Vec<Token>) -> Self {
        Self { tokens, ..Self::default() }
    }

    /// A fault with its place, its macro and its chain of includes.
    pub fn diagnose(&self, sources: &Sources, fault: Fault) -> Diagnostic {
        sources.diagnose(fault, |at| {
            let around = self.includes.iter().filter(|(start, _)| start.file == at.file && start.offset <= at.offset);
            around.rev().max_by_key(|(start, _)| start.offset).and_then(|&(_, from)| from)
        })
    }
}

pub struct Preprocessor<'a> {
    resolve: &'a Resolver<'a>,
    macros: Macros,
    /// The macros that were defined from outside the source.
    given: Vec<Atom>,
    /// The chunks that are not included again. In GLSL that is all of them, so a cycle ends by itself.
    seen: Vec<Position>,
    included: usize,
    hlsl: bool,
    pub output: Expanded,
}

/// An `#if` that is open.
struct Branch {
    opened: Token,
    active: bool,
    /// Whether no later branch can be taken.
    settled: bool,
}

impl<'a> Preprocessor<'a> {
    /// A file may be included many times, unless it has `#pragma once`. `#pragma pack_matrix` stays among the tokens.
    pub fn hlsl(resolve: &'a Resolver<'a>) -> Self {
        Self {
            resolve,
            macros: Macros::default(),
            given: Vec::new(),
            seen: Vec::new(),
            included: 0,
            hlsl: true,
            output: Expanded::default(),
        }
    }

    /// Defines the built-in macros of GLSL `version`.
    pub fn glsl(resolve: &'a Resolver<'a>, version: u32) -> Self {
        let mut new = Self { hlsl: false, ..Self::hlsl(resolve) };
        let profile: &[_] = if matches!(version, 100 | 300 | 310 | 320) {
            &["GL_ES", "GL_FRAGMENT_PRECISION_HIGH"]
        } else {
            &["GL_core_profile"]
        };
        let extensions: &[_] = if version == 100 {
            &["GL_OES_standard_derivatives", "GL_EXT_shader_texture_lod", "GL_EXT_frag_depth"]
        } else {
            &[]
        };
        for name in profile.iter().chain(extensions) {
            new.define(name, "1", Position::default());
        }
        new.define("__VERSION__", &version.to_string(), Position::default());
        new.define("__FILE__", "0", Position::default());
        new
    }

    /// Defines a constant, whose tokens count as standing at `at`.
    pub fn define(&mut self, name: &str, value: &str, at: Position) {
        self.given.push(name.into());
        self.macros.defined.insert(name.into(), Macro { parameters: None, body: token::generated(value, at) });
    }

    /// Adds a chunk to the output, unless it is there.
    pub fn run(&mut self, chunk: &Chunk) -> Result<(), Fault> {
        self.enter(chunk, None, 0)?;
        self.output.tokens.get(MAX_TOKENS).map_or(Ok(()), |token| {
            Err(token.over_limit(format!("the shader has more than the limit of {MAX_TOKENS} tokens")))
        })
    }

    fn enter(&mut self, chunk: &Chunk, from: Option<Position>, depth: usize) -> Result<(), Fault> {
        let is_once = |line| matches!(directive(line), Some(("pragma", [word])) if word.is("once"));
        if !self.hlsl || lines(&chunk.tokens).any(is_once) {
            self.seen.push(chunk.start);
        }
        self.output.includes.push((chunk.start, from));
        self.tokens(&chunk.tokens, depth)
    }

    /// Appends generated source text.
    pub fn append(&mut self, text: &str, at: Position) -> Result<(), Fault> {
        self.tokens(&token::generated(text, at), 0)
    }

    fn tokens(&mut self, tokens: &[Token], depth: usize) -> Result<(), Fault> {
        let (mut branches, mut code) = (Vec::<Branch>::new(), Vec::new());
        for line in lines(tokens) {
            let active = branches.last().is_none_or(|branch| branch.active);
            let Some((keyword, rest)) = directive(line) else {
                self.output.resources.extend(resource(line, self.hlsl));
                code.extend_from_slice(if active { line } else { &[] });
                continue;
            };
            let blamed = line.get(1).unwrap_or(&line[0]);
            // A macro's arguments may run across a condition, but not across a change of macros.
            if active && matches!(keyword, "define" | "undef" | "include") {
                self.macros.expand(&std::mem::take(&mut code), Mode::Code, &mut self.output.tokens)?;
            }
            match keyword {
                "if" | "ifdef" | "ifndef" => {
                    let taken = active && self.test(blamed, rest)?;
                    branches.push(Branch { opened: *blamed, active: taken, settled: taken || !active });
                }
                "elif" | "else" | "endif" => {
                    let branch =
                        branches.pop().ok_or_else(|| blamed.fault(format!("this `#{keyword}` has no `#if`")))?;
                    let taken =
                        keyword != "endif" && !branch.settled && (keyword == "else" || self.test(blamed, rest)?);
                    branches.extend((keyword != "endif").then_some(Branch {
                        active: taken,
                        settled: branch.settled || taken,
                        ..branch
                    }));
                }
                _ if !active => {}
                "define" => self.add_macro(blamed, rest)?,
                "undef" => {
                    if let Some(name) = rest.first() {
                        self.macros.defined.remove(&name.text);
                    }
                }
                "include" => self.include(blamed, rest, depth)?,
                "error" => return Err(blamed.fault(format!("#error {}", token::spell(rest)))),
                "pragma" if self.hlsl && rest.first().is_some_and(|word| word.is("pack_matrix")) => {
                    code.extend(line[..1].iter().chain(rest).map(|token| Token { kind: Kind::Painted, ..*token }));
                }
                "version" if depth == 0 && line[0].at != tokens[0].at => {
                    self.output.forbidden_in_es = Some(blamed.fault("`#version` must come before all else"));
                    self.output.pragmas.push(line[1..].to_vec());
                }
                "pragma" | "version" => self.output.pragmas.push(line[1..].to_vec()),
                "extension" if let [name, _, behaviour] = rest => {
                    self.output.extensions.retain(|known| !name.is(known));
                    if !behaviour.is("disable") {
                        self.output.extensions.push(name.str());
                    }
                }
                "extension" | "line" | "" => {}
                _ => return Err(blamed.fault(format!("unknown directive `#{keyword}`"))),
            }
        }
        self.macros.expand(&code, Mode::Code, &mut self.output.tokens)?;
        branches.pop().map_or(Ok(()), |branch| Err(branch.opened.fault("this condition has no `#endif`")))
    }

    fn test(&mut self, keyword: &Token, rest: &[Token]) -> Result<bool, Fault> {
        if keyword.is("ifdef") || keyword.is("ifndef") {
            let name = rest.first().ok_or_else(|| keyword.fault("expected a macro's name"))?;
            return Ok(self.macros.is_defined(name) == keyword.is("ifdef"));
        }
        let mut expanded = Vec::new();
        self.macros.expand(rest, Mode::Condition, &mut expanded)?;
        let (holds, forbidden) = condition::holds(keyword, &expanded, &self.macros)?;
        self.output.forbidden_in_es = self.output.forbidden_in_es.take().or(forbidden);
        Ok(holds)
    }

    /// Carries out a `#define`.
    fn add_macro(&mut self, keyword: &Token, rest: &[Token]) -> Result<(), Fault> {
        let (name, new) = Macro::parse(keyword, rest)?;
        let differs = |old: &Macro| {
            old.parameters != new.parameters || !old.body.iter().map(Token::str).eq(new.body.iter().map(Token::str))
        };
        if self.output.forbidden_in_es.is_none() {
            self.output.forbidden_in_es = if name.starts_with("GL_") {
                Some(rest[0].fault("GLSL ES reserves the macros that start with `GL_`"))
            } else if let Some(paste) = new.body.iter().find(|token| token.is("##")) {
                Some(paste.fault("GLSL ES has no `##`"))
            } else if self.macros.defined.get(&name).is_some_and(differs) && !self.given.contains(&name) {
                Some(rest[0].fault(format!("the macro `{name}` is defined again, with another meaning")))
            } else {
                None
            };
        }
        if new.parameters.is_none() && self.is_constant(&new.body) && new.body[0].at != rest[0].at {
            self.output.numbers.extend(new.body.iter().map(|token| (token.at, name)));
        }
        self.macros.defined.insert(name, new);
        Ok(())
    }

    /// Whether a macro's body is one operand wherever it stands, and is worked out from numbers alone.
    fn is_constant(&self, body: &[Token]) -> bool {
        let is_type =
            |token: &Token| matches!(token.str(), "float" | "vec2" | "vec3" | "vec4" | "float2" | "float3" | "float4");
        let is_named = |token: &Token| {
            let first = self.macros.defined.get(&token.text).and_then(|known| known.body.first());
            first.is_some_and(|first| self.output.numbers.contains_key(&first.at))
        };
        let (inside, mut depth) = match body {
            [number] => return number.kind == Kind::Number,
            [minus, number] => return minus.is("-") && number.kind == Kind::Number,
            [ty, open, inside @ .., _] if is_type(ty) && open.is("(") => (inside, 1),
            [open, inside @ .., _] if open.is("(") && !inside.iter().any(|token| token.is(",")) => (inside, 1),
            _ => return false,
        };
        let fits = |token: &Token| {
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            let is_sign = matches!(token.str(), "+" | "-" | "*" | "/" | "(" | ")" | ",");
            depth > 0 && (token.kind == Kind::Number || is_sign || is_type(token) || is_named(token))
        };
        inside.iter().all(fits) && body[body.len() - 1].is(")")
    }

    fn include(&mut self, keyword: &Token, rest: &[Token], depth: usize) -> Result<(), Fault> {
        let path = rest
            .first()
            .filter(|path| path.kind == Kind::Path)
            .ok_or_else(|| keyword.fault("expected `#include <name>` or `#include \"name\"`"))?;
        if depth == MAX_INCLUDE_DEPTH {
            return Err(path.over_limit(format!("includes are nested more than {MAX_INCLUDE_DEPTH} deep")));
        }
        let chunk = (self.resolve)(path)?;
        if self.seen.contains(&chunk.start) {
            return Ok(());
        }
        self.included += chunk.tokens.len();
        if self.output.includes.len() > MAX_INCLUDES || self.included > MAX_INCLUDED {
            return Err(path.over_limit(format!(
                "the includes come to more than the limit of {MAX_INCLUDES} files or {MAX_INCLUDED} tokens"
            )));
        }
        self.enter(&chunk, Some(path.at), depth + 1)
    }
}
