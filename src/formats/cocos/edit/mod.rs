//! Changes materials, scenes and prefabs: only the values that are named, in Creator's own spelling.

mod material;
mod scene;
mod text;

use crate::asset::diff::{Diff, ValueChange};
use crate::asset::{Changes, EditRequest, Editable, ExportSink, InputFile, Role};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{Files, Staged};
use crate::options::{CompileOptions, CompileRequest, Variant};
use crate::params::{Param, Value, Values};

/// A parameter's name and its new value.
type Named = (String, Value);

/// Where a file's effect and prefabs are found.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    files: &'a Files,
    options: &'a CompileOptions,
}

impl Sources<'_> {
    /// Only the folders count: a file's own technique and switches are the ones to change.
    fn request(self) -> CompileRequest {
        let CompileOptions { include, engine, .. } = self.options.clone();
        CompileOptions { include, engine, ..CompileOptions::default() }.into()
    }
}

/// With `None`, it reads from the disk and uses the usual engine.
pub struct EditableCocos<'a>(pub Option<Sources<'a>>);

impl EditableCocos<'_> {
    fn with<T>(&self, work: impl FnOnce(Sources) -> T) -> T {
        work(self.0.unwrap_or(Sources { files: &Files::default(), options: &CompileOptions::default() }))
    }
}

fn write(sources: Sources, file: &InputFile, changes: &[Named]) -> Result<Vec<u8>> {
    match file.role() {
        Role::Material => material::write(sources, file, changes),
        _ => scene::write(&scene::settings(&scene::model(sources, file)?), file, changes),
    }
}

fn stored_values(sources: Sources, file: &InputFile, report: &mut Report) -> Result<Values> {
    match file.role() {
        Role::Material => Ok(material::params(sources, file, &[], report)?.1),
        _ => Ok(scene::settings(&scene::model(sources, file)?).stored),
    }
}

fn edit(sources: Sources, file: &InputFile, request: &EditRequest, report: &mut Report) -> Result<Vec<u8>> {
    let model = (file.role() != Role::Material).then(|| scene::model(sources, file)).transpose()?;
    let params = match &model {
        Some(model) => {
            let settings = scene::settings(model);
            [settings.params(true), settings.params(false)].concat()
        }
        None => material::params(sources, file, request.set, report)?.0,
    };
    let mut changes = Vec::new();
    for set in request.set {
        let param = Param::find(&params, &set.name).map_err(|error| {
            let group = set.name.split('.').next().unwrap_or_default();
            match model.as_ref().and_then(|model| model.homes.get(group)) {
                Some(home) => error.help(format!("a material's values are in its own file: edit {}", home.display())),
                None => error,
            }
        })?;
        changes.push((param.name.clone(), param.parse(&set.text)?));
    }
    write(sources, file, &changes)
}

impl Editable for EditableCocos<'_> {
    fn with_sources<'a>(&self, files: &'a Files, options: &'a CompileOptions) -> Option<Box<dyn Editable + 'a>> {
        Some(Box::new(EditableCocos(Some(Sources { files, options }))))
    }

    fn write(&self, file: &InputFile, _: Option<Variant>, changes: &Changes) -> Result<Vec<u8>> {
        let named = Vec::from_iter(changes.values.iter().map(|change| (change.name.into(), change.value.clone())));
        self.with(|sources| write(sources, file, &named))
    }

    fn edit(&self, _: &Files, file: &InputFile, request: &EditRequest, report: &mut Report) -> Result<Vec<u8>> {
        if !request.textures.is_empty() || request.from.is_some() || request.repaint || request.within.is_some() {
            return Err(Diagnostic::error(format!("{} is changed only by --set", file.format.name)).in_file(&file.path));
        }
        self.with(|sources| edit(sources, file, request, report))
    }

    fn diff(&self, files: [&InputFile; 2], _: Option<Variant>, report: &mut Report) -> Result<Diff> {
        let [a, b] = files.map(|file| self.with(|sources| stored_values(sources, file, report)));
        let (a, b) = (a?, b?);
        let names = a.keys().chain(b.keys().filter(|name| !a.contains_key(*name)));
        let change =
            |name: &String| ValueChange { name: name.clone(), a: a.get(name).cloned(), b: b.get(name).cloned() };
        let params = Vec::from_iter(names.map(change).filter(|change| change.a != change.b));
        // What is left once the first has the second's values.
        let taken =
            Vec::from_iter(params.iter().filter_map(|it| Some((it.name.clone(), it.a.as_ref().and(it.b.clone())?))));
        let (patched, other) = (self.with(|sources| write(sources, files[0], &taken)).ok(), &files[1].bytes);
        let differing = |patched: Vec<u8>| patched.iter().zip(other).filter(|(a, b)| a != b).count();
        Ok(Diff {
            equal: files[0].bytes == *other,
            formats: ["cocos"; 2].map(String::from),
            params,
            textures: Vec::new(),
            resources: Vec::new(),
            other_bytes: patched.filter(|patched| patched.len() == other.len()).map(differing),
        })
    }

    fn export(&self, file: &InputFile, _: Option<Variant>, _: &ExportSink, _: &mut Report) -> Result<Vec<Staged>> {
        let error = Diagnostic::error(format!("{} is text already, and has nothing to export", file.format.name));
        Err(error.in_file(&file.path).help("`inspect --json` lists its values"))
    }
}
