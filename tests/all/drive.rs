//! The built-in scene, tunnel light, and a user's own track.

use std::collections::HashSet;

use slicelight::scene::Scene;

use crate::support::*;

const LOUD_TUNNEL: &str = "--set tunnel.ambient=0,1,0 --set tunnel.diffuse=0,0,1 --set tunnel.specular=1,0,1 --set tunnel.specular_intensity=9";

#[test]
fn no_tunnel_value_changes_a_pixel_in_the_open() {
    for shot in ["chase", "vista", "sun"] {
        assert!(
            folder().draw(&format!("$psp-legends --shot {shot}"))
                == folder().draw(&format!("$psp-legends --shot {shot} {LOUD_TUNNEL}")),
            "{shot}"
        );
    }
}

#[test]
fn tunnel_light_changes_the_vehicle_alone() {
    let base = "$psp-legends --shot tunnel --set bloom.enabled=false --size 256x144 --samples 1";
    let document = folder().open(base);
    // The vehicle's pixels are those that change when all of it but its shadow is taken away.
    let mut stage = (*document.scene().graph).clone();
    let materials = stage.materials.clone();
    stage.instances.retain(|instance| instance.node.is_none() || materials[instance.material].name == "shadow");
    let empty = with_renderer(|renderer| {
        slicelight::capture::still(
            renderer,
            &Scene { graph: stage.into(), ..document.scene() },
            &document.view().unwrap(),
        )
        .unwrap()
    });
    let (plain, loud) = (draw(&document), folder().draw(&format!("{base} {LOUD_TUNNEL}")));
    let vehicle: HashSet<_> = differing(&plain, &empty, 0).into_iter().chain(differing(&loud, &empty, 0)).collect();
    let changed = differing(&plain, &loud, 0);
    assert!((1500..5000).contains(&vehicle.len()) && changed.len() > 1500, "{} {}", vehicle.len(), changed.len());
    assert!(changed.iter().all(|pixel| vehicle.contains(pixel)));
}

const OWN_TRACK: &str = "files = ['car.obj']
[track]
model = 'ground.obj'
route = [[0, 0, 0], [0, 0, 200]]
speed = 10
tunnels = [{ center = [0, 3, 75], size = [10, 8, 50] }, { center = [0, 3, 125], size = [50, 8, 10], yaw = 90 }]
";

#[test]
fn on_a_user_s_track_tunnel_light_eases_in_under_its_volumes() {
    let folder = folder();
    folder.write("ground.obj", "v -50 0 -50\nv -50 0 300\nv 50 0 300\nv 50 0 -50\nf 1 2 3 4\n");
    folder.write("matte.mtl", "newmtl white\nKd 1 1 1\n");
    folder.write(
        "car.obj",
        "mtllib matte.mtl\nusemtl white\nv -1 0 -2\nv -1 2 -2\nv 1 2 -2\nv 1 0 -2\nv 0 0 2\nf 1 2 3 4\nf 1 4 5\n",
    );
    folder.write("track.toml", OWN_TRACK);
    let light = format!(
        "@track.toml $psp-legends {PLAIN_LIGHT} --set bloom.enabled=false --set corona.enabled=false --set track.relight=true --set light.ambient=0.8,0,0 --set tunnel.ambient=0,0.6,0 --set tunnel.diffuse=0,0,0"
    );
    let tail = |view: &str| rgb(&folder.draw(&format!("{light} {view}")), 160, 100);
    for open in ["--shot chase", "--time 4.7", "--time 15.3"] {
        assert_near(tail(open), [204.0, 0.0, 0.0], 1.0, open);
    }
    // At 10 s, the two volumes meet.
    for covered in ["--shot tunnel", "--time 5.7", "--time 10", "--time 14.3"] {
        assert_near(tail(covered), [0.0, 153.0, 0.0], 1.0, covered);
    }
    let green: Vec<f32> = (0..=20).map(|step| tail(&format!("--time {}", 4.7 + 0.05 * step as f32))[1]).collect();
    assert!(green.windows(2).all(|pair| (0.0..24.0).contains(&(pair[1] - pair[0]))), "{green:?}");
    assert_near(
        rgb(&folder.draw(&format!("{light} --shot tunnel")), 20, 130),
        [0.8 * 0.8 * 1.2 * 255.0, 0.0, 0.0],
        1.5,
        "the ground keeps its light",
    );
}

#[test]
fn a_lap_passes_under_the_bridge_twice_and_through_the_tunnel() {
    let stage = folder().open("").scene().graph;
    let route = stage.route.as_ref().unwrap();
    let cover: Vec<f32> = (0..route.length() as usize).map(|metre| route.cover_at(metre as f32)).collect();
    let runs: Vec<_> = cover.chunk_by(|a, b| (*a > 0.0) == (*b > 0.0)).filter(|run| run[0] > 0.0).collect();
    assert_eq!(
        runs.iter().map(|run| (run.len() > 100, run.iter().any(|&share| share > 0.99))).collect::<Vec<_>>(),
        [(false, true), (true, true), (false, true)]
    );
    assert!(cover.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.3));
}

