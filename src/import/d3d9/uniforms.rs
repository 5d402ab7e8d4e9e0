//! Uniforms as the scene's inputs or as parameters.

use super::names::{self, Bound};
use super::plan::{Plan, Settled};
use crate::format::d3d9::{Annotation, Base, Numeric, Shape, Type, Variable};
use crate::import::Setup;
use crate::model::{Fill, Source};
use crate::params::{Kind, Param, Value, parse_color};
use crate::shader::Member;
use crate::shader::d3d9::{Module, Uniform};

/// The colours that WPF's shaders most often name as defaults.
const COLORS: [(&str, &str); 14] = [
    ("black", "#000000"),
    ("white", "#FFFFFF"),
    ("red", "#FF0000"),
    ("green", "#008000"),
    ("blue", "#0000FF"),
    ("yellow", "#FFFF00"),
    ("cyan", "#00FFFF"),
    ("magenta", "#FF00FF"),
    ("orange", "#FFA500"),
    ("purple", "#800080"),
    ("navy", "#000080"),
    ("gray", "#808080"),
    ("lime", "#00FF00"),
    ("transparent", "#00FFFFFF"),
];

fn numbers<'v, E>(variable: &'v Variable<E>, names: &[&str]) -> Option<&'v [f32]> {
    if let Some(Annotation::Numbers(numbers)) = variable.annotation(names) { Some(numbers) } else { None }
}

fn text<'v, E>(variable: &'v Variable<E>, names: &[&str]) -> Option<&'v str> {
    if let Some(Annotation::Text(text)) = variable.annotation(names) { Some(text) } else { None }
}

/// Its initializer's numbers, or else those of its `<defaultValue>`. A compiled effect gives zeros for none.
fn default<E>(variable: &Variable<E>) -> Option<Vec<f32>> {
    let color = text(variable, &["defaultValue"]).and_then(|text| {
        let hex = COLORS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map_or(text, |(_, hex)| hex);
        let mut color = parse_color(hex, 4)?;
        color.rotate_left(usize::from(hex.len() == 9));
        Some(color)
    });
    let stated = [Some(variable.default.clone()), numbers(variable, &["defaultValue"]).map(Vec::from), color];
    let found = stated.into_iter().flatten().find(|numbers| numbers.iter().any(|number| *number != 0.0))?;
    Some(found.into_iter().cycle().take(variable.ty.count()).collect())
}

/// `count` numbers of the type `ty`.
fn param<E>(name: &str, variable: &Variable<E>, ty: Numeric, numbers: Vec<f32>) -> (Param, Value) {
    let hints =
        format!("{name} {} {}", variable.semantic, text(variable, &["UIWidget", "SasUiControl"]).unwrap_or_default())
            .to_lowercase();
    let is_color = ["colo", "diffuse", "ambient", "emissive", "tint"].iter().any(|word| hints.contains(word));
    let is_color = is_color
        && matches!(ty.shape, Shape::Vector(3 | 4))
        && numbers.iter().all(|number| (0.0..=16.0).contains(number));
    let (kind, value) = match numbers[..] {
        [number] if ty.base == Base::Bool => (Kind::Bool, Value::Bool(number != 0.0)),
        [number] => (Kind::Float, Value::Float(number)),
        _ if is_color && numbers.len() == ty.count() => (Kind::Color(numbers.len()), Value::Floats(numbers)),
        _ => (Kind::Vector(numbers.len()), Value::Floats(numbers)),
    };
    let described = text(variable, &["summary", "UIHelp", "SasUiDescription", "UIName", "SasUiLabel"])
        .filter(|text| !text.is_empty());
    let mut param = Param::new(
        name,
        kind,
        described.map_or_else(|| format!("A uniform {} of the shader.", variable.ty), str::to_owned),
    );
    let end = |names| self::numbers(variable, names).and_then(|numbers| numbers.first().copied());
    let (first, whole) = (value.component(0), ty.base.is_whole());
    let low = end(&["UIMin", "SasUiMin", "minValue"]).unwrap_or((2.0 * first).min(0.0));
    let high = end(&["UIMax", "SasUiMax", "maxValue"])
        .unwrap_or(if first > 1.0 { 2.0 * first } else { 1.0 }.max(if whole { 8.0 } else { 0.0 }));
    if low < high && high.is_finite() && low.is_finite() && !is_color {
        param.range = low..=high;
    }
    // An `int` may be negative, and a shader may use a colour's name for anything.
    param.limits = f32::MIN..=f32::MAX;
    (param, value)
}

fn whole_param<E>(variable: &Variable<E>) -> Option<(Param, Value)> {
    let numbers = default(variable).unwrap_or_else(|| vec![0.0; variable.ty.count()]);
    Some(param(&variable.name, variable, variable.ty.element().numeric()?, numbers))
}

/// The numbers that a variable has when a material is made: as `setup` gives them, or else its default.
pub fn given<E>(variable: &Variable<E>, setup: &Setup) -> Vec<f32> {
    let Some((param, default)) = whole_param(variable) else { return variable.default.clone() };
    let value = setup
        .set_value(&format!("material.{}", variable.name))
        .and_then(|text| param.parse(text).ok())
        .unwrap_or(default);
    (0..variable.ty.count()).map(|at| value.component(at)).collect()
}

/// Gives the uniforms of a technique's passes their meanings.
pub struct Binder<'a> {
    pub plan: &'a Plan,
    pub setup: &'a Setup,
    /// Each with its variable's place among the others.
    pub params: Vec<(usize, Param, Value)>,
    /// Each uniform that the scene fills, and with which input.
    pub bound: Vec<(String, &'static str)>,
}

