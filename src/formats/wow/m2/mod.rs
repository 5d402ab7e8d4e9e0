//! An M2 model as one of its sequences plays it.

mod batches;
pub mod displays;
mod particles;
mod replaceable;
mod ribbons;
mod rig;
mod sequences;
mod sprites;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::displays::Display;
use self::particles::Particles;
use self::replaceable::Replaceable;
use self::ribbons::Ribbon;
use self::rig::Rig;
use super::file::m2::{Animation, BODY, Batch, M2, Material, ParticleEmitter, Skin};
use super::textures::Textures;
use super::wfx::{Blend, Light, WowMaterial};
use super::{UPRIGHT, stem, surface};
use crate::asset::placeholder::placeholder;
use crate::asset::undrawn::Undrawn;
use crate::asset::{Model, ModelPart, Playback};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::options::ModelRequest;
use crate::scene::animation::{Emitter, Motion};

/// Flags of a material.
const UNLIT: u16 = 0x1;
const UNFOGGED: u16 = 0x2;
const TWO_SIDED: u16 = 0x4;
const NO_DEPTH_TEST: u16 = 0x8;
const NO_DEPTH_WRITE: u16 = 0x10;

/// By M2's numbers, which are not the engine's.
const BLENDS: [Blend; 7] =
    [Blend::Opaque, Blend::AlphaKey, Blend::Alpha, Blend::NoAlphaAdd, Blend::Add, Blend::Mod, Blend::Mod2x];

/// The most particles and ribbon edges that one model has at a time. Its emitters share them equally.
const MAX_SPRITES: usize = 1 << 16;

/// The most detailed of the model's skins, and the file that holds it.
pub fn skin(files: &Files, model: &M2) -> Result<(PathBuf, Skin)> {
    let path = model.path();
    if let Some(own) = model.own_skin()? {
        return Ok((path.into(), own));
    }
    let name = |level: usize| format!("{}{level:02}.skin", stem(path));
    let numbered = model.skin_ids.iter().map(|id| format!("{id}.skin"));
    let mut names =
        [name(0)].into_iter().chain(numbered.clone().take(1)).chain((1..4).map(name)).chain(numbered.take(4));
    let found = names.find_map(|name| files.find(files::folder_of(path), &name).ok()).ok_or_else(|| {
        let name = model.skin_ids.first().map_or(name(0), |id| format!("{} or {id}.skin", name(0)));
        Diagnostic::error(format!("the model's triangles are in {name}, which is not beside it")).in_file(path)
    })?;
    Ok((found.clone(), model.skin(&found, &files.read(&found)?)?))
}

pub fn load(files: &Files, path: &Path, bytes: &[u8], request: &ModelRequest, report: &mut Report) -> Result<Model> {
    let (mut textures, mut undrawn) = (Textures::new(files, path, &request.roots), Undrawn::default());
    let mut loader =
        Loader { files, request, is_doodad: false, textures: &mut textures, undrawn: &mut undrawn, report };
    let (model, _) = loader.load(&M2::read(path, bytes)?)?;
    undrawn.report(path, &model, report)?;
    Ok(model)
}

/// Loads one model, or each of a building's doodads.
pub(super) struct Loader<'a, 'f> {
    pub files: &'f Files,
    pub request: &'a ModelRequest,
    /// A doodad plays its default sequence, and has no display.
    pub is_doodad: bool,
    pub textures: &'a mut Textures<'f>,
    pub undrawn: &'a mut Undrawn,
    pub report: &'a mut Report,
}

/// What the parts of one model are made from.
struct Source<'a> {
    file: &'a M2<'a>,
    animation: Animation,
    rig: Rig,
    replaceable: Replaceable<'a>,
    /// Its display's.
    opacity: f32,
    is_at_rest: bool,
}

