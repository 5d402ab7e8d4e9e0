//! The game's own files. `SLICELIGHT_SAMPLES` has its effects in `wfx`.

use std::path::PathBuf;

use super::*;

fn below(folder: PathBuf, extension: &str) -> impl Iterator<Item = String> {
    let paths = slicelight::files::walk(&folder)
        .into_iter()
        .filter(move |path| slicelight::files::extension(path) == extension);
    paths.map(|path| format!("'{}'", path.display()))
}

fn samples() -> PathBuf {
    std::env::var_os("SLICELIGHT_SAMPLES").expect("SLICELIGHT_SAMPLES is not set").into()
}

#[test]
#[ignore = "needs SLICELIGHT_SAMPLES"]
fn the_twenty_effects_draw_on_both_paths_which_agree_where_they_should() {
    let (folder, mut count) = (folder(), 0);
    random(&folder, "0.png", 10);
    random(&folder, "1.png", 11);
    let flags = format!(
        "{FACING} --camera 1,1,2 --size 64x64 --texture 0=@0.png --texture 1=@1.png --set material.second_alpha=0.5"
    );
    for file in below(samples().join("wfx"), "wfx") {
        assert_eq!(folder.run(0, &format!("check {file}")), "1 of 1 files pass\n");
        for effect in folder.json(&format!("inspect {file} --json"))["effects"].as_array().unwrap() {
            let name = effect["name"].as_str().unwrap();
            let [one, other] =
                ["", "--fixed-function"].map(|path| folder.draw(&format!("{file} --effect {name} {flags} {path}")));
            let should_differ = ["Env", "Composite", "ShadowMap"].iter().any(|part| name.contains(part));
            assert!(effect["path"] == "Shader" && covered(&one) > 400 && covered(&other) > 400, "{name}");
            assert_eq!(!differing(&one, &other, 1).is_empty(), should_differ, "{name}");
            count += 1;
        }
    }
    assert_eq!(count, 20);
}
