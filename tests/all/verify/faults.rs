//! Translations that are wrong on purpose are caught.

use std::sync::Arc;

use slicelight::diag::Report;
use slicelight::files::Files;
use slicelight::options::Setup;
use slicelight::verify::{Status, Subject, Trial, Verifier};

use super::*;

/// The worst of eight trials, with `spoil` applied to the WGSL of both stages.
fn worst(name: &str, source: &str, spoil: impl Fn(&str) -> String) -> Status {
    let (folder, files) = (folder(), Files::default());
    let input = slicelight::formats::read(&files, &folder.write(name, source)).unwrap();
    let subject = Subject::new(&files, vec![input], Setup::default());
    with_renderer(|renderer| {
        let mut verifier = Verifier::new(&files, renderer).unwrap();
        let trial = |number| {
            let mut pair = verifier.pair(&subject, None, Trial::new(0, number), &mut Report::default()).unwrap();
            let program = Arc::make_mut(&mut pair.translation.material_mut().passes[0].program);
            for entry in [&mut program.vertex, &mut program.fragment] {
                *entry = slicelight::shader::wgsl::entry_point(&spoil(&entry.wgsl), &entry.name).unwrap();
            }
            verifier.judge(&pair).unwrap().status()
        };
        (0..8).map(trial).max().unwrap()
    })
}

#[track_caller]
fn assert_caught(name: &str, source: &str, spoil: impl Fn(&str) -> String) {
    assert_eq!(worst(name, source, str::to_owned), Status::Agrees);
    assert_eq!(worst(name, source, spoil), Status::Differs);
}

/// Transposes a member of a block wherever it is read.
fn transposed(wgsl: &str, member: &str) -> String {
    let words = wgsl.split_inclusive(|c: char| !c.is_alphanumeric() && !"_.".contains(c));
    let spoil = |word: &str| match word.split_at(word.len() - 1) {
        (load, end) if load.ends_with(member) => format!("transpose({load}){end}"),
        _ => word.into(),
    };
    words.map(spoil).collect()
}

#[test]
fn a_translation_without_the_short_circuit_rewrite_is_caught() {
    let source = "#version 450\nlayout(location = 0) in vec2 v_uv;\nlayout(location = 0) out vec4 color;\nfloat calls = 0.0;\n\
        bool touch() { calls += 0.5; return true; }\n\
        void main() { bool both = v_uv.x > 0.5 && touch(); color = vec4(calls, both ? 1.0 : 0.0, 0.0, 1.0); }";
    // naga alone runs the right side whatever the left is.
    let module = naga::front::glsl::Frontend::default().parse(&naga::ShaderStage::Fragment.into(), source).unwrap();
    let info = naga::valid::Validator::new(Default::default(), Default::default()).validate(&module).unwrap();
    let plain = naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty()).unwrap();
    assert_caught("a.frag", source, |wgsl| {
        if wgsl.contains("@fragment") { plain.replace("fn main(", "fn fs_main(") } else { wgsl.into() }
    });
}

#[test]
fn a_remainder_in_place_of_mod_is_caught_though_only_a_negative_uniform_shows_it() {
    let source = fragment("uniform float offset;", "color = vec4(mod(v_uv.x + offset, 0.7));");
    // `mod` is `x - y * floor(x / y)`, and `%` truncates instead.
    assert_caught("a.frag", &source, |wgsl| wgsl.replace("floor(", "trunc("));
}

#[test]
fn a_transposed_matrix_is_caught_though_it_starts_at_zero() {
    let source = fragment("uniform mat3 turn;", "color = vec4(turn * vec3(v_uv, 0.5), 1.0);");
    assert_caught("a.frag", &source, |wgsl| transposed(wgsl, ".turn"));
}

#[test]
fn a_transposed_world_matrix_is_caught_in_an_effect() {
    let source = effect("", "vec4 frag() { return vec4(v_uv, 0.0, 1.0); }");
    assert_caught("a.effect", &source, |wgsl| transposed(wgsl, ".cc_matWorld"));
}

#[test]
fn a_wrong_mip_level_is_caught() {
    let source = fragment("uniform sampler2D image;", "color = textureLod(image, v_uv, 3.0);");
    assert_caught("a.frag", &source, |wgsl| wgsl.replace(", 3.0)", ", 0.0)"));
}

#[test]
fn a_wrong_translation_of_hlsl_is_caught() {
    let source = "float4 main(float2 uv : TEXCOORD0) : COLOR { return floor((uv.xyxy - 0.5) * 4) / 4 + 0.5; }";
    assert_caught("a.hlsl", source, |wgsl| wgsl.replace("floor(", "trunc("));
}
