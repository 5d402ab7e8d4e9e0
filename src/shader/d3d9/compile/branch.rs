//! Branches on symbols: flattened into selections, or kept as an `if` instruction where fxc keeps one.

use std::rc::Rc;

use ahash::{HashSet, HashSetExt};

use super::Attribute;
use super::execute::{Executor, Memory};
use super::graph::{Comparison, Iterations, LoopVariable, Op, Ref, Repeat};
use crate::shader::d3d9::bytecode::{Flow, Opcode};

/// An arm with more scalar operations than this is worth jumping over.
const FLATTENED_OPERATIONS: usize = 40;
/// How much of an arm is looked at.
const MAX_VISITED: usize = 2000;
/// Shader Model 3 nests 24 deep, loops included.
const MAX_DEPTH: usize = 20;

/// An `if` of the source.
#[derive(Clone, Copy)]
pub struct Branch {
    /// The first node that was made for its arms.
    pub first_node: usize,
    pub attribute: Option<Attribute>,
    pub offset: usize,
}

/// What an arm computes.
#[derive(Default)]
struct Work {
    operations: usize,
    varies: bool,
    /// Whether it has a fetch or a loop.
    is_slow: bool,
    /// Whether it takes a gradient of a temporary, which may not be done in a branch.
    has_gradient: bool,
    depth: usize,
}

impl Executor<'_> {
    /// The memory that is `yes` where `condition` holds, and else `no`.
    pub fn flatten(&mut self, condition: Ref, mut yes: Memory, no: Memory) -> Memory {
        for (slot, (yes, no)) in yes.iter_mut().zip(no).enumerate().filter(|(_, (yes, no))| !Rc::ptr_eq(yes, no)) {
            self.statements += yes.len() / 16;
            for vector in self.vectors(slot) {
                let (a, b) = (&yes[vector.clone()], &no[vector.clone()]);
                if a != b {
                    let merged = self.graph.lanes(a.len(), |graph, at| graph.select(condition, a[at], b[at]));
                    Rc::make_mut(yes)[vector].copy_from_slice(&merged);
                }
            }
        }
        yes
    }

    /// As [`Self::flatten`], but with an `if` around the costlier side if that is worth it.
    pub fn merge(&mut self, condition: Ref, yes: Memory, no: Memory) -> Memory {
        let branch = self.branches.get(&condition).copied().filter(|it| it.attribute != Some(Attribute::Flatten));
        let (Some(branch), Some(comparison), Flow::Dynamic) = (branch, self.comparison(condition), self.profile.flow())
        else {
            return self.flatten(condition, yes, no);
        };
        // The kill, and choices between literals, stay selections, which later tests fold into.
        let is_literal = |value: Ref| self.graph.value(value).is_some();
        let mut cells = Vec::new();
        for slot in (1..yes.len().min(no.len())).filter(|&slot| !Rc::ptr_eq(&yes[slot], &no[slot])) {
            let (a, b) = (&yes[slot], &no[slot]);
            for (vector, range) in self.vectors(slot).into_iter().enumerate().skip(self.types[slot].0.into()) {
                if range.clone().any(|at| a[at] != b[at] && !(is_literal(a[at]) && is_literal(b[at]))) {
                    let changed = range.clone().filter(|&at| a[at] != b[at]);
                    cells.extend(changed.map(|at| (slot, at, vector, at - range.start)));
                }
            }
        }
        let [of_yes, of_no] =
            [&yes, &no].map(|arm| self.work(cells.iter().map(|&(slot, at, ..)| arm[slot][at]), branch.first_node));
        let (is_yes, depth) =
            ((of_yes.is_slow, of_yes.operations) >= (of_no.is_slow, of_no.operations), of_yes.depth.max(of_no.depth));
        let work = if is_yes { &of_yes } else { &of_no };
        let is_worth = work.varies && (work.is_slow || work.operations > FLATTENED_OPERATIONS);
        if cells.is_empty()
            || depth >= MAX_DEPTH
            || branch.attribute != Some(Attribute::Branch) && (!is_worth || of_yes.has_gradient || of_no.has_gradient)
        {
            return self.flatten(condition, yes, no);
        }

        let (inside, outside) = if is_yes { (&yes, &no) } else { (&no, &yes) };
        let variables = cells.iter().map(|&(slot, at, vector, lane)| LoopVariable {
            first: outside[slot][at],
            next: inside[slot][at],
            vector: (slot, vector),
            lane,
        });
        let repeat = self.graph.repeats.len();
        self.graph.repeats.push(Repeat {
            outer: self.scope,
            variables: variables.collect(),
            iterations: Iterations::Branch { depth: depth + 1 },
            test: Some(Comparison { at_least: comparison.at_least == is_yes, ..comparison }),
            offset: branch.offset,
            ..Repeat::default()
        });
        let (mut yes, mut no) = (yes, no);
        for (variable, (slot, at, ..)) in cells.into_iter().enumerate() {
            let result = self.graph.node(Op::Carried { repeat, variable, after: true }, []);
            (Rc::make_mut(&mut yes[slot])[at], Rc::make_mut(&mut no[slot])[at]) = (result, result);
        }
        self.flatten(condition, yes, no)
    }

    /// The work from node `first` on that `results` need.
    fn work(&self, results: impl Iterator<Item = Ref>, first: usize) -> Work {
        let (mut pending, mut seen, mut work) = (Vec::from_iter(results), HashSet::new(), Work::default());
        while let Some(value) = pending.pop() {
            let node = &self.graph[value];
            if value.id() < first || seen.len() > MAX_VISITED || !seen.insert(value.id()) {
                continue;
            }
            work.varies |= node.varies;
            pending.extend(&node.arguments);
            match node.op {
                Op::Fetch(opcode, ..) => {
                    let is_input = |it: &Ref| matches!(self.graph[*it].op, Op::Input(..));
                    work.has_gradient |= opcode == Opcode::Tex && !node.arguments.iter().all(is_input);
                    work.is_slow = true;
                }
                Op::Do(Opcode::Dsx | Opcode::Dsy) => work.has_gradient = true,
                Op::Do(_) => work.operations += usize::from(node.varies || !self.preshader),
                Op::Carried { repeat, variable, .. } => {
                    match self.graph.repeats[repeat].iterations {
                        Iterations::Branch { depth } => work.depth = work.depth.max(depth),
                        _ => work.is_slow = true,
                    }
                    // A loop that is still being written has no variables yet.
                    if variable < self.graph.repeats[repeat].variables.len() {
                        pending.extend(self.graph.repeats[repeat].operands(variable));
                    }
                }
                _ => {}
            }
        }
        work
    }
}
