//! The branches that no trial ran. A fault may hide in any of them, so further trials look for a way in.

use super::{Finding, Isolated, Pair, Proof, Status, Subject, Trial, Verifier, twin};
use crate::diag::{Report, Result};
use crate::trace::{Reach, fork_count};

/// The lines that are listed for one file.
const MAX_LISTED: usize = 12;

fn forks(side: &Isolated) -> [usize; 2] {
    let stages = || side.programs.iter().map(|program| &program.stages);
    [stages().map(|it| fork_count(&it.vertex)).sum(), stages().map(|it| fork_count(&it.fragment)).sum()]
}

type Side = fn(&Pair) -> &Isolated;

impl Proof {
    /// Draws one side of the trials that agreed again, for the branches that they run.
    fn replay(&self, side: Side, reach: &mut Reach) -> Result<()> {
        let agreeing = self.findings.iter().filter(|finding| finding.status() == Status::Agrees);
        let mut pairs = Vec::from_iter(agreeing.map(|finding| &finding.pair).chain(&self.further));
        // Another program costs a compilation, so it comes late, when every branch may have run.
        pairs.sort_by_key(|pair| (!pair.defines.is_empty(), !pair.switches.is_empty(), pair.original.probe.stride));
        pairs.into_iter().try_for_each(|pair| side(pair).reach(reach, &pair.view, !pair.defines.is_empty()).map(drop))
    }

    /// Such as "the branches at a.frag:12, 15 (no trial ran them)", for each file.
    pub(super) fn unreached_notes(&self) -> impl Iterator<Item = String> {
        self.unreached.chunk_by(|a, b| a.file.path == b.file.path).map(|lines| {
            let listed = lines[1..].iter().take(MAX_LISTED - 1).flat_map(|line| line.number);
            let listed: String = listed.map(|number| format!(", {number}")).collect();
            match lines.len() {
                1 => format!("the branch at {} (no trial ran it)", lines[0]),
                ..=MAX_LISTED => format!("the branches at {}{listed} (no trial ran them)", lines[0]),
                all => {
                    format!("the branches at {}{listed} and {} more (no trial ran them)", lines[0], all - MAX_LISTED)
                }
            }
        })
    }
}

impl Verifier<'_> {
    /// Finds those of the original, and of a port that has more of them.
    pub(super) fn find_unreached(
        &mut self,
        subject: &Subject,
        port: Option<&Subject>,
        proof: &mut Proof,
    ) -> Result<()> {
        let Some(first) = proof.findings.iter().find(|finding| finding.status() == Status::Agrees) else {
            return Ok(());
        };
        let [own, ported] = [&first.pair.original, &first.pair.translation].map(forks);
        let mut sides: Vec<(Side, _)> = vec![(|pair| &pair.original, own)];
        if ported.iter().sum::<usize>() > own.iter().sum() {
            sides.push((|pair| &pair.translation, ported));
        }
        for (side, [in_vertex, _]) in sides.into_iter().filter(|(_, forks)| *forks != [0, 0]) {
            let mut reach = Reach::new(self.renderer);
            if !reach.takes_vertices() && in_vertex > 0 {
                proof.left_out.push("the vertex stage's branches (the device cannot tell which ran)".into());
            }
            if let Err(error) = proof.replay(side, &mut reach) {
                proof.left_out.push(format!("which branches ran ({})", error.message));
                continue;
            }
            self.look_further((subject, port), side, &mut reach, proof)?;
            if proof.differs() {
                break;
            }
            proof.unreached.extend(reach.unreached());
        }
        Ok(())
    }

    /// Draws as many trials again on the device alone, and judges each that runs another branch.
    fn look_further(
        &mut self,
        (subject, port): (&Subject, Option<&Subject>),
        side: Side,
        reach: &mut Reach,
        proof: &mut Proof,
    ) -> Result<()> {
        let count = proof.asked.len() as u32;
        let Some(&Trial { seed, number: last, .. }) = proof.asked.last().filter(|_| count > 1) else { return Ok(()) };
        let reads_textures = proof.findings.iter().any(|finding| !side(&finding.pair).material().textures.is_empty());
        for trial in (1..=count).map(|step| Trial::new(seed, last + step)) {
            // A branch that smooth textures reach only between like texels shows little of what it does.
            let is_due = trial.has_strewn_texels() && port.is_some() && reads_textures;
            if !is_due && reach.unreached().is_empty() {
                continue;
            }
            let pair = Pair::new(subject, port, &[], trial, &self.blank, &mut Report::default())?;
            if !side(&pair).reach(reach, &pair.view, false).unwrap_or(false) && !is_due {
                continue;
            }
            let finding = self.judge(&pair).map(|outcome| Finding { pair, outcome: Ok(outcome), met_undefined: false });
            match finding {
                Ok(finding) if finding.status() == Status::Differs && !self.is_drivers_doing(&finding) => {
                    proof.findings.push(finding);
                    break;
                }
                Ok(finding) if finding.status() == Status::Agrees => {}
                _ => reach.undo(),
            }
        }
        Ok(())
    }

    /// Whether the device draws a port just as it draws the original, though the reference does not.
    fn is_drivers_doing(&mut self, Finding { pair, outcome, .. }: &Finding) -> bool {
        let are_alike = |outcome| twin::are_alike(self.renderer, pair, self.tolerance, outcome).unwrap_or(false);
        pair.has_port && outcome.as_ref().is_ok_and(are_alike)
    }
}
