//! World of Warcraft's effect files, in the shipped dialect and the earlier one with pass types and render states.
//!
//! Both are a tree of calls, `Name(arguments)`, each with an optional `{ body }`.

use std::path::Path;

use super::text::blank_comments;
use crate::diag::{Diagnostic, Place, Report, Result};

/// The language needs three levels of braces.
const MAX_DEPTH: usize = 8;

/// `Name(arguments) { body }`.
#[derive(Clone, Debug, Default)]
pub struct Call {
    pub name: String,
    pub arguments: Vec<String>,
    pub body: Vec<Call>,
    /// The byte of the text at which it starts.
    pub start: usize,
}

impl Call {
    /// Keywords may have any letter case.
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// Argument `index`, or nothing.
    pub fn argument(&self, index: usize) -> &str {
        self.arguments.get(index).map_or("", String::as_str)
    }

    /// The last call named `name` in the body.
    pub fn child(&self, name: &str) -> Option<&Self> {
        self.body.iter().rfind(|call| call.is(name))
    }
}

/// One `Effect`, with the `Pass` calls of each of its two paths.
#[derive(Clone, Debug)]
pub struct Effect {
    pub name: String,
    pub fixed: Vec<Call>,
    pub shader: Vec<Call>,
    pub start: usize,
}

#[derive(Clone, Debug)]
pub struct WfxFile {
    pub path: std::path::PathBuf,
    text: String,
    /// Never empty.
    pub effects: Vec<Effect>,
}

impl WfxFile {
    pub fn parse(path: &Path, text: String, report: &mut Report) -> Result<Self> {
        let mut file = Self { path: path.into(), text, effects: Vec::new() };
        let code = blank_comments(&file.text);
        let calls = Parser { file: &file, code: &code, at: 0 }.calls(None, 0)?;
        for effect in file.only(calls, &["Effect"], report) {
            let (name, start) = (effect.argument(0).to_owned(), effect.start);
            let mut paths = [Vec::new(), Vec::new()];
            for block in file.only(effect.body, &["FixedFunc", "Shader"], report) {
                paths[usize::from(block.is("Shader"))].extend(file.only(block.body.clone(), &["Pass"], report));
            }
            if file.effects.iter().any(|earlier| earlier.name.eq_ignore_ascii_case(&name)) {
                report.warn(file.error(start, format!("effect `{name}` is defined again; this one is used")));
                file.effects.retain(|earlier| !earlier.name.eq_ignore_ascii_case(&name));
            }
            let [fixed, shader] = paths;
            file.effects.push(Effect { name, fixed, shader, start });
        }
        if file.effects.is_empty() { Err(file.error(0, "the file has no `Effect(name) { ... }`")) } else { Ok(file) }
    }

    /// The effect called `name` in any letter case, or the first.
    pub fn effect(&self, name: Option<&str>) -> Result<&Effect> {
        let found = self.effects.iter().find(|effect| name.is_none_or(|name| effect.name.eq_ignore_ascii_case(name)));
        found.ok_or_else(|| {
            Diagnostic::unknown("effect", name.unwrap_or_default(), self.effects.iter().map(|effect| &effect.name))
                .in_file(&self.path)
        })
    }

    pub fn place(&self, start: usize) -> Place {
        Place::in_text(&self.path, &self.text, start)
    }

    pub fn error(&self, start: usize, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(message).at(self.place(start))
    }

    /// Keeps the calls that belong here. The game passes over the others, and so do we, with a warning.
    fn only(&self, calls: Vec<Call>, names: &[&str], report: &mut Report) -> Vec<Call> {
        let (known, unknown): (Vec<_>, Vec<_>) =
            calls.into_iter().partition(|call| names.iter().any(|name| call.is(name)));
        unknown
            .iter()
            .take(20)
            .for_each(|call| report.warn(Diagnostic::unknown("call", &call.name, names).at(self.place(call.start))));
        known
    }
}

struct Parser<'a> {
    file: &'a WfxFile,
    code: &'a str,
    at: usize,
}

impl Parser<'_> {
    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &str {
        let rest = &self.code[self.at..];
        let taken = &rest[..rest.find(|c| !wanted(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.take_while(char::is_whitespace);
        let found = self.code[self.at..].starts_with(symbol);
        self.at += usize::from(found);
        found
    }

    /// Reads calls up to the brace that closes the one at `open`, or to the end of the file.
    fn calls(&mut self, open: Option<usize>, depth: usize) -> Result<Vec<Call>> {
        if depth > MAX_DEPTH {
            return Err(self.file.error(self.at - 1, format!("braces are nested more than {MAX_DEPTH} deep")));
        }
        let mut calls = Vec::new();
        loop {
            self.take_while(|c| c.is_whitespace() || c == ';');
            match open {
                None if self.at == self.code.len() => return Ok(calls),
                Some(open) if self.at == self.code.len() => {
                    return Err(self.file.error(open, "this `{` is never closed"));
                }
                Some(_) if self.eat('}') => return Ok(calls),
                _ => calls.push(self.call(depth)?),
            }
        }
    }

    fn call(&mut self, depth: usize) -> Result<Call> {
        let start = self.at;
        let name = self.take_while(|c| c.is_alphanumeric() || c == '_').to_owned();
        if name.is_empty() || !self.eat('(') {
            return Err(self.file.error(start, "expected a call such as `Effect(name)` or `ColorOp0(Mod);`"));
        }
        let list = self.take_while(|c| !"(){};".contains(c)).trim();
        let arguments = list.split_terminator(',').map(|argument| argument.trim().to_owned()).collect();
        if !self.eat(')') {
            return Err(self.file.error(self.at, format!("expected `)` to close `{name}(`")));
        }
        let body = if self.eat('{') { self.calls(Some(self.at - 1), depth + 1)? } else { Vec::new() };
        Ok(Call { name, arguments, body, start })
    }
}
