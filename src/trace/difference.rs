//! The first value in which a port differs from its original.
//!
//! The two need not have the same steps: a port may add temporaries, rename variables, and build a vector in other
//! stages. So steps are paired by name and order, and one that has no partner proves nothing.

use std::collections::HashSet;

use glam::UVec2;
use image::RgbaImage;

use super::narrow::narrowed;
use super::source_map::key;
use super::step::{Kind, Site, Step, Value};
use super::{Trace, Tracer};
use crate::diag::Result;
use crate::scene::View;

/// The share by which two numbers may differ through rounding, and the amount that they may near zero.
const RELATIVE_ERROR: f64 = 1e-4;
const ABSOLUTE_ERROR: f64 = 1e-6;
/// How many of the original's steps may lie before a step's partner.
const MAX_SKIPPED: usize = 48;

pub struct Difference {
    pub pixel: UVec2,
    /// The port's. If no pair of steps differs, it is the one that gives the wrong output.
    pub step: Step,
    pub original: Value,
}

/// An output that is known to differ.
#[derive(Clone, Copy)]
pub struct Wrong<'a> {
    pub pixel: UVec2,
    /// Its name, if it is a varying.
    pub varying: Option<&'a str>,
    /// The original's value, and the port's.
    pub expected: [f32; 4],
    pub value: [f32; 4],
}

/// Traces a pixel on both sides. Without an `original`, or if no value differs, it gives the port's output.
pub fn first_difference(
    original: Option<&mut Tracer>,
    port: &mut Tracer,
    view: &View,
    wrong: Wrong,
) -> Result<Option<Difference>> {
    let (pixel, in_varying) = (wrong.pixel, wrong.varying.is_some());
    let found = |pixel, (step, original)| Ok(Some(Difference { pixel, step, original }));
    if let Some(original) = original {
        if let Some(pair) = compare_pixel([original, port], view, pixel, in_varying)? {
            return found(pixel, pair);
        }
        // The caller's pixel may be one where only the original's own driver rounds the other way.
        if let Some(other) = furthest_apart(&original.picture(view)?, &port.picture(view)?)
            && let Some(pair) = compare_pixel([original, port], view, other, in_varying)?
        {
            return found(other, pair);
        }
    }
    let [original, value] = [wrong.expected, wrong.value]
        .map(|output| Value { scalar: naga::ScalarKind::Float, numbers: output.map(f64::from).into() });
    Ok(output(port, view, wrong)?.map(|step| Difference { pixel, step: Step { value, ..step }, original }))
}

/// The step that gave an output: the last that has its name or its value, or else the last of its stage.
fn output(port: &mut Tracer, view: &View, Wrong { pixel, varying, value, .. }: Wrong) -> Result<Option<Step>> {
    let mut steps = match port.pixel(view, pixel)?.pop() {
        Some(trace) if varying.is_some() => trace.vertex_steps,
        Some(trace) => [trace.vertex_steps, trace.steps].concat(),
        // The port has put nothing there.
        None => port.vertex(view, 0, 0)?,
    };
    steps.retain(|step| step.site.line.is_some());
    let is_it = |step: &Step| match varying {
        Some(name) => key(&step.site.name).replace(['.', '[', ']'], "") == name.replace('_', "").to_lowercase(),
        None => step.value.numbers.iter().zip(value).all(|(&own, output)| is_near(own, output.into())),
    };
    Ok(steps.iter().rfind(|step| is_it(step)).or(steps.last()).cloned())
}

fn furthest_apart(a: &RgbaImage, b: &RgbaImage) -> Option<UVec2> {
    let errors = a.enumerate_pixels().zip(b.pixels()).map(|((x, y, a), b)| {
        (a.0.into_iter().zip(b.0).map(|(a, b)| a.abs_diff(b)).max().unwrap_or(0), UVec2::new(x, y))
    });
    errors.filter(|(error, _)| *error > 0).max_by_key(|(error, _)| *error).map(|(_, pixel)| pixel)
}

/// The port's first step that differs, and the original's value.
type Mismatch = Option<(Step, Value)>;

