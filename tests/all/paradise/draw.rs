//! Stand-ins, users' shaders, models and keyframes, against their formulas.

use glam::{Vec3, vec3};

use super::build::*;
use super::{SPECULAR, samples};
use crate::support::*;

/// Looks squarely at the middle of a wall from 10 m, in a picture that has a middle pixel.
pub const VIEW: &str = "--stage studio --camera 0,0,10 --target 0,0,0 --size 65x65 --background 0,0,1";
/// The sun is at 0.8 to the wall's normal.
pub const LIGHT: &str = "--set light.direction=0,0.6,0.8 --set light.ambient=0.1,0.2,0.3 --set light.diffuse=0.5,0.4,0.3 \
                     --set light.specular=0.2,0.4,0.1 --set light.specular_intensity=1";
const AMBIENT: Vec3 = vec3(0.1, 0.2, 0.3);
pub const KEY: Vec3 = vec3(0.5, 0.4, 0.3);
const HIGHLIGHT: Vec3 = vec3(0.2, 0.4, 0.1);

pub fn studio() -> Folder {
    let folder = samples();
    folder.write("w.obj", wall(1.0));
    folder.solid("t.png", [255, 153, 51, 255]);
    folder
}

#[track_caller]
pub fn assert_draws(folder: &Folder, line: &str, expected: Vec3) {
    assert_near(middle(&folder.draw(&format!("{VIEW} {line}"))), (255.0 * expected).to_array(), 1.5, line);
}

#[test]
fn a_world_surface_follows_its_constants_the_sun_and_the_fog() {
    let (folder, texel) = (studio(), vec3(1.0, 0.6, 0.2));
    let shade = |tint: Vec3, strength: f32, power: f32| {
        texel * tint * (AMBIENT + 0.8 * KEY) + HIGHLIGHT * strength * 0.8f32.powf(power)
    };
    for file in ["@x360.dat", "@seed.dat", "@S.BNDL --technique specular_opaque_singlesided"] {
        assert_draws(&folder, &format!("{file} @w.obj @t.png {LIGHT}"), shade(Vec3::ONE, 1.5, 12.0));
    }
    let line = format!("@x360.dat @w.obj --texture DiffuseTextureSampler=@t.png {LIGHT}");
    let set =
        format!("--set specularity=0.5 --set material.SpecularPower=2,0,0,0 --set {SPECULAR}.materialDiffuse=0.5,1,1");
    assert_draws(&folder, &format!("{line} {set}"), shade(vec3(0.5, 1.0, 1.0), 0.5, 2.0));
    folder.solid("mask.png", [255, 51, 255, 255]);
    assert_draws(&folder, &format!("{line} --texture 1=@mask.png"), shade(Vec3::ONE, 0.3, 12.0));
    assert_draws(&folder, &format!("{line} --set light.direction=0,0.6,-0.8"), texel * AMBIENT);
    let fog = "--set fog.start=5 --set fog.end=25 --set fog.color=1,0,1";
    assert_draws(&folder, &format!("{line} {fog}"), shade(Vec3::ONE, 1.5, 12.0).lerp(vec3(1.0, 0.0, 1.0), 0.25));
}

#[test]
fn car_paint_goes_from_pearl_to_paint_under_its_livery() {
    let folder = studio();
    let matt = "@S.BNDL @w.obj --set g_fresnelRanges=0,0,0,0 --set g_pearlescentColour=0,1,0 --set g_paintColour=1,0,0";
    let light = AMBIENT + 0.8 * KEY;
    assert_draws(&folder, &format!("{matt} {LIGHT}"), Vec3::Y * light);
    // Here the square of the distance from the normal to the eye's direction is 0.4.
    assert_draws(&folder, &format!("{matt} {LIGHT} --camera 6,0,8"), vec3(0.4, 0.6, 0.0) * light);
    folder.solid("livery.png", [0, 0, 255, 51]);
    assert_draws(&folder, &format!("{matt} {LIGHT} --texture 0=@livery.png"), vec3(0.0, 0.8, 0.2) * light);
    let shiny = "--set g_fresnelRanges=1,1,0,0 --set g_reflectConstants=2 --set g_specularConstants=0.996,2,0";
    assert_draws(&folder, &format!("{matt} {LIGHT} {shiny}"), Vec3::Y * light + 0.64 * HIGHLIGHT);
}

