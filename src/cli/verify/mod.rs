//! `slicelight verify`.

mod account;
mod subjects;

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use self::account::Account;
use super::progress::Bar;
use crate::capture::Progress;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::options::{CaptureOptions, CompileOptions, SceneOptions, Setup, Size};
use crate::params::Assignment;
use crate::render::{Gpu, Renderer};
use crate::scene::shapes::Shape;
use crate::verify::{self, Status, Trial, Verifier};

#[derive(clap::Args)]
pub struct Arguments {
    /// Shaders, effects and materials, or folders to search for them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Compare with this port, or with fxc's bytecode; give it twice for a vertex and a pixel shader
    #[arg(long, value_name = "PORT")]
    against: Vec<PathBuf>,
    /// Print every trial as JSON
    #[arg(long)]
    json: bool,
    /// The folder for the pictures of a mismatch
    #[arg(short, long, value_name = "DIR", default_value = "slicelight-mismatches")]
    output: PathBuf,
    /// The number of trials of each technique
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..=1000))]
    trials: u32,
    /// Run only this trial, from 0
    #[arg(long, value_name = "N", conflicts_with = "trials")]
    trial: Option<u32>,
    /// Choose other trials
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// The levels by which a channel may differ
    #[arg(long, value_name = "LEVELS", default_value_t = verify::TOLERANCE, value_parser = clap::value_parser!(u8).range(..255))]
    tolerance: u8,
    /// Hold a value in every trial, such as material.count=4
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<Assignment>,
    /// Hold a texture in every trial
    #[arg(long = "texture", value_name = "SLOT=FILE")]
    textures: Vec<Assignment>,
    /// Hold the time in every trial
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    time: Option<f32>,
    /// Draw on this shape in every trial
    #[arg(long, ignore_case = true)]
    shape: Option<Shape>,
    /// [default: 128x96]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// One technique of an effect [default: all]
    #[arg(long, value_name = "NAME")]
    technique: Option<String>,
    /// Part of the name of the device that draws the translation; see `adapters`
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    #[command(flatten)]
    wfx: super::WfxOptions,
    #[command(flatten)]
    options: super::ShaderOptions,
}

const MAX_SIDE: u32 = 2048;

pub fn run(files: &Files, arguments: Arguments) -> Result<ExitCode> {
    let Arguments { set, textures, time, shape, size, technique, adapter, .. } = arguments;
    let super::WfxOptions { effect, fixed_function } = arguments.wfx;
    let setup = Setup {
        scene: SceneOptions { set, textures, time, shape, ..SceneOptions::default() },
        capture: CaptureOptions { size, adapter, ..CaptureOptions::default() },
        compile: CompileOptions { technique, effect, fixed_function, ..arguments.options.into() },
    };
    setup.check().map_err(|(_, error)| error)?;
    if size.is_some_and(|size| size.0.max_element() > MAX_SIDE) {
        return Err(Diagnostic::error(format!("the sides of a trial's picture are at most {MAX_SIDE}")));
    }
    crate::formats::check_options(files, &setup.compile)?;
    let port = subjects::port(files, &arguments.against, &setup)?;
    files.protect(setup.scene.textures.iter().map(|texture| &texture.text));
    let (found, unreadable) = subjects::find(files, &arguments.paths, port.is_some(), &setup)?;
    // Among several files, one that lacks the technique fails alone.
    let lacks: Option<Vec<_>> = found.iter().chain(&port).map(verify::Subject::lacked_technique).collect();
    lacks.into_iter().flatten().next().map_or(Ok(()), Err)?;

    let mut renderer = Renderer::new(&Gpu::open(setup.capture.adapter.as_deref())?);
    let mut verifier = Verifier::new(files, &mut renderer)?;
    verifier.tolerance = arguments.tolerance;
    let mut account = Account::new(files, arguments.output, &arguments.against, arguments.tolerance);
    let numbers = arguments.trial.map_or(0..=arguments.trials - 1, |number| number..=number);
    let trials = numbers.map(|number| Trial::new(arguments.seed, number));
    let (bar, mut entries) = (Bar::new(found.len(), "files"), Vec::new());
    let mut add = |entry: account::Entry| {
        if !arguments.json {
            bar.aside(|| {
                entry.diagnostics.iter().for_each(super::note);
                super::print(&entry.text)
            })?;
        }
        entries.push(entry);
        Ok::<_, Diagnostic>(())
    };
    for (path, error) in unreadable {
        add(account.file(&mut verifier, &path, &[], Report { warnings: vec![error], ..Report::default() }))?;
    }
    for file in &found {
        let mut report = Report::default();
        let programs = file.programs(port.as_ref()).unwrap_or_else(|error| {
            report.warnings.push(error);
            Default::default()
        });
        let mut proofs = Vec::new();
        for (subject, port) in programs.pairs {
            let trials = trials.clone().take_while(|_| !bar.stopped());
            let mut proof = verifier.prove(&subject, port.as_ref(), trials, &mut report)?;
            proof.left_out.extend(programs.unported.iter().map(|name| format!("{name} (the port lacks it)")));
            proofs.push((proof, subject));
        }
        bar.go_on()?;
        add(account.file(&mut verifier, file.path(), &proofs, report))?;
        bar.advance(1.0);
    }
    drop(bar);

    let count = |status| entries.iter().filter(|entry| entry.status == status).count();
    let [agree, differ, inconclusive, errors] =
        [Status::Agrees, Status::Differs, Status::Inconclusive, Status::Error].map(count);
    if arguments.json {
        let files: Vec<_> = entries.iter().map(|entry| &entry.json).collect();
        let summary = json!({"agree": agree, "differ": differ, "inconclusive": inconclusive, "errors": errors});
        super::print_json(&json!({"files": files, "summary": summary, "seed": arguments.seed}))?;
    } else {
        let rest = [(differ, "differ"), (inconclusive, "inconclusive"), (errors, "with errors")];
        let rest = rest.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}"));
        let references: String = account.references.iter().map(|name| format!("reference: {name}\n")).collect();
        super::print(format!("{references}{agree} of {} files agree{}\n", entries.len(), rest.collect::<String>()))?;
    }
    Ok(ExitCode::from(u8::from(agree < entries.len())))
}
