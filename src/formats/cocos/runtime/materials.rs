//! Materials as the engine shows them: a user's effect or material on any surface, or those of a scene.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::json;
use wgpu_types::FrontFace;

use super::pipeline::Pipeline;
use super::queues::{self, Drawable, SKY, SPRITE};
use super::settings::Settings;
use super::shadows::{SPOT_MAP, SUN_MAP};
use super::sky::{DIFFUSE_MAP, ENVIRONMENT, Skybox, Surroundings, plain_sky};
use super::visit::Visit;
use super::world::{Renderer, World};
use crate::asset::{EnvironmentSource, MaterialFiles, MaterialOverride, ShaderMaterial, Staging, Surface};
use crate::diag::{Diagnostic, Report, Result};
use crate::formats::cocos::context::{ADDED, CASTER, Context, PLANAR, Role};
use crate::formats::cocos::cube::Cube;
use crate::formats::cocos::effect::Effects;
use crate::formats::cocos::engine::{draws_sprite, stock_texture};
use crate::formats::cocos::mtl::MaterialFile;
use crate::formats::cocos::project::Project;
use crate::formats::cocos::uniforms::Feed;
use crate::formats::cocos::{Cocos, is_material, stand_ins, stock};
use crate::options::CompileRequest;
use crate::params::Values;
use crate::scene::{Instance, Material, Pass, Phase, Resource, Sampler, SceneGraph, Texture, TextureSource};
use crate::shader::with_deep_stack;

/// The shadow map of a pass that draws one.
const UNSHADOWED: &str = "unshadowed";

/// What tells compiled materials apart: the file's address, whether it receives shadows, and whether it is a sprite's.
type Key = (usize, bool, bool);

fn key(renderer: &Renderer) -> Key {
    (Arc::as_ptr(&renderer.material).addr(), renderer.receives_shadow && !renderer.is_sprite, renderer.is_sprite)
}

pub struct EngineMaterials {
    /// The user's, which replaces all others.
    given: Option<ShaderMaterial>,
    /// Whether that is a material's file.
    is_material: bool,
    of_scene: HashMap<Key, ShaderMaterial>,
    sky: Option<Material>,
    /// For a caster that has no pass of its own for them.
    planar_shadow: Option<Pass>,
    /// The engine's own, by their names.
    textures: BTreeMap<String, Texture>,
    surroundings: Arc<Surroundings>,
    visit: Option<Visit>,
    is_scene: bool,
}

/// Compiles materials under one scene's macros.
struct Compiler<'a> {
    effects: Effects<'a>,
    request: &'a CompileRequest,
    context: Context,
}

