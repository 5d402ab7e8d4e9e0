//! Passes that copy a graph, knowing how often each node is used: to reassociate sums and products, and to select
//! instructions.

use ahash::{HashMap, HashMapExt};

use super::graph::{Graph, Op, Origin, Ref};
use crate::shader::d3d9::bytecode::Opcode::{self, Add, Cmp, Mad, Max, Min, Mov, Mul, Sge, Slt};
use crate::shader::d3d9::bytecode::Profile;

pub struct Copy<'a> {
    old: &'a Graph,
    uses: Vec<u32>,
    pub new: Graph,
    copies: Vec<Ref>,
    /// The lanes that are live of each vector of the source.
    live: HashMap<u32, u8>,
}

/// Copies what `roots` reach, and points them at the copy. `make` gives each node's new value.
pub fn copy(old: &Graph, roots: &mut [Ref], mut make: impl FnMut(&mut Copy, Ref) -> Ref) -> Graph {
    let uses = old.uses(roots.iter().copied());
    let mut live = HashMap::new();
    for (node, _) in old.nodes.iter().zip(&uses).filter(|(node, uses)| **uses > 0 && matches!(node.op, Op::Do(_))) {
        *live.entry(node.origin.vector).or_default() |= 1 << node.origin.lane;
    }
    let mut copy = Copy { old, uses, live, new: Graph::new(old.strict), copies: vec![Ref::ZERO; old.nodes.len()] };
    copy.new.repeats = old.repeats.clone();
    for (id, node) in old.nodes.iter().enumerate() {
        if copy.uses[id] > 0 {
            copy.new.origin = node.origin;
            let made = make(&mut copy, Ref::to(id));
            copy.copies[id] = copy.new.assume(made, (node.low, node.high), node.whole);
        }
    }
    roots.iter_mut().for_each(|root| *root = copy.of(*root));
    let mut repeats = std::mem::take(&mut copy.new.repeats);
    for repeat in &mut repeats {
        for variable in &mut repeat.variables {
            (variable.first, variable.next) = (copy.of(variable.first), copy.of(variable.next));
        }
        for comparison in repeat.test.iter_mut().chain(&mut repeat.break_after) {
            comparison.sides = comparison.sides.map(|side| copy.of(side));
        }
    }
    copy.new.repeats = repeats;
    copy.new
}

/// A sum of values that each have a coefficient, and of a number.
#[derive(Default)]
struct Sum {
    terms: Vec<(Ref, f32)>,
    number: f32,
}

/// The most terms that are reassociated together.
const MAX_TERMS: usize = 64;

