//! OBJ models and their materials.

use crate::support::*;

const FRONT: &str = "--camera 0,0,2 --target 0,0,0 --fov 90 --background 0,0,1";

#[test]
fn materials_give_colour_texture_and_opacity_however_the_files_were_saved() {
    let folder = folder();
    folder.write(
        "maps/my map.png",
        png(&image::RgbaImage::from_fn(2, 64, |_, y| if y < 32 { [200, 100, 0, 255] } else { [0, 0, 0, 255] }.into())),
    );
    let (obj, mtl) = (
        format!("# a wall\nmtllib my paint.mtl\n\nusemtl Paint\n{}", wall(1.0)),
        "newmtl Paint\n\tKd 1 0.5 1\nd 0.5\nmap_Kd -bm 1 Maps\\My Map.png",
    );
    let utf16 = |text: &str| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let forms: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        utf16,
    ];
    for form in forms {
        folder.write("M.OBJ", form(&obj));
        folder.write("My Paint.MTL", form(mtl));
        let image = folder.draw(&format!("@M.OBJ {FRONT} {PLAIN_LIGHT} --strict"));
        assert_near(rgb(&image, 128, 54), [100.0, 25.0, 127.5], 1.0, "the top");
        assert_near(rgb(&image, 128, 90), [0.0, 0.0, 127.5], 1.0, "the bottom");
    }
}

#[test]
fn a_concave_face_with_relative_indices_keeps_its_notch() {
    let folder = folder();
    folder.write("l.obj", "v 1 0 0\nv 0 0 0\nv 0 1 0\nv -1 1 0\nv -1 -1 0\nv 1 -1 0\nf -6 -5 -4 \\\n -3 -2 -1\n");
    assert_eq!(folder.draw(&format!("@l.obj {FRONT}")).pixels().filter(|pixel| pixel[0] > 0).count(), 3 * 36 * 36);
}

#[test]
fn a_model_with_no_normals_or_coordinates_draws_under_a_shader_that_reads_both() {
    let folder = folder();
    folder.write("m.obj", "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n");
    let vertex = "in vec3 a_normal; in vec2 a_texCoord; out vec3 v; void extra () { v = 0.5 * a_normal + vec3(a_texCoord, 0.0) + 0.2; }";
    folder.write("a.effect", crate::cocos::effect("", vertex, "in vec3 v; vec4 frag () { return vec4(v, 1.0); }"));
    assert_near(
        middle(&folder.draw(&format!("@m.obj @a.effect {FRONT}"))),
        [51.0, 51.0, 178.5],
        1.0,
        "normal and coordinates",
    );
}

#[test]
fn errors_have_a_line_and_a_column() {
    let cases = [
        ("v 0 0 0\nv 1,5 0 0\n", &["m.obj:2:3", "decimal comma"][..]),
        ("v 0 0 0\n\nf 1 1 4\n", &["m.obj:3:7", "1 vertices"]),
        ("v 0 nan 0\n", &["m.obj:1:5"]),
        ("", &["nothing to draw"]),
    ];
    for (text, expected) in cases {
        let folder = folder();
        folder.write("m.obj", text);
        assert_has(&folder.error("@m.obj"), expected);
    }
}

const BLUE: [f32; 3] = [0.0, 0.0, 255.0];

/// Writes `m.obj`, a wall whose material has `statements`, and returns the middles of its quarters in reading order.
fn quarters(folder: &Folder, statements: &str) -> [[f32; 3]; 4] {
    folder.write("m.obj", format!("mtllib m.mtl\nusemtl a\n{}", wall(1.0)));
    folder.write("m.mtl", format!("newmtl a\n{statements}"));
    let image = folder.draw(&format!("@m.obj {FRONT} {PLAIN_LIGHT} --strict"));
    [(110, 54), (146, 54), (110, 90), (146, 90)].map(|(x, y)| rgb(&image, x, y))
}

fn write_quarters(folder: &Folder, name: &str, texels: [[u8; 4]; 4]) {
    folder.write(name, png(&image::RgbaImage::from_fn(64, 64, |x, y| texels[(x / 32 + y / 32 * 2) as usize].into())));
}

fn reds(levels: [u8; 4]) -> [[u8; 4]; 4] {
    levels.map(|level| [level, 0, 0, 255])
}

