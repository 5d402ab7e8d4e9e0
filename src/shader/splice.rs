//! Makes one program from the vertex stage of one and the fragment stage of another.

use naga::{BinaryOperator, Binding, Block, Expression, Function, Literal, Module, ShaderStage, Span, Statement};
use wgpu::ShaderStages;

use super::validate;
use super::varyings::{Location, locations};
use super::wgsl;
use crate::diag::{Diagnostic, Result};
use crate::model::{self, Program};

/// Added to the vertex stage's binding numbers, which keeps them apart from the fragment stage's.
const SHIFT: u32 = 500;

/// A module with only the one stage of `program`, whose entry point is `main`.
fn isolate(program: &Program, stage: ShaderStage) -> Result<Module> {
    let (text, entry) = if stage == ShaderStage::Vertex { &program.vertex } else { &program.fragment };
    let (mut module, _) = validate::parse(text).map_err(|(_, message)| Diagnostic::error(message))?;
    module.entry_points.retain(|point| point.stage == stage && point.name == *entry);
    module.entry_points.iter_mut().for_each(|point| point.name = "main".into());
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    Ok(module)
}

fn write(module: &Module) -> Result<String> {
    wgsl::write(module).map_err(|(_, message)| Diagnostic::error(message))
}

/// One stage of `program` as `merge` takes it.
fn stage_text(program: &Program, stage: ShaderStage) -> Result<String> {
    write(&isolate(program, stage)?)
}

/// Both stages of several passes, each given with its number, as one module.
pub fn merge_passes<'a>(passes: impl Iterator<Item = (usize, &'a Program)>) -> Result<String> {
    let mut stages = Vec::new();
    for (number, program) in passes {
        for stage in [ShaderStage::Vertex, ShaderStage::Fragment] {
            stages.push((stage_text(program, stage)?, stage, number));
        }
    }
    Ok(super::merge::merge(stages.iter().map(|(text, stage, number)| (&**text, *stage, *number))))
}

/// What the vertex stage of `program` writes, or its fragment stage reads.
pub fn stage_locations(program: &Program, stage: ShaderStage) -> Result<Vec<Location>> {
    Ok(locations(&isolate(program, stage)?, stage))
}

/// A fragment whose alpha is below `least_alpha` is discarded.
pub fn splice(vertex: &Program, fragment: &Program, least_alpha: Option<f32>) -> Result<Program> {
    let (mut first, mut second) = (isolate(vertex, ShaderStage::Vertex)?, isolate(fragment, ShaderStage::Fragment)?);
    let written = locations(&first, ShaderStage::Vertex);
    let unmatched = |read: &&Location| written.iter().all(|output| output.member != read.member);
    if let Some(read) = locations(&second, ShaderStage::Fragment).iter().find(unmatched) {
        let wanted = read.member.replace(&format!(" v{}:", read.number), "");
        let message = format!("the vertex shader has no output to match `{}`", wanted.trim_end_matches([',', ' ']));
        return Err(Diagnostic::error(message));
    }
    let bound = first.global_variables.iter_mut().filter_map(|(_, variable)| variable.binding.as_mut());
    bound.for_each(|place| place.binding += SHIFT);
    least_alpha.into_iter().for_each(|least| add_alpha_test(&mut second, least));
    let of = |program: &Program, stages: ShaderStages, shift: u32| {
        let used = program.bindings.iter().filter(|binding| binding.stages.contains(stages));
        used.map(|used| model::Binding { stages, binding: used.binding + shift, ..used.clone() }).collect::<Vec<_>>()
    };
    Ok(Program {
        label: format!("{} with {}", vertex.label, fragment.label),
        vertex: (write(&first)?.into(), "main".into()),
        fragment: (write(&second)?.into(), "main".into()),
        bindings: [of(vertex, ShaderStages::VERTEX, SHIFT), of(fragment, ShaderStages::FRAGMENT, 0)].concat(),
        discards: fragment.discards || least_alpha.is_some(),
        loops: vertex.loops || fragment.loops,
        rigid: false,
        ..vertex.clone()
    })
}

fn add_alpha_test(module: &mut Module, least: f32) {
    let Some(function) = module.entry_points.first_mut().map(|entry| &mut entry.function) else { return };
    let is_color = |member: &naga::StructMember| matches!(member.binding, Some(Binding::Location { location: 0, .. }));
    // The indices that lead from the result to its alpha.
    let path = match function.result.as_ref().map(|result| &module.types[result.ty].inner) {
        Some(naga::TypeInner::Struct { members, .. }) => {
            members.iter().position(is_color).map(|member| vec![member as u32, 3])
        }
        Some(naga::TypeInner::Vector { .. }) => Some(vec![3]),
        _ => None,
    };
    if let Some(path) = path {
        let mut body = std::mem::take(&mut function.body);
        guard_returns(function, &mut body, &path, least);
        function.body = body;
    }
}

fn guard_returns(function: &mut Function, block: &mut Block, path: &[u32], least: f32) {
    for statement in block.iter_mut() {
        let inner = match statement {
            Statement::Block(block) | Statement::Loop { body: block, .. } => vec![block],
            Statement::If { accept, reject, .. } => vec![accept, reject],
            Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
            &mut Statement::Return { value: Some(value) } => {
                let arena = &mut function.expressions;
                let right = arena.append(Expression::Literal(Literal::F32(least)), Span::UNDEFINED);
                let start = arena.len();
                let left = path
                    .iter()
                    .fold(value, |base, &index| arena.append(Expression::AccessIndex { base, index }, Span::UNDEFINED));
                let condition =
                    arena.append(Expression::Binary { op: BinaryOperator::Less, left, right }, Span::UNDEFINED);
                *statement = Statement::Block(Block::from_vec(vec![
                    Statement::Emit(arena.range_from(start)),
                    Statement::If { condition, accept: Block::from_vec(vec![Statement::Kill]), reject: Block::new() },
                    Statement::Return { value: Some(value) },
                ]));
                continue;
            }
            _ => continue,
        };
        inner.into_iter().for_each(|block| guard_returns(function, block, path, least));
    }
}
