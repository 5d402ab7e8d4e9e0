//! What source means. Each case is drawn from its WGSL and from our bytecode.

use super::*;

#[test]
fn every_sample_draws_its_colour_from_source_and_from_our_bytecode() {
    let samples = listed(&data(""), "hlsl");
    assert_eq!(samples.len(), 14);
    for path in samples {
        assert_draws(&std::fs::read_to_string(&path).unwrap(), "ps_2_0", "", stated(&path).map(|level| level / 255.0));
    }
}

/// `body` may read `z`, which is zero, but only at run time.
#[track_caller]
fn gives(globals: &str, body: &str, expected: [f32; 3]) {
    let source =
        format!("{globals}\nfloat4 main(float2 uv : TEXCOORD) : COLOR {{ float z = floor(uv.x / 2); {body} }}");
    assert_draws(&source, "ps_3_0", "", expected);
}

#[test]
fn numbers_follow_direct3d_9() {
    gives("", "return float4(round(z + 0.5), round(z + 2.5) / 4, -round(z - 1.5) / 2, 1);", [1.0, 0.75, 0.5]);
    gives("", "int a = z - 7.9, b = z + 2; return float4(-a, -(a / b), -(a % b), 1) / 10;", [0.7, 0.3, 0.1]);
    gives("", "return float4(lit(z - 1, 0.5, 2).z, lit(z + 0.25, 0.5, 2).yz, 1);", [0.0, 0.25, 0.25]);
    gives("", "return float4(rsqrt(z - 16), pow(z, z), log10(z - 10) / 2, 1);", [0.25, 1.0, 0.5]);
    gives(
        "",
        "float s, c; sincos(z + 7, s, c); return float4(s, c, atan2(z + 1, -1) / 4, 1);",
        [7_f32.sin(), 7_f32.cos(), 0.589],
    );
    gives(
        "",
        "float whole, part = modf(z - 2.25, whole); return float4(-part, -whole / 4, acos(z - 0.5) / 4, 1);",
        [0.25, 0.5, (-0.5_f32).acos() / 4.0],
    );
    gives(
        "",
        "unsigned int n = 3; return float4(0.5 + pow(z - 0.5, 3), pow(z - 0.5, z + n), pow(z - 0.5, 2), 1);",
        [0.375, 0.125, 0.25],
    );
    gives("", "return float4(1 / 2, 1 / 2.0, 0x10 / 64.f + 0 * (1.0 / 0), 1) + z;", [0.0, 0.5, 0.25]);
}

#[test]
fn the_legacy_multiply_is_an_option() {
    let source =
        "float Huge; float4 main(float2 uv : TEXCOORD) : COLOR { return floor(uv.x / 2) * (Huge * Huge) + 0.4; }";
    assert_draws(source, "ps_2_0", "--set Huge=1e30 --legacy-multiply", [0.4; 3]);
    let folder = folder();
    folder.write("a.hlsl", source);
    assert!(!folder.run(0, "translate a.hlsl").contains("d3d_mul"));
    assert!(folder.run(0, "translate a.hlsl --legacy-multiply").contains("d3d_mul"));
}

#[test]
fn both_sides_of_every_operator_run_in_order() {
    gives(
        "static float n; bool bump() { n += 0.25; return n > 0; }",
        "bool b = (z > 1) && bump(); b = z < 1 || bump(); return n;",
        [0.5; 3],
    );
    gives(
        "",
        "float a = z, b = z; float c = z > 1 ? (a += 0.5) : (b += 0.25); return float4(a, b, c, 1);",
        [0.5, 0.25, 0.25],
    );
    gives("", "float a = z + 1; return float4(a, a++, a, 4) / 4;", [0.25, 0.25, 0.5]);
    gives(
        "void two(inout float a, inout float b) { a += 0.25; b += 0.5; }",
        "float x = z; two(x, x); return x;",
        [0.5; 3],
    );
    gives("", "for (int i = 0; i < 3; i++) z += 0.25; return float4(z, i / 4.0, 0, 1);", [0.75, 0.75, 0.0]);
    gives(
        "",
        "float4 c = z; c.zx = float2(0.25, 0.5); float a, b; float2(a, b) = c.xz; return float4(b, c.y, a, 1);",
        [0.25, 0.0, 0.5],
    );
}

