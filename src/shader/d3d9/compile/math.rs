//! WGSL's functions in Direct3D 9's instructions.

use std::f32::consts::{FRAC_PI_2, LN_2, LOG2_E, PI, TAU};
use std::hash::{DefaultHasher, Hash, Hasher};

use naga::MathFunction;

use super::graph::{Graph, Op, Ref};
use crate::shader::d3d9::bytecode::Opcode;

/// Abramowitz and Stegun's polynomials 4.4.47 and 4.4.45, highest power first.
const ARCTANGENT: [f32; 5] = [0.020_835_1, -0.085_133, 0.180_141, -0.330_299_5, 0.999_866];
const ARCCOSINE: [f32; 4] = [-0.018_729_3, 0.074_261, -0.212_114_4, 1.570_728_8];

impl Graph {
    /// A vector made lane by lane. Its lanes are known to belong together.
    pub fn lanes(&mut self, count: usize, mut lane: impl FnMut(&mut Self, usize) -> Ref) -> Vec<Ref> {
        let vector = self.nodes.len() as u32;
        let lanes = (0..count).map(|at| {
            (self.origin.vector, self.origin.lane) = (vector + at as u32 / 4, at as u8 % 4);
            lane(self, at)
        });
        let lanes = lanes.collect();
        (self.origin.vector, self.origin.lane) = (self.nodes.len() as u32 | 1 << 31, 0);
        lanes
    }

    /// What `make` gives, in the lane of `value`, so that it shares an instruction with the same work on other lanes.
    pub fn beside(&mut self, value: Ref, make: impl FnOnce(&mut Self) -> Ref) -> Ref {
        let (outer, (family, lane)) = (self.origin, self.family(value));
        let mut hasher = DefaultHasher::new();
        family.hash(&mut hasher);
        (self.origin.vector, self.origin.lane) = (hasher.finish() as u32 >> 2 | 1 << 30, lane);
        let made = make(self);
        self.origin = outer;
        made
    }

    pub fn floor(&mut self, a: Ref) -> Ref {
        self.folded(a, f32::floor).unwrap_or_else(|| {
            let ((low, high), fraction) = (self.range(a), self.frc(a));
            let whole = self.add(a, -fraction);
            self.assume(whole, (low.floor(), high.floor()), true)
        })
    }

    /// The fractional part, with the sign of `a`.
    fn signed_fraction(&mut self, a: Ref) -> Ref {
        let size = self.abs(a);
        let fraction = self.frc(size);
        self.cmp(a, fraction, -fraction)
    }

    pub fn trunc(&mut self, a: Ref) -> Ref {
        if self[a].whole {
            return a;
        }
        self.folded(a, f32::trunc).unwrap_or_else(|| {
            let ((low, high), fraction) = (self.range(a), self.frc(a));
            let (below, has_fraction) = (self.floor(a), self.cmp(-fraction, Ref::ZERO, Ref::ONE));
            let carry =
                if low >= 0.0 { Ref::ZERO } else { self.instruction(Opcode::Cmp, [a, Ref::ZERO, has_fraction]) };
            let whole = self.add(below, carry);
            self.assume(whole, (low.trunc(), high.trunc()), true)
        })
    }

    /// Half is added first, so that an inexact reciprocal cannot leave a whole quotient just short.
    pub fn whole_quotient(&mut self, a: Ref, b: Ref) -> Ref {
        let (top, bottom, sign) = (self.abs(a), self.abs(b), self.mul(a, b));
        let top = self.add_number(top, 0.5);
        let quotient = self.div(top, bottom);
        let quotient = self.floor(quotient);
        self.cmp(sign, quotient, -quotient)
    }

    pub fn remainder(&mut self, a: Ref, b: Ref, whole: bool) -> Ref {
        if let (Some(a), Some(b)) = (self.value(a), self.value(b)) {
            return self.number(a % b);
        }
        if whole {
            let quotient = self.whole_quotient(a, b);
            let (rest, most) = (self.mad(quotient, -b, a), self.range(b).1.max(-self.range(b).0));
            return self.assume(rest, (if self.range(a).0 >= 0.0 { 0.0 } else { -most }, most), true);
        }
        let quotient = self.div(a, b);
        let fraction = self.signed_fraction(quotient);
        self.mul(fraction, b)
    }

