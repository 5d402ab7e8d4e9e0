//! The sky, the sun, the corona and the passes over the whole picture.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2, vec3};
use image::RgbaImage;
use slicelight::params::{Kind, Value};

use crate::support::*;

/// Nothing but sky: a tiny shape, far below the camera.
fn sky_view(towards: Vec3) -> String {
    format!(
        "--stage studio --shape plane --camera 0,1000,0 --target {},{},{}",
        100.0 * towards.x,
        1000.0 + 100.0 * towards.y,
        100.0 * towards.z
    )
}

fn bilinear(image: &RgbaImage, at: Vec2) -> glam::Vec4 {
    let texel = |x: f32, y: f32| {
        glam::Vec4::from_array(
            image
                .get_pixel(x.rem_euclid(image.width() as f32) as u32, y.clamp(0.0, image.height() as f32 - 1.0) as u32)
                .0
                .map(f32::from),
        )
    };
    let (low, share) = (at.floor(), at - at.floor());
    let row = |y| texel(low.x, y).lerp(texel(low.x + 1.0, y), share.x);
    row(low.y).lerp(row(low.y + 1.0), share.y)
}

#[test]
fn the_dome_follows_the_gradient_table_and_the_clouds_scroll() {
    let sun = vec3(0.453_154, 0.422_618, 0.784_886);
    for (variant, cloud_top, time) in [("ps2", 0.9375, 0.0), ("ps2", 0.9375, 30.0), ("xbox", 0.85, 0.0)] {
        let [gradient, clouds] = [0, 1]
            .map(|slot| image::open(sample(variant).with_file_name(format!("slot{slot}.png"))).unwrap().into_rgba8());
        for (turns, e) in [(0.0, 0.05), (0.125, 0.15), (0.2, 0.35), (0.3, 0.2), (0.55, 0.1), (0.7, 0.45), (0.9, 0.3)] {
            let (h, r) = (2.0 * e - e * e, 1.0 - e * e);
            let direction = vec3(r * f32::cos(TAU * turns), h, r * f32::sin(TAU * turns));
            let (bearing, altitude) = (sun.z.atan2(sun.x) / TAU, 1.0 - (1.0 - sun.y).sqrt());
            let mask = bilinear(
                &gradient,
                vec2((0.5 + turns - bearing) * 32.0 - 0.5, f32::min(24.0, 24.0 * (0.5 - e + altitude))),
            )
            .w / 255.0;
            let [plain, glow] =
                [0.0, 16.0].map(|column| bilinear(&gradient, vec2(column, (0.765_625 - 0.75 * h) * 32.0 - 0.5)));
            let cloud =
                bilinear(&clouds, vec2(2.0 * turns + time / 240.0, 1.0 - h / cloud_top) * vec2(1024.0, 128.0) - 0.5);
            let expected = plain.lerp(glow, mask).lerp(cloud, cloud.w / 255.0).truncate();
            let image = folder().draw(&format!(
                "${variant} {} --size 33x33 --fov 1 --time {time} --set corona.intensity=0",
                sky_view(direction)
            ));
            assert_near(middle(&image), expected.into(), 4.0, &format!("{variant} at {turns}, {e}, {time}"));
        }
    }
}

/// The centre and the extent of what differs between two pictures.
fn changed_region(a: &RgbaImage, b: &RgbaImage) -> (Vec2, Vec2) {
    let points: Vec<_> = differing(a, b, 12).into_iter().map(|(x, y)| vec2(x as f32, y as f32)).collect();
    let (low, high) =
        points.iter().fold((Vec2::MAX, Vec2::MIN), |(low, high), &point| (low.min(point), high.max(point)));
    (low.midpoint(high) + 0.5, high - low + 1.0)
}

#[test]
fn the_sun_is_at_its_projected_position_and_of_its_size() {
    let folder = folder();
    folder.solid("clear.png", [0; 4]);
    folder.solid("grey.png", [90, 90, 90, 0]);
    let base = format!(
        "{} --size 512x288 --fov 60 --texture clouds=@clear.png --texture gradient=@grey.png",
        sky_view(Vec3::NEG_Z)
    );
    let pixels_per_tangent = 144.0 / 30_f32.to_radians().tan();
    for (x, y) in [(0.5, 0.3), (-0.7, 0.15)] {
        let expected = vec2(256.0 + x * pixels_per_tangent, 144.0 - y * pixels_per_tangent);
        let psp = format!(
            "$psp-legends {base} --set fog.enabled=false --set bloom.enabled=false --set corona.enabled=false --set sun.blur_occlusion=false --set sun.copies=0 --set sun.direction={x},{y},-1"
        );
        let sun = folder.draw(&format!(
            "{psp} --set sun.size=34 --set sun.scale_x=2 --set sun.core_color=0,1,0 --set sun.color=1,0,0"
        ));
        let (center, extent) = changed_region(&sun, &folder.draw(&format!("{psp} --set sun.enabled=false")));
        assert!(center.distance(expected) < 1.0, "{center} is not {expected}");
        // 34 of the PSP's 272 rows are 36 of 288.
        assert!(extent.distance(vec2(72.0, 36.0)) < 4.0, "{extent}");
        assert_near(rgb(&sun, expected.x as u32, expected.y as u32), [0.0, 255.0, 0.0], 1.0, "the core");
        assert_near(rgb(&sun, expected.x as u32 + 30, expected.y as u32), [255.0, 0.0, 0.0], 12.0, "the rim");

        let ps2 = format!("$ps2 {base} --set corona.intensity=0 --set sun.color=1,1,1");
        let (center, _) = changed_region(
            &folder.draw(&format!("{ps2} --set light.direction={},{},1", -x, -y)),
            &folder.draw(&format!("{ps2} --set light.direction=0,-1,-1")),
        );
        assert!(center.distance(expected) < 1.0, "{center} is not {expected}");
    }
}

