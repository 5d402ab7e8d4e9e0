//! Changing constants, from the command line and in the editor.

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use slicelight::document::{Refusal, Session};
use slicelight::editor::Editor;

use super::build::*;
use super::{SPECULAR, named, samples};
use crate::support::*;

fn stored(folder: &Folder, file: &str, constant: &str) -> String {
    let listed = folder.json(&format!("inspect @{file} --json"));
    named(&named(&listed["techniques"], SPECULAR)["constants"], constant)["value"].to_string()
}

fn differences(a: &[u8], b: &[u8]) -> Vec<usize> {
    assert_eq!(a.len(), b.len());
    (0..a.len()).filter(|&at| a[at] != b[at]).collect()
}

#[test]
fn an_unedited_save_is_identical() {
    let folder = samples();
    for file in ["S.BNDL", "x360.dat", "seed.dat"] {
        folder.run(0, &format!("export @{file} -o @values"));
        for flags in ["", "--set Specularity=1.5", "--from @values/values.toml"] {
            folder.run(0, &format!("edit @{file} {flags} -o @copy"));
            assert_eq!(folder.read("copy"), folder.read(file));
            assert_has(&folder.run(0, &format!("edit @{file} {flags}")), &["is unchanged"]);
        }
        folder.run(0, &format!("diff @{file} @copy"));
    }
}

#[test]
fn a_loose_technique_changes_only_in_its_constant_and_keeps_its_original() {
    let folder = samples();
    for (file, at) in [("x360.dat", 0x190), ("seed.dat", 0x1E0)] {
        let before = folder.read(file);
        folder.run(0, &format!("edit @{file} --set SPECULARITY=0.1"));
        assert_eq!(
            (differences(&before, &folder.read(file)), &folder.read(file)[at..at + 4]),
            ((at..at + 4).collect(), &0.1f32.to_be_bytes()[..])
        );
        folder.run(0, &format!("edit @{file} --set Specularity=1,2,3,4"));
        assert_eq!(
            (stored(&folder, file, "Specularity"), folder.read(&format!("{file}.orig"))),
            ("[1.0,2.0,3.0,4.0]".into(), before)
        );
    }
    assert_has(&folder.run(1, "diff @seed.dat.orig @x360.dat"), &["Specularity: 1.5,0,0,0 -> 1,2,3,4"]);
}

#[test]
fn other_resources_keep_their_bytes_when_a_block_grows() {
    let folder = folder();
    let names: Vec<_> = (0..20).map(|index| format!("c{index}")).collect();
    let constants: Vec<_> = names.iter().map(|name| (name.as_str(), [0.0; 4])).collect();
    let noise = |index: usize| (0..4).map(move |lane| ((4 * index + lane + 1) as f32).sin());
    let set = |(index, name): (usize, &String)| {
        format!("--set *.{name}={}", noise(index).map(|number| number.to_string()).collect::<Vec<_>>().join(","))
    };
    for (platform, flags) in [(PC, 0xF), (X360, 0xF), (PC, 0xE)] {
        let mut all =
            [material(platform, "A", "s", &constants, &[(0, "t")]), material(platform, "B", "s", &constants, &[])]
                .concat();
        all.extend([
            if platform == PC { shader("s", &constants, &[], None) } else { technique("s", &constants, &[], &[]) },
            solid("t", [7; 4]),
        ]);
        let before = bundle(platform, flags, &all);
        folder.write("b", &before);
        folder.run(0, &format!("edit @b -o @new {}", names.iter().enumerate().map(set).collect::<Vec<_>>().join(" ")));
        assert_eq!(folder.read("new").len() > before.len(), flags & 1 == 1);
        let pairs = unpack(&before).into_iter().zip(unpack(&folder.read("new")));
        let changed: Vec<_> =
            pairs.filter(|(old, new)| old != new).map(|(old, new)| differences(&old.1, &new.1).len()).collect();
        assert!(changed.len() == 3 && changed.iter().all(|count| (300..=320).contains(count)), "{changed:?}");
        let listed = folder.json("inspect @new --json");
        let found: Vec<f32> =
            serde_json::from_value(named(&named(&listed["materials"], "B")["constants"], "c19")["value"].clone())
                .unwrap();
        assert_eq!(found, noise(19).collect::<Vec<_>>());
        assert_eq!(folder.run(1, "diff @b @new").matches(": changed").count(), 3);
    }
}

#[test]
fn a_loose_material_and_a_keyframe_can_be_changed_and_repaired() {
    let folder = folder();
    for platform in [PC, X360] {
        folder.write("m", &material(platform, "m", "s", &[("materialDiffuse", [f32::NAN; 4])], &[])[0].blocks[0]);
        assert_has(&folder.run(0, "edit @m --set materialDiffuse=#FF0000 -o @new"), &["holds NaN"]);
        assert_has(&folder.run(0, "inspect @new"), &["materialDiffuse = 1,0,0,0"]);
    }
    folder.write("k", bundle(PC, 7 | 8, &[keyframe("a_0900", &[]), keyframe("b_1300", &[])]));
    folder.run(0, "edit @k --keyframe 0900 --set fog.end=250");
    assert_eq!(unpack(&folder.read("k"))[0].1[0x12C..0x130], 250f32.to_le_bytes());
}

