//! GLSL to WGSL.
//!
//! naga reads only Vulkan's GLSL 450, rejects much that is valid, and miscompiles a few constructs. So a stage is
//! parsed and type-checked here, and written again in the small part of GLSL 450 that naga gets right. Only what
//! `main` reaches is written. Only that is checked, unless the stage declares a version of GLSL ES.

mod ast;
mod atomics;
mod entry;
mod es;
mod link;
mod listing;
mod lower;
mod names;
mod parse;
mod types;

use naga::ShaderStage;

pub use self::es::Es;
pub use self::listing::Listing;
pub use self::lower::{Bindings, Dialect, Rules, TARGET_HEIGHT, Varying};
use self::lower::{Lowered, Options, Shared};
use self::parse::Parser;
pub use super::attributes::MESH;
use super::preprocess::Expanded;
use super::reflect::Stages;
use super::token::{self, Fault, Position};
use super::{Library, validate, wgsl, with_deep_stack};
use crate::diag::{Diagnostic, Report, Result};
use crate::scene::EntryPoint;

pub(super) type Translation = Result<EntryPoint, validate::Failure>;

/// A run that translates more stages, as a check of a project does, keeps only the text of the rest. The IR is several
/// times as large.
const MAX_KEPT_MODULES: usize = 32;

/// Translates the stages of one program. The fragment stage goes first, and decides which varyings exist.
pub struct Linker<'a> {
    library: &'a Library<'a>,
    pub(super) dialect: Dialect,
    pub(super) shared: Shared,
    pub(super) stages: Stages,
    pub(super) listings: Vec<Listing>,
    /// The fragment stage's part in the link, if it is linked.
    fragment: Option<link::Side>,
}

impl<'a> Linker<'a> {
    pub fn new(library: &'a Library<'a>, dialect: Dialect) -> Self {
        Self {
            library,
            dialect,
            shared: Shared::default(),
            stages: Stages::default(),
            listings: Vec::new(),
            fragment: None,
        }
    }

    /// What the fragment stage reads from the vertex stage.
    pub fn varyings(&self) -> &[Varying] {
        &self.shared.varyings
    }

    /// Adds a stage. `start` is blamed if there is no `main`.
    pub fn add(&mut self, stage: ShaderStage, source: &Expanded, start: Position, report: &mut Report) -> Result<()> {
        self.add_under(&Rules::default(), stage, source, start, report)
    }

    /// Adds a stage that must keep to `rules`.
    pub fn add_under(
        &mut self,
        rules: &Rules,
        stage: ShaderStage,
        source: &Expanded,
        start: Position,
        report: &mut Report,
    ) -> Result<()> {
        with_deep_stack(|| self.translate(rules, stage, source, start, report))
            .map_err(|fault| source.diagnose(self.library, fault))
    }

    fn entry_point(&self, stage: ShaderStage, lowered: &Lowered) -> Translation {
        if self.library.only_lowers {
            return Ok(EntryPoint::default());
        }
        let text: String = lowered.lines.iter().flat_map(|(line, _)| [line, "\n"]).collect();
        self.library.translations.get(format!("{stage:?}{:?}{text}", lowered.signature), || {
            let keeps_ir = self.library.translations.count() < MAX_KEPT_MODULES;
            through_naga(&text, stage, &lowered.signature)
                .map(|entry| if keeps_ir { entry } else { EntryPoint { ir: None, ..entry } })
        })
    }

