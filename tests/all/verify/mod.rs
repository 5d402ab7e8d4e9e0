//! `verify`. The tests that draw GLSL need the EGL that only Linux comes with, and fail there if it is missing.

#[cfg(target_os = "linux")]
mod command;
mod d3d9;
#[cfg(target_os = "linux")]
mod faults;
#[cfg(target_os = "linux")]
mod glsl;
#[cfg(target_os = "linux")]
mod mutations;
#[cfg(target_os = "linux")]
mod outputs;
#[cfg(target_os = "linux")]
mod ports;
mod random;

use serde_json::Value as Json;

use crate::support::*;

/// The JSON of the first file, once the exit code is checked.
#[track_caller]
fn verified(folder: &Folder, code: i32, line: &str) -> Json {
    let output = folder.command(&format!("verify --json {line}")).output().unwrap();
    let printed = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(code), "{line}: {printed}");
    serde_json::from_slice::<Json>(&output.stdout).unwrap()["files"][0].take()
}

/// Writes the files, and checks that every trial of each agrees.
#[track_caller]
fn all_agree(files: &[(&str, &str)]) -> String {
    let folder = folder();
    files.iter().for_each(|(name, text)| _ = folder.write(name, text));
    let printed = folder.run(0, "verify .");
    assert!(!printed.contains("in another") && printed.contains("8 of 8 trials"), "{printed}");
    printed
}

/// GLSL ES 3.00 with a `v_uv`, that writes `color`.
fn fragment(declarations: &str, body: &str) -> String {
    format!(
        "#version 300 es\nprecision mediump float;\nin vec2 v_uv;\nout vec4 color;\n{declarations}\nvoid main() {{\n{body}\n}}\n"
    )
}

/// An effect with one technique, whose vertex stage gives `v_uv`.
#[cfg(target_os = "linux")]
fn effect(pass: &str, fragment: &str) -> String {
    format!(
        "CCEffect %{{\n  techniques:\n  - passes:\n    - vert: legacy/main-functions/general-vs:vert\n      frag: fs:frag\n      {pass}\n}}%\n\
         CCProgram fs %{{\n  precision highp float;\n  #include <builtin/uniforms/cc-global>\n  in vec2 v_uv;\n{fragment}\n}}%\n"
    )
}
