//! Loops on symbols: unrolled if they end, and else kept, with the numbers that they change as variables.

use std::rc::Rc;

use naga::{Block, Expression, Handle};

use super::Problem;
use super::execute::{BREAK, CONTINUE, Executor, Exits, Frame, MAX_WORK, Memory, RETURN, Ran};
use super::graph::{Graph, Op, Ref, Repeat};
use crate::format::d3d9::Flow;

/// fxc's limit on the rounds of a loop that it unrolls.
const MAX_ROUNDS: usize = 1024;
/// Where a profile has loops, one that grows by more nodes than this stays a loop.
const UNROLLED_NODES: usize = 2000;

type Round<'r, 'a> = &'r dyn Fn(&mut Executor<'a>, &mut Frame<'a>, Memory) -> Ran<Exits>;

impl<'a> Executor<'a> {
    /// One round of a loop. Its end leads to the next round.
    pub fn round(
        &mut self,
        frame: &mut Frame<'a>,
        body: &'a Block,
        continuing: &'a Block,
        until: Option<Handle<Expression>>,
        memory: Memory,
    ) -> Ran<Exits> {
        let mut exits = self.block(frame, body, memory)?;
        self.land(&mut exits, CONTINUE);
        let Some(memory) = exits.end.take() else { return Ok(exits) };
        let mut next = self.block(frame, continuing, memory)?;
        if let Some(until) = until {
            let done = self.operand(frame, until)?.numbers()[0];
            next.jumps[BREAK] = next.end.clone().filter(|_| done != Ref::ZERO).map(|memory| (done, memory));
            next.end.take_if(|_| done == Ref::ONE);
        }
        self.then(&mut exits, next);
        Ok(exits)
    }

    pub fn repeat(&mut self, frame: &mut Frame<'a>, round: Round<'_, 'a>, memory: Memory) -> Ran<Exits> {
        let (offset, known) = (self.graph.origin.offset, self.problems.len());
        let may_stay = self.profile.flow() > Flow::None;
        let unrolled =
            self.unrolled(frame, round, memory.clone(), if may_stay { UNROLLED_NODES } else { MAX_WORK / 4 })?;
        if let Some(exits) = unrolled {
            return Ok(exits);
        }
        self.problems.truncate(known);
        let kept = self.kept(frame, round, memory.clone(), offset)?;
        // A store through the loop's counter needs the loop unrolled, however long that is.
        if may_stay && self.problems.len() > known {
            let problems = self.problems.split_off(known);
            if let Some(exits) = self.unrolled(frame, round, memory, MAX_WORK / 4)? {
                return Ok(exits);
            }
            self.problems.splice(known.., problems);
        } else if !may_stay {
            let message =
                format!("{} has no loops, and this one cannot be unrolled in {MAX_ROUNDS} rounds", self.profile);
            self.problems.splice(known.., [Problem { offset, ..self.problem("X3511", message) }]);
        }
        Ok(kept)
    }

    /// `None` if it has not ended once `allowance` more nodes are made.
    fn unrolled(
        &mut self,
        frame: &mut Frame<'a>,
        round: Round<'_, 'a>,
        memory: Memory,
        allowance: usize,
    ) -> Ran<Option<Exits>> {
        let (mut exits, start) = (Exits { end: Some(memory), ..Exits::default() }, self.graph.nodes.len());
        for _ in 0..=MAX_ROUNDS + 1 {
            let Some(memory) = exits.end.take() else {
                self.land(&mut exits, BREAK);
                return Ok(Some(exits));
            };
            if self.graph.nodes.len() > start + allowance {
                break;
            }
            let next = round(self, frame, memory)?;
            self.then(&mut exits, next);
        }
        Ok(None)
    }

    /// The loop as a loop. Rounds are tried until all the numbers that they change are known.
    fn kept(&mut self, frame: &mut Frame<'a>, round: Round<'_, 'a>, memory: Memory, offset: usize) -> Ran<Exits> {
        let (outer, known, mut changed) = (self.scope, self.problems.len(), Vec::<(usize, usize)>::new());
        let carried = |graph: &mut Graph, repeat, changed: &[(usize, usize)], after| {
            let mut memory = memory.clone();
            for (variable, &(slot, at)) in changed.iter().enumerate() {
                Rc::make_mut(&mut memory[slot])[at] = graph.node(Op::Carried { repeat, variable, after }, []);
            }
            memory
        };
        loop {
            self.problems.truncate(known);
            self.scope = self.graph.repeats.len();
            self.graph.repeats.push(Repeat { outer, offset, ..Repeat::default() });
            let (repeat, start) = (self.scope, carried(&mut self.graph, self.scope, &changed, false));
            let mut exits = round(self, frame, start.clone())?;
            self.scope = outer;
            let done = exits.jumps.iter().flatten().fold(Ref::ZERO, |done, (taken, _)| self.graph.or(done, *taken));
            [BREAK, RETURN].into_iter().for_each(|kind| self.land(&mut exits, kind));
            let (mut end, count) = (exits.end.unwrap_or(start.clone()), changed.len());
            let cells = (0..end.len()).flat_map(|slot| (0..end[slot].len()).map(move |at| (slot, at)));
            changed.extend(
                cells.filter(|&(slot, at)| end[slot][at] != start[slot][at] && start[slot][at] == memory[slot][at]),
            );
            if changed.len() > count {
                changed.sort_unstable();
                continue;
            }
            // With no `break`, every round runs, and those after the last change nothing.
            let over = (self.profile.flow() == Flow::Static)
                .then(|| self.graph.node(Op::Carried { repeat, variable: count, after: false }, []));
            end = if let Some(over) = over { self.merge(over, start, end) } else { end };
            let mut variables: Vec<_> =
                changed.iter().map(|&(slot, at)| (memory[slot][at], end[slot][at], slot << 16 | (at / 4))).collect();
            variables.extend(over.map(|over| (Ref::ZERO, self.graph.or(over, done), usize::MAX)));
            self.graph.repeats[repeat] =
                Repeat { outer, variables, done: Some(done).filter(|_| over.is_none()), offset };

            let mut after = carried(&mut self.graph, repeat, &changed, true);
            let (returned, mut exits) = (after[frame.first][0], Exits::default());
            exits.jumps[RETURN] = (returned != Ref::ZERO).then(|| (returned, after.clone()));
            Rc::make_mut(&mut after[frame.first])[0] = Ref::ZERO;
            return Ok(Exits { end: Some(after), ..exits });
        }
    }
}
