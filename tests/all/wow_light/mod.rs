//! World of Warcraft's outdoor light: its values, and what they draw.

mod editing;
pub mod tables;

use glam::{Vec3, vec3};
use serde_json::{Value as Json, json};

use self::tables::*;
use crate::support::*;
use crate::wfx::game_files::{Building, texture};

fn param(described: &Json, name: &str) -> Json {
    described["params"].as_array().unwrap().iter().find(|param| param["name"] == name).unwrap()["value"].clone()
}

fn floats(json: &Json) -> [f32; 3] {
    [0, 1, 2].map(|index| json[index].as_f64().unwrap_or_default() as f32)
}

/// What the reference states for light 1.
fn assert_reference_values(folder: &Folder, table: &str) {
    let noon = folder.json(&format!("inspect {table} --light 1 --hour 12 --json"));
    let colors =
        [("light.diffuse", 0xFF_8800), ("light.ambient", 0x68_829A), ("sky.top", 0x00_1F49), ("fog.color", 0x4D_788F)];
    for (name, color) in colors {
        assert_near(floats(&param(&noon, name)).map(|it| 255.0 * it), channels(color), 0.01, name);
    }
    assert_eq!((&noon["params_id"], &noon["fog_range"]), (&json!(12), &json!([125.0, 500.0])));
    assert_near(floats(&noon["direction"]), [-0.565, -0.565, -0.602], 0.001, "direction");
    let late = folder.json(&format!("inspect {table} --hour 23 --json"));
    assert!((param(&late, "fog.end").as_f64().unwrap() - 490.74).abs() < 0.01);
}

#[test]
fn bands_give_their_values_at_an_hour() {
    let folder = with_tables();
    assert_reference_values(&folder, "Light.dbc");
    let at =
        |line: &str, name| floats(&param(&folder.json(&format!("inspect {line} --json")), name)).map(|it| 255.0 * it);
    assert_near(at("light.DBC --hour 2", "light.diffuse"), [48.0, 32.0, 112.0], 0.01, "through midnight");
    assert_near(at("LightIntBand.dbc --weather underwater", "light.ambient"), channels(0x10_2030), 0.01, "under water");
    assert_near(at("Light.dbc --hour 9 --set light.diffuse=#102030", "light.diffuse"), [16.0, 32.0, 48.0], 0.01, "set");
    let five = folder.json("inspect Light.dbc --light 5 --json");
    assert_eq!((&five["shared_with"], &five["radii"]), (&json!([1]), &json!([10.0, 20.0])));
    assert_near(floats(&five["position"]), [16966.666, 16966.666, 100.0], 0.01, "position");
}

#[test]
#[ignore = "reads the tables in SLICELIGHT_WOW_TABLES"]
fn outside_tables_have_the_reference_values() {
    let tables = std::path::PathBuf::from(std::env::var_os("SLICELIGHT_WOW_TABLES").unwrap());
    assert_reference_values(&folder(), &format!("'{}'", tables.join("Light.dbc").display()));
}

/// The colour that is seen from far above the stage, at an elevation and an azimuth from the north, in degrees.
fn sky_at(folder: &Folder, line: &str, elevation: f32, azimuth: f32) -> [f32; 3] {
    let ((up, level), (west, north)) = (elevation.to_radians().sin_cos(), azimuth.to_radians().sin_cos());
    let Vec3 { x, y, z } = vec3(0.0, 50.0, 0.0) + vec3(level * west, up, level * north);
    middle(
        &folder
            .draw(&format!("@Light.dbc --shape cube --camera 0,50,0 --target {x},{y},{z} --fov 0.5 --size 9x9 {line}")),
    )
}

