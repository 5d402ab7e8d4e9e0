//! naga IR to Direct3D 9 instructions, for Shader Models 2 and 3.
//!
//! The function runs on symbols, which gives a graph of scalars with no calls. That is simplified, vectorized,
//! scheduled, and given registers. The aim is the code that fxc writes, not the shortest.

mod algebra;
mod allocate;
mod branch;
mod coalesce;
mod execute;
mod expression;
mod graph;
mod join;
mod literals;
mod math;
mod pack;
mod place;
mod pointer;
mod preshader;
mod registers;
mod repeat;
mod schedule;
mod select;
mod vector;

use self::execute::Executor;
use self::expression::Value;
use self::graph::{Cell, Graph, Op, Ref};
use self::place::Heuristics;
use self::registers::Registers;
use self::vector::{Read, Swizzles};
use super::{Linked, Module, StageBody};
use crate::shader::d3d9::bytecode::{Base, File, Instruction, Opcode, Profile, Shader, Type};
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
    /// The integer register that it asks for, as the count of a loop.
    pub integer_pin: Option<u32>,
    pub default: Vec<f32>,
}

/// What the source says of a statement that the WGSL does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Unroll,
    Loop,
    Branch,
    Flatten,
    /// It is a `discard`, and not a `clip`.
    Discard,
}

