//! A WMO's doodads, liquids and fog.

use super::emitters::fountain;
use super::game_files::{Building, Creature, bytes, chunk, padded, table, texture};
use super::puppet::{Emitter, Puppet};
use super::*;

const OUTDOORS: u32 = 0x8;
const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// A record of `MODD` for the model `World\Chair.mdx`.
fn doodad(position: [f32; 3], rotation: [f32; 4], scale: f32, [r, g, b]: [u8; 3]) -> Vec<u8> {
    [vec![0; 4], bytes(&position), bytes(&rotation), bytes(&[scale]), vec![b, g, r, 255]].concat()
}

/// Its wall is far behind the origin. Each set is a name and a range of doodads.
fn furnished(group_flags: u32, doodads: &[Vec<u8>], sets: &[(&str, u32, u32)]) -> Folder {
    let set = |&(name, first, count): &(&str, u32, u32)| [padded(name.into(), 20), bytes(&[first, count, 0])].concat();
    let sets = chunk("MODS", &Vec::from_iter(sets.iter().flat_map(set)));
    let root_chunks = [sets, chunk("MODN", b"World\\Chair.mdx\0"), chunk("MODD", &doodads.concat())].concat();
    let group_chunks = chunk("MODR", &bytes(&Vec::from_iter(0..doodads.len() as u16)));
    let folder = with_textures(&Building { group_flags, root_chunks, group_chunks, ..Building::default() });
    Creature { textures: vec!["tex\\first.blp"], ..Creature::default() }.write(&folder, "World/Chair");
    folder
}

fn with_textures(building: &Building) -> Folder {
    let folder = folder();
    Building { zone: 1, depth: 900.0, ..building.clone() }.write(&folder, "World/wmo/Inn");
    texture(&folder, "tex/first.blp", &[[255; 4]]);
    folder
}

fn view(folder: &Folder, flags: &str) -> RgbaImage {
    folder.draw(&format!("@World/wmo/Inn.wmo --strict {FACING} {LIGHT} {flags}"))
}

#[test]
fn a_doodad_has_its_own_light_indoors_and_the_sun_outdoors() {
    let facing = 0.308 / 0.308_f32.hypot(0.308).hypot(0.9);
    let lit = |ambient: [f32; 3], direct: [f32; 3]| [0, 1, 2].map(|i| ambient[i] + facing * direct[i]);
    for (flags, color, expected) in [
        (0, [192, 96, 0], lit([96.0, 48.0, 0.0], [192.0, 96.0, 0.0])),
        (0, [14, 28, 56], lit([14.0, 28.0, 56.0], [28.0, 56.0, 112.0])),
        (OUTDOORS, [192, 96, 0], levels(|i| LIT[i])),
    ] {
        let folder = furnished(flags, &[doodad([0.0; 3], UPRIGHT, 1.0, color)], &[("All", 0, 1)]);
        folder.write("MapObj.wfx", fixed("Add", "ColorOp0(Add);").replace("(A,", "(MapObjOpaque,"));
        for more in ["", "--fixed-function", "@MapObj.wfx"] {
            assert_near(middle(&view(&folder, more)), expected, 1.0, &format!("{color:?} {more}"));
        }
    }
}

#[test]
fn the_first_set_stands_with_the_chosen_one_and_copies_share_their_mesh() {
    let (half, grey) = (std::f32::consts::FRAC_1_SQRT_2, [99; 3]);
    let doodads = [
        doodad([0.0; 3], UPRIGHT, 1.0, grey),
        doodad([0.0, 5.0, 0.0], UPRIGHT, 2.0, grey),
        doodad([7.0, 0.0, 3.0], [0.0, 0.0, half, half], 3.0, grey),
    ];
    let folder = furnished(0, &doodads, &[("Global", 0, 1), ("Feast", 1, 1), ("Ruin", 2, 1)]);
    let corner = |folder: &Folder, flags| {
        let entry = folder.json(&format!("inspect World/wmo/Inn.wmo --json {flags}"));
        [0, 1, 2].map(|axis| entry["max"][axis].as_f64().unwrap().round())
    };
    for (flags, expected) in
        [("", [1.0, 1.0, 0.0]), ("--variant feast", [7.0, 2.0, 0.0]), ("--variant 2", [1.0, 6.0, 10.0])]
    {
        assert_eq!(corner(&folder, flags), expected, "{flags}");
    }
    assert_has(&folder.error("@World/wmo/Inn.wmo --variant Fest"), &["did you mean `Feast`"]);
    assert_eq!(["", "--hide chair", "--hide doodads"].map(|flags| covered(&view(&folder, flags))), [256, 0, 0]);
    let graph = folder.open("@World/wmo/Inn.wmo --variant Ruin").scene().graph;
    let [one, other] = [1, 2].map(|index| &graph.instances[index]);
    assert!(std::sync::Arc::ptr_eq(&one.mesh, &other.mesh) && one.material == other.material && one.is_static());
    assert_eq!(corner(&furnished(0, &doodads, &[("Global", 0, 0), ("Feast", 1, 1)]), ""), [7.0, 2.0, 0.0]);
}

