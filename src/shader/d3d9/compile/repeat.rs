//! Loops on symbols: unrolled, or kept as a `rep` whose variables are the numbers that the body changes.

use std::rc::Rc;

use ahash::{HashSet, HashSetExt};
use naga::{Block, Expression, Handle, Statement};

use super::execute::{BREAK, CONTINUE, Executor, Exits, Frame, MAX_WORK, Memory, RETURN, Ran};
use super::graph::{Comparison, Iterations, LoopVariable, Op, Ref, Repeat};
use super::{Attribute, Problem};
use crate::shader::d3d9::bytecode::{Flow, Opcode};

/// fxc's limit on the iterations of a loop that it unrolls.
const MAX_UNROLLED: usize = 1024;
/// The most nodes that unrolling may add, where the loop must be unrolled and where it could also be kept.
const FORCED_NODES: usize = MAX_WORK / 4;
const OPTIONAL_NODES: usize = 2000;

/// What it has cost so far to index arrays by the variables of loops, where there is no address register for it.
#[derive(Clone, Copy, Default)]
pub struct Indexing {
    /// The scalars that were selected among.
    pub selections: usize,
    /// The innermost loop that is better unrolled for it.
    pub scope: usize,
}

/// The parts of naga's `Loop`.
#[derive(Clone, Copy)]
pub struct Loop<'a> {
    pub body: &'a Block,
    pub continuing: &'a Block,
    pub break_if: Option<Handle<Expression>>,
}

impl Loop<'_> {
    /// The condition of a `for` or a `while`, and the position in the body of the statement that tests it.
    fn condition(self) -> Option<(Handle<Expression>, usize)> {
        let at = self.body.iter().position(|statement| !matches!(statement, Statement::Emit(_)))?;
        match &self.body[at] {
            Statement::If { condition, accept, reject }
                if accept.is_empty() && matches!(reject[..], [Statement::Break]) =>
            {
                Some((*condition, at))
            }
            _ => None,
        }
    }
}

impl<'a> Executor<'a> {
    /// As fxc does, this keeps a loop wherever the profile has loops and nothing calls for unrolling it.
    pub fn repeat(&mut self, frame: &mut Frame<'a>, parts: Loop<'a>, memory: Memory) -> Ran<Exits> {
        let (offset, known, indexed) = (self.graph.origin.offset, self.problems.len(), self.indexing);
        let (has_loops, attribute) = (self.profile.flow() > Flow::None, (self.attribute)(offset));
        let is_forced = !has_loops || attribute == Some(Attribute::Unroll);
        if is_forced || parts.condition().is_none() && attribute.is_none() {
            let limit = if is_forced { FORCED_NODES } else { OPTIONAL_NODES };
            if let Some(exits) = self.unrolled(frame, parts, memory.clone(), limit)? {
                return Ok(exits);
            }
            self.problems.truncate(known);
        }
        let (kept, scope) = self.kept(frame, parts, memory.clone(), offset)?;
        if !has_loops {
            let message =
                format!("{} has no loops, and this one cannot be unrolled in {MAX_UNROLLED} iterations", self.profile);
            self.problems.splice(known.., [Problem { offset, ..self.problem("X3511", message) }]);
        }
        let limit = match self.graph.repeats[scope].iterations {
            _ if is_forced => return Ok(kept),
            // Such as a store through the loop's counter.
            _ if self.problems.len() > known => FORCED_NODES,
            _ if attribute == Some(Attribute::Loop) => return Ok(kept),
            Iterations::Literal(count) if count < 2 || self.indexing.scope >= scope || self.needs_unrolling(scope) => {
                FORCED_NODES
            }
            Iterations::Unknown if parts.condition().is_some() => OPTIONAL_NODES,
            _ => return Ok(kept),
        };
        let problems = self.problems.split_off(known);
        self.indexing = indexed;
        if let Some(exits) = self.unrolled(frame, parts, memory, limit)? {
            return Ok(exits);
        }
        self.problems.splice(known.., problems);
        Ok(kept)
    }

    /// Whether the loop folds away once it is unrolled, or has a `break` that the profile or a gradient forbids.
    fn needs_unrolling(&self, scope: usize) -> bool {
        let (graph, repeat) = (&self.graph, &self.graph.repeats[scope]);
        let mut pending: Vec<_> = repeat.variables.iter().flat_map(|it| [it.first, it.next]).collect();
        let (mut seen, mut folds, mut has_gradient) = (HashSet::new(), true, false);
        while let Some(value) = pending.pop() {
            let node = &graph[value];
            if node.scope < scope {
                folds &= graph.value(value).is_some() || self.preshader && !node.varies;
            } else if seen.insert(value.id()) {
                folds &= !matches!(node.op, Op::Fetch(..) | Op::Carried { after: true, .. });
                has_gradient |= matches!(node.op, Op::Fetch(Opcode::Tex, ..) | Op::Do(Opcode::Dsx | Opcode::Dsy));
                pending.extend(&node.arguments);
            }
        }
        folds || repeat.has_jumps && (has_gradient || self.profile.flow() == Flow::Static)
    }

