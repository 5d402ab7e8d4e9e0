//! Techniques, states, and the uniforms that the scene fills.

use super::*;

const PROGRAMS: &str = "
    float4x4 g_mWorldViewProjection;
    float4 Place(float4 p : POSITION, inout float2 uv : TEXCOORD) : POSITION { return mul(p, g_mWorldViewProjection); }
    float4 Paint(uniform float4 c) : COLOR { return c; }";

fn pass(states: &str, color: &str) -> String {
    format!("pass {{ {states} PixelShader = compile ps_2_0 Paint(float4({color})); }}")
}

#[test]
fn passes_blend_test_and_keep_their_states() {
    let folder = folder();
    for (states, expected) in [
        ("AlphaBlendEnable = true; SrcBlend = SRCALPHA; destblend = InvSrcAlpha;", [0.3, 0.1, 0.35]),
        ("AlphaBlendEnable = 1; SrcBlend = One; DestBlend = One; BlendOp = RevSubtract;", [0.0, 0.0, 0.2]),
        ("AlphaBlendEnable = (Blends); SrcBlend = BlendFactor; BlendFactor = 0x00FF0080;", [0.6, 0.0, 0.1]),
        ("ColorWriteEnable = RED | BLUE;", [0.6, 0.0, 0.2]),
        ("AlphaTestEnable = true; AlphaFunc = Greater; AlphaRef = 64;", [0.2, 0.0, 0.4]),
        ("AlphaTestEnable = true; AlphaFunc = GreaterEqual; AlphaRef = 0x40;", [0.6, 0.4, 0.2]),
        ("SRGBWriteEnable = true;", [0.798, 0.665, 0.485]),
        ("ZFunc = Less;", [0.2, 0.0, 0.4]),
        ("CullMode = CW;", [0.2, 0.0, 0.4]),
        ("StencilFunc = Equal; StencilRef = 2;", [0.2, 0.0, 0.4]),
        ("StencilFunc = Equal;", [0.6, 0.4, 0.2]),
    ] {
        let first = pass(
            "StencilEnable = true; StencilPass = Replace; StencilRef = 1; VertexShader = compile vs_1_1 Place();",
            "0.2, 0, 0.4, 1",
        );
        folder.write(
            "a.fx",
            format!("{PROGRAMS} bool Blends = true; technique {{ {first} {} }}", pass(states, "0.6, 0.4, 0.2, 0.25")),
        );
        assert_near(middle(&folder.draw("@a.fx --stage quad")), expected.map(|it| it * 255.0), 1.0, states);
    }
    folder.write("a.fx", format!("{PROGRAMS} technique {{ {} }}", pass("CullMode = Back;", "1, 1, 1, 1")));
    assert_has(&folder.run(1, "check a.fx"), &["CullMode", "`Back`", "CCW"]);
}

