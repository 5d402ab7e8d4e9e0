//! `slicelight test`: references, reports, and the project's own pictures.

#[cfg(target_os = "linux")]
mod drivers;

use std::process::Command;

use quick_xml::events::Event;

use crate::support::*;

const MARKUP: &str = "<img src=x onerror=\"document.title='owned'\">&amp;</script>\u{1}";

fn flat(color: &str) -> String {
    format!("uniform float u_time;\nvoid main() {{ gl_FragColor = vec4({color}, 1.0); }}")
}

/// Two scenes with three shots between them, and no references.
fn project() -> Folder {
    let folder = folder();
    folder.write("s/a.frag", flat("u_time, 0.4, 0.6"));
    folder.write("s/a.toml", "files = ['a.frag']\nsize = '32x16'\n[shots.early]\ntime = 0.2\n[shots.late]\ntime = 0.8");
    folder.write("s/deep/b.frag", flat("0.0, 1.0, 0.0"));
    folder.write("s/deep/b.toml", "\u{FEFF}files = ['B.FRAG']\r\nsize = '32x16'\r\n");
    folder
}

/// Each test case's class, name and outcome, as an XML parser reads them.
fn junit_cases(xml: &str) -> Vec<String> {
    let (mut reader, mut cases) = (quick_xml::Reader::from_str(xml), Vec::<String>::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Eof => return cases,
            Event::Start(tag) if tag.name().as_ref() == b"testcase" => {
                let text = |key| {
                    let raw = tag.try_get_attribute(key).unwrap().unwrap().value;
                    quick_xml::escape::unescape(str::from_utf8(&raw).unwrap()).unwrap().into_owned()
                };
                cases.push(format!("{} {}", text("classname"), text("name")));
            }
            Event::Start(tag) if matches!(tag.name().as_ref(), b"failure" | b"error") => {
                *cases.last_mut().unwrap() += &format!(" {}", String::from_utf8_lossy(tag.name().as_ref()));
            }
            _ => {}
        }
    }
}

#[test]
fn the_project_s_own_scenes_match_their_references() {
    let output = Command::new(env!("CARGO_BIN_EXE_slicelight"))
        .args(["test", "tests/scenes", "--report", concat!(env!("CARGO_TARGET_TMPDIR"), "/report")])
        .current_dir(root())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
}

#[test]
fn a_missing_reference_fails_and_update_writes_only_what_changed() {
    let folder = project();
    folder.write("s/Cargo.toml", "[package]\nname = 'other'");
    assert_has(&folder.run(1, "test s"), &["references/a/early.png is missing", "0 of 3", "Cargo.toml is no scene"]);
    assert!(!folder.path("s/references").exists());
    assert_has(&folder.run(0, "test s --update"), &["3 of them updated"]);
    assert_eq!(middle(&folder.image("s/references/a/late.png")), [204.0, 102.0, 153.0]);
    assert_has(&folder.run(0, "test s s/a.toml"), &["3 of 3"]);
    folder.run(0, "capture --redo s/references/a/late.png -o s/again.png");
    assert!(folder.read("s/again.png") == folder.read("s/references/a/late.png"));

    let untouched = folder.read("s/references/a/late.png");
    folder.write("s/a.frag", flat("u_time, 0.404, 0.6"));
    folder.write("s/deep/b.frag", flat("0.0, 0.988, 0.0"));
    assert_has(&folder.run(1, "test s --junit out/j.xml"), &["failed: s/deep/b.toml: default: global error 2.000"]);
    assert_eq!(
        junit_cases(&folder.text("out/j.xml")),
        ["s/a.toml early", "s/a.toml late", "s/deep/b.toml default failure"]
    );
    assert_has(&folder.run(0, "test s --update"), &["1 of them updated"]);
    assert_eq!(middle(&folder.image("s/deep/references/b/default.png")), [0.0, 252.0, 0.0]);
    assert!(folder.read("s/references/a/late.png") == untouched);

    folder.write("s/a.toml", "flies = ['a.frag']");
    assert_has(&folder.run(1, "test s"), &["a.toml", "flies"]);
}

