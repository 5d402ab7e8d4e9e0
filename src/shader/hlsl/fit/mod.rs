//! Rewrites source, a statement at a time, until its programs fit their profiles.
//!
//! A rewrite stays if the programs are nearer to fitting for it, and draw the same picture as before.

mod branches;
mod counters;
mod edit;
mod literals;
mod picture;
mod stores;

use std::sync::Arc;

use self::edit::{Rewrite, Text};
use self::picture::Picture;
use super::{Entry, Hlsl};
use crate::diag::{Diagnostic, Place, Result};
use crate::shader::d3d9::Counted;
use crate::shader::d3d9::bytecode::{Budget, File, Opcode, Shader};
use crate::shader::with_deep_stack;

/// The most rewrites that are tried.
const MAX_TRIES: usize = 400;
/// The most of those that may come to nothing. Each costs a compilation.
const MAX_IN_VAIN: usize = 64;
/// The most literals that are given up for nearly equal ones.
const MAX_SHARED: usize = 32;

/// Finds rewrites. They are tried in this order: what fxc refuses, then slots, then registers.
const RULES: [fn(&Text) -> Vec<Rewrite>; 9] = [
    counters::uniforms,
    stores::stores,
    branches::switches,
    branches::chains,
    counters::precise,
    counters::decrements,
    counters::loops,
    counters::reads,
    literals::shared,
];

pub struct Step {
    /// Its line, in the text as the earlier steps left it.
    pub place: Place,
    pub explanation: String,
    /// That of the program that it was made for, afterwards.
    pub budget: Budget,
}

pub struct Fitted {
    pub text: String,
    pub steps: Vec<Step>,
    /// The rewrites that would have helped, but changed the picture.
    pub refused: Vec<Diagnostic>,
    pub before: Vec<Counted>,
    pub after: Vec<Counted>,
    /// The pixels or vertices of each program that were drawn to check each step.
    pub samples: usize,
}

/// Parses a text, and chooses its entry points.
pub type Open<'a> = &'a (dyn Fn(String) -> Result<(Arc<Hlsl>, Vec<Entry>)> + Sync);

/// It must also fit once fxc has merged its sums.
pub fn fits(counted: &Counted) -> bool {
    counted.fits() && counted.merged_constants.is_none()
}

/// Whether no rewrites can make it fit, so that none need be tried.
///
/// Rewrites only change tests, selections and literals. They take no fetch or uniform away, and save a few slots at
/// each selection, but never half of the program.
fn is_hopeless(counted: &Counted) -> bool {
    const SAVED_BY_SELECTION: usize = 4;
    const SAVED_BY_LITERALS: usize = 8;
    let instructions = counted.shader.instructions.iter();
    let selections = instructions.filter(|it| matches!(it.opcode, Opcode::Cmp | Opcode::Sge | Opcode::Slt)).count();
    let (budget, (limit, texture_limit)) = (counted.shader.budget(), counted.shader.profile.slots());
    let slots = budget.arithmetic + if texture_limit.is_some() { 0 } else { budget.texture };
    let most_saved = (SAVED_BY_SELECTION * selections + SAVED_BY_LITERALS).min(slots / 2);
    // A counter takes the place of any number of whole literals, but the others go one at a time.
    let fractions = literals::held(&counted.shader).into_iter().filter(|&bits| f32::from_bits(bits).fract() != 0.0);
    let uniforms = counted.shader.constants.iter().filter(|it| it.register.file == File::Const);
    let free = counted.shader.profile.constants().saturating_sub(uniforms.map(|it| it.count as usize).sum());
    let is_beyond_rewrites = |problem: &Diagnostic| {
        matches!(problem.code, Some("X5200" | "X5233" | "X4510" | "X3535" | "X4532" | "X4502" | "X4503"))
    };
    !fits(counted)
        && (counted.shader.profile.major < 3 && slots - most_saved > limit
            || fractions.count() > 4 * free + MAX_SHARED
            || counted.problems.iter().any(is_beyond_rewrites))
}

/// A rewrite moves the source of every program after it, and changes few of them.
fn without_origins(shader: &Shader) -> Shader {
    let mut shader = shader.clone();
    let of_preshader = shader.preshader.iter_mut().flat_map(|preshader| &mut preshader.instructions);
    shader.instructions.iter_mut().chain(of_preshader).for_each(|instruction| instruction.origin = 0);
    shader
}

struct Version {
    hlsl: Arc<Hlsl>,
    counted: Vec<Counted>,
    /// What each was compiled from.
    lowered: Vec<String>,
    /// The first program that does not fit, and the types of its expressions.
    failing: Option<(usize, edit::Types)>,
}

impl Version {
    /// A program that reads as it did in the `earlier` version keeps its count, whose places may then be out of date. The
    /// one that failed there is always compiled.
    fn new(text: String, open: Open, earlier: Option<&Self>) -> Result<Self> {
        let (hlsl, entries) = open(text)?;
        let (mut counted, mut lowered, mut failing) = (Vec::new(), Vec::new(), None);
        for (index, entry) in entries.iter().enumerate() {
            lowered.push(hlsl.lowered(entry)?);
            let is_same = |it: &&Self| {
                it.lowered.get(index) == lowered.last()
                    && it.failing.as_ref().is_none_or(|(failed, _)| *failed != index)
            };
            let known = earlier.filter(is_same).map(|earlier| &earlier.counted[index]);
            if let Some(known) = known.filter(|known| failing.is_some() || fits(known)) {
                counted.push(known.clone());
                continue;
            }
            let (program, types) = hlsl.count_with_types(entry, true)?;
            if failing.is_none() && !fits(&program) {
                failing = Some((index, types));
            }
            counted.push(program);
        }
        Ok(Self { hlsl, counted, lowered, failing })
    }

