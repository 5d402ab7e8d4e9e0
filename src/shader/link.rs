//! Joins the modules of several stages into one. What two of them declare alike is there once.

use ahash::HashMap;
use naga::{
    AddressSpace, Arena, ArraySize, Block, Constant, Expression, Function, GlobalVariable, Handle, Module, Override,
    Span, Statement, Type, TypeInner,
};

use super::entry_names::entry_name;
use super::ir;
use super::wgsl::Counts;

/// The name of the variable of a uniform block, in a translation.
pub(super) fn block_variable(block: &str) -> String {
    match block.trim_end_matches('_') {
        "VertexUniforms" => "u_vs".into(),
        "FragmentUniforms" => "u_fs".into(),
        "ComputeUniforms" => "u_cs".into(),
        own => format!("u_{own}"),
    }
}

/// Adds all that `source` declares to `module`, and returns its functions there.
pub(super) fn import(module: &mut Module, source: &Module) -> Vec<Handle<Function>> {
    let mut linker = Linker { module: std::mem::take(module), ..Linker::default() };
    let functions = linker.declarations(source, source.functions.clone()).functions;
    *module = linker.module;
    functions
}

#[derive(Default)]
pub(super) struct Linker {
    pub module: Module,
    /// Spans count as if the modules' texts were joined. This is where the next starts, and where the last span ends.
    pub start: usize,
    pub end: usize,
    /// After each entry point.
    pub counts: Vec<Counts>,
    /// Several may have a name. The writer tells those apart.
    functions: HashMap<Option<String>, Vec<Handle<Function>>>,
    globals: HashMap<Option<String>, Vec<Handle<GlobalVariable>>>,
    constants: HashMap<Option<String>, Vec<Handle<Constant>>>,
    /// By their debug form, which tells 0 from -0.
    expressions: HashMap<String, Handle<Expression>>,
}

/// Where the items of the module that is being added are in the whole.
struct Handles<'a> {
    source: &'a Module,
    types: Vec<Handle<Type>>,
    globals: Vec<Handle<GlobalVariable>>,
    functions: Vec<Handle<Function>>,
    expressions: HashMap<Handle<Expression>, Handle<Expression>>,
}

/// The handle of an item among `known` that `is_same` as `item`, or else of a new one.
fn intern<T>(
    arena: &mut Arena<T>,
    known: &mut Vec<Handle<T>>,
    (item, span): (T, Span),
    is_same: fn(&T, &T) -> bool,
) -> Handle<T> {
    known.iter().copied().find(|&handle| is_same(&arena[handle], &item)).unwrap_or_else(|| {
        let handle = arena.append(item, span);
        known.push(handle);
        handle
    })
}

impl Linker {
    fn span(&mut self, span: Span) -> Span {
        let Some(bytes) = span.to_range() else { return span };
        self.end = self.end.max(self.start + bytes.end);
        (self.start + bytes.start..self.start + bytes.end).into()
    }

    fn block(&mut self, handles: &Handles, block: &mut Block) {
        for (statement, span) in block.span_iter_mut() {
            if let Some(span) = span {
                *span = self.span(*span);
            }
            if let Statement::Call { function, .. } = statement {
                *function = handles.functions[function.index()];
            }
            for inner in ir::blocks_mut(statement) {
                self.block(handles, inner);
            }
        }
    }

    /// Adds all that `source` declares, and its first entry point.
    pub fn add(&mut self, mut source: Module, pass: usize) {
        let (mut entry, functions) = (source.entry_points.swap_remove(0), source.functions.take());
        let mut handles = self.declarations(&source, functions);
        entry.name = entry_name(entry.stage, pass);
        entry.function = self.function(&mut handles, entry.function);
        self.module.entry_points.push(entry);
        let Module { types, global_variables, constants, functions, .. } = &self.module;
        self.counts.push(Counts {
            types: types.len(),
            globals: global_variables.len(),
            constants: constants.len(),
            functions: functions.len(),
        });
    }

