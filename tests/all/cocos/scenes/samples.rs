//! The sample project's scenes against the pictures that the running engine drew of them.

use super::*;

/// The names of those that differ by a mean of more than 1.5 levels, or by more than 16 in over 1% of their pixels.
fn differing_scenes(flags: &str, left_out: &[&str]) -> Vec<String> {
    let (folder, project, mut failures) = (folder(), samples().join("cocos"), Vec::new());
    let pictures = files_below(&project.join("pictures"), "png");
    assert_eq!(pictures.len(), 35);
    for picture in pictures {
        let name = picture.file_stem().unwrap().to_str().unwrap();
        if left_out.contains(&name) {
            continue;
        }
        let scene = project.join(format!("assets/scenes/{name}.scene"));
        let ours = draw(&folder.open(&format!("'{}' --size 320x240 --samples 1 {flags}", scene.display())));
        let engines = image::open(&picture).unwrap().into_rgba8();
        let sum: u32 = ours.iter().zip(engines.iter()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
        let (mean, share) =
            (sum as f32 / (3.0 * 320.0 * 240.0), differing(&ours, &engines, 16).len() as f32 / (320.0 * 240.0));
        println!("{name}: mean {mean:.2}, {:.2}% over 16", 100.0 * share);
        failures.extend((mean > 1.5 || share > 0.01).then(|| format!("{name}: {mean}, {share}")));
    }
    failures
}

#[test]
#[ignore = "reads SLICELIGHT_SAMPLES"]
fn sample_scenes_look_as_in_the_engine_with_the_stand_ins() {
    // These need effects of the engine's that have no stand-in.
    assert_eq!(differing_scenes("", &["car-paint", "ibl-glass", "ibl-water", "toon"]), [""; 0]);
}

#[test]
#[ignore = "reads SLICELIGHT_SAMPLES and SLICELIGHT_COCOS"]
fn sample_scenes_look_as_in_the_engine_with_its_outside_effects() {
    let engine = std::env::var("SLICELIGHT_COCOS").expect("SLICELIGHT_COCOS is not set");
    assert_eq!(differing_scenes(&format!("--engine '{engine}'"), &[]), [""; 0]);
}
