//! Fog against each platform's formula, on every kind of material.

use crate::support::*;

const COLOR: [f32; 3] = [255.0, 102.0, 51.0];

const WFX: &str = "Effect(A) { FixedFunc() { Pass(Opaque, 1) { ColorOp0(Mod); } } }";

const COCOS: &str = "CCEffect %{\n  techniques:\n  - passes:\n    - { vert: 'vs:vert', frag: 'fs:frag' }\n}%
CCProgram vs %{
  #include <cc-local>
  #include <legacy/fog-vs>
  in vec3 a_position;
  vec4 vert () { vec4 p = cc_matWorld * vec4(a_position, 1.0); CC_TRANSFER_FOG(p); return cc_matViewProj * p; }
}%
CCProgram fs %{
  #include <legacy/fog-fs>
  vec4 frag () { vec4 c = vec4(0.0, 0.0, 0.0, 1.0); CC_APPLY_FOG(c); return c; }
}%";

fn ps2(distance: f64, z: f64) -> f64 {
    let near = (0.0003 * distance).clamp(0.003, 0.4);
    let depth = 1678.0 + 16_773_860.0 * (1.0 / z - 1.0 / 10000.0) / (1.0 / near - 1.0 / 10000.0);
    let index = (depth / 256.0).floor();
    let t = (1.4 / (0.4 + (index - 12.0) / 243.0) - 1.0) / 2.5;
    match () {
        () if depth >= 65535.0 => 0.0,
        () if index < 12.0 => 1.0,
        () if t < 0.75 => 4.0 * t * t / 3.0,
        () => 1.0 - 4.0 * (1.0 - t) * (1.0 - t),
    }
}

fn check(environment: &str, expected: impl Fn(f64) -> f64) {
    let folder = folder();
    folder.write("black.mtl", "newmtl black\nKd 0 0 0\n");
    folder.write("wall.obj", format!("mtllib black.mtl\nusemtl black\n{}", wall(9000.0)));
    folder.write("a.wfx", WFX);
    folder.write("a.effect", COCOS);
    for material in ["", "@a.wfx", "@a.effect"] {
        for z in [10.0, 60.0, 120.0, 273.0, 600.0, 1006.0, 4000.0] {
            let line = format!(
                "{environment} @wall.obj {material} --stage studio --background 0,0,0 --set fog.color=1,0.4,0.2 --camera 0,0,{z} --target 0,0,0"
            );
            let image = folder.draw(&line);
            // The corner is further from the eye, but at the same depth.
            for pixel in [middle(&image), rgb(&image, 0, 0)] {
                assert_near(pixel, COLOR.map(|channel| channel * expected(z) as f32), 1.6, &line);
            }
        }
    }
}

#[test]
fn the_test_s_own_ps2_curve_gives_the_published_figures() {
    assert_eq!((ps2(1500.0, 104.0), ps2(1500.0, 3300.0)), (0.0, 1.0));
    assert!((ps2(1500.0, 273.0) - 0.15).abs() < 0.01 && (ps2(300.0, 245.0) - 0.8).abs() < 0.03);
}

#[test]
fn ps2_fog_follows_its_depth_table() {
    check("$ps2 --set fog.distance=1500 --set fog.strength=0.6", |z| 0.6 * ps2(1500.0, z));
    check("$ps2 --set fog.distance=300 --set fog.strength=1", |z| ps2(300.0, z));
}

#[test]
fn xbox_fog_is_linear_from_a_twentieth_of_its_distance() {
    for variant in ["xbox", "x360"] {
        check(&format!("${variant} --set fog.distance=800 --set fog.strength=0.7"), |z| {
            0.7 * ((z - 40.0) / 760.0).clamp(0.0, 1.0)
        });
    }
}

#[test]
fn psp_fog_is_linear_and_can_be_turned_off() {
    check("$psp-legends --set bloom.enabled=false", |z| ((z - 50.0) / 950.0).clamp(0.0, 1.0));
    check("$psp-legends --set bloom.enabled=false --set fog.enabled=false", |_| 0.0);
}

#[test]
fn xbox_fog_spares_the_vehicle_and_ps2_fog_does_not() {
    let car = |variant: &str, strength: u32| {
        rgb(&folder().draw(&format!("${variant} --set fog.distance=2 --set fog.strength={strength}")), 158, 104)
    };
    assert_eq!(car("xbox", 1), car("xbox", 0));
    assert_ne!(car("ps2", 1), car("ps2", 0));
}

#[test]
fn fog_on_the_sky_mixes_it_evenly() {
    let sky =
        |share: f32| {
            middle(&folder().draw(&format!(
                "$ps2 --camera 0,900,0 --target -5,905,-5 --set fog.color=1,0.4,0.2 --set fog.sky={share}"
            )))
        };
    let clear = sky(0.0);
    assert_near(sky(0.25), [0, 1, 2].map(|i| 0.75 * clear[i] + 0.25 * COLOR[i]), 1.5, "a quarter");
}
