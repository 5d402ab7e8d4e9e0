//! Direct3D 9 programs, compiled effects and `.bls`: listed, written back, interpreted and translated.

#![no_main]

use slicelight::formats::d3d9::{self, D3d9};
use slicelight::shader::d3d9::bytecode::Listing;
use slicelight::shader::d3d9::{Machine, Simple};
use slicelight_fuzz::{attempt, write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let inputs = write(data, &["a.pso"]);
    let Some(input) = inputs.first() else { return };
    let Some(file) = attempt(|files, request, report| D3d9::open(files, input, request, report)) else { return };
    for counted in file.programs.iter().take(4).filter_map(|program| program.count().ok()) {
        let mut listing = Listing::default();
        counted.add_to(&mut listing);
        _ = (listing.text(true), counted.holders(), counted.shader.to_bytes());
        if let Ok(simple) = Simple::new(&counted.shader) {
            let mut machine = Machine::default();
            for constant in counted.shader.all_constants() {
                machine.set(constant, &[1.0; 4]);
            }
            machine.run(&simple, &Default::default(), &|_, at| at);
        }
    }
    attempt(|files, request, report| d3d9::material(Some(files), &[file], request, report));
});
