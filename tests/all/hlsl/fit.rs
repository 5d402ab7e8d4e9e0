//! `slicelight fit`.

use super::*;

const STORE: &str = "layers[n] = blended;";

fn store() -> String {
    std::fs::read_to_string(data("blend/1_dynamic_store.hlsl")).unwrap()
}

/// Fits `source`, and checks on the device that it draws as before for each layer. Returns what was printed.
fn fitted(folder: &Folder, source: &[u8]) -> String {
    folder.write("in.hlsl", source);
    let printed = folder.run(0, "fit in.hlsl -o out.hlsl");
    let file = &folder.json("check out.hlsl --json")["files"][0];
    assert_eq!(
        (&file["diagnostics"], &file["programs"][0]["budget"]["constants"]),
        (&serde_json::json!([]), &32.into()),
        "{printed}"
    );
    let grade = ["1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1"; 6].join(",");
    folder.solid("a.png", [255, 20, 90, 255]);
    folder.solid("b.png", [30, 250, 10, 255]);
    let flags = format!(
        "--size 8x8 --texture 0=@a.png --texture 2=@b.png --set Grade={grade} --set Weight=1,2,0,1,2,0,1,1,0,1,1,1,1,1,2,1 --set Tint=1,0.5,2,1"
    );
    let pictures = |name: &str| {
        (0..4).map(|layer| folder.draw(&format!("@{name} {flags} --set BlendLayer={layer}"))).collect::<Vec<_>>()
    };
    let (before, after) = (pictures("in.hlsl"), pictures("out.hlsl"));
    assert!(
        before.iter().zip(&after).all(|(before, after)| differing(before, after, 1).is_empty())
            && before[0] != before[2],
        "{printed}"
    );
    printed
}

#[test]
fn each_of_the_notes_shaders_is_brought_to_32_registers() {
    let folder = folder();
    for (name, steps) in [
        ("1_dynamic_store", &["flat ifs", "precise"][..]),
        ("2_else_chain", &["else", "precise"]),
        ("3_flat_ifs", &["precise"]),
        ("4_decrement", &["precise float"]),
    ] {
        assert_has(&fitted(&folder, &std::fs::read(data(&format!("blend/{name}.hlsl"))).unwrap()), steps);
    }
    let fits = std::fs::read(data("blend/5_decrement_precise.hlsl")).unwrap();
    assert_has(&fitted(&folder, &fits), &["fits as it is"]);
    assert_eq!(folder.read("out.hlsl"), fits);
}

#[test]
fn switches_reads_and_computed_stores_are_rewritten_too() {
    let folder = folder();
    for replacement in [
        "switch (BlendLayer) {\n case 0: layers[0] = blended; break;\n case 1: { layers[1] = blended; break; }\n case 2: layers[2] = blended; break;\n case 3: layers[3] = blended; break;\n }",
        "if (Lift.x < 9) layers[BlendLayer + 0].rgb += blended.bgr * layers[1].a;",
        "blended = layers[n] * Tint; layers[n] = blended;",
        "for (int i = 0; i < 4; i++) if (i == n) layers[i] = blended;",
        "if (3 == n) layers[3] = blended; if (2 == n) layers[2] = blended; if (1 == n) layers[1] = blended; if (0 == n) layers[0] = blended;",
        &(0..4).map(|at| format!("layers[{at}] = (n == {at}) ? blended : layers[{at}];")).collect::<String>(),
        &(0..4).map(|at| format!("if (0 == BlendLayer--) layers[{at}] = blended;")).collect::<String>(),
    ] {
        fitted(&folder, store().replace(STORE, replacement).as_bytes());
    }
}

#[test]
fn every_other_byte_stays_in_any_encoding() {
    let folder = folder();
    let text = store().replace('\n', "\r\n").replace("Rejected", "COMMENT");
    let (head, tail) = text.split_once(STORE).unwrap();
    let narrow = |comment: &'static [u8]| {
        move |text: &str| text.split("COMMENT").map(str::as_bytes).collect::<Vec<_>>().join(comment)
    };
    let wide =
        |text: &str| text.replace("COMMENT", "图层").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    type Encode<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let cases: [(&[u8], Encode); 3] =
        [(b"", &narrow(b"\xCD\xBC\xB2\xE3 \xE9")), (b"\xEF\xBB\xBF", &narrow("图层".as_bytes())), (b"\xFF\xFE", &wide)];
    for (mark, encode) in cases {
        folder.write("in.hlsl", [mark, &encode(&text)].concat());
        folder.run(0, "fit in.hlsl -o out.hlsl");
        let middle = "precise float nLeft = n;".to_owned()
            + &(0..4).map(|at| format!("\r\n    if (0 == nLeft--) layers[{at}] = blended;")).collect::<String>();
        assert_eq!(folder.read("out.hlsl"), [mark, &encode(&format!("{head}{middle}{tail}"))].concat());
    }
}

