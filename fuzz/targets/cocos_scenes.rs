//! A Cocos scene, then a prefab, a material, an image and a model, each followed by its `.meta`.

#![no_main]

use slicelight_fuzz::{model, write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let names = ["a.scene", "a.prefab", "a.prefab.meta", "a.mtl", "a.mtl.meta", "a.png", "a.png.meta", "a.glb", "a.glb.meta"];
    if let Some(input) = write(data, &names).first() {
        model(input);
    }
});
