//! Cocos effects and materials: their chunks are expanded, and their GLSL goes through naga to WGSL.

mod effect;
mod engine;
mod material;
mod mtl;
pub mod project;
mod properties;
mod reach;
mod reflection;
mod states;
mod switches;
mod unit;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::Value as Json;

use self::effect::Effect;
pub(super) use self::engine::{Geometry, Supply};
use self::mtl::MaterialFile;
pub use self::switches::{Choice, Switch};
use self::switches::{Defines, with_on};
use super::{FileKind, Input, Setup};
use crate::diag::{Diagnostic, Report, Result};
use crate::format::cocos::{Pass, Technique, definition};
use crate::shader::Library;
use crate::shader::glsl;
use crate::shader::{Translated, with_deep_stack};

/// An effect, with the material that chose it if there is one.
pub struct Cocos<'a> {
    library: &'a Library<'a>,
    effect: Effect<'a>,
    material: Option<MaterialFile>,
    /// The material's switches, and `-D`.
    defines: Defines,
    /// The index of the chosen technique.
    pub technique: usize,
}

impl<'a> Cocos<'a> {
    pub fn open(library: &'a Library<'a>, input: &Input, setup: &Setup) -> Result<Self> {
        let material =
            (input.kind == FileKind::CocosMaterial).then(|| MaterialFile::parse(input, setup)).transpose()?;
        let path = material.as_ref().map_or_else(|| Ok(input.path.clone()), |material| material.effect(library))?;
        let text = if material.is_some() { library.files.read_text(&path)? } else { input.text() };
        let effect = Effect::open(library, &path, text, setup)?;
        let json = material.as_ref().map_or(&Json::Null, |material| &material.json);
        let stored = json["_techIdx"].as_u64().map(|index| index.to_string());
        let technique = effect.file.technique(setup.technique.as_deref().or(stored.as_deref()))?;
        // The first pass's switches win.
        let stored = json["_defines"].as_array().into_iter().flatten().rev().filter_map(Json::as_object).flatten();
        let stored = stored.map(|(name, value)| format!("{name}={}", definition(value)));
        let defines = glsl::defines(&stored.chain(setup.define.iter().cloned()).collect::<Vec<_>>())?;
        let defines = defines.into_iter().map(|(name, value)| (name, definition(&value.into()))).collect();
        Ok(Self { library, effect, material, defines, technique })
    }

    fn technique(&self) -> &Technique {
        &self.effect.file.techniques[self.technique]
    }

    pub fn techniques(&self) -> impl Iterator<Item = (usize, &Technique)> {
        self.effect.file.techniques.iter().enumerate()
    }

    /// What the material stores under `key` for a pass.
    fn stored(&self, key: &str, pass: usize) -> &Json {
        self.material.as_ref().map_or(&Json::Null, |material| &material.json[key][pass])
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
        let passes: Vec<_> = self.main_passes().into_iter().map(|(_, pass)| pass).collect();
        let mut switches = self.effect.switches(&passes)?;
        switches.retain(|switch| !self.defines.contains_key(&switch.name));
        Ok(switches)
    }

    /// Translates one pass of the technique, or its main passes.
    pub fn translate(&self, pass: Option<usize>, report: &mut Report) -> Result<Vec<Translated>> {
        let passes = &self.technique().passes;
        let chosen = match pass {
            Some(index) => vec![passes.get(index).ok_or_else(|| {
                Diagnostic::unknown("pass", &index.to_string(), (0..passes.len()).map(|index| index.to_string()))
            })?],
            None => self.main_passes().into_iter().map(|(_, pass)| pass).collect(),
        };
        self.effect.settle(&chosen, &self.defines, report).map(|(_, programs)| programs)
    }

    /// Translates every program of every technique, and reads all states and properties. With `permutations`, also
    /// under each value of each switch that a material can set, and with all the booleans on.
    pub fn check(&self, permutations: bool, report: &mut Report) -> Vec<Result<Translated>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for technique in &self.effect.file.techniques {
            technique.passes.iter().for_each(|pass| {
                groups.entry((pass.name(), format!("{:?}", pass.embedded_macros))).or_default().push((technique, pass))
            });
        }
        let check = |passes: Vec<(&Technique, &Pass)>| {
            let (mut report, first) = (Report::default(), passes[0].1);
            let outcome =
                self.effect.settle(&[first], &self.defines, &mut report).and_then(|(defines, mut programs)| {
                    let program = programs.swap_remove(0);
                    for (technique, pass) in passes {
                        states::read(&self.effect.file, &pass.states, &mut report)?;
                        if std::ptr::eq(technique.owner_of(pass).1, pass) {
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
        let outcomes: Vec<_> =
            with_deep_stack(|| groups.into_values().collect::<Vec<_>>().into_par_iter().map(check).collect());
        let merge = |(outcome, own): (_, Report)| {
            own.warnings.into_iter().for_each(|warning| report.warn(warning));
            outcome
        };
        outcomes.into_iter().map(merge).collect()
    }

    fn permute(&self, pass: &Pass, defines: &Defines) -> Result<()> {
        let mut switches = self.effect.switches(&[pass])?;
        switches.retain(|switch| switch.is_open(defines));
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
