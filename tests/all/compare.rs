//! The gate, FLIP and `compare`.

use image::{DynamicImage, RgbaImage};
use slicelight::compare::{self, AcrossDrivers, Comparison, Flip, Tolerance};

use crate::support::*;

/// Gradients, hard edges and single points, with no channel near its ends.
fn chart(width: u32, height: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        let blue = if (x / 9 + y / 7) % 2 == 0 { 30 } else { 220 };
        let green = if x % 31 == 5 && y % 17 == 3 { 240 } else { 10 + y * 3 % 200 };
        [10 + x * 5 % 230, green, blue, 255].map(|channel| channel as u8).into()
    })
}

fn changed(image: &RgbaImage, change: impl Fn(u32, u32, [u8; 4]) -> [u8; 4]) -> RgbaImage {
    RgbaImage::from_fn(image.width(), image.height(), |x, y| change(x, y, image.get_pixel(x, y).0).into())
}

fn patched(image: &RgbaImage, [left, top]: [u32; 2], side: u32, change: impl Fn([u8; 4]) -> [u8; 4]) -> RgbaImage {
    let inside = |x, y| (left..left + side).contains(&x) && (top..top + side).contains(&y);
    changed(image, |x, y, pixel| if inside(x, y) { change(pixel) } else { pixel })
}

const MAGENTA: fn([u8; 4]) -> [u8; 4] = |_| [255, 0, 255, 255];
const BRIGHTER: fn([u8; 4]) -> [u8; 4] = |[r, g, b, a]| [r + 3, g + 3, b + 3, a];

#[test]
fn the_default_gate_passes_rounding_and_nothing_else() {
    let a = chart(1280, 720);
    let faults = |b: &RgbaImage| Comparison::of(&a, b).unwrap().faults(Tolerance::default()).join("; ");
    let noise = |x: u32, y: u32, [r, g, b, a]: [u8; 4]| {
        let step = |channel: u8, seed: u32| channel + ((x * seed + y * y) % 3) as u8 - 1;
        [step(r, 1), step(g, 5), step(b, 7), a - (x % 2) as u8]
    };
    assert_eq!(faults(&changed(&a, noise)), "");
    assert_eq!(faults(&changed(&a, |_, _, [r, g, b, a]| [r + 1, g + 1, b + 1, a])), "");
    // In the corners, and across the rows at which threads part the work.
    for corner in [[0, 0], [1268, 708], [601, 58]] {
        assert!(faults(&patched(&a, corner, 12, MAGENTA)).starts_with("local error"), "{corner:?}");
        assert!(faults(&patched(&a, corner, 12, BRIGHTER)).starts_with("local error 2.00"), "{corner:?}");
    }
    assert_has(&faults(&patched(&a, [300, 300], 20, MAGENTA)), &["local error"]);
    assert_has(&faults(&changed(&a, |_, _, pixel| BRIGHTER(pixel))), &["global error 2.000"]);
    assert_has(&faults(&changed(&a, |_, _, [r, g, b, a]| [r, g, b - 3, a])), &["global error 2.000"]);
    assert_eq!(faults(&patched(&a, [9, 9], 1, |[r, g, b, _]| [r, g, b, 252])), "alpha error 3 is over 1");
}

#[test]
fn the_measures_follow_their_formulas() {
    let a = chart(100, 150);
    let b = patched(&a, [40, 60], 8, |[r, g, b, a]| [r, g - 10, b, a]);
    let b = patched(&b, [90, 140], 1, |[r, g, b, a]| [r, g, b + 20, a]);
    let found = Comparison::of(&a, &b).unwrap();
    assert_eq!((found.global, found.local, found.local_at), ((64.0 * 9.0 + 19.0) / 15000.0, 9.0, [40, 60]));
    assert!((found.psnr - 10.0 * f64::log10(255.0 * 255.0 * 45000.0 / (6400.0 + 400.0))).abs() < 1e-9);
    let largest = found.largest;
    assert_eq!((largest.error, largest.x, largest.y, largest.a), (20, 90, 140, a.get_pixel(90, 140).0));
    let difference = compare::difference(&a, &b);
    assert_eq!([(0, 0), (41, 61)].map(|(x, y)| difference.get_pixel(x, y).0), [[0, 0, 0, 255], [0, 50, 0, 255]]);
    let dot = |level| RgbaImage::from_pixel(1, 1, [level, 0, 0, 255].into());
    assert_eq!(Comparison::of(&dot(0), &dot(9)).unwrap().local, 8.0);
}

