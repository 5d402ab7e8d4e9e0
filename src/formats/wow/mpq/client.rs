//! A client's folder as one mount: its archives and patches, laid over each other in the game's order.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diag::Diagnostic;
use crate::files::{self, EntryKind, Files, Mount, Opened};

/// From the lowest. `LL` is the locale, and `?` one character. Those before `common` are client 1.12's.
#[rustfmt::skip]
const ORDER: [&str; 27] = [
    "base", "dbc", "fonts", "interface", "misc", "model", "sound", "speech", "terrain", "texture", "wmo",
    "common", "common-2", "expansion", "lichking",
    "LL/base-LL", "LL/locale-LL", "LL/speech-LL", "LL/expansion-locale-LL", "LL/expansion-speech-LL",
    "LL/lichking-locale-LL", "LL/lichking-speech-LL",
    "LL/patch-LL", "patch", "LL/patch-LL-?", "patch-?", "alternate",
];
/// A folder that is not called `Data` is known by one of these.
const TELLING: [&str; 4] = ["common.MPQ", "common.mpq", "patch.MPQ", "patch.mpq"];

fn is_data(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("data"))
        || TELLING.iter().any(|name| folder.join(name).exists())
}

/// `root` is a client's folder, or the `Data` folder in it.
pub fn open(root: &Path, files: &Files) -> Opened {
    let below = ["Data", "data", "DATA"].map(|name| root.join(name)).into_iter().filter(|data| data.is_dir());
    let Some((data, locale, paths)) = below.chain(is_data(root).then(|| root.to_owned())).find_map(|data| {
        let locale = locale(&data);
        let paths = in_order(&data, locale.as_deref());
        (!paths.is_empty()).then_some((data, locale, paths))
    }) else {
        return Ok(None);
    };
    let mut layers = Vec::new();
    for path in paths.into_iter().rev() {
        let layer = match path.is_dir() {
            true => Arc::new(Loose { root: path.clone(), disk: Files::default() }),
            false => path.exists().then(|| files.container(&path)).transpose()?.flatten().ok_or_else(|| {
                Diagnostic::error("the client would load this as an archive, but it has no such header").in_file(&path)
            })?,
        };
        layers.push((path, layer));
    }
    let folders = locale.map(|locale| data.join(locale)).into_iter().chain([data]).collect();
    Ok(Some(Arc::new(Client { layers, folders })))
}

/// Straight from the disk: [`Files`] would ask whether the folder is a client's.
fn names_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    sorted(entries.filter_map(|entry| entry.file_name().into_string().ok()))
}

fn sorted(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut names = Vec::from_iter(names);
    names.sort_by_cached_key(|name| (name.to_ascii_uppercase(), name.clone()));
    names
}

/// The folder of the locale that the client's settings name; or else the first that has archives.
fn locale(data: &Path) -> Option<String> {
    let has_archives = |name: &String| {
        let is_its = |path: &PathBuf| files::folder_of(path).ends_with(name);
        name.len() == 4 && data.join(name).is_dir() && in_order(data, Some(name)).iter().any(is_its)
    };
    let all: Vec<_> = names_in(data).into_iter().filter(has_archives).collect();
    let chosen = (all.len() > 1).then(|| {
        let disk = Files::default();
        let settings = disk.read_text(&disk.find(data, "../WTF/Config.wtf").ok()?).ok()?.to_lowercase();
        let name = settings.lines().find_map(|line| line.trim().strip_prefix("set locale "))?.trim_matches(['"', ' ']);
        all.iter().find(|own| own.eq_ignore_ascii_case(name))
    });
    chosen.flatten().or(all.first()).cloned()
}

/// Why the client would not take the files `names` from a patch at `target`. `None` too if that is in no client's folder.
pub fn why_not_loaded(files: &Files, target: &Path, names: &[&str]) -> Option<String> {
    let target = files::identity(target);
    let data =
        target.ancestors().skip(1).take(2).find(|folder| is_data(folder) && !in_order(folder, None).is_empty())?;
    let all = in_order_with(data, locale(data).as_deref(), Some(&target));
    let Some(place) = all.iter().position(|path| *path == target) else {
        return Some("the client loads no archive of this name; it takes one such as patch-L.MPQ".into());
    };
    let holds = |later: &&PathBuf| names.iter().any(|name| files.probe().find(later, name).is_ok());
    let later = all[place + 1..].iter().rfind(holds)?;
    Some(format!("the client loads {} later, and takes its files in place of these", later.display()))
}

/// The archives that the client loads, from the lowest.
fn in_order(data: &Path, locale: Option<&str>) -> Vec<PathBuf> {
    in_order_with(data, locale, None)
}

