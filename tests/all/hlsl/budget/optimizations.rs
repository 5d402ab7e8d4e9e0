//! What the compiler does because fxc does it.

use super::*;

/// The instructions of the file's programs, without declarations and definitions.
fn listing(source: &str, flags: &str) -> Vec<String> {
    let folder = folder();
    folder.write("a.fx", source);
    let text = folder.run(0, &format!("fxc {flags} a.fx"));
    let lines = text.lines().filter(|line| line.starts_with("    ")).map(str::trim);
    lines.filter(|line| !["dcl", "def ", "vs_", "ps_"].iter().any(|it| line.starts_with(it))).map(Into::into).collect()
}

fn opcodes(source: &str, flags: &str) -> String {
    Vec::from_iter(listing(source, flags).iter().filter_map(|line| line.split(' ').next())).join(" ")
}

fn pixel(body: &str) -> String {
    format!("sampler s; float4 k, w[4]; int n; float4 main(float4 uv : TEXCOORD) : COLOR {{ {body} }}")
}

#[test]
fn an_operand_is_gathered_once() {
    let source = "float4x4 M; float4 main(float3 p : POSITION) : POSITION { return mul(float4(p, 1), M); }";
    assert_eq!(opcodes(source, "/T vs_2_0"), "mad dp4 dp4 dp4 dp4");
}

#[test]
fn an_int_uniform_counts_a_loop_from_an_integer_register() {
    let source = "int n : register(i3); float4 step;
        float4 main(float4 p : POSITION) : POSITION { for (int i = 0; i < n; i++) p += p * step; return p; }";
    assert_eq!(opcodes(source, "/T vs_2_0"), "mov rep mad endrep mov");
    assert_eq!(listing(source, "/T vs_2_0")[1], "rep i3");
    let source =
        "int n = 2; float4 main() : COLOR { float4 c = 0.1; for (int i = 0; i < n; i++) c.r += n * 0.1; return c; }";
    assert_draws(source, "ps_3_0", "", [0.5, 0.1, 0.1]);
    assert_draws(source, "ps_3_0", "--set n=0", [0.1; 3]);
}

#[test]
fn a_loop_is_kept_unless_something_calls_for_unrolling_it() {
    for (head, body, is_kept) in [
        ("for", "c += tex2D(s, uv.xy * i);", true),
        ("[unroll] for", "c += tex2D(s, uv.xy * i);", false),
        ("for", "c += w[i] * uv;", false),
        ("[loop] for", "c += w[i] * uv;", true),
        ("for", "c += uv[i];", false),
        ("for", "c += sin(uv * w[i].x) * cos(uv * c);", true),
        ("for", "c += i;", false),
        ("for", "c += tex2D(s, uv.xy * i); if (c.a > 1) break;", false),
        ("for", "c += uv * i; if (c.a > 1) break;", true),
    ] {
        let lines = listing(
            &pixel(&format!("float4 c = 0;\n{head} (int i = 0; i < 4; i++) {{ {body} }} return c;")),
            "/T ps_3_0",
        );
        assert_eq!(lines.contains(&"defi i0, 4, 0, 0, 0".into()), is_kept, "{head} {body}: {lines:?}");
    }
}

#[test]
fn a_loops_condition_is_one_break() {
    let source = pixel("float4 c = uv; while (c.x < k.x) c += c * uv; return c;");
    assert_eq!(opcodes(&source, "/T ps_3_0"), "defi mov rep break_ge mad endrep mov");
}

#[test]
fn a_branch_is_kept_around_a_fetch_that_needs_no_gradient() {
    for (statement, is_kept) in [
        ("if (uv.x > k.x) c = tex2Dlod(s, uv * 2);", true),
        ("[flatten] if (uv.x > k.x) c = tex2Dlod(s, uv * 2);", false),
        ("if (uv.x > k.x) c = tex2D(s, uv.xy * 2);", false),
        ("if (uv.x > k.x) c *= uv;", false),
        ("[branch] if (uv.x > k.x) c *= uv;", true),
    ] {
        let found = opcodes(&pixel(&format!("float4 c = k; {statement} return c;")), "/T ps_3_0");
        assert_eq!(found.contains("if_"), is_kept, "{statement}: {found}");
        assert!(!is_kept || !found.split("if_").next().unwrap().contains("mul"), "{found}");
    }
    let source =
        "float k; float4 main() : COLOR { float4 c = 0.2; [branch] if (k > 0) return c * k; c.g += k * k; return c; }";
    assert_draws(source, "ps_3_0", "--set k=2", [0.4; 3]);
    assert_draws(source, "ps_3_0", "--set k=-0.5", [0.2, 0.45, 0.2]);
}

