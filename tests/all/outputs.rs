//! No output replaces an input or a file of another kind, and no edit is lost.

use crate::support::*;

const GREEN: &str = "void main() { gl_FragColor = vec4(0.0, 1.0, 0.0, 1.0); }";
const TINT: &str = "float4 tint;\nfloat4 main() : COLOR { return tint; }\n";

fn sources() -> Folder {
    let folder = folder();
    folder.write("a.frag", GREEN);
    folder.write("a.hlsl", TINT);
    folder.write("a.toml", "files = ['a.frag']\nsize = '8x8'");
    folder.solid("a.png", [9; 4]);
    folder.write("a.dat", sample_bytes("ps2"));
    folder
}

fn assert_spares(folder: &Folder, line: &str, name: &str, reason: &str) {
    let before = folder.read(name);
    assert_has(&folder.run(2, line), &[reason]);
    assert!(folder.read(name) == before, "{line} replaced {name}");
}

/// A command, where `OUT` is its output, and a name for that.
const WRITERS: [(&str, &str); 22] = [
    ("translate a.frag -o OUT", "o.wgsl"),
    ("translate a.frag -o OUT", "o.txt"),
    ("translate a.frag -o OUT", "o.glsl"),
    ("translate a.hlsl -o OUT", "p.glsl"),
    ("translate a.frag -o OUT", "o.spv"),
    ("translate a.frag -o OUT", "o.metal"),
    ("translate a.frag -o OUT", "o.hlsl"),
    ("translate a.frag -o OUT", "o.json"),
    ("translate a.hlsl -o OUT", "o.html"),
    ("fxc a.hlsl /Zi /Fc OUT", "o.cod"),
    ("fxc a.hlsl /Fo OUT", "o.bin"),
    ("fit a.hlsl -o OUT", "o.ps"),
    ("edit a.dat --set fog.distance=900 -o OUT", "o.dat"),
    ("new --format xbox --force -o OUT", "new"),
    ("new --format scene --force -o OUT", "o.toml"),
    ("new --format effect --force -o OUT", "o.effect"),
    ("new --format wfx --force -o OUT", "o.wfx"),
    ("compare a.png a.png -o OUT", "heat.png"),
    ("capture a.toml -o OUT", "o.png"),
    ("capture a.toml --frames 2 -o OUT", "o.gif"),
    ("test a.toml --update --junit OUT", "o.junit"),
    ("test a.toml --update --report .", "index.html"),
];

#[test]
fn every_command_replaces_its_own_output_but_no_file_of_another_kind() {
    let folder = sources();
    let others: [&[u8]; 6] = [
        b"bnd2\x02\0\0\0\x01\0\0\0",
        b"<!doctype html>\n<h1>Mine</h1>",
        b"// Mine\nvarying vec2 uv;\nvoid main() { gl_FragColor = vec4(uv, 0.0, 1.0); }",
        b"{\"name\": \"mine\"}",
        b"[package]\nname = 'mine'",
        b"Remember to pass the tint as a float4; it saves a register.",
    ];
    for (line, name) in WRITERS {
        let line = line.replace("OUT", name);
        for other in others {
            folder.write(name, other);
            assert_spares(&folder, &line, name, "does not replace it");
        }
        folder.write(name, "");
        folder.run(0, &line);
        assert!(!folder.read(name).is_empty(), "{line}");
        folder.run(0, &line);
    }
    assert_spares(&folder, "fit a.hlsl -o a.dat", "a.dat", "this is an ENVIRO.DAT");
    assert_spares(&folder, "translate a.frag -o a.hlsl", "a.hlsl", "this is HLSL source");
    assert_spares(&folder, "fxc a.hlsl /Fo o.bin /Fc o.bin", "o.bin", "o.bin");
    assert_has(&folder.run(2, "fxc a.hlsl /Fo both /Fc both"), &["two outputs"]);
}

#[test]
fn no_output_replaces_an_input_by_any_name() {
    let folder = sources();
    // By its content alone, each could be the output.
    folder.write("part.hlsl", TINT);
    folder.write("whole.hlsl", "#include \"PART.hlsl\"");
    folder.write("wave.asm", "// Empty so far");
    folder.write("wave.hlsl", format!("#include \"wave.asm\"\n{TINT}"));
    folder.write("b.dat", sample_bytes("ps2"));
    folder.write("all/a.frag", GREEN);
    folder.write("all/z.frag", format!("#include \"../out/a.frag.wgsl\"\n{GREEN}"));
    folder.write("out/a.frag.wgsl", "// Included");
    for (line, name) in [
        ("fit whole.hlsl -o part.hlsl", "part.hlsl"),
        ("fit whole.hlsl -o missing/../part.hlsl", "part.hlsl"),
        ("fxc wave.hlsl /Fc wave.asm", "wave.asm"),
        ("translate wave.hlsl -o @wave.asm", "wave.asm"),
        ("translate all -o out", "out/a.frag.wgsl"),
        ("edit a.dat --from b.dat --set fog.distance=900 -o b.dat", "b.dat"),
        ("export a.png -o .", "a.png"),
        ("capture a.png --size 8x8 -o a.png", "a.png"),
    ] {
        assert_spares(&folder, line, name, "one of the inputs");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("part.hlsl", folder.path("soft.hlsl")).unwrap();
        std::fs::hard_link(folder.path("part.hlsl"), folder.path("hard.hlsl")).unwrap();
        assert_spares(&folder, "fit whole.hlsl -o soft.hlsl", "part.hlsl", "one of the inputs");
        assert_spares(&folder, "fit whole.hlsl -o hard.hlsl", "hard.hlsl", "one of the inputs");
    }
}

