//! HLSL in Direct3D 9's dialect, effects included.
//!
//! An entry point is written as WGSL, which naga reads. That IR draws the preview, and is what the back end compiles.

mod ast;
mod count;
mod effect;
pub mod fit;
mod integers;
mod lower;
mod parse;
mod translate;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::ast::Unit;
pub use self::ast::{Entry, Expr};
pub use self::translate::{Program, Translation, translate};
use super::d3d9::Module;
use super::d3d9::bytecode::{Effect, Profile, StateValue};
use super::preprocess::{Expanded, Preprocessor};
use super::token::{self, Fault, Position, Token};
use super::{Library, SourceFile, Sources, with_deep_stack};
use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub defines: Vec<(String, String)>,
    pub include: Vec<PathBuf>,
    /// Packs matrices by rows unless they say otherwise, as `/Zpr` does.
    pub by_rows: bool,
    /// Keeps sums and products as they are written, as `/Gis` does.
    pub strict: bool,
    /// Lets a shader write to its uniforms, as `/Gec` does.
    pub lenient: bool,
    /// Leaves an effect's arithmetic on uniforms in its programs, as `/Op` does.
    pub no_preshaders: bool,
}

/// A parsed file, with its includes.
pub struct Hlsl {
    pub effect: Effect<Entry, Expr>,
    pub options: Options,
    unit: Unit,
    sources: Sources,
    /// Without its tokens, which the unit has.
    expanded: Expanded,
}

/// The start of the first file of a library.
const START: Position = Position { file: 0, offset: 0 };

impl Hlsl {
    pub fn open(files: &Files, path: &Path, text: String, options: Options) -> Result<Self> {
        let library = Library::new(files);
        let end = Position { offset: text.trim_end().len() as u32, ..START };
        let chunk = library.chunk(library.add(path, text)?, None);
        let resolve = |name: &Token| {
            let including = library.source(name.at.file);
            let folders = [files::folder_of(&including.path), files::folder_of(path)].map(PathBuf::from);
            let folders = [&folders[..], &options.include].concat();
            let found = folders.iter().find_map(|folder| library.find(folder, name.str()));
            let found = found.ok_or_else(|| library.missing(name, &folders, name.str()).code("X1507"))?;
            found.map_err(|error| name.fault(error.message).code("X1507"))
        };
        let mut preprocessor = Preprocessor::hlsl(&resolve);
        options.defines.iter().for_each(|(name, value)| preprocessor.define(name, value, START));
        let parsed = with_deep_stack(|| {
            preprocessor.run(&chunk)?;
            parse::parse(
                std::mem::take(&mut preprocessor.output.tokens),
                token::generated("$", end)[0],
                options.by_rows,
            )
        });
        let expanded = preprocessor.output;
        let described = parsed.and_then(|unit| Ok((with_deep_stack(|| effect::describe(&unit, &library))?, unit)));
        let (effect, unit) = described.map_err(|fault| expanded.diagnose(&library, fault))?;
        Ok(Self { effect, options, unit, sources: library.sources, expanded })
    }

    fn diagnose(&self, fault: Fault) -> Diagnostic {
        self.expanded.diagnose(&self.sources, fault)
    }

    /// Checks the names and types in all its functions, whether an entry point calls them or not.
    pub fn check_functions(&self) -> Result<()> {
        let fault = with_deep_stack(|| {
            lower::Writer::new(&self.unit, &mut Module::default(), Default::default()).fault_in_any_function()
        });
        fault.map_or(Ok(()), |fault| Err(self.diagnose(fault)))
    }

    /// The file that it was opened from.
    pub fn source(&self) -> Arc<SourceFile> {
        self.sources.source(START.file)
    }

    /// That file or one that it includes, by its number.
    pub fn file(&self, number: u32) -> Option<Arc<SourceFile>> {
        self.sources.get(number)
    }

    /// The source after includes and macros.
    pub fn expanded(&self) -> String {
        token::spell(&self.unit.tokens[..self.unit.tokens.len() - 1]) + "\n"
    }

    pub fn entry(&self, name: &str, profile: Profile) -> Entry {
        let function = self.unit.functions.iter().rfind(|function| function.result.name == name);
        Entry {
            name: name.into(),
            profile,
            arguments: Vec::new(),
            at: function.map_or(0, |function| function.result.at),
        }
    }

    pub fn has_function(&self, name: &str) -> bool {
        self.unit.functions.iter().any(|function| function.result.name == name)
    }

    /// Each function that has semantics on its outputs, and whether those make it a pixel shader.
    pub fn entry_points(&self) -> Vec<(&'static str, bool)> {
        effect::entry_points(&self.unit)
    }

    /// The value that a state gets from the `static` variable `name`, if there is one that holds numbers.
    pub fn constant<E>(
        &self,
        name: &str,
        overrides: &(dyn Fn(&str) -> Option<Vec<f32>> + Sync),
    ) -> Result<Option<StateValue<E>>> {
        let Some(var) = self.unit.static_named(name) else {
            return Ok(None);
        };
        if let Some(bits) = with_deep_stack(|| self.unit.integer_in(var)) {
            return Ok(Some(StateValue::Bits(bits)));
        }
        let named = Expr { kind: ast::ExprKind::Name(var.name), at: var.at, tokens: var.at..var.at + 1 };
        Ok(Some(StateValue::Numbers(self.evaluate(&named, overrides)?)))
    }

    /// The value of an expression of a state. `overrides` gives the numbers of the uniforms that are not at their defaults.
    pub fn evaluate(&self, expr: &Expr, overrides: &(dyn Fn(&str) -> Option<Vec<f32>> + Sync)) -> Result<Vec<f32>> {
        with_deep_stack(|| lower::Evaluator(&self.unit).numbers(expr, overrides)).map_err(|fault| self.diagnose(fault))
    }
}
