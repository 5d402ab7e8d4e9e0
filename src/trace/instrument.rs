//! Has a stage record each value that it names, passes, returns or branches on.

use std::sync::Arc;

use naga::valid::FunctionInfo;
use naga::{
    ArraySize, BinaryOperator, Binding, Block, Expression, Function, Handle, Literal, Module, Scalar, ScalarKind,
    ShaderStage, Span, Statement, TypeInner, UnaryOperator, VectorSize,
};

use super::interface::{Input, POSITION, Tagged, VERTEX_INDEX, argument_span, tag_binding};
use super::log::Slot;
use super::recorder::{Expr, Recorder};
use super::source_map::{SourceMap, key};
use super::step::{Kind, Site};
use super::{Recorded, outline, rounding};
use crate::shader::ir::{Builder, add_type, functions, functions_mut};
use crate::shader::{Failure, validate};

/// Of a whole array, only so many elements are recorded.
const MAX_ELEMENTS: u32 = 16;

/// `module` has one entry point, of the pass numbered `pass`. The log goes at `binding`, and a vertex's tag at the
/// location `tag`.
pub fn instrument(
    module: &mut Module,
    map: &SourceMap,
    (pass, binding, tag): (usize, u32, Option<u32>),
    recorded: Recorded,
    slots: &mut Vec<Slot>,
) -> Result<(), Failure> {
    let untraced = if recorded == Recorded::Outline { outline::thin_calls(module, map) } else { 0 };
    let recorder = Recorder::new(module, binding);
    let record = recorder.add_function(module);
    let floats = add_type(module, None, TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::F32 });
    let (info, plain) = (validate(module)?, module.clone());
    let infos = plain.functions.iter().map(|(handle, _)| &info[handle]).chain([info.get_entry_point(0)]);
    let is_vertex = plain.entry_points[0].stage == ShaderStage::Vertex;
    let tagged = tag.filter(|_| is_vertex).and_then(|location| Tagged::new(module, location, recorder.words));
    let all = functions_mut(module).zip(functions(&plain)).zip(infos).enumerate();
    for (index, ((function, own), info)) in all.skip(1 + untraced) {
        let is_entry = index == plain.functions.len();
        let is_ours = !is_entry && map.is_ours(own);
        let mut walk = Walk {
            module: &plain,
            own,
            info,
            map,
            recorder,
            record,
            recorded,
            slots,
            is_ours,
            is_entry,
            declared: declarations(own),
            result: None,
        };
        let mut input = |binding, ty| is_entry.then(|| Input::bound(function, &plain.types, binding, ty));
        let identity = if is_vertex { input(VERTEX_INDEX, recorder.word) } else { input(POSITION, floats) };
        let tag = tag.filter(|_| !is_vertex).and_then(|location| input(tag_binding(location), recorder.words));
        let mut code = Builder::new(&mut function.expressions);
        if let Some(identity) = identity {
            let identity = identity.read(&mut code);
            walk.start(&mut code, pass, is_vertex, identity, tag);
            walk.inputs(&mut code);
            walk.constants(&mut code);
            walk.result = tagged.zip(Some(identity));
        }
        walk.block(&mut code, &own.body);
        function.body = code.finish();
    }
    Ok(())
}

/// What gets a name and a value with no statement: a variable with a constant initializer, or a `let` of a literal. The
/// first in the source comes last.
fn declarations(function: &Function) -> Vec<(Span, String, Expression)> {
    let mut found = Vec::new();
    for (handle, local) in function.local_variables.iter().filter(|(_, local)| local.init.is_some()) {
        let name = local.name.clone().unwrap_or_default();
        found.push((function.local_variables.get_span(handle), name, Expression::LocalVariable(handle)));
    }
    for (&handle, name) in &function.named_expressions {
        if let literal @ Expression::Literal(_) = &function.expressions[handle] {
            found.push((function.expressions.get_span(handle), name.clone(), literal.clone()));
        }
    }
    found.sort_by_key(|(span, ..)| std::cmp::Reverse(start(*span)));
    found
}

fn start(span: Span) -> Option<usize> {
    span.to_range().map(|range| range.start)
}

