//! World of Warcraft's effect files, in the shipped dialect and the earlier one with pass types and render states.
//!
//! One grammar takes both: in `Pass(...)`, a leading number counts texture stages and a leading word is a pass type.

mod problems;
pub mod state;
mod syntax;
mod value;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use self::problems::{Problems, Text};
use self::state::{OPERATIONS, PASS_TYPES, STATES, State, number_of};
pub use self::syntax::Word;
use self::syntax::{Call, KEYWORDS};
use crate::diag::{Diagnostic, Place, Report, Result, Severity};
use crate::params::{Value, Values};

const MAX_BYTES: usize = 16 << 20;
/// The game takes one pass on each path.
const MAX_PASSES: usize = 16;

/// One `Pass`.
#[derive(Clone, Debug, Default)]
pub struct Pass {
    pub start: usize,
    /// What it sets, by [`State::key`].
    pub states: Values,
    /// The shipped dialect's count of texture stages.
    pub stage_count: Option<usize>,
    /// The earlier dialect's second argument, which changes nothing.
    pub pass_count: Option<u32>,
    pub vertex: Option<Word>,
    pub pixel: Option<Word>,
    /// The shader for when specular light is on.
    pub specular: Option<Word>,
}

/// One `Effect`, with the passes of each of its two paths.
#[derive(Clone, Debug, Default)]
pub struct WfxEffect {
    pub name: Word,
    /// The earlier dialect's second argument, which changes nothing.
    pub argument: Option<String>,
    pub fixed: Vec<Pass>,
    pub shader: Vec<Pass>,
    /// Absent for an effect that no file holds.
    pub(crate) source: Option<Arc<Text>>,
}

impl WfxEffect {
    pub fn path(&self) -> Option<&Path> {
        self.source.as_ref().map(|text| text.path.as_path())
    }

    /// The place of a byte of its file.
    pub fn place(&self, at: usize) -> Option<Place> {
        self.source.as_ref().map(|text| text.place(at))
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.name.text.eq_ignore_ascii_case(name)
    }

    /// The index of the effect called `name`, in any letter case.
    pub fn find(effects: &[Self], name: &str) -> Result<usize> {
        let position = |name: &str| effects.iter().position(|effect| effect.is_called(name));
        // Later clients have only the second of the two.
        let renamed =
            || if name.eq_ignore_ascii_case("ShadowMapRender") { position("ShadowMapRenderSL") } else { None };
        position(name).or_else(renamed).ok_or_else(|| {
            Diagnostic::unknown("effect", name, effects.iter().map(|effect| &effect.name.text))
                .at(effects.first().and_then(Self::path).map(Place::file))
        })
    }

    /// Keeps the last of the effects that share a name.
    pub fn distinct(mut effects: Vec<Self>, report: &mut Report) -> Vec<Self> {
        let (mut last, mut kept) = (HashMap::new(), vec![true; effects.len()]);
        let again = effects.iter().enumerate().filter_map(|(index, effect)| {
            kept[last.insert(effect.name.text.to_ascii_lowercase(), index)?] = false;
            Some(effect)
        });
        for effect in again.collect::<Vec<_>>().into_iter().take(100) {
            let message = format!("effect `{}` is defined again; this one is used", effect.name.text);
            report.warn(Diagnostic::error(message).at(effect.place(effect.name.start)));
        }
        let mut kept = kept.into_iter();
        effects.retain(|_| kept.next() == Some(true));
        effects
    }
}

/// The effects of a file; at least one. The first error is returned, and every other problem goes to `report`.
pub fn parse(path: &Path, text: String, report: &mut Report) -> Result<Vec<WfxEffect>> {
    if text.len() > MAX_BYTES {
        return Err(Diagnostic::error("the file is larger than the limit of 16 MiB").in_file(path));
    }
    let (text, mut problems) = (Arc::new(Text::new(path, text)), Problems::default());
    let calls = syntax::parse(&text, &mut problems);
    let effects: Vec<_> = only(&calls, 0, &mut problems)
        .into_iter()
        .map(|call| WfxEffect { source: Some(Arc::clone(&text)), ..effect(call, &mut problems) })
        .collect();
    if effects.is_empty() && !problems.has_errors() {
        problems.error(0, "the file has no `Effect(name) { ... }`");
    }
    let mut problems = problems.located(&text);
    let first = problems.iter().position(|problem| problem.severity == Severity::Error);
    let first = first.map(|index| problems.remove(index));
    report.warnings.extend(problems);
    let effects = WfxEffect::distinct(effects, report);
    first.map_or(Ok(effects), Err)
}

/// The calls that belong at `depth`. The game passes over the others, and so do we, with a warning.
fn only<'a>(calls: &'a [Call], depth: usize, problems: &mut Problems) -> Vec<&'a Call> {
    let (known, unknown): (Vec<_>, Vec<_>) = calls.iter().partition(|call| KEYWORDS[depth].contains(&&*call.name.text));
    for Word { text: name, start } in unknown.into_iter().map(|call| &call.name).take(2000) {
        let mut problem = Diagnostic::unknown("call", name, KEYWORDS[depth]);
        if let Some(level) = KEYWORDS.iter().position(|names| names.contains(&&**name)).filter(|&level| level > 0) {
            problem = Diagnostic::error(format!("`{name}` is ignored here"))
                .help(format!("it belongs inside {}", KEYWORDS[level - 1].join(" or ")));
        } else if State::named(name).is_some_and(State::is_render_state) {
            problem = problem.help(format!(
                "a state is set by RenderStateI, RenderStateF or RenderStateARGB: `RenderStateI({name}, ...)`"
            ));
        }
        problems.add(*start, Severity::Warning, problem);
    }
    known
}

