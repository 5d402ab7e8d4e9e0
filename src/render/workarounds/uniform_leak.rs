//! A work-around for three bugs in Mesa's software driver.
//!
//! It can crash when it specialises a stage for the values in a fourth uniform block, which it does only for those at
//! fixed offsets. Storage buffers are no way out: they read as zero just outside a triangle, which spoils gradients.
//! And it specialises a stage that branches on a uniform anew in every frame, and never frees the half megabyte.
//! So each block is read as the first of two, through an index that the driver cannot tell is always zero.

use wgpu::ShaderStages;

use crate::scene::{EntryPoint, Program, Resource};
pub use crate::shader::passes::indirect_size as bound_size;

const MAX_BINDING_BYTES: usize = 65536;

/// Whether the driver may specialise a stage in every frame. It does not for those built on `common.wgsl`, which would
/// gain too little.
fn may_leak(entry: &EntryPoint) -> bool {
    entry.info.branches && !entry.info.uniforms.is_empty() && !entry.is_built_in
}

/// Whether the vertex and the fragment stage need [`crate::shader::passes::indirect_uniforms`] on that driver, and can
/// have it. It makes a stage that indexes a large array slow to compile.
pub fn stages_at_risk(program: &Program) -> [bool; 2] {
    let blocks = |stage| {
        program.bindings.iter().filter(move |it| it.stages.intersects(stage)).filter_map(|it| match it.resource {
            Resource::Uniforms { size, .. } => Some(size as usize),
            Resource::Texture { .. } | Resource::Sampler { .. } | Resource::Storage => None,
        })
    };
    let stages = [(ShaderStages::VERTEX, &program.vertex), (ShaderStages::FRAGMENT, &program.fragment)];
    let fits = blocks(ShaderStages::VERTEX_FRAGMENT).all(|size| bound_size(size) <= MAX_BINDING_BYTES);
    stages.map(|(stage, entry)| fits && (blocks(stage).count() > 3 || may_leak(entry)))
}
