//! Arithmetic and logic on a graph, simplified as it is made. A boolean is 1 or 0.

use super::graph::{Graph, Op, Ref};
use crate::shader::d3d9::bytecode::Opcode::{self, Abs, Add, Cmp, Exp, Frc, Log, Max, Min, Mul, Rcp, Rsq};

/// A clamp to this only guards against infinity, which Direct3D 9 does by itself.
const NEAR_INFINITY: f32 = 3.4e38;

impl Graph {
    /// Splits a sum or a product with a literal into the other operand and the literal.
    pub fn with_number(&self, value: Ref, opcode: Opcode) -> Option<(Ref, f32)> {
        let [a, b] = self.parts(value, opcode)?;
        self.value(b).map(|number| (a, number))
    }

    /// Splits a `cmp` of two literals into what is tested and the literals.
    fn two_valued(&self, value: Ref) -> Option<(Ref, f32, f32)> {
        let [tested, yes, no] = self.parts(value, Cmp)?;
        Some((tested, self.value(yes)?, self.value(no)?))
    }

    /// Constant-folds a function of a literal, or of a `cmp` of two literals.
    pub fn folded(&mut self, value: Ref, function: impl Fn(f32) -> f32) -> Option<Ref> {
        let (tested, yes, no) =
            self.value(value).map(|number| (Ref::ZERO, number, number)).or(self.two_valued(value))?;
        let (yes, no) = (self.number(function(yes)), self.number(function(no)));
        Some(self.cmp(tested, yes, no))
    }

    pub fn add(&mut self, a: Ref, b: Ref) -> Ref {
        match (self.value(a), self.value(b)) {
            (Some(_), None) => self.add(b, a),
            (_, Some(0.0)) => a,
            (_, Some(k)) => match (self.folded(a, |x| x + k), self.with_number(a, Add)) {
                (Some(folded), _) => folded,
                (_, Some((inner, first))) if !self.strict => self.add_number(inner, first + k),
                _ => self.instruction(Add, [a, b]),
            },
            _ if a == -b => Ref::ZERO,
            _ => self.instruction(Add, [a, b]),
        }
    }

    pub fn add_number(&mut self, a: Ref, number: f32) -> Ref {
        let number = self.number(number);
        self.add(a, number)
    }

    pub fn mul(&mut self, a: Ref, b: Ref) -> Ref {
        let root = |graph: &Self| graph.parts(a, Rcp).and_then(|[inverse]| graph.parts(inverse, Rsq));
        match (self.value(a), self.value(b)) {
            (Some(_), None) => self.mul(b, a),
            (_, Some(0.0)) => Ref::ZERO,
            (_, Some(k)) if k.abs() == 1.0 => a.negated_if(k < 0.0),
            (_, Some(k)) => match (self.folded(a, |x| x * k), self.with_number(a, Mul)) {
                (Some(folded), _) => folded,
                (_, Some((inner, first))) if !self.strict => self.scale(inner, first * k),
                _ => self.instruction(Mul, [a, b]),
            },
            _ if a == b
                && let Some([inner]) = self.parts(a, Abs) =>
            {
                self.mul(inner, inner)
            }
            _ if a == b
                && let Some([inner]) = root(self) =>
            {
                self.abs(inner)
            }
            _ => self.instruction(Mul, [a, b]),
        }
    }

    pub fn scale(&mut self, a: Ref, number: f32) -> Ref {
        let number = self.number(number);
        self.mul(a, number)
    }

    pub fn mad(&mut self, a: Ref, b: Ref, c: Ref) -> Ref {
        let product = self.mul(a, b);
        self.add(product, c)
    }

    pub fn div(&mut self, a: Ref, b: Ref) -> Ref {
        if let (Some(a), Some(b)) = (self.value(a), self.value(b)) {
            return self.number(a / b);
        }
        let inverse = self.rcp(b);
        self.mul(a, inverse)
    }

