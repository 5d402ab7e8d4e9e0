//! A program with its budget, whether it was read or compiled.

use serde_json::{Value as Json, json};

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::diag::{Diagnostic, Place, Severity};
use crate::shader::SourceFile;
use crate::shader::d3d9::bytecode::{Excess, File, Listing, Opcode, Shader, SourceLine};

/// How far an estimate of slots or temporaries may be from fxc's count, in percent.
const ESTIMATE_ERROR: usize = 15;

#[derive(Clone, Debug)]
pub struct Counted {
    pub name: String,
    pub shader: Shader,
    /// Whether the instructions are another compiler's. Ours only estimate fxc's.
    pub exact: bool,
    /// What it has too much of, and anything else that fxc would refuse.
    pub problems: Vec<Diagnostic>,
    /// The constant registers that it needs once fxc merges its sums, if it only fits while they stay apart.
    pub merged_constants: Option<usize>,
    /// Where the instructions of each origin were written.
    pub places: HashMap<usize, Place>,
    pub sources: Vec<Arc<SourceFile>>,
}

impl Counted {
    /// A program that was read from `path`.
    pub fn read(name: &str, path: &Path, shader: &Shader) -> Self {
        let mut counted = Self::new(name, shader.clone(), true);
        counted.add_excesses(|origin, problem| problem.at(Place::byte(path, origin)));
        counted
    }

    pub fn new(name: &str, shader: Shader, exact: bool) -> Self {
        Self {
            name: name.into(),
            shader,
            exact,
            problems: vec![],
            merged_constants: None,
            places: HashMap::new(),
            sources: vec![],
        }
    }

    /// `locate` gives a problem the place of an instruction's origin.
    pub fn add_excesses(&mut self, locate: impl Fn(usize, Diagnostic) -> Diagnostic) {
        let meters = self.shader.budget().meters(self.shader.profile);
        let exceeded = meters.into_iter().filter(|(_, used, limit)| used > limit);
        for (excess, (_, used, limit)) in self.shader.excesses().into_iter().zip(exceeded) {
            let (name, needs) = (&self.name, &excess.message);
            let message = if self.exact {
                format!("`{name}` {needs}")
            } else if used - limit <= self.tolerance(&excess, limit) {
                format!(
                    "`{name}` may not fit: by estimate it {needs}; that is within the estimate's error, so fxc may accept it"
                )
            } else {
                format!("by estimate, `{name}` {needs}")
            };
            let mut problem = Diagnostic::error(message).code(excess.code);
            problem.severity = if excess.code.is_some() { Severity::Error } else { Severity::Warning };
            if excess.of_constants {
                problem.notes =
                    self.holders().into_iter().map(|(registers, holder)| format!("{registers:<10}{holder}")).collect();
                problem.help = (!self.exact).then(|| "`slicelight fit` tries to save registers".into());
            }
            self.problems.push(locate(excess.origin, problem));
        }
    }

    /// How far past `limit` an estimate can be while fxc's own count is within it.
    fn tolerance(&self, excess: &Excess, limit: usize) -> usize {
        let uniforms_fit = || {
            let mut floats = self.shader.constants.iter().filter(|it| it.register.file == File::Const);
            floats.all(|it| (it.register.index + it.count) as usize <= limit)
        };
        match excess.code {
            // Slots and temporaries.
            Some("X5608" | "X5609" | "X5615" | "X4505") => (limit * ESTIMATE_ERROR).div_ceil(100),
            // Literals may be packed otherwise.
            Some(_) if excess.of_constants && uniforms_fit() => 1,
            _ => 0,
        }
    }

    pub fn fits(&self) -> bool {
        self.problems.iter().all(|problem| problem.severity == Severity::Warning)
    }

    /// Each run of float constant registers, with the uniform or the literals in it.
    pub fn holders(&self) -> Vec<(String, String)> {
        let shader = &self.shader;
        let uniforms = shader.constants.iter().map(|it| (it.register, it.count, it.ty.declare(&it.name)));
        let literals = shader.instructions.iter().filter(|it| it.opcode == Opcode::Def).filter_map(|it| {
            Some((
                it.dest?.register,
                1,
                format!("the literals {}", it.values().map(|value| value.to_string()).join(", ")),
            ))
        });
        let results = shader
            .preshader
            .iter()
            .flat_map(|it| &it.instructions)
            .filter_map(|it| Some((it.dest?.register, 1, "the preshader".into())));
        let mut holders: Vec<_> =
            uniforms.chain(literals).chain(results).filter(|(register, ..)| register.file == File::Const).collect();
        holders.sort();
        holders.dedup();
        let span = |first: u32, count: u32| {
            if count > 1 { format!("c{first}-c{}", first + count - 1) } else { format!("c{first}") }
        };
        holders.into_iter().map(|(register, count, holder)| (span(register.index, count), holder)).collect()
    }

    pub fn add_to(&self, listing: &mut Listing) {
        let line = |place: &Place| Some(SourceLine { file: place.file.display().to_string(), number: place.line? });
        listing.add(&self.shader, |origin| self.places.get(&origin).and_then(line));
    }
}

impl Counted {
    /// Its budget, as `check` and `inspect` give it.
    pub fn describe(&self) -> Json {
        let Self { name, shader, exact, merged_constants, .. } = self;
        let mut budget = json!(shader.budget());
        budget["exact"] = (*exact).into();
        if let Some(merged) = merged_constants {
            budget["constants_merged"] = (*merged).into();
        }
        let registers: Vec<_> = self
            .holders()
            .into_iter()
            .map(|(registers, holder)| json!({"registers": registers, "holder": holder}))
            .collect();
        json!({"name": name, "profile": shader.profile.to_string(), "budget": budget, "summary": self.summary(), "registers": registers})
    }

    /// Each limit of the profile, with what is used of it.
    pub fn summary(&self) -> String {
        let meters = self.shader.budget().meters(self.shader.profile).into_iter();
        let meters = meters.filter(|(name, used, _)| *used > 0 || name.ends_with("slots"));
        let meters: Vec<_> = meters.map(|(name, used, limit)| format!("{used}/{limit} {name}")).collect();
        format!("{} ({})", meters.join(", "), if self.exact { "exact" } else { "estimate" })
    }
}
