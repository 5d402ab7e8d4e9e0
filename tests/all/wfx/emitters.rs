//! An M2's particles and ribbons.

use glam::{Vec3, vec3};

use super::animation::{VERSIONS, vertices, written};
use super::puppet::*;
use super::*;

const UNLIT: u32 = 0x1;
const HEAD: u32 = 0x2_0000;
const IN_FRONT: &str = "--camera 0,0,9 --target 0,0,0";

pub fn fountain() -> Emitter {
    Emitter {
        flags: HEAD | UNLIT,
        blend: 2,
        speed: 3.0,
        lifespan: 1.0,
        rate: constant(4.0),
        size: 0.25,
        ..Emitter::default()
    }
}

fn alone(emitter: Emitter) -> Puppet {
    Puppet { geosets: Vec::new(), emitter: Some(emitter), ..Puppet::default() }
}

/// The middle of each quad, oldest first.
fn middles(puppet: &Puppet, time: f32) -> Vec<Vec3> {
    let corners = vertices(&written(puppet), &format!("{IN_FRONT} --time {time}"));
    corners.chunks(4).map(|quad| quad.iter().sum::<Vec3>() / 4.0).collect()
}

fn assert_points(found: &[Vec3], expected: &[Vec3], what: &str) {
    let is_near = |(found, expected): (&Vec3, &Vec3)| found.distance(*expected) < 2e-3;
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_near),
        "{what}: {found:?}, not {expected:?}"
    );
}

fn walking() -> Vec<Bone> {
    vec![Bone { translation: keys(&[(0, [0.0; 3]), (1000, [0.0, 2.0, 0.0])]), ..Bone::default() }]
}

#[test]
fn a_particle_flies_as_it_would_in_small_steps() {
    for (version, drag) in VERSIONS.into_iter().zip([0.0, 1.5, 0.0, 1.5]) {
        let stepped = |age: f32| {
            let (step, (mut height, mut speed)) = (age / 20_000.0, (0.0, 3.0));
            for _ in 0..20_000 {
                (height, speed) = (height + speed * step, speed - (5.0 + drag * speed) * step);
            }
            height * Vec3::Y
        };
        let puppet = Puppet { version, ..alone(Emitter { gravity: 5.0, drag, ..fountain() }) };
        for time in [0.1, 600.1] {
            assert_points(
                &middles(&puppet, time),
                &[0.85, 0.6, 0.35, 0.1].map(stepped),
                &format!("{version} at {time}"),
            );
        }
    }
}

#[test]
fn particles_stay_where_they_were_born_unless_they_keep_to_their_emitter() {
    let puppet =
        |flags| Puppet { bones: walking(), ..alone(Emitter { flags: HEAD | flags, speed: 0.0, ..fountain() }) };
    assert_points(&middles(&puppet(0), 0.9), &[0.0, 0.5, 1.0, 1.5].map(|x| x * Vec3::X), "in the world");
    assert_points(&middles(&puppet(0x10), 0.9), &[1.8 * Vec3::X; 4], "on the emitter");
}

#[test]
fn births_follow_the_rate_and_the_switch_and_a_burst_comes_at_once() {
    let enabled = keys(&[(0, [0.0]), (500, [1.0])]);
    let count = |emitter, time| middles(&alone(Emitter { lifespan: 0.75, ..emitter }), time).len();
    assert_eq!(count(Emitter { rate: constant(100.0), enabled: enabled.clone(), ..fountain() }, 0.795), 30);
    // The integral of the rate from 0.25 to 1.
    let rising = count(Emitter { rate: keys(&[(0, [0.0]), (1000, [640.0])]), ..fountain() }, 1.0);
    assert!(rising.abs_diff(300) <= 4, "{rising}");
    let burst = Emitter { flags: HEAD | 0x8000, rate: constant(7.0), enabled, ..fountain() };
    assert_eq!([0.4, 0.6, 1.2, 1.3, 1.6].map(|time| count(burst.clone(), time)), [0, 7, 7, 0, 7]);
    assert_eq!(count(Emitter { rate: constant(1e9), ..fountain() }, 0.5), 4096);
}

#[test]
fn a_sphere_emits_from_its_surface_within_its_bounds_and_a_tail_trails_behind() {
    let puppet =
        alone(Emitter { is_sphere: true, area: 2.0, spread: 1.5, speed: 0.0, rate: constant(200.0), ..fountain() });
    let (points, bounds) =
        (middles(&puppet, 0.0), written(&puppet).open("@a.m2").scene().evaluate(0.0).bounds[0].unwrap());
    assert!(points.iter().all(|&point| (point.length() - 2.0).abs() < 1e-3 && bounds.distance(point) == 0.0));
    assert!(points.len() == 200 && (points.iter().sum::<Vec3>() / 200.0).length() < 0.4);
    let folder = written(&alone(Emitter { flags: 0x4_0000, tail: 0.5, rate: constant(1.0), ..fountain() }));
    let expected = [vec3(0.25, 1.5, 0.0), vec3(-0.25, 1.5, 0.0), vec3(0.25, 0.0, 0.0), vec3(-0.25, 0.0, 0.0)];
    assert_points(&vertices(&folder, &format!("{IN_FRONT} --time 0.5")), &expected, "a tail");
}

