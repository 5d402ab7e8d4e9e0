//! Cocos effects and materials: their chunks are expanded, and their GLSL goes through naga to WGSL.

mod assets;
mod effect;
mod engine;
mod import;
mod listing;
mod material;
mod mtl;
mod overrides;
pub mod project;
mod properties;
mod reach;
mod reflection;
mod runtime;
mod scene;
mod source;
mod states;
mod stock;
mod switches;
pub mod syntax;
mod textures;
mod unit;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::Value as Json;

use self::effect::CocosEffect;
pub(super) use self::engine::{EngineUniforms, Geometry};
pub use self::listing::ProjectListing;
use self::mtl::MaterialFile;
use self::overrides::Overrides;
pub use self::source::FORMATS;
use self::switches::{Defines, with_on};
use super::cocos::syntax::{Pass, Technique, definition};
use crate::asset::InputFile;
use crate::asset::Switch;
use crate::diag::{Diagnostic, Report, Result};
use crate::options::CompileRequest;
use crate::shader::{Library, Translated, with_deep_stack};

/// An effect, with the material that chose it if there is one.
pub struct Cocos<'a> {
    library: &'a Library<'a>,
    effect: CocosEffect<'a>,
    material: Option<MaterialFile>,
    /// By technique, and then by pass.
    overrides: Vec<Vec<Overrides>>,
    /// The index of the chosen technique.
    pub technique: usize,
}

impl<'a> Cocos<'a> {
    pub fn open(library: &'a Library<'a>, input: &InputFile, request: &CompileRequest) -> Result<Self> {
        let material =
            input.is(&source::MATERIAL).then(|| MaterialFile::parse(library.files, input, request)).transpose()?;
        let path = material.as_ref().map_or_else(|| Ok(input.path.clone()), |material| material.effect(library))?;
        let text = if material.is_some() { library.files.read_text(&path)? } else { input.text() };
        let effect = CocosEffect::open(library, &path, text, request)?;
        let json = material.as_ref().map_or(&Json::Null, |material| &material.json);
        // The editor writes the number as a string once it has been chosen by hand.
        let stored = Some(definition(&json["_techIdx"])).filter(|index| !matches!(&**index, "null" | ""));
        let technique = effect.file.technique(request.options.technique.as_deref().or(stored.as_deref()))?;
        let overrides = effect.file.techniques.iter().enumerate().map(|(index, each)| {
            overrides::of(each, if index == technique { json } else { &Json::Null }, &request.options.define)
        });
        let overrides = overrides.collect::<Result<_>>()?;
        Ok(Self { library, effect, material, overrides, technique })
    }

    fn technique(&self) -> &Technique {
        &self.effect.file.techniques[self.technique]
    }

    pub fn techniques(&self) -> impl Iterator<Item = (usize, &Technique)> {
        self.effect.file.techniques.iter().enumerate()
    }

    /// What the material and `-D` give a pass of the chosen technique.
    fn overrides(&self, pass: usize) -> &Overrides {
        &self.overrides[self.technique][pass]
    }

