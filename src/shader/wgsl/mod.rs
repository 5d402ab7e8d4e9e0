//! WGSL: reading it, writing it, and the built-in programs, which also have `#include <file>`, `#if FLAG`,
//! `#if !FLAG`, `#else` and `#endif`.

mod writer;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

pub(super) use self::writer::{Counts, Sources};
use super::reflect::Stages;
use super::validate::{Failure, Parsed, parse, validate};
use super::{MappedText, Memo, SourceFile};
use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files};
use crate::scene::{self, EntryPoint, Input, Program};

/// A private variable whose name is this and a constant's is never changed, and is written as that constant.
pub(super) const CONSTANT_PREFIX: &str = "sl_const_";

type Key = (&'static str, Vec<&'static str>, String);

/// Compiles the built-in program `name` with `flags` set and `generated` code after it, once in a process.
///
/// A uniform member takes the renderer's input of the same name, or else the material's value.
pub fn built_in(name: &'static str, flags: &[&'static str], generated: &str) -> Result<Arc<Program>> {
    static COMPILED: LazyLock<Memo<Key, Result<Arc<Program>>>> = LazyLock::new(Memo::default);
    COMPILED.get((name, flags.to_vec(), generated.to_owned()), || compile(name, flags, generated).map(Arc::new))
}

fn compile(name: &str, flags: &[&str], generated: &str) -> Result<Program> {
    let mut source = MappedText::default();
    select(&mut source, &files::built_in(name), generated, flags, &mut Vec::new())?;
    let mut stages = Stages::default();
    read(&source, &mut stages)?;
    (stages.vertex.is_built_in, stages.fragment.is_built_in) = (true, true);
    stages.bind(&[&[name], flags].concat().join(" "), |member| {
        member.fill_all(
            Input::named(&member.name).map_or_else(|| scene::Source::Value(member.name.clone()), scene::Source::Input),
        )
    })
}

/// The names whose condition holds.
pub fn flags<const N: usize>(conditions: [(&'static str, bool); N]) -> Vec<&'static str> {
    conditions.into_iter().filter_map(|(name, set)| set.then_some(name)).collect()
}

/// Validates a module, and adds its first entry point of each stage that `stages` lacks.
pub fn read(source: &MappedText, stages: &mut Stages) -> Result<Arc<naga::Module>> {
    read_named(source, stages, &|_| true)
}

/// The same, among the entry points whose names are wanted.
pub fn read_named(
    source: &MappedText,
    stages: &mut Stages,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<Arc<naga::Module>> {
    let parsed = parse(source.text()).map_err(|(span, message)| source.error(span, message))?;
    stages.add(&parsed, source, is_wanted)?;
    Ok(parsed.module)
}

/// The entry point called `name` of a module.
pub fn entry_point(wgsl: &str, name: &str) -> Result<EntryPoint> {
    let parsed = parse(wgsl).map_err(|(_, message)| Diagnostic::error(message))?;
    let index = parsed.module.entry_points.iter().position(|entry| entry.name == name);
    Ok(parsed.entry_point(index.ok_or_else(|| Diagnostic::error(format!("there is no entry point `{name}`")))?))
}

/// A module as WGSL. It is not read again.
pub fn text(module: &naga::Module) -> Result<String, Failure> {
    Ok(marked_text(module, Sources::UNKNOWN)?.0)
}

/// The same, written as its `sources` are, and with where its parts came from.
pub(super) fn marked_text(module: &naga::Module, sources: Sources) -> Result<(String, writer::Marks), Failure> {
    writer::write(module, &validate(module)?, sources).map_err(|message| (None, message))
}

/// A module as WGSL that has itself been read and validated.
pub(super) fn write(module: &naga::Module) -> Result<Parsed, Failure> {
    parse(&text(module)?).map_err(|(_, message)| (None, message))
}

/// Adds the lines of a built-in file that `flags` choose, without blank lines in a row. A file is included once.
fn select(
    selected: &mut MappedText,
    path: &Path,
    generated: &str,
    flags: &[&str],
    seen: &mut Vec<PathBuf>,
) -> Result<()> {
    let (files, mut conditions) = (Files::default(), Vec::new());
    let source = MappedText::whole(SourceFile { path: path.into(), text: files.read_text(path)? + generated });
    for (line, origin) in source.lines() {
        match line.trim().split_once(' ').unwrap_or((line.trim(), "")) {
            ("#if", flag) => conditions.push(flags.contains(&flag.trim_start_matches('!')) != flag.starts_with('!')),
            ("#else", _) => conditions.last_mut().into_iter().for_each(|holds| *holds = !*holds),
            ("#endif", _) => _ = conditions.pop(),
            _ if conditions.contains(&false) => {}
            ("#include", name) => {
                let included = files.resolve(files::folder_of(path), name.trim_matches(['<', '>', '"']));
                if !seen.contains(&included) {
                    seen.push(included.clone());
                    select(selected, &included, "", flags, seen)?;
                }
            }
            ("", _) if selected.text().is_empty() || selected.text().ends_with("\n\n") => {}
            _ => selected.push(line, origin),
        }
    }
    Ok(())
}
