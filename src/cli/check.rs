//! `slicelight check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rayon::prelude::*;
use serde_json::{Value as Json, json};

use super::paradise;
use crate::diag::{Diagnostic, Report, Result, Severity};
use crate::document::Document;
use crate::files::{self, Files};
use crate::import::cocos::{Cocos, project};
use crate::import::paradise::Resources;
use crate::import::plain::Plain;
use crate::import::{FileKind, Input, Setup};
use crate::shader::with_deep_stack;
use crate::shader::{Library, glsl};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files of any kind, or folders to search for shaders, effects, materials and game files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print each file's programs and problems as JSON
    #[arg(long)]
    json: bool,
    /// Also try each value of each switch, and all the booleans on together
    #[arg(long)]
    permutations: bool,
    /// The Paradise technique or material that shaders are held against
    #[arg(long, value_name = "NAME")]
    technique: Option<String>,
    /// Make a missing texture or import an error
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    options: super::ShaderOptions,
}

/// What is checked in a folder, besides what translates and Cocos materials.
const GAME_FILES: [&str; 5] = ["bndl", "bundle", "blp", "m2", "wmo"];

pub fn run(files: &Files, arguments: Arguments) -> Result<ExitCode> {
    let setup = Setup { strict: arguments.strict, ..arguments.options.into() };
    glsl::defines(&setup.define)?;
    setup.engine.as_deref().map(project::engine_in).transpose()?;
    let is_searched = |path: &PathBuf| match &*files::extension(path) {
        "mtl" => Input::read(files, path).is_ok(),
        other => super::translate::SEARCHED.contains(&other) || GAME_FILES.contains(&other),
    };
    let mut paths = Vec::new();
    for path in &arguments.paths {
        let found = if path.is_dir() {
            files::walk(path).into_iter().filter(is_searched).collect()
        } else {
            files.read(path).map(|_| vec![path.clone()])?
        };
        if found.is_empty() {
            return Err(Diagnostic::error("the folder has no shader, effect, material or game file").in_file(path));
        }
        paths.extend(found);
    }
    let library = Library::new(files);
    let bundles: Vec<_> = arguments.paths.iter().filter_map(|path| super::read_paradise(files, path, None)).collect();
    let paired = Setup { technique: arguments.technique, ..setup.clone() };
    if let Some(name) = &paired.technique {
        if bundles.is_empty() {
            return Err(Diagnostic::error("--technique has no Paradise file to choose from"));
        }
        if let Ok(resources) = Resources::open(&bundles, &mut Report::default()) {
            resources.find_shading(name)?;
        }
    }
    let check = |path: &PathBuf| {
        let mut report = Report { strict: setup.strict, ..Report::default() };
        let outcomes = match bundles.iter().find(|bundle| bundle.path == *path) {
            Some(bundle) => paradise::check::file(bundle, &bundles, &mut report).map(named),
            None => programs(&library, path, &setup, arguments.permutations, &mut report).and_then(|outcomes| {
                paradise::check::shader(files, path, &bundles, &paired, &mut report).map(|()| outcomes)
            }),
        };
        let outcomes = outcomes.unwrap_or_else(|error| vec![Err(error)]);
        let mut names = Vec::new();
        for outcome in outcomes {
            match outcome {
                Ok(program) => names.push(program),
                Err(error) if report.warnings.contains(&error) => {}
                Err(error) => report.warnings.push(error),
            }
        }
        (report.warnings.iter().all(|problem| problem.severity == Severity::Warning), report.warnings, names)
    };
    let results: Vec<_> = with_deep_stack(|| paths.par_iter().with_max_len(1).map(check).collect());
    let failed = results.iter().filter(|(ok, ..)| !ok).count();
    if arguments.json {
        let entries = paths.iter().zip(&results).map(|(path, (ok, diagnostics, programs))| json!({"path": path.display().to_string(), "ok": ok, "diagnostics": diagnostics, "programs": programs}));
        super::print_json(&json!({"files": entries.collect::<Vec<_>>()}))?;
    } else {
        results.iter().flat_map(|(_, diagnostics, _)| diagnostics).for_each(super::note);
        let is_alone = |programs: &[Json]| paths.len() == 1 && programs.len() <= 2;
        let budgets: String = paths
            .iter()
            .zip(&results)
            .map(|(path, (ok, _, programs))| budgets(path, programs, *ok && is_alone(programs)))
            .collect();
        let failures: String = paths
            .iter()
            .zip(&results)
            .filter(|(_, (ok, ..))| !ok)
            .map(|(path, _)| format!("failed: {}\n", path.display()))
            .collect();
        super::print(format!("{budgets}{failures}{} of {} files pass\n", paths.len() - failed, paths.len()))?;
    }
    Ok(ExitCode::from(u8::from(failed > 0)))
}

fn named(outcomes: Vec<Result<String>>) -> Vec<Result<Json>> {
    outcomes.into_iter().map(|outcome| outcome.map(|name| json!({"name": name}))).collect()
}

/// The budget of each Direct3D 9 program. A lone file's programs also show who holds their constant registers.
fn budgets(path: &Path, programs: &[Json], is_alone: bool) -> String {
    let text = |json: &Json| json.as_str().unwrap_or_default().to_owned();
    let program = |program: &Json| {
        let holders = program["registers"].as_array().into_iter().flatten().filter(|_| is_alone);
        let holders: String =
            holders.map(|it| format!("  {:<10}{}\n", text(&it["registers"]), text(&it["holder"]))).collect();
        format!(
            "{}: {} {}: {}\n{holders}",
            path.display(),
            text(&program["name"]),
            text(&program["profile"]),
            text(&program["summary"])
        )
    };
    programs.iter().filter(|program| program.get("budget").is_some()).map(program).collect()
}

/// Each program in a file, or what is wrong with it.
fn programs(
    library: &Library,
    path: &Path,
    setup: &Setup,
    permutations: bool,
    report: &mut Report,
) -> Result<Vec<Result<Json>>> {
    let input = Input::read(library.files, path)?;
    Ok(named(match input.kind {
        FileKind::Hlsl | FileKind::Bytecode => return super::d3d9::check(library.files, &input, setup, report),
        FileKind::Cocos => Cocos::open(library, &input, setup)?
            .check(permutations, report)
            .into_iter()
            .map(|outcome| outcome.map(|program| program.name))
            .collect(),
        FileKind::CocosMaterial => Cocos::open(library, &input, setup)?
            .material(setup, report)?
            .programs
            .into_iter()
            .map(|program| Ok(program.name))
            .collect(),
        FileKind::Vertex | FileKind::Fragment | FileKind::Wgsl => {
            vec![Ok(Plain::open(library, &[&input], setup, report)?.program.name)]
        }
        FileKind::Paradise(_) => paradise::check::file(&input, &[], report)?,
        FileKind::Wfx => super::wfx::check(library.files, &input, setup, report)?,
        _ => {
            let document = Document::open(library.files, Setup { files: vec![path.into()], ..setup.clone() }, report)?;
            paradise::check::add_mismatches(document, report);
            Vec::new()
        }
    }))
}
