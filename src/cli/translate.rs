//! `slicelight translate`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rayon::prelude::*;

use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files, Staged};
use crate::import::{Input, Setup};
use crate::translate::{Target, translate};

/// What is translated in a folder.
pub const SEARCHED: [&str; 11] = ["effect", "frag", "vert", "wgsl", "wfx", "fx", "hlsl", "fxb", "pso", "vso", "bls"];

#[derive(clap::Args)]
pub struct Arguments {
    /// A shader, an effect or a material; a vertex and a pixel shader together; or a folder of shaders and effects
    #[arg(value_name = "FILE", required = true, num_args = 1..=2)]
    files: Vec<PathBuf>,
    /// [default: OUT's extension, or wgsl]
    #[arg(long, ignore_case = true)]
    to: Option<Target>,
    /// The file to write, or the folder for those of a folder [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The technique within an effect [default: the first]
    #[arg(long, value_name = "NAME")]
    technique: Option<String>,
    /// One pass of it, from 0 [default: those that draw the surface]
    #[arg(long, value_name = "N")]
    pass: Option<usize>,
    #[command(flatten)]
    wfx: super::WfxOptions,
    #[command(flatten)]
    options: super::ShaderOptions,
}

pub fn run(arguments: Arguments, report: &mut Report) -> Result<ExitCode> {
    let super::WfxOptions { effect, fixed_function } = arguments.wfx;
    let (files, setup) = (
        Files::default(),
        Setup { technique: arguments.technique, effect, fixed_function, ..arguments.options.into() },
    );
    let output = arguments.output.as_deref();
    let of = |paths: &[PathBuf], target, report: &mut Report| {
        let inputs = paths.iter().map(|path| Input::read(&files, path)).collect::<Result<Vec<_>>>()?;
        translate(&files, &inputs, &setup, target, arguments.pass, report)
    };
    if let [folder] = &arguments.files[..]
        && folder.is_dir()
    {
        let target = arguments.to.unwrap_or(Target::Wgsl);
        let output = output.ok_or_else(|| Diagnostic::error("a folder needs -o, with the folder to write to"))?;
        return each_below(folder, output, target, |path, report| of(&[path.into()], target, report));
    }
    keep_sources(&arguments.files, output)?;
    let by_name = output.and_then(|path| clap::ValueEnum::from_str(&files::extension(path), true).ok());
    let bytes = of(&arguments.files, arguments.to.or(by_name).unwrap_or(Target::Wgsl), report)?;
    output.map_or_else(|| super::print(&bytes), |path| Staged::new(path, &bytes)?.commit())?;
    Ok(ExitCode::SUCCESS)
}

fn keep_sources<'a>(sources: &[PathBuf], outputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let sources: HashSet<_> = sources.iter().map(|path| files::identity(path)).collect();
    let clash = outputs.into_iter().find(|path| sources.contains(&files::identity(path)));
    clash.map_or(Ok(()), |path| Err(Diagnostic::error("the output would replace its own source").in_file(path)))
}

/// Translates on all cores. Each file keeps its path and gains an extension. One that fails does not stop the others.
fn each_below(
    folder: &Path,
    output: &Path,
    target: Target,
    translate: impl Fn(&Path, &mut Report) -> Result<Vec<u8>> + Sync,
) -> Result<ExitCode> {
    let (from, to) = (files::identity(folder), files::identity(output));
    let below = |path: &Path| path.strip_prefix(folder).unwrap_or(path).to_owned();
    let is_earlier_output = |path: &Path| !from.starts_with(&to) && from.join(below(path)).starts_with(&to);
    let mut sources = files::walk(folder);
    sources.retain(|path| SEARCHED.contains(&&*files::extension(path)) && !is_earlier_output(path));
    if sources.is_empty() {
        return Err(Diagnostic::error("the folder has no shader or effect").in_file(folder));
    }
    let outputs: Vec<_> =
        sources.iter().map(|path| output.join(below(path)).with_added_extension(target.extension())).collect();
    keep_sources(&sources, outputs.iter().map(PathBuf::as_path))?;
    let stage = |(source, output): (&PathBuf, &PathBuf)| {
        let mut report = Report::default();
        let translated = translate(source, &mut report).map_err(|error| report.warnings.push(error.in_file(source)));
        Ok((translated.ok().map(|bytes| Staged::new(output, &bytes)).transpose()?, report.warnings))
    };
    let results: Vec<_> = crate::shader::with_deep_stack(|| {
        sources.par_iter().zip(&outputs).with_max_len(1).map(stage).collect::<Result<_>>()
    })?;
    let (mut failures, mut done) = (String::new(), 0);
    for (source, (staged, problems)) in sources.iter().zip(results) {
        problems.into_iter().for_each(super::note);
        match staged {
            Some(staged) => staged.commit().map(|()| done += 1)?,
            None => failures += &format!("failed: {}\n", source.display()),
        }
    }
    super::print(format!("{failures}{done} of {} files translated\n", sources.len()))?;
    Ok(ExitCode::from(u8::from(done < sources.len())))
}
