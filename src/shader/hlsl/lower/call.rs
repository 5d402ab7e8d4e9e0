//! Calls of the author's functions. Each is written at its first call, once for each set of samplers that it is given.

use super::convert::converts;
use super::statement::leaves;
use super::value::{Binding, Value, list};
use super::{Lowered, Writer};
use crate::shader::d3d9::bytecode::Type;
use crate::shader::hlsl::ast::{Expr, Function};

/// The most functions in one module.
const MAX_FUNCTIONS: usize = 4096;

/// A function's token, and the variable and element of each sampler or texture.
pub type Key = (usize, Vec<(usize, usize)>);

#[derive(Clone)]
pub struct Callee {
    name: String,
    result: Type,
    impure: bool,
}

/// How far an argument is from a parameter: by shape, and then by the kind of its numbers.
fn distance(from: &Type, to: &Type) -> Option<u32> {
    let numeric = from.numeric().zip(to.numeric()).map(|(from, to)| {
        let shape = match from.count().cmp(&to.count()) {
            std::cmp::Ordering::Equal => 16 * u32::from(from.shape != to.shape),
            std::cmp::Ordering::Less => 256,
            std::cmp::Ordering::Greater => 4096 + 256 * (from.count() - to.count()) as u32,
        };
        let across = from.base.is_float() != to.base.is_float();
        shape + u32::from(from.base != to.base) + 2 * u32::from(to.base < from.base) + 4 * u32::from(across)
    });
    converts(from, to).then(|| numeric.unwrap_or(u32::from(from != to) * 256))
}

