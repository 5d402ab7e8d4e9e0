//! Trees as text, with the names of their locals and only the parentheses that WGSL needs.

use std::fmt::Write;

use ahash::{HashMap, HashSet};
use naga::{BinaryOperator, Literal, UnaryOperator};

use super::Marks;
use super::names::identifier;
use super::tree::{Block, Expr, Function, LocalId, Operation, Statement};

/// How tightly an expression holds together. WGSL gives the last four no order among themselves.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Primary,
    Unary,
    Product,
    Sum,
    Shift,
    Comparison,
    Bitwise,
    Logical,
}

fn precedence(expr: &Expr) -> Precedence {
    use BinaryOperator as Op;
    match expr.operation {
        Operation::Binary(Op::Multiply | Op::Divide | Op::Modulo) => Precedence::Product,
        Operation::Binary(Op::Add | Op::Subtract) => Precedence::Sum,
        Operation::Binary(Op::ShiftLeft | Op::ShiftRight) => Precedence::Shift,
        Operation::Binary(Op::And | Op::ExclusiveOr | Op::InclusiveOr) => Precedence::Bitwise,
        Operation::Binary(Op::LogicalAnd | Op::LogicalOr) => Precedence::Logical,
        Operation::Binary(_) => Precedence::Comparison,
        Operation::Unary(_) | Operation::AddressOf | Operation::Dereference => Precedence::Unary,
        Operation::Literal(Literal::F32(value)) if value.is_sign_negative() => Precedence::Unary,
        Operation::Literal(Literal::I32(..0)) => Precedence::Unary,
        _ => Precedence::Primary,
    }
}

/// Whether a `<` stands outside all brackets. With a `>` in a later argument, it would be read as a template.
fn has_open_less(expr: &Expr) -> bool {
    match expr.operation {
        Operation::Binary(BinaryOperator::Less) => true,
        Operation::Binary(BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr) => has_open_less(&expr.operands[1]),
        _ => false,
    }
}

/// What a name stands for.
#[derive(Clone, Copy)]
enum Holder {
    /// A type, which no local may hide.
    Type,
    /// Anything else of the module's or of WGSL's own.
    Outside,
    /// With the indent of its block.
    Local(LocalId, usize),
}

/// A local that is in scope.
struct Claim {
    id: LocalId,
    hidden: Option<Holder>,
    /// The name that it wanted and the last number of that before it, if it got a number.
    numbered: Option<(String, usize)>,
}

/// The statements that a declaration is seen by.
type Scope<'s> = [&'s [Statement]; 2];

#[derive(Default)]
pub struct Printer<'a> {
    pub text: String,
    function: Option<&'a Function>,
    /// By local, once it is declared.
    names: Vec<String>,
    /// What the function names outside itself, and the locals that are in scope.
    visible: HashMap<String, Holder>,
    in_scope: Vec<Claim>,
    /// The last number that is in scope for a name, so that its thousandth use need not try them all.
    numbers: HashMap<String, usize>,
    /// A name that is made up here leaves these to their owners.
    own_names: HashSet<&'a str>,
    indent: usize,
    marks: Marks,
}

/// The name of something outside the function.
fn outside_name(operation: &Operation) -> Option<&str> {
    use Operation::{Call, Constant, Global, Resource};
    if let Constant(name) | Resource(name) | Global(name) | Call(name, _) = operation { Some(name) } else { None }
}

