//! Pass types, operations and stand-ins against their formulas, worked out here for random texels.

use super::*;

const TYPES: [&str; 13] = [
    "Default",
    "Opaque",
    "AlphaKey",
    "Alpha",
    "Add",
    "Mod",
    "Mod2x",
    "ModAdd",
    "InvSrcAlphaAdd",
    "InvSrcAlphaOpaque",
    "SrcAlphaOpaque",
    "NoAlphaAdd",
    "ConstantAlpha",
];
const MODES: [&str; 6] = ["Mod", "Mod2x", "Add", "PassThru", "Decal", "Fade"];

/// One channel of the picture, and the least alpha that is drawn.
fn blend(pass: &str, s: f32, a: f32, d: f32) -> (f32, f32) {
    match pass {
        "Default" | "Opaque" => (s, 0.0),
        "AlphaKey" => (s, 224.0),
        "Alpha" => (s * a + d * (1.0 - a), 1.0),
        "Add" => (s * a + d, 1.0),
        "Mod" => (s * d, 1.0),
        "Mod2x" => (2.0 * s * d, 1.0),
        "ModAdd" => (s * d + d, 1.0),
        "InvSrcAlphaAdd" => (s * (1.0 - a) + d, 0.0),
        "InvSrcAlphaOpaque" => (s * (1.0 - a), 0.0),
        "SrcAlphaOpaque" => (s * a, 0.0),
        "NoAlphaAdd" => (s + d, 0.0),
        _ => (0.25 * s + 0.75 * d, 0.0),
    }
}

fn stage([color, alpha]: [&str; 2], t: Color, p: Color, vertex_alpha: f32) -> Color {
    let channel = |i: usize| match if i == 3 { alpha } else { color } {
        "Mod" => t[i] * p[i],
        "Mod2x" => 2.0 * t[i] * p[i],
        "Add" => t[i] + p[i],
        "PassThru" => p[i],
        "Decal" => t[i] * (1.0 - p[3]) + p[i] * p[3],
        _ => p[i] * (1.0 - vertex_alpha) + t[i] * vertex_alpha,
    };
    [0, 1, 2, 3].map(|i| channel(i).min(1.0))
}

/// Checks every pixel against `source`, blended as `pass` does.
#[track_caller]
fn assert_blends(image: &RgbaImage, pass: &str, source: impl Fn(u32, u32) -> Color, what: &str) {
    for (x, y, _) in image.enumerate_pixels() {
        let s = source(x, y).map(|channel| channel.min(1.0));
        let margin = s[3] * 255.0 - blend(pass, 0.0, 0.0, 0.0).1;
        let expected = if margin < 0.0 { BEHIND } else { levels(|i| blend(pass, s[i], s[3], BEHIND[i] / 255.0).0) };
        // Just below the threshold, rounding decides.
        if !(-0.05..0.0).contains(&margin) {
            assert_near(rgb(image, x, y), expected, 2.0, &format!("{what} at {x},{y}"));
        }
    }
}

#[test]
fn every_pass_type_with_every_operation_on_both_stages() {
    let folder = folder();
    let (first, second) = (random(&folder, "0.png", 1), random(&folder, "1.png", 2));
    let diffuse = [0xB0, 0x70, 0xD0, 0xE6].map(|byte| byte as f32 / 255.0);
    for (row, pass) in TYPES.into_iter().enumerate() {
        for column in 0..6 {
            // Each of the four calls takes all six modes, in other company for each type.
            let [c0, a0, c1, a1] = [0, row, row / 2 + 1, row / 3 + 2].map(|step| MODES[(column + step) % 6]);
            let body = format!(
                "ColorOp0({c0}); AlphaOp0({a0}); ColorOp1({c1}); AlphaOp1({a1}); RenderStateI(Lighting, false, false); \
                 RenderStateARGB(MatDiffuse, E6B070D0, E6B070D0); RenderStateF(ConstBlendAlpha, 0.25, 0.25);"
            );
            let image = show(&folder, &fixed(pass, &body), "--texture 0=@0.png --texture 1=@1.png");
            let source = |x, y| {
                let previous = stage([c0, a0], texel(&first, x, y), diffuse, diffuse[3]);
                stage([c1, a1], texel(&second, x, y), previous, diffuse[3])
            };
            assert_blends(&image, pass, source, &format!("{pass} {c0} {a0} {c1} {a1}"));
        }
    }
}

