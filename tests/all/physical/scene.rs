//! A file's variants and cameras, and the order of blending.

use super::*;

fn unlit(color: Vec3) -> Json {
    material(color, 0.0, 1.0, json!({"unlit": {}}))
}

#[test]
fn a_variant_changes_the_materials_that_it_maps() {
    let (folder, mut gltf) = (folder(), square());
    gltf["materials"] = Vec3::AXES.map(unlit).into();
    gltf["extensions"] =
        json!({"KHR_materials_variants": {"variants": [{"name": "Sea"}, {"name": "Moss"}, {"name": "Same"}]}});
    let mappings = json!([{"material": 1, "variants": [1]}, {"material": 2, "variants": [0]}]);
    gltf["meshes"][0]["primitives"][0]["extensions"] = json!({"KHR_materials_variants": {"mappings": mappings}});
    folder.write("m.gltf", gltf.to_string());
    folder.write("s.toml", "files = ['m.gltf']\nvariant = 'Moss'");
    for (line, color) in [
        ("@m.gltf", Vec3::X),
        ("@m.gltf --variant sea", Vec3::Z),
        ("@m.gltf --variant 1", Vec3::Y),
        ("@s.toml", Vec3::Y),
        ("@s.toml --variant Same", Vec3::X),
    ] {
        assert_near(middle(&folder.draw(line)), stored(color), 0.5, line);
    }
    assert_eq!(folder.json("inspect m.gltf --json")["variants"], json!(["Sea", "Moss", "Same"]));
    assert_has(&folder.error("@m.gltf --variant Mass"), &["Mass", "Moss"]);
    assert_has(&folder.error("--variant Sea"), &["no model"]);
}

#[test]
fn a_file_s_cameras_are_shots() {
    let (folder, mut gltf) = (folder(), wall_of(unlit(Vec3::X)));
    gltf["nodes"][0] = json!({"mesh": 0, "translation": [1, 0, 0], "scale": [1, 0.5, 1]});
    let lens = json!({"yfov": std::f32::consts::FRAC_PI_2, "znear": 0.1});
    gltf["cameras"] = json!([
        {"type": "perspective", "perspective": lens},
        {"type": "orthographic", "name": "Plan", "orthographic": {"xmag": 2, "ymag": 2, "znear": 0.1, "zfar": 99}},
    ]);
    add_node(&mut gltf, json!({"camera": 0, "translation": [0, 0, 4]}));
    add_node(
        &mut gltf,
        json!({"camera": 0, "name": "front", "translation": [0, 0, 4], "rotation": [0, 0, 0.707, 0.707]}),
    );
    add_node(&mut gltf, json!({"camera": 1, "translation": [0, 0, 9]}));
    crate::animation::add_clip(
        &mut gltf,
        "pan",
        (1, "translation"),
        "LINEAR",
        &[0.0, 2.0],
        &[0.0, 0.0, 4.0, 2.0, 0.0, 4.0],
    );
    folder.write("m.gltf", gltf.to_string());
    let cases = [
        ("camera0", [32, 28, 47, 35]),
        ("camera0 --time 1", [24, 28, 39, 35]),
        ("front-1", [28, 32, 35, 47]),
        ("plan", [32, 24, 63, 39]),
    ];
    for (shot, expected) in cases {
        let image = folder.draw(&format!("@m.gltf --size 64x64 --background 0,0,0 --shot {shot}"));
        let red = || image.enumerate_pixels().filter(|(_, _, pixel)| pixel[0] > 0).map(|(x, y, _)| [x, y]);
        assert_eq!([red().min().unwrap(), red().max().unwrap()].concat(), expected, "{shot}");
    }
}

