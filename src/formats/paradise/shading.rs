//! A technique, or a material with what is known of its technique.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::file::{Constant, Material, Platform, Sampler, Shader, Technique, Type, short_name};
use super::{Key, Owned, Resources};
use crate::diag::{Diagnostic, Place, Result};

/// What the game's shaders call their first channels.
const CHANNELS: [&str; 3] = ["DiffuseTextureSampler", "SpecularTextureSampler", "NormalTextureSampler"];
/// The channels that the game fills itself.
pub const REFLECTION: i16 = 13;
pub const CRACKS: i16 = 14;
pub const SHADOW: i16 = 15;
const ENGINE_CHANNELS: [(i16, &str); 3] = [
    (REFLECTION, "ReflectionTextureSampler"),
    (CRACKS, "GlassFractureSampler"),
    (SHADOW, "shadowMapSamplerHighDetail"),
];

pub struct Shading<'r> {
    pub key: Key,
    pub label: String,
    /// What `--technique` calls it.
    pub name: String,
    /// The name of its technique, which chooses the stand-in; empty if that is not known.
    pub technique: String,
    pub place: Place,
    /// The constants that its own resource holds.
    pub own_constants: &'r [Constant],
    /// The constants that its technique declares, if that is loaded. Otherwise only the material's constants and
    /// samplers are known.
    pub declared: Option<&'r [Constant]>,
    pub samplers: Vec<Sampler>,
    /// The channels that a material fills, each with its TextureState if that is loaded.
    pub states: Vec<(i16, Option<Key>)>,
}

impl Shading<'_> {
    /// The technique's, and then a material's, which override them.
    pub fn constants(&self) -> impl DoubleEndedIterator<Item = &Constant> {
        self.declared.unwrap_or_default().iter().chain(self.own_constants)
    }

    pub fn has_constant(&self, name: &str) -> bool {
        self.constants().any(|constant| constant.name == name)
    }

    pub fn value(&self, name: &str) -> Option<Vec<f32>> {
        let mut named = self.constants().rev().filter(|constant| constant.name == name);
        named.find_map(|constant| Some(constant.value.as_ref()?.finite()))
    }
}

pub fn is_depth_only(technique: &str) -> bool {
    technique.to_lowercase().split('_').any(|part| part.starts_with("zonly"))
}

/// The default technique, which the game uses for an object at rest.
fn plainest<'r, T>(techniques: impl Iterator<Item = (T, &'r Technique)>) -> Option<(T, &'r Technique)> {
    techniques.min_by_key(|(_, technique)| (is_depth_only(&technique.name), !technique.name.ends_with("Default")))
}

fn techniques_of(shader: &Owned<Shader>) -> impl Iterator<Item = (&Owned<Shader>, &Technique)> {
    shader.content.techniques.iter().map(move |one| (shader, one))
}

/// What `--technique` calls a technique.
fn name_of<'r>(shader: &'r Owned<Shader>, technique: &'r Technique) -> &'r String {
    if technique.name == shader.content.name { &shader.label } else { &technique.name }
}

/// The place of the resource `key` in a list that is in the files' order.
fn position<T>(all: &[Owned<T>], key: Key) -> Option<usize> {
    all.binary_search_by_key(&(key.file, key.entry), |owned| (owned.key.file, owned.key.entry)).ok()
}

