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
