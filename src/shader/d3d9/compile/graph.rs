//! A program as a graph of scalars, with common subexpressions shared.

use std::ops::{Index, Neg};

use ahash::{HashMap, HashMapExt, HashSet, HashSetExt};

use crate::shader::d3d9::bytecode::Opcode;

/// A node's value, or its negative. Negation costs nothing in any instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ref(u32);

impl Ref {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(2);
    /// Equal to no value.
    pub const NONE: Self = Self(1);

    pub fn to(id: usize) -> Self {
        Self(2 * id as u32)
    }

    pub fn id(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn plain(self) -> Self {
        Self(self.0 & !1)
    }

    pub fn negated_if(self, negate: bool) -> Self {
        if negate { -self } else { self }
    }
}

impl Neg for Ref {
    type Output = Self;

    fn neg(self) -> Self {
        if self == Self::ZERO { self } else { Self(self.0 ^ 1) }
    }
}

/// A lane of one of a uniform's registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    pub uniform: usize,
    pub register: u32,
    pub lane: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits of a number that is not negative.
    Number(u32),
    Input(usize, u8),
    /// An argument, if it has one, is added to the register's number.
    Uniform(Cell),
    /// An instruction on scalars. A dot product has all of one vector and then all of the other.
    Do(Opcode),
    Saturate,
    /// Its argument, which nothing may be merged across.
    Precise,
    /// An instruction, its control bits and its sampler. The arguments are four coordinates, and then any gradients.
    Fetch(Opcode, u8, usize),
    /// A lane of a fetch or a `sincos`.
    Lane(u8),
    /// A variable of a loop, as each iteration starts, or once the loop is over.
    Carried {
        repeat: usize,
        variable: usize,
        after: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub arguments: Vec<Ref>,
    /// Whether the instruction clamps its result to 0..1.
    pub saturate: bool,
    pub low: f32,
    pub high: f32,
    pub whole: bool,
    /// Whether it depends on more than uniforms and literals.
    pub varies: bool,
    pub origin: Origin,
    /// The innermost loop that it changes in; 0 is none.
    pub scope: usize,
}

/// Where in the source a node comes from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    /// The statement's offset in the WGSL.
    pub offset: usize,
    /// The number of the operation on a vector, and the lane.
    pub vector: u32,
    pub lane: u8,
}

/// A loop that is not unrolled, or a branch that is not flattened, which is a loop of at most one iteration.
#[derive(Clone, Debug, Default)]
pub struct Repeat {
    /// The scope that the loop lies in.
    pub outer: usize,
    pub variables: Vec<LoopVariable>,
    pub iterations: Iterations,
    /// What ends a loop before an iteration, or what enters a branch.
    pub test: Option<Comparison>,
    /// What ends a loop after an iteration.
    pub break_after: Option<Comparison>,
    /// Whether the body has a `break` or a `return`.
    pub has_jumps: bool,
    pub offset: usize,
}

impl Repeat {
    /// The values that decide one of the variables.
    pub fn operands(&self, variable: usize) -> impl Iterator<Item = Ref> {
        let LoopVariable { first, next, .. } = self.variables[variable];
        [first, next].into_iter().chain(self.test.iter().chain(&self.break_after).flat_map(|it| it.sides))
    }
}

/// A number that a loop changes.
#[derive(Clone, Copy, Debug)]
pub struct LoopVariable {
    /// Its value before the loop, and after an iteration.
    pub first: Ref,
    pub next: Ref,
    /// Names the source's vector that it is a lane of. The lanes share a register.
    pub vector: (usize, usize),
    pub lane: usize,
}

/// What the integer register of a `rep` holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Iterations {
    /// The most that it can, 255, and a `break` ends the loop.
    #[default]
    Unknown,
    Literal(u32),
    /// An `int` uniform, by its number.
    Uniform(usize),
    /// A value of the graph that the preshader is made from.
    Preshader(Ref),
    /// It is an `if`, with this many levels of `if` in all, and has no register.
    Branch {
        depth: usize,
    },
}

/// `sides[0] >= sides[1]`, or else `sides[0] < sides[1]`.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    pub sides: [Ref; 2],
    pub at_least: bool,
}

/// Arguments always come before the nodes that use them.
#[derive(Clone)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// The first stands for the program itself.
    pub repeats: Vec<Repeat>,
    /// The origin that new nodes get.
    pub origin: Origin,
    /// Keeps sums and products as they were written.
    pub strict: bool,
    known: HashMap<(Op, Vec<Ref>), Ref>,
}

