//! Makes one program from the vertex stage of one and the fragment stage of another.

use naga::{Module, ShaderStage};
use wgpu_types::ShaderStages;

use super::varyings::{Location, entry_locations};
use super::{passes, wgsl};
use crate::diag::{Diagnostic, Result};
use crate::scene::{self, EntryPoint, Program};

/// Added to the vertex stage's binding numbers, which keeps them apart from the fragment stage's.
const SHIFT: u32 = 500;

/// What the vertex stage of `program` writes, or its fragment stage reads.
pub fn stage_locations(program: &Program, stage: ShaderStage) -> Vec<Location> {
    let entry = if stage == ShaderStage::Vertex { &program.vertex } else { &program.fragment };
    let module = entry.module();
    entry_locations(&module, &module.entry_points[entry.index])
}

/// `entry` alone in a module, as `change` leaves that.
pub fn rewritten(entry: &EntryPoint, change: impl FnOnce(&mut Module)) -> Result<EntryPoint> {
    let mut module = passes::isolate(entry);
    module.entry_points[0].name = "main".into();
    change(&mut module);
    let written = wgsl::write(&module).map_err(|(_, message)| Diagnostic::error(message))?;
    Ok(EntryPoint { is_built_in: entry.is_built_in, ..written.entry_point(0) })
}

/// Makes the change that [`splice`] makes to a stage, which is alone in `module`.
pub fn make_spliceable(module: &mut Module, least_alpha: Option<f32>) {
    if module.entry_points[0].stage == ShaderStage::Vertex {
        let bound = module.global_variables.iter_mut().filter_map(|(_, variable)| variable.binding.as_mut());
        bound.for_each(|place| place.binding += SHIFT);
    } else if let Some(least) = least_alpha {
        passes::alpha_test(module, least);
    }
}

/// A fragment whose alpha is below `least_alpha` is discarded.
pub fn splice(vertex: &Program, fragment: &Program, least_alpha: Option<f32>) -> Result<Program> {
    let written = stage_locations(vertex, ShaderStage::Vertex);
    let unmatched = |read: &&Location| written.iter().all(|output| output.member() != read.member());
    if let Some(read) = stage_locations(fragment, ShaderStage::Fragment).iter().find(unmatched) {
        let message = format!("the vertex shader has no output to match `{} {}`", read.attributes, read.ty);
        return Err(Diagnostic::error(message));
    }
    let first = rewritten(&vertex.vertex, |module| make_spliceable(module, None))?;
    let second = rewritten(&fragment.fragment, |module| make_spliceable(module, least_alpha))?;
    let of = |program: &Program, stages: ShaderStages, shift: u32| {
        let used = program.bindings.iter().filter(|binding| binding.stages.contains(stages));
        used.map(|used| scene::Binding { stages, binding: used.binding + shift, ..used.clone() }).collect::<Vec<_>>()
    };
    let bindings = [of(vertex, ShaderStages::VERTEX, SHIFT), of(fragment, ShaderStages::FRAGMENT, 0)].concat();
    Ok(Program::new(format!("{} with {}", vertex.label, fragment.label), first, second, bindings))
}
