//! An M2's sequences, bones, changing materials and displays.

use glam::{Mat4, Quat, Vec3, vec3};

use super::game_files::{table, texture};
use super::puppet::*;
use super::*;

pub const VERSIONS: [u32; 4] = [256, 260, 263, 264];

pub fn written(puppet: &Puppet) -> Folder {
    let folder = folder();
    texture(&folder, "t.blp", &[[255; 4]]);
    puppet.write(&folder, "a");
    folder
}

/// From the game's axes to ours.
pub fn upright(point: Vec3) -> Vec3 {
    vec3(point.y, point.z, point.x)
}

/// The vertices of the first part in the world, as the main camera has them.
pub fn vertices(folder: &Folder, flags: &str) -> Vec<Vec3> {
    let document = folder.open(&format!("@a.m2 --strict {flags}"));
    let scene = document.scene();
    let frame = scene.frame(&document.view().unwrap(), None);
    frame.mesh(0).positions.iter().map(|&point| frame.pose.objects[0].world.transform_point3(point)).collect()
}

fn sliding(sequence: usize, right: f32) -> Bone {
    Bone { translation: Keys { sequence, ..keys(&[(0, [0.0; 3]), (1000, [0.0, right, 0.0])]) }, ..Bone::default() }
}

/// How far the square has moved to the right.
fn shift(folder: &Folder, flags: &str) -> f64 {
    let left = folder.json(&format!("inspect a.m2 --json {flags}"))["min"][0].as_f64().unwrap();
    ((left + 1.0) * 1000.0).round() / 1000.0
}

#[test]
fn vertices_follow_their_bones_about_their_pivots_in_every_version() {
    let (turn, [upper, lower]) =
        (Quat::from_axis_angle(vec3(0.6, 0.0, 0.8), 2.0), [vec3(0.5, 1.0, 0.0), vec3(0.0, -1.0, 2.0)]);
    let rotation = keys(&[(0, Quat::IDENTITY.to_array()), (1000, turn.to_array())]);
    let bones = vec![
        Bone { pivot: upper.into(), rotation: rotation.clone(), ..sliding(0, 4.0) },
        Bone {
            parent: Some(0),
            pivot: lower.into(),
            rotation,
            scale: keys(&[(0, [1.0; 3]), (500, [2.0, 3.0, 1.0])]),
            ..Bone::default()
        },
    ];
    let quarter = (Quat::IDENTITY * 0.75 + turn * 0.25).normalize();
    let about = |pivot: Vec3, scale, moved: Vec3| {
        Mat4::from_scale_rotation_translation(scale, quarter, pivot + moved) * Mat4::from_translation(-pivot)
    };
    let parent = about(upper, Vec3::ONE, Vec3::Y);
    let child = parent * about(lower, vec3(1.5, 2.0, 1.0), Vec3::ZERO);
    let both = (parent * 128.0 + child * 127.0) / 255.0;
    let expected = [(child, -1.0, -1.0), (child, 1.0, -1.0), (both, 1.0, 1.0), (both, -1.0, 1.0)];
    for version in VERSIONS {
        let folder = written(&Puppet { version, bones: bones.clone(), ..Puppet::default() });
        for time in [0.25, 3.25] {
            for (found, (matrix, y, z)) in vertices(&folder, &format!("--time {time}")).into_iter().zip(expected) {
                let error = found.distance(upright(matrix.transform_point3(vec3(0.0, y, z))));
                assert!(error < 1e-3, "version {version} at {time}: {error}");
            }
        }
        assert_eq!(vertices(&folder, "--time 0.25 --animation none")[0], vec3(-1.0, -1.0, 0.0));
    }
}