    fn sine(&mut self, a: Ref, cosine: bool) -> Ref {
        self.folded(a, if cosine { f32::cos } else { f32::sin }).unwrap_or_else(|| {
            let (low, high) = self.range(a);
            let angle = if low >= -PI && high <= PI {
                a
            } else {
                let turns = self.polynomial(a, &[1.0 / TAU, 0.5]);
                let turn = self.frc(turns);
                self.polynomial(turn, &[TAU, -PI])
            };
            let both = self.instruction(Opcode::SinCos, [angle]);
            self.node(Op::Lane((!cosine).into()), [both])
        })
    }

    fn polynomial(&mut self, x: Ref, coefficients: &[f32]) -> Ref {
        coefficients.iter().fold(Ref::ZERO, |sum, coefficient| {
            let coefficient = self.number(*coefficient);
            self.mad(sum, x, coefficient)
        })
    }

    /// `angle`, or `total - angle` where `tested` is negative, in the instructions that fxc uses.
    fn mirrored(&mut self, angle: Ref, total: f32, tested: Ref) -> Ref {
        let (change, is_negative) = (self.polynomial(angle, &[-2.0, total]), self.cmp(tested, Ref::ZERO, Ref::ONE));
        self.mad(change, is_negative, angle)
    }

    fn atan2(&mut self, y: Ref, x: Ref) -> Ref {
        if let (Some(y), Some(x)) = (self.value(y), self.value(x)) {
            return self.number(y.atan2(x));
        }
        let (across, up) = (self.abs(x), self.abs(y));
        let (least, most, wider) = (self.min(across, up), self.max(across, up), self.add(across, -up));
        let ratio = self.div(least, most);
        let square = self.mul(ratio, ratio);
        let series = self.polynomial(square, &ARCTANGENT);
        let angle = self.mul(series, ratio);
        let angle = self.mirrored(angle, FRAC_PI_2, wider);
        let turn = self.number(-PI);
        let turn = self.cmp(x, Ref::ZERO, turn);
        let angle = self.add(angle, turn);
        // The sign changes where exactly one of x and y is negative.
        let (lower, higher) = (self.min(x, y), self.max(x, y));
        let one_positive = self.at_least(higher, Ref::ZERO);
        let flips = if self.range(x).0 >= 0.0 {
            self.cmp(y, Ref::ZERO, Ref::ONE)
        } else {
            self.instruction(Opcode::Cmp, [lower, Ref::ZERO, one_positive])
        };
        let twice = self.add(angle, angle);
        let angle = self.mad(flips, -twice, angle);
        self.assume(angle, (-PI, PI), false)
    }

    fn acos(&mut self, a: Ref) -> Ref {
        self.folded(a, f32::acos).unwrap_or_else(|| {
            let size = self.abs(a);
            let (series, rest) = (self.polynomial(size, &ARCCOSINE), self.add(Ref::ONE, -size));
            let root = self.sqrt(rest);
            let angle = self.mul(series, root);
            self.mirrored(angle, PI, a)
        })
    }

