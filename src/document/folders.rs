//! Hears of changes in a set of folders.
//!
//! A system can refuse to watch one: macOS allows a program about 20 by default, Linux has a limit for each user, and
//! not every network drive tells of changes. Those folders are polled.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use notify::{PollWatcher, RecursiveMode, Watcher};

const POLL_EVERY: Duration = Duration::from_millis(250);

pub struct Folders {
    /// In order of preference.
    watchers: Vec<Box<dyn Watcher + Send>>,
    watched: BTreeSet<PathBuf>,
}

impl Folders {
    /// `touched` is given the paths that may have changed, on another thread. With none, anything may have.
    pub fn new(touched: impl Fn(Vec<PathBuf>) + Clone + Send + 'static) -> notify::Result<Self> {
        let hear = move |event: notify::Result<notify::Event>| match event {
            // Our own reads are events too.
            Ok(event) if event.kind.is_access() => {}
            Ok(event) if !event.need_rescan() => touched(event.paths),
            _ => touched(Vec::new()),
        };
        let mut watchers: Vec<Box<dyn Watcher + Send>> = Vec::new();
        if let Ok(system) = notify::recommended_watcher(hear.clone()) {
            watchers.push(Box::new(system));
        }
        // A folder that is gone or closed to us is an error on every poll, and no news.
        let polled = move |event: notify::Result<_>| event.into_iter().for_each(|event| hear(Ok(event)));
        watchers.push(Box::new(PollWatcher::new(polled, notify::Config::default().with_poll_interval(POLL_EVERY))?));
        Ok(Self { watchers, watched: BTreeSet::new() })
    }

    /// Watches these folders and no others. What changes during the call may go unheard.
    pub fn watch(&mut self, folders: BTreeSet<PathBuf>) {
        for folder in self.watched.difference(&folders) {
            self.watchers.iter_mut().for_each(|watcher| _ = watcher.unwatch(folder));
        }
        // Watching again costs little, and a folder may have been deleted and made anew.
        let mut watch = |folder: &Path| {
            self.watchers.iter_mut().any(|watcher| watcher.watch(folder, RecursiveMode::NonRecursive).is_ok())
        };
        folders.iter().for_each(|folder| _ = watch(folder));
        self.watched = folders;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Full;

    impl Watcher for Full {
        fn new<F>(_: F, _: notify::Config) -> notify::Result<Self> {
            Ok(Self)
        }

        fn watch(&mut self, _: &Path, _: RecursiveMode) -> notify::Result<()> {
            Err(notify::Error::new(notify::ErrorKind::MaxFilesWatch))
        }

        fn unwatch(&mut self, _: &Path) -> notify::Result<()> {
            Ok(())
        }

        fn kind() -> notify::WatcherKind {
            notify::WatcherKind::NullWatcher
        }
    }

    #[test]
    fn a_folder_that_the_system_refuses_is_still_heard() -> Result<(), Box<dyn std::error::Error>> {
        let (folder, (sender, heard)) = (tempfile::tempdir()?, std::sync::mpsc::channel());
        let mut folders = Folders::new(move |paths| _ = sender.send(paths))?;
        folders.watchers[0] = Box::new(Full);
        folders.watch([folder.path().into()].into());
        std::fs::write(folder.path().join("new"), "")?;
        while !heard.recv_timeout(Duration::from_secs(60))?.iter().any(|path| path.ends_with("new")) {}
        Ok(())
    }
}