#[test]
fn texture_options_move_and_adjust_the_texels_and_are_not_the_name() {
    let folder = folder();
    for name in ["t.png", "1 t.png", "-t.png", "Map #2.png"] {
        write_quarters(&folder, name, reds([40, 80, 120, 160]));
    }
    for (statement, expected) in [
        ("map_Kd -o 0.5 0 0 -s 0.5 0.5 1 t.png", [160.0; 4]),
        ("map_Kd -s 0.5 t.png", [40.0, 40.0, 120.0, 120.0]),
        ("map_Kd -o 0 0.5 t.png", [120.0, 160.0, 40.0, 80.0]),
        ("map_Kd -o 0.5 t.png", [80.0, 40.0, 160.0, 120.0]),
        ("map_Kd -clamp  ON -o 0.5 t.png", [80.0, 80.0, 160.0, 160.0]),
        ("map_Kd t.png -s -1 1 1", [80.0, 40.0, 160.0, 120.0]),
        ("map_Kd -mm 0.2 0.5 t.png", [71.0, 91.0, 111.0, 131.0]),
        ("map_Kd -imfchan r -blendu on -cc off -bm 2 -s 1 1 1 1 t.png", [40.0, 80.0, 120.0, 160.0]),
        ("map_Kd -t.png", [40.0, 80.0, 120.0, 160.0]),
        ("map_Kd Map #2.png # a note", [40.0, 80.0, 120.0, 160.0]),
        ("Kd 0 0 0\nmap_Ke t.png", [40.0, 80.0, 120.0, 160.0]),
        ("Kd 0 0 0\nKe 0 0 0\nmap_Ke t.png", [40.0, 80.0, 120.0, 160.0]),
        ("Kd 0.5 0 0\nKe 0.5\nmap_Kd -o 0.5 t.png\nmap_Ke -o 0 0.5 t.png", [100.0; 4]),
    ] {
        assert_eq!(quarters(&folder, statement).map(|[red, ..]| red), expected, "{statement}");
        assert_eq!(folder.try_open("@m.obj").unwrap().1, [""; 0], "{statement}");
    }
}

#[test]
fn map_d_has_its_own_image_channel_and_coordinates() {
    let folder = folder();
    let (black, white) = ([0, 0, 0, 255], [255; 4]);
    write_quarters(&folder, "leaf.png", reds([255; 4]));
    write_quarters(&folder, "holed.png", [[255, 0, 0, 0], [255, 0, 0, 255], [255, 0, 0, 255], [255, 0, 0, 255]]);
    write_quarters(&folder, "mask.png", [black, white, black, white]);
    write_quarters(&folder, "green.png", [[0, 255, 0, 255], black, black, [255, 0, 255, 255]]);
    write_quarters(&folder, "grey.png", [black, [51, 51, 51, 255], [153, 153, 153, 255], white]);
    for (statements, opacities) in [
        ("map_Kd leaf.png\nmap_d mask.png", [0.0, 1.0, 0.0, 1.0]),
        ("Kd 1 0 0\nd 0\nmap_d -o 0.5 mask.png", [1.0, 0.0, 1.0, 0.0]),
        ("map_Kd -s 3 2 -o 0.3 0.1 holed.png\nmap_d mask.png", [0.0, 1.0, 0.0, 1.0]),
        ("map_Kd holed.png\nmap_d holed.png", [0.0, 1.0, 1.0, 1.0]),
        ("map_Kd leaf.png\nmap_d holed.png", [0.0, 1.0, 1.0, 1.0]),
        ("map_Kd leaf.png\nmap_d leaf.png", [1.0; 4]),
        ("map_Kd leaf.png\nmap_d -imfchan g green.png", [1.0, 0.0, 0.0, 0.0]),
        ("map_Kd leaf.png\nmap_d -mm 1 -1 mask.png", [1.0, 0.0, 1.0, 0.0]),
        ("map_Kd leaf.png\nmap_d grey.png", [0.0, 0.2, 0.6, 1.0]),
        ("map_Kd leaf.png\nd 0.5\nmap_d mask.png", [0.0, 0.5, 0.0, 0.5]),
    ] {
        for (found, opacity) in quarters(&folder, statements).into_iter().zip(opacities) {
            assert_near(found, [255.0 * opacity, 0.0, BLUE[2] * (1.0 - opacity)], 1.0, statements);
        }
    }
}

#[test]
fn normals_are_shared_within_a_smoothing_group_whatever_the_material() {
    let folder = folder();
    for (between, is_smooth) in
        [("", true), ("usemtl b", true), ("s 2", false), ("s off # flat", false), ("s 0", false)]
    {
        // Two faces, which look along Z and X, meet at the Y axis.
        folder.write("m.obj", format!("v 0 0 0\nv 0 1 0\nv -1 0 0\nv 0 0 -1\ns 1\nf 1 2 3\n{between}\nf 2 1 4\n"));
        let stage = folder.open("@m.obj").scene().graph;
        let meshes = stage.instances.iter().filter(|instance| instance.is_static());
        let corners = meshes.flat_map(|it| it.mesh.indices.iter().map(|&index| it.mesh.vertex(index as usize)));
        let found: Vec<_> = corners.filter(|vertex| vertex.position.y == 1.0).map(|vertex| vertex.normal).collect();
        let mean = glam::vec3(1.0, 0.0, 1.0).normalize();
        let expected = if is_smooth { [mean; 2] } else { [glam::Vec3::Z, glam::Vec3::X] };
        assert!(found.len() == 2 && (0..2).all(|i| found[i].abs_diff_eq(expected[i], 1e-6)), "{between}: {found:?}");
    }
}

