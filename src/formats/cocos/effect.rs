//! Compiles an effect's passes under a choice of switches.

use crate::asset::Switch;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use naga::ShaderStage;

use super::engine::{self, Geometry};
use super::project::Project;
use super::switches::{Defines, with_on};
use super::syntax::{EffectFile, Pass, definition};
use super::unit::Unit;
use crate::diag::{Cause, Diagnostic, Report, Result};
use crate::options::CompileRequest;
use crate::scene::Program;
use crate::shader::glsl::Linker;
use crate::shader::preprocess::Preprocessor;
use crate::shader::token::{self, Fault, Kind, Position, Token};
use crate::shader::{Chunk, Library, Memo, Translated, with_deep_stack};

/// The effects of one scene. Its materials share each, with all that is compiled from it.
pub struct Effects<'a> {
    pub library: &'a Library<'a>,
    known: Memo<PathBuf, Result<CocosEffect<'a>>>,
}

impl<'a> Effects<'a> {
    pub fn new(library: &'a Library<'a>) -> Self {
        Self { library, known: Memo::default() }
    }

    pub fn open(
        &self,
        path: &Path,
        text: impl FnOnce() -> Result<String>,
        request: &CompileRequest,
    ) -> Result<CocosEffect<'a>> {
        self.known.get(path.into(), || CocosEffect::open(self.library, path, text()?, request))
    }
}

/// Clones share all but their macros.
#[derive(Clone)]
pub struct CocosEffect<'a> {
    pub file: Arc<EffectFile>,
    pub library: &'a Library<'a>,
    /// The engine's. A pass gets those that it tests.
    pub macros: Defines,
    /// The file's number in the library.
    number: u32,
    project: Arc<Project>,
    programs: BTreeMap<String, Arc<Chunk>>,
    known: Arc<Known>,
}

/// A pass, with its warnings.
type Translation = (Translated, Report);

#[derive(Default)]
struct Known {
    units: Memo<String, Result<Arc<Unit>>>,
    /// By the pass's name and all its macros.
    translated: Memo<(String, Defines), Result<Arc<Translation>>>,
    bound: Memo<String, Result<Arc<Program>>>,
}

impl<'a> CocosEffect<'a> {
    fn open(library: &'a Library<'a>, path: &Path, text: String, request: &CompileRequest) -> Result<Self> {
        let number = library.add(path, text.clone())?;
        let file = EffectFile::parse(path, text)?;
        let programs: BTreeMap<_, _> = file
            .programs
            .iter()
            .map(|(name, range)| (name.clone(), library.chunk(number, Some(range.clone()))))
            .collect();
        if let Some((token, sign)) = programs.values().find_map(|program| sign_of_creator_2(&program.tokens)) {
            let message = format!("this is an effect for Cocos Creator 2.x, and only 3.x effects open: {sign}");
            return Err(Diagnostic::error(message).at(library.place(token.at)));
        }
        Ok(Self {
            library,
            number,
            project: Project::around(library.files, path, request)?.into(),
            programs,
            macros: Defines::new(),
            known: Arc::default(),
            file: file.into(),
        })
    }

    /// The include token for `program:entry`, positioned where the pass names it.
    fn root(&self, reference: &str) -> Token {
        let at = Position { file: self.number, offset: self.file.offset_of(reference) as u32 };
        Token {
            text: reference.split(':').next().unwrap_or_default().trim().into(),
            kind: Kind::Path,
            ..token::generated("_", at)[0]
        }
    }

    fn unit(&self, reference: &str) -> Result<Arc<Unit>> {
        let resolve = |path: &Token| match self.programs.get(path.str()) {
            Some(program) => Ok(Arc::clone(program)),
            None => self.project.find(self.library, path).map_err(|fault| {
                match crate::diag::nearest(path.str(), self.programs.keys().map(String::as_str)) {
                    Some(name) => fault.help(format!("did you mean the CCProgram `{name}`?")),
                    None => fault,
                }
            }),
        };
        self.known.units.get(reference.into(), || {
            with_deep_stack(|| Unit::new(&self.root(reference), entry_of(reference), &resolve))
                .map(Arc::new)
                .map_err(|fault| self.library.diagnose(fault, |_| None))
        })
    }

