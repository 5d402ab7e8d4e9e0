//! A shader under test, and its scene in each trial.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use super::permutations::{self, Permutation};
use super::trial::Wholes;
use super::{Isolated, Trial, uniforms};
use crate::asset::{
    Authority, InputFile, MaterialFiles, MaterialOverride, MaterialSource, SceneContents, Selector, Switch,
};
use crate::codecs::picture;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::formats;
use crate::options::{CompileOptions, CompileRequest, SceneOptions, Setup, StageKind};
use crate::params::{Assignment, Value};
use crate::scene::{FogCurve, Resource, Sampler, Scene, Source, Texture, TextureSource};
use crate::shader::Library;
use crate::stages::build_stage;

pub(super) type Compiled = Rc<dyn MaterialOverride>;

/// One technique of a file, or of a vertex and a fragment shader.
#[derive(Clone)]
pub struct Subject<'a> {
    files: &'a Files,
    pub inputs: Vec<InputFile>,
    /// Its `set` and `textures` hold in every trial.
    pub setup: Setup,
    /// By their switches. The references keep a program for as long as its source lives.
    compiled: Rc<RefCell<BTreeMap<Vec<String>, Compiled>>>,
}

/// What is to be proved of a file.
#[derive(Default)]
pub struct Programs<'a> {
    /// Each with its port, if there is one.
    pub pairs: Vec<(Subject<'a>, Option<Subject<'a>>)>,
    /// The names of the techniques and entry points that the port has no place for.
    pub unported: Vec<String>,
}

impl<'a> Subject<'a> {
    pub fn new(files: &'a Files, inputs: Vec<InputFile>, setup: Setup) -> Self {
        Self { files, inputs, setup, compiled: Rc::default() }
    }

    pub fn path(&self) -> &Path {
        &self.inputs[0].path
    }

    /// Puts a question about its files to their language.
    fn ask<T>(
        &self,
        request: &CompileRequest,
        question: impl FnOnce(&dyn MaterialSource, MaterialFiles) -> Result<T>,
    ) -> Result<T> {
        let inputs = Vec::from_iter(&self.inputs);
        question(
            formats::source_for("verify", &inputs)?,
            MaterialFiles { library: &Library::new(self.files), inputs: &inputs, request },
        )
    }

