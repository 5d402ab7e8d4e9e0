//! Translations, listings and whole error messages, as the command line prints them.
//!
//! Each `.snap` file in `tests/data/snapshots` is a transcript: a line that starts with `$ ` is run in that folder, and
//! what it prints follows. `SLICELIGHT_UPDATE_SNAPSHOTS=1` writes them anew. They show change, not correctness.

use crate::support::*;

#[track_caller]
fn assert_unchanged(name: &str) {
    let (inputs, scratch) = (root().join("tests/data/snapshots"), folder());
    let path = inputs.join(name).with_extension("snap");
    let expected = std::fs::read_to_string(&path).unwrap();
    let mut found = String::new();
    for line in expected.lines().filter_map(|line| line.strip_prefix("$ ")) {
        let output = scratch.command(line).current_dir(&inputs).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let printed = printed.replace(&scratch.path("").display().to_string(), "@");
        let printed = printed.replace(std::path::MAIN_SEPARATOR, "/").replace(env!("CARGO_PKG_VERSION"), "VERSION");
        found += &format!("$ {line}\n{printed}[exit code {}]\n\n", output.status.code().unwrap());
    }
    assert!(!found.is_empty(), "{name}.snap has no command");
    if std::env::var_os("SLICELIGHT_UPDATE_SNAPSHOTS").is_some() {
        return std::fs::write(&path, found).unwrap();
    }
    for (index, (found, expected)) in found.lines().zip(expected.lines()).enumerate() {
        assert_eq!(found, expected, "{name}.snap:{}; SLICELIGHT_UPDATE_SNAPSHOTS=1 accepts the change", index + 1);
    }
    assert_eq!(found.lines().count(), expected.lines().count(), "the length of {name}.snap");
}

#[test]
fn cocos_and_glsl_translate_as_recorded() {
    ["cocos", "glsl"].into_iter().for_each(assert_unchanged);
}

#[test]
fn hlsl_and_bytecode_translate_as_recorded() {
    ["hlsl", "bytecode"].into_iter().for_each(assert_unchanged);
}

#[test]
fn wfx_and_wgsl_translate_as_recorded() {
    ["wfx", "wgsl"].into_iter().for_each(assert_unchanged);
}

#[test]
fn listings_are_as_recorded() {
    assert_unchanged("listings");
}

#[test]
fn error_messages_are_as_recorded() {
    assert_unchanged("errors");
}
