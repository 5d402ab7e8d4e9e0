//! Runs naga IR on symbols. Calls are inlined, and both sides of each branch run.

use std::ops::Range;
use std::rc::Rc;

use ahash::HashMap;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{Block, Expression, Handle, Statement, SwitchValue, TypeInner};

use super::branch::Branch;
use super::expression::Value;
use super::graph::{Graph, Op, Ref};
use super::repeat::{Indexing, Loop};
use super::{Attribute, Problem};
use crate::shader::d3d9::bytecode::Profile;

/// The most nodes and statements.
pub const MAX_WORK: usize = 400_000;

/// The numbers of each variable. The first is whether the pixel is killed, and the globals follow.
pub type Memory = Vec<Rc<Vec<Ref>>>;

pub struct Executor<'a> {
    pub module: &'a naga::Module,
    pub info: &'a ModuleInfo,
    pub profile: Profile,
    pub graph: Graph,
    /// What fxc would refuse, though a listing can still be made.
    pub problems: Vec<Problem>,
    pub statements: usize,
    /// The loop that is being written; 0 is none.
    pub scope: usize,
    pub indexing: Indexing,
    /// Whether a `discard` has run, as opposed to a `clip`.
    pub has_discard: bool,
    /// The attribute of the statement at an offset in the WGSL.
    pub attribute: &'a dyn Fn(usize) -> Option<Attribute>,
    /// The latest `if` on each condition.
    pub branches: HashMap<Ref, Branch>,
    /// Whether uniform arithmetic will move to a preshader.
    pub preshader: bool,
    /// For each uniform, whether it is one `int`.
    pub is_integer: Vec<bool>,
    /// The input that holds a vertex's bone indices.
    pub blend_indices: Vec<usize>,
    /// For each variable of the memory: whether it starts with a flag, and the type of the rest.
    pub types: Vec<(bool, Option<Handle<naga::Type>>)>,
}

pub struct Frame<'a> {
    pub function: &'a naga::Function,
    pub info: &'a FunctionInfo,
    pub arguments: Vec<Value>,
    pub values: Vec<Option<Value>>,
    /// The variable that holds whether it has returned, and then its result. Its locals follow.
    pub first: usize,
}

pub const CONTINUE: usize = 0;
pub const BREAK: usize = 1;
pub const RETURN: usize = 2;

/// The ways out of a block: its end, and each kind of jump with its condition. No two conditions hold together.
#[derive(Default)]
pub struct Exits {
    pub end: Option<Memory>,
    pub jumps: [Option<(Ref, Memory)>; 3],
}

pub type Ran<T> = Result<T, Problem>;

impl<'a> Executor<'a> {
    pub fn call(
        &mut self,
        handle: Handle<naga::Function>,
        arguments: Vec<Value>,
        memory: &mut Memory,
    ) -> Ran<Vec<Ref>> {
        let (function, first) = (&self.module.functions[handle], memory.len());
        if function.name.as_deref().is_some_and(|name| name.starts_with("d3d_precise")) {
            let marked = |value: &Ref| {
                if self.graph.value(*value).is_some() { *value } else { self.graph.node(Op::Precise, [*value]) }
            };
            return Ok(arguments[0].numbers().iter().map(marked).collect());
        }
        let mut frame = Frame {
            function,
            info: &self.info[handle],
            arguments,
            values: vec![None; function.expressions.len()],
            first,
        };
        memory.push(vec![Ref::ZERO; 1 + function.result.as_ref().map_or(0, |result| self.size(result.ty))].into());
        self.types.push((true, function.result.as_ref().map(|result| result.ty)));
        for (_, local) in function.local_variables.iter() {
            self.types.push((false, Some(local.ty)));
            let value = local.init.map(|init| self.constant(&function.expressions, init)).transpose()?;
            memory.push(value.unwrap_or_else(|| vec![Ref::ZERO; self.size(local.ty)]).into());
        }
        let mut exits = self.block(&mut frame, &function.body, memory.clone())?;
        self.land(&mut exits, RETURN);
        *memory = exits.end.unwrap_or(std::mem::take(memory));
        self.types.truncate(first);
        Ok(memory.split_off(first)[0][1..].into())
    }

    /// Where each vector and each scalar lies in a variable of the memory.
    pub fn vectors(&self, slot: usize) -> Vec<Range<usize>> {
        let ((has_flag, ty), mut vectors) = (self.types[slot], Vec::new());
        vectors.extend(has_flag.then_some(0..1));
        if let Some(ty) = ty {
            self.add_vectors(ty, &mut vectors);
        }
        vectors
    }