impl Index<Ref> for Graph {
    type Output = Node;

    fn index(&self, value: Ref) -> &Node {
        &self.nodes[value.id()]
    }
}

impl Graph {
    pub fn new(strict: bool) -> Self {
        let mut graph = Self {
            nodes: vec![],
            repeats: vec![Repeat::default()],
            origin: Origin::default(),
            strict,
            known: HashMap::new(),
        };
        graph.node(Op::Number(0), []);
        graph.number(1.0);
        graph
    }

    pub fn number(&mut self, value: f32) -> Ref {
        let size = if value.is_nan() { 0.0 } else { value.abs().min(f32::MAX) };
        self.node(Op::Number(size.to_bits()), []).negated_if(value < 0.0)
    }

    pub fn value(&self, of: Ref) -> Option<f32> {
        let Op::Number(bits) = self[of].op else { return None };
        Some(if of.is_negated() { -f32::from_bits(bits) } else { f32::from_bits(bits) })
    }

    pub fn range(&self, of: Ref) -> (f32, f32) {
        let Node { low, high, .. } = self[of];
        if of.is_negated() { (-high, -low) } else { (low, high) }
    }

    /// The arguments of `value`, if it is that instruction. A negative goes into them, if the instruction allows.
    pub fn parts<const N: usize>(&self, value: Ref, opcode: Opcode) -> Option<[Ref; N]> {
        let node = &self[value];
        let arguments: [Ref; N] = node.arguments.as_slice().try_into().ok().filter(|_| node.op == Op::Do(opcode))?;
        let flips = self.flips(value)?;
        Some(std::array::from_fn(|at| arguments[at].negated_if(flips.contains(&at))))
    }