    /// Compiles passes of the chosen technique, given with their numbers. Those that start with the same switches are
    /// resolved together.
    fn settle(&self, passes: &[(usize, &Pass)], report: &mut Report) -> Result<Vec<(Defines, Translated)>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (place, (index, pass)) in passes.iter().enumerate() {
            groups.entry(&self.overrides(*index).defines).or_default().push((place, *pass));
        }
        let mut settled = BTreeMap::new();
        for (defines, group) in groups {
            let (places, passes): (Vec<_>, Vec<_>) = group.into_iter().unzip();
            let (defines, programs) = self.effect.settle(&passes, defines, report)?;
            settled.extend(places.into_iter().zip(programs.into_iter().map(|program| (defines.clone(), program))));
        }
        Ok(settled.into_values().collect())
    }

    /// The passes that draw the surface itself. Those with a phase serve shadows and extra lights.
    fn main_passes(&self) -> Vec<(usize, &Pass)> {
        let passes = || self.technique().passes.iter().enumerate();
        let main: Vec<_> =
            passes().filter(|(_, pass)| pass.phase.as_ref().is_none_or(|phase| phase == "default")).collect();
        if main.is_empty() { passes().take(1).collect() } else { main }
    }

    /// The switches of the main passes that neither the material nor `-D` sets, the engine's among them.
    pub fn free_switches(&self) -> Result<Vec<Switch>> {
        let (numbers, passes): (Vec<_>, Vec<_>) = self.main_passes().into_iter().unzip();
        let mut switches = self.effect.switches(&passes)?;
        switches
            .retain(|switch| numbers.iter().all(|&index| !self.overrides(index).defines.contains_key(&switch.name)));
        Ok(switches)
    }

    /// Translates one pass of the technique, or its main passes.
    pub fn translate(&self, pass: Option<usize>, report: &mut Report) -> Result<Vec<Translated>> {
        let passes = &self.technique().passes;
        let chosen = match pass {
            Some(index) => vec![(
                index,
                passes.get(index).ok_or_else(|| {
                    Diagnostic::unknown("pass", &index.to_string(), (0..passes.len()).map(|index| index.to_string()))
                })?,
            )],
            None => self.main_passes(),
        };
        Ok(self.settle(&chosen, report)?.into_iter().map(|(_, program)| program).collect())
    }

    /// Translates every program of every technique, and reads all states and properties. With `permutations`, also
    /// under each value of each switch that a material can set, and with all the booleans on.
    pub fn check(&self, permutations: bool, report: &mut Report) -> Vec<Result<Translated>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (technique, overrides) in self.effect.file.techniques.iter().zip(&self.overrides) {
            for (pass, Overrides { defines, .. }) in technique.passes.iter().zip(overrides) {
                let key = (pass.name(), format!("{:?}", pass.embedded_macros), defines);
                groups.entry(key).or_default().push((technique, pass));
            }
        }
        let check = |((.., defines), passes): ((_, _, &Defines), Vec<(&Technique, &Pass)>)| {
            let (mut report, first) = (Report::default(), passes[0].1);
            let outcome = self.effect.settle(&[first], defines, &mut report).and_then(|(defines, mut programs)| {
                let program = programs.swap_remove(0);
                for (technique, pass) in passes {
                    states::read(&self.effect.file, &pass.states, &mut report)?;
                    if std::ptr::eq(technique.owner_of(pass), pass) {
                        properties::read(&self.effect, pass, &program, &Json::Null, &mut report)?;
                    }
                }
                if permutations {
                    self.permute(first, &defines)?;
                }
                Ok(program)
            });
            (outcome, report)
        };
        let outcomes: Vec<_> = with_deep_stack(|| groups.into_par_iter().map(check).collect());
        let merge = |(outcome, job_report): (_, Report)| {
            for warning in job_report.warnings {
                report.warn(warning);
            }
            outcome
        };
        outcomes.into_iter().map(merge).collect()
    }

    fn permute(&self, pass: &Pass, defines: &Defines) -> Result<()> {
        let mut switches = self.effect.switches(&[pass])?;
        switches.retain(|switch| switches::is_open(switch, defines));
        let booleans: Vec<_> = switches.iter().filter(|switch| switch.is_boolean()).collect();
        let mut trials = vec![("every boolean switch on".to_owned(), with_on(defines, &booleans))];
        for switch in &switches {
            let trial = |value: String| {
                (
                    format!("{}={value}", switch.name),
                    defines.clone().into_iter().chain([(switch.name.clone(), value)]).collect(),
                )
            };
            trials.extend(switch.values().into_iter().skip(1).map(trial));
        }
        // A switch may need another, as a material would set them.
        let failure = |(name, defines): &(String, Defines)| {
            self.effect
                .settle(&[pass], defines, &mut Report::default())
                .err()
                .map(|error| Diagnostic { message: format!("with {name}: {}", error.message), ..error })
        };
        trials.par_iter().find_map_first(failure).map_or(Ok(()), Err)
    }
}
