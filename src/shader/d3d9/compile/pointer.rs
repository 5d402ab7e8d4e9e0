//! Loads and stores on symbols, through indices that may only be known at run time.

use std::rc::Rc;

use naga::{Expression, Handle, TypeInner};

use super::execute::{Executor, Frame, Memory, Ran};
use super::expression::Value;
use super::graph::{Cell, Graph, Op, Ref};

#[derive(Clone, Debug)]
pub struct Pointer {
    pub variable: usize,
    pub offset: usize,
    pub count: usize,
    /// Each index that is only known at run time, with its stride and the length of its array.
    pub steps: Vec<(Ref, usize, usize)>,
}

impl<'a> Executor<'a> {
    /// Each offset that a pointer may have, with the condition for it.
    fn choices(&mut self, pointer: &Pointer) -> Vec<(Ref, usize)> {
        pointer.steps.iter().fold(vec![(Ref::ONE, pointer.offset)], |choices, &(index, stride, length)| {
            let differences = self.graph.lanes(length, |graph, at| graph.add_number(index, -(at as f32)));
            let sizes = self.graph.lanes(length, |graph, at| graph.abs(differences[at]));
            let pairs = choices.into_iter().flat_map(|choice| (0..length).map(move |at| (choice, at)));
            let narrowed = pairs.map(|((condition, offset), at)| {
                (self.graph.cmp(-sizes[at], condition, Ref::ZERO), offset + at * stride)
            });
            narrowed.filter(|(condition, _)| *condition != Ref::ZERO).collect()
        })
    }

    /// A vertex shader can index constant registers. Anything else takes a choice for each element.
    pub fn load(&mut self, pointer: &Pointer, numbers: &[Ref]) -> Vec<Ref> {
        let indexed = |graph: &mut Graph, at: usize| {
            let Op::Uniform(first) = graph[numbers[at]].op else {
                return (numbers[at] == Ref::ZERO && pointer.count > 1).then_some(Ref::ZERO);
            };
            let address = pointer.steps.iter().try_fold(Ref::ZERO, |address, &(index, stride, length)| {
                let cells = (0..length).map(|nth| {
                    if let Op::Uniform(cell) = graph[numbers[at + nth * stride]].op { Some(cell) } else { None }
                });
                let cells: Vec<_> = cells.collect::<Option<_>>()?;
                let step = cells.get(1).map_or(0, |next| next.register.wrapping_sub(first.register));
                let regular = |(nth, cell): (u32, &Cell)| {
                    *cell == Cell { register: first.register + nth.wrapping_mul(step), ..first }
                };
                let step = (step < 1 << 16 && (0..).zip(&cells).all(regular)).then(|| graph.number(step as f32))?;
                Some(graph.beside(index, |graph| graph.mad(index, step, address)))
            });
            address
                .filter(|_| graph[numbers[at]].arguments.is_empty())
                .map(|address| graph.node(Op::Uniform(first), [address]))
        };
        let cells = pointer.offset..pointer.offset + pointer.count;
        if !self.profile.pixel
            && !pointer.steps.is_empty()
            && matches!(self.graph[numbers[pointer.offset]].op, Op::Uniform(_))
            && let Some(found) = cells.map(|at| indexed(&mut self.graph, at)).collect()
        {
            return found;
        }
        let choices = self.choices(pointer);
        let scope = pointer.steps.iter().map(|(index, ..)| self.graph[*index].scope).max().unwrap_or(0);
        if scope > 0 {
            self.indexing.selections += choices.len() * pointer.count;
            if choices.iter().any(|(_, offset)| self.graph[numbers[*offset]].varies) {
                self.indexing.scope = self.indexing.scope.max(scope);
            }
        }
        let first = choices.first().map_or(pointer.offset, |(_, offset)| *offset);
        choices.into_iter().skip(1).fold(
            numbers[first..first + pointer.count].into(),
            |others: Vec<_>, (condition, offset)| {
                self.graph.lanes(pointer.count, |graph, at| graph.select(condition, numbers[offset + at], others[at]))
            },
        )
    }

    pub fn access(&mut self, frame: &Frame<'a>, base: Handle<Expression>, index: Ref) -> Ran<Value> {
        let (value, ty, fixed) = (self.operand(frame, base)?, self.type_of(frame, base), self.graph.value(index));
        let mut pointer = match &value {
            Value::Pointer(pointer) => pointer.clone(),
            _ => Pointer { variable: 0, offset: 0, count: 0, steps: Vec::new() },
        };
        match (ty, self.elements(ty), fixed) {
            (TypeInner::Struct { members, .. }, _, Some(index)) => {
                pointer.offset += members[..index as usize].iter().map(|member| self.size(member.ty)).sum::<usize>();
                pointer.count = self.size(members[index as usize].ty);
            }
            (_, Some((stride, length)), _) => {
                pointer.count = stride;
                pointer.offset += fixed.map_or(0, |index| (index as usize).min(length - 1) * stride);
                pointer.steps.extend(fixed.is_none().then_some((index, stride, length)));
            }
            _ => return Err(self.lacks("this index")),
        }
        Ok(if let Value::Numbers(numbers) = &value {
            Value::Numbers(self.load(&pointer, numbers))
        } else {
            Value::Pointer(pointer)
        })
    }

    pub fn store(&mut self, pointer: &Pointer, numbers: &[Ref], memory: &mut Memory) {
        if !pointer.steps.is_empty() {
            let problem = self.problem("X3500", "a store cannot go through an index that is only known at run time");
            self.problems.push(problem);
        }
        let variable = Rc::make_mut(&mut memory[pointer.variable]);
        for (condition, offset) in self.choices(pointer) {
            let stored = self
                .graph
                .lanes(numbers.len(), |graph, at| graph.select(condition, numbers[at], variable[offset + at]));
            variable[offset..offset + numbers.len()].copy_from_slice(&stored);
        }
    }
}
