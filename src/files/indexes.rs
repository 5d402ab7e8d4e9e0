//! Indexes of folders, each built once in a run, however many files ask for it.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::Files;

/// Each is a `OnceLock` of its key's type.
pub(super) type Indexes = Mutex<HashMap<(TypeId, PathBuf), Arc<dyn Any + Send + Sync>>>;

impl Files {
    /// The index of type `T` that `build` makes of the files below `folder`. Other threads wait for it, so `build` must
    /// not use the thread pool.
    pub fn index<T: Any + Send + Sync>(&self, folder: &Path, build: impl FnOnce(Vec<PathBuf>) -> T) -> Arc<T> {
        let mut indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        let cell = indexes.entry((TypeId::of::<T>(), folder.into()));
        let cell = Arc::clone(cell.or_insert_with(|| Arc::new(OnceLock::<Arc<T>>::new())));
        drop(indexes);
        let cell = cell.downcast::<OnceLock<Arc<T>>>().unwrap_or_default();
        Arc::clone(cell.get_or_init(|| Arc::new(build(self.walk(folder)))))
    }
}
