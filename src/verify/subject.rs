//! A shader under test, and its scene in each trial.

use std::collections::BTreeMap;
use std::path::Path;

use glam::Vec3;

use super::trial::Wholes;
use super::{Isolated, Trial, uniforms};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::format::d3d9::Base;
use crate::format::picture;
use crate::import::StageKind;
use crate::import::cocos::{Choice, Cocos, Switch};
use crate::import::d3d9::D3d9;
use crate::import::plain::Plain;
use crate::import::{Cast, FileKind, Finish, Input, Setup, build_stage};
use crate::model::{FogCurve, Resource, Sampler, Scene, Source, Texture};
use crate::params::Value;
use crate::shader::Library;
use crate::shader::hlsl::Program;

/// One technique of a file, or of a vertex and a fragment shader.
#[derive(Clone)]
pub struct Subject {
    pub inputs: Vec<Input>,
    /// Its `set` and `textures` hold in every trial.
    pub setup: Setup,
}

impl Subject {
    pub fn path(&self) -> &Path {
        &self.inputs[0].path
    }

    fn cocos<T>(&self, ask: impl FnOnce(&Cocos) -> Result<T>) -> Result<Option<T>> {
        let (files, input) = (Files::default(), &self.inputs[0]);
        input.kind.is_cocos().then(|| ask(&Cocos::open(&Library::new(&files), input, &self.setup)?)).transpose()
    }

    fn d3d9(&self) -> Result<Option<D3d9>> {
        let open = |input| D3d9::open(&Files::default(), input, &self.setup, &mut Report::default());
        self.inputs.first().filter(|input| input.kind.is_d3d9()).map(open).transpose()
    }

    /// Itself once for each technique that draws, or for each entry point, unless one is chosen.
    pub fn techniques(&self) -> Result<Vec<Self>> {
        if let Some(file) = self.d3d9()?.filter(|_| self.setup.technique.is_none() && self.inputs.len() == 1) {
            let entry = |program: &Program| Self {
                inputs: self.inputs.clone(),
                setup: Setup { entry: Some(program.name().into()), ..self.setup.clone() },
            };
            return Ok(match &file.programs[..] {
                _ if file.is_effect => file
                    .techniques()
                    .into_iter()
                    .enumerate()
                    .map(|(index, name)| {
                        self.with_technique(Some(if name.is_empty() { index.to_string() } else { name }))
                    })
                    .collect(),
                [a, b] if a.profile().pixel != b.profile().pixel => vec![self.clone()],
                [] | [_] => vec![self.clone()],
                several => several.iter().map(entry).collect(),
            });
        }
        let chosen = self.setup.technique.is_some() || self.inputs[0].kind == FileKind::CocosMaterial;
        let names = self.cocos(|cocos| {
            let all: Vec<_> = cocos.techniques().collect();
            let drawn = all.iter().filter(|(_, it)| it.passes.iter().any(|pass| pass.compute.is_empty()));
            let name = |(index, name): (usize, &String)| {
                let alike = all.iter().filter(|(_, other)| other.name.eq_ignore_ascii_case(name));
                if name.is_empty() || alike.count() > 1 { index.to_string() } else { name.clone() }
            };
            Ok(drawn.map(|(index, technique)| name((*index, &technique.name))).collect::<Vec<_>>())
        })?;
        Ok(match names.filter(|_| !chosen) {
            Some(names) => names.into_iter().map(|name| self.with_technique(Some(name))).collect(),
            None => vec![self.clone()],
        })
    }

    /// The error for a `--technique` that it lacks. A file that does not open has its own to report.
    pub fn lacked_technique(&self) -> Option<Diagnostic> {
        self.setup.technique.as_ref()?;
        let any = self.with_technique(None);
        match (any.d3d9().ok()?, any.cocos(|_| Ok(())).ok()?) {
            (Some(file), _) if file.is_effect => file.technique(&self.setup).err(),
            (_, Some(())) => self.cocos(|_| Ok(())).err(),
            _ => Some(Diagnostic::error("--technique has no .effect or .fx file to choose from")),
        }
    }

    /// What tells it from the other subjects of its file.
    pub fn label(&self) -> Option<String> {
        self.setup.technique.clone().or_else(|| self.setup.entry.clone())
    }

    /// This port with the technique that has the name of the original's, or else with its first.
    pub fn like(&self, original: &Self) -> Self {
        let own = self.with_technique(None);
        let all = own.techniques().unwrap_or_default();
        all.iter().find(|port| port.label() == original.label()).or(all.first()).cloned().unwrap_or(own)
    }