#[test]
fn overloads_defaults_and_samplers_as_arguments() {
    let globals = "float f(float x) { return 0.25; } float f(float2 x) { return 0.5; } float f(int x, float y = 0.75) { return y; }";
    gives(globals, "return float4(f(z), f(uv), f(1), 1);", [0.25, 0.5, 0.75]);
    let folder = folder();
    let source = "sampler a, b : register(s0); Texture2D t; SamplerState s; cbuffer c { float4 k; };
        float4 read(sampler2D from, float2 uv) { return tex2D(from, uv); }
        float4 main(float2 uv : TEXCOORD0) : SV_Target { return float4(read(a, uv).r, read(b, uv).r, t.Sample(s, uv).r, 1) + k; }";
    folder.write("a.hlsl", source);
    for (name, red) in [("1.png", 10), ("2.png", 20), ("3.png", 30)] {
        folder.solid(name, [red, 0, 0, 255]);
    }
    let image = folder.draw("@a.hlsl --texture a=@1.png --texture 0=@2.png --texture t=@3.png --set k=0.2,0,0,0");
    assert_near(middle(&image), [61.0, 20.0, 30.0], 0.6, "by name and by register");
}

#[test]
fn uniforms_of_every_shape_keep_their_numbers() {
    let globals = "struct L { float a; bool on; float2x2 m; }; L lights[2] = { 0, false, 0, 0, 0, 0, 0.25, true, 0, 0.5, 0.75, 0 };
        float few[3] = { 0, 0, 0.2 }; static const int N = 1 + 1; int3x1 column = { 0, 1, 0 }; float3 way = normalize(float3(3, 0, 4));";
    gives(globals, "L l = lights[z + 1]; return float4(l.a * l.on, l.m._12, l.m[1].x, 1);", [0.25, 0.5, 0.75]);
    gives(
        globals,
        "float own[N] = { few[z + N], column[1] }; return float4(own[0], own[1], way.z, 1);",
        [0.2, 1.0, 0.8],
    );
}

#[test]
fn loops_that_cannot_be_unrolled_stay_loops() {
    let source = "int Count = 5; float4 main() : COLOR {
        float3 sum = 0; float a = 0, b = 1;
        for (int i = 0; i < Count; i++) {
            if (i == 1) continue;
            for (int j = 0; j < i; j++) { sum.x += 0.05; if (j == 2) break; }
            float t = a; a = b; b = t;
            if (i == 7) return 1;
            sum.y += 0.125;
        }
        return float4(sum.xy, b, 1); }";
    assert_draws(source, "ps_3_0", "", [0.4, 0.5, 1.0]);
    assert_draws(source, "ps_3_0", "--set Count=4", [0.25, 0.375, 0.0]);
    assert_draws(source, "ps_3_0", "--set Count=9", [1.0; 3]);
}

#[test]
fn vpos_is_the_whole_pixel_and_gradients_go_right_and_down() {
    let source = "float4 main(float2 at : VPOS, float2 uv : TEXCOORD, float face : VFACE) : COLOR {
        return float4((at.x + 3 * at.y) / 64, (ddx(uv.x) + 2 * ddy(uv.y)) * 4, face / 2, 1); }";
    assert_draws(source, "ps_3_0", "", [0.5, 0.75, 0.5]);
}

#[test]
fn the_wgsl_has_the_authors_names() {
    let folder = folder();
    folder.write("a.hlsl", "float4 Tint; sampler2D Image;\nfloat4 shade(float2 uv) { float4 texel = tex2D(Image, uv); texel.rgb *= Tint.rgb; return texel; }\nfloat4 main(float2 uv : TEXCOORD) : COLOR { return shade(uv); }");
    let wgsl = folder.run(0, "translate a.hlsl");
    assert_has(
        &wgsl,
        &[
            "fn shade(uv: vec2f) -> vec4f",
            "textureSample(Image, Image_sampler, uv)",
            "texel = vec4f(texel.rgb * u.Tint.rgb",
        ],
    );
    naga::front::wgsl::parse_str(&wgsl).unwrap();
}

#[test]
fn the_preprocessor_is_that_of_c() {
    let folder = folder();
    folder.write("Inc/Part.fxh", "c.LANE = AMOUNT; // \"\n#undef LANE\n");
    folder.write(
        "inc2/once.fxh",
        "#pragma once\n#define TEXT(x) #x\nfloat Only < string UIName = TEXT(a b) \"//c\"; > = 0.25;",
    );
    let source = "#include <once.fxh>\r\n#include <once.fxh>\r\nfloat4 main() : COLOR { float4 c = Only;\r\n#define LANE r\r\n#include \"inc\\part.fxh\"\r\n#define LANE b\r\n#include \"inc/part.fxh\"\r\nreturn c; }";
    folder.write("A.FX", format!("\u{FEFF}{source}"));
    assert_near(middle(&folder.draw("@A.FX -I @inc2 -D AMOUNT=1")), [255.0, 63.75, 255.0], 0.6, "twice");
    assert_has(&folder.run(0, "inspect A.FX -I inc2 -D AMOUNT"), &["a b//c"]);
}