    fn stages<'p>(&self, pass: &'p Pass) -> Result<Vec<(ShaderStage, &'p str)>> {
        match (&*pass.vert, &*pass.frag, &*pass.compute) {
            ("", _, "") | (_, "", "") => {
                Err(Diagnostic::error("a pass needs `vert` and `frag`, or `compute`").at(self.file.place_of("passes")))
            }
            (vert, frag, "") => Ok(vec![(ShaderStage::Fragment, frag), (ShaderStage::Vertex, vert)]),
            (.., compute) => Ok(vec![(ShaderStage::Compute, compute)]),
        }
    }

    /// The switches of `passes`, each once.
    pub fn switches(&self, passes: &[&Pass]) -> Result<Vec<Switch>> {
        let mut all = Vec::<Switch>::new();
        for pass in passes {
            let units = self
                .stages(pass)?
                .into_iter()
                .rev()
                .map(|(_, reference)| self.unit(reference))
                .collect::<Result<Vec<_>>>()?;
            for switch in pass
                .switch
                .iter()
                .map(|name| Switch::boolean(name))
                .chain(units.iter().flat_map(|unit| unit.switches.clone()))
            {
                match all.iter_mut().find(|known| known.name == switch.name) {
                    Some(known) if known.kind == Switch::boolean("").kind && known.tooltip.is_empty() => {
                        *known = switch
                    }
                    Some(_) => {}
                    None => all.push(switch),
                }
            }
        }
        Ok(all)
    }

    /// Whether `word` stands anywhere in a pass's source, under any switch.
    pub fn mentions(&self, pass: &Pass, word: &str) -> bool {
        self.stages(pass)
            .into_iter()
            .flatten()
            .any(|(_, reference)| self.unit(reference).is_ok_and(|unit| unit.mentions(word)))
    }

    pub fn geometry(&self, pass: &Pass) -> Geometry {
        Geometry::of(|word| self.unit(&pass.vert).is_ok_and(|unit| unit.mentions(word)))
    }

    fn compile(&self, passes: &[&Pass], defines: &Defines, report: &mut Report) -> Result<Vec<Translated>> {
        passes.iter().map(|pass| self.compile_pass(pass, defines, report)).collect()
    }

    pub fn compile_pass(&self, pass: &Pass, defines: &Defines, report: &mut Report) -> Result<Translated> {
        let switches = self.switches(&[pass])?;
        let defaults = switches.iter().map(|switch| (switch.name.clone(), switch.values().swap_remove(0)));
        let fixed = engine::CONSTANTS.map(|(name, value)| (name.into(), value.into()));
        let is_tested = |name: &String| name == engine::GAME_FOG || switches.iter().any(|switch| switch.name == *name);
        let of_engine = self.macros.clone().into_iter().filter(|(name, _)| is_tested(name));
        let embedded = pass.embedded_macros.iter().flatten().map(|(name, value)| (name.clone(), definition(value)));
        let all: Defines = defaults.chain(fixed).chain(of_engine).chain(defines.clone()).chain(embedded).collect();
        let known = self.known.translated.get((pass.name(), all.clone()), || {
            let mut own = Report::default();
            Ok(Arc::new((self.translate(pass, &all, &mut own)?, own)))
        })?;
        known.1.warnings.iter().for_each(|warning| report.warn(warning.clone()));
        Ok(known.0.clone())
    }

    /// The program that `bind` gives. Materials that say the same in `key` share it.
    pub fn bound(&self, key: &str, bind: impl FnOnce() -> Result<Program>) -> Result<Arc<Program>> {
        self.known.bound.get(format!("{key} {:?}", self.macros), || bind().map(Arc::new))
    }

    fn translate(&self, pass: &Pass, defines: &Defines, report: &mut Report) -> Result<Translated> {
        let stages = self.stages(pass)?;
        let geometry = if pass.compute.is_empty() { self.geometry(pass) } else { Geometry::Mesh };
        let mut linker = Linker::new(self.library, geometry.dialect());
        for &(stage, reference) in &stages {
            let (unit, root) = (self.unit(reference)?, self.root(reference));
            let resolve = |path: &Token| unit.resolve(path);
            let mut source = Preprocessor::glsl(&resolve, 300);
            for (name, value) in unit.constants.iter().cloned().chain(defines.clone()) {
                source.define(&name, &value, root.at);
            }
            let main = match (entry_of(reference), stage) {
                ("main", _) => String::new(),
                (entry, ShaderStage::Vertex) => format!("void main() {{ gl_Position = {entry}(); }}"),
                (entry, ShaderStage::Fragment) => {
                    format!("layout(location = 0) out vec4 cc_FragColor;\nvoid main() {{ cc_FragColor = {entry}(); }}")
                }
                (entry, _) => format!("void main() {{ {entry}(); }}"),
            };
            let done = with_deep_stack(|| {
                source
                    .append("#version 300 es", root.at)
                    .and_then(|()| source.run(&*unit.resolve(&root)?))
                    .and_then(|()| source.append(&main, root.at))
            });
            let mut source = source.output;
            done.map_err(|fault| source.diagnose(self.library, fault))?;
            for pragma in &source.pragmas {
                let problem = |keyword: &Token, rest| source.diagnose(self.library, keyword.fault(token::spell(rest)));
                match &pragma[..] {
                    [_, keyword, rest @ ..] if keyword.is("error") => return Err(problem(keyword, rest)),
                    [_, keyword, rest @ ..] if keyword.is("warning") => report.warn(problem(keyword, rest)),
                    [_, keyword, _, _, name, rest @ ..] if keyword.is("deprecate") => {
                        if let Some(used) = source.tokens.iter().find(|token| token.text == name.text) {
                            return Err(source.diagnose(
                                self.library,
                                used.fault(format!("`{}` is deprecated: {}", name.text, token::spell(rest))),
                            ));
                        }
                    }
                    _ => {}
                }
            }
            if let Some(call) = token::undeclared(&source.tokens, "saturate") {
                report.warn(source.diagnose(
                    self.library,
                    call.fault("since Cocos Creator 3.8, `saturate` needs #include <common/common-define>"),
                ));
                let overloads = ["float", "vec2", "vec3", "vec4"]
                    .map(|ty| format!("{ty} saturate({ty} x) {{ return clamp(x, 0.0, 1.0); }}\n"));
                source.tokens.splice(..0, token::generated(&overloads.concat(), root.at));
            }
            for fault in refused_by_cocos(&source.tokens) {
                report.warn(source.diagnose(self.library, fault));
            }
            linker.add(stage, &source, root.at, report)?;
        }
        Ok(linker.finish(&pass.name()))
    }

    /// Compiles `passes` under `defines`. If that fails, boolean switches that `defines` leaves open are turned on
    /// until it works: many effects declare their texture under one.
    pub fn settle(
        &self,
        passes: &[&Pass],
        defines: &Defines,
        report: &mut Report,
    ) -> Result<(Defines, Vec<Translated>)> {
        let attempt = |on: &[&Switch]| {
            let (mut warnings, defines) = (Report::default(), with_on(defines, on));
            let programs = self.compile(passes, &defines, &mut warnings)?;
            Ok::<_, Diagnostic>((defines, programs, warnings))
        };
        let (defines, programs, warnings) = attempt(&[]).or_else(|error| {
            let switches = self.switches(passes)?;
            let mut on: Vec<_> =
                switches.iter().filter(|switch| switch.is_boolean() && super::switches::is_open(switch, defines)).take(64).collect();
            if error.cause == Cause::Limit || on.is_empty() {
                return Err(error);
            }
            let mut best = attempt(&on).or_else(|all_on| {
                // With the switches on, the error is the author's real mistake; with them off it is only an undeclared
                // name.
                let hidden = matches!(error.cause, Cause::Undeclared(name) if passes.iter().any(|pass| self.declares(pass, &name)));
                let alone = on.iter().find_map(|&switch| Some((switch, attempt(&[switch]).ok()?)));
                let (switch, done) = alone.ok_or(if hidden { all_on } else { error.clone() })?;
                on = vec![switch];
                Ok::<_, Diagnostic>(done)
            })?;
            for switch in on.clone() {
                let fewer: Vec<_> = on.iter().copied().filter(|other| other.name != switch.name).collect();
                if !fewer.is_empty()
                    && let Ok(done) = attempt(&fewer)
                {
                    (on, best) = (fewer, done);
                }
            }
            let names = on.iter().map(|switch| &*switch.name).collect::<Vec<_>>().join(", ");
            report.warn(Diagnostic {
                message: format!("turned on {names}, because otherwise: {}", error.message),
                help: None,
                ..error
            });
            Ok(best)
        })?;
        for warning in warnings.warnings {
            report.warn(warning);
        }
        Ok((defines, programs))
    }

    fn declares(&self, pass: &Pass, name: &str) -> bool {
        name.starts_with("cc_") || pass.properties.iter().flatten().any(|(property, _)| property == name)
    }
}

