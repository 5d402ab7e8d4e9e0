//! A user's HLSL in the place of a technique's programs.

use glam::{Vec3, vec3};

use super::SPECULAR;
use super::build::*;
use super::draw::{KEY, LIGHT, VIEW, assert_draws, studio};
use crate::support::*;

fn manuals_effect() -> String {
    let page = std::fs::read_to_string(root().join("docs/paradise.md")).unwrap();
    page.split("```hlsl").nth(1).unwrap().split("```").next().unwrap().to_owned()
}

/// Writes `u.hlsl`, a pixel shader that shows `color`.
fn pixel_shader(folder: &Folder, globals: &str, color: &str) {
    folder.write("u.hlsl", format!("{globals}\nfloat4 shade(float2 uv : TEXCOORD0) : COLOR {{ return {color}; }}"));
}

#[test]
fn the_manuals_effect_draws_with_the_techniques_values() {
    let (folder, lit) = (studio(), vec3(1.0, 0.6, 0.2) * (0.3 + 0.8 * KEY));
    // The file's value counts, and not the effect's.
    folder.write("u.fx", manuals_effect().replace("float4 materialDiffuse;", "float4 materialDiffuse = 0.1;"));
    let line = format!("@u.fx @w.obj @t.png {LIGHT}");
    assert_draws(&folder, &format!("{line} @x360.dat --technique Default"), lit);
    let set = format!("{line} @S.BNDL --technique {SPECULAR} --set materialDiffuse=0.5,1,0");
    assert_draws(&folder, &set, lit * vec3(0.5, 1.0, 0.0));
    folder.run(0, "check @u.fx @x360.dat");
}

#[test]
fn the_modified_view_projection_places_a_vertex_whole_or_by_rows() {
    let (folder, whole) = (studio(), "mul(mul(position, world), ViewProjectionModified)");
    let rows = "float4(dot(position, M[0]), dot(position, M[1]), dot(position, M[2]) * M[3].xz + M[3].yw)";
    for clip in [whole, &rows.replace('M', "ViewProjectionModified")] {
        folder.write("u.fx", manuals_effect().replace(whole, clip));
        // The wall's side is a fifth of the height that a right angle spans at 5 m.
        let view = format!("{VIEW} --camera 0,0,5 --fov 90 --size 100x100");
        let image = folder.draw(&format!("@u.fx @w.obj @t.png @x360.dat {view}"));
        let covered: f32 = image.pixels().map(|pixel| f32::from(pixel[0])).sum::<f32>() / rgb(&image, 50, 50)[0];
        assert!((covered - 400.0).abs() < 4.0, "{covered} for {clip}");
    }
}

#[test]
fn a_sampler_is_bound_by_name_or_by_register_and_keeps_its_own_names() {
    let folder = studio();
    for (name, slots) in [("SpecularTextureSampler", ["1", "Mask"]), ("gloss", ["SpecularTextureSampler", "gloss"])] {
        let globals = format!(
            "float Specularity; texture Mask; sampler {name} : register(s1) = sampler_state {{ Texture = <Mask>; }};"
        );
        pixel_shader(&folder, &globals, &format!("tex2D({name}, uv) * Specularity / 3"));
        for slot in slots {
            let line = format!("@u.hlsl -E shade @w.obj @x360.dat --texture {slot}=@t.png");
            assert_draws(&folder, &line, vec3(0.5, 0.3, 0.1));
        }
    }
}

#[test]
fn a_sampler_state_does_not_turn_filtering_off() {
    let folder = studio();
    folder.write("two.png", png(&image::RgbaImage::from_fn(2, 1, |x, _| [255 * x as u8, 0, 0, 255].into())));
    let globals = "texture T; sampler DiffuseTextureSampler : register(s0) = sampler_state { Texture = <T>; };";
    pixel_shader(&folder, globals, "tex2D(DiffuseTextureSampler, float2(0.45, 0.5))");
    assert_draws(&folder, "@u.hlsl @w.obj @x360.dat --texture 0=@two.png", 0.4 * Vec3::X);
}

