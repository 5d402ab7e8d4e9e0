//! Sets constants in a bundle or a loose resource.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::file::Archive;
use super::resources::Resources;
use super::settings::{self, Setting};
use super::{diff, export};
use crate::asset::constants::{complete, matching};
use crate::asset::diff::Diff;
use crate::asset::{Changes, EditRequest, Editable, ExportSink, InputFile, Role};
use crate::codecs::toml_file::TomlFile;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{Files, Staged};
use crate::options::Variant;
use crate::params::{Assignment, Value};

pub struct EditableResources;

impl Editable for EditableResources {
    fn write(&self, file: &InputFile, _: Option<Variant>, changes: &Changes) -> Result<Vec<u8>> {
        let changes =
            changes.values.iter().filter_map(|change| Some(settings::change_at(change.address?, change.value)));
        Archive::open(&file.path, &file.bytes, &mut Report::default())?.with(&changes.collect::<Vec<_>>())
    }

    fn edit(&self, _: &Files, file: &InputFile, request: &EditRequest, report: &mut Report) -> Result<Vec<u8>> {
        if !request.textures.is_empty() || request.with_textures || request.repaint {
            let message = "only the constants of a Paradise file can be changed, not its textures";
            return Err(Diagnostic::error(message).in_file(&file.path));
        }
        set_constants(file, request, report)
    }

    fn diff(&self, [a, b]: [&InputFile; 2], _: Option<Variant>, report: &mut Report) -> Result<Diff> {
        diff::diff(a, b, report)
    }

    fn export(
        &self,
        file: &InputFile,
        _: Option<Variant>,
        sink: &ExportSink,
        report: &mut Report,
    ) -> Result<Vec<Staged>> {
        export::stage_all(file, sink, report)
    }
}

fn set_constants(input: &InputFile, request: &EditRequest, report: &mut Report) -> Result<Vec<u8>> {
    let resources = Resources::open([input], report)?;
    let mut settings = resources.settings();
    if let Some(name) = request.within {
        let keyframe = resources.find_keyframe(Some(name)).ok().flatten().map(|keyframe| keyframe.key);
        let key = keyframe.map_or_else(|| resources.find_shading(name).map(|shading| shading.key), Ok);
        let key = key.map_err(|error| error.in_file(&input.path))?;
        settings.retain(|setting| setting.key == key);
    }
    let taken = request.from.map(|source| take_from(source, &settings, report)).transpose()?.unwrap_or_default();
    let (mut changes, mut exact) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for (index, one) in (0..).zip(&settings) {
        exact.entry(one.param.name.clone()).or_default().push(index);
    }
    for set in taken.iter().chain(request.set) {
        let located = |error: Diagnostic| error.at(set.place.clone()).in_file(&input.path);
        let only = exact.get(&set.name).filter(|places| places.len() == 1).cloned();
        for index in only.map_or_else(|| find(&resources, &settings, set), Ok).map_err(located)? {
            let Setting { param, value, .. } = &settings[index];
            let new = param.parse(&complete(set, &param.name, value).text).map_err(located)?;
            // A constant with different values in the two stages keeps both, unless the edit changes it.
            if set.place.is_none() || !new.same(value) {
                changes.push(settings[index].change(&new));
            }
            settings[index].value = new;
        }
    }
    resources.archives[0].with(&changes)
}

/// The places among `settings` of those that `set` names. A bare name must mean only one.
fn find(resources: &Resources, settings: &[Setting], set: &Assignment) -> Result<Vec<usize>> {
    let named = |name: &str| matching(name, settings.iter().enumerate(), |(_, setting)| &setting.param.name);
    let mut found = named(&set.name);
    let (owner, constant) = set.name.rsplit_once('.').unwrap_or(("", &set.name));
    if found.is_empty()
        && let Ok(shading) = resources.find_shading(owner)
    {
        found = named(&format!("{}.{constant}", shading.label));
    }
    let names: Vec<_> = found.iter().map(|(_, setting)| setting.param.name.as_str()).collect();
    let declared = || resources.shaders.iter().flat_map(|shader| &shader.content.constants);
    match names[..] {
        [] if declared().any(|one| one.value.is_none() && one.name.eq_ignore_ascii_case(constant)) => {
            Err(Diagnostic::error(format!(
                "{constant} is an external constant: the game sets it, and the file has no value for it"
            )))
        }
        [] => {
            let bare = settings.iter().filter_map(|setting| Some(setting.param.name.split_once('.')?.1));
            let whole = settings.iter().map(|setting| setting.param.name.as_str()).filter(|_| !owner.is_empty());
            Err(Diagnostic::unknown("constant", &set.name, bare.chain(whole).collect::<BTreeSet<_>>()))
        }
        [_, _, ..] if !set.name.starts_with("*.") => {
            let some = names[..names.len().min(8)].join(", ");
            Err(Diagnostic::error(format!("{} is in {} resources: {some}", set.name, names.len()))
                .help(format!("name one so, or with --technique; `*.{constant}` sets them all")))
        }
        _ => Ok(found.into_iter().map(|(index, _)| index).collect()),
    }
}

/// The entries of a `values.toml`, or those values of another Paradise file that have a counterpart in `ours`.
fn take_from(source: &InputFile, ours: &[Setting], report: &mut Report) -> Result<Vec<Assignment>> {
    if source.role() == Role::Scene {
        let file = TomlFile { path: &source.path, text: &source.text() };
        let mut entries = file.assignments(file.parse()?.get_ref())?;
        entries.retain(|entry| entry.name != "format");
        return Ok(entries);
    }
    let theirs = Resources::open([source], report)?.settings();
    let is_finite = |value: &Value| value.to_string().split(',').all(|number| number.parse().is_ok_and(f32::is_finite));
    let ours: HashSet<_> = ours.iter().map(|own| &own.param.name).collect();
    let shared = theirs.iter().filter(|one| is_finite(&one.value) && ours.contains(&one.param.name));
    let place = Some(crate::diag::Place::file(&source.path));
    let taken: Vec<_> =
        shared.map(|one| Assignment { place: place.clone(), ..Assignment::new(&one.param.name, &one.value) }).collect();
    if taken.is_empty() {
        return Err(Diagnostic::error("none of its constants has a counterpart of the same name").in_file(&source.path));
    }
    Ok(taken)
}
