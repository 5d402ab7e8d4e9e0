//! `slicelight translate`.

use std::path::PathBuf;

use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::import::{Input, Setup};
use crate::translate::{Target, translate};

#[derive(clap::Args)]
pub struct Arguments {
    /// A shader, an effect or a material; or a vertex and a pixel shader together
    #[arg(value_name = "FILE", required = true, num_args = 1..=2)]
    files: Vec<PathBuf>,
    /// [default: OUT's extension, or wgsl]
    #[arg(long, ignore_case = true)]
    to: Option<Target>,
    /// The file to write [default: standard output]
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

pub fn run(arguments: Arguments, report: &mut Report) -> Result<()> {
    let super::WfxOptions { effect, fixed_function } = arguments.wfx;
    let (files, setup) = (
        Files::default(),
        Setup { technique: arguments.technique, effect, fixed_function, ..arguments.options.into() },
    );
    let by_name =
        arguments.output.as_deref().and_then(|path| clap::ValueEnum::from_str(&files::extension(path), true).ok());
    let inputs = arguments.files.iter().map(|path| Input::read(&files, path)).collect::<Result<Vec<_>>>()?;
    if let Some(output) = arguments
        .output
        .as_ref()
        .filter(|output| inputs.iter().any(|input| files::identity(&input.path) == files::identity(output)))
    {
        return Err(Diagnostic::error("the output would replace its own source").in_file(output));
    }
    let target = arguments.to.or(by_name).unwrap_or(Target::Wgsl);
    let bytes = translate(&files, &inputs, &setup, target, arguments.pass, report)?;
    arguments.output.as_ref().map_or_else(|| super::print(&bytes), |path| files::write_atomic(path, &bytes))
}
