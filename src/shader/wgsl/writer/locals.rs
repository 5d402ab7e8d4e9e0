//! Gives the locals of each block names of their own, with no numbers.
//!
//! A temporary is named for what it holds. A local that wants the name of an earlier one takes that one's variable, if
//! the type is the same and nothing needs its value any more.

use ahash::HashMap;
use naga::BinaryOperator as Op;

use super::declare::assigns;
use super::names::Names;
use super::tree::{Block, Expr, Function, Local, LocalId, Operation, Statement};

/// For temporaries that hold alike things at one time.
const ORDINALS: [&str; 7] = ["second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"];

pub fn name_locals(function: &mut Function, names: &Names) {
    let (left, variables) = (function.mentions(), (0..function.locals.len()).collect());
    Namer { names, locals: &mut function.locals, left, variables }.block(&mut function.body);
}

struct Namer<'a> {
    names: &'a Names<'a>,
    locals: &'a mut [Local],
    /// For each local, its mentions that are still to come.
    left: Vec<usize>,
    /// For each, the local whose variable it is: itself, or an earlier one.
    variables: Vec<LocalId>,
}

impl Namer<'_> {
    fn block(&mut self, block: &mut Block) {
        // By name, a local and the place of its declaration.
        let mut declared = HashMap::<String, (LocalId, usize)>::default();
        let mut rest = std::mem::take(block).into_iter().peekable();
        while let Some(mut statement) = rest.next() {
            statement.heads_mut().for_each(|head| self.mention(head));
            statement.blocks_mut().into_iter().for_each(|inner| self.block(inner));
            let (Statement::Let(id, _) | Statement::Var(id, _)) = statement else {
                block.push(statement);
                continue;
            };
            let is_free = |name: &String| {
                let holder = declared.get(name).map(|&(holder, _)| holder);
                holder.is_none_or(|it| self.left[it] == 0 && self.locals[it].ty == self.locals[id].ty)
            };
            let wanted = self.locals[id].name.clone();
            let wanted = wanted.unwrap_or_else(|| self.describe(statement.heads().next(), id, rest.peek()));
            let name = Some(wanted.clone()).filter(is_free).or_else(|| self.others(id, &wanted).find(is_free));
            match name.as_ref().and_then(|name| declared.get(name)) {
                Some(&(holder, at)) => {
                    (self.variables[id], self.left[holder]) = (holder, self.left[id]);
                    if let Statement::Let(_, value) = &block[at] {
                        block[at] = Statement::Var(holder, Some(value.clone()));
                    }
                    let is_assigned = rest.peek().is_some_and(|next| assigns(next, id));
                    let zero = self.locals[id].variable.as_ref().filter(|_| !is_assigned);
                    let value = statement.heads().next().cloned().or(zero.map(|it| Expr::call(&it.ty, [])));
                    block.extend(value.map(|value| Statement::Assign(Expr::local(holder), value)));
                }
                None => {
                    declared.extend(name.clone().map(|name| (name, (id, block.len()))));
                    self.locals[id].name = Some(name.unwrap_or(wanted));
                    block.push(statement);
                }
            }
        }
    }

    fn mention(&mut self, expr: &mut Expr) {
        if let Operation::Local(id) = &mut expr.operation {
            *id = self.variables[*id];
            self.left[*id] -= 1;
        }
        expr.operands.iter_mut().for_each(|operand| self.mention(operand));
    }

    /// The names for a local that cannot have the one that it `wanted`. The author's still starts with that.
    fn others(&self, id: LocalId, wanted: &str) -> impl Iterator<Item = String> {
        let Local { name, ty, .. } = &self.locals[id];
        let ty = ty.as_ref().filter(|_| name.is_some()).map(|ty| self.names.resolved(ty));
        let by_type = ty.filter(|ty| !ty.contains('<')).map(|ty| format!("{wanted}_{ty}"));
        by_type.into_iter().chain(ORDINALS.map(|ordinal| format!("{ordinal}_{wanted}")))
    }

    /// The last name in a variable or a part of one, with the swizzle after it.
    fn words(&self, path: &Expr) -> Option<String> {
        let name = match &path.operation {
            Operation::Local(id) => self.locals[*id].name.clone()?,
            Operation::Global(name) | Operation::Resource(name) | Operation::Constant(name) => name.clone(),
            Operation::Member(name) if name.len() > 4 => name.clone(),
            Operation::Member(name) => format!("{}_{name}", self.words(&path.operands[0])?),
            Operation::Index | Operation::Dereference => self.words(&path.operands[0])?,
            _ => return None,
        };
        Some(name.trim_matches('_').into())
    }

    /// A name for the temporary `id`, from its first value or from the statement after it.
    fn describe(&self, value: Option<&Expr>, id: LocalId, next: Option<&Statement>) -> String {
        let Some(value) = value else { return "choice".into() };
        let is_index = |expr: &Expr| expr.operation == Operation::Index && expr.operands[1].mentions(id) > 0;
        let mut indexes = false;
        next.into_iter().flat_map(Statement::heads).for_each(|head| head.visit(&mut |it| indexes |= is_index(it)));
        let word = match &value.operation {
            _ if let Some(words) = self.words(value) => return format!("old_{words}"),
            Operation::Call(name, effects) if effects.user => return format!("{}_result", name.trim_matches('_')),
            Operation::Call(name, _) if name.starts_with("texture") => "texel",
            _ if indexes => "index",
            Operation::Member(_) | Operation::Index => return self.describe(value.operands.first(), id, next),
            Operation::Binary(Op::Add) => "sum",
            Operation::Binary(Op::Subtract) => "difference",
            Operation::Binary(Op::Multiply) => "product",
            Operation::Binary(Op::Divide) => "quotient",
            Operation::Binary(Op::Equal | Op::NotEqual | Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual)
            | Operation::Binary(Op::LogicalAnd | Op::LogicalOr) => "condition",
            Operation::Call(name, _) if name.starts_with("vec") => "vector",
            Operation::Call(name, _) if name.starts_with("mat") => "matrix",
            Operation::Call(name, _) if name == "select" => "choice",
            Operation::Call(name, _) if name.chars().all(char::is_alphabetic) => return format!("{name}_result"),
            _ => "value",
        };
        word.into()
    }
}