/// Writes one function's body again.
struct Walk<'a> {
    /// The module and the function as they were, and the types of that function's expressions.
    module: &'a Module,
    own: &'a Function,
    info: &'a FunctionInfo,
    map: &'a SourceMap,
    recorder: Recorder,
    record: Handle<Function>,
    recorded: Recorded,
    slots: &'a mut Vec<Slot>,
    /// Whether the code in hand is a helper that the translation added.
    is_ours: bool,
    is_entry: bool,
    declared: Vec<(Span, String, Expression)>,
    /// In a vertex entry point, its new result and the vertex's index.
    result: Option<(Tagged, Expr)>,
}

impl<'a> Walk<'a> {
    fn type_of(&self, value: Expr) -> &'a TypeInner {
        self.info[value].ty.inner_with(&self.module.types)
    }

    fn write(&mut self, code: &mut Builder, slot: Slot, bits: Expr) {
        let arguments = vec![code.u32(self.slots.len() as u32), bits];
        code.push(Statement::Call { function: self.record, arguments, result: None });
        self.slots.push(slot);
    }

    /// `identity` is a vertex's index or a fragment's position.
    fn start(&mut self, code: &mut Builder, pass: usize, is_vertex: bool, identity: Expr, tag: Option<Input>) {
        let recorder = self.recorder;
        let (is_wanted, bits) = if is_vertex {
            (recorder.is_wanted(code, 2, identity), recorder.bits(code, identity, Scalar::U32, 1))
        } else {
            let pixel = code.value(Expression::As { expr: identity, kind: ScalarKind::Uint, convert: Some(4) });
            let [x, y] = [0, 1].map(|lane| {
                let number = code.member(pixel, lane);
                recorder.is_wanted(code, lane, number)
            });
            let depth = code.member(identity, 2);
            (code.binary(x, BinaryOperator::LogicalAnd, y), recorder.bits(code, depth, Scalar::F32, 1))
        };
        recorder.start_if(code, is_wanted);
        self.write(code, Slot::Start(pass), bits);
        if let Some(tag) = tag.map(|tag| tag.read(code)) {
            self.write(code, Slot::Vertex, tag);
        }
    }

    fn inputs(&mut self, code: &mut Builder) {
        let types = &self.module.types;
        let kind = |binding: &Option<Binding>| match binding {
            Some(Binding::Location { .. }) => Kind::Input,
            _ => Kind::Variable,
        };
        for (index, argument) in (0..).zip(&self.own.arguments) {
            let (name, span) = (argument.name.as_deref().unwrap_or_default(), argument_span(self.own, index));
            let (value, ty) = (code.value(Expression::FunctionArgument(index)), &types[argument.ty].inner);
            let TypeInner::Struct { members, .. } = ty else {
                self.value(code, (kind(&argument.binding), name, span), value, ty);
                continue;
            };
            for (index, member) in (0..).zip(members) {
                let (name, part) =
                    (format!("{name}.{}", member.name.as_deref().unwrap_or("")), code.member(value, index));
                self.value(code, (kind(&member.binding), &name, span), part, &types[member.ty].inner);
            }
        }
    }

    /// The module's constants, and those of its variables that have an initializer.
    fn constants(&mut self, code: &mut Builder) {
        let Module { constants, global_variables, types, .. } = self.module;
        for (handle, constant) in constants.iter() {
            let Some(name) = &constant.name else { continue };
            let value = code.value(Expression::Constant(handle));
            self.value(code, (Kind::Variable, name, constants.get_span(handle)), value, &types[constant.ty].inner);
        }
        for (handle, variable) in global_variables.iter().filter(|(_, variable)| variable.init.is_some()) {
            let (name, value) = (variable.name.as_deref().unwrap_or_default(), code.load(handle));
            self.value(
                code,
                (Kind::Variable, name, global_variables.get_span(handle)),
                value,
                &types[variable.ty].inner,
            );
        }
    }

    /// Records a value of type `ty`. A structure or an array gives a step for each part, and a pointer gives none.
    fn value(&mut self, code: &mut Builder, (kind, name, span): (Kind, &str, Span), value: Expr, ty: &TypeInner) {
        if self.recorded == Recorded::Operands && kind.is_stated() {
            return;
        }
        let types = &self.module.types;
        let mut part = |code: &mut Builder, name: String, index, ty: Handle<naga::Type>| {
            let part = code.member(value, index);
            self.value(code, (kind, &name, span), part, &types[ty].inner);
        };
        let (scalar, size, columns) = match *ty {
            TypeInner::Scalar(scalar) => (scalar, 1, vec![value]),
            TypeInner::Vector { scalar, size } => (scalar, size as usize, vec![value]),
            TypeInner::Matrix { scalar, rows, columns } => {
                (scalar, rows as usize, (0..columns as u32).map(|index| code.member(value, index)).collect())
            }
            TypeInner::Struct { ref members, .. } => {
                for (index, member) in (0..).zip(members) {
                    part(code, format!("{name}.{}", member.name.as_deref().unwrap_or_default()), index, member.ty);
                }
                return;
            }
            TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
                for index in 0..count.get().min(MAX_ELEMENTS) {
                    part(code, format!("{name}[{index}]"), index, base);
                }
                return;
            }
            _ => return,
        };
        let site = self.map.site(kind, name, span);
        let site = Arc::new(if self.is_ours { Site { line: None, ..site } } else { site });
        for (index, column) in columns.into_iter().enumerate() {
            let bits = self.recorder.bits(code, column, scalar, size);
            let slot = Slot::Value { site: Arc::clone(&site), scalar: scalar.kind, size, is_first_column: index == 0 };
            self.write(code, slot, bits);
        }
    }

    fn expression(&mut self, code: &mut Builder, label: (Kind, &str, Span), value: Expr) {
        self.value(code, label, value, self.type_of(value));
    }

    /// Records an expression if a `let` names it, and what it may magnify.
    fn named(&mut self, code: &mut Builder, value: Expr) {
        if self.recorded == Recorded::Operands {
            for (kind, watched) in rounding::watched(&self.own.expressions, value) {
                self.expression(code, (kind, "", Span::UNDEFINED), watched);
            }
        }
        if let Some(name) = self.own.named_expressions.get(&value) {
            self.expression(code, (Kind::Variable, name, self.own.expressions.get_span(value)), value);
        }
    }

    /// Records the declarations that come before `span` in the source.
    fn declare(&mut self, code: &mut Builder, span: Span) {
        while let Some((at, name, expression)) = self.declared.pop_if(|(at, ..)| start(*at) < start(span)) {
            let (label, value) = ((Kind::Variable, &*name, at), code.value(expression.clone()));
            match expression {
                Expression::LocalVariable(local) => {
                    let value = code.value(Expression::Load { pointer: value });
                    self.value(code, label, value, &self.module.types[self.own.local_variables[local].ty].inner);
                }
                Expression::Literal(literal) => self.value(code, label, value, &literal.ty_inner()),
                _ => {}
            }
        }
    }

    /// The type that a pointer leads to, unless that is a part of a vector or of a matrix.
    fn pointee(&self, pointer: Expr) -> Option<&'a TypeInner> {
        match *self.type_of(pointer) {
            TypeInner::Pointer { base, .. } => Some(&self.module.types[base].inner),
            _ => None,
        }
    }

    /// The variable, member or element that holds what `pointer` leads to, and its name.
    fn target(&self, pointer: Expr) -> Option<(Expr, String)> {
        let (base, index) = match self.own.expressions[pointer] {
            Expression::LocalVariable(local) => return Some((pointer, self.own.local_variables[local].name.clone()?)),
            Expression::GlobalVariable(it) => return Some((pointer, self.module.global_variables[it].name.clone()?)),
            Expression::FunctionArgument(at) => return Some((pointer, self.own.arguments[at as usize].name.clone()?)),
            Expression::AccessIndex { base, index } => (base, Some(index as usize)),
            Expression::Access { base, .. } => (base, None),
            _ => return None,
        };
        let (holder, name) = self.target(base)?;
        Some(match (self.pointee(base), index) {
            (Some(TypeInner::Struct { members, .. }), Some(at)) => {
                (pointer, format!("{name}.{}", members[at].name.as_ref()?))
            }
            (Some(TypeInner::Array { .. }), Some(at)) => (pointer, format!("{name}[{at}]")),
            (Some(TypeInner::Array { .. }), None) => (pointer, format!("{name}[]")),
            _ => (holder, name),
        })
    }

    /// Records what a store has changed. `rest` follows it in its block.
    fn stored(&mut self, code: &mut Builder, (pointer, value, span): (Expr, Expr, Span), rest: &[(&Statement, &Span)]) {
        let Some((pointer, name)) = self.target(pointer) else { return };
        // Front ends copy each parameter to a variable, and the caller has recorded those.
        let is_parameter = match self.own.expressions[value] {
            Expression::FunctionArgument(at) => {
                self.own.arguments[at as usize].name.as_deref().map(key) == Some(key(&name))
            }
            _ => false,
        };
        // An assignment to a swizzle is a store for each lane.
        let goes_on = match rest.iter().find(|(statement, _)| !matches!(statement, Statement::Emit(_))) {
            Some(&(&Statement::Store { pointer: next, .. }, &next_span)) => {
                next_span == span && self.target(next).is_some_and(|(_, next)| next == name)
            }
            _ => false,
        };
        if let Some(ty) = self.pointee(pointer).filter(|_| !is_parameter && !goes_on) {
            let value = code.value(Expression::Load { pointer });
            self.value(code, (Kind::Variable, &name, span), value, ty);
        }
    }

    fn nested(&mut self, code: &mut Builder, block: &Block) -> Block {
        code.nested(|code| self.block(code, block))
    }

    fn block(&mut self, code: &mut Builder, block: &Block) {
        let statements: Vec<_> = block.span_iter().collect();
        for (at, &(statement, &span)) in statements.iter().enumerate() {
            self.declare(code, span);
            let rewritten = self.before(code, statement, span);
            code.push(rewritten);
            match *statement {
                Statement::Emit(ref range) => range.clone().for_each(|value| self.named(code, value)),
                Statement::Call { result: Some(result), .. } => self.named(code, result),
                Statement::Store { pointer, value } => self.stored(code, (pointer, value, span), &statements[at + 1..]),
                _ => {}
            }
        }
    }

    /// Records what a statement takes, and returns it with its blocks written again.
    fn before(&mut self, code: &mut Builder, statement: &Statement, span: Span) -> Statement {
        match *statement {
            Statement::Block(ref block) => return Statement::Block(self.nested(code, block)),
            Statement::If { condition, ref accept, ref reject } => {
                // `while (a)` may come as `if (!a) break`.
                let test = match (&self.own.expressions[condition], &accept[..]) {
                    (&Expression::Unary { op: UnaryOperator::LogicalNot, expr }, [Statement::Break]) => expr,
                    _ => condition,
                };
                let span = if span.is_defined() { span } else { self.own.expressions.get_span(condition) };
                if !matches!(self.own.expressions[test], Expression::Literal(_)) {
                    self.expression(code, (Kind::Condition, "condition", span), test);
                }
                return Statement::If {
                    condition,
                    accept: self.nested(code, accept),
                    reject: self.nested(code, reject),
                };
            }
            Statement::Switch { selector, ref cases } => {
                self.expression(code, (Kind::Condition, "switch", span), selector);
                let case = |case: &naga::SwitchCase| naga::SwitchCase { body: self.nested(code, &case.body), ..*case };
                return Statement::Switch { selector, cases: cases.iter().map(case).collect() };
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                let (body, continuing) = (self.nested(code, body), self.nested(code, continuing));
                return Statement::Loop { body, continuing, break_if };
            }
            Statement::Call { function, ref arguments, .. } => {
                let callee = &self.module.functions[function];
                for (&value, parameter) in arguments.iter().zip(&callee.arguments).filter(|_| !self.map.is_ours(callee))
                {
                    self.expression(code, (Kind::Argument, parameter.name.as_deref().unwrap_or_default(), span), value);
                }
            }
            Statement::Kill => {
                let value = code.value(Expression::Literal(Literal::Bool(true)));
                self.value(code, (Kind::Discard, "discard", span), value, &TypeInner::Scalar(Scalar::BOOL));
            }
            Statement::Return { value: Some(value) } => {
                let span = if self.is_entry && !self.map.returns_outputs() { Span::UNDEFINED } else { span };
                self.expression(code, (Kind::Return, "return", span), value);
                if let Some((tagged, index)) = self.result {
                    let value = tagged.compose(code, value, |code, position| self.tag(code, index, position));
                    return Statement::Return { value: Some(value) };
                }
            }
            _ => {}
        }
        statement.clone()
    }

    /// Records a vertex's tag, and gives it.
    fn tag(&mut self, code: &mut Builder, index: Expr, position: Expr) -> Expr {
        let bits = self.recorder.bits(code, position, Scalar::F32, 4);
        let components = vec![index, code.member(bits, 0), code.member(bits, 1), code.member(bits, 3)];
        let tag = code.value(Expression::Compose { ty: self.recorder.words, components });
        self.write(code, Slot::Vertex, tag);
        tag
    }
}