#[test]
fn the_dome_has_each_band_at_its_elevation() {
    let folder = with_tables();
    for (polar, color) in [0.001, 0.17, 0.20, 0.23, 0.24, 0.25].into_iter().zip(SKY).chain([(0.4, SKY[5])]) {
        let (radius, height) = (std::f32::consts::PI * polar).sin_cos();
        let elevation = (height - 0.5_f32.sqrt()).atan2(radius).to_degrees();
        assert_near(sky_at(&folder, "--hour 10", elevation, 180.0), channels(color), 2.0, &format!("{polar}"));
    }
    // At 06:30 twilight is full. It leaves the sun's side alone, and draws the far side towards the top's colour.
    let [top, middle, band] = [0, 1, 2].map(|ring| Vec3::from(channels(SKY[ring])));
    assert_near(sky_at(&folder, "--hour 6.5", 9.84, 135.0), middle.into(), 2.0, "beside the sun");
    assert_near(sky_at(&folder, "--hour 6.5", 9.84, 225.0), middle.lerp(top, 0.49).into(), 2.0, "away from it");
    assert_near(sky_at(&folder, "--hour 6.5 --set sky.twilight=false", 9.84, 225.0), band.into(), 2.0, "none");
}

#[test]
fn the_sun_is_added_to_the_dome_and_clouds_cover_both() {
    let folder = with_tables();
    let (sun, sky) = (sky_at(&folder, "", 85.0, 45.0), sky_at(&folder, "--set sun.color=0,0,0", 85.0, 45.0));
    assert_near((Vec3::from(sun) - Vec3::from(sky)).into(), channels(0x80_4020), 1.0, "the sun");
    assert_near(sky_at(&folder, "--set clouds.cover=1", 40.0, 10.0), [192.0; 3], 2.0, "overcast");
    assert_eq!(
        sky_at(&folder, "--set clouds.cover=1 --set clouds.enabled=false", 40.0, 10.0),
        sky_at(&folder, "", 40.0, 10.0)
    );
}

#[test]
fn a_model_takes_the_light_and_the_fog_of_the_hour() {
    let folder = with_tables();
    folder.write("a.wfx", "Effect(A, 0) { FixedFunc() { Pass(Opaque, 1) { } } }");
    folder.solid("white.png", [255; 4]);
    let plane = |line: &str, distance: f32| {
        let view = format!("--camera 0,0,{distance} --target 0,0,0 --fov 0.05 --size 9x9");
        middle(&folder.draw(&format!("@Light.dbc @a.wfx @white.png --shape plane {view} {line}")))
    };
    // The plane faces north, and the light comes from the north-west.
    let lit = |diffuse: u32, polar: f32| {
        let facing = polar.to_radians().sin() * 0.5_f32.sqrt();
        (Vec3::from(channels(0x68_829A)) + facing * Vec3::from(channels(diffuse))).min(Vec3::splat(255.0))
    };
    let (noon, fog) = (lit(0xFF_8800, 127.0), Vec3::from(channels(SKY[5])));
    assert_near(plane("", 5.0), noon.into(), 1.0, "noon");
    assert_near(plane("--hour 6", 5.0), lit(0x20_4060, 110.0).into(), 1.0, "dawn");
    assert_near(plane("", 275.0), noon.lerp(fog, 0.4).into(), 1.5, "fog");
    assert_near(plane("--set fog.far_clip=400", 250.0), noon.lerp(fog, 0.5).into(), 1.5, "the far clip");
    // From 75 to 300 yards on a later map: the power is 1.5 + 5.5 (1 - 225 / 500).
    let left = (0.8_f32).powf(4.525);
    assert_near(plane("--light 7 --set fog.far_clip=1000", 400.0), fog.lerp(noon, left).into(), 1.5, "its curve");
}