#[test]
fn polypaint_colours_the_vertices_before_it() {
    let folder = folder();
    let square = |x: i32| format!("v {x} -1 0\nv {0} -1 0\nv {0} 1 0\nv {x} 1 0\n", x + 1);
    let paint = "#MRGB 00C86432ffc86432ffc86432\n#MRGB ffc86432\n# End of MRGB block\n";
    folder.write("m.obj", format!("{}f 1 2 3 4\n{}{paint}f 5 6 7 8\n", square(-1), square(0)));
    let image = folder.draw(&format!("@m.obj {FRONT} {PLAIN_LIGHT}"));
    assert_eq!([rgb(&image, 110, 72), rgb(&image, 146, 72)], [[255.0; 3], [200.0, 100.0, 50.0]]);
}

#[test]
fn an_author_s_path_is_found_by_its_longest_tail() {
    let folder = folder();
    folder.solid("tex/a.png", [200, 0, 0, 255]);
    folder.solid("a.png", [100, 0, 0, 255]);
    for (path, red) in [(r"C:\Users\x\proj\Tex\a.png", 200.0), ("/home/x/proj/tex/a.png", 200.0), (r"D:\\a.png", 100.0)]
    {
        assert_eq!(quarters(&folder, &format!("map_Kd {path}"))[0], [red, 0.0, 0.0], "{path}");
    }
    folder.write("lib/m.mtl", "newmtl a\nmap_Kd C:\\proj\\tex\\a.png");
    folder.write("m.obj", format!("mtllib C:\\proj\\lib\\m.mtl\nusemtl a\n{}", wall(1.0)));
    assert_eq!(middle(&folder.draw(&format!("@m.obj {FRONT} {PLAIN_LIGHT} --strict"))), [200.0, 0.0, 0.0]);
}

#[test]
fn a_bad_element_or_material_is_an_error_only_where_it_is_used() {
    let folder = folder();
    folder.write("m.mtl", "newmtl a\nKd red\nmap_Kd gone.png");
    let model = format!("mtllib m.mtl\n{}v 1e99 0 0\nvt -1.#IND00\nvn nan nan nan\nvn 1\n", wall(1.0));
    folder.write("m.obj", &model);
    assert_eq!(folder.draw(&format!("@m.obj {FRONT} --strict")).pixels().filter(|pixel| pixel[0] > 0).count(), 72 * 72);
    for (face, place) in [
        ("f 1 2 5", "m.obj:11:3"),
        ("f 1/5 2/1 3/1", "m.obj:12:4"),
        ("f 1//1 2//1 3//1", "m.obj:13:4"),
        ("f 1//2 2//2 3//2", "m.obj:14:1"),
        ("usemtl a\nf 1 2 3", "m.mtl:2:4"),
    ] {
        folder.write("m.obj", format!("{model}{face}"));
        assert_has(&folder.error("@m.obj"), &[place]);
    }
}

#[test]
fn one_warning_lists_what_is_not_drawn() {
    let folder = folder();
    folder.solid("t.png", [255; 4]);
    quarters(&folder, "Ka 1 1 1\nNi 1.45\nillum 2\nTf 1 1 1\nPm 0\nmap_Ka t.png\nmap_Kd t.png\nmap_d");
    assert_eq!(folder.try_open("@m.obj").unwrap().1, [""; 0]);
    quarters(&folder, "disp n.png\nmap_Ks s.png\nPr 0.5\nmap_Kd -t 1 1 -new 3 t.png");
    folder.write("m.obj", folder.text("m.obj") + "cstype bezier\ncurv 0 1 1 2 3 4\nend");
    let warnings = folder.try_open("@m.obj --strict").unwrap().1;
    assert_eq!(warnings.len(), 1);
    assert_has(&warnings[0], &["not drawn", "curves", "`disp`, `map_Ks`", "`-t`", "`-new`"]);
    folder.run(0, "check m.obj --strict");
    folder.write("m.obj", "v 0 0 0\ncurv 0 1 1 1");
    assert_has(&folder.error("@m.obj"), &["nothing to draw", "curves"]);
}