fn entry_of(reference: &str) -> &str {
    reference.split_once(':').map_or("main", |(_, entry)| entry.trim())
}

fn sign_of_creator_2(tokens: &[Token]) -> Option<(&Token, &'static str)> {
    tokens.iter().enumerate().find_map(|(index, token)| match &tokens[index..] {
        [path, ..] if path.kind == Kind::Path && path.is("texture") => Some((token, "it includes `texture`")),
        [sampler, name, ..] if sampler.is("sampler2D") && name.is("texture") => {
            Some((name, "a sampler is named `texture`"))
        }
        [uniform, _, open, rest @ ..] if uniform.is("uniform") && open.is("{") => {
            let close = rest.iter().position(|token| token.is("}"))?;
            let ends = |token: &Token| token.is(";") || token.is("[");
            (!rest[close + 1..].iter().take(2).any(ends)).then_some((&rest[close], "this block has no closing `;`"))
        }
        _ => None,
    })
}

/// Uniforms that draw here, but that Cocos's own compiler refuses.
fn refused_by_cocos(tokens: &[Token]) -> impl Iterator<Item = Fault> {
    let is_odd = |token: &&Token| {
        token.str().ends_with("vec3") || token.str().starts_with("mat") && matches!(&token.str()[3..], "2" | "3")
    };
    tokens.iter().enumerate().filter(|(_, token)| token.is("uniform")).filter_map(move |(index, uniform)| match &tokens
        [index + 1..]
    {
        [_, open, rest @ ..] if open.is("{") => rest
            .iter()
            .take_while(|token| !token.is("}"))
            .find(is_odd)
            .map(|ty| ty.fault(format!("Cocos refuses a {} in a uniform block", ty.text))),
        rest => (!rest
            .iter()
            .take(3)
            .any(|token| ["sampler", "image", "texture"].iter().any(|kind| token.str().contains(kind))))
        .then(|| uniform.fault("in Cocos, a uniform that is not a texture must be in a block")),
    })
}
