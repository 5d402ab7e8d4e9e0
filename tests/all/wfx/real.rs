//! The game's own files. `SLICELIGHT_SAMPLES` has its effects in `wfx`. `SLICELIGHT_WOW` names a folder with textures,
//! models and buildings at any depth, such as one that holds the repositories wowserhq/format and wowserhq/blizzardry.

use std::path::PathBuf;

use super::*;

fn below(folder: PathBuf, extension: &str) -> impl Iterator<Item = String> {
    files_below(&folder, extension).into_iter().map(|path| format!("'{}'", path.display()))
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

mod outside {
    use super::*;

    /// The files of one kind under `SLICELIGHT_WOW`.
    fn assets(extension: &str) -> Vec<String> {
        let root = std::env::var_os("SLICELIGHT_WOW").expect("SLICELIGHT_WOW is not set");
        let found: Vec<_> = below(root.into(), extension).collect();
        assert!(!found.is_empty(), "SLICELIGHT_WOW has no .{extension} file");
        found
    }

    #[test]
    #[ignore = "needs SLICELIGHT_WOW"]
    fn every_real_texture_draws_its_texels() {
        for file in assets("blp") {
            let (folder, path) = (folder(), PathBuf::from(file.trim_matches('\'')));
            let bytes = std::fs::read(&path).unwrap();
            let texels = slicelight::codecs::picture::decode(&path, &bytes).unwrap();
            let [width, height] = [12, 16].map(|at| u32::from_le_bytes(*bytes[at..].first_chunk().unwrap()));
            assert_eq!(texels.dimensions(), (width, height), "{file}");
            let image = folder.draw(&format!("{file} --strict --size {width}x{height} --background 0.2,0.6,0.8"));
            for (x, y, _) in image.enumerate_pixels() {
                let t = texel(&texels, x, y);
                assert_near(rgb(&image, x, y), levels(|i| t[i] * t[3] + BEHIND[i] / 255.0 * (1.0 - t[3])), 2.0, &file);
            }
        }
    }

    #[test]
    #[ignore = "needs SLICELIGHT_WOW"]
    fn every_real_model_and_building_is_framed_on_both_paths() {
        for file in [assets("m2"), assets("wmo")].concat() {
            let (folder, flags) = (folder(), format!("{file} --size 128x128 --background 0.2,0.6,0.8"));
            assert!(folder.json(&format!("inspect {file} --json"))["triangles"].as_u64().unwrap() > 0, "{file}");
            // The public copies lack some textures and groups.
            let warnings = folder.try_open(&flags).unwrap().1;
            let expected =
                ["a placeholder stands in", "not drawn", "MOGP's size", "left out", "plain colour", "dressed"];
            assert!(warnings.iter().all(|warning| expected.iter().any(|part| warning.contains(part))), "{warnings:#?}");
            for path in ["", "--fixed-function"] {
                let image = folder.draw(&format!("{flags} {path}"));
                let inner = image::imageops::crop_imm(&image, 1, 1, 126, 126).to_image();
                assert!(
                    covered(&image) > 600 && covered(&inner) == covered(&image),
                    "{file} {path}: {}",
                    covered(&image)
                );
            }
            if file.ends_with("Rabbit.m2'") {
                let image = folder.draw(&format!("{flags} --strict {PLAIN_LIGHT}"));
                let count = |is: fn([u8; 4]) -> bool| image.pixels().filter(|pixel| is(pixel.0)).count();
                let (white, brown) =
                    (count(|[r, g, b, _]| r.min(g).min(b) > 170), count(|[r, g, b, _]| r > g && g > b && r < 150));
                assert!(white > 200 && brown > 200, "the rabbit's fur has {white} white and {brown} brown pixels");
            }
        }
    }

    #[derive(serde::Deserialize)]
    struct Pose {
        file: PathBuf,
        sequence: usize,
        time: f32,
        /// Each one's vertices, with Y up, in the order in which its triangles first use them.
        batches: Vec<Vec<[f32; 3]>>,
    }

    #[test]
    #[ignore = "needs SLICELIGHT_WOW_POSES"]
    fn posed_vertices_agree_with_another_program_s() {
        let path = std::env::var_os("SLICELIGHT_WOW_POSES").expect("SLICELIGHT_WOW_POSES is not set");
        let (mut compared, mut errors) = (0, Vec::new());
        for Pose { file, sequence, time, batches } in
            serde_json::from_slice::<Vec<_>>(&std::fs::read(path).unwrap()).unwrap()
        {
            let request =
                slicelight::options::ModelRequest { animation: Some(sequence.to_string()), ..Default::default() };
            let (files, bytes) = (Default::default(), std::fs::read(&file).unwrap());
            let model =
                slicelight::formats::wow::m2::load(&files, &file, &bytes, &request, &mut Default::default()).unwrap();
            let (model, mut worst) = (model.play(request.animation.as_deref()).unwrap().frozen(time), 0.0_f32);
            for part in &model.parts {
                let Some(batch) = model.surfaces[part.surface].name.strip_prefix("batch ") else { continue };
                let expected = &batches[batch.parse::<usize>().unwrap()];
                assert_eq!(part.mesh.positions.len(), expected.len(), "{file:?}");
                for (&found, &expected) in part.mesh.positions.iter().zip(expected) {
                    (worst, compared) =
                        (worst.max(part.transform.transform_point3(found).distance(expected.into())), compared + 1);
                }
            }
            errors.push((worst, file, sequence));
        }
        errors.sort_by(|a, b| b.0.total_cmp(&a.0));
        println!("{compared} vertices; the worst poses: {:#?}", &errors[..errors.len().min(12)]);
        assert!(compared > 0 && errors[0].0 < 0.01);
    }
}
