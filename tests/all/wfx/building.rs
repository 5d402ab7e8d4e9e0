//! A WMO's materials choose their effects, blend modes and light.

use super::game_files::{Building, Creature, chunk, texture};
use super::*;

const WHITE: [u8; 4] = [255; 4];
const UNIFIED: u32 = 2;
const OWN_AMBIENT: [f32; 3] = [0.2, 0.4, 0.6];

fn inside() -> Building {
    Building { zone: 1, ..Building::default() }
}

fn outside() -> Building {
    Building { zone: 2, ..Building::default() }
}

/// The building lies two folders below the one that its textures' paths count from.
fn built(building: &Building, first: &[[u8; 4]]) -> Folder {
    let folder = folder();
    building.write(&folder, "World/wmo/Inn");
    texture(&folder, "tex/First.blp", first);
    texture(&folder, "tex/second.BLP", &[[0, 255, 0, 255], [0, 0, 255, 255]]);
    folder
}

fn view(folder: &Folder, flags: &str) -> RgbaImage {
    folder.draw(&format!("@World/wmo/Inn.wmo --strict {FACING} {LIGHT} {flags}"))
}

fn color(building: &Building, texel: [u8; 4], flags: &str) -> [f32; 3] {
    middle(&view(&built(building, &[texel]), flags))
}

#[test]
fn an_opaque_wall_ignores_its_texture_s_alpha() {
    assert_near(color(&inside(), [200, 100, 50, 0], ""), [200.0, 100.0, 50.0], 1.0, "alpha 0");
}

#[test]
fn the_alpha_key_is_224_and_a_discarded_texel_writes_no_depth() {
    for (shader, alpha, is_drawn) in [(0, 223, false), (0, 224, true), (4, 223, true), (4, 224, true)] {
        let folder = built(&Building { blend: 1, shader, ..inside() }, &[[200, 100, 50, alpha]]);
        texture(&folder, "blue.blp", &[[0, 0, 255, 255]]);
        Creature { flags: 1, textures: vec!["blue.blp"], depth: 1.0, ..Creature::default() }.write(&folder, "far");
        let expected = if is_drawn { [200.0, 100.0, 50.0] } else { [0.0, 0.0, 255.0] };
        assert_near(middle(&view(&folder, "@far.m2")), expected, 1.0, &format!("shader {shader}, alpha {alpha}"));
    }
}

#[test]
fn composite_mixes_by_the_second_colour_and_reads_the_second_coordinates() {
    let colors = vec![[128, 128, 128, 255], [9, 9, 9, 64]];
    let building = Building { flags: UNIFIED | 8, shader: 6, material_flags: 1, colors, ..outside() };
    assert_near(color(&building, [255, 0, 0, 255], ""), [64.0, 0.0, 191.0], 1.0, "composite");
    let folder = built(&Building { flags: 0, ..building }, &[WHITE]);
    assert_has(&folder.try_open("@World/wmo/Inn.wmo").unwrap().1[0], &["shader 6", "drawn as Diffuse"]);
}

#[test]
fn vertex_colours_are_adjusted_as_the_game_loads_them() {
    for (flags, alpha, expected) in
        [(0, 0, [100.0, 60.0, 20.0]), (0, 64, [200.0, 120.0, 40.0]), (8, 0, [200.0, 120.0, 40.0])]
    {
        let building = Building { flags, colors: vec![[100, 60, 20, alpha]], ..inside() };
        assert_near(color(&building, WHITE, ""), expected, 1.0, &format!("flags {flags}, alpha {alpha}"));
    }
}

#[test]
fn a_two_sided_pane_blends_over_a_model_that_is_listed_after_it() {
    let pane = Building { blend: 2, material_flags: 4, ..inside() };
    let folder = built(&pane, &[[255, 0, 0, 128]]);
    texture(&folder, "blue.blp", &[[0, 0, 255, 255]]);
    for side in [1.0, -1.0] {
        Creature { flags: 5, textures: vec!["blue.blp"], depth: side, ..Creature::default() }.write(&folder, "far");
        assert_near(middle(&view(&folder, &format!("@far.m2 --camera 0,0,{side}"))), [128.0, 0.0, 127.0], 1.0, "pane");
    }
    assert_eq!(color(&inside(), WHITE, "--camera 0,0,-1"), BEHIND, "one-sided");
}