    /// `functions` are those of `source`.
    fn declarations<'a>(&mut self, source: &'a Module, mut functions: Arena<Function>) -> Handles<'a> {
        let mut handles = Handles {
            source,
            types: Vec::new(),
            globals: Vec::new(),
            functions: Vec::new(),
            expressions: HashMap::default(),
        };
        for (_, ty) in source.types.iter() {
            let ty = self.ty(&mut handles, ty.clone());
            handles.types.push(ty);
        }
        for (key, ty) in &source.special_types.predeclared_types {
            self.module.special_types.predeclared_types.insert(key.clone(), handles.types[ty.index()]);
        }
        for (constant, _) in source.constants.iter() {
            self.constant(&mut handles, constant);
        }
        for (_, global) in source.global_variables.iter() {
            let mut global = global.clone();
            if let (AddressSpace::Uniform, Some(block)) = (global.space, &source.types[global.ty].name)
                && matches!(source.types[global.ty].inner, TypeInner::Struct { .. })
            {
                global.name = Some(block_variable(block));
            }
            global.ty = handles.types[global.ty.index()];
            global.init = global.init.map(|init| self.constant_expression(&mut handles, init));
            let known = self.globals.entry(global.name.clone()).or_default();
            handles.globals.push(intern(
                &mut self.module.global_variables,
                known,
                (global, Span::UNDEFINED),
                PartialEq::eq,
            ));
        }
        for (_, function, span) in functions.drain() {
            let span = self.span(span);
            let function = self.function(&mut handles, function);
            let known = self.functions.entry(function.name.clone()).or_default();
            handles.functions.push(intern(&mut self.module.functions, known, (function, span), is_same_function));
        }
        handles
    }

    fn ty(&mut self, handles: &mut Handles, mut ty: Type) -> Handle<Type> {
        match &mut ty.inner {
            TypeInner::Pointer { base, .. } => *base = handles.types[base.index()],
            TypeInner::Array { base, size, .. } | TypeInner::BindingArray { base, size } => {
                *base = handles.types[base.index()];
                if let ArraySize::Pending(count) = size {
                    *count = self.setting(handles, *count);
                }
            }
            TypeInner::Struct { members, .. } => members.iter_mut().for_each(|it| it.ty = handles.types[it.ty.index()]),
            _ => {}
        }
        self.module.types.insert(ty, Span::UNDEFINED)
    }

    fn constant(&mut self, handles: &mut Handles, handle: Handle<Constant>) -> Handle<Constant> {
        let Constant { name, ty, init } = handles.source.constants[handle].clone();
        let constant = Constant { name, ty: handles.types[ty.index()], init: self.constant_expression(handles, init) };
        let known = self.constants.entry(constant.name.clone()).or_default();
        intern(&mut self.module.constants, known, (constant, Span::UNDEFINED), PartialEq::eq)
    }

    fn setting(&mut self, handles: &mut Handles, handle: Handle<Override>) -> Handle<Override> {
        let mut setting = handles.source.overrides[handle].clone();
        setting.ty = handles.types[setting.ty.index()];
        setting.init = setting.init.map(|init| self.constant_expression(handles, init));
        self.module.overrides.fetch_or_append(setting, Span::UNDEFINED)
    }

    /// Equal expressions get one handle, so that what they initialise compares as equal.
    fn constant_expression(&mut self, handles: &mut Handles, handle: Handle<Expression>) -> Handle<Expression> {
        if let Some(&known) = handles.expressions.get(&handle) {
            return known;
        }
        let mut expression = handles.source.global_expressions[handle].clone();
        self.expression(handles, &mut expression);
        let operands = match &mut expression {
            Expression::Compose { components, .. } => components.iter_mut().collect(),
            Expression::Access { base: a, index: b } | Expression::Binary { left: a, right: b, .. } => vec![a, b],
            Expression::AccessIndex { base: a, .. } | Expression::Swizzle { vector: a, .. } => vec![a],
            Expression::Splat { value: a, .. } | Expression::Relational { argument: a, .. } => vec![a],
            Expression::Unary { expr: a, .. } | Expression::As { expr: a, .. } => vec![a],
            Expression::Select { condition, accept, reject } => vec![condition, accept, reject],
            Expression::Math { arg, arg1, arg2, arg3, .. } => {
                [arg].into_iter().chain(arg1).chain(arg2).chain(arg3).collect()
            }
            _ => Vec::new(),
        };
        for operand in operands {
            *operand = self.constant_expression(handles, *operand);
        }
        let new = *(self.expressions.entry(format!("{expression:?}")))
            .or_insert_with(|| self.module.global_expressions.append(expression, Span::UNDEFINED));
        handles.expressions.insert(handle, new);
        new
    }

    /// Changes an expression's references to the module. Those to other expressions stay.
    fn expression(&mut self, handles: &mut Handles, expression: &mut Expression) {
        match expression {
            Expression::Constant(constant) => *constant = self.constant(handles, *constant),
            Expression::Override(setting) => *setting = self.setting(handles, *setting),
            Expression::GlobalVariable(global) => *global = handles.globals[global.index()],
            Expression::CallResult(function) => *function = handles.functions[function.index()],
            Expression::ZeroValue(ty)
            | Expression::Compose { ty, .. }
            | Expression::AtomicResult { ty, .. }
            | Expression::WorkGroupUniformLoadResult { ty }
            | Expression::SubgroupOperationResult { ty } => *ty = handles.types[ty.index()],
            _ => {}
        }
    }

    fn function(&mut self, handles: &mut Handles, mut function: Function) -> Function {
        let locals = function.local_variables.iter_mut().map(|(_, local)| &mut local.ty);
        let results = function.result.iter_mut().map(|result| &mut result.ty);
        for ty in function.arguments.iter_mut().map(|argument| &mut argument.ty).chain(results).chain(locals) {
            *ty = handles.types[ty.index()];
        }
        for (_, local, span) in function.local_variables.take().drain() {
            function.local_variables.append(local, self.span(span));
        }
        for (_, mut expression, span) in function.expressions.take().drain() {
            self.expression(handles, &mut expression);
            function.expressions.append(expression, self.span(span));
        }
        self.block(handles, &mut function.body);
        Function { diagnostic_filter_leaf: None, ..function }
    }
}