    /// A function of up to three scalars. `None` if there are no instructions for it.
    pub fn scalar_function(&mut self, function: MathFunction, [a, b, c]: [Ref; 3]) -> Option<Ref> {
        use MathFunction::*;
        Some(match function {
            Abs => self.abs(a),
            Min => self.min(a, b),
            Max => self.max(a, b),
            Clamp => {
                let raised = self.max(a, b);
                self.min(raised, c)
            }
            Saturate => self.saturate(a),
            Sin | Cos => self.sine(a, function == Cos),
            Tan => {
                let (sine, cosine) = (self.sine(a, false), self.sine(a, true));
                self.div(sine, cosine)
            }
            Sinh | Cosh | Tanh => {
                let power = self.scale(a, LOG2_E);
                let (up, down) = (self.exp(power), self.exp(-power));
                let (odd, even) = (self.add(up, -down), self.add(up, down));
                if function == Tanh {
                    self.div(odd, even)
                } else {
                    self.scale(if function == Sinh { odd } else { even }, 0.5)
                }
            }
            Acos => self.acos(a),
            Asin => {
                let angle = self.acos(a);
                self.add_number(-angle, FRAC_PI_2)
            }
            Atan => self.atan2(a, Ref::ONE),
            Atan2 => self.atan2(a, b),
            Radians => self.scale(a, PI / 180.0),
            Degrees => self.scale(a, 180.0 / PI),
            Ceil => -self.floor(-a),
            Floor => self.floor(a),
            Fract => self.frc(a),
            Trunc => self.trunc(a),
            Exp | Exp2 => {
                let power = self.scale(a, if function == Exp { LOG2_E } else { 1.0 });
                self.exp(power)
            }
            Log | Log2 => {
                let logarithm = self.log(a);
                self.scale(logarithm, if function == Log { LN_2 } else { 1.0 })
            }
            Pow => {
                let logarithm = self.log(a);
                let power = self.mul(logarithm, b);
                self.exp(power)
            }
            Sign => {
                let unless_positive = self.cmp(a, Ref::ZERO, -Ref::ONE);
                self.cmp(-a, unless_positive, Ref::ONE)
            }
            Mix if self[c].whole && self.range(c) == (0.0, 1.0) => self.select(c, b, a),
            Mix => {
                let span = self.add(b, -a);
                self.mad(span, c, a)
            }
            Step => self.at_least(b, a),
            SmoothStep => {
                let (along, span) = (self.add(c, -a), self.add(b, -a));
                let ratio = self.div(along, span);
                let t = self.saturate(ratio);
                let (square, rest) = (self.mul(t, t), self.polynomial(t, &[-2.0, 3.0]));
                self.mul(square, rest)
            }
            Sqrt => self.sqrt(a),
            InverseSqrt if self.is_square_of_normalized(a) => Ref::ONE,
            InverseSqrt => self.rsq(a),
            _ => return None,
        })
    }

    /// One instruction if that has three terms or more. Two take two slots however they are written.
    pub fn dot(&mut self, a: &[Ref], b: &[Ref]) -> Ref {
        let pairs = a.iter().copied().zip(b.iter().copied()).filter(|(a, b)| *a != Ref::ZERO && *b != Ref::ZERO);
        let mut pairs: Vec<_> = pairs.collect();
        if pairs.iter().filter(|(a, b)| self.value(*a).and(self.value(*b)).is_none()).count() < 3 {
            return self.sum_of_products(pairs);
        }
        if pairs.len() < a.len() {
            pairs = a.iter().copied().zip(b.iter().copied()).collect();
            pairs.pop_if(|(a, b)| *a == Ref::ZERO || *b == Ref::ZERO);
        }
        let (a, b): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        self.instruction(if a.len() == 3 { Opcode::Dp3 } else { Opcode::Dp4 }, [a, b].concat())
    }

    fn sum_of_products(&mut self, pairs: impl IntoIterator<Item = (Ref, Ref)>) -> Ref {
        pairs.into_iter().fold(Ref::ZERO, |sum, (a, b)| self.mad(a, b, sum))
    }

    /// Whether the values are, or are computed lane by lane from, the lanes of single registers.
    fn lie_together(&self, values: &[Ref], depth: usize) -> bool {
        let operands = |at: usize| Vec::from_iter(values.iter().map(|value| self[*value].arguments[at]));
        let all_are = |opcode| values.iter().all(|value| self[*value].op == Op::Do(opcode));
        let mut data = if all_are(Opcode::Cmp) { 1..3 } else { 0..2 };
        let alike = [Opcode::Add, Opcode::Mul, Opcode::Cmp].into_iter().any(all_are);
        self.are_together(values) || alike && depth > 0 && data.all(|at| self.lie_together(&operands(at), depth - 1))
    }

