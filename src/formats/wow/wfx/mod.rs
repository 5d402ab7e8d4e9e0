//! WFX effects as materials.
//!
//! An effect is drawn on one of its paths ([`Path`]), whose passes name their programs (`programs`). For each surface,
//! a pass's states are laid over what the surface's material says ([`WowMaterial`]), and become pipeline state and WGSL.

mod blend;
mod bls;
mod code;
pub mod file;
mod mapping;
mod pass;
mod path;
mod programs;
mod settings;
mod source;
mod stand_ins;
pub mod translate;
pub mod user_shader;
pub mod wow_material;

use crate::asset::InputFile;
use std::collections::BTreeMap;

pub use self::blend::Blend;
use self::file::WfxEffect;
use self::file::state::STAGES;
use self::pass::Drawing;
pub use self::path::Path;
pub use self::programs::Finder;
use self::settings::Settings;
pub use self::source::{WFX, WfxSource};
pub use self::stand_ins::Water;
use self::user_shader::UserShader;
pub use self::wow_material::{Light, WowMaterial};
use crate::asset::Surface;
use crate::asset::{MaterialOverride, NativeMaterial};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::options::CompileRequest;
use crate::params::{Param, Value};
use crate::scene::{Material, Phase, Sampler, Texture};

/// The textures of the stages.
pub const TEXTURES: [&str; STAGES] =
    ["texture0", "texture1", "texture2", "texture3", "texture4", "texture5", "texture6", "texture7"];

/// The effects of a scene, ready for its surfaces.
pub struct Wfx {
    /// Those in the user's files.
    effects: Vec<WfxEffect>,
    /// Those in the game's own files, which come before our stand-ins of the same names.
    stock: Vec<WfxEffect>,
    /// The one that every surface takes.
    chosen: Option<usize>,
    /// Those that are drawn.
    pub paths: Vec<Path>,
    settings: Settings,
    /// The parameters that choose the effect and the path.
    switches: Vec<(Param, Value)>,
}

/// The effects of all `inputs`. A later one replaces an earlier of the same name.
pub fn read(inputs: &[&InputFile], report: &mut Report) -> Result<Vec<WfxEffect>> {
    let files =
        inputs.iter().map(|input| file::parse(&input.path, input.text(), report)).collect::<Result<Vec<_>>>()?;
    Ok(WfxEffect::distinct(files.into_iter().flatten().collect(), report))
}

impl Wfx {
    /// Prepares the effects that `surfaces` take; with none, the one that a plain shape does.
    pub fn open(
        files: &Files,
        inputs: &[&InputFile],
        request: &CompileRequest,
        surfaces: &[Surface],
        report: &mut Report,
    ) -> Result<Self> {
        let effects = read(inputs, report)?;
        let chosen = request.options.effect.as_deref().map(|name| WfxEffect::find(&effects, name)).transpose()?;
        Self::new(&Finder::new(files, request), effects, chosen, request.options.fixed_function, surfaces, report)
    }

    /// One effect alone.
    pub fn of_effect(finder: &Finder, effect: &WfxEffect, fixed: bool, report: &mut Report) -> Result<Self> {
        Self::new(finder, vec![effect.clone()], Some(0), fixed, &[], report)
    }

