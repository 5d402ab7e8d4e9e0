//! BLP textures and M2 models, whole and damaged.

use slicelight::codecs::picture;

use super::game_files::{Building, Creature, blp, texture};
use super::*;

#[test]
fn every_blp_encoding_decodes() {
    let palette = [0x4E, 0x93, 0xA7, 0, 1, 2, 3, 0];
    // Red and blue, then indices: the first texel takes 0 and the second 3.
    let colors = [0x00, 0xF8, 0x1F, 0x00, 0b1100, 0, 0, 0];
    let keyed = [0x1F, 0x00, 0x00, 0xF8, 0b1101, 0, 0, 0];
    let cases = [
        ([1, 0, 8], vec![0, 1], [[167, 147, 78, 255], [3, 2, 1, 255]]),
        ([1, 1, 8], vec![0, 1, 0b10], [[167, 147, 78, 0], [3, 2, 1, 255]]),
        ([1, 4, 8], vec![0, 1, 0x28], [[167, 147, 78, 136], [3, 2, 1, 34]]),
        ([1, 8, 8], vec![0, 1, 7, 200], [[167, 147, 78, 7], [3, 2, 1, 200]]),
        ([2, 0, 0], keyed.into(), [[255, 0, 0, 255], [0, 0, 0, 255]]),
        ([2, 1, 0], keyed.into(), [[255, 0, 0, 255], [0, 0, 0, 0]]),
        ([2, 8, 1], [[0x28, 0, 0, 0, 0, 0, 0, 0], colors].concat(), [[255, 0, 0, 136], [85, 0, 170, 34]]),
        ([2, 8, 7], [[200, 7, 0b1000, 0, 0, 0, 0, 0], colors].concat(), [[255, 0, 0, 200], [85, 0, 170, 7]]),
        ([3, 136, 2], vec![1, 2, 3, 4, 5, 6, 7, 8], [[3, 2, 1, 4], [7, 6, 5, 8]]),
    ];
    for (format, data, expected) in cases {
        let image = picture::decode("t.blp".as_ref(), &blp(format, [2, 1], &palette, &data)).unwrap();
        assert_eq!(image.as_raw(), &expected.concat(), "{format:?}");
    }
    let folder = folder();
    folder.write("noname", blp([1, 4, 8], [1, 1], &palette, &[0, 8]));
    assert_near(middle(&folder.draw("@noname")), [167.0, 147.0, 78.0].map(|level| level * 136.0 / 255.0), 1.0, "drawn");
    assert_has(&folder.run(0, "inspect noname"), &["format: blp", "encoding: palette", "alpha_bits: 4"]);
}

const TEXEL: [f32; 4] = [200.0 / 255.0, 100.0 / 255.0, 50.0 / 255.0, 0.4];

fn color(creature: Creature, flags: &str) -> [f32; 3] {
    let folder = folder();
    texture(&folder, "t.blp", &[[200, 100, 50, 102]]);
    texture(&folder, "shine.blp", &[[0, 51, 0, 255]]);
    let textures = if creature.textures.is_empty() { vec!["Creature\\Wolf\\T.BLP"] } else { creature.textures.clone() };
    Creature { textures, ..creature }.write(&folder, "wolf");
    middle(&folder.draw(&format!("@wolf.m2 --strict {FACING} {LIGHT} {flags}")))
}

#[test]
fn an_m2_has_its_own_blend_numbers_and_flags() {
    let (s, d) = (|i: usize| TEXEL[i] * LIT[i], |i: usize| BEHIND[i] / 255.0);
    let blends = [
        levels(s),
        BEHIND,
        levels(|i| 0.4 * s(i) + 0.6 * d(i)),
        levels(|i| s(i) + d(i)),
        levels(|i| 0.4 * s(i) + d(i)),
        levels(|i| TEXEL[i] * d(i)),
        levels(|i| 2.0 * TEXEL[i] * d(i)),
    ];
    let plain = Creature::default;
    let blended = (0..).zip(blends).map(|(blend, expected)| (Creature { blend, ..plain() }, expected));
    let others = [
        (Creature { flags: 1, ..plain() }, levels(|i| TEXEL[i])),
        (Creature { transparency: 0.75, ..plain() }, levels(|i| 0.25 * s(i) + 0.75 * d(i))),
        (Creature { textures: vec!["t.blp", "shine.blp"], ..plain() }, levels(|i| s(i) + [0.0, 0.2, 0.0][i])),
    ];
    for (index, (creature, expected)) in blended.chain(others).enumerate() {
        for path in ["", "--fixed-function"] {
            assert_near(color(creature.clone(), path), expected, 1.5, &format!("case {index} {path}"));
        }
    }
    let folder = folder();
    Creature { flags: 0x18, textures: vec![""], ..plain() }.write(&folder, "a");
    let stage = folder.open("@a.m2").scene().graph;
    let state = stage.materials[0].passes[0].state;
    assert_eq!((state.depth_compare, state.depth_write), (wgpu::CompareFunction::Always, false));
}

