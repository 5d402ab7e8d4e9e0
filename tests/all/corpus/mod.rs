//! Other people's files. `SLICELIGHT_SAMPLES` names a folder that holds Khronos's sample models in `gltf`,
//! World of Warcraft's effect files in `wfx`, and shaders that state their colour in `glsl`.

mod snapshots;

use std::path::PathBuf;

use crate::hlsl::stated;
use crate::support::*;

fn files(folder: PathBuf, extensions: &[&str]) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { files(path, extensions) } else { vec![path] })
        .filter(|path| extensions.contains(&slicelight::files::extension(path).as_str()))
        .collect()
}

fn model(name: &str, flags: &str) -> image::RgbaImage {
    folder().draw(&format!("'{}' --strict --background 1,0,1 {flags}", samples().join("gltf").join(name).display()))
}

#[test]
#[ignore = "needs SLICELIGHT_SAMPLES"]
fn every_model_loads_whole_and_is_framed() {
    let models = files(samples().join("gltf"), &["gltf", "glb"]);
    assert!(!models.is_empty());
    for path in models {
        let image = model(&path.display().to_string(), "");
        let covered: Vec<_> = image.enumerate_pixels().filter(|(_, _, pixel)| pixel.0 != [255, 0, 255, 255]).collect();
        assert!(
            covered.len() > 1200 && covered.iter().all(|(x, y, _)| (1..255).contains(x) && (1..143).contains(y)),
            "{path:?}"
        );
    }
}

#[test]
#[ignore = "needs SLICELIGHT_SAMPLES"]
fn the_negative_scale_test_shows_ticks_and_no_cross() {
    let image = model("NegativeScaleTest.glb", "--shot front --size 640x480");
    let count = |strong: usize| {
        image.pixels().filter(|pixel| (0..3).all(|i| if i == strong { pixel[i] > 140 } else { pixel[i] < 70 })).count()
    };
    assert!(count(1) > 500 && count(0) == 0, "{} green, {} red", count(1), count(0));
}

#[test]
#[ignore = "needs SLICELIGHT_SAMPLES"]
fn the_fox_is_lit_and_faceted() {
    let folder = folder();
    let white = folder.solid("white.png", [255; 4]);
    let image = model("Fox.glb", &format!("'{}' --set light.specular=0,0,0 --size 512x288", white.display()));
    let shades: std::collections::HashSet<_> = image.pixels().collect();
    // At most one shade for each of its 576 faces.
    assert!((40..=577).contains(&shades.len()), "{}", shades.len());
}

#[test]
#[ignore = "needs SLICELIGHT_SAMPLES"]
fn every_shipped_effect_draws_on_a_real_model() {
    for path in files(samples().join("wfx"), &["wfx"]) {
        for effect in folder().json(&format!("inspect '{}' --json", path.display()))["effects"].as_array().unwrap() {
            for way in ["", "--fixed-function"] {
                let image = model("Fox.glb", &format!("'{}' --effect {} {way}", path.display(), effect["name"]));
                assert!(
                    image.pixels().filter(|pixel| pixel.0 != [255, 0, 255, 255]).count() > 1200,
                    "{}",
                    effect["name"]
                );
            }
        }
    }
}

#[test]
#[ignore = "needs SLICELIGHT_SAMPLES"]
fn every_shader_draws_the_colour_that_it_states() {
    let shaders = files(samples().join("glsl"), &["frag"]);
    assert!(!shaders.is_empty());
    for path in shaders {
        let text = std::fs::read_to_string(&path).unwrap();
        let image = folder().draw(&format!("'{}' --size 8x8", path.display()));
        assert_near(middle(&image), stated(&path), 1.0, &text);
    }
}
