//! A scene's nodes as a skeleton, with its takes as clips. ufbx bakes their layers, pivots and curves into linear keys.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DQuat, FloatExt};

use super::{allocator, failure, vector};
use crate::asset::MemoryBudget;
use crate::asset::undrawn::Undrawn;
use crate::diag::{Diagnostic, Result};
use crate::scene::animation::{Channel, Clip, Curve, Interpolation, Joint, Property, Skeleton, Transform};

/// A node's joint is its `typed_id`.
pub struct Rig {
    pub skeleton: Arc<Skeleton>,
    /// By mesh: the weights of its blend shapes among the skeleton's.
    pub weights: Vec<Range<usize>>,
}

/// By the `element_id` of a blend channel: itself, and its first weight for each mesh that has it.
type BlendChannels<'a> = HashMap<u32, (&'a ufbx::BlendChannel, Vec<usize>)>;

/// Each has one shape, or several that it passes through in turn.
pub fn blend_channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

pub fn rest_of(node: &ufbx::Node) -> Transform {
    let ufbx::Transform { translation, rotation: ufbx::Quat { x, y, z, w }, scale } = node.local_transform;
    Transform { translation: vector(translation), rotation: DQuat::from_xyzw(x, y, z, w), scale: vector(scale) }
}

impl Rig {
    pub fn read(scene: &ufbx::Scene, budget: &MemoryBudget, undrawn: &mut Undrawn) -> Result<Self> {
        let (mut skeleton, mut weights, mut blends) = (Skeleton::default(), Vec::new(), BlendChannels::new());
        for node in &scene.nodes {
            let parent = node.parent.as_ref().map(|parent| parent.element.typed_id as usize);
            skeleton.joints.push(Joint::new(parent.filter(|&parent| parent < skeleton.joints.len()), rest_of(node)));
        }
        for mesh in &scene.meshes {
            let start = skeleton.weights.len();
            for channel in blend_channels(mesh) {
                budget.spend(size_of::<Channel>() + size_of::<f32>() * channel.keyframes.len())?;
                let (_, firsts) = blends.entry(channel.element.element_id).or_insert((channel, Vec::new()));
                firsts.push(skeleton.weights.len());
                skeleton.weights.extend(channel.keyframes.iter().map(|key| key.effective_weight as f32));
            }
            weights.push(start..skeleton.weights.len());
        }
        for take in &scene.anim_stacks {
            // Exporters write a take whether or not anything moves.
            skeleton
                .clips
                .extend(Some(clip(scene, take, &blends, budget, undrawn)?).filter(|it| !it.channels.is_empty()));
        }
        Ok(Self { skeleton: skeleton.into(), weights })
    }
}

fn clip(
    scene: &ufbx::Scene,
    take: &ufbx::AnimStack,
    blends: &BlendChannels,
    budget: &MemoryBudget,
    undrawn: &mut Undrawn,
) -> Result<Clip> {
    let (name, mut channels) = (take.element.name.to_string(), Vec::new());
    let frame_rate = Some(scene.settings.frames_per_second).filter(|it| (15.0..=120.0).contains(it)).unwrap_or(30.0);
    let options = ufbx::BakeOpts {
        trim_start_time: true,
        // Each of the file's frames gets a key, and so is exact.
        resample_rate: if frame_rate < 30.0 { 2.0 * frame_rate } else { frame_rate },
        temp_allocator: allocator(),
        result_allocator: allocator(),
        ..Default::default()
    };
    let baked = ufbx::bake_anim(scene, &take.anim, options);
    let baked = baked.map_err(|error| failure(&format!("cannot read the take `{name}`"), &error))?;
    let mut add = |property, keys: &mut dyn Iterator<Item = (f64, Vec<f64>)>| {
        let (mut times, mut values) = (Vec::new(), Vec::new());
        for (time, value) in keys {
            budget.spend(size_of::<f32>() * (1 + value.len()))?;
            times.push(time as f32);
            values.extend(value.into_iter().map(|number| number as f32));
        }
        if !times.iter().chain(&values).all(|number| number.is_finite()) || !times.is_sorted() {
            return Err(Diagnostic::error(format!("the take `{name}` has a key that is not finite, or out of order")));
        }
        let curve = Curve { times: times.into(), values: values.into(), interpolation: Interpolation::Linear };
        channels.extend((!curve.times.is_empty()).then_some(Channel { property, curve }));
        Ok(())
    };
    for node in &baked.nodes {
        let joint = node.typed_id as usize;
        let of_vector = |key: &ufbx::BakedVec3| (key.time, vector(key.value).to_array().into());
        let of_rotation = |&ufbx::BakedQuat { time, value, .. }| (time, vec![value.x, value.y, value.z, value.w]);
        add(Property::Translation(joint), &mut node.translation_keys.iter().map(of_vector))?;
        add(Property::Rotation(joint), &mut node.rotation_keys.iter().map(of_rotation))?;
        add(Property::Scale(joint), &mut node.scale_keys.iter().map(of_vector))?;
    }
    for element in &baked.elements {
        let kind = scene.elements[element.element_id as usize].type_;
        for property in &element.props {
            if let Some((channel, firsts)) =
                blends.get(&element.element_id).filter(|_| property.name == "DeformPercent")
            {
                for &first in firsts {
                    add(
                        Property::Weights(first..first + channel.keyframes.len()),
                        &mut blend_keys(channel, &property.keys),
                    )?;
                }
            } else if !property.constant_value {
                undrawn.add_present([
                    ("animated visibility", property.name == "Visibility"),
                    ("animated materials", matches!(kind, ufbx::ElementType::Material | ufbx::ElementType::Texture)),
                ]);
            }
        }
    }
    let duration = if baked.playback_duration > 0.0 { baked.playback_duration } else { baked.key_time_max.max(0.0) };
    Ok(Clip { name, duration: duration as f32, repeats: None, channels })
}

/// Keys of a channel's percentage, as keys of its shapes' weights.
fn blend_keys(channel: &ufbx::BlendChannel, keys: &[ufbx::BakedVec3]) -> impl Iterator<Item = (f64, Vec<f64>)> {
    // The weights of several shapes are not linear in the percentage.
    let steps = if channel.keyframes.len() > 1 { 16 } else { 1 };
    let between = keys.windows(2).flat_map(move |pair| {
        let shares = (1..=steps).map(move |step| f64::from(step) / f64::from(steps));
        shares.map(|share| (pair[0].time.lerp(pair[1].time, share), pair[0].value.x.lerp(pair[1].value.x, share)))
    });
    let all = keys.first().map(|key| (key.time, key.value.x)).into_iter().chain(between);
    all.map(|(time, percent)| (time, shape_weights(&channel.keyframes, percent / 100.0)))
}

/// The two shapes on either side of `weight` share it. The mesh itself stands at 0.
fn shape_weights(shapes: &[ufbx::BlendKeyframe], weight: f64) -> Vec<f64> {
    let mut stops: Vec<_> = shapes.iter().enumerate().map(|(index, key)| (key.target_weight, Some(index))).collect();
    stops.push((0.0, None));
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut weights = vec![0.0; shapes.len()];
    if let Some(last) = stops.len().checked_sub(2) {
        let at = stops.partition_point(|stop| stop.0 <= weight).saturating_sub(1).min(last);
        let share = Some((weight - stops[at].0) / (stops[at + 1].0 - stops[at].0)).filter(|share| share.is_finite());
        for ((_, shape), share) in stops[at..].iter().zip(share.into_iter().flat_map(|share| [1.0 - share, share])) {
            if let &Some(shape) = shape {
                weights[shape] = share;
            }
        }
    }
    weights
}
