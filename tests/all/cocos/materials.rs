//! What a material gives each pass.

use super::*;

/// Red is the texture's, green a value, and blue a switch's. All passes add.
fn project(passes: [&str; 2], material: &str) -> Folder {
    let common = "depthStencilState: { depthTest: false }
      blendState: { targets: [{ blend: true, blendSrc: one, blendDst: one }] }";
    let [first, second] = passes;
    let yaml =
        format!("{common}\n      {first}\n    - vert: vs:vert\n      frag: fs:frag\n      {common}\n      {second}");
    let fragment = "uniform sampler2D image; uniform Values { float level; };
vec4 frag () {
  vec4 color = vec4(texture(image, vec2(1.25, 0.5)).r, level, 0.0, 1.0);
  #if USE_BLUE
  color.b = 0.2;
  #endif
  return color;
}";
    let folder = folder();
    folder.write("a.effect", effect(&yaml, "", fragment));
    folder.write("a.effect.meta", r#"{"uuid": "e"}"#);
    for (name, wrap) in [("repeats", "repeat"), ("clamps", "clamp-to-edge")] {
        let image = image::RgbaImage::from_fn(2, 1, |x, _| [[20, 100][x as usize], 0, 0, 255].into());
        folder.write(&format!("{name}.png"), png(&image));
        let meta = serde_json::json!({"uuid": name, "subMetas": {"6c48a": {"userData": {"wrapModeS": wrap}}}});
        folder.write(&format!("{name}.png.meta"), meta.to_string());
    }
    folder.write("a.mtl", format!(r#"{{"__type__": "cc.Material", "_effectAsset": {{"__uuid__": "e"}}, {material}}}"#));
    folder
}

const PROPERTIES: &str = "properties: { level: { value: 0 }, image: { value: black, sampler: { addressU: clamp } } }";

const DIFFERENT: &str = r#""_defines": [{"USE_BLUE": true}], "_props": [
    {"level": 0.2, "image": {"__uuid__": "repeats@6c48a"}}, {"level": 0.4, "image": {"__uuid__": "clamps@6c48a"}}]"#;

fn drawn(folder: &Folder, flags: &str) -> [f32; 3] {
    middle(&folder.draw(&format!("@a.mtl --stage quad --size 8x8 --background 0,0,0 {flags}")))
}

#[test]
fn each_pass_has_its_own_switches_values_images_and_samplers() {
    let folder = project([PROPERTIES; 2], DIFFERENT);
    folder.solid("t.png", [7, 0, 0, 255]);
    for (flags, expected) in [
        ("", [120.0, 153.0, 51.0]),
        ("-D USE_BLUE --texture image=@t.png", [14.0, 153.0, 102.0]),
        ("--set material.USE_BLUE=false --set material.level=0", [120.0, 102.0, 0.0]),
        ("--set material.pass1.USE_BLUE=true --texture pass1.image=@t.png", [27.0, 153.0, 102.0]),
    ] {
        assert_near(drawn(&folder, flags), expected, 1.0, flags);
    }
    let only_first = r#""_props": [{"level": 0.2, "image": {"__uuid__": "clamps@6c48a"}}]"#;
    assert_near(drawn(&project([PROPERTIES; 2], only_first), ""), [100.0, 51.0, 0.0], 1.0, "defaults in the second");
}

#[test]
fn property_index_lays_another_pass_s_entries_over_a_pass_s_own() {
    assert_near(drawn(&project([PROPERTIES, "propertyIndex: 0"], DIFFERENT), ""), [40.0, 102.0, 102.0], 1.0, "copied");
    let second = "propertyIndex: 0\n      properties: { level: { value: 0.4 }, image: { value: black } }";
    let own = r#""_defines": [{}, {"USE_BLUE": true}], "_props": [{}, {"image": {"__uuid__": "clamps@6c48a"}}]"#;
    assert_near(drawn(&project([PROPERTIES, second], own), ""), [100.0, 102.0, 51.0], 1.0, "its own");
}

#[test]
fn a_pass_s_switch_is_its_own_and_the_technique_s_number_may_be_a_string() {
    let switched = format!("switch: USE_MORE\n      {PROPERTIES}");
    for (defines, expected) in [(r#"[{"USE_MORE": true}]"#, 0.0), (r#"[{}, {"USE_MORE": true}]"#, 102.0)] {
        let material = format!(r#""_defines": {defines}, "_props": [{{}}, {{"level": 0.4}}]"#);
        assert_near(drawn(&project([PROPERTIES, &switched], &material), ""), [0.0, expected, 0.0], 1.0, defines);
    }
    let second = format!(
        "{PROPERTIES}\n  - passes:\n    - {{ vert: vs:vert, frag: fs:frag, properties: {{ level: {{ value: 0.6 }}, image: {{ value: black }} }} }}"
    );
    for index in ["1", r#""1""#] {
        let folder = project([PROPERTIES, &second], &format!(r#""_techIdx": {index}"#));
        assert_near(drawn(&folder, ""), [0.0, 153.0, 0.0], 1.0, index);
    }
}