#[test]
fn the_techniques_name_still_blends_and_turns_culling_off() {
    let folder = studio();
    folder.write("u.fx", manuals_effect());
    folder.solid("red.png", [255, 0, 0, 102]);
    let (tint, red) = ([("materialDiffuse", [1.0; 4])], 0.3 * Vec3::X);
    for (name, side, expected) in [
        ("A_Opaque_Singlesided", 10, red),
        ("A_Opaque_Singlesided", -10, Vec3::Z),
        ("A_Opaque_Doublesided", -10, red),
        ("A_Greyscale_Singlesided", 10, Vec3::Z.lerp(red, 0.4)),
        ("A_Additive_Singlesided", 10, Vec3::Z + 0.4 * red),
    ] {
        folder.write(name, &technique(name, &tint, &[], &[("DiffuseTextureSampler", 0)]).blocks[0]);
        assert_draws(&folder, &format!("@u.fx @{name} @w.obj @red.png {PLAIN_LIGHT} --camera 0,0,{side}"), expected);
    }
}

#[test]
fn a_reflection_cube_holds_the_sky_in_every_direction() {
    let folder = studio();
    // These clouds go round twice. Red counts the turn from +X towards +Z, and green the way down from their top.
    let sky = image::RgbaImage::from_fn(256, 256, |x, y| [x as u8, y as u8, 255, 255].into());
    folder.write("sky.png", png(&sky));
    let rays =
        [[5.0, 1.0, 2.0], [-5.0, 2.0, 1.0], [1.0, 4.0, -2.0], [2.0, 1.0, 5.0], [1.0, 2.0, -5.0], [1.0, -5.0, 2.0]];
    for ray in rays.map(|ray| Vec3::from(ray).normalize()) {
        let color = format!("texCUBE(ReflectionTextureSampler, float3({}, {}, {}))", ray.x, ray.y, ray.z);
        pixel_shader(&folder, "samplerCUBE ReflectionTextureSampler : register(s13);", &color);
        let turn = (ray.z.atan2(ray.x) / std::f32::consts::PI).rem_euclid(1.0);
        let expected = if ray.y > 0.0 { vec3(turn, 1.0 - ray.y / 0.9375, 1.0) } else { 0.2 * vec3(turn, 1.0, 1.0) };
        let image = folder.draw(&format!("@u.hlsl @w.obj @S.BNDL {VIEW} --texture reflection=@sky.png"));
        // The sky's slot has a palette.
        assert_near(middle(&image), (255.0 * expected).to_array(), 12.0, &color);
    }
}

#[test]
fn check_reports_a_wrong_register_and_a_constant_that_only_the_preview_fills() {
    let folder = studio();
    let errors = |globals: &str, color: &str, code| {
        pixel_shader(&folder, globals, color);
        let said = folder.run(code, "check @u.hlsl @x360.dat");
        assert_eq!(said.matches("error:").count(), code as usize, "{said}");
        said
    };
    let read = "tex2D(SpecularTextureSampler, uv)";
    errors("sampler SpecularTextureSampler : register(s1);", read, 0);
    for (declared, register) in [(" : register(s2)", "in register 2"), ("", "in register 0")] {
        let said = errors(&format!("sampler SpecularTextureSampler{declared};"), read, 1);
        assert_has(&said, &["x360.dat", register, "in channel 1", "`: register(s1)`"]);
        assert_eq!(folder.try_open("@u.hlsl @x360.dat").unwrap().1.len(), 1);
    }
    let said = errors("sampler gloss : register(s1);", "tex2D(gloss, uv)", 1);
    assert_has(&said, &["the sampler `gloss`", "its register is that of `SpecularTextureSampler`"]);
    errors("float3 ViewPosition;", "ViewPosition.x", 0);
    let said = errors("float3 LightDirection;", "LightDirection.x", 1);
    assert_has(&said, &["the constant `LightDirection`, which"]);
}
