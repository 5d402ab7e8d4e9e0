//! A way round three faults of Mesa's software driver.
//!
//! It can crash when it specialises a stage for the values in a fourth uniform block, which it does only for those at
//! fixed offsets. Storage buffers are no way out: they read as zero just outside a triangle, which spoils gradients.
//! And it specialises a stage that branches on a uniform anew in every frame, and never frees the half megabyte.
//! So each block is read as the first of two, through an index that the driver cannot tell is always zero.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::ShaderStages;

use crate::format::text::identifiers;
use crate::format::wgsl::blank_comments;
use crate::model::{Program, Resource};

const UNIFORM: &str = "var<uniform>";
const MAX_BINDING_BYTES: usize = 65536;

pub fn is_driver_of(adapter: &wgpu::AdapterInfo) -> bool {
    adapter.name.starts_with("llvmpipe")
}

/// The bytes that are bound for a block of `size`, in a program that [`is_at_risk`]. Only the block's own matter.
pub fn bound_size(size: usize) -> usize {
    2 * size.next_multiple_of(16) + 16
}

/// Whether a stage may be specialised in every frame. Those built on `common.wgsl` gain too little for the driver to.
fn may_leak(wgsl: &str) -> bool {
    let branches = identifiers(wgsl).any(|word| matches!(word, "if" | "loop" | "for" | "while" | "switch"));
    branches && wgsl.contains(UNIFORM) && !wgsl.contains("fn fog_amount(")
}

pub fn is_at_risk(device: &wgpu::Device, program: &Program) -> bool {
    let blocks = |stage| {
        program.bindings.iter().filter(move |it| it.stages.intersects(stage)).filter_map(|it| match it.resource {
            Resource::Uniforms { size, .. } => Some(size as usize),
            Resource::Texture { .. } | Resource::Sampler { .. } => None,
        })
    };
    let stages = [(ShaderStages::VERTEX, &program.vertex.0), (ShaderStages::FRAGMENT, &program.fragment.0)];
    is_driver_of(&device.adapter_info())
        && stages.into_iter().any(|(stage, wgsl)| blocks(stage).count() > 3 || may_leak(wgsl))
        && blocks(ShaderStages::VERTEX_FRAGMENT).all(|size| bound_size(size) <= MAX_BINDING_BYTES)
}

/// One stage of a program at risk, whose entry point starts by copying each of its blocks to a variable.
pub fn indirect(program: &Program, stage: ShaderStages) -> Option<String> {
    let (wgsl, entry) = if stage == ShaderStages::VERTEX { &program.vertex } else { &program.fragment };
    let (module, code) = (naga::front::wgsl::parse_str(wgsl).ok()?, blank_comments(wgsl));
    let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module).ok()?;
    let uses = info.get_entry_point(module.entry_points.iter().position(|it| it.name == *entry)?);
    // Another entry point's block may have the same binding, so the binding does not tell.
    let is_read = |name: &str| {
        module.global_variables.iter().any(|(handle, it)| it.name.as_deref() == Some(name) && !uses[handle].is_empty())
    };
    let mut parts = code.split(UNIFORM);
    let (mut text, mut copies) = (parts.next()?.to_owned(), String::new());
    for part in parts {
        let (declaration, rest) = part.split_once(';')?;
        let (name, ty) = declaration.split_once(':').map(|(name, ty)| (name.trim(), ty))?;
        text += &format!(
            "{UNIFORM} sl_{name}: sl_Two_{name}; var<private> {name}: {ty}; struct sl_One_{name} {{ @align(16) block: {ty} }} \
             struct sl_Two_{name} {{ both: array<sl_One_{name}, 2>, any: u32 }}{rest}"
        );
        // The second bit of a square is never set.
        copies.extend(
            is_read(name).then(|| format!("{name} = sl_{name}.both[(sl_{name}.any * sl_{name}.any) & 2u].block; ")),
        );
    }
    let head = text.find(&format!("fn {entry}("))?;
    text.insert_str(head + text[head..].find('{')? + 1, &copies);
    Some(text)
}
