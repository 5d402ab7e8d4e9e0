//! Moves arithmetic on uniforms alone out of a program and into a preshader, as fxc does in an effect.

use ahash::{HashMap, HashMapExt, HashSet};

use super::graph::{Cell, Graph, Op, Ref};
use super::registers::Registers;
use super::select::copy;
use crate::shader::d3d9::Module;
use crate::shader::d3d9::bytecode::{Constant, Dest, File, Instruction, Opcode, Operand, Preshader};

/// A preshader's temporaries start here, past those of any program.
const FIRST_TEMP: u32 = 4096;

/// The program without its uniform arithmetic, and the values that it reads instead, each with the cell that holds it.
/// The cells are those of extra uniforms of one register each, numbered from `first`.
pub fn hoist(graph: &Graph, roots: &mut [Ref], outputs: usize, first: usize) -> (Graph, Vec<(Ref, Cell)>) {
    let uses = graph.uses(roots.iter().copied());
    let users = graph.nodes.iter().zip(&uses).filter(|(node, uses)| **uses > 0 && node.varies);
    let mut read: HashSet<_> = roots.iter().map(|root| root.plain()).collect();
    for (node, _) in users {
        read.extend(node.arguments.iter().map(|argument| argument.plain()));
        if let Op::Carried { repeat, variable, .. } = node.op {
            read.extend(graph.repeats[repeat].operands(variable).map(Ref::plain));
        }
    }
    let (mut results, mut open, mut count) = (Vec::new(), HashMap::new(), first);
    let mut new_register = || {
        count += 1;
        count - 1
    };
    // An output that mixes uniforms and literals is put together in the preshader too.
    let mut assembled = Vec::new();
    for (output, values) in roots.chunks(4).take(outputs).enumerate() {
        if values.iter().all(|value| !graph[*value].varies) && !graph.are_together(values) {
            let uniform = new_register();
            for (lane, value) in (0..).zip(values) {
                results.push((*value, Cell { uniform, register: 0, lane }));
                assembled.push((4 * output + usize::from(lane), Cell { uniform, register: 0, lane }));
            }
        }
    }
    let mut hoisted = copy(graph, roots, |copy, value| {
        if graph[value].varies || graph[value].arguments.is_empty() || !read.contains(&value) {
            return copy.same(value);
        }
        // The lanes of one vector share a register.
        let (family, lane) = graph.family(value);
        let registers: &mut Vec<(usize, u8)> = open.entry(family).or_default();
        let at = registers.iter().position(|(_, taken)| taken >> lane & 1 == 0).unwrap_or_else(|| {
            registers.push((new_register(), 0));
            registers.len() - 1
        });
        registers[at].1 |= 1 << lane;
        let cell = Cell { uniform: registers[at].0, register: 0, lane };
        results.push((value, cell));
        copy.new.node(Op::Uniform(cell), [])
    });
    for (root, cell) in assembled {
        roots[root] = hoisted.node(Op::Uniform(cell), []);
    }
    (hoisted, results)
}

/// The preshader that writes `results` and the loops' iteration counts, which are nodes of `graph`.
pub fn write(graph: &Graph, results: &[(Ref, Cell)], registers: &Registers, module: &Module) -> Option<Preshader> {
    let stored = results.iter().filter_map(|(value, cell)| {
        Some((*value, File::Const.at(registers.uniforms.get(cell.uniform).copied()??).masked(1 << cell.lane)))
    });
    let counts = registers.computed_counts.iter().map(|(value, register)| (*value, register.masked(1)));
    let outputs: Vec<_> = stored.chain(counts).collect();
    if outputs.is_empty() {
        return None;
    }
    let uses = graph.uses(outputs.iter().map(|(value, _)| *value));
    let (mut preshader, mut operands) = (Preshader::default(), HashMap::<usize, Operand>::new());
    let signed = |operands: &HashMap<usize, Operand>, value: Ref| {
        if value.is_negated() { -operands[&value.id()] } else { operands[&value.id()] }
    };
    for (id, node) in graph.nodes.iter().enumerate().filter(|(id, _)| uses[*id] > 0) {
        let arguments: Vec<_> = node.arguments.iter().map(|argument| signed(&operands, *argument)).collect();
        let temp = File::Temp.at(FIRST_TEMP + operands.len() as u32);
        let mut result = Operand::from(temp).lane(0);
        let mut emit = |opcode, sources: &[Operand]| {
            let dest = Dest { saturate: node.op == Op::Saturate, ..temp.into() };
            let instruction = Instruction::new(opcode, Some(dest), sources);
            preshader.instructions.push(Instruction { origin: node.origin.offset, ..instruction });
        };
        match node.op {
            Op::Number(bits) => preshader.instructions.push(Instruction::define(temp, [f32::from_bits(bits); 4])),
            Op::Uniform(cell) => {
                let first = parameter(&mut preshader.constants, registers, module, cell.uniform);
                let source = Operand::from(File::Parameter.at(first + cell.register)).lane(cell.lane);
                if arguments.is_empty() {
                    result = source;
                } else {
                    emit(Opcode::Mov, &arguments);
                    emit(Opcode::Mov, &[Operand { relative: Some((temp, 0)), ..source }]);
                }
            }
            Op::Lane(lane) => result = Operand::from(arguments[0].register).lane(lane),
            Op::Do(Opcode::Dp3 | Opcode::Dp4) => {
                let (left, right) = arguments.split_at(arguments.len() / 2);
                emit(Opcode::Mul, &[left[0], right[0]]);
                for (a, b) in left.iter().zip(right).skip(1) {
                    emit(Opcode::Mad, &[*a, *b, result]);
                }
            }
            Op::Do(opcode) => emit(opcode, &arguments),
            _ => emit(Opcode::Mov, &arguments),
        }
        operands.insert(id, result);
    }
    for (value, dest) in outputs {
        let instruction = Instruction::new(Opcode::Mov, Some(dest), [signed(&operands, value)]);
        preshader.instructions.push(Instruction { origin: graph[value].origin.offset, ..instruction });
    }
    Some(preshader)
}

/// The first register of a uniform among a preshader's `constants`. It is added if it is not there yet.
fn parameter(constants: &mut Vec<Constant>, registers: &Registers, module: &Module, uniform: usize) -> u32 {
    let (name, ty) = (&module.uniforms[uniform].name, &module.uniforms[uniform].ty);
    if let Some(known) = constants.iter().find(|constant| constant.name == *name) {
        return known.register.index;
    }
    let first = constants.last().map_or(0, |last| last.register.index + last.count);
    let (register, default) = (File::Parameter.at(first), registers.defaults[uniform].clone());
    constants.push(Constant { name: name.clone(), register, count: ty.registers(), ty: ty.clone(), default });
    first
}
