//! Changing, saving and comparing the tables, on the command line and in the window.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use slicelight::document::{Refusal, Session};

use super::tables::*;
use crate::archives::{extract, pack};
use crate::panels::{click, drag, press, value, window};
use crate::support::*;

/// The id of a row that differs, and each field that does with its new word.
type Changed = (u32, Vec<(usize, u32)>);

/// By table.
fn changes(folder: &Folder, place: &str) -> Vec<(&'static str, Vec<Changed>)> {
    let original = with_tables();
    let of_table = |name: &'static str| {
        let (old, new) = (rows(&original.read(name)), rows(&folder.read(&format!("{place}{name}"))));
        let fields = |id: u32, row: &[u32]| {
            Vec::from_iter(
                row.iter().copied().enumerate().filter(|&(at, word)| old.get(&id).is_none_or(|old| old[at] != word)),
            )
        };
        (name, Vec::from_iter(new.iter().map(|(&id, row)| (id, fields(id, row))).filter(|it| !it.1.is_empty())))
    };
    NAMES.map(of_table).into_iter().filter(|(_, rows)| !rows.is_empty()).collect()
}

#[test]
fn an_edit_changes_only_its_own_fields() {
    let folder = with_tables();
    let said = folder
        .run(0, "edit Light.dbc --hour 6 --set light.diffuse=#010203 --set fog.end=100 --set glow.amount=0 -o out");
    assert_has(&said, &["also serve light 5", "light.own_copy"]);
    let (end, late) = (18000.0_f32.to_bits(), 17333.334_f32.to_bits());
    let added = vec![(1, 4), (3, 720), (4, 1440), (5, 2640), (19, 3600.0_f32.to_bits()), (20, end), (21, late)];
    let expected = [
        ("LightParams.dbc", vec![(12, vec![(4, 0)])]),
        ("LightIntBand.dbc", vec![(199, vec![(18, 0xFF01_0203)])]),
        ("LightFloatBand.dbc", vec![(67, added)]),
    ];
    assert_eq!((changes(&folder, "out/"), changes(&folder, "")), (expected.into(), Vec::new()));
    let found = folder.run(1, "diff Light.dbc out/Light.dbc");
    assert_has(&found, &["light.diffuse (parameters 12, lights 1, 5): 6:#204060;", "-> 6:#010203;", "glow.amount"]);
    assert_eq!(folder.run(1, "diff Light.dbc out/Light.dbc --light 5 --hour 12"), "glow.amount: 0.5 -> 0\n");
    folder.run(0, "diff Light.dbc out/Light.dbc --light 7");

    folder.run(0, "edit Light.dbc --light 7 --set light.diffuse=12:#FF8800");
    assert_eq!(changes(&folder, ""), [("LightIntBand.dbc", vec![(235, vec![(1, 1), (2, 1440), (18, 0xFF_8800)])])]);
    assert_eq!(
        Vec::from_iter(folder.names().into_iter().filter(|name| name.ends_with(".orig"))),
        ["LightIntBand.dbc.orig"]
    );
    assert_has(&folder.run(1, "diff LightIntBand.dbc.orig Light.dbc"), &["(parameters 14, light 7)"]);
    folder.run(0, "edit Light.dbc --light 7 --from out/Light.dbc");
    folder.run(0, "diff Light.dbc out/Light.dbc --light 7");

    let crowded = Vec::from_iter((0..17).map(|hour| format!("{hour}:1"))).join(";");
    assert_has(&folder.run(2, &format!("edit Light.dbc --set 'clouds.cover={crowded}'")), &["16 keys"]);
    assert_has(&folder.run(2, "edit Light.dbc --set fog.far_clip=9"), &["not stored"]);
    assert_has(&folder.run(2, "edit Light.dbc --set sky.skybox=5"), &["no such row"]);
}

#[test]
fn a_copy_of_its_own_leaves_the_other_lights_alone() {
    let folder = with_tables();
    let said = folder.run(0, "edit Light.dbc --light 5 --set light.own_copy=true --set light.ambient=1,0,0 -o out");
    assert!(!said.contains("also serve"), "{said}");
    let counts = Vec::from_iter(changes(&folder, "out/").into_iter().map(|(_, rows)| (rows[0].0, rows.len())));
    assert_eq!(counts, [(5, 1), (22, 1), (379, 18), (127, 6)]);
    folder.run(0, "diff Light.dbc out/Light.dbc --light 1");
    assert_eq!(folder.run(1, "diff Light.dbc out/Light.dbc --light 5"), "light.ambient: 12:#68829A -> 12:#FF0000\n");
    assert_has(&folder.run(1, "diff Light.dbc out/Light.dbc"), &["(light 5): 12 -> 22", "parameters 22: added"]);
}