    fn with_technique(&self, technique: Option<String>) -> Self {
        Self { inputs: self.inputs.clone(), setup: Setup { technique, ..self.setup.clone() } }
    }

    /// The switches that trials may change.
    pub fn switches(&self) -> Result<Vec<Switch>> {
        let mut switches = self.cocos(|cocos| cocos.free_switches())?.unwrap_or_default();
        // The values by which an effect chooses among its programs.
        if let Some(file) = self.d3d9()?.filter(|file| file.is_effect) {
            let plan = file.plan(&self.setup, &mut Report::default())?;
            for variable in plan.variables.iter().filter(|it| plan.switches.contains(&it.name) && it.ty.count() == 1) {
                let is_boolean = variable.ty.numeric().is_some_and(|numeric| numeric.base == Base::Bool);
                let choice = Choice::Number { range: [0, file.programs.len().max(2) as i32 - 1] };
                let switch = Switch::boolean(&variable.name);
                switches.push(if is_boolean { switch } else { Switch { choice, ..switch } });
            }
        }
        switches.retain(|switch| self.setup.set_value(&format!("material.{}", switch.name)).is_none());
        Ok(switches)
    }

    /// Compiles it with further switches, each `NAME=VALUE`.
    pub fn load(&self, switches: &[String], report: &mut Report) -> Result<Finish> {
        let mut setup = self.setup.clone();
        match self.inputs[0].kind.is_d3d9() {
            true => setup.set.extend(switches.iter().filter_map(|switch| format!("material.{switch}").parse().ok())),
            false => setup.define.extend_from_slice(switches),
        }
        Finish::load(&Files::default(), &self.inputs.iter().collect::<Vec<_>>(), &setup, report)
    }

    /// Compiles it and its port.
    pub fn load_with(
        &self,
        port: Option<&Self>,
        switches: &[String],
        report: &mut Report,
    ) -> Result<(Finish, Option<Finish>)> {
        let own = self.load(switches, report)?;
        let ported = port.map(|port| port.load_for(&own, switches, report)).transpose()?;
        Ok((own, ported))
    }

    /// Compiles it as the port of `original`. Of a translation with several passes, that takes those that are drawn.
    fn load_for(&self, original: &Finish, switches: &[String], report: &mut Report) -> Result<Finish> {
        let numbers = original.shader().map_or(Vec::new(), |shader| match &shader.numbers[..] {
            [] => (0..shader.passes.len()).collect(),
            numbers => numbers.to_vec(),
        });
        let passes = match &self.inputs[..] {
            [input] if input.kind == FileKind::Wgsl && numbers != [0] => Plain::passes(input, &numbers)?,
            _ => None,
        };
        passes.map_or_else(|| self.load(switches, report), |passes| Ok(Finish::Shader(passes.into())))
    }

    /// Itself without the switches that only show a texture, if `port` has too few textures to have that one.
    pub fn as_ported(&self, own: &Finish, port: &Finish, report: &mut Report) -> Self {
        let mut subject = self.clone();
        let lacks = port.texture_names().len() < own.texture_names().len();
        for switch in own.shader().filter(|_| lacks).iter().flat_map(|shader| &shader.revealed) {
            let message = format!("the port lacks the texture behind {switch}, so that switch stays off");
            report.warn(Diagnostic::error(message).help(format!("to port that too, translate with -D {switch}")));
            subject.setup.define.push(format!("{switch}=0"));
        }
        subject
    }

    /// Fails for a `--set` or a `--texture` that means nothing to `finish`.
    pub fn check_names(&self, finish: &Finish) -> Result<()> {
        let material = finish.material("material", &Default::default(), &BTreeMap::new())?;
        self.setup.set.iter().try_for_each(|set| set.apply(&material.params, &mut Default::default()))?;
        let names = finish.texture_names();
        let unknown = self.setup.textures.iter().find(|given| slot(&names, &given.name).is_none());
        unknown.map_or(Ok(()), |given| Err(Diagnostic::unknown("texture slot", &given.name, &names)))
    }