/// The figures are those of NVIDIA's `flip-evaluator` 1.7 for the same pairs.
#[test]
fn flip_agrees_with_the_published_implementation() {
    let a = chart(300, 200);
    let pairs = [
        (patched(&a, [120, 90], 12, MAGENTA), 0.00329933, 0.96525),
        (changed(&a, |_, _, pixel| BRIGHTER(pixel)), 0.0857063, 0.11375),
        (changed(&a, |x, y, _| a.get_pixel(x.max(1) - 1, y).0), 0.167902, 0.63923),
        (changed(&a, |_, _, [r, g, b, a]| [b, r, g, a]), 0.831493, 0.98858),
        (changed(&a, |_, _, _| [0, 0, 0, 255]), 0.953545, 0.98613),
    ];
    for (b, mean, max) in pairs {
        let flip = Flip::of(&a, &b);
        assert!((flip.mean / mean - 1.0).abs() < 2e-4 && (flip.max - max).abs() < 2e-4, "{} {}", flip.mean, flip.max);
    }
}

#[test]
fn compare_reports_and_maps_what_differs() {
    let (folder, a) = (folder(), chart(160, 90));
    folder.write("a.png", png(&a));
    folder.write("patch.png", png(&patched(&a, [100, 30], 12, MAGENTA)));
    folder.write("clear.png", png(&changed(&a, |_, _, [r, g, b, _]| [r, g, b, 0])));
    assert_has(&folder.run(0, "compare a.png a.png"), &["pass", "identical"]);
    assert_has(&folder.run(1, "compare a.png patch.png -o new/map.png"), &["local error", "FLIP", "PSNR", "largest"]);
    let map = folder.image("new/map.png");
    assert!(rgb(&map, 106, 36)[0] > 200.0 && rgb(&map, 10, 10) == [0.0, 0.0, 4.0]);
    let json = folder.json("compare a.png clear.png --json -o map.png");
    assert_eq!((&json["ok"], &json["alpha"], &json["flip"]["mean"]), (&false.into(), &255.into(), &0.0.into()));
    assert_eq!(middle(&folder.image("map.png")), [252.0, 253.0, 191.0]);
    folder.run(0, "compare a.png patch.png --tolerance global=3,local=255");
    for bad in ["--tolerance local=-1", "--tolerance global=nan", "--tolerance flip=1", "-o a.png", "-o map.jpg"] {
        folder.run(2, &format!("compare a.png patch.png {bad}"));
    }
    assert!(folder.image("a.png") == a);
}

#[test]
fn any_kind_of_png_compares_and_nothing_else_passes() {
    let folder = folder();
    let grey = DynamicImage::from(DynamicImage::from(chart(40, 30)).to_luma8());
    grey.save(folder.path("grey.png")).unwrap();
    let kinds: [DynamicImage; _] =
        [grey.to_rgb8().into(), grey.to_rgba8().into(), grey.to_luma_alpha8().into(), grey.to_rgb16().into()];
    for kind in kinds {
        kind.save(folder.path("other.png")).unwrap();
        assert_has(&folder.run(0, "compare grey.png other.png"), &["identical"]);
    }
    folder.write("wide.png", png(&chart(41, 30)));
    assert_has(&folder.run(1, "compare grey.png wide.png -o map.png"), &["40x30 and 41x30"]);
    folder.write("cut.png", &folder.read("grey.png")[..200]);
    folder.write("a.exr", b"\x76\x2F\x31\x01 and so on");
    folder.run(0, "capture --stage quad --size 8x8 --frames 2 -o film.apng");
    for bad in ["cut.png", "a.exr", "absent.png", "film.apng"] {
        assert_has(&folder.run(2, &format!("compare {bad} {bad} -o map.png")), &[bad]);
    }
    assert!(!folder.path("map.png").exists());
}

