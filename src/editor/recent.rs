//! The files opened last, kept as lines of text.

use std::path::{Path, PathBuf};

use crate::files::{self, Files, Staged};

const MOST: usize = 12;

pub struct Recent {
    list: PathBuf,
    /// The newest first.
    pub paths: Vec<PathBuf>,
}

fn read(list: &Path) -> Vec<PathBuf> {
    Files::default().read_text(list).unwrap_or_default().lines().map(PathBuf::from).collect()
}

impl Recent {
    pub fn load(folder: &Path) -> Self {
        let list = folder.join("recent.txt");
        Self { paths: read(&list), list }
    }

    pub fn add(&mut self, opened: &[PathBuf]) {
        if opened.is_empty() {
            return;
        }
        // Another window may have added to the list.
        let opened: Vec<_> = opened.iter().map(|path| files::identity(path)).collect();
        let older = read(&self.list).into_iter().filter(|path| !opened.contains(path));
        self.paths = opened.iter().cloned().chain(older).take(MOST).collect();
        let text: String = self.paths.iter().map(|path| format!("{}\n", path.display())).collect();
        // The list is a convenience, not worth a message.
        _ = Staged::new(&self.list, text.as_bytes()).and_then(Staged::commit);
    }
}