impl Compiler<'_> {
    /// An effect that fails with shadows or extra lights is still shown without.
    fn compile<'c>(
        &self,
        open: impl Fn(Context) -> Result<Cocos<'c>>,
        role: Role,
        receives: bool,
        report: &mut Report,
    ) -> Result<ShaderMaterial> {
        let plain = Context { role, phases: Vec::new(), ..self.context.clone() };
        let mut full = if role == Role::Overlay { plain.clone() } else { Context { role, ..self.context.clone() } };
        full.macros.extend(receives.then(|| ("CC_RECEIVE_SHADOW".into(), "1".into())));
        let attempt = |context: &Context| {
            let mut own = Report { strict: report.strict, ..Report::default() };
            Ok::<_, Diagnostic>((open(context.clone())?.material(self.request, &mut own)?, own))
        };
        let (material, own) = attempt(&full).or_else(|error| {
            let (material, mut own) = attempt(&plain)?;
            own.warn(error.help("it is drawn without shadows and extra lights"));
            Ok::<_, Diagnostic>((material, own))
        })?;
        own.warnings.into_iter().for_each(|warning| report.warn(warning));
        Ok(material)
    }

    fn of_file(
        &self,
        file: &Arc<MaterialFile>,
        role: Role,
        receives: bool,
        report: &mut Report,
    ) -> Result<ShaderMaterial> {
        let open = |context| Cocos::of_material(&self.effects, Arc::clone(file), context, None, self.request);
        self.compile(open, role, receives, report)
    }

    /// One of Slicelight's own effects, with `defines`.
    fn stand_in(&self, name: &str, defines: serde_json::Value) -> Result<ShaderMaterial> {
        let file = stand_ins::material(name, stock::material(name, defines, json!({})));
        self.of_file(&file.into(), Role::Overlay, false, &mut Report::default())
    }

    /// The material of each renderer among `surfaces`. One that fails is magenta, as in the engine.
    fn of_scene(&self, surfaces: &[Surface], report: &mut Report) -> Result<HashMap<Key, ShaderMaterial>> {
        let mut keys = std::collections::HashSet::new();
        let renderers: Vec<&Renderer> =
            surfaces.iter().filter_map(Surface::native_as).filter(|it| keys.insert(key(it))).collect();
        let compile = |renderer: &&Renderer| {
            let (mut own, (_, receives, is_sprite)) =
                (Report { strict: report.strict, ..Report::default() }, key(renderer));
            let role = if is_sprite { Role::Overlay } else { Role::Mesh };
            let material = self.of_file(&renderer.material, role, receives, &mut own).or_else(|error| {
                own.missing(error)?;
                self.of_file(&stand_ins::material("missing", stock::missing_material()).into(), role, false, &mut own)
            });
            (material.map(|material| (key(renderer), material)), own)
        };
        let compiled: Vec<_> = with_deep_stack(|| renderers.par_iter().map(compile).collect());
        let merge = |(material, own): (_, Report)| {
            own.warnings.into_iter().for_each(|warning| report.warn(warning));
            material
        };
        compiled.into_iter().map(merge).collect()
    }

    fn sky(&self, world: &World, cube: &Cube, report: &mut Report) -> Result<Material> {
        let own = world.sky_material.as_ref().map(|file| {
            let mut json = file.json.clone();
            let passes = json["_defines"].as_array_mut().into_iter().flatten().filter_map(|it| it.as_object_mut());
            passes.for_each(|defines| _ = defines.insert("USE_RGBE_CUBEMAP".into(), cube.is_rgbe.into()));
            let file = MaterialFile {
                name: file.name.clone(),
                text: file.text.clone(),
                ..MaterialFile::from_json(&file.path, json, Arc::clone(&file.project))
            };
            self.of_file(&file.into(), Role::Overlay, false, report)
        });
        let shader = match own.transpose().or_else(|error| report.missing(error).map(|()| None))? {
            Some(shader) => shader,
            None => self.stand_in("skybox", json!({"USE_RGBE_CUBEMAP": cube.is_rgbe}))?,
        };
        let mut material =
            shader.for_surface("", &Surface::default(), &[("environmentMap".into(), cube.texture.clone())].into());
        material.params.retain(|_| world.sky_material.is_some());
        material.passes.iter_mut().for_each(|pass| pass.phase = Some(SKY));
        Ok(material)
    }
}

/// The switches among `settings` that `request` sets.
fn switched(settings: &Settings, request: &CompileRequest) -> Values {
    let switches = settings.params(true).into_iter().filter(|param| param.is_switch);
    switches.filter_map(|param| Some((param.name.clone(), param.parse(request.value(&param.name)?).ok()?))).collect()
}