    fn add_vectors(&self, ty: Handle<naga::Type>, vectors: &mut Vec<Range<usize>>) {
        let (inner, start) = (&self.module.types[ty].inner, vectors.last().map_or(0, |last| last.end));
        match (inner, self.elements(inner)) {
            (TypeInner::Struct { members, .. }, _) => members.iter().for_each(|it| self.add_vectors(it.ty, vectors)),
            (TypeInner::Array { base, .. }, Some((_, length))) => {
                (0..length).for_each(|_| self.add_vectors(*base, vectors))
            }
            (TypeInner::Matrix { .. }, Some((rows, columns))) => {
                vectors.extend((0..columns).map(|column| start + column * rows..start + (column + 1) * rows))
            }
            _ => vectors.push(start..start + self.size(ty)),
        }
    }

    /// Makes the jumps of one kind arrive at the end.
    pub fn land(&mut self, exits: &mut Exits, kind: usize) {
        if let Some((condition, jumped)) = exits.jumps[kind].take() {
            exits.end = Some(match exits.end.take() {
                Some(end) if kind == RETURN => self.merge(condition, jumped, end),
                Some(end) => self.flatten(condition, jumped, end),
                None => jumped,
            });
        }
    }

    /// Adds what happens after the end of `exits`.
    pub fn then(&mut self, exits: &mut Exits, next: Exits) {
        let earlier = exits.jumps.each_ref().map(|jump| jump.as_ref().map(|(condition, _)| *condition));
        for (kind, (condition, memory)) in
            next.jumps.into_iter().enumerate().filter_map(|(kind, jump)| Some((kind, jump?)))
        {
            let others = earlier.iter().enumerate().filter(|(other, _)| *other != kind).filter_map(|(_, taken)| *taken);
            let condition = others.fold(condition, |condition, taken| self.graph.select(taken, Ref::ZERO, condition));
            exits.jumps[kind] = Some(match exits.jumps[kind].take() {
                Some((taken, before)) => (self.graph.or(taken, condition), self.flatten(taken, before, memory)),
                None => (condition, memory),
            });
        }
        exits.end = next.end;
    }

    fn either(&mut self, condition: Ref, yes: Exits, no: Exits) -> Exits {
        let end = match (yes.end, no.end) {
            (Some(yes), Some(no)) => Some(self.merge(condition, yes, no)),
            (yes, no) => yes.or(no),
        };
        let mut pairs = yes.jumps.into_iter().zip(no.jumps);
        let jumps = std::array::from_fn(|kind| match pairs.next()? {
            (Some(yes), Some(no)) if kind == RETURN => {
                Some((self.graph.select(condition, yes.0, no.0), self.merge(condition, yes.1, no.1)))
            }
            (Some(yes), Some(no)) => {
                Some((self.graph.select(condition, yes.0, no.0), self.flatten(condition, yes.1, no.1)))
            }
            (Some((taken, memory)), None) => Some((self.graph.and(condition, taken), memory)),
            (None, no) => no.map(|(taken, memory)| (self.graph.select(condition, Ref::ZERO, taken), memory)),
        });
        Exits { end, jumps }
    }

    pub fn block(&mut self, frame: &mut Frame<'a>, block: &'a Block, memory: Memory) -> Ran<Exits> {
        self.statements(frame, block, 0..block.len(), memory)
    }

    pub fn statements(
        &mut self,
        frame: &mut Frame<'a>,
        block: &'a Block,
        range: Range<usize>,
        memory: Memory,
    ) -> Ran<Exits> {
        let mut exits = Exits { end: Some(memory), ..Exits::default() };
        for (statement, span) in block.span_iter().take(range.end).skip(range.start) {
            let Some(memory) = exits.end.take() else { break };
            self.graph.origin.offset = span.to_range().map_or(self.graph.origin.offset, |range| range.start);
            self.statements += 1;
            if self.statements + self.graph.nodes.len() > MAX_WORK {
                return Err(self.problem(
                    "X3511",
                    "with its loops unrolled and its calls inlined, the program is too large to count",
                ));
            }
            let next = self.statement(frame, statement, memory)?;
            self.then(&mut exits, next);
        }
        Ok(exits)
    }

