//! Work that must not be done: twice, for what is out of view, or at all. `benches/scale` has the timings.

use std::sync::Arc;

use egui_kittest::kittest::Queryable;
use slicelight::document::{Document, Session};
use slicelight::params::{Kind, Value};
use slicelight::scene::TextureSource;

use crate::panels::{click, value, window};
use crate::paradise::build::*;
use crate::support::*;

/// Squares in a row, each with a material `mN` and a texture of its own.
fn track(count: usize, red: u8) -> Vec<u8> {
    let constants = [("materialDiffuse", [1.0; 4]), ("Specularity", [0.5; 4])];
    let shader = shader("Specular_Opaque", &constants, &[("DiffuseTextureSampler", 0)], None);
    let squares = (0..count).flat_map(|number| {
        let [name, texture, model] = ["m", "t", "square"].map(|kind| format!("{kind}{number}"));
        [
            material(PC, &name, &shader.name, &constants, &[(0, &texture)]),
            vec![solid(&texture, [red, 0, 0, 255])],
            square(&model, &name, [2.0 * number as f32, 0.0, 0.0]),
        ]
    });
    bundle(PC, 9, &squares.flatten().chain([shader.clone()]).collect::<Vec<_>>())
}

/// A material of each kind, with a value of its own.
fn materials() -> (Folder, Vec<&'static str>) {
    let folder = folder();
    folder.write("a.effect", include_str!("../../shaders/starter.effect"));
    folder.write("a.wfx", include_str!("../../shaders/starter.wfx"));
    folder.write("a.frag", "uniform float gain; void main() { gl_FragColor = vec4(gain); }");
    let wgsl = "struct U { gain: f32 } @group(0) @binding(0) var<uniform> u: U;";
    folder.write("a.wgsl", format!("{wgsl} @fragment fn main() -> @location(0) vec4f {{ return vec4f(u.gain); }}"));
    folder.write("a.hlsl", "float gain; float4 main() : COLOR { return gain; }");
    folder.run(0, "fxc /T ps_2_0 /Fo a.pso a.hlsl");
    folder.write("a.bndl", track(2, 200));
    (folder, vec!["a.effect", "a.wfx", "a.frag", "a.wgsl", "a.hlsl", "a.pso", "a.bndl"])
}

#[test]
fn dragging_a_number_of_any_material_reopens_nothing_and_builds_no_pipeline() {
    let (folder, names) = materials();
    for name in names {
        let mut session =
            Session::open(&Default::default(), folder.setup(&format!("@{name} --size 8x8 --samples 1")), None).unwrap();
        let (stage, loads) = (session.document().scene().graph, session.watched().0);
        let mut numbers = session.document().params.clone();
        // The blend constant is a part of its pass.
        numbers.retain(|it| !matches!(it.kind, Kind::Bool | Kind::Int) && it.name != "material.const_blend_alpha");
        numbers.retain(|it| it.keys.is_none());
        assert!(numbers.iter().any(|param| param.group().starts_with('m')), "{name} has no value");
        with_renderer(|renderer| {
            let mut draw = |document: &Document| {
                renderer.draw(&document.scene(), &document.view().unwrap()).unwrap();
                let built = renderer.pipelines_built();
                // As the window does after its first picture.
                renderer.prepare(&document.scene().frame(&document.view().unwrap(), None));
                (built, renderer.pipelines_built())
            };
            let (_, built) = draw(session.document());
            for param in numbers {
                let number = param.range.start().midpoint(*param.range.end()).max(0.25).min(*param.limits.end());
                let new = match param.kind {
                    Kind::Float => Value::Float(number),
                    kind => Value::Floats(vec![number; kind.components()]),
                };
                session.set("drag", &param.name, &new).unwrap();
                assert_eq!(session.document().values[&param.name], new);
                assert_eq!(draw(session.document()).0, built, "{name}: {}", param.name);
            }
        });
        assert!(Arc::ptr_eq(&stage, &session.document().scene().graph) && loads == session.watched().0, "{name}");
    }
}

