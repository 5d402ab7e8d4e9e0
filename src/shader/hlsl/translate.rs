//! The programs of a pass as one module of WGSL.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::lower::{Attempt, Findings, Writer};
use super::{Entry, Hlsl};
use crate::diag::{Diagnostic, Report, Result};
use crate::shader::d3d9::bytecode::{Profile, Shader, Type};
use crate::shader::d3d9::{Counted, FixedFunction, Linked, Module, StageBody, attribute};
use crate::shader::token::{Fault, Position};
use crate::shader::{Preview, Stages, validate, with_deep_stack};

#[derive(Clone)]
pub enum Program {
    Source(Arc<Hlsl>, Entry),
    Bytecode { name: String, path: PathBuf, shader: Arc<Shader> },
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.profile(), self.name())
    }
}

impl Program {
    pub fn name(&self) -> &str {
        match self {
            Self::Source(_, Entry { name, .. }) | Self::Bytecode { name, .. } => name,
        }
    }

    pub fn profile(&self) -> Profile {
        match self {
            Self::Source(_, entry) => entry.profile,
            Self::Bytecode { shader, .. } => shader.profile,
        }
    }

    /// Its instructions and its budget. Source is compiled for that.
    pub fn count(&self) -> Result<Counted> {
        match self {
            Self::Source(hlsl, entry) => hlsl.count(entry),
            Self::Bytecode { name, path, shader } => Ok(Counted::read(name, path, shader)),
        }
    }
}

/// Valid WGSL, with the entry points `vs_main` and `fs_main`, and what it was made from.
#[derive(Debug)]
pub struct Translation {
    pub programs: Vec<Program>,
    pub fixed: FixedFunction,
    /// What its uniform block and its textures hold.
    pub module: Module,
    pub stages: Stages,
    /// The byte at which each line of the WGSL starts, and the HLSL that it came from.
    pub starts: Vec<(usize, Option<Position>)>,
}

/// Stages that naga has accepted.
pub(super) struct Accepted<T> {
    pub module: Module,
    pub stages: Vec<StageBody>,
    pub linked: Linked,
    pub parsed: T,
    pub warnings: Vec<Diagnostic>,
    /// The type of each expression that was reached, by its tokens, if that was asked for.
    pub types: HashMap<Range<usize>, Type>,
}

/// `programs` is at most one of each stage.
pub fn translate(
    programs: &[Program],
    legacy_multiply: bool,
    fixed: FixedFunction,
    report: &mut Report,
) -> Result<Translation> {
    let link = |module: &mut Module, stages: &[StageBody]| {
        let [vertex, pixel] = [false, true].map(|pixel| stages.iter().find(|stage| stage.profile.pixel == pixel));

        module.link(vertex, pixel, &fixed)
    };
    let start = || {
        let mut module = Module::new(legacy_multiply, fixed.samplings.clone());
        module.is_translation = true;
        module
    };
    let accepted = with_deep_stack(|| lower(programs, &start, false, &link, &|linked| Stages::of(&linked.text)))?;
    accepted.warnings.into_iter().for_each(|warning| report.warn(warning));
    let untiled =
        accepted.stages.iter().any(|stage| stage.profile.pixel && stage.inputs.iter().any(|it| it.usage == "VPOS"));
    let half_pixel = programs.iter().any(|program| !program.profile().pixel);
    let preview = Preview { attribute: Some(attribute), half_pixel, untiled, ..Preview::default() };
    let stages = Stages { preview, ..accepted.parsed };
    Ok(Translation {
        programs: programs.into(),
        fixed,
        module: accepted.module,
        stages,
        starts: accepted.linked.starts,
    })
}

/// Writes the programs, again if the first attempt finds that it must.
pub(super) fn lower<T>(
    programs: &[Program],
    start: &dyn Fn() -> Module,
    with_types: bool,
    link: &dyn Fn(&mut Module, &[StageBody]) -> Linked,
    parse: &dyn Fn(&Linked) -> Result<T, validate::Failure>,
) -> Result<Accepted<T>> {
    let (mut attempt, mut last_source) = (Attempt::default(), None);
    loop {
        let (mut module, mut stages, mut warnings, mut types) = (start(), Vec::new(), Vec::new(), HashMap::new());
        let written = attempt.written.len();
        let same_file = |a: &Program, b: &Program| matches!((a, b), (Program::Source(a, _), Program::Source(b, _)) if Arc::ptr_eq(a, b));
        for group in programs.chunk_by(same_file) {
            match &group[0] {
                Program::Bytecode { shader, .. } => stages.push(module.add_bytecode(shader)?),
                Program::Source(hlsl, _) => {
                    module.declared = hlsl.expanded.resources.iter().map(|it| it.name.as_str()).collect();
                    let numbers = Some(&hlsl.expanded.numbers).filter(|_| module.is_translation);
                    let mut writer = Writer::new(&hlsl.unit, &mut module, attempt);
                    writer.macros.numbers = numbers;
                    writer.findings.types = with_types.then(HashMap::new);
                    for program in group {
                        let Program::Source(_, entry) = program else { continue };
                        stages.push(writer.stage(entry).map_err(|fault| hlsl.diagnose(fault))?);
                    }
                    let Writer { attempt: learned, findings: Findings { warnings: found, types: typed }, .. } = writer;
                    let shown =
                        found.into_iter().filter(|warning| !hlsl.options.lenient || warning.code != Some("X3025"));
                    warnings.extend(shown.take(100).map(|warning| hlsl.diagnose(warning)));
                    (attempt, last_source, types) = (learned, Some(hlsl), typed.unwrap_or_default());
                }
            }
        }
        if attempt.written.len() > written {
            continue;
        }
        let linked = link(&mut module, &stages);
        match parse(&linked) {
            Ok(parsed) => return Ok(Accepted { module, stages, linked, parsed, warnings, types }),
            Err(_) if last_source.is_some() && !attempt.cautious => attempt.cautious = true,
            Err((span, message)) => {
                let message = format!("this does not translate to WGSL: {message}");
                let at = span.and_then(|span| linked.position(span.start)).unwrap_or(super::START);
                let is_one_file = programs.chunk_by(same_file).count() == 1;
                return Err(match last_source.filter(|_| is_one_file) {
                    Some(hlsl) => hlsl.diagnose(Fault {
                        at,
                        site: at,
                        message,
                        help: None,
                        code: None,
                        cause: Default::default(),
                    }),
                    None => Diagnostic::error(message),
                });
            }
        }
    }
}
