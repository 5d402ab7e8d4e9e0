//! A track draws from its baked light, and an edit of ENVIRO.DAT shows only what the game would show.

use glam::{Mat4, Vec3, vec3};
use image::RgbaImage;

use super::generate::{Alpha, Circuit, Machine, Material, Mesh, Placement, Platform, Shader, Track, solid};
use super::{Game, commas};
use crate::support::*;

const TEXEL: Vec3 = vec3(200.0, 160.0, 120.0);
const BEHIND: Vec3 = vec3(40.0, 80.0, 240.0);
/// A place in the air over the middle of the circuit, and one that faces it.
const PLACE: Vec3 = vec3(0.0, 30.0, 0.0);
const EYE: Vec3 = vec3(0.0, 30.0, 6.0);

fn texture(color: Vec3, alpha: u8) -> RgbaImage {
    solid([color.x as u8, color.y as u8, color.z as u8, alpha])
}

/// Adds a material whose frames are `textures`.
fn add(track: &mut Track, material: Material, textures: &[RgbaImage]) -> usize {
    let first = track.textures.len();
    track.textures.extend_from_slice(textures);
    track.materials.push(Material { textures: (first..track.textures.len()).collect(), ..material });
    track.materials.len() - 1
}

fn sign(material: usize, centre: Vec3) -> Mesh {
    Mesh::quad(material, centre, Vec3::X, Vec3::Y)
}

/// A circuit with a sign of `material` at `PLACE`, and one of the colour `BEHIND` behind that.
fn with_sign(material: Material, textures: &[RgbaImage], light: Vec3) -> Track {
    let mut track = Circuit::new(8, 100).track();
    let behind = add(&mut track, Material::default(), &[texture(BEHIND, 255)]);
    let front = add(&mut track, material, textures);
    track.units[0].fine.extend([sign(behind, PLACE - Vec3::Z), sign(front, PLACE).lit(light)]);
    track
}

#[test]
fn a_surface_is_its_texel_times_its_baked_light_whatever_the_files_light() {
    let light = vec3(0.5, 0.75, 0.25);
    let track = with_sign(Material::default(), &[texture(TEXEL, 128)], light);
    for platform in super::read::platforms() {
        let (game, is_psp) = (Game::new(platform, &track), platform.machine() == Machine::Psp);
        let found = game.look("", EYE, PLACE);
        // PSP stores 5 bits.
        assert_near(found, (TEXEL * light).into(), if is_psp { 7.0 } else { 1.0 }, &format!("{platform:?}"));
        let dark =
            if is_psp { "--set light.diffuse=0,0,0 --set light.ambient=0,0,0" } else { "--set light.color=0,0,0" };
        assert_eq!(game.look(&format!("{dark} --set light.direction=1,-0.2,0"), EYE, PLACE), found);
        assert_eq!(game.look("", PLACE - 0.5 * Vec3::Z, PLACE), game.look("", PLACE + 0.5 * Vec3::Z, EYE), "culling");
    }
}

#[test]
fn highlights_follow_each_consoles_formula() {
    let (strength, exponent, gate, gloss) = (0.3, 6.0, 0.5, 128);
    let mut track = Circuit::new(8, 100).track();
    let shader = Shader::Highlights { strength, exponent, is_gated: true };
    let material = add(&mut track, Material { shader, ..Material::default() }, &[texture(TEXEL, gloss)]);
    let patch = Mesh::quad(material, PLACE, 0.1 * Vec3::X, -0.1 * Vec3::Z).lit(Vec3::splat(0.25));
    track.units[0].fine.push(patch.with(|vertex| vertex.alpha = gate));
    let (travel, color, eye) = (vec3(0.0, -0.8, 0.6), vec3(1.0, 0.5, 0.8), PLACE + vec3(2.0, 2.0, 8.0));
    let flags = format!("--set light.direction={} --set light.color={}", commas(travel), commas(color));
    for (platform, lift, scale) in [(Platform::Ps2, 10.0, 1.5), (Platform::Xbox, 5.0, 2.0)] {
        let aligned = travel.reflect(Vec3::Y).dot((eye + lift * Vec3::Y - PLACE).normalize());
        let highlight = color * f32::from(gloss) * gate * strength * scale * aligned.powf(exponent);
        assert!(highlight.x > 15.0);
        let found =
            Game::new(platform, &track).look(&format!("{flags} --set light.specular_intensity=1.5"), eye, PLACE);
        assert_near(found, (0.25 * TEXEL + highlight).into(), 1.5, &format!("{platform:?}"));
    }
}

