//! Each render state changes the picture as its meaning says.

use glam::{Mat4, Quat, Vec2, Vec3, Vec3Swizzles, vec3};
use serde_json::json;

use super::*;

const UNLIT: &str = "RenderStateI(Lighting, false);";

/// The middle of a white plane with these states.
fn lit(states: &str, flags: &str) -> [f32; 3] {
    let folder = folder();
    folder.solid("white.png", [255; 4]);
    middle(&show(&folder, &fixed("Opaque", states), &format!("@white.png {LIGHT} {flags}")))
}

/// Writes `point.gltf`: one point with a normal and two UVs, under `node`.
fn point(folder: &Folder, position: Vec3, normal: Vec3, node: Mat4) {
    let floats = [&position.to_array()[..], &normal.to_array(), &[0.25, 0.5], &[0.75, 0.125]].concat();
    folder.write("point.bin", bytemuck::cast_slice(&floats));
    let accessors = [(0, "VEC3"), (12, "VEC3"), (24, "VEC2"), (32, "VEC2")]
        .map(|(offset, kind)| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 1, "type": kind}));
    let attributes = json!({"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2, "TEXCOORD_1": 3});
    let gltf = json!({
        "asset": {"version": "2.0"}, "buffers": [{"uri": "point.bin", "byteLength": 40}], "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": 40}], "meshes": [{"primitives": [{"attributes": attributes, "mode": 0}]}],
        "nodes": [{"mesh": 0, "matrix": node.to_cols_array()}], "scenes": [{"nodes": [0]}],
    });
    folder.write("point.gltf", gltf.to_string());
}

/// Writes `uv.png`, whose red and green are the coordinates that read it.
fn chart(folder: &Folder) {
    folder.write("uv.png", png(&RgbaImage::from_fn(256, 256, |x, y| [x as u8, y as u8, 0, 255].into())));
    folder.solid("white.png", [255; 4]);
}

const LARGE: &str = "RenderStateF(PointScale, 64); RenderStateF(PointScaleMax, 64);";

#[test]
fn material_colours_and_ambient_enter_the_light() {
    assert_near(lit("", ""), levels(|i| LIT[i]), 1.0, "no state");
    for (state, expected) in [
        ("RenderStateARGB(MatDiffuse, FFCC6633);", levels(|i| LIT[i] * [0.8, 0.4, 0.2][i])),
        ("RenderStateARGB(MatDiffuse, black, black);", [0.0; 3]),
        ("RenderStateARGB(MatEmissive, 0x00330033);", levels(|i| LIT[i] + [0.2, 0.0, 0.2][i])),
        ("RenderStateARGB(MatEmissive, white);", [255.0; 3]),
        ("RenderStateARGB(SceneAmbient, 3300);", levels(|i| LIT[i] + [0.0, 0.2, 0.0][i])),
        (UNLIT, [255.0; 3]),
    ] {
        assert_near(lit(state, ""), expected, 1.0, state);
    }
}

#[test]
fn a_highlight_needs_both_its_colour_and_its_exponent() {
    // From far away, the halfway vector is the same all over the plane.
    let flags = "--set light.specular_intensity=1 --set light.specular=1,1,1 --camera 0,0,500 --fov 0.2";
    let shine = |power: i32| (vec3(0.0, 0.8, 0.6) + Vec3::Z).normalize().z.powi(power);
    for (color, power, expected) in
        [("FFFFFFFF", 0, 0.0), ("0", 8, 0.0), ("FF808080", 8, 0.5 * shine(8)), ("white", 20, shine(20))]
    {
        let states = format!("RenderStateARGB(MatSpecular, {color}); RenderStateF(MatSpecularExp, {power}.0f);");
        let found = lit(&format!("{states} RenderStateARGB(MatDiffuse, black);"), flags);
        assert_near(found, levels(|_| expected), 2.0, &states);
    }
}

#[test]
fn a_model_s_scale_reaches_its_light_unless_normals_are_normalized() {
    let folder = folder();
    chart(&folder);
    point(&folder, Vec3::ZERO, Vec3::Z, Mat4::from_scale(Vec3::splat(2.0)));
    for (state, sun) in [("", 0.15), ("RenderStateI(NormalizeNormals, true);", 0.3)] {
        let image =
            show(&folder, &fixed("Opaque", &format!("{LARGE} {state}")), &format!("@point.gltf @white.png {LIGHT}"));
        assert_near(middle(&image), levels(|i| AMBIENT[i] + sun), 1.0, state);
    }
}