    pub fn rcp(&mut self, a: Ref) -> Ref {
        let undone = self.parts(a, Rcp).map(|[inner]| inner);
        undone
            .or_else(|| self.folded(a, f32::recip))
            .unwrap_or_else(|| self.instruction(Rcp, [a.plain()]).negated_if(a.is_negated()))
    }

    /// An instruction that ignores its operand's sign.
    fn unsigned(&mut self, opcode: Opcode, a: Ref, function: fn(f32) -> f32) -> Ref {
        let a = self.parts(a.plain(), Abs).map_or(a, |[inner]| inner);
        self.folded(a, |x| function(x.abs())).unwrap_or_else(|| self.instruction(opcode, [a.plain()]))
    }

    pub fn abs(&mut self, a: Ref) -> Ref {
        match self.range(a) {
            (low, _) if low >= 0.0 => a,
            (_, high) if high <= 0.0 => -a,
            _ => self.unsigned(Abs, a, f32::abs),
        }
    }

    pub fn rsq(&mut self, a: Ref) -> Ref {
        self.unsigned(Rsq, a, |x| x.sqrt().recip())
    }

    pub fn sqrt(&mut self, a: Ref) -> Ref {
        self.folded(a, |x| x.abs().sqrt()).unwrap_or_else(|| {
            let inverse = self.rsq(a);
            self.rcp(inverse)
        })
    }

    pub fn log(&mut self, a: Ref) -> Ref {
        self.unsigned(Log, a, f32::log2)
    }

    /// Small powers become products.
    pub fn exp(&mut self, a: Ref) -> Ref {
        let (inner, power) = self.with_number(a, Mul).unwrap_or((a, 1.0));
        let power = if inner.is_negated() { -power } else { power };
        match self.parts(inner.plain(), Log).filter(|_| [0.5, 1.0, 2.0, 3.0, 4.0].contains(&power.abs())) {
            Some([base]) => {
                let (size, square) = (self.abs(base), self.mul(base, base));
                let raised = match power.abs() {
                    0.5 => self.sqrt(base),
                    1.0 => size,
                    2.0 => square,
                    3.0 => self.mul(square, size),
                    _ => self.mul(square, square),
                };
                if power < 0.0 { self.rcp(raised) } else { raised }
            }
            None => self.folded(a, f32::exp2).unwrap_or_else(|| self.instruction(Exp, [a])),
        }
    }

    pub fn frc(&mut self, a: Ref) -> Ref {
        if self[a].whole {
            Ref::ZERO
        } else {
            self.folded(a, |x| x - x.floor()).unwrap_or_else(|| self.instruction(Frc, [a]))
        }
    }

    pub fn max(&mut self, a: Ref, b: Ref) -> Ref {
        let (of_a, of_b) = (self.range(a), self.range(b));
        match (self.value(a), self.value(b), self.with_number(a, Min)) {
            _ if a == b || of_a.0 >= of_b.1 || of_b.1 <= -NEAR_INFINITY => a,
            _ if of_b.0 >= of_a.1 || of_a.1 <= -NEAR_INFINITY => b,
            _ if a == -b => self.abs(a),
            (Some(_), ..) => self.max(b, a),
            (_, Some(0.0), Some((inner, 1.0))) => self.saturate(inner),
            _ => self.instruction(Max, [a, b]),
        }
    }

    pub fn min(&mut self, a: Ref, b: Ref) -> Ref {
        let (of_a, of_b) = (self.range(a), self.range(b));
        match (self.value(a), self.value(b), self.with_number(a, Max)) {
            _ if a == b || of_a.1 <= of_b.0 || of_b.0 >= NEAR_INFINITY => a,
            _ if of_b.1 <= of_a.0 || of_a.0 >= NEAR_INFINITY => b,
            (Some(_), ..) => self.min(b, a),
            (_, Some(1.0), Some((inner, 0.0))) => self.saturate(inner),
            _ => self.instruction(Min, [a, b]),
        }
    }

    pub fn saturate(&mut self, a: Ref) -> Ref {
        match self.range(a) {
            (low, high) if low >= 0.0 && high <= 1.0 => a,
            _ => self.folded(a, |x| x.clamp(0.0, 1.0)).unwrap_or_else(|| self.node(Op::Saturate, [a])),
        }
    }

