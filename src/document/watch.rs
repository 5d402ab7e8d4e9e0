//! Reloads a session's files on another thread whenever one of them changes.
//!
//! Editors save by overwriting, by renaming and by deleting, so the folders are watched, not the files. An event
//! only prompts a look: content decides whether anything changed.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::Session;
use super::folders::Folders;
use super::session::{Loaded, Request};
use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files, Log};

/// A save is several events. It is taken as over after this long without one, or at the latest after the second.
const QUIET: Duration = Duration::from_millis(4);
const PATIENCE: Duration = Duration::from_millis(40);
/// A file that is broken may only be half written, so it gets this long to change again before that is reported.
const GRACE: Duration = Duration::from_millis(60);

enum Message {
    Follow(u64, Box<Request>, Log),
    Touched(Vec<PathBuf>),
    Stop,
}

pub struct Watcher {
    messages: Sender<Message>,
    loads: Receiver<(u64, Loaded)>,
    following: Option<u64>,
}

impl Watcher {
    /// `wake` is called, on another thread, when [`Self::update`] has something to do.
    pub fn new(wake: impl Fn() + Send + 'static) -> Result<Self> {
        let ((messages, inbox), (outbox, loads)) = (mpsc::channel(), mpsc::channel());
        let events = messages.clone();
        let folders = Folders::new(move |paths| _ = events.send(Message::Touched(paths))).map_err(|error| {
            Diagnostic::error(format!("files cannot be watched: {error}")).help("press F5 to reload them")
        })?;
        let worker = Worker { folders, names: BTreeSet::new(), job: None };
        std::thread::spawn(move || {
            worker.run(&inbox, |generation, loaded| _ = outbox.send((generation, loaded)).map(|()| wake()))
        });
        Ok(Self { messages, loads, following: None })
    }

    /// Hands `session` what has been reloaded, and follows what it has opened. Returns whether it changed.
    pub fn update(&mut self, session: &mut Session) -> bool {
        let (generation, log) = session.watched();
        if self.following.replace(generation) != Some(generation) {
            _ = self.messages.send(Message::Follow(generation, session.request().into(), log.clone()));
        }
        let current = self.loads.try_iter().filter(|(made_for, _)| *made_for == generation);
        current.map(|(_, loaded)| session.accept(loaded)).count() > 0
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.messages.send(Message::Stop);
    }
}

struct Worker {
    folders: Folders,
    /// In lower case, the names of the files and of all the folders above them.
    names: BTreeSet<String>,
    job: Option<(u64, Box<Request>, Log)>,
}

impl Worker {
    fn run(mut self, inbox: &Receiver<Message>, deliver: impl Fn(u64, Loaded)) {
        // When a look was first called for, and a failure that is not reported yet.
        let (mut due, mut failure): (Option<Instant>, Option<(u64, Loaded)>) = (None, None);
        loop {
            let wait = if due.is_some() {
                QUIET
            } else if failure.is_some() {
                GRACE
            } else {
                Duration::MAX
            };
            let overdue = due.is_some_and(|since| since.elapsed() > PATIENCE);
            match if overdue { None } else { inbox.recv_timeout(wait).ok() } {
                Some(Message::Stop) => return,
                Some(Message::Follow(generation, request, log)) => {
                    self.job = Some((generation, request, log));
                    due.get_or_insert_with(Instant::now);
                }
                Some(Message::Touched(paths)) => {
                    let is_ours = |path: &PathBuf| {
                        self.names.contains(&path.file_name().unwrap_or_default().to_string_lossy().to_lowercase())
                    };
                    if paths.is_empty() || paths.iter().any(is_ours) {
                        due.get_or_insert_with(Instant::now);
                    }
                }
                // A failure gets a last look: on Windows a file cannot be read while it is saved, and no event need
                // tell that it is free again.
                None => {
                    let grace_is_over = due.take().is_none();
                    if let Some((generation, loaded)) = self.look() {
                        failure = None;
                        if loaded.documents.is_ok() {
                            deliver(generation, loaded)
                        } else {
                            failure = Some((generation, loaded))
                        }
                        // The load may have read files in folders that were not watched yet.
                        due = Some(Instant::now());
                    } else if grace_is_over && let Some((generation, loaded)) = failure.take() {
                        deliver(generation, loaded);
                    }
                }
            }
        }
    }

    /// Reloads if any file differs from when it was last read.
    fn look(&mut self) -> Option<(u64, Loaded)> {
        let (generation, request, log) = self.job.as_mut()?;
        // A link and the file behind it can each be replaced.
        let paths = || {
            log.keys().flat_map(|path| {
                [
                    files::identity(path),
                    files::identity(files::folder_of(path)).join(path.file_name().unwrap_or_default()),
                ]
            })
        };
        self.names = paths()
            .flat_map(|path| path.iter().map(|name| name.to_string_lossy().to_lowercase()).collect::<Vec<_>>())
            .collect();
        let folders: BTreeSet<_> = paths()
            .filter_map(|path| path.ancestors().skip(1).find(|folder| folder.is_dir()).map(PathBuf::from))
            .collect();
        self.folders.watch(folders);
        if Files::default().unchanged(log) {
            return None;
        }
        let loaded = request.load();
        log.clone_from(&loaded.log);
        if let Ok((document, _)) = &loaded.documents {
            request.models = document.models.clone();
        }
        Some((*generation, loaded))
    }
}
