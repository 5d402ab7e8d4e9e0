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
fn a_fault_beside_undefined_arithmetic_never_agrees() {
    let folder = folder();
    let source = fragment("", "color = vec4(v_uv * 0.75, min(1.0 / floor(v_uv.x * 0.1), 0.5), 1.0);");
    folder.write("a.frag", &source);
    folder.write("b.frag", source.replace("0.75", "0.25"));
    assert_eq!(verified(&folder, 1, "a.frag --against b.frag")["status"], "differs");
    assert_eq!(worst("a.frag", &source, |wgsl| wgsl.replace("0.75", "0.25")), Status::Inconclusive);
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

/// The translation is made wrong by making it of another text of the same file.
#[test]
fn with_no_port_the_first_variable_that_opengl_has_otherwise_is_named() {
    let old = "precision highp float;\nvarying vec2 v_uv;\nfloat bend(float p) {\nfloat q = p * 0.25, r = 0.125;\n\
        return q + r;\n}\nvoid main() {\nvec3 sum = vec3(v_uv, 0.5);\nfloat p = 2.0;\np = bend(p);\n\
        for (int i = 0; i < 3; i++)\nif (i < 2) sum.z += p;\nelse sum.xz *= 0.75;\ngl_FragColor = vec4(sum * p, 1.0);\n}";
    let new = old.replace("varying", "out vec4 color; in").replace("gl_FragColor", "color");
    let folder = folder();
    for (source, lines) in [(old.to_owned(), 0), (format!("#version 300 es\n{new}"), 1)] {
        for (right, wrong, name, line, values) in
            [("0.25", "0.75", "q", 4, [0.5, 1.5]), ("0.75", "0.50", "sum", 13, [1.75 * 0.75, 1.75 * 0.5])]
        {
            let files = [Files::default(), Files::default()];
            let [subject, spoilt] = [(0, source.clone()), (1, source.replace(right, wrong))].map(|(side, text)| {
                let input = slicelight::formats::read(&files[side], &folder.write("a.frag", text)).unwrap();
                let subject = Subject::new(&files[side], vec![input], Setup::default());
                subject.load(&[], &mut Report::default()).unwrap();
                subject
            });
            let found = with_renderer(|renderer| {
                let mut verifier = Verifier::new(&files[0], renderer).unwrap();
                let mut pair =
                    verifier.pair(&subject, Some(&spoilt), Trial::new(0, 0), &mut Report::default()).unwrap();
                pair.has_port = false;
                let outcome = verifier.judge(&pair).unwrap();
                let (output, worst) = (&outcome.original.outputs[0].name, outcome.tally().worst.unwrap());
                verifier.first_difference((&pair, false), output, worst).unwrap().unwrap()
            });
            let site = &found.step.site;
            assert_eq!((&*site.name, site.line.as_ref().unwrap().number), (name, Some(line + lines)));
            assert_eq!([found.original, found.step.value].map(|value| *value.numbers.last().unwrap()), values);
        }
    }
}