#[test]
fn alpha_cuts_out_or_blends_only_where_the_material_says() {
    for platform in Platform::FIRST {
        for (alpha, texel, share) in
            [(Alpha::Opaque, 0, 1.0), (Alpha::Cutout, 0, 0.0), (Alpha::Cutout, 128, 1.0), (Alpha::Blend, 64, 0.25)]
        {
            let track = with_sign(Material { alpha, ..Material::default() }, &[texture(TEXEL, texel)], Vec3::ONE);
            let found = Game::new(platform, &track).look("", EYE, PLACE);
            assert_near(found, BEHIND.lerp(TEXEL, share).into(), 1.5, &format!("{platform:?} {alpha:?} {texel}"));
        }
    }
}

#[test]
fn legends_reads_mipmaps_three_levels_finer() {
    let stripes = RgbaImage::from_fn(64, 64, |x, _| [if x % 4 < 2 { 0 } else { 200 }, 0, 0, 255].into());
    let track = with_sign(Material::default(), &[stripes], Vec3::ONE);
    for (platform, contrast) in [(Platform::Ps2, 0.0..1.0), (Platform::Legends, 150.0..201.0)] {
        // The sign is 11 pixels wide, which asks for level 2.5.
        let game = Game::new(platform, &track);
        let clear = super::clear_air(platform == Platform::Legends);
        let image = game.folder.draw(&format!("{} {clear} --camera 0,30,13 --target 0,30,0 --fov 90", game.track));
        let reds = || (124..132).map(|x| rgb(&image, x, 72)[0]);
        let found = reds().fold(0.0, f32::max) - reds().fold(255.0, f32::min);
        assert!(contrast.contains(&found), "{platform:?}: {found}");
    }
}

#[test]
fn a_decal_does_not_fight_its_wall_kilometres_from_the_origin() {
    let (mut track, place) = (Circuit::new(8, 100).track(), vec3(5093.0, 150.0, 1870.0));
    let [wall, decal] = [BEHIND, TEXEL].map(|color| add(&mut track, Material::default(), &[texture(color, 255)]));
    let sheet = |material, z: f32| Mesh::divided_quad(material, 9, place + z * Vec3::Z, 9.0 * Vec3::X, 9.0 * Vec3::Y);
    track.units[0].fine.extend([sheet(decal, 0.02), sheet(wall, 0.0)]);
    let game = Game::new(Platform::Xbox, &track);
    let view = format!("--camera={} --target={}", commas(place + vec3(1.0, 0.7, 3.0)), commas(place));
    let image = game.folder.draw(&format!("{} --set fog.strength=0 {view}", game.track));
    assert!(image.pixels().all(|pixel| pixel[2] < 200));
}

#[test]
fn textures_scroll_and_take_turns() {
    let halves = RgbaImage::from_fn(16, 16, |x, _| if x < 8 { [200, 0, 0, 255] } else { [0, 200, 0, 255] }.into());
    let scrolling = Material { scroll: Some((0.25, 0.0)), ..Material::default() };
    let turning = Material { seconds_per_frame: 0.5, ..Material::default() };
    for platform in [Platform::Ps2, Platform::Xbox] {
        let game = Game::new(platform, &with_sign(scrolling.clone(), std::slice::from_ref(&halves), Vec3::ONE));
        // U is 0.5 there, and grows by 1 - frac(speed x time).
        assert_eq!(game.look("--time 1", EYE, PLACE), [200.0, 0.0, 0.0]);
        assert_eq!(game.look("--time 3", EYE, PLACE), [0.0, 200.0, 0.0]);
        let frames = [TEXEL, BEHIND / 2.0];
        let game = Game::new(platform, &with_sign(turning.clone(), &frames.map(|it| texture(it, 255)), Vec3::ONE));
        for (time, frame) in [(0.2, 0), (0.7, 1), (1.2, 0)] {
            assert_eq!(game.look(&format!("--time {time}"), EYE, PLACE), frames[frame].to_array());
        }
    }
}

