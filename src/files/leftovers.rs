//! Names unfinished files after the process that writes them, and removes those whose process was killed.
//!
//! Shards on several machines may share a folder, so a process counts as dead only on its own machine.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError, RwLock};
use std::time::Duration;

const START: &str = ".slicelight-";
/// A temporary file older than this is abandoned, whichever machine wrote it.
const ABANDONED: Duration = Duration::from_secs(7 * 24 * 3600);

/// Identifies the machine and PID namespace, within which a process ID is unique.
static MACHINE: LazyLock<u32> = LazyLock::new(|| {
    let container = fs::read_link("/proc/self/ns/pid").unwrap_or_default();
    crc32fast::hash(&[gethostname::gethostname(), container.into()].map(|name| name.into_encoded_bytes()).concat())
});

/// The folders that this process has written to.
static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
/// Whatever puts outputs in place reads this.
pub static COMMITS: RwLock<()> = RwLock::new(());

/// For a process that is about to be ended: waits for the outputs that are being put in place, and removes the
/// unfinished ones. While the result lives, no other is put in place.
pub fn abandon_outputs() -> impl Sized {
    let (held, prefix) = (COMMITS.write(), prefix());
    let folders = SWEPT.lock().unwrap_or_else(PoisonError::into_inner);
    for entry in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(&prefix) {
            _ = fs::remove_file(entry.path());
        }
    }
    (held, folders)
}

/// How the names of this process's unfinished files start.
pub fn prefix() -> String {
    format!("{START}{}-{}-", *MACHINE, std::process::id())
}

/// Removes what is left over in `folder`, the first time that this process writes there.
pub fn sweep(folder: &Path) {
    if SWEPT.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.into()) {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        for entry in entries.filter(|entry| is_left_over(entry) == Some(true)) {
            _ = fs::remove_file(entry.path());
        }
    }
}

fn is_left_over(entry: &fs::DirEntry) -> Option<bool> {
    let name = entry.file_name();
    let (machine, rest) = name.to_str()?.strip_prefix(START)?.split_once('-')?;
    let (machine, process) = (machine.parse::<u32>().ok()?, rest.split_once('-')?.0.parse().ok()?);
    Some(machine == *MACHINE && is_dead(process) || entry.metadata().ok()?.modified().ok()?.elapsed().ok()? > ABANDONED)
}

#[cfg(unix)]
fn is_dead(process: i32) -> bool {
    // SAFETY: signal 0 is never sent; the call only looks the process up.
    let found = unsafe { libc::kill(process, 0) } == 0;
    !found && std::io::Error::last_os_error().raw_os_error() == Some(libc::ESRCH)
}

/// On this system only a file's age shows that it is abandoned.
#[cfg(not(unix))]
fn is_dead(_: i32) -> bool {
    false
}