#[test]
fn a_sequence_is_chosen_by_its_name_and_may_be_an_alias_or_lie_in_a_file() {
    let sequences = vec![
        (4, INSIDE, 0),
        (0, INSIDE, 0),
        (69, 0, 0),
        (5, 0x40, 2),
        (1, INSIDE | 1, 0),
        (0, 0x40, 0),
        (900, INSIDE, 0),
    ];
    let bones = [(0, 2.0), (2, 4.0), (4, 6.0)].into_iter().zip([None, Some(0), Some(1)]);
    let bones = bones.map(|((sequence, right), parent)| Bone { parent, ..sliding(sequence, right) }).collect();
    let folder = written(&Puppet { sequences, bones, ..Puppet::default() });
    let names = || {
        let clips = folder.json("inspect a.m2 --json")["animations"].take();
        Vec::from_iter(clips.as_array().unwrap().iter().map(|clip| clip["name"].as_str().unwrap())).join(" ")
    };
    assert_eq!(names(), "Walk Stand EmoteDance Run Death Stand.1 Id900");
    assert_eq!(shift(&folder, "--time 1.5"), 0.0);
    for (name, expected) in
        [("walk", 1.0), ("0", 1.0), ("Stand.1", 1.0), ("EmoteDance", 2.0), ("Run", 2.0), ("Death", 6.0)]
    {
        assert_eq!(shift(&folder, &format!("--animation {name} --time 1.5")), expected, "{name}");
    }
    assert_has(&folder.error("@a.m2 --animation Wakl"), &["did you mean `Walk`"]);
    std::fs::remove_file(folder.path("a0069-00.anim")).unwrap();
    assert_has(&folder.error("@a.m2 --animation Run --strict"), &["`Run`", "a0069-00.anim"]);
    assert_has(&folder.try_open("@a.m2 --animation Run").unwrap().1[0], &["it stands at rest"]);
    table(&folder, "AnimationData", 8, &[&[(0, "900"), (1, "Juggle")]]);
    assert!(names().ends_with("Stand.1 Juggle"));
}

#[test]
fn a_global_loop_keeps_its_own_time_and_a_step_holds_its_key() {
    for version in VERSIONS {
        let translation = Keys { global_loop: Some(1), ..keys(&[(0, [0.0; 3]), (4000, [0.0, 8.0, 0.0])]) };
        let puppet = |translation| {
            let (sequences, bones) =
                (vec![(0, INSIDE, 0), (4, INSIDE, 0)], vec![Bone { translation, ..Bone::default() }]);
            written(&Puppet { version, sequences, bones, loops: vec![0, 4000], ..Puppet::default() })
        };
        assert_eq!(shift(&puppet(translation), "--time 6.5 --animation Walk"), 5.0, "{version}");
        let steps =
            Keys { steps: true, sequence: 1, ..keys(&[(0, [0.0; 3]), (400, [0.0, 3.0, 0.0]), (1000, [9.0; 3])]) };
        assert_eq!(shift(&puppet(steps), "--time 0.9 --animation Walk"), 3.0, "{version}");
    }
}

#[test]
fn a_billboard_faces_the_camera_or_turns_about_its_upright() {
    let eye = vec3(3.0, 4.0, -2.0);
    let right = Vec3::Y.cross(eye).normalize();
    for (flags, up) in [(0x8, eye.cross(right).normalize()), (0x40, Vec3::Y)] {
        let folder = written(&Puppet {
            bones: vec![Bone { flags, pivot: [0.0, 0.0, -1.0], ..Bone::default() }],
            ..Puppet::default()
        });
        let found = vertices(&folder, "--camera 3,4,-2 --target 0,0,0");
        let expected = [-right, right, right + 2.0 * up, 2.0 * up - right].map(|corner| corner - Vec3::Y);
        assert!(
            found.iter().zip(expected).all(|(found, expected)| found.distance(expected) < 1e-4),
            "{flags}: {found:?}"
        );
    }
}

#[test]
fn colour_and_opacity_change_on_both_paths_and_under_a_user_s_effect() {
    let (color, alpha) = (keys(&[(0, [1.0; 3]), (1000, [0.0, 0.6, 1.0])]), keys(&[(0, [1.0]), (1000, [0.0])]));
    for (version, blend) in [(264, 0), (264, 1), (256, 2)] {
        let folder = written(&Puppet {
            version,
            material: [1, blend],
            color: color.clone(),
            alpha: alpha.clone(),
            ..Puppet::default()
        });
        folder.write("a.wfx", fixed("Default", "ColorOp0(Mod); AlphaOp0(Mod);"));
        for flags in ["", "--fixed-function", "@a.wfx"] {
            let at = |time| middle(&folder.draw(&format!("@a.m2 --strict {FACING} --time {time} {flags}")));
            assert_near(at(0.25), levels(|i| 0.75 * [0.75, 0.9, 1.0][i] + 0.25 * BEHIND[i] / 255.0), 1.5, flags);
            assert_eq!(at(1.0), BEHIND);
        }
    }
}

#[test]
fn texture_coordinates_move_then_scale_and_turn_about_the_middle() {
    let turn = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2).to_array();
    let uv_transform =
        [keys(&[(0, [0.0; 3]), (1000, [0.5, 0.0, 0.0])]), keys(&[(0, turn)]), keys(&[(0, [-1.0, 1.0, 1.0])])];
    let folder = written(&Puppet { uv_transform, ..Puppet::default() });
    let texels = random(&folder, "t.png", 3);
    std::fs::remove_file(folder.path("t.blp")).unwrap();
    let image = folder.draw(&format!("@a.m2 --strict {FACING} --time 0.5"));
    for (x, y, _) in image.enumerate_pixels() {
        // Moved by 4 texels and mirrored, U becomes V; V becomes minus U.
        assert_near(rgb(&image, x, y), rgb(&texels, 15 - y, 15 - (x + 4) % 16), 2.0, &format!("{x}, {y}"));
    }
}