impl EngineMaterials {
    pub fn new(files: MaterialFiles, staging: Staging, report: &mut Report) -> Result<Self> {
        let MaterialFiles { library, inputs, request } = files;
        let (new_scene, setting) = (World::default(), staging.model.and_then(|model| model.setting.as_ref()));
        let scene = setting.and_then(|setting| setting.downcast_ref::<World>());
        let world = scene.unwrap_or(&new_scene);
        let (settings, visit) = (Arc::new(Settings::new(world)), staging.environment.map(Visit::new));
        let switches = if visit.is_some() { Values::new() } else { switched(&settings, request) };
        let state = settings.with(&switches);
        let path = inputs.first().filter(|_| scene.is_none()).map_or(&world.path, |input| &input.path);
        let own = scene.map(|scene| Ok(Arc::clone(&scene.project)));
        let project = &own.unwrap_or_else(|| Project::around(library.files, path, request).map(Arc::new))?;
        let skybox = Skybox { state, files: library.files, project, path };

        let (mut context, mut textures, mut sky) = (Context::default(), BTreeMap::new(), None);
        let mut phases = vec![(ADDED, state.lights().next().is_some())];
        if let Some(visit) = &visit {
            (context.feed, context.macros) = (visit.feed(), visit.macros());
            phases.push((CASTER, visit.has_sun()));
        } else {
            (context.feed, context.macros) = (Feed::Engine, state.macros());
            phases.extend([(CASTER, state.has_shadow_maps()), (PLANAR, state.has_planar_shadows())]);
            sky = skybox.light(&mut context.macros, &mut textures, report)?;
        }
        context.phases = phases.into_iter().filter(|(_, is_on)| *is_on).map(|(phase, _)| phase).collect();

        let compiler = Compiler { effects: Effects::new(library), request, context };
        let given = inputs.first().map(|input| {
            compiler.compile(
                |context| Cocos::of_input(&compiler.effects, input, context, request),
                Role::Any,
                true,
                report,
            )
        });
        let given = given.transpose()?;
        let of_scene = if given.is_some() { HashMap::new() } else { compiler.of_scene(staging.surfaces(), report)? };
        let reads =
            |name: &str| given.iter().chain(of_scene.values()).flat_map(|it| &it.slots).any(|slot| slot.name == name);

        let shows_sky = visit.is_none() && state.global("skybox").flag("enabled");
        if let Some(environment) = staging.environment {
            let cubes = [ENVIRONMENT, DIFFUSE_MAP].into_iter().filter(|name| reads(name));
            textures.extend(cubes.filter_map(|name| Some((name.into(), Visit::cube(environment, name)?))));
        } else if sky.is_none() {
            // The quad has no sky.
            let is_flat = given.as_ref().is_some_and(|it| it.flat) && staging.model.is_none();
            if reads(ENVIRONMENT) || shows_sky && !is_flat {
                sky = skybox.cube("_envmap", report)?;
                textures.extend(sky.as_ref().map(|sky| (ENVIRONMENT.into(), sky.texture.clone())));
            } else {
                sky = is_flat.then(plain_sky);
            }
        }
        let has_maps = compiler.context.phases.contains(&CASTER);
        let has_sun_map = visit.is_some() || state.sun().is_some_and(|sun| sun.flag("shadow_enabled"));
        let maps = has_sun_map.then_some(SUN_MAP).into_iter().chain([SPOT_MAP]);
        for name in maps.filter(|name| has_maps && reads(name)) {
            let (nearest, source) = (wgpu_types::FilterMode::Nearest, TextureSource::Target(name));
            textures.insert(
                name.into(),
                Texture { source, sampler: Sampler { magnify: nearest, minify: nearest, ..Sampler::FLAT } },
            );
        }
        let sky =
            sky.unwrap_or(Cube { texture: stock_texture("default"), is_rgbe: false, is_convolved: false, levels: 1 });
        let planar_shadow = compiler.context.phases.contains(&PLANAR).then(|| compiler.stand_in(PLANAR, json!({})));
        Ok(Self {
            sky: shows_sky.then(|| compiler.sky(world, &sky, report)).transpose()?,
            planar_shadow: planar_shadow.transpose()?.and_then(|mut it| it.passes.pop()),
            surroundings: Arc::new(Surroundings {
                is_hdr: state.is_hdr(),
                settings: Arc::clone(&settings),
                sky_levels: sky.levels,
            }),
            is_material: inputs.first().is_some_and(|input| is_material(input)),
            is_scene: scene.is_some(),
            given,
            of_scene,
            textures,
            visit,
        })
    }

