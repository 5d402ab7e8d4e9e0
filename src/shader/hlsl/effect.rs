//! A unit's variables and techniques, in the form that a compiled effect has too.

use super::ast::{Declared, Entry, Expr, ExprKind, TypeName, Unit, Var};
use super::lower::{Evaluator, flatten};
use crate::shader::Sources;
use crate::shader::d3d9::bytecode::{Annotation, Effect, Semantic, Variable};
use crate::shader::token::Fault;

const MAX_NUMBERS: usize = 1 << 20;

pub fn describe(unit: &Unit, sources: &Sources) -> Result<Effect<Entry, Expr>, Fault> {
    let (mut variables, mut numbers) = (Vec::new(), 0);
    for var in unit.globals.iter().filter(|var| !var.is("static") || var.value.as_ref().is_some_and(holds_objects)) {
        let (ty, default) = Evaluator(unit).variable(var)?;
        numbers += ty.bulk();
        if numbers > MAX_NUMBERS {
            let message = format!("the uniforms hold more than the limit of {MAX_NUMBERS} numbers in all");
            return Err(unit.tokens[var.at].over_limit(message));
        }
        let semantic = var.semantic.map(|at| unit.tokens[at].str().into()).unwrap_or_default();
        let mut variable = Variable { semantic, default, ..Variable::new(var.name, ty) };
        for annotation in &var.annotations {
            let value = match annotation.value.as_ref().map(|value| &value.kind) {
                Some(ExprKind::Text(text)) => Annotation::Text(text.clone()),
                _ => Annotation::Numbers(
                    Evaluator(unit).variable(annotation).map(|(_, numbers)| numbers).unwrap_or_default(),
                ),
            };
            variable.annotations.push((annotation.name.into(), value));
        }
        let at = unit.tokens[var.at].site;
        variable.annotations.extend(documentation(&sources.source(at.file).text[..at.offset as usize]));
        for element in var.value.iter().flat_map(flatten) {
            variable.states.extend(if let ExprKind::States(states) = &element.kind {
                Some(states.clone())
            } else {
                None
            });
            variable.programs.extend(if let ExprKind::Compile(entry) = element.kind {
                Some(Some(entry))
            } else {
                None
            });
        }
        variables.push(variable);
    }
    Ok(Effect { variables, techniques: unit.techniques.clone(), programs: unit.entries.clone() })
}

fn holds_objects(value: &Expr) -> bool {
    flatten(value).iter().any(|element| matches!(element.kind, ExprKind::States(_) | ExprKind::Compile(_)))
}

/// The tags in the `///` lines that end `before`, such as `<defaultValue>`. WPF's shaders describe their uniforms so.
fn documentation(before: &str) -> Vec<(String, Annotation)> {
    let lines = before.rsplit('\n').skip(1).map(str::trim).filter(|line| !line.is_empty());
    let comment =
        lines.map_while(|line| line.strip_prefix("///")).fold(String::new(), |later, line| format!("{line}{later}"));
    let tag = |name: &str| {
        let text = comment.split_once(&format!("<{name}>"))?.1.split(['<', '/']).next()?.trim();
        let numbers = text
            .split([',', ' '])
            .filter(|part| !part.is_empty())
            .map(|part| part.parse().ok().filter(|x: &f32| x.is_finite()));
        Some((
            name.into(),
            numbers.collect::<Option<_>>().map_or_else(|| Annotation::Text(text.into()), Annotation::Numbers),
        ))
    };
    ["summary", "minValue", "maxValue", "defaultValue"].into_iter().filter_map(tag).collect()
}

pub fn entry_points(unit: &Unit) -> Vec<(&'static str, bool)> {
    fn usages(unit: &Unit, var: &Var, depth: usize, found: &mut Vec<&'static str>) {
        found.extend(var.semantic.and_then(|at| Semantic::named(unit.tokens[at].str())).map(|semantic| semantic.usage));
        let mut name = &var.ty.name;
        while let TypeName::Declared(index) = name {
            match &unit.types[*index] {
                Declared::Alias(alias) => name = &alias.name,
                Declared::Struct(_, fields) => {
                    return fields.iter().filter(|_| depth < 3).for_each(|field| usages(unit, field, depth + 1, found));
                }
            }
        }
    }
    let entry = |function: &super::ast::Function| {
        let (mut found, outputs) = (Vec::new(), function.parameters.iter().filter(|var| var.is_output()));
        outputs.chain([&function.result]).for_each(|var| usages(unit, var, 0, &mut found));
        (!found.is_empty()).then(|| (function.result.name, !found.contains(&"POSITION")))
    };
    unit.functions.iter().filter_map(entry).collect()
}
