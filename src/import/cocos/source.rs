//! From an effect's `CCProgram` blocks to two whole GLSL stages.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value as Yaml;

use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files};
use crate::format::cocos::{EffectFile, Pass};
use crate::format::text::identifiers;
use crate::import::Setup;
use crate::shader::chunk::{Includes, directive};
use crate::shader::{Origin, Source, SourceFile};

pub struct Compiler<'a> {
    files: &'a Files,
    file: &'a EffectFile,
    text: Arc<SourceFile>,
    programs: BTreeMap<String, Source>,
    folders: Vec<std::path::PathBuf>,
    defines: BTreeMap<String, String>,
}

impl<'a> Compiler<'a> {
    pub fn new(files: &'a Files, file: &'a EffectFile, setup: &Setup) -> Result<Self> {
        let text = Arc::new(SourceFile { path: file.path.clone(), text: file.text.clone() });
        let programs =
            file.programs.iter().map(|(name, range)| (name.clone(), Source::of(&text, range.clone()))).collect();
        let engine = setup.engine.as_ref().map_or_else(|| files::built_in("chunks"), |engine| engine.join("chunks"));
        let folders = setup.include.iter().cloned().chain([engine, files::folder_of(&file.path).into()]).collect();
        let defines = setup.define.iter().map(|define| {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            if identifiers(name).next() != Some(name) || value.contains(['\n', '\r', '\\']) {
                return Err(Diagnostic::error(format!("-D {define:?} is not NAME or NAME=VALUE on one line")));
            }
            Ok((name.to_owned(), macro_value(value)))
        });
        Ok(Self { files, file, text, programs, folders, defines: defines.collect::<Result<_>>()? })
    }

    pub fn is_on(&self, switch: &str) -> bool {
        self.defines.get(switch).is_some_and(|value| value != "0")
    }

    /// The vertex and the fragment stage of `pass`.
    pub fn stages(&self, pass: &Pass) -> Result<[Source; 2]> {
        Ok([
            self.stage(pass, "vert", &pass.vert, "void main () { gl_Position = ENTRY(); }")?,
            self.stage(pass, "frag", &pass.frag, "out vec4 cc_FragColor; void main () { cc_FragColor = ENTRY(); }")?,
        ])
    }

    fn stage(&self, pass: &Pass, key: &str, reference: &str, wrapper: &str) -> Result<Source> {
        if reference.is_empty() {
            return Err(Diagnostic::error(format!("a pass has no `{key}`")).at(self.file.place_of("passes")));
        }
        let (program, entry) = reference.split_once(':').unwrap_or((reference, "main"));
        let origin = Origin(Arc::clone(&self.text), self.file.place_of(reference).line.unwrap_or(1));
        let mut root = Source::default();
        root.push(&format!("#include <{program}>"), &origin);
        let expanded =
            Includes { files: self.files, programs: &self.programs, folders: self.folders.clone() }.expand(&root)?;

        let mut defines = switches(&expanded);
        defines.extend(self.defines.clone());
        defines.extend(pass.embedded_macros.iter().map(|(name, value)| {
            (name.clone(), macro_value(&value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
        }));
        let mut source = Source::default();
        defines.iter().for_each(|(name, value)| source.push(&format!("#define {name} {value}"), &origin));
        for (line, origin) in expanded.lines() {
            match directive(line) {
                Some(("pragma", pragma)) if pragma.split_whitespace().next() == Some("define") => {
                    source.push(&format!("#{pragma}"), origin)
                }
                Some(("pragma" | "version" | "extension", _)) => {}
                _ => source.push(line, origin),
            }
        }
        if entry != "main" {
            source.push(&wrapper.replace("ENTRY", entry), &origin);
        }
        Ok(source)
    }
}

fn macro_value(text: &str) -> String {
    match text.trim() {
        "true" => "1",
        "false" => "0",
        other => other,
    }
    .to_owned()
}

/// Every name that a condition tests and the source does not define, at its default.
fn switches(source: &Source) -> BTreeMap<String, String> {
    let (mut switches, mut defined) = (BTreeMap::new(), BTreeSet::new());
    for (keyword, rest) in source.lines().filter_map(|(line, _)| directive(line)) {
        let mut words = identifiers(rest);
        match (keyword, rest.split_whitespace().next()) {
            ("if" | "elif", _) => {
                while let Some(word) = words.next() {
                    match word {
                        "defined" => _ = words.next(),
                        _ if word.starts_with("__") || word.starts_with("GL_") => {}
                        _ => _ = switches.entry(word.to_owned()).or_insert_with(|| "0".to_owned()),
                    }
                }
            }
            ("define", _) => defined.extend(words.next()),
            ("pragma", Some("define")) => defined.extend(words.nth(1)),
            // `define-meta NAME range([low, high])` and `options([first, second])` start at their first.
            ("pragma", Some("define-meta")) => {
                let first = rest.split_once("([").and_then(|(_, list)| list.split([',', ']']).next());
                switches
                    .extend(words.nth(2).zip(first).map(|(name, first)| (name.to_owned(), first.trim().to_owned())));
            }
            _ => {}
        }
    }
    switches.retain(|name, _| !defined.contains(name.as_str()));
    switches
}

/// The numbers in a property's value.
pub fn numbers(value: &Yaml) -> Option<Vec<f32>> {
    match value {
        Yaml::Null => Some(Vec::new()),
        Yaml::Bool(flag) => Some(vec![f32::from(*flag)]),
        Yaml::Number(number) => Some(vec![number.as_f64()? as f32]),
        Yaml::Array(items) => items.iter().map(|item| Some(item.as_f64()? as f32)).collect(),
        Yaml::String(_) | Yaml::Object(_) => None,
    }
}