#[test]
fn a_missing_or_damaged_doodad_is_named_and_left_out() {
    let folder = furnished(0, &[doodad([0.0; 3], UPRIGHT, 1.0, [9; 3])], &[]);
    folder.write("World/Chair.m2", b"MD20\x08\x01\0\0");
    assert_has(&folder.error("@World/wmo/Inn.wmo --strict"), &["Chair.m2 at offset"]);
    assert_has(&folder.try_open("@World/wmo/Inn.wmo").unwrap().1[0], &["this doodad is left out"]);
    std::fs::remove_file(folder.path("World/Chair.m2")).unwrap();
    assert_has(&folder.try_open("@World/wmo/Inn.wmo").unwrap().1[0], &["World\\Chair.mdx", "they are left out"]);
}

#[test]
fn two_copies_of_a_fire_burn_differently() {
    let folder = furnished(0, &[-0.5, 0.5].map(|right| doodad([0.0, right, 0.0], UPRIGHT, 0.2, [9; 3])), &[]);
    let emitter = Some(Emitter { spread: 1.0, ..fountain() });
    Puppet { geosets: Vec::new(), emitter, ..Puppet::default() }.write(&folder, "World/Chair");
    texture(&folder, "t.blp", &[[255; 4]]);
    let document = folder.open(&format!("@World/wmo/Inn.wmo --strict {FACING} --time 0.1"));
    let scene = document.scene();
    let frame = scene.frame(&document.view().unwrap(), None);
    let [one, other] = [1, 2].map(|index| &frame.mesh(index).positions);
    assert!(one.len() == 16 && other.len() == 16 && one != other && document.playback.clips.is_empty());
}

const FROM_ABOVE: &str = "--camera 0,4.16667,0.001 --target 0,0,0 --fov 90 --size 16x16 --background 0.2,0.6,0.8";

/// Two tiles each way about the origin, of which one is absent.
fn pool(kind: u8, group_flags: u32) -> Folder {
    let vertices = [vec![255, 0, 0, 0], bytes(&[0.0_f32])].concat().repeat(9);
    let corner = bytes(&[-25.0_f32 / 6.0, -25.0 / 6.0, 0.0]);
    let liquid = [bytes(&[3_u32, 3, 2, 2]), corner, vec![0; 2], vertices, vec![kind, kind, kind, 15]].concat();
    let folder = with_textures(&Building { group_flags, group_chunks: chunk("MLIQ", &liquid), ..Building::default() });
    let mut group = folder.read("World/wmo/Inn_000.wmo");
    group[72] = 15;
    folder.write("World/wmo/Inn_000.wmo", group);
    folder
}

#[test]
fn water_is_lit_and_blended_and_cycles_through_its_textures() {
    let folder = pool(0, OUTDOORS);
    assert_has(&folder.try_open("@World/wmo/Inn.wmo").unwrap().1[0], &["plain colour", "lake_a.1.blp"]);
    let texels = [[51, 0, 0, 0], [0, 0, 0, 204]];
    (1..)
        .zip(texels)
        .for_each(|(number, texel)| texture(&folder, &format!("XTextures/river/lake_a.{number}.blp"), &[texel]));
    for (time, added) in [(0.1, [0.2, 0.0, 0.0]), (0.7, [0.2; 3]), (1.3, [0.2, 0.0, 0.0])] {
        let image = folder.draw(&format!("@World/wmo/Inn.wmo --strict {FROM_ABOVE} {LIGHT} --time {time}"));
        let water = |i: usize| [0.16, 0.36, 0.44][i] * (AMBIENT[i] + 0.4) + added[i];
        assert_near(
            rgb(&image, 3, 3),
            levels(|i| 0.7 * water(i) + 0.3 * BEHIND[i] / 255.0),
            1.5,
            &format!("at {time}"),
        );
        assert_eq!((covered(&image), rgb(&image, 12, 12)), (192, BEHIND));
    }
}

