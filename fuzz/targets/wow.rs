//! An M2 and its skin, or a WMO and its first group.

#![no_main]

use slicelight_fuzz::{model, write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let names = if data.starts_with(b"MD2") { ["a.m2", "a00.skin"] } else { ["a.wmo", "a_000.wmo"] };
    if let Some(input) = write(data, &names).first() {
        model(input);
    }
});
