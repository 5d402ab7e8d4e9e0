//! Turns a graph of scalars into instructions on vectors, from the outputs backwards.

use std::collections::BTreeMap;

use ahash::{HashMap, HashMapExt};

use super::graph::{Comparison, Graph, Op, Ref};
use super::join::is_lanewise;
use super::place::{Heuristics, Packer, Temp};
use super::registers::Registers;
use super::vector::{Lanes, Read, Step, Storage, Swizzles, mask_of, spread};
use crate::shader::d3d9::bytecode::Opcode::{self, Mov};
use crate::shader::d3d9::bytecode::{File, IDENTITY, Instruction, Profile, Register};

/// The two constant registers that `sincos` takes in Shader Model 2.
const SINCOS: [[f32; 4]; 2] =
    [[-1.550_099_2e-6, -2.170_139e-5, 0.002_604_166_7, 0.000_260_416_68], [-0.020_833_334, -0.125, 1.0, 0.5]];

/// How far back a scalar looks for others to share its instruction.
const WINDOW: usize = 150;

/// A program of vector instructions, in no order.
pub struct Packed {
    pub steps: Vec<Step>,
    pub temps: usize,
    /// The steps that kill the pixel or write an output.
    pub roots: Vec<usize>,
    /// The loops that are live, by their scopes.
    pub repeats: BTreeMap<usize, LoopSteps>,
    /// The loop that each temporary is a variable of.
    pub carried: HashMap<usize, usize>,
    /// Where each index is, by the number that [`Storage::Indexed`] has for it.
    pub indices: HashMap<usize, Read>,
}

impl Packed {
    /// A step's operands, and their indices.
    pub fn reads<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a Read> {
        let index =
            |read: &Read| if let Storage::Indexed(_, index) = read.source { self.indices.get(&index) } else { None };
        step.reads.iter().chain(step.reads.iter().filter_map(index))
    }
}

/// The steps that a loop adds to those of its body.
pub struct LoopSteps {
    /// Those that give the variables their first values.
    pub before: Vec<usize>,
    /// The `break` that starts an iteration, or the `if`.
    pub test: Option<usize>,
    /// Those that end an iteration.
    pub ending: Vec<usize>,
    /// A branch has none.
    pub counter: Option<Register>,
}

/// For each node, the live lanes of the source's vector that it is one of.
pub fn siblings(graph: &Graph, uses: &[u32]) -> Vec<Vec<Ref>> {
    let (mut seen, mut families, mut keys) = (HashMap::new(), HashMap::<_, Vec<_>>::new(), vec![None; uses.len()]);
    for (id, node) in graph.nodes.iter().enumerate().filter(|(id, node)| uses[*id] > 0 && matches!(node.op, Op::Do(_)))
    {
        let nth = *seen.entry((node.origin.vector, node.op, node.origin.lane)).and_modify(|nth| *nth += 1).or_insert(0);
        keys[id] = Some((node.origin.vector, node.op, nth));
        families.entry(keys[id]).or_default().push(Ref::to(id));
    }
    keys.iter().map(|key| families.get(key).cloned().unwrap_or_default()).collect()
}

