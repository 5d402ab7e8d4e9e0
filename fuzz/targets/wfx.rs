//! WFX: both paths of the first effects.

#![no_main]

use slicelight::formats::wow::wfx::{self, Finder, Wfx};
use slicelight_fuzz::{attempt, write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let inputs = write(data, &["a.wfx"]);
    let effects = attempt(|_, _, report| wfx::read(&Vec::from_iter(&inputs), report));
    for (effect, fixed) in effects.iter().flatten().take(2).flat_map(|effect| [(effect, false), (effect, true)]) {
        attempt(|files, request, report| Wfx::of_effect(&Finder::new(files, request), effect, fixed, report)?.sample());
    }
});