#[test]
fn every_pixel_stand_in_follows_its_formula() {
    let folder = folder();
    let (first, second) = (random(&folder, "0.png", 3), random(&folder, "1.png", 4));
    let c = [0.4, 0.2, 0.6, 0.8];
    type Formula = fn(Color, Color, Color, usize) -> f32;
    let doubled: Formula = |c, t, _, i| if i < 3 { 2.0 * c[i] * t[i] } else { c[3] };
    let cases: [(&str, Formula); 12] = [
        ("MapObjDiffuse", |c, t, _, i| c[i] * t[i] * if i < 3 { 2.0 } else { 1.0 }),
        ("MapObjOpaque", doubled),
        ("MapObjSpecular", doubled),
        ("MapObjMetal", doubled),
        ("MapObjEnv", |c, t, u, i| if i < 3 { 2.0 * c[i] * t[i] + t[3] * u[i] } else { c[3] }),
        ("MapObjEnvMetal", |c, t, u, i| if i < 3 { 2.0 * c[i] * t[i] + t[i] * t[3] * u[i] } else { c[3] }),
        ("MapObjComposite", |c, t, u, i| c[i] * (0.25 * t[i] + 0.75 * u[i]) * if i < 3 { 2.0 } else { 1.0 }),
        ("Combiners_Mod", |c, t, _, i| c[i] * t[i]),
        ("Combiners_Mod_Mod", |c, t, u, i| c[i] * t[i] * u[i]),
        ("Combiners_Mod_Add", |c, t, u, i| c[i] * t[i] + u[i]),
        ("Combiners_Opaque_Mod2xNA", |c, t, u, i| if i < 3 { 2.0 * c[i] * t[i] * u[i] } else { c[3] }),
        ("ShadowMapSL", |_, _, _, i| [0.5, 0.5, 0.0, 1.0][i]),
    ];
    let flags = "--texture 0=@0.png --texture 1=@1.png --set material.second_alpha=0.25 --set material.shadow_range=2";
    for (name, formula) in cases {
        let body = format!(
            "VertexShader(Color_T1); PixelShader({name}); RenderStateI(Lighting, 0); RenderStateARGB(MatDiffuse, CC663399);"
        );
        let pass = if name == "ShadowMapSL" { "Opaque" } else { "Alpha" };
        let source = |x, y| [0, 1, 2, 3].map(|i| formula(c, texel(&first, x, y), texel(&second, x, y), i));
        assert_blends(&show(&folder, &shader(pass, &body), flags), pass, source, name);
    }
    let keyed = show(&folder, &shader("AlphaKey", "VertexShader(ShadowMap); PixelShader(ShadowMapSL);"), flags);
    assert_eq!(covered(&keyed), first.pixels().filter(|pixel| pixel[3] >= 224).count());
}

#[test]
fn every_vertex_stand_in_lights_by_its_formula() {
    let folder = folder();
    folder.solid("white.png", [255; 4]);
    folder.write(
        "m.obj",
        wall(1.0)
            .replace(" 0\nv", " 0 0.2 0.4 0.6\nv")
            .replace("vt 0 0 0.2 0.4 0.6", "vt 0 0")
            .replace("vt 1 0 0.2 0.4 0.6", "vt 1 0"),
    );
    let (v, diffuse, emissive) = ([0.2, 0.4, 0.6], [0.8, 0.6, 0.4], 16.0 / 255.0);
    let multiplied = [levels(|i| v[i] * LIT[i] + emissive), levels(|i| v[i])];
    let unified = [levels(|i| 127.0 / 255.0 * diffuse[i] * LIT[i] + v[i] + emissive), levels(|i| v[i])];
    let cases = [
        ("MapObjDiffuse_T1 MapObjSpecular_T1 MapObjDiffuse_T1_Refl CDiffuse_T1", multiplied),
        ("MapObjUDiffuse_T1 MapObjUSpecular_T1 MapObjUDiffuse_T1_Refl MapObjUDiffuse_Comp", unified),
        ("Color_T1 Color_Proj_Proj", [[255.0; 3], levels(|i| v[i])]),
        (
            "Diffuse_Proj_Proj Diffuse_T1",
            [levels(|i| diffuse[i] * LIT[i] + emissive), levels(|i| diffuse[i] + emissive)],
        ),
    ];
    for (names, expected) in cases {
        for (name, (lighting, expected)) in
            names.split(' ').flat_map(|name| [true, false].into_iter().zip(expected).map(move |case| (name, case)))
        {
            let effect = shader(
                "Opaque",
                &format!("VertexShader({name}); PixelShader(Combiners_Mod); RenderStateARGB(MatEmissive, FF101010);"),
            );
            let flags = format!(
                "@m.obj @white.png {LIGHT} --set material.lighting={lighting} --set material.mat_diffuse=0.8,0.6,0.4"
            );
            assert_near(middle(&show(&folder, &effect, &flags)), expected, 1.0, &format!("{name} {lighting}"));
        }
    }
}

