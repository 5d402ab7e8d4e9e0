//! What an effect is fed, against the engine's formulas.

use std::f32::consts::PI;

use image::RgbaImage;

use super::*;
use crate::cocos::effect;

const STANDARD: &str = "c8f66d17-351a-48da-a12c-0212d28575c4";
const UNLIT: &str = "a3cd009f-0ab0-420d-9278-b9fdab939bbc";

/// The level that the engine's default tone mapping gives linear light.
fn mapped(x: f32) -> f32 {
    255.0 * (x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14)).sqrt().min(1.0)
}

fn material(folder: &Folder, name: &str, effect: &str, fields: Json) {
    let mut material = json!({"__type__": "cc.Material", "_effectAsset": uuid(effect)});
    slicelight::asset::describe::extend(&mut material, fields);
    write_asset(folder, &format!("{name}.mtl"), material.to_string());
}

fn setting(scene: &mut Objects, key: &str, class: &str, mut fields: Json) {
    fields["__type__"] = class.into();
    scene.0[2][key] = id(scene.push(fields));
}

/// A white, matt wall at Z = 0 with no ambient light, in front of the camera.
fn wall_scene() -> (Folder, Objects) {
    let (folder, mut scene) = (project(), Objects::scene());
    material(&folder, "matt", STANDARD, json!({"_props": [{"roughness": 1, "specularIntensity": 0}]}));
    setting(&mut scene, "ambient", "cc.AmbientInfo", json!({"_skyIllumHDR": 0, "_skyIllumLDR": 0}));
    let wall = scene.quad(ROOT, "wall", "matt", [0.0; 3]);
    scene.0[wall]["_lscale"] = vector([8.0; 3]);
    scene.camera("camera", json!({}));
    (folder, scene)
}

/// With [`Objects::camera`], a unit is 16 pixels.
fn shown(folder: &Folder, scene: &Objects, flags: &str) -> RgbaImage {
    scene.write(folder, "a.scene");
    draw(&folder.open(&format!("@assets/a.scene --size 64x64 --samples 1 {flags}")))
}

/// The middle of a picture whose effect returns `color`.
fn probed(folder: &Folder, declarations: &str, color: &str, flags: &str) -> [f32; 3] {
    let fragment =
        format!("#include <builtin/uniforms/cc-global>\n{declarations}\nvec4 frag () {{ return vec4({color}, 1.0); }}");
    folder.write("a.effect", effect("", "", &fragment));
    middle(&draw(&folder.open(&format!("@a.effect --size 16x16 --samples 1 {flags}"))))
}

#[test]
fn a_lone_effect_gets_the_editor_s_new_scene() {
    let folder = folder();
    let sun = [255.0, 250.0, 240.0].map(|level| level * 65000.0 / 38400.0 / 2.0);
    assert_near(probed(&folder, "", "cc_mainLitColor.rgb * cc_mainLitColor.w / 2.0", ""), sun, 1.0, "the sun");
    let sky = "cc_ambientSky.rgb * cc_ambientSky.w";
    let expected = [0.3658, 0.5681, 0.9081].map(|it| 255.0 * it * 20000.0 / 38400.0);
    assert_near(probed(&folder, "", sky, ""), expected, 1.0, "the sky");
    assert_near(probed(&folder, "", sky, "--set camera.iso=200"), expected.map(|it| 2.0 * it), 1.0, "exposed");
    let ldr = [0.4526, 0.6076, 0.7557].map(|it| 255.0 * it * 0.8);
    assert_near(probed(&folder, "", sky, "--set skybox.use_hdr=false"), ldr, 1.0, "in LDR");
    let (output, light) = ("#include <legacy/output-standard>", "CCFragOutput(vec4(0.1, 0.25, 2.0, 1.0)).rgb");
    assert_near(probed(&folder, output, light, ""), [0.1, 0.25, 2.0].map(mapped), 1.0, "ACES");
    assert_near(probed(&folder, output, light, "--set post.tone_mapping=linear"), [80.6, 127.5, 255.0], 1.0, "linear");
    let webgl = "cc_cameraPos.w / 5.0, -cc_nearFar.z, 0.0";
    assert_near(probed(&folder, "", webgl, ""), [153.0, 255.0, 0.0], 1.0, "WebGL's conventions");
}

