//! An MPQ archive: its tables, its names and its files.

#![no_main]

use slicelight::formats;
use slicelight_fuzz::{FOLDER, attempt};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (archive, files) = (FOLDER.join("a.mpq"), formats::files());
    std::fs::write(&archive, data).unwrap();
    if let Some(Some(mount)) = attempt(|_, _, _| files.container(&archive)) {
        _ = (mount.summary(), mount.unlisted());
        for path in files.walk(&archive).iter().take(64) {
            assert!(slicelight::files::normalize(path).starts_with(&archive));
            attempt(|_, _, _| files.read(path));
        }
    }
});
