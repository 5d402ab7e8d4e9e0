//! naga IR to Direct3D 9 instructions, for Shader Models 2 and 3.
//!
//! The function runs on symbols, which gives a graph of scalars with no calls and no branches. That is simplified,
//! joined into vectors again, ordered, and given registers. The later steps are heuristics, so several are tried.

mod algebra;
mod allocate;
mod execute;
mod expression;
mod graph;
mod join;
mod literals;
mod math;
mod pack;
mod place;
mod pointer;
mod registers;
mod repeat;
mod schedule;
mod select;
mod vector;

use self::execute::Executor;
use self::expression::Value;
use self::graph::{Cell, Graph, Op, Ref};
use self::place::Tactics;
use self::registers::Registers;
use self::vector::{Read, Swizzles};
use super::{Linked, Module, Stage};
use crate::format::d3d9::{Base, File, Instruction, Opcode, Profile, Shader};
use crate::shader::validate;

/// Past this many nodes a program is far outside any budget, and only one way of packing it is tried.
const THOROUGH_NODES: usize = 3000;
const MAX_NODES: usize = 40_000;

/// Something that fxc would refuse.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub code: &'static str,
    pub message: String,
    /// In the WGSL. Past its end, it means the entry point.
    pub offset: usize,
}

/// What the source says of a uniform or a sampler.
pub struct Declared {
    pub name: &'static str,
    /// The constant registers that it asks for. They are kept from other uniforms even where it does not use them.
    pub pin: Option<std::ops::Range<u32>>,
    pub default: Vec<f32>,
}

#[derive(Clone, Copy)]
pub struct Manner {
    /// Keeps sums and products as they were written.
    pub strict: bool,
    /// Reads arithmetic on uniforms alone from registers, as if a preshader had done it. The result is only for counting.
    pub preshader: bool,
}

/// A stage, ready for [`Self::compile`].
pub struct Parsed {
    module: naga::Module,
    info: naga::valid::ModuleInfo,
}

impl Parsed {
    /// Reads what [`Module::bare`] or [`Module::function`] wrote.
    pub fn new(linked: &Linked) -> Result<Self, validate::Failure> {
        validate::parse_module(&linked.text).map(|(module, info)| Self { module, info })
    }

    /// Runs the function `stage`. Gives whether the pixel is killed, and then the function's result.
    fn run(
        &self,
        graph: Graph,
        profile: Profile,
        block: Vec<Ref>,
        arguments: Vec<Value>,
    ) -> Result<(Executor<'_>, Vec<Ref>), Problem> {
        let mut executor = Executor {
            module: &self.module,
            info: &self.info,
            profile,
            graph,
            problems: vec![],
            statements: 0,
            scope: 0,
        };
        let mut memory = vec![vec![Ref::ZERO].into()];
        for (_, global) in self.module.global_variables.iter() {
            memory.push(match global.init {
                _ if global.space == naga::AddressSpace::Uniform => block.clone().into(),
                Some(init) => executor.constant(&self.module.global_expressions, init)?.into(),
                None => vec![Ref::ZERO; executor.size(global.ty)].into(),
            });
        }
        let stage = self.module.functions.iter().find(|(_, function)| function.name.as_deref() == Some("stage"));
        let result = stage.map(|(handle, _)| executor.call(handle, arguments, &mut memory)).transpose()?;
        Ok((executor, [memory[0].to_vec(), result.unwrap_or_default()].concat()))
    }

    /// The program, whose instructions have offsets in the WGSL as their origins, and what fxc would refuse in it.
    pub fn compile(
        &self,
        module: &Module,
        stage: &Stage,
        declared: &[Declared],
        manner: Manner,
    ) -> Result<(Shader, Vec<Problem>), Problem> {
        let (mut graph, mut block, profile) =
            (Graph::new(manner.strict), vec![Ref::ZERO; module.numbers()], stage.profile);
        for (index, uniform) in module.uniforms.iter().enumerate() {
            let bases = uniform
                .ty
                .leaves("")
                .into_iter()
                .flat_map(|(_, numeric, _)| std::iter::repeat_n(numeric.base, numeric.count()));
            for ((&(_, cell), (register, lane)), base) in uniform.cells.iter().zip(uniform.ty.packing()).zip(bases) {
                let value = graph.node(Op::Uniform(Cell { uniform: index, register, lane }), []);
                let range = if base == Base::Bool { (0.0, 1.0) } else { (f32::NEG_INFINITY, f32::INFINITY) };
                block[cell] = graph.promise(value, range, !base.is_float());
            }
        }
        let input = |input| Value::Numbers((0..4).map(|lane| graph.node(Op::Input(input, lane), [])).collect());
        let arguments = (0..stage.inputs.len()).map(input).collect();
        let (Executor { mut graph, mut problems, .. }, mut roots) = self.run(graph, profile, block, arguments)?;
        // Where a test decides the kill, `texkill` makes that test itself.
        roots[0] = match graph.parts(roots[0], Opcode::Cmp) {
            Some([tested, Ref::ZERO, Ref::ONE]) => tested,
            _ => graph.select(roots[0], -Ref::ONE, Ref::ZERO),
        };
        for (values, (_, mask)) in roots[1..].chunks_mut(4).zip(&stage.outputs) {
            values[mask.count_ones() as usize..].fill(Ref::ZERO);
        }
        let graph = if manner.preshader { select::hoist(&graph, &mut roots, module.uniforms.len()) } else { graph };
        let graph = select::select(&graph, &mut roots, profile);
        let uses = graph.uses(roots.iter().copied());
        let size = uses.iter().filter(|uses| **uses > 0).count();
        if size > MAX_NODES {
            let message = format!("the program has {size} scalar operations, which is too many to count");
            return Err(Problem { code: if profile.pixel { "X5608" } else { "X5615" }, message, offset: usize::MAX });
        }
        let (registers, siblings) =
            (Registers::new(&graph, &uses, module, stage, declared), pack::siblings(&graph, &uses));
        let (hurried, facts) = (size > THOROUGH_NODES, (&uses[..], &siblings[..]));
        let attempt = |tactics| {
            finish(&pack::pack(&graph, &roots, facts, &registers, profile, tactics), &registers, profile, hurried)
        };
        let tactics = |bits: u8| Tactics {
            natural: bits & 1 == 0,
            widen: bits & 2 == 0,
            eager: bits & 4 != 0,
            lend: bits & 8 == 0,
        };
        let mut tried: Vec<_> =
            [0, 5, 3].into_iter().take(if hurried { 1 } else { 3 }).map(tactics).filter_map(attempt).collect();
        // The rest only matter close to a limit.
        if tried.iter().all(|shader| score(shader).0 > 0) {
            tried.extend(
                [10, 1, 2, 4, 6, 7].into_iter().take(if hurried { 1 } else { 6 }).map(tactics).filter_map(attempt),
            );
        }
        let shader = tried.into_iter().min_by_key(score).ok_or(Problem {
            code: "X4532",
            message: "the instructions cannot be ordered".into(),
            offset: usize::MAX,
        })?;
        problems.extend(registers.problems);
        Ok((shader, problems))
    }
}

