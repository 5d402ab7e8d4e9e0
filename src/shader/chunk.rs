//! `#include` expansion by Cocos's rules, which the built-in WGSL follows too.
//!
//! Quotes and angle brackets mean the same, `.chunk` is optional, and each file is expanded once, whatever `#if`
//! surrounds it. A cycle therefore ends by itself.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::source::{Origin, Source, SourceFile};
use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files};

const MAX_DEPTH: usize = 64;
const MAX_EXPANDED_BYTES: usize = 8 << 20;

/// The folders of a chunk root in which a chunk is also found by its bare name.
const BARE_NAME_FOLDERS: [&str; 2] = ["builtin/uniforms", "legacy"];

/// Where included text is looked for, in order.
pub struct Includes<'a> {
    pub files: &'a Files,
    /// The `CCProgram` blocks of the file being compiled.
    pub programs: &'a BTreeMap<String, Source>,
    /// Chunk roots, then the folder of the file being compiled. The including file's own folder comes last.
    pub folders: Vec<PathBuf>,
}

impl Includes<'_> {
    pub fn expand(&self, source: &Source) -> Result<Source> {
        let mut expanded = Source::default();
        self.expand_into(&mut expanded, source, &mut HashSet::new(), 0)?;
        Ok(expanded)
    }

    fn expand_into(
        &self,
        expanded: &mut Source,
        source: &Source,
        seen: &mut HashSet<PathBuf>,
        depth: usize,
    ) -> Result<()> {
        for (line, origin) in source.lines() {
            let located = |error: Diagnostic| error.at(origin.place(None));
            let Some(("include", argument)) = directive(line) else {
                expanded.push(line, origin);
                if expanded.text().len() > MAX_EXPANDED_BYTES {
                    return Err(located(Diagnostic::error("the expanded source is larger than the limit of 8 MiB")));
                }
                continue;
            };
            let name = argument.strip_prefix(['<', '"']).and_then(|name| name.strip_suffix(['>', '"']));
            let name = name
                .ok_or_else(|| located(Diagnostic::error("expected `#include <name>` or `#include \"name\"`")))?
                .trim();
            if depth == MAX_DEPTH {
                return Err(located(Diagnostic::error(format!("includes are nested more than {MAX_DEPTH} deep"))));
            }
            if let Some(program) = self.programs.get(name) {
                if seen.insert(Path::new("CCProgram:").join(name)) {
                    self.expand_into(expanded, program, seen, depth + 1)?;
                }
                continue;
            }
            let path = self.find(name, origin).map_err(located)?;
            if seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
                let text = self.files.read_text(&path)?;
                self.expand_into(expanded, &Source::whole(SourceFile { path, text }), seen, depth + 1)?;
            }
        }
        Ok(())
    }

    fn find(&self, name: &str, parent: &Origin) -> Result<PathBuf> {
        let has_extension = matches!(files::extension(Path::new(name)).as_str(), "chunk" | "wgsl");
        let file = if has_extension { name.to_owned() } else { format!("{name}.chunk") };
        let own_folder = files::folder_of(&parent.0.path);
        let mut tried = Vec::new();
        for folder in self.folders.iter().map(PathBuf::as_path).chain([own_folder]) {
            match self.files.find(folder, &file) {
                Ok(path) => return Ok(path),
                Err(path) if tried.contains(&path) => {}
                Err(path) => tried.push(path),
            }
        }
        let mut nested = self.folders.iter().flat_map(|root| BARE_NAME_FOLDERS.map(|folder| root.join(folder)));
        nested.find_map(|folder| self.files.find(&folder, &file).ok()).ok_or_else(|| {
            let tried: Vec<_> = tried.iter().map(|path| files::normalize(path).display().to_string()).collect();
            Diagnostic::error(format!("cannot find `{name}`; tried {}", tried.join(", ")))
                .help("name the folder that holds it with -I, or Cocos Creator's with --engine")
        })
    }
}

/// Splits a preprocessor line into its keyword and the rest.
pub fn directive(line: &str) -> Option<(&str, &str)> {
    let rest = line.trim().strip_prefix('#')?.trim_start();
    let (keyword, argument) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
    Some((keyword, argument.trim_start()))
}