#[test]
fn water_takes_its_colour_and_its_opacity_from_the_game_s_light() {
    let folder = pool(0, OUTDOORS);
    crate::wow_light::tables::write(&folder, "");
    let document = folder.open(&format!("@World/wmo/Inn.wmo @Light.dbc {FROM_ABOVE}"));
    let environment = document.scene().environment;
    let (deep, light) = (&environment.values["river_far"], environment.lighting.scenery_light);
    let water = deep.vec3() * (light.ambient + light.diffuse * light.direction.y).min(glam::Vec3::ONE);
    let opacity = deep.component(3);
    assert!(opacity > 0.0 && opacity != 0.7, "{deep:?}");
    assert_near(
        rgb(&draw(&document), 3, 3),
        levels(|i| opacity * water[i] + (1.0 - opacity) * BEHIND[i] / 255.0),
        2.0,
        "deep",
    );
}

#[test]
fn magma_is_unlit_and_opaque_and_takes_its_textures_from_the_table() {
    let folder = pool(2, 0);
    table(&folder, "LiquidType", 45, &[&[(0, "19"), (3, "2"), (15, "Hot\\rock.%d.blp")]]);
    texture(&folder, "Hot/rock.1.blp", &[[250, 90, 10, 7]]);
    assert_eq!(
        rgb(&folder.draw(&format!("@World/wmo/Inn.wmo --strict {FROM_ABOVE} {LIGHT}")), 3, 3),
        [250.0, 90.0, 10.0]
    );
}

#[test]
fn the_building_s_fog_grows_with_the_distance_from_its_door() {
    // The square lies flat as a floor, 100 yards each way, and one corner is raised to give the room a height.
    let floor = [[-100.0_f32, -100.0, -2.0], [100.0, -100.0, -2.0], [100.0, 100.0, -2.0], [-100.0, 100.0, 2.0]];
    let fog = |radii: [f32; 2], end: f32, color: u32| {
        padded([vec![0; 4], bytes(&[50.0, -50.0, 0.0, radii[0], radii[1], end, 0.0]), bytes(&[color])].concat(), 48)
    };
    let door = [[50.0_f32, -90.0, -9.0], [50.0, -90.0, 9.0], [70.0, -90.0, 9.0], [70.0, -90.0, -9.0]];
    let root_chunks = [
        chunk("MFOG", &[fog([0.0; 2], 100.0, 0xFF00_00FF), fog([10.0, 30.0], 40.0, 0xFFFF_0000)].concat()),
        chunk("MOPV", &bytes(&door)),
        chunk("MOPT", &padded(bytes(&[0_u16, 4]), 20)),
        chunk("MOPR", &bytes(&[0_u16, 1, 1, 0])),
    ];
    let folder =
        with_textures(&Building { root_chunks: root_chunks.concat(), missing_groups: 1, ..Building::default() });
    let (mut root, mut group) = (folder.read("World/wmo/Inn.wmo"), folder.read("World/wmo/Inn_000.wmo"));
    let body = |file: &[u8], name: &[u8]| file.windows(4).position(|it| it == name).unwrap() + 8;
    let (infos, positions) = (body(&root, b"IGOM"), body(&group, b"TVOM"));
    (root[infos + 32], group[58], group[68]) = (OUTDOORS as u8, 1, 1);
    group[positions..positions + 48].copy_from_slice(&bytes(&floor));
    folder.write("World/wmo/Inn.wmo", root);
    folder.write("World/wmo/Inn_000.wmo", group);
    let eye = folder.open("@World/wmo/Inn.wmo --shot inside").view().unwrap().camera.eye;
    assert!((eye.y - 0.2).abs() < 1e-3 && eye.length() < 3.0, "the shot stands 2.2 above the floor: {eye}");
    let outdoors = "$psp-legends --stage studio --set fog.start=0 --set fog.end=200 --set fog.color=0,1,0";
    for (eye, color, end) in [
        ("-50,0,50", [1.0, 0.0, 0.0], 40.0),
        ("-30,0,50", [0.5, 0.0, 0.5], 70.0),
        ("-85,0,60", [0.0, 0.8, 0.2], 180.0),
        ("-50,9,50", [0.0, 1.0, 0.0], 200.0),
    ] {
        let document = folder.open(&format!("@World/wmo/Inn.wmo {outdoors} --camera {eye} --target 0,0,0"));
        let inputs = document.scene().frame(&document.view().unwrap(), None).inputs;
        assert_near(inputs.lighting.fog.color.into(), color, 0.01, eye);
        assert!(
            (inputs.fog_range(inputs.lighting.fog.strength).y - end).abs() < 0.5,
            "{eye}: {:?}",
            inputs.lighting.fog
        );
    }
}