#[test]
fn errors_have_fxcs_codes_and_a_place() {
    let folder = folder();
    for (body, code, column) in [
        ("return colour;", "X3004", 8),
        ("float2 v = 1; return v;", "X3017", 22),
        ("return float4(1, 2, 3);", "X3014", 8),
        ("return uv.z;", "X3018", 11),
        ("return 1 }", "X3000", 10),
        ("float if = 1; return 1;", "X3000", 7),
        ("return 1; } /*", "X3000", 13),
        ("const float k = 1; k = 2; return k;", "X3025", 22),
        ("return main(uv);", "X3500", 8),
        ("float a[2]; return a[2];", "X3504", 22),
    ] {
        folder.write("a.hlsl", format!("float4 main(float2 uv : TEXCOORD) : COLOR {{\n{body} }}"));
        let found = &folder.json("check a.hlsl --json")["files"][0]["diagnostics"][0];
        assert_eq!(
            (found["code"].as_str(), &found["line"], &found["column"]),
            (Some(code), &2.into(), &column.into()),
            "{body}"
        );
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let folder = folder();
    let doubling: String =
        (1..40).map(|n| format!("float f{n}(float x) {{ return f{0}(f{0}(x) * x); }}\n", n - 1)).collect();
    for (source, cause) in [
        (format!("float4 main() : COLOR {{ return {}1{}; }}", "(".repeat(5000), ")".repeat(5000)), "nested deeper"),
        (format!("float4 main() : COLOR {{ return 1{}; }}", "+1".repeat(5000)), "operators in a row"),
        ("float a[100000][100000]; float4 main() : COLOR { return 1; }".into(), "a size must be"),
        ("#include \"a.hlsl\"".into(), "nested more than"),
        (
            format!(
                "float f0(float x) {{ return x; }}\n{doubling}float4 main(float x : TEXCOORD) : COLOR {{ return f39(x); }}"
            ),
            "too large",
        ),
    ] {
        folder.write("a.hlsl", source);
        assert_has(&folder.run(1, "check a.hlsl"), &[cause, "a.hlsl:"]);
    }
}

#[test]
fn it_also_translates_to_the_native_languages() {
    let folder = folder();
    folder.write("a.hlsl", "float4 Tint; float4 main(float2 uv : TEXCOORD) : COLOR { return Tint * uv.x; }");
    assert_has(&folder.run(0, "translate a.hlsl --to msl"), &["#include <metal_stdlib>", "fragment ", "Tint"]);
    assert_has(&folder.run(0, "translate a.hlsl --to hlsl"), &["cbuffer", "SV_Target", "Tint"]);
    folder.run(0, "translate a.hlsl -o a.spv");
    let spirv = folder.read("a.spv");
    assert!(spirv.starts_with(&0x0723_0203_u32.to_le_bytes()) && spirv.windows(7).any(|name| name == b"fs_main"));
}

#[test]
fn normalize_of_zero_is_zero() {
    for (vector, expected) in [
        ("z.x", 0.5),
        ("z.xy", 0.5),
        ("z.xyz", 0.5),
        ("z", 0.5),
        ("float3(0, 0, 0)", 0.5),
        ("z.xy - float2(3, 4)", 0.2),
    ] {
        let source = format!(
            "float4 main(float2 uv : TEXCOORD) : COLOR {{ float4 z = floor(uv.xyxy * 0.5); return normalize({vector}).x * 0.5 + 0.5; }}"
        );
        assert_draws(&source, "ps_2_0", "", [expected; 3]);
    }
}

#[test]
fn a_condition_may_choose() {
    let source = "#if (2 > 1 ? 0 : 1) || (0 ? 1 : 1 ? 0 : 1)\n#error\n#elif 1 ? 0 ? 0 : 2 : 0\n#define X 0.4\n#endif
        float4 main() : COLOR { return X; }";
    assert_draws(source, "ps_2_0", "", [0.4; 3]);
}
