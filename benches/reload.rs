//! Times a file's save, and a slider's move, to the finished new picture, beside one frame of the same scene.

use std::error::Error;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use slicelight::document::{Session, Watcher};
use slicelight::options::{CaptureOptions, SceneOptions, Setup};
use slicelight::render::{Gpu, Renderer};

const ROUNDS: usize = 21;

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}

/// `content` gives the watched file's bytes for each round.
fn measure(gpu: &Gpu, name: &str, others: &[&Path], content: impl Fn(usize) -> Vec<u8>) -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join(name);
    std::fs::write(&path, content(0))?;
    let files = others.iter().map(Into::into).chain([path.clone()]).collect();
    let mut session = Session::open(
        &Default::default(),
        Setup {
            scene: SceneOptions { files, ..SceneOptions::default() },
            capture: CaptureOptions { samples: Some(1), ..CaptureOptions::default() },
            ..Setup::default()
        },
        None,
    )?;
    let (waker, woken) = mpsc::channel();
    let (mut watcher, mut renderer) = (Watcher::new(move || _ = waker.send(()))?, Renderer::new(gpu));
    let mut draw = |session: &Session| -> Result<(Duration, usize), Box<dyn Error>> {
        let (start, before) = (Instant::now(), renderer.pipelines_built());
        renderer.draw(&session.document().scene(), &session.document().view()?)?;
        gpu.finish()?;
        Ok((start.elapsed(), renderer.pipelines_built() - before))
    };
    watcher.update(&mut session);
    let (mut frames, mut drags, mut reloads, mut built) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for round in 1..=ROUNDS {
        draw(&session)?;
        frames.push(draw(&session)?.0);
        let start = Instant::now();
        session.set("drag", "fog.start", &(round as f32).into())?;
        built += draw(&session)?.1;
        drags.push(start.elapsed());
        let (bytes, start) = (content(round), Instant::now());
        std::fs::write(&path, bytes)?;
        while !watcher.update(&mut session) {
            woken.recv_timeout(Duration::from_secs(10))?;
        }
        draw(&session)?;
        reloads.push(start.elapsed());
    }
    let [frame, drag, reload] = [frames, drags, reloads].map(median);
    println!("| {name} | {frame:.1} ms | {drag:.1} ms | {built} | {reload:.1} ms |");
    Ok(())
}

/// Any further arguments are models to show.
fn main() -> Result<(), Box<dyn Error>> {
    let gpu = Gpu::open(None)?;
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let models: Vec<&Path> = arguments.iter().map(Path::new).collect();
    println!("| File | A frame | A slider's move | Pipelines that it builds | A save |\n{}|", "|---".repeat(5));
    let noon = slicelight::formats::burnout::environment::noon(None)?;
    measure(&gpu, "ENVIRO.DAT", &models, |round| {
        let mut file = noon.clone();
        file.set_values(&[("fog.end".into(), (900.0 + round as f32).into())].into());
        file.bytes().to_vec()
    })?;
    measure(&gpu, "scene.toml", &models, |round| format!("stage = 'drive'\n[set]\nfog.end = {}", 900 + round).into())?;
    // Each round's shader is new to every cache, so this includes translating and compiling it.
    let seed = std::process::id() as usize % 9000;
    let effect = include_str!("../shaders/drive/water.effect")
        .replace("#include \"./ripples\"", include_str!("../shaders/drive/ripples.chunk"));
    measure(&gpu, "water.effect", &models, |round| effect.replace("90.0", &format!("{}.{seed:04}", 60 + round)).into())
}
