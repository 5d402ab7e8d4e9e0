//! A model's prefab, as the objects of a prefab's file. A scene's overrides name its nodes and components by file ids, which
//! follow from each node's path.

use std::collections::HashMap;

use base64::Engine;
use glam::DMat4;
use serde_json::{Value as Json, json};

use super::model::ImportedModel;

/// The namespace of the editor's version 5 uuids.
const NAMESPACE: u128 = 0x8fa06a75_f07a_44d4_82cf_d08c3c986599;

/// The uuid of `path`, with all but its first byte in base 64.
fn file_id(path: &str) -> String {
    let mut uuid = sha1_smol::Sha1::from([&NAMESPACE.to_be_bytes(), path.as_bytes()].concat()).digest().bytes();
    (uuid[6], uuid[8]) = (uuid[6] & 0x0F | 0x50, uuid[8] & 0x3F | 0x80);
    format!("{:02x}{}", uuid[0], base64::engine::general_purpose::STANDARD.encode(&uuid[1..16]))
}

#[derive(Default)]
struct Node {
    name: String,
    transform: DMat4,
    mesh: Option<usize>,
    children: Vec<usize>,
    /// For a socket, the path of the joint that it follows.
    follows: Option<String>,
}

/// The model's nodes, then any that the editor adds; and the root's index.
fn nodes(model: &ImportedModel, name: &str, promotes: bool) -> (Vec<Node>, usize) {
    let (mut nodes, mut worlds, mut below_mesh) = (Vec::new(), Vec::<DMat4>::new(), Vec::<bool>::new());
    let is_rigid = |mesh: Option<usize>| mesh.is_some_and(|mesh| model.meshes[mesh].skin.is_empty());
    for node in &model.nodes {
        let (parent, transform) = (node.joint.parent, node.joint.rest());
        nodes.push(Node { name: node.name.clone(), transform, mesh: node.mesh, ..Node::default() });
        worlds.push(parent.map_or(transform, |parent| worlds[parent] * transform));
        below_mesh.push(parent.is_some_and(|parent| below_mesh[parent] || is_rigid(nodes[parent].mesh)));
    }
    let tops = model.nodes.iter().filter(|node| node.joint.parent.is_none()).count();
    let is_joint = model.meshes.iter().flat_map(|mesh| &mesh.skin).any(|&(node, _)| node == 0);
    let root = if promotes && tops == 1 && !is_joint { 0 } else { nodes.len() };
    nodes.resize_with(nodes.len().max(root + 1), Node::default);
    nodes[root].name = name.into();

    // In a skinned model, a rigid mesh moves to a socket, which stands for its parent.
    let (has_skins, mut sockets) = (model.meshes.iter().any(|mesh| !mesh.skin.is_empty()), HashMap::new());
    for (index, node) in model.nodes.iter().enumerate().filter(|&(index, _)| index != root) {
        let mut parent = node.joint.parent.unwrap_or(root);
        if has_skins && is_rigid(node.mesh) && !below_mesh[index] && parent != root {
            parent = *sockets.entry(parent).or_insert_with(|| {
                let name = format!("{} Socket", nodes[parent].name);
                let transform = worlds.get(root).map_or(worlds[parent], |root| root.inverse() * worlds[parent]);
                let above = std::iter::successors(Some(parent), |&node| model.nodes[node].joint.parent);
                let mut path = Vec::from_iter(above.filter(|&node| node != root).map(|node| &*model.nodes[node].name));
                path.reverse();
                nodes.push(Node { name, transform, follows: Some(path.join("/")), ..Node::default() });
                nodes.len() - 1
            });
        }
        nodes[parent].children.push(index);
    }
    let added = model.nodes.len().max(root + 1)..nodes.len();
    nodes[root].children.extend(added);
    (nodes, root)
}

/// `name` is the file's, without its extension. A mesh is named by `UUID@#INDEX`, with its index in the model.
pub fn prefab(model: &ImportedModel, name: &str, meta: &Json) -> Vec<Json> {
    let (nodes, root) = nodes(model, name, meta["userData"]["promoteSingleRootNode"] == true);
    let id = |object: usize| json!({"__id__": object});
    let mut objects = vec![Json::Null; 1 + nodes.len()];
    objects[0] = json!({"__type__": "cc.Prefab", "data": id(1 + root)});
    let mut waiting = vec![(root, format!("{name}0"))];
    while let Some((index, path)) = waiting.pop() {
        let Node { name, transform, mesh, children, .. } = &nodes[index];
        let mut components = Vec::from_iter(mesh.map(|number| {
            let mesh = &model.meshes[number];
            json!({
                "__type__": if mesh.skin.is_empty() { "cc.MeshRenderer" } else { "cc.SkinnedMeshRenderer" },
                "_mesh": {"__uuid__": format!("{}@#{number}", meta["uuid"].as_str().unwrap_or_default())},
                "_materials": Vec::from_iter(mesh.submeshes.iter().map(|submesh| &submesh.material)),
                "_skinningRoot": id(1 + root),
            })
        }));
        components.extend((index == root).then(|| animation(meta, &nodes)));
        let first = objects.len();
        for (number, mut component) in components.into_iter().enumerate() {
            component["__prefab"] = json!({"fileId": file_id(&format!("{path}/comp{number}"))});
            objects.push(component);
        }
        let (scale, rotation, position) = transform.to_scale_rotation_translation();
        let rotation = if rotation.is_finite() { rotation } else { glam::DQuat::IDENTITY };
        objects[1 + index] = json!({
            "__type__": "cc.Node", "_name": name, "_prefab": {"fileId": file_id(&path)},
            "_children": Vec::from_iter(children.iter().map(|child| id(1 + child))),
            "_components": Vec::from_iter((first..objects.len()).map(id)),
            "_lpos": {"x": position.x, "y": position.y, "z": position.z},
            "_lrot": {"x": rotation.x, "y": rotation.y, "z": rotation.z, "w": rotation.w},
            "_lscale": {"x": scale.x, "y": scale.y, "z": scale.z},
        });
        // Only a path's hash is needed, and the editor's are far shorter than this.
        let path = &path[path.floor_char_boundary(path.len().saturating_sub(1 << 14))..];
        let below = |(sibling, &child): (usize, &usize)| (child, format!("{path}/{}{sibling}", nodes[child].name));
        waiting.extend(children.iter().enumerate().map(below));
    }
    objects
}

/// The root's component, whose default clip is the first.
fn animation(meta: &Json, nodes: &[Node]) -> Json {
    let mut subs = meta["subMetas"].as_object().into_iter().flatten().map(|(_, sub)| sub);
    let first = subs.find(|sub| sub["importer"] == "gltf-animation").map(|sub| json!({"__uuid__": sub["uuid"]}));
    let socket =
        |(index, node): (usize, &Node)| Some(json!({"path": node.follows.as_ref()?, "target": {"__id__": 1 + index}}));
    let sockets = Vec::from_iter(nodes.iter().enumerate().filter_map(socket));
    json!({"__type__": "cc.SkeletalAnimation", "_defaultClip": first, "_sockets": sockets})
}