#[test]
fn a_sprite_effect_opens_on_a_quad_whose_vertices_are_in_pixels() {
    let folder = folder();
    let text = effect(
        "",
        "in vec4 a_color; out vec2 at; void extra () { at = a_position.xy * a_color.a; }",
        "in vec2 at; vec4 frag () { return vec4(at / 255.0, 0.0, 1.0); }",
    );
    folder.write("a.effect", text.replace("cc_matWorld * ", ""));
    let image = draw(&folder.open("@a.effect --size 40x20 --samples 1"));
    assert_near(rgb(&image, 30, 2), [30.5, 17.5, 0.0], 0.6, "from the bottom left");
}

#[test]
fn each_fog_leaves_the_engine_s_share_of_a_colour() {
    let (folder, mut scene) = (project(), Objects::scene());
    material(&folder, "white", UNLIT, json!({}));
    let speck = scene.quad(ROOT, "speck", "white", [0.0; 3]);
    scene.0[speck]["_lscale"] = vector([0.2; 3]);
    scene.camera("camera", json!({}));
    let depth: f32 = 4.0 * 0.2 * (5.0 - 1.0) / 4.0;
    // Both ends are 1 below the top, but for the speck's own height.
    let layered = (-(2.0 * 1.0 / 8.0) * (2.0 * 5.0 / 4.0_f32)).exp();
    for (kind, share) in [(0, 0.5), (1, (-depth).exp()), (2, (-depth * depth).exp()), (3, layered)] {
        let fog = json!({
            "_enabled": true, "_type": kind, "_fogColor": {"r": 51, "g": 0, "b": 0}, "_fogStart": 1, "_fogEnd": 9,
            "_fogDensity": 0.2, "_fogAtten": 4, "_fogTop": 1, "_fogRange": 8,
        });
        setting(&mut scene, "fog", "cc.FogInfo", fog);
        let expected = [share + (1.0 - share) * 0.04, share, share].map(mapped);
        assert_near(middle(&shown(&folder, &scene, "")), expected, 1.0, &format!("fog {kind}"));
    }
}

#[test]
fn a_setting_that_is_a_macro_is_live_and_a_mesh_without_colours_is_black() {
    let (folder, mut scene) = (project(), Objects::scene());
    material(&folder, "tinted", UNLIT, json!({"_defines": [{"USE_VERTEX_COLOR": true}]}));
    scene.quad(ROOT, "quad", "tinted", [0.0; 3]);
    scene.camera("camera", json!({"_color": {"r": 90}}));
    scene.write(&folder, "a.scene");
    let setup = folder.setup("@assets/a.scene --size 16x16 --set fog.end=1");
    let mut session = slicelight::document::Session::open(&Default::default(), setup, None).unwrap();
    assert_near(middle(&draw(session.document())), [0.0; 3], 0.0, "as WebGL has it");
    session.set("fog", "fog.enabled", &slicelight::params::Value::Bool(true)).unwrap();
    assert_near(middle(&draw(session.document())), [mapped((200.0_f32 / 255.0).powi(2)); 3], 1.0, "in full fog");
}

#[test]
fn each_extra_light_adds_after_tone_mapping_and_is_live() {
    let (folder, mut scene) = wall_scene();
    let fields = json!({"_luminanceHDR": 20, "_range": 4, "_size": 1, "_color": {"r": 255, "g": 0, "b": 0}});
    for (name, class) in [("a", "cc.SphereLight"), ("b", "cc.PointLight")] {
        let node = scene.node(ROOT, name, json!({"_lpos": vector([0.0, 0.0, 2.0])}));
        scene.component(node, class, fields.clone());
    }
    let point = 20.0 * 10000.0 / 38400.0 / PI * (1.0 - 0.5_f32.powi(4)).powi(2) / 4.0;
    let sphere = mapped(point / 4.0);
    let apart = shown(&folder, &scene, "--set b.color=0,1,0");
    assert_near(middle(&apart), [sphere, mapped(point), 0.0], 1.0, "one in each channel");
    assert_near(middle(&shown(&folder, &scene, "--set b.luminance=5")), [2.0 * sphere, 0.0, 0.0], 1.5, "added");
    assert_near(middle(&shown(&folder, &scene, "--set b.position=0,0,9")), [sphere, 0.0, 0.0], 1.0, "out of range");
}

