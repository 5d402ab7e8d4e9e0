//! The passes of one technique, with all state expressions evaluated and all shaders selected.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use super::states::{self, Settled, States};
use super::{Content, D3d9, variables};
use crate::diag::{Diagnostic, Report, Result};
use crate::options::CompileRequest;
use crate::shader::d3d9::Machine;
use crate::shader::d3d9::bytecode::{Effect, File, Preshader, State, StateValue, Type, Variable};
use crate::shader::hlsl::Program;

#[derive(Clone, Default)]
pub struct Planned {
    pub name: String,
    /// At most one of each stage, the vertex shader first.
    pub programs: Vec<Program>,
    /// The render states, including those inherited from earlier passes. The last entry for a name wins.
    pub states: Vec<State<Settled>>,
}

#[derive(Default)]
pub struct Plan {
    pub passes: Vec<Planned>,
    pub variables: Vec<Variable<Settled>>,
    /// The variables that chose a program or a state.
    pub switches: BTreeSet<String>,
}

impl Plan {
    /// Validates the value of every state.
    pub fn check(&self) -> Result<()> {
        self.passes.iter().try_for_each(|pass| States(&pass.states).device().map(drop))?;
        self.variables
            .iter()
            .flat_map(|variable| &variable.states)
            .try_for_each(|states| States(states).sampler().map(drop))
    }
}

type Lookup<'a> = &'a (dyn Fn(&str) -> Option<Vec<f32>> + Sync);

impl D3d9 {
    pub fn plan(&self, request: &CompileRequest, report: &mut Report) -> Result<Plan> {
        let mut plan = match &self.content {
            Content::Source(hlsl) => self.settle(&hlsl.effect, &|expr, lookup| hlsl.evaluate(expr, lookup), request)?,
            Content::Effect(effect) => self.settle(effect, &|preshader, lookup| Ok(run(preshader, lookup)), request)?,
            Content::Programs => Plan::default(),
        };
        if !self.is_effect {
            let first = |pixel| self.programs.iter().find(|program| program.profile().pixel == pixel).cloned();
            let programs: Vec<_> = [false, true].into_iter().filter_map(first).collect();
            if programs.is_empty() {
                return Err(Diagnostic::error("the file has no Direct3D 9 program").in_file(&self.path));
            }
            if self.hlsl().is_some() && programs.len() < self.programs.len() {
                let names = |programs: &[Program]| programs.iter().map(Program::name).collect::<Vec<_>>().join(", ");
                let problem = Diagnostic::error(format!(
                    "the file has no technique and no `main`, so this shows {}",
                    names(&programs)
                ));
                report.warn(problem.in_file(&self.path).help(format!("-E chooses among: {}", names(&self.programs))));
            }
            plan.passes.push(Planned { programs, ..Planned::default() });
        }
        Ok(plan)
    }

