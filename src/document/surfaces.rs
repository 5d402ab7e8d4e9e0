//! The models' own materials under edit, and the debug views. Both are drawn from a copy of the graph.

use std::collections::{BTreeSet, HashMap};
use std::ops::Bound;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::Document;
use crate::asset::pbr::debug_material;
use crate::asset::{Alpha, MemoryBudget, SceneContents, Surface};
use crate::diag::{Diagnostic, Result};
use crate::files::Files;
use crate::options::{DebugView, Setup};
use crate::params::{Assignment, Param, Value, Values};
use crate::scene::{Material, RenderState, Sampler, SceneGraph, Texture, TextureSource};
use crate::stages::{Item, Outline, Owner, PlacedSurface};

/// What the names of their parameters and texture slots start with.
pub const SURFACE: &str = "surface.";
/// Further materials have parameters only where a value names them.
const MAX_LISTED: usize = 256;

/// The last copies, each with the values that differ in it, and its view.
pub type Copies = Arc<Mutex<Vec<((Values, Option<DebugView>), Arc<SceneGraph>)>>>;

/// What the names of a material's parameters and slots start with.
pub fn surface_prefix(material: &Item) -> String {
    let name = material.key.strip_prefix("material:").unwrap_or(&material.key);
    format!("{SURFACE}{}.", name.replace(|c: char| c.is_whitespace() || ".=".contains(c), "_"))
}

pub fn is_for_surface(name: &str) -> bool {
    name.get(..SURFACE.len()).is_some_and(|start| start.eq_ignore_ascii_case(SURFACE))
}

/// Those of each material that our own shading draws. `named` are the values that users have given.
pub fn params<'a>(outline: &Outline, named: impl Iterator<Item = &'a String>) -> (Vec<Param>, Values) {
    let named: BTreeSet<_> = named.filter_map(|name| Some(name[..=name.rfind('.')?].to_lowercase())).collect();
    let (mut listed, mut params, mut values) = (BTreeSet::new(), Vec::new(), Values::new());
    for (item, _, placed) in outline.surfaces.iter().filter(|(.., placed)| placed.has_own_shading) {
        let prefix = surface_prefix(&outline.items[*item]);
        if (listed.len() < MAX_LISTED || named.contains(&prefix.to_lowercase())) && listed.insert(prefix.clone()) {
            for (param, value) in placed.surface.params(&prefix) {
                values.insert(param.name.clone(), value);
                params.push(param);
            }
        }
    }
    (params, values)
}

/// Puts the images of `bindings` on their materials, and returns those that have one. `contents` must have no texture
/// of its own, which would cover them.
pub fn bind(
    files: &Files,
    bindings: Vec<Assignment>,
    contents: &SceneContents,
    (graph, outline): (&mut SceneGraph, &mut Outline),
    skips_unknown: bool,
) -> Result<Vec<Assignment>> {
    let (budget, plain, mut bound) = (MemoryBudget::for_images(), SceneContents::default(), Vec::new());
    for binding in bindings {
        let path = Path::new(&binding.text);
        let texture = Texture::image(budget.decode_any(path, &files.read(path)?)?, Sampler::REPEAT);
        let (mut known, mut is_bound) = (indexmap::IndexSet::new(), false);
        for (item, owner, placed) in &mut outline.surfaces {
            let prefix = surface_prefix(&outline.items[*item]);
            let slots = Vec::from_iter(placed.slots(graph).into_iter().map(|(slot, _)| slot.to_owned()));
            known.extend(slots.iter().map(|slot| format!("{prefix}{slot}")));
            let Some(slot) = slots.iter().find(|slot| format!("{prefix}{slot}").eq_ignore_ascii_case(&binding.name))
            else {
                continue;
            };
            let (PlacedSurface { surface, on_vehicle, .. }, material) =
                (&*placed, &mut graph.materials[placed.material]);
            is_bound = true;
            if surface.native.is_some() {
                material.textures.entry(slot.clone()).and_modify(|old| old.source = texture.source.clone());
                continue;
            }
            let surface = surface.with_map(slot, texture.clone());
            *material = if *owner == Owner::Track { &plain } else { contents }.material_for(&surface, *on_vehicle)?;
            placed.surface = surface;
        }
        if !is_bound && !skips_unknown {
            return Err(Diagnostic::unknown("texture slot", &binding.name, known).at(binding.place.clone()));
        }
        bound.extend(is_bound.then_some(binding));
    }
    Ok(bound)
}

