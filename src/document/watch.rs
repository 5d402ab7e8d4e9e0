//! Reloads a session's files on another thread whenever one of them changes.
//!
//! Editors save by overwriting, by renaming and by deleting, so the folders are watched, not the files. No event tells
//! of a swapped folder further up, a repointed link or a write on a network drive, so the files are polled too. Both
//! only trigger a check: the content decides whether anything changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant, SystemTime};

use super::Session;
use super::folders::Folders;
use super::session::{Loaded, Request};
use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files, Log};

/// Debouncing: a save is several events. It counts as finished after this long without one, or at most after the next
/// constant's time.
const QUIET: Duration = Duration::from_millis(4);
const PATIENCE: Duration = Duration::from_millis(40);
/// A file that is broken may only be half written, so it gets this long to change again before that is reported.
const GRACE: Duration = Duration::from_millis(60);
/// The bounds of the polling interval. Within them, polling takes 1% of the time.
const SHORTEST_POLL: Duration = Duration::from_millis(250);
const LONGEST_POLL: Duration = Duration::from_secs(5);
/// The coarsest timestamp resolution of any file system.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// File metadata that reveals, without a read, that a file was replaced or written.
#[derive(PartialEq)]
struct Stamp {
    length: u64,
    times: [Option<SystemTime>; 2],
    /// The device, the inode and when that last changed.
    #[cfg(unix)]
    inode: (u64, u64, i64, i64),
    /// Whether the file was written within the last clock step. A second write in that step changes no other field, so
    /// this one's change triggers a check.
    is_fresh: bool,
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let file = std::fs::metadata(files::on_disk(path)).ok()?;
        let modified = file.modified().ok();
        Some(Self {
            length: file.len(),
            times: [modified, file.created().ok()],
            #[cfg(unix)]
            inode: (file.dev(), file.ino(), file.ctime(), file.ctime_nsec()),
            is_fresh: modified.and_then(|time| time.elapsed().ok()).is_some_and(|age| age < CLOCK_STEP),
        })
    }
}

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
        let folders = Folders::new(move |paths| _ = events.send(Message::Touched(paths)));
        let worker = Worker {
            folders,
            names: BTreeSet::new(),
            job: None,
            archives: BTreeSet::new(),
            stamps: Vec::new(),
            next_poll: Instant::now(),
        };
        let work = move || {
            worker.run(&inbox, |generation, loaded| {
                if outbox.send((generation, loaded)).is_ok() {
                    wake();
                }
            })
        };
        std::thread::Builder::new().spawn(work).map_err(|error| {
            Diagnostic::error(format!("files cannot be watched: {error}")).help("press F5 to reload them")
        })?;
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
    /// What holds those of its files that lie in a game's folder.
    archives: BTreeSet<PathBuf>,
    /// The files' stamps from just before the last check.
    stamps: Vec<Option<Stamp>>,
    next_poll: Instant,
}

impl Worker {
    fn run(mut self, inbox: &Receiver<Message>, deliver: impl Fn(u64, Loaded)) {
        // When a check was first requested, and a failure that is not reported yet.
        let (mut due, mut failure): (Option<Instant>, Option<(u64, Loaded)>) = (None, None);
        loop {
            if self.poll() {
                due.get_or_insert_with(Instant::now);
            }
            let wait = if due.is_some() {
                QUIET
            } else if failure.is_some() {
                GRACE
            } else {
                self.next_poll.saturating_duration_since(Instant::now())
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
                None if due.is_none() && failure.is_none() => {}
                // A failure gets one last check: on Windows a file cannot be read while it is saved, and no event need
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

    fn stamps_now(&self) -> Vec<Option<Stamp>> {
        self.job.iter().flat_map(|(_, _, log)| log.keys()).chain(&self.archives).map(|path| Stamp::of(path)).collect()
    }

    /// Whether it is time for a poll, and that finds a change.
    fn poll(&mut self) -> bool {
        let start = Instant::now();
        if start < self.next_poll {
            return false;
        }
        let changed = self.stamps_now() != self.stamps;
        self.next_poll = Instant::now() + (100 * start.elapsed()).clamp(SHORTEST_POLL, LONGEST_POLL);
        changed
    }

    /// Reloads if any file differs from when it was last read.
    fn look(&mut self) -> Option<(u64, Loaded)> {
        self.stamps = self.stamps_now();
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
        let files = Files::new(&request.mounts);
        self.archives = log.keys().flat_map(|path| files.watched_for(path)).collect();
        if files.unchanged(log) {
            return None;
        }
        let loaded = request.load();
        log.clone_from(&loaded.log);
        if let Ok((document, _)) = &loaded.documents {
            request.earlier.models = document.models.clone();
        }
        Some((*generation, loaded))
    }
}