fn effect(call: &Call, problems: &mut Problems) -> WfxEffect {
    let argument = call.arguments.get(1).map(|word| word.text.clone());
    let mut effect = WfxEffect { name: call.argument(0), argument, ..WfxEffect::default() };
    if effect.name.text.is_empty() {
        problems.error(call.name.start, "the effect has no name");
    }
    for block in only(&call.body, 1, problems) {
        let is_shader = block.name.text == "Shader";
        let (passes, limit) = match is_shader {
            true => (&mut effect.shader, "the game asserts that a Shader block has exactly one pass"),
            false => (&mut effect.fixed, "the game asserts that a FixedFunc block has at most one pass"),
        };
        for call in only(&block.body, 2, problems) {
            let pass = pass(call, is_shader, problems);
            if let Some(count) = pass.pass_count.filter(|&count| count > 1 || is_shader && count == 0) {
                problems.warn(call.argument(1).start, format!("the pass count is {count}, but {limit}"));
            }
            match passes.len() {
                0 => {}
                MAX_PASSES => {
                    problems.error(pass.start, format!("a block has more than the limit of {MAX_PASSES} passes"))
                }
                _ => problems.warn(pass.start, format!("{limit}; all are drawn here")),
            }
            passes.push(pass);
        }
        if is_shader && passes.is_empty() {
            problems.warn(block.name.start, format!("{limit}, and this has none"));
        }
    }
    effect
}

fn pass(call: &Call, is_shader: bool, problems: &mut Problems) -> Pass {
    let (mut pass, first) = (Pass { start: call.name.start, ..Pass::default() }, call.argument(0));
    match (first.text.parse::<usize>(), number_of(PASS_TYPES, &first.text)) {
        (Ok(count), _) => {
            pass.stage_count = Some(count.min(2));
            if count > 2 {
                problems.warn(first.start, format!("a pass has at most 2 stages, not {count}"));
            }
        }
        (_, Some(number)) => _ = pass.states.insert("pass_type".into(), Value::Int(number)),
        _ if first.text.is_empty() || first.text.eq_ignore_ascii_case("Default") => {}
        _ => {
            let unknown = Diagnostic::unknown("pass type", &first.text, ["Default"].iter().chain(PASS_TYPES));
            problems.add(first.start, Severity::Error, unknown);
        }
    }
    if let Some(count) = call.arguments.get(1) {
        pass.pass_count = count.text.parse().ok();
        if pass.pass_count.is_none() {
            problems.warn(count.start, format!("the pass count `{}` is not a whole number", count.text));
        }
    }
    for call in only(&call.body, 3, problems) {
        let (name, word) = (&*call.name.text, call.argument(0));
        match (name, State::named(name)) {
            _ if name.starts_with("RenderState") => pass.states.extend(render_state(call, problems)),
            (_, operation) if operation.is_some() == is_shader => {
                let block = if is_shader { "FixedFunc" } else { "Shader" };
                problems.warn(call.name.start, format!("`{name}` is ignored here: it belongs in the {block} block"));
            }
            (_, Some(state)) if pass.stage_count.is_some_and(|count| state.stage >= Some(count)) => {
                problems
                    .warn(call.name.start, format!("`{name}` is ignored: `Pass({})` has no such stage", first.text));
            }
            (_, Some(state)) => {
                let number = number_of(OPERATIONS, &word.text).unwrap_or_else(|| {
                    let unknown = Diagnostic::unknown("operation", &word.text, OPERATIONS);
                    let message = format!("{}; it is read as Mod", unknown.message);
                    problems.add(word.start, Severity::Warning, Diagnostic { message, ..unknown });
                    0
                });
                pass.states.insert(state.key.clone(), Value::Int(number));
            }
            ("VertexShader", _) => pass.vertex = Some(word),
            ("PixelShader", _) => pass.pixel = Some(word),
            _ => pass.specular = Some(word),
        }
    }
    for (_, message) in state::idle(&pass.states) {
        problems.warn(pass.start, message);
    }
    pass
}

fn render_state(call: &Call, problems: &mut Problems) -> Option<(String, Value)> {
    let name = call.argument(0);
    if let Some(state) = State::named(&name.text).filter(|state| state.is_render_state()) {
        return Some((state.key.clone(), state.read(call, problems)?));
    }
    let known = STATES.iter().filter(|state| state.is_render_state()).map(|state| &state.name);
    let problem = match name.text.eq_ignore_ascii_case("Unknown") {
        true => Diagnostic::error("the render state `Unknown` stands for a name that the game lacks; it is ignored"),
        false => Diagnostic::unknown("render state", &name.text, known),
    };
    problems.add(name.start, Severity::Warning, problem);
    None
}
