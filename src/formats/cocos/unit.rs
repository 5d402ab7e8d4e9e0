//! One stage's program and all that it includes, with Cocos's pragmas applied. These ignore `#if` and position.

use crate::asset::Switch;
use std::collections::HashMap;
use std::sync::Arc;

use super::reach::live_directives;
use super::switches::{Switches, is_meta};
use crate::atom::{Atom, AtomSet};
use crate::shader::Chunk;
use crate::shader::preprocess::{MAX_INCLUDE_DEPTH, Macro, Macros, Mode, Resolver};
use crate::shader::token::{self, Fault, Kind, Position, Token, directive, lines};

/// Stands in for attachments that only the deferred pipeline has.
const PRELUDE: &str = "subpassLoad(attachment) vec4(0.0)";

pub struct Unit {
    /// The chunk for each path, by the file that names it.
    includes: HashMap<(u32, Atom), Result<Position, Fault>>,
    chunks: HashMap<Position, Arc<Chunk>>,
    pub switches: Vec<Switch>,
    /// The names that the engine defines, each with the value that the source suggests.
    pub constants: Vec<(String, String)>,
    words: AtomSet,
}

impl Unit {
    /// `root` is the path of the program.
    pub fn new(root: &Token, entry: &str, resolve: &Resolver) -> Result<Self, Fault> {
        let mut unit = Self {
            includes: HashMap::new(),
            chunks: HashMap::new(),
            switches: Vec::new(),
            constants: Vec::new(),
            words: AtomSet::default(),
        };
        let (mut macros, mut order) = (Macros::default(), Vec::new());
        macros.defined.extend([Macro::parse(root, &token::generated(PRELUDE, root.at))?]);
        unit.gather(root, resolve, &mut macros, &mut order, 0)?;
        for chunk in order {
            let tokens = substituted(&chunk.tokens, &mut macros)?;
            unit.words.extend(tokens.iter().filter(|token| token.kind == Kind::Word).map(|token| token.text));
            unit.chunks.insert(chunk.start, Arc::new(Chunk { start: chunk.start, tokens }));
        }
        let (mut switches, mut whole) = (Switches::default(), Vec::new());
        unit.flatten(root, &mut Vec::new(), &mut whole, 0);
        live_directives(&whole, entry.into())
            .into_iter()
            .filter_map(directive)
            .try_for_each(|(keyword, rest)| switches.read(keyword, rest))?;
        (unit.switches, unit.constants) = switches.finish();
        unit.switches.retain(|switch| !macros.defined.contains_key(&switch.name.as_str().into()));
        Ok(unit)
    }

    /// Adds the lines of a chunk, with each of its includes in its place.
    fn flatten<'a>(&'a self, path: &Token, seen: &mut Vec<Position>, whole: &mut Vec<&'a [Token]>, depth: usize) {
        let Some(Ok(start)) = self.includes.get(&(path.at.file, path.text)) else { return };
        if seen.contains(start) || depth > MAX_INCLUDE_DEPTH {
            return;
        }
        seen.push(*start);
        for line in lines(&self.chunks[start].tokens) {
            match directive(line) {
                Some(("include", [path, ..])) => self.flatten(path, seen, whole, depth + 1),
                _ => whole.push(line),
            }
        }
    }

    /// A chunk that is missing is an error only if its `#include` is in an active branch.
    fn gather(
        &mut self,
        path: &Token,
        resolve: &Resolver,
        macros: &mut Macros,
        order: &mut Vec<Arc<Chunk>>,
        depth: usize,
    ) -> Result<(), Fault> {
        if self.includes.contains_key(&(path.at.file, path.text)) || depth > MAX_INCLUDE_DEPTH {
            return Ok(());
        }
        let found = resolve(path);
        self.includes.insert((path.at.file, path.text), found.as_ref().map(|chunk| chunk.start).map_err(Clone::clone));
        let Some(chunk) = found.ok().filter(|chunk| self.chunks.insert(chunk.start, Arc::clone(chunk)).is_none())
        else {
            return Ok(());
        };
        order.push(Arc::clone(&chunk));
        for line in lines(&chunk.tokens) {
            if let Some(("pragma", pragma @ [keyword, rest @ ..])) = directive(line)
                && keyword.is("define")
                && !is_meta(pragma)
            {
                let (name, new) = Macro::parse(keyword, rest)?;
                // The last constant wins, and the first function.
                if new.parameters.is_none() || !macros.defined.contains_key(&name) {
                    macros.defined.insert(name, new);
                }
            }
            line.iter()
                .filter(|token| token.kind == Kind::Path)
                .try_for_each(|path| self.gather(path, resolve, macros, order, depth + 1))?;
        }
        Ok(())
    }

    pub fn resolve(&self, path: &Token) -> Result<Arc<Chunk>, Fault> {
        match self.includes.get(&(path.at.file, path.text)) {
            Some(Ok(start)) => Ok(Arc::clone(&self.chunks[start])),
            Some(Err(fault)) => Err(Fault { at: path.at, site: path.site, ..fault.clone() }),
            None => Err(path.fault(format!("includes are nested more than {MAX_INCLUDE_DEPTH} deep"))),
        }
    }

    /// Whether `word` stands anywhere in it, under any switch.
    pub fn mentions(&self, word: &str) -> bool {
        self.words.contains(&word.into())
    }
}

/// `source` with the macros of `#pragma define` expanded, and without those lines.
fn substituted(source: &[Token], macros: &mut Macros) -> Result<Vec<Token>, Fault> {
    let (mut tokens, mut start, mut end) = (Vec::with_capacity(source.len()), 0, 0);
    for line in lines(source) {
        // How many of the line's tokens are not expanded, and how many of those are kept.
        let (skipped, kept) = match directive(line) {
            Some(("pragma", pragma @ [first, ..])) if first.is("define") && !is_meta(pragma) => (line.len(), 0),
            Some(("pragma" | "include" | "undef", _)) => (line.len(), line.len()),
            Some(("define", [_, ..])) => (3, 3),
            _ => (0, 0),
        };
        if skipped > 0 {
            macros.expand(&source[start..end], Mode::Lines, &mut tokens)?;
            tokens.extend(&line[..kept]);
            start = end + skipped;
        }
        end += line.len();
    }
    macros.expand(&source[start..], Mode::Lines, &mut tokens)?;
    Ok(tokens)
}
