//! HLSL and an include: translated, counted, read back from its bytecode, and fitted.

#![no_main]

use std::sync::Arc;

use slicelight::codecs::bytes::{Bytes, Endian};
use slicelight::formats::d3d9::{self, D3d9};
use slicelight::shader::d3d9::bytecode::{Listing, Shader};
use slicelight::shader::hlsl::{Hlsl, fit};
use slicelight_fuzz::{attempt, write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let inputs = write(data, &["a.fx", "a.fxh"]);
    let Some(input) = inputs.first().filter(|input| input.is(&d3d9::HLSL)) else { return };
    let Some(file) = attempt(|files, request, report| D3d9::open(files, input, request, report)) else { return };
    attempt(|files, request, report| d3d9::material(Some(files), std::slice::from_ref(&file), request, report));
    let counted = Vec::from_iter(file.programs.iter().take(2).filter_map(|program| attempt(|_, _, _| program.count())));
    for counted in &counted {
        counted.add_to(&mut Listing::default());
        counted.holders();
        let bytes = counted.shader.to_bytes();
        let read = Shader::read(Bytes { path: &input.path, data: &bytes, endian: Endian::Little }, 0..bytes.len());
        assert!(read.is_ok() || !counted.fits(), "its own bytecode does not read back: {read:?}");
    }
    // Each rewrite that is tried compiles the file again, so only small programs are fitted.
    if counted.iter().any(|counted| !fit::fits(counted) && counted.shader.instructions.len() < 100) {
        attempt(|files, request, _| {
            let open = |text| {
                let hlsl = Arc::new(Hlsl::open(files, &input.path, text, d3d9::options(request)?)?);
                d3d9::entries(&hlsl, request).map(|entries| (hlsl, entries))
            };
            fit::fit(input.text(), &open).map(|fitted| Vec::from_iter(fitted.after.iter().map(fit::advice)))
        });
    }
});
