//! Changed copies of an image.

use slicelight::document::{Refusal, Session};
use slicelight::formats;

use super::{ENVIRO, disc, images, position};
use crate::support::*;

/// `image` with the last file that holds the PS2 sample overwritten, which is the US track's in every test image.
fn overwritten(image: &[u8], edited: &[u8]) -> Vec<u8> {
    let original = sample_bytes("ps2");
    let start = (0..image.len()).step_by(2048).rfind(|&start| image[start..].starts_with(&original)).unwrap();
    assert!(edited != original);
    [&image[..start], edited, &image[start + edited.len()..]].concat()
}

#[test]
fn only_the_files_bytes_differ_in_the_copy() {
    let folder = disc();
    images::xiso(&folder, "tree", "x.iso", 0);
    folder.write("a.cso", images::cso(&folder.read("a.iso"), 2048, 0));
    folder.run(0, &format!("edit tree/{ENVIRO} --set fog.strength=0.375 -o expected.dat"));
    for (source, plain) in [("a.iso", "a.iso"), ("x.iso", "x.iso"), ("a.cso", "a.iso")] {
        let before = folder.read(source);
        folder.run(0, &format!("edit {source}/{ENVIRO} --set fog.strength=0.375 -o new/{source}.iso"));
        assert!(
            folder.read(&format!("new/{source}.iso")) == overwritten(&folder.read(plain), &folder.read("expected.dat")),
            "{source}"
        );
        folder.run(0, &format!("edit {source}/{ENVIRO} --set fog.strength=0.375 -o new/{source}.dat"));
        assert!(
            folder.read(&format!("new/{source}.dat")) == folder.read("expected.dat") && folder.read(source) == before
        );
    }
    assert_eq!(count_files(&folder, "new"), 6);
}

#[test]
fn several_files_go_into_one_copy_and_a_replaced_image_is_kept() {
    let folder = disc();
    let other = "Tracks/EU/C1_V1/enviro.dat";
    folder.write("b.iso", folder.read("a.iso"));
    let printed = folder.run(
        0,
        &format!("edit a.iso/{ENVIRO} a.iso/{other} a.iso/{} --set fog.strength=0.375 -o b.iso", other.to_lowercase()),
    );
    assert_has(&printed, &["the original is kept as b.iso.orig"]);
    for path in [ENVIRO, other] {
        assert_eq!(crate::session::value(&open(&folder, &format!("@b.iso/{path}")), "fog.strength"), "0.375");
    }
    folder.run(0, &format!("edit a.iso/{ENVIRO} --set fog.strength=0.5 -o b.iso"));
    assert!(folder.read("b.iso.orig") == folder.read("a.iso"));
}

#[test]
fn an_image_is_never_changed_in_place() {
    let folder = disc();
    folder.write("a.cso", images::cso(&folder.read("a.iso"), 2048, 0));
    folder.write("b.iso", folder.read("a.iso"));
    folder.write("named.dat", folder.read("a.iso"));
    folder.solid("picture.iso", [0; 4]);
    std::fs::hard_link(folder.path("a.iso"), folder.path("link.iso")).unwrap();
    let state =
        || Vec::from_iter(folder.names().into_iter().map(|name| (std::fs::read(folder.path(&name)).ok(), name)));
    let before = state();
    for (arguments, said) in [
        ("a.iso/FILE", "never changed in place"),
        ("a.iso/FILE", "-o NEW.iso"),
        ("a.iso/FILE -o a.iso", "never changed in place"),
        ("a.iso/FILE -o link.iso", "never changed in place"),
        ("a.cso/FILE -o a.cso", "never changed in place"),
        ("a.iso/FILE -o a.iso/FILE", "nothing is written inside"),
        ("a.iso/FILE -o b.iso/FILE", "nothing is written inside"),
        ("named.dat/FILE -o named.dat", "one of the inputs"),
        ("a.iso/FILE --from b.iso/FILE -o b.iso", "one of the inputs"),
        ("a.iso/FILE -o picture.iso", "this is a PNG"),
        ("a.cso/FILE -o new.cso", "must end in .iso"),
        ("a.iso/FILE b.iso/FILE -o new.iso", "must lie in that image"),
        ("a.iso/FILE tree/FILE -o new.iso", "must lie in that image"),
        ("tree/FILE -o new.iso", "must end in .dat"),
    ] {
        assert_has(
            &folder.run(2, &format!("edit {} --set fog.strength=0.375", arguments.replace("FILE", ENVIRO))),
            &[said],
        );
    }
    assert!(state() == before);
}

#[test]
fn a_copy_that_would_change_another_file_or_a_size_is_refused() {
    let folder = disc();
    let (path, target) = (folder.path("a.iso/red.fs"), folder.path("b.iso"));
    let error = formats::edit_image(&formats::files(), &[(&path, vec![0; 3])], &target, false).unwrap_err();
    assert_has(&error.to_string(), &["from 48 to 3 bytes"]);

    // Some tools store equal files once.
    let mut image = folder.read("a.iso");
    let first = position(&image, b"ENVIRO.DAT;1");
    let second = first + 1 + position(&image[first + 1..], b"ENVIRO.DAT;1");
    image.copy_within(first - 31..first - 23, second - 31);
    folder.write("a.iso", image);
    let printed = folder.run(2, &format!("edit a.iso/{ENVIRO} --set fog.strength=0.375 -o b.iso"));
    assert_has(&printed, &["same place as TRACKS/EU/C1_V1/ENVIRO.DAT"]);
    assert_eq!(folder.names(), ["a.iso", "tree"]);
}

fn open(folder: &Folder, line: &str) -> Session {
    Session::open(&formats::mounts(), folder.setup(line), None).unwrap()
}

#[test]
fn the_window_saves_to_a_copy_of_the_image_and_goes_on_with_it() {
    let folder = disc();
    let (original, mut session) = (folder.read("a.iso"), open(&folder, &format!("@a.iso/{ENVIRO} @a.iso/red.fs")));
    let expected = |strength: f32| {
        folder.run(0, &format!("edit tree/{ENVIRO} --set fog.strength={strength} -o out/{strength}.dat"));
        overwritten(&original, &folder.read(&format!("out/{strength}.dat")))
    };
    session.set("a", "fog.strength", &0.375.into()).unwrap();
    assert!(matches!(session.save(false), Err(Refusal::NeedsNewFile(_))));
    assert_has(&session.save_as(&folder.path("a.iso")).unwrap_err().to_string(), &["never changed in place"]);
    session.save_as(&folder.path("b.iso")).unwrap();
    assert!(folder.read("b.iso") == expected(0.375) && !session.has_unsaved_edits());
    assert!(session.flags().scene.files.iter().all(|path| path.starts_with(folder.path("b.iso"))));

    session.set("b", "fog.strength", &0.5.into()).unwrap();
    session.save(false).unwrap();
    assert!(folder.read("b.iso") == expected(0.5) && !session.has_unsaved_edits());

    // Another program's change to the copy is noticed.
    session.set("c", "fog.strength", &0.75.into()).unwrap();
    folder.write("b.iso", expected(0.125));
    assert!(matches!(session.save(false), Err(Refusal::ChangedOnDisk(_))));
    assert!(folder.read("a.iso") == original);
    assert_eq!(folder.names(), ["a.iso", "b.iso", "out", "tree"]);
}