    fn translate(
        &mut self,
        rules: &Rules,
        stage: ShaderStage,
        source: &Expanded,
        start: Position,
        report: &mut Report,
    ) -> Result<(), Fault> {
        let unit = if source.tokens.is_empty() { Default::default() } else { Parser::new(&source.tokens, 0).unit()? };
        let start = token::generated("main", start)[0];
        let precisions = rules.es.as_ref().map(|es| es::check(es, &source.tokens, &unit, stage)).transpose()?;
        let all_invariant = source
            .pragmas
            .iter()
            .any(|line| line.iter().map(token::Token::str).eq(["pragma", "STDGL", "invariant", "(", "all", ")"]));
        let invariant = all_invariant || unit.is_invariant("gl_Position");
        self.shared.bindings.reserve(stage, &source.resources);
        let attempt = |cautious| {
            let mut shared = self.shared.clone();
            let options =
                Options { stage, dialect: self.dialect, rules, numbers: &source.numbers, invariant, cautious };
            let lowered = lower::stage(&source.tokens, &unit, options, &mut shared, start)?;
            let wgsl = self.entry_point(stage, &lowered);
            Ok::<_, Fault>((
                wgsl.map_err(|(span, message)| lowered.blame(span).unwrap_or(start).fault(message)),
                lowered,
                shared,
            ))
        };
        // naga evaluates constants itself, and refuses those that come out infinite or undefined.
        let (wgsl, lowered, shared) = match attempt(false)? {
            (Err(first), ..) => Some(attempt(true)?).filter(|second| second.0.is_ok()).ok_or(first)?,
            done => done,
        };
        let Lowered { lines, signature, warnings, live, mut ports, .. } = lowered;
        let version = source.pragmas.iter().find(|line| line[0].is("version"));
        if rules.linked {
            for port in &mut ports {
                port.precision = precisions.as_ref().and_then(|all| all.get(&port.name.text)).copied();
            }
            let side = link::Side {
                ports,
                version: version.and_then(|line| line.get(1)).copied(),
                is_es: rules.es.is_some(),
                old_storage: source.tokens.iter().find(|token| token.is("attribute") || token.is("varying")).copied(),
            };
            match &self.fragment {
                Some(fragment) => link::check(&side, fragment)?,
                None => self.fragment = Some(side),
            }
        }
        warnings.into_iter().take(100).for_each(|warning| report.warn(source.diagnose(self.library, warning)));
        *if stage == ShaderStage::Vertex { &mut self.stages.vertex } else { &mut self.stages.fragment } = wgsl?;
        (self.stages.globals, self.shared) = (shared.globals.clone(), shared);

        let dead = unit
            .functions
            .iter()
            .enumerate()
            .filter(|(index, _)| !live.contains(index))
            .map(|(_, function)| &function.tokens);
        let undefined = unit.prototypes().map(|prototype| &prototype.tokens).filter(|tokens| {
            !source.tokens[(*tokens).clone()]
                .iter()
                .any(|token| self.shared.called.iter().any(|called| *called == token.str()))
        });
        let mut kept = vec![true; source.tokens.len()];
        dead.chain(undefined).for_each(|tokens| kept[tokens.clone()].fill(false));
        let files = source.tokens.chunk_by(|a, b| a.site.file == b.site.file).map(|run| run[0].site.file);
        self.listings.push(Listing {
            sources: files.map(|file| (file, self.library.source(file))).collect(),
            stage,
            lowered: lines.into(),
            signature,
            version: version.map(|line| format!("#{}\n", token::spell(line))).unwrap_or_default(),
            original: self.library.source(start.at.file),
            tokens: source.tokens.iter().zip(kept).filter_map(|(token, kept)| kept.then_some(*token)).collect(),
        });
        Ok(())
    }
}

/// The IR of a lowered stage.
pub(super) fn read(
    text: &str,
    stage: ShaderStage,
    signature: &entry::Signature,
) -> Result<naga::Module, validate::Failure> {
    let mut module = naga::front::glsl::Frontend::default().parse(&stage.into(), text).map_err(|failure| {
        let first = failure.errors.first();
        (
            first.and_then(|error| error.meta.to_range()),
            format!("naga cannot translate this: {}", first.map(|error| error.kind.to_string()).unwrap_or_default()),
        )
    })?;
    atomics::upgrade(&mut module);
    entry::finish(&mut module, stage, signature);
    Ok(module)
}

fn through_naga(text: &str, stage: ShaderStage, signature: &entry::Signature) -> Translation {
    wgsl::write(&read(text, stage, signature)?)
        .map(|parsed| parsed.entry_point(0))
        .map_err(|(span, message)| (span, format!("naga cannot translate this: {message}")))
}

/// The `-D` flags as names and values.
pub fn defines(flags: &[String]) -> Result<Vec<(String, String)>> {
    let define = |flag: &String| {
        let (name, value) = flag.split_once('=').unwrap_or((flag, "1"));
        if crate::codecs::text::identifiers(name).next() != Some(name) || value.contains(['\n', '\r', '#']) {
            return Err(Diagnostic::error(format!("-D {flag:?} is not NAME or NAME=VALUE on one line")));
        }
        Ok((name.to_owned(), value.trim().to_owned()))
    };
    flags.iter().map(define).collect()
}
