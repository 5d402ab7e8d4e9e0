//! The expressions of naga IR, on symbols. Every value is a flat list of numbers.

use naga::{
    BinaryOperator, DerivativeAxis, Expression, Handle, Literal, MathFunction, SampleLevel, ScalarKind, TypeInner,
    UnaryOperator,
};

use super::Problem;
use super::execute::{Executor, Frame, Memory, Ran};
use super::graph::{Graph, Op, Ref};
use super::pointer::Pointer;
use crate::shader::d3d9::bytecode::{Instruction, Opcode};

#[derive(Clone, Debug)]
pub enum Value {
    Numbers(Vec<Ref>),
    Pointer(Pointer),
    /// A texture or a sampler, by the number of the pair.
    Sampler(usize),
}

impl Value {
    pub fn numbers(&self) -> &[Ref] {
        if let Self::Numbers(numbers) = self { numbers } else { &[] }
    }
}

/// A scalar stands for any lane.
fn lane(numbers: &[Ref], at: usize) -> Ref {
    numbers.get(at).or(numbers.first()).copied().unwrap_or(Ref::ZERO)
}

impl<'a> Executor<'a> {
    pub fn size(&self, ty: Handle<naga::Type>) -> usize {
        match &self.module.types[ty].inner {
            TypeInner::Struct { members, .. } => members.iter().map(|member| self.size(member.ty)).sum(),
            other => self.elements(other).map_or(1, |(stride, length)| stride * length),
        }
    }

    /// The size and the number of the elements of a vector, a matrix or an array.
    pub fn elements(&self, ty: &TypeInner) -> Option<(usize, usize)> {
        match *ty {
            TypeInner::Vector { size, .. } | TypeInner::ValuePointer { size: Some(size), .. } => {
                Some((1, size as usize))
            }
            TypeInner::Matrix { columns, rows, .. } => Some((rows as usize, columns as usize)),
            TypeInner::Array { base, size: naga::ArraySize::Constant(length), .. } => {
                Some((self.size(base), length.get() as usize))
            }
            _ => None,
        }
    }