#[test]
fn every_kind_of_shadow_falls_where_the_light_sends_it() {
    let (folder, mut scene) = wall_scene();
    let node = scene.node(
        ROOT,
        "caster",
        json!({"_lpos": vector([-1.0, -1.0, 1.0]), "_lrot": {"x": 0, "y": 1, "z": 0, "w": 0}}),
    );
    // Casters cull their front faces, and planar shadows their back faces.
    let renderer = json!({"_mesh": uuid(QUAD), "_materials": [uuid("matt")], "_shadowCastingMode": 1});
    scene.component(node, "cc.MeshRenderer", renderer.clone());
    let node = scene.node(ROOT, "its other side", json!({"_lpos": vector([-1.0, -1.0, 1.0])}));
    scene.component(node, "cc.MeshRenderer", renderer);
    let sun = scene.node(ROOT, "sun", json!({"_lpos": vector([-2.0, -4.0, 2.0])}));
    scene.component(sun, "cc.DirectionalLight", json!({"_shadowEnabled": true, "_shadowDistance": 10}));
    let shadows = json!({"_enabled": true, "_type": 1, "_size": {"x": 128}, "_normal": vector([0.0, 0.0, 1.0]), "_shadowColor": {"a": 255}});
    setting(&mut scene, "shadows", "cc.ShadowsInfo", shadows);
    let lit = mapped(65000.0 / 38400.0 / PI / 6.0_f32.sqrt());
    for kind in [
        "light.csm_level=4",
        "light.csm_level=1",
        "light.shadow_fixed_area=true",
        "light.shadow_pcf=soft_4x",
        "shadows.type=planar",
    ] {
        // The shadow's centre is at 0, 1.
        let image = shown(&folder, &scene, &format!("--set light.direction=1,2,-1 --set {kind}"));
        assert_near(rgb(&image, 32, 16), [0.0; 3], 1.0, kind);
        for (x, y) in [(32, 48), (52, 16), (12, 16)] {
            assert_near(rgb(&image, x, y), [lit; 3], 1.0, kind);
        }
    }
    let spot = scene.node(ROOT, "spot", json!({"_lpos": vector([-2.0, -3.0, 2.0])}));
    scene.component(spot, "cc.SpotLight", json!({"_range": 20, "_size": 1, "_luminanceHDR": 5000, "_spotAngle": 100}));
    let flags = "--set light.illuminance=0 --set spot.direction=1,2,-1 --set spot.shadow_enabled";
    let [open, shadowed] = ["false", "true"].map(|is_on| shown(&folder, &scene, &format!("{flags}={is_on}")));
    assert!(rgb(&open, 32, 16)[0] > 100.0);
    assert_eq!([rgb(&shadowed, 32, 16), rgb(&shadowed, 32, 48)], [[0.0; 3], rgb(&open, 32, 48)]);
}

#[test]
fn blended_passes_go_by_their_priority_and_then_from_far_to_near() {
    let (folder, mut scene) = (project(), Objects::scene());
    for (name, z, color) in [("near", 1.0, [255, 0]), ("far", 0.0, [0, 255])] {
        let color = json!({"__type__": "cc.Color", "r": color[0], "g": color[1], "b": 0, "a": 255});
        material(&folder, name, UNLIT, json!({"_techIdx": 1, "_props": [{"mainColor": color}]}));
        scene.quad(ROOT, name, name, [0.0, 0.0, z]);
    }
    scene.camera("camera", json!({}));
    assert_near(middle(&shown(&folder, &scene, "")), [mapped(1.0), 0.0, 0.0], 1.0, "the near one last");
    material(&folder, "far", UNLIT, json!({"_techIdx": 1, "_states": [{"priority": 200}]}));
    assert_near(middle(&shown(&folder, &scene, "")), [mapped(1.0); 3], 1.0, "the far one last");
}

