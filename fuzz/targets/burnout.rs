//! A track's `static.dat`, `streamed.dat` and `Gamedata.bgd`; or a car, or a texture dictionary.

#![no_main]

use std::path::Path;

use slicelight::formats::burnout::car::file::CarFile;
use slicelight::formats::burnout::texture::dictionary;
use slicelight::formats::burnout::track::file::TrackFile;
use slicelight_fuzz::{FOLDER, attempt, write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    _ = CarFile::has_signature(data);
    attempt(|_, _, report| CarFile::read(Path::new("Car1.bgv"), data, report));
    attempt(|_, _, _| dictionary::find(Path::new("Global.txd"), data, "UnbrokenGlass"));
    write(data, &["static.dat", "streamed.dat", "Gamedata.bgd"]);
    attempt(|files, _, report| {
        let track = TrackFile::read(files, &FOLDER, report)?;
        let mut copy = track.rewrite()?;
        for unit in &track.units {
            for mesh in unit.fine.iter().chain(&unit.coarse) {
                for (vertex, &[r, g, b, _]) in mesh.colors.iter().enumerate() {
                    copy.set_color(mesh, vertex, [r, g, b]);
                }
            }
            for placement in unit.instances.iter().chain(&unit.props) {
                copy.set_tint(placement, placement.tint);
            }
            for probe in &unit.probes {
                copy.set_probe(probe, probe.coefficients);
            }
        }
        let is_unchanged =
            copy.static_bytes == track.static_file.bytes && copy.streamed_bytes == track.streamed_file.bytes;
        assert!(is_unchanged, "storing what was read changes a byte");
        Ok(())
    });
});
