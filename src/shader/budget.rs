//! A stage's budget and listing, as plain data.

use naga::ShaderStage;

use super::Translated;
use super::d3d9::bytecode::{Listing, SourceLine};
use super::hlsl::Program;
use crate::diag::{Diagnostic, Result};

pub struct BudgetReport {
    pub title: String,
    /// Each limit's name, what is used of it, and the limit.
    pub meters: Vec<(String, usize, usize)>,
    pub problems: Vec<Diagnostic>,
    /// Constant registers, each with what holds them.
    pub holders: Vec<(String, String)>,
    /// Each instruction with the number of its source line.
    pub listing: String,
}

impl Translated {
    fn counted_program(&self, stage: ShaderStage) -> Option<&Program> {
        self.d3d9.as_ref()?.programs.iter().find(|program| program.profile().pixel == (stage == ShaderStage::Fragment))
    }

    /// Whether its language has limits to count against.
    pub fn has_budget(&self) -> bool {
        self.d3d9.is_some()
    }

    /// The source of a stage that has a budget.
    pub fn counted_source(&self, stage: ShaderStage) -> Option<String> {
        if let Program::Source(hlsl, _) = self.counted_program(stage)? {
            Some(hlsl.source().text.clone())
        } else {
            None
        }
    }

    pub fn budget(&self, stage: ShaderStage) -> Option<Result<BudgetReport>> {
        Some(self.counted_program(stage)?.count().map(|counted| {
            let (profile, mut listing) = (counted.shader.profile, Listing::default());
            counted.add_to(&mut listing);
            let line = |(text, source): (String, Option<SourceLine>)| match source {
                Some(source) => format!("{text:<40}// line {}\n", source.number),
                None => text + "\n",
            };
            let meters = counted.shader.budget().meters(profile).into_iter();
            BudgetReport {
                title: format!("{}, {profile}: {}", counted.name, if counted.exact { "exact" } else { "an estimate" }),
                meters: meters.map(|(name, used, limit)| (name.to_owned(), used, limit)).collect(),
                holders: counted.holders(),
                listing: listing.lines.into_iter().map(line).collect(),
                problems: counted.problems,
            }
        }))
    }
}