    /// The type of an expression, or of what it points to.
    pub fn type_of(&self, frame: &Frame<'a>, handle: Handle<Expression>) -> &'a TypeInner {
        match frame.info[handle].ty.inner_with(&self.module.types) {
            TypeInner::Pointer { base, .. } => &self.module.types[*base].inner,
            other => other,
        }
    }

    /// An expression that naga has folded.
    pub fn constant(&mut self, arena: &naga::Arena<Expression>, handle: Handle<Expression>) -> Ran<Vec<Ref>> {
        Ok(match arena[handle] {
            Expression::Literal(Literal::F32(value)) => vec![self.graph.number(value)],
            Expression::Literal(Literal::I32(value)) => vec![self.graph.number(value as f32)],
            Expression::Literal(Literal::U32(value)) => vec![self.graph.number(value as f32)],
            Expression::Literal(Literal::Bool(value)) => vec![self.graph.number(value.into())],
            Expression::Constant(constant) => {
                self.constant(&self.module.global_expressions, self.module.constants[constant].init)?
            }
            Expression::ZeroValue(ty) => vec![Ref::ZERO; self.size(ty)],
            Expression::Splat { size, value } => self.constant(arena, value)?.repeat(size as usize),
            Expression::Compose { ref components, .. } => {
                components.iter().map(|part| self.constant(arena, *part)).collect::<Ran<Vec<_>>>()?.concat()
            }
            _ => return Err(self.lacks("this expression")),
        })
    }

    pub fn lacks(&self, what: &str) -> Problem {
        self.problem("X4532", format!("{} has no instruction for {what}", self.profile))
    }

    pub fn operand(&mut self, frame: &Frame<'a>, handle: Handle<Expression>) -> Ran<Value> {
        let whole = |variable, count| Value::Pointer(Pointer { variable, offset: 0, count, steps: Vec::new() });
        Ok(match (&frame.values[handle.index()], &frame.function.expressions[handle]) {
            (Some(value), _) => value.clone(),
            (_, Expression::FunctionArgument(index)) => frame.arguments[*index as usize].clone(),
            (_, Expression::LocalVariable(local)) => {
                whole(frame.first + 1 + local.index(), self.size(frame.function.local_variables[*local].ty))
            }
            (_, Expression::GlobalVariable(global)) => match &self.module.global_variables[*global] {
                naga::GlobalVariable { space: naga::AddressSpace::Handle, binding: Some(bound), .. } => {
                    Value::Sampler(bound.binding as usize / 2)
                }
                variable => whole(1 + global.index(), self.size(variable.ty)),
            },
            _ => Value::Numbers(self.constant(&frame.function.expressions, handle)?),
        })
    }

    pub fn expression(&mut self, frame: &Frame<'a>, handle: Handle<Expression>, memory: &Memory) -> Ran<Value> {
        let of = |executor: &mut Self, handle| executor.operand(frame, handle).map(|value| value.numbers().to_vec());
        Ok(Value::Numbers(match frame.function.expressions[handle] {
            Expression::Access { base, index } => {
                let index = match frame.function.expressions[index] {
                    // An index is not negative, which makes it cheaper to truncate.
                    Expression::As { expr, .. }
                        if self.type_of(frame, expr).scalar_kind() == Some(ScalarKind::Float) =>
                    {
                        let number = of(self, expr)?[0];
                        let size = self.graph.beside(number, |graph| graph.abs(number));
                        self.graph.beside(number, |graph| graph.floor(size))
                    }
                    _ => of(self, index)?[0],
                };
                return self.access(frame, base, index);
            }
            Expression::AccessIndex { base, index } => {
                let index = self.graph.number(index as f32);
                return self.access(frame, base, index);
            }
            Expression::Compose { ref components, .. } => {
                components.iter().map(|part| of(self, *part)).collect::<Ran<Vec<_>>>()?.concat()
            }
            Expression::Splat { size, value } => of(self, value)?.repeat(size as usize),
            Expression::Swizzle { size, vector, pattern } => {
                of(self, vector).map(|all| pattern[..size as usize].iter().map(|at| all[*at as usize]).collect())?
            }
            Expression::Load { pointer } => match self.operand(frame, pointer)? {
                Value::Pointer(pointer) => self.load(&pointer, &memory[pointer.variable]),
                other => return Ok(other),
            },
            Expression::Unary { op, expr } => {
                let a = of(self, expr)?;
                self.graph.lanes(a.len(), |graph, at| match op {
                    UnaryOperator::Negate => -a[at],
                    UnaryOperator::LogicalNot => graph.not(a[at]),
                    UnaryOperator::BitwiseNot => graph.add_number(-a[at], -1.0),
                })
            }
            Expression::Binary { op, left, right } => {
                let (a, b) = (of(self, left)?, of(self, right)?);
                self.binary(op, &a, &b, [left, right].map(|side| self.type_of(frame, side)))
            }
            Expression::Select { condition, accept, reject } => {
                let (condition, yes, no) = (of(self, condition)?, of(self, accept)?, of(self, reject)?);
                self.graph.lanes(yes.len(), |graph, at| graph.select(lane(&condition, at), yes[at], no[at]))
            }
            Expression::Relational { fun: naga::RelationalFunction::All, argument } => {
                vec![of(self, argument)?.into_iter().fold(Ref::ONE, |all, lane| self.graph.and(all, lane))]
            }
            Expression::Relational { argument, .. } => of(self, argument).map(|lanes| vec![self.graph.any(&lanes)])?,
            Expression::As { expr, kind, .. } => {
                let (a, from) = (of(self, expr)?, self.type_of(frame, expr).scalar_kind());
                let (is_entry, indices) = (frame.function.name.as_deref() == Some("stage"), &self.blend_indices);
                let is_index = |op| is_entry && matches!(op, Op::Input(input, _) if indices.contains(&input));
                self.graph.lanes(a.len(), |graph, at| match kind {
                    // fxc does not truncate an input that is declared as `int`.
                    ScalarKind::Sint | ScalarKind::Uint if is_index(graph[a[at]].op) => {
                        graph.assume(a[at], (f32::NEG_INFINITY, f32::INFINITY), true)
                    }
                    ScalarKind::Bool => graph.differs(a[at], Ref::ZERO),
                    ScalarKind::Sint | ScalarKind::Uint if from == Some(ScalarKind::Float) => graph.trunc(a[at]),
                    _ => a[at],
                })
            }
            Expression::Derivative { axis, expr, .. } => {
                of(self, expr).map(|a| self.graph.lanes(a.len(), |graph, at| gradient(graph, axis, a[at])))?
            }
            Expression::Math { fun: MathFunction::Transpose, arg, .. } => {
                let (a, (rows, columns)) = (of(self, arg)?, self.elements(self.type_of(frame, arg)).unwrap_or((1, 1)));
                (0..a.len()).map(|at| a[at % columns * rows + at / columns]).collect()
            }
            Expression::Math { fun, arg, arg1, arg2, .. } => {
                let mut optional = |handle: Option<_>| handle.map_or(Ok(Vec::new()), |handle| of(self, handle));
                let all = [optional(Some(arg))?, optional(arg1)?, optional(arg2)?];
                let mut known = true;
                let numbers = self.graph.vector_function(fun, all.each_ref().map(Vec::as_slice)).unwrap_or_else(|| {
                    self.graph.lanes(all[0].len(), |graph, at| {
                        let value = graph.scalar_function(fun, all.each_ref().map(|numbers| lane(numbers, at)));
                        known &= value.is_some();
                        value.unwrap_or(Ref::ZERO)
                    })
                });
                known.then_some(numbers).ok_or_else(|| self.lacks(&format!("{fun:?}")))?
            }
            Expression::ImageSample { image, coordinate, level, .. } => {
                let Value::Sampler(sampler) = self.operand(frame, image)? else {
                    return Err(self.lacks("this texture"));
                };
                let (place, mut last, mut gradients) = (of(self, coordinate)?, None, Vec::new());
                let (opcode, control) = match level {
                    SampleLevel::Auto => (Opcode::Tex, 0),
                    SampleLevel::Bias(_) => (Opcode::Tex, Instruction::BIAS),
                    SampleLevel::Zero | SampleLevel::Exact(_) => (Opcode::TexLdl, 0),
                    SampleLevel::Gradient { .. } => (Opcode::TexLdd, 0),
                };
                match level {
                    SampleLevel::Bias(value) | SampleLevel::Exact(value) => last = Some(of(self, value)?[0]),
                    SampleLevel::Zero => last = Some(Ref::ZERO),
                    SampleLevel::Gradient { x, y } => gradients = [of(self, x)?, of(self, y)?].concat(),
                    SampleLevel::Auto => {}
                }
                let projected = projection(&self.graph, &place).filter(|_| level == SampleLevel::Auto);
                let control = if projected.is_some() { Instruction::PROJECT } else { control };
                let arguments = [projected.unwrap_or(place), Vec::from_iter(last), gradients].concat();
                let fetch = self.graph.node(Op::Fetch(opcode, control, sampler), arguments);
                (0..4).map(|lane| self.graph.node(Op::Lane(lane), [fetch])).collect()
            }
            _ => self.constant(&frame.function.expressions, handle)?,
        }))
    }

    fn binary(&mut self, op: BinaryOperator, a: &[Ref], b: &[Ref], types: [&TypeInner; 2]) -> Vec<Ref> {
        use BinaryOperator::*;
        let height = |ty: &TypeInner| if let TypeInner::Matrix { rows, .. } = ty { Some(*rows as usize) } else { None };
        match (op, height(types[0]), height(types[1])) {
            (Multiply, Some(height), _) if b.len() > 1 => {
                let rows: Vec<Vec<_>> =
                    (0..height).map(|row| a[row..].iter().step_by(height).copied().collect()).collect();
                return b.chunks(a.len() / height).flat_map(|column| self.graph.transform(&rows, column)).collect();
            }
            (Multiply, None, Some(height)) if a.len() > 1 => {
                return self.graph.transform(&Vec::from_iter(b.chunks(height).map(Vec::from)), a);
            }
            _ => {}
        }
        let (kind, mut bitwise) = (types[0].scalar_kind(), false);
        let (whole, logical) = (kind != Some(ScalarKind::Float), kind == Some(ScalarKind::Bool));
        let numbers = self.graph.lanes(a.len().max(b.len()), |graph, at| {
            let (a, b) = (lane(a, at), lane(b, at));
            let opposite = match op {
                Add => return graph.add(a, b),
                Subtract => return graph.add(a, -b),
                Multiply => return graph.mul(a, b),
                Divide => return if whole { graph.whole_quotient(a, b) } else { graph.div(a, b) },
                Modulo => return graph.remainder(a, b, whole),
                NotEqual => return graph.differs(a, b),
                GreaterEqual => return graph.at_least(a, b),
                LessEqual => return graph.at_least(b, a),
                LogicalAnd | And if logical => return graph.and(a, b),
                LogicalOr | InclusiveOr if logical => return graph.or(a, b),
                Equal => graph.differs(a, b),
                Less => graph.at_least(a, b),
                Greater => graph.at_least(b, a),
                _ => {
                    let known = graph.value(a).zip(graph.value(b));
                    bitwise |= known.is_none();
                    let (a, b) = known.map_or((0, 0), |(a, b)| (a as i32, b as i32));
                    let results = [
                        (And, a & b),
                        (InclusiveOr, a | b),
                        (ShiftLeft, a.wrapping_shl(b as u32)),
                        (ShiftRight, a.wrapping_shr(b as u32)),
                    ];
                    return graph.number(
                        results.iter().find(|(known, _)| *known == op).map_or(a ^ b, |(_, result)| *result) as f32,
                    );
                }
            };
            graph.not(opposite)
        });
        self.problems
            .extend(bitwise.then(|| self.problem("X3535", "Direct3D 9 has no bitwise operations at run time")));
        numbers
    }
}

fn gradient(graph: &mut Graph, axis: DerivativeAxis, of: Ref) -> Ref {
    match axis {
        _ if graph.value(of).is_some() => Ref::ZERO,
        DerivativeAxis::X => graph.instruction(Opcode::Dsx, [of]),
        DerivativeAxis::Y => graph.instruction(Opcode::Dsy, [of]),
        DerivativeAxis::Width => {
            let [x, y] =
                [Opcode::Dsx, Opcode::Dsy].map(|opcode| graph.instruction(opcode, [of])).map(|slope| graph.abs(slope));
            graph.add(x, y)
        }
    }
}

/// If the coordinates are a vector's first lanes over its last: those lanes, and then the last.
fn projection(graph: &Graph, place: &[Ref]) -> Option<Vec<Ref>> {
    let quotients: Vec<[Ref; 2]> = place.iter().map(|value| graph.parts(*value, Opcode::Mul)).collect::<Option<_>>()?;
    let [divisor] = graph.parts(quotients[0][1], Opcode::Rcp)?;
    let lanes: Vec<_> = quotients.iter().map(|[top, _]| *top).chain([divisor]).collect();
    (quotients.iter().all(|[_, scale]| *scale == quotients[0][1])
        && graph.are_together(&lanes)
        && graph.family(divisor).1 == 3)
        .then_some(lanes)
}