#[test]
fn the_sun_shot_finds_a_clear_view_wherever_the_sun_is() {
    let folder = folder();
    folder.solid("clear.png", [0; 4]);
    for (azimuth, elevation) in (0..12).map(|step| (30.0 * step as f32, [4.0, 9.0, 25.0, 90.0][step % 4])) {
        let (around, up) =
            (glam::Vec2::from_angle(f32::to_radians(azimuth)), glam::Vec2::from_angle(f32::to_radians(elevation)));
        let sun = format!("--set sun.direction={},{},{}", around.x * up.x, up.y, around.y * up.x);
        let quiet = "--set fog.enabled=false --set bloom.enabled=false --set corona.enabled=false --set sun.blur_occlusion=false --texture clouds=@clear.png";
        let image = folder.draw(&format!("$psp-legends --shot sun {sun} {quiet} --set sun.color=1,0,1 --set sun.core_color=1,0,1 --set sun.size=30 --set sun.copies=0"));
        let disc: Vec<_> = image
            .enumerate_pixels()
            .filter(|(_, _, pixel)| pixel[0] > 240 && pixel[1] < 30 && pixel[2] > 240)
            .collect();
        // Its radius is 15 PSP pixels, 6.8 of these, and its edge is soft.
        assert!(disc.len() > 112, "{azimuth} {elevation}: {}", disc.len());
        assert!(disc.iter().all(|(x, y, _)| (85..171).contains(x) && (36..96).contains(y)), "{azimuth} {elevation}");
    }
}

#[test]
fn one_frame_holds_wfx_and_cocos_materials_under_the_environment() {
    let frame = |set: &str| folder().draw(&format!("--size 512x288 --set light.diffuse=0.1,0.1,0.1 {set}"));
    for name in ["signs.mat_emissive=1,0,1", "water.color=1,0,1", "light.ambient=1,0,1", "car.color=0,0,1"] {
        assert!(differing(&frame(""), &frame(&format!("--set {name}")), 20).len() > 200, "{name}");
    }
    let stage = folder().open("").scene().graph;
    let lamps = &stage.materials.iter().find(|material| material.name == "lamps").unwrap().passes[0].state;
    assert_eq!(
        (lamps.blend.unwrap().color.dst_factor, lamps.depth_write, lamps.cull),
        (wgpu::BlendFactor::One, false, None)
    );
    assert_eq!(
        stage
            .instances
            .iter()
            .filter(|instance| instance.node.is_some_and(|node| stage.nodes[node].parent.is_some()))
            .count(),
        8
    );
}

#[test]
fn the_reflection_sky_shows_on_the_vehicle_alone() {
    let folder = folder();
    folder.solid("green.png", [0, 255, 0, 255]);
    let changed = differing(&folder.draw("$xbox"), &folder.draw("$xbox --texture reflection=@green.png"), 10);
    assert!(
        changed.len() > 300 && changed.iter().all(|(x, y)| (115..195).contains(x) && (70..135).contains(y)),
        "{changed:?}"
    );
}

#[test]
fn the_shipped_scenes_differ_as_their_names_say() {
    let mean = |name: &str| {
        let image = folder().draw(&format!("'{}' --shot vista", root().join(format!("scenes/{name}.toml")).display()));
        [0, 1, 2].map(|channel| image.pixels().map(|pixel| f32::from(pixel[channel])).sum::<f32>() / (256.0 * 144.0))
    };
    let [noon, sunset, fog, night] = ["noon", "sunset", "fog", "night"].map(mean);
    assert!(
        noon[2] > noon[0] + 20.0 && sunset[0] > sunset[2] + 10.0 && (fog[0] - fog[2]).abs() < 15.0 && night[1] < 45.0,
        "{noon:?} {sunset:?} {fog:?} {night:?}"
    );
}

#[test]
fn shots_on_a_user_s_track_avoid_corners_and_buildings() {
    let folder = folder();
    folder.write("town.obj", "v -90 0 -90\nv -90 0 300\nv 90 0 300\nv 90 0 -90\nv -9 60 -30\nv -9 60 0\nv 9 60 0\nv 9 60 -30\nf 1 2 3 4\nf 5 6 7 8\n");
    folder.write("t.toml", "[track]\nmodel = 'town.obj'\nroute = [[0, 0, 0], [0, 0, 200], [80, 0, 260], [0, 0, 0]]");
    assert!(folder.open("@t.toml").view().unwrap().camera.forward().z > 0.95);
    assert!(folder.open("@t.toml --shot vista").view().unwrap().camera.eye.y > 60.0);
}