impl<'a> Writer<'a, '_> {
    pub(super) fn call(&mut self, name: &str, arguments: &'a [Expr], at: usize, needed: bool) -> Lowered<Value<'a>> {
        let overloads = self.unit.overloads.get(name).into_iter().flatten();
        let mut named: Vec<_> = overloads.map(|&index| &self.unit.functions[index]).collect();
        let is_later = named.first().is_some_and(|first| first.result.at > at);
        if self.is_checking && !self.unit.prototypes.contains(&name) {
            named.retain(|function| function.result.at < at);
        }
        let is_target = |index: usize| match named[..] {
            [] => matches!(name, "sincos" | "modf" | "frexp") && index > 0,
            _ => named.iter().any(|function| function.parameters.get(index).is_some_and(|it| it.is_output())),
        };
        let values = self.operands(arguments, &is_target)?;
        let mut fitting = Vec::new();
        for &function in &named {
            let types = self.parameter_types(function)?;
            let complete =
                function.parameters.get(values.len()..).is_some_and(|rest| rest.iter().all(|it| it.value.is_some()));
            let distances = values.iter().zip(&types).map(|(value, ty)| distance(&value.ty, ty)).sum::<Option<u32>>();
            fitting.extend(distances.filter(|_| complete).map(|distance| (distance, function)));
        }

        let best = fitting.into_iter().min_by_key(|(distance, _)| *distance);
        if best.is_none()
            && let Some(result) = self.intrinsic(name, &values, at).filter(|result| result.is_ok() || named.is_empty())
        {
            return result;
        }
        let Some((_, function)) = best else {
            let types: Vec<_> = values.iter().map(|value| value.ty.to_string()).collect();
            let known =
                self.unit.functions.iter().map(|function| function.result.name).chain(super::intrinsics::names());
            return Err(match named[..] {
                _ if self.unit.prototypes.contains(&name) && named.is_empty() => {
                    self.fault(at, "X3510", format!("`{name}` is declared, but has no body"))
                }
                [] if is_later => self.fault(at, "X3004", format!("`{name}` is called before it is declared")),
                [] if super::intrinsics::is_unsupported(name) => {
                    self.fault(at, "X4532", format!("Direct3D 9's shaders have no `{name}`"))
                }
                [] => self
                    .fault(at, "X3004", format!("there is no function `{name}`"))
                    .help(crate::diag::suggestion(name, known)),
                _ => self.fault(at, "X3013", format!("no `{name}` takes ({})", types.join(", "))),
            });
        };
        self.invoke(function, values, at, needed)
    }

    pub(super) fn parameter_types(&mut self, function: &'a Function) -> Lowered<Vec<Type>> {
        let resolve = |writer: &mut Self| {
            function.parameters.iter().map(|parameter| writer.resolve(&parameter.ty, None)).collect()
        };
        Ok(self.apart(function.result.at, resolve)?.0)
    }

    /// Calls it. An `out` argument is copied in and out, unless it is a whole local that is passed only once.
    pub(super) fn invoke(
        &mut self,
        function: &'a Function,
        mut values: Vec<Value<'a>>,
        at: usize,
        needed: bool,
    ) -> Lowered<Value<'a>> {
        for parameter in &function.parameters[values.len()..] {
            values.extend(parameter.value.as_ref().map(|value| self.initializer(&parameter.ty, value)).transpose()?);
        }
        let types = self.parameter_types(function)?;
        let (callee, mut arguments, mut copies) =
            (self.callee(function, &types, &values, at)?, Vec::<Value>::new(), Vec::new());
        for ((parameter, ty), value) in
            function.parameters.iter().zip(types).zip(values).filter(|((_, ty), _)| ty.is_data())
        {
            if !parameter.is_output() {
                arguments.push(self.convert(value, &ty, at)?);
                continue;
            }
            let place = self.writable(&value, at)?;
            let direct = format!("&{}", place.root);
            let name = if value.text == place.root
                && place.cast.is_none()
                && !place.global
                && value.ty == ty
                && arguments.iter().all(|it| it.text != direct)
            {
                place.root
            } else {
                let (name, spelled) = (self.local(parameter.name), self.spell(&ty));
                let first = parameter.is_input().then(|| self.convert(value.clone(), &ty, at)).transpose()?;
                self.line(format!(
                    "var {name}: {spelled}{};",
                    first.map(|it| format!(" = {}", it.text)).unwrap_or_default()
                ));
                self.body.changed.insert(name.clone());
                copies.push((value, Value::new(&name, ty.clone(), Binding::Simple)));
                name
            };
            arguments.push(Value::new(format!("&{name}"), ty, Binding::Unary));
        }
        let mut result = Value::new(format!("{}({})", callee.name, list(&arguments)), callee.result, Binding::Postfix);
        if callee.impure || function.parameters.iter().any(|it| it.is_output()) {
            (self.body.effects, self.body.impure) = (self.body.effects + 1, self.body.impure || callee.impure);
            if needed && result.ty != Type::Void {
                result = self.snapshot(result);
            } else {
                self.line(format!("{};", result.text));
            }
        }
        for (target, copy) in copies {
            let copy = self.convert(copy, &target.ty, at)?;
            self.store(&target, copy, at)?;
        }
        Ok(result)
    }

    pub(super) fn callee(
        &mut self,
        function: &'a Function,
        types: &[Type],
        values: &[Value<'a>],
        at: usize,
    ) -> Lowered<Callee> {
        let (name, resources) = (function.result.name, values.iter().filter_map(|value| value.resource.as_ref()));
        if resources.clone().any(|resource| resource.chosen.is_some()) {
            return Err(self.fault(at, "X3512", "a sampler that is passed to a function needs a constant index"));
        }
        let key = (function.result.at, resources.map(|resource| (resource.var.at, resource.element)).collect());
        if let Some(known) = self.functions.get(&key) {
            return known
                .clone()
                .ok_or_else(|| self.fault(at, "X3500", format!("`{name}` calls itself, which a shader cannot do")));
        }
        if self.functions.len() == MAX_FUNCTIONS {
            return Err(
                self.unit.tokens[at].fault(format!("the shader has more than the limit of {MAX_FUNCTIONS} functions"))
            );
        }
        self.functions.insert(key.clone(), None);
        let ((names, result), mut body) =
            self.apart(function.result.at, |writer| writer.function_body(function, types, values))?;
        let mut parameters = Vec::new();
        for ((var, ty), name) in function.parameters.iter().zip(types).filter(|(_, ty)| ty.is_data()).zip(names) {
            let ty = self.spell(ty);
            parameters.push(if var.is_output() {
                format!("{name}: ptr<function, {ty}>")
            } else if body.changed.contains(&name) {
                let given = self.module.local(&format!("{name}_in"), &mut 0, |name| body.taken.contains(name));
                body.lines.insert(0, (format!("    var {name} = {given};"), body.at));
                format!("{given}: {ty}")
            } else {
                format!("{name}: {ty}")
            });
        }
        for (line, _) in &mut body.lines {
            let declared = line.trim_start().strip_prefix("var ").and_then(|rest| rest.split_once(": "));
            if declared
                .is_some_and(|(name, rest)| rest.contains(" = ") && !name.contains(' ') && !body.changed.contains(name))
            {
                *line = line.replacen("var", "let", 1);
            }
        }
        let returns = if result == Type::Void { String::new() } else { format!(" -> {}", self.spell(&result)) };
        let callee = Callee { name: self.module.global(name), result, impure: body.impure };
        let head = (
            format!("fn {}({}){returns} {{", callee.name, parameters.join(", ")),
            Some(self.unit.tokens[function.result.at].site),
        );
        self.module.lines.extend([head].into_iter().chain(body.lines).chain([("}\n".into(), None)]));
        self.functions.insert(key, Some(callee.clone()));
        Ok(callee)
    }

    /// Writes the statements. Returns the names of the parameters that hold data, and the type of the result.
    fn function_body(
        &mut self,
        function: &'a Function,
        types: &[Type],
        values: &[Value<'a>],
    ) -> Lowered<(Vec<String>, Type)> {
        let (result, mut names) = (self.resolve(&function.result.ty, None)?, Vec::new());
        if !result.is_data() && result != Type::Void {
            return Err(self.fault(function.result.at, "X3038", format!("a function cannot return a `{result}`")));
        }
        for ((var, ty), value) in function.parameters.iter().zip(types).zip(values) {
            if ty.is_data() {
                let name = self.local(var.name);
                self.bind(
                    var,
                    name.clone(),
                    if var.is_output() { format!("(*{name})") } else { name.clone() },
                    ty.clone(),
                );
                names.push(name);
            } else {
                self.body.scope.push((var.name, value.clone()));
            }
        }
        self.body.result = Some(result.clone());
        self.block(&function.body)?;
        if result != Type::Void && !function.body.iter().any(leaves) {
            if !self.body.lines.iter().any(|(line, _)| line.trim_start().starts_with("return ")) {
                return Err(self.fault(
                    function.result.at,
                    "X3507",
                    format!("`{}` never returns a value", function.result.name),
                ));
            }
            if !self
                .body
                .lines
                .iter()
                .any(|(line, _)| ["loop ", "switch ", "while "].iter().any(|word| line.trim_start().starts_with(word)))
            {
                self.warn(
                    function.result.at,
                    "X3507",
                    format!("not every path of `{}` returns a value", function.result.name),
                );
            }
            let zero = self.spell(&result);
            self.line(format!("return {zero}();"));
        }
        Ok((names, result))
    }
}