#[test]
fn a_particle_has_its_size_its_colour_and_its_effect() {
    let still = Emitter { speed: 0.0, rate: constant(1.0), size: 0.5, blend: 4, ..fountain() };
    for version in [256, 264] {
        let folder = written(&Puppet { version, ..alone(still.clone()) });
        folder.write("own.wfx", fixed("Opaque", "ColorOp0(Mod2x);"));
        let (color, draw) =
            ([0.75, 0.0, 0.25], |flags| folder.draw(&format!("@a.m2 --strict {FACING} --time 0.25 {flags}")));
        for path in ["", "--fixed-function"] {
            assert_eq!(covered(&draw(path)), 64);
            assert_near(middle(&draw(path)), levels(|i| color[i] + BEHIND[i] / 255.0), 1.5, path);
        }
        assert_near(middle(&draw("@own.wfx")), levels(|i| 2.0 * color[i]), 2.0, "a user's effect");
    }
    // A file of particle effects leaves the batches alone.
    let folder = written(&Puppet { emitter: Some(Emitter { flags: HEAD, ..still }), ..Puppet::default() });
    folder.write("own.wfx", fixed("Mod", "ColorOp0(Mod);").replace("(A,", "(Particle,"));
    let image = folder.draw(&format!("@a.m2 @own.wfx --strict {FACING} {LIGHT} --time 0.25"));
    assert_eq!(rgb(&image, 0, 0), [255.0; 3]);
    assert_near(middle(&image), levels(|i| [0.75, 0.0, 0.25][i] * (AMBIENT[i] + 0.4)), 1.5, "lit from above");
}

#[test]
fn a_ribbon_runs_through_where_its_bone_has_been() {
    let bones = vec![Bone { translation: keys(&[(0, [0.0; 3]), (1000, [0.0, 0.0, 2.0])]), ..Bone::default() }];
    for version in VERSIONS {
        let puppet =
            Puppet { version, bones: bones.clone(), geosets: Vec::new(), has_ribbon: true, ..Puppet::default() };
        let edges = [0.85, 0.8, 0.7, 0.6, 0.5, 0.4].map(|time| [-0.25, 0.25].map(|x| vec3(x, 2.0 * time, 0.0)));
        let expected: Vec<_> = edges.windows(2).flat_map(|pair| pair.concat()).collect();
        assert_points(&vertices(&written(&puppet), "--time 0.85"), &expected, &format!("version {version}"));
    }
}

#[test]
fn a_picture_is_the_same_however_its_time_was_reached() {
    let emitter = Emitter { spread: 1.0, area: 1.0, rate: constant(60.0), ..fountain() };
    let folder = written(&Puppet { bones: walking(), has_ribbon: true, ..alone(emitter) });
    folder.run(0, "capture a.m2 --size 48x48 --frames 4 --fps 4 -o film/{frame}.png");
    folder.run(0, "capture a.m2 --size 48x48 --time 0.75 -o still.png");
    let film: Vec<_> =
        files_below(&folder.path("film"), "png").iter().map(|path| image::open(path).unwrap().to_rgba8()).collect();
    assert!(film[3] == folder.image("still.png") && differing(&film[2], &film[3], 8).len() > 50);
}

#[test]
fn a_damaged_animated_model_opens_and_poses_or_gives_an_error_with_its_file() {
    for version in [256, 264] {
        let folder = written(&Puppet {
            version,
            bones: walking(),
            has_ribbon: true,
            emitter: Some(fountain()),
            ..Puppet::default()
        });
        let (whole, path, mut opened) = (folder.read("a.m2"), folder.path("a.m2"), 0);
        for (at, word) in (4..whole.len() - 4).step_by(4).zip([u32::MAX, 0x7F7F_FFFF, 1].into_iter().cycle()) {
            let bytes = [&whole[..at], &word.to_le_bytes(), &whole[at + 4..]].concat();
            let (files, request) = (Default::default(), Default::default());
            match slicelight::formats::wow::m2::load(&files, &path, &bytes, &request, &mut Default::default()) {
                Ok(model) => opened += usize::from(model.play(None).unwrap().frozen(0.3).points().all(Vec3::is_finite)),
                Err(error) => assert!(error.place.is_some(), "{error}"),
            }
        }
        assert!(opened > 300, "{opened}");
    }
}