#[test]
fn a_panorama_becomes_the_sky_and_baked_mipmaps_its_reflection() {
    let (folder, mut scene) = (project(), Objects::scene());
    // The editor puts -Z a quarter of the way across, and +X in the middle.
    let panorama = RgbaImage::from_fn(64, 32, |x, _| {
        [[0, 0, 0, 255], [200, 0, 0, 255], [0, 200, 0, 255], [0, 0, 200, 255]][(x as usize + 8) / 16 % 4].into()
    });
    let write_sky = |bake_mode: u32| {
        folder.write("assets/sky.png", png(&panorama));
        let cube =
            json!({"importer": "erp-texture-cube", "userData": {"mipfilter": "linear", "mipBakeMode": bake_mode}});
        folder.write("assets/sky.png.meta", json!({"uuid": "sky", "subMetas": {"b47c0": cube}}).to_string());
    };
    write_sky(1);
    let skybox = json!({"_enabled": true, "_useHDR": false, "_envLightingType": 1, "_envmapLDR": uuid("sky@b47c0")});
    setting(&mut scene, "_skybox", "cc.SkyboxInfo", skybox);
    setting(&mut scene, "ambient", "cc.AmbientInfo", json!({"_skyIllumLDR": 0.25}));
    scene.camera("camera", json!({"_projection": 1, "_clearFlags": 14}));
    assert_near(middle(&shown(&folder, &scene, "")), [100.0, 0.0, 0.0], 1.0, "ahead");
    assert_near(middle(&shown(&folder, &scene, "--set skybox.rotation_angle=90")), [0.0, 100.0, 0.0], 1.0, "turned");

    write_sky(2);
    for face in 0..6 {
        let level = |x, y| if y < 8 { 0 } else { [4, 6, 7].into_iter().take_while(|&end| x >= end).count() as u8 + 1 };
        let atlas = RgbaImage::from_fn(8, 12, |x, y| [40 * face, 50 * level(x, y), 0, 255].into());
        folder.write(&format!("assets/sky_convolution/mipmap_{face}.png"), png(&atlas));
    }
    let fragment = "#include <builtin/uniforms/cc-global>\n#include <builtin/uniforms/cc-environment>
vec4 frag () { return vec4(textureLod(cc_environment, vec3(0, 0, 1), 2.0).rg, cc_ambientGround.w / 5.0, 1.0); }";
    write_asset(&folder, "mirror.effect", effect("", "", fragment));
    material(&folder, "baked", "mirror", json!({}));
    scene.quad(ROOT, "mirror", "baked", [0.0; 3]);
    assert_near(middle(&shown(&folder, &scene, "")), [160.0, 100.0, 204.0], 1.0, "the third of four levels of +Z");
}

#[test]
fn under_another_environment_a_material_gets_its_reflection_and_shadow() {
    let folder = project();
    material(&folder, "metal", STANDARD, json!({"_props": [{"roughness": 0, "metallic": 1}]}));
    // Every texel is 0.25.
    folder.write(
        "grey.hdr",
        [&b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n"[..], &[128, 128, 128, 127].repeat(8)].concat(),
    );
    for (exposure, light) in [(0, 0.25), (1, 0.5)] {
        let image =
            draw(&folder.open(&format!("@assets/metal.mtl @grey.hdr --size 16x16 --set panorama.exposure={exposure}")));
        assert_near(middle(&image), [mapped(light); 3], 1.5, "a mirror");
    }

    let (folder, mut scene) = wall_scene();
    let node = scene.node(
        ROOT,
        "caster",
        json!({"_lpos": vector([-1.0, 1.0, 1.0]), "_lrot": {"x": 0, "y": 1, "z": 0, "w": 0}}),
    );
    scene.component(
        node,
        "cc.MeshRenderer",
        json!({"_mesh": uuid(QUAD), "_materials": [uuid("matt")], "_shadowCastingMode": 1}),
    );
    let light = "--set light.direction=1,-2,-1 --set light.ambient=0.2,0.2,0.2 --set light.diffuse=0.6,0.6,0.6";
    let image = shown(&folder, &scene, &format!("--background 0,0,0 {light}"));
    let lit = 255.0 * (0.04 + 0.6 / 6.0_f32.sqrt()).sqrt();
    assert_near(rgb(&image, 32, 48), [51.0; 3], 1.0, "in the shadow");
    assert_near(rgb(&image, 52, 48), [lit; 3], 1.0, "beside it");
}

#[test]
fn verify_covers_the_passes_for_shadows_and_extra_lights() {
    let folder = project();
    material(&folder, "matt", STANDARD, json!({}));
    let said = folder.run(0, "verify assets/matt.mtl --trials 1");
    assert_has(&said, &["0/shadowed", "0/forward-add", "0/shadow-caster"]);
    assert_has(&folder.run(0, "translate assets/matt.mtl --technique 0/shadow-caster"), &["packDepthToRGBA"]);
}