#[test]
fn depth_states_decide_which_of_two_walls_shows() {
    let folder = folder();
    folder.solid("white.png", [255; 4]);
    // One mesh, so the order is the file's: red, then green at depth `z`.
    let walls = |z: f32| {
        let triangle =
            |z: f32, color: &str| format!("v -9 -9 {z} {color}\nv 9 -9 {z} {color}\nv 0 9 {z} {color}\nf -3 -2 -1\n");
        folder.write("m.obj", triangle(0.0, "1 0 0") + &triangle(z, "0 1 0"));
    };
    let (red, green) = ([255.0, 0.0, 0.0], [0.0, 255.0, 0.0]);
    let draw = |effect: &str| middle(&show(&folder, effect, "@m.obj @white.png"));
    for (z, state, expected) in [
        (-0.5, "DepthTest, true", red),
        (-0.5, "DepthTest, false", green),
        (-0.5, "DepthWrite, false", green),
        (0.0, "DepthFunc, 0", green),
        (0.0, "DepthFunc, 3", red),
        (0.0, "DepthFunc, 1", BEHIND),
    ] {
        walls(z);
        assert_near(draw(&fixed("Opaque", &format!("{UNLIT} RenderStateI({state});"))), expected, 0.0, state);
    }
    // A first pass lays down the near wall's depth, and a second is compared with it.
    walls(-0.5);
    for (function, expected) in [(1, red), (2, green), (3, BEHIND)] {
        let second = format!("Pass(Opaque, 1) {{ {UNLIT} RenderStateI(DepthFunc, {function}); }}");
        let effect = fixed("Opaque", &format!("RenderStateI(ColorWrite, 0); }} {}", &second[..second.len() - 1]));
        assert_near(draw(&effect), expected, 0.0, &second);
    }
}

#[test]
fn culling_and_the_write_mask_are_pipeline_state() {
    let [r, g, b] = BEHIND;
    for (state, eye, expected) in [
        ("Culling, 0", -1, [255.0; 3]),
        ("Culling, 1", -1, BEHIND),
        ("Culling, 1", 1, [255.0; 3]),
        ("Culling, 2", -1, [255.0; 3]),
        ("Culling, 7", 1, BEHIND),
        ("ColorWrite, 1", 1, [255.0, g, b]),
        ("ColorWrite, 2", 1, [r, g, 255.0]),
        ("ColorWrite, 0x4", 1, [r, 255.0, b]),
        ("ColorWrite, false", 1, BEHIND),
        ("ColorWrite, true", 1, [255.0; 3]),
    ] {
        assert_near(
            lit(&format!("{UNLIT} RenderStateI({state});"), &format!("--camera 0,0,{eye}")),
            expected,
            0.0,
            state,
        );
    }
    let folder = folder();
    folder.write("a.wfx", fixed("Opaque", "RenderStateI(ColorWrite, 0);"));
    let [masked, absent] =
        ["", "--set material.culling=2"].map(|flags| folder.draw(&format!("@a.wfx --shape plane {flags}")));
    assert_eq!(differing(&masked, &absent, 0), [], "the sky shows through a masked channel");
}

#[test]
fn each_bit_of_the_mask_enables_its_clip_plane() {
    let folder = folder();
    let count = |mask: u32, flags: &str| {
        covered(&show(&folder, &fixed("Opaque", &format!("RenderStateI(ClipPlaneMask, {mask});")), flags))
    };
    assert_eq!([0, 1, 3, 9].map(|mask| count(mask, "")), [256, 128, 64, 64]);
    for stage in ["--stage quad", "--shape sphere --camera 0,0,2"] {
        let [whole, all] = [0, 63].map(|mask| count(mask, stage));
        let each = [1, 2, 4, 8, 16, 32].map(|mask| count(mask, stage));
        assert!(all > 0 && each.iter().all(|left| (whole / 3..whole).contains(left)), "{stage}: {all} {each:?}");
    }
    for plane in 0..6 {
        let flags = format!("--set material.clip_plane{plane}=1,0,0,-0.75");
        assert_eq!([0, 1 << plane].map(|mask| count(mask, &flags)), [256, 32], "plane {plane}");
    }
}

/// The flags and calls that put `image` alone on `stage`.
fn only_on(stage: usize, image: &str) -> String {
    format!("--texture 0=@white.png --texture {stage}=@{image}")
}

#[test]
fn each_stage_has_its_own_mip_bias() {
    let folder = folder();
    chart(&folder);
    folder.write(
        "fine.png",
        png(&RgbaImage::from_fn(16, 16, |x, y| [[0, 0, 0, 255], [255; 4]][(x + y) as usize % 2].into())),
    );
    for stage in 0..8 {
        for (bias, expected) in [(0, 0.0), (2, 127.5)] {
            let effect = fixed("Opaque", &format!("{UNLIT} RenderStateF(TexLodBias{stage}, {bias});"));
            assert_near(middle(&show(&folder, &effect, &only_on(stage, "fine.png"))), [expected; 3], 1.0, &effect);
        }
    }
}

