//! Other people's shaders. `SLICELIGHT_HLSL` names a folder with checkouts of JohanLarsson/Shazzam, FNA-XNA/FNA and
//! prime31/Nez, as `shazzam`, `fna` and `nez`. fxc's counts for them are among the samples.

mod slots;
mod textures;
mod vkd3d;

use serde_json::Value as Json;

use super::*;

fn checkout(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SLICELIGHT_HLSL").expect("SLICELIGHT_HLSL is not set")).join(name)
}

fn all(name: &str, extension: &str) -> Vec<PathBuf> {
    files_below(&checkout(name), extension)
}

/// The rows of a table of counts that fxc compiled.
fn counts(name: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(samples().join("hlsl/reference").join(name)).unwrap();
    text.lines()
        .skip(1)
        .map(|line| line.split('\t').map(str::to_owned).collect::<Vec<_>>())
        .filter(|row| row.len() > 3)
        .collect()
}

fn check(path: &Path) -> Json {
    folder().json(&format!("check --json '{}'", path.display()))["files"][0].take()
}

#[test]
#[ignore = "needs SLICELIGHT_HLSL and SLICELIGHT_SAMPLES"]
fn shazzams_shaders_draw_and_nine_in_ten_are_counted_as_fxc_counts_them() {
    let (folder, rows) = (folder(), counts("counts-shazzam.tsv"));
    let is_close = |row: &&Vec<String>| {
        let (path, theirs) = (checkout("shazzam").join(&row[0]), row[3].parse::<f64>().unwrap());
        folder.draw(&format!("'{}' --size 32x32", path.display()));
        let file = check(&path);
        file["ok"] == true
            && file["programs"][0]["budget"]["arithmetic"].as_f64().unwrap() <= (theirs * 1.15).max(theirs + 2.0)
    };
    let close = rows.iter().filter(is_close).count();
    println!("{close} of {} are close", rows.len());
    assert!(rows.len() == 102 && close * 10 >= rows.len() * 9);
}

#[test]
#[ignore = "needs SLICELIGHT_HLSL and SLICELIGHT_SAMPLES"]
fn compiled_effects_have_exact_counts() {
    for path in all("fna", "fxb").into_iter().chain(all("nez", "fxb")) {
        let (file, source) = (check(&path), format!("{}.fx", path.file_stem().unwrap().display()));
        assert_eq!(file["ok"], true, "{file}");
        let spent = |budget: &Json| ["arithmetic", "texture", "temps", "constants"].map(|key| budget[key].to_string());
        let found: Vec<_> =
            file["programs"].as_array().unwrap().iter().map(|program| spent(&program["budget"])).collect();
        for row in counts("counts-fna.tsv").iter().filter(|row| row[0] == source && path.starts_with(checkout("fna"))) {
            assert!(found.contains(&[3, 4, 5, 8].map(|at| row[at].clone())), "{row:?} in {found:?}");
        }
    }
}

#[test]
#[ignore = "needs SLICELIGHT_HLSL"]
fn fnas_compiled_effects_draw_as_their_sources_do() {
    let (folder, sources, mut compared) = (folder(), all("fna", "fx"), 0);
    for compiled in all("fna", "fxb") {
        let source = sources.iter().find(|path| path.file_stem() == compiled.file_stem()).unwrap();
        for index in 0..32 {
            let flags = format!(
                "--size 96x96 --set fog.enabled=true --set fog.start=1 --set fog.end=9 {}",
                if index > 0 { format!("--set ShaderIndex={index}") } else { String::new() }
            );
            let [ours, theirs] = [source, &compiled].map(|path| {
                folder.try_open(&format!("'{}' {flags}", path.display())).map(|(document, _)| draw(&document))
            });
            let (Ok(ours), Ok(theirs)) = (ours, theirs) else { break };
            assert!(differing(&ours, &theirs, 1).len() < 4, "{} {flags}", compiled.display());
            compared += 1;
        }
    }
    println!("{compared} pairs agree");
    assert!(compared > 80);
}
