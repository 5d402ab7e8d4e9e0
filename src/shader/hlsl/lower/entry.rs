//! Entry points: semantics in, a call, and semantics out.

use std::collections::VecDeque;

use super::value::{Binding, Value};
use super::{Lowered, Writer};
use crate::atom::Atom;
use crate::diag::suggestion;
use crate::shader::d3d9::StageBody;
use crate::shader::d3d9::bytecode::{Base, Numeric, Semantic, Shape, Type};
use crate::shader::hlsl::ast::{Entry, Var};

impl<'a> Writer<'a, '_> {
    pub fn stage(&mut self, entry: &'a Entry) -> Lowered<StageBody> {
        let Some(function) = self.unit.functions.iter().rfind(|function| function.result.name == entry.name) else {
            let names: Vec<_> = self.unit.functions.iter().map(|function| function.result.name).collect();
            let help = suggestion(&entry.name, names.iter().copied())
                .unwrap_or_else(|| format!("-E chooses among: {}", names.join(", ")));
            return Err(self
                .fault(entry.at, "X3501", format!("there is no entry point `{}`", entry.name))
                .help((!names.is_empty()).then_some(help)));
        };
        self.profile = entry.profile;
        let mut stage =
            StageBody { profile: entry.profile, inputs: vec![], outputs: vec![], body: vec![], values: vec![] };
        let types = self.parameter_types(function)?;
        let ((), body) = self.apart(function.result.at, |writer| {
            let (mut given, mut values) = (entry.arguments.iter(), Vec::new());
            for (var, ty) in function.parameters.iter().zip(&types) {
                let is_uniform = var.is("uniform")
                    || var.semantic.is_none() && !matches!(ty.element(), Type::Struct(_)) && !var.is_output();
                values.push(match is_uniform.then(|| given.next()) {
                    Some(Some(argument)) => writer.expr(argument)?,
                    Some(None) if var.is("uniform") || !ty.is_data() => writer.global(var)?,
                    _ => writer.varying(var, ty, &mut stage)?,
                });
            }
            if let Some(extra) = given.next() {
                return Err(writer.fault(
                    extra.at,
                    "X3013",
                    format!("`{}` has no uniform parameter for this argument", entry.name),
                ));
            }
            let result = writer.invoke(function, values.clone(), entry.at, true)?;
            let outputs = function.parameters.iter().zip(values).filter(|(var, _)| var.is_output());
            let result = (result.ty != Type::Void).then_some((&function.result, result));
            outputs.chain(result).try_for_each(|(var, value)| writer.output(var, value, &mut stage))
        })?;
        stage.body = [self.initializers.clone(), body.lines].concat();
        Ok(stage)
    }

    /// The semantic and the type of each register that a parameter fills. An array or a matrix counts upwards.
    fn signals(&self, var: &Var, ty: &Type, name: Option<&str>, skip: &mut u32) -> Lowered<Vec<(Semantic, Numeric)>> {
        let each = |parts: Vec<Lowered<Vec<_>>>| Ok(parts.into_iter().collect::<Lowered<Vec<_>>>()?.concat());
        let numeric = match ty {
            Type::Array(inner, count) => {
                let step = |at| {
                    if name.is_some() {
                        self.signals(var, inner, name, skip)
                    } else {
                        self.signals(var, inner, name, &mut (at as u32))
                    }
                };
                return each((0..*count).map(step).collect());
            }
            Type::Struct(structure) => {
                let field = |field: &crate::shader::d3d9::bytecode::Field| match name {
                    Some(_) => self.signals(var, &field.ty, name, skip),
                    None => {
                        self.signals(var, &field.ty, field.semantic.as_deref(), &mut (*skip * field.ty.registers()))
                    }
                };
                return each(structure.fields.iter().map(field).collect());
            }
            other => other.numeric().zip(name),
        };
        let (numeric, name) = numeric.ok_or_else(|| {
            self.fault(
                var.at,
                "X3502",
                format!("`{}` is an input or an output, so all of it needs semantics", var.name),
            )
        })?;
        // One that Direct3D 9 lacks can still be previewed.
        let first = Semantic::named(name)
            .unwrap_or_else(|| Semantic::new(Atom::from(format!("{}_", name.to_ascii_uppercase())).as_str(), 0));
        let (registers, width) = match (numeric.shape, ty) {
            (Shape::Matrix(rows, columns), Type::Numeric(_, false)) => (columns, rows),
            _ => numeric.size(),
        };
        *skip += registers as u32;
        let signal = |at: u32| (Semantic { index: first.index + at, ..first }, Numeric::vector(numeric.base, width));
        Ok((*skip - registers as u32..*skip).map(signal).collect())
    }

    fn signals_of(&self, var: &Var, ty: &Type) -> Lowered<Vec<(Semantic, Numeric)>> {
        self.signals(var, ty, var.semantic.map(|at| self.unit.tokens[at].str()), &mut 0)
    }

    /// The argument for a parameter that is not uniform.
    fn varying(&mut self, var: &'a Var, ty: &Type, stage: &mut StageBody) -> Lowered<Value<'a>> {
        let mut registers = Vec::new();
        for (mut semantic, numeric) in if var.is_input() { self.signals_of(var, ty)? } else { Vec::new() } {
            if stage.profile.pixel && semantic == Semantic::new("POSITION", 0) {
                semantic.usage = "VPOS";
            }
            stage.inputs.extend(Some(semantic).filter(|semantic| !stage.inputs.contains(semantic)));
            let text = if semantic.usage == "VFACE" && numeric.base == Base::Bool {
                format!("max({}, vec4f())", self.module.input(semantic))
            } else {
                self.module.input(semantic)
            };
            registers.push(self.reshape(Value::new(text, Numeric::vector(Base::Float, 4), Binding::Simple), numeric));
        }
        let mut pieces: VecDeque<_> = registers.iter().cloned().collect();
        if ty.leaves("").iter().any(|(_, numeric, _)| matches!(numeric.shape, Shape::Matrix(..))) && var.is_input() {
            pieces = ty
                .packing()
                .into_iter()
                .map(|(register, lane)| self.lanes(&registers[register as usize], &[lane.into()]))
                .collect();
        }
        let value = var.is_input().then(|| self.assemble(ty, &mut pieces));
        match value {
            Some(value) if !var.is_output() => Ok(value),
            _ => {
                let (name, spelled) = (self.local(var.name), self.spell(ty));
                self.line(format!(
                    "var {name}: {spelled}{};",
                    value.map(|it| format!(" = {}", it.text)).unwrap_or_default()
                ));
                self.bind(var, name.clone(), name, ty.clone());
                self.variable(var.name, var.at)
            }
        }
    }

    fn output(&mut self, var: &Var, value: Value<'a>, stage: &mut StageBody) -> Lowered<()> {
        let (signals, cells) = (self.signals_of(var, &value.ty)?, value.ty.packing());
        let mut pieces = if value.ty.leaves("").iter().any(|(_, numeric, _)| matches!(numeric.shape, Shape::Matrix(..)))
        {
            let mut scalars: Vec<_> = cells.into_iter().zip(self.scalars(value)).collect();
            scalars.sort_by_key(|(cell, _)| *cell);
            scalars.into_iter().map(|(_, scalar)| scalar).collect()
        } else {
            self.pieces(value)
        };
        for (semantic, numeric) in signals {
            if stage.outputs.iter().any(|(known, _)| *known == semantic) {
                return Err(self.fault(var.at, "X4503", format!("the output {semantic} is written twice")));
            }
            let is_color = stage.profile.pixel && semantic.usage == "COLOR";
            if is_color && numeric.count() < 4 {
                self.warn(
                    var.at,
                    "X4529",
                    format!("fxc needs all four numbers of {semantic}, and this is a `{numeric}`"),
                );
            }
            stage.outputs.push((semantic, if is_color { 15 } else { (1 << numeric.count()) - 1 }));
            let value = self.assemble(&numeric.of(Base::Float).into(), &mut pieces);
            let padding: String =
                (numeric.count()..4).map(|lane| if lane == 3 && is_color { ", 1.0" } else { ", 0.0" }).collect();
            let text = if padding.is_empty() { value.text } else { format!("vec4f({}{padding})", value.text) };
            stage.values.push((text, self.body.at));
        }
        Ok(())
    }
}
