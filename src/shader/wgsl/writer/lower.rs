//! A function of naga's as a tree.
//!
//! An expression goes straight into its one use if no statement lies between. Any other gets a `let` where it is
//! emitted, which is always right.

use ahash::HashMap;
use naga::proc::TypeResolution;
use naga::valid::FunctionInfo;
use naga::{
    Arena, AtomicFunction, Barrier, BinaryOperator, Expression, GlobalVariable, Handle, ScalarKind, SwitchValue,
    TypeInner,
};

use super::expressions::{Constants, Expressions, Lowered, lane_numbers};
use super::names::Names;
use super::tree::{Block, Effects, Expr, Function, Local, LocalId, MAX_DEPTH, Operation, Place, Statement, Variable};

const WRITES: Effects = Effects { user: false, reads: true, writes: true, derivatives: false };

#[derive(Clone, Default)]
enum Value {
    /// It is a constant, or is not reached yet.
    #[default]
    Unbuilt,
    /// It waits for its one use.
    Pending(Expr),
    Taken,
    /// It means the same wherever it is written.
    Shared(Expr),
}

pub struct Lower<'a> {
    names: &'a Names<'a>,
    source: &'a naga::Function,
    info: &'a FunctionInfo,
    /// Those of the functions before this one.
    effects: &'a [Effects],
    function: Function,
    /// The module's variables that are written as this function's own.
    adopted: HashMap<Handle<GlobalVariable>, LocalId>,
    values: Vec<Value>,
    pending: Vec<Handle<Expression>>,
    block: Block,
    /// That of the statement in hand.
    origin: Option<u32>,
}

impl<'a> Expressions<'a> for Lower<'a> {
    fn names(&self) -> &'a Names<'a> {
        self.names
    }

    fn arena(&self) -> &'a Arena<Expression> {
        &self.source.expressions
    }

    fn ty(&self, handle: Handle<Expression>) -> &'a TypeInner {
        self.info[handle].ty.inner_with(&self.names.module.types)
    }

    fn operand(&mut self, handle: Handle<Expression>) -> Lowered<Expr> {
        match &mut self.values[handle.index()] {
            Value::Shared(expr) => return Ok(expr.clone()),
            Value::Unbuilt => {}
            value => {
                let Value::Pending(expr) = std::mem::replace(value, Value::Taken) else {
                    return Err("an expression has more uses than naga counted".into());
                };
                return Ok(expr);
            }
        }
        Ok(match self.source.expressions[handle] {
            Expression::FunctionArgument(index) if self.ty(handle).pointer_space().is_some() => {
                Operation::Dereference.of([Expr::local(index as usize)])
            }
            Expression::FunctionArgument(index) => Expr::local(index as usize),
            Expression::LocalVariable(local) => Expr::local(self.source.arguments.len() + local.index()),
            Expression::GlobalVariable(global) if self.adopted.contains_key(&global) => {
                Expr::local(self.adopted[&global])
            }
            _ => self.build(handle)?,
        })
    }
}

impl<'a> Lower<'a> {
    pub fn new(names: &'a Names, source: &'a naga::Function, info: &'a FunctionInfo, effects: &'a [Effects]) -> Self {
        let parameters = source.arguments.iter().map(|it| Local { name: it.name.clone(), variable: None, ty: None });
        Self {
            names,
            source,
            info,
            effects,
            function: Function { locals: parameters.collect(), body: Vec::new() },
            adopted: HashMap::default(),
            values: vec![Value::Unbuilt; source.expressions.len()],
            pending: Vec::new(),
            block: Vec::new(),
            origin: None,
        }
    }

    /// `adopted` are private variables that no called function uses, so that an entry point can have them as locals.
    pub fn function(mut self, adopted: &[Handle<GlobalVariable>], constants: &mut Constants) -> Lowered<Function> {
        for (handle, local) in self.source.local_variables.iter() {
            let initial = local.init.map(|initial| self.operand(initial)).transpose()?;
            let origin = self.source.local_variables.get_span(handle).to_range().map(|bytes| bytes.start as u32);
            self.variable(
                &local.name,
                &TypeResolution::Handle(local.ty),
                initial.map(|initial| Expr { origin, ..initial }),
            );
        }
        for &handle in adopted.iter().filter(|&&handle| !self.info[handle].is_empty()).collect::<Vec<_>>() {
            let global = &self.names.module.global_variables[handle];
            let initial = global.init.map(|initial| constants.operand(initial)).transpose()?;
            let id = self.variable(&global.name, &TypeResolution::Handle(global.ty), initial);
            self.adopted.insert(handle, id);
        }
        // A `let` of a literal is never emitted. Written in its uses, it could make them constant, and so errors.
        for (&handle, name) in &self.source.named_expressions {
            if self.source.expressions[handle].needs_pre_emit() && self.is_constant(handle) {
                let initial = self.build(handle)?;
                let id = self.variable(&Some(name.clone()), &self.info[handle].ty, Some(initial));
                self.values[handle.index()] = Value::Shared(Expr::local(id));
            }
        }
        let mut body = self.nested(&self.source.body)?;
        body.pop_if(|last| matches!(last, Statement::Return(None)));
        Ok(Function { body, ..self.function })
    }