#[test]
fn a_name_chooses_cut_out_blending_culling_and_depth_only() {
    let (folder, clear) = (studio(), Vec3::Z);
    let draws = |name: &str, alpha: u8, flags: &str, expected: Vec3| {
        let mut all = material(PS3, "m", name, &[], &[(0, "t")]);
        let picture =
            with_pixels(Blob::new(0x30, true).set(0, &[0x88, 1]).short(8, 4).short(10, 4), "t", &dxt5(0xF800, alpha));
        all.extend([picture, technique(name, &[], &[], &[("DiffuseTextureSampler", 0)])]);
        folder.write("b", bundle(PS3, 7, &all));
        assert_draws(&folder, &format!("@b @w.obj --strict {PLAIN_LIGHT} {flags}"), expected);
    };
    draws("Diffuse_Opaque_Singlesided_Default", 0, "", Vec3::X);
    draws("Diffuse_Opaque_Singlesided_Default", 255, "--camera 0,0,-10", clear);
    draws("Diffuse_1Bit_Doublesided_Default", 140, "--camera 0,0,-10", Vec3::X);
    draws("Diffuse_1Bit_Doublesided_Default", 110, "", clear);
    // Partial alpha in DXT5 must stay partial.
    draws("Diffuse_Greyscale_Singlesided_Default", 102, "", vec3(0.4, 0.0, 0.6));
    draws("Godray_Additive_Doublesided_Default", 102, "", vec3(0.4, 0.0, 1.0));
    draws("ZOnlyOpaqueSingleSided", 255, "", clear);
    for (name, look) in
        [("Vehicle_Opaque_Chrome_Damaged", "chrome"), ("Vehicle_Greyscale_Window_Textured", "glass, blended")]
    {
        folder.write("t.dat", &technique(name, &[("g_fresnelRanges", [0.0; 4])], &[], &[]).blocks[0]);
        assert_eq!(folder.open("@t.dat").bundles.stand_ins, [format!("{name}: {look}")]);
        let [dull, mirror] =
            ["0", "1"].map(|weight| folder.draw(&format!("@t.dat --set g_fresnelRanges=0,0,{weight},{weight}")));
        assert!(differing(&dull, &mirror, 8).len() > 1000, "{name} reflects nothing");
    }
}

#[test]
fn the_test_pattern_shows_holes_and_blending() {
    let folder = folder();
    // The share of the background's red that is left in a light square and in a dark one.
    for (name, expected) in [("A_Opaque", [0.0; 2]), ("A_1Bit", [0.0, 255.0]), ("A_Greyscale", [35.0, 185.0])] {
        let black = [("materialDiffuse", [0.0, 0.0, 0.0, 1.0])];
        folder.write("t.dat", &technique(name, &black, &[], &[("DiffuseTextureSampler", 0)]).blocks[0]);
        let image =
            folder.draw(&format!("@t.dat --shape cube {VIEW} --camera 0,0,2 --size 200x200 --background 1,0,0"));
        let middle = image.enumerate_pixels().filter(|(x, y, _)| x.abs_diff(100).max(y.abs_diff(100)) < 30);
        let mut reds: Vec<_> = middle.map(|(_, _, pixel)| f32::from(pixel[0])).collect();
        reds.sort_by(f32::total_cmp);
        assert_near([reds[reds.len() / 4], reds[3 * reds.len() / 4], 0.0], [expected[0], expected[1], 0.0], 1.5, name);
    }
}

/// A WGSL file that shows `color`, and has `uniforms` and `textures`.
fn user_shader(folder: &Folder, uniforms: &str, textures: &[&str], color: &str) {
    let declare = |(index, name): (usize, &&str)| {
        let at = 2 * index;
        format!(
            "@group(1) @binding({at}) var {name}: texture_2d<f32>; @group(1) @binding({}) var {name}_sampler: sampler;\n",
            at + 1
        )
    };
    let text = format!(
        "struct U {{ {uniforms} }}\n@group(0) @binding(0) var<uniform> u: U;\n{}@fragment fn main() -> @location(0) vec4f {{ return vec4f({color}, 1.0); }}",
        textures.iter().enumerate().map(declare).collect::<String>()
    );
    folder.write("u.wgsl", text);
}