/// The dynamic linker names each library that it loads, and no device opens without Vulkan's or EGL's.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn the_commands_that_draw_nothing_open_no_device() {
    let (folder, names) = materials();
    folder.write("m.obj", wall(1.0));
    folder.write("scene.toml", "files = ['m.obj', 'a.effect']");
    let opens_device = |line: &str| {
        let output = folder.command(line).env("LD_DEBUG", "files").output().unwrap();
        let loaded = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{line}: {loaded}");
        loaded.contains("libvulkan") || loaded.contains("libEGL")
    };
    assert!(opens_device("adapters"));
    let all = names.iter().chain(&["m.obj", "scene.toml", "$ps2"]);
    let lines = all.flat_map(|name| [format!("inspect {name}"), format!("check {name}")]);
    let shaders = names.iter().filter(|name| **name != "a.bndl").map(|name| format!("translate {name}"));
    let edits =
        ["edit $ps2 --set fog.distance=7 -o E.DAT", "edit a.bndl --set *.Specularity=1", "export a.bndl -o out"];
    lines.chain(shaders).chain(edits.map(Into::into)).for_each(|line| assert!(!opens_device(&line), "{line}"));
}

/// The image that each of the model's materials binds first.
fn images(document: &Document) -> Vec<Arc<image::RgbaImage>> {
    let stage = document.scene().graph;
    let textures =
        stage.materials.iter().filter_map(|it| it.textures.get("DiffuseTextureSampler").or(it.textures.get("u_tex0")));
    textures
        .filter_map(|it| if let TextureSource::Image(image) = &it.source { Some(image.to_rgba8()) } else { None })
        .collect()
}

#[test]
fn a_reload_keeps_a_bundle_s_meshes_and_textures_until_the_bundle_changes() {
    let folder = folder();
    folder.write("a.bndl", track(1, 200));
    let mut session = Session::open(&Default::default(), folder.setup("@a.bndl"), None).unwrap();
    let mut reload = || {
        session.reload();
        (session.document().scene().graph.instances[0].mesh.clone(), images(session.document()).remove(0))
    };
    let (first, second) = (reload(), reload());
    assert!(Arc::ptr_eq(&first.0, &second.0) && Arc::ptr_eq(&first.1, &second.1));
    folder.write("a.bndl", track(1, 100));
    assert_eq!([first, reload()].map(|(_, image)| image.get_pixel(0, 0)[0]), [200, 100]);
}

#[test]
fn surfaces_share_the_copy_of_a_texture_that_is_turned_upside_down() {
    let folder = folder();
    folder.write("a.bndl", track(3, 200));
    folder.write(
        "a.frag",
        "uniform sampler2D u_tex0; void main() { gl_FragColor = texture2D(u_tex0, gl_FragCoord.xy); }",
    );
    folder.solid("t.png", [1, 2, 3, 255]);
    let images = images(&folder.open("@a.bndl @a.frag @t.png"));
    assert!(images.len() == 3 && images.iter().all(|image| Arc::ptr_eq(image, &images[0])));
}

#[test]
fn many_resources_grow_at_once_and_the_others_keep_their_bytes() {
    let folder = folder();
    folder.write("a.bndl", track(40, 200));
    folder.run(
        0,
        "edit a.bndl --set *.Specularity=0.123,4.56,7.89,0.1 --set *.materialDiffuse=0.31,0.57,0.93,0.7 -o b.bndl",
    );
    let [before, after] = ["a.bndl", "b.bndl"].map(|name| folder.read(name));
    assert!(after.len() > before.len() + 10 * 0x80);
    assert_eq!(unpack(&before).iter().zip(unpack(&after)).filter(|(before, after)| *before != after).count(), 41);
    assert_eq!(folder.open("@b.bndl").values["m39.Specularity"].to_string(), "0.123,4.56,7.89,0.1");
}

#[test]
fn the_window_lays_out_only_the_values_and_shots_near_the_view() {
    let folder = folder();
    folder.write("a.bndl", track(300, 200));
    let shots: String = (0..300).map(|number| format!("[shots.s{number:03}]\nfov = {}\n", 10 + number % 50)).collect();
    folder.write("scene.toml", format!("files = ['a.bndl']\n{shots}"));
    let mut window = window(&folder, "ps2", "@scene.toml");
    assert!(
        window.query_by_label("m0.Specularity 0").is_some() && window.query_by_label("m99.Specularity 0").is_none()
    );
    assert!(window.query_by_label("s010").is_some() && window.query_by_label("s011").is_none());
    click(&mut window, "More shots");
    assert!(window.query_by_label("s299").is_none());
    click(&mut window, "s012");
    assert_eq!(window.state().view().camera.fov, 22.0);

    window.get_by_label("m0.Specularity 0").hover();
    for _ in 0..200 {
        if window.query_by_label("m99.Specularity 0").is_some() {
            return assert_eq!(value(&window, "m99.Specularity"), "0.5,0.5,0.5,0.5");
        }
        let (unit, delta) = (egui::MouseWheelUnit::Page, egui::vec2(0.0, -1.0));
        window.event(egui::Event::MouseWheel {
            unit,
            delta,
            phase: egui::TouchPhase::Move,
            source: egui::MouseWheelSource::Wheel,
            modifiers: Default::default(),
        });
        window.run_ok();
    }
    panic!("scrolling never came to the last material");
}

