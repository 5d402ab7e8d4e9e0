//! Removes temporaries. One moves into its use only if nothing between the two can change its value, and it changes
//! nothing that is read between them.

use naga::BinaryOperator;

use super::tree::{Access, Block, Expr, Function, Local, LocalId, MAX_DEPTH, Operation, Place, Statement};

/// How many statements a value may move past. This keeps the work linear.
const REACH: usize = 64;
/// The deepest side of a `?:` that is evaluated needlessly, so that `select` can stand for it.
const MAX_SELECTED_DEPTH: usize = 4;

pub fn inline(function: &mut Function) {
    let (mentions, mut writes) = (function.mentions(), vec![0; function.locals.len()]);
    for statement in &function.body {
        statement.accesses(&mut |place, access| {
            if let (Place::Local(id), Access::Write) = (place, access) {
                writes[id] += 1;
            }
        });
    }
    Inliner { locals: &mut function.locals, mentions, writes }.block(&mut function.body);
}

struct Inliner<'a> {
    locals: &'a mut [Local],
    mentions: Vec<usize>,
    writes: Vec<usize>,
}

/// What evaluating an expression reads and writes.
struct Footprint(Vec<(Place, Access)>);

impl Footprint {
    fn of(expr: &Expr) -> Self {
        let mut accesses = Vec::new();
        expr.accesses(&mut |place, access| {
            if !accesses.contains(&(place, access)) {
                accesses.push((place, access));
            }
        });
        Self(accesses)
    }

    fn writes(&self) -> bool {
        self.0.iter().any(|(_, access)| *access == Access::Write)
    }

    /// Whether the order of this and another access matters.
    fn conflicts(&self, place: Place, access: Access) -> bool {
        self.0.iter().any(|own| own.0 == place && (own.1 == Access::Write || access == Access::Write))
    }

    fn conflicts_with(&self, statement: &Statement) -> bool {
        let mut found = false;
        statement.accesses(&mut |place, access| found |= self.conflicts(place, access));
        found
    }

    /// Whether it conflicts with a part of `expr` that may be evaluated before a mention of `id` there.
    fn conflicts_before(&self, expr: &Expr, id: LocalId, is_target: bool) -> bool {
        let count = expr.mentions(id);
        match expr.operation {
            // What is assigned to or pointed at is not read, but its indices are.
            Operation::Local(_) | Operation::Global(_) | Operation::Dereference if is_target => false,
            Operation::Member(_) | Operation::Index if is_target => {
                self.conflicts_before(&expr.operands[0], id, true)
                    || expr.operands[1..].iter().any(|index| self.conflicts_before(index, id, false))
            }
            _ if count == 0 => Self::of(expr).0.into_iter().any(|(place, access)| self.conflicts(place, access)),
            // An operation follows its own operands, but may precede a mention in another's.
            _ => expr.operands.iter().any(|operand| {
                let is_pointer = operand.operation == Operation::AddressOf;
                let inside = operand.mentions(id);
                if is_pointer {
                    self.conflicts_before(&operand.operands[0], id, true)
                } else if inside == 0 || inside == count {
                    self.conflicts_before(operand, id, false)
                } else {
                    Self::of(operand).0.into_iter().any(|(place, access)| self.conflicts(place, access))
                }
            }),
        }
    }
}

/// Whether `id` is on the right of a `&&` or `||`, where it may not be evaluated.
fn is_conditional(expr: &Expr, id: LocalId) -> bool {
    let short_circuits =
        matches!(expr.operation, Operation::Binary(BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr));
    short_circuits && expr.operands[1].mentions(id) > 0 || expr.operands.iter().any(|it| is_conditional(it, id))
}