fn sample(name: &str) -> String {
    format!("textureSample({name}, {name}_sampler, vec2f(0.5)).rgb")
}

#[test]
fn a_users_shader_takes_the_stand_ins_place_by_the_same_names() {
    let folder = studio();
    let uniforms = "Specularity: f32, KeyLightDirection: vec3f, KeyLightColour: vec3f, ScattCoeffs: vec4f, \
                    FogColourPlusWhiteLevel: vec4f, ViewPosition: vec3f, IrradianceQuadricA: mat4x4f";
    let line =
        format!("@u.wgsl @w.obj @x360.dat {LIGHT} --set fog.start=5 --set fog.end=25 --set fog.color=0.2,0.4,0.6");
    for (color, expected) in [
        ("vec3f(u.Specularity / 2.0)", Vec3::splat(0.75)),
        ("-u.KeyLightDirection", vec3(0.0, 0.6, 0.8)),
        ("u.KeyLightColour + u.IrradianceQuadricA[0].rgb", KEY + AMBIENT),
        ("u.FogColourPlusWhiteLevel.rgb * u.FogColourPlusWhiteLevel.w", vec3(0.2, 0.4, 0.6)),
        ("vec3f(u.ViewPosition.z * u.ScattCoeffs.x - u.ScattCoeffs.y, u.ScattCoeffs.zw)", vec3(0.25, 1.0, 1.0)),
    ] {
        user_shader(&folder, uniforms, &[], color);
        assert_draws(&folder, &line, expected);
    }
    user_shader(
        &folder,
        "Specularity: vec4f",
        &["SpecularTextureSampler"],
        &format!("u.Specularity.x * {}", sample("SpecularTextureSampler")),
    );
    assert_draws(&folder, &format!("{line} --set Specularity=0.5 --texture 1=@t.png"), vec3(0.5, 0.3, 0.1));
    assert!(folder.open(&line).bundles.stand_ins.is_empty());
}

#[test]
fn the_modified_view_projection_places_a_vertex_whole_or_by_rows() {
    let folder = studio();
    let rows = "vec4f(dot(p, ViewProjectionModified[0]), dot(p, ViewProjectionModified[1]), \
                dot(p, ViewProjectionModified[2]) * ViewProjectionModified[3].xz + ViewProjectionModified[3].yw)";
    for clip in ["ViewProjectionModified * p", rows] {
        let text = format!(
            "@group(0) @binding(0) var<uniform> ViewProjectionModified: mat4x4f;
            @vertex fn vs(@location(0) at: vec3f) -> @builtin(position) vec4f {{ let p = vec4f(at, 1.0); return {clip}; }}
            @fragment fn fs() -> @location(0) vec4f {{ return vec4f(1.0); }}"
        );
        folder.write("u.wgsl", text);
        // The wall's side is a fifth of the height that a right angle spans at 5 m.
        let image = folder.draw(&format!("@u.wgsl @w.obj @x360.dat {VIEW} --camera 0,0,5 --fov 90 --size 100x100"));
        assert_eq!(image.pixels().filter(|pixel| pixel[0] == 255).count(), 400, "{clip}");
    }
}

#[test]
fn channels_that_no_material_fills_give_sky_black_and_white() {
    let folder = studio();
    let names = ["ReflectionTextureSampler", "GlassFractureSampler", "shadowMapSamplerHighDetail"];
    folder.write(
        "t.dat",
        &technique("Vehicle_Default", &[], &[], &[(names[0], 13), (names[1], 14), (names[2], 15)]).blocks[0],
    );
    folder.solid("sky.png", [0, 255, 0, 255]);
    for (name, expected) in names.into_iter().zip([Vec3::Y, Vec3::ZERO, Vec3::ONE]) {
        user_shader(&folder, "sway: f32", &[name], &sample(name));
        assert_draws(&folder, "@u.wgsl @t.dat @w.obj --strict --texture reflection=@sky.png", expected);
    }
    // Head on, a mirror shows half of the sky at the horizon; a quarter of the way up it is clear of the ground.
    let mirror =
        "--set g_pearlescentColour=0,0,0 --set g_paintColour=0,0,0 --set g_fresnelRanges=0,0,1,1 --camera 0,-6,8";
    assert_draws(
        &folder,
        &format!("@S.BNDL @w.obj {PLAIN_LIGHT} {mirror} --texture reflection=@sky.png"),
        0.5 * Vec3::Y,
    );
}

