//! What the browser lists, sorted into kinds by the table of formats.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use crate::asset::{Format, Reader, Search};
use crate::editor::widgets::Icon;
use crate::files::{self, Files};
use crate::formats;

/// A search stops after this many entries.
pub const MAX_ENTRIES: usize = 1_000_000;
/// Among more folders than this, none is looked into for a track.
const MAX_PROBED: usize = 1000;

/// In the order of the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    Track,
    /// A game's car, which is listed with its tracks.
    Car,
    Folder,
    Container,
    Scene,
    Model,
    Bundle,
    Environment,
    Material,
    Image,
    Other,
}

impl Sort {
    /// By a file's name alone.
    pub fn of(path: &Path) -> Self {
        let extension = files::extension(path);
        let is_renamed = |format: &&Format| {
            matches!(format.reader, Reader::Environment(_)) && format.written_as.contains(&&*extension)
        };
        // Most JSON is some other program's.
        let renamed = || formats::all().find(is_renamed).filter(|_| !extension.is_empty());
        let format = formats::by_name(path).next().or_else(renamed).filter(|_| extension != "json");
        match format.map(|format| (format.reader, format.search)) {
            _ if format.is_some_and(|format| format.is_whole_scene) => Self::Scene,
            Some((Reader::Track(_), Search::ByName(_))) => Self::Track,
            Some((Reader::Container(_), _)) => Self::Container,
            Some((Reader::Scene, _)) => Self::Scene,
            Some((Reader::Model { .. }, _)) => Self::Model,
            Some((Reader::Bundle(_), _)) => Self::Bundle,
            Some((Reader::Environment(_) | Reader::Tables(_), _)) => Self::Environment,
            Some((Reader::Material(_), _)) => Self::Material,
            Some((Reader::Image, _)) => Self::Image,
            Some((Reader::Track(_) | Reader::Part(..), _)) | None => Self::Other,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Track => "Track",
            Self::Car => "Car",
            Self::Folder => "Folder",
            Self::Container => "Disc or archive",
            Self::Scene => "Scene",
            Self::Model => "Model",
            Self::Bundle => "Bundle",
            Self::Environment => "Environment",
            Self::Material => "Material",
            Self::Image => "Image",
            Self::Other => "File",
        }
    }

    pub fn icon(self) -> Icon {
        match self {
            Self::Folder | Self::Track => Icon::Folder,
            Self::Container => Icon::Disc,
            Self::Model | Self::Car | Self::Bundle => Icon::Cube,
            Self::Environment => Icon::Light,
            Self::Material => Icon::Ball,
            Self::Scene | Self::Image | Self::Other => Icon::File,
        }
    }

    /// Whether the browser goes into it, in place of opening it.
    pub fn is_place(self) -> bool {
        matches!(self, Self::Folder | Self::Container)
    }
}

#[derive(Clone)]
pub struct Entry {
    pub path: PathBuf,
    pub title: String,
    /// Where it lies below the folder that is listed; empty if directly in it.
    pub within: String,
    pub sort: Sort,
    /// `within` and `title`, in lower case.
    pub searched: String,
}

impl Entry {
    fn new(root: &Path, path: PathBuf, sort: Sort) -> Self {
        let title = path.file_name().unwrap_or_default().display().to_string();
        let within = files::folder_of(&path).strip_prefix(root).map(|it| it.display().to_string()).unwrap_or_default();
        Self { searched: format!("{within}/{title}").to_lowercase().replace('\\', "/"), path, title, within, sort }
    }
}

fn children(files: &Files, root: &Path, folder: &Path) -> Vec<Entry> {
    let names = files.list(folder).into_iter().filter(|name| !files::is_hidden(name));
    let entry = |path: PathBuf| {
        let sort = if files.is_folder(&path) { Sort::Folder } else { Sort::of(&path) };
        Entry::new(root, path, sort)
    };
    names.map(|name| entry(folder.join(name))).collect()
}

/// What lies in `folder`, after the tracks and cars if it is a game's; and whether it is.
pub fn list(files: &Files, folder: &Path) -> crate::diag::Result<(Vec<Entry>, bool)> {
    files.container(folder)?;
    let mut entries = children(files, folder, folder);
    let folders = Vec::from_iter(entries.iter_mut().filter(|entry| entry.sort == Sort::Folder));
    if folders.len() <= MAX_PROBED {
        let tracks = folders.into_iter().filter(|entry| formats::track_in(files, &entry.path).is_some());
        tracks.for_each(|entry| entry.sort = Sort::Track);
    }
    let game = formats::find_game(files, folder);
    for (items, sort) in game.iter().flat_map(|game| [(&game.tracks, Sort::Track), (&game.cars, Sort::Car)]) {
        let openable = |path: &PathBuf| match sort == Sort::Track && formats::track_in(files, path).is_none() {
            true => Sort::Folder,
            false => sort,
        };
        entries.extend(items.iter().map(|item| Entry {
            title: item.name.clone(),
            within: String::new(),
            ..Entry::new(folder, item.path.clone(), openable(&item.path))
        }));
    }
    entries.sort_by_cached_key(|entry| (entry.sort, entry.title.to_lowercase()));
    Ok((entries, game.is_some()))
}

/// Hands `take` all that lies below `root`, the nearest first, for as long as it returns true. A track stands for its
/// folder, and links to folders are not followed.
pub fn walk(files: &Files, root: &Path, mut take: impl FnMut(Vec<Entry>) -> bool) {
    let (mut folders, mut count) = (VecDeque::from([root.to_owned()]), 0);
    while let Some(folder) = folders.pop_front() {
        let mut entries = children(files, root, &folder);
        entries.truncate(MAX_ENTRIES - count);
        for entry in &mut entries {
            match entry.sort {
                Sort::Folder if !entry.path.is_symlink() => folders.push_back(entry.path.clone()),
                Sort::Track if folder != root => *entry = Entry::new(root, folder.clone(), Sort::Track),
                _ => {}
            }
        }
        count += entries.len();
        if !take(entries) || count == MAX_ENTRIES {
            return;
        }
    }
}