/// A client whose tables lie in its locale's archive.
fn with_client() -> Folder {
    let folder = folder();
    write(&folder, "tables/DBFilesClient/");
    write_skybox(&folder, "models/");
    pack(&folder, "tables", "wow/Data/enUS/locale-enUS.MPQ", "");
    pack(&folder, "models", "wow/Data/common.MPQ", "");
    folder
}

#[test]
fn a_patch_is_written_and_the_clients_archives_never_are() {
    let (folder, own) = (with_client(), "wow/Data/enUS/locale-enUS.MPQ");
    let (before, edit) = (folder.read(own), "edit wow/DBFilesClient/Light.dbc --light 7 --set glow.amount=0");
    for line in
        [edit.into(), format!("{edit} -o {own}"), format!("edit {own}/DBFilesClient/Light.dbc --set glow.amount=0")]
    {
        assert_has(&folder.run(2, &line), &["never written"]);
    }
    assert_has(&folder.run(0, &format!("{edit} -o wow/Data/patch-10.MPQ")), &["loads no archive of this name"]);
    assert!(!folder.run(0, &format!("{edit} -o wow/Data/patch-L.MPQ")).contains("warning"));
    folder.run(0, "edit wow/DBFilesClient/Light.dbc --light 9 --set sky.twilight=false -o wow/Data/patch-L.MPQ");
    extract(&folder, "wow/Data/patch-L.MPQ", "back");
    assert_eq!(
        changes(&folder, "back/DBFilesClient/"),
        [("LightParams.dbc", vec![(14, vec![(4, 0)]), (20, vec![(1, 0)])])]
    );
    assert_has(&folder.run(0, &format!("{edit} -o wow/Data/patch-4.MPQ")), &["patch-L.MPQ later"]);
    // Neither source has the edits of the patch that it is written to.
    folder.run(0, &format!("{edit}.25 -o wow/Data/patch-5.MPQ"));
    folder.run(
        0,
        &format!("edit {own}/DBFilesClient/Light.dbc --light 7 --set glow.amount=0.75 -o wow/Data/patch-6.MPQ/"),
    );
    for (source, patch) in [(own, "patch-L.MPQ"), ("wow", "patch-5.MPQ"), (own, "patch-6.MPQ/")] {
        let line =
            format!("edit {source}/DBFilesClient/Light.dbc --light 7 --set glow.amount=0.125 -o wow/Data/{patch}");
        assert_has(&folder.run(2, &line), &["would be lost"]);
    }
    assert_has(&folder.run(1, &format!("diff {own} wow/Data/patch-L.MPQ")), &["glow.amount"]);
    assert_eq!(folder.read(own), before);

    let (document, warnings) = folder.try_open("-I @wow --light 9").unwrap();
    assert_eq!((document.values["sky.twilight"].to_string(), warnings), ("false".into(), Vec::new()));
    // A patch that has gained a file of the user's is theirs.
    folder.write("more/a.txt", "a");
    pack(&folder, "more", "wow/Data/patch-L.MPQ", "");
    assert_has(&folder.run(2, &format!("{edit} -o wow/Data/patch-L.MPQ")), &["never written"]);
}

#[test]
fn a_session_saves_into_a_patch_and_goes_on_there() {
    let folder = with_client();
    let setup = folder.setup("@wow/DBFilesClient/Light.dbc --light 7 --hour 6 --set light.diffuse=#010203");
    let mut session = Session::open(&slicelight::formats::mounts(), setup, None).unwrap();
    session.set_hour(22.0);
    assert_eq!(session.document().scene().environment.lighting, session.document().stored_scene().environment.lighting);
    assert!(matches!(session.save(false), Err(Refusal::NeedsNewFile(_))));
    session.save_as(&folder.path("wow/Data/patch-L.MPQ")).unwrap();
    session.set("drag", "glow.amount", &0.0.into()).unwrap();
    session.save(false).unwrap();
    assert_eq!((session.has_unsaved_edits(), session.document().hour()), (false, 22.0));
    extract(&folder, "wow/Data/patch-L.MPQ", "back");
    let expected =
        [("LightParams.dbc", vec![(14, vec![(4, 0)])]), ("LightIntBand.dbc", vec![(235, vec![(18, 0xFF01_0203)])])];
    assert_eq!(changes(&folder, "back/DBFilesClient/"), expected);
}

#[test]
fn a_table_that_changed_meanwhile_is_merged_only_on_request() {
    let folder = with_tables();
    let mut session = Session::open(&slicelight::formats::mounts(), folder.setup("@Light.dbc"), None).unwrap();
    session.set("drag", "glow.amount", &0.0.into()).unwrap();
    folder.run(0, "edit Light.dbc --light 7 --set glow.amount=0");
    assert!(matches!(session.save(false), Err(Refusal::ChangedOnDisk(_))));
    assert_has(&session.save(true).unwrap(), &["LightParams.dbc", "also serve light 5"]);
    assert_eq!(changes(&folder, ""), [("LightParams.dbc", vec![(12, vec![(4, 0)]), (14, vec![(4, 0)])])]);
}

