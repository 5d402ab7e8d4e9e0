//! The author's functions: choosing among overloads, writing each once, and passing arguments.

use std::rc::Rc;

use super::{ASSIGN, ATOM, Access, Done, Form, Line, Lower, Value, builtin, unknown};
use crate::atom::AtomMap;
use crate::codecs::text::identifiers;
use crate::shader::glsl::ast::{Expr, Sizes, StatementKind};
use crate::shader::glsl::entry::INPUTS;
use crate::shader::glsl::names;
use crate::shader::glsl::parse::Parser;
use crate::shader::glsl::types::Ty;
use crate::shader::token::Token;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Passing {
    In,
    Out,
    InOut,
}

/// A function that has been written.
pub struct Signature {
    name: String,
    result: Ty,
    parameters: Vec<(Ty, Passing)>,
    /// Whether its last parameter is the stage's inputs.
    takes_inputs: bool,
    /// The number of its first line.
    start: usize,
}

impl Lower<'_> {
    pub(super) fn call(&mut self, name: Token, sizes: &Sizes, exprs: &[Expr]) -> Done<Value> {
        let arguments = exprs.iter().map(|expr| self.expr(expr)).collect::<Done<Vec<_>>>()?;
        self.at = name;
        match self.find_type(name)? {
            Some(ty) => self.sized(ty, sizes).and_then(|ty| self.construct(ty, arguments, name)),
            None => self.call_with(name, arguments, exprs),
        }
    }

    fn call_with(&mut self, name: Token, mut arguments: Vec<Value>, exprs: &[Expr]) -> Done<Value> {
        self.step(name)?;
        // Each of an array's textures has its own binding, so an index that varies picks among calls.
        if let Some((at, Form::Choice(index, choices))) = arguments
            .iter()
            .map(|argument| argument.form.clone())
            .enumerate()
            .find(|(_, form)| matches!(form, Form::Choice(..)))
        {
            let mut calls = Vec::new();
            for choice in choices {
                arguments[at] = choice;
                calls.push(self.call_with(name, arguments.clone(), exprs)?);
            }
            let test = |number: usize| Value::new(format!("int({index}) == {number}"), Ty::BOOL, super::SELECT + 1);
            let chain = calls
                .into_iter()
                .enumerate()
                .rev()
                .reduce(|(_, otherwise), (number, call)| (number, Self::choose(test(number), call, otherwise)));
            return chain.map(|(_, call)| call).ok_or_else(|| name.fault("the array of textures has no size"));
        }
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let overloads = self.overloads(name, &types)?;
        let exact = overloads.first().is_some_and(|&(_, conversions)| conversions == 0);
        let is_built_in = self.es.is_none_or(|es| es.has_function(name.str()));
        if !exact
            && is_built_in
            && let Some(value) = self.built_in(name, &arguments, exprs)?
        {
            return Ok(value);
        }
        match overloads[..] {
            [(_, 0), (second, 0), ..] => Err(self.unit.functions[second]
                .name
                .fault(format!("`{}` is defined twice with these parameters", name.text))),
            [(best, _), ..] => self.function(best).and_then(|signature| self.pass(&signature, arguments, exprs)),
            [] if self.functions.contains_key(&name.text) || builtin::exists(name.str()) => {
                let spelt: Vec<_> = types.iter().map(Ty::to_string).collect();
                let fault = name.fault(format!("no `{}` takes ({})", name.text, spelt.join(", ")));
                // It may have only a prototype, or be a form that later versions have and the translator lacks.
                self.excused |= self.unit.prototypes().any(|prototype| prototype.name.text == name.text)
                    || types.first().is_some_and(Ty::is_opaque) && self.es.is_none_or(|es| es.version > 300);
                Err(fault.help(self.conversion_help(&types)))
            }
            [] => Err(self.untranslatable(unknown(
                name,
                format!("the function `{}` is not defined", name.text),
                self.functions.keys().map(|known| known.as_str()).chain(builtin::names()),
            ))),
        }
    }

    /// The functions called `name` that take `types`, each with how many arguments it converts; the best first.
    fn overloads(&mut self, name: Token, types: &[Ty]) -> Done<Vec<(usize, usize)>> {
        let mut fitting = Vec::new();
        for index in self.functions.get(&name.text).cloned().unwrap_or_default() {
            self.step(name)?;
            let declared = &self.unit.functions[index].parameters;
            if declared.len() != types.len() {
                continue;
            }
            // An overload that names an unknown type is not the one meant, unless it is the only one.
            let parameters = match self.at_top(name, usize::MAX - 1, |this| this.members(declared)) {
                Err(fault) if self.functions[&name.text].len() == 1 => return Err(fault),
                Err(_) => continue,
                Ok(parameters) => parameters,
            };
            if types.iter().zip(&parameters).all(|(given, (_, wanted))| self.converts(given, wanted)) {
                fitting.push((
                    index,
                    types.iter().zip(&parameters).filter(|(given, (_, wanted))| *given != wanted).count(),
                ));
            }
        }
        fitting.sort_by_key(|&(_, conversions)| conversions);
        Ok(fitting)
    }

    /// Writes a function, unless it is written.
    pub(super) fn function(&mut self, index: usize) -> Done<Rc<Signature>> {
        if let Some(signature) = &self.written[index] {
            return Ok(Rc::clone(signature));
        }
        let function = &self.unit.functions[index];
        let es = self.es;
        self.es = es.filter(|es| function.tokens.start < es.own_tokens);
        let signature = self.at_top(function.name, index, |this| {
            let (result, members) = (this.base_type(&function.result)?, this.members(&function.parameters)?);
            (this.body.result, this.body.scopes) = (Some(result.clone()), vec![AtomMap::default()]);
            let (mut parameters, mut list) = (Vec::new(), Vec::new());
            for ((name, ty), declaration) in members.into_iter().zip(&function.parameters) {
                let has = |word| declaration.qualifiers.has(word);
                let passing = if has("inout") || has("in") && has("out") {
                    Passing::InOut
                } else if has("out") {
                    Passing::Out
                } else {
                    Passing::In
                };
                let code =
                    this.local(name, ty.clone(), if has("const") { Access::Read } else { Access::Local }, None)?;
                match ty.is_opaque() {
                    true => list.extend(this.sampler_parameters(&code, &ty)),
                    false => list.push(format!("{}{ty} {code}", if passing == Passing::In { "" } else { "inout " })),
                }
                parameters.push((ty, passing));
            }
            let body = Parser::new(this.tokens, function.body).statement()?;
            let StatementKind::Block(statements) = &body.kind else { return Err(body.token.fault("expected `{`")) };
            if !this.block_of(statements)? && result != Ty::Void {
                this.emit(format!("{result} sl_nothing; return sl_nothing;"));
            }
            let own = function.name.str();
            let mut name = if builtin::exists(own) || own == "saturate" { format!("{own}_") } else { own.into() };
            // A further overload is named for its parameters.
            if this.taken.contains(&name) && !parameters.is_empty() {
                name = parameters.iter().fold(own.into(), |name, (ty, _)| format!("{name}_{}", names::flat(ty)));
            }
            let name = this.unique(&name);
            let takes_inputs = this
                .body
                .lines
                .iter()
                .any(|(line, _)| line.contains(INPUTS) && identifiers(line).any(|word| word == INPUTS));
            list.extend(takes_inputs.then(|| format!("{} {INPUTS}", this.inputs_type())));
            let start = this.lines.len();
            this.lines.push((
                format!(
                    "{result} {name}({}) {{ {}",
                    list.join(", "),
                    std::mem::take(&mut this.body.temporaries).concat()
                ),
                function.name,
            ));
            this.lines.append(&mut this.body.lines);
            this.lines.push(("}".into(), function.name));
            Ok(Rc::new(Signature { name, result, parameters, takes_inputs, start }))
        });
        self.es = es;
        let signature = signature?;
        self.shared.called.push(function.name.text);
        Ok(Rc::clone(self.written[index].insert(signature)))
    }

    /// The author's `main`, as a block of the entry point.
    pub(super) fn main(&mut self, index: usize) -> Done<Vec<Line>> {
        let (signature, name) = (self.function(index)?, self.unit.functions[index].name);
        if !signature.parameters.is_empty() {
            return Err(name.fault("`main` cannot have parameters"));
        }
        if signature.result != Ty::Void {
            return Ok(vec![(format!("{};", self.pass(&signature, Vec::new(), &[])?.code), name)]);
        }
        let mut lines = self.lines.split_off(signature.start);
        let head = &mut lines[0].0;
        head.drain(..head.find('{').unwrap_or(0));
        Ok(lines)
    }

    /// GLSL copies arguments in and out, but naga passes pointers, which WGSL forbids to overlap. So only a local
    /// variable that is passed once goes as it is.
    fn pass(&mut self, signature: &Signature, arguments: Vec<Value>, exprs: &[Expr]) -> Done<Value> {
        let (mut before, mut after, mut passed) = (Vec::new(), Vec::new(), Vec::<Value>::new());
        for ((argument, expr), (ty, passing)) in arguments.into_iter().zip(exprs).zip(&signature.parameters) {
            if ty.is_opaque() {
                passed.extend(self.sampler_arguments(&argument)?);
            } else if *passing == Passing::In {
                passed.push(self.convert(argument, ty, expr.token)?);
            } else if argument.ty != *ty {
                return Err(expr.token.fault(format!("this parameter gives back a {ty}, not a {}", argument.ty)));
            } else if argument.access == Access::Local && !passed.iter().any(|earlier| earlier.code == argument.code) {
                passed.push(argument);
            } else {
                let (steps, place) = self.place(expr)?;
                let copy = self.temporary(ty, &place.copy_name());
                before.extend(steps.into_iter().chain([format!("{copy} = {}", place.code)]));
                after.push(self.store(&place, &copy));
                passed.push(Value::new(copy, ty.clone(), ATOM));
            }
        }
        passed.extend(signature.takes_inputs.then(|| Value::new(INPUTS, Ty::Void, ATOM)));
        let call =
            Value { effects: true, fixed: false, ..Value::call(&signature.name, signature.result.clone(), &passed) };
        if before.is_empty() {
            return Ok(call);
        }
        let meaning = format!("{}_result", signature.name.trim_matches('_'));
        let held = if call.ty == Ty::Void { String::new() } else { self.temporary(&call.ty, &meaning) };
        before.push(if held.is_empty() { call.code } else { format!("{held} = {}", call.within(ASSIGN)) });
        Ok(Value::sequence([before, after].concat(), &held, call.ty))
    }

    /// Zero, for a scalar or vector.
    pub(super) fn zero(ty: &Ty) -> Option<Value> {
        let Ty::Vector(base, size) = ty else { return None };
        Some(Value::literal(*base, 0.0).splat(*size))
    }
}
