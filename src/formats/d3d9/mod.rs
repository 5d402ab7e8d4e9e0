//! Direct3D 9 shaders and effects as materials, from HLSL or from any container of bytecode.

mod describe;
mod entries;
mod material;
mod names;
mod plan;
mod reflection;
mod source;
mod states;
mod textures;
pub mod translate;
mod uniforms;
mod variables;

use std::path::PathBuf;
use std::sync::Arc;

pub use self::entries::{entries, profile};
pub use self::material::{material, pass_material};
pub use self::plan::{Plan, Planned};
pub use self::source::{BYTECODE, FORMATS, HLSL};
use crate::asset::InputFile;
use crate::codecs::bytes::{Bytes, Endian};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::options::CompileRequest;
use crate::shader::d3d9::bytecode::bls::Bls;
use crate::shader::d3d9::bytecode::{Effect, Preshader, Shader, StateValue, Technique};
use crate::shader::glsl;
use crate::shader::hlsl::{Hlsl, Options, Program};

enum Content {
    Source(Arc<Hlsl>),
    Effect(Effect<Shader, Preshader>),
    /// A bare program, or the permutations of one.
    Programs,
}

/// An open file.
pub struct D3d9 {
    pub path: PathBuf,
    /// What `inspect` calls its kind.
    pub format: &'static str,
    /// All of them, or those that `-E` and `-T` choose.
    pub programs: Vec<Program>,
    /// The permutations that are not Direct3D 9 bytecode, each with the name of its actual format.
    pub foreign: Vec<(usize, &'static str)>,
    /// Whether it has techniques, and no entry point was chosen in their place.
    pub is_effect: bool,
    content: Content,
}

pub fn is_bytecode(bytes: &[u8]) -> bool {
    Shader::detect(bytes) || Effect::detect(bytes) || Bls::detect(bytes)
}

/// What `request` says of compiling HLSL.
pub fn options(request: &CompileRequest) -> Result<Options> {
    let (defines, include) = (glsl::defines(&request.options.define)?, request.options.include.clone());
    Ok(Options { defines, include, ..Options::default() })
}

impl D3d9 {
    pub fn open(files: &Files, input: &InputFile, request: &CompileRequest, report: &mut Report) -> Result<Self> {
        let (path, file) = (&input.path, Bytes { path: &input.path, data: &input.bytes, endian: Endian::Little });
        let compiled =
            |name: String, shader: Shader| Program::Bytecode { name, path: path.clone(), shader: shader.into() };
        let mut new = Self {
            path: path.clone(),
            format: "bytecode",
            programs: vec![],
            foreign: vec![],
            is_effect: false,
            content: Content::Programs,
        };
        if input.is(&HLSL) {
            let hlsl = Arc::new(Hlsl::open(files, path, input.text(), options(request)?)?);
            let entries = entries(&hlsl, request).map_err(|error| error.in_file(path))?;
            new.is_effect = entries::uses_techniques(&hlsl, request);
            new.programs = entries.into_iter().map(|entry| Program::Source(Arc::clone(&hlsl), entry)).collect();
            return Ok(Self { format: "hlsl", content: Content::Source(hlsl), ..new });
        }
        if Effect::detect(file.data) || !is_bytecode(file.data) && files::extension(path) == "fxb" {
            let effect = Effect::read(file)?;
            new.programs = effect
                .programs
                .iter()
                .enumerate()
                .map(|(index, shader)| compiled(program_name(&effect, index), shader.clone()))
                .collect();
            new = Self {
                format: "fx_2_0",
                is_effect: request.options.entry.is_none(),
                content: Content::Effect(effect),
                ..new
            };
        } else if Bls::detect(file.data) || !is_bytecode(file.data) && files::extension(path) == "bls" {
            new.format = "bls";
            for (index, permutation) in Bls::read(file)?.permutations.into_iter().enumerate() {
                match permutation {
                    Ok(shader) => new.programs.push(compiled(index.to_string(), shader)),
                    Err(what) => new.foreign.push((index, what)),
                }
            }
            for problem in new.foreign_blocks() {
                report.warn(problem);
            }
        } else {
            new.programs.push(compiled("main".into(), Shader::read(file, 0..file.data.len())?));
            return Ok(new);
        }
        if let Some(name) = &request.options.entry {
            let found = new.programs.iter().find(|program| program.name().eq_ignore_ascii_case(name)).cloned();
            let unknown = || Diagnostic::unknown("program", name, new.programs.iter().map(Program::name)).in_file(path);
            new.programs = vec![found.ok_or_else(unknown)?];
        }
        Ok(new)
    }

    /// For each kind of permutation that cannot run, the problem that names them.
    pub fn foreign_blocks(&self) -> Vec<Diagnostic> {
        let problem = |run: &[(usize, &str)]| {
            let ((first, what), (last, _)) = (run[0], run[run.len() - 1]);
            let which = if first == last {
                format!("permutation {first} is")
            } else {
                format!("permutations {first} to {last} are")
            };
            Diagnostic::error(format!("{which} {what}, and cannot be run")).in_file(&self.path)
        };
        self.foreign.chunk_by(|a, b| (a.0 + 1, a.1) == *b).take(16).map(problem).collect()
    }

    pub fn hlsl(&self) -> Option<&Arc<Hlsl>> {
        if let Content::Source(hlsl) = &self.content { Some(hlsl) } else { None }
    }

    pub fn techniques(&self) -> Vec<String> {
        fn names<E>(techniques: &[Technique<E>]) -> Vec<String> {
            techniques.iter().map(|technique| technique.name.clone()).collect()
        }
        match &self.content {
            Content::Source(hlsl) if self.is_effect => names(&hlsl.effect.techniques),
            Content::Effect(effect) if self.is_effect => names(&effect.techniques),
            _ => Vec::new(),
        }
    }
}

/// Compiled programs have no names, so each is called after the array or the pass that holds it.
fn program_name(effect: &Effect<Shader, Preshader>, index: usize) -> String {
    let in_array = effect.variables.iter().find_map(|variable| {
        let element = variable.programs.iter().position(|program| *program == Some(index))?;
        Some(if variable.programs.len() > 1 { format!("{}[{element}]", variable.name) } else { variable.name.clone() })
    });
    let in_pass = || {
        let mut passes = effect
            .techniques
            .iter()
            .flat_map(|technique| (0..).zip(&technique.passes).map(move |pass| (technique, pass)));
        passes.find_map(|(technique, (number, pass)): (_, (usize, _))| {
            let state =
                pass.states.iter().find(|state| matches!(state.value, StateValue::Program(found) if found == index))?;
            Some(format!(
                "{}.{}.{}",
                technique.name,
                if pass.name.is_empty() { number.to_string() } else { pass.name.clone() },
                state.name
            ))
        })
    };
    in_array.or_else(in_pass).unwrap_or_else(|| index.to_string())
}