#[test]
fn folders_pair_their_images_by_path() {
    let (folder, a) = (folder(), chart(32, 32));
    for name in ["a/same.png", "b/SAME.png", "a/deep/patch.png", "b/deep/patch.png"] {
        folder.write(name, png(&a));
    }
    assert_has(&folder.run(0, "compare a b"), &["2 of 2"]);
    folder.write("b/deep/patch.png", png(&patched(&a, [0, 0], 12, MAGENTA)));
    folder.write("b/extra.png", png(&a));
    assert_has(&folder.run(1, "compare a b -o maps"), &["deep/patch.png: fail", "extra.png is missing", "1 of 3"]);
    assert!(folder.path("maps/deep/patch.png").exists() && !folder.path("maps/same.png").exists());
    assert_eq!(folder.json("compare a b --json")["files"][2]["path"], "same.png");
    folder.run(2, "compare a b -o b");
    folder.run(2, "compare a b/extra.png");
    folder.write("empty/notes.txt", "");
    folder.run(2, "compare empty empty");
}

fn faults_across_drivers(a: &RgbaImage, b: &RgbaImage) -> String {
    let [forth, back] = [(a, b), (b, a)].map(|(a, b)| AcrossDrivers::of(a, b).unwrap().faults());
    assert_eq!(forth, back);
    forth.join("; ")
}

fn add(pixel: [u8; 4], levels: i32) -> [u8; 4] {
    let [red, green, blue, _] = pixel.map(|level| (i32::from(level) + levels).clamp(0, 255) as u8);
    [red, green, blue, pixel[3]]
}

#[test]
fn across_drivers_scattered_errors_filtering_and_soft_spots_pass() {
    let a = chart(240, 160);
    let at = |x: u32, y: u32| a[(x.min(239), y.min(159))].0;
    let snapped = changed(&a, |x, y, pixel| if (x * 7 + y * 13) % 41 == 0 { at(x + 1, y) } else { pixel });
    let softer = changed(&a, |x, y, pixel| {
        let near = [at(x.saturating_sub(1), y), at(x + 1, y), at(x, y.saturating_sub(1)), at(x, y + 1)];
        let sum = |channel: usize| near.iter().map(|near| u32::from(near[channel])).sum::<u32>();
        std::array::from_fn(|channel| ((28 * u32::from(pixel[channel]) + sum(channel) + 16) / 32) as u8)
    });
    let spot =
        changed(&a, |x, y, pixel| add(pixel, (30.0 - 3.0 * (x as f32 - 70.0).hypot(y as f32 - 30.0)).max(0.0) as i32));
    let wire = changed(&a, |_, y, pixel| if y == 50 { [255; 4] } else { pixel });
    for (what, b) in [("snapped", snapped), ("softer", softer), ("spot", spot), ("wire", wire)] {
        assert!(!Comparison::of(&a, &b).unwrap().faults(Tolerance::default()).is_empty(), "{what}");
        assert_eq!(faults_across_drivers(&a, &b), "", "{what}");
    }
}

#[test]
fn across_drivers_a_coherent_change_fails() {
    let a = chart(240, 160);
    for corner in [[0, 0], [101, 57], [228, 148]] {
        let said = format!("100% of the square at {},{} shifted", corner[0], corner[1]);
        for channel in 0..4 {
            let darker = |mut pixel: [u8; 4]| {
                pixel[channel] -= 4;
                pixel
            };
            assert_has(&faults_across_drivers(&a, &patched(&a, corner, 12, darker)), &[&said]);
        }
    }
    let flat = patched(&a, [101, 57], 12, |_| [75, 150, 125, 255]);
    assert_has(&faults_across_drivers(&a, &flat), &["changed"]);
    let post = changed(&a, |x, y, pixel| if (50..52).contains(&x) && y < 30 { MAGENTA(pixel) } else { pixel });
    assert_has(&faults_across_drivers(&a, &post), &["an area of", "at 50,0"]);
    let shifted = changed(&a, |_, _, pixel| add(pixel, 2));
    assert_eq!(faults_across_drivers(&a, &shifted), "100% of the picture shifted by 2 levels or more");
    let moved = changed(&a, |x, y, _| a[(x.saturating_sub(1), y)].0);
    assert_has(&faults_across_drivers(&a, &moved), &["the picture moved"]);

    let tiny = chart(1, 1);
    assert_has(&faults_across_drivers(&tiny, &changed(&tiny, |_, _, pixel| add(pixel, 4))), &["shifted"]);
    assert_eq!(AcrossDrivers::of(&a, &tiny), None);
}
