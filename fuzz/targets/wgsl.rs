//! A WGSL module and its reflection. A second file is added to a built-in program, so it may have includes.

#![no_main]

use slicelight::formats::standalone::WGSL;
use slicelight::shader::wgsl;
use slicelight_fuzz::{attempt, material, write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let inputs = write(data, &["a.wgsl", "b.wgsl"]);
    match &inputs[..] {
        [input] if input.is(&WGSL) => material(&[input]),
        [_, added] => _ = attempt(|_, _, _| wgsl::built_in("drive/shadow.wgsl", &[], &added.text())),
        _ => {}
    }
});