#[test]
fn a_refused_edit_writes_nothing() {
    let folder = samples();
    let before = (folder.names(), folder.read("S.BNDL"), folder.read("x360.dat"));
    for (flags, said) in [
        ("--set materialDiffuse=1,0,0", "is in 2 resources"),
        ("--set KeyLightColour=1,0,0", "external constant"),
        ("--set Specularty=1", "did you mean `Specularity`?"),
        ("--set Specularity=nan", "finite"),
        ("--set Specularity=1,2,3,4,5", "4 finite numbers"),
        ("--technique Nope --set Specularity=1", "unknown technique"),
        ("--texture 0=@x360.dat", "not its textures"),
    ] {
        assert_has(&folder.run(2, &format!("edit @x360.dat @S.BNDL {flags}")), &[said]);
    }
    assert_eq!((folder.names(), folder.read("S.BNDL"), folder.read("x360.dat")), before);
    for flags in [
        "--technique 'SAMPLE:\\\\shaders\\specular_opaque_singlesided_default' --set ",
        "--set 9BEEB36A.",
        "--set Specular_Opaque_Singlesided.",
    ] {
        folder.run(0, &format!("edit @S.BNDL -o @new {flags}materialDiffuse=0.5"));
        assert_eq!(stored(&folder, "new", "materialDiffuse"), "[0.5,1.0,1.0,1.0]");
    }
}

#[test]
fn a_session_saves_each_value_into_its_own_file_and_minds_other_programs() {
    let (folder, name) = (samples(), format!("{SPECULAR}.Specularity"));
    folder.write("E.DAT", sample_bytes("psp-legends"));
    let original = folder.read("S.BNDL");
    let line = format!("@S.BNDL @E.DAT --technique {SPECULAR} --set SpecularPower=5 --set fog.end=321");
    let mut session = Session::open(&Default::default(), folder.setup(&line), None).unwrap();
    session.set("drag", &name, &[3.0, 0.0, 0.0, 0.0].into()).unwrap();
    session.end_gesture();
    session.save(false).unwrap();
    assert_eq!(
        ["Specularity", "SpecularPower"].map(|name| stored(&folder, "S.BNDL", name)),
        ["[3.0,0.0,0.0,0.0]", "[5.0,0.0,0.0,0.0]"]
    );
    assert_eq!((crate::session::on_disk(&folder, "fog.end"), folder.read("S.BNDL.orig")), ("321".into(), original));
    assert!(!session.has_unsaved_edits());

    session.undo();
    folder.run(0, "edit @S.BNDL --set SpecularPower=6");
    assert!(matches!(session.save(false), Err(Refusal::ChangedOnDisk(_))));
    session.save(true).unwrap();
    assert_eq!(
        ["Specularity", "SpecularPower"].map(|name| stored(&folder, "S.BNDL", name)),
        ["[1.5,0.0,0.0,0.0]", "[6.0,0.0,0.0,0.0]"]
    );

    session.set("drag", &name, &[4.0; 4].into()).unwrap();
    session.save_as(&folder.path("copy.BNDL")).unwrap();
    assert_eq!(
        ["copy.BNDL", "S.BNDL"].map(|file| stored(&folder, file, "Specularity")),
        ["[4.0,4.0,4.0,4.0]", "[1.5,0.0,0.0,0.0]"]
    );
    assert!(!session.has_unsaved_edits() && session.flags().scene.files.contains(&folder.path("copy.BNDL")));
}

#[test]
fn the_editor_labels_the_stand_in_and_asks_before_another_model_or_technique_drops_edits() {
    let folder = samples();
    let session = Session::open(
        &Default::default(),
        folder.setup(&format!("@S.BNDL --technique {SPECULAR} --set Specularity=2")),
        None,
    )
    .unwrap();
    let editor = Editor::new(session, &folder.path("state"), || ()).unwrap();
    let mut window =
        Harness::builder().with_max_steps(50).build_ui_state(|ui, editor: &mut Editor| editor.ui(ui), editor);
    window.run();
    window.get_by_label_contains("stand-in");
    window.state_mut().session.set("drag", &format!("{SPECULAR}.SpecularPower"), &[3.0; 4].into()).unwrap();
    folder.write("w.obj", wall(1.0));
    crate::panels::drop_file(&mut window, folder.path("w.obj"));
    for label in ["Cancel", "Technique", "Diffuse_1Bit_Doublesided_Default", "Save"] {
        window.get_by_label(label).click();
        window.run();
    }
    assert_eq!(stored(&folder, "S.BNDL", "SpecularPower"), "[3.0,3.0,3.0,3.0]");
    assert!(window.state().session.document().values.contains_key("Diffuse_1Bit_Doublesided_Default.materialDiffuse"));
}
