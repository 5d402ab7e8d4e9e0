//! Faults of one token are planted in shaders, by seed. `verify` has to notice each that a capture shows, and name
//! its line.

use std::ops::Range;
use std::path::{Path, PathBuf};

use slicelight::noise::Random;

use super::*;

/// What each constant, operator, swizzle and index within braces can be changed to.
fn mutations(source: &str) -> Vec<(Range<usize>, String)> {
    let text = slicelight::codecs::text::blank_comments(source);
    let (bytes, mut found, mut depth, mut at) = (text.as_bytes(), Vec::new(), 0, 0);
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    while at < bytes.len() {
        let is_number = bytes[at].is_ascii_digit();
        let length = bytes[at..].iter().take_while(|byte| is_word(byte) || is_number && **byte == b'.').count().max(1);
        let (range, before) = (at..at + length, at.checked_sub(1).map(|before| bytes[before]));
        let (word, after) = (text.get(range.clone()).unwrap_or_default(), bytes.get(range.end));
        depth += i32::from(word == "{") - i32::from(word == "}");
        let changed = match word {
            _ if depth == 0 => None,
            _ if is_number && before == Some(b'.') => {
                Some(if word.starts_with('9') { "4".into() } else { format!("9{word}") })
            }
            _ if is_number && word.contains('.') => {
                word.trim_end_matches('f').parse().ok().map(|it: f32| format!("{:?}", it * 1.25 + 0.1))
            }
            _ if is_number => word.parse().ok().map(|it: u32| if it == 0 { 1 } else { it - 1 }.to_string()),
            "+" | "-" if before != Some(bytes[at]) && after != Some(&bytes[at]) => {
                Some(if word == "+" { "-" } else { "+" }.into())
            }
            "*" => Some("+".into()),
            "/" => Some("*".into()),
            "<" => Some(">".into()),
            ">" => Some("<".into()),
            _ if before == Some(b'.') && word.len() <= 4 => ["xyzw", "rgba"]
                .into_iter()
                .find(|lanes| !word.is_empty() && word.chars().all(|lane| lanes.contains(lane)))
                .map(|lanes| {
                    format!("{}{}", if word[..1] == lanes[..1] { &lanes[1..2] } else { &lanes[..1] }, &word[1..])
                }),
            _ => None,
        };
        found.extend(changed.map(|changed| (range, changed)));
        at += length;
    }
    found
}

#[derive(Debug, Default)]
struct Score {
    /// The ports with no fault, and those of them that were said to differ or were inconclusive.
    unchanged: usize,
    false_alarms: usize,
    unproven: usize,
    /// The faults that a capture shows; those that were said to differ, on the right line; and those that were let through.
    planted: usize,
    caught: usize,
    located: usize,
    agreed: usize,
}

/// Of copies in the shader's own language, and of its translations to WGSL.
type Scores = [Score; 2];

