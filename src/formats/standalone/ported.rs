//! A translation that is opened again. Its attributes mean what their names did in the source's language.

use naga::{BinaryOperator, Expression, Function, Handle, Literal, Module, ShaderStage, Statement};

use super::main_image::RESOLUTION;
use super::names::Part;
use crate::formats::cocos::Geometry;
use crate::shader::attributes::{AttributeValue, STRUCTURE};
use crate::shader::glsl::TARGET_HEIGHT;
use crate::shader::{Stages, d3d9, interface, ir, locations};

/// What its attributes are given, if the vertex stage takes them as a translation does.
pub fn attribute_values(stages: &Stages) -> Option<AttributeValue> {
    let module = stages.vertex.module();
    let entry = module.entry_points.get(stages.vertex.index)?;
    let mut types = entry.function.arguments.iter().filter_map(|argument| module.types[argument.ty].name.as_ref());
    types.find(|name| name.starts_with(STRUCTURE))?;

    let attributes = interface(&module, entry, false);
    let is_semantic = |name: &str| !name.contains(char::is_lowercase) && name.ends_with(|c: char| c.is_ascii_digit());
    if attributes.iter().all(|it| is_semantic(&it.name)) {
        return Some(d3d9::attribute);
    }
    if !is_cocos(stages) {
        return Some(super::names::attribute);
    }
    // A particle's position is not the mesh's, so it did not get that location.
    let geometry = if !attributes.iter().any(|it| it.name.starts_with("a_position") && it.number != 0) {
        Geometry::Mesh
    } else if attributes.iter().any(|it| it.name == "a_texCoord" && it.lanes == 4) {
        Geometry::Trail
    } else {
        Geometry::Particle
    };
    Some(geometry.dialect().attribute)
}

fn is_cocos(stages: &Stages) -> bool {
    stages.members().any(|member| member.name.starts_with("cc_"))
}

/// Whether it is of GLSL that finds its place by `gl_FragCoord` alone, and so counts a texture's rows from the bottom.
pub fn is_upside_down(stages: &Stages, module: &Module) -> bool {
    let inputs = locations(module, ShaderStage::Fragment);
    let has_uv = inputs.iter().any(|it| it.size.is_some_and(|size| Part::named(&it.name, size) == Some(Part::Uv)));
    let has = |name: &str| stages.members().any(|member| member.name == name);
    let is_shadertoy =
        has(RESOLUTION) && module.functions.iter().any(|(_, it)| it.name.as_deref() == Some("mainImage"));
    !has_uv && !is_cocos(stages) && stages.fragment.info.reads_position && (has(TARGET_HEIGHT) || is_shadertoy)
}

/// Whether the vertex stage halves a `z + w`, or sets a `z` to a share of that, which takes OpenGL's clip depth to WGSL's.
pub fn remaps_depth(stages: &Stages) -> bool {
    fn lane(function: &Function, value: Handle<Expression>) -> Option<u32> {
        match function.expressions[value] {
            Expression::Load { pointer } => lane(function, pointer),
            Expression::AccessIndex { index, .. } => Some(index),
            _ => None,
        }
    }
    let scales_sum = |function: &Function, value: Handle<Expression>| {
        let Expression::Binary { left, right, .. } = function.expressions[value] else { return None };
        let is_sum = |part| match function.expressions[part] {
            Expression::Binary { op: BinaryOperator::Add, left, right } => {
                matches!([lane(function, left), lane(function, right)], [Some(2), Some(3)] | [Some(3), Some(2)])
            }
            _ => false,
        };
        if is_sum(left) { Some(right) } else { is_sum(right).then_some(left) }
    };
    let module = stages.vertex.module();
    let entry = module.entry_points.get(stages.vertex.index).map(|entry| &entry.function);
    let halves = |function: &Function| {
        let mut scales = function.expressions.iter().filter_map(|(value, _)| scales_sum(function, value));
        scales.any(|scale| matches!(function.expressions[scale], Expression::Literal(Literal::F32(0.5 | 2.0))))
    };
    let sets_z = |function: &Function, statement: &Statement| {
        let &Statement::Store { pointer, value } = statement else { return false };
        lane(function, pointer) == Some(2) && scales_sum(function, value).is_some()
    };
    entry.is_some_and(halves)
        || ir::functions(&module)
            .any(|function| ir::statements(&function.body).iter().any(|(it, _)| sets_z(function, it)))
}