#[test]
fn fit_in_place_keeps_the_original_which_nothing_replaces() {
    let folder = folder();
    let source = std::fs::read_to_string(root().join("tests/data/hlsl/blend/3_flat_ifs.hlsl")).unwrap();
    folder.write("a.hlsl", &source);
    assert_has(&folder.run(0, "fit a.hlsl -o ./a.hlsl"), &["the original is kept as"]);
    assert_eq!(folder.text("a.hlsl.orig"), source);
    folder.run(0, "check a.hlsl");
    assert_spares(&folder, "fit a.hlsl -o a.hlsl.orig", "a.hlsl.orig", "never overwritten");
}

#[test]
fn edits_that_run_at_once_all_land() {
    let folder = folder();
    let sets = [("fog.strength", 0.5), ("fog.distance", 977.0), ("light.brightness", 0.75)];
    for _ in 0..25 {
        folder.write("a.dat", sample_bytes("ps2"));
        let start = |(name, value)| {
            let mut command = folder.command(&format!("edit a.dat --set {name}={value}"));
            command.stderr(std::process::Stdio::null()).spawn().unwrap()
        };
        assert!(sets.map(start).iter_mut().all(|run| run.wait().unwrap().success()));
        let values = read_enviro(&folder.read("a.dat")).unwrap().values();
        assert_eq!(sets.map(|(name, _)| (name, values[name].component(0))), sets);
    }
    assert_eq!(folder.names(), ["a.dat", "a.dat.orig"]);
    assert!(folder.read("a.dat.orig") == sample_bytes("ps2"));
}

#[cfg(unix)]
#[test]
fn copies_of_a_private_file_are_private() {
    use std::os::unix::fs::PermissionsExt;
    let folder = sources();
    folder.write("out/values.toml", "[fog]\nend = 1");
    for name in ["a.dat", "out/values.toml"] {
        std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(0o600)).unwrap();
    }
    folder.run(0, "edit a.dat --set fog.distance=900");
    folder.run(0, "export a.dat -o out");
    for name in ["a.dat", "a.dat.orig", "out/values.toml", "out/values.toml.1.bak"] {
        assert_eq!(folder.path(name).metadata().unwrap().permissions().mode() & 0o777, 0o600, "{name}");
    }
}

#[test]
fn only_the_program_s_own_state_is_written_outside_the_rule() {
    let writes = |path: &std::path::PathBuf| {
        let text = std::fs::read_to_string(path).unwrap();
        let code = text.split("#[cfg(test)]").next().unwrap();
        let calls = [
            "write_atomic(",
            "Staged::new(",
            "fs::write(",
            "fs::rename(",
            "fs::copy(",
            "remove_file(",
            "File::create(",
        ];
        !path.starts_with(root().join("src/files")) && calls.iter().any(|call| code.contains(call))
    };
    let writers: Vec<_> = files_below(&root().join("src"), "rs").into_iter().filter(writes).collect();
    // A film is written into its staged file.
    let known = [
        "capture/film.rs",
        "cli/engine.rs",
        "document/recovery.rs",
        "editor/recent.rs",
        "editor/settings.rs",
        "editor/start.rs",
        "formats/cocos/project.rs",
        "formats/panorama/cache.rs",
    ];
    assert_eq!(writers, known.map(|name| root().join("src").join(name)));
}

#[test]
fn a_translation_that_was_edited_is_kept_and_one_that_was_not_is_replaced() {
    let folder = sources();
    folder.run(0, "translate a.frag -o port.wgsl");
    folder.write("port.wgsl", format!("\u{feff}{}", folder.text("port.wgsl").replace('\n', "\r\n")));
    assert_eq!(folder.run(0, "translate a.hlsl -o port.wgsl"), "");
    assert!(!folder.path("port.wgsl.1.bak").exists());

    let untouched = folder.text("port.wgsl");
    for (number, edited) in (1..).zip([untouched.replace("tint", "color"), format!("{untouched}fn more() {{}}\n")]) {
        folder.write("port.wgsl", &edited);
        assert_has(&folder.run(0, "translate a.hlsl -o port.wgsl"), &[&format!("port.wgsl.{number}.bak")]);
        assert_eq!(
            (folder.text(&format!("port.wgsl.{number}.bak")), folder.text("port.wgsl")),
            (edited, untouched.clone())
        );
    }
}