#[test]
fn each_batch_takes_the_light_of_its_zone_and_flags() {
    let (half, v) = (127.0 / 255.0, 20.0 / 255.0);
    let window = |i: usize| (0.5 + AMBIENT[i]) / 2.0 * 1.6 + 16.0 / 255.0;
    let baked = || vec![[40, 40, 40, 0]];
    let doorway = || vec![[40, 40, 40, 51]];
    let cases = [
        (outside(), levels(|i| 2.0 * half * LIT[i])),
        (Building { material_flags: 1, ..outside() }, [254.0; 3]),
        (Building { material_flags: 1, colors: baked(), ..outside() }, levels(|i| 2.0 * v * LIT[i])),
        (Building { material_flags: 0x20, ..outside() }, levels(|i| 2.0 * half * window(i))),
        (Building { material_flags: 0x10, ..outside() }, levels(|i| 2.0 * half * LIT[i] + 0.5 * [0.4, 0.2, 0.0][i])),
        (Building { colors: doorway(), ..Building::default() }, levels(|i| 2.0 * v * (0.2 * LIT[i] + 0.8))),
        (Building { flags: UNIFIED, ..outside() }, levels(|i| 2.0 * half * LIT[i])),
        (Building { flags: UNIFIED, material_flags: 1, colors: baked(), ..outside() }, [40.0; 3]),
        (Building { flags: UNIFIED, colors: baked(), ..inside() }, levels(|i| 2.0 * (half * OWN_AMBIENT[i] + v))),
        (Building { flags: UNIFIED, material_flags: 0x20, ..inside() }, levels(|i| 2.0 * half * window(i))),
        (
            Building { flags: UNIFIED, colors: doorway(), ..Building::default() },
            levels(|i| 2.0 * (v + half * (0.2 * LIT[i] + 0.8 * OWN_AMBIENT[i]))),
        ),
    ];
    for (index, (building, expected)) in cases.into_iter().enumerate() {
        for path in ["", "--fixed-function"] {
            let found = color(&building, WHITE, &format!("--set material.night=0.5 {path}"));
            assert_near(found, expected, 1.5, &format!("case {index} {path}"));
        }
    }
}

#[test]
fn a_building_fogs_to_the_scene_s_colour_and_clamps_as_its_flags_say() {
    let added = color(&Building { blend: 3, ..inside() }, WHITE, FULL_FOG);
    assert_near(added, [BEHIND[0] + 64.0, 255.0, 255.0], 1.0, "Add");
    assert_near(color(&Building { material_flags: 2, ..inside() }, WHITE, FULL_FOG), [254.0; 3], 1.0, "no fog");
    // U runs from 0 to 2, and this pixel is near 1.25.
    for (material_flags, is_first) in [(0, true), (0x40, false), (0x80, true)] {
        let folder = built(&Building { material_flags, ..inside() }, &[[0, 0, 0, 255], WHITE]);
        for given in ["", "@tex/First.blp", "--texture 0=@tex/First.blp"] {
            assert_eq!(rgb(&view(&folder, given), 10, 8)[0] < 64.0, is_first, "flags {material_flags} {given}");
        }
    }
}

#[test]
fn shader_numbers_choose_effects_from_the_user_s_files_or_else_ours() {
    for (shader, name) in
        ["Diffuse", "Specular", "Metal", "Env", "Opaque", "EnvMetal", "Composite"].into_iter().enumerate()
    {
        let folder = built(&Building { flags: UNIFIED, shader: shader as u32, ..outside() }, &[[9, 9, 9, 9]]);
        assert_eq!(folder.json("inspect World/wmo/Inn.wmo --json")["materials"][0]["effect"], format!("MapObjU{name}"));
    }
    let folder = built(&inside(), &[[100, 100, 100, 255]]);
    let effect = |name: &str, operation: &str| {
        format!("Effect({name}) {{ FixedFunc() {{ Pass(1) {{ ColorOp0({operation}); }} }} }}\n")
    };
    folder.write("plain.wfx", effect("MapObjDiffuse", "Add") + &effect("MapObjOpaque", "Mod"));
    folder.write("unified.wfx", effect("MapObjUOpaque", "Add"));
    folder.write("other.wfx", effect("Other", "PassThru"));
    for (flags, expected) in [
        ("@unified.wfx @plain.wfx", 50.0),
        ("@unified.wfx", 100.0),
        ("@other.wfx", 127.0),
        ("@plain.wfx --effect MapObjDiffuse", 227.0),
    ] {
        assert_near(middle(&view(&folder, flags)), [expected; 3], 1.0, flags);
    }
}

#[test]
fn a_missing_texture_or_group_is_named_and_gets_a_placeholder() {
    let folder = folder();
    Building { missing_groups: 1, ..inside() }.write(&folder, "Inn");
    let (document, warnings) = folder.try_open(&format!("@Inn.wmo {FACING} --camera 0,0,4 --size 256x256")).unwrap();
    assert_has(&warnings.concat(), &["TEX\\FIRST.BLP", "Inn_001.wmo", "group 1 is missing"]);
    let image = draw(&document);
    // The checker, and the edge of the missing group's box.
    assert!(rgb(&image, 128, 128)[1] < 97.0 && rgb(&image, 128, 32) == [255.0, 0.0, 255.0]);
    assert_has(&folder.error("@Inn.wmo --strict"), &["TEX\\FIRST.BLP"]);
    folder.solid("first.png", [10, 20, 30, 255]);
    assert_near(middle(&folder.draw(&format!("@Inn_000.wmo --strict {FACING}"))), [10.0, 20.0, 30.0], 1.0, "one group");
}

