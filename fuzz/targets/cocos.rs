//! A Cocos effect, then a chunk, a material and the effect's `.meta`.

#![no_main]

use slicelight::asset::Target;
use slicelight::formats;
use slicelight::formats::cocos::{self, Cocos};
use slicelight::shader::Library;
use slicelight_fuzz::{attempt, write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let inputs = write(data, &["a.effect", "a.chunk", "a.mtl", "a.effect.meta"]);
    let Some(input) = inputs.iter().rfind(|input| cocos::FORMATS.iter().any(|format| input.is(format))) else { return };
    attempt(|files, request, report| {
        let library = Library::new(files);
        let cocos = Cocos::open(&library, input, request)?;
        cocos.check(false, report).into_iter().try_for_each(|program| program.map(drop))?;
        formats::compile(files, &[input], request, report)?;
        formats::translate(files, &[input], request, Target::Json, None, report)
    });
});