    /// One iteration, from statement `first` of the body. Its end leads to the next iteration.
    fn iteration(&mut self, frame: &mut Frame<'a>, parts: Loop<'a>, first: usize, memory: Memory) -> Ran<Exits> {
        let mut exits = self.statements(frame, parts.body, first..parts.body.len(), memory)?;
        self.land(&mut exits, CONTINUE);
        let Some(memory) = exits.end.take() else { return Ok(exits) };
        let mut next = self.block(frame, parts.continuing, memory)?;
        if let Some(break_if) = parts.break_if {
            let done = self.operand(frame, break_if)?.numbers()[0];
            if done != Ref::ZERO {
                next.jumps[BREAK] = next.end.clone().map(|memory| (done, memory));
            }
            next.end.take_if(|_| done == Ref::ONE);
        }
        self.then(&mut exits, next);
        Ok(exits)
    }

    /// `None` if it has not ended once `limit` more nodes are made.
    fn unrolled(&mut self, frame: &mut Frame<'a>, parts: Loop<'a>, memory: Memory, limit: usize) -> Ran<Option<Exits>> {
        let (mut exits, start) = (Exits { end: Some(memory), ..Exits::default() }, self.graph.nodes.len());
        for _ in 0..=MAX_UNROLLED + 1 {
            let Some(memory) = exits.end.take() else {
                self.land(&mut exits, BREAK);
                return Ok(Some(exits));
            };
            if self.graph.nodes.len() > start + limit {
                break;
            }
            let next = self.iteration(frame, parts, 0, memory)?;
            self.then(&mut exits, next);
        }
        Ok(None)
    }

    /// `memory`, with each of the `changed` numbers replaced by a variable of the loop `repeat`.
    fn with_variables(&mut self, memory: &Memory, changed: &[(usize, usize)], repeat: usize, after: bool) -> Memory {
        let mut memory = memory.clone();
        for (variable, &(slot, at)) in changed.iter().enumerate() {
            Rc::make_mut(&mut memory[slot])[at] = self.graph.node(Op::Carried { repeat, variable, after }, []);
        }
        memory
    }

    /// The loop as a `rep`, and its scope. The body is run again until all the numbers that it changes are known.
    fn kept(&mut self, frame: &mut Frame<'a>, parts: Loop<'a>, memory: Memory, offset: usize) -> Ran<(Exits, usize)> {
        let (outer, known, mut changed) = (self.scope, self.problems.len(), Vec::<(usize, usize)>::new());
        let (scope, start, condition, done, continued, mut end) = loop {
            self.problems.truncate(known);
            let (scope, nodes, selections) =
                (self.graph.repeats.len(), self.graph.nodes.len(), self.indexing.selections);
            self.scope = scope;
            self.graph.repeats.push(Repeat { outer, offset, ..Repeat::default() });
            let (start, mut condition, mut first) = (self.with_variables(&memory, &changed, scope, false), Ref::ONE, 0);
            if let Some((handle, at)) = parts.condition() {
                self.statements(frame, parts.body, 0..at, start.clone())?;
                (condition, first) = (self.operand(frame, handle)?.numbers()[0], at + 1);
            }
            let mut exits = self.iteration(frame, parts, first, start.clone())?;
            self.scope = outer;
            let done = exits.jumps.iter().flatten().fold(Ref::ZERO, |done, (taken, _)| self.graph.or(done, *taken));
            let continued = exits.end.clone().unwrap_or(start.clone());
            self.land(&mut exits, BREAK);
            self.land(&mut exits, RETURN);
            let (end, count) = (exits.end.unwrap_or(start.clone()), changed.len());
            for slot in (0..end.len()).filter(|&slot| !Rc::ptr_eq(&end[slot], &start[slot])) {
                let is_new = |&at: &usize| end[slot][at] != start[slot][at] && start[slot][at] == memory[slot][at];
                changed.extend((0..end[slot].len()).filter(is_new).map(|at| (slot, at)));
            }
            if changed.len() == count {
                if 4 * (self.indexing.selections - selections) > self.graph.nodes.len() - nodes {
                    self.indexing.scope = self.indexing.scope.max(scope);
                }
                break (scope, start, condition, done, continued, end);
            }
            changed.sort_unstable();
        };

        let values: Vec<_> = changed.iter().map(|&(slot, at)| (memory[slot][at], continued[slot][at])).collect();
        let iterations = self.iterations(scope, condition, &values);
        let stop = if iterations == Iterations::Unknown { self.graph.not(condition) } else { Ref::ZERO };
        let mut repeat = Repeat { outer, offset, iterations, has_jumps: done != Ref::ZERO, ..Repeat::default() };
        let mut flag = None;
        if self.profile.flow() != Flow::Static {
            (repeat.test, repeat.break_after) = (self.comparison(stop), self.comparison(done));
        } else if (stop, done) != (Ref::ZERO, Ref::ZERO) {
            // With no `break` instruction every iteration runs, and a flag keeps the extra ones from changing anything.
            let ended = self.graph.node(Op::Carried { repeat: scope, variable: changed.len(), after: false }, []);
            let skipped = self.graph.or(ended, stop);
            end = self.flatten(skipped, start, end);
            let next = self.graph.or(skipped, done);
            flag = Some(LoopVariable { first: Ref::ZERO, next, vector: (usize::MAX, 0), lane: 0 });
        }
        for cells in changed.chunk_by(|a, b| a.0 == b.0) {
            let vectors = self.vectors(cells[0].0);
            for &(slot, at) in cells {
                let vector = vectors.partition_point(|vector| vector.end <= at);
                let (first, next, lane) = (memory[slot][at], end[slot][at], at - vectors[vector].start);
                repeat.variables.push(LoopVariable { first, next, vector: (slot, vector), lane });
            }
        }
        repeat.variables.extend(flag);
        self.graph.repeats[scope] = repeat;

        let mut after = self.with_variables(&memory, &changed, scope, true);
        let (returned, mut exits) = (after[frame.first][0], Exits::default());
        exits.jumps[RETURN] = (returned != Ref::ZERO).then(|| (returned, after.clone()));
        Rc::make_mut(&mut after[frame.first])[0] = Ref::ZERO;
        Ok((Exits { end: Some(after), ..exits }, scope))
    }