impl Loader<'_, '_> {
    /// The model, and the most particles and ribbon edges that it has at a time.
    pub fn load(&mut self, file: &M2) -> Result<(Model, usize)> {
        let (files, path, (_, mut skin)) = (self.files, file.path(), skin(self.files, file)?);
        self.textures.model = path.into();
        let mut skeleton = sequences::listed(files, file, self.request, self.is_doodad, self.report);
        let chosen = Playback::choose(&skeleton, self.request.animation.as_deref());
        let sequence = chosen.unwrap_or(skeleton.default_clip);
        let mut animation = sequences::read(files, file, sequence, &skeleton.clips[sequence].name, self.report)?;
        if let Some(damage) = animation.damage.take() {
            self.report.tolerate(damage, "what cannot be read of its animation is left out")?;
        }
        rig::add_bones(&mut skeleton, sequence, &animation);

        let is_character = file.textures.iter().any(|texture| texture.kind == BODY);
        let displays = match self.is_doodad {
            true => Vec::new(),
            false => displays::find(files, file, &skin, self.request, self.report),
        };
        let display = displays::choose(files, path, &displays, self.request.variant.as_deref());
        if !self.is_doodad && (is_character || display.is_some_and(|display| display.is_dressed)) {
            let message =
                "dressed characters are not supported: it is drawn with no face, hair or equipment of its own";
            self.report.warn(Diagnostic::error(message).in_file(path));
        }
        skin.batches.retain(|batch| is_worn(batch, is_character, display));
        let drawn = skin.batches.iter().flat_map(|batch| &batch.layers).map(|layer| layer.texture);
        let drawn = drawn.chain(animation.particles.iter().map(|emitter| emitter.texture));
        let drawn = drawn.chain(animation.ribbons.iter().map(|ribbon| ribbon.texture));
        let source = Source {
            replaceable: Replaceable::find(files, path, drawn.map(|index| &file.textures[index]), display),
            rig: Rig::new(skeleton, sequence),
            opacity: display.map_or(1.0, |display| display.opacity),
            is_at_rest: chosen.is_none(),
            file,
            animation,
        };
        let mut model = Model { variants: displays::variants(&displays), ..Model::default() };
        self.add_batches(&mut model, &source, &skin)?;
        let sprites = self.add_emitters(&mut model, &source)?;
        if model.parts.is_empty() && !self.is_doodad {
            let message =
                "the model shows nothing in this sequence, as is usual for one that only blocks or makes a sound";
            self.report.warn(Diagnostic::error(message).in_file(path));
            model.surfaces.push(Default::default());
            model.parts.push(moving_part(sprites::empty().into(), 0, source.rig.motion(None)));
        }
        self.undrawn.add_present([
            ("lights", file.lights > 0),
            ("later clients' texture combiners", skin.batches.iter().any(|batch| batch.has_later_shader)),
            ("the bones in a .skel file", file.has_skeleton_file),
            ("particles that are models", source.animation.particles.iter().any(|emitter| emitter.has_models)),
        ]);
        Ok((model, sprites))
    }

    /// Returns the most sprites that they have at a time.
    fn add_emitters(&mut self, model: &mut Model, source: &Source) -> Result<usize> {
        let Animation { particles, ribbons, .. } = &source.animation;
        let (share, mut sprites) = (MAX_SPRITES / (particles.len() + ribbons.len()).max(1), 0);
        let particles = particles.iter().enumerate().filter(|(_, record)| !record.has_models).map(|(index, record)| {
            let when = |is_set: bool, flag: u16| if is_set { flag } else { 0 };
            let flags = when(record.has(ParticleEmitter::UNLIT), UNLIT)
                | when(record.has(ParticleEmitter::UNFOGGED), UNFOGGED)
                | when(record.blend > 1, NO_DEPTH_WRITE);
            let emitter = Particles::new(record, source.rig.anchor(record.bone, record.position), index, share);
            let material = Material { flags, blend: record.blend };
            (
                format!("particles {index}"),
                record.texture,
                material,
                emitter.most,
                Arc::new(emitter) as Arc<dyn Emitter>,
            )
        });
        let ribbons = ribbons.iter().enumerate().map(|(index, record)| {
            let emitter = Ribbon::new(record, source.rig.anchor(record.bone, record.position), share);
            (format!("ribbon {index}"), record.texture, record.material, emitter.most, Arc::new(emitter) as _)
        });
        for (name, texture, material, most, emitter) in particles.chain(ribbons).filter(|it| it.3 > 0) {
            let mut game = self.material(source, &name, material);
            game.effect = Some(WowMaterial::particle(game.draws[0].1 != Light::None));
            self.add_surface(model, source, name, (game, true), &[texture])?;
            let motion = Motion { emitter: Some(emitter), ..source.rig.motion(None) };
            model.parts.push(moving_part(sprites::empty().into(), model.surfaces.len() - 1, motion));
            sprites += most;
        }
        Ok(sprites)
    }

