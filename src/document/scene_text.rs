//! Edits a scene file, and preserves its comments, layout, encoding and line endings.

use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item, Table, TableLike};

use crate::codecs::original::Original;
use crate::codecs::toml_file::{VERSION, literal};
use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files};
use crate::options::Setup;
use crate::params::Value;

pub struct SceneText {
    /// Where it will be saved.
    path: PathBuf,
    original: Original,
    document: DocumentMut,
}

impl SceneText {
    /// Starts from `bytes`, which are empty for a new file.
    pub fn new(path: &Path, bytes: &[u8]) -> Result<Self> {
        let original = Original::new(bytes);
        let mut document: DocumentMut = original
            .text()
            .parse()
            .map_err(|error: toml_edit::TomlError| Diagnostic::error(error.message()).in_file(path))?;
        document.entry("version").or_insert(toml_edit::value(i64::from(VERSION)));
        Ok(Self { path: path.into(), original, document })
    }

    /// `path` as this file refers to it.
    fn relative(&self, path: &Path) -> PathBuf {
        let target = files::place(path);
        let relative = pathdiff::diff_paths(&target, files::identity(files::folder_of(&self.path)));
        relative.map_or(target, |relative| relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into())
    }

    fn table(&mut self, name: &str) -> Result<&mut dyn TableLike> {
        let table = self.document.entry(name).or_insert_with(toml_edit::table).as_table_like_mut();
        table.ok_or_else(|| Diagnostic::error(format!("`{name}` is not a table")).in_file(&self.path))
    }

    /// Sets an entry of `[set]`.
    pub fn set_value(&mut self, name: &str, value: &Value) -> Result<()> {
        let value = literal(value).parse().map_err(Diagnostic::error)?;
        put_dotted(self.table("set")?, name, value);
        Ok(())
    }

    /// Sets an entry of `[textures]`.
    pub fn set_texture(&mut self, slot: &str, path: &Path) -> Result<()> {
        let path = self.relative(path).to_string_lossy().as_ref().into();
        put_dotted(self.table("textures")?, slot, path);
        Ok(())
    }

    /// Removes an entry of `[set]` or `[textures]`.
    pub fn remove(&mut self, table: &str, name: &str) {
        if let Some(table) = self.document.get_mut(table).and_then(Item::as_table_like_mut) {
            remove_dotted(table, name);
        }
    }

    /// What the text says now.
    pub fn setup(&self, files: &Files) -> Result<Setup> {
        Setup::parse(files, &self.path, &self.document.to_string())
    }

    /// Makes every key outside `[set]` and `[textures]` say what `wanted` does, touching only those that differ.
    pub fn set_setup(&mut self, files: &Files, wanted: &Setup) -> Result<()> {
        let as_toml = |mut setup: Setup| {
            setup.map_paths(|path| self.relative(path));
            toml::to_string(&setup).map_err(Diagnostic::error)?.parse::<DocumentMut>().map_err(Diagnostic::error)
        };
        let (old, new) = (as_toml(self.setup(files)?)?, as_toml(wanted.clone())?);
        merge(self.document.as_table_mut(), old.as_table(), new.as_table());
        Ok(())
    }

    /// The file's bytes.
    pub fn finish(&self) -> Vec<u8> {
        self.original.rewritten(&self.document.to_string())
    }
}

/// Replaces a value and keeps the comments around it.
fn put(table: &mut dyn TableLike, key: &str, mut value: toml_edit::Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => _ = table.insert(key, Item::Value(value.decorated(" ", ""))),
    }
}

/// Sets `name` where it stands, however its dots are spelt and in any letter case; a new one gets a dotted key.
fn put_dotted(table: &mut dyn TableLike, name: &str, value: toml_edit::Value) {
    let existing =
        |wanted: &str| table.iter().map(|(key, _)| key.to_owned()).find(|key| key.eq_ignore_ascii_case(wanted));
    let (Some((group, rest)), None) = (name.split_once('.'), existing(name)) else {
        let key = existing(name).unwrap_or_else(|| name.into());
        return put(table, &key, value);
    };
    let mut dotted = Table::new();
    dotted.set_dotted(true);
    let group = existing(group).unwrap_or_else(|| group.into());
    if let Some(inner) = table.entry(&group).or_insert(Item::Table(dotted)).as_table_like_mut() {
        put_dotted(inner, rest, value);
    }
}

fn remove_dotted(table: &mut dyn TableLike, name: &str) {
    if table.remove(name).is_none()
        && let Some((group, rest)) = name.split_once('.')
        && let Some(inner) = table.get_mut(group).and_then(Item::as_table_like_mut)
    {
        remove_dotted(inner, rest);
    }
}

/// Applies to `table` the changes from `old` to `new`.
fn merge(table: &mut dyn TableLike, old: &Table, new: &Table) {
    for (key, _) in old.iter().filter(|(key, _)| !new.contains_key(key)) {
        table.remove(key);
    }
    let spelt = |item: &Item| item.clone().into_value().map(|value| value.to_string()).ok();
    for (key, item) in new.iter().filter(|&(key, item)| old.get(key).and_then(spelt) != spelt(item)) {
        match item {
            Item::Value(value) => put(table, key, value.clone()),
            Item::Table(inner) => {
                // A path may stand for a table, as `track` does.
                if table.get(key).is_some_and(Item::is_str) {
                    table.remove(key);
                    merge(table, &Table::new(), &Table::from_iter([(key, item.clone())]));
                    continue;
                }
                let mut header = Table::new();
                header.set_implicit(true);
                if let Some(ours) = table.entry(key).or_insert(Item::Table(header)).as_table_like_mut() {
                    merge(ours, old.get(key).and_then(Item::as_table).unwrap_or(&Table::new()), inner);
                }
            }
            Item::ArrayOfTables(tables) => put(table, key, tables.clone().into_array().into()),
            Item::None => {}
        }
    }
}
