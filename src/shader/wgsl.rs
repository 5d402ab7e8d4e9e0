//! The built-in programs: WGSL with `#include`, and `#if FLAG`, `#if !FLAG`, `#else` and `#endif`.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use super::chunk::{Includes, directive};
use super::reflect::{Stages, validate};
use super::{Source, SourceFile};
use crate::diag::Result;
use crate::files::{self, Files};
use crate::model::{self, Input, Program};

type Key = (&'static str, Vec<&'static str>, String);

/// Compiles the built-in program `name` with `flags` set and `generated` code after it, once in a process.
///
/// A uniform member takes the renderer's input of the same name, or else the material's value.
pub fn built_in(name: &'static str, flags: &[&'static str], generated: &str) -> Result<Arc<Program>> {
    static COMPILED: Mutex<Option<HashMap<Key, Arc<Program>>>> = Mutex::new(None);
    let compiled = || COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (name, flags.to_vec(), generated.to_owned());
    if let Some(program) = compiled().get_or_insert_default().get(&key) {
        return Ok(Arc::clone(program));
    }
    let (files, path) = (Files::default(), files::built_in(name));
    let text = files.read_text(&path)? + generated;
    let includes = Includes { files: &files, programs: &BTreeMap::new(), folders: Vec::new() };
    let source = select(&includes.expand(&Source::whole(SourceFile { path, text }))?, flags);
    let module = parse(&source)?;
    let mut stages = Stages::default();
    stages.add(&module, &validate(&module, &source)?, &source.text().into(), &source)?;
    let program = stages.bind(&[&[name], flags].concat().join(" "), |member| {
        let source =
            Input::named(&member.name).map_or_else(|| model::Source::Value(member.name.clone()), model::Source::Input);
        vec![member.fill(0, member.count, source)]
    });
    Ok(Arc::clone(compiled().get_or_insert_default().entry(key).or_insert(program.into())))
}

/// The names whose condition holds.
pub fn flags<const N: usize>(conditions: [(&'static str, bool); N]) -> Vec<&'static str> {
    conditions.into_iter().filter_map(|(name, set)| set.then_some(name)).collect()
}

fn parse(source: &Source) -> Result<naga::Module> {
    naga::front::wgsl::parse_str(source.text())
        .map_err(|error| source.error(error.labels().next().and_then(|(span, _)| span.to_range()), error.message()))
}

/// Keeps the lines that `flags` choose, without blank lines in a row.
fn select(source: &Source, flags: &[&str]) -> Source {
    let (mut selected, mut conditions) = (Source::default(), Vec::new());
    for (line, origin) in source.lines() {
        match directive(line) {
            Some(("if", flag)) => {
                conditions.push(flags.contains(&flag.trim_start_matches('!')) != flag.starts_with('!'))
            }
            Some(("else", _)) => conditions.last_mut().into_iter().for_each(|holds| *holds = !*holds),
            Some(("endif", _)) => _ = conditions.pop(),
            _ if line.is_empty() && (selected.text().is_empty() || selected.text().ends_with("\n\n")) => {}
            _ if conditions.iter().all(|&holds| holds) => selected.push(line, origin),
            _ => {}
        }
    }
    selected
}
