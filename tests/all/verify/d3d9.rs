//! The interpreter as the reference.

use super::*;

const LIT: &str = "float4x4 WorldViewProjection;
float3 Way = float3(0.2, 0.5, 0.8);
bool Fancy;
samplerCUBE Sky;
texture Paint;
sampler2D Base = sampler_state { Texture = <Paint>; AddressU = Mirror; };
struct Out { float4 position : POSITION; float4 color : COLOR0; float2 uv : TEXCOORD0; float3 normal : TEXCOORD1; };
Out vs(float4 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0) {
    Out result = { mul(position, WorldViewProjection), (0.6 + dot(normal, Way)).xxxx, uv * 3 - 1, normal };
    return result;
}
float4 plain(Out given) : COLOR { return given.color * tex2D(Base, given.uv); }
float4 fancy(Out given, float2 at : VPOS, float face : VFACE) : COLOR {
    return texCUBE(Sky, given.normal) * float4(at / 128, face, 0.7) + ddx(given.uv.x);
}
PixelShader both[2] = { compile ps_3_0 plain(), compile ps_3_0 fancy() };
technique Chosen { pass { VertexShader = compile vs_3_0 vs(); PixelShader = both[Fancy ? 1 : 0]; CullMode = None; } }
technique Blended {
    pass { VertexShader = compile vs_2_0 vs(); PixelShader = compile ps_2_0 plain(); }
    pass { AlphaBlendEnable = true; SrcBlend = SrcAlpha; DestBlend = One; AlphaTestEnable = true; AlphaFunc = Greater; AlphaRef = 100; }
}";

#[test]
fn an_effect_s_techniques_switches_and_states_agree_with_our_listing() {
    let folder = folder();
    folder.write("a.fx", LIT);
    let found = verified(&folder, 0, "a.fx");
    assert_has(&found.to_string(), &["own listing", "Fancy=1", "\"fancy\"", "\"Blended\"", "\"vs_2_0\"", "\"budget\""]);
    assert!(!found.to_string().contains("inconclusive"), "{found}");
}

#[test]
fn given_bytecode_is_the_reference_for_its_source() {
    let folder = folder();
    let source = "sampler2D Image;\nfloat Gain;\nfloat4 main(float2 uv : TEXCOORD0) : COLOR { return tex2D(Image, uv) + Gain * uv.x; }";
    folder.write("a.hlsl", source);
    folder.run(0, "fxc /T ps_2_0 /E main /Fo a.pso a.hlsl");
    folder.write("edited.hlsl", source.replace("uv.x", "uv.y"));
    for (code, line) in [(0, "a.pso"), (0, "a.hlsl --against a.pso"), (1, "edited.hlsl --against a.pso")] {
        let program = verified(&folder, code, line)["programs"][0].take();
        assert_eq!(program["reference"], "the interpreter, on the given bytecode");
        assert!(program["profile"] == "ps_2_0" && program["budget"]["texture"] == 1);
    }
}

#[test]
fn vpos_counts_from_the_top_and_a_tie_raises_no_alarm() {
    let tie = "sampler2D Image;\nfloat4 main(float2 uv : TEXCOORD0) : COLOR {\n\
        float4 texel = tex2D(Image, uv); return floor(texel / texel.a * 5) / 5 * tex2D(Image, float2(0.5, 0.5)); }";
    let rows = "float4 rows(float2 at : VPOS) : COLOR { return at.xyxy / 128; }\n\
        technique Only { pass { PixelShader = compile ps_3_0 rows(); } }";
    all_agree(&[("tie.hlsl", tie), ("rows.fx", rows)]);
}

#[test]
fn it_needs_no_egl_and_a_clipped_picture_is_inconclusive() {
    let folder = folder();
    folder.write("a.hlsl", "float4 main(float2 uv : TEXCOORD0) : COLOR { clip(uv.x - 0.5); return uv.xyxy; }");
    assert!(
        folder.command("verify a.hlsl").env("SLICELIGHT_EGL", folder.path("none")).output().unwrap().status.success()
    );
    folder.write("b.hlsl", "float4 main(float2 uv : TEXCOORD0) : COLOR { clip(uv.x - 5); return uv.xyxy; }");
    assert_eq!(verified(&folder, 1, "b.hlsl --trials 2")["status"], "inconclusive");
}

#[test]
fn bytecode_s_reduction_of_a_large_angle_is_no_fault() {
    let folder = folder();
    folder.write("a.hlsl", include_str!("../../../examples/ripple.hlsl"));
    folder.run(0, "fxc /Fo a.pso a.hlsl");
    folder.run(0, "verify a.hlsl --against a.pso");
    for seed in 1..6 {
        let output = folder.command(&format!("verify a.hlsl --against a.pso --seed {seed}")).output().unwrap();
        let said = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success() || said.contains("inconclusive"), "{said}");
    }
    folder.write("b.hlsl", folder.text("a.hlsl").replace("Time * 4", "Time * 4.1"));
    folder.run(1, "verify b.hlsl --against a.pso");
}
