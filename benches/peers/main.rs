//! Runs Slicelight, a peer and the machine's floor in turn on each job, and prints the ratios. One that misses its
//! goal is in bold. `docs/performance.md` says how to get the peers.

#[path = "../common/cost.rs"]
mod cost;
mod floor;
mod table;

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;

use self::table::compare;

const FLOOR: &str = "--floor";
const FRAMES: &str = "24";

#[derive(Parser)]
struct Arguments {
    /// Models to draw. The built-in drive is held against F3D's frame of the first, which should be Fox
    #[arg(value_parser = absolute)]
    models: Vec<String>,
    /// A panorama that lights the models on both sides, over a flat background
    #[arg(long, value_name = "FILE", value_parser = absolute)]
    hdri: Option<String>,
    /// The `bin` folder of a Python environment that has f3d and flip-evaluator
    #[arg(long, value_name = "FOLDER", value_parser = absolute)]
    python: Option<String>,
    /// A folder of ps_2_0 shaders whose entry point is `main`
    #[arg(long, value_name = "FOLDER", value_parser = absolute)]
    hlsl: Option<String>,
    /// The Cocos engine's `editor/assets`
    #[arg(long, value_name = "FOLDER", value_parser = absolute, requires = "cocos")]
    engine: Option<String>,
    /// A command that builds every effect in the folder that follows it, with the official compiler
    #[arg(long, value_name = "COMMAND")]
    cocos: Option<String>,
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn absolute(path: &str) -> std::io::Result<String> {
    std::path::absolute(path).map(|path| path.display().to_string())
}

struct Bench {
    folder: tempfile::TempDir,
    python: PathBuf,
    hdri: Option<String>,
    rounds: usize,
}

/// A command line: a program, words that are split at spaces, and paths that are not.
fn line(program: impl AsRef<Path>, words: &str, paths: &[&str]) -> Vec<String> {
    let program = program.as_ref().display().to_string();
    [program].into_iter().chain(words.split_whitespace().chain(paths.iter().copied()).map(str::to_owned)).collect()
}

fn ours(words: &str, paths: &[&str]) -> Vec<String> {
    line(env!("CARGO_BIN_EXE_slicelight"), words, paths)
}

fn floor(words: &str, paths: &[&str]) -> Vec<String> {
    line(std::env::current_exe().unwrap(), &format!("{FLOOR} {words}"), paths)
}

impl Bench {
    fn f3d(&self, scene: &[&str], work: &str, count: &str) -> Vec<String> {
        line(self.python.join("python3"), "", &[&["-c", include_str!("run_f3d.py"), work, count], scene].concat())
    }

    /// Times whole processes: for each side, all its commands one after another.
    fn processes(&self, rows: &[table::Row], sides: [Vec<Vec<String>>; 3]) {
        let [a, b, c] = sides.map(|commands| {
            move || {
                commands.iter().try_fold(vec![0.0, 0.0], |sum, words| {
                    let cost = cost::cost(self.folder.path(), words)?;
                    Ok(vec![sum[0] + cost.milliseconds, cost.mebibytes.max(sum[1])])
                })
            }
        });
        compare(rows, self.rounds, [&a, &b, &c]);
    }

    /// Compares the median frames that the programs report.
    fn frames(&self, name: &str, goal: f64, words: &str, paths: &[&str], scene: &[&str]) {
        let us = ours(&format!("bench --samples 1 --frames {FRAMES} --json {words}"), paths);
        let [a, b, c] = [us, self.f3d(scene, "frames", FRAMES), floor("frames", &[FRAMES])].map(|words| {
            move || {
                let output = Command::new(&words[0]).args(&words[1..]).current_dir(self.folder.path()).output();
                let output = output.map_err(|error| format!("{}: {error}", words[0]))?;
                let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
                let median = report.get("median_ms").unwrap_or(&report).as_f64();
                median.map(|median| vec![median]).ok_or(String::from_utf8_lossy(&output.stderr).into())
            }
        });
        compare(&[(name, "ms", goal)], self.rounds, [&a, &b, &c]);
    }

