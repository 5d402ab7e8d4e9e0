//! What `cargo package` holds, and the licences of what it depends on.

use std::process::Command;

use slicelight::files::{Files, folder_of, normalize};

use crate::support::*;

fn cargo(line: &str) -> String {
    let output = Command::new(env!("CARGO"))
        .args(line.split(' '))
        .args(["--locked", "--offline"])
        .current_dir(root())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn each_dependency_on_this_system_has_a_permissive_licence_or_is_named_in_the_readme() {
    let tree = cargo("tree --edges normal,build --prefix none --format {p}|{l}|");
    let about: toml::Table = include_str!("../../assets/about.toml").parse().unwrap();
    let allowed = Vec::from_iter(about["accepted"].as_array().unwrap().iter().flat_map(toml::Value::as_str));
    let is_allowed = |terms: &str| {
        terms.split(" AND ").all(|part| {
            part.trim_matches(['(', ')']).replace('/', " OR ").split(" OR ").any(|it| allowed.contains(&it.trim()))
        })
    };
    let section = include_str!("../../README.md").split_once("## Licence").unwrap().1;
    assert!(tree.lines().count() > 100);
    for line in tree.lines() {
        let (name, terms) = (line.split(' ').next().unwrap(), line.split('|').nth(1).unwrap());
        assert!(is_allowed(terms) || terms == "MPL-2.0" && section.contains(&format!("`{name}`")), "{line}");
    }
}

#[test]
fn the_package_holds_all_that_the_build_embeds_and_no_tests_or_pictures() {
    let list = cargo("package --list --allow-dirty");
    let held: Vec<_> = list.lines().map(|name| root().join(name)).collect();
    let mut needed =
        [Files::default().walk(&root().join("src")), Files::default().walk(&root().join("shaders"))].concat();
    for source in files_below(&root().join("src"), "rs") {
        let code = std::fs::read_to_string(&source).unwrap();
        let embedded = ["include_str!(", "include_bytes!("].into_iter().flat_map(|call| code.split(call).skip(1));
        needed.extend(embedded.map(|rest| normalize(&folder_of(&source).join(rest.split('"').nth(1).unwrap()))));
    }
    needed.extend(
        ["Cargo.lock", "build.rs", "assets/icon.ico", "assets/windows.manifest", "LICENSE-MIT", "LICENSE-APACHE"]
            .map(|name| root().join(name)),
    );
    assert_eq!(needed.iter().find(|path| !held.contains(path)), None);
    assert_eq!(list.lines().find(|name| ["tests", "docs", "fuzz"].iter().any(|it| name.starts_with(it))), None);
}

#[test]
fn without_default_features_no_device_or_window_is_built() {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    cargo.current_dir(root()).args("tree --locked --no-default-features --edges normal --prefix none".split(' '));
    let tree = String::from_utf8(cargo.output().unwrap().stdout).unwrap();
    let has = |name: &str| tree.lines().any(|line| line.split(' ').next() == Some(name));
    assert_eq!(["naga", "wgpu", "wgpu-hal", "winit", "egui"].map(has), [true, false, false, false, false]);
}