    /// Which arguments take the sign of `value`, if its instruction allows that.
    pub fn flips(&self, value: Ref) -> Option<&'static [usize]> {
        Some(match self[value].op {
            _ if !value.is_negated() => &[],
            _ if self[value].saturate => return None,
            Op::Do(Opcode::Mov | Opcode::Rcp) => &[0],
            Op::Do(Opcode::Mul) => &[1],
            Op::Do(Opcode::Add) => &[0, 1],
            Op::Do(Opcode::Mad | Opcode::Cmp) => &[1, 2],
            _ => return None,
        })
    }

    /// The arguments that give `value`, sign and all.
    pub fn signed(&self, value: Ref) -> Option<Vec<Ref>> {
        let flips = self.flips(value)?;
        Some(self[value].arguments.iter().enumerate().map(|(at, it)| it.negated_if(flips.contains(&at))).collect())
    }

    /// The node, with no simplification.
    pub fn node(&mut self, op: Op, arguments: impl Into<Vec<Ref>>) -> Ref {
        let arguments = arguments.into();
        // `a * -b` is `-(b * a)`, and `a - b` is `-(b - a)`.
        let (key, negated) = match (op, &arguments[..]) {
            (Op::Do(Opcode::Mul), &[a, b]) => {
                (vec![a.min(b).plain(), a.max(b).plain()], a.is_negated() != b.is_negated())
            }
            (Op::Do(Opcode::Add), &[a, b]) => {
                (vec![a.min(b).plain(), a.max(b).negated_if(a.min(b).is_negated())], a.min(b).is_negated())
            }
            _ => (arguments.clone(), false),
        };
        let next = Ref::to(self.nodes.len());
        let found = self.known.entry((op, key)).or_insert(next.negated_if(negated)).negated_if(negated);
        if found == next {
            let ((low, high), whole) = (self.bounds(op, &arguments), self.is_whole(op, &arguments));
            let scope = match op {
                Op::Carried { repeat, after, .. } => {
                    if after {
                        self.repeats[repeat].outer
                    } else {
                        repeat
                    }
                }
                _ => arguments.iter().map(|argument| self[*argument].scope).max().unwrap_or(0),
            };
            let varies =
                matches!(op, Op::Input(..) | Op::Fetch(..) | Op::Carried { .. } | Op::Do(Opcode::Dsx | Opcode::Dsy))
                    || arguments.iter().any(|argument| self[*argument].varies);
            let origin = self.origin;
            self.nodes.push(Node { op, arguments, saturate: false, low, high, whole, varies, origin, scope });
        }
        found
    }

    pub fn instruction(&mut self, opcode: Opcode, arguments: impl Into<Vec<Ref>>) -> Ref {
        self.node(Op::Do(opcode), arguments)
    }

    /// Narrows the range that is known of a value.
    pub fn assume(&mut self, value: Ref, (low, high): (f32, f32), whole: bool) -> Ref {
        let (node, (low, high)) =
            (&mut self.nodes[value.id()], if value.is_negated() { (-high, -low) } else { (low, high) });
        (node.low, node.high, node.whole) = (node.low.max(low), node.high.min(high), node.whole || whole);
        value
    }

    fn is_whole(&self, op: Op, arguments: &[Ref]) -> bool {
        use Opcode::*;
        let all = |from: usize| arguments[from..].iter().all(|argument| self[*argument].whole);
        match op {
            Op::Number(bits) => f32::from_bits(bits).fract() == 0.0,
            Op::Do(Add | Mul | Min | Max | Abs | Dp3 | Dp4) | Op::Saturate | Op::Precise => all(0),
            Op::Do(Cmp) => all(1),
            _ => false,
        }
    }

    fn bounds(&self, op: Op, arguments: &[Ref]) -> (f32, f32) {
        use Opcode::*;
        const ANY: (f32, f32) = (f32::NEG_INFINITY, f32::INFINITY);
        let [a, b, c] = [0, 1, 2].map(|at| arguments.get(at).map_or(ANY, |argument| self.range(*argument)));
        let (low, high) = match op {
            Op::Number(bits) => (f32::from_bits(bits), f32::from_bits(bits)),
            Op::Precise => a,
            Op::Do(Add) => (a.0 + b.0, a.1 + b.1),
            Op::Do(Mul) => {
                let corners = [a.0 * b.0, a.0 * b.1, a.1 * b.0, a.1 * b.1]
                    .map(|corner| if corner.is_nan() { 0.0 } else { corner });
                let (low, high) =
                    corners.into_iter().fold((ANY.1, ANY.0), |(low, high), corner| (low.min(corner), high.max(corner)));
                (if arguments[0] == arguments[1] { low.max(0.0) } else { low }, high)
            }
            Op::Do(Min) => (a.0.min(b.0), a.1.min(b.1)),
            Op::Do(Max) => (a.0.max(b.0), a.1.max(b.1)),
            Op::Do(Cmp) => (b.0.min(c.0), b.1.max(c.1)),
            Op::Do(Abs) => (0.0, a.1.max(-a.0)),
            Op::Do(Frc) | Op::Saturate => (0.0, 1.0),
            Op::Do(Rsq | Exp) => (0.0, ANY.1),
            Op::Do(Rcp) if a.0 >= 0.0 => (0.0, ANY.1),
            Op::Do(Dp3 | Dp4) if arguments[..arguments.len() / 2] == arguments[arguments.len() / 2..] => (0.0, ANY.1),
            Op::Do(Dp3 | Dp4) if arguments.iter().all(|it| self.range(*it).0 >= 0.0) => (0.0, ANY.1),
            Op::Do(Sge | Slt) => (0.0, 1.0),
            Op::Lane(_) if self[arguments[0]].op == Op::Do(SinCos) => (-1.0, 1.0),
            _ => ANY,
        };
        if low.is_nan() || high.is_nan() { ANY } else { (low, high) }
    }

    /// How often each node is used by what `roots` reach.
    pub fn uses(&self, roots: impl IntoIterator<Item = Ref>) -> Vec<u32> {
        let (mut uses, mut pending) = (vec![0; self.nodes.len()], Vec::from_iter(roots));
        let mut variables = HashSet::new();
        while let Some(value) = pending.pop() {
            uses[value.id()] += 1;
            if uses[value.id()] > 1 {
                continue;
            }
            pending.extend(&self[value].arguments);
            if let Op::Carried { repeat, variable, .. } = self[value].op
                && variables.insert((repeat, variable))
            {
                pending.extend(self.repeats[repeat].operands(variable));
            }
        }
        uses
    }

    /// Names the register, or the vector of the source, that a value is a lane of.
    pub fn family(&self, value: Ref) -> ((u8, usize, u32), u8) {
        let node = &self[value];
        match node.op {
            Op::Number(_) => ((0, 0, 0), 0),
            Op::Input(input, lane) => ((1, input, 0), lane),
            Op::Uniform(cell) => ((2, cell.uniform, cell.register), cell.lane),
            Op::Lane(lane) => ((3, node.arguments[0].id(), 0), lane),
            _ => ((4, node.origin.vector as usize, 0), node.origin.lane),
        }
    }

    /// Whether they are lanes of one register or one vector, or all numbers.
    pub fn are_together(&self, values: &[Ref]) -> bool {
        values.iter().all(|value| self.family(*value).0 == self.family(values[0]).0)
    }
}
