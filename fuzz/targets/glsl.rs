//! A fragment shader, then a vertex shader and an include.

#![no_main]

use slicelight::formats::standalone::{FRAGMENT, VERTEX};
use slicelight_fuzz::{material, write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let inputs = write(data, &["a.frag", "a.vert", "a.inc"]);
    let stages = Vec::from_iter(inputs.iter().filter(|it| it.is(&FRAGMENT) || it.is(&VERTEX)));
    if !stages.is_empty() {
        material(&stages);
    }
});