/// `roots` is four numbers for each output, and then four for each `texkill`.
pub fn pack(
    graph: &Graph,
    roots: &[Ref],
    facts: (&[u32], &[Vec<Ref>]),
    registers: &Registers,
    profile: Profile,
    heuristics: Heuristics,
) -> Packed {
    let (count, (uses, siblings)) = (graph.nodes.len(), facts);
    let (placements, partners) = (vec![None; count], vec![Vec::new(); count]);
    let (temps, copied_to, gathered, queue, steps) = Default::default();
    let mut packer = Packer {
        graph,
        registers,
        profile,
        heuristics,
        uses,
        siblings,
        temps,
        placements,
        copied_to,
        gathered,
        copying: false,
        queue,
        steps,
        partners,
        floor: count,
    };
    let (variables, carried) = packer.place_results();
    for (&(register, mask), values) in registers.outputs.iter().zip(roots.chunks(4)) {
        let (wanted, output) =
            (std::array::from_fn(|lane| (mask >> lane & 1 == 1).then_some(values[lane])), Storage::Fixed(register));
        if profile.pixel && profile.major < 3 {
            // fxc stores one number for four equal literals, and `mov oC0` cannot replicate it.
            let read = if mask == 15 && values.iter().all(|value| *value == values[0]) {
                Read::new(Storage::Temp(packer.gather(wanted, None)), IDENTITY, 15)
            } else {
                packer.read(wanted, if mask == 15 { Swizzles::None } else { Swizzles::Few })
            };
            packer.push(Step::new(Mov, Some((output, mask)), [read]), values);
        } else if let [x, y, z, w] = *values
            && mask == 15
            && z == w
            && x != z
            && matches!(graph[z].op, Op::Do(Opcode::Dp3 | Opcode::Dp4))
        {
            // fxc computes a swizzled vector such as `position.xyzz` in a temporary, and then copies it.
            let temp = Storage::Temp(packer.gather(spread(&[x, y, z]), None));
            packer.push(Step::new(Mov, Some((output, mask)), [Read::new(temp, [0, 1, 2, 2], 15)]), values);
        } else {
            packer.gather(wanted, Some(output));
        }
    }
    for values in roots.chunks(4).skip(registers.outputs.len()) {
        let read = packer.read_plainly(spread(values), Swizzles::None);
        packer.push(Step::new(Opcode::TexKill, None, [read]), values);
    }
    let repeats = packer.repeats(variables);
    while let Some((_, is_temp, index)) = packer.queue.pop() {
        match graph.nodes.get(index).map(|node| node.op) {
            _ if is_temp => packer.emit_lanes(index),
            Some(Op::Fetch(..) | Op::Do(Opcode::SinCos)) => packer.result(Ref::to(index)),
            _ if packer.is_unplaced(Ref::to(index)) => packer.scalar(Ref::to(index)),
            _ => {}
        }
    }
    let mut indices = HashMap::new();
    for (step, at) in (0..packer.steps.len()).flat_map(|step| (0..4).map(move |at| (step, at))) {
        match packer.steps[step].reads.get(at).copied() {
            Some(read @ Read { source: Storage::Node(id), .. }) => {
                let found = packer.read([Some(Ref::to(id)); 4], Swizzles::Few);
                packer.steps[step].reads[at] = Read {
                    negated: read.negated != (found.negated && !read.abs),
                    mask: read.mask,
                    abs: read.abs,
                    ..found
                };
            }
            Some(Read { source: Storage::Indexed(_, index), .. }) => {
                indices.insert(
                    index,
                    packer.read([Some(Ref::to(index / 2).negated_if(index % 2 == 1)); 4], Swizzles::Few),
                );
            }
            _ => {}
        }
    }
    let is_root = |step: &Step| step.opcode == Opcode::TexKill || matches!(step.dest, Some((Storage::Fixed(_), _)));
    let roots = (0..packer.steps.len()).filter(|&step| is_root(&packer.steps[step])).collect();
    Packed { temps: packer.temps.len(), steps: packer.steps, roots, repeats, carried, indices }
}

/// For each loop, its temporaries, each with the variable in each lane.
type Variables = BTreeMap<usize, Vec<(usize, Lanes<usize>)>>;

