//! Valid WGSL that no pipeline of ours could take. The device would refuse it too, but could not say where.

use naga::{Binding, Expression, Handle, ImageClass, Module, ScalarKind, ShaderStage, Type, TypeInner};

use crate::diag::Diagnostic;
use crate::shader::{MappedText, Stages, ends, locations};

/// The last location that a mesh fills, always with floats.
const LAST_ATTRIBUTE: u32 = 6;

/// The first reason, if there is one.
pub fn reason(module: &Module, source: &MappedText, stages: &Stages) -> Option<Diagnostic> {
    let depth = module.global_variables.iter().filter(|_| filters_depths(module)).find_map(|(_, variable)| {
        let is_depth = is_depth(module, variable.ty);
        let name = variable.name.as_deref().filter(|name| is_depth && stages.textures().any(|read| read == *name))?;
        Some((name.to_owned(), format!("the depth texture `{name}` can be compared or loaded, but not filtered")))
    });
    let unset = module.overrides.iter().filter(|(_, it)| it.init.is_none()).find_map(|(_, it)| it.name.clone());
    let unset = unset.map(|name| (name.clone(), format!("the override `{name}` needs a default")));
    let unfilled = || attribute(module).filter(|_| stages.preview.attribute.is_none());
    let (name, why) = depth.or(unset).or_else(unfilled).or_else(|| varying(module))?;
    let at = crate::codecs::wgsl::tokens(source.text()).find(|(_, word)| *word == name).map(|(at, _)| at);
    Some(source.error(at.map(|at| at..at + name.len()), format!("this translates but cannot be drawn: {why}")))
}

/// Whether a depth texture is sampled with no comparison.
fn filters_depths(module: &Module) -> bool {
    let functions = module.functions.iter().map(|(_, function)| function);
    functions.chain(module.entry_points.iter().map(|entry| &entry.function)).any(|function| {
        function.expressions.iter().any(|(_, expression)| {
            let Expression::ImageSample { image, depth_ref: None, .. } = *expression else { return false };
            match function.expressions[image] {
                Expression::GlobalVariable(global) => is_depth(module, module.global_variables[global].ty),
                Expression::FunctionArgument(index) => is_depth(module, function.arguments[index as usize].ty),
                _ => false,
            }
        })
    })
}

fn is_depth(module: &Module, ty: Handle<Type>) -> bool {
    matches!(module.types[ty].inner, TypeInner::Image { class: ImageClass::Depth { .. }, .. })
}

/// The name to blame, and why.
type Reason = Option<(String, String)>;

fn attribute(module: &Module) -> Reason {
    let entry = module.entry_points.iter().find(|entry| entry.stage == ShaderStage::Vertex)?;
    ends(module, entry, false).into_iter().find_map(|(name, ty, binding)| {
        let (Some(name), &Some(Binding::Location { location, .. })) = (name, binding) else { return None };
        let is_filled = location <= LAST_ATTRIBUTE && module.types[ty].inner.scalar_kind() == Some(ScalarKind::Float);
        let why = format!("meshes have floats at locations 0 to {LAST_ATTRIBUTE}, and nothing for the input `{name}`");
        (!is_filled).then(|| (name.clone(), why))
    })
}

fn varying(module: &Module) -> Reason {
    module.entry_points.iter().find(|entry| entry.stage == ShaderStage::Vertex)?;
    let written = locations(module, ShaderStage::Vertex);
    let mut read = locations(module, ShaderStage::Fragment).into_iter();
    let unmatched = read.find(|read| written.iter().all(|output| output.number != read.number))?;
    let why = format!("the vertex stage has no output to match `{}`", unmatched.name);
    Some((unmatched.name, why))
}
