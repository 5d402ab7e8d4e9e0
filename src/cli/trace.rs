//! `slicelight trace`.

use std::fmt::Write;

use glam::UVec2;
use serde_json::{Value as Json, json};

use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::options::Setup;
use crate::trace::{Step, Trace, Tracer};

#[derive(clap::Args)]
pub struct Arguments {
    /// The pixel of the picture that `capture` would draw, from 0,0 at its top left
    #[arg(long, value_name = "X,Y", value_parser = pixel)]
    pixel: UVec2,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setup: Setup,
}

fn pixel(text: &str) -> Result<UVec2, String> {
    let number = |text: &str| text.trim().parse().ok();
    let pixel = text.split_once(',').and_then(|(x, y)| Some(UVec2::new(number(x)?, number(y)?)));
    pixel.ok_or_else(|| "expected two whole numbers, such as 320,180".into())
}

pub fn run(files: &Files, Arguments { pixel, json, setup }: Arguments, report: &mut Report) -> Result<()> {
    let (document, renderer) = super::open_for_drawing(files, setup, report)?;
    let (scene, view) = document.frames(1)?.get(0)?;
    let traces = Tracer::new(&renderer, &scene, &document.programs)?.pixel(&view, pixel)?;
    if traces.is_empty() {
        let message = format!("the shader draws nothing at pixel {},{}", pixel.x, pixel.y);
        return Err(Diagnostic::error(message).help("`capture` with the same options shows where it draws"));
    }
    let is_truncated = traces.iter().any(|trace| trace.is_truncated);
    if is_truncated {
        super::note("note: the shader works out more values than a trace holds, so the last ones are missing");
    }
    if !json {
        return super::print(traces.iter().map(text).collect::<String>());
    }
    let steps = |of: fn(&Trace) -> &[Step]| {
        Json::from_iter(traces.iter().flat_map(|trace| shown(of(trace)).map(|step| describe(step, trace.pass))))
    };
    super::print_json(&json!({
        "pixel": pixel.to_array(), "width": view.size.x, "height": view.size.y,
        "discarded": traces.iter().all(Trace::is_discarded), "truncated": is_truncated,
        "vertex": traces[0].vertex, "vertex_steps": steps(|trace| &trace.vertex_steps), "steps": steps(|trace| &trace.steps),
    }))
}

/// The steps of the author's own code.
fn shown(steps: &[Step]) -> impl Iterator<Item = &Step> {
    steps.iter().filter(|step| step.site.line.is_some())
}

fn describe(step: &Step, pass: usize) -> Json {
    let mut entry = step.site.describe();
    (entry["value"], entry["pass"]) = (step.value.describe(), pass.into());
    entry
}

fn text(trace: &Trace) -> String {
    let (mut text, vertex) = (String::new(), format!("vertex {}", trace.vertex.unwrap_or_default()));
    for (title, steps) in [(&*vertex, &trace.vertex_steps), ("fragment", &trace.steps)] {
        if shown(steps).next().is_some() {
            _ = writeln!(text, "pass {}, {title}:", trace.pass);
        }
        for Step { site, value } in steps {
            site.line.iter().for_each(|line| _ = writeln!(text, "  {line}: {} = {value}", site.name));
        }
    }
    text
}
