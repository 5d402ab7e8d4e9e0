//! Khronos's sample models, against the pictures of Khronos's own renderer.

use super::*;

/// The mean difference in levels, between squares of 4 by 4 pixels of which either is not black.
fn error(a: &RgbaImage, b: &RgbaImage) -> f32 {
    let square = |image: &RgbaImage, x: u32, y: u32| {
        (0..16).map(|i| Vec3::from(rgb(image, 4 * x + i % 4, 4 * y + i / 4))).sum::<Vec3>() / 16.0
    };
    let pairs = (0..64 * 64).map(|i| [a, b].map(|image| square(image, i % 64, i / 64)));
    let errors = Vec::from_iter(
        pairs.filter(|[a, b]| a.max(*b).max_element() > 2.0).map(|[a, b]| (a - b).abs().element_sum() / 3.0),
    );
    errors.iter().sum::<f32>() / errors.len() as f32
}

#[test]
#[ignore = "needs SLICELIGHT_SAMPLES and SLICELIGHT_KHRONOS"]
fn outside_models_look_as_they_do_in_khronos_s_renderer() {
    let (pictures, models) =
        (samples().join("khronos"), std::env::var("SLICELIGHT_KHRONOS").expect("SLICELIGHT_KHRONOS is not set"));
    let views: Json = serde_json::from_slice(&std::fs::read(pictures.join("cameras.json")).unwrap()).unwrap();
    let mut errors = Vec::new();
    for (name, view) in views.as_object().unwrap() {
        let flags = ["camera", "target", "fov", "time"]
            .map(|key| format!("--{key}={}", view[key].to_string().trim_matches(['[', ']'])));
        let files = format!("'{models}/{name}/glTF/{name}.gltf' '{}'", pictures.join("garden.hdr").display());
        let image =
            folder().draw(&format!("{files} {} --background 0,0,0 --size 256x256 --samples 4", flags.join(" ")));
        errors.push(error(&image, &image::open(pictures.join(format!("{name}.png"))).unwrap().into_rgba8()));
        println!("{name}: {:.1}", errors[errors.len() - 1]);
    }
    errors.sort_by(f32::total_cmp);
    assert!(errors[errors.len() / 2] <= 4.0 && errors[errors.len() - 1] <= 10.0, "{errors:?}");
}
