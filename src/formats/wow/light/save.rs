//! Writes changed values into the tables, and the tables into a folder or a patch archive.
//!
//! Every name that is written is one of the five that are known here.

use std::path::{Path, PathBuf};

use super::environment::OWN_COPY;
use super::fields::{self, FIELDS, SKYBOX};
use super::skybox;
use super::tables::{self, Chosen, FOLDER, LIGHTS, Tables};
use crate::asset::SavedTables;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Edit, Files};
use crate::formats::Content;
use crate::formats::wow::mpq::{self, MPQ};
use crate::params::{Value, Values};

/// `tables` with `values` for the light that is `chosen`.
pub fn edited(tables: &Tables, mut chosen: Chosen, values: &Values, report: &mut Report) -> Result<Tables> {
    let (mut edited, stored) = (tables.clone(), fields::read_all(tables, chosen.params)?);
    let given = FIELDS.iter().filter_map(|field| Some((field, values.get(&field.param.name)?)));
    let changes = Vec::from_iter(given.filter(|(field, value)| !stored[&field.param.name].same(value)));
    match tables.sharing(chosen) {
        Some(_) if values.get(OWN_COPY) == Some(&Value::Bool(true)) => {
            chosen.params = fields::copy_all(&mut edited, chosen.params)?;
            let mut light = tables.light(chosen.light)?.words();
            light[tables::field_of(chosen.weather)] = chosen.params;
            edited.lights.put(&light);
        }
        Some(others) if !changes.is_empty() => {
            let warning = Diagnostic::error(format!("{others}, so the change shows there too"));
            report
                .warn(warning.in_file(&tables.lights.path).help(format!("set {OWN_COPY}=true for a copy of its own")));
        }
        _ => {}
    }
    for (field, value) in changes {
        if let (SKYBOX, &Value::Int(id @ 1..)) = (&*field.param.name, value) {
            skybox::entry(tables, id)?;
        }
        field.write(&mut edited, chosen.params, value);
    }
    Ok(edited)
}

fn is_named_as_archive(path: &Path) -> bool {
    files::extension(path) == "mpq"
}

/// The folder or the archive in which the table at `path` is saved in place.
pub fn place_of(files: &Files, path: &Path) -> Result<PathBuf> {
    let holder = files::on_disk(path);
    if files::extension(path) == "orig" {
        Err(Diagnostic::error("a kept original is never overwritten").in_file(path))
    } else if path.is_file() {
        Ok(files::folder_of(path).into())
    } else if holder.is_file() && is_own_patch(files, &holder)? {
        Ok(holder)
    } else {
        let error = Diagnostic::error("the client's archives are never written").in_file(path);
        Err(error.help("name a folder or a new patch, such as -o Data/patch-L.MPQ"))
    }
}

/// Whether the archive was written here, and has gained no file since.
fn is_own_patch(files: &Files, path: &Path) -> Result<bool> {
    let Some(archive) = files.container(path)?.filter(|_| mpq::write::is_marked(path)) else { return Ok(false) };
    let is_table = |path: &PathBuf| path.file_name().is_some_and(tables::is_name);
    Ok(archive.unlisted() == 0 && files.walk(path).iter().all(is_table))
}

