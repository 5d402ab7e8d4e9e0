//! Repeats trials for the branches of a source's `#if`s.
//!
//! Each program costs both drivers a compilation. So branches are drawn together where the sides have the same source,
//! and only the translation is on trial. One in which a port has other code is drawn by itself, where no other hides it.

use std::collections::VecDeque;

use super::permutations::{self, Permutation};
use super::subject::Compiled;
use super::{Finding, Proof, Status, Subject, Trial, Verifier};
use crate::diag::{Report, Result};
use crate::scene::{EntryPoint, RenderState};

/// The stages and states of each side, which tell permutations apart.
type Code = Vec<Vec<(EntryPoint, EntryPoint, RenderState)>>;

fn code((own, port): (Compiled, Option<Compiled>)) -> Code {
    let passes = |side: &Compiled| {
        let passes = side.shader().into_iter().flat_map(|shader| &shader.passes);
        passes.map(|pass| (pass.program.vertex.clone(), pass.program.fragment.clone(), pass.state)).collect()
    };
    [&own].into_iter().chain(&port).map(passes).collect()
}

/// The name in a `NAME=VALUE`.
fn macro_of(definition: &str) -> &str {
    definition.split('=').next().unwrap_or_default()
}

impl Finding {
    /// Whether it agrees on a picture that shows something.
    fn is_telling(&self) -> bool {
        self.status() == Status::Agrees && self.outcome.as_ref().is_ok_and(|it| it.tally().flat.is_none())
    }
}

impl Proof {
    pub(super) fn leave_out(&mut self, defines: &[String], why: &str) {
        let note = format!("{} ({why})", defines.join(" "));
        if !self.left_out.contains(&note) {
            self.left_out.push(note);
        }
    }

    /// The groups of permutations that are to be drawn, those of the port's own first.
    fn plan(&mut self, subject: &Subject, port: Option<&Subject>) -> Vec<Vec<Permutation>> {
        let mut all = subject.permutations();
        let Some(port) = port else { return permutations::grouped(all) };
        let others = port.permutations();
        let tested = [&all, &others].map(|side| Vec::from_iter(side.iter().flat_map(Permutation::defines)));
        // The port's branches may be reached by other values of the same macros.
        all.extend(others.into_iter().filter(|it| !all.contains(it)).collect::<Vec<_>>());
        let (mut alone, mut alike, mut plain) = (Vec::new(), Vec::new(), None);
        for permutation in all {
            let defines = permutation.defines();
            let tests = |side: &Vec<String>, name: &String| side.iter().any(|it| macro_of(it) == macro_of(name));
            if !defines.iter().all(|name| tested.iter().all(|side| tests(side, name))) {
                // A host may have defined it already.
                let compiled = |defines: &[String]| {
                    let port = port.with_defines(defines);
                    subject.with_defines(defines).load_with(Some(&port), &[], &mut Report::default()).map(code).ok()
                };
                if compiled(&defines) != *plain.get_or_insert_with(|| compiled(&[])) {
                    self.leave_out(&defines, "one side lacks it");
                }
                continue;
            }
            let both = subject.with_defines(&defines).load_with(
                Some(&port.with_defines(&defines)),
                &[],
                &mut Report::default(),
            );
            match both.map(code) {
                Ok(code) if code[0] == code[1] => alike.push(permutation),
                _ => alone.push(vec![permutation]),
            }
        }
        [alone, permutations::grouped(alike)].concat()
    }
}

impl Verifier<'_> {
    /// The more trials there were, the more groups of branches get theirs.
    pub(super) fn permute(&mut self, subject: &Subject, port: Option<&Subject>, proof: &mut Proof) -> Result<()> {
        let varied = proof.findings.iter().map(|finding| Trial { attempt: 0, ..finding.pair.trial }).skip(1);
        let trials: Vec<_> = varied.take(3).collect();
        let mut room = 4 * proof.findings.len().saturating_sub(1);
        let is_telling = proof.findings.get(1).is_some_and(Finding::is_telling);
        let mut groups = VecDeque::from(proof.plan(subject, port));
        let mut report = Report::default();
        let mut seen = vec![code(subject.load_with(port, &[], &mut report)?)];
        while let Some(group) = groups.pop_front() {
            let (defines, is_several) = (Permutation::union(&group).defines(), group.len() > 1);
            let halves = || group.chunks(group.len().div_ceil(2)).map(<[_]>::to_vec);
            if room == 0 {
                proof.leave_out(&defines, "needs more --trials");
                continue;
            }
            let (subject, port) = (subject.with_defines(&defines), port.map(|port| port.with_defines(&defines)));
            let code = match subject.load_with(port.as_ref(), &[], &mut report) {
                Ok(both) => code(both),
                Err(_) if is_several => {
                    groups.extend(halves());
                    continue;
                }
                Err(error) if port.is_some() && subject.load(&[], &mut report).is_ok() => {
                    proof.error = Some(error.help(format!("this is with {}", defines.join(" "))));
                    return Ok(());
                }
                Err(_) => {
                    proof.leave_out(&defines, "does not compile");
                    continue;
                }
            };
            if seen.contains(&code) {
                continue;
            }
            let count = if code.iter().all(|side| *side == code[0]) { 1 } else { trials.len() };
            room -= 1;
            for &trial in &trials[..count] {
                let finding = self.try_out(&subject, port.as_ref(), &[], trial, &mut report).ok().and_then(Result::ok);
                // One of the branches may hide the others.
                let hides = |it: &Finding| is_telling && !it.is_telling() && it.status() != Status::Differs;
                if is_several && finding.as_ref().is_none_or(hides) {
                    groups.extend(halves());
                    break;
                }
                let Some(mut finding) = finding else {
                    proof.leave_out(&defines, "cannot be drawn");
                    break;
                };
                finding.pair.defines = defines.clone();
                let differs = finding.status() == Status::Differs;
                proof.findings.push(finding);
                if differs {
                    return Ok(());
                }
                seen.push(code.clone());
            }
        }
        Ok(())
    }
}