/// What can be told of a material that came from no model.
fn likeness(material: &Material) -> Surface {
    let is_image = |texture: &&Texture| matches!(texture.source, TextureSource::Image(_));
    let texture = material.textures.get("base").or_else(|| material.textures.values().find(is_image));
    let color = material.values.get("color").map_or([1.0; 4], |color| color.vec3().extend(1.0).to_array());
    let has_holes = material.passes.iter().any(|pass| pass.program.info.discards || pass.state.blend.is_some());
    let power = material.values.get("power").map_or(0.0, |power| power.component(0));
    let alpha = if has_holes { Alpha::Mask(0.4) } else { Alpha::Opaque };
    Surface { color, texture: texture.cloned(), alpha, power, ..Surface::default() }
}

impl Document {
    /// Gives the material `item` its parameters, if it is past those that have them.
    pub(super) fn list_material(&mut self, item: usize) {
        let own = self.outline.surfaces.iter().find(|(of, _, placed)| *of == item && placed.has_own_shading);
        let prefix = surface_prefix(&self.outline.items[item]);
        for (param, value) in own.into_iter().flat_map(|(.., placed)| placed.surface.params(&prefix)) {
            if !self.values.contains_key(&param.name) {
                for values in [&mut self.values, &mut self.stored, &mut self.from_files] {
                    values.insert(param.name.clone(), value.clone());
                }
                self.params.push(param);
            }
        }
    }

    /// Whether its scenes are drawn from [its graph](Self::graph) itself, whatever the frame.
    pub fn draws_own_graph(&self) -> bool {
        let Setup { scene, capture, .. } = &self.setup;
        let mut named = scene.set.iter().map(|set| &set.name).chain(capture.sweep.iter().map(|sweep| &sweep.name));
        scene.view.is_none() && !named.any(|name| is_for_surface(name))
    }

    /// The graph that draws `values`.
    pub(super) fn graph_for(&self, values: &Values) -> Arc<SceneGraph> {
        let own = values.range::<str, _>((Bound::Included(SURFACE), Bound::Unbounded));
        let own = own.take_while(|(name, _)| name.starts_with(SURFACE));
        let differing = own.filter(|(name, value)| self.from_files.get(*name) != Some(value));
        let key =
            (differing.map(|(name, value)| (name.clone(), value.clone())).collect::<Values>(), self.setup.scene.view);
        if key.0.is_empty() && key.1.is_none() {
            return Arc::clone(&self.graph);
        }
        let mut copies = self.copies.lock().unwrap_or_else(PoisonError::into_inner);
        let known = copies.iter().position(|(known, _)| *known == key).map(|index| copies.remove(index).1);
        // Only built-in programs are compiled, which cannot fail.
        let graph = known.or_else(|| self.copy(&key.0, key.1).ok().map(Arc::new)).unwrap_or_else(|| self.graph.clone());
        // One for each side of a comparison.
        copies.truncate(1);
        copies.insert(0, (key, Arc::clone(&graph)));
        graph
    }

    fn copy(&self, values: &Values, view: Option<DebugView>) -> Result<SceneGraph> {
        let (mut graph, mut surfaces) = ((*self.graph).clone(), HashMap::new());
        for (item, _, placed) in &self.outline.surfaces {
            let prefix = surface_prefix(&self.outline.items[*item]);
            let given = |name: &str| -> Option<&Value> { values.get(&format!("{prefix}{name}")) };
            let is_edited = values.range(prefix.clone()..).next().is_some_and(|(name, _)| name.starts_with(&prefix));
            let surface = if is_edited { placed.surface.with_values(given) } else { placed.surface.clone() };
            if is_edited && placed.has_own_shading {
                graph.materials[placed.material] = surface.material(placed.on_vehicle)?;
            }
            surfaces.insert(placed.material, surface);
        }
        let Some(view) = view else { return Ok(graph) };
        let mut is_shown = vec![graph.is_flat; graph.materials.len()];
        for (index, instance) in graph.instances.iter().enumerate() {
            is_shown[instance.material] |= self.outline.material_of(index).is_some();
        }
        for (index, material) in graph.materials.iter_mut().enumerate() {
            let sides = material.passes.last().map_or(RenderState::OPAQUE, |pass| pass.state);
            *material = match is_shown[index] && material.is_surface() {
                true => debug_material(&surfaces.remove(&index).unwrap_or_else(|| likeness(material)), view, sides)?,
                false => Material::default(),
            };
        }
        Ok(graph)
    }
}