/// Plants up to `count` faults in each port of a file, one at a time.
fn score(path: &Path, seed: i32, count: usize, scores: &mut Scores) {
    let (folder, extension) = (folder(), path.extension().unwrap().to_string_lossy());
    let (original, copy) = (format!("a.{extension}"), format!("b.{extension}"));
    let source = slicelight::files::decode(&std::fs::read(path).unwrap());
    let run =
        |line: &str| folder.command(&format!("{line} -I '{}'", path.parent().unwrap().display())).output().unwrap();
    folder.write(&original, &source);
    folder.write(&copy, &source);
    if !run(&format!("translate {original} -o b.wgsl")).status.success() {
        return;
    }
    let mut random = Random::new(seed);
    for (port, score) in [&*copy, "b.wgsl"].into_iter().zip(scores) {
        let verify = || {
            let output = run(&format!("verify --json {original} --against {port}"));
            serde_json::from_slice::<Json>(&output.stdout).map_or(Json::Null, |mut it| it["files"][0].take())
        };
        let capture = || {
            let line = format!("capture {port} --size 160x90 --samples 1 --time 1.3 -o b.png");
            run(&line).status.success().then(|| folder.image("b.png"))
        };
        let (text, name) = (folder.text(port), format!("{} as {port}", path.display()));
        let Some(picture) = capture() else { continue };
        let (all, unchanged) = (mutations(&text), verify()["status"].take());
        score.unchanged += 1;
        if unchanged != "agrees" {
            println!("{unchanged} with no fault: {name}");
        }
        if unchanged == "differs" || unchanged == "error" {
            score.false_alarms += 1;
            continue;
        }
        score.unproven += usize::from(unchanged == "inconclusive");
        let enough = score.planted + count;
        for _ in 0..(3 * count).min(all.len()) {
            let (range, changed) = &all[random.between(0.0, all.len() as f32) as usize % all.len()];
            folder.write(port, format!("{}{changed}{}", &text[..range.start], &text[range.end..]));
            let shows = |spoilt: image::RgbaImage| {
                picture.iter().zip(spoilt.iter()).filter(|(a, b)| a.abs_diff(**b) > 4).count() >= 16
            };
            if score.planted == enough || !capture().is_some_and(shows) {
                continue;
            }
            let (found, line) = (verify(), text[..range.start].matches('\n').count() + 1);
            let trials = found["programs"].as_array().into_iter().flatten().flat_map(|it| it["trials"].as_array());
            let named = trials.flatten().find_map(|trial| trial["first_difference"]["line"].as_u64());
            score.planted += 1;
            score.caught += usize::from(found["status"] == "differs");
            score.agreed += usize::from(found["status"] == "agrees");
            if named == Some(line as u64) {
                score.located += 1;
            } else {
                let (status, word) = (&found["status"], &text[range.clone()]);
                println!("{status} at {named:?}: {name}, line {line}, byte {}: {word} to {changed}", range.start);
            }
        }
    }
}

#[test]
fn faults_planted_in_our_own_shaders_are_caught_on_their_lines() {
    let (folder, mut scores) = (folder(), Scores::default());
    let glsl = "vec2 at = v_uv.yx * 3.0 - 1.5;\nfloat wave = sin(at.x + u_time) * 0.5 + 0.5;\n\
        color = vec4(wave, length(at) / 2.0, at.y < 0.2 ? 0.3 : 0.6, 1.0);";
    score(&folder.write("own.frag", fragment("uniform float u_time;", glsl)), 1, 3, &mut scores);
    score(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/ripple.hlsl"), 1, 3, &mut scores);
    for score in &scores {
        assert!(score.planted >= 3 && score.caught == score.planted && score.false_alarms == 0, "{scores:?}");
    }
    assert_eq!(scores[0].located, scores[0].caught);
}

/// The folder holds shaders of one file each. `SLICELIGHT_SEED` chooses other faults.
#[test]
#[ignore = "needs SLICELIGHT_CORPUS"]
fn faults_planted_in_an_outside_corpus_are_caught() {
    let corpus = std::fs::read_dir(std::env::var_os("SLICELIGHT_CORPUS").expect("a folder of shaders")).unwrap();
    let mut paths: Vec<PathBuf> = corpus.map(|entry| entry.unwrap().path().canonicalize().unwrap()).collect();
    paths.retain(|path| {
        path.extension().is_some_and(|it| ["frag", "vert", "glsl", "hlsl", "fx"].iter().any(|known| it == *known))
    });
    paths.sort();
    let (seed, mut scores) =
        (std::env::var("SLICELIGHT_SEED").map_or(0, |seed| seed.parse().unwrap()), Scores::default());
    for (number, path) in (0..).zip(&paths) {
        score(path, 1000 * seed + number, 2, &mut scores);
        println!("{scores:?}");
    }
    let sum = |count: fn(&Score) -> usize| scores.iter().map(count).sum::<usize>();
    let (planted, caught) = (sum(|it| it.planted), sum(|it| it.caught));
    assert!(planted > 0 && 100 * caught >= 98 * planted && 10 * sum(|it| it.located) >= 9 * caught);
    assert!(100 * sum(|it| it.false_alarms) < sum(|it| it.unchanged));
}