impl<'a> Printer<'a> {
    /// Also returns the names of the first `parameters` locals.
    pub fn function(function: &'a Function, parameters: usize) -> (Vec<String>, String, Marks) {
        let mut outside = HashSet::default();
        function.visit_expressions(&mut |expr| outside.extend(outside_name(&expr.operation)));
        let mut types: HashSet<&str> = function.locals.iter().flat_map(|it| &it.variable).map(|it| &*it.ty).collect();
        types.extend(outside.iter().copied().filter(|name| name.contains('<')).chain(["i32"]));
        let types = types.into_iter().flat_map(|name| name.split(['<', '>', ',', ' '])).map(|it| (it, Holder::Type));
        let visible = outside.into_iter().map(|name| (name, Holder::Outside)).chain(types);
        let mut printer = Self {
            function: Some(function),
            names: vec![String::new(); function.locals.len()],
            visible: visible.map(|(name, holder)| (name.to_owned(), holder)).collect(),
            own_names: function.locals.iter().filter_map(|local| local.name.as_deref()).collect(),
            ..Self::default()
        };
        for (id, parameter) in function.locals[..parameters].iter().enumerate() {
            let name = parameter.name.as_deref().unwrap_or("unused");
            let takes_name = |statement: &Statement| match statement {
                Statement::Var(copy, _) | Statement::Let(copy, _) => function.locals[*copy].name == parameter.name,
                _ => false,
            };
            let is_copied = printer.visible.contains_key(name) || function.body.iter().any(takes_name);
            let name = match name {
                "in" if is_copied => "inputs".into(),
                _ if is_copied => format!("{}_in", name.trim_end_matches('_')),
                _ => name.to_owned(),
            };
            printer.claim(id, &name, is_copied, (1, [&function.body, &[]]));
        }
        printer.block(&function.body);
        printer.names.truncate(parameters);
        (printer.names, printer.text, printer.marks)
    }

    pub fn constant(expr: &Expr) -> String {
        let mut printer = Self::default();
        printer.expr(expr);
        printer.text
    }

    /// Whether a local of a block at `indent` can be called `name`. It may hide what its scope does not mention.
    fn is_free(&self, name: &str, (indent, scope): (usize, Scope)) -> bool {
        let holder = match self.visible.get(name) {
            None => return true,
            Some(Holder::Type) => return false,
            Some(&Holder::Local(_, own)) if own >= indent => return false,
            Some(&holder) => holder,
        };
        let is_it = |operation: &Operation| match holder {
            Holder::Local(id, _) => *operation == Operation::Local(id),
            _ => outside_name(operation) == Some(name),
        };
        !scope.into_iter().flatten().any(|statement| {
            let mut found = false;
            statement.visit(&mut |inner| found |= inner.heads().any(|head| head.any(&is_it)));
            found
        })
    }

    fn claim(&mut self, id: LocalId, wanted: &str, is_made_up: bool, place: (usize, Scope)) {
        let stem = identifier(wanted);
        let (mut name, mut number) = (stem.clone(), 1);
        let is_new = |name: &str| !self.visible.contains_key(name) && !self.own_names.contains(name);
        if if is_made_up { !is_new(&name) } else { !self.is_free(&name, place) } {
            name = format!("{}_inner", stem.trim_end_matches('_'));
            while !is_new(&name) {
                number = number.max(self.numbers.get(&stem).copied().unwrap_or(1)) + 1;
                name = format!("{stem}_{number}");
            }
        }
        let hidden = self.visible.insert(name.clone(), Holder::Local(id, place.0));
        self.names[id] = name;
        let numbered = (number > 1).then(|| (stem.clone(), self.numbers.insert(stem, number).unwrap_or(1)));
        self.in_scope.push(Claim { id, hidden, numbered });
    }

    /// Names the local that `statement` declares, if it does.
    fn declare(&mut self, statement: &Statement, place: (usize, Scope)) {
        if let (Statement::Let(id, _) | Statement::Var(id, _), Some(function)) = (statement, self.function) {
            self.claim(*id, function.locals[*id].name.as_deref().unwrap_or_default(), false, place);
        }
    }

    fn declaration(&mut self, keyword: &str, id: LocalId, value: Option<&Expr>) {
        let Some(local) = self.function.map(|function| &function.locals[id]) else { return };
        _ = write!(self.text, "{keyword} {}", self.names[id]);
        if let Some(value) = value {
            self.text += " = ";
            self.expr(value);
        } else if let Some(variable) = &local.variable {
            _ = write!(self.text, ": {}", variable.ty);
        }
    }