#[test]
fn a_creature_takes_its_skin_and_its_geosets_from_the_tables() {
    let folder = folder();
    Puppet { texture_kind: 11, geosets: vec![0, 101, 102, 201], ..Puppet::default() }
        .write(&folder, "Creature/Wolf/Wolf");
    texture(&folder, "Creature/Wolf/Grey.blp", &[[90, 90, 90, 255]]);
    texture(&folder, "Creature/Wolf/Red.blp", &[[200, 0, 0, 255]]);
    table(
        &folder,
        "CreatureModelData",
        28,
        &[&[(0, "1"), (2, "Creature\\Old\\Wolf.mdx")], &[(0, "2"), (2, "CREATURE\\WOLF\\WOLF.MDX")]],
    );
    let displays: [&[_]; 5] = [
        &[(0, "5"), (1, "1"), (5, "255"), (6, "Red")],
        &[(0, "6"), (1, "2"), (5, "255"), (6, "Absent")],
        &[(0, "7"), (1, "2"), (5, "255"), (6, "Grey"), (14, "2")],
        &[(0, "8"), (1, "2"), (5, "102"), (6, "Red"), (14, "17")],
        &[(0, "9"), (1, "2"), (3, "44"), (5, "255"), (6, "Red")],
    ];
    table(&folder, "CreatureDisplayInfo", 16, &displays);
    let faint = levels(|i| (0.4 * [200.0, 0.0, 0.0][i] + 0.6 * BEHIND[i]) / 255.0);
    for (flags, color, parts, right) in
        [("", [90.0; 3], 2, 7.0), ("--variant 8", faint, 3, 10.0), ("--variant GREY", [90.0; 3], 2, 7.0)]
    {
        assert_near(
            middle(&folder.draw(&format!("@Creature/Wolf/Wolf.m2 --strict {FACING} {flags}"))),
            color,
            1.0,
            flags,
        );
        let entry = folder.json(&format!("inspect Creature/Wolf/Wolf.m2 --json {flags}"));
        assert_eq!((entry["parts"].as_u64(), entry["max"][0].as_f64()), (Some(parts), Some(right)), "{flags}");
        assert_eq!(entry["displays"].as_array().unwrap().len(), 4);
    }
    assert_has(
        &folder.try_open("@Creature/Wolf/Wolf.m2 --variant 9").unwrap().1[0],
        &["dressed characters are not supported"],
    );
    assert_has(&folder.error("@Creature/Wolf/Wolf.m2 --variant 55"), &["unknown variant"]);
}

#[test]
fn a_character_opens_bare_with_a_warning_and_terrain_is_refused() {
    let folder = written(&Puppet { texture_kind: 1, ..Puppet::default() });
    assert_has(&folder.try_open("@a.m2").unwrap().1.concat(), &["dressed characters are not supported"]);
    texture(&folder, "aPelvisSkin00.blp", &[[10, 0, 0, 255]]);
    texture(&folder, "aSkin00.blp", &[[20, 0, 0, 255]]);
    assert_eq!(middle(&folder.draw(&format!("@a.m2 --strict {FACING}"))), [20.0, 0.0, 0.0]);
    folder.write("a.adt", b"REVM\x04\0\0\0\x12\0\0\0RDHM");
    assert_has(&folder.error("@a.adt"), &["(ADT)", "terrain is not supported"]);
}

#[test]
fn bones_past_the_limits_are_refused_and_a_damaged_track_is_left_out() {
    let chain = (0..257).map(|index: u16| Bone { parent: index.checked_sub(1), ..Bone::default() });
    let folder = written(&Puppet { bones: chain.collect(), ..Puppet::default() });
    assert_has(&folder.error("@a.m2"), &["a.m2 at offset", "deeper than the limit of 256"]);
    let folder = written(&Puppet { sequences: vec![(0, 0, 0)], bones: vec![sliding(0, 1.0)], ..Puppet::default() });
    folder.write("a0000-00.anim", [0; 12]);
    assert_has(&folder.error("@a.m2 --strict"), &["a0000-00.anim at offset 0x8"]);
    assert_eq!(shift(&folder, "--time 0.5"), 0.0);
}