#[test]
fn every_generator_and_transform_on_every_stage() {
    let folder = folder();
    chart(&folder);
    let (position, normal, eye) = (vec3(0.3, 0.2, 0.6), vec3(0.36, 0.48, 0.8), vec3(0.9, 0.5, 2.0));
    let node = Mat4::from_rotation_translation(Quat::from_rotation_y(0.3), vec3(0.15, 0.45, -0.3));
    point(&folder, position, normal, node);
    let (world, forward) = (node.transform_point3(position), (vec3(0.2, 0.3, 0.0) - eye).normalize());
    let right = forward.cross(Vec3::Y).normalize();
    let to_view = |vector: Vec3| vec3(vector.dot(right), vector.dot(right.cross(forward)), vector.dot(forward));
    let (p, n) = (to_view(world - eye), to_view(node.transform_vector3(normal)));
    let r = p.normalize() - 2.0 * p.normalize().dot(n) * n;
    let matrix =
        Mat4::from_cols_array(&[0.5, 0.1, 0.2, 0.0, -0.2, 0.6, 0.1, 0.0, 0.0, 0.0, 0.0, 0.0, 0.4, 0.45, 1.5, 1.0]);
    let columns = matrix.to_cols_array().map(|number| number.to_string()).join(",");
    for stage in 0..8 {
        let own = if stage == 1 { vec3(0.75, 0.125, 0.0) } else { vec3(0.25, 0.5, 0.0) };
        let generators = [
            ("Disable", own),
            ("Object", position),
            ("World", world),
            ("View", p),
            ("ViewReflection", r),
            ("ViewNormal", n),
            ("SphereMap", 0.5 * r + 0.5),
        ];
        for (index, (generator, g)) in generators.into_iter().enumerate() {
            let q = matrix.transform_point3(g);
            let transforms = [("PassThru", g.xy()), ("Affine", q.xy()), ("Proj", q.xy() / q.z)];
            // The first stage tries every pair, and the others each generator with a transform in turn.
            for (transform, uv) in
                transforms.into_iter().cycle().skip(stage + index).take(if stage == 0 { 3 } else { 1 })
            {
                let states = format!(
                    "RenderStateI(TexGen{stage}, TexGen_{generator}); RenderStateI(TextureShader{stage}, TS_{transform});"
                );
                let flags = format!(
                    "@point.gltf --camera 0.9,0.5,2 --target 0.2,0.3,0 --set material.tex_matrix{stage}={columns} {}",
                    only_on(stage, "uv.png")
                );
                let found = middle(&show(&folder, &fixed("Opaque", &format!("{UNLIT} {LARGE} {states}")), &flags));
                let expected: Vec2 = (uv - uv.floor()) * 256.0 - 0.5;
                assert_near(found, [expected.x, expected.y, 0.0], 1.5, &format!("{states} {uv}"));
            }
        }
    }
}

#[test]
fn points_are_quads_of_the_size_that_their_states_give() {
    let folder = folder();
    chart(&folder);
    point(&folder, Vec3::ZERO, Vec3::Z, Mat4::IDENTITY);
    let draw = |states: &str| {
        show(&folder, &fixed("Opaque", &format!("{UNLIT} {states}")), "@point.gltf @uv.png --camera 0,0,2")
    };
    let set =
        |state: &str| format!("RenderStateF(PointScale, 12); RenderStateF(PointScaleMax, 99); RenderStateF({state});");
    for (state, side) in [
        ("PointScale, 6", 6),
        ("PointScaleMax, 4", 4),
        ("PointScaleMin, 14", 14),
        ("PointScaleAttenuation, 4, 0, 0", 6),
        ("PointScaleAttenuation, 1, 4", 4),
        ("PointScaleAttenuation, 0, 0, 9", 2),
    ] {
        assert_eq!(covered(&draw(&set(state))), side * side, "{state}");
    }
    let [plain, sprite] =
        [false, true].map(|on| draw(&format!("{} RenderStateI(PointSprite, {on});", set("PointScale, 16"))));
    assert_near(rgb(&plain, 4, 12), [63.5, 127.5, 0.0], 1.0, "the point's own coordinates");
    assert_near(rgb(&sprite, 4, 12), [71.5, 199.5, 0.0], 1.5, "coordinates that span the quad");
    let cloud = |size: u32| {
        covered(&show(
            &folder,
            &fixed("Opaque", &set(&format!("PointScale, {size}"))),
            "--shape points --camera 0,0,2 --size 256x256",
        ))
    };
    assert!((550..=640).contains(&cloud(2)) && cloud(4) > 3 * cloud(2), "{} {}", cloud(2), cloud(4));
}

#[test]
fn the_unknown_state_warns_and_changes_nothing() {
    assert_eq!(lit("RenderStateI(Unknown, 1, 1);", ""), lit("", ""));
    let folder = folder();
    folder.write("a.wfx", fixed("Opaque", "RenderStateI(Unknown, 1, 1);"));
    assert_has(&folder.try_open("@a.wfx").unwrap().1[0], &["`Unknown`", "ignored"]);
}

