//! File system notifications for a set of folders, where the system provides them.
//!
//! Notifications are unreliable: macOS allows a program about 20 folders by default, Linux has a limit for each user,
//! and network drives stay silent. Polling finds those changes a moment later.

use std::collections::BTreeSet;
use std::path::PathBuf;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

pub struct Folders {
    watcher: Option<RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
}

impl Folders {
    /// `touched` is given the paths that may have changed, on another thread. With none, anything may have.
    pub fn new(touched: impl Fn(Vec<PathBuf>) + Send + 'static) -> Self {
        let hear = move |event: notify::Result<notify::Event>| match event {
            // Our own reads are events too.
            Ok(event) if event.kind.is_access() => {}
            Ok(event) if !event.need_rescan() => touched(event.paths),
            _ => touched(Vec::new()),
        };
        Self { watcher: notify::recommended_watcher(hear).ok(), watched: BTreeSet::new() }
    }

    /// Replaces the set of watched folders. Changes during the call may be missed.
    pub fn watch(&mut self, folders: BTreeSet<PathBuf>) {
        let Some(watcher) = &mut self.watcher else { return };
        for folder in self.watched.difference(&folders) {
            _ = watcher.unwatch(folder);
        }
        // Watching again costs little, and a folder may have been deleted and made anew.
        for folder in &folders {
            _ = watcher.watch(folder, RecursiveMode::NonRecursive);
        }
        self.watched = folders;
    }
}
