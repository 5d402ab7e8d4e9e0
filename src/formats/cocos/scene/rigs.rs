//! Skins and playing clips. Both name their joints by paths of nodes below a root.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DMat4;

use super::file::list;
use super::loader::Loader;
use super::tree::{Item, Tree};
use crate::asset::MemoryBudget;
use crate::diag::Result;
use crate::formats::cocos::assets::uuid_of;
use crate::formats::cocos::import::{ImportedClip, ImportedNode};
use crate::scene::animation::{Clip, Joint, Motion, Property, Skeleton, Skin};

/// The nodes from a root down, as a skeleton.
pub struct Rig {
    skeleton: Arc<Skeleton>,
    to_world: DMat4,
    /// Each node's joint.
    joints: HashMap<usize, usize>,
    paths: Paths,
}

/// Each joint, by its parent and its name. Of equal names, the first counts.
struct Paths(HashMap<(usize, String), usize>);

impl Paths {
    fn child(&self, parent: usize, name: &str) -> Option<usize> {
        self.0.get(&(parent, name.into())).copied()
    }

    /// The joint of each of a model's nodes. A top node that is no child of the root has become the root.
    fn of_model(&self, nodes: &[ImportedNode]) -> Vec<Option<usize>> {
        let mut joints = Vec::<Option<usize>>::new();
        for ImportedNode { name, joint, .. } in nodes {
            joints.push(match joint.parent {
                Some(parent) => joints[parent].and_then(|parent| self.child(parent, name)),
                None => self.child(0, name).or(Some(0)),
            });
        }
        joints
    }
}

/// A node's animation component, if that plays a clip when the scene starts.
pub fn player(tree: &Tree, node: usize) -> Option<&Item> {
    let mut players = ["cc.SkeletalAnimation", "cc.Animation"].into_iter().filter_map(|class| tree.find(node, class));
    players.find(|player| player.flag("playOnLoad", false) && uuid_of(player.get("_defaultClip")).is_some())
}

/// The uuid of a player's clip, if that is one of a model's.
pub fn model_clip(player: &Item) -> Option<&str> {
    uuid_of(player.get("_defaultClip")).filter(|uuid| uuid.contains('@'))
}

impl Rig {
    pub fn new(tree: &Tree, root: usize, loader: &mut Loader, budget: &MemoryBudget) -> Result<Self> {
        let nodes = tree.below(root, |_| true);
        budget.spend(2 * size_of::<Joint>() * nodes.len())?;
        let joints: HashMap<_, _> = nodes.iter().copied().zip(0..).collect();
        let (mut skeleton, mut paths) = (Skeleton::default(), Paths(HashMap::new()));
        for node in nodes.iter().map(|&node| &tree.nodes[node]) {
            let parent = node.parent.and_then(|parent| joints.get(&parent).copied());
            if let Some(parent) = parent {
                paths.0.entry((parent, node.name().into())).or_insert(skeleton.joints.len());
            }
            skeleton.joints.push(Joint::new(parent, node.local()));
        }
        if let Some(player) = player(tree, root)
            && let Some(uuid) = model_clip(player)
            && let Some(clip) = loader.clip(uuid, &|| player.place("_defaultClip"))?
        {
            skeleton.clips.push(retargeted(&clip, &paths));
            // A socket's node follows the joint that its path names.
            for socket in list(player.get("_sockets")).iter().map(|socket| player.file.follow(socket)) {
                let mut names = socket["path"].as_str().unwrap_or_default().split('/');
                let source = names.try_fold(0, |parent, name| paths.child(parent, name));
                let target = tree.referred_node(player, &socket["target"]).and_then(|node| joints.get(&node));
                if let Some((source, &target)) = source.zip(target).filter(|(source, target)| source < target) {
                    skeleton.joints[target] = Joint::from_matrix(Some(source), DMat4::IDENTITY);
                }
            }
        }
        Ok(Self { skeleton: skeleton.into(), to_world: tree.parent_world(root), joints, paths })
    }

    /// That of a mesh on `node`, or on the root if the node lies elsewhere.
    pub fn motion(&self, node: usize) -> Motion {
        Motion::on(&self.skeleton, self.joints.get(&node).copied().unwrap_or(0)).then(self.to_world)
    }

    /// A model's skin on these joints. One that the scene lacks keeps its place in the model.
    pub fn skin(&self, nodes: &[ImportedNode], skin: &Skin) -> Arc<Skin> {
        let joints = self.paths.of_model(nodes);
        let bound = |&(mut node, mut bind): &(usize, DMat4)| {
            while let Some(ImportedNode { joint, .. }) = nodes.get(node).filter(|_| joints[node].is_none()) {
                (node, bind) = (joint.parent.unwrap_or(usize::MAX), joint.rest() * bind);
            }
            (joints.get(node).copied().flatten().unwrap_or(0), bind)
        };
        skin.iter().map(bound).collect()
    }
}

/// The clip on the joints that its nodes' paths name. It never moves the root.
fn retargeted(ImportedClip { clip, nodes }: &ImportedClip, paths: &Paths) -> Clip {
    let (joints, mut clip) = (paths.of_model(nodes), clip.clone());
    clip.channels.retain_mut(|channel| match &mut channel.property {
        Property::Translation(joint) | Property::Rotation(joint) | Property::Scale(joint) => {
            *joint = joints[*joint].unwrap_or(0);
            *joint != 0
        }
        Property::Weights(_) => false,
    });
    clip
}