    /// Gives a material the engine's textures, but for those that the user has `bound`.
    fn add_textures(&self, material: &mut Material, bound: &BTreeMap<String, Texture>) {
        for (name, texture) in material.textures.iter_mut().filter(|(name, _)| !bound.contains_key(*name)) {
            *texture = self.textures.get(name).unwrap_or(texture).clone();
        }
    }
}

/// Makes a pass fit to draw into a shadow map, which is upside down and cannot be read meanwhile.
fn for_shadow_map(pass: &mut Pass) {
    pass.state.front_face = if pass.state.front_face == FrontFace::Ccw { FrontFace::Cw } else { FrontFace::Ccw };
    for index in 0..pass.program.bindings.len() {
        if matches!(&pass.program.bindings[index].resource, Resource::Texture { name, .. } if [SUN_MAP, SPOT_MAP].contains(&&**name))
            && let Resource::Texture { name, .. } = &mut Arc::make_mut(&mut pass.program).bindings[index].resource
        {
            *name = UNSHADOWED.into();
        }
    }
}

impl MaterialOverride for EngineMaterials {
    fn material(&self, name: &str, surface: &Surface, bound: &BTreeMap<String, Texture>) -> Result<Material> {
        let renderer = surface.native_as::<Renderer>();
        let Some(shader) = self.given.as_ref().or_else(|| self.of_scene.get(&key(renderer?))) else {
            return surface.material(false);
        };
        let mut material = shader.for_surface(name, surface, bound);
        self.add_textures(&mut material, bound);
        material.values.extend(queues::marks(renderer));
        for pass in &mut material.passes {
            if pass.phase == Some(Phase::Named(CASTER)) {
                for_shadow_map(pass);
                material.textures.insert(UNSHADOWED.into(), stock_texture("white"));
            } else if renderer.is_some_and(|it| it.is_sprite) && !matches!(pass.phase, Some(Phase::Named(_))) {
                pass.phase = Some(SPRITE);
            }
        }
        let phase = Some(Phase::Named(PLANAR));
        if material.passes.iter().all(|pass| pass.phase != phase) {
            material.passes.extend(self.planar_shadow.clone().map(|pass| Pass { phase, ..pass }));
        }
        Ok(material)
    }

    fn texture_names(&self) -> Vec<String> {
        if let Some(given) = &self.given {
            return given.texture_names();
        }
        let names: std::collections::BTreeSet<_> = self.of_scene.values().flat_map(|it| it.texture_names()).collect();
        names.into_iter().collect()
    }

    fn shader(&self) -> Option<&ShaderMaterial> {
        self.given.as_ref()
    }

    fn environment(&self) -> Option<Arc<dyn EnvironmentSource>> {
        self.visit.is_none().then(|| Arc::clone(&self.surroundings) as _)
    }

    fn add_to(&self, graph: &mut SceneGraph) -> Result<()> {
        if let Some(mut sky) = self.sky.clone().filter(|_| !graph.is_flat) {
            self.add_textures(&mut sky, &BTreeMap::new());
            let instance = Instance::new(stand_ins::sky_box(), graph.add_material(sky), None);
            graph.instances.push(Instance { bounds: None, ..instance });
        }
        let (drawables, mut visit) = (Drawable::all(graph, self.visit.is_none()), self.visit.clone());
        visit.iter_mut().try_for_each(|visit| visit.add_to(graph, &self.textures))?;
        let lengths = drawables.iter().map(|it| graph.instances[it.instance].mesh.positions.len());
        let black = self.is_scene.then(|| vec![[0.0, 0.0, 0.0, 1.0]; lengths.max().unwrap_or(0)].into());
        graph.effects.push(Arc::new(Pipeline {
            settings: Arc::clone(&self.surroundings.settings),
            drawables,
            sky_levels: self.surroundings.sky_levels,
            visit,
            black,
            is_sprite: self.given.iter().flat_map(|it| &it.programs).any(draws_sprite),
        }));
        Ok(())
    }

    fn casts_shadow(&self) -> bool {
        self.visit.is_some()
    }

    fn brings_textures(&self) -> bool {
        self.is_material
    }
}
