//! Whether rounding can be why a port gives a pixel another value than its original does.
//!
//! A last bit grows into a visible difference only through a few operations. So their operands are traced: if the first
//! that the sides do not share is nearly shared, rounding may be the cause. If it is far off, or there is none, it is not.

use std::collections::HashSet;
use std::f64::consts::TAU;

use glam::UVec2;
use naga::{Arena, BinaryOperator, Expression, MathFunction};

use super::Tracer;
use super::recorder::Expr;
use super::step::{Kind, Step};
use crate::diag::Result;
use crate::scene::View;

/// The share of a number, or of 1 if it is smaller, that some steps of arithmetic may be off by.
const ERROR: f64 = 2e-5;
/// In radians.
const LARGE_ANGLE: f64 = 100.0;
/// Vulkan's `pow` goes by way of `log2`, which may take zero for 2^-127. Lower powers of that are visibly not zero.
const LEAST_POWER_OF_ZERO: f64 = 0.125;

/// What is to be recorded once `value` is worked out.
pub(super) fn watched(expressions: &Arena<Expression>, value: Expr) -> Vec<(Kind, Expr)> {
    use {BinaryOperator as Op, MathFunction as Math};
    let varies = |operand: &Expr| !matches!(expressions[*operand], Expression::Literal(_));
    let operands = match expressions[value] {
        Expression::Math { fun, arg, arg1, .. } => match fun {
            Math::Sin | Math::Cos | Math::Tan | Math::Sign | Math::Step | Math::Atan2 => vec![Some(arg), arg1],
            Math::Fract | Math::Modf | Math::Floor | Math::Ceil | Math::Round | Math::Trunc => vec![Some(arg)],
            // A driver may give a number for these whatever it is given, so their results tell nothing.
            Math::Pow if let Some(exponent) = arg1 => return vec![(Kind::Base, arg), (Kind::Exponent, exponent)],
            Math::InverseSqrt | Math::Log | Math::Log2 => return vec![(Kind::Base, arg)],
            Math::Sqrt | Math::Asin | Math::Acos | Math::Normalize | Math::Exp | Math::Exp2 => {
                return vec![(Kind::Partial, value)];
            }
            _ => Vec::new(),
        },
        Expression::Binary { op: Op::Divide, right, .. } => {
            return Vec::from_iter(varies(&right).then_some((Kind::Divisor, right)));
        }
        Expression::Binary { op: Op::Modulo, left, right } if varies(&right) => {
            return vec![(Kind::Operand, left), (Kind::Operand, right), (Kind::Divisor, right)];
        }
        Expression::Binary {
            op: Op::Modulo | Op::Equal | Op::NotEqual | Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual,
            left,
            right,
        } => vec![Some(left), Some(right)],
        Expression::As { expr, .. } | Expression::ImageSample { coordinate: expr, .. } => vec![Some(expr)],
        _ => Vec::new(),
    };
    operands.into_iter().flatten().filter(varies).map(|operand| (Kind::Operand, operand)).collect()
}

/// The numbers of one kind of step, where those are floats.
fn floats(steps: &[Step], kind: Kind) -> Vec<f64> {
    let steps = steps.iter().filter(|step| step.site.kind == kind && step.value.scalar == naga::ScalarKind::Float);
    steps.flat_map(|step| &step.value.numbers).copied().collect()
}

/// Those of `own` that `other` lacks, in their order. A port may have turned a sign around.
fn unshared(own: &[f64], other: &[f64]) -> Vec<f64> {
    let other: HashSet<_> = other.iter().map(|number| number.abs().to_bits()).collect();
    own.iter().map(|number| number.abs()).filter(|number| !other.contains(&number.to_bits())).collect()
}

fn steps(tracer: &mut Tracer, view: &View, pixel: UVec2) -> Result<Vec<Step>> {
    Ok(tracer.pixel(view, pixel)?.into_iter().flat_map(|it| [it.vertex_steps, it.steps]).flatten().collect())
}

fn has_undefined(steps: &[Step]) -> bool {
    steps.iter().enumerate().any(|(at, step)| {
        let exponent = steps.get(at + 1).filter(|next| next.site.kind == Kind::Exponent);
        let power = |lane| exponent.and_then(|it| it.value.numbers.get(lane)).copied();
        step.value.numbers.iter().enumerate().any(|(lane, &number)| match step.site.kind {
            _ if !number.is_finite() => true,
            Kind::Divisor => number == 0.0,
            Kind::Base => match power(lane) {
                Some(power) if number == 0.0 => power < LEAST_POWER_OF_ZERO,
                Some(power) => number < 0.0 || number.powf(power) > f32::MAX.into(),
                None => number <= 0.0,
            },
            _ => false,
        })
    })
}

/// Whether an operation has no defined result on the way to a pixel. The tracer records [operands](super::Recorded::Operands).
pub fn is_undefined(tracer: &mut Tracer, view: &View, pixel: UVec2) -> Result<bool> {
    Ok(has_undefined(&steps(tracer, view, pixel)?))
}

/// Both tracers record [operands](super::Recorded::Operands). An undefined result in the original counts as rounding.
pub fn may_be_rounding(original: &mut Tracer, port: &mut Tracer, view: &View, pixel: UVec2) -> Result<bool> {
    let (theirs, own) = (steps(original, view, pixel)?, steps(port, view, pixel)?);
    if has_undefined(&theirs) {
        return Ok(true);
    }
    let [theirs, own] = [theirs, own].map(|steps| floats(&steps, Kind::Operand));
    let (theirs, own) = (unshared(&theirs, &own), unshared(&own, &theirs));
    let starts_near = |side: &[f64], other: &[f64]| {
        let has = |number: f64| other.iter().any(|it| (it - number).abs() <= ERROR * number.max(1.0));
        // Bytecode takes the fraction of an angle's turns, and a half, before its sine. That loses digits of a large one.
        let is_reduced =
            |angle: f64| angle > LARGE_ANGLE && [-0.5, 0.5].into_iter().any(|half| has(angle / TAU + half));
        side.first().is_some_and(|&first| has(first) || is_reduced(first))
    };
    Ok(starts_near(&theirs, &own) || starts_near(&own, &theirs))
}
