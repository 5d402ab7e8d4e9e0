//! FBX, binary or ASCII.

#![no_main]

use slicelight_fuzz::{model, write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some(input) = write(data, &["a.fbx"]).first() {
        model(input);
    }
});
