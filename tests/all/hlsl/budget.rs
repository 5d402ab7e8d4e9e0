//! Budgets, listings, and the `fxc` command.

mod optimizations;

use serde_json::Value as Json;

use super::*;

fn checked(folder: &Folder, line: &str) -> (Json, Vec<String>) {
    let file = folder.json(&format!("check --json {line}"))["files"][0].take();
    let errors = file["diagnostics"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
    (
        file["programs"][0]["budget"].clone(),
        errors.map(|it| format!("{} {}", it["code"].as_str().unwrap(), it["line"])).collect(),
    )
}

#[test]
fn the_blend_layers_tell_the_notes_story() {
    let folder = folder();
    let [store, chain, flat, decrement, precise] =
        ["1_dynamic_store", "2_else_chain", "3_flat_ifs", "4_decrement", "5_decrement_precise"]
            .map(|name| checked(&folder, &format!("'{}'", data(&format!("blend/{name}.hlsl")).display())));
    assert_eq!(store.1[0], "X3500 27");
    for (budget, errors) in [&chain, &flat] {
        assert_eq!((&budget["constants"], &budget["exact"], &errors[0][..5]), (&33.into(), &false.into(), "X5589"));
    }
    assert!(chain.0["arithmetic"].as_u64() > flat.0["arithmetic"].as_u64());
    assert_eq!(
        (&decrement.0["constants"], &decrement.0["constants_merged"], decrement.1.len()),
        (&32.into(), &33.into(), 0)
    );
    assert_eq!(
        (&precise.0["constants"], &precise.0["constants_merged"], precise.1.len()),
        (&32.into(), &Json::Null, 0)
    );
    let printed = folder.run(1, &format!("check '{}'", data("blend/3_flat_ifs.hlsl").display()));
    assert_has(
        &printed,
        &["c0-c23    float4x4 Grade[6]", "c30       int BlendLayer", "c32       the literals", "estimate"],
    );
}

#[test]
fn a_shader_that_fxc_refuses_still_previews() {
    let folder = folder();
    let identity = "1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1";
    let flags = format!(
        "--set Grade={} --set Weight=0,0,0,0,0,0,0,0,4,4,4,4,0,0,0,0 --set Tint=1,1,1,1 --set BlendLayer=2",
        [identity; 6].join(",")
    );
    folder.solid("a.png", [200, 0, 40, 255]);
    folder.solid("b.png", [0, 100, 40, 255]);
    for path in listed(&data("blend"), "hlsl") {
        let image = folder.draw(&format!("'{}' {flags} --texture 0=@a.png --texture 3=@b.png", path.display()));
        assert_near(middle(&image), [100.0, 50.0, 40.0], 1.0, &path.display().to_string());
    }
}

#[test]
fn each_limit_has_its_code() {
    let folder = folder();
    let repeated =
        |line: &str, count: usize| (0..count).map(|at| line.replace('#', &at.to_string())).collect::<String>();
    for (profile, globals, body, expected) in [
        ("ps_2_0", String::new(), repeated("c = frac(c * c);", 40), "X5608"),
        ("ps_2_b", String::new(), repeated("c = frac(c * c);", 40), ""),
        ("ps_2_b", String::new(), repeated("c = frac(c * c);", 260), "X5609"),
        ("ps_2_0", String::new(), repeated("c = tex2D(s, c);", 4), ""),
        ("ps_2_0", String::new(), repeated("c = tex2D(s, c);", 5), "X5426"),
        ("ps_2_b", String::new(), repeated("c = tex2D(s, c);", 5), "X4018"),
        ("ps_2_a", String::new(), repeated("c = tex2D(s, c);", 5), ""),
        ("ps_2_0", String::new(), repeated("c += tex2D(s, uv + #);", 24), ""),
        ("ps_2_0", repeated("sampler s#;", 17), repeated("c += tex2D(s#, uv);", 17), "X4510"),
        ("ps_2_0", "float4 k[33];".into(), "c += k[32];".into(), "X5200"),
        ("ps_2_0", "float4 k[33];".into(), "c += k[31];".into(), ""),
        ("ps_3_0", "float4 k[225];".into(), "c += k[224];".into(), "X4507"),
        (
            "ps_2_0",
            String::new(),
            repeated("float4 t# = c = frac(c * c);", 14) + &repeated("c = c * c + t#;", 14),
            "X4505",
        ),
        ("ps_2_0", String::new(), "c = ddx(c);".into(), "X4532"),
        ("ps_2_0", String::new(), "c = tex2Dlod(s, c);".into(), "X4532"),
        ("ps_2_0", String::new(), "while (c.x < 1) c *= 2;".into(), "X3511"),
        ("ps_3_0", String::new(), "while (c.x < 1) c *= 2;".into(), ""),
        ("ps_3_0", String::new(), "c = (int)c.x & 1;".into(), "X3535"),
        ("ps_2_0", String::new(), "c.xy += at;".into(), "X4502"),
        ("ps_2_0", "int n;".into(), "switch (n) { case 0: c = 1; break; }".into(), "X3548"),
        ("ps_2_0", "float n;".into(), "n *= 2; c += n;".into(), "X3025"),
    ] {
        let source = format!(
            "sampler s; {globals}\nfloat4 main(float4 uv : TEXCOORD, float2 at : VPOS) : COLOR {{ float4 c = uv;\n{body}\nreturn c; }}"
        );
        folder.write("a.hlsl", source);
        let (_, errors) = checked(&folder, &format!("a.hlsl -T {profile}"));
        assert_eq!(errors.first().map_or("", |error| &error[..5]), expected, "{profile}: {body}: {errors:?}");
    }
}

#[test]
fn an_estimate_just_over_a_limit_is_not_worded_as_certain() {
    let folder = folder();
    let write = |pairs: usize| {
        let body = "c = frac(c * c);".repeat(pairs);
        folder.write("a.hlsl", format!("float4 main(float4 c : TEXCOORD) : COLOR {{ {body} return c; }}"));
    };
    write(33);
    for command in ["check a.hlsl", "fxc a.hlsl", "fit a.hlsl -o b.hlsl"] {
        assert_has(&folder.run(1, command), &["X5608", "may not fit", "67 arithmetic slots", "fxc may accept it"]);
    }
    folder.run(0, "fxc /Vd /Fo a.pso a.hlsl");
    write(40);
    for file in ["a.pso", "a.hlsl"] {
        let printed = folder.run(1, &format!("check {file}"));
        assert!(printed.contains("X5608") && !printed.contains("may "), "{printed}");
    }
}

#[test]
fn uniforms_get_fxcs_registers() {
    let folder = folder();
    let source = "float small; float4x3 columns; row_major float4x3 rows; float unused; float pinned : register(ps, c1) : register(vs, c9); float tail[9];
        float4 main(float4 v : TEXCOORD) : COLOR { return float4(mul(v, columns) + mul(v, rows), small * pinned + tail[1]); }";
    folder.write("a.hlsl", source);
    let listing = folder.run(0, "translate a.hlsl --to asm");
    let table: Vec<_> =
        listing.lines().map(|line| line.split_whitespace().skip(1).collect::<Vec<_>>().join(" ")).collect();
    for row in ["pinned c1 1", "rows c2 4", "columns c6 3", "tail c9 2", "small c0 1"] {
        assert!(table.iter().any(|line| line == row), "{row} in {listing}");
    }
    assert!(!listing.contains("unused"));
}

#[test]
fn simple_shaders_take_the_fewest_instructions() {
    let folder = folder();
    for (body, slots) in [
        ("return tex2D(s, uv);", 1),
        ("float4 c = tex2D(s, uv); c.rgb = 1 - c.rgb; return c;", 2),
        ("return saturate(tex2D(s, uv) * k + uv.x);", 2),
        ("float4 c = tex2D(s, uv); return (c.r + c.g + c.b) / 3;", 4),
        ("float4 c = 0; for (int i = 0; i < 2; i++) c += k * uv.x * 2; float dead = sin(uv.y); return c;", 4),
        ("return sin(uv.x);", 13),
    ] {
        folder.write("a.hlsl", format!("sampler s; float4 k; float4 main(float2 uv : TEXCOORD) : COLOR {{ {body} }}"));
        assert!(
            checked(&folder, "a.hlsl").0["arithmetic"].as_u64().unwrap() <= slots,
            "{body}\n{}",
            folder.run(0, "fxc a.hlsl")
        );
    }
}

#[test]
fn fxc_takes_the_notes_command_lines() {
    let folder = folder();
    folder.write("efx/inc/k.fxh", "float4 K;");
    folder.write("efx/mini.fx", "#include <k.fxh>\n// <script>alert(1)</script> &amp;\nfloat4 PS_Test(float2 uv : TEXCOORD0) : COLOR\n{\n    return K * uv.x + BIAS;\n}");
    let flags = "/I efx/inc /DBIAS=0.5 /Gfp /Zi /T ps_2_0";
    folder.run(0, &format!("fxc {flags} /Fc out.asm 'efx\\mini.fx' /E PS_Test"));
    assert_has(
        &folder.text("out.asm"),
        &["//   float4 K;", "    ps_2_0\n", "#line 5", "    mov oC0, r0", "// approximately"],
    );
    folder.run(0, &format!("fxc {flags} /Cc /Fc @out.asm.html @efx/mini.fx /E PS_Test /Fo out.pso"));
    let page = folder.text("out.asm.html");
    assert_has(&page, &["href=\"#f0-5\"", "id=\"f0-5\"", "&lt;script&gt;", "&amp;amp;"]);
    assert!(!page.contains("<script"));
    assert_eq!(checked(&folder, "out.pso").0["exact"], true);

    let printed = folder.run(1, &format!("fxc /T ps_2_0 /Fc over.asm '{}'", data("blend/3_flat_ifs.hlsl").display()));
    assert_has(&printed, &["3_flat_ifs.hlsl(", "): error X5589: "]);
    assert!(!folder.path("over.asm").exists());
    assert_has(&folder.run(1, &format!("fxc {flags} efx/mini.fx")), &["X3501", "PS_Test"]);
    assert_has(&folder.run(2, "fxc /Q efx/mini.fx"), &["unknown flag"]);
}

#[test]
fn a_function_that_nothing_calls_is_checked_as_fxc_checks_it() {
    let folder = folder();
    let with = |body: &str| {
        let other = format!("float4 other(sampler s, float2 uv) {{ {body} }}");
        let top = "float4 later(float x);\nfloat4 main() : COLOR { return 0.5; }";
        folder.write("a.hlsl", format!("{top}\n{other}\n"));
    };
    for (body, error) in [
        ("return missing;", "X3004 3"),
        ("return lerpp(0, 1, uv.x);", "X3004 3"),
        ("return uv.xyzw;", "X3018 3"),
        ("return uv;", "X3017 3"),
        ("return tex2D(s);", "X3013 3"),
        ("return float4(1, 2, 3);", "X3014 3"),
        ("const float a = 1; a = 2; return a;", "X3025 3"),
        ("float a; float a = 1; return a;", "X3003 3"),
        ("return 1; return missing;", "X3004 3"),
        ("float a = asuint(uv.x); if (a) a = 1; else if (noise(a)) a = 2; return a + missing;", "X3004 3"),
        ("return after; } float after; void end() {", "X3004 3"),
        ("return after(); } float after() { return 1;", "X3004 3"),
        ("return 1; } void end() { return 1;", "X3079 3"),
        ("return 1; } float4 other(sampler t, float2 at) { return 2;", "X3003 3"),
        ("return 1; } static float a = missing; void end() {", "X3004 3"),
    ] {
        with(body);
        assert_eq!(checked(&folder, "a.hlsl").1, [error], "{body}");
        assert_has(&folder.run(1, "fxc a.hlsl"), &["a.hlsl(3,"]);
        folder.run(0, "translate a.hlsl");
    }
    for body in [
        "return tex2Dlod(s, uv.xyxy);",
        "return asuint(uv.x);",
        "return later(1);",
        "return other(s, uv);",
        "float a = asuint(uv.x); return a;",
        "for (int i = 0; i < 2; i++) uv++; for (int i = 0; i < 2; i++) uv++; return i;",
        "return later(1); } float4 later(float x) { return x;",
        "return 1; } float4 other(sampler s, half2 uv) { return 2;",
    ] {
        with(body);
        folder.run(0, "check a.hlsl");
    }
}

#[test]
fn a_texture_s_texels_have_the_type_that_it_states() {
    let folder = folder();
    folder.solid("a.png", [51, 102, 153, 255]);
    for (ty, value, expected) in [("float", "texel", [51.0; 3]), ("float2", "float4(0, texel, 1)", [0.0, 51.0, 102.0])]
    {
        let value = value.replace("texel", "image.Sample(state, uv)");
        let main = format!("float4 main(float2 uv : TEXCOORD0) : COLOR {{ return {value}; }}");
        folder.write("a.hlsl", format!("Texture2D<{ty}> image; SamplerState state;\n{main}"));
        assert_near(middle(&folder.draw("@a.hlsl @a.png")), expected, 0.0, ty);
    }
}