    fn scoped(&mut self, write: impl FnOnce(&mut Self)) {
        let outer = self.in_scope.len();
        write(self);
        for Claim { id, hidden, numbered } in self.in_scope.drain(outer..).rev() {
            self.numbers.extend(numbered);
            self.visible.remove(&self.names[id]);
            self.visible.extend(hidden.map(|hidden| (self.names[id].clone(), hidden)));
        }
    }

    fn new_line(&mut self) {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("    ", self.indent));
    }

    fn braced(&mut self, write: impl FnOnce(&mut Self)) {
        self.text += " {";
        let start = self.text.len();
        self.indent += 1;
        self.scoped(write);
        self.indent -= 1;
        if self.text.len() > start {
            self.new_line();
        }
        self.text.push('}');
    }

    fn block(&mut self, block: &Block) {
        self.braced(|printer| printer.lines(block, &[]));
    }

    /// The statements `after` the block see its locals too.
    fn lines(&mut self, block: &Block, after: &[Statement]) {
        for (index, statement) in block.iter().enumerate() {
            self.declare(statement, (self.indent, [&block[index + 1..], after]));
            self.new_line();
            self.marks.extend(statement.origin().map(|origin| (self.text.len(), origin as usize)));
            self.statement(statement);
            if !self.text.ends_with('}') {
                self.text.push(';');
            }
        }
    }

    /// Without its semicolon.
    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Let(id, value) => self.declaration("let", *id, Some(value)),
            Statement::Var(id, value) => self.declaration("var", *id, value.as_ref()),
            Statement::Assign(target, value) => self.assignment(target, value),
            Statement::Call(call) => self.expr(call),
            Statement::If(condition, accept, reject) => {
                self.after("if ", condition);
                self.block(accept);
                if let [next @ Statement::If(..)] = &reject[..] {
                    self.text += " else ";
                    self.statement(next);
                } else if !reject.is_empty() {
                    self.text += " else";
                    self.block(reject);
                }
            }
            Statement::Switch(selector, cases) => {
                self.after("switch ", selector);
                self.braced(|printer| {
                    for (labels, body) in cases {
                        printer.new_line();
                        printer.text.extend([if labels == "default" { "" } else { "case " }, labels, ":"]);
                        printer.block(body);
                    }
                });
            }
            Statement::Loop { body, continuing } => {
                self.text += "loop";
                self.braced(|printer| {
                    printer.lines(body, continuing);
                    if !continuing.is_empty() {
                        printer.new_line();
                        printer.text += "continuing";
                        printer.block(continuing);
                    }
                });
            }
            Statement::For { condition, step, body, .. } if step.is_empty() => {
                self.after("while ", condition);
                self.block(body);
            }
            Statement::For { start, condition, step, body } => self.scoped(|printer| {
                printer.text += "for (";
                for start in start {
                    printer.declare(start, (printer.indent + 1, [std::slice::from_ref(statement), &[]]));
                    printer.statement(start);
                }
                printer.after("; ", condition);
                printer.text += "; ";
                step.iter().for_each(|step| printer.statement(step));
                printer.text.push(')');
                printer.block(body);
            }),
            Statement::Break => self.text += "break",
            Statement::BreakIf(condition) => self.after("break if ", condition),
            Statement::Continue => self.text += "continue",
            Statement::Return(Some(value)) => self.after("return ", value),
            Statement::Return(None) => self.text += "return",
            Statement::Discard => self.text += "discard",
        }
    }

    fn assignment(&mut self, target: &Expr, value: &Expr) {
        self.expr(target);
        let is_compound = !matches!(precedence(value), Precedence::Comparison | Precedence::Logical)
            && value.operands.first() == Some(target)
            && !value.has_call(|effects| effects.writes);
        let (Operation::Binary(op), true) = (&value.operation, is_compound) else { return self.after(" = ", value) };
        let variable = match (&target.operation, self.function) {
            (Operation::Local(id), Some(function)) => function.locals[*id].variable.as_ref(),
            _ => None,
        };
        let counts = variable.is_some_and(|variable| matches!(&*variable.ty, "i32" | "u32"))
            && matches!(value.operands[1].operation, Operation::Literal(Literal::I32(1) | Literal::U32(1)));
        match op {
            BinaryOperator::Add if counts => self.text += "++",
            BinaryOperator::Subtract if counts => self.text += "--",
            _ => self.after(&format!(" {}= ", naga::back::binary_operation_str(*op)), &value.operands[1]),
        }
    }

    fn after(&mut self, text: &str, expr: &Expr) {
        self.text += text;
        self.expr(expr);
    }

    fn operand(&mut self, expr: &Expr, is_bare: bool) {
        if is_bare {
            self.expr(expr);
        } else {
            self.after("(", expr);
            self.text.push(')');
        }
    }

    fn prefixed(&mut self, sign: char, operand: &Expr) {
        self.text.push(sign);
        self.operand(operand, precedence(operand) == Precedence::Primary);
    }

    fn expr(&mut self, expr: &Expr) {
        let operands = &expr.operands;
        match &expr.operation {
            Operation::Literal(literal) => self.literal(*literal),
            Operation::Constant(name) | Operation::Resource(name) | Operation::Global(name) => self.text += name,
            Operation::Local(id) => self.text += &self.names[*id],
            Operation::Member(name) => {
                self.operand(&operands[0], precedence(&operands[0]) == Precedence::Primary);
                self.text.extend([".", name]);
            }
            Operation::Index => {
                self.operand(&operands[0], precedence(&operands[0]) == Precedence::Primary);
                self.after("[", &operands[1]);
                self.text.push(']');
            }
            Operation::AddressOf => self.prefixed('&', &operands[0]),
            Operation::Dereference => self.prefixed('*', &operands[0]),
            Operation::Unary(UnaryOperator::Negate) => self.prefixed('-', &operands[0]),
            Operation::Unary(UnaryOperator::LogicalNot) => self.prefixed('!', &operands[0]),
            Operation::Unary(UnaryOperator::BitwiseNot) => self.prefixed('~', &operands[0]),
            Operation::Binary(op) => {
                let (own, left, right) = (precedence(expr), &operands[0], &operands[1]);
                let loosest = match own {
                    Precedence::Sum => Precedence::Product,
                    Precedence::Comparison => Precedence::Sum,
                    Precedence::Logical => Precedence::Comparison,
                    _ => Precedence::Unary,
                };
                let continues_row = match own {
                    Precedence::Product | Precedence::Sum => precedence(left) == own,
                    Precedence::Bitwise | Precedence::Logical => left.operation == expr.operation,
                    _ => false,
                };
                self.operand(left, continues_row || precedence(left) <= loosest);
                self.text.extend([" ", naga::back::binary_operation_str(*op), " "]);
                self.operand(right, precedence(right) <= loosest);
            }
            Operation::Call(name, _) => {
                self.text.extend([name, "("]);
                for (index, argument) in operands.iter().enumerate() {
                    self.text += if index > 0 { ", " } else { "" };
                    self.operand(argument, index + 1 == operands.len() || !has_open_less(argument));
                }
                self.text.push(')');
            }
        }
    }

    /// A number with no suffix is an `f32` or an `i32` wherever its neighbours are those.
    fn literal(&mut self, literal: Literal) {
        _ = match literal {
            Literal::F32(value) => {
                // WGSL reads it as a double first, which must round to it and may not exceed the largest `f32`.
                let short = format!("{value:?}");
                match short.parse::<f64>() {
                    Ok(read) if read as f32 == value && read.abs() <= f32::MAX.into() => write!(self.text, "{short}"),
                    _ => write!(self.text, "{:?}", f64::from(value)),
                }
            }
            Literal::I32(i32::MIN) => write!(self.text, "i32({})", i32::MIN),
            Literal::I32(value) => write!(self.text, "{value}"),
            Literal::U32(value) => write!(self.text, "{value}u"),
            Literal::Bool(value) => write!(self.text, "{value}"),
            // Validation allows no other, and would refuse this.
            other => write!(self.text, "{other:?}"),
        };
    }
}
