//! Joins the scalar instructions of a temporary's lanes into as few vector instructions as it can.

use ahash::{HashSet, HashSetExt};
use arrayvec::ArrayVec;

use super::graph::{Op, Ref};
use super::place::{Packer, Temp};
use super::vector::{Lanes, Step, Storage, Swizzles, spread};
use crate::shader::d3d9::bytecode::Opcode::{self, Add, Cmp, Mad, Mov, Mul};
use crate::shader::d3d9::bytecode::lanes;

/// An instruction, its operands, and whether it saturates.
type Task = (Opcode, Vec<Ref>, bool);

/// An instruction's operands for one lane; `None` is anything, since it is multiplied by zero.
type Form = ArrayVec<Option<Ref>, 3>;

/// The operands of an instruction that works lane by lane.
type Operands = ArrayVec<Lanes<Ref>, 3>;

impl Packer<'_> {
    /// Whether one instruction for all of `values` would depend on its own result.
    pub fn would_form_cycle(&self, values: &[Ref]) -> bool {
        let floor = values.iter().map(|value| value.id()).fold(self.floor, usize::min);
        let (mut seen, mut pending) =
            (HashSet::new(), Vec::from_iter(values.iter().flat_map(|value| &self.graph[*value].arguments).copied()));
        while let Some(next) = pending.pop() {
            if values.iter().any(|value| value.id() == next.id()) {
                return true;
            }
            if next.id() >= floor && seen.insert(next.id()) {
                pending.extend(self.graph[next].arguments.iter().chain(&self.partners[next.id()]));
                if let Op::Carried { repeat, after: true, .. } = self.graph[next].op {
                    let repeat = &self.graph.repeats[repeat];
                    pending.extend((0..repeat.variables.len()).flat_map(|variable| repeat.operands(variable)));
                }
            }
        }
        false
    }

    /// The instruction that gives a node's value, sign and all.
    fn definition(&self, value: Ref) -> Option<Task> {
        let (graph, Op::Do(opcode)) = (self.graph, self.graph[value].op) else { return None };
        Some((opcode, graph.signed(value)?, graph[value].saturate))
    }

    fn task(&self, temp: usize, lane: usize) -> Task {
        let value = self.temps[temp].lanes[lane].unwrap_or(Ref::ZERO);
        self.definition(value).filter(|_| self.temps[temp].copies >> lane & 1 == 0).unwrap_or((Mov, vec![value], false))
    }

    pub fn emit_lanes(&mut self, temp: usize) {
        while self.temps[temp].pending != 0 {
            let pending = self.temps[temp].pending;
            self.copying = pending & self.temps[temp].copies != 0;
            let sets = (1..16_u8).filter(|set| set & pending == *set && set.count_ones() > 1);
            let joined = sets.filter_map(|set| {
                self.joined(temp, set)
                    .map(|(cost, opcode, operands)| (10 * (set.count_ones() as usize - 1), cost, set, opcode, operands))
            });
            let best = joined.filter(|(saved, cost, ..)| cost < saved).max_by_key(|(saved, cost, ..)| saved - cost);
            let first = pending.trailing_zeros() as usize;
            let (set, opcode, operands) =
                best.map(|(_, _, set, opcode, operands)| (set, opcode, operands.to_vec())).unwrap_or_else(|| {
                    let (opcode, arguments, _) = self.task(temp, first);
                    let alike =
                        lanes(pending).filter(|&lane| self.temps[temp].lanes[lane] == self.temps[temp].lanes[first]);
                    let set = alike.map(|lane| 1 << lane).sum();
                    let operands = match opcode {
                        Opcode::Dp3 | Opcode::Dp4 => arguments.chunks(arguments.len() / 2).map(spread).collect(),
                        _ => arguments.into_iter().map(|argument| [Some(argument); 4]).collect(),
                    };
                    (set, opcode, operands)
                });
            self.temps[temp].pending &= !set;
            let (saturate, values) = (self.task(temp, set.trailing_zeros() as usize).2, self.members(temp, set, false));
            let (own, copied) = (self.members(temp, set, true), set & self.temps[temp].copies != 0);
            if own.len() > 1 || copied {
                own.iter().for_each(|value| {
                    (self.partners[value.id()], self.floor) = (values.to_vec(), self.floor.min(value.id()))
                });
            }
            for copy in values.iter().filter(|value| opcode != Mov && !own.contains(value)) {
                self.copied_to.entry(copy.id()).or_default().retain(|holder| *holder != temp);
            }
            self.copying = copied;
            let reads: Vec<_> =
                operands.into_iter().map(|operand| self.read(operand, Swizzles::of(self.profile))).collect();
            let dest = Some((self.temps[temp].output.unwrap_or(Storage::Temp(temp)), set));
            self.push(Step { saturate, ..Step::new(opcode, dest, reads) }, &values);
            self.copying = false;
        }
    }

    /// The values of some lanes; if `computed`, only those that are not copies.
    fn members(&self, temp: usize, set: u8, computed: bool) -> ArrayVec<Ref, 4> {
        let Temp { lanes: held, copies, .. } = self.temps[temp];
        lanes(if computed { set & !copies } else { set }).filter_map(|lane| held[lane]).collect()
    }

    /// The cheapest one instruction for a set of lanes: the cost of its operands, its opcode, and the operands.
    fn joined(&self, temp: usize, set: u8) -> Option<(usize, Opcode, Operands)> {
        let tasks: ArrayVec<_, 4> = lanes(set).map(|lane| (lane, self.task(temp, lane))).collect();
        let (values, own) = (self.members(temp, set, false), self.members(temp, set, true));
        let widest = tasks.iter().map(|(_, task)| task.0).find(|opcode| *opcode != Mov).unwrap_or(Mov);
        let agree = tasks.iter().all(|(_, task)| task.2 == tasks[0].1.2);
        let scoped =
            own.iter().all(|value| values.iter().all(|other| self.graph[*other].scope <= self.graph[*value].scope));
        if !agree || !scoped || !is_lanewise(widest) {
            return None;
        }
        // fxc does not spend a `mad` on lanes that are mostly literals.
        let literals = values.iter().filter(|value| self.graph.value(**value).is_some()).count();
        let may_mix = self.heuristics.mix_as_mad
            && 2 * literals <= values.len()
            && (!self.temps[temp].is_read_by_lane || own.len() == values.len());
        let mut best = None::<(usize, Opcode, Operands)>;
        for opcode in [widest, Mad] {
            let mixed = tasks.iter().any(|(_, task)| task.0 != opcode);
            if mixed && !may_mix || best.as_ref().is_some_and(|(cost, known, _)| *cost < 10 || *known == opcode) {
                continue;
            }
            let ways = |(lane, (own, arguments, saturate)): &(usize, Task)| {
                // Instead of copying a value, the instruction may compute it again.
                let again =
                    self.definition(arguments[0]).filter(|again| *own == Mov && opcode != Mov && !saturate && !again.2);
                let again = again
                    .filter(|again| again.0 != Mov && !self.is_unplaced(arguments[0]))
                    .map(|again| forms(again.0, &again.1, opcode));
                (*lane, *own == opcode, [again.unwrap_or_default(), forms(*own, arguments, opcode)].concat())
            };
            let found =
                self.operands(&ArrayVec::<_, 4>::from_iter(tasks.iter().map(ways)), set).map(|(cost, operands)| {
                    let is_uniform = |operand: &Lanes<Ref>| {
                        operand.iter().flatten().all(|value| matches!(self.graph[*value].op, Op::Uniform(_)))
                    };
                    let has_literal =
                        operands.iter().flatten().flatten().any(|value| self.graph.value(*value).is_some());
                    (
                        cost + usize::from(mixed)
                            * (1 + 5 * usize::from(has_literal && operands.iter().any(is_uniform))),
                        opcode,
                        operands,
                    )
                });
            // Copies whose operand must itself be gathered save nothing, and could go on for ever.
            best = best
                .into_iter()
                .chain(found.filter(|(cost, ..)| !own.is_empty() && opcode != Mov || *cost < 10))
                .min_by_key(|(cost, ..)| *cost);
        }
        // In ps_2_0 fxc only vectorizes separate scalars whose operands already lie together.
        let is_one_vector = own.iter().all(|value| self.siblings[own[0].id()].contains(&value.plain()));
        if !is_one_vector && self.profile.is_plain_ps_2() && !self.heuristics.join_scalars {
            best = best.filter(|(.., operands)| {
                operands
                    .iter()
                    .all(|operand| self.graph.are_together(&Vec::from_iter(operand.iter().flatten().copied())))
            });
        }
        let mut copies = values.iter().filter(|value| !own.is_empty() && !own.contains(value));
        best.filter(|_| {
            !self.would_form_cycle(&own)
                && !copies.any(|copy| own.contains(&-*copy) || self.would_form_cycle(&[&own[..], &[*copy]].concat()))
        })
    }

    /// Chooses one of the forms of each lane. `ways` also tells which lanes already are the instruction.
    fn operands(&self, ways: &[(usize, bool, Vec<Form>)], set: u8) -> Option<(usize, Operands)> {
        let put = |operands: &Operands, lane: usize, form: &Form| {
            let mut operands = operands.clone();
            operands.iter_mut().zip(form).for_each(|(operand, value)| operand[lane] = *value);
            operands
        };
        let cost = |operands: &Operands| operands.iter().map(|operand| self.cost(*operand)).sum::<usize>();
        let (leader, is_own, starts) = ways.iter().find(|(_, is_own, _)| *is_own).unwrap_or(&ways[0]);
        let from = |start: &Form| {
            let mut operands = put(&start.iter().map(|_| [None; 4]).collect(), *leader, start);
            for (lane, _, forms) in ways.iter().filter(|(lane, ..)| lane != leader) {
                operands = match &forms[..] {
                    [only] => put(&operands, *lane, only),
                    _ => cheapest(forms.iter().map(|form| put(&operands, *lane, form)).map(|it| (cost(&it), it)))?.1,
                };
            }
            // A lane that is multiplied by zero must still be finite, so it repeats a lane that is read anyway.
            for operand in &mut operands {
                let repeated = operand.iter().flatten().next().copied().or(Some(Ref::ZERO));
                lanes(set).for_each(|lane| operand[lane] = operand[lane].or(repeated));
            }
            Some((cost(&operands), operands))
        };
        cheapest(starts.iter().step_by(4).take(if *is_own { 1 } else { 3 }).filter_map(from))
    }
}

