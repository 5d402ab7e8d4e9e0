//! Builds a file's tree, and expands each prefab instance as the engine does on loading.

use std::collections::HashMap;
use std::rc::Rc;

use glam::DMat4;
use serde_json::Value as Json;

use super::file::{SceneFile, class_of, id_of, is_node, list};
use super::loader::Loader;
use super::overrides;
use super::tree::{Component, Item, Node, Scope, Target, Tree};
use crate::diag::{Diagnostic, Result};
use crate::formats::cocos::assets::uuid_of;

/// Nodes, components and overrides, counting those of each instance.
const MAX_OBJECTS: usize = 1 << 19;
const MAX_DEPTH: usize = 256;

/// One use of a file.
#[derive(Clone, Copy)]
struct Context<'a> {
    file: &'a Rc<SceneFile>,
    copy: usize,
    scope: usize,
    depth: usize,
}

impl Context<'_> {
    fn item(self, index: usize) -> Item {
        Item { file: Rc::clone(self.file), index, copy: self.copy, scope: self.scope, changed: HashMap::new() }
    }
}

struct Expander<'a, 'b> {
    loader: &'a mut Loader<'b>,
    tree: Tree,
    /// The files that are being expanded, the outermost first.
    open: Vec<Rc<SceneFile>>,
    objects: usize,
}

pub fn tree(loader: &mut Loader, file: &Rc<SceneFile>) -> Result<Tree> {
    let tree = Tree { scopes: vec![Scope::default()], ..Tree::default() };
    let mut expander = Expander { loader, tree, open: vec![Rc::clone(file)], objects: 0 };
    expander.node(Context { file, copy: 0, scope: 0, depth: 0 }, file.root()?, None)?;
    expander.tree.place_nodes();
    Ok(expander.tree)
}

impl Expander<'_, '_> {
    fn count(&mut self, objects: usize) -> Result<()> {
        self.objects += objects;
        if self.objects > MAX_OBJECTS {
            let message = format!("with its prefabs, it has more than the limit of {MAX_OBJECTS} objects");
            return Err(Diagnostic::error(message).in_file(&self.open[0].path));
        }
        Ok(())
    }