    fn model(&self, model: &str) {
        let name = Path::new(model).file_stem().unwrap().display();
        let scene = &Vec::from_iter([model].into_iter().chain(self.hdri.as_deref()));
        let flat = if self.hdri.is_some() { "--background 0,0,0" } else { "" };
        self.processes(
            &[(&format!("{name}: a still"), "ms", 5.0), (&format!("{name}: its peak memory"), "MiB", 2.0)],
            [
                ours(&format!("capture {flat} --samples 1 -o still.png"), scene),
                self.f3d(scene, "still", "1"),
                floor("still 1", &[]),
            ]
            .map(|words| vec![words]),
        );
        self.frames(&format!("{name}: a frame"), 4.0, flat, scene, scene);
        let orbit =
            ours(&format!("capture {flat} --samples 1 --orbit --frames {FRAMES} -o orbit_{{frame}}.png"), scene);
        self.processes(
            &[(&format!("{name}: an orbit"), "ms", 10.0)],
            [orbit, self.f3d(scene, "orbit", FRAMES), floor("orbit", &[FRAMES])].map(|words| vec![words]),
        );
    }

    fn drive(&self, model: &str) {
        self.frames("The drive: a frame", 3.0, "", &[], &[model]);
        self.prepare("new --format ps2 -o ps2.dat");
        self.frames("The drive on PS2", 3.0, "ps2.dat", &[], &[model]);
    }

    fn prepare(&self, words: &str) {
        cost::cost(self.folder.path(), &ours(words, &[])).unwrap_or_else(|cause| panic!("{words}: {cause}"));
    }

    fn flip(&self) {
        self.prepare("capture -o a.png");
        self.prepare("capture --set fog.end=900 -o b.png");
        let peer = line(self.python.join("flip"), "-r a.png -t b.png", &[]);
        let sides = [ours("compare a.png b.png -o map.png", &[]), peer, floor("compare a.png b.png", &[])];
        self.processes(&[("`compare`, against `flip`", "ms", 4.0)], sides.map(|words| vec![words]));
    }

    fn cocos(&self, engine: &str, compiler: &str) {
        let effects = format!("{engine}/effects");
        let peer = [shlex::split(compiler).unwrap(), vec![effects.clone()]].concat();
        let sides = [
            ours("check", &[&effects, "--engine", engine]),
            peer,
            floor("read", &[&effects, &format!("{engine}/chunks")]),
        ];
        self.processes(&[("`check`, against Cocos's compiler", "ms", 4.0)], sides.map(|words| vec![words]));
    }

    fn hlsl(&self, folder: &str) {
        const GLSLANG: &str =
            "-D -V --hlsl-dx9-compatible -S frag -e main --auto-map-bindings --auto-map-locations -o a.spv";
        let files: Vec<_> =
            std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path().display().to_string()).collect();
        let each = |command: &dyn Fn(&[&str]) -> Vec<String>| files.iter().map(|file| command(&[file])).collect();
        self.processes(
            &[(&format!("`translate` of {} files, against glslang", files.len()), "ms", 4.0)],
            [
                each(&|file| ours("translate -o a.wgsl", file)),
                each(&|file| line("glslangValidator", GLSLANG, file)),
                each(&|file| floor("read", file)),
            ],
        );
    }
}

fn main() {
    cost::serve();
    let words: Vec<_> = std::env::args().skip(1).collect();
    if words.first().is_some_and(|first| first == FLOOR) {
        return floor::run(&words[1..]);
    }
    let Arguments { models, hdri, python, hlsl, engine, cocos, rounds, .. } = Arguments::parse();
    let bench = Bench {
        folder: tempfile::tempdir().unwrap(),
        python: python.unwrap_or_default().into(),
        hdri,
        rounds: rounds.into(),
    };
    table::print_head();
    models.iter().for_each(|model| bench.model(model));
    bench.drive(models.first().map_or("", String::as_str));
    bench.flip();
    engine.zip(cocos).inspect(|(engine, compiler)| bench.cocos(engine, compiler));
    hlsl.inspect(|folder| bench.hlsl(folder));
}