#[test]
fn a_failed_render_fails_the_run_and_keeps_its_reference() {
    let folder = project();
    folder.run(0, "test s --update");
    let golden = folder.read("s/deep/references/b/default.png");
    folder.write("s/deep/wall.obj", format!("mtllib absent.mtl\n{}", wall(1.0)));
    for (file, text, said) in [
        ("b.frag", flat("nonsense"), "b.frag:2:"),
        ("b.toml", "files = ['wall.obj']".into(), "absent.mtl"),
        ("b.toml", "size = '32x16'\nsamples = 3".into(), "b.toml:2:1"),
        ("b.toml", "size = '32x16'\ntolerance = { local = -1 }".into(), "b.toml:2:"),
        ("b.toml", "files = [".into(), "b.toml:1:"),
    ] {
        folder.write(&format!("s/deep/{file}"), text);
        // Where the disk ignores letter case, a file is named as the scene file spells it.
        assert_has(&folder.run(1, "test s --update --junit j.xml").to_lowercase(), &[said, "2 of 3"]);
        assert_eq!(junit_cases(&folder.text("j.xml"))[2], "s/deep/b.toml default error");
        assert!(folder.read("s/deep/references/b/default.png") == golden);
    }
    folder.write("empty/notes.txt", "");
    for bad in ["absent", "empty", "s/a.frag", "s --adapter none-such", "--junit s/a.toml s/deep/b.toml"] {
        folder.run(2, &format!("test {bad}"));
    }
}

#[test]
fn a_shot_s_tolerance_overrides_its_file_s_and_a_flag_overrides_both() {
    let folder = project();
    folder.run(0, "test s --update");
    folder.write("s/a.frag", flat("u_time, 0.42, 0.6"));
    let limits = "tolerance = { global = 9, local = 2 }\n[shots.early]\ntolerance.local = 9";
    folder.write("s/a.toml", folder.text("s/a.toml").replace("[shots.early]", limits));
    let shots = &folder.json("test s/a.toml --json")["shots"];
    assert_eq!((&shots[0]["status"], &shots[0]["largest"]["error"]), (&"passed".into(), &5.into()));
    assert_eq!(shots[1]["faults"], serde_json::json!(["local error 4.00 at 0,0 is over 2"]));
    folder.run(0, "test s/a.toml --tolerance local=4");
    assert_has(&folder.run(1, "test s/a.toml --tolerance local=3"), &["0 of 2"]);

    // A tolerance alone leaves a shot of the stage as it is.
    folder.write("c.toml", "size = '256x144'\nsamples = 1\n[shots.tunnel]\ntolerance.local = 4");
    folder.run(0, "test c.toml --update");
    assert!(folder.image("references/c/tunnel.png") == folder.draw("--shot tunnel"));
}

#[test]
fn shards_of_a_run_share_out_its_shots() {
    let (whole, parts) = (project(), project());
    whole.run(0, "test s --update --junit j.xml");
    let cases = (1..=4).flat_map(|shard| {
        parts.run(0, &format!("test s --update --shard {shard}/4 --junit j.xml"));
        junit_cases(&parts.text("j.xml"))
    });
    assert_eq!(cases.collect::<Vec<_>>(), junit_cases(&whole.text("j.xml")));
    for name in ["s/references/a/early.png", "s/references/a/late.png", "s/deep/references/b/default.png"] {
        assert!(whole.read(name) == parts.read(name), "{name}");
    }
}