fn compare_pixel([original, port]: [&mut Tracer; 2], view: &View, pixel: UVec2, in_varying: bool) -> Result<Mismatch> {
    let (theirs, own) = (original.pixel(view, pixel)?, port.pixel(view, pixel)?);
    for pass in 0..port.tests.len() {
        let [a, b] = [&theirs, &own].map(|traces| traces.iter().find(|trace| trace.pass == pass));
        let mut vertices = || {
            let Some(first) = a.or(b).and_then(|trace| trace.vertex) else { return Ok(None) };
            compare_vertices([&mut *original, &mut *port], view, pass, first)
        };
        // Vertex stages may differ in much that no pixel sees, so they are judged only if what they gave does.
        let found = match a.zip(b) {
            None => vertices()?,
            Some((a, b)) if in_varying || !has_inputs_of(a, b) => vertices()?.or_else(|| compare(&a.steps, &b.steps)),
            Some((a, b)) => match compare(&a.steps, &b.steps) {
                None if !is_near(a.depth.into(), b.depth.into()) => vertices()?,
                Some(found) if found.0.site.kind == Kind::Input => vertices()?.or(Some(found)),
                found => found,
            },
        };
        if let Some((step, original)) = found {
            return Ok(Some((at_its_source(step, b.map_or(&[], |trace| &trace.vertex_steps)), original)));
        }
    }
    Ok(None)
}

/// A fragment's input, on the line where the vertex stage last assigns it. Any other step stays as it is.
pub fn at_its_source(step: Step, vertex_steps: &[Step]) -> Step {
    let varying = |step: &Step| step.site.key.rsplit('.').next().map(str::to_owned);
    let gives_it =
        |it: &&Step| it.site.kind == Kind::Variable && it.site.line.is_some() && varying(it) == varying(&step);
    match vertex_steps.iter().rfind(gives_it).filter(|_| step.site.kind == Kind::Input) {
        Some(source) => Step { site: source.site.clone(), ..step },
        None => step,
    }
}

