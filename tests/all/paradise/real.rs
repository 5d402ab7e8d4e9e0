//! Bundles from outside. `SLICELIGHT_PARADISE` names a folder of them, such as `example` in the repository
//! derneuere/paradise-bundle-steward. Without it, those under `SLICELIGHT_SAMPLES` are read.

use crate::support::*;

#[test]
#[ignore = "needs SLICELIGHT_PARADISE or SLICELIGHT_SAMPLES"]
fn every_bundle_is_listed_checked_and_saved_unchanged_or_refused_by_name() {
    let outside =
        ["SLICELIGHT_PARADISE", "SLICELIGHT_SAMPLES"].into_iter().find_map(std::env::var_os).expect("no folder is set");
    let (folder, mut listed) = (folder(), 0);
    for path in slicelight::files::Files::default().walk(outside.as_ref()) {
        let bytes = std::fs::read(&path).unwrap();
        folder.write("b", &bytes);
        if bytes.starts_with(b"bndl") {
            assert_has(&folder.run(2, "inspect @b"), &["prototypes"]);
        } else if bytes.starts_with(b"bnd2") {
            let count = super::build::unpack(&bytes).len() / 3;
            assert_eq!(folder.json("inspect @b --json")["resources"].as_array().unwrap().len(), count, "{path:?}");
            assert!(!folder.run(0, "check @b").contains("stored size"));
            folder.run(0, "edit @b -o @copy");
            assert_eq!(folder.read("copy"), bytes);
            listed += 1;
        }
        if path.ends_with("WHE_00218650_GR.BNDL") {
            assert_is_the_whitewall(
                &folder.draw(&format!("@b --shot front --size 201x201 --background 0,0,1 {PLAIN_LIGHT}")),
            );
        }
    }
    assert!(listed > 0);
}

/// A dark tread around a white wall, and no magenta placeholder.
fn assert_is_the_whitewall(image: &image::RgbaImage) {
    let row: Vec<_> = (0..100).map(|x| rgb(image, x, 100)).skip_while(|pixel| *pixel == [0.0, 0.0, 255.0]).collect();
    assert!(row.len() > 50 && row[1][1] < 90.0 && row[row.len() / 4][1] > 150.0, "{row:?}");
    assert!(image.pixels().all(|pixel| i32::from(pixel[0]) - i32::from(pixel[1]) < 40));
}