    /// The states of the part called `name`. It has no effect or texture yet.
    fn material(&mut self, source: &Source, name: &str, material: Material) -> WowMaterial {
        let has = |flag: u16| material.flags & flag != 0;
        let blend = BLENDS.get(usize::from(material.blend)).copied().unwrap_or_else(|| {
            let message = format!("{name} has the unknown blend mode {}, and is drawn as Alpha", material.blend);
            self.report.warn(Diagnostic::error(message).in_file(source.file.path()));
            Blend::Alpha
        });
        let light = if has(UNLIT) || matches!(blend, Blend::Mod | Blend::Mod2x) { Light::None } else { Light::Sun };
        WowMaterial {
            threshold: (blend == Blend::NoAlphaAdd).then_some(1.0),
            fogged: !has(UNFOGGED),
            depth_test: !has(NO_DEPTH_TEST),
            depth_write: !has(NO_DEPTH_WRITE),
            is_furnishing: self.is_doodad,
            ..WowMaterial::new(blend, light)
        }
    }

    /// Gives `game` at most two of the model's `textures`.
    fn add_surface(
        &mut self,
        model: &mut Model,
        Source { file, replaceable, .. }: &Source,
        name: String,
        (mut game, is_two_sided): (WowMaterial, bool),
        textures: &[usize],
    ) -> Result<()> {
        let (mut takes_image, mut layers) = ([false; 2], Vec::new());
        for (&index, takes_image) in textures.iter().zip(&mut takes_image) {
            let texture = &file.textures[index];
            *takes_image = replaceable.takes_image(texture);
            let clamped = [1, 2].map(|repeats| texture.flags & repeats == 0);
            layers.push(match replaceable.name(texture) {
                Some(name) => self.textures.texture(name, clamped, self.report)?,
                None => {
                    game.missing_skin = Some(replaceable.missing(index, texture));
                    placeholder()
                }
            });
        }
        let mut layers = layers.into_iter();
        let first = layers.next();
        (game.second_texture, game.keeps_texture, game.replaces_second) =
            (layers.next(), !takes_image[0], takes_image[1]);
        let name = if self.is_doodad { format!("{}, {name}", stem(file.path())) } else { name };
        model.surfaces.push(surface(name, game, first, is_two_sided));
        Ok(())
    }
}

fn moving_part(mesh: Arc<crate::scene::Mesh>, surface: usize, motion: Motion) -> ModelPart {
    ModelPart { motion: Some(motion.into()), ..ModelPart::new(mesh, surface, UPRIGHT) }
}

/// A character holds every hair style and sleeve, and wears the first of each. Its first ears are none.
fn is_worn(batch: &Batch, is_character: bool, display: Option<&Display>) -> bool {
    const EARS: u16 = 702;
    match batch.section.geoset {
        geoset if is_character => geoset == 0 || geoset == EARS || geoset % 100 == 1,
        geoset => display.is_none_or(|display| display.shows(geoset)),
    }
}
