//! One buffer that holds every uniform block of a graph.

use std::collections::HashMap;
use std::num::NonZeroU64;
use std::ops::Range;

use super::queue::Item;
use super::workarounds::uniform_leak;
use crate::scene::{Fill, Frame, FrameInputs, Pass, Resource, Scalar, SceneGraph, Source, Step};

/// The strictest offset alignment that WebGPU allows a device.
const ALIGNMENT: usize = 256;
/// Writing this many unchanged bytes costs less than another write.
const MAX_GAP: usize = 64 << 10;

/// A uniform block's range in the buffer. Items with identical contents share it.
struct Slot {
    /// The first item that uses it, and the binding's index in that item's program.
    item: Item,
    binding: usize,
    offset: usize,
    size: usize,
    /// The serial number of the last write that filled it.
    filled: u64,
}

/// A program's address, its binding, and where they matter the material's pass and the object.
type SlotKey = (usize, usize, Option<(usize, usize)>, Option<Object>);

#[derive(PartialEq, Eq, Hash)]
enum Object {
    /// Static objects share a slot if their transforms are equal, all or none have vertex colours, and their own light
    /// has one address.
    Static([u32; 16], bool, Option<usize>),
    Animated(usize),
}

#[derive(Default)]
pub struct Uniforms {
    slots: Vec<Slot>,
    shared: HashMap<SlotKey, usize>,
    bytes: Vec<u8>,
    writes: u64,
}

fn pass_of(graph: &SceneGraph, item: Item) -> &Pass {
    &graph.material_of(item.instance).passes[item.pass]
}

impl Uniforms {
    /// The slot for a binding; `None` if it is not a uniform block.
    pub fn reserve(&mut self, graph: &SceneGraph, item: Item, binding: usize) -> Option<usize> {
        let program = &pass_of(graph, item).program;
        let Resource::Uniforms { size, fills } = &program.bindings[binding].resource else { return None };
        let per_material = fills.iter().any(|fill| matches!(fill.source, Source::Value(_) | Source::Squared(_)));
        let per_object = fills.iter().any(|fill| matches!(fill.source, Source::Input(input) if input.per_object));
        let material = per_material.then_some((graph.instances[item.instance].material, item.pass));
        let object = per_object.then(|| match &graph.instances[item.instance] {
            instance if instance.moves() => Object::Animated(item.instance),
            instance => {
                let light = instance.light.as_ref().map(|light| std::sync::Arc::as_ptr(light).addr());
                Object::Static(
                    instance.transform.to_cols_array().map(f32::to_bits),
                    instance.mesh.colors.is_some(),
                    light,
                )
            }
        });
        let key = (std::sync::Arc::as_ptr(program).addr(), binding, material, object);
        Some(*self.shared.entry(key).or_insert_with(|| {
            let (offset, size) = (self.bytes.len(), (*size as usize).next_multiple_of(16));
            self.bytes.resize((offset + size).next_multiple_of(ALIGNMENT), 0);
            self.slots.push(Slot { item, binding, offset, size, filled: 0 });
            self.slots.len() - 1
        }))
    }

    /// With room after the last slot for the longest binding.
    pub fn size(&self) -> u64 {
        (self.bytes.len() + uniform_leak::bound_size(self.slots.iter().map(|slot| slot.size).max().unwrap_or(0))) as u64
    }

    pub fn binding<'a>(&self, buffer: &'a wgpu::Buffer, slot: usize, indexed: bool) -> wgpu::BindingResource<'a> {
        let Slot { offset, size, .. } = self.slots[slot];
        wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer,
            offset: offset as u64,
            size: NonZeroU64::new(if indexed { uniform_leak::bound_size(size) } else { size } as u64),
        })
    }

    /// Brings `slots` up to date, and returns the parts of [`Self::bytes`] that have changed.
    pub fn fill(&mut self, frame: &Frame, step: &Step, slots: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
        let (mut changed, mut name) = (Vec::new(), String::new());
        self.writes += 1;
        let (graph, inputs) = (&frame.scene.graph, &frame.inputs_for(step));
        for slot in slots {
            let slot = &mut self.slots[slot];
            if std::mem::replace(&mut slot.filled, self.writes) == self.writes {
                continue;
            }
            let Resource::Uniforms { fills, .. } = &pass_of(graph, slot.item).program.bindings[slot.binding].resource
            else {
                continue;
            };
            let mut is_changed = false;
            for fill in fills {
                let words =
                    self.bytes[slot.offset + fill.offset as usize..slot.offset + slot.size].as_chunks_mut::<4>().0;
                for (word, number) in words
                    .iter_mut()
                    .zip(numbers(fill, frame, step, inputs, slot.item, &mut name))
                    .take(fill.count as usize)
                {
                    let new = match fill.scalar {
                        Scalar::Float => number.to_le_bytes(),
                        Scalar::Int => (number as i32).to_le_bytes(),
                    };
                    is_changed |= std::mem::replace(word, new) != new;
                }
            }
            changed.extend(is_changed.then_some(slot.offset..slot.offset + slot.size));
        }
        changed.sort_unstable_by_key(|range| range.start);
        changed.dedup_by(|next, before| {
            let is_near = next.start < before.end + MAX_GAP;
            before.end = if is_near { next.end } else { before.end };
            is_near
        });
        changed
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// The components of a fill, which is at most 4 floats. `param_name` is scratch space.
fn numbers(
    fill: &Fill,
    frame: &Frame,
    step: &Step,
    inputs: &FrameInputs,
    item: Item,
    param_name: &mut String,
) -> [f32; 4] {
    let indices = [0, 1, 2, 3].map(|index| fill.first as usize + index);
    let graph = &frame.scene.graph;
    let value = match &fill.source {
        Source::Input(input) => {
            let all = (input.read)(inputs, &frame.pose.objects[item.instance]).0;
            return indices.map(|index| all.get(index).copied().unwrap_or(0.0));
        }
        Source::Constant(value) => Some(value),
        Source::Frame(name) => step.values.get(*name).or_else(|| frame.values.get(*name)),
        Source::Value(name) | Source::Squared(name) => {
            let material = &graph.materials[graph.instances[item.instance].material];
            // `Material::param_name` would allocate for each uniform of each frame.
            let edited = material.params.first().and_then(|_| {
                param_name.clear();
                param_name.extend([&material.name, ".", name]);
                frame.scene.values.get(param_name)
            });
            pass_of(graph, item)
                .values
                .get(name)
                .or(edited)
                .or_else(|| material.values.get(name))
                .or_else(|| step.values.get(name))
                .or_else(|| frame.values.get(name))
        }
    };
    let factor = match (&fill.source, frame.pose.factors.get(&graph.instances[item.instance].material)) {
        (Source::Value(name) | Source::Squared(name), Some(Some(factors))) => factors.get(name),
        _ => None,
    };
    let animated = value.zip(factor).map(|(value, factor)| value.times(factor));
    let value = animated.as_ref().or(value);
    let power = |index| if index < 3 && matches!(fill.source, Source::Squared(_)) { 2 } else { 1 };
    indices.map(|index| value.map_or(0.0, |value| value.component(index).powi(power(index))))
}