    fn settle<P: Sync, E: Sync>(
        &self,
        effect: &Effect<P, E>,
        evaluate: &dyn Fn(&E, Lookup) -> Result<Vec<f32>>,
        request: &CompileRequest,
    ) -> Result<Plan> {
        let switches = Mutex::new(BTreeSet::new());
        let lookup = |name: &str| {
            let variable = effect.variable(name).filter(|variable| variable.ty.is_data())?;
            switches.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned());
            Some(variables::given(variable, request))
        };
        let element = |name: &str, index: f32| {
            let programs = effect.variable(name).map_or(&[][..], |array| &array.programs);
            let problem = || Diagnostic::error(format!("`{name}` has no shader number {index}")).in_file(&self.path);
            Ok(programs
                .get(index as usize)
                .filter(|_| index >= 0.0)
                .ok_or_else(problem)?
                .map_or(StateValue::None, StateValue::Program))
        };
        // A state's keyword takes priority over a constant of the same name.
        let named = |state: &str, word: &str| match (lookup(word), self.hlsl()) {
            (Some(numbers), _) => Ok(Some(StateValue::Numbers(numbers))),
            _ if let Some(bits) = states::keyword(state, word).or(word.parse().ok()) => {
                Ok(Some(StateValue::Bits(bits)))
            }
            (_, Some(hlsl)) if states::matters(state) => hlsl.constant(word, &lookup),
            _ => Ok(None),
        };
        let words = |state: &str, words: &str| {
            let mut bits = 0;
            for word in words.split('|') {
                bits |= match named(state, word)? {
                    Some(value) if word == words => return Ok(value),
                    Some(StateValue::Bits(own)) => own,
                    Some(StateValue::Numbers(numbers)) => numbers.first().map_or(0, |number| *number as i64 as u32),
                    _ => return Ok(StateValue::Word(word.into())),
                };
            }
            Ok::<_, Diagnostic>(StateValue::Bits(bits))
        };
        let state = |state: &State<E>| {
            let value = match &state.value {
                StateValue::None => StateValue::None,
                StateValue::Bits(bits) => StateValue::Bits(*bits),
                StateValue::Numbers(numbers) => StateValue::Numbers(numbers.clone()),
                StateValue::Program(index) => StateValue::Program(*index),
                StateValue::Word(name) if effect.variable(name).is_some_and(|it| matches!(it.ty, Type::Program(_))) => {
                    element(name, 0.0)?
                }
                StateValue::Word(word) => words(&state.name, word)?,
                StateValue::Element(name, index) if state.is("VertexShader") || state.is("PixelShader") => {
                    element(name, evaluate(index, &lookup)?.first().copied().unwrap_or_default())?
                }
                StateValue::Element(name, _) => StateValue::Word(name.clone()),
                StateValue::Computed(expr) if states::matters(&state.name) => {
                    StateValue::Numbers(evaluate(expr, &lookup)?)
                }
                StateValue::Computed(_) => StateValue::None,
            };
            Ok(State { name: state.name.clone(), index: state.index, value })
        };
        let states = |states: &Vec<State<E>>| states.iter().map(state).collect::<Result<Vec<_>>>();

        let mut plan = Plan::default();
        for Variable { name, semantic, ty, default, annotations, states: own, .. } in &effect.variables {
            let (semantic, default, annotations) = (semantic.clone(), default.clone(), annotations.clone());
            let states = own.iter().map(states).collect::<Result<_>>()?;
            plan.variables.push(Variable { semantic, default, annotations, states, ..Variable::new(name, ty.clone()) });
        }
        let (mut pass, passes) = (
            Planned::default(),
            if self.is_effect { &effect.techniques[self.technique(request)?].passes[..] } else { &[] },
        );
        for own in passes {
            pass.name.clone_from(&own.name);
            pass.states.extend(states(&own.states)?);
            let chosen = |name| match pass.states.iter().rfind(|state| state.is(name))?.value {
                StateValue::Program(index) => self.programs.get(index).cloned(),
                _ => None,
            };
            pass.programs = ["VertexShader", "PixelShader"].into_iter().filter_map(chosen).collect();
            plan.passes.push(pass.clone());
        }
        Ok(Plan { switches: switches.into_inner().unwrap_or_else(PoisonError::into_inner), ..plan })
    }

    /// Whether a technique, given by its number, has a pass.
    pub fn draws(&self, technique: usize) -> bool {
        match &self.content {
            Content::Source(hlsl) => hlsl.effect.techniques.get(technique).is_some_and(|it| !it.passes.is_empty()),
            Content::Effect(effect) => effect.techniques.get(technique).is_some_and(|it| !it.passes.is_empty()),
            Content::Programs => false,
        }
    }

    /// The technique that `request` names, by name or by number, or else the first that has a pass.
    pub fn technique(&self, request: &CompileRequest) -> Result<usize> {
        let names = self.techniques();
        let first = (0..names.len()).find(|&index| self.draws(index)).unwrap_or(0).to_string();
        let wanted = request.options.technique.as_deref().unwrap_or(&first);
        let found = names
            .iter()
            .position(|name| name == wanted)
            .or(names.iter().position(|name| name.eq_ignore_ascii_case(wanted)));
        let found = found.or(wanted.parse().ok().filter(|index| *index < names.len()));
        found.ok_or_else(|| Diagnostic::unknown("technique", wanted, &names).in_file(&self.path))
    }
}

/// The first register that a preshader writes.
fn run(preshader: &Preshader, lookup: Lookup) -> Vec<f32> {
    let mut machine = Machine::default();
    for constant in &preshader.constants {
        machine.set(constant, &lookup(&constant.name).unwrap_or_default());
    }
    machine.execute(&preshader.instructions, &|_, _| glam::Vec4::ZERO);
    machine.get(File::Const.at(0)).to_array().into()
}