    /// The form of a type that a [`Local`] has.
    fn comparable(&self, ty: &TypeResolution) -> Option<TypeResolution> {
        Some(match ty.inner_with(&self.names.module.types) {
            TypeInner::Struct { .. } => ty.clone(),
            inner => TypeResolution::Value(inner.clone()),
        })
    }

    fn variable(&mut self, name: &Option<String>, ty: &TypeResolution, initial: Option<Expr>) -> LocalId {
        let inner = ty.inner_with(&self.names.module.types);
        let is_integer = matches!(inner.scalar_kind(), Some(ScalarKind::Sint | ScalarKind::Uint));
        let is_selectable = matches!(inner, TypeInner::Scalar(_) | TypeInner::Vector { .. });
        let variable = Some(Variable { ty: self.names.resolved(ty), initial, is_integer, is_selectable });
        self.function.add(Local { name: name.clone(), variable, ty: self.comparable(ty) })
    }

    /// Whether it is a literal, a named constant, or put together from those.
    fn is_constant(&self, handle: Handle<Expression>) -> bool {
        let is_part = |part: Handle<_>| matches!(self.values[part.index()], Value::Unbuilt) && self.is_constant(part);
        match &self.source.expressions[handle] {
            Expression::Literal(_) | Expression::Constant(_) | Expression::Override(_) | Expression::ZeroValue(_) => {
                true
            }
            Expression::Load { pointer } => {
                matches!(self.source.expressions[*pointer], Expression::GlobalVariable(it) if self.names.aliases.contains_key(&it))
            }
            Expression::Splat { value, .. } => is_part(*value),
            Expression::Compose { components, .. } => components.iter().copied().all(is_part),
            _ => false,
        }
    }

    /// Gives `value`, which is the tree of `handle`, a `let` here.
    fn bind(&mut self, name: Option<&String>, handle: Handle<Expression>, value: Expr) -> Expr {
        let ty = self.comparable(&self.info[handle].ty);
        let id = self.function.add(Local { name: name.cloned(), variable: None, ty });
        self.add(Statement::Let(id, value));
        Expr::local(id)
    }

    fn emit(&mut self, handle: Handle<Expression>) -> Lowered<()> {
        let name = self.source.named_expressions.get(&handle);
        if name.is_none() && self.is_constant(handle) {
            return Ok(());
        }
        let mut expr = self.build(handle)?;
        let is_pointer = self.ty(handle).pointer_space().is_some();
        // A pointer is written at each use, but its index is evaluated here. And the IR's `&&` evaluates both sides.
        let pins_second = match expr.operation {
            Operation::Index => is_pointer && !expr.operands[1].is_constant(),
            Operation::Binary(BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr) => {
                expr.operands[1].has_call(|effects| effects.derivatives)
            }
            _ => false,
        };
        if pins_second
            && let Expression::Access { index: operand, .. } | Expression::Binary { right: operand, .. } =
                self.source.expressions[handle]
        {
            let second = expr.operands.remove(1);
            expr.operands.push(self.bind(None, operand, second));
        }
        self.values[handle.index()] = if is_pointer {
            Value::Shared(expr)
        } else if name.is_some() || self.info[handle].ref_count > 1 || expr.depth() >= MAX_DEPTH {
            Value::Shared(self.bind(name, handle, expr))
        } else {
            self.pending.push(handle);
            Value::Pending(expr)
        };
        Ok(())
    }

    /// Evaluates what still waits, since a statement follows that could change it.
    fn flush(&mut self) {
        for handle in std::mem::take(&mut self.pending) {
            if let Value::Pending(expr) = std::mem::replace(&mut self.values[handle.index()], Value::Taken) {
                self.values[handle.index()] = Value::Shared(self.bind(None, handle, expr));
            }
        }
    }

    fn push(&mut self, statement: Statement) {
        self.flush();
        self.add(statement);
    }