    fn new(
        finder: &Finder,
        effects: Vec<WfxEffect>,
        chosen: Option<usize>,
        fixed: bool,
        surfaces: &[Surface],
        report: &mut Report,
    ) -> Result<Self> {
        let names: Vec<_> = effects.iter().map(|effect| &*effect.name.text).collect();
        let help =
            "The effect for every surface. By default, the one that a surface's material names, or else the first.";
        let (effect, unset) = settings::choice("effect", &names, help);
        let (mut path, _) =
            settings::choice("path", &["Shader", "FixedFunc"], "The block of the effect that is drawn.");
        path.options.pop();
        let number = |param: &Param| settings::given(finder.request, param).map(|value| value.component(0) as usize);
        let (given, is_fixed) = (number(&effect).or(chosen), number(&path).map_or(fixed, |path| path == 1));
        let mut switches = vec![(path, Value::Int(fixed.into()))];
        if !effects.is_empty() {
            switches.insert(0, (effect, chosen.map_or(unset, |index| Value::Int(index as u32))));
        }
        let chosen = given.filter(|&index| index < effects.len());
        let stock = finder.game_effects(surfaces, report)?;
        let mut wfx =
            Self { effects, stock, chosen, paths: Vec::new(), settings: Settings::new(finder.request), switches };

        for surface in surfaces.iter().chain(surfaces.is_empty().then_some(&Surface::default())) {
            if let Some(effect) = wfx.effect_for(surface).filter(|effect| wfx.path_of(effect).is_none()) {
                let path = Path::choose(finder, effect, is_fixed, &wfx.settings, report)?;
                wfx.paths.push(path);
            }
        }
        let passes = || wfx.paths.iter().flat_map(|path| &path.passes).map(|(pass, _)| pass);
        for pass in passes() {
            // The parser has already warned of the ineffective states in the file.
            let idle = file::state::idle(&wfx.settings.over(&pass.states)).collect::<Vec<_>>();
            for (key, reason) in idle.into_iter().filter(|(key, _)| wfx.settings.is_given(key)) {
                report.warn(Diagnostic::error(format!("material.{key}: {reason}")));
            }
        }
        let initial = if wfx.paths.len() == 1 { passes().next().map(|pass| pass.states.clone()) } else { None };
        wfx.settings.cover(initial.unwrap_or_default(), passes().map(|pass| &pass.states));
        if passes().any(|pass| pass.specular.is_some()) {
            wfx.settings.varied.extend(["mat_specular".into(), "mat_specular_exp".into()]);
        }
        Ok(wfx)
    }

    fn effect_for<'a>(&'a self, surface: &'a Surface) -> Option<&'a WfxEffect> {
        let (game, effects) = (surface.native_as::<WowMaterial>(), &self.effects);
        let stock = game.and_then(|game| game.effect.as_ref());
        let stock = stock.map(|ours| self.stock.iter().find(|own| own.is_called(&ours.name.text)).unwrap_or(ours));
        let name = stock.map(|stock| &stock.name.text).or(Some(&surface.name).filter(|name| *name != "default"));
        let named = || effects.iter().find(|effect| name.is_some_and(|name| effect.is_called(name)));
        // A file of the game's own effects, for buildings or for particles, leaves alone what it has none for.
        let has_family = |family| effects.iter().any(|it| it.name.text.to_ascii_lowercase().starts_with(family));
        let keeps_stock = |_: &&WfxEffect| {
            let is_in_building = game.is_some_and(|game| game.is_building || game.is_furnishing);
            effects.is_empty() || is_in_building && has_family("mapobj") || has_family("particle")
        };
        self.chosen.map(|index| &effects[index]).or_else(named).or(stock.filter(keeps_stock)).or(effects.first())
    }

    fn path_of(&self, effect: &WfxEffect) -> Option<&Path> {
        self.paths.iter().find(|path| path.effect.is_called(&effect.name.text))
    }

    /// `None` for a surface that keeps its own material, as those of another model do beside a building.
    fn path_for(&self, surface: &Surface) -> Option<&Path> {
        self.path_of(self.effect_for(surface)?).or(self.paths.first())
    }

    fn user_programs(path: &Path) -> impl Iterator<Item = &UserShader> {
        path.passes.iter().flat_map(|(_, (vertex, pixel))| [pixel.user_shader(), vertex.user_shader()]).flatten()
    }

    /// The material of the first effect on a plain surface, as if its first two stages had textures.
    pub fn sample(&self) -> Result<Material> {
        let points = self.paths.iter().flat_map(|path| &path.passes).flat_map(|(pass, _)| pass.states.keys());
        let surface = Surface { points: points.into_iter().any(|key| key.starts_with("point")), ..Surface::default() };
        let named = |stage: &usize| *stage < 2 || self.settings.names_stage(*stage);
        let bound = (0..STAGES).filter(named).map(|stage| (TEXTURES[stage].into(), Texture::solid([255; 4])));
        self.material("material", &surface, &bound.collect())
    }
}

impl MaterialOverride for Wfx {
    /// A user's vertex program cannot expand points to quads.
    fn sizes_points(&self, surface: &Surface) -> bool {
        self.path_for(surface)
            .is_some_and(|path| path.passes.iter().all(|(_, (vertex, _))| vertex.user_shader().is_none()))
    }