/// The same, as if there were also a file at `added`.
fn in_order_with(data: &Path, locale: Option<&str>, added: Option<&Path>) -> Vec<PathBuf> {
    let listed = |folder: PathBuf| {
        let added = added.filter(|path| path.parent() == Some(&folder) && !path.exists());
        let names =
            names_in(&folder).into_iter().chain(added.and_then(|path| Some(path.file_name()?.to_str()?.into())));
        (folder, sorted(names))
    };
    let (common, local) = (listed(data.into()), locale.map(|locale| listed(data.join(locale))).unwrap_or_default());
    let mut paths = Vec::new();
    for pattern in ORDER {
        let ((folder, names), pattern) = pattern.strip_prefix("LL/").map_or((&common, pattern), |rest| (&local, rest));
        let pattern = pattern.replace("LL", locale.unwrap_or_default()) + ".mpq";
        let fits = |name: &&String| {
            name.len() == pattern.len()
                && name.bytes().zip(pattern.bytes()).all(|(own, it)| it == b'?' || own.eq_ignore_ascii_case(&it))
        };
        paths.extend(names.iter().filter(fits).map(|name| folder.join(name)));
    }
    paths
}

#[derive(Debug)]
struct Client {
    /// From the highest.
    layers: Vec<(PathBuf, Arc<dyn Mount>)>,
    /// Where another may appear.
    folders: Vec<PathBuf>,
}

impl Client {
    /// The highest layer that has the file, unless a higher one deletes it.
    fn holder(&self, path: &Path) -> Option<&dyn Mount> {
        let mut layers = self.layers.iter().map(|(_, layer)| &**layer).take_while(|layer| !layer.deletes(path));
        layers.find(|layer| layer.kind(path) == Some(EntryKind::File))
    }
}

impl Mount for Client {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.holder(path).ok_or_else(|| io::Error::other("it is a folder"))?.read(path)
    }

    fn kind(&self, path: &Path) -> Option<EntryKind> {
        let is_folder = || self.layers.iter().any(|(_, layer)| layer.kind(path) == Some(EntryKind::Folder));
        self.holder(path).map(|_| EntryKind::File).or_else(|| is_folder().then_some(EntryKind::Folder))
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        let names = self.layers.iter().flat_map(|(_, layer)| layer.list(folder));
        // The lowest layer's spelling comes last, and stays.
        let once: BTreeMap<_, _> = names.map(|name| (name.to_ascii_uppercase(), name)).collect();
        once.into_values().filter(|name| self.kind(&folder.join(name)).is_some()).collect()
    }

    fn spelling(&self, path: &Path) -> PathBuf {
        let mut spelt = PathBuf::new();
        for part in path {
            let whole = spelt.join(part);
            let lowest = self.layers.iter().rev().find(|(_, layer)| layer.kind(&whole).is_some());
            let stored = lowest.map(|(_, layer)| layer.spelling(&whole)).unwrap_or_default();
            spelt.push(stored.file_name().unwrap_or(part));
        }
        spelt
    }

    fn noun(&self) -> &'static str {
        "client"
    }

    fn summary(&self) -> Option<String> {
        Some(format!("World of Warcraft, {} archives", self.layers.len()))
    }

    fn unlisted(&self) -> usize {
        self.layers.iter().map(|(_, layer)| layer.unlisted()).sum()
    }

    fn parts(&self) -> Vec<PathBuf> {
        self.layers.iter().rev().map(|(path, _)| path.clone()).collect()
    }

    fn watched(&self, path: &Path) -> Vec<PathBuf> {
        let loose = self.layers.iter().flat_map(|(_, layer)| layer.watched(path));
        loose.chain(self.parts()).chain(self.folders.iter().cloned()).collect()
    }
}

/// A plain folder with an archive's name, as modders use while they work.
#[derive(Debug)]
struct Loose {
    root: PathBuf,
    disk: Files,
}

impl Loose {
    /// `None` for a path that leads out of it.
    fn on_disk(&self, path: &Path) -> Option<PathBuf> {
        let is_below = path.iter().all(|part| part != OsStr::new("..")) && path.is_relative();
        is_below.then(|| self.disk.resolve(&self.root, &path.to_string_lossy()))
    }
}

impl Mount for Loose {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.disk.peek(&self.on_disk(path).ok_or(io::ErrorKind::NotFound)?).map_err(io::Error::other)
    }

    fn kind(&self, path: &Path) -> Option<EntryKind> {
        self.disk.kind(&self.on_disk(path)?)
    }

    /// A link to a folder could lead round for ever.
    fn list(&self, folder: &Path) -> Vec<OsString> {
        let Some(folder) = self.on_disk(folder) else { return Vec::new() };
        let is_linked = |name: &OsString| folder.join(name).is_symlink() && folder.join(name).is_dir();
        self.disk.list(&folder).into_iter().filter(|name| !is_linked(name)).collect()
    }

    fn spelling(&self, path: &Path) -> PathBuf {
        self.on_disk(path).and_then(|whole| Some(whole.strip_prefix(&self.root).ok()?.into())).unwrap_or(path.into())
    }

    fn watched(&self, path: &Path) -> Vec<PathBuf> {
        self.on_disk(path).into_iter().collect()
    }
}