    fn add(&mut self, mut statement: Statement) {
        for head in statement.heads_mut() {
            head.origin = self.origin;
        }
        self.block.push(statement);
    }

    fn call(&mut self, call: Expr, result: Option<Handle<Expression>>) {
        self.flush();
        match result {
            Some(result) => {
                let name = self.source.named_expressions.get(&result);
                self.values[result.index()] = Value::Shared(self.bind(name, result, call));
            }
            None => self.add(Statement::Call(call)),
        }
    }

    fn nested(&mut self, block: &'a naga::Block) -> Lowered<Block> {
        self.continuing(block, None)
    }

    fn continuing(&mut self, block: &'a naga::Block, break_if: Option<Handle<Expression>>) -> Lowered<Block> {
        self.flush();
        let (outer, origin) = (std::mem::take(&mut self.block), self.origin);
        self.statements(block)?;
        if let Some(condition) = break_if {
            let condition = self.operand(condition)?;
            self.push(Statement::BreakIf(condition));
        }
        self.flush();
        self.origin = origin;
        Ok(std::mem::replace(&mut self.block, outer))
    }

    fn statements(&mut self, block: &'a naga::Block) -> Lowered<()> {
        for (statement, span) in block.span_iter() {
            if matches!(self.block.last(), Some(Statement::Break | Statement::Continue | Statement::Return(_))) {
                break;
            }
            // A span may reach back to the declarations of what the statement names.
            let is_compound = matches!(statement, naga::Statement::If { .. } | naga::Statement::Switch { .. });
            self.origin =
                span.to_range().map(|bytes| if is_compound { bytes.start } else { bytes.end.saturating_sub(1) } as u32);
            self.statement(statement)?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'a naga::Statement) -> Lowered<()> {
        use naga::Statement as Ir;
        let built_in = |name: &str, arguments: Vec<Expr>| Operation::Call(name.into(), WRITES).of(arguments);
        match *statement {
            Ir::Emit(ref range) => range.clone().try_for_each(|handle| self.emit(handle))?,
            // Locals get their names and their scopes anew, so a plain block means nothing.
            Ir::Block(ref block) => self.statements(block)?,
            Ir::If { condition, ref accept, ref reject } => {
                let condition = self.operand(condition)?;
                if condition.is_bool(true) && reject.is_empty() {
                    return self.statements(accept);
                }
                let statement = Statement::If(condition, self.nested(accept)?, self.nested(reject)?);
                self.push(statement);
            }
            Ir::Switch { selector, ref cases } => self.switch(selector, cases)?,
            Ir::Loop { ref body, ref continuing, break_if } => {
                let (body, continuing) = (self.nested(body)?, self.continuing(continuing, break_if)?);
                self.push(Statement::Loop { body, continuing });
            }
            Ir::Break => self.push(Statement::Break),
            Ir::Continue => self.push(Statement::Continue),
            Ir::Kill => self.push(Statement::Discard),
            Ir::Return { value } => {
                let value = value.map(|value| self.operand(value)).transpose()?;
                self.push(Statement::Return(value));
            }
            Ir::Store { pointer, value } if self.ty(pointer).is_atomic_pointer(&self.names.module.types) => {
                let arguments = self.operands([pointer, value])?;
                self.call(built_in("atomicStore", arguments), None);
            }
            Ir::Store { pointer, value } => {
                let (target, source) = (self.operand(pointer)?, self.operand(value)?);
                if target != source {
                    self.push(Statement::Assign(target, source));
                    self.join_lanes(pointer, value);
                }
            }
            Ir::Call { function, ref arguments, result } => {
                let name = self.names.functions[function.index()].clone();
                let arguments = self.operands(arguments.iter().copied())?;
                self.call(Operation::Call(name, self.effects[function.index()]).of(arguments), result);
            }
            Ir::Atomic { pointer, ref fun, value, result } => {
                let (name, compare) = match *fun {
                    AtomicFunction::Add => ("atomicAdd", None),
                    AtomicFunction::Subtract => ("atomicSub", None),
                    AtomicFunction::And => ("atomicAnd", None),
                    AtomicFunction::ExclusiveOr => ("atomicXor", None),
                    AtomicFunction::InclusiveOr => ("atomicOr", None),
                    AtomicFunction::Min => ("atomicMin", None),
                    AtomicFunction::Max => ("atomicMax", None),
                    AtomicFunction::Exchange { compare: None } => ("atomicExchange", None),
                    AtomicFunction::Exchange { compare } => ("atomicCompareExchangeWeak", compare),
                };
                let arguments = self.operands([Some(pointer), compare, Some(value)].into_iter().flatten())?;
                self.call(built_in(name, arguments), result);
            }
            Ir::ImageStore { image, coordinate, array_index, value } => {
                let arguments = [Some(image), Some(coordinate), array_index, Some(value)];
                let arguments = self.operands(arguments.into_iter().flatten())?;
                self.call(built_in("textureStore", arguments), None);
            }
            Ir::WorkGroupUniformLoad { pointer, result } => {
                let arguments = self.operands([pointer])?;
                self.call(built_in("workgroupUniformLoad", arguments), Some(result));
            }
            Ir::ControlBarrier(kinds) | Ir::MemoryBarrier(kinds) => {
                let barriers = [
                    (Barrier::STORAGE, "storageBarrier"),
                    (Barrier::WORK_GROUP, "workgroupBarrier"),
                    (Barrier::TEXTURE, "textureBarrier"),
                ];
                for (_, name) in barriers.into_iter().filter(|(kind, _)| kinds.contains(*kind)) {
                    self.call(built_in(name, Vec::new()), None);
                }
            }
            ref other => return Err(format!("WGSL has nothing for {other:?}")),
        }
        Ok(())
    }

    fn switch(&mut self, selector: Handle<Expression>, cases: &'a [naga::SwitchCase]) -> Lowered<()> {
        let (selector, mut lowered, mut labels) = (self.operand(selector)?, Vec::new(), Vec::new());
        for case in cases {
            labels.push(match case.value {
                SwitchValue::I32(value) => value.to_string(),
                SwitchValue::U32(value) => format!("{value}u"),
                SwitchValue::Default => "default".into(),
            });
            if !case.fall_through {
                let mut body = self.nested(&case.body)?;
                body.pop_if(|last| matches!(last, Statement::Break));
                lowered.push((std::mem::take(&mut labels).join(", "), body));
            } else if !case.body.is_empty() {
                return Err("a case of WGSL cannot fall through".into());
            }
        }
        self.push(Statement::Switch(selector, lowered));
        Ok(())
    }

    /// naga's GLSL stores `v.xy = t` lane by lane. After the last lane, this makes them `v = vec3f(t, v.z)`. For
    /// `v.xz` that is `vec3f(t, v.y).xzy`, which needs no name for `t` either.
    fn join_lanes(&mut self, pointer: Handle<Expression>, value: Handle<Expression>) -> Option<()> {
        let ((vector, size, _), (_, count, index)) = (self.lane(pointer)?, self.lane(value)?);
        let start = self.block.len().checked_sub(count).filter(|_| index + 1 == count)?;
        let Statement::Assign(target, source) = self.block.last()? else { return None };
        let (target, source) = (target.operands.first()?.clone(), source.operands.first()?.clone());
        let lane_of = |part: &Expr, whole: &Expr| match &part.operation {
            Operation::Member(letter) if letter.len() == 1 && part.operands[0] == *whole => lane_numbers(letter).next(),
            _ => None,
        };
        let mut written = Vec::new();
        for (lane, statement) in self.block[start..].iter().enumerate() {
            let Statement::Assign(to, from) = statement else { return None };
            lane_of(from, &source).filter(|&from| from == lane)?;
            written.push(lane_of(to, &target).filter(|to| !written.contains(to))?);
        }
        // Other invocations may be writing the other lanes of a buffer.
        let space = self.ty(pointer).pointer_space()?;
        let is_private = matches!(space, naga::AddressSpace::Function | naga::AddressSpace::Private);
        let is_fixed = matches!(source.place(), Some(Place::Local(id)) if self.function.locals[id].variable.is_none());
        if !is_private || !is_fixed {
            return None;
        }
        let is_run = written.windows(2).all(|two| two[1] == two[0] + 1);
        let (before, after): (Vec<_>, Vec<_>) =
            (0..size).filter(|lane| !written.contains(lane)).partition(|&lane| is_run && lane < written[0]);
        let kept = |lanes: &[usize]| (!lanes.is_empty()).then(|| target.clone().member(self.letters(pointer, lanes)));
        let mut parts = Vec::from_iter([kept(&before), Some(source), kept(&after)].into_iter().flatten());
        let mut whole =
            if count == size { parts.remove(0) } else { Expr::call(self.names.inner(&self.value_type(vector)), parts) };
        if !is_run {
            let order = [written, after].concat();
            let places = Vec::from_iter((0..size).filter_map(|lane| order.iter().position(|&it| it == lane)));
            whole = whole.member(self.letters(pointer, &places));
        }
        self.block.truncate(start);
        self.add(Statement::Assign(target, whole));
        Some(())
    }
}