#[test]
fn windows_glow_at_night() {
    let folder = with_tables();
    Building { material_flags: 0x10, zone: 2, ..Building::default() }.write(&folder, "Inn");
    texture(&folder, "Tex/First.blp", &[[128, 128, 128, 255]]);
    let dark = "--set light.ambient=0:#000000 --set light.diffuse=none --shot front --size 9x9";
    let at = |line: &str| middle(&folder.draw(&format!("@Light.dbc @Inn.wmo {dark} {line}")));
    assert_eq!((at("--hour 12"), at("--hour 0")), ([0.0; 3], at("--hour 12 --set material.night=1")));
    assert_near(at("--hour 21"), at("--hour 0").map(|full| full / 2.0), 1.0, "half way");
    assert!(at("--hour 0")[0] > 40.0);
}

#[test]
fn a_skybox_stands_round_the_eye() {
    let folder = with_tables();
    assert_has(&folder.try_open("@Light.dbc --light 9").unwrap().1.concat(), &["Box.mdx", "the dome is shown"]);
    write_skybox(&folder, "");
    for line in ["--light 9", "--light 10", "--set sky.skybox=4", "--light 9 --samples 4"] {
        assert_near(sky_at(&folder, line, 5.0, 180.0), [200.0, 10.0, 90.0], 1.0, line);
    }
    assert_near(sky_at(&folder, "--light 9", 16.8, 0.0), channels(SKY[5]), 1.0, "it replaces the dome");
    assert_near(sky_at(&folder, "--light 10", 16.8, 0.0), channels(SKY[1]), 2.0, "or keeps it");
    let before_it =
        |light| middle(&folder.draw(&format!("@Light.dbc --shape cube --camera 0,0,90 --fov 1 --light {light}")));
    assert_eq!(before_it(9), before_it(1));
}

#[test]
fn a_sweep_runs_through_the_day() {
    let folder = with_tables();
    let line = "@Light.dbc --shape sphere --size 32x32";
    let document = folder.open(&format!("{line} --sweep hour=0..24"));
    let (scene, _) = document.frames(5).unwrap().get(1).unwrap();
    assert_eq!(scene.environment.lighting, folder.open(&format!("{line} --hour 6")).scene().environment.lighting);
    assert_ne!(scene.environment.lighting, document.scene().environment.lighting);
}

#[test]
fn faults_in_the_tables_have_a_place() {
    let folder = with_tables();
    assert_has(&folder.error("@Light.dbc --light 2"), &["there is no light 2"]);
    assert_has(&folder.error("@Light.dbc --weather storm"), &["Light.dbc", "0x74", "parameters 0 for storm"]);
    assert_has(&folder.error("@Light.dbc --hour 25"), &["0 to 24"]);
    assert_has(&folder.error("$ps2 --hour 3"), &["need a Light.dbc"]);
    assert_has(&folder.error("@Light.dbc --set sky.top=2,0,0"), &["0 to 1"]);
    folder.write("Spell.dbc", folder.read("Light.dbc"));
    assert_has(&folder.error("@Spell.dbc"), &["only Light.dbc"]);
    let whole = folder.read("LightIntBand.dbc");
    let with = |offset: usize, word: u32| [&whole[..offset], &word.to_le_bytes(), &whole[offset + 4..]].concat();
    for (bytes, parts) in [
        (with(24, 17), ["0x18", "17 keys"]),
        (with(4, u32::MAX), ["0x4", "limit"]),
        (with(12, 4), ["0xC", "cannot have 4 bytes"]),
        (whole[..300].to_vec(), ["0x14", "rows"]),
    ] {
        folder.write("LightIntBand.dbc", bytes);
        assert_has(&folder.error("@Light.dbc"), &[&parts[..], &["LightIntBand.dbc"]].concat());
    }
    // `check` judges the other lights too.
    folder.write("LightIntBand.dbc", with(24 + 136 * 18, 17));
    folder.open("@Light.dbc");
    assert_has(&folder.run(1, "check Light.dbc"), &["band 37 has 17 keys"]);
    std::fs::remove_file(folder.path("LightIntBand.dbc")).unwrap();
    assert_has(&folder.error("@Light.dbc"), &["LightIntBand.dbc is not beside"]);
}
