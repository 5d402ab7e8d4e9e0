//! Repeats a trial for each condition on a uniform that random values left always true or always false.

use super::{Finding, Proof, Status, Subject, Trial, Verifier};
use crate::diag::{Report, Result};
use crate::params::{Assignment, Kind, Param};
use crate::shader::token::{self, Token};

/// `name operator number`, as the source has it or mirrored.
struct Condition {
    name: &'static str,
    operator: &'static str,
    number: f32,
    /// From its number to a value that is clearly on one side of that.
    step: f32,
}

impl Condition {
    fn new(name: &Token, operator: &'static str, number: &[Token]) -> Option<Self> {
        let (sign, literal) = match number {
            [minus, literal, ..] if minus.is("-") => (-1.0, literal.str()),
            _ => (1.0, number.first()?.str()),
        };
        let number: f32 =
            literal.trim_end_matches(['f', 'F', 'u', 'U']).parse().ok().filter(|it: &f32| it.is_finite())?;
        let step = if literal.contains('.') { 0.02 * number.max(1.0) } else { 1.0 };
        name.is_word().then(|| Self { name: name.str(), operator, number: sign * number, step })
    }

    fn holds(&self, value: f32) -> bool {
        match self.operator {
            "<" => value < self.number,
            "<=" => value <= self.number,
            ">" => value > self.number,
            ">=" => value >= self.number,
            _ => value == self.number,
        }
    }
}

fn conditions(tokens: &[Token]) -> Vec<Condition> {
    const MIRRORED: [[&str; 2]; 6] = [["==", "=="], ["!=", "!="], ["<", ">"], ["<=", ">="], [">", "<"], [">=", "<="]];
    let (mut all, mut selector) = (Vec::new(), None);
    for (index, three) in tokens.windows(3).enumerate() {
        if let Some(&[operator, mirrored]) = MIRRORED.iter().find(|[operator, _]| three[1].is(operator)) {
            all.extend(Condition::new(&three[0], operator, &tokens[index + 2..]));
            all.extend(Condition::new(&three[2], mirrored, &three[..1]));
        } else if three[0].is("switch") {
            selector = Some(&three[2]);
        } else if three[0].is("case") {
            all.extend(selector.and_then(|name| Condition::new(name, "==", &three[1..])));
        }
    }
    all
}

/// Each parameter with a value that takes a condition the way that no finding did.
fn unreached(subject: &Subject, findings: &[Finding]) -> Vec<(Param, f32)> {
    let (original, mut wanted) = (&findings[0].pair.original, Vec::<(Param, f32)>::new());
    let listings = original.programs.iter().flat_map(|program| &program.listings);
    let mut sources = Vec::from_iter(listings.map(|listing| listing.tokens.to_vec()));
    // Only GLSL is kept with its macros expanded.
    if sources.is_empty() {
        sources.extend(subject.texts().iter().map(|text| token::lex(text, Default::default(), true)));
    }
    for condition in sources.iter().flat_map(|tokens| conditions(tokens)) {
        let is_its = |param: &&Param| {
            let is_number = matches!(param.kind, Kind::Float | Kind::Int) && (param.is_uniform || !param.is_switch);
            is_number && param.name.rsplit('.').next() == Some(condition.name)
        };
        let Some(param) = original.material().params.iter().find(is_its) else { continue };
        for outcome in [true, false] {
            let judged = findings.iter().filter(|finding| finding.status() == Status::Agrees);
            let tried =
                judged.filter_map(|finding| Some(finding.pair.original.scene.values.get(&param.name)?.component(0)));
            let planned = wanted.iter().filter(|(other, _)| other.name == param.name).map(|&(_, value)| value);
            if tried.chain(planned).all(|value| condition.holds(value) != outcome) {
                let near = [1.0, -1.0, 0.0].map(|side| condition.number + side * condition.step);
                let value = near.into_iter().find(|it| condition.holds(*it) == outcome && param.limits.contains(it));
                wanted.extend(value.map(|value| (param.clone(), value)));
            }
        }
    }
    wanted
}

impl Verifier<'_> {
    /// Each trial but the first allows two more pictures.
    pub(super) fn reach_conditions(
        &mut self,
        subject: &Subject,
        port: Option<&Subject>,
        proof: &mut Proof,
    ) -> Result<()> {
        let Some(trial) = proof.findings.get(1).map(|it| Trial { attempt: 0, ..it.pair.trial }) else { return Ok(()) };
        let (request, room) = (subject.setup.compile_request(), 2 * (proof.findings.len() - 1));
        let wanted =
            unreached(subject, &proof.findings).into_iter().filter(|(param, _)| request.value(&param.name).is_none());
        for (index, (param, value)) in wanted.enumerate() {
            let setting = [format!("{}={value}", param.name)];
            if index >= room {
                proof.leave_out(&setting, "needs more --trials");
                continue;
            }
            // A switch is compiled in, so it cannot share the subject's programs.
            let mut held = if param.is_switch { subject.with_defines(&[]) } else { subject.clone() };
            let assignment = Assignment::new(&param.name, value);
            held.setup.scene.set.push(assignment.clone());
            match self.try_out(&held, port, &[], trial, &mut Report::default())? {
                Ok(mut finding) if finding.status() == Status::Differs => {
                    finding.pair.held = Some(assignment);
                    proof.findings.push(finding);
                    break;
                }
                Ok(finding) if finding.status() == Status::Agrees => proof.further.push(finding.pair),
                _ => proof.leave_out(&setting, "proves nothing"),
            }
        }
        Ok(())
    }
}