    fn statement(&mut self, frame: &mut Frame<'a>, statement: &'a Statement, mut memory: Memory) -> Ran<Exits> {
        let jump = |kind: usize, memory| {
            let mut exits = Exits::default();
            exits.jumps[kind] = Some((Ref::ONE, memory));
            Ok(exits)
        };
        let offset = self.graph.origin.offset;
        match statement {
            Statement::Emit(range) => {
                for handle in range.clone() {
                    frame.values[handle.index()] = Some(self.expression(frame, handle, &memory)?);
                }
            }
            Statement::Block(block) => return self.block(frame, block, memory),
            Statement::If { condition, accept, reject } => {
                let condition = self.operand(frame, *condition)?.numbers()[0];
                if let Some(known) = self.graph.value(condition) {
                    return self.block(frame, if known == 0.0 { reject } else { accept }, memory);
                }
                let branch = Branch { first_node: self.graph.nodes.len(), attribute: (self.attribute)(offset), offset };
                let (yes, no) = (self.block(frame, accept, memory.clone())?, self.block(frame, reject, memory)?);
                self.graph.origin.offset = offset;
                self.branches.insert(condition, branch);
                return Ok(self.either(condition, yes, no));
            }
            Statement::Switch { selector, cases } => return self.switch(frame, *selector, cases, memory),
            Statement::Loop { body, continuing, break_if } => {
                return self.repeat(frame, Loop { body, continuing, break_if: *break_if }, memory);
            }
            Statement::Break => return jump(BREAK, memory),
            Statement::Continue => return jump(CONTINUE, memory),
            Statement::Return { value } => {
                let value = value.map(|value| self.operand(frame, value)).transpose()?;
                memory[frame.first] = [&[Ref::ONE][..], value.as_ref().map_or(&[][..], Value::numbers)].concat().into();
                return jump(RETURN, memory);
            }
            Statement::Kill if self.profile.pixel => {
                self.has_discard |= (self.attribute)(offset) == Some(Attribute::Discard);
                memory[0] = vec![Ref::ONE].into();
            }
            Statement::Store { pointer, value } => {
                if let (Value::Pointer(pointer), value) = (self.operand(frame, *pointer)?, self.operand(frame, *value)?)
                {
                    self.store(&pointer, value.numbers(), &mut memory);
                }
            }
            Statement::Call { function, arguments, result } => {
                let arguments = arguments.iter().map(|argument| self.operand(frame, *argument)).collect::<Ran<_>>()?;
                let numbers = self.call(*function, arguments, &mut memory)?;
                result.iter().for_each(|result| frame.values[result.index()] = Some(Value::Numbers(numbers.clone())));
            }
            _ => return Err(self.problem("X4532", format!("{} has no instruction for this statement", self.profile))),
        }
        Ok(Exits { end: Some(memory), ..Exits::default() })
    }

    fn switch(
        &mut self,
        frame: &mut Frame<'a>,
        selector: Handle<Expression>,
        cases: &'a [naga::SwitchCase],
        memory: Memory,
    ) -> Ran<Exits> {
        let selector = self.operand(frame, selector)?.numbers()[0];
        if self.graph.range(selector).0 < 0.0 && self.graph.value(selector).is_none() {
            let problem =
                self.problem("X3548", "in Direct3D 9 the selector of a `switch` must be known not to be negative");
            self.problems.push(problem);
        }
        let mut branches = Vec::new();
        for labels in cases.split_inclusive(|case| !case.fall_through) {
            let matches = labels.iter().try_fold(Ref::ZERO, |any, case| {
                let SwitchValue::I32(label) = case.value else { return None };
                let label = self.graph.number(label as f32);
                let differs = self.graph.differs(selector, label);
                Some(self.graph.select(differs, any, Ref::ONE))
            });
            if matches != Some(Ref::ZERO) {
                let mut exits = self.block(frame, &labels[labels.len() - 1].body, memory.clone())?;
                self.land(&mut exits, BREAK);
                branches.push((matches, exits));
            }
        }
        branches.sort_by_key(|(matches, _)| matches.is_some());
        let chosen = branches.into_iter().reduce(|(_, others), (matches, exits)| match matches {
            Some(matches) if matches != Ref::ONE => (None, self.either(matches, exits, others)),
            _ => (None, exits),
        });
        Ok(chosen.map(|(_, exits)| exits).unwrap_or_default())
    }

    pub fn problem(&self, code: &'static str, message: impl Into<String>) -> Problem {
        Problem { code, message: message.into(), offset: self.graph.origin.offset }
    }
}
