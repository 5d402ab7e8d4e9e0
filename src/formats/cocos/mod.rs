//! Cocos effects and materials: their chunks are expanded, and their GLSL goes through naga to WGSL.

mod assets;
mod context;
mod cube;
mod decoded;
mod edit;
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
mod stand_ins;
mod states;
mod stock;
mod switches;
pub mod syntax;
mod textures;
mod uniforms;
mod unit;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::Value as Json;

use self::context::{ADDED, CASTER, Context, PLANAR, Role, SHADOWED};
use self::effect::{CocosEffect, Effects};
pub(super) use self::engine::Geometry;
pub use self::listing::ProjectListing;
use self::mtl::MaterialFile;
use self::overrides::Overrides;
pub use self::source::{FORMATS, format_of};
use self::switches::{Defines, with_on};
pub(super) use self::uniforms::{EngineUniforms, Feed};
use super::cocos::syntax::{Pass, Technique, definition};
use crate::asset::InputFile;
use crate::asset::{Switch, SwitchKind};
use crate::diag::{Diagnostic, Report, Result};
use crate::options::CompileRequest;
use crate::shader::{Library, Translated, with_deep_stack};

/// An effect, with the material that chose it if there is one.
pub struct Cocos<'a> {
    library: &'a Library<'a>,
    effect: CocosEffect<'a>,
    material: Option<Arc<MaterialFile>>,
    context: Context,
    /// By technique, and then by pass.
    overrides: Vec<Vec<Overrides>>,
    /// The index of the chosen technique.
    pub technique: usize,
}

fn is_material(input: &InputFile) -> bool {
    input.is(&source::MATERIAL)
}

impl<'a> Cocos<'a> {
    pub fn open(library: &'a Library<'a>, input: &InputFile, request: &CompileRequest) -> Result<Self> {
        Self::of_input(&Effects::new(library), input, Context::default(), request)
    }

    fn of_input(
        effects: &Effects<'a>,
        input: &InputFile,
        mut context: Context,
        request: &CompileRequest,
    ) -> Result<Self> {
        let technique = context.choose(request.options.technique.as_deref());
        if is_material(input) {
            let material = MaterialFile::parse(effects.library.files, input, request)?;
            return Self::of_material(effects, material.into(), context, technique, request);
        }
        let effect = effects.open(&input.path, || Ok(input.text()), request)?;
        Self::new(effect, None, context, technique, request)
    }

    fn of_material(
        effects: &Effects<'a>,
        material: Arc<MaterialFile>,
        mut context: Context,
        technique: Option<&str>,
        request: &CompileRequest,
    ) -> Result<Self> {
        let uuid = assets::uuid_of(&material.json["_effectAsset"]).unwrap_or_default();
        let mut stand_in = || stand_ins::effect(uuid, &mut context.macros);
        let path = match material.path.starts_with(crate::files::BUILT_IN).then(&mut stand_in).flatten() {
            Some(path) => path,
            None => material.effect(effects.library).or_else(|error| stand_in().ok_or(error))?,
        };
        let effect = effects.open(&path, || effects.library.files.read_text(&path), request)?;
        Self::new(effect, Some(material), context, technique, request)
    }

    fn new(
        mut effect: CocosEffect<'a>,
        material: Option<Arc<MaterialFile>>,
        context: Context,
        technique: Option<&str>,
        request: &CompileRequest,
    ) -> Result<Self> {
        effect.macros.clone_from(&context.macros);
        let json = material.as_ref().map_or(&Json::Null, |material| &material.json);
        // The editor writes the number as a string once it has been chosen by hand.
        let stored = Some(definition(&json["_techIdx"])).filter(|index| !matches!(&**index, "null" | ""));
        let technique = effect.file.technique(technique.or(stored.as_deref()))?;
        let overrides = effect.file.techniques.iter().enumerate().map(|(index, each)| {
            overrides::of(
                each,
                if index == technique { json } else { &Json::Null },
                &context.macros,
                &request.options.define,
            )
        });
        let mut overrides = overrides.collect::<Result<Vec<_>>>()?;
        for (pass, own) in effect.file.techniques[technique].passes.iter().zip(&mut overrides[technique]) {
            const BLENDS: &str = "CC_IS_TRANSPARENCY_PASS";
            if own.states["blendState"]["targets"][0]["blend"] == true && effect.mentions(pass, BLENDS) {
                own.defines.entry(BLENDS.into()).or_insert_with(|| "1".into());
            }
        }
        Ok(Self { library: effect.library, effect, material, context, overrides, technique })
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

    /// The first pass of `phase`, which is the one that the engine draws.
    fn pass_in(&self, phase: &str) -> Option<(usize, &Pass)> {
        self.technique().passes.iter().enumerate().find(|(_, pass)| pass.phase.as_ref().is_some_and(|it| it == phase))
    }

    /// The passes that draw the surface itself, or else that of the chosen phase.
    fn main_passes(&self) -> Vec<(usize, &Pass)> {
        if let Some(phase) = self.context.only {
            return self.pass_in(phase).into_iter().collect();
        }
        let passes = || self.technique().passes.iter().enumerate();
        let main: Vec<_> =
            passes().filter(|(_, pass)| pass.phase.as_ref().is_none_or(|phase| phase == "default")).collect();
        if main.is_empty() && self.context.role == Role::Any { passes().take(1).collect() } else { main }
    }

    /// The same. It fails if the technique lacks the chosen phase.
    fn chosen_passes(&self) -> Result<Vec<(usize, &Pass)>> {
        match self.context.only.filter(|phase| self.pass_in(phase).is_none()) {
            Some(phase) => Err(Diagnostic::error(format!("the technique has no `{phase}` pass"))
                .at(self.effect.file.place_of("passes"))),
            None => Ok(self.main_passes()),
        }
    }

    /// What may follow the technique's name and a `/`, to show more than its main passes do.
    pub fn phases(&self) -> Vec<&'static str> {
        let main = self.main_passes();
        let receives = main.iter().any(|(_, pass)| self.effect.mentions(pass, "cc_shadowMap"));
        let is_apart = |phase: &&str| self.pass_in(phase).is_some_and(|(index, _)| main.iter().all(|it| it.0 != index));
        let own = [ADDED, CASTER, PLANAR].into_iter().filter(is_apart);
        receives.then_some(SHADOWED).into_iter().chain(own).collect()
    }

    /// The switches of the main passes that neither the material nor `-D` sets, the engine's among them.
    pub fn free_switches(&self) -> Result<Vec<Switch>> {
        let (numbers, passes): (Vec<_>, Vec<_>) = self.main_passes().into_iter().unzip();
        let mut switches = self.effect.switches(&passes)?;
        switches
            .retain(|switch| numbers.iter().all(|&index| !self.overrides(index).defines.contains_key(&switch.name)));
        for switch in switches.iter_mut().filter(|switch| switch.is_boolean()) {
            if self.context.macros.get(&switch.name).is_some_and(|value| value == "1") {
                switch.kind = SwitchKind::Boolean { default: true };
            }
        }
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
            None => self.chosen_passes()?,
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
