//! Clips, on glTF models built from numbers.

use std::f32::consts::FRAC_1_SQRT_2;

use egui_kittest::kittest::Queryable;
use glam::{Vec3, Vec3Swizzles, vec3};
use serde_json::{Value as Json, json};

use crate::gltf::{FRONT, SQUARE, add_floats, covered, model, picture, square};
use crate::support::*;

/// Adds a clip of one channel.
pub fn add_clip(gltf: &mut Json, name: &str, (node, path): (usize, &str), way: &str, times: &[f32], values: &[f32]) {
    let kind = match path {
        "rotation" => "VEC4",
        "weights" => "SCALAR",
        _ => "VEC3",
    };
    let (input, output) = (add_floats(gltf, "SCALAR", times), add_floats(gltf, kind, values));
    let clip = json!({"name": name, "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
        "samplers": [{"input": input, "output": output, "interpolation": way}]});
    gltf["animations"] = gltf["animations"].as_array().into_iter().flatten().cloned().chain([clip]).collect();
}

/// The square, which `slide` moves 4 along X in 2 seconds, and `Armature|Rise` 3 along Y in 1.
pub fn mover() -> Json {
    let mut gltf = square();
    gltf["nodes"] = json!([{"children": [1], "translation": [0, 0, -1]}, {"mesh": 0}]);
    add_clip(&mut gltf, "slide", (0, "translation"), "LINEAR", &[0.0, 2.0], &[0.0, 0.0, 0.0, 4.0, 0.0, 0.0]);
    add_clip(&mut gltf, "Armature|Rise", (0, "translation"), "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 0.0, 0.0, 3.0, 0.0]);
    gltf
}

/// The square, whose top edge follows a joint that stands at its middle, and whose bottom edge half follows it.
fn skinned() -> Json {
    let weights = [[0.5, 0.5, 0.0, 0.0].repeat(2), [0.0, 1.0, 0.0, 0.0].repeat(2)].concat();
    let joints = [0.0, 1.0, 0.0, 0.0].repeat(4);
    let normals = [0.0, 0.0, 1.0].repeat(4);
    let mut gltf = model(
        &[
            ("POSITION", "VEC3", &SQUARE),
            ("NORMAL", "VEC3", &normals),
            ("JOINTS_0", "VEC4", &joints),
            ("WEIGHTS_0", "VEC4", &weights),
        ],
        5,
    );
    let binds = [glam::Mat4::IDENTITY, glam::Mat4::from_translation(Vec3::NEG_Y)].map(|it| it.to_cols_array());
    let binds = add_floats(&mut gltf, "MAT4", binds.as_flattened());
    // A skinned mesh's own node does not place it.
    gltf["nodes"] =
        json!([{"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {"children": [2]}, {"translation": [0, 1, 0]}]);
    (gltf["skins"], gltf["scenes"]) =
        (json!([{"joints": [1, 2], "inverseBindMatrices": binds}]), json!([{"nodes": [0, 1]}]));
    gltf
}

/// `min` and `max`, as `inspect` gives them.
pub fn bounds(folder: &Folder, line: &str) -> [Vec3; 2] {
    let description = folder.json(&format!("inspect --json {line}"));
    ["min", "max"].map(|key| Vec3::from(serde_json::from_value::<[f32; 3]>(description[key].clone()).unwrap()))
}

#[track_caller]
pub fn assert_bounds(folder: &Folder, line: &str, min: [f32; 3], max: [f32; 3]) {
    for (found, expected) in bounds(folder, line).into_iter().zip([min, max]) {
        assert_near(found.into(), expected, 1e-4, line);
    }
}

fn written(gltf: &Json) -> Folder {
    let folder = folder();
    folder.write("m.gltf", gltf.to_string());
    folder
}

#[test]
fn each_interpolation_follows_its_formula() {
    let along = |numbers: &[f32]| numbers.iter().flat_map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>();
    // At a quarter, Hermite's four polynomials are 27/32, 9/64, 5/32 and -3/64. The keys are 2 seconds apart.
    let spline = 27.0 / 32.0 * 2.0 + 9.0 / 64.0 * 2.0 * 3.0 + 5.0 / 32.0 * 6.0 - 3.0 / 64.0 * 2.0 * -5.0;
    for (way, values, between) in [
        ("STEP", along(&[2.0, 6.0]), 2.0),
        ("LINEAR", along(&[2.0, 6.0]), 3.0),
        ("CUBICSPLINE", along(&[99.0, 2.0, 3.0, -5.0, 6.0, 99.0]), spline),
    ] {
        let mut gltf = square();
        add_clip(&mut gltf, "", (0, "translation"), way, &[1.0, 3.0], &values);
        let folder = written(&gltf);
        for (time, x) in [(0.5, 2.0), (1.5, between), (3.0, 6.0), (4.5, between), (-1.5, between)] {
            assert_bounds(&folder, &format!("m.gltf --time {time}"), [x - 1.0, -1.0, 0.0], [x + 1.0, 1.0, 0.0]);
        }
    }
}

#[test]
fn a_rotation_turns_evenly_and_the_short_way() {
    let mut gltf = square();
    add_clip(
        &mut gltf,
        "",
        (0, "rotation"),
        "LINEAR",
        &[0.0, 3.0],
        &[0.0, 0.0, 0.0, 1.0, 0.0, -FRAC_1_SQRT_2, 0.0, -FRAC_1_SQRT_2],
    );
    let (z, x) = 30_f32.to_radians().sin_cos();
    assert_bounds(&written(&gltf), "m.gltf --time 1", [-x, -1.0, -z], [x, 1.0, z]);
}

#[test]
fn a_clip_is_chosen_by_name_or_number_also_in_a_scene_file() {
    let folder = written(&mover());
    for (flag, [x, y, z]) in [
        ("", [1.0, 0.0, 0.0]),
        ("--animation SLIDE", [1.0, 0.0, 0.0]),
        ("--animation 1", [0.0, 1.5, 0.0]),
        ("--animation rise", [0.0, 1.5, 0.0]),
        ("--animation none", [0.0, 0.0, -1.0]),
    ] {
        assert_bounds(&folder, &format!("m.gltf --time 0.5 {flag}"), [x - 1.0, y - 1.0, z], [x + 1.0, y + 1.0, z]);
    }
    let clips = json!([{"name": "slide", "seconds": 2.0}, {"name": "Armature|Rise", "seconds": 1.0}]);
    assert_eq!(folder.json("inspect m.gltf --json")["animations"], clips);
    folder.write("s.toml", "files = ['m.gltf']\nanimation = 1");
    assert_eq!(folder.json("inspect s.toml --json")["animation"], "Armature|Rise");
    assert_has(&folder.error("@m.gltf --animation slid"), &["animation", "`slide`"]);
    assert_has(&folder.error("@m.gltf --animation 2"), &["animation", "`2`"]);
    assert_has(&folder.error("--shape cube --animation 0"), &["no animated model"]);
    folder.open("--shape cube --animation none");
}

#[test]
fn a_skin_poses_positions_and_normals_under_any_material() {
    let mut gltf = skinned();
    let (sine, cosine) = 30_f32.to_radians().sin_cos();
    add_clip(&mut gltf, "", (2, "rotation"), "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 0.0, sine, 0.0, cosine]);
    let folder = written(&gltf);
    // The top edge turns by 60 degrees about Y. The bottom edge is the mean of that and of no turn.
    let z = 60_f32.to_radians().sin();
    assert_bounds(&folder, "m.gltf --time 1", [-0.75, -1.0, -z], [0.75, 1.0, z]);
    folder.write(
        "n.vert",
        "attribute vec3 a_position, a_normal; uniform mat4 u_modelViewProjectionMatrix; varying vec3 n;
        void main() { n = a_normal; gl_Position = u_modelViewProjectionMatrix * vec4(a_position, 1.0); }",
    );
    folder.write("n.frag", "varying vec3 n; void main() { gl_FragColor = vec4(n.x, 1.0, n.z, 1.0); }");
    let image = folder.draw(&format!("@m.gltf @n.vert @n.frag --time 1 {FRONT}"));
    // Half way up, the mean of the normals that turned by 60 and by 30 degrees.
    assert_near(middle(&image), [255.0 * (z + 0.5) / 2.0, 255.0, 255.0 * (z + 0.5) / 2.0], 3.0, "the normal");
    assert_eq!(covered(&folder.draw(&format!("@m.gltf @n.vert @n.frag --time 0 {FRONT}"))), 72 * 72);
}

#[test]
fn morph_weights_play_before_the_skin() {
    let mut gltf = skinned();
    let targets = [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0]].map(|it| add_floats(&mut gltf, "VEC3", &it.repeat(4)));
    gltf["meshes"][0]["primitives"][0]["targets"] = targets.iter().map(|index| json!({"POSITION": index})).collect();
    (gltf["meshes"][0]["weights"], gltf["nodes"][1]["scale"]) = (json!([1, 0]), json!([2, 1, 1]));
    add_clip(&mut gltf, "", (0, "weights"), "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 0.5, 2.0]);
    let folder = written(&gltf);
    assert_bounds(&folder, "m.gltf --time 0.5", [0.0, -0.75, 0.0], [4.0, 1.25, 0.0]);
    assert_bounds(&folder, "m.gltf --animation none", [-2.0, 0.0, 0.0], [2.0, 2.0, 0.0]);
}

#[test]
fn a_morphed_mesh_without_normals_is_lit_by_its_new_faces() {
    let tilt = [0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0, -1.0, 0.0, 0.0, -1.0];
    let mut morphed = square();
    morphed["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": add_floats(&mut morphed, "VEC3", &tilt)}]);
    add_clip(&mut morphed, "", (0, "weights"), "LINEAR", &[0.0, 1.0], &[0.0, 1.0]);
    let baked: Vec<_> = SQUARE.iter().zip(tilt).map(|(at, offset)| at + 0.5 * offset).collect();
    let (line, baked) = (format!("{FRONT} --time 0.5"), model(&[("POSITION", "VEC3", &baked)], 5));
    assert_eq!(differing(&picture(&morphed, &line), &picture(&baked, &line), 1), []);
}

#[test]
fn a_node_or_a_skin_that_comes_to_mirror_keeps_its_front() {
    for (mut gltf, node) in [(square(), 0), (skinned(), 1)] {
        add_clip(&mut gltf, "", (node, "scale"), "LINEAR", &[0.0, 2.0], &[1.0, 1.0, 1.0, -1.0, 1.0, 1.0]);
        let areas = [0.0, 0.5, 1.0, 1.5].map(|time| covered(&picture(&gltf, &format!("{FRONT} --time {time}"))));
        assert_eq!(areas, [72 * 72, 36 * 72, 0, 36 * 72]);
    }
}

#[test]
fn each_frame_of_a_sequence_is_the_still_of_its_time_and_the_whole_clip_is_framed() {
    let mut jump = skinned();
    add_clip(
        &mut jump,
        "",
        (2, "translation"),
        "LINEAR",
        &[0.0, 0.5, 2.0],
        &[0.0, 1.0, 0.0, 0.0, 7.0, 0.0, 0.0, 1.0, 0.0],
    );
    for gltf in [mover(), jump] {
        let (folder, flags) = (written(&gltf), "m.gltf --background 0,0,1 --shot front --size 96x96");
        folder.run(0, &format!("capture {flags} --frames 5 --fps 2 -o {{frame}}.png"));
        let frames = [0, 1, 2, 3, 4].map(|frame| folder.image(&format!("000{frame}.png")));
        for frame in &frames {
            let drawn = frame.enumerate_pixels().filter(|(_, _, pixel)| pixel.0 != [0, 0, 255, 255]);
            assert!(covered(frame) > 200 && drawn.flat_map(|(x, y, _)| [x, y]).all(|at| (1..95).contains(&at)));
        }
        assert!(frames[0] != frames[1] && frames[1] != frames[2]);
        assert!(draw(&folder.open(&format!("@{flags} --time 1.5"))) == frames[3]);
    }
}

#[test]
fn only_what_a_clip_moves_leaves_the_scenery_and_a_held_pose_keeps_its_mesh() {
    let mut gltf = skinned();
    gltf["nodes"].as_array_mut().unwrap().push(json!({"mesh": 0}));
    gltf["scenes"][0]["nodes"] = json!([0, 1, 3]);
    add_clip(
        &mut gltf,
        "",
        (2, "translation"),
        "STEP",
        &[0.0, 1.0, 2.0],
        &[0.0, 1.0, 0.0, 0.0, 2.0, 0.0, 0.0, 3.0, 0.0],
    );
    let scene = written(&gltf).open("@m.gltf").scene();
    assert_eq!([0, 1].map(|index| scene.graph.instances[index].is_static()), [false, true]);
    let [a, b, c] = [0.2, 0.7, 1.2].map(|time| scene.evaluate(time).deformed[&0].mesh.clone());
    assert!(std::sync::Arc::ptr_eq(&a, &b) && c.bounds().max.y == 2.0);
}

#[test]
fn an_animated_model_rides_the_drive() {
    let scene = written(&mover()).open("@m.gltf --stage drive").scene();
    let index = scene.graph.instances.iter().position(|instance| instance.motion.is_some()).unwrap();
    let in_vehicle = |time: f32| {
        let vehicle = scene.graph.nodes[scene.graph.instances[index].node.unwrap()].animator.transform(time);
        (vehicle.inverse() * scene.evaluate(time).objects[index].world).w_axis.truncate()
    };
    // The clip spans 6 along X, which becomes 4.5 m along the road.
    assert_near((in_vehicle(2.0) - in_vehicle(0.0)).abs().into(), [0.0, 0.0, 3.0], 0.01, "the slide");
}

#[test]
fn an_orbit_on_the_drive_turns_about_the_vehicle_unless_it_has_a_target() {
    for (flags, target) in
        [("", None), ("--shot tunnel", None), ("--shot sun", None), ("--target 5,6,7", Some(vec3(5.0, 6.0, 7.0)))]
    {
        let document = folder().open(&format!("--orbit {flags}"));
        let (frames, vehicle) = (document.frames(4).unwrap(), &document.graph().nodes[0].animator);
        let views = [0, 1, 2, 3].map(|frame| frames.get(frame).unwrap().1);
        let pivot = target.unwrap_or(vehicle.transform(views[0].time).w_axis.truncate());
        for view in views {
            let [first, this] = [views[0], view].map(|view| view.camera.view().transform_point3(pivot));
            assert_near(this.into(), first.into(), 0.02, flags);
        }
        assert!(views[0].camera.eye.midpoint(views[2].camera.eye).xz().distance(pivot.xz()) < 0.01, "{flags}");
    }
}

#[test]
fn the_timeline_picks_a_clip_and_frames_it() {
    let folder = written(&mover());
    let mut window = crate::panels::window(&folder, "ps2", "@m.gltf --stage studio");
    assert_near(window.state().view().camera.target.into(), [2.0, 0.0, 0.0], 1e-4, "the slide");
    crate::panels::click(&mut window, "Animation");
    window.get_by_label("Armature|Rise").click();
    window.run();
    assert_near(window.state().view().camera.target.into(), [0.0, 1.5, 0.0], 1e-4, "the rise");
    assert_has(&window.state().command_arguments().join(" "), &["--animation Armature|Rise"]);
}

#[test]
fn a_pointer_to_a_node_plays_and_broken_clips_are_refused() {
    let mut gltf = mover();
    gltf["animations"][0]["channels"][0]["target"] =
        json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/0/translation"}}});
    assert_bounds(&written(&gltf), "m.gltf --time 1", [1.0, -1.0, 0.0], [3.0, 1.0, 0.0]);
    for (pointer, value, expected) in [
        ("/channels/0/sampler", json!(7), "animations[0].samplers[7] is used"),
        ("/channels/0/target/node", json!(7), "nodes[7]"),
        ("/samplers/0/interpolation", json!("CUBICSPLINE"), "has 2 values, but its 2 keys need 6"),
        ("/samplers/0/interpolation", json!("BEZIER"), "unknown interpolation"),
        ("/samplers/0/input", json!(0), "must not fall"),
    ] {
        let mut gltf = mover();
        *gltf["animations"][0].pointer_mut(pointer).unwrap() = value;
        assert_has(&written(&gltf).error("@m.gltf"), &["m.gltf", expected]);
    }
}