#[test]
fn full_fog_hides_an_added_batch_and_colours_an_opaque_one() {
    assert_near(color(Creature { blend: 4, ..Creature::default() }, FULL_FOG), BEHIND, 1.0, "Add");
    assert_near(color(Creature::default(), FULL_FOG), [64.0, 128.0, 192.0], 1.0, "Opaque");
    assert_near(color(Creature { flags: 3, ..Creature::default() }, FULL_FOG), [200.0, 100.0, 50.0], 1.0, "no fog");
}

#[test]
fn a_creature_wears_the_skin_beside_it_or_the_one_that_is_given() {
    let folder = folder();
    Creature { flags: 1, textures: vec![""], ..Creature::default() }.write(&folder, "Wolf");
    assert_has(&folder.error("@Wolf.m2 --strict"), &["type 11", "WolfSkin.blp"]);
    folder.solid("given.png", [1, 2, 3, 255]);
    assert_eq!(middle(&folder.draw(&format!("@Wolf.m2 @given.png --strict {FACING}"))), [1.0, 2.0, 3.0]);
    texture(&folder, "WOLFSKINGREY.blp", &[[90, 80, 70, 255]]);
    std::fs::rename(folder.path("Wolf00.skin"), folder.path("wolf01.SKIN")).unwrap();
    assert_eq!(middle(&folder.draw(&format!("@Wolf.m2 --strict {FACING}"))), [90.0, 80.0, 70.0]);
    assert_has(&folder.run(0, "inspect Wolf.m2"), &["version: 264", "effect: Diffuse_T1Combiners_Opaque"]);
    std::fs::remove_file(folder.path("wolf01.SKIN")).unwrap();
    assert_has(&folder.error("@Wolf.m2"), &["Wolf00.skin"]);
}

#[test]
fn a_cut_or_damaged_file_opens_or_gives_an_error_with_its_place() {
    let folder = folder();
    Creature { textures: vec!["t.blp"], ..Creature::default() }.write(&folder, "a");
    Building { colors: vec![[9; 4]], ..Building::default() }.write(&folder, "b");
    texture(&folder, "t.blp", &[[9; 4]]);
    for (name, opened) in
        [("a.m2", "a.m2"), ("a00.skin", "a.m2"), ("b.wmo", "b.wmo"), ("b_000.wmo", "b.wmo"), ("t.blp", "t.blp")]
    {
        let (whole, mut located) = (folder.read(name), 0);
        for at in (4..whole.len().min(640)).step_by(4) {
            let mut damaged = whole.clone();
            damaged[at..whole.len().min(at + 4)].fill(0xFF);
            for bytes in [&whole[..at], &damaged] {
                folder.write(name, bytes);
                if let Err(error) = folder.try_open(&format!("@{opened} --stage studio")) {
                    located += usize::from(error.place.unwrap().offset.is_some());
                }
            }
        }
        assert!(located > 20, "{name}: {located}");
        folder.write(name, whole);
    }
}

#[test]
fn a_skin_whose_batches_repeat_without_measure_is_refused() {
    let folder = folder();
    Creature { textures: vec![""], ..Creature::default() }.write(&folder, "a");
    let mut skin = folder.read("a00.skin");
    let batch = skin[skin.len() - 24..].to_vec();
    let section = [&[0; 10][..], &[0xFF; 2], &[0; 36]].concat();
    for (at, count, record) in [(12, 0xFFFF, vec![0; 2]), (28, 1, section), (36, 4096, batch)] {
        let array = [count as u32, skin.len() as u32];
        skin[at..at + 8].copy_from_slice(bytemuck::cast_slice(&array));
        skin.extend(record.repeat(count));
    }
    folder.write("a00.skin", skin);
    assert_has(&folder.error("@a.m2"), &["a00.skin at offset 0x24", "more than 16 times over"]);
}

#[test]
fn export_writes_a_blp_as_a_png() {
    let folder = folder();
    texture(&folder, "Fur.blp", &[[1, 2, 3, 4], [5, 6, 7, 0]]);
    folder.run(0, "export Fur.blp -o out");
    assert_eq!(folder.image("out/Fur.png").as_raw(), &[1, 2, 3, 4, 5, 6, 7, 0]);
}

