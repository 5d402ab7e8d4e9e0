//! What is on a stage, by name: the nodes, lights and materials that users select and hide.

use std::collections::HashMap;
use std::ops::Range;

use crate::asset::{Model, NodeLight, Surface};
use crate::diag::{Diagnostic, Result};
use crate::scene::{PunctualLight, SceneGraph, Texture, TextureSource};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ItemKind {
    Node,
    Light,
    Material,
}

impl ItemKind {
    fn prefix(self) -> &'static str {
        ["node:", "light:", "material:"][self as usize]
    }
}

/// Which of a stage's two models something belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Subject,
    Track,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub name: String,
    /// The name that means it alone: its own, after its kind and before its number where others share that.
    pub key: String,
    pub kind: ItemKind,
    /// The index of an earlier item.
    pub parent: Option<usize>,
    /// Without those of its children.
    pub instances: Vec<usize>,
    /// With its model, and its index among that model's lights.
    pub light: Option<(PunctualLight, Owner, usize)>,
    /// The group of its parameters, if it is a light of a model's setting.
    pub group: Option<String>,
    /// Whether it or an ancestor is hidden.
    pub is_hidden: bool,
}

/// A surface as a stage built it into a material.
#[derive(Clone, Debug)]
pub struct PlacedSurface {
    pub surface: Surface,
    pub material: usize,
    pub on_vehicle: bool,
    /// Whether our own shading draws it, and not a game's or a user's.
    pub has_own_shading: bool,
}

impl PlacedSurface {
    /// The slots that take an image, each with its texture. A game's material has the images that its program reads.
    pub fn slots<'a>(&'a self, graph: &'a SceneGraph) -> Vec<(&'a str, Option<&'a Texture>)> {
        if self.surface.native.is_none() {
            return self.surface.map_slots(self.has_own_shading);
        }
        let textures = graph.materials[self.material].textures.iter();
        let images = textures.filter(|(_, texture)| matches!(texture.source, TextureSource::Image(_)));
        images.map(|(name, texture)| (&**name, Some(texture))).collect()
    }
}

/// Where a model went in a graph.
pub struct Placed {
    /// One instance for each part follows.
    pub first_instance: usize,
    pub surfaces: Vec<PlacedSurface>,
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub items: Vec<Item>,
    /// Each with its material's item, and its model.
    pub surfaces: Vec<(usize, Owner, PlacedSurface)>,
    /// The instances of the subject's parts.
    pub subject: Range<usize>,
    /// By instance: the items of its node and of its material.
    owners: Vec<[Option<usize>; 2]>,
}

impl Outline {
    pub const VEHICLE: &str = "vehicle";

    /// Returns its index.
    pub(super) fn add(&mut self, name: &str, kind: ItemKind, parent: Option<usize>) -> usize {
        let (key, instances) = Default::default();
        self.items.push(Item {
            name: name.into(),
            key,
            kind,
            parent,
            instances,
            light: None,
            group: None,
            is_hidden: false,
        });
        self.items.len() - 1
    }

    fn claim(&mut self, item: usize, instance: usize) {
        self.owners.resize(self.owners.len().max(instance + 1), [None; 2]);
        self.owners[instance][usize::from(self.items[item].kind == ItemKind::Material)] = Some(item);
        self.items[item].instances.push(instance);
    }

    /// Gives `node` those of `instances` that have none.
    pub(super) fn adopt(&mut self, node: usize, instances: Range<usize>) {
        for instance in instances {
            if self.node_of(instance).is_none() {
                self.claim(node, instance);
            }
        }
    }

