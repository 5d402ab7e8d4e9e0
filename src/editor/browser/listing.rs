//! A folder's entries and all those below it, read on other threads and narrowed by a search.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use super::entry::{self, Entry, Sort};
use crate::capture::Progress;
use crate::diag::Diagnostic;
use crate::editor::job::Job;
use crate::files::{Files, Mounts};

/// What is looked for.
#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    /// In lower case. An entry's path must have each.
    pub words: Vec<String>,
    pub sort: Option<Sort>,
    /// Whether the folders below are searched too.
    pub is_deep: bool,
    pub shows_others: bool,
}

impl Filter {
    fn takes(&self, entry: &Entry) -> bool {
        let is_of_sort = match self.sort {
            Some(sort) => entry.sort == sort || !self.is_deep && (entry.sort.is_place() || entry.sort == Sort::Track),
            None => entry.sort != Sort::Other || self.shows_others,
        };
        is_of_sort && self.words.iter().all(|word| entry.searched.contains(word))
    }

    /// Whether the last word is the entry's whole name, with or without its extension.
    fn names(&self, entry: &Entry) -> bool {
        let name = entry.searched.rsplit('/').next().unwrap_or_default();
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        self.words.last().is_some_and(|word| word == name || word == stem)
    }
}

pub struct Listing {
    pub folder: PathBuf,
    /// Why it cannot be listed.
    pub problem: Option<Diagnostic>,
    pub is_game: bool,
    mounts: Mounts,
    near: Vec<Entry>,
    lister: Option<Job<(Vec<Entry>, bool)>>,
    deep: Vec<Entry>,
    /// From the first search on.
    found: Option<Receiver<Vec<Entry>>>,
    walker: Option<Job<()>>,
    filter: Filter,
    /// The indices of the entries that the filter names, and of the others that it takes; and how many it has seen.
    matches: [Vec<usize>; 2],
    seen: usize,
}

impl Listing {
    pub fn new(mounts: &Mounts, folder: &Path) -> Self {
        let (files, listed) = (Files::new(mounts), folder.to_owned());
        Self {
            folder: folder.into(),
            problem: None,
            is_game: false,
            mounts: mounts.clone(),
            near: Vec::new(),
            lister: Some(Job::start(move |_| entry::list(&files, &listed))),
            deep: Vec::new(),
            found: None,
            walker: None,
            filter: Filter::default(),
            matches: Default::default(),
            seen: 0,
        }
    }

    /// Takes what has been read, and applies `filter`. New work gets `patience` to end.
    pub fn update(&mut self, filter: Filter, mut patience: Duration) {
        if let Some(outcome) = self.lister.as_ref().and_then(|lister| lister.finish(patience)) {
            (self.near, self.is_game) = outcome.map_err(|error| self.problem = Some(error)).unwrap_or_default();
            self.lister = None;
        }
        if filter.is_deep && self.found.is_none() {
            let ((sender, found), files, root) = (mpsc::channel(), Files::new(&self.mounts), self.folder.clone());
            self.found = Some(found);
            self.walker = Some(Job::start(move |meter| {
                entry::walk(&files, &root, |entries| sender.send(entries).is_ok() && !meter.stopped());
                Ok(())
            }));
        } else {
            patience = Duration::ZERO;
        }
        self.walker.take_if(|walker| walker.finish(patience).is_some());
        self.deep.extend(self.found.iter().flat_map(Receiver::try_iter).flatten());
        if filter != self.filter {
            (self.filter, self.matches, self.seen) = (filter, Default::default(), 0);
        }
        let entries = if self.filter.is_deep { &self.deep } else { &self.near };
        for (index, entry) in entries.iter().enumerate().skip(self.seen).filter(|(_, it)| self.filter.takes(it)) {
            self.matches[usize::from(!self.filter.names(entry))].push(index);
        }
        self.seen = entries.len();
    }

    pub fn is_reading(&self) -> bool {
        if self.filter.is_deep { self.walker.is_some() } else { self.lister.is_some() }
    }

    pub fn is_cut_short(&self) -> bool {
        self.filter.is_deep && self.deep.len() == entry::MAX_ENTRIES
    }

    pub fn count(&self) -> usize {
        self.matches.iter().map(Vec::len).sum()
    }

    pub fn get(&self, index: usize) -> Option<&Entry> {
        let [named, others] = &self.matches;
        if self.filter.is_deep { &self.deep } else { &self.near }.get(*named.iter().chain(others).nth(index)?)
    }
}
