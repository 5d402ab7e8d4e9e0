//! A Cocos effect, then a chunk, a material and the effect's `.meta`.

#![no_main]

use slicelight::formats::cocos::{Cocos};
use slicelight::shader::{Library};
use slicelight_fuzz::{attempt, write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let inputs = write(data, &["a.effect", "a.chunk", "a.mtl", "a.effect.meta"]);
    let Some(input) = inputs.iter().rfind(|input| input.kind.is_cocos()) else { return };
    attempt(|files, setup, report| {
        let library = Library::new(files);
        let cocos = Cocos::open(&library, input, setup)?;
        cocos.check(false, report).into_iter().try_for_each(|program| program.map(drop))?;
        cocos.material(setup, report)?;
        cocos.reflection(report)
    });
});