impl Resources<'_> {
    fn place(&self, key: Key) -> Place {
        Place::byte(self.path(key), self.get(key).1.blocks[0].start)
    }

    fn techniques(&self) -> impl Iterator<Item = (&Owned<Shader>, &Technique)> {
        self.shaders.iter().flat_map(techniques_of)
    }

    pub fn technique_shading<'r>(&self, shader: &'r Owned<Shader>, technique: &Technique) -> Shading<'r> {
        Shading {
            key: shader.key,
            label: shader.label.clone(),
            name: name_of(shader, technique).clone(),
            technique: technique.name.clone(),
            place: self.place(shader.key),
            own_constants: &shader.content.constants,
            declared: Some(&shader.content.constants),
            samplers: technique.samplers.clone(),
            states: Vec::new(),
        }
    }

    /// The ids of a material's Shader, or of the ShaderTechniques behind its MaterialTechniques.
    fn shader_ids(&self, material: &Owned<Material>) -> Vec<u64> {
        let id = |&offset: &usize| match self.archives[material.key.file].platform {
            Platform::Pc => self.id_at(material.key, offset),
            _ => self.id_at(self.imported(material.key, offset, Type::MATERIAL_TECHNIQUE)?, 0),
        };
        material.content.shaders.iter().filter_map(id).collect()
    }

    pub fn material_shading(&self, key: Key) -> Option<Shading<'_>> {
        let material = &self.materials[position(&self.materials, key)?];
        let ids = self.shader_ids(material);
        let places: BTreeSet<_> =
            ids.iter().filter_map(|&id| position(&self.shaders, self.resolve(key.file, id)?)).collect();
        let shaders = places.into_iter().map(|place| &self.shaders[place]);
        let found = plainest(shaders.flat_map(techniques_of));
        let names = ids.iter().filter_map(|&id| self.debug_name(id)).map(short_name);
        let named = names.min_by_key(|name| is_depth_only(name));
        let filled = &material.content.samplers;
        let mut samplers = found.map_or(Vec::new(), |(_, technique)| technique.samplers.clone());
        let engine = ENGINE_CHANNELS.iter().map(|(channel, _)| *channel).filter(|_| found.is_none());
        for channel in filled.iter().map(|sampler| sampler.channel).chain(engine) {
            let usual = (0..).zip(CHANNELS).chain(ENGINE_CHANNELS).find(|(usual, _)| *usual == channel);
            let name = usual.map_or_else(|| format!("channel{channel}"), |(_, name)| name.into());
            if samplers.iter().all(|sampler| sampler.channel != channel && sampler.name != name) {
                samplers.push(Sampler { name, channel });
            }
        }
        let states = filled.iter().filter(|sampler| self.id_at(key, sampler.state).is_some());
        Some(Shading {
            key,
            label: material.label.clone(),
            name: material.label.clone(),
            technique: found.map(|(_, technique)| technique.name.clone()).or(named).unwrap_or_default(),
            place: self.place(key),
            own_constants: &material.content.constants,
            declared: found.map(|(shader, _)| &shader.content.constants[..]),
            samplers,
            states: states.map(|one| (one.channel, self.imported(key, one.state, Type::TEXTURE_STATE))).collect(),
        })
    }

    /// Every technique, and then every material.
    pub fn shadings(&self) -> impl Iterator<Item = Shading<'_>> {
        let materials = self.materials.iter().filter_map(|material| self.material_shading(material.key));
        self.techniques().map(|(shader, technique)| self.technique_shading(shader, technique)).chain(materials)
    }

    /// The name of each of [`Self::shadings`].
    pub(super) fn shading_names(&self) -> impl Iterator<Item = &String> {
        let materials = self.materials.iter().map(|material| &material.label);
        self.techniques().map(|(shader, technique)| name_of(shader, technique)).chain(materials)
    }

    fn nth_shading(&self, number: usize) -> Option<Shading<'_>> {
        match self.techniques().nth(number) {
            Some((shader, technique)) => Some(self.technique_shading(shader, technique)),
            None => self.material_shading(self.materials.get(number - self.techniques().count())?.key),
        }
    }

    /// The names of the constants that the files hold values for.
    pub fn stored_constant_names(&self) -> Vec<String> {
        let stored = |shading: Shading| {
            Vec::from_iter(shading.constants().map(|it| it.name.clone()).filter(|name| shading.value(name).is_some()))
        };
        BTreeSet::from_iter(self.shadings().flat_map(stored)).into_iter().collect()
    }

    /// The technique or material that `--technique` names, or numbers from 0. `_Default` may be left out.
    pub fn find_shading(&self, name: &str) -> Result<Shading<'_>> {
        let whole = [name.to_owned(), format!("{name}_Default")];
        let by_name = whole.iter().find_map(|name| self.shading_names().position(|one| one.eq_ignore_ascii_case(name)));
        let by_shader = || plainest(self.techniques().filter(|(shader, _)| self.is_called(shader, name)));
        let by_material = || self.materials.iter().find(|material| self.is_called(material, name));
        by_name
            .and_then(|number| self.nth_shading(number))
            .or_else(|| by_shader().map(|(shader, technique)| self.technique_shading(shader, technique)))
            .or_else(|| self.material_shading(by_material()?.key))
            .or_else(|| self.nth_shading(name.parse().ok()?))
            .ok_or_else(|| Diagnostic::unknown("technique or material", name, self.shading_names()))
    }

    /// The default selection: a loose resource; else, unless there is a model with its own materials, the technique
    /// that one of `files` is named after, the first material, or the first technique.
    pub(super) fn default_shading(&self, has_model: bool, files: &[PathBuf]) -> Option<Shading<'_>> {
        let first = |wanted: &dyn Fn(Key) -> bool| {
            let material = self.materials.iter().find(|material| wanted(material.key));
            material.and_then(|material| self.material_shading(material.key)).or_else(|| {
                let (shader, technique) = plainest(self.techniques().filter(|(shader, _)| wanted(shader.key)))?;
                Some(self.technique_shading(shader, technique))
            })
        };
        let loose = first(&|key| self.archives[key.file].flags.is_none());
        let others = files.iter().filter(|path| self.archives.iter().all(|archive| archive.file.path != *path));
        let mut stems = others.map(|path| short_name(&path.to_string_lossy())).filter(|stem| stem.contains('_'));
        let bundled = || stems.find_map(|stem| self.find_shading(&stem).ok()).or_else(|| first(&|_| true));
        if has_model { loose } else { loose.or_else(bundled) }
    }
}
