//! From the spans and names of a stage's IR to the lines and names of its author's files.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use naga::{Function, Module, ShaderStage, Span};

use super::step::{Kind, Line, Site};
use crate::codecs::text::identifiers;
use crate::scene::EntryPoint;
use crate::shader::glsl::Listing;
use crate::shader::{Failure, Origins, SourceFile, Translated, without_pass};

pub struct SourceMap {
    origins: Origins,
    /// Present if the source is GLSL.
    listing: Option<Listing>,
    /// Whether the entry point is the one that a Direct3D 9 program is given, around the author's function.
    is_d3d9: bool,
    /// Every identifier of the files.
    words: HashSet<String>,
}

/// A name without what translations add to names.
pub fn key(name: &str) -> String {
    let part = |part: &str| stem(part.trim_start_matches("gl_")).replace('_', "").to_lowercase();
    name.split('.').map(part).collect::<Vec<_>>().join(".")
}

/// An identifier without a suffix such as `_`, `_2`, `_inner` or `_pass1`.
fn stem(name: &str) -> &str {
    let name = without_pass(name.strip_suffix("_inner").unwrap_or(name)).trim_end_matches('_');
    let numbered = name.rsplit_once('_').filter(|(_, suffix)| suffix.parse::<u32>().is_ok());
    numbered.map_or(name, |(stem, _)| stem.trim_end_matches('_'))
}

impl SourceMap {
    /// The IR of `entry` as its front end gave it, with that entry point alone. Without `translated` it has no lines.
    pub fn of(
        entry: &EntryPoint,
        translated: Option<&Translated>,
        stage: ShaderStage,
    ) -> Result<(Module, Self), Failure> {
        let (mut module, origins) = match translated {
            Some(translated) => translated.source_ir(stage)?,
            None => ((*entry.module()).clone(), Origins::default()),
        };
        let index = translated.map_or(entry, |it| it.entry_point(stage)).index;
        module.entry_points = vec![module.entry_points.swap_remove(index)];
        let mut seen = BTreeSet::new();
        let files = origins.iter().flat_map(|(_, origin)| origin).filter(|(file, _)| seen.insert(Arc::as_ptr(file)));
        let words = files.flat_map(|(file, _)| identifiers(&file.text)).map(str::to_owned).collect();
        let listing = translated.and_then(|it| it.listing(stage)).cloned();
        Ok((module, Self { origins, listing, is_d3d9: translated.is_some_and(|it| it.d3d9.is_some()), words }))
    }

    /// Whether a function is a helper that the translation added.
    pub fn is_ours(&self, function: &Function) -> bool {
        let name = function.name.as_deref().unwrap_or_default();
        (name.starts_with("sl_") || name.starts_with("d3d_")) && !self.words.contains(name)
    }

    /// Whether the entry point's `return` is the author's. In GLSL, outputs are assigned.
    pub fn returns_outputs(&self) -> bool {
        self.listing.is_none() && !self.is_d3d9
    }

    pub fn origin(&self, span: Span) -> Option<&(Arc<SourceFile>, Option<usize>)> {
        let byte = span.to_range()?.start;
        self.origins[..self.origins.partition_point(|(start, _)| *start <= byte)].last()?.1.as_ref()
    }

    /// `name` is an identifier of the IR, perhaps with members and indices after it.
    pub fn site(&self, kind: Kind, name: &str, span: Span) -> Site {
        // GLSL's inputs and outputs are variables, which its translation makes members of these.
        let member = ["in.", "out."].into_iter().find_map(|holder| name.strip_prefix(holder));
        let key = key(member.unwrap_or(name));
        let name = member.filter(|_| self.listing.is_some()).unwrap_or(name);
        let line = match (kind, &self.listing) {
            (Kind::Input, Some(listing)) => declaration(listing, name),
            _ if self.is_d3d9 && name.starts_with("out.") => None,
            _ => self.origin(span).map(|(file, offset)| Line::at(file, *offset)),
        };
        let Some(text) = line.as_ref().and_then(Line::text).filter(|_| kind.is_named()) else {
            return Site { name: name.into(), key, kind, line };
        };
        let (root, path) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
        match self.spelling(root, text) {
            Some(root) => Site { name: format!("{root}{path}"), key, kind, line },
            None => Site { name: name.into(), key, kind, line: None },
        }
    }

    /// The author's word for an identifier of the IR that comes from `line`. A temporary has none.
    fn spelling<'a>(&'a self, name: &'a str, line: &'a str) -> Option<&'a str> {
        let spellings = [name, name.trim_end_matches('_'), stem(name)];
        let on_line = spellings.into_iter().find(|&spelling| identifiers(line).any(|word| word == spelling));
        let is_built_in = |word: &&str| word.starts_with("gl_") && key(name).ends_with(&key(word));
        on_line
            .or_else(|| identifiers(line).find(is_built_in))
            .or_else(|| spellings.into_iter().find(|&spelling| self.words.contains(spelling)))
            // A macro may stand for it.
            .or_else(|| self.words.iter().map(String::as_str).filter(is_built_in).max_by_key(|word| word.len()))
    }
}

/// The line on which a stage first has the word `name`.
fn declaration(listing: &Listing, name: &str) -> Option<Line> {
    let (file, offset) = listing.origin(listing.tokens.iter().find(|token| token.is(name))?)?;
    Some(Line::at(file, Some(offset)))
}