#[derive(Clone, Copy)]
pub struct CodegenOptions<'a> {
    /// Keeps sums and products as they were written.
    pub strict: bool,
    /// Moves arithmetic on uniforms alone to a preshader.
    pub preshader: bool,
    /// The attribute of the statement at an offset in the WGSL.
    pub attribute: &'a dyn Fn(usize) -> Option<Attribute>,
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

    fn executor<'a>(&'a self, graph: Graph, profile: Profile, options: CodegenOptions<'a>) -> Executor<'a> {
        Executor {
            module: &self.module,
            info: &self.info,
            profile,
            graph,
            problems: vec![],
            statements: 0,
            scope: 0,
            indexing: Default::default(),
            has_discard: false,
            attribute: options.attribute,
            branches: Default::default(),
            preshader: options.preshader,
            is_integer: vec![],
            blend_indices: vec![],
            types: vec![(true, None)],
        }
    }

    /// Runs the function `stage`. Gives whether the pixel is killed, and then the function's result.
    fn run(&self, executor: &mut Executor, block: Vec<Ref>, arguments: Vec<Value>) -> Result<Vec<Ref>, Problem> {
        let mut memory = vec![vec![Ref::ZERO].into()];
        for (_, global) in self.module.global_variables.iter() {
            executor.types.push((false, Some(global.ty)));
            memory.push(match global.init {
                _ if global.space == naga::AddressSpace::Uniform => block.clone().into(),
                Some(init) => executor.constant(&self.module.global_expressions, init)?.into(),
                None => vec![Ref::ZERO; executor.size(global.ty)].into(),
            });
        }
        let stage = self.module.functions.iter().find(|(_, function)| function.name.as_deref() == Some("stage"));
        let result = stage.map(|(handle, _)| executor.call(handle, arguments, &mut memory)).transpose()?;
        Ok([memory[0].to_vec(), result.unwrap_or_default()].concat())
    }

    /// The program, whose instructions have offsets in the WGSL as their origins, and what fxc would refuse in it.
    pub fn compile(
        &self,
        module: &Module,
        stage: &StageBody,
        declared: &[Declared],
        options: CodegenOptions,
    ) -> Result<(Shader, Vec<Problem>), Problem> {
        let (mut graph, mut block, profile) =
            (Graph::new(options.strict), vec![Ref::ZERO; module.numbers()], stage.profile);
        for (index, uniform) in module.uniforms.iter().enumerate() {
            let bases = uniform
                .ty
                .leaves("")
                .into_iter()
                .flat_map(|(_, numeric, _)| std::iter::repeat_n(numeric.base, numeric.count()));
            for ((&(_, cell), (register, lane)), base) in uniform.cells.iter().zip(uniform.ty.packing()).zip(bases) {
                let value = graph.node(Op::Uniform(Cell { uniform: index, register, lane }), []);
                let range = if base == Base::Bool { (0.0, 1.0) } else { (f32::NEG_INFINITY, f32::INFINITY) };
                block[cell] = graph.assume(value, range, !base.is_float());
            }
        }
        let input = |input| Value::Numbers((0..4).map(|lane| graph.node(Op::Input(input, lane), [])).collect());
        let arguments = (0..stage.inputs.len()).map(input).collect();
        let mut executor = self.executor(graph, profile, options);
        let is_integer = |ty: &Type| ty.numeric().is_some_and(|it| it.count() == 1 && it.base.is_whole());
        executor.is_integer = module.uniforms.iter().map(|uniform| is_integer(&uniform.ty)).collect();
        executor.blend_indices =
            (0..stage.inputs.len()).filter(|&at| !profile.pixel && stage.inputs[at].usage == "BLENDINDICES").collect();
        let mut roots = self.run(&mut executor, block, arguments)?;
        let Executor { mut graph, mut problems, has_discard, .. } = executor;
        let killed = roots.remove(0);
        for (values, (_, mask)) in roots.chunks_mut(4).zip(&stage.outputs) {
            values[mask.count_ones() as usize..].fill(Ref::ZERO);
        }
        roots.truncate(4 * stage.outputs.len());
        roots.extend(kills(&mut graph, killed, has_discard));
        let original = graph;
        let hoisted = options
            .preshader
            .then(|| preshader::hoist(&original, &mut roots, stage.outputs.len(), module.uniforms.len()));
        let graph = select::select(hoisted.as_ref().map_or(&original, |(graph, _)| graph), &mut roots, profile);
        let uses = graph.uses(roots.iter().copied());
        let size = uses.iter().filter(|uses| **uses > 0).count();
        if size > MAX_NODES {
            let message = format!("the program has {size} scalar operations, which is too many to count");
            return Err(Problem { code: if profile.pixel { "X5608" } else { "X5615" }, message, offset: usize::MAX });
        }
        let (registers, siblings) =
            (Registers::new(&graph, &uses, module, stage, declared), pack::siblings(&graph, &uses));
        let (is_huge, facts) = (size > THOROUGH_NODES, (&uses[..], &siblings[..]));
        let attempt = |heuristics| {
            finish(&pack::pack(&graph, &roots, facts, &registers, profile, heuristics), &registers, profile, is_huge)
        };
        let (usual, thorough) = Heuristics::ALL.split_at(if is_huge { 1 } else { 2 });
        let mut tried: Vec<_> = usual.iter().copied().filter_map(attempt).collect();
        // Vectorizing harder than fxc usually does only matters past a limit, and saves at most 3 slots of 4.
        let is_hopeless = |shader: &Shader| profile.major < 3 && shader.budget().arithmetic > 4 * profile.slots().0;
        if tried.iter().all(|shader| score(shader).0 > 0) && !tried.first().is_some_and(is_hopeless) {
            let fallback = thorough.iter().filter(|it| !is_huge || !it.reuse_copies);
            tried.extend(fallback.copied().filter_map(attempt));
        }
        let mut shader = tried.into_iter().min_by_key(score).ok_or(Problem {
            code: "X4532",
            message: "the instructions cannot be ordered".into(),
            offset: usize::MAX,
        })?;
        shader.preshader = hoisted.and_then(|(_, results)| preshader::write(&original, &results, &registers, module));
        problems.extend(registers.problems);
        Ok((shader, problems))
    }
}

/// The numbers that a function with no inputs gives, if they are constant. `block` is the uniform block.
pub fn evaluate(linked: &Linked, block: &[f32]) -> Option<Vec<f32>> {
    let (parsed, mut graph) = (Parsed::new(linked).ok()?, Graph::new(false));
    let block = block.iter().map(|number| graph.number(*number)).collect();
    let options = CodegenOptions { strict: false, preshader: false, attribute: &|_| None };
    let mut executor = parsed.executor(graph, Profile::PS_2_0, options);
    let result = parsed.run(&mut executor, block, Vec::new()).ok()?;
    result[1..].iter().map(|value| executor.graph.value(*value)).collect()
}