impl Copy<'_> {
    fn of(&self, old: Ref) -> Ref {
        self.copies[old.id()].negated_if(old.is_negated())
    }

    pub fn same(&mut self, old: Ref) -> Ref {
        let arguments: Vec<_> = self.old[old].arguments.iter().map(|argument| self.of(*argument)).collect();
        self.new.node(self.old[old].op, arguments)
    }

    /// Whether a node can be merged into its user: nothing else uses it, and that splits no vector.
    fn is_open(&self, value: Ref) -> bool {
        let lane = |origin: Origin| {
            (self.live.get(&origin.vector).is_some_and(|lanes| lanes.count_ones() > 1)).then_some(origin.lane)
        };
        let (own, wanted) = (lane(self.old[value].origin), lane(self.new.origin));
        self.uses[value.id()] == 1 && !self.is_rounding(value) && (own.is_none() || own == wanted)
    }

    /// The operands of a node that can be merged into its user.
    fn own<const N: usize>(&self, value: Ref, opcode: Opcode) -> Option<[Ref; N]> {
        self.old.parts(value, opcode).filter(|_| self.is_open(value))
    }

    /// `x - frc(x)` is only a whole number if it stays as it is.
    fn is_rounding(&self, value: Ref) -> bool {
        self.old[value].whole && self.old[value].arguments.iter().any(|argument| !self.old[*argument].whole)
    }

    fn gather(&self, value: Ref, scale: f32, sum: &mut Sum, depth: usize) {
        let is_open = depth == 0 || self.is_open(value) && depth + sum.terms.len() < MAX_TERMS;
        if let Some(number) = self.old.value(value) {
            sum.number += scale * number;
        } else if let Some(parts) = self.old.parts::<2>(value, Add).filter(|_| is_open) {
            parts.into_iter().for_each(|part| self.gather(part, scale, sum, depth + 1));
        } else if let Some((inner, factor)) = self.old.with_number(value, Mul).filter(|_| is_open) {
            // As in fxc, a factor is not multiplied into a sum.
            match self.old.parts::<2>(inner, Add) {
                Some(_) => sum.terms.push((inner, scale * factor)),
                None => self.gather(inner, scale * factor, sum, depth + 1),
            }
        } else {
            match sum.terms.iter_mut().find(|(known, _)| known.id() == value.id()) {
                Some((known, coefficient)) if scale.abs() != 1.0 || coefficient.abs() != 1.0 => {
                    *coefficient += if *known == value { scale } else { -scale }
                }
                _ => sum.terms.push((value, scale)),
            }
        }
    }

    /// A product of one value with itself 4 times or more, by repeated squaring.
    fn power(&mut self, value: Ref) -> Option<Ref> {
        let [mut rest, base] = self.old.parts(value, Mul)?;
        let mut exponent = 2_u32;
        while rest != base {
            rest = self.own::<2>(rest, Mul).filter(|[_, factor]| *factor == base)?[0];
            exponent += 1;
        }
        let (base, bits) = (self.of(base), (0..exponent.ilog2()).rev());
        (exponent >= 4).then(|| {
            bits.fold(base, |power, bit| {
                let square = self.new.mul(power, power);
                if exponent >> bit & 1 == 1 { self.new.mul(square, base) } else { square }
            })
        })
    }

    fn reassociate(&mut self, value: Ref) -> Ref {
        if let Some(power) = self.power(value) {
            return power;
        }
        if let Some([a, b]) = self.old.parts(value, Mul).filter(|[_, b]| self.old.value(*b).is_none()) {
            let scaled = |side| self.own::<2>(side, Mul).and(self.old.with_number(side, Mul));
            // Numbers go last, where they may join others, and the product of the rest may be shared.
            let [(a, first), (b, second)] = [a, b].map(|side| scaled(side).unwrap_or((side, 1.0)));
            let product = self.new.mul(self.of(a), self.of(b));
            return self.new.scale(product, first * second);
        }
        if !matches!(self.old[value].op, Op::Do(Add | Mul)) || self.is_rounding(value) {
            return self.same(value);
        }
        let mut sum = Sum::default();
        self.gather(value, 1.0, &mut sum, 0);
        // Each is added as soon as it is known, so that it need not be kept.
        sum.terms.sort_by_key(|(term, _)| term.id());
        let mut factors: Vec<_> = (sum.terms.iter())
            .map(|&(term, coefficient)| {
                match self
                    .own::<2>(term, Mul)
                    .and(self.new.parts(self.of(term), Mul))
                    .filter(|_| coefficient.abs() == 1.0)
                {
                    Some([a, b]) => (a, b.negated_if(coefficient < 0.0)),
                    None => (self.of(term), self.new.number(coefficient)),
                }
            })
            .collect();
        let number = self.new.number(sum.number);
        self.blend(&mut factors);
        if let Some(dot) = self.dot_product(&mut factors) {
            return self.new.add(dot, number);
        }
        // Each product is then a `mad` onto what went before. The first term need not wait for the others.
        let is_plain = |(_, factor): &(Ref, Ref)| factor.plain() == Ref::ONE;
        let early = factors.first().is_some_and(|first| !is_plain(first));
        if let Some(at) = factors.iter().take(4).position(is_plain).filter(|_| number == Ref::ZERO) {
            factors[..=at].rotate_right(1);
        }
        let total =
            factors.into_iter().fold(if early { number } else { Ref::ZERO }, |total, (a, b)| self.new.mad(a, b, total));
        self.new.add(total, if early { Ref::ZERO } else { number })
    }

    /// Makes `a * t + b * (1 - t)` into `(a - b) * t + b`.
    fn blend(&mut self, factors: &mut [(Ref, Ref)]) {
        let [first, second] = *factors else { return };
        let both = |(a, b): (Ref, Ref)| [(a, b), (b, a)];
        let pairs = [(first, second), (second, first)]
            .into_iter()
            .flat_map(|(x, y)| both(x).into_iter().flat_map(move |x| both(y).map(|y| (x, y))));
        if let Some(((a, share), (b, _))) =
            pairs.into_iter().find(|((_, share), (_, rest))| self.new.with_number(*rest, Add) == Some((-*share, 1.0)))
        {
            factors.copy_from_slice(&[(b, Ref::ONE), (self.new.add(a, -b), share)]);
        }
    }

    /// The products as a dot product, if they are the lanes of two vectors.
    fn dot_product(&mut self, factors: &mut [(Ref, Ref)]) -> Option<Ref> {
        let mut sorted = factors.to_vec();
        sorted.sort_by_key(|(a, _)| self.new.family(*a).1);
        let (a, b): (Vec<_>, Vec<_>) = sorted.into_iter().unzip();
        let is_vector = |lanes: &[Ref]| {
            let in_order = (0..)
                .zip(lanes)
                .all(|(at, lane)| self.new.family(*lane).1 == at && lane.is_negated() == lanes[0].is_negated());
            self.new.are_together(lanes) && in_order
        };
        (a.len() > 2 && a.len() < 5 && is_vector(&a) && is_vector(&b)).then(|| self.new.dot(&a, &b))
    }

    /// `summed` is how many of each node's uses are by additions.
    fn choose(&mut self, value: Ref, profile: Profile, summed: &[u32]) -> Ref {
        let node = &self.old[value];
        let first = node.arguments.first().map_or(Ref::ZERO, |argument| self.of(*argument));
        match (node.op, &node.arguments[..]) {
            (Op::Precise, _) => first,
            (Op::Do(Add), &[a, b]) => {
                let products =
                    [(a, b), (b, a)].into_iter().filter(|(product, _)| summed[product.id()] == self.uses[product.id()]);
                let products =
                    products.filter_map(|(product, rest)| Some((self.old.parts::<2>(product, Mul)?, rest, product)));
                match products.min_by_key(|(.., product)| self.uses[product.id()]) {
                    Some(([a, b], c, _)) => self.new.instruction(Mad, [a, b, c].map(|part| self.of(part))),
                    None => self.same(value),
                }
            }
            (Op::Saturate, _) if !profile.pixel && profile.major < 3 => {
                let raised = self.new.instruction(Max, [first, Ref::ZERO]);
                self.new.instruction(Min, [raised, Ref::ONE])
            }
            (Op::Saturate, &[inner]) => {
                let mut fused = self.new[first].clone();
                let can_fuse = matches!(fused.op, Op::Do(opcode) if opcode != Opcode::Frc) && !fused.saturate;
                match self.new.signed(first).filter(|_| !first.is_negated() || fused.op != Op::Do(Opcode::Rcp)) {
                    Some(arguments) if can_fuse && self.uses[inner.id()] == 1 => fused.arguments = arguments,
                    _ => (fused.op, fused.arguments) = (Op::Do(Mov), vec![first]),
                }
                self.new.nodes.push(super::graph::Node {
                    saturate: true,
                    low: 0.0,
                    high: 1.0,
                    origin: node.origin,
                    ..fused
                });
                Ref::to(self.new.nodes.len() - 1)
            }
            _ => self.same(value),
        }
    }

    /// A vertex shader has no `cmp`, so it multiplies by the result of `sge` or `slt`.
    fn without_cmp(&mut self, value: Ref) -> Ref {
        let Some([tested, yes, no]) = self.old.parts(value, Cmp) else { return self.same(value) };
        // A boolean is already such a result.
        if self.old[tested].whole && self.old.range(tested) == (-1.0, 0.0) {
            let span = self.new.add(self.of(no), -self.of(yes));
            return self.new.mad(self.of(-tested), span, self.of(yes));
        }
        let difference = self.old.parts(tested, Add).filter(|_| !self.is_rounding(tested));
        let [a, b] = difference.unwrap_or([tested, Ref::ZERO]).map(|side| self.of(side));
        let (yes, no) = (self.of(yes), self.of(no));
        let (opcode, taken, rest) = if yes == Ref::ZERO { (Slt, no, yes) } else { (Sge, yes, no) };
        let (boolean, span) = (self.new.instruction(opcode, [a, -b]), self.new.add(taken, -rest));
        self.new.mad(boolean, span, rest)
    }
}

/// The graph in the instructions of `profile`. `roots` are pointed at it.
pub fn select(graph: &Graph, roots: &mut [Ref], profile: Profile) -> Graph {
    let mut reassociated = |graph: &Graph| {
        copy(graph, roots, |copy, value| if graph.strict { copy.same(value) } else { copy.reassociate(value) })
    };
    let once = reassociated(graph);
    let mut graph = reassociated(&once);
    if !profile.pixel {
        graph = copy(&graph, roots, |copy, value| copy.without_cmp(value));
    }
    let (uses, mut summed) = (graph.uses(roots.iter().copied()), vec![0; graph.nodes.len()]);
    let sums = graph.nodes.iter().zip(uses).filter(|(node, uses)| *uses > 0 && node.op == Op::Do(Add));
    sums.flat_map(|(node, _)| &node.arguments).for_each(|argument| summed[argument.id()] += 1);
    copy(&graph, roots, |copy, value| copy.choose(value, profile, &summed))
}
