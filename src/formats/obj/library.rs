//! Finds a model's MTL files, and the statements of each material in them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::line::{Line, joined, lines};
use crate::asset::relocate;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};

const MAX_LIBRARIES: usize = 1024;

/// The files that `mtllib` statements name, each with its text. A statement has one name, which may have spaces, or several.
pub fn read(files: &Files, statements: &[Line], report: &mut Report) -> Result<Vec<(PathBuf, String)>> {
    let (mut sources, mut named) = (Vec::new(), HashSet::new());
    for line in statements {
        let several = line.words().all(|word| files::extension(Path::new(word)) == "mtl");
        for name in if several { line.words().collect() } else { vec![line.rest] } {
            if !named.insert(name) {
                continue;
            }
            if named.len() > MAX_LIBRARIES {
                let message = format!("the model names more than the limit of {MAX_LIBRARIES} material libraries");
                return Err(Diagnostic::error(message).at(line.place(name)));
            }
            let (Ok(path) | Err(path)) = relocate::find(files, files::folder_of(line.path), name.trim_matches('"'));
            match files.read_text(&path) {
                Ok(text) => sources.push((path, joined(&text).into_owned())),
                Err(problem) => report.missing(problem)?,
            }
        }
    }
    Ok(sources)
}

pub struct Statements<'a> {
    /// From the material's `newmtl` on.
    pub lines: Vec<Line<'a>>,
    /// Blender writes linear colours, and puts its roughness and metallic maps under Phong's keywords.
    pub is_from_blender: bool,
}

/// Materials are interpreted only when they are used.
#[derive(Default)]
pub struct Library<'a> {
    materials: HashMap<&'a str, Statements<'a>>,
    /// For each name in lower case, the first in order of those that are spelt so.
    spellings: HashMap<String, &'a str>,
}

impl<'a> Library<'a> {
    pub fn parse(sources: &'a [(PathBuf, String)]) -> Result<Self> {
        let (mut library, is_start) = (Self::default(), |line: &Line| line.keyword.eq_ignore_ascii_case("newmtl"));
        for (path, text) in sources {
            let all = lines(path, text).filter(|line| !line.keyword.starts_with('#'));
            let statements: Vec<_> = all.skip_while(|line| !is_start(line)).collect();
            let is_from_blender = text.trim_start().starts_with("# Blender");
            let mut unreadable = HashSet::new();
            for material in statements.chunk_by(|_, next| !is_start(next)) {
                let name = material[0].rest;
                if name.contains(char::REPLACEMENT_CHARACTER) && !unreadable.insert(name) {
                    let message = format!("the name `{name}` cannot be told from an earlier one");
                    return Err(Diagnostic::error(message).at(material[0].place(name)));
                }
                let spelling = library.spellings.entry(name.to_ascii_lowercase()).or_insert(name);
                *spelling = name.min(spelling);
                library.materials.insert(name, Statements { lines: material.into(), is_from_blender });
            }
        }
        Ok(library)
    }

    pub fn find(&self, name: &str) -> Option<&Statements<'a>> {
        let in_any_case = || self.materials.get(self.spellings.get(&name.to_ascii_lowercase())?);
        self.materials.get(name).or_else(in_any_case)
    }

    pub fn is_empty(&self) -> bool {
        self.materials.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.materials.keys().copied()
    }
}