#[test]
fn check_reports_constants_and_samplers_that_do_not_match() {
    let folder = studio();
    let both = ["DiffuseTextureSampler", "SpecularTextureSampler"];
    let uniforms = "materialDiffuse: vec4f, Specularity: f32, SpecularPower: f32, KeyLightColour: vec3f";
    user_shader(&folder, uniforms, &both, &format!("u.KeyLightColour * {} * {}", sample(both[0]), sample(both[1])));
    assert_eq!(folder.run(0, "check @u.wgsl @x360.dat"), "2 of 2 files pass\n");
    folder.run(0, &format!("check @S.BNDL @u.wgsl --technique {SPECULAR}"));
    folder.run(1, "check @S.BNDL @u.wgsl");
    user_shader(
        &folder,
        "materialDiffuse: mat4x4f, specularity: f32, HDRConstants: vec4f",
        &["Glow"],
        &format!("u.specularity * {}", sample("Glow")),
    );
    folder.write("s.toml", "files = ['u.wgsl', 'x360.dat']");
    for line in ["check @u.wgsl @x360.dat", "check @s.toml"] {
        let said = folder.run(1, line);
        assert_eq!((said.matches("error:").count(), said.matches("warning:").count()), (3, 5), "{said}");
        assert_has(
            &said,
            &["16 numbers of the constant `materialDiffuse`", "did you mean `Specularity`?", "the sampler `Glow`"],
        );
        assert_has(&said, &["`SpecularPower`, which the shader does not read", "external constant `HDRConstants`"]);
    }
    assert_eq!(folder.try_open("@u.wgsl @x360.dat").unwrap().1.len(), 3);
}

/// Two squares side by side, each with its own material. The right one's normal map is missing.
fn two_squares() -> Vec<Resource> {
    let mut all = [square("left", "Red", [-1.0, 0.0, 0.0]), square("right", "Green", [1.0, 0.0, 0.0])].concat();
    all.extend(material(PC, "Red", "Diffuse_Opaque", &[("materialDiffuse", [0.6, 1.0, 1.0, 1.0])], &[(0, "r.tex")]));
    all.extend(material(PC, "Green", "Diffuse_Opaque", &[("materialDiffuse", [1.0; 4])], &[(0, "g.tex"), (2, "lost")]));
    all.extend([solid("r.tex", [255, 0, 0, 255]), texture("g.tex", 71, 4, &dxt5(0x07E0, 0)[8..])]);
    all
}

#[test]
fn a_model_draws_with_its_meshes_materials_and_textures() {
    let folder = folder();
    let halves = |line: &str| {
        let image = folder.draw(&format!("@b {VIEW} {PLAIN_LIGHT} --camera 0,0,3 {line}"));
        [16, 48].map(|x| rgb(&image, x, 32))
    };
    let mut all = two_squares();
    folder.write("b", bundle(PC, 0xF, &all));
    assert_eq!(halves(""), [[153.0, 0.0, 0.0], [0.0, 255.0, 0.0]]);
    assert_eq!(halves("--set green.materialDiffuse=1,0.2,1"), [[153.0, 0.0, 0.0], [0.0, 51.0, 0.0]]);
    assert_eq!(halves("--set materialDiffuse=0.4,0.4,0"), [[102.0, 0.0, 0.0], [0.0, 102.0, 0.0]]);
    user_shader(
        &folder,
        "materialDiffuse: vec4f",
        &["DiffuseTextureSampler"],
        &format!("u.materialDiffuse.rrr - {}", sample("DiffuseTextureSampler")),
    );
    assert_eq!(halves("@u.wgsl"), [[0.0, 153.0, 153.0], [255.0, 0.0, 255.0]]);

    // A vehicle places its parts, here each where the other was.
    let place =
        |x: f32| [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, x, 0.0, 0.0, 0.0].map(f32::to_bits);
    let mut spec = Blob::new(0xC0, false);
    spec.put(0, &[3, 2, 0x30, 0, 0, 0x40]).put(0x40, &place(2.0)).put(0x80, &place(-2.0));
    all.push(spec.resource("car", 0x10006, &[("left", 0x30), ("right", 0x34)]));
    folder.write("b", bundle(PC, 0xF, &all));
    assert_eq!(halves(""), [[0.0, 255.0, 0.0], [153.0, 0.0, 0.0]]);

    // So does a track unit, whose second instance is not in use.
    let mut list = Blob::new(0xB0, false);
    list.put(0, &[0x10, 2, 1, 1]).put(0x20, &place(2.0)).put(0x70, &place(-2.0));
    *all.last_mut().unwrap() = list.resource("unit", 0x23, &[("left", 0x10), ("right", 0x60)]);
    folder.write("b", bundle(PC, 0xF, &all));
    assert_eq!(halves(""), [[0.0, 0.0, 255.0], [153.0, 0.0, 0.0]]);
}

