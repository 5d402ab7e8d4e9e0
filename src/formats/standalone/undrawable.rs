//! Valid WGSL that no pipeline of ours could take. The device would refuse it too, but could not say where.

use naga::{Binding, Expression, Handle, ImageClass, Module, ScalarKind, ShaderStage, Type, TypeInner};

use crate::diag::Diagnostic;
use crate::shader::{MappedText, Stages, ends, locations};

/// The last location that a mesh fills, always with floats.
const LAST_ATTRIBUTE: u32 = 6;

/// The first reason, if there is one.
pub fn reason(module: &Module, source: &MappedText, stages: &Stages) -> Option<Diagnostic> {
    // A depth texture that no stage reads does no harm.
    let reads_depths = module
        .global_variables
        .iter()
        .any(|(_, it)| is_depth(module, it.ty) && stages.textures().any(|read| Some(read) == it.name.as_deref()));
    let depth = if reads_depths { filtered_depths(module) } else { None };
    let depth = depth.map(|name| {
        (name.to_owned(), format!("the depth texture `{name}` can be compared or loaded, but not filtered"))
    });
    let unset = module.overrides.iter().filter(|(_, it)| it.init.is_none()).find_map(|(_, it)| it.name.clone());
    let unset = unset.map(|name| (name.clone(), format!("the override `{name}` needs a default")));
    let unfilled = || attribute(module).filter(|_| stages.preview.attribute.is_none());
    let (name, why) = depth.or(unset).or_else(unfilled).or_else(|| varying(module))?;
    let at = crate::codecs::wgsl::tokens(source.text()).find(|(_, word)| *word == name).map(|(at, _)| at);
    Some(source.error(at.map(|at| at..at + name.len()), format!("this translates but cannot be drawn: {why}")))
}

/// The first depth texture, or argument that is one, that is sampled with no comparison.
fn filtered_depths(module: &Module) -> Option<&str> {
    let functions = module.functions.iter().map(|(_, function)| function);
    functions.chain(module.entry_points.iter().map(|entry| &entry.function)).find_map(|function| {
        function.expressions.iter().find_map(|(_, expression)| {
            let Expression::ImageSample { image, depth_ref: None, .. } = *expression else { return None };
            let (name, ty) = match function.expressions[image] {
                Expression::GlobalVariable(it) => (&module.global_variables[it].name, module.global_variables[it].ty),
                Expression::FunctionArgument(it) => {
                    (&function.arguments[it as usize].name, function.arguments[it as usize].ty)
                }
                _ => return None,
            };
            name.as_deref().filter(|_| is_depth(module, ty))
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