#[test]
fn keys_are_dragged_added_and_removed_on_their_strip() {
    let folder = with_tables();
    let window = &mut window(&folder, "ps2", "@Light.dbc --shape cube --hour 9");
    let stored = value(window, "light.diffuse");
    click(window, "Add a key of light.diffuse");
    assert_has(&value(window, "light.diffuse"), &["6:#204060;9:", ";12:#FF8800"]);
    click(window, "Remove the key of light.diffuse");
    assert_eq!(value(window, "light.diffuse"), stored);

    let [dawn, noon] =
        ["06:00", "12:00"].map(|at| window.get_by_label(&format!("light.diffuse key {at}")).rect().center());
    drag(window, noon, (noon - dawn) / 2.0);
    let hour = window.state().session.document().hour();
    assert_eq!(value(window, "light.diffuse"), format!("6:#204060;{hour}:#FF8800;22:#400080"));
    assert!((hour - 15.0).abs() < 0.2, "{hour}");
    press(window, Modifiers::COMMAND, Key::Z);
    assert_eq!(value(window, "light.diffuse"), stored);

    window.get_by_label_contains("also serve light 5");
    click(window, "Give this light its own copy");
    window.get_by_label("light.diffuse key 22:00").click_secondary();
    window.run();
    press(window, Modifiers::COMMAND, Key::S);
    let colors = rows(&folder.read("LightIntBand.dbc"));
    assert_eq!((colors[&199][1], colors[&379][1], rows(&folder.read("Light.dbc"))[&1][7]), (3, 2, 22));
    assert!(window.query_by_label_contains("also serve").is_none());
}

#[test]
fn another_light_is_chosen_and_compared_at_the_same_hour() {
    let folder = with_tables();
    folder.run(0, "edit Light.dbc --light 7 --hour 22 --set light.diffuse=1,1,1 -o mod");
    let (setup, other) = (folder.setup("@Light.dbc --shape cube --set glow.amount=0"), folder.path("mod/Light.dbc"));
    let mut session = Session::open(&slicelight::formats::mounts(), setup, Some(other)).unwrap();
    session.set_hour(22.0);
    let lights = session.document().choices().next().unwrap().clone();
    assert_eq!((&*lights.selected, &*lights.names[2]), ("1: all of map 0", "7: all of map 571"));
    session.choose(lights.selector, lights.names[2].clone()).unwrap();
    let diffuse =
        [session.document(), session.against().unwrap().1].map(|it| it.scene().environment.lighting.light.diffuse);
    assert_eq!(diffuse.map(|it| (255.0 * it).round().to_array()), [channels(0x40_0080), [255.0; 3]]);
    assert!(session.changed_values().is_empty());
}

#[test]
fn extreme_fields_never_panic() {
    let (folder, request) = (with_tables(), &Default::default());
    for name in NAMES {
        let whole = folder.read(name);
        for (offset, word) in
            (4..whole.len().min(160) - 3).step_by(4).zip([0, u32::MAX, 0x7F7F_FFFF].into_iter().cycle())
        {
            folder.write(name, [&whole[..offset], &word.to_le_bytes(), &whole[offset + 4..]].concat());
            let (files, report) = (&slicelight::formats::files(), &mut Default::default());
            let file = &slicelight::formats::read(files, &folder.path(NAMES[0])).unwrap();
            let format = file.format.table_format().unwrap();
            let outcome = format.open(files, file, request, report).and_then(|light| {
                let mut values = light.values(report);
                light.evaluate(&values);
                values.insert("light.own_copy".into(), slicelight::params::Value::Bool(true));
                format.save(files, file, request, &values, Some(&folder.path("patch.mpq")), report)?;
                format.diff(files, [file; 2], request)
            });
            assert!(outcome.map_or_else(|error| error.place.is_some(), |diff| diff.equal), "{name} at {offset}");
        }
        folder.write(name, whole);
    }
}

#[test]
fn saving_the_tables_elsewhere_keeps_a_material_s_edit() {
    let (folder, project) = (with_client(), crate::cocos::scenes::saving::lit_project());
    let mut setup = folder.setup("@wow/DBFilesClient/Light.dbc --light 7");
    setup.scene.files.push(project.path("assets/red.mtl"));
    let mut session = Session::open(&slicelight::formats::mounts(), setup, None).unwrap();
    session.set("drag", "material.level", &0.25.into()).unwrap();
    session.set("drag", "glow.amount", &0.125.into()).unwrap();
    session.save_as(&folder.path("tables")).unwrap();
    assert_eq!(Vec::from_iter(session.changed_values().into_keys()), ["material.level"]);
    assert!(session.has_unsaved_edits());
}
