//! Every text format, as people's editors save it. Each variant must give what the clean files do.

use encoding_rs::{GBK, WINDOWS_1252};
use slicelight::params::Value;

use crate::support::*;

/// A project's files. `NOTE` is a comment's text, and a reference stands between `<<` and `>>`.
const FILES: [(&str, &str); 16] = [
    (
        "a.wfx",
        "// NOTE\nEffect(A, 0) {\n  Shader() {\n    Pass(Opaque, 1) {\n      // NOTE\n      VertexShader(Color_T1);\n      PixelShader(Combiners_Opaque);\n    }\n  }\n}\n",
    ),
    (
        "a.effect",
        "CCEffect %{\n  # NOTE\n  techniques:\n  - passes:\n    - vert: vs:vert\n      frag: fs:frag\n      properties:\n        map: { value: white }\n}%\nCCProgram vs %{\n  in vec3 a_position;\n  vec4 vert () { return vec4(a_position.xy, 0.5, 1.0); }\n}%\nCCProgram fs %{\n  // NOTE\n  #include \"<<./sub/part.chunk>>\"\n  // Cocos drops a comment before it joins lines. \\\n  uniform sampler2D map;\n  vec4 frag () { return texture(map, vec2(0.5)) * K; }\n}%\n",
    ),
    ("sub/part.chunk", "// NOTE\n#define K \\\n  vec4(0.5, 0.5, 0.5, 1.0)\n"),
    ("a.effect.meta", "{\n  \"uuid\": \"e1\"\n}\n"),
    ("sub/pic.png.meta", "{\n  \"uuid\": \"p1\"\n}\n"),
    (
        "c.mtl",
        "{\n  \"_effectAsset\": {\"__uuid__\": \"e1\"},\n  \"_props\": [{\"map\": {\"__uuid__\": \"p1@6c\"}}]\n}\n",
    ),
    (
        "a.frag",
        "// NOTE\n#include \"<<sub/part.chunk>>\"\nvoid main() { // NOTE\n  gl_FragColor = K;\n  // This goes on: \\\n  gl_FragColor = vec4(0.0);\n}\n",
    ),
    (
        "a.wgsl",
        "// NOTE\n@fragment fn main() -> @location(0) vec4f { // NOTE\n  return vec4f(0.2, 0.5, 0.1, 1.0);\n}\n",
    ),
    (
        "a.fx",
        "// NOTE\n#include \"<<sub/part.fxh>>\"\ntexture t < string UIName = \"NOTE\"; string ResourceName = \"<<sub/pic.png>>\"; >;\nsampler s = sampler_state { Texture = <t>; };\n// NOTE\nfloat4 ps(float2 uv : TEXCOORD0) : COLOR { return tex2D(s, uv) * K; }\ntechnique T { pass P { PixelShader = compile ps_2_0 ps(); } }\n",
    ),
    ("sub/part.fxh", "// NOTE\n#define K \\\n  0.5\n"),
    (
        "a.obj",
        "# From C:\\models\\\nmtllib <<sub/a.mtl>>\nv -1 -1 0 # NOTE\nv 1 -1 0\n# NOTE\nv 0 1 \\\n  0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n",
    ),
    ("sub/a.mtl", "# NOTE\nnewmtl m\n# NOTE\nKd 1 0.5 1\nmap_Kd <<../sub/pic.png>>\n"),
    (
        "a.gltf",
        r#"{
  "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
  "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
  "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}], "textures": [{"source": 0}],
  "images": [{"uri": "<<sub/pic.png>>"}], "buffers": [{"uri": "<<sub/tri.bin>>", "byteLength": 36}],
  "bufferViews": [{"buffer": 0, "byteLength": 36}],
  "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}]
}
"#,
    ),
    (
        "a.toml",
        "# NOTE\nversion = 1\nfiles = ['<<sub/../a.obj>>'] # NOTE\n[textures]\n  base = '<<sub/pic.png>>'\n[set]\nlight.ambient = [0.25, 0.75, 0.5] # NOTE\n",
    ),
    ("values.toml", "# NOTE\n[fog]\n  color = [0.2, 0.3, 0.4] # NOTE\n"),
    ("a.hlsl", include_str!("../data/hlsl/blend/2_else_chain.hlsl")),
];