/// Whether every way through a statement ends by assigning to all of `id`. Adds those assignments to `ends`.
fn ends_assigning<'a>(statement: &'a mut Statement, id: LocalId, ends: &mut Vec<&'a mut Statement>) -> bool {
    match statement {
        Statement::If(_, accept, reject) => [accept, reject]
            .into_iter()
            .all(|block| block.last_mut().is_some_and(|last| ends_assigning(last, id, ends))),
        Statement::Assign(Expr { operation: Operation::Local(target), .. }, _) if *target == id => {
            ends.push(statement);
            true
        }
        _ => false,
    }
}

/// Its depth, with a path as 1.
fn cost(expr: &Expr) -> usize {
    if expr.is_path() { 1 } else { 1 + expr.operands.iter().map(cost).max().unwrap_or(0) }
}

impl Inliner<'_> {
    fn block(&mut self, block: &mut Block) {
        for statement in block.iter_mut() {
            statement.blocks_mut().into_iter().for_each(|inner| self.block(inner));
            if let Some(choice) = self.as_choice(statement) {
                *statement = choice;
            }
        }
        // The statements that are still to do, last first.
        let mut rest = Vec::with_capacity(block.len());
        for statement in block.drain(..).rev() {
            rest.extend(self.unless_unused(statement));
        }
        while let Some(statement) = rest.pop() {
            match statement {
                Statement::Let(id, value) if self.locals[id].name.is_none() => match self.reach(id, &value, &rest) {
                    Some(count) => {
                        rest.iter_mut().rev().take(count).for_each(|statement| statement.replace(id, &value));
                        let copies = self.mentions[id];
                        self.recount(&value, |count| count + copies - 1);
                    }
                    None => block.push(Statement::Let(id, value)),
                },
                Statement::If(condition, accept, reject) if accept.is_empty() && !reject.is_empty() => {
                    block.push(Statement::If(condition.negated(), reject, accept));
                }
                other => {
                    if !self.sink(&other, block.last_mut()) {
                        block.push(other);
                    }
                }
            }
        }
    }

    /// Where each branch of `before` ends by assigning to a temporary that only `statement` reads, the branches can do
    /// what it does. Returns whether they now do.
    fn sink(&mut self, statement: &Statement, before: Option<&mut Statement>) -> bool {
        use BinaryOperator::{Add, Multiply, Subtract};
        let is_fixed = |target: &Expr| target.is_path() && !target.any(&|operation| *operation == Operation::Index);
        let (source, target, is_compound) = match statement {
            Statement::Return(Some(value)) => (value, None, false),
            Statement::Assign(target, value) if is_fixed(target) => match (&value.operation, &value.operands[..]) {
                (Operation::Binary(Add | Subtract | Multiply), [left, right]) if left == target => {
                    (right, Some(target), true)
                }
                _ => (value, Some(target), false),
            },
            _ => return false,
        };
        let (&Operation::Local(id), Some(before @ Statement::If(..))) = (&source.operation, before) else {
            return false;
        };
        let mut ends = Vec::new();
        if self.locals[id].name.is_some()
            || !ends_assigning(before, id, &mut ends)
            || self.mentions[id] != ends.len() + 1
        {
            return false;
        }
        // `x += f()` reads `x` first.
        if is_compound && ends.iter().any(|end| end.heads().any(|head| Footprint::of(head).writes())) {
            return false;
        }
        let copies = ends.len() - 1;
        for end in ends {
            let Statement::Assign(_, value) = std::mem::replace(end, Statement::Break) else { continue };
            let origin = value.origin;
            *end = match statement {
                Statement::Assign(target, whole) if is_compound => {
                    Statement::Assign(target.clone(), whole.operation.clone().of([target.clone(), value]))
                }
                Statement::Assign(target, _) => Statement::Assign(target.clone(), value),
                _ => Statement::Return(Some(value)),
            };
            end.heads_mut().for_each(|head| head.origin = origin);
        }
        if let Some(target) = target {
            self.recount(target, |count| count + copies * (1 + usize::from(is_compound)));
            if let Some(Place::Local(written)) = target.place() {
                self.writes[written] += copies;
            }
        }
        self.mentions[id] = 0;
        true
    }

    fn recount(&mut self, expr: &Expr, change: impl Fn(usize) -> usize) {
        expr.visit(&mut |part| {
            if let Operation::Local(id) = part.operation {
                self.mentions[id] = change(self.mentions[id]);
            }
        });
    }

    fn unless_unused(&mut self, statement: Statement) -> Option<Statement> {
        match statement {
            Statement::Let(id, value) if self.mentions[id] == 0 && self.locals[id].name.is_none() => {
                if matches!(value.operation, Operation::Call(_, effects) if effects.user || effects.writes) {
                    Some(Statement::Call(value))
                } else if value.has_call(|effects| effects.writes) {
                    Some(Statement::Let(id, value))
                } else {
                    self.recount(&value, |count| count - 1);
                    None
                }
            }
            other => Some(other),
        }
    }

    /// The number of the next statements that hold every use of `id`, if `value` can take their place.
    fn reach(&self, id: LocalId, value: &Expr, rest: &[Statement]) -> Option<usize> {
        let (mut left, is_path, footprint) = (self.mentions[id], value.is_path(), Footprint::of(value));
        if left == 0 || left > 1 && !is_path || value.is_constant() || value.depth() >= MAX_DEPTH {
            return None;
        }
        let must_run = footprint.writes() || value.has_call(|effects| effects.derivatives);
        for (index, statement) in rest.iter().rev().take(REACH).enumerate() {
            if let Some(holder) = statement.heads().position(|head| head.mentions(id) == left) {
                let is_blocked = |(position, head): (usize, &Expr)| {
                    let is_target = position == 0 && matches!(statement, Statement::Assign(..));
                    footprint.conflicts_before(head, id, is_target)
                        || position == holder && must_run && is_conditional(head, id)
                };
                return (!statement.heads().enumerate().any(is_blocked)).then_some(index + 1);
            }
            let is_straight = matches!(statement, Statement::Let(..) | Statement::Assign(..) | Statement::Call(_));
            if !is_path && !is_straight || footprint.conflicts_with(statement) {
                return None;
            }
            left -= statement.mentions(id);
            if left == 0 {
                return Some(index + 1);
            }
        }
        None
    }

    /// naga makes a `?:`, a `&&` or a `||` into an `if` whose branches assign to a temporary. This undoes that.
    fn as_choice(&mut self, statement: &Statement) -> Option<Statement> {
        let Statement::If(condition, accept, reject) = statement else { return None };
        let ([Statement::Assign(target, yes)], [Statement::Assign(other, no)]) = (&accept[..], &reject[..]) else {
            return None;
        };
        let Operation::Local(id) = target.operation else { return None };
        let Local { name: None, variable: Some(variable), .. } = &self.locals[id] else { return None };
        if other != target || self.writes[id] != 2 {
            return None;
        }
        let is_cheap = |side: &Expr| {
            cost(side) <= MAX_SELECTED_DEPTH && !side.has_call(|it| it.user || it.reads || it.derivatives)
        };
        let (and, or) = (Operation::Binary(BinaryOperator::LogicalAnd), Operation::Binary(BinaryOperator::LogicalOr));
        let value = if no.is_bool(false) {
            and.of([condition.clone(), yes.clone()])
        } else if no.is_bool(true) {
            or.of([condition.clone().negated(), yes.clone()])
        } else if yes.is_bool(true) {
            or.of([condition.clone(), no.clone()])
        } else if variable.is_selectable && is_cheap(yes) && is_cheap(no) {
            Expr::call("select", [no.clone(), yes.clone(), condition.clone()])
        } else {
            return None;
        };
        if value.is_constant() {
            return None;
        }
        self.locals[id].variable = None;
        self.mentions[id] -= 2;
        Some(Statement::Let(id, value))
    }
}