#[test]
fn the_corona_is_added_and_fades_as_geometry_covers_the_sun() {
    let folder = folder();
    folder.solid("black.png", [0; 4]);
    folder.solid("corona.png", [200, 200, 200, 255]);
    folder.write("wall.obj", wall(10.0));
    let sky = "--texture gradient=@black.png --texture clouds=@black.png --texture corona=@corona.png";
    // The wall's right edge slides across the sun, which is dead ahead. The pixel read is right of both.
    let level = |eye: f32| {
        let line = format!(
            "$ps2 @wall.obj --stage studio {sky} --set light.direction=0,-0.0001,1 --set sun.color=1,0.5,0 --set corona.intensity=0.8 --fov 90 --camera {eye},0,10 --target {eye},0,0"
        );
        rgb(&folder.draw(&line), 170, 72)
    };
    assert_near(level(11.0), [160.0, 80.0, 0.0], 2.0, "in the open");
    assert_near(level(10.0), [80.0, 40.0, 0.0], 4.0, "half covered");
    assert_near(level(9.0), [0.0; 3], 0.0, "covered");
    let steps: Vec<f32> = (0..=16).map(|step| level(9.6 + 0.05 * step as f32)[0]).collect();
    assert!(steps.windows(2).all(|pair| (0.0..22.0).contains(&(pair[1] - pair[0]))), "{steps:?}");
}

#[test]
fn bloom_adds_its_amount_and_spreads_by_its_blur() {
    let folder = folder();
    folder.write("white.mtl", "newmtl white\nKd 1 0.2 0\n");
    folder.write("wall.obj", format!("mtllib white.mtl\nusemtl white\n{}", wall(5.0)));
    let frame = |set: &str| {
        folder.draw(&format!("$psp-legends @wall.obj --stage studio {PLAIN_LIGHT} --background 0,0,0 --camera 0,0,10 --target 0,0,0 --fov 90 --set {set}"))
    };
    assert_near(middle(&frame("bloom.amount=128")), [255.0, 51.0 * 1.5, 0.0], 2.0, "inside");
    // The wall ends at x = 164. Two units of blur are a deviation of 4.2 pixels here.
    assert_near(
        rgb(&frame("bloom.amount=255 --set bloom.blur=2"), 168, 72),
        [255.0 * 0.14, 51.0 * 0.14, 0.0],
        6.0,
        "one deviation out",
    );
    assert_eq!(rgb(&frame("bloom.amount=255 --set bloom.blur=0.2"), 168, 72), [0.0; 3]);
    assert_eq!(middle(&frame("bloom.enabled=false")), [255.0, 51.0, 0.0]);
}

#[test]
fn every_field_in_use_changes_the_picture_and_no_edit_builds_a_pipeline() {
    for variant in ["psp-legends", "ps2", "xbox"] {
        let mut document = folder().open(&format!("${variant} --size 256x144 --samples 1"));
        let views = ["sun", "tunnel", "vista", "chase"].map(|name| document.shot(name, document.size()).unwrap());
        let views = views.map(|shot| document.view_of(&document.scene(), &shot, shot.time, document.size()));
        with_renderer(|renderer| {
            let before = views.map(|view| slicelight::capture::still(renderer, &document.scene(), &view).unwrap());
            renderer.prepare(&document.scene().frame(&views[0], None));
            let built = renderer.pipelines_built();
            for param in document.environment.params().into_iter().filter(|param| !param.is_optional) {
                let name = &param.name;
                let old = document.values[name].clone();
                let new = match (&old, param.kind) {
                    (Value::Bool(flag), _) => Value::Bool(!flag),
                    (Value::Int(number), _) => Value::Int(3 * number),
                    (Value::Float(number), _) => Value::Float(if *number == 0.0 { 0.8 } else { 3.0 * number }),
                    (_, Kind::Direction) => old.vec3().rotate_y(0.4).to_array().into(),
                    _ => [0.0, 0.1, 1.0].into(),
                };
                document.values.insert(name.clone(), new);
                let mut changes = views.iter().zip(&before).map(|(view, before)| {
                    differing(before, &slicelight::capture::still(renderer, &document.scene(), view).unwrap(), 5).len()
                });
                match document.environment.note(name).unwrap().ends_with("formula unused.") {
                    true => assert_eq!(changes.next(), Some(0), "{variant} {name}"),
                    false => assert!(changes.any(|count| count >= 6), "{variant} {name} changes nothing that shows"),
                }
                document.values.insert(name.clone(), old);
            }
            assert_eq!(renderer.pipelines_built(), built);
        });
    }
}