const DRAWN: [&str; 9] = ["a.wfx", "a.effect", "c.mtl", "a.frag", "a.wgsl", "a.fx", "a.obj", "a.gltf", "a.toml"];

#[derive(Clone, Copy)]
struct Variant {
    note: &'static str,
    bytes: fn(&str) -> Vec<u8>,
    /// Changes a path on disk, and where it is referred to.
    name: fn(&str) -> String,
    reference: fn(&str) -> String,
}

const CLEAN: Variant =
    Variant { note: "note", bytes: |text| text.into(), name: str::to_owned, reference: str::to_owned };

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(order).collect()
}

fn variants() -> [(&'static str, Variant); 14] {
    let saved = |note, bytes| Variant { note, bytes, ..CLEAN };
    let foreign: fn(&str) -> String = |path| path.replace("sub", "贴图 é").replace("pic", "ü 图");
    [
        ("a byte-order mark", saved("注释", |text| format!("\u{FEFF}{text}").into())),
        ("UTF-16", saved("注释", |text| utf16(text, u16::to_le_bytes))),
        ("big-endian UTF-16", saved("注释", |text| utf16(text, u16::to_be_bytes))),
        ("CRLF", saved("note", |text| text.replace('\n', "\r\n").into())),
        ("CR", saved("note", |text| text.replace('\n', "\r").into())),
        ("no final newline", saved("note", |text| text.trim_end().into())),
        ("tabs", saved("note", |text| text.replace("  ", "\t").into())),
        // In GBK, the second bytes of 誠, 調 and 諁 are a backslash and the two braces.
        ("GBK that ends in a backslash", saved("注释誠", |text| GBK.encode(text).0.into())),
        ("GBK with braces", saved("調 諁% 注", |text| GBK.encode(text).0.into())),
        ("Windows-1252", saved("déjà… é", |text| WINDOWS_1252.encode(text).0.into())),
        ("upper-case extensions", Variant { name: with_capital_extension, ..CLEAN }),
        ("backslashes", Variant { reference: |path| path.replace('/', "\\"), ..CLEAN }),
        ("wrong case", Variant { reference: str::to_uppercase, ..CLEAN }),
        ("foreign paths", Variant { name: foreign, reference: foreign, ..CLEAN }),
    ]
}

fn with_capital_extension(path: &str) -> String {
    let (stem, extensions) = path.split_once('.').unwrap();
    format!("{stem}.{}", extensions.to_uppercase())
}

impl Variant {
    fn spell(self, name: &str, text: &str) -> Vec<u8> {
        let part = |part: &str| match part.split_once(">>") {
            Some((path, rest)) if name == "a.gltf" || name == "a.fx" && path.ends_with(".png") => {
                (self.reference)(path).replace('\\', "\\\\") + rest
            }
            Some((path, rest)) => (self.reference)(path) + rest,
            None => part.into(),
        };
        let text =
            if name == "a.hlsl" { text.replace(";\n", "; // NOTE\n") } else { text.split("<<").map(part).collect() };
        (self.bytes)(&text.replace("NOTE", self.note))
    }

    fn project(self) -> Folder {
        let folder = folder();
        FILES.iter().for_each(|(name, text)| _ = folder.write(&(self.name)(name), self.spell(name, text)));
        folder.solid(&(self.name)("sub/pic.png"), [200, 40, 90, 255]);
        let corners = [-1.0_f32, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0];
        folder.write(&(self.name)("sub/tri.bin"), corners.map(f32::to_le_bytes).concat());
        folder
    }
}

#[test]
fn every_variant_of_every_text_format_gives_what_the_clean_file_does() {
    assert_eq!(*GBK.encode("誠調諁").0, *b"\xD5\\\xD5{\xD5}");
    let results = |variant: Variant| {
        let folder = variant.project();
        let picture = |name| folder.draw(&format!("@{} --size 16x16 --strict", (variant.name)(name)));
        folder.run(0, &format!("edit $ps2 --from {} -o out.dat", (variant.name)("values.toml")));
        // Named without a folder, as in a shell that stands beside them.
        folder.run(0, &format!("check {}", DRAWN.map(variant.name).join(" ")));
        (DRAWN.map(picture), folder.read("out.dat"))
    };
    let (pictures, edited) = results(CLEAN);
    assert_near(middle(&pictures[2]), [100.0, 20.0, 45.0], 1.0, "the material's texture, halved");
    assert_near(middle(&pictures[3]), [127.5; 3], 1.0, "a continued comment hides the next line");
    for (what, variant) in variants() {
        let found = results(variant);
        DRAWN.iter().zip(found.0).zip(&pictures).for_each(|((name, a), b)| assert!(a == *b, "{name} with {what}"));
        assert!(found.1 == edited, "values.toml with {what}");
    }
}

#[test]
fn writing_back_changes_only_the_edit_whatever_the_variant() {
    let clean = CLEAN.project();
    clean.run(0, "fit a.hlsl -o out.hlsl");
    let fitted = clean.text("out.hlsl");
    assert_ne!(fitted, clean.text("a.hlsl"));
    for (what, variant) in variants() {
        let (folder, name) = (variant.project(), (variant.name)("a.toml"));
        let mut session =
            slicelight::document::Session::open(&Default::default(), folder.setup(&format!("@{name}")), None).unwrap();
        session.set("", "light.ambient", &Value::from([0.25, 0.125, 0.5])).unwrap();
        session.save(false).unwrap();
        assert!(folder.read(&name) == variant.spell("a.toml", &FILES[13].1.replace("0.75", "0.125")), "{what}");

        folder.run(0, &format!("fit {} -o out.hlsl", (variant.name)("a.hlsl")));
        let expected = (variant.bytes)(&fitted.replace("// note", &format!("// {}", variant.note)));
        let printed = String::from_utf8_lossy(&folder.read("out.hlsl")).into_owned();
        assert!(folder.read("out.hlsl") == expected, "{what}: {printed}");
    }
}

#[test]
fn what_is_ambiguous_gets_a_message_that_names_the_cause() {
    let effect = |value: &str| FILES[1].1.replace("white }", &format!("white }}\n        k: {{ value: {value} }}"));
    let effect =
        |value| CLEAN.spell("", &effect(value).replace("  uniform s", "  uniform U { vec2 k; };\n  uniform s"));
    let (comma, page) = ("decimal comma", "save it as UTF-8");
    let folder = CLEAN.project();
    folder.write("twins.mtl", b"newmtl \xBA\xEC\nnewmtl \xC0\xB6\n");
    for (name, bytes, cause) in [
        ("b.toml", &b"[set]\nfog.start = 0,5"[..], comma),
        ("b.toml", b"[set]\nfog.color = [0,5, 0,2, 0,1]", comma),
        ("b.toml", b"camera = [0,5, 0,2, 0,1]", comma),
        ("b.obj", b"v 0,5 1 1", comma),
        ("b.gltf", b"{\"scene\": 0,5}", comma),
        ("b.frag", b"void main() { float x = 0,5; }", comma),
        ("b.hlsl", b"float4 main() : COLOR { float x = 0,5; return x; }", comma),
        ("b.wfx", b"Effect(A) { FixedFunc() { Pass(1) { RenderStateF(MatSpecularExp, 0,5); } } }", comma),
        ("b.effect", &effect("[0,5, 1]"), comma),
        ("b.effect", &effect("0,5"), comma),
        ("b.toml", b"files = ['caf\xE9.obj']", page),
        ("b.frag", b"#include \"\xCC\xF9\xCD\xBC.glsl\"", page),
        ("b.obj", b"mtllib caf\xE9.mtl\nv 0 0 0\np 1", page),
        ("b.obj", b"mtllib twins.mtl", page),
        ("b.gltf", b"{\"extras\": \"\xD5\\\"\n}", page),
    ] {
        folder.write(name, bytes);
        let said = folder.command(&format!("check {name}")).output().unwrap().stderr;
        assert_has(&format!("{name}: {}", String::from_utf8_lossy(&said)), &[cause]);
    }
}

#[test]
fn a_folder_in_a_scene_file_is_found_in_any_letter_case() {
    let folder = CLEAN.project();
    folder.write("b.frag", "#include <part.chunk>\nvoid main() { gl_FragColor = K; }");
    folder.write("b.toml", "files = ['b.frag']\ninclude = ['.\\SUB']");
    assert_near(middle(&folder.draw("@b.toml")), [127.5; 3], 1.0, "the included colour");
}