impl Packer<'_> {
    pub fn push(&mut self, step: Step, values: &[Ref]) -> usize {
        let nodes = || values.iter().map(|value| &self.graph[*value]);
        let (rank, scope) = (
            values.iter().map(|value| value.id()).max().unwrap_or(0),
            nodes().map(|node| node.scope).max().unwrap_or(0),
        );
        let offset = nodes().map(|node| node.origin.offset).max().unwrap_or(0);
        self.steps.push(Step { rank, scope, offset, ..step });
        self.steps.len() - 1
    }

    /// Gives temporaries to what cannot choose its lane: fetches, `sincos`, and the variables of loops.
    fn place_results(&mut self) -> (Variables, HashMap<usize, usize>) {
        let (mut variables, mut carried, mut shared) = (Variables::new(), HashMap::new(), HashMap::new());
        for (id, node) in self.graph.nodes.iter().enumerate().filter(|(id, _)| self.uses[*id] > 0) {
            let (temp, lane) = match node.op {
                Op::Fetch(..) | Op::Do(Opcode::SinCos) => {
                    self.placements[id] = Some(self.temps.len());
                    self.temps.push(Temp { closed: node.op != Op::Do(Opcode::SinCos), ..Temp::default() });
                    self.queue.push((id, false, id));
                    continue;
                }
                Op::Lane(lane) => (self.placements[node.arguments[0].id()].unwrap_or_default(), usize::from(lane)),
                Op::Carried { repeat, variable, after } => {
                    let (all, temps) = (&self.graph.repeats[repeat].variables, variables.entry(repeat).or_default());
                    let lane = all[variable].lane;
                    let at = *shared.entry((repeat, all[variable].vector)).or_insert_with(|| {
                        // One name for it within the loop, and one for after.
                        temps.push((self.temps.len(), [None; 4]));
                        carried.insert(self.temps.len(), repeat);
                        self.temps.extend([true; 2].map(|closed| Temp { closed, ..Temp::default() }));
                        temps.len() - 1
                    });
                    temps[at].1[lane] = Some(variable);
                    (temps[at].0 + usize::from(after), lane)
                }
                _ => continue,
            };
            (self.placements[id], self.temps[temp].lanes[lane]) = (Some(temp), Some(Ref::to(id)));
        }
        (variables, carried)
    }

    fn repeats(&mut self, variables: Variables) -> BTreeMap<usize, LoopSteps> {
        let mut repeats = BTreeMap::new();
        for (scope, mut temps) in variables {
            let (repeat, swizzles) = (&self.graph.repeats[scope], Swizzles::of(self.profile));
            let (mut before, mut ending) = (Vec::new(), Vec::new());
            let add = |packer: &mut Self, step: Step, scope| {
                packer.steps.push(Step { scope, offset: repeat.offset, ..step });
                packer.steps.len() - 1
            };
            // In the order of the source, so that the counter changes last and can do so in place.
            temps.sort_by_key(|(_, held)| held.iter().flatten().map(|it| repeat.variables[*it].next.id()).max());
            for (temp, held) in temps {
                let dest = Some((Storage::Temp(temp), mask_of(&held)));
                let first = self.read(held.map(|variable| Some(repeat.variables[variable?].first)), swizzles);
                let next = held.map(|variable| Some(repeat.variables[variable?].next));
                let next = self.read_copy(next);
                before.push(add(self, Step::new(Mov, dest, [first]), repeat.outer));
                ending.push(add(self, Step::new(Mov, dest, [next]), scope));
            }
            let counter = self.registers.counters.get(&scope).copied();
            let opcode = if counter.is_some() { Opcode::BreakC } else { Opcode::IfC };
            let compare = |packer: &mut Self, Comparison { sides, at_least }, is_last: bool| {
                let reads = sides.map(|side| match [Some(side), None, None, None] {
                    wanted if is_last && packer.graph[side].varies => packer.read_copy(wanted),
                    wanted => packer.read(wanted, swizzles),
                });
                let control = if at_least { Instruction::AT_LEAST } else { Instruction::LESS };
                add(packer, Step { control, ..Step::new(opcode, None, reads) }, scope)
            };
            let test = repeat.test.map(|comparison| compare(self, comparison, false));
            ending.extend(repeat.break_after.map(|comparison| compare(self, comparison, true)));
            repeats.insert(scope, LoopSteps { before, test, ending, counter });
        }
        repeats
    }

    /// Reads from a new temporary. A loop's variables change one after another, so at the end of an iteration
    /// none may be read directly.
    fn read_copy(&mut self, wanted: Lanes<Ref>) -> Read {
        Read::new(Storage::Temp(self.gather(wanted, None)), IDENTITY, mask_of(&wanted))
    }

    /// A fetch or a `sincos`.
    fn result(&mut self, value: Ref) {
        let (node, temp) = (&self.graph[value], self.placements[value.id()].unwrap_or_default());
        let own = |lane: &usize| {
            self.temps[temp].lanes[*lane]
                .is_some_and(|it| matches!(self.graph[it].op, Op::Lane(_)) && self.graph[it].arguments == [value])
        };
        let used = (0..4).filter(own).map(|lane| 1 << lane).sum();
        let Op::Fetch(opcode, control, sampler) = node.op else {
            let mut reads = vec![self.read([Some(node.arguments[0]); 4], Swizzles::of(self.profile))];
            let series = SINCOS.map(|numbers| Read::new(Storage::Numbers(numbers.map(Some)), IDENTITY, 15));
            reads.extend(series.into_iter().filter(|_| self.profile.major < 3));
            self.push(Step::new(Opcode::SinCos, Some((Storage::Temp(temp), used)), reads), &[value]);
            return;
        };
        let (register, size) = self.registers.samplers[sampler];
        let (mut place, rest) = (spread(&node.arguments[..size]), &node.arguments[size..]);
        place[3] = rest.first().copied().filter(|_| rest.len() == 1);
        let swizzles = if self.profile.is_plain_ps_2() { Swizzles::None } else { Swizzles::Any };
        let mut reads = vec![
            self.read_plainly(place, swizzles),
            Read::new(Storage::Fixed(File::Sampler.at(register)), IDENTITY, 15),
        ];
        reads.extend(rest.chunks_exact(size).map(|gradient| self.read_plainly(spread(gradient), swizzles)));
        self.push(Step { control, ..Step::new(opcode, Some((Storage::Temp(temp), 15)), reads) }, &[value]);
    }

    /// Places a scalar that no instruction reads as part of a vector.
    fn scalar(&mut self, value: Ref) {
        let temp = self.place_with_siblings(value, &[None; 4]);
        let node = &self.graph[value];
        if !self.heuristics.join_scalars || !matches!(node.op, Op::Do(opcode) if is_lanewise(opcode)) {
            return;
        }
        let is_alike = |packer: &Self, other: Ref| {
            let pairs = node.arguments.iter().zip(&packer.graph[other].arguments);
            let shape = |it: Ref| {
                (
                    packer.source(it),
                    packer.graph.value(it).is_none().then(|| std::mem::discriminant(&packer.graph[it].op)),
                )
            };
            let same_op = |a: Ref, b: Ref| !packer.is_unplaced(a) || packer.graph[a].op == packer.graph[b].op;
            pairs.into_iter().all(|(a, b)| shape(*a) == shape(*b) && same_op(*a, *b))
        };

        for other in (value.id().saturating_sub(WINDOW)..value.id()).rev().map(Ref::to) {
            let (mut held, found) = (self.temps[temp].lanes, &self.graph[other]);
            let Some(free) = held.iter().position(Option::is_none) else { break };
            let is_lone = self.siblings[other.id()].len() == 1 && self.is_unplaced(other);
            let is_waiting = || self.queue.iter().any(|&(id, is_temp, _)| !is_temp && id == other.id());
            if is_lone
                && (found.op, found.saturate, found.scope) == (node.op, node.saturate, node.scope)
                && is_alike(self, other)
                && (self.is_only_read_alone(other, value) || is_waiting())
            {
                held[free] = Some(other);
                if !self.would_form_cycle(&Vec::from_iter(held.into_iter().flatten())) {
                    self.fill(temp, held);
                }
            }
        }
    }

    /// Whether the node is used up to `last`, and only by instructions that work lane by lane.
    fn is_only_read_alone(&self, value: Ref, last: Ref) -> bool {
        let users = (value.id()..=last.id())
            .filter(|&id| self.uses[id] > 0 && self.graph.nodes[id].arguments.iter().any(|it| it.id() == value.id()));
        let users: Vec<_> = users.map(|id| self.graph.nodes[id].op).collect();
        !users.is_empty()
            && users.iter().all(|op| matches!(op, Op::Do(opcode) if !matches!(opcode, Opcode::Dp3 | Opcode::Dp4)))
    }
}
