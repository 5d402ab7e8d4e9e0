//! A scene's nodes and components, with its prefabs expanded.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DMat4, DQuat, DVec3};
use serde_json::Value as Json;

use super::file::{SceneFile, class_of, id_of};
use crate::diag::Place;
use crate::formats::cocos::runtime::world::{Address, DEFAULT_LAYER, Object};
use crate::scene::animation::Transform;

/// An object of a file, as a file and an index.
pub type Origin = (Rc<SceneFile>, usize);

/// A node or a component.
#[derive(Clone)]
pub struct Item {
    pub file: Rc<SceneFile>,
    pub index: usize,
    /// Which use of its file it belongs to. 0 is the file that was opened.
    pub copy: usize,
    /// The instance within which its file id is unique.
    pub scope: usize,
    /// The fields that differ from the file's, each with the override that changed it, if one did.
    pub changed: HashMap<String, (Json, Option<Origin>)>,
}

impl Item {
    pub fn stored(&self) -> &Json {
        &self.file.objects[self.index]
    }

    pub fn class(&self) -> &str {
        class_of(self.stored())
    }

    pub fn get(&self, key: &str) -> &Json {
        self.changed.get(key).map_or_else(|| &self.stored()[key], |(value, _)| value)
    }

    pub fn set(&mut self, key: &str, value: Json) {
        self.changed.insert(key.into(), (value, None));
    }

    pub fn number(&self, key: &str, absent: f64) -> f64 {
        number(self.get(key), absent)
    }

    pub fn flag(&self, key: &str, absent: bool) -> bool {
        self.get(key).as_bool().unwrap_or(absent)
    }

    /// The members `names` of a field, such as a vector's.
    pub fn numbers<const N: usize>(&self, key: &str, names: [&str; N], absent: [f64; N]) -> [f64; N] {
        let field = self.get(key);
        std::array::from_fn(|index| number(&field[names[index]], absent[index]))
    }

    /// A mask of layers or flags. The editor writes the top bit as a sign.
    pub fn bits(&self, key: &str, absent: u32) -> u32 {
        self.get(key).as_i64().map_or(absent, |bits| bits as u32)
    }

    /// What overrides know it by.
    pub fn file_id(&self) -> Option<&str> {
        let key = if self.stored().get("__prefab").is_some() { "__prefab" } else { "_prefab" };
        self.file.follow(&self.stored()[key])["fileId"].as_str()
    }

    pub fn place(&self, key: &str) -> Place {
        match self.changed.get(key) {
            Some((_, Some((file, index)))) => file.place(*index, "value"),
            _ => self.file.place(self.index, key),
        }
    }
}

pub fn number(value: &Json, absent: f64) -> f64 {
    value.as_f64().filter(|&number| (number as f32).is_finite()).unwrap_or(absent)
}

pub struct Node {
    pub item: Item,
    /// An earlier node.
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub components: Vec<usize>,
    pub world: DMat4,
}

impl Node {
    /// It is cut short, since each instance of a prefab copies it.
    pub fn name(&self) -> &str {
        const MAX_BYTES: usize = 512;
        let name = self.item.get("_name").as_str().unwrap_or_default();
        &name[..name.floor_char_boundary(MAX_BYTES)]
    }

    pub fn layer(&self) -> u32 {
        self.item.bits("_layer", DEFAULT_LAYER)
    }

    pub fn local(&self) -> Transform {
        let vector = |key, absent| DVec3::from(self.item.numbers(key, ["x", "y", "z"], [absent; 3]));
        let rotation = glam::DVec4::from(self.item.numbers("_lrot", ["x", "y", "z", "w"], [0.0, 0.0, 0.0, 1.0]));
        let rotation = rotation.try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
        Transform { translation: vector("_lpos", 0.0), rotation, scale: vector("_lscale", 1.0) }
    }
}

pub struct Component {
    pub item: Item,
    pub node: usize,
    /// Whether an instance takes it out of its prefab.
    pub is_removed: bool,
}

#[derive(Clone, Copy)]
pub enum Target {
    Node(usize),
    Component(usize),
    /// A nested instance's.
    Scope(usize),
}

/// The nodes, components and nested instances of one prefab instance, by their file ids.
#[derive(Default)]
pub struct Scope {
    pub targets: HashMap<String, Target>,
    /// The opened file's `cc.PrefabInstance` that it lies in, and the file ids of the instances between.
    pub address: Option<(usize, Vec<String>)>,
}

/// The first node is the root.
#[derive(Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub components: Vec<Component>,
    pub scopes: Vec<Scope>,
    /// What each object became, by its [`Item::copy`] and its index.
    pub made: HashMap<(usize, usize), Target>,
}

impl Tree {
    /// `root` and the nodes below it that `wanted` takes, each before its children.
    pub fn below(&self, root: usize, wanted: impl Fn(&Node) -> bool) -> Vec<usize> {
        let (mut found, mut waiting) = (Vec::new(), vec![root]);
        while let Some(node) = waiting.pop() {
            if wanted(&self.nodes[node]) {
                found.push(node);
                waiting.extend(self.nodes[node].children.iter().rev());
            }
        }
        found
    }

    /// In the order in which the engine visits them.
    pub fn active_nodes(&self) -> Vec<usize> {
        // A prefab that is opened is shown, and a scene's own flag means nothing.
        self.below(0, |node| node.parent.is_none() || node.item.flag("_active", true))
    }

    /// The enabled components of a node.
    pub fn components_of(&self, node: usize) -> impl Iterator<Item = &Component> {
        let all = self.nodes[node].components.iter().map(|&component| &self.components[component]);
        all.filter(|component| !component.is_removed && component.item.flag("_enabled", true))
    }

    /// A node's first enabled component of `class`.
    pub fn find(&self, node: usize, class: &str) -> Option<&Item> {
        self.components_of(node).map(|component| &component.item).find(|item| item.class() == class)
    }

    /// What `reference`, which lies in the object of `item`, names.
    pub fn referred(&self, item: &Item, reference: &Json) -> Option<Target> {
        self.made.get(&(item.copy, id_of(reference)?)).copied()
    }

    pub fn referred_node(&self, item: &Item, reference: &Json) -> Option<usize> {
        if let Target::Node(node) = self.referred(item, reference)? { Some(node) } else { None }
    }

    /// From a node's parent to the world.
    pub fn parent_world(&self, node: usize) -> DMat4 {
        self.nodes[node].parent.map_or(DMat4::IDENTITY, |parent| self.nodes[parent].world)
    }

    /// Works out each node's [`Node::world`].
    pub fn place_nodes(&mut self) {
        for node in 0..self.nodes.len() {
            self.nodes[node].world = self.parent_world(node) * self.nodes[node].local().matrix();
        }
    }

    pub fn object(&self, item: &Item) -> Object {
        let mut json = item.stored().clone();
        if let Some(fields) = json.as_object_mut() {
            fields.extend(item.changed.iter().map(|(key, (value, _))| (key.clone(), value.clone())));
        }
        let in_instance = || {
            let (instance, between) = self.scopes[item.scope].address.as_ref()?;
            let local_id = between.iter().cloned().chain([item.file_id()?.to_owned()]).collect();
            Some(Address::InInstance { instance: *instance, local_id })
        };
        Object { json, address: if item.copy == 0 { Some(Address::Own(item.index)) } else { in_instance() } }
    }
}
