//! Every kind of image, each known by its signature.

#![no_main]

use slicelight::codecs::picture;
use slicelight_fuzz::attempt;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    attempt(|_, _, _| picture::decode_any("a.dds".as_ref(), data, true));
});