    /// Lower is nearer to fitting: what fxc refuses outright, the different literals, and the slots.
    fn distance(&self, program: usize) -> (usize, usize, usize) {
        let counted @ Counted { shader, .. } = &self.counted[program];
        let refused =
            counted.problems.iter().filter(|problem| matches!(problem.code, Some("X3025" | "X3500" | "X3548")));
        let literals = if literals::are_too_many(counted) { 1 + literals::held(shader).len() } else { 0 };
        (refused.count(), literals, shader.budget().arithmetic)
    }
}

pub fn fit(text: String, open: Open) -> Result<Fitted> {
    with_deep_stack(|| {
        let mut version = Version::new(text, open, None)?;
        let (before, mut steps, mut refused, mut tries) = (version.counted.clone(), Vec::new(), Vec::new(), 0);
        let pictures = Vec::from_iter(before.iter().map(|counted| Picture::of(&counted.shader)));
        while let Some((program, types)) = &version.failing
            && !version.counted.iter().any(is_hopeless)
        {
            let (text, mut found) = (Text::new(&version.hlsl, types, &version.counted[*program]), None);
            let was = version.distance(*program);
            for rewrite in RULES
                .iter()
                .flat_map(|rule| rule(&text))
                .filter(|it| !text.crosses_directive(it))
                .take((MAX_TRIES - tries).min(MAX_IN_VAIN - (tries - steps.len())))
            {
                tries += 1;
                let Ok(next) = Version::new(text.apply(&rewrite), open, Some(&version)) else { continue };
                let is = next.distance(*program);
                let breaks_another = version.counted.iter().zip(&next.counted).any(|(was, is)| fits(was) && !fits(is));
                if breaks_another || is >= was && !(rewrite.prepares && (is.0, is.1) <= (was.0, was.1)) {
                    continue;
                }
                let place = version.hlsl.sources.place(version.hlsl.unit.tokens[rewrite.at].site);
                let both = pictures.iter().zip(&version.counted).zip(&next.counted);
                let mut changed =
                    both.filter(|((_, was), is)| without_origins(&was.shader) != without_origins(&is.shader));
                match changed.find_map(|((picture, _), is)| picture.difference(&is.shader)) {
                    Some(difference) => {
                        let refusal = Diagnostic::error(format!(
                            "a rewrite is refused, because {difference}: {}",
                            rewrite.explanation
                        ));
                        refused.extend(Some(refusal.at(place)).filter(|refusal| !refused.contains(refusal)));
                    }
                    None => {
                        steps.push(Step {
                            place,
                            explanation: rewrite.explanation,
                            budget: next.counted[*program].shader.budget(),
                        });
                        found = Some(next);
                        break;
                    }
                }
            }
            let Some(next) = found else { break };
            version = next;
        }
        drop(pictures);
        if !steps.is_empty() && before.len() > 1 {
            version = Version::new(version.hlsl.source().text.clone(), open, None)?;
        }
        Ok(Fitted {
            text: version.hlsl.source().text.clone(),
            steps,
            refused,
            before,
            after: version.counted,
            samples: picture::SAMPLES,
        })
    })
}

/// What its author could change, which would also change what the application must set.
pub fn advice(counted: &Counted) -> Vec<String> {
    use crate::shader::d3d9::bytecode::{Shape, Type};
    let (shader, mut advice) = (&counted.shader, Vec::new());
    if shader.budget().constants > shader.profile.constants() {
        let small = shader
            .constants
            .iter()
            .filter(|it| it.register.file == File::Const && it.ty.element().numeric().is_some_and(|it| it.count() < 4));
        let (numbers, registers) = small
            .clone()
            .fold((0, 0), |(numbers, registers), it| (numbers + it.ty.count(), registers + it.count as usize));
        if let saved @ 1.. = registers.saturating_sub(numbers.div_ceil(4)) {
            let names: Vec<_> = small.map(|it| it.name.as_str()).collect();
            advice.push(format!("pack {} into float4s, which saves up to {saved} registers", names.join(", ")));
        }
        for constant in &shader.constants {
            if let Type::Numeric(
                crate::shader::d3d9::bytecode::Numeric { shape: Shape::Matrix(rows, columns), .. },
                by_rows,
            ) = constant.ty.element()
                && (rows > columns) == *by_rows
                && rows != columns
            {
                advice.push(format!(
                    "declare {} as {}, which takes fewer registers",
                    constant.name,
                    if *by_rows { "column_major" } else { "row_major" }
                ));
            }
        }
    }
    if !shader.excesses().is_empty() && shader.profile.pixel {
        advice.push(
            "compute in the vertex shader, or in the application, what does not change from pixel to pixel".into(),
        );
        let next = if shader.budget().constants > shader.profile.constants() || shader.profile.minor != '0' {
            "ps_3_0"
        } else {
            "ps_2_b"
        };
        advice.extend((shader.profile.major < 3).then(|| format!("raise the profile to {next}")));
    }
    advice
}