impl<'a> Binder<'a> {
    pub fn new(plan: &'a Plan, setup: &'a Setup) -> Self {
        let switches = plan.variables.iter().enumerate().filter(|(_, variable)| plan.switches.contains(&variable.name));
        let params = switches.filter_map(|(order, variable)| {
            whole_param(variable).map(|(param, value)| (order, Param { is_switch: true, ..param }, value))
        });
        Self { plan, setup, params: params.collect(), bound: Vec::new() }
    }

    /// The fills of a module's uniform block, which has `members`. A material `on_model` gets usual values.
    pub fn fills(&mut self, module: &Module, members: &[Member], on_model: bool) -> Vec<Fill> {
        let runs = members.iter().flat_map(|member| &member.runs);
        let places: Vec<_> = runs.flat_map(|run| (0..run.count).map(|at| (run.offset + 4 * at, run.scalar))).collect();
        let mut cells: Vec<_> = module.ones.iter().map(|&cell| (cell, Source::Constant(1.0.into()), 0)).collect();
        for uniform in &module.uniforms {
            let sources = self.sources(uniform, on_model);
            cells.extend(uniform.cells.iter().filter_map(|&(number, cell)| {
                sources.get(number).map(|(source, first)| (cell, source.clone(), *first))
            }));
        }
        let mut fills = Vec::<Fill>::new();
        for (cell, source, first) in cells {
            let (Some(&(offset, scalar)), first) = (places.get(cell), first as u32) else { continue };
            let follows = |last: &&mut Fill| {
                (last.offset + 4 * last.count, last.first + last.count, last.scalar) == (offset, first, scalar)
                    && last.count < 4
            };
            match fills.last_mut().filter(follows).filter(|last| is_same(&last.source, &source)) {
                Some(last) => last.count += 1,
                None => fills.push(Fill { offset, first, count: 1, scalar, source }),
            }
        }
        fills
    }

    /// For each of a uniform's numbers, its source and which of that source's numbers it is.
    fn sources(&mut self, uniform: &Uniform, on_model: bool) -> Vec<(Source, usize)> {
        let known = self
            .plan
            .variables
            .iter()
            .enumerate()
            .find(|(_, it)| it.name == uniform.name && it.ty.count() == uniform.ty.count());
        let own = Variable::<Settled> {
            default: uniform.default.clone(),
            ..Variable::new(&uniform.name, uniform.ty.clone())
        };
        let (order, variable) = known.unwrap_or((usize::MAX, &own));
        let (stated, mut sources) = (default(variable), Vec::new());
        // A structure has a parameter for each member, and anything else one for the whole.
        let parts = match uniform.ty.element() {
            Type::Numeric(numeric, _) => vec![(uniform.name.clone(), *numeric, uniform.ty.count())],
            _ => uniform
                .ty
                .leaves(&uniform.name)
                .into_iter()
                .map(|(name, numeric, _)| (name, numeric, numeric.count()))
                .collect(),
        };
        for (name, ty, count) in parts {
            let stem = names::stem(&name.replace('.', "_"));
            let is_matrix = matches!(ty.shape, Shape::Matrix(..));
            let by_name = || names::bound(&stem, false, ty).filter(|_| stated.is_none() || is_matrix);
            let is_set = self.setup.set_value(&format!("material.{name}")).is_some()
                || self.plan.switches.contains(&name)
                || self.setup.game_constants.contains(&name);
            match names::bound(&names::stem(&variable.semantic), true, ty)
                .or_else(by_name)
                .filter(|_| !is_set && (count == ty.count() || !is_matrix))
            {
                Some(bound) => {
                    self.bound.extend(Some((name, bound.input.name)).filter(|it| !self.bound.contains(it)));
                    sources.extend((0..count).map(|at| {
                        input(Bound { transposed: bound.transposed != uniform.column_vectors, ..bound }, ty, at)
                    }));
                }
                None => {
                    let usual = || {
                        names::usual(&stem, ty)
                            .or(names::usual(&names::stem(&variable.semantic), ty))
                            .filter(|_| on_model)
                    };
                    let numbers = stated.as_ref().map(|all| all[sources.len()..][..count].to_vec());
                    let numbers = numbers
                        .or_else(|| usual().map(|one| one.repeat(count / one.len())))
                        .unwrap_or_else(|| vec![0.0; count]);
                    sources.extend((0..count).map(|at| (Source::Value(name.clone()), at)));
                    if self.params.iter().all(|(_, param, _)| param.name != name) {
                        let (param, value) = param(&name, variable, ty, numbers);
                        self.params.push((order, param, value));
                    }
                }
            }
        }
        sources
    }
}

/// Number `at` of a uniform that the scene fills. A matrix's rows are the input's columns. Only the first of an array is lit.
fn input(Bound { input, first, transposed, opaque }: Bound, ty: Numeric, at: usize) -> (Source, usize) {
    let (row, column) = (at / ty.size().1, at % ty.size().1);
    match ty.shape {
        Shape::Matrix(..) => (Source::Input(input), if transposed { 4 * column + row } else { 4 * row + column }),
        _ if row > 0 => (Source::Constant(0.0.into()), 0),
        _ if column == 3 && opaque => (Source::Constant(1.0.into()), 0),
        _ => (Source::Input(input), first + column),
    }
}

fn is_same(a: &Source, b: &Source) -> bool {
    match (a, b) {
        (Source::Value(a), Source::Value(b)) => a == b,
        (Source::Input(a), Source::Input(b)) => a.name == b.name,
        _ => false,
    }
}
