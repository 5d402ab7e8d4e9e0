//! Where shadows fall, and how dark they are.

use super::*;

/// From 45 degrees, so that a shadow lies as far along +X as its caster is high. White in the sun shows as 1.2 × 0.25 + 0.5.
const SUN: &str = "--set light.direction=1,-1,0 --set light.ambient=0.25,0.25,0.25 --set light.diffuse=0.7071,0.7071,0.7071 \
                   --set light.specular=0,0,0 --set fog.enabled=false --set bloom.enabled=false --set corona.enabled=false";
const LIT: [f32; 3] = [204.0; 3];
const SHADED: [f32; 3] = [76.5; 3];

/// A white, level rectangle as OBJ.
fn slab([left, right]: [f32; 2], y: f32, [back, front]: [f32; 2]) -> String {
    format!(
        "mtllib m.mtl\nusemtl a\nv {left} {y} {back}\nv {left} {y} {front}\nv {right} {y} {front}\nv {right} {y} {back}\nf -4 -3 -2 -1\n"
    )
}

fn ground(folder: &Folder, line: &str, [x, z]: [f32; 2], distance: f32) -> [f32; 3] {
    middle(&folder.draw(&format!(
        "{SUN} {line} --size 65x65 --camera={x},{},{} --target={x},0,{z}",
        0.3 * distance,
        z + distance
    )))
}

#[test]
fn a_studio_model_shadows_itself_more_sharply_the_nearer_the_camera() {
    let folder = folder();
    folder.write("m.mtl", "newmtl a\nKd 1 1 1");
    folder.write("m.obj", slab([-100.0, 100.0], 0.0, [-100.0, 100.0]) + &slab([-3.0, 0.0], 2.0, [-3.0, 3.0]));
    assert_near(ground(&folder, "@m.obj", [0.5, 0.0], 30.0), SHADED, 1.0, "in the shadow");
    assert_near(ground(&folder, "@m.obj", [4.0, 0.0], 30.0), LIT, 1.0, "beside it");
    // A texel of the whole model's map is 0.2 wide.
    let close =
        |x: f32| middle(&folder.draw(&format!("{SUN} @m.obj --size 65x65 --camera={x},1,0.1 --target={x},0,0")));
    assert_near(close(1.6), SHADED, 1.0, "just inside its edge");
    assert_near(close(2.2), LIT, 1.0, "just outside");
    // A physically based one takes the same shadow.
    folder.write("m.mtl", "newmtl a\nKd 1 1 1\nPr 1");
    assert!(ground(&folder, "@m.obj", [0.5, 0.0], 30.0)[1] + 80.0 < ground(&folder, "@m.obj", [4.0, 0.0], 30.0)[1]);
}

#[test]
fn the_studio_s_floor_darkens_towards_the_model_unless_the_background_is_flat() {
    let folder = lab();
    let row = |flags: &str| {
        let image = folder.draw(&format!(
            "--shape cube --camera 0,12,0 --target 0,0,0 --set panorama.tone_mapping=none @grey.hdr {flags}"
        ));
        let edge =
            (0..128).rfind(|&x| image.get_pixel(x, 72)[0].abs_diff(image.get_pixel(128, 72)[0]) > 3).unwrap_or(100);
        [edge - 1, edge - 6, edge - 16, 0].map(|x| image.get_pixel(x, 72)[0])
    };
    let levels = row("");
    assert!(levels.is_sorted() && levels[0] < 175 && levels[3] == 188, "{levels:?}");
    assert_eq!(row("--background 1,1,1"), [255; 4]);
    // The sun's shadow lies away from it.
    let image = folder.draw(&format!("--shape sphere --shot top {SUN} --camera 0,14,0"));
    assert!(rgb(&image, 128 + 22, 72)[1] + 20.0 < rgb(&image, 128 - 22, 72)[1]);
}

#[test]
fn a_user_s_track_takes_its_own_shadows_and_the_vehicle_s_outline() {
    let folder = folder();
    folder.write("m.mtl", "newmtl a\nKd 1 1 1");
    let roofs = slab([-3.0, 0.0], 4.0, [20.0, 30.0])
        + &slab([-3.0, 0.0], 4.0, [900.0, 930.0])
        + &slab([-20.0, 20.0], 4.0, [50.0, 70.0]);
    folder.write("track.obj", slab([-500.0, 500.0], 0.0, [-50.0, 950.0]) + &roofs);
    // At a car's size already: a small foot, and two roofs with a gap between them.
    folder.write(
        "car.obj",
        slab([-0.1, 0.1], 0.0, [-0.1, 0.1])
            + &slab([-0.5, 0.5], 2.0, [-2.25, -0.75])
            + &slab([-0.5, 0.5], 2.0, [0.75, 2.25]),
    );
    folder.write(
        "t.toml",
        "files = ['car.obj']\n[track]\nmodel = 'track.obj'\nroute = [[0, 0, 0], [0, 0, 200]]\nspeed = 10",
    );
    for (at, expected) in
        [([3.7, 25.0], SHADED), ([4.3, 25.0], LIT), ([2.5, 915.0], SHADED), ([2.0, 1.5], [0.0; 3]), ([2.0, 0.0], LIT)]
    {
        // The vehicle's shadow is blended by the sun's share of the light.
        let expected = if expected[0] == 0.0 { [204.0 / 3.0; 3] } else { expected };
        assert_near(ground(&folder, "@t.toml --time 0", at, 3.0), expected, 1.5, &format!("{at:?}"));
    }
    let roof = |time: f32| {
        let z = 10.0 * time + 1.5;
        middle(&folder.draw(&format!("{SUN} @t.toml --time {time} --camera=0,3,{} --target=0,2,{z}", z + 0.1)))
    };
    assert_near(roof(0.0), LIT, 2.0, "the vehicle in the open");
    assert_near(roof(6.0), SHADED, 2.0, "the vehicle under a roof");
}

#[test]
fn a_sky_dome_lets_the_sun_in() {
    let folder = folder();
    // Its top faces down.
    let corners = [[-1.0_f32, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0, 0.0, -1.0]];
    let (top, level) = ([[-9.0, 3.0, 9.0], [0.0, 3.0, -9.0], [9.0, 3.0, 9.0]], corners.concat());
    let picture = |positions: &[f32]| {
        folder.write("m.gltf", model(&[("POSITION", "VEC3", positions)], 4).to_string());
        ground(&folder, "@m.gltf", [0.0, 0.0], 2.0)
    };
    assert_eq!(picture(&[level.clone(), top.concat()].concat()), picture(&level));
}
