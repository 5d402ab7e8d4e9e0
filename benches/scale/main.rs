//! Runs the program on inputs of a usual size and of ten times that, and prints how its time and memory grow.
//!
//! Words after `--` choose the rows that hold them. `SLICELIGHT_PROGRAM` names another build to measure, and `--keep`
//! leaves the inputs for a profiler.

mod inputs;

#[allow(dead_code)]
#[path = "../../tests/all/paradise/build.rs"]
mod bundles;
#[path = "../common/cost.rs"]
mod cost;
#[allow(dead_code)]
#[path = "../../tests/all/wfx/game_files.rs"]
mod game_files;
#[path = "../../tests/all/burnout/generate/mod.rs"]
mod generate;
#[allow(dead_code)]
#[path = "../../tests/all/support.rs"]
mod support;

use cost::Cost;
use support::Folder;

/// A command that is done sooner runs twice more, and its best time counts. That also warms the driver's cache.
const REPEAT_BELOW_MILLISECONDS: f64 = 500.0;

/// Writes its files at 1 or at 10 times the usual size.
type Writer = fn(&Folder, usize);

/// Each input as it is at ten times the usual size, with its commands. `SIZE` and `COUNT` grow with the input.
const INPUTS: &[(&str, Writer, &[&str])] = &[
    ("A million triangles", inputs::triangles, &["capture m.gltf", "capture m.obj", "capture m.wmo", "capture m.m2"]),
    (
        "A track of a million triangles",
        inputs::circuit,
        &[
            "capture track",
            "capture track --set light.direction=1,-0.3,0 --set track.relight=true",
            "relight track --set light.direction=1,-0.3,0 -o relit",
        ],
    ),
    (
        "2,000 materials",
        inputs::materials,
        &[
            "capture m.gltf",
            "capture m.obj",
            "capture m.m2 --size 160x90",
            "capture m.bndl",
            "capture m.gltf a.wfx",
            "capture m.gltf a.effect",
            "capture m.gltf a.fx",
            "capture m.gltf a.frag",
        ],
    ),
    ("3840x2160", inputs::pictures, &["capture --size SIZE", "compare a.png b.png -o map.png"]),
    (
        "1,000 effects",
        inputs::effects,
        &["check a.wfx", "inspect a.wfx", "check cocos", "check hlsl", "translate hlsl -o wgsl"],
    ),
    (
        "A 200 MB bundle",
        inputs::bundle,
        &[
            "inspect a.bndl",
            "check a.bndl",
            "diff a.bndl b.bndl",
            "edit a.bndl --set *.Specularity=2 -o c.bndl",
            "export a.bndl -o export",
            "capture a.bndl",
        ],
    ),
    (
        "1,000 shots",
        inputs::shots,
        &["test shots.toml --update", "test shots.toml", "capture shots.toml --orbit --frames COUNT"],
    ),
    ("6,000 values", inputs::values, &["inspect scene.toml", "edit m.bndl --from values.toml -o c.bndl"]),
    (
        "A shader of 10,000 lines",
        inputs::long_shaders,
        &["translate a.hlsl", "translate a.frag", "translate a.wgsl --to spirv"],
    ),
];

fn main() {
    cost::serve();
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let words: Vec<_> = arguments.iter().filter(|argument| !argument.starts_with("--")).collect();
    println!("| Input at 10x | Command | 1x | 10x | Growth | Memory, 1x | 10x | Growth |\n{}|", "|---".repeat(8));
    for (input, write, commands) in INPUTS {
        let is_chosen = |command: &&&str| words.iter().all(|word| format!("{input} {command}").contains(*word));
        let commands: Vec<_> = commands.iter().filter(is_chosen).collect();
        if commands.is_empty() {
            continue;
        }
        let folders = [1, 10].map(|scale| {
            let folder = support::folder();
            write(&folder, scale);
            (folder, scale)
        });
        for (index, command) in commands.into_iter().enumerate() {
            let [small, large] = folders.each_ref().map(|(folder, scale)| measure(folder, &line(command, *scale)));
            println!("| {} | `{command}` | {} |", if index == 0 { input } else { "" }, cells(small, large));
        }
        if arguments.iter().any(|argument| argument == "--keep") {
            eprintln!("{input}: kept in {:?}", folders.each_ref().map(|(folder, _)| folder.path("")));
            std::mem::forget(folders);
        }
    }
}

/// The whole command line for one size of input.
fn line(command: &str, scale: usize) -> String {
    let [width, height] = inputs::picture_size(scale);
    let rest = match command.starts_with("capture") {
        true if command.contains("--frames") => " -o frames/{frame}.png",
        true => " --samples 1 -o out.png",
        false => "",
    };
    command.replace("SIZE", &format!("{width}x{height}")).replace("COUNT", &(100 * scale).to_string()) + rest
}

fn measure(folder: &Folder, line: &str) -> Cost {
    let program = std::env::var("SLICELIGHT_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_slicelight").into());
    let words = [vec![program], folder.words(line)].concat();
    let once = || cost::cost(&folder.path(""), &words).unwrap_or_else(|error| panic!("{line}: {error}"));
    let first = once();
    // These find their own output the second time, and then do other work.
    let differs_again = line.starts_with("export") || line.contains("--update");
    let repeats = if first.milliseconds < REPEAT_BELOW_MILLISECONDS && !differs_again { 2 } else { 0 };
    (0..repeats)
        .map(|_| once())
        .fold(first, |best, next| if next.milliseconds < best.milliseconds { next } else { best })
}

/// The six figures of a row.
fn cells(small: Cost, large: Cost) -> String {
    let three = |small: f64, large: f64, unit: &str| match small > 0.0 {
        true => format!("{small:.0} {unit} | {large:.0} {unit} | {:.1}x", large / small),
        false => " | | ".into(),
    };
    [three(small.milliseconds, large.milliseconds, "ms"), three(small.mebibytes, large.mebibytes, "MiB")].join(" | ")
}
