//! File system notifications for a set of folders, where the system provides them.
//!
//! Notifications are unreliable: macOS allows a program about 20 folders by default, Linux has a limit for each user,
//! and network drives stay silent. Polling finds those changes a moment later.

use std::collections::BTreeSet;
use std::path::PathBuf;

use notify::{PathOp, RecommendedWatcher, Watcher};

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
        // All are watched again, since one may have been deleted and made anew. macOS starts over for each call.
        let stale = self.watched.difference(&folders).map(PathOp::unwatch);
        let mut changes = Vec::from_iter(stale.chain(folders.iter().map(PathOp::watch_non_recursive)));
        while let Err(failure) = watcher.update_paths(changes) {
            changes = failure.remaining;
            if failure.origin.is_none() || changes.is_empty() {
                break;
            }
        }
        self.watched = folders;
    }
}