/// The operand of each `texkill`, four numbers at a time. The pixel is `killed` if any of them is negative.
/// For a `discard`, fxc makes that number -1 or 0.
fn kills(graph: &mut Graph, killed: Ref, has_discard: bool) -> Vec<Ref> {
    let (mut pending, mut lanes) = (vec![killed], Vec::new());
    while let Some(boolean) = pending.pop() {
        match graph.parts(boolean, Opcode::Cmp) {
            _ if boolean == Ref::ZERO => {}
            // `a || b`, where `a` is itself a boolean or else the test `tested < 0`.
            Some([tested, rest, Ref::ONE]) if graph[tested].whole && graph.range(tested) == (-1.0, 0.0) => {
                pending.extend([rest, -tested])
            }
            Some([tested, rest, Ref::ONE]) => {
                lanes.push(if has_discard { graph.cmp(tested, Ref::ZERO, -Ref::ONE) } else { tested });
                pending.push(rest);
            }
            _ => lanes.push(graph.select(boolean, -Ref::ONE, Ref::ZERO)),
        }
    }
    lanes.sort_by_key(|lane| graph.family(*lane));
    let vectors = lanes.chunk_by(|a, b| graph.are_together(&[*a, *b])).flat_map(|vector| vector.chunks(4));
    vectors.flat_map(|vector| [0, 1, 2, 3].map(|lane| vector[lane.min(vector.len() - 1)])).collect()
}

/// Lower is better: how far it is over its limits, and then what it spends.
fn score(shader: &Shader) -> (usize, usize, usize, usize) {
    let budget = shader.budget();
    let over = budget.meters(shader.profile).into_iter().map(|(_, used, limit)| used.saturating_sub(limit)).sum();
    (over, budget.arithmetic, budget.constants, budget.temps)
}

/// Gives literals their registers, orders the steps, and gives temporaries theirs. Stops at the first that fits.
fn finish(packed: &pack::Packed, registers: &Registers, profile: Profile, is_huge: bool) -> Option<Shader> {
    let attempt = |batch: usize, (deepest, reuse): (bool, bool), scarce: bool| {
        let (mut steps, mut temps) = (schedule::schedule(packed, batch, deepest)?, packed.temps);
        let free = (0..).filter(|index| !registers.taken.contains(&File::Const.at(*index)));
        let literals = literals::allocate(&mut steps, Swizzles::of(profile), scarce, free);
        let indices = packed
            .indices
            .iter()
            .map(|(key, read)| (*key, Read { source: schedule::joined(packed, read.source), ..*read }));
        let mut steps = literals::resolve_read_ports(steps, &indices.collect(), reuse, &mut temps);
        if profile.pixel && profile.major == 3 {
            coalesce::fetch_into_outputs(&mut steps);
        }
        coalesce::update_in_place(&mut steps, |temp| packed.carried.contains_key(&temp));
        let mut instructions: Vec<_> = literals
            .into_iter()
            .map(|(register, held)| Instruction::define(register, held.map(Option::unwrap_or_default)))
            .collect();
        instructions.extend(registers.declarations.iter().cloned());
        instructions.extend(allocate::allocate(&steps, temps, |temp| packed.carried.contains_key(&temp)));
        let creator = concat!("Slicelight ", env!("CARGO_PKG_VERSION"), "; its counts are estimates of fxc's").into();
        Some(Shader { profile, instructions, constants: registers.constants.clone(), creator, preshader: None })
    };
    let fetches = packed.steps.iter().filter(|step| step.opcode.is_fetch()).count();
    let largest = if profile.dependent_reads().is_some() { fetches.clamp(1, profile.temps()) } else { 1 };
    let mut best = attempt(largest, (false, true), false)?;
    let scarce = best.budget().constants > profile.constants();
    let orders = [(false, true), (true, true), (false, false)].into_iter();
    let others = orders.flat_map(|order| (1..=largest).rev().map(move |batch| (batch, order)));
    for (nth, (batch, order)) in others.enumerate().take(if is_huge { 1 } else { 64 }).skip(usize::from(!scarce)) {
        let budget = best.budget();
        if nth > 0
            && budget.temps <= profile.temps()
            && profile.dependent_reads().is_none_or(|limit| budget.dependent_reads <= limit)
        {
            break;
        }
        best = std::cmp::min_by_key(best, attempt(batch, order, scarce)?, score);
    }
    Some(best)
}