    /// For each of `lines`, its dot product with `vector`. Lines that lie across registers take a `mad` a term.
    pub fn transform(&mut self, lines: &[Vec<Ref>], vector: &[Ref]) -> Vec<Ref> {
        let is_number = |graph: &Self, line: &[Ref]| line.iter().all(|value| graph.value(*value).is_some());
        if lines.iter().all(|line| self.lie_together(line, 8) && !is_number(self, line)) {
            return self.lanes(lines.len(), |graph, at| graph.dot(vector, &lines[at]));
        }
        vector.iter().enumerate().fold(vec![Ref::ZERO; lines.len()], |sums, (term, factor)| {
            self.lanes(lines.len(), |graph, at| graph.mad(lines[at][term], *factor, sums[at]))
        })
    }

    /// Whether `value` is the squared length of a vector that has been normalized.
    fn is_square_of_normalized(&self, value: Ref) -> bool {
        let squared = |value: Ref| {
            let lanes: [Ref; 6] = self.parts(value, Opcode::Dp3)?;
            (lanes[..3] == lanes[3..]).then_some([lanes[0], lanes[1], lanes[2]])
        };
        let Some([Some(x), Some(y), Some(z)]) = squared(value).map(|it| it.map(|it| self.parts::<2>(it, Opcode::Mul)))
        else {
            return false;
        };
        let unscaled = self.parts(x[1], Opcode::Rsq).and_then(|[square]| squared(square));
        x[1] == y[1] && x[1] == z[1] && unscaled == Some([x[0], y[0], z[0]])
    }

    fn determinant(&mut self, numbers: &[Ref]) -> Ref {
        let side = numbers.len().isqrt();
        let term = |column: usize| {
            let minor: Vec<_> = (side..numbers.len()).filter(|at| at % side != column).map(|at| numbers[at]).collect();
            (numbers[column].negated_if(column % 2 == 1), self.determinant(&minor))
        };
        let terms: Vec<_> = (0..side).map(term).collect();
        if side == 0 { Ref::ONE } else { self.sum_of_products(terms) }
    }

    /// A function of whole vectors. `None` if it works lane by lane.
    pub fn vector_function(&mut self, function: MathFunction, [a, b, c]: [&[Ref]; 3]) -> Option<Vec<Ref>> {
        use MathFunction::*;
        let size = a.len();
        Some(match function {
            Dot => vec![self.dot(a, b)],
            Determinant => vec![self.determinant(a)],
            Length if size == 1 => vec![self.abs(a[0])],
            Length => {
                let square = self.dot(a, a);
                vec![self.sqrt(square)]
            }
            Distance => {
                let between = self.lanes(size, |graph, at| graph.add(a[at], -b[at]));
                return self.vector_function(Length, [&between, b, c]);
            }
            Normalize => {
                let square = self.dot(a, a);
                let scale = self.rsq(square);
                self.lanes(size, |graph, at| graph.mul(a[at], scale))
            }
            Cross => {
                let taken = self.lanes(3, |graph, at| graph.mul(a[(at + 2) % 3], b[(at + 1) % 3]));
                self.lanes(3, |graph, at| graph.mad(a[(at + 1) % 3], b[(at + 2) % 3], -taken[at]))
            }
            Reflect => {
                let along = self.dot(a, b);
                let twice = self.add(along, along);
                self.lanes(size, |graph, at| graph.mad(b[at], -twice, a[at]))
            }
            FaceForward => {
                let along = self.dot(b, c);
                self.lanes(size, |graph, at| graph.cmp(along, -a[at], a[at]))
            }
            Refract => {
                let (along, ratio) = (self.dot(a, b), c[0]);
                let (across, square) = (self.mad(along, -along, Ref::ONE), self.mul(ratio, ratio));
                let rest = self.mad(square, -across, Ref::ONE);
                let root = self.sqrt(rest);
                let push = self.mad(ratio, along, root);
                let bent = self.lanes(size, |graph, at| graph.mul(a[at], ratio));
                let bent = self.lanes(size, |graph, at| graph.mad(b[at], -push, bent[at]));
                self.lanes(size, |graph, at| graph.cmp(rest, bent[at], Ref::ZERO))
            }
            _ => return None,
        })
    }
}
