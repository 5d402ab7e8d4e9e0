//! ENVIRO.DAT: read, made into a sky, and written back. The last byte may force a layout.

#![no_main]

use std::path::Path;

use slicelight::asset::EnvironmentSource;
use slicelight::codecs::toml_file::TomlFile;
use slicelight::formats::burnout::enviro::Enviro;
use slicelight::formats::burnout::environment::{self, TrackEnvironment};
use slicelight::formats::burnout::values_file;
use slicelight::options::Variant;
use slicelight_fuzz::attempt;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (path, format) = (Path::new("ENVIRO.DAT"), data.last().and_then(|&byte| Variant::ALL.get(!byte as usize)));
    attempt(|_, _, report| {
        let mut file = Enviro::read(path, data.into(), format.copied(), report)?;
        let values = environment::values_of(&file, report);
        // Painting the missing textures takes far longer than all the rest.
        if data.len() % 256 == 1 {
            TrackEnvironment::new(file.clone()).with_textures(&[], &values, report)?.map(|it| it.evaluate(&values));
        }

        let (_, read) = values_file::read(TomlFile { path, text: &values_file::write(&file) }, file.variant()).unwrap();
        file.set_values(&read);
        assert!(file.bytes() == data, "values.toml does not read back to the same bits");
        for texture in file.textures().to_vec().into_iter().filter(|texture| texture.image.len() <= 1 << 14) {
            let mut image = (*texture.image).clone();
            for level in image.iter_mut() {
                *level = !*level;
            }
            file.set_texture(texture.slot, &image, report)?;
        }
        Enviro::read(path, file.bytes().into(), format.copied(), report)
    });
});