    /// Nodes that have no name, or hold no part and no light, are left out.
    pub(super) fn add_model(&mut self, model: &Model, placed: Placed, owner: Owner, root: Option<usize>) {
        let mut is_used: Vec<_> = model.nodes.iter().map(|node| node.light.is_some()).collect();
        model.parts.iter().filter_map(|part| part.node).for_each(|node| is_used[node] = true);
        for (index, node) in model.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                is_used[parent] |= is_used[index];
            }
        }
        let (mut nodes, mut lights) = (Vec::<Option<usize>>::new(), HashMap::new());
        for (node, is_used) in model.nodes.iter().zip(is_used) {
            let parent = node.parent.map_or(root, |parent| nodes[parent]);
            let item = (is_used && !node.name.is_empty()).then(|| self.add(&node.name, ItemKind::Node, parent));
            nodes.push(item.or(parent));
            match node.light.as_ref().zip(item) {
                Some((NodeLight::Punctual(light), item)) => _ = lights.insert(*light, item),
                Some((NodeLight::Group(group), item)) => {
                    (self.items[item].kind, self.items[item].group) = (ItemKind::Light, Some(group.clone()))
                }
                None => {}
            }
        }
        for (index, (light, _)) in model.lights.iter().enumerate() {
            let item = lights.get(&index).copied();
            let item = item.unwrap_or_else(|| self.add(&format!("light{index}"), ItemKind::Light, root));
            (self.items[item].kind, self.items[item].light) = (ItemKind::Light, Some((*light, owner, index)));
        }
        let (mut named, mut materials) = (HashMap::new(), vec![None; model.surfaces.len()]);
        for (instance, part) in (placed.first_instance..).zip(&model.parts) {
            let name = Some(&*model.surfaces[part.surface].name).filter(|name| !name.is_empty()).unwrap_or("default");
            let material = *named.entry(name).or_insert_with(|| self.add(name, ItemKind::Material, None));
            materials[part.surface] = Some(material);
            self.claim(material, instance);
            if let Some(node) = part.node.and_then(|node| nodes[node]) {
                self.claim(node, instance);
            }
        }
        let surfaces = materials.into_iter().zip(placed.surfaces);
        self.surfaces.extend(surfaces.filter_map(|(item, surface)| Some((item?, owner, surface))));
        if owner == Owner::Subject {
            self.subject = placed.first_instance..placed.first_instance + model.parts.len();
        }
    }

    /// Lists the materials of the instances that came from no model.
    pub(super) fn add_others(&mut self, graph: &SceneGraph) {
        let mut named = HashMap::new();
        for instance in 0..graph.instances.len() {
            let material = graph.material_of(instance);
            if graph.instances[instance].bounds.is_some()
                && material.is_surface()
                && self.material_of(instance).is_none()
            {
                let name = if material.label.is_empty() { &material.name } else { &material.label };
                let item = *named.entry(name).or_insert_with(|| self.add(name, ItemKind::Material, None));
                self.claim(item, instance);
            }
        }
    }

    pub(super) fn give_keys(&mut self) {
        let mut counts = HashMap::<String, [usize; 3]>::new();
        for item in &self.items {
            counts.entry(item.name.to_lowercase()).or_default()[item.kind as usize] += 1;
        }
        let mut seen = HashMap::<_, usize>::new();
        for Item { name, key, kind, .. } in &mut self.items {
            let (all, number) = (counts[&name.to_lowercase()], seen.entry((name.to_lowercase(), *kind)).or_default());
            let alike = all[*kind as usize];
            *number += 1;
            let prefix = if all.iter().sum::<usize>() > alike { kind.prefix() } else { "" };
            *key = if alike > 1 { format!("{prefix}{name}#{number}") } else { format!("{prefix}{name}") };
        }
    }

    pub fn node_of(&self, instance: usize) -> Option<usize> {
        self.owners.get(instance)?[0]
    }

    pub fn material_of(&self, instance: usize) -> Option<usize> {
        self.owners.get(instance)?[1]
    }

    /// For each item, whether it `is_top` or lies below one that is.
    pub fn below(&self, is_top: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut is_below = Vec::<bool>::with_capacity(self.items.len());
        for (index, item) in self.items.iter().enumerate() {
            is_below.push(is_top(index) || item.parent.is_some_and(|parent| is_below[parent]));
        }
        is_below
    }

    /// Those of an item and of all below it.
    pub fn instances_of(&self, top: usize) -> Vec<usize> {
        let items = self.items.iter().zip(self.below(|index| index == top));
        items.filter(|(_, is_below)| *is_below).flat_map(|(item, _)| item.instances.iter().copied()).collect()
    }

    /// The items that each of `names` means, in any letter case: by key, by name, or by kind and name.
    pub fn find(&self, names: &[String]) -> Vec<Vec<usize>> {
        let mut found: HashMap<_, Vec<usize>> = names.iter().map(|name| (name.to_lowercase(), Vec::new())).collect();
        for (index, item) in self.items.iter().enumerate().filter(|_| !names.is_empty()) {
            for spelling in [&item.key, &item.name, &format!("{}{}", item.kind.prefix(), item.name)] {
                let meant = found.get_mut(&spelling.to_lowercase());
                meant.into_iter().filter(|meant| meant.last() != Some(&index)).for_each(|meant| meant.push(index));
            }
        }
        names.iter().map(|name| found[&name.to_lowercase()].clone()).collect()
    }

    /// Marks what `names` mean as hidden. Fails for the first that means nothing, after marking the others.
    pub fn hide(&mut self, names: &[String]) -> Result<()> {
        let (found, mut is_named) = (self.find(names), vec![false; self.items.len()]);
        found.iter().flatten().for_each(|&item| is_named[item] = true);
        let hidden = self.below(|index| is_named[index]);
        self.items.iter_mut().zip(hidden).for_each(|(item, is_hidden)| item.is_hidden = is_hidden);
        let Some((name, _)) = names.iter().zip(found).find(|(_, items)| items.is_empty()) else { return Ok(()) };
        let known: indexmap::IndexSet<_> = self.items.iter().map(|item| &item.name).collect();
        Err(Diagnostic::unknown("node or material", name, known))
    }

    /// `names` with `item` among them; or if it is hidden, without it and all that it lies in.
    pub fn toggled(&self, names: &[String], item: usize) -> Vec<String> {
        if !self.items[item].is_hidden {
            return names.iter().chain([&self.items[item].key]).cloned().collect();
        }
        let line = Vec::from_iter(std::iter::successors(Some(item), |&item| self.items[item].parent));
        let others = |(name, meant): (&String, Vec<usize>)| match meant.iter().any(|it| line.contains(it)) {
            true => Vec::from_iter(meant.iter().filter(|it| !line.contains(it)).map(|&it| self.items[it].key.clone())),
            false => vec![name.clone()],
        };
        names.iter().zip(self.find(names)).flat_map(others).collect()
    }

    /// The fewest names that hide all surfaces but those of `kept`. Lights stay, unless they lie in a hidden node.
    pub fn all_but(&self, kept: usize) -> Vec<String> {
        let mut is_kept = vec![false; self.items.len()];
        for instance in self.instances_of(kept) {
            let line = std::iter::successors(self.node_of(instance), |&item| self.items[item].parent);
            for item in line.chain(self.material_of(instance)) {
                is_kept[item] = true;
            }
        }
        let is_top = |index: usize| {
            let Item { kind, parent, .. } = self.items[index];
            kind == ItemKind::Node && !is_kept[index] && parent.is_none_or(|parent| is_kept[parent])
        };
        let is_gone = self.below(is_top);
        let still_shows = |&instance: &usize| self.node_of(instance).is_none_or(|node| !is_gone[node]);
        let is_named = |&(index, item): &(usize, &Item)| {
            is_top(index)
                || item.kind == ItemKind::Material && !is_kept[index] && item.instances.iter().any(still_shows)
        };
        self.items.iter().enumerate().filter(is_named).map(|(_, item)| item.key.clone()).collect()
    }

    pub fn hidden(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.is_hidden)
    }
}