    /// The list `key` of an object, counted against the limit.
    fn counted<'a>(&mut self, object: &'a Json, key: &str) -> Result<&'a [Json]> {
        self.count(list(&object[key]).len()).map(|()| list(&object[key]))
    }

    /// The object that `reference`, in the list `key` of the object `owner`, names. It must be new, and a node or not.
    fn member(&mut self, at: Context, owner: usize, key: &str, reference: &Json) -> Result<Option<usize>> {
        let (object, wants_node) = (at.file.follow(reference), matches!(key, "_children" | "nodes"));
        let fault = match id_of(reference) {
            // The editor leaves these where a class is gone.
            None if reference.is_null() => return Ok(None),
            None => "holds something that is no reference to an object".into(),
            Some(id) if id >= at.file.objects.len() => format!("names object {id}, which the file lacks"),
            Some(id) if is_node(object) != wants_node || !object.is_object() => {
                let wanted = if wants_node { "node" } else { "component" };
                format!("needs a {wanted}, but names object {id}, of the type `{}`", class_of(object))
            }
            Some(id) if self.tree.made.contains_key(&(at.copy, id)) => {
                format!("names object {id}, which is already in the tree")
            }
            Some(id) => return Ok(Some(id)),
        };
        self.loader.fault(|| Diagnostic::error(format!("`{key}` {fault}")).at(at.file.place(owner, key))).map(|()| None)
    }

    fn register(&mut self, item: &Item, target: Target) {
        self.tree.made.insert((item.copy, item.index), target);
        if let Some(id) = item.file_id().filter(|_| item.scope != 0) {
            self.tree.scopes[item.scope].targets.insert(id.into(), target);
        }
    }

    fn node(&mut self, at: Context, index: usize, parent: Option<usize>) -> Result<()> {
        if at.depth > MAX_DEPTH {
            let message = format!("nodes and prefabs are nested deeper than the limit of {MAX_DEPTH}");
            return Err(Diagnostic::error(message).at(at.file.place(index, "__type__")));
        }
        let (at, node) = (Context { depth: at.depth + 1, ..at }, self.tree.nodes.len());
        if let Some((prefab, instance)) = self.prefab_of(at, index)? {
            self.tree.made.insert((at.copy, index), Target::Node(node));
            return self.instance(at, &prefab, instance, parent);
        }
        let item = at.item(index);
        self.register(&item, Target::Node(node));
        self.tree.nodes.push(Node {
            item,
            parent,
            children: Vec::new(),
            components: Vec::new(),
            world: DMat4::IDENTITY,
        });
        parent.iter().for_each(|&parent| self.tree.nodes[parent].children.push(node));
        self.add_components(at, index, "_components", node)?;
        self.add_children(at, index, "_children", node)
    }

    fn add_children(&mut self, at: Context, owner: usize, key: &str, node: usize) -> Result<()> {
        for reference in self.counted(&at.file.objects[owner], key)? {
            if let Some(child) = self.member(at, owner, key, reference)? {
                self.node(at, child, Some(node))?;
            }
        }
        Ok(())
    }

    fn add_components(&mut self, at: Context, owner: usize, key: &str, node: usize) -> Result<()> {
        for reference in self.counted(&at.file.objects[owner], key)? {
            if let Some(index) = self.member(at, owner, key, reference)? {
                let (item, component) = (at.item(index), self.tree.components.len());
                self.register(&item, Target::Component(component));
                self.tree.components.push(Component { item, node, is_removed: false });
                self.tree.nodes[node].components.push(component);
            }
        }
        Ok(())
    }

    /// If the node `index` stands for a prefab that can be expanded: that, and the index of its `cc.PrefabInstance`.
    fn prefab_of(&mut self, at: Context, index: usize) -> Result<Option<(Rc<SceneFile>, usize)>> {
        let reference = &at.file.objects[index]["_prefab"];
        let info = at.file.follow(reference);
        let Some(instance) = id_of(&info["instance"]).filter(|&id| id < at.file.objects.len()) else { return Ok(None) };
        let place = || at.file.place(id_of(reference).unwrap_or(index), "asset");
        let prefab = match uuid_of(&info["asset"]) {
            Some(uuid) => self.loader.prefab(uuid, &place)?,
            None if id_of(&info["asset"]) == Some(0) && at.depth > 1 => Some(Rc::clone(at.file)),
            None => None,
        };
        let Some(prefab) = prefab else { return Ok(None) };
        let Some(first) = self.open.iter().position(|open| Rc::ptr_eq(open, &prefab)) else {
            return Ok(Some((prefab, instance)));
        };
        let cycle = || {
            let names =
                self.open[first..].iter().chain([&prefab]).map(|file| file.path.file_name().unwrap_or_default());
            let names = Vec::from_iter(names.map(|name| name.to_string_lossy())).join(" -> ");
            Diagnostic::error(format!("this instance closes a cycle of prefabs, so it is left out: {names}"))
                .at(place())
        };
        self.loader.fault(cycle).map(|()| None)
    }

    fn instance(&mut self, at: Context, prefab: &Rc<SceneFile>, index: usize, parent: Option<usize>) -> Result<()> {
        let (instance, scope) = (&at.file.objects[index], self.tree.scopes.len());
        let file_id = instance["fileId"].as_str().unwrap_or_default().to_owned();
        let outer = &mut self.tree.scopes[at.scope];
        let within = |(top, between): &(usize, Vec<String>)| (*top, [between, std::slice::from_ref(&file_id)].concat());
        let address = if at.copy == 0 { Some((index, Vec::new())) } else { outer.address.as_ref().map(within) };
        outer.targets.insert(file_id, Target::Scope(scope));
        self.tree.scopes.push(Scope { address, ..Scope::default() });
        self.count(at.depth)?;

        self.open.push(Rc::clone(prefab));
        self.node(Context { file: prefab, copy: scope, scope, ..at }, prefab.root()?, parent)?;
        self.open.pop();

        for (info, node, scope) in self.mounts(at, instance, "mountedChildren", scope)? {
            self.add_children(Context { scope, ..at }, info, "nodes", node)?;
        }
        for info in self.counted(instance, "removedComponents")? {
            if let Some((Target::Component(component), _)) = self.target(scope, at.file.follow(info)) {
                self.tree.components[component].is_removed = true;
            }
        }
        for (info, node, scope) in self.mounts(at, instance, "mountedComponents", scope)? {
            self.add_components(Context { scope, ..at }, info, "components", node)?;
        }
        for reference in self.counted(instance, "propertyOverrides")? {
            let change = at.file.follow(reference);
            let item = match self.target(scope, at.file.follow(&change["targetInfo"])) {
                Some((Target::Node(node), _)) => &mut self.tree.nodes[node].item,
                Some((Target::Component(component), _)) => &mut self.tree.components[component].item,
                // The engine ignores an override whose target has left the prefab.
                _ => continue,
            };
            let copied = overrides::apply(item, change, (Rc::clone(at.file), id_of(reference).unwrap_or(index)));
            self.count(copied)?;
        }
        Ok(())
    }

    /// Where an instance adds to its prefab. For each entry of the list `key`: its index, the node, and that node's scope.
    fn mounts(&mut self, at: Context, instance: &Json, key: &str, scope: usize) -> Result<Vec<(usize, usize, usize)>> {
        let entries = self.counted(instance, key)?;
        let mount = |reference| match self.target(scope, at.file.follow(&at.file.follow(reference)["targetInfo"]))? {
            (Target::Node(node), scope) => Some((id_of(reference)?, node, scope)),
            _ => None,
        };
        Ok(entries.iter().filter_map(mount).collect())
    }

    /// What a `cc.TargetInfo` names from `scope`, and the scope that holds it.
    fn target(&self, scope: usize, info: &Json) -> Option<(Target, usize)> {
        list(&info["localID"]).iter().try_fold((Target::Scope(scope), scope), |(found, _), id| {
            let Target::Scope(scope) = found else { return None };
            Some((*self.tree.scopes[scope].targets.get(id.as_str()?)?, scope))
        })
    }
}
