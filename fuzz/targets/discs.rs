//! An ISO, an XISO or a CSO: its directories, its files, the game in it, and a changed copy.

#![no_main]

use slicelight::formats;
use slicelight_fuzz::{FOLDER, attempt};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // A plain image starts with 16 unused sectors, which an input leaves out.
    let unused = if data.starts_with(b"CISO") { 0 } else { 0x8000 };
    let (image, files) = (FOLDER.join("a.iso"), formats::files());
    std::fs::write(&image, [&vec![0; unused], data].concat()).unwrap();
    attempt(|_, _, _| formats::read(&files, &image));
    for (index, path) in files.walk(&image).iter().take(64).enumerate() {
        if let (Some(bytes), 0) = (attempt(|_, _, _| files.read(path)), index) {
            attempt(|_, _, _| formats::edit_image(&files, &[(path, bytes)], &FOLDER.join("b.iso"), false));
        }
    }
});