#[test]
fn literals_are_shared_unless_that_changes_the_picture() {
    let folder = folder();
    let source = |last: &str| {
        format!(
            "float4 k[31]; float4 main(float4 c : TEXCOORD) : COLOR {{\nreturn k[30] * c.x * 0.3333 + c.y * 0.71 + c.z * 0.13 + c.w * 0.57 + {last}; }}"
        )
    };
    folder.write("in.hlsl", source("c.x * 0.333"));
    assert_has(&folder.run(0, "fit in.hlsl -o out.hlsl"), &["the literal 0.333 becomes 0.3333"]);
    folder.write(
        "in.hlsl",
        source("exp2(c.x * 9) * 0.331").replace("0.57", "9").replace("c.x * 0.3333", "exp2(c.y * 9) * 0.3333"),
    );
    assert_has(
        &folder.run(1, "fit in.hlsl -o no.hlsl"),
        &["refused, because it changes COLOR0", "X5589", "nothing is written"],
    );
    assert!(!folder.path("no.hlsl").exists());
}

#[test]
fn a_change_to_the_uniforms_is_only_advised() {
    let folder = folder();
    let sum: String = (0..33).map(|at| format!("c = c * c + k[{at}];")).collect();
    folder.write("in.hlsl", format!("float k[33]; float4 main(float4 c : TEXCOORD) : COLOR {{ {sum} return c; }}"));
    assert_has(
        &folder.run(1, "fit in.hlsl -o out.hlsl"),
        &["X5200", "advice: pack k into float4s, which saves up to 24", "ps_3_0"],
    );
    assert!(!folder.path("out.hlsl").exists());
}

#[test]
fn a_chain_with_a_hidden_link_is_left_alone() {
    let folder = folder();
    let chain = std::fs::read_to_string(data("blend/2_else_chain.hlsl")).unwrap();
    folder.write(
        "in.hlsl",
        chain.replace(
            "    else if (2 == n)",
            "#ifdef X\n    else if (uv.x > 0.5) layers[1] = Tint;\n#endif\n    else if (2 == n)",
        ),
    );
    assert_has(&folder.run(1, "fit in.hlsl -o out.hlsl"), &["nothing is written"]);
}

#[test]
fn no_rewrite_is_tried_on_a_program_that_is_far_too_long() {
    let folder = folder();
    let lines: String = (100..140).map(|at| format!("c = sin(c.yzwx * 0.{at}) + 0.{at}1 * c;\n")).collect();
    folder.write("in.hlsl", format!("float4 main(float4 c : TEXCOORD) : COLOR {{\n{lines}return c; }}"));
    let printed = folder.run(1, "fit in.hlsl -o out.hlsl");
    assert_has(&printed, &["X5608", "nothing is written"]);
    assert!(!printed.contains("the literal 0") && !printed.contains("refused"), "{printed}");
}

#[test]
fn no_rewrite_is_tried_on_far_too_many_literals_or_on_those_of_dead_code() {
    let folder = folder();
    let lines = |name: &str| String::from_iter((100..200).map(|at| format!("{name} = {name} * c + 1.{at};\n")));
    let last = "k[30] * c.x * 0.2 + c.y * 0.71 + c.z * 0.13 + c.w * 0.57 + c.x * c.y * 7";
    for (registers, body, profile) in
        [(220, lines("c") + "return k[219] * c;", 3), (31, lines("d") + &format!("return {last};"), 2)]
    {
        let source =
            format!("float4 k[{registers}]; float4 main(float4 c : TEXCOORD) : COLOR {{ float4 d = c;\n{body} }}");
        folder.write("in.hlsl", source);
        let printed = folder.run(1, &format!("fit in.hlsl -T ps_{profile}_0 -o out.hlsl"));
        assert!(printed.contains("nothing is written") && !printed.contains("becomes"), "{printed}");
    }
}