#[test]
fn the_paths_agree_for_effects_like_the_game_s() {
    let folder = folder();
    random(&folder, "0.png", 5);
    random(&folder, "1.png", 6);
    let cases = [
        ("Wall", "1", "ColorOp0(Mod2x); AlphaOp0(Mod);", "MapObjDiffuse_T1", "MapObjDiffuse"),
        ("Unified", "1", "ColorOp0(Mod2x); AlphaOp0(PassThru);", "MapObjUSpecular_T1", "MapObjMetal"),
        ("Decal", "2", "ColorOp1(Add); AlphaOp1(Add);", "Diffuse_Proj_Proj", "Combiners_Mod_Add"),
        ("Decal_Unlit", "2", "", "Color_Proj_Proj", "Combiners_Mod_Mod"),
        ("Spark", "1", "", "CDiffuse_T1", "Combiners_Mod"),
        ("Spark_Unlit", "1", "", "Color_T1", "Combiners_Mod"),
    ];
    for (name, stages, operations, vertex, pixel) in cases {
        let effect = format!(
            "Effect({name}) {{ FixedFunc() {{ Pass({stages}) {{ {operations} }} }} \
             Shader() {{ Pass() {{ VertexShader({vertex}); PixelShader({pixel}); }} }} }}"
        );
        let flags = "--shape sphere --camera 1,1,2 --size 64x64 --texture 0=@0.png --texture 1=@1.png --set material.blend=Alpha";
        let [one, other] = ["", "--fixed-function"].map(|path| show(&folder, &effect, &format!("{flags} {path}")));
        assert!(covered(&one) > 400 && differing(&one, &other, 1).is_empty(), "{name}");
    }
}

#[test]
fn fog_fades_to_each_blend_mode_s_own_colour() {
    let folder = folder();
    folder.solid("t.png", [200, 100, 50, 230]);
    for pass in TYPES {
        let fog = match pass {
            "Add" | "NoAlphaAdd" => [0.0; 3],
            "Mod" => [255.0; 3],
            "Mod2x" => [128.0; 3],
            _ => [64.0, 128.0, 192.0],
        };
        let image = show(&folder, &fixed(pass, "RenderStateF(ConstBlendAlpha, 0.25);"), &format!("@t.png {FULL_FOG}"));
        assert_blends(&image, pass, |_, _| [fog[0], fog[1], fog[2], 230.0].map(|level| level / 255.0), pass);
    }
}

#[test]
fn the_gallery_shows_every_pass_type_and_generator() {
    let scene = format!("'{}'", root().join("scenes/wfx.toml").display());
    let (document, warnings) = folder().try_open(&format!("{scene} --strict --size 320x180")).unwrap();
    assert_eq!(warnings, [""; 0]);
    let stage = document.scene().graph;
    let rows = || stage.user_mappings().into_iter().flat_map(|mapping| &mapping.rows);
    let distinct = |state: &str| {
        rows().filter(|row| row.state == state).map(|row| &row.value).collect::<std::collections::HashSet<_>>().len()
    };
    assert_eq!(["PassType", "TexGen0", "ColorOp1"].map(distinct), [12, 7, 6]);
    // The middle of the second ball is opaque orange.
    let [red, green, blue] = rgb(&draw(&document), 72, 21);
    assert!(red > green && green > blue && red > 150.0, "{red} {green} {blue}");
}

#[test]
fn an_alpha_that_only_rounds_to_the_threshold_is_not_drawn() {
    let folder = folder();
    folder.write(
        "own.frag",
        "uniform sampler2D texture0; uniform vec4 mat_diffuse; varying vec2 uv0;
        void main() { gl_FragColor = texture2D(texture0, uv0) * mat_diffuse; }",
    );
    // 230 * 248 / 255 is 223.7, and 1 * 200 / 255 is 0.8.
    for (pass, alpha, times, is_drawn) in
        [("AlphaKey", 224, 255, true), ("AlphaKey", 230, 248, false), ("Mod", 1, 255, true), ("Mod", 1, 200, false)]
    {
        folder.solid("t.png", [0, 0, 0, alpha]);
        let states = format!("RenderStateARGB(MatDiffuse, {times:02X}FFFFFF);");
        let own = format!("VertexShader(CDiffuse_T1); PixelShader(own); {states}");
        for effect in [fixed(pass, &states), shader(pass, &own)] {
            assert_eq!(covered(&show(&folder, &effect, "@t.png")), 256 * usize::from(is_drawn), "{effect}");
        }
    }
}
