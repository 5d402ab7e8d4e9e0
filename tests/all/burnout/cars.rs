//! A game's car on its track: where it drives, and what lights it.

use glam::{Vec3, vec3};

use super::Game;
use super::generate::{Car, Circuit, Platform, Track};
use crate::support::*;

const CIRCUIT: Circuit = Circuit { units: 10, triangles_per_unit: 200, sun: Vec3::Y };
const PROBE: [i8; 9] = [14, 12, -7, 5, 3, -4, 6, 2, -5];

/// The circuit with one probe all round the lap.
fn evenly_lit() -> Track {
    let mut track = CIRCUIT.track();
    track.units.iter_mut().for_each(|unit| unit.probes.fill(PROBE));
    track
}

/// The colour of the car's roof at `time`, seen along `to_eye`, and the roof's normal.
fn roof(game: &Game, flags: &str, time: f32, to_eye: Vec3) -> ([f32; 3], Vec3) {
    let route = game.folder.open(&game.track).graph().route.clone().unwrap();
    let pose = route.pose(route.distance_at(time));
    let target = pose.transform_point3(vec3(0.0, 1.05 + 0.33, -0.2));
    (game.look(&format!("{} --time {time} {flags}", game.car), target + 4.0 * to_eye, target), pose.y_axis.truncate())
}

fn paint(index: usize) -> Vec3 {
    let [red, green, blue, _] = Car::PAINTS[index].map(f32::from);
    vec3(red, green, blue)
}

fn irradiance(Vec3 { x, y, z }: Vec3) -> f32 {
    let scales = [3.2, 1.2, 1.2, 1.2, 0.8, 0.8, 0.8, 0.8, 0.8];
    let l: [f32; 9] = std::array::from_fn(|index| f32::from(PROBE[index]) * scales[index] / 128.0);
    0.886227 * l[0]
        + 1.023328 * (l[1] * y + l[2] * z + l[3] * x)
        + 0.858086 * (l[4] * x * y + l[5] * y * z + l[7] * x * z)
        + l[6] * (0.743125 * z * z - 0.247708)
        + 0.429043 * l[8] * (x * x - y * y)
}

#[test]
fn a_consoles_paint_is_lit_by_the_probes_and_mirrors_the_sky() {
    let to_eye = vec3(0.6, 0.8, 0.0);
    for platform in [Platform::Ps2, Platform::Xbox] {
        let game = Game::new(platform, &evenly_lit());
        game.folder.solid("sky.png", [40, 200, 90, 0]);
        game.folder.solid("none.png", [0; 4]);
        let sky = "--texture 0=@sky.png --texture 2=@none.png --set light.direction=0,-0.2,1";
        for (index, light) in [(0, "1,1,1"), (1, "0.2,0,0")] {
            let flags = format!("{sky} --set car.paint={index} --set light.color={light}");
            let (found, normal) = roof(&game, &flags, 0.2, to_eye);
            let facing = normal.dot(to_eye);
            let weight = match platform {
                Platform::Ps2 => 1.0 - 0.85 * (2.0 * facing - facing * facing),
                _ => 0.1 + 0.9 * (0.184 + 0.816 * (1.0 - facing).powi(5)),
            };
            let expected = (2.0 * paint(index) * irradiance(normal)).lerp(vec3(40.0, 200.0, 90.0), 0.5 * weight);
            assert_near(found, expected.into(), 2.5, &format!("{platform:?} {index}"));
        }
    }
}

#[test]
fn the_shot_tunnel_is_under_cover_where_legends_takes_the_tunnel_values() {
    let game = Game::new(Platform::Legends, &CIRCUIT.track());
    let document = game.folder.open(&format!("{} --shot tunnel", game.track));
    let group = |name: &str, ambient: f32| {
        format!(
            "--set {name}.ambient={ambient},{ambient},{ambient} --set {name}.diffuse=0,0,0 --set {name}.specular=0,0,0"
        )
    };
    let flags = format!("{} {}", group("light", 0.9), group("tunnel", 0.3));
    for (time, ambient) in [(0.2, 0.9), (document.view().unwrap().time, 0.3)] {
        assert_near(roof(&game, &flags, time, vec3(0.6, 0.8, 0.0)).0, (ambient * paint(0)).into(), 1.5, "the roof");
    }
}

#[test]
fn the_car_drives_the_full_lap_and_every_shot_is_found() {
    for platform in super::read::platforms() {
        let game = Game::new(platform, &CIRCUIT.track());
        let document = game.folder.open(&game.track);
        assert_eq!(document.shot_names(), ["chase", "sun", "tunnel", "vista"], "{platform:?}");
        let route = document.graph().route.clone().unwrap();
        assert!((route.length() - 500.0).abs() < 3.0, "{}", route.length());
        for along in [0.0, 2.5, 5.5, 9.9] {
            let distance = along / 10.0 * route.length();
            assert!(route.point(distance).distance(CIRCUIT.ground(along, 0.0)) < 0.5, "{platform:?} {along}");
            assert_eq!(route.cover_at(distance) > 0.5, along == 5.5, "{platform:?} {along}");
        }
    }
}
