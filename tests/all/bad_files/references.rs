//! What a file names is never on another machine, and is never waited for.

use std::path::Path;

use slicelight::files::Files;

use super::*;

/// Only names are worked out here. None of them is opened.
#[test]
fn a_network_path_counts_from_the_folder_of_the_file_that_names_it() {
    let folder = Path::new("models");
    for (reference, meant) in [
        (r"\\host\share\a.png", "host/share/a.png"),
        ("//host/share/a.png", "host/share/a.png"),
        (r"/\host/share/a.png", "host/share/a.png"),
        (r"\\\host\share\a.png", "host/share/a.png"),
        (r"\\?\UNC\host\share\a.png", "?/UNC/host/share/a.png"),
        (r"\??\UNC\host\share\a.png", "??/UNC/host/share/a.png"),
        (r"\\.\pipe\a", "pipe/a"),
        ("https://host/a.png", "https:/host/a.png"),
        ("file://host/share/a.png", "file:/host/share/a.png"),
    ] {
        assert_eq!(slicelight::files::referred(folder, reference), folder.join(meant), "{reference}");
    }
    for disk in [r"\\C:\a.png", r"\\?\C:\a.png", r"\\?\C:\..\UNC\host\a.png"] {
        assert!(!slicelight::files::referred(folder, disk).to_string_lossy().starts_with(['/', '\\']), "{disk}");
    }
}

#[test]
fn every_kind_of_reference_follows_that_rule() {
    let folder = folder();
    // Were it taken as it stands, each would still be on this machine: at the root of its disk, or among its devices.
    let start = if cfg!(windows) { r"\\.\slicelight" } else { "//slicelight" };
    folder.write("slicelight/a.h", "#define ONE 1.0");
    folder.write("slicelight/a.mtl", format!("newmtl a\nmap_Kd {start}/a.png"));
    folder.write("slicelight/a.bin", [0; 36]);
    folder.solid("slicelight/a.png", [9; 4]);
    let include = format!("#include \"{start}/a.h\"");
    for (name, text) in [
        ("a.frag", shader("a.frag", &include, "x = ONE")),
        ("a.hlsl", shader("a.hlsl", &include, "x = ONE")),
        ("a.obj", format!("mtllib {start}/a.mtl\nusemtl a\n{}", wall(1.0))),
        ("a.gltf", gltf(serde_json::json!({"buffers": [{"byteLength": 36, "uri": format!("{start}/a.bin")}]}))),
        ("a.toml", format!("files = ['{start}/a.png']")),
    ] {
        folder.write(name, text);
        let files = Files::recording(&Default::default());
        let setup = folder.setup(&format!("@{name} --strict"));
        slicelight::document::Document::open(&files, setup, &mut Default::default()).unwrap();
        let read = files.into_log();
        assert!(read.len() > 1 && read.keys().all(|path| path.starts_with(folder.path(""))), "{name}: {read:?}");
    }
    folder.write("a.toml", format!("files = ['{start}/b.png']"));
    assert_has(&folder.error("@a.toml"), &["a.toml:1:11", "is a network path"]);
}

#[cfg(unix)]
#[test]
fn a_pipe_or_a_device_is_refused() {
    let folder = folder();
    assert!(std::process::Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    for target in ["pipe", "/dev/zero"] {
        let include = format!("#include \"{target}\"");
        for (name, text) in [
            ("a.frag", shader("a.frag", &include, "")),
            ("a.hlsl", shader("a.hlsl", &include, "")),
            ("a.obj", format!("mtllib {target}\n{}", wall(1.0))),
            ("a.gltf", gltf(serde_json::json!({"buffers": [{"byteLength": 36, "uri": target}]}))),
            ("a.toml", format!("files = ['{target}']")),
        ] {
            folder.write(name, text);
            assert_has(&folder.error(&format!("@{name} --strict")), &[target]);
        }
    }
}

/// Some of these block, and some are endless. All say that they are empty.
#[cfg(target_os = "linux")]
#[test]
fn a_file_of_the_kernel_is_read_no_further_than_its_size() {
    assert!(Files::default().read(Path::new("/proc/self/status")).unwrap().is_empty());
}