#[test]
fn a_folder_translates_as_its_files_do_one_by_one() {
    let folder = folder();
    folder.write("in/a.frag", "void main() { gl_FragColor = vec4(1.0); }");
    folder.write("in/deep/a.hlsl", "float4 main() : COLOR { return 0.5; }");
    folder.write("in/bad.fx", "float4 main() : COLOR { return missing; }");
    for _ in 0..2 {
        let printed = folder.run(1, "translate in -o in/out");
        assert_has(&printed, &["bad.fx:1:32", "failed: in", "2 of 3 files translated"]);
    }
    for name in ["a.frag", "deep/a.hlsl"] {
        assert_eq!(folder.text(&format!("in/out/{name}.wgsl")), folder.run(0, &format!("translate in/{name}")));
    }
    folder.run(0, "translate in/deep --to spirv -o spirv");
    assert!(folder.read("spirv/a.hlsl.spv").starts_with(&0x0723_0203_u32.to_le_bytes()));
    assert_has(&folder.run(2, "translate in"), &["needs -o"]);
    folder.write("in/a.frag.wgsl", "// A port by hand.");
    assert_has(
        &folder.run(1, "translate in -o in"),
        &["kept as in/a.frag.wgsl.1.bak".replace('/', std::path::MAIN_SEPARATOR_STR).as_str()],
    );
    assert_eq!(folder.text("in/a.frag.wgsl.1.bak"), "// A port by hand.");
}

#[test]
fn a_state_that_passes_hold_for_themselves_reopens_only_when_it_is_first_set_or_reset() {
    let folder = folder();
    let pass =
        |kind: &str, color: &str| format!("Pass({kind}, 1) {{ RenderStateARGB(MatEmissive, {color}, {color}); }}");
    let passes = pass("Opaque", "FF200000") + &pass("Add", "FF001000");
    folder.write("a.wfx", format!("Effect(A, 0) {{ FixedFunc() {{ {passes} }} }}"));
    let line = "@a.wfx --size 32x32 --samples 1";
    let mut session = Session::open(&Default::default(), folder.setup(line), None).unwrap();
    let (before, mut loads) = (draw(session.document()), Vec::new());
    for level in [0.1, 0.2, 0.3] {
        session.set("drag", "material.mat_emissive", &[0.0, 0.0, level, 1.0].into()).unwrap();
        let expected = draw(&folder.open(&format!("{line} --set mat_emissive=0,0,{level},1")));
        assert!(draw(session.document()) == expected && expected != before, "{level}");
        loads.push(session.watched().0);
    }
    assert_eq!(loads, [1; 3]);
    session.undo();
    assert!(draw(session.document()) == before);
}

#[test]
fn thousands_of_small_meshes_each_draw_their_own_vertices() {
    // Each square has a material, and so a mesh, of its own. Together they fill several shared buffers.
    let (folder, side) = (folder(), 64);
    let (mut model, mut library) = ("mtllib m.mtl\n".to_owned(), String::new());
    for (x, y) in (0..side * side).map(|index| (index % side, index / side)) {
        library += &format!("newmtl m{x}_{y}\nKd 0 0 0\nKs 0 0 0\nKe {} {} 0\n", x as f32 / 63.75, y as f32 / 63.75);
        model += &format!("usemtl m{x}_{y}\n");
        model.extend([(0, 0), (1, 0), (1, 1), (0, 1)].map(|(u, v)| format!("v {} {} 0\n", x + u - 32, 32 - y - v)));
        model += "f -1 -2 -3 -4\n";
    }
    folder.write("m.obj", model);
    folder.write("m.mtl", library);
    let picture = folder.draw("@m.obj --size 64x64 --camera 0,0,32 --target 0,0,0 --fov 90 --background 0,0,1");
    for (x, y, _) in picture.enumerate_pixels() {
        assert_near(rgb(&picture, x, y), [4.0 * x as f32, 4.0 * y as f32, 0.0], 1.0, "a square");
    }
}