/// The first of the least cost. One that costs nothing ends the search.
fn cheapest(mut choices: impl Iterator<Item = (usize, Operands)>) -> Option<(usize, Operands)> {
    let mut best = choices.next()?;
    while best.0 > 0
        && let Some(next) = choices.next()
    {
        best = std::cmp::min_by_key(best, next, |(cost, _)| *cost);
    }
    Some(best)
}

pub fn is_lanewise(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Mov | Add | Mul | Mad | Min | Max | Cmp | Frc | Abs | Sge | Slt | Dsx | Dsy)
}

/// The ways to write an instruction as an `opcode`.
fn forms(own: Opcode, arguments: &[Ref], opcode: Opcode) -> Vec<Form> {
    let (zero, one) = (Some(Ref::ZERO), Some(Ref::ONE));
    let [a, b, c] = [0, 1, 2].map(|at| arguments.get(at).copied());
    let minus = |value: Option<Ref>| value.map(|value| -value);
    let listed = |all: &[&[Option<Ref>]]| all.iter().map(|form| form.iter().copied().collect()).collect::<Vec<Form>>();
    let products = |a, b, rest: &[Option<Ref>]| {
        [[a, b], [b, a], [minus(a), minus(b)], [minus(b), minus(a)]]
            .map(|pair| pair.iter().chain(rest).copied().collect::<Form>())
            .to_vec()
    };
    match (own, opcode) {
        (Mul, Mul) => products(a, b, &[]),
        (Mad, Mad) => products(a, b, &[c]),
        (Add | Opcode::Min | Opcode::Max, _) if own == opcode => listed(&[&[a, b], &[b, a]]),
        _ if own == opcode => vec![arguments.iter().copied().map(Some).collect()],
        (Mul, Mad) => products(a, b, &[zero]),
        (Add, Mad) => [products(a, one, &[b]), products(b, one, &[a])].concat(),
        (Mov, Add) => listed(&[&[a, zero], &[zero, a]]),
        (Mov, Mul) => products(a, one, &[]),
        (Mov, Mad) => [products(a, one, &[zero]), listed(&[&[None, zero, a], &[zero, None, a]])].concat(),
        (Mov, Cmp) => listed(&[&[None, a, a]]),
        _ => Vec::new(),
    }
}
