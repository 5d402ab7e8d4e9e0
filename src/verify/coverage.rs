//! What the trials of a proof have covered between them, and what they have not.

use std::collections::BTreeSet;

use glam::Vec4;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::inputs::has_flat_varyings;
use super::output::Name;
use super::{Finding, Isolated, Proof, Status, Tally, device};
use crate::trace::Line;

#[derive(Default, Serialize)]
pub struct Coverage {
    /// The outputs that some trial has judged.
    pub outputs: Vec<String>,
    /// The share of the drawn pixels that was judged, from 0 to 1.
    pub pixels: f32,
    /// The switches and macros of the trials that agree.
    pub switches: BTreeSet<String>,
    pub longest_time: f32,
    /// The largest picture that the shader was told of.
    pub largest_size: [u32; 2],
    pub not_covered: Vec<String>,
    /// Each with its `file` and `line`.
    pub unreached_branches: Vec<Json>,
    /// Why all that is too little to say that the sides agree.
    #[serde(skip)]
    pub doubt: Option<String>,
}

impl Proof {
    /// An output's tally in each trial that has it.
    fn tallies(&self, name: &Name) -> Vec<Tally> {
        let outcomes = self.findings.iter().flat_map(|finding| &finding.outcome);
        let all = outcomes.flat_map(|outcome| outcome.original.outputs.iter().zip(&outcome.tallies));
        all.filter(|(output, _)| output.name == *name).map(|(_, tally)| *tally).collect()
    }

    /// Every output that the original has, whether or not a trial has drawn it.
    fn outputs(&self) -> BTreeSet<Name> {
        let agreeing = self.findings.iter().filter(|finding| finding.status() == Status::Agrees);
        let outcomes = agreeing.flat_map(|finding| &finding.outcome);
        let mut names: BTreeSet<_> = outcomes.flat_map(|it| &it.original.outputs).map(|it| it.name.clone()).collect();
        let first = self.findings.first().map(|finding| &finding.pair.original).filter(|it| !it.is_lone_vertex());
        for program in first.iter().flat_map(|original| original.programs.iter()) {
            names.extend(device::color_targets(&program.stages.fragment).into_iter().map(Name::Color));
            names.extend(program.stages.fragment.info.writes_depth.then_some(Name::Depth));
        }
        names
    }

    /// Whether the trials have failed to make any colour follow what the fragment stage reads.
    fn is_flat(&self, names: &BTreeSet<Name>) -> bool {
        let originals = || self.findings.iter().map(|finding| &finding.pair.original);
        if originals().all(Isolated::is_lone_vertex) {
            return false;
        }
        let stages = || originals().flat_map(|it| &it.material().passes).map(|pass| &pass.program.fragment.info);
        let varies_by_pixel = stages().any(|stage| stage.inputs_read != 0 || stage.reads_position);
        let is_constant = !varies_by_pixel && stages().all(|stage| stage.uniforms.is_empty());
        let writes_depth = stages().any(|stage| stage.writes_depth);
        let is_flat = |name: &Name| {
            let judged = self.tallies(name).into_iter().filter(|tally| tally.doubt().is_none());
            let values: Option<Vec<Vec4>> = judged.map(|tally| tally.flat).collect();
            values.is_some_and(|values| values.windows(2).all(|two| two[0] == two[1]))
        };
        let is_written = |name: &&Name| matches!(name, Name::Color(_)) || writes_depth && **name == Name::Depth;
        !is_constant && names.iter().filter(is_written).all(is_flat)
    }