#[test]
fn a_stage_without_a_texture_is_off() {
    assert_eq!(lit("ColorOp1(Mod2x);", ""), lit("", ""));
    let folder = folder();
    folder.solid("grey.png", [128, 128, 128, 255]);
    for (count, expected) in [(0, 255.0), (1, 128.0), (2, 64.0)] {
        let effect = format!("Effect(A) {{ FixedFunc() {{ Pass({count}) {{ {UNLIT} }} }} }}");
        assert_near(middle(&show(&folder, &effect, "@grey.png --texture 1=@grey.png")), [expected; 3], 1.0, &effect);
    }
}

#[test]
fn a_value_that_is_set_overrides_the_effect_and_the_material() {
    assert_near(lit(UNLIT, "--set material.lighting=default"), levels(|i| LIT[i]), 1.0, "unset");
    assert_near(lit(UNLIT, "--set material.pass_type=Mod"), BEHIND, 1.0, "the type");
    assert_near(lit(UNLIT, "--set material.blend=Mod"), [255.0; 3], 0.0, "the effect's type beats the material's");
    assert_near(
        lit("", "--set material.color_op0=Add --set material.color_write=1"),
        [255.0, BEHIND[1], BEHIND[2]],
        0.0,
        "others",
    );
}

#[test]
fn equal_passes_share_one_pipeline() {
    let folder = folder();
    let names = ["a", "b", "c", "d"];
    let effect = |(name, pass, color): (&str, &str, &str)| {
        fixed(pass, &format!("{UNLIT} RenderStateARGB(MatDiffuse, {color});"))
            .replace("Effect(A", &format!("Effect({name}"))
    };
    let all =
        [("a", "Opaque", "FFFF0000"), ("b", "Default", "FF00FF00"), ("c", "Opaque", "FF0000FF"), ("d", "Add", "black")];
    folder.write("a.wfx", all.map(effect).join("\n"));
    folder.write("m.mtl", names.map(|name| format!("newmtl {name}\nKd 1 1 1\n")).concat());
    let strip = |(index, name): (usize, &str)| {
        let [left, right] = [index, index + 1].map(|edge| edge as f32 / 2.0 - 1.0);
        format!("usemtl {name}\nv {left} -1 0\nv {right} -1 0\nv {right} 1 0\nv {left} 1 0\nf -4 -3 -2 -1\n")
    };
    folder.write("m.obj", "mtllib m.mtl\n".to_owned() + &names.into_iter().enumerate().map(strip).collect::<String>());
    let document = folder.open(&format!("@a.wfx @m.obj {FACING}"));
    let mut renderer = with_renderer(|shared| slicelight::render::Renderer::new(shared.gpu()));
    let image = slicelight::capture::still(&mut renderer, &document.scene(), &document.view().unwrap()).unwrap();
    assert_eq!(
        [2, 6, 10, 14].map(|x| rgb(&image, x, 8)),
        [[255.0, 0.0, 0.0], [0.0, 255.0, 0.0], [0.0, 0.0, 255.0], BEHIND]
    );
    assert_eq!(renderer.pipelines_built(), 2);
}

#[test]
fn on_the_quad_generated_and_moved_coordinates_repeat_and_its_own_are_clamped() {
    let folder = folder();
    chart(&folder);
    // The middle of pixel 4, 12 is at -0.4375, -0.5625, and its own coordinates are 0.28125, 0.78125.
    let moved = "--set material.tex_matrix0=1,0,0,0,0,1,0,0,0,0,1,0,-0.5,0.5,0,1";
    for (state, flags, [u, v]) in [
        ("TexGen0, TexGen_Object", "--texture 0=@uv.png", [0.5625, 0.4375]),
        ("TexGen0, TexGen_World", "@uv.png", [0.5625, 0.4375]),
        ("TexGen1, TexGen_View", &*only_on(1, "uv.png"), [0.5625, 0.4375]),
        ("TextureShader0, TS_Affine", &*format!("@uv.png {moved}"), [0.78125, 0.28125]),
    ] {
        folder.write("a.wfx", fixed("Opaque", &format!("RenderStateI({state});")));
        let image = folder.draw(&format!("@a.wfx --stage quad --size 16x16 {flags}"));
        assert_near(rgb(&image, 4, 12), [u * 256.0 - 0.5, v * 256.0 - 0.5, 0.0], 1.5, state);
    }
    folder.write("two.png", png(&RgbaImage::from_fn(2, 1, |x, _| [255 * x as u8, 0, 0, 255].into())));
    assert_eq!(rgb(&folder.draw("@a.wfx @two.png --stage quad"), 0, 0), [0.0; 3]);
}