    /// The stages' textures, then those that users' programs name.
    fn texture_names(&self) -> Vec<String> {
        let mut names = Vec::from(TEXTURES.map(str::to_owned));
        for slot in self.paths.iter().flat_map(Self::user_programs).flat_map(|user| &user.material.slots) {
            names.extend(Some(slot.name.clone()).filter(|name| !names.contains(name)));
        }
        names
    }

    /// Blend, cull, depth and lighting states that the effect does not set come from `surface`, as from a material in
    /// the game.
    fn material(&self, name: &str, surface: &Surface, bound: &BTreeMap<String, Texture>) -> Result<Material> {
        let Some(path) = self.path_for(surface) else { return surface.material(false) };
        let game = &surface.native_as::<WowMaterial>().cloned().unwrap_or_else(|| WowMaterial::like(surface));
        // An effect's normals are scaled by the model's own transform, but not by the stage's.
        let mut material =
            Material { name: name.into(), ..Material::default() }.with_value("stage_scale", surface.illumination.scale);
        material.textures.insert(TEXTURES[0].into(), surface.base_texture());
        material.textures.extend(game.second_texture.clone().map(|texture| (TEXTURES[1].into(), texture)));
        material.textures.extend(bound.clone());
        if let Some(image) = bound.get(TEXTURES[0]) {
            material.textures.insert(TEXTURES[0].into(), wrapped(surface, image));
        }
        let mut roaming = Vec::new();
        for (pass, programs) in &path.passes {
            // A pass that sets its own blend type cannot also cross-fade two lighting modes.
            let is_typed =
                self.settings.over(&pass.states).contains_key("pass_type") || self.settings.is_given("blend");
            for &draw in game.draws.iter().take(if is_typed { 1 } else { 2 }) {
                let (settings, textures) = (&self.settings, &material.textures);
                let drawing = Drawing { path, pass, programs, settings, surface, game, draw, textures };
                let lowered = drawing.lower()?;
                material.mappings.push(drawing.mapping(&lowered, material.passes.len()));
                roaming.extend(drawing.roaming_stages(&lowered));
                material.passes.push(lowered.pass);
            }
        }
        if surface.fills_frame {
            for stage in roaming {
                material.textures.entry(TEXTURES[stage].into()).and_modify(|texture| texture.sampler = Sampler::REPEAT);
            }
        }
        // A channel that the write mask excludes keeps the background, which must be drawn first.
        if material.passes.iter().any(|pass| !pass.state.color_writes.contains(wgpu_types::ColorWrites::COLOR)) {
            material.passes[0].phase = Some(Phase::Transparent);
        }
        let switched =
            |material: Material, (param, value): &(Param, Value)| material.with_param(param.clone(), value.clone());
        let material = self.settings.describe(self.switches.iter().fold(material, switched));
        Ok(Self::user_programs(path).fold(material, |material, user| user.add_to(material, surface)))
    }
}

/// The game's material says how its first texture wraps, whichever image that is.
fn wrapped(surface: &Surface, image: &Texture) -> Texture {
    let original = surface.native_as::<WowMaterial>().and(surface.texture.as_ref());
    Texture { sampler: original.unwrap_or(image).sampler, ..image.clone() }
}

impl NativeMaterial for WowMaterial {
    /// Draws it with our stand-in for its effect, with no parameters.
    fn material(&self, surface: &Surface, bound: &BTreeMap<String, Texture>) -> Result<Material> {
        let (files, request, surfaces) = (Files::default(), CompileRequest::default(), std::slice::from_ref(surface));
        let wfx = Wfx::open(&files, &[], &request, surfaces, &mut Report::default())?;
        Ok(Material { params: Vec::new(), ..wfx.material(&surface.name, surface, bound)? })
    }

    fn with_image(&self, surface: &Surface, image: &Texture) -> Option<Surface> {
        let mut surface = match (self.keeps_texture, self.replaces_second) {
            (true, false) => return None,
            (true, true) => surface.clone(),
            (false, _) => surface.with_texture(wrapped(surface, image)),
        };
        if self.replaces_second {
            let second =
                self.second_texture.as_ref().map(|old| Texture { source: image.source.clone(), ..old.clone() });
            surface.native = Some(std::sync::Arc::new(Self { second_texture: second, ..self.clone() }));
        }
        Some(surface)
    }

    fn missing_image(&self) -> Option<Diagnostic> {
        self.missing_skin.clone()
    }
}
