//! `slicelight bench`.

use std::time::Instant;

use crate::capture;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::options::{CaptureOptions, Setup};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(files: &Files, Arguments { json, setup }: Arguments, report: &mut Report) -> Result<()> {
    let (document, mut renderer) = super::open_for_drawing(
        files,
        Setup { capture: CaptureOptions { orbit: true, ..setup.capture }, ..setup },
        report,
    )?;
    if !capture::fits_device(document.size()) {
        return Err(Diagnostic::error("bench draws each frame at once, and this size needs tiles"));
    }
    let frames = document.setup.capture.frames.unwrap_or(60);
    let orbit = document.frames(frames)?;
    let mut times = Vec::new();
    // The first frame builds pipelines and uploads textures, and is not counted.
    for frame in std::iter::once(0).chain(0..frames) {
        let (scene, view) = orbit.get(frame)?;
        let start = Instant::now();
        renderer.draw(&scene, &view)?;
        renderer.gpu().finish()?;
        times.push((start.elapsed().as_secs_f64() * 1e5).round() / 100.0);
    }
    let first = times.remove(0);
    times.sort_by(f64::total_cmp);
    let (median, p99) = (times[times.len() / 2], times[(times.len() * 99).div_ceil(100) - 1]);
    let (adapter, view) = (renderer.gpu().adapter.get_info().name, document.view()?);
    if json {
        return super::print_json(&serde_json::json!({
            "adapter": adapter, "frames": frames, "median_ms": median, "p99_ms": p99,
            "first_ms": first, "width": view.size.x, "height": view.size.y, "samples": view.samples, "pipelines": renderer.pipelines_built(),
            "primitives": renderer.primitives_drawn() / u64::from(frames + 1),
        }));
    }
    super::print(format!(
        "{adapter}: {frames} frames of {}x{} with --samples {}: median {median} ms, p99 {p99} ms, first {first} ms\n",
        view.size.x, view.size.y, view.samples
    ))
}