    pub fn source(&self) -> Option<&'static dyn MaterialSource> {
        self.inputs[0].format.material_source()
    }

    pub fn authority(&self) -> Authority {
        self.inputs[0].authority()
    }

    /// Itself once for each technique that draws, or for each entry point, unless one is chosen.
    fn techniques(&self) -> Result<Vec<Self>> {
        let all = self.ask(&self.setup.compile_request(), |source, files| source.techniques(files))?;
        Ok(all.into_iter().map(|options| self.with_options(options)).collect())
    }

    /// Each of its programs, with the like of it in `port`.
    pub fn programs(&self, port: Option<&Self>) -> Result<Programs<'a>> {
        // Where the two will change places, it is the other's programs that must all be there.
        if let Some(original) =
            port.filter(|port| self.authority() == Authority::None && port.authority() > Authority::None)
        {
            let Programs { pairs, unported } = original.programs(Some(self))?;
            let swapped = pairs.into_iter().map(|(it, _)| (self.with_options(it.setup.compile.clone()), Some(it)));
            return Ok(Programs { pairs: swapped.collect(), unported });
        }
        let (mut own, mut unported) = (self.techniques()?, Vec::new());
        let ported = port.and_then(|port| port.with_technique(None).techniques().ok()).unwrap_or_default();
        let namesake = |own: &Self| ported.iter().find(|port| port.label() == own.label());
        // A port that has no means to tell them apart stands for the one that is drawn and translated by default.
        if let ([first, _, ..], [port, rest @ ..]) = (&own[..], &ported[..])
            && !port.has_technique()
            && (rest.is_empty() || first.has_technique())
            && own.iter().all(|own| namesake(own).is_none())
        {
            let is_default = |own: &&Self| own.has_technique() || own.label().is_some_and(|name| name == "main");
            let default = own.iter().find(is_default).unwrap_or(self).clone();
            unported.extend(own.iter().filter(|own| own.label() != default.label()).filter_map(Self::label));
            own = vec![default];
        }
        // What a port compiles to depends on its original, so each gets its own.
        let like = |own: &Self| {
            let port = port?.with_technique(None);
            Some(namesake(own).or(ported.first()).map_or(port, |it| it.with_options(it.setup.compile.clone())))
        };
        let mut pairs = Vec::new();
        for own in &own {
            let ported = like(own);
            let ported_phases = ported.iter().flat_map(Self::phases).collect::<Vec<_>>();
            pairs.push((own.clone(), ported));
            for phase in own.phases() {
                match ported_phases.iter().find(|it| it.label() == phase.label()) {
                    None if port.is_some() => unported.extend(phase.label()),
                    ported => pairs.push((phase, ported.cloned())),
                }
            }
        }
        Ok(Programs { pairs, unported })
    }

    /// Itself once for each further phase of its technique, such as the one that casts shadows.
    fn phases(&self) -> Vec<Self> {
        let phases = self.ask(&self.setup.compile_request(), |source, files| source.phases(files));
        phases.into_iter().flatten().map(|options| self.with_options(options)).collect()
    }

    fn has_technique(&self) -> bool {
        self.setup.compile.technique.is_some()
    }

    /// The error for a `--technique` that it lacks. A file that does not open has its own to report.
    pub fn lacked_technique(&self) -> Option<Diagnostic> {
        self.setup.compile.technique.as_ref()?;
        self.with_technique(None).techniques().ok()?;
        let found = |source: &dyn MaterialSource, files: MaterialFiles| {
            source.find_technique(files).unwrap_or_else(|| Err(formats::without_selector(Selector::Technique)))
        };
        self.ask(&self.setup.compile_request(), found).err()
    }

    /// What tells it from the other subjects of its file.
    pub fn label(&self) -> Option<String> {
        self.setup.compile.technique.clone().or_else(|| self.setup.compile.entry.clone())
    }

    fn with_technique(&self, technique: Option<String>) -> Self {
        self.with_options(CompileOptions { technique, ..self.setup.compile.clone() })
    }

    fn with_options(&self, compile: CompileOptions) -> Self {
        Self::new(self.files, self.inputs.clone(), Setup { compile, ..self.setup.clone() })
    }

    /// The switches that trials may change.
    pub fn switches(&self) -> Result<Vec<Switch>> {
        let request = self.setup.compile_request();
        let mut switches = self.ask(&request, |source, files| source.switches(files))?;
        switches.retain(|switch| request.value(&format!("material.{}", switch.name)).is_none());
        Ok(switches)
    }

    /// Its sources with their includes, if they go through the preprocessor.
    pub(super) fn texts(&self) -> Vec<String> {
        let inputs = Vec::from_iter(&self.inputs);
        let (library, request) = (&Library::new(self.files), &self.setup.compile_request());
        let Some(source) = self.source() else { return Vec::new() };
        source.preprocessed_texts(MaterialFiles { library, inputs: &inputs, request })
    }

    /// The definitions that reach the branches of its `#if`s, where those are not [switches](Self::switches).
    pub fn permutations(&self) -> Vec<Permutation> {
        permutations::of(&self.texts(), &self.setup.compile.define)
    }

    pub fn with_defines(&self, defines: &[String]) -> Self {
        let define = [&self.setup.compile.define, defines].concat();
        self.with_options(CompileOptions { define, ..self.setup.compile.clone() })
    }

    /// What compiles it with further switches, each `NAME=VALUE`.
    fn request_with(&self, switches: &[String]) -> CompileRequest {
        let mut request = self.setup.compile_request();
        for (source, switch) in
            switches.iter().filter_map(|switch| self.source().zip(switch.parse::<Assignment>().ok()))
        {
            source.set_switch(&mut request, switch);
        }
        request
    }

    /// Compiles it, once for each choice of `switches`.
    fn compile_once(
        &self,
        switches: &[String],
        compile: impl FnOnce(&dyn MaterialSource, MaterialFiles) -> Result<Box<dyn MaterialOverride>>,
    ) -> Result<Compiled> {
        if let Some(known) = self.compiled.borrow().get(switches) {
            return Ok(Rc::clone(known));
        }
        let compiled = Compiled::from(self.ask(&self.request_with(switches), compile)?);
        self.compiled.borrow_mut().insert(switches.into(), Rc::clone(&compiled));
        Ok(compiled)
    }

    pub fn load(&self, switches: &[String], report: &mut Report) -> Result<Compiled> {
        self.compile_once(switches, |source, files| source.compile(files, &[], report))
    }

    /// Compiles it and its port.
    pub fn load_with(
        &self,
        port: Option<&Self>,
        switches: &[String],
        report: &mut Report,
    ) -> Result<(Compiled, Option<Compiled>)> {
        let own = self.load(switches, report)?;
        let ported = port.map(|port| port.load_for(&*own, switches, report)).transpose()?;
        Ok((own, ported))
    }

    /// Compiles it as the port of `original`. Of a translation with several passes, that takes those that are drawn.
    fn load_for(&self, original: &dyn MaterialOverride, switches: &[String], report: &mut Report) -> Result<Compiled> {
        let numbers = original.shader().map_or(Vec::new(), |shader| match &shader.numbers[..] {
            [] => (0..shader.passes.len()).collect(),
            numbers => numbers.to_vec(),
        });
        self.compile_once(switches, |source, files| source.compile_port(files, &numbers, report))
    }

    /// Itself without the switches that only show a texture, if `port` has too few textures to have that one.
    pub fn as_ported(&self, own: &dyn MaterialOverride, port: &dyn MaterialOverride, report: &mut Report) -> Self {
        let mut subject = self.clone();
        let lacks = port.texture_names().len() < own.texture_names().len();
        for switch in own.shader().filter(|_| lacks).iter().flat_map(|shader| &shader.revealed) {
            let message = format!("the port lacks the texture behind {switch}, so that switch stays off");
            report.warn(Diagnostic::error(message).help(format!("to port that too, translate with -D {switch}")));
            subject = subject.with_defines(&[format!("{switch}=0")]);
        }
        subject
    }

    /// Fails for a `--set` or a `--texture` that means nothing to `compiled`.
    pub fn check_names(&self, compiled: &dyn MaterialOverride) -> Result<()> {
        let material = compiled.material("material", &Default::default(), &BTreeMap::new())?;
        self.setup.scene.set.iter().try_for_each(|set| set.apply(&material.params, &mut Default::default()))?;
        let names = compiled.texture_names();
        let unknown = self.setup.scene.textures.iter().find(|given| slot(&names, &given.name).is_none());
        unknown.map_or(Ok(()), |given| Err(Diagnostic::unknown("texture slot", &given.name, &names)))
    }

    /// The textures that `--texture` names; and if `all`, a generated one for each other slot.
    pub fn textures(
        &self,
        compiled: &dyn MaterialOverride,
        trial: Trial,
        all: bool,
    ) -> Result<BTreeMap<String, Texture>> {
        let (names, mut bound) = (compiled.texture_names(), BTreeMap::new());
        let sampler = if trial.number % 4 == 3 { Sampler::CLAMPED } else { Sampler::REPEAT };
        let is_cube = |name: &String| {
            let mut bindings =
                compiled.shader().into_iter().flat_map(|it| &it.passes).flat_map(|it| &it.program.bindings);
            bindings.any(|binding| {
                matches!(&binding.resource, Resource::Texture { name: own, dimension: wgpu::TextureViewDimension::Cube, .. } if own == name)
            })
        };
        for name in names.iter().filter(|_| all) {
            bound.insert(name.clone(), Texture::image(trial.image(name, is_cube(name)), sampler));
        }
        for given in &self.setup.scene.textures {
            let path = Path::new(&given.text);
            let image = picture::decode_as_stored(path, &self.files.read(path)?)?;
            bound.extend(slot(&names, &given.name).map(|name| (name.clone(), Texture::image(image, sampler))));
        }
        Ok(bound)
    }

    /// `contents` on a stage of `kind`, with the trial's geometry and the file's own values. `blank` gives the light.
    pub fn staged(&self, contents: &SceneContents, kind: StageKind, trial: Trial, blank: &Scene) -> Result<Isolated> {
        let shape = self.setup.scene.shape.or((kind != StageKind::Quad).then(|| trial.shape()));
        let mut stage = build_stage(kind, &SceneOptions { shape, ..SceneOptions::default() }, contents)?;
        let (params, mut values) = stage.params();
        // A switch of this trial may hide what is set.
        for set in &self.setup.scene.set {
            _ = set.apply(&params, &mut values);
        }
        // The references hold textures in 8 bits, so both sides get those.
        for texture in stage.materials.iter_mut().flat_map(|material| material.textures.values_mut()) {
            if let TextureSource::Image(image) = &mut texture.source {
                *image = image.in_8_bits();
            }
        }
        let mut environment = blank.environment.clone();
        if trial.is_varied() {
            for instance in &mut stage.instances {
                instance.mesh = trial.paint(&instance.mesh).into();
                instance.transform = if kind == StageKind::Quad { instance.transform } else { trial.pose() };
            }
            let fog = &mut environment.lighting.fog;
            (fog.curve, fog.strength) = (FogCurve::Linear { start: 2.0, end: 16.0 }, 1.0);
        }
        let background = Some(trial.background().truncate());
        let scene = Scene { graph: stage.into(), environment, values, background, ..blank.clone() };
        Ok(Isolated::new(&scene, contents.material.as_ref().map_or(&[][..], |material| material.programs()).into()))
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
        let request = self.setup.compile_request();
        for (name, param) in shown.values().iter().filter(|(_, param)| request.value(&param.name).is_none()) {
            // glslViewer's `u_tex0Resolution` has to stay the size of `u_tex0`. One that no host has filled need not.
            let is_size = name.strip_suffix("Resolution").is_some_and(|name| material.textures.contains_key(name))
                && shown.scene.values.get(&param.name).is_some_and(|size| size.component(0) != 0.0);
            let wholes = whole_ones.contains(&name).then_some(&wholes);
            if !is_size && (trial.is_varied() || wholes.is_some_and(|wholes| wholes.divides_by(name))) {
                let varied = |value: &mut Value| *value = trial.value(param, value, wholes);
                shown.scene.values.entry(param.name.clone()).and_modify(varied);
            }
        }
        // Unfiltered, all places within a texel give the same colour.
        let is_open = |name| material.params.iter().any(|param| param.name == name) && request.value(name).is_none();
        if trial.filters() && is_open("material.filter_linear") {
            let linear = wgpu::FilterMode::Linear;
            shown.change_samplers(|own| Sampler { magnify: linear, minify: linear, ..own });
        }
        // An engine would fill the rest with lights, shadows and bones. As zeros, they hide the code that reads them.
        for (pass, uniforms) in shown.material_mut().passes.iter_mut().zip(&uniforms).filter(|_| trial.is_varied()) {
            for (name, uniform) in uniforms {
                if uniform.sources(pass).is_empty() {
                    uniform.give(pass, &trial.floats(name, &vec![0.0; uniform.count()], &(0.0..=1.0)));
                } else if name.ends_with("InputSize") && trial.number % 8 == 2 && self.setup.scene.textures.is_empty() {
                    // In libretro, the picture may fill only a part of its texture.
                    uniform.give(pass, &[48.0, 32.0, 1.0 / 48.0, 1.0 / 32.0]);
                }
            }
        }
    }
}

/// The slot that a name or a number means.
fn slot<'a>(names: &'a [String], given: &str) -> Option<&'a String> {
    names.iter().find(|name| name.eq_ignore_ascii_case(given)).or_else(|| names.get(given.parse::<usize>().ok()?))
}