#[test]
fn a_blended_mesh_lays_its_near_side_over_its_far_one() {
    let folder = folder();
    let triangle = |z: f32| [-3.0, -1.0, z, 3.0, -1.0, z, 0.0, 2.0, z];
    // The third reaches so far that its middle is the nearest, though it is behind the others at the picture's middle.
    let leaning = [-3.0, -0.1, -0.5, 3.0, -0.1, -0.5, 0.0, 9.0, 4.0];
    for (alpha, far, expected) in [
        (1.0, triangle(-0.2), [255.0, 0.0, 0.0]),
        (0.6, triangle(-0.2), [153.0, 61.0, 41.0]),
        (1.0, leaning, [255.0, 0.0, 0.0]),
    ] {
        let colors = [[1.0, 0.0, 0.0, alpha].repeat(3), [0.0, 1.0, 0.0, alpha].repeat(3)].concat();
        let mut gltf = model(&[("POSITION", "VEC3", &[triangle(0.2), far].concat()), ("COLOR_0", "VEC4", &colors)], 4);
        gltf["materials"][0] = json!({"alphaMode": "BLEND", "extensions": {"KHR_materials_unlit": {}}});
        folder.write("m.gltf", gltf.to_string());
        assert_near(
            middle(&folder.draw("@m.gltf --camera 0,0,9 --target 0,0,0 --background 0,0,1")),
            expected,
            1.0,
            "near over far",
        );
    }
}

#[test]
fn glass_is_clear_in_a_transparent_capture_and_whole_in_tiles() {
    let folder = lab();
    folder.write(
        "m.gltf",
        ball_of(material(Vec3::ONE, 0.0, 0.0, json!({"transmission": {"transmissionFactor": 1}}))).to_string(),
    );
    assert!(folder.draw("@m.gltf @black.hdr --transparent").get_pixel(128, 72)[3] < 30);
    let document = folder.open("@m.gltf --size 200x120");
    let reads_all =
        |it: &slicelight::document::Document| it.scene().frame(&it.view().unwrap(), None).reads_whole_picture();
    assert!(reads_all(&document) && !reads_all(&folder.open("--shape sphere --size 200x120")));
    let tiled = with_renderer(|renderer| {
        slicelight::capture::tiled(renderer, &document.scene(), &document.view().unwrap(), 64, &())
    });
    assert!(differing(&tiled.unwrap(), &draw(&document), 3).len() < 20);
}

#[test]
fn a_material_s_program_has_only_what_it_uses() {
    let folder = lab();
    let program = |material: Json| {
        folder.write("m.gltf", wall_of(material).to_string());
        folder.open("@m.gltf @grey.hdr").scene().graph.materials[0].passes[0].program.fragment.wgsl.clone()
    };
    let (plain, full) = (program(material(Vec3::ONE, 0.0, 1.0, json!({"clearcoat": {}}))), program(maps::all_layers()));
    for name in ["p.coat", "charlie", "thin_film", "anisotropic_ggx", "transmitted_light"] {
        assert!(full.contains(name) && !plain.contains(name), "{name}");
    }
}

#[test]
fn a_wrong_value_is_refused_with_its_place() {
    let folder = folder();
    let cases = [
        (
            wall_of(material(Vec3::ONE, 0.0, 1.0, json!({"sheen": {"sheenColorFactor": [1]}}))),
            "materials[0].extensions.KHR_materials_sheen.sheenColorFactor",
        ),
        (wall_of(json!({"normalTexture": {"index": 4}})), "textures[4]"),
        (with_light(square(), json!({"type": "area"}), Vec3::Z), "lights[0] has no known type"),
    ];
    for (gltf, expected) in cases {
        folder.write("m.gltf", gltf.to_string());
        assert_has(&folder.error("@m.gltf"), &["m.gltf", expected]);
    }
}

#[test]
fn the_studio_s_own_light_leaves_grey_neutral() {
    let folder = folder();
    folder.write("m.gltf", ball_of(material(Vec3::splat(0.5), 0.0, 0.8, json!({}))).to_string());
    let tint = |line: &str| {
        let picture = folder.draw(&format!("@m.gltf --size 64x64 --transparent {line}"));
        let covered: Vec<_> = picture.pixels().filter(|pixel| pixel[3] == 255).collect();
        assert!(covered.len() > 500 && covered.iter().all(|pixel| (40..240).contains(&pixel[1])), "{line}");
        covered.iter().map(|pixel| pixel[0].abs_diff(pixel[2])).max().unwrap()
    };
    assert!(tint("") <= 8 && tint("--format psp-legends") > 16);
}
