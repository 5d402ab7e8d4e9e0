//! Scene files, `values.toml`, the journal of unsaved edits, and a capture's record.

#![no_main]

use slicelight::capture::Record;
use slicelight::codecs::picture;
use slicelight::codecs::toml_file::TomlFile;
use slicelight::diag::Diagnostic;
use slicelight::document::Session;
use slicelight::document::recovery::{Journal, Orphan};
use slicelight::files::Mounts;
use slicelight::formats::burnout::values_file;
use slicelight::options::{Setup, StageKind, Variant};
use slicelight::params::Value;
use slicelight_fuzz::{FOLDER, attempt, write};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if data.starts_with(b"{") {
        journal(data);
        record(data);
    } else {
        scene(data);
    }
});

fn scene(data: &[u8]) {
    let Some(input) = write(data, &["a.toml"]).pop() else { return };
    let (path, text) = (&input.path, &input.text());
    attempt(|_, _, _| values_file::read(TomlFile { path, text }, Variant::Ps2));
    attempt(|files, _, _| {
        let mut names_files = false;
        Setup::parse(files, path, text)?.map_paths(|path| (names_files = true, path.into()).1);
        // It is saved, so it must name no file outside the folder.
        if !names_files {
            let mut flags = Setup::of_files([path]);
            flags.scene.stage = Some(StageKind::Studio);
            let mut session = Session::open(&Mounts::default(), flags, None)?;
            session.document().view()?;
            session.set("", "fog.end", &Value::Float(123.0))?;
            _ = session.save(false);
        }
        Ok(())
    });
}

fn journal(data: &[u8]) {
    write(data, &["unsaved-1.json"]);
    if let Some(orphan) = Orphan::find(&FOLDER).filter(|orphan| orphan.files().is_empty()) {
        let mut journal = Journal::new(&FOLDER);
        orphan.edits().names();
        attempt(|_, _, _| orphan.restore(&Mounts::default(), &mut journal)?.document().view());
        journal.clear();
    }
}

/// The input is the record's text, so that the PNG's checksums hold.
fn record(data: &[u8]) {
    attempt(|_, _, _| {
        let (mut bytes, path) = (Vec::new(), FOLDER.join("a.png"));
        let mut encoder = picture::png_encoder(&mut bytes, 1, 1);
        encoder.add_itxt_chunk("slicelight".into(), String::from_utf8_lossy(data).into()).map_err(Diagnostic::error)?;
        encoder.write_header().and_then(|mut writer| writer.write_image_data(&[0; 4])).map_err(Diagnostic::error)?;
        std::fs::write(&path, bytes).unwrap();
        Record::read(&path)?.flags(&path)?.check().map_err(|(_, error)| error)
    });
}