#[test]
fn techniques_entries_and_arrays_of_shaders_can_be_chosen() {
    let folder = folder();
    let array = "int Which; PixelShader Both[] = { compile ps_2_0 Paint(0.2), compile ps_3_0 Paint(0.4) };";
    let techniques = format!(
        "technique One {{ pass {{ PixelShader = (Both[1 - Which]); }} }} technique10 Ten {{ }} technique Two < int a = 1; > {{ {} }}",
        pass("", "0, 0, 1, 1")
    );
    folder.write("a.fx", format!("{PROGRAMS} {array} float4 Other() : COLOR {{ return 0.6; }} {techniques}"));
    for (flags, expected) in [
        ("", [102.0; 3]),
        ("--set Which=1", [51.0; 3]),
        ("--technique two", [0.0, 0.0, 255.0]),
        ("-E Other", [153.0; 3]),
    ] {
        assert_near(middle(&folder.draw(&format!("@a.fx {flags}"))), expected, 0.6, flags);
    }
    assert_has(&folder.error("@a.fx --technique Three"), &["One, Two"]);
    let profiles = |flags: &str| {
        let programs = folder.json(&format!("check a.fx --json {flags}"))["files"][0]["programs"].take();
        programs
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["profile"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        [profiles(""), profiles("-T ps_2_b"), profiles("-E Place")],
        ["ps_2_0 ps_3_0 ps_2_0", "ps_2_b ps_2_b ps_2_b", "vs_2_0"]
    );
}

#[test]
fn a_sampler_has_its_states_and_its_textures_name() {
    let folder = folder();
    let stripes = image::RgbaImage::from_fn(2, 1, |x, _| [200 * x as u8, 0, 0, 255].into());
    folder.write("maps/Stripes.png", png(&stripes));
    folder.solid("blue.png", [0, 0, 255, 255]);
    for (states, u, red) in [
        ("", 1.4, 0.0),
        ("AddressU = Clamp;", 1.4, 200.0),
        ("AddressU = MIRROR;", 1.4, 200.0),
        ("AddressU = Border; BorderColor = 0xFF400000;", 1.9, 64.0),
        ("AddressU = Border;", 0.9, 200.0),
        ("SRGBTexture = true;", 0.9, 147.3),
        ("MagFilter = Linear; MinFilter = Linear;", 0.5, 100.0),
    ] {
        let declarations = format!(
            "texture Map < string ResourceName = \"maps\\\\stripes.png\"; >; sampler S = sampler_state {{ Texture = <Map>; {states} }};"
        );
        folder.write("a.fx", format!("{declarations} float4 main() : COLOR {{ return tex2D(S, {u}); }}"));
        assert_near(middle(&folder.draw("@a.fx --strict")), [red, 0.0, 0.0], 1.0, states);
    }
    let pass = "technique { pass { Texture[1] = <Other>; AddressU[1] = Clamp; PixelShader = compile ps_2_0 P(); } }";
    folder.write(
        "b.fx",
        format!("texture Other; sampler S[2]; float4 P() : COLOR {{ return tex2D(S[1], 1.4); }} {pass}"),
    );
    assert_near(
        middle(&folder.draw("@b.fx --shape cube --texture Other=@maps/Stripes.png")),
        [200.0, 0.0, 0.0],
        0.6,
        "a pass's states",
    );
    assert_near(middle(&folder.draw("@a.fx --texture map=@blue.png")), [0.0, 0.0, 255.0], 0.0, "by its texture's name");
}

#[test]
fn every_way_to_write_the_transform_draws_one_picture() {
    let folder = folder();
    let draw = |declarations: &str, position: &str| {
        let vertex = format!(
            "{declarations}\nvoid V(inout float4 p : POSITION, out float3 own : TEXCOORD) {{ own = p.xyz; p = {position}; }}"
        );
        folder.write(
            "a.hlsl",
            format!("{vertex} float4 P(float3 own : TEXCOORD) : COLOR {{ return own.xyzz * 0.5 + 0.5; }}"),
        );
        folder.draw("@a.hlsl --shape cube --camera 2,3,4 --target 0.3,0,0 --background 0,0,0")
    };
    let first = draw("float4x4 M : WORLDVIEWPROJECTION;", "mul(p, M)");
    let built_in = folder.draw("--shape cube --camera 2,3,4 --target 0.3,0,0 --background 0,0,0");
    let covered = |image: &image::RgbaImage| image.pixels().map(|pixel| pixel.0[..3] != [0; 3]).collect::<Vec<_>>();
    let differing_cover = covered(&first).into_iter().zip(covered(&built_in)).filter(|(a, b)| a != b).count();
    assert!(differing_cover < 200 && covered(&first).into_iter().filter(|it| *it).count() > 2000, "{differing_cover}");
    for (declarations, position) in [
        (
            "float4x3 World; row_major float4x4 matView; matrix xProjection;",
            "mul(mul(float4(mul(p, World), 1), matView), xProjection)",
        ),
        ("float4x4 worldViewProj;", "mul(worldViewProj, p)"),
        ("float4x4 T : WorldViewProjectionTranspose;", "mul(p, transpose(T))"),
        ("float4x4 WorldView, ViewInverse, ViewProj;", "mul(mul(mul(p, WorldView), ViewInverse), ViewProj)"),
    ] {
        assert!(differing(&first, &draw(declarations, position), 2).len() < 20, "{declarations}");
    }
}

#[test]
fn light_fog_and_time_come_from_the_scene_unless_they_are_given() {
    let folder = folder();
    let scene = "--shape cube --camera 0,5,0.01 --target 0,0,0 --time 0.3 --set light.direction=0,-0.6,-0.8 --set light.diffuse=0.1,0.2,0.3 \
                 --set fog.enabled=true --set fog.start=1 --set fog.end=11  --set fog.color=0.5,0.6,0.7";
    for (declarations, color, flags, expected) in [
        ("float3 LightDirection, g_LightDir;", "float3(-LightDirection.yz, g_LightDir.y)", "", [0.6, 0.8, 0.6]),
        ("float4 DirLight0DiffuseColor;", "DirLight0DiffuseColor.gba", "", [0.2, 0.3, 1.0]),
        ("float3 FogColor; float T : TIME, fogEnd;", "float3(FogColor.b, T, fogEnd / 20)", "", [0.7, 0.3, 0.55]),
        (
            "float4 FogVector; float3 EyePosition; float4x4 WorldView;",
            "float3(FogVector.w, EyePosition.y / 10, WorldView._43 / 10)",
            "",
            [0.4, 0.5, 0.5],
        ),
        ("float3 LightColor = 0.9; float Time;", "float3(LightColor.r, Time, 0)", "--set Time=1", [0.9, 1.0, 0.0]),
        (
            "/// <defaultValue>.25,0.5</defaultValue>\nfloat2 Center;\nfloat4 DiffuseColor;",
            "float3(Center, DiffuseColor.a)",
            "",
            [0.25, 0.5, 1.0],
        ),
    ] {
        let programs = format!("{PROGRAMS}\n{declarations}\nfloat4 P() : COLOR {{ return float4({color}, 1); }}");
        folder.write("a.fx", format!("{programs} technique {{ pass {{ VertexShader = compile vs_2_0 Place(); PixelShader = compile ps_2_0 P(); }} }}"));
        assert_near(
            middle(&folder.draw(&format!("@a.fx {scene} {flags}"))),
            expected.map(|it| it * 255.0),
            1.0,
            declarations,
        );
    }
}

#[test]
fn a_vertex_shader_gets_the_half_pixel_and_a_lone_pixel_shader_does_not() {
    let folder = folder();
    folder.write(
        "a.hlsl",
        format!("{PROGRAMS} float4 P(float2 uv : TEXCOORD) : COLOR {{ return uv.xyyy; }}")
            .replace("Paint(uniform float4 c) : COLOR", "Paint(float4 c)"),
    );
    let at = |flags: &str| rgb(&folder.draw(&format!("@a.hlsl --stage quad --size 8x8 {flags}")), 2, 4);
    assert_near(at(""), [2.0, 4.0, 4.0].map(|it| it / 8.0 * 255.0), 0.6, "centres at whole numbers");
    assert_near(at("-E P"), [2.5, 4.5, 4.5].map(|it| it / 8.0 * 255.0), 0.6, "texel for pixel");
}

#[test]
fn a_state_takes_any_constant_expression() {
    let folder = folder();
    let constants = "static const bool ON = true; static const int ONE = 1, TWO = ONE + 1, Zero = 2, MASKS[2] = {1, 6};
        static const float HALF = 0.5; static const uint TINT = 0xFF0000 | 0x80; const int Uniform = 4;";
    for (states, expected) in [
        ("AlphaBlendEnable = ON; SrcBlend = <ONE>; DestBlend = TWO;", [0.0, 0.0, 0.0]),
        ("AlphaBlendEnable = !ON; SrcBlend = Zero;", [0.6, 0.4, 0.2]),
        ("AlphaBlendEnable = HALF > 0.25; SrcBlend = Zero;", [0.0, 0.0, 0.0]),
        ("AlphaBlendEnable = ON; SrcBlend = BlendFactor; BlendFactor = TINT;", [0.6, 0.0, 0.1]),
        ("ColorWriteEnable = ONE | Uniform;", [0.6, 0.0, 0.2]),
        ("ColorWriteEnable = Red | 2;", [0.6, 0.4, 0.0]),
        ("ColorWriteEnable = ONE << TWO;", [0.0, 0.0, 0.2]),
        ("ColorWriteEnable = MASKS[ONE];", [0.0, 0.4, 0.2]),
        ("ColorWriteEnable = ON ? TWO : ONE;", [0.0, 0.4, 0.0]),
        ("AlphaTestEnable = ON; AlphaFunc = Greater; AlphaRef = HALF * 255;", [0.0, 0.0, 0.0]),
    ] {
        folder.write("a.fx", format!("{PROGRAMS} {constants} technique {{ {} }}", pass(states, "0.6, 0.4, 0.2, 0.25")));
        let image = folder.draw("@a.fx --size 8x8 --background 0,0,0");
        assert_near(middle(&image), expected.map(|it| it * 255.0), 1.0, states);
    }
}

#[test]
fn an_empty_technique_is_valid_and_draws_nothing() {
    let folder = folder();
    let main = pass("", "0, 1, 0, 1");
    folder.write(
        "a.fx",
        format!("{PROGRAMS} technique Off {{}} technique Main {{ {main} }} technique Bare {{ pass {{}} }}"),
    );
    for command in ["check a.fx", "inspect a.fx", "translate a.fx --technique Bare", "translate a.fx --to json"] {
        folder.run(0, command);
    }
    assert_near(middle(&folder.draw("@a.fx")), [0.0, 255.0, 0.0], 0.0, "the first with a pass");
    assert_near(middle(&folder.draw("@a.fx --technique Off --background 0,0,1")), [0.0, 0.0, 255.0], 0.0, "nothing");
}