#[test]
fn a_shot_s_name_stays_a_name() {
    let folder = folder();
    folder.write(
        "s/a.toml",
        format!("stage = 'quad'\nsize = '8x8'\n[shots.'../../up']\n[shots.{}]", toml::Value::from(MARKUP)),
    );
    folder.run(0, "test s --update --junit j.xml");
    assert_eq!(junit_cases(&folder.text("j.xml"))[1], format!("s/a.toml {}", MARKUP.replace('\u{1}', "\u{FFFD}")));
    assert!(folder.path("s/references/a/%2E.%2F..%2Fup.png").exists());
    folder.write("s/a.toml", "stage = 'quad'\nsize = '8x8'\n[shots.Aux]\n[shots.'com1.b']\n[shots.console]");
    folder.run(0, "test s --update");
    assert!(
        ["%41ux", "%63om1.b", "console"].iter().all(|name| folder.path(&format!("s/references/a/{name}.png")).exists())
    );
    folder.write("s/a.toml", "stage = 'quad'\nsize = '8x8'\n[shots.one]\n[shots.ONE]");
    assert_has(&folder.run(1, "test s --update"), &["share its reference"]);
}

/// Opens the report in a frame, moves its slider, and writes down what the browser then shows.
#[cfg(target_os = "linux")]
const DRIVER: &str = r#"<iframe src="alone.html" width="900" height="900" onload="
    const page = this.contentDocument, slider = page.querySelector('input'), picture = slider.parentNode.firstChild;
    const box = picture.getBoundingClientRect();
    const shown = () => page.elementFromPoint(box.left + 0.3 * box.width, box.top + 5).alt;
    const before = shown();
    slider.value = 10;
    slider.dispatchEvent(new Event('input', { bubbles: true }));
    document.body.textContent = 'SEEN' + encodeURIComponent(JSON.stringify({
        title: page.title, wipe: [before, shown()], widths: [...page.images].map(image => image.naturalWidth),
        headings: [...page.querySelectorAll('h2')].map(heading => heading.textContent),
    })) + 'SEEN';
"></iframe>"#;

#[cfg(target_os = "linux")]
#[test]
fn the_report_works_alone_in_a_browser_with_failures_first() {
    let folder = project();
    let name = "z<b onmouseover='x'>&lt;\"";
    folder.write(
        &format!("s/{name}.toml"),
        format!("files = ['deep/b.frag']\nsize = '20x10'\n[shots.{}]", toml::Value::from(MARKUP)),
    );
    std::fs::remove_file(folder.path("s/deep/b.toml")).unwrap();
    folder.run(0, "test s --update");
    folder.write("s/deep/b.frag", flat("1.0, 0.0, 1.0"));
    folder.run(1, "test s --report report");
    folder.write("alone.html", folder.read("report/index.html"));
    std::fs::remove_dir_all(folder.path("s")).unwrap();
    std::fs::remove_file(folder.path("report/index.html")).unwrap();
    std::fs::remove_dir(folder.path("report")).unwrap();

    let flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --disable-component-update \
                 --disable-dev-shm-usage --no-first-run --allow-file-access-from-files --dump-dom";
    let output = ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(|browser| {
        let profile = format!("--user-data-dir={}", folder.path("profile").display());
        Command::new(browser)
            .args(flags.split_whitespace())
            .arg(profile)
            .arg(folder.write("driver.html", DRIVER))
            .output()
            .ok()
    });
    let output = output.expect("Chromium is needed");
    let dom = String::from_utf8_lossy(&output.stdout);
    let seen = dom.split("SEEN").nth(1).unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    let seen: serde_json::Value =
        serde_json::from_str(&percent_encoding::percent_decode_str(seen).decode_utf8_lossy()).expect(&dom);
    let failure = format!("failed s/{name}.toml: {}", MARKUP.replace('\u{1}', "\u{FFFD}"));
    assert_eq!(
        seen,
        serde_json::json!({
            "title": "Slicelight: 2 of 3 shots pass", "wipe": ["reference", "rendered"], "widths": [20, 20, 20, 32, 32],
            "headings": [failure, "passed s/a.toml: early", "passed s/a.toml: late"],
        })
    );
}