#[test]
fn game_paths_count_from_each_include_folder_before_those_above_the_model() {
    let folder = folder();
    inside().write(&folder, "game/World/Inn");
    Creature { flags: 1, textures: vec!["Tex\\First.blp"], ..Creature::default() }.write(&folder, "game/World/Wolf");
    for (name, level) in [("game/tex/first.blp", 10), ("patch/TEX/first.blp", 20), ("base/tex/First.BLP", 30)] {
        texture(&folder, name, &[[level, level, level, 255]]);
    }
    texture(&folder, "flat/first.blp", &[[40, 40, 40, 255]]);
    let shows = |flags: &str, level: f32| {
        for model in ["Inn.wmo", "Wolf.m2"] {
            let image = folder.draw(&format!("@game/World/{model} --strict {FACING} {flags}"));
            assert_near(middle(&image), [level; 3], 1.0, &format!("{model} {flags}"));
        }
    };
    shows("-I @flat", 10.0);
    shows("-I @flat -I @patch -I @base", 20.0);
    std::fs::remove_dir_all(folder.path("game/tex")).unwrap();
    shows("-I @flat", 40.0);
    for (code, line) in [(2, "inspect"), (0, "inspect -I base"), (1, "check"), (0, "check -I base")] {
        folder.run(code, &format!("{line} game/World/Inn.wmo --strict"));
    }
}

#[test]
fn a_lone_group_is_the_file_that_was_named() {
    let folder = folder();
    texture(&folder, "first.blp", &[WHITE]);
    Building { colors: vec![[100, 60, 20, 0]], ..inside() }.write(&folder, "Inn");
    ["Inn_000.bak", "Inn_007.wmo"].iter().for_each(|name| _ = folder.write(name, folder.read("Inn_000.wmo")));
    inside().write(&folder, "Inn");
    assert_near(middle(&folder.draw(&format!("@Inn_000.bak {FACING}"))), [100.0, 60.0, 20.0], 1.0, "the copy");
    assert_has(&folder.error("@Inn_007.wmo"), &["this is group 7", "Inn.wmo has 1"]);
}

#[test]
fn a_unified_building_s_outdoor_group_has_the_sun_on_its_interior_batches() {
    let (sunlit, indoors) = (levels(|i| 254.0 / 255.0 * LIT[i]), levels(|i| 254.0 / 255.0 * OWN_AMBIENT[i]));
    for (flags, group_flags, expected) in
        [(UNIFIED, 0x8, sunlit), (UNIFIED, 0x40, sunlit), (UNIFIED, 0x2000, indoors), (0, 0x8, [254.0; 3])]
    {
        let found = color(&Building { flags, group_flags, ..inside() }, WHITE, "");
        assert_near(found, expected, 1.5, &format!("flags {flags} and {group_flags}"));
    }
}

#[test]
fn a_later_building_has_large_material_numbers_and_numbered_files() {
    let folder = built(&Building { unused_materials: 300, ..inside() }, &[[200, 100, 50, 255]]);
    assert_near(middle(&view(&folder, "")), [200.0, 100.0, 50.0], 1.0, "material 300");
    std::fs::rename(folder.path("World/wmo/Inn_000.wmo"), folder.path("World/wmo/77.wmo")).unwrap();
    folder.write("World/wmo/Inn.wmo", [folder.read("World/wmo/Inn.wmo"), chunk("GFID", &[77, 0, 0, 0])].concat());
    assert_near(middle(&view(&folder, "")), [200.0, 100.0, 50.0], 1.0, "GFID");
}

#[test]
fn a_group_whose_size_is_wrong_opens_unless_it_is_cut_short() {
    let folder = built(&inside(), &[[200, 100, 50, 255]]);
    let (name, mut group) = ("World/wmo/Inn_000.wmo", folder.read("World/wmo/Inn_000.wmo"));
    for (change, warnings) in [(-16, 0), (44, 1)] {
        let size = group.len() as i32 - 20 + change;
        group[16..20].copy_from_slice(&size.to_le_bytes());
        folder.write(name, &group);
        assert_near(middle(&view(&folder, "")), [200.0, 100.0, 50.0], 1.0, &format!("{change}"));
        assert_eq!(folder.try_open("@World/wmo/Inn.wmo").unwrap().1.len(), warnings);
    }
    // The last chunk has 32 bytes.
    for lost in [1, 28, 32] {
        folder.write(name, &group[..group.len() - lost]);
        assert_has(&folder.error("@World/wmo/Inn.wmo"), &["Inn_000.wmo at offset", "truncated"]);
    }
}

#[test]
fn a_warning_names_a_building_s_skybox() {
    let folder = built(&Building { root_chunks: chunk("MOSB", b"Sky.mdx\0"), ..inside() }, &[WHITE]);
    let warnings = folder.try_open("@World/wmo/Inn.wmo --strict").unwrap().1;
    assert!(warnings.len() == 1 && warnings[0].ends_with("Inn.wmo: not drawn: a skybox"), "{warnings:?}");
}
