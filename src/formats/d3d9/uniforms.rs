//! Uniforms as the scene's inputs or as parameters.

use super::names::{self, Bound};
use super::plan::Plan;
use super::states::Settled;
use super::variables::{default, param, whole_param};
use crate::options::CompileRequest;
use crate::params::{Param, Value};
use crate::scene::{Fill, Source};
use crate::shader::Member;
use crate::shader::d3d9::bytecode::{Numeric, Shape, Type, Variable};
use crate::shader::d3d9::{Module, Uniform};

/// Binds each uniform of a technique's passes to a scene input or a parameter.
pub struct Binder<'a> {
    pub plan: &'a Plan,
    pub request: &'a CompileRequest,
    /// Each parameter, with its variable's index in declaration order.
    pub params: Vec<(usize, Param, Value)>,
    /// Each uniform that the scene fills, and with which input.
    pub bound: Vec<(String, &'static str)>,
}

impl<'a> Binder<'a> {
    pub fn new(plan: &'a Plan, request: &'a CompileRequest) -> Self {
        let switches = plan.variables.iter().enumerate().filter(|(_, variable)| plan.switches.contains(&variable.name));
        let params = switches.filter_map(|(order, variable)| {
            whole_param(variable).map(|(param, value)| (order, Param { is_switch: true, ..param }, value))
        });
        Self { plan, request, params: params.collect(), bound: Vec::new() }
    }

    /// The fills for the `members` of a module's uniform block. With `on_model`, uninitialised uniforms get visible
    /// defaults.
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

    /// For each component of a uniform, its source and the component of that source.
    fn sources(&mut self, uniform: &Uniform, on_model: bool) -> Vec<(Source, usize)> {
        let known = self
            .plan
            .variables
            .iter()
            .enumerate()
            .find(|(_, it)| it.name == uniform.name && it.ty.count() == uniform.ty.count());
        let undeclared = Variable::<Settled> {
            default: uniform.default.clone(),
            ..Variable::new(&uniform.name, uniform.ty.clone())
        };
        let (order, variable) = known.unwrap_or((usize::MAX, &undeclared));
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
            let by_name = || if stated.is_none() || is_matrix { names::bound(&stem, false, ty) } else { None };
            let is_set = self.request.value(&format!("material.{name}")).is_some()
                || self.plan.switches.contains(&name)
                || self.request.stored_constants.contains(&name);
            match names::bound(&names::stem(&variable.semantic), true, ty).or_else(by_name) {
                Some(bound) if !is_set && (count == ty.count() || !is_matrix) => {
                    let entry = (name, bound.input.name);
                    if !self.bound.contains(&entry) {
                        self.bound.push(entry);
                    }
                    sources.extend((0..count).map(|at| {
                        input(Bound { transposed: bound.transposed != uniform.column_vectors, ..bound }, ty, at)
                    }));
                }
                _ => {
                    let usual = || {
                        if !on_model {
                            return None;
                        }
                        names::usual(&stem, ty).or(names::usual(&names::stem(&variable.semantic), ty))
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

/// The source of component `at` of a uniform that the scene fills. A matrix's rows are the input's columns. In an array
/// of vectors, such as lights, only the first element is filled and the rest are zero.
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
        (Source::Input(a), Source::Input(b)) => a == b,
        _ => false,
    }
}