    /// The textures that `--texture` names; and if `all`, a generated one for each other slot.
    pub fn textures(&self, finish: &Finish, trial: Trial, all: bool) -> Result<BTreeMap<String, Texture>> {
        let (names, mut bound) = (finish.texture_names(), BTreeMap::new());
        let sampler = if trial.number % 4 == 3 { Sampler::CLAMPED } else { Sampler::REPEAT };
        let is_cube = |name: &String| {
            let mut bindings =
                finish.shader().into_iter().flat_map(|it| &it.passes).flat_map(|it| &it.program.bindings);
            bindings.any(|binding| {
                matches!(&binding.resource, Resource::Texture { name: own, dimension: wgpu::TextureViewDimension::Cube, .. } if own == name)
            })
        };
        for name in names.iter().filter(|_| all) {
            bound.insert(name.clone(), Texture::image(trial.image(name, is_cube(name)), sampler));
        }
        for given in &self.setup.textures {
            let path = Path::new(&given.text);
            let image = picture::decode_as_stored(path, &Files::default().read(path)?)?;
            bound.extend(slot(&names, &given.name).map(|name| (name.clone(), Texture::image(image, sampler))));
        }
        Ok(bound)
    }

    /// `cast` on a stage of `kind`, with the trial's geometry and the file's own values. `blank` gives the light.
    pub fn staged(&self, cast: &Cast, kind: StageKind, trial: Trial, blank: &Scene) -> Result<Isolated> {
        let shape = self.setup.shape.or((kind != StageKind::Quad).then(|| trial.shape()));
        let mut stage = build_stage(kind, &Setup { shape, ..Setup::default() }, cast)?;
        let (params, mut values) = stage.params();
        // A switch of this trial may hide what is set.
        self.setup.set.iter().for_each(|set| _ = set.apply(&params, &mut values));
        let mut environment = blank.environment.clone();
        if trial.is_varied() {
            for instance in &mut stage.instances {
                instance.mesh = trial.paint(&instance.mesh).into();
                instance.transform = if kind == StageKind::Quad { instance.transform } else { trial.pose() };
            }
            let fog = &mut environment.lighting.fog;
            (fog.curve, fog.strength) = (FogCurve::Linear { start: 2.0, end: 16.0 }, 1.0);
        }
        let [red, green, blue, _] = trial.background().0.map(|level| f32::from(level) / 255.0);
        let background = Some(Vec3::new(red, green, blue));
        let scene = Scene { graph: stage.into(), environment, values, background, ..blank.clone() };
        Ok(Isolated::new(&scene, cast.finish.as_ref().map_or(&[][..], Finish::programs).into()))
    }

    /// Gives the trial's numbers to each value, and to each uniform that nothing fills.
    pub fn vary(&self, shown: &mut Isolated, trial: Trial) {
        let (wholes, material, programs) =
            (Wholes::of(&shown.programs), shown.material().clone(), shown.programs.clone());
        let uniforms: Vec<_> = programs.iter().map(uniforms::of).collect();
        let whole_ones = material.passes.iter().zip(&uniforms).flat_map(|(pass, uniforms)| {
            uniforms.values().filter(|uniform| uniform.is_whole).flat_map(|uniform| uniform.sources(pass))
        });
        let whole_ones: Vec<_> =
            whole_ones.filter_map(|it| if let Source::Value(name) = it { Some(name) } else { None }).collect();
        for (name, param) in shown.values().iter().filter(|(_, param)| self.setup.set_value(&param.name).is_none()) {
            // glslViewer's `u_tex0Resolution` has to stay the size of `u_tex0`.
            let is_size = name.strip_suffix("Resolution").is_some_and(|name| material.textures.contains_key(name));
            let wholes = whole_ones.contains(&name).then_some(&wholes);
            if !is_size && (trial.is_varied() || wholes.is_some_and(|wholes| wholes.divides_by(name))) {
                let varied = |value: &mut Value| *value = trial.value(param, value, wholes);
                shown.scene.values.entry(param.name.clone()).and_modify(varied);
            }
        }
        // An engine would fill the rest with lights, shadows and bones. As zeros, they hide the code that reads them.
        for (pass, uniforms) in shown.material_mut().passes.iter_mut().zip(&uniforms).filter(|_| trial.is_varied()) {
            for (name, uniform) in uniforms {
                if uniform.sources(pass).is_empty() {
                    uniform.give(pass, &trial.floats(name, &vec![0.0; uniform.count()], &(0.0..=1.0)));
                }
            }
        }
    }
}

/// The slot that a name or a number means.
fn slot<'a>(names: &'a [String], given: &str) -> Option<&'a String> {
    names.iter().find(|name| name.eq_ignore_ascii_case(given)).or_else(|| names.get(given.parse::<usize>().ok()?))
}
