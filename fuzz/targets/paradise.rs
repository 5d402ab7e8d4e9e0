//! Paradise bundles and loose resources: read, decoded, dressed and written back.

#![no_main]

use slicelight::format::paradise::texture::Header;
use slicelight::format::paradise::{Archive, Type};
use slicelight::import::paradise::Resources;
use slicelight::import::{Cast, build_stage};
use slicelight::import::StageKind;
use slicelight_fuzz::{attempt, write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let inputs = write(data, &["a.bndl", "b.bndl"]);
    let Some(resources) = attempt(|_, _, report| Resources::open(&inputs, report)) else { return };
    let Some(archive) = resources.archives.first() else { return };
    for entry in archive.entries.iter().filter(|entry| entry.ty == Type::TEXTURE) {
        attempt(|_, _, report| Header::read(archive, entry, report)?.decode(archive, entry, report));
    }
    attempt(|_, setup, report| {
        let mut cast = Cast::default();
        let shown = resources.add_to(&mut cast, setup, true, &mut Default::default(), report)?;
        shown.keyframe.map(|keyframe| keyframe.environment(&keyframe.values));
        build_stage(StageKind::Studio, setup, &cast)
    });
    attempt(|_, _, report| {
        let own = resources.settings().into_iter().filter(|setting| setting.key.file == 0);
        let changes = own.map(|setting| setting.change(&setting.param.parse("0.25").unwrap_or(setting.value.clone())));
        let bytes = archive.with(&changes.collect::<Vec<_>>())?;
        Archive::open(archive.file.path, &bytes, report).map(drop)
    });
});