#[test]
fn a_wheel_faces_the_front_without_its_filler_caliper() {
    let folder = folder();
    let mut all = [square("rim", "m", [0.0; 3]), square("caliper", "m", [35.0, 9.0, 0.0])].concat();
    all.push(Blob::new(0x10, false).put(0, &[1, 0, 1]).resource("wheel", 0x1000A, &[("rim", 4), ("caliper", 8)]));
    folder.write("b", bundle(PC, 0xF, &all));
    let stage = folder.open("@b --background 0,0,0").scene().graph;
    let solids: Vec<_> = stage.instances.iter().filter(|one| one.is_static()).collect();
    assert_eq!(solids.len(), 1);
    assert!(solids[0].transform.transform_vector3(Vec3::X).abs_diff_eq(0.24 * Vec3::Z, 1e-6));
}

#[test]
fn a_keyframe_serves_as_the_environment() {
    let folder = studio();
    let fills = [0.2, 0.4, 0.6, 0.0].repeat(6);
    let at = |name: &str, key: &[f32]| {
        keyframe(
            name,
            &[
                (0x90, &[0.0, 1.0, 0.0]),
                (0xF0, &[1.0, 0.0, 1.0]),
                (0x128, &[5.0, 15.0, 2.0, 0.8]),
                (0x140, key),
                (0x160, &fills),
                (0x1C0, &[0.5]),
            ],
        )
    };
    let (night, day) = (at("city_0100", &[0.0; 3]), at("city_1200", &KEY.to_array()));
    folder.write("loose", &day.blocks[0]);
    folder.write("k", bundle(PC, 0xF, &[night, day]));
    let fogged = |light: Vec3| (vec3(1.0, 0.6, 0.2) * light).lerp(vec3(1.0, 0.0, 1.0), 0.8 * 0.5f32.powi(2));
    let wall = "@w.obj @t.png --set light.direction=0,-0.6,-0.8";
    for line in ["@k @x360.dat", "@loose @x360.dat", "@k"] {
        assert_draws(&folder, &format!("{line} {wall}"), fogged(AMBIENT + 0.8 * KEY));
    }
    assert_draws(&folder, &format!("@k @x360.dat {wall} --keyframe 01:00"), fogged(AMBIENT));
    let zenith = "@k --stage studio --camera 0,5,0 --target 0,9,0.01 --set light.direction=1,-0.01,0 --size 65x65";
    assert_near(middle(&folder.draw(zenith)), [0.0, 255.0, 0.0], 12.0, "the sky's top");
    assert_near(
        middle(&folder.draw(&format!("{zenith} --set sky.top=1,0,0"))),
        [255.0, 0.0, 0.0],
        12.0,
        "an edited sky",
    );
    assert_has(&folder.error("@k $ps2"), &["one environment"]);
}

#[test]
fn the_manuals_shader_draws_as_it_says() {
    let (folder, page) = (studio(), std::fs::read_to_string(root().join("docs/paradise.md")).unwrap());
    folder.write("u.wgsl", page.split("```wgsl").nth(1).unwrap().split("```").next().unwrap());
    assert_draws(&folder, &format!("@u.wgsl @x360.dat @w.obj @t.png {LIGHT}"), vec3(1.0, 0.6, 0.2) * (0.3 + 0.8 * KEY));
}