    /// The comparison that holds where `boolean` is 1. `None` if it never is.
    pub fn comparison(&self, boolean: Ref) -> Option<Comparison> {
        let (tested, at_least) = match self.graph.parts(boolean, Opcode::Cmp) {
            _ if boolean == Ref::ZERO => return None,
            Some([tested, Ref::ONE, Ref::ZERO]) => (tested, true),
            Some([tested, Ref::ZERO, Ref::ONE]) => (tested, false),
            _ => (-boolean, false),
        };
        let [a, b] = self.graph.parts(tested, Opcode::Add).unwrap_or([tested, Ref::ZERO]);
        Some(Comparison { sides: [a, -b], at_least })
    }

    /// How often the loop runs, if `condition` compares a counter that has a constant step with a fixed bound.
    /// `values` has each variable's first value, and its value after an iteration that does not leave the loop.
    fn iterations(&mut self, scope: usize, condition: Ref, values: &[(Ref, Ref)]) -> Iterations {
        let Some(Comparison { sides: [a, b], at_least }) = self.comparison(condition) else {
            return Iterations::Literal(0);
        };
        // The loop runs while `counter < bound`, or while `counter >= bound`.
        let counter_of = |(counter, bound): (Ref, Ref)| {
            let Op::Carried { repeat, variable, after: false } = self.graph[counter].op else { return None };
            let (first, next) = if repeat == scope { *values.get(variable)? } else { return None };
            let (previous, step) = self.graph.with_number(next, Opcode::Add)?;
            let step = if counter.is_negated() { -step } else { step };
            (previous == counter.plain()).then_some((first.negated_if(counter.is_negated()), step, bound))
        };
        let Some((first, step, bound)) = counter_of((a, b)).or(counter_of((-b, -a))) else {
            return Iterations::Unknown;
        };
        if let (Some(first), Some(bound)) = (self.graph.value(first), self.graph.value(bound)) {
            let mut counters = std::iter::successors(Some(first), |counter| Some(counter + step)).take(256);
            let count = counters.position(|counter| (counter >= bound) != at_least);
            return count.map_or(Iterations::Unknown, |count| Iterations::Literal(count as u32));
        }
        let is_fixed = !self.graph[first].varies && !self.graph[bound].varies;
        if !is_fixed || !self.graph[first].whole || step != if at_least { -1.0 } else { 1.0 } {
            return Iterations::Unknown;
        }
        let distance = self.graph.add(first, -bound);
        let whole = self.graph.floor(distance);
        let count = if at_least { self.graph.add_number(whole, 1.0) } else { -whole };
        match self.graph[count].op {
            Op::Uniform(cell) if !count.is_negated() && self.is_integer[cell.uniform] => {
                Iterations::Uniform(cell.uniform)
            }
            _ if self.preshader => Iterations::Preshader(count),
            _ => Iterations::Unknown,
        }
    }
}
