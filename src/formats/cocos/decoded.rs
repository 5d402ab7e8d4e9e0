//! Images that are decoded once for all materials, and not again for a reload.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{LazyLock, Mutex, PoisonError};

use crate::diag::Result;
use crate::scene::Image;

/// The image that `make` gives for these `files` and `settings`. It is kept while anything else holds it.
pub fn remembered(files: &[Vec<u8>], settings: &str, make: impl FnOnce() -> Result<Image>) -> Result<Image> {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    static KNOWN: LazyLock<Mutex<HashMap<u64, Image>>> = LazyLock::new(Mutex::default);
    let (key, known) = (HASHER.hash_one((files, settings)), || KNOWN.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some(image) = known().get(&key) {
        return Ok(image.clone());
    }
    let (image, mut known) = (make()?, known());
    known.retain(|_, image| image.downgrade().strong_count() > 1);
    Ok(known.entry(key).or_insert(image).clone())
}
