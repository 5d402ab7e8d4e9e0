//! Paradise bundles and loose resources: read, decoded, given materials and written back.

#![no_main]

use slicelight::asset::{Bundles, SceneContents};
use slicelight::formats::paradise::Resources;
use slicelight::formats::paradise::file::texture::Header;
use slicelight::formats::paradise::file::{Archive, Type};
use slicelight::options::{Setup, StageKind};
use slicelight::stages::build_stage;
use slicelight_fuzz::{attempt, write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let inputs = write(data, &["a.bndl", "b.bndl"]);
    let Some(resources) = attempt(|_, _, report| Resources::open(&inputs, report)) else { return };
    let Some(archive) = resources.archives.first() else { return };
    for entry in archive.entries.iter().filter(|entry| entry.ty == Type::TEXTURE) {
        attempt(|_, _, report| Header::read(archive, entry, report)?.decode(archive, entry, report));
    }
    attempt(|_, _, report| {
        let setup = Setup::default();
        let mut contents = SceneContents::default();
        let added = resources.add_to(&mut contents, &setup, true, &mut Default::default(), report)?;
        if let Some(environment) = added.environment {
            environment.evaluate(&environment.values(report));
        }
        build_stage(StageKind::Studio, &setup.scene, &contents)
    });
    attempt(|_, _, report| {
        let settings = resources.settings().into_iter().filter(|setting| setting.key.file == 0);
        let changes =
            settings.map(|setting| setting.change(&setting.param.parse("0.25").unwrap_or(setting.value.clone())));
        let bytes = archive.with(&changes.collect::<Vec<_>>())?;
        Archive::open(archive.file.path, &bytes, report).map(drop)
    });
});
