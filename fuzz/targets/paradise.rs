//! Paradise bundles and loose resources: read, decoded, dressed and written back.

#![no_main]

use slicelight::formats::paradise::file::texture::{Header};
use slicelight::formats::paradise::file::{Archive, Type};
use slicelight::formats::paradise::{Resources};
use slicelight::asset::{SceneContents};
use slicelight::stages::{build_stage};
use slicelight::options::{StageKind};
use slicelight_fuzz::{attempt, write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let inputs = write(data, &["a.bndl", "b.bndl"]);
    let Some(resources) = attempt(|_, _, report| Resources::open(&inputs, report)) else { return };
    let Some(archive) = resources.archives.first() else { return };
    for entry in archive.entries.iter().filter(|entry| entry.ty == Type::TEXTURE) {
        attempt(|_, _, report| Header::read(archive, entry, report)?.decode(archive, entry, report));
    }
    attempt(|_, setup, report| {
        let mut contents = SceneContents::default();
        let shown = resources.add_to(&mut contents, setup, true, &mut Default::default(), report)?;
        shown.keyframe.map(|keyframe| keyframe.environment(&keyframe.values));
        build_stage(StageKind::Studio, setup, &contents)
    });
    attempt(|_, _, report| {
        let own = resources.settings().into_iter().filter(|setting| setting.key.file == 0);
        let changes = own.map(|setting| setting.change(&setting.param.parse("0.25").unwrap_or(setting.value.clone())));
        let bytes = archive.with(&changes.collect::<Vec<_>>())?;
        Archive::open(archive.file.path, &bytes, report).map(drop)
    });
});