/// At one vertex a wrong factor may meet a zero, so it tries those around `first` too, and the mesh's first.
fn compare_vertices([original, port]: [&mut Tracer; 2], view: &View, pass: usize, first: u32) -> Result<Mismatch> {
    let indices = [first].into_iter().chain(port.corners_around(first)).chain(0..4);
    for index in indexmap::IndexSet::<u32>::from_iter(indices) {
        if let Some(found) = compare(&original.vertex(view, pass, index)?, &port.vertex(view, pass, index)?) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

fn is_near(a: f64, b: f64) -> bool {
    let bound = ABSOLUTE_ERROR + RELATIVE_ERROR * a.abs().min(b.abs());
    a == b || (a - b).abs() <= bound || a.is_nan() && b.is_nan()
}

/// A port may keep a vector in a wider one, so only the numbers that both have count.
fn agree(a: &Step, b: &Step) -> bool {
    let is_float = [a, b].iter().any(|step| step.value.scalar == naga::ScalarKind::Float);
    a.value.numbers.iter().zip(&b.value.numbers).all(|(&a, &b)| a == b || is_float && is_near(a, b))
}

/// Whether the fragments of both traces were given the same numbers, however those were packed.
fn has_inputs_of(a: &Trace, b: &Trace) -> bool {
    let inputs = |trace: &Trace| {
        let given = trace.steps.iter().filter(|step| step.site.kind == Kind::Input);
        let mut numbers: Vec<_> = given.flat_map(|step| step.value.numbers.clone()).collect();
        numbers.push(trace.vertex.map_or(0.0, f64::from));
        numbers
    };
    let (a, b) = (inputs(a), inputs(b));
    let is_within = |few: &[f64], many: &[f64]| few.iter().all(|&it| many.iter().any(|&other| is_near(it, other)));
    if a.len() == b.len() {
        a.iter().zip(&b).all(|(&a, &b)| is_near(a, b))
    } else {
        is_within(&a, &b) || is_within(&b, &a)
    }
}

fn keys(steps: &[Step]) -> HashSet<&str> {
    steps.iter().map(|step| &*step.site.key).collect()
}

/// A port may write a function out, which makes a variable of its parameter.
fn role(step: &Step) -> Kind {
    if step.site.kind == Kind::Argument { Kind::Variable } else { step.site.kind }
}

/// The last of the steps that go on changing the first one's variable.
fn settled(steps: &[Step]) -> usize {
    let is_same = |step: &&Step| role(step) == Kind::Variable && step.site.key == steps[0].site.key;
    steps[1..].iter().take_while(is_same).count()
}

fn compare(original: &[Step], port: &[Step]) -> Mismatch {
    let (original_keys, port_keys) = (keys(original), keys(port));
    let (mut next, mut at) = (0, 0);
    while let Some(step) = port.get(at) {
        let (ahead, rest) = (&original[next..original.len().min(next + MAX_SKIPPED)], &port[at..]);
        at += 1;
        let is_namesake = |other: &Step| other.site.key == step.site.key && other.value.scalar == step.value.scalar;
        let is_alike = |other: &Step| other.value.numbers.len() == step.value.numbers.len();
        // The original's next steps whose names the port lacks.
        let lone = &ahead[..ahead.iter().take_while(|other| !port_keys.contains(&*other.site.key)).count()];
        let is_named = step.site.kind.is_named();

        let partner = if !original_keys.contains(&*step.site.key) {
            if let Some(renamed) = lone.iter().position(|other| is_alike(other) && agree(other, step)) {
                next += renamed + 1;
                continue;
            }
            let is_new =
                |step: &Step, others: &[Step]| !others.iter().any(|other| is_alike(other) && agree(other, step));
            let is_lost = |other: &&Step| is_alike(other) && role(other) == role(step) && is_new(other, port);
            lone.iter().find(is_lost).filter(|_| is_new(step, original))
        } else {
            let place = ahead.iter().position(is_namesake);
            let is_next = place == Some(lone.len());
            if let Some(place) = place.filter(|&place| (is_next || is_named) && agree(&ahead[place], step)) {
                next += place + 1;
                continue;
            }
            // WGSL copies a parameter to a variable before it changes it.
            let before = original[..next].iter().rfind(|it| is_namesake(it));
            if settled(rest) > 0 && before.is_some_and(|it| it.site.kind == Kind::Argument && agree(it, step)) {
                continue;
            }
            if is_next {
                let theirs = &original[next + lone.len()..];
                let (their_end, own_end) = match step.site.kind {
                    // A test may be turned around. What counts is where it leads.
                    Kind::Condition => (1, 1),
                    _ => (settled(theirs), settled(rest)),
                };
                let ends = theirs.get(their_end).zip(rest.get(own_end));
                if ends.is_some_and(|(a, b)| {
                    (a.site.key == b.site.key || !original_keys.contains(&*b.site.key)) && agree(a, b)
                }) {
                    (next, at) = (next + lone.len() + their_end, at - 1 + own_end);
                    continue;
                }
                theirs.first()
            } else {
                // Out of order, it differs only if the original's variable never has the value that it comes to.
                let last = &rest[settled(rest)];
                let is_known = || original.iter().any(|it| is_namesake(it) && (agree(it, step) || agree(it, last)));
                let nearest = || {
                    original[next..]
                        .iter()
                        .chain(original[..next].iter().rev())
                        .find(|it| is_namesake(it) && is_alike(it))
                };
                if is_named && !is_known() { nearest() } else { None }
            }
        };
        if let Some(partner) = partner {
            if let Some(line) = &step.site.line {
                let line = partner.site.line.as_ref().and_then(|theirs| narrowed(theirs, line)).unwrap_or(line.clone());
                let site = Site { line: Some(line), ..(*step.site).clone() }.into();
                return Some((Step { site, ..step.clone() }, partner.value.clone()));
            }
            if ahead.get(lone.len()).is_some_and(is_namesake) {
                next += lone.len() + 1;
            }
        }
    }
    None
}
