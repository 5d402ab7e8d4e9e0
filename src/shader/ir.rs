//! Ways through naga's IR, and a way to add to it.

use naga::{
    Arena, BinaryOperator, Binding, Block, BuiltIn, Expression, Function, GlobalVariable, Handle, Literal, Module,
    Span, Statement, Type, TypeInner,
};

/// A module's functions, and then those of its entry points.
pub fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    let entries = module.entry_points.iter().map(|entry| &entry.function);
    module.functions.iter().map(|(_, function)| function).chain(entries)
}

pub fn functions_mut(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let entries = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    module.functions.iter_mut().map(|(_, function)| function).chain(entries)
}

/// The blocks directly within a statement.
pub fn blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        _ => Vec::new(),
    }
}

pub fn blocks_mut(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        _ => Vec::new(),
    }
}

/// Every statement of a block, at any depth.
pub fn statements(body: &Block) -> Vec<(&Statement, Span)> {
    let (mut waiting, mut found) = (vec![body], Vec::new());
    while let Some(block) = waiting.pop() {
        for (statement, span) in block.span_iter() {
            found.push((statement, *span));
            waiting.extend(blocks(statement));
        }
    }
    found
}

/// Visits every statement of a block, after those within it.
pub fn rewrite(block: &mut Block, visit: &mut impl FnMut(&mut Statement)) {
    for statement in block.iter_mut() {
        for inner in blocks_mut(statement) {
            rewrite(inner, visit);
        }
        visit(statement);
    }
}

pub fn is_position(binding: &Option<Binding>) -> bool {
    matches!(binding, Some(Binding::BuiltIn(BuiltIn::Position { .. })))
}

pub fn located(location: u32) -> Binding {
    Binding::Location { location, interpolation: None, sampling: None, blend_src: None, per_primitive: false }
}

/// Makes a plain function of the entry point numbered `index`, and leaves that with its signature and no body.
pub fn demote(module: &mut Module, index: usize) -> Handle<Function> {
    let entry = &mut module.entry_points[index];
    let Function { name, arguments, result, .. } = &entry.function;
    let outer =
        Function { name: name.clone(), arguments: arguments.clone(), result: result.clone(), ..Function::default() };
    let mut inner = std::mem::replace(&mut entry.function, outer);
    inner.name = Some(format!("{}_body", entry.name));
    inner.arguments.iter_mut().for_each(|argument| argument.binding = None);
    inner.result.iter_mut().for_each(|result| result.binding = None);
    module.functions.append(inner, Span::UNDEFINED)
}

pub fn add_type(module: &mut Module, name: Option<String>, inner: TypeInner) -> Handle<Type> {
    module.types.insert(Type { name, inner }, Span::UNDEFINED)
}

/// Makes a block, whose expressions it adds to a function's.
pub struct Builder<'a> {
    expressions: &'a mut Arena<Expression>,
    block: Block,
}

impl<'a> Builder<'a> {
    pub fn new(expressions: &'a mut Arena<Expression>) -> Self {
        Self { expressions, block: Block::new() }
    }

    /// Evaluates an expression here.
    pub fn value(&mut self, expression: Expression) -> Handle<Expression> {
        let is_emitted = !expression.needs_pre_emit()
            && !matches!(expression, Expression::CallResult(_) | Expression::AtomicResult { .. });
        let handle = self.expressions.append(expression, Span::UNDEFINED);
        if is_emitted {
            self.push(Statement::Emit(naga::Range::new_from_bounds(handle, handle)));
        }
        handle
    }

    pub fn u32(&mut self, value: u32) -> Handle<Expression> {
        self.value(Expression::Literal(Literal::U32(value)))
    }

    pub fn member(&mut self, base: Handle<Expression>, index: u32) -> Handle<Expression> {
        self.value(Expression::AccessIndex { base, index })
    }

    pub fn binary(
        &mut self,
        left: Handle<Expression>,
        op: BinaryOperator,
        right: Handle<Expression>,
    ) -> Handle<Expression> {
        self.value(Expression::Binary { op, left, right })
    }

    /// Calls a function that has a result.
    pub fn call(&mut self, function: Handle<Function>, arguments: Vec<Handle<Expression>>) -> Handle<Expression> {
        let result = self.value(Expression::CallResult(function));
        self.push(Statement::Call { function, arguments, result: Some(result) });
        result
    }

    /// The `count` parameters of the function.
    pub fn parameters(&mut self, count: usize) -> Vec<Handle<Expression>> {
        (0..count as u32).map(|number| self.value(Expression::FunctionArgument(number))).collect()
    }

    pub fn load(&mut self, variable: Handle<GlobalVariable>) -> Handle<Expression> {
        let pointer = self.value(Expression::GlobalVariable(variable));
        self.value(Expression::Load { pointer })
    }

    pub fn store(&mut self, variable: Handle<GlobalVariable>, value: Handle<Expression>) {
        let pointer = self.value(Expression::GlobalVariable(variable));
        self.push(Statement::Store { pointer, value });
    }

    pub fn push(&mut self, statement: Statement) {
        self.block.push(statement, Span::UNDEFINED);
    }

    /// A block for one of its statements to hold.
    pub fn nested(&mut self, write: impl FnOnce(&mut Builder)) -> Block {
        let mut inner = Builder::new(self.expressions);
        write(&mut inner);
        inner.finish()
    }

    pub fn when(&mut self, condition: Handle<Expression>, then: impl FnOnce(&mut Builder)) {
        let accept = self.nested(then);
        self.push(Statement::If { condition, accept, reject: Block::new() });
    }

    pub fn finish(self) -> Block {
        self.block
    }

    /// Puts its statements at the start of `block`.
    pub fn prepend_to(mut self, block: &mut Block) {
        self.block.append(block);
        *block = self.block;
    }
}