/// The numbers that a function with no inputs gives, if they are constant. `block` is the uniform block.
pub fn evaluate(linked: &Linked, block: &[f32]) -> Option<Vec<f32>> {
    let (parsed, mut graph) = (Parsed::new(linked).ok()?, Graph::new(false));
    let block = block.iter().map(|number| graph.number(*number)).collect();
    let (executor, result) = parsed.run(graph, Profile::PS_2_0, block, Vec::new()).ok()?;
    result[1..].iter().map(|value| executor.graph.value(*value)).collect()
}

/// Lower is better: how far it is over its limits, and then what it spends.
fn score(shader: &Shader) -> (usize, usize, usize, usize) {
    let budget = shader.budget();
    let over = budget.meters(shader.profile).into_iter().map(|(_, used, limit)| used.saturating_sub(limit)).sum();
    (over, budget.arithmetic, budget.constants, budget.temps)
}

/// Gives literals their registers, orders the steps, and gives temporaries theirs. Stops at the first that fits.
fn finish(packed: &pack::Packed, registers: &Registers, profile: Profile, hurried: bool) -> Option<Shader> {
    let attempt = |batch: usize, (deepest, reuse): (bool, bool), scarce: bool| {
        let (mut steps, mut temps) = (schedule::schedule(packed, batch, deepest)?, packed.temps);
        let free = (0..).filter(|index| !registers.taken.contains(&File::Const.at(*index)));
        let literals = literals::allocate(&mut steps, Swizzles::of(profile), scarce, free);
        let indices = packed
            .indices
            .iter()
            .map(|(key, read)| (*key, Read { source: schedule::joined(packed, read.source), ..*read }));
        let steps = literals::open_ports(steps, &indices.collect(), reuse, &mut temps);
        let mut instructions: Vec<_> = literals
            .into_iter()
            .map(|(register, held)| Instruction::define(register, held.map(Option::unwrap_or_default)))
            .collect();
        let rounds =
            Instruction { words: [255, 0, 0, 0], ..Instruction::new(Opcode::DefI, Some(File::Int.at(0).into()), []) };
        instructions.extend((!packed.repeats.is_empty()).then_some(rounds));
        instructions.extend(registers.declarations.iter().cloned());
        instructions.extend(allocate::allocate(&steps, temps, |temp| packed.carried.contains_key(&temp)));
        let creator = concat!("Slicelight ", env!("CARGO_PKG_VERSION"), "; its counts are estimates of fxc's").into();
        Some(Shader { profile, instructions, constants: registers.constants.clone(), creator, preshader: None })
    };
    let fetches = packed.steps.iter().filter(|step| step.opcode.is_fetch()).count();
    let largest = if profile.dependent_reads().is_some() { fetches.clamp(1, profile.temps()) } else { 1 };
    let mut best = attempt(largest, (false, true), false)?;
    let scarce = best.budget().constants > profile.constants();
    let manners = [(false, true), (true, true), (false, false)].into_iter();
    let others = manners.flat_map(|manner| (1..=largest).rev().map(move |batch| (batch, manner)));
    for (nth, (batch, manner)) in others.enumerate().take(if hurried { 1 } else { 64 }).skip(usize::from(!scarce)) {
        let budget = best.budget();
        if nth > 0
            && budget.temps <= profile.temps()
            && profile.dependent_reads().is_none_or(|limit| budget.dependent_reads <= limit)
        {
            break;
        }
        best = std::cmp::min_by_key(best, attempt(batch, manner, scarce)?, score);
    }
    Some(best)
}