#[test]
fn exif_turns_a_picture_but_not_a_model_s_texture() {
    let folder = folder();
    let stored =
        image::RgbImage::from_fn(64, 64, |x, y| [[40, 80, 120, 160][(x / 32 + y / 32 * 2) as usize]; 3].into());
    let mut jpeg = Vec::new();
    image::codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 100).encode_image(&stored).unwrap();
    for (tag, shown) in
        [(1, [40, 80, 120, 160]), (2, [80, 40, 160, 120]), (3, [160, 120, 80, 40]), (6, [120, 40, 160, 80])]
    {
        let exif =
            [&b"\xFF\xE1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"[..], &[tag], &[0; 6]].concat();
        folder.write("t.jpg", [&jpeg[..2], &exif, &jpeg[2..]].concat());
        write_quarters(&folder, "shown.png", shown.map(|level| [level, level, level, 255]));
        assert_eq!(differing(&folder.draw("@t.jpg --size 64x64"), &folder.image("shown.png"), 1), [], "{tag}");
        folder.run(0, "compare t.jpg shown.png");
        folder.write("w.obj", wall(1.0));
        assert_eq!(rgb(&folder.draw(&format!("@w.obj @t.jpg {FRONT} {PLAIN_LIGHT}")), 110, 54), [40.0; 3], "{tag}");
        assert_eq!(quarters(&folder, "map_Kd t.jpg").map(|[red, ..]| red), [40.0, 80.0, 120.0, 160.0], "{tag}");
    }
}

#[test]
fn models_far_from_the_origin_keep_their_shape_their_places_and_their_camera() {
    let folder = folder();
    let draw = |[x, y, z]: [f64; 3]| {
        for (name, x) in [("a.obj", x - 0.63), ("b.obj", x + 0.71)] {
            let corner = |n| {
                let (sin, cos) = (f64::from(n) * std::f64::consts::TAU / 7.0).sin_cos();
                format!("v {} {} {z}\n", x + 0.6 * cos, y + 0.3 + 0.6 * sin)
            };
            folder.write(name, (0..7).map(corner).collect::<String>() + "f 1 2 3 4 5 6 7");
        }
        let mut gltf = crate::gltf::square();
        gltf["nodes"][0] =
            serde_json::json!({"mesh": 0, "translation": [x + 0.13, y - 0.87, z], "scale": [0.4, 0.4, 1]});
        folder.write("c.gltf", gltf.to_string());
        let explicit = format!("--camera={x},{y},{} --target={x},{y},{z}", z + 6.0);
        let lines =
            ["@a.obj @b.obj @c.gltf", "@c.gltf @a.obj --shot front", &format!("@a.obj @b.obj @c.gltf {explicit}")];
        lines.map(|line| folder.draw(&format!("{line} --background 0,0,1")))
    };
    for (near, far) in draw([0.0; 3]).iter().zip(draw([4_512_345.0, -5_412_345.0, 230.0])) {
        assert!(near.pixels().filter(|pixel| pixel[0] > 0).count() > 1000 && differing(near, &far, 1).len() < 4);
    }
    let least = folder.json("inspect a.obj --json")["min"][2].as_f64();
    assert_eq!(least, Some(230.0));
}

#[test]
fn blender_s_colours_are_linear_and_its_phong_maps_are_physical() {
    let folder = folder();
    quarters(&folder, "Kd 1 1 1");
    write_quarters(&folder, "r.png", [[128, 128, 128, 255]; 4]);
    let draw = |library: &str, light: &str| {
        folder.write("m.mtl", library);
        folder.draw(&format!("@m.obj {FRONT} {light} --strict"))
    };
    let blender = "\u{FEFF}# Blender 4.2.0 MTL File: 'None'\r\nnewmtl a\r\nKd 0.8 0.3 0.1\r\n";
    assert_near(middle(&draw(blender, PLAIN_LIGHT)), [231.0, 149.0, 89.0], 1.0, "Kd");
    let maps = ["map_Ns r.png\nmap_refl r.png", "map_Pr r.png\nmap_Pm r.png"];
    assert!(draw(&format!("{blender}{}", maps[0]), "") == draw(&format!("{blender}{}", maps[1]), ""));
}

#[test]
fn a_heading_turns_the_model_as_turning_its_vertices_does() {
    let folder = folder();
    let draw = |sign: f32, heading: &str| {
        let corners = [[-1.0, 0.0, -2.0], [1.0, 0.0, -2.0], [0.0, 2.0, 2.0]];
        let corners = corners.map(|[x, y, z]| format!("v {} {y} {}\n", sign * x, sign * z));
        folder.write("m.obj", corners.concat() + "f 1 2 3");
        folder.draw(&format!("@m.obj --stage drive --size 96x54 {heading}"))
    };
    let turned = draw(-1.0, "");
    assert!(differing(&draw(1.0, "--heading -180"), &turned, 3).len() < 4);
    assert!(differing(&draw(1.0, ""), &turned, 3).len() > 30);
}
