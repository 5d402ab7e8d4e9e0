//! glTF and its buffer, which may be compressed, or OBJ and its materials.

#![no_main]

use slicelight_fuzz::{model, write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let names = if data.starts_with(b"{") { ["a.gltf", "a.bin"] } else { ["a.obj", "a.mtl"] };
    if let Some(input) = write(data, &names).first() {
        model(input);
    }
});
