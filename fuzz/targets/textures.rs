//! BLP and DDS.

#![no_main]

use slicelight::codecs::picture;
use slicelight_fuzz::attempt;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    attempt(|_, _, _| picture::decode("a.dds".as_ref(), data));
});