/// Prepares to write `edited` to `output`, or else to where the table at `given` lies.
pub fn prepare(
    files: &Files,
    given: &Path,
    [original, edited]: [&Tables; 2],
    output: Option<&Path>,
    report: &mut Report,
) -> Result<SavedTables> {
    let target = match output {
        None => place_of(files, given)?,
        Some(path) if path.file_name().is_some_and(tables::is_name) => files::folder_of(path).into(),
        Some(path) if files::extension(path) == "dbc" => {
            let error = Diagnostic::error("the tables keep their names, so name a folder or an .MPQ for them");
            return Err(error.in_file(path));
        }
        Some(path) => path.into(),
    };
    let sources = original.all().map(|(_, table)| table.path.clone()).collect();
    if is_named_as_archive(&target) && !target.is_dir() && !target.to_string_lossy().ends_with(std::path::is_separator)
    {
        let edit = patch(files, given, [original, edited], &target, report)?;
        return Ok(SavedTables { edits: vec![edit], sources, path: target.join(FOLDER).join(LIGHTS) });
    }
    if output.is_some() && is_named_as_archive(&target) {
        check_other_edits(files, given, [original, edited], &target)?;
    }
    // A patch that is a plain folder keeps them where the client looks.
    let below = files.resolve(&target, FOLDER);
    let folder = if below.is_dir() || is_named_as_archive(&target) { below } else { target };
    let place = |name: &str| Some(files.resolve(&folder, name)).filter(|it| it.is_file()).unwrap_or(folder.join(name));
    let mut edits = Vec::new();
    for ((name, old), (_, new)) in original.all().zip(edited.all()) {
        let is_in_place = output.is_none() && (old.path == given || files::folder_of(&old.path) == folder);
        let path = if is_in_place { old.path.clone() } else { place(name) };
        if output.is_some() || old.bytes() != new.bytes() || old.path == given && original.is_same(edited) {
            edits.push(files.edit(&old.path, old.bytes(), &path, Content::Of(&super::TABLE), new.bytes())?);
        }
    }
    Ok(SavedTables { edits, sources, path: if output.is_none() { given.into() } else { place(LIGHTS) } })
}

/// Fails if `target` is a patch of the client that `given` lies in, and holds tables that are none of `known`.
fn check_other_edits(files: &Files, given: &Path, known: [&Tables; 2], target: &Path) -> Result<()> {
    let given_in_full = std::path::absolute(given).unwrap_or_default();
    let source = files::identity(given_in_full.ancestors().find(|it| it.exists()).unwrap_or(given));
    // A locale's archives lie one folder below the others.
    let client = source.ancestors().find(|it| it.file_name().is_some_and(|name| name.eq_ignore_ascii_case("Data")));
    let client = client.unwrap_or(if source.is_file() { files::folder_of(&source) } else { &source });
    let held = |name: &str| Files::new(files.mounts()).read(&target.join(FOLDER).join(name)).ok();
    let differs = |tables: &Tables| tables.all().any(|(name, it)| held(name).is_some_and(|held| held != it.bytes()));
    if !given.is_file() && files::identity(target).starts_with(client) && known.into_iter().all(differs) {
        let error = Diagnostic::error("this patch has edits that the open tables lack, which would be lost");
        return Err(error.in_file(target).help(format!("edit {}", target.join(FOLDER).join(LIGHTS).display())));
    }
    Ok(())
}

fn patch(
    files: &Files,
    given: &Path,
    [read, tables]: [&Tables; 2],
    target: &Path,
    report: &mut Report,
) -> Result<Edit> {
    if target.metadata().is_ok_and(|file| file.len() > 0) && !is_own_patch(files, target)? {
        let error = Diagnostic::error("this is not a patch of light that Slicelight wrote, so it is never written");
        return Err(error.in_file(target).help("name a new patch, such as patch-L.MPQ"));
    }
    check_other_edits(files, given, [read, tables], target)?;
    let members = Vec::from_iter(tables.all().map(|(name, table)| (format!("{FOLDER}\\{name}"), table.bytes())));
    if let Some(problem) = mpq::why_not_loaded(files, target, &Vec::from_iter(members.iter().map(|(name, _)| &**name)))
    {
        report.warn(Diagnostic::error(problem).in_file(target));
    }
    let is_source = files::is_same_file(&files::on_disk(given), target);
    let (source, original) = if is_source { (target, files.peek(target)?) } else { (given, Vec::new()) };
    files.edit(source, &original, target, Content::Of(&MPQ), &mpq::write::archive(&members)?)
}