    pub fn coverage(&self) -> Coverage {
        let describe = |line: &Line| json!({"file": line.file.path.display().to_string(), "line": line.number});
        let mut coverage = Coverage {
            not_covered: self.unreached_notes().chain(self.left_out.iter().cloned()).collect(),
            unreached_branches: self.unreached.iter().map(describe).collect(),
            ..Coverage::default()
        };
        let agreeing: Vec<_> = self.findings.iter().filter(|finding| finding.status() == Status::Agrees).collect();
        for Finding { pair, .. } in &agreeing {
            coverage.switches.extend(pair.switches.iter().chain(&pair.defines).cloned());
            coverage.longest_time = coverage.longest_time.max(pair.view.time);
            coverage.largest_size = coverage.largest_size.max(pair.size().to_array());
        }
        let tried = self.findings.iter().flat_map(|finding| finding.pair.switches.iter().chain(&finding.pair.defines));
        coverage
            .not_covered
            .extend(tried.filter(|it| !coverage.switches.contains(*it)).cloned().collect::<BTreeSet<_>>());

        let undefined = self.findings.iter().filter(|it| it.met_undefined).map(|it| it.pair.trial.number);
        let undefined = BTreeSet::from_iter(undefined).into_iter();
        coverage.not_covered.extend(undefined.map(|number| format!("values of trial {number} (undefined arithmetic)")));

        let unvaried = self.findings.iter().flat_map(|finding| &finding.pair.unvaried);
        coverage.not_covered.extend(BTreeSet::from_iter(unvaried.map(|name| format!("input {name} by itself"))));
        let outcomes = self.findings.iter().flat_map(|finding| &finding.outcome);
        let undrawn = BTreeSet::from_iter(outcomes.flat_map(|it| &it.left_out).map(|name| format!("varying {name}")));
        let is_lone = self.findings.iter().all(|finding| finding.pair.original.is_lone_vertex());
        coverage.doubt = undrawn.first().filter(|_| is_lone).map(|name| format!("{name} was not judged"));
        coverage.not_covered.extend(undrawn);

        let mut programs = self.findings.iter().take(1).flat_map(|finding| finding.pair.original.programs.iter());
        if programs.any(|program| program.dialect.is_some() && has_flat_varyings(program)) {
            coverage.not_covered.push(
                "the host's order of indices (OpenGL takes a flat varying from the last vertex, WGSL from the first)"
                    .into(),
            );
        }

        let (names, mut drawn, mut unsteady) = (self.outputs(), 0, 0);
        for name in &names {
            let tallies = self.tallies(name);
            if is_lone || matches!(name, Name::Color(_)) {
                drawn += tallies.iter().map(|tally| tally.drawn).sum::<usize>();
                unsteady += tallies.iter().map(|tally| tally.unsteady).sum::<usize>();
            }
            if tallies.iter().any(|tally| tally.doubt().is_none()) {
                coverage.outputs.push(name.to_string());
                continue;
            }
            coverage.not_covered.push(name.to_string());
            let is_needed = match name {
                Name::Color(_) => true,
                Name::Varying(_) => is_lone,
                // A surface on the far plane leaves the depths as they were cleared.
                Name::Depth => tallies.is_empty(),
            };
            if is_needed {
                let why = tallies.iter().find_map(Tally::doubt).unwrap_or("no trial drew it".into());
                coverage.doubt.get_or_insert(format!("{name} was not judged: {why}"));
            }
        }
        coverage.pixels = 1.0 - unsteady as f32 / drawn.max(1) as f32;

        // With uniforms left at zero, a port may guard against what is undefined in the original.
        let mut varied = self.findings.iter().filter(|it| it.pair.trial.is_varied());
        let unexplained = varied.find(|it| it.has_other_noise() || it.is_undefined());
        if let Some(reason) = unexplained.and_then(Finding::doubt).or_else(|| self.rewired.clone()) {
            coverage.doubt = Some(reason);
        } else if agreeing.is_empty() {
            coverage.doubt = self.findings.iter().find_map(Finding::doubt).or(Some("there was no trial".into()));
        } else if coverage.pixels < 0.5 {
            coverage.doubt = Some("in most pixels the original is undefined, or changes with rounding".into());
        } else if self.is_flat(&names) {
            coverage.doubt = Some("every trial drew the same flat colour, whatever the shader reads".into());
        }
        coverage
    }
}

impl std::fmt::Display for Coverage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let listed = |all: Vec<&str>| match all.len() {
            ..=8 => all.join(", "),
            count => format!("{} and {} more", all[..6].join(", "), count - 6),
        };
        let ([width, height], time) = (self.largest_size, self.longest_time);
        let (outputs, percent) =
            (listed(self.outputs.iter().map(String::as_str).collect()), (100.0 * self.pixels).floor());
        write!(f, "  covered: {outputs}; {percent}% of the pixels; up to {time:.0} s and {width}x{height}")?;
        if !self.switches.is_empty() {
            write!(f, "; {}", listed(self.switches.iter().map(String::as_str).collect()))?;
        }
        if !self.not_covered.is_empty() {
            write!(f, "\n  not covered: {}", listed(self.not_covered.iter().map(String::as_str).collect()))?;
        }
        writeln!(f)
    }
}