#[test]
fn instances_and_props_stand_in_their_places_with_their_tints() {
    let (mut track, tint) = (Circuit::new(8, 100).track(), vec3(0.5, 1.0, 1.5));
    let material = add(&mut track, Material::new(Shader::Placed, 0), &[texture(TEXEL, 255)]);
    track.instance_types.push(sign(material, Vec3::ZERO));
    track.prop_types.push(sign(material, Vec3::ZERO));
    let at = |x: f32| Placement { kind: 1, matrix: Mat4::from_translation(PLACE + x * Vec3::X), tint };
    track.units[0].instances.push(at(0.0));
    track.units[0].props.push(at(5.0));
    for platform in Platform::FIRST {
        let (game, tint) = (Game::new(platform, &track), if platform == Platform::Legends { Vec3::ONE } else { tint });
        for x in [0.0, 5.0] {
            let found = game.look("", EYE, PLACE + x * Vec3::X);
            assert_near(found, (TEXEL * tint).into(), 1.5, &format!("{platform:?}"));
        }
    }
}

#[test]
fn only_the_backdrops_of_the_cameras_unit_are_drawn() {
    let (circuit, mut track) = (Circuit::new(8, 100), with_sign(Material::default(), &[], Vec3::ONE));
    track.units[0].fine.pop();
    let material = add(&mut track, Material { is_two_sided: true, ..Material::default() }, &[texture(TEXEL, 255)]);
    track.backdrops.push(vec![Mesh::quad(material, PLACE, 9.0 * Vec3::X, 9.0 * Vec3::Y)]);
    track.units[1].backdrops.push(1);
    for platform in Platform::FIRST {
        let game = Game::new(platform, &track);
        let from = |along: f32| game.look("", circuit.ground(along, 0.0) + 18.0 * Vec3::Y, PLACE - Vec3::Z);
        assert_eq!([from(1.9), from(2.1)], [TEXEL, BEHIND].map(|it| it.to_array()), "{platform:?}");
    }
}

#[test]
fn the_stand_in_keeps_the_light_of_the_original_until_it_is_relit() {
    for (variant, edit) in [("psp-legends", "light.diffuse=0.1,0,0"), ("ps2", "light.color=0.1,0,0")] {
        let folder = folder();
        folder.run(0, &format!("new --format {variant} -o E.DAT"));
        let clear = super::clear_air(variant != "ps2");
        let grass =
            |flags: &str| middle(&folder.draw(&format!("@E.DAT --camera 0,150,1 --target 0,0,0 {clear} {flags}")));
        let (before, relit) = (grass(""), grass(&format!("--set {edit} --set track.relight=true")));
        assert!(relit[1] < 0.7 * before[1], "{relit:?} {before:?}");
        assert_near(grass(&format!("--set {edit}")), before, 1.0, "--set");
        folder.run(0, &format!("edit E.DAT --set {edit}"));
        assert_near(grass(""), before, 1.0, "edited");
        assert_eq!(grass("--set track.relight=true"), relit);
        std::fs::remove_file(folder.path("E.DAT.orig")).unwrap();
        assert_eq!(grass(""), relit);
    }
}

#[test]
fn values_that_no_game_uses_are_stored_say_so_and_draw_nothing() {
    let folder = folder();
    let flags = "--set weather.precipitation=1 --set weather.stars=1 --set sun.moon=true --set light.brightness=2";
    assert_has(&folder.run(0, &format!("edit $ps2 {flags} -o E.DAT")), &["weather.stars", "no known effect"]);
    assert_eq!(read_enviro(&folder.read("E.DAT")).unwrap().values()["light.brightness"].to_string(), "2");
    let picture = |file: &str| folder.draw(&format!("{file} --shot sun --set track.relight=true"));
    assert_eq!(differing(&picture("$ps2"), &picture("@E.DAT"), 0), []);
}