#[test]
fn a_command_for_environments_says_what_it_was_given() {
    let folder = folder();
    Creature::default().write(&folder, "a");
    Building::default().write(&folder, "b");
    texture(&folder, "t.blp", &[[9; 4]]);
    for (line, kind) in
        [("export a.m2 -o out", "M2"), ("diff b.wmo b.wmo", "WMO"), ("edit t.blp --set fog.end=1", "BLP")]
    {
        assert_has(&folder.run(2, line), &[kind, "not an ENVIRO.DAT"]);
    }
}

#[test]
fn a_later_model_names_its_textures_and_skins_by_number() {
    let folder = folder();
    Creature { flags: 1, textures: vec!["", ""], kinds: vec![0, 0], ..Creature::default() }.write(&folder, "a");
    let chunk = |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body].concat();
    let (skins, textures) = (chunk(b"SFID", &[7, 0, 0, 0]), chunk(b"TXID", &[8, 0, 0, 0, 9, 0, 0, 0]));
    folder.write("a.m2", [chunk(b"MD21", &folder.read("a.m2")), skins, textures].concat());
    assert_has(&folder.error("@a.m2 --strict"), &["8.blp"]);
    std::fs::remove_file(folder.path("a00.skin")).unwrap();
    assert_has(&folder.error("@a.m2"), &["a00.skin or 7.skin"]);
    Creature { textures: vec!["", ""], ..Creature::default() }.write(&folder, "b");
    folder.write("7.skin", folder.read("b00.skin"));
    texture(&folder, "8.blp", &[[200, 0, 0, 255]]);
    folder.solid("9.png", [0, 100, 0, 255]);
    assert_eq!(middle(&folder.draw(&format!("@a.m2 --strict {FACING}"))), [200.0, 100.0, 0.0]);
}

#[test]
fn a_given_image_fills_only_replaceable_textures() {
    let folder = folder();
    folder.solid("given.png", [100, 0, 0, 255]);
    texture(&folder, "own.blp", &[[0, 50, 0, 255]]);
    for (textures, kinds, expected) in [
        (vec!["own.blp"], vec![0], [0.0, 50.0, 0.0]),
        (vec![""], vec![2], [100.0, 0.0, 0.0]),
        (vec![""], vec![12], [100.0, 0.0, 0.0]),
        (vec!["", "own.blp"], vec![2, 0], [100.0, 50.0, 0.0]),
        (vec!["own.blp", ""], vec![0, 11], [100.0, 50.0, 0.0]),
    ] {
        Creature { flags: 1, textures, kinds: kinds.clone(), ..Creature::default() }.write(&folder, "a");
        assert_eq!(middle(&folder.draw(&format!("@a.m2 @given.png --strict {FACING}"))), expected, "{kinds:?}");
        assert_eq!(folder.try_open("@a.m2 @given.png").unwrap().1.concat().contains("not used"), kinds == [0]);
    }
}

#[test]
fn an_item_wears_the_image_of_its_own_name_but_not_a_capture_of_itself() {
    let folder = folder();
    Creature { flags: 1, textures: vec![""], kinds: vec![2], ..Creature::default() }.write(&folder, "Axe");
    folder.run(0, "capture Axe.m2 --size 8x8 -o Axe.png");
    assert_has(&folder.error("@Axe.m2 --strict"), &["type 2", "put Axe.blp beside it"]);
    let red = || middle(&folder.draw(&format!("@Axe.m2 --strict {FACING}")))[0];
    texture(&folder, "AxeBlue.blp", &[[10, 0, 0, 255]]);
    assert_eq!(red(), 10.0);
    folder.solid("Axe.png", [20, 0, 0, 255]);
    assert_eq!(red(), 20.0);
    texture(&folder, "AXE.BLP", &[[30, 0, 0, 255]]);
    assert_eq!(red(), 30.0);
}

#[test]
fn one_warning_lists_what_a_model_holds_that_is_not_drawn() {
    let folder = folder();
    texture(&folder, "t.blp", &[[9; 4]]);
    Creature { textures: vec!["t.blp"], ..Creature::default() }.write(&folder, "a");
    assert_eq!(folder.try_open("@a.m2").unwrap().1, [""; 0]);
    let mut file = folder.read("a.m2");
    file[0x108] = 1;
    folder.write("a.m2", file);
    let warnings = folder.try_open("@a.m2 --strict").unwrap().1;
    assert!(warnings.len() == 1 && warnings[0].ends_with("not drawn: lights"), "{warnings:?}");
}
