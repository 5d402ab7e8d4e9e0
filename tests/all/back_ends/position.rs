//! The built-in position means the same on every back end.

use slicelight::shader::{passes, wgsl};

use crate::support::*;

const VERTEX: &str = "struct Varyings { @location(0) green: f32, @builtin(position) at: vec4f }
    @vertex fn v(@location(0) p: vec3f) -> Varyings { return Varyings(0.4, vec4f(5.0 * p.xy, 0.0, 5.0)); }\n";

/// Each gives the position's `w` as red, and 0.4 as green.
const FRAGMENTS: [&str; 3] = [
    "@fragment fn f(@builtin(position) at: vec4f) -> @location(0) vec4f { return vec4f(at.w, 0.4, 0, 1); }",
    "@fragment fn f(in: Varyings) -> @location(0) vec4f { return vec4f(in.at.w, in.green, 0, 1); }",
    "fn w(in: Varyings) -> f32 { return in.at.w; }
     @fragment fn f(in: Varyings) -> @location(0) vec4f { return vec4f(w(in), in.green, 0, 1); }",
];

#[test]
fn the_pass_for_direct3d_inverts_w_and_nothing_else() {
    let folder = folder();
    for fragment in FRAGMENTS {
        // This driver gives 1 / 5, so the pass must make that 5. Red shows a twenty-fifth of it.
        let text = VERTEX.to_owned() + &fragment.replace("at.w", "at.w / 25.0");
        let mut module = naga::front::wgsl::parse_str(&text).unwrap();
        passes::reciprocal_position_w(&mut module, 1);
        folder.write("a.wgsl", wgsl::text(&module).unwrap());
        assert_near(middle(&folder.draw("@a.wgsl")), [51.0, 102.0, 0.0], 1.0, fragment);
        folder.write("a.wgsl", VERTEX.to_owned() + fragment);
        assert_near(middle(&folder.draw("@a.wgsl")), [51.0, 102.0, 0.0], 1.0, fragment);
    }
}

#[test]
fn only_exported_hlsl_inverts_w() {
    let folder = folder();
    let sources = FRAGMENTS.map(|fragment| ("a.wgsl", VERTEX.to_owned() + fragment));
    let glsl = ("a.frag", "void main() { gl_FragColor = vec4(gl_FragCoord.w); }".to_owned());
    let inversions = |name: &str, form: &str| {
        let text = folder.run(0, &format!("translate {name} --to {form}"));
        text.split("(1.0 / ").skip(1).filter(|rest| rest.split(')').next().unwrap().ends_with(".w")).count()
    };
    for (name, source) in sources.into_iter().chain([glsl]) {
        folder.write(name, &source);
        assert_eq!([inversions(name, "hlsl"), inversions(name, "msl")], [1, 0], "{source}");
    }
    folder.write("a.wgsl", VERTEX.to_owned() + &FRAGMENTS[1].replace("in.at.w", "0.2"));
    assert_eq!(inversions("a.wgsl", "hlsl"), 0);
}

#[test]
fn a_position_becomes_invariant_alone_or_in_a_structure() {
    let alone = "@vertex fn alone() -> @builtin(position) vec4f { return vec4f(); }";
    let mut module = naga::front::wgsl::parse_str(&format!("{VERTEX}{alone}{}", FRAGMENTS[1])).unwrap();
    passes::invariant_position(&mut module);
    let msl = slicelight::shader::export(&wgsl::text(&module).unwrap(), slicelight::shader::Language::Msl).unwrap();
    assert_eq!(String::from_utf8(msl).unwrap().matches("[[position, invariant]]").count(), 2);
}

#[test]
fn every_pass_of_an_export_has_an_invariant_position() {
    for name in ["outline.effect", "glow.fx", "two.wfx"] {
        for pass in ["", "--pass 1"] {
            let path = root().join("tests/data/snapshots").join(name);
            let export = |form| folder().run(0, &format!("translate '{}' {pass} --to {form}", path.display()));
            let (msl, hlsl) = (export("msl"), export("hlsl"));
            let stages = msl.matches("\nvertex ").count();
            assert_eq!(stages, if pass.is_empty() { 2 } else { 1 }, "{name}");
            assert_eq!(msl.matches("[[position, invariant]]").count(), stages, "{name}");
            let outputs = hlsl.split("struct VertexOutput_vs").skip(1).map(|rest| rest.split('}').next().unwrap());
            assert_eq!(outputs.filter(|members| members.contains("precise float4")).count(), stages, "{name}");
        }
    }
}
