//! Faults of one token are planted in shaders, by seed. `verify` has to notice each that a capture shows.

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
    unchanged: usize,
    false_alarms: usize,
    /// The faults that a capture shows, and those of them that were found to differ or let through.
    shown: usize,
    caught: usize,
    agreed: usize,
    /// The faults that no capture shows, and those of them that were found all the same.
    hidden: usize,
    hidden_caught: usize,
}

/// Plants `count` faults in a file, one at a time.
fn score(path: &Path, seed: i32, count: usize, score: &mut Score) {
    let (folder, source) = (folder(), String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned());
    let extension = path.extension().unwrap().to_string_lossy();
    let (original, port) = (format!("a.{extension}"), format!("b.{extension}"));
    let include = format!("-I '{}'", path.parent().unwrap().display());
    let status = |line: &str| {
        let output = folder.command(&format!("verify --json {include} {line}")).output().unwrap();
        serde_json::from_slice::<Json>(&output.stdout).map_or(Json::Null, |mut it| it["files"][0]["status"].take())
    };
    let capture = |name: &str| {
        let line = format!("capture {name} {include} --size 160x90 --samples 1 --time 1.3 -o {name}.png");
        folder.command(&line).output().unwrap().status.success().then(|| folder.image(&format!("{name}.png")))
    };
    folder.write(&original, &source);
    let (all, unchanged) = (mutations(&source), status(&original));
    let Some(picture) = capture(&original).filter(|_| unchanged != "error" && !all.is_empty()) else { return };
    score.unchanged += 1;
    if unchanged == "differs" {
        println!("false alarm: {}", path.display());
        score.false_alarms += 1;
        return;
    }
    let mut random = Random::new(seed);
    for _ in 0..count {
        let (range, changed) = &all[random.between(0.0, all.len() as f32) as usize % all.len()];
        folder.write(&port, format!("{}{changed}{}", &source[..range.start], &source[range.end..]));
        let Some(spoilt) = capture(&port) else { continue };
        let found = status(&format!("{original} --against {port}"));
        let is_shown = picture.iter().zip(spoilt.iter()).filter(|(a, b)| a.abs_diff(**b) > 4).count() >= 16;
        if is_shown {
            score.shown += 1;
            score.caught += usize::from(found == "differs");
            score.agreed += usize::from(found == "agrees");
        } else {
            score.hidden += 1;
            score.hidden_caught += usize::from(found == "differs");
        }
        if found != "differs" {
            let (line, word) = (source[..range.start].matches('\n').count() + 1, &source[range.clone()]);
            println!("{found}, shown: {is_shown}: {}:{line}: {word} to {changed}", path.display());
        }
    }
}

#[test]
fn faults_planted_in_our_own_shaders_are_caught() {
    let (folder, mut found) = (folder(), Score::default());
    let glsl = "vec2 at = v_uv.yx * 3.0 - 1.5;\ncolor = vec4(sin(at.x + u_time) * 0.5 + 0.5, length(at) / 2.0, at.y < 0.2 ? 0.3 : 0.6, 1.0);";
    score(&folder.write("own.frag", fragment("uniform float u_time;", glsl)), 1, 5, &mut found);
    score(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/ripple.hlsl"), 1, 5, &mut found);
    assert!(found.shown >= 6 && found.caught == found.shown && found.false_alarms == 0, "{found:?}");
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
    let (seed, mut found) =
        (std::env::var("SLICELIGHT_SEED").map_or(0, |seed| seed.parse().unwrap()), Score::default());
    for (number, path) in (0..).zip(&paths) {
        score(path, 1000 * seed + number, 3, &mut found);
        println!("{found:?}");
    }
    assert!(found.shown > 0 && 100 * found.caught >= 98 * found.shown && 100 * found.false_alarms < found.unchanged);
}