#[test]
fn an_effects_uniform_arithmetic_moves_to_a_preshader() {
    let technique = "technique t { pass { PixelShader = compile ps_2_0 main(); } }";
    let source = pixel("return uv * sin(k.x) / k.y + normalize(k);") + technique;
    assert!(!opcodes(&source, "/T fx_2_0").contains("sincos") && listing(&source, "/T fx_2_0").len() < 5);
    assert!(opcodes(&source, "/T ps_2_0").contains("sincos"));

    let sums: String = (2..40).map(|at| format!("uv = uv * uv + k * {at}.5;")).collect();
    let folder = folder();
    folder.write("a.fx", pixel(&(sums + "return uv;")) + &technique.replace("ps_2_0", "ps_2_b"));
    assert_has(&folder.run(0, "check a.fx"), &["without a preshader", "/Op"]);
    let listing = folder.run(0, "fxc /T fx_2_0 /Op a.fx");
    assert!(listing.contains("78 instruction slots") && !listing.contains("preshader"), "{listing}");
}

#[test]
fn bone_indices_take_one_mul_and_one_mova() {
    let source = "float4x3 bones[8]; float4 main(float4 p : POSITION, int4 b : BLENDINDICES) : POSITION {
        return (mul(p, bones[b.x]) + mul(p, bones[b.y]) + mul(p, bones[b.z])).xyzz; }";
    let found = opcodes(source, "/T vs_2_0");
    assert!(found.starts_with("mul mova dp4") && found.matches("mova").count() == 1, "{found}");
}

#[test]
fn a_matrix_is_selected_by_columns() {
    let source = "float4x4 M[2]; float4 main(float4 p : TEXCOORD) : COLOR { return mul(p, M[p.x > 0]); }";
    let found = opcodes(source, "/T ps_3_0");
    assert!(found.matches("dp4").count() == 4 && found.matches("cmp").count() < 6, "{found}");
}

#[test]
fn negated_lanes_from_several_registers_are_gathered() {
    let source = "float4 p; float4 main() : COLOR {
        float4 d = p; for (int i = 0; i < 3; i++) d.yzwx = -abs(sin(p)); return -d.wzxy * p; }";
    let expected = [0.3_f32.sin() * 0.9, 0.6_f32.sin() * 0.6, 0.8_f32.sin() * 0.3];
    assert_draws(source, "ps_3_0", "--set p=0.9,0.6,0.3,0.8", expected);
}

#[test]
fn powers_and_any_have_the_right_values() {
    let source = "float x; float3 v; float4 main() : COLOR { return float4(x * x * x * x * x, x * x * x * x * x * x, any(v), 1); }";
    assert_draws(source, "ps_2_0", "--set x=0.9", [0.9_f32.powi(5), 0.9_f32.powi(6), 0.0]);
    assert_draws(source, "ps_2_0", "--set x=-0.8 --set v=0,-0.01,0", [0.0, 0.8_f32.powi(6), 1.0]);
}

#[test]
fn small_programs_have_fxcs_instructions() {
    for (profile, body, expected) in [
        ("ps_3_0", "return tex2D(s, uv.xy);", "texld"),
        ("ps_2_0", "return 0;", "mov mov"),
        ("ps_2_0", "float4 c = tex2D(s, uv.xy); c.r = 1; return c;", "texld mov mov"),
        ("ps_2_0", "float4 c = tex2D(s, uv.xy); clip(c); return c;", "texld texkill mov"),
        ("ps_3_0", "clip(uv.x - k.x); clip(uv.y * k.y + k.z); return uv;", "add texkill mad texkill mov"),
        ("ps_3_0", "return normalize(normalize(uv.xyz)).xyzz;", "dp3 rsq mul"),
        ("ps_3_0", "return (int4)uv;", "frc add cmp cmp add"),
        ("ps_3_0", "if (uv.x < k.x) discard; return uv;", "add cmp texkill mov"),
        ("ps_3_0", "return uv.x < 0 && uv.y < 0 && uv.z < 0 && uv.w < 0;", "cmp cmp cmp cmp"),
        ("ps_3_0", "return any(uv) ? k : uv;", "dp4 cmp"),
        ("ps_3_0", "return uv * uv * uv * uv * uv * uv * uv * uv;", "mul mul mul"),
        ("ps_3_0", "return uv.x * 0.3 + uv.y * 0.6 + uv.z * 0.1;", "mul mad mad"),
        ("ps_3_0", "return float3(dot(uv, k), dot(uv, w[0]), dot(uv, w[1])).xyzz;", "dp4 dp4 dp4 mov"),
        ("ps_3_0", "return (uv * 2 - 1) * 3;", "mad mul"),
    ] {
        let sorted = |text: &str| {
            let mut words: Vec<_> = text.split(' ').map(str::to_owned).collect();
            words.sort();
            words
        };
        assert_eq!(sorted(&opcodes(&pixel(body), &format!("/T {profile}"))), sorted(expected), "{body}");
    }
}

#[test]
fn inverse_trigonometry_is_right_in_each_quadrant() {
    let source =
        "float2 p; float4 main() : COLOR { return float4(atan2(p.y, p.x), atan(3 * p.y), acos(p.x), 4) / 8 + 0.5; }";
    for (x, y) in [(0.3_f32, 0.8_f32), (-0.9, 0.2), (-0.4, -0.7), (0.6, -0.1)] {
        let expected = [y.atan2(x), (3.0 * y).atan(), x.acos()].map(|angle| angle / 8.0 + 0.5);
        assert_draws(source, "ps_3_0", &format!("--set p={x},{y}"), expected);
    }
}