fn is_same_function(a: &Function, b: &Function) -> bool {
    fn declarations(function: &Function) -> impl Iterator<Item = impl PartialEq> {
        let arguments = function.arguments.iter().map(|it| (it.name.as_ref(), it.ty, it.binding.as_ref(), None));
        let result = function.result.iter().map(|it| (None, it.ty, it.binding.as_ref(), None));
        let locals = function.local_variables.iter().map(|(_, it)| (it.name.as_ref(), it.ty, None, it.init));
        arguments.chain(result).chain(locals)
    }
    let is_same_expression = |a: &Expression, b: &Expression| match (a, b) {
        (Expression::Literal(naga::Literal::F32(a)), Expression::Literal(naga::Literal::F32(b))) => {
            a.to_bits() == b.to_bits()
        }
        _ => a == b,
    };
    a.expressions.len() == b.expressions.len()
        && a.expressions.iter().zip(b.expressions.iter()).all(|((_, a), (_, b))| is_same_expression(a, b))
        && (a.arguments.len(), a.result.is_some()) == (b.arguments.len(), b.result.is_some())
        && declarations(a).eq(declarations(b))
        && is_same_block(&a.body, &b.body)
}

/// naga's statements cannot be compared, and its blocks print their spans.
fn is_same_block(a: &Block, b: &Block) -> bool {
    let head = |statement: &Statement| match statement {
        Statement::Block(_) => String::new(),
        Statement::If { condition, .. } => format!("if {condition:?}"),
        Statement::Loop { break_if, .. } => format!("loop {break_if:?}"),
        Statement::Switch { selector, cases } => {
            format!("{selector:?} {:?}", cases.iter().map(|case| (case.value, case.fall_through)).collect::<Vec<_>>())
        }
        simple => format!("{simple:?}"),
    };
    let is_same = |(a, b): (&Statement, &Statement)| match (a, b) {
        // Most statements are these.
        (Statement::Emit(a), Statement::Emit(b)) => a.index_range() == b.index_range(),
        (Statement::Store { pointer, value }, Statement::Store { pointer: other, value: stored }) => {
            (pointer, value) == (other, stored)
        }
        _ => head(a) == head(b) && ir::blocks(a).into_iter().zip(ir::blocks(b)).all(|(a, b)| is_same_block(a, b)),
    };
    a.len() == b.len() && a.iter().zip(b.iter()).all(is_same)
}
