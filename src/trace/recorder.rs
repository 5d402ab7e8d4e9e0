//! The IR that appends to the log.

use naga::{
    AddressSpace, ArraySize, AtomicFunction, BinaryOperator, Expression, Function, FunctionArgument, GlobalVariable,
    Handle, Module, ResourceBinding, Scalar, ScalarKind, Span, Statement, StorageAccess, StructMember, Type, TypeInner,
    VectorSize,
};

use super::log::{CAPACITY, ROW};
use crate::shader::ir::{Builder, add_type, functions_mut, rewrite};

pub type Expr = Handle<Expression>;

/// The members of the log.
const WANTED: u32 = 0;
const WRITTEN: u32 = 1;
const RUNS: u32 = 2;
const ENTRIES: u32 = 3;

#[derive(Clone, Copy)]
pub struct Recorder {
    pub word: Handle<Type>,
    pub words: Handle<Type>,
    log: Handle<GlobalVariable>,
    /// The number of this invocation, or zero if it is not traced.
    run: Handle<GlobalVariable>,
}

impl Recorder {
    /// Declares the log, at `binding` in group 0.
    pub fn new(module: &mut Module, binding: u32) -> Self {
        let word = add_type(module, None, TypeInner::Scalar(Scalar::U32));
        let words = add_type(module, None, TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::U32 });
        let counter = add_type(module, None, TypeInner::Atomic(Scalar::U32));
        let entries = add_type(module, None, TypeInner::Array { base: words, size: ArraySize::Dynamic, stride: 16 });
        let members =
            [("wanted", words, 0), ("written", counter, 16), ("runs", counter, 20), ("entries", entries, ROW)]
                .map(|(name, ty, offset)| StructMember { name: Some(name.into()), ty, binding: None, offset });
        let log =
            add_type(module, Some("sl_Log".into()), TypeInner::Struct { members: members.into(), span: ROW + 16 });
        let mut variable = |name: &str, ty, space, binding| {
            let (name, memory_decorations) = (Some(name.into()), naga::MemoryDecorations::empty());
            let variable = GlobalVariable { name, space, binding, ty, init: None, memory_decorations };
            module.global_variables.append(variable, Span::UNDEFINED)
        };
        let stored = AddressSpace::Storage { access: StorageAccess::LOAD | StorageAccess::STORE };
        let log = variable("sl_log", log, stored, Some(ResourceBinding { group: 0, binding }));
        Self { word, words, log, run: variable("sl_run", word, AddressSpace::Private, None) }
    }

    /// Adds `sl_record(slot, value)` ahead of all other functions, as naga wants a callee, and returns it.
    pub fn add_function(self, module: &mut Module) -> Handle<Function> {
        let mut others = module.functions.take();
        let record = module.functions.append(self.function(), Span::UNDEFINED);
        let moved = Vec::from_iter(others.drain().map(|(_, function, span)| module.functions.append(function, span)));
        for function in functions_mut(module) {
            for (_, expression) in function.expressions.iter_mut() {
                if let Expression::CallResult(callee) = expression {
                    *callee = moved[callee.index()];
                }
            }
            rewrite(&mut function.body, &mut |statement| {
                if let Statement::Call { function: callee, .. } = statement {
                    *callee = moved[callee.index()];
                }
            });
        }
        record
    }

    fn function(self) -> Function {
        let arguments = [("slot", self.word), ("value", self.words)].map(|(name, ty)| FunctionArgument {
            name: Some(name.into()),
            ty,
            binding: None,
        });
        let mut function =
            Function { name: Some("sl_record".into()), arguments: arguments.into(), ..Default::default() };
        let mut code = Builder::new(&mut function.expressions);
        let [slot, value] = [0, 1].map(|index| code.value(Expression::FunctionArgument(index)));
        let (run, zero) = (code.load(self.run), code.u32(0));
        let is_traced = code.binary(run, BinaryOperator::NotEqual, zero);
        code.when(is_traced, |code| {
            let (at, capacity) = (self.count(code, WRITTEN), code.u32(CAPACITY));
            let fits = code.binary(at, BinaryOperator::Less, capacity);
            code.when(fits, |code| {
                let head = code.value(Expression::Compose { ty: self.words, components: vec![slot, run, zero, zero] });
                let (first, one) = (code.binary(at, BinaryOperator::Add, at), code.u32(1));
                for (index, value) in [(first, head), (code.binary(first, BinaryOperator::Add, one), value)] {
                    let base = self.member(code, ENTRIES);
                    let pointer = code.value(Expression::Access { base, index });
                    code.push(Statement::Store { pointer, value });
                }
            });
        });
        function.body = code.finish();
        function
    }

    fn member(self, code: &mut Builder, index: u32) -> Expr {
        let log = code.value(Expression::GlobalVariable(self.log));
        code.member(log, index)
    }

    /// Adds one to a counter, and gives what it was.
    fn count(self, code: &mut Builder, counter: u32) -> Expr {
        let (pointer, value) = (self.member(code, counter), code.u32(1));
        let result = code.value(Expression::AtomicResult { ty: self.word, comparison: false });
        code.push(Statement::Atomic { pointer, fun: AtomicFunction::Add, value, result: Some(result) });
        result
    }

    /// Whether `number` is the wanted pixel's x or y, or the wanted vertex, for a `lane` of 0, 1 or 2.
    pub fn is_wanted(self, code: &mut Builder, lane: u32, number: Expr) -> Expr {
        let pointer = self.member(code, WANTED);
        let wanted = code.value(Expression::Load { pointer });
        let wanted = code.member(wanted, lane);
        code.binary(wanted, BinaryOperator::Equal, number)
    }

    /// Has this invocation traced from here on, if `condition` holds.
    pub fn start_if(self, code: &mut Builder, condition: Expr) {
        code.when(condition, |code| {
            let (before, one) = (self.count(code, RUNS), code.u32(1));
            let run = code.binary(before, BinaryOperator::Add, one);
            code.store(self.run, run);
        });
    }

    /// The bits of a scalar or of a vector of `size`, as a `vec4u`.
    pub fn bits(self, code: &mut Builder, mut expr: Expr, Scalar { kind, width }: Scalar, size: usize) -> Expr {
        if kind == ScalarKind::Float && width != 4 {
            expr = code.value(Expression::As { expr, kind, convert: Some(4) });
        }
        if kind != ScalarKind::Uint {
            let convert = (kind == ScalarKind::Bool).then_some(4);
            expr = code.value(Expression::As { expr, kind: ScalarKind::Uint, convert });
        }
        if size == 4 {
            return expr;
        }
        let components = [expr].into_iter().chain(std::iter::repeat_n(code.u32(0), 4 - size)).collect();
        code.value(Expression::Compose { ty: self.words, components })
    }
}
