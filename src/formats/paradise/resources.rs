//! Files that are given together, and so resolve each other's imports.

use crate::asset::InputFile;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::file::texture::WIDE;
use super::file::{Archive, Constant, Entry, Import, Material, Shader, Type, keyframe, short_name};
use crate::diag::{Diagnostic, Report, Result};

/// Warnings past this many are only counted.
const MAX_WARNINGS: usize = 200;
/// What one file's constants, samplers and names may take in memory. Many may point to the same few bytes.
const MAX_DECODED: usize = 64 << 20;
/// Parameter group names that a resource's label must not collide with.
const RESERVED: [&str; 12] =
    ["fog", "light", "tunnel", "sun", "corona", "bloom", "weather", "max", "sky", "fill", "clouds", "material"];

/// A resource, by its archive index and entry index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub file: usize,
    pub entry: usize,
}

/// A resource that has values.
pub struct Owned<T> {
    pub key: Key,
    /// The first part of its parameters' names. No two are alike.
    pub label: String,
    pub content: T,
}

#[derive(Default)]
pub struct Resources<'a> {
    pub archives: Vec<Archive<'a>>,
    pub shaders: Vec<Owned<Shader>>,
    pub materials: Vec<Owned<Material>>,
    pub keyframes: Vec<Owned<Vec<Constant>>>,
    by_id: HashMap<(usize, u64), usize>,
    imports: HashMap<Key, Vec<Import>>,
}

impl<'a> Resources<'a> {
    /// Reads every import, technique, material and keyframe, but no pixels or vertices.
    pub fn open(inputs: impl IntoIterator<Item = &'a InputFile>, report: &mut Report) -> Result<Self> {
        let (mut all, mut labels) = (Self::default(), RESERVED.map(str::to_owned).into());
        for (file, input) in inputs.into_iter().enumerate() {
            let archive = Archive::open(&input.path, &input.bytes, report)?;
            let (mut decoded, mut warnings) = (0, 0);
            for (index, entry) in archive.entries.iter().enumerate() {
                let mut entry_report = Report::default();
                decoded += all.add(&archive, Key { file, entry: index }, &mut labels, &mut entry_report)?;
                if decoded > MAX_DECODED {
                    let message = format!("the file's constants and names pass the limit of {} MiB", MAX_DECODED >> 20);
                    return Err(archive.error(entry, message));
                }
                let room = MAX_WARNINGS.saturating_sub(warnings);
                warnings += entry_report.warnings.len();
                for warning in entry_report.warnings.into_iter().take(room) {
                    report.warn(warning);
                }
            }
            if let Some(more @ 1..) = warnings.checked_sub(MAX_WARNINGS) {
                report.warn(Diagnostic::error(format!("{more} more warnings are left out")).in_file(&input.path));
            }
            all.archives.push(archive);
        }
        // A shader knows the names behind its materials' hashes.
        let tables = all.shaders.iter().flat_map(|shader| &shader.content.hash_table);
        let names: HashMap<_, _> = tables.map(|(hash, name)| (*hash, name)).collect();
        for constant in all.materials.iter_mut().flat_map(|material| &mut material.content.constants) {
            if let Some(name) = names.get(&constant.hash) {
                constant.name.clone_from(name);
            }
        }
        Ok(all)
    }

    /// Returns the bytes that it has decoded.
    fn add(&mut self, archive: &Archive, key: Key, labels: &mut HashSet<String>, report: &mut Report) -> Result<usize> {
        let (entry, platform) = (&archive.entries[key.entry], archive.platform);
        self.by_id.entry((key.file, entry.id)).or_insert(key.entry);
        self.imports.insert(key, archive.imports(entry, report)?);
        let mut label = |stored_name: Option<&str>| {
            let stem = archive.flags.is_none().then(|| archive.file.path.to_string_lossy());
            let names =
                [stored_name, archive.debug_name(entry.id), stem.as_deref()].into_iter().flatten().map(short_name);
            let id = format!("{:08X}", entry.id);
            let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or(id.clone());
            let choices = [name.clone(), format!("{name}_{id}"), format!("{name}_{}_{}", key.file, key.entry)];
            choices.into_iter().find(|label| labels.insert(label.to_lowercase())).unwrap_or(name)
        };
        let decoded = match entry.ty {
            Type::SHADER => {
                archive.parse(entry, 0, report, |block, report| Shader::read(block, platform, report))?.map(|content| {
                    let size = content.size();
                    self.shaders.push(Owned { key, label: label(Some(&content.name)), content });
                    size
                })
            }
            Type::MATERIAL => archive
                .parse(entry, 0, report, |block, report| Material::read(block, platform, report))?
                .map(|content| {
                    let size = Constant::size_of(&content.constants);
                    self.materials.push(Owned { key, label: label(None), content });
                    size
                }),
            Type::KEYFRAME => {
                let content = archive.parse(entry, 0, report, keyframe::read)?;
                let size = Constant::size_of(&content);
                self.keyframes.push(Owned { key, label: label(None), content });
                Some(size)
            }
            _ => Some(0),
        };
        match decoded {
            None if archive.flags.is_none() => return Err(archive.error(entry, WIDE)),
            None => report.warn(archive.error(entry, WIDE)),
            Some(_) => {}
        }
        Ok(decoded.unwrap_or(0))
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> {
        let of = |(file, archive): (usize, &Archive)| (0..archive.entries.len()).map(move |entry| Key { file, entry });
        self.archives.iter().enumerate().flat_map(of)
    }

    pub fn get(&self, key: Key) -> (&Archive<'a>, &Entry) {
        (&self.archives[key.file], &self.archives[key.file].entries[key.entry])
    }

    pub fn path(&self, key: Key) -> &'a Path {
        self.archives[key.file].file.path
    }