    /// `yes` where `tested` is not negative, and else `no`.
    pub fn cmp(&mut self, tested: Ref, yes: Ref, no: Ref) -> Ref {
        let (low, high) = self.range(tested);
        if yes == no || low >= 0.0 || high < 0.0 {
            return if high < 0.0 { no } else { yes };
        }
        if let Some((inner, first, second)) = self.two_valued(tested) {
            return self.cmp(inner, if first >= 0.0 { yes } else { no }, if second >= 0.0 { yes } else { no });
        }
        if let Some((inner, factor)) = self.with_number(tested, Mul) {
            return self.cmp(inner.negated_if(factor < 0.0), yes, no);
        }
        let settled = |value: Ref, arm: usize| {
            self.parts::<3>(value, Cmp).filter(|parts| parts[0] == tested).map_or(value, |parts| parts[arm])
        };
        let (yes, no) = (settled(yes, 1), settled(no, 2));
        let tests_boolean = (low, high) == (-1.0, 0.0) && self[tested].whole;
        let is_comparison = |value| matches!(self.two_valued(value), Some((_, 0.0, 1.0) | (_, 1.0, 0.0)));
        match (yes, no) {
            _ if yes == no => yes,
            (Ref::ZERO, Ref::ONE) if tests_boolean => -tested,
            // In `&&` and `||` the comparison goes first, since the `cmp` can then make it itself.
            (Ref::ZERO, _) if tests_boolean && is_comparison(no) => self.and(no, -tested),
            (_, Ref::ONE) if tests_boolean && is_comparison(yes) => self.or(yes, -tested),
            _ if (yes, no) == (tested, -tested) => self.abs(tested),
            _ if self.is_difference(tested, yes, no) => self.max(yes, no),
            _ if self.is_difference(tested, no, yes) => self.min(yes, no),
            _ => self.instruction(Cmp, [tested, yes, no]),
        }
    }

    fn is_difference(&self, value: Ref, a: Ref, b: Ref) -> bool {
        self.parts(value, Add).is_some_and(|parts| parts == [a, -b] || parts == [-b, a])
    }

    pub fn select(&mut self, condition: Ref, yes: Ref, no: Ref) -> Ref {
        self.cmp(-condition, no, yes)
    }

    pub fn not(&mut self, a: Ref) -> Ref {
        self.select(a, Ref::ZERO, Ref::ONE)
    }

    pub fn and(&mut self, a: Ref, b: Ref) -> Ref {
        self.select(a, b, Ref::ZERO)
    }

    pub fn or(&mut self, a: Ref, b: Ref) -> Ref {
        self.select(a, Ref::ONE, b)
    }

    /// Whether any of the booleans holds. That a vector is not zero takes one dot product.
    pub fn any(&mut self, lanes: &[Ref]) -> Ref {
        let tested_for_zero = |lane: &Ref| match self.parts(*lane, Cmp)? {
            [tested, Ref::ZERO, Ref::ONE] if self.range(tested).1 <= 0.0 => {
                Some(self.parts(tested.plain(), Abs).map_or(tested, |[inner]| inner).plain())
            }
            _ => None,
        };
        match lanes.iter().map(tested_for_zero).collect::<Option<Vec<_>>>() {
            Some(vector) if (2..=4).contains(&vector.len()) => {
                let square = self.dot(&vector, &vector);
                self.cmp(-square, Ref::ZERO, Ref::ONE)
            }
            _ => lanes.iter().fold(Ref::ZERO, |any, lane| self.or(any, *lane)),
        }
    }

    pub fn at_least(&mut self, a: Ref, b: Ref) -> Ref {
        let difference = self.add(a, -b);
        self.cmp(difference, Ref::ONE, Ref::ZERO)
    }

    pub fn differs(&mut self, a: Ref, b: Ref) -> Ref {
        let difference = self.add(a, -b);
        let size = self.abs(difference);
        self.cmp(-size, Ref::ZERO, Ref::ONE)
    }
}
