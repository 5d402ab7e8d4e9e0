//! A file's nodes as a skeleton, with its animations as clips.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::DMat4;
use gltf_json::animation::{Interpolation as Kind, Property as Path};
use gltf_json::validation::Checked::Valid;
use gltf_json::{self as json, Index};

use super::{Gltf, accessor, nodes};
use crate::asset::ModelNode;
use crate::diag::Result;
use crate::scene::animation::{Channel, Clip, Curve, Interpolation, Joint, Property, Skeleton};

pub struct Rig {
    pub skeleton: Arc<Skeleton>,
    /// By node: its joint, if it is in the scene or moves a skin.
    pub joints: Vec<Option<usize>>,
    /// By node: its mesh's morph weights among the skeleton's.
    pub weights: Vec<Range<usize>>,
}

impl Rig {
    /// `placed` holds the scene's nodes, each after its parent.
    pub fn read(gltf: &Gltf, placed: &[(usize, DMat4)]) -> Result<Self> {
        let all = &gltf.root.nodes;
        let (mut skeleton, mut joints, mut weights) =
            (Skeleton::default(), vec![None; all.len()], vec![0..0; all.len()]);
        let mut parents = vec![None; all.len()];
        for (parent, node) in all.iter().enumerate() {
            for child in node.children.iter().flatten().filter(|child| child.value() < all.len()) {
                parents[child.value()] = Some(parent);
            }
        }
        // Some exporters leave a skin's joints out of the scene.
        let (mut order, mut is_listed) =
            (Vec::from_iter(placed.iter().map(|&(index, _)| index)), vec![false; all.len()]);
        order.iter().for_each(|&index| is_listed[index] = true);
        for joint in gltf.root.skins.iter().flat_map(|skin| &skin.joints).filter(|joint| joint.value() < all.len()) {
            let (start, line) = (order.len(), std::iter::successors(Some(joint.value()), |&node| parents[node]));
            order.extend(line.take_while(|&node| !std::mem::replace(&mut is_listed[node], true)));
            order[start..].reverse();
        }
        for index in order {
            joints[index] = Some(skeleton.joints.len());
            let parent = parents[index].filter(|&parent| parent != index).and_then(|parent| joints[parent]);
            skeleton.joints.push(nodes::joint(gltf, index, parent));
            let Some(mesh) = all[index].mesh.and_then(|mesh| gltf.root.get(mesh)) else { continue };
            let count = mesh.primitives.iter().filter_map(|it| Some(it.targets.as_ref()?.len())).max().unwrap_or(0);
            gltf.spend(count, 4 * size_of::<f32>())?;
            let rest = all[index].weights.as_ref().or(mesh.weights.as_ref()).into_iter().flatten().copied();
            weights[index] = skeleton.weights.len()..skeleton.weights.len() + count;
            skeleton.weights.extend(rest.chain(std::iter::repeat(0.0)).take(count));
        }
        let mut reader = ClipReader { gltf, joints: &joints, weights: &weights, numbers: HashMap::new() };
        for (number, animation) in gltf.root.animations.iter().enumerate() {
            skeleton.clips.push(reader.clip(animation, number)?);
        }
        Ok(Self { skeleton: skeleton.into(), joints, weights })
    }

    /// Those that are `placed`, which are its first joints. One with no name takes its mesh's, or else its number.
    pub fn nodes(&self, gltf: &Gltf, placed: &[(usize, DMat4)]) -> Vec<ModelNode> {
        let named = |(&(index, _), joint): (&(usize, DMat4), &Joint)| {
            let node = &gltf.root.nodes[index];
            let of_mesh = node.mesh.and_then(|mesh| gltf.root.get(mesh)?.name.as_ref());
            let name = node.name.iter().chain(of_mesh).find(|name| !name.trim().is_empty());
            ModelNode {
                name: name.cloned().unwrap_or_else(|| format!("node{index}")),
                parent: joint.parent,
                light: None,
            }
        };
        placed.iter().zip(&self.skeleton.joints).map(named).collect()
    }
}

/// Whether a channel changes something other than a node's transform or weights, such as a material.
pub fn has_other_channels(root: &json::Root) -> bool {
    root.animations.iter().flat_map(|it| &it.channels).any(|channel| !matches!(channel.target.path, Valid(_)))
}

struct ClipReader<'a> {
    gltf: &'a Gltf<'a>,
    joints: &'a [Option<usize>],
    weights: &'a [Range<usize>],
    /// By accessor and number of components, since channels share their times. Times have 0.
    numbers: HashMap<(usize, usize), Arc<[f32]>>,
}

impl ClipReader<'_> {
    fn clip(&mut self, animation: &json::Animation, number: usize) -> Result<Clip> {
        let mut clip = Clip { name: animation.name.clone().unwrap_or_default(), ..Clip::default() };
        for channel in &animation.channels {
            let label = || format!("animations[{number}].samplers[{}]", channel.sampler);
            let Valid(path) = channel.target.path else { continue };
            let sampler = animation.samplers.get(channel.sampler.value());
            let sampler = sampler.ok_or_else(|| self.gltf.error(format!("{} is used but does not exist", label())))?;
            let interpolation = match sampler.interpolation {
                Valid(Kind::Step) => Interpolation::Step,
                Valid(Kind::Linear) => Interpolation::Linear,
                Valid(Kind::CubicSpline) => Interpolation::CubicSpline,
                _ => return Err(self.gltf.error(format!("{} has an unknown interpolation", label()))),
            };
            let times = self.numbers(sampler.input, 0)?;
            let Some(&end) = times.last() else { continue };
            clip.duration = clip.duration.max(end);
            self.gltf.get(channel.target.node, "nodes")?;
            let node = channel.target.node.value();
            let Some(joint) = self.joints[node] else { continue };
            let (property, components, width) = match path {
                Path::Translation => (Property::Translation(joint), 3, 3),
                Path::Rotation => (Property::Rotation(joint), 4, 4),
                Path::Scale => (Property::Scale(joint), 3, 3),
                Path::MorphTargetWeights if self.weights[node].is_empty() => continue,
                Path::MorphTargetWeights => {
                    (Property::Weights(self.weights[node].clone()), 1, self.weights[node].len())
                }
            };
            self.gltf.spend(width, size_of::<f32>())?;
            let values = self.numbers(sampler.output, components)?;
            let (found, needed) =
                (values.len() / components, times.len() * interpolation.values_per_key() * width / components);
            if found != needed {
                let keys = times.len();
                return Err(self
                    .gltf
                    .error(format!("{} has {found} values, but its {keys} keys need {needed}", label())));
            }
            clip.channels.push(Channel { property, curve: Curve { times, values, interpolation } });
        }
        Ok(clip)
    }

    fn numbers(&mut self, index: Index<json::Accessor>, components: usize) -> Result<Arc<[f32]>> {
        let (gltf, key) = (self.gltf, (index.value(), components));
        if let Some(known) = self.numbers.get(&key) {
            return Ok(Arc::clone(known));
        }
        let numbers = match components {
            4 => accessor::floats(gltf, index, [0.0, 0.0, 0.0, 1.0], |_| true)?.into_flattened(),
            3 => accessor::floats(gltf, index, [0.0; 3], |_| true)?.into_flattened(),
            _ => accessor::floats(gltf, index, [0.0], |_| true)?.into_flattened(),
        };
        if components == 0 && !numbers.is_sorted() {
            return Err(gltf.error(format!("accessors[{index}] holds an animation's times, which must not fall")));
        }
        Ok(Arc::clone(self.numbers.entry(key).or_insert(numbers.into())))
    }
}