    pub fn imports(&self, key: Key) -> &[Import] {
        &self.imports[&key]
    }

    /// Resolves `id` for a resource of `file`, looking in that file first.
    pub fn resolve(&self, file: usize, id: u64) -> Option<Key> {
        let mut files = [file].into_iter().chain(0..self.archives.len());
        files.find_map(|file| Some(Key { file, entry: *self.by_id.get(&(file, id))? }))
    }

    /// The id that a resource imports at `offset`.
    pub fn id_at(&self, key: Key, offset: usize) -> Option<u64> {
        self.imports(key).iter().find(|import| import.offset == offset).map(|import| import.id)
    }

    /// The resource that another imports at `offset`, if it is loaded and of type `ty`.
    pub fn imported(&self, key: Key, offset: usize, ty: Type) -> Option<Key> {
        self.resolve(key.file, self.id_at(key, offset)?).filter(|&found| self.get(found).1.ty == ty)
    }

    pub fn debug_name(&self, id: u64) -> Option<&str> {
        self.archives.iter().find_map(|archive| archive.debug_name(id))
    }

    /// Reports each import that none of the files holds, once. A loose technique never comes with its programs.
    pub fn check_imports(&self, report: &mut Report) -> Result<()> {
        let mut seen = HashSet::new();
        for key in self.keys() {
            let (archive, entry) = self.get(key);
            if archive.flags.is_none() && entry.ty != Type::MATERIAL {
                continue;
            }
            for import in self.imports(key) {
                if self.resolve(key.file, import.id).is_none() && seen.insert(import.id) && seen.len() <= MAX_WARNINGS {
                    let ty = archive.debug_type(import.id).unwrap_or("resource");
                    let name =
                        self.debug_name(import.id).map(|name| format!(" ({})", short_name(name))).unwrap_or_default();
                    let (id, importer) = (import.id, archive.title(entry));
                    let message =
                        format!("missing import: {ty} {id:08X}{name}, for {importer}, is in none of the files");
                    report
                        .missing(archive.file.error(entry.offset, message).help("give the bundle that holds it too"))?;
                }
            }
        }
        if let Some(more @ 1..) = seen.len().checked_sub(MAX_WARNINGS) {
            report.warn(Diagnostic::error(format!("{more} more imports are missing")).help("`inspect` lists them all"));
        }
        Ok(())
    }

    /// Whether a user means this resource by `name`: its label, its debug name or its id, in any case.
    pub(super) fn is_called<T>(&self, owned: &Owned<T>, name: &str) -> bool {
        let (archive, entry) = self.get(owned.key);
        let plain = |name: &str| name.replace('\\', "/").to_lowercase();
        let is_id = u64::from_str_radix(name.to_lowercase().trim_start_matches("0x"), 16) == Ok(entry.id);
        owned.label.eq_ignore_ascii_case(name)
            || archive.debug_name(entry.id).is_some_and(|debug| plain(debug) == plain(name))
            || is_id && name.len() >= 6
    }

    /// The keyframe called `name`, or else the nearest to one in the afternoon: their names end in their times.
    pub fn find_keyframe(&self, name: Option<&str>) -> Result<Option<&Owned<Vec<Constant>>>> {
        let time = |label: &str| label.rsplit('_').next()?.parse::<u32>().ok();
        let Some(name) = name else {
            let distance = |label| time(label).map_or(u32::MAX, |time| time.abs_diff(1300));
            return Ok(self.keyframes.iter().min_by_key(|keyframe| distance(&keyframe.label)));
        };
        let found = self.keyframes.iter().find(|keyframe| self.is_called(keyframe, name)).or_else(|| {
            let wanted = name.replace(':', "").parse().ok()?;
            self.keyframes.iter().find(|keyframe| time(&keyframe.label) == Some(wanted))
        });
        let labels = self.keyframes.iter().map(|keyframe| &keyframe.label);
        found.map(Some).ok_or_else(|| Diagnostic::unknown("keyframe", name, labels))
    }
}
