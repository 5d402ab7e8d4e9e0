//! Statements. Each function here returns whether its code always jumps away, so that nothing follows it.

use super::{ASSIGN, Access, Done, Lower};
use crate::atom::AtomMap;
use crate::shader::glsl::ast::{Declaration, Expr, Statement, StatementKind};
use crate::shader::glsl::entry::UNTIL;
use crate::shader::glsl::types::{Base, Ty};
use crate::shader::token::Token;

const MAX_CASES: usize = 1024;

impl Lower<'_> {
    /// Statements in a scope of their own, with no braces written.
    pub(super) fn block_of<'s>(&mut self, statements: impl IntoIterator<Item = &'s Statement>) -> Done<bool> {
        self.body.scopes.push(AtomMap::default());
        let mut end = None;
        for statement in statements {
            // What can never run is checked, and then dropped.
            if self.statement(statement)? {
                end = end.or(Some(self.body.lines.len()));
            }
        }
        self.body.scopes.pop();
        self.body.lines.truncate(end.unwrap_or(usize::MAX));
        Ok(end.is_some())
    }

    /// naga nests each `else if` in the one before, and WGSL limits nesting.
    fn flat_chain(&mut self, first: &Statement) -> Done<()> {
        let open = self.temporary(&Ty::BOOL, "unmatched");
        self.emit(format!("{open} = true;"));
        for link in chain(first) {
            self.emit(format!("if ({open}) {{"));
            if let StatementKind::If(test, then, _) = &link.kind {
                let head = format!("{open} = !({}); if (!{open})", self.condition(test)?.code);
                self.braced(&head, then)?;
            } else {
                self.block_of([link])?;
            }
            self.emit("}");
        }
        Ok(())
    }

    /// Writes `head`, and `statement` in braces.
    fn braced(&mut self, head: &str, statement: &Statement) -> Done<bool> {
        self.emit(format!("{head} {{"));
        let exits = if let StatementKind::Block(statements) = &statement.kind {
            self.block_of(statements)
        } else {
            self.block_of([statement])
        }?;
        self.emit("}");
        Ok(exits)
    }

    fn statement(&mut self, statement: &Statement) -> Done<bool> {
        let token = statement.token;
        self.step(token)?;
        match &statement.kind {
            StatementKind::Block(statements) if statements.is_empty() => Ok(false),
            StatementKind::Precision(_) => Ok(false),
            StatementKind::Block(_) => self.braced("", statement),
            StatementKind::Declaration(declaration) => self.declare(declaration).map(|()| false),
            StatementKind::Expr(expr) => {
                self.effect(expr).map(|value| self.emit(format!("{};", value.code))).map(|()| false)
            }
            StatementKind::If(..) if chain(statement).nth(16).is_some() => self.flat_chain(statement).map(|()| false),
            StatementKind::If(test, then, otherwise) => {
                let head = format!("if ({})", self.condition(test)?.code);
                Ok(self.braced(&head, then)?
                    & otherwise.as_ref().map_or(Ok(false), |otherwise| self.braced("else", otherwise))?)
            }
            StatementKind::Loop { start, test, step, body, test_first } => {
                self.repeat(start.as_deref(), test.as_ref(), step.as_ref(), body, *test_first).map(|()| false)
            }
            StatementKind::Switch(selector, statements) => self.switch(selector, statements).map(|()| false),
            StatementKind::Case(_) => Err(token.fault("a case must stand directly in a `switch`")),
            StatementKind::Return(value) => self.give_back(token, value.as_ref()).map(|()| true),
            StatementKind::Jump => {
                let allowed = match token.str() {
                    "discard" => self.stage == naga::ShaderStage::Fragment,
                    "break" => self.body.loops + self.body.switches > 0,
                    _ => self.body.loops > 0,
                };
                self.emit(format!("{};", token.text));
                // In WGSL, a function goes on after a discard, and still needs its return.
                if allowed {
                    Ok(!token.is("discard"))
                } else {
                    Err(token.fault(format!("`{}` cannot stand here", token.text)))
                }
            }
        }
    }

    fn give_back(&mut self, token: Token, expr: Option<&Expr>) -> Done<()> {
        let result = self.body.result.clone().unwrap_or(Ty::Void);
        let code = match expr {
            Some(expr) => self.expr(expr).and_then(|value| self.convert(value, &result, expr.token))?.code,
            None if result == Ty::Void => String::new(),
            None => return Err(token.fault(format!("this function must return a {result}"))),
        };
        if result == Ty::Void && expr.is_some() {
            self.emit(format!("{code};"));
        }
        self.emit(format!("return {};", if result == Ty::Void { "" } else { &code }));
        Ok(())
    }

    fn declare(&mut self, declaration: &Declaration) -> Done<()> {
        let (base, constant) = (self.base_type(&declaration.ty)?, declaration.qualifiers.has("const"));
        for declarator in &declaration.declarators {
            let (ty, value) = self.typed(base.clone(), declarator)?;
            if ty.is_opaque() || matches!(ty, Ty::Array(_, 0)) {
                return Err(declarator.name.fault(format!("a local variable cannot be a {ty}")));
            }
            // WebGL clears a variable each time that it is declared; WGSL only once.
            let value = value.or_else(|| Self::zero(&ty).filter(|_| self.body.loops > 0));
            let (access, number) = if constant {
                (Access::Read, value.as_ref().and_then(|value| value.number))
            } else {
                (Access::Local, None)
            };
            let name = self.local(declarator.name, ty.clone(), access, number)?;
            self.at = declarator.name;
            self.emit(
                value.map_or_else(
                    || format!("{ty} {name};"),
                    |value| format!("{ty} {name} = {};", value.within(ASSIGN)),
                ),
            );
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        start: Option<&Statement>,
        test: Option<&Expr>,
        step: Option<&Expr>,
        body: &Statement,
        test_first: bool,
    ) -> Done<()> {
        self.emit("{");
        self.body.scopes.push(AtomMap::default());
        start.map(|start| self.statement(start)).transpose()?;
        let (test, step) =
            (test.map(|test| self.condition(test)).transpose()?, step.map(|step| self.effect(step)).transpose()?);
        let (is_plain, test, step) = (
            test_first && step.as_ref().is_none_or(|step| step.ty != Ty::Void),
            test.map_or("true".into(), |test| test.code),
            step.map(|step| step.code).unwrap_or_default(),
        );
        self.body.loops += 1;
        if is_plain {
            self.braced(&format!("for (; {test}; {step})"), body)?;
        } else if !test_first {
            // naga's `continue` skips the test of a do-while.
            self.emit(format!("bool {UNTIL};"));
            self.braced(&format!("for (;; {UNTIL} = !({test}))"), body)?;
        } else {
            // naga's `for` takes no statements as a step.
            let again = self.temporary(&Ty::BOOL, "started");
            self.emit(format!(
                "{again} = false; for (;;) {{ if ({again}) {{ {step}; }} {again} = true; if (!({test})) {{ break; }}"
            ));
            self.braced("", body)?;
            self.emit("}");
        }
        self.body.loops -= 1;
        self.body.scopes.pop();
        self.emit("}");
        Ok(())
    }

    /// WGSL has no falling through, so each case gets its own copy of all that it runs.
    fn switch(&mut self, selector: &Expr, statements: &[Statement]) -> Done<()> {
        let value = self.expr(selector)?;
        if !matches!(value.ty, Ty::Vector(Base::Int | Base::Uint, 1)) {
            return Err(selector.token.fault(format!("a switch takes a whole number, not a {}", value.ty)));
        }
        let ty = value.ty.clone();
        self.emit(format!("switch ({}) {{", value.with_base(Base::Int).code));
        self.body.switches += 1;
        let (is_label, mut seen) =
            (|statement: &Statement| matches!(statement.kind, StatementKind::Case(_)), Vec::new());
        for (index, statement) in statements.iter().enumerate() {
            let StatementKind::Case(label) = &statement.kind else { continue };
            if let Some(label) = label.as_ref().filter(|_| self.exact().is_some()) {
                self.expr(label).and_then(|value| self.convert(value, &ty, label.token))?;
            }
            let label = label.as_ref().map(|label| self.whole_number(label)).transpose()?.map(|number| number as i32);
            if seen.contains(&label) {
                return Err(statement.token.fault("this case is already there"));
            }
            if seen.len() == MAX_CASES {
                return Err(statement
                    .token
                    .over_limit(format!("the switch has more than the limit of {MAX_CASES} cases")));
            }
            seen.push(label);
            self.emit(label.map_or("default:".into(), |number| format!("case {number}:")));
            if statements.get(index + 1).is_some_and(is_label) {
                continue;
            }
            // A variable of an earlier case is still in scope, without its initial value.
            let earlier = statements[..index].iter().filter_map(|statement| {
                let StatementKind::Declaration(mut declaration) = statement.kind.clone() else { return None };
                declaration
                    .declarators
                    .iter_mut()
                    .filter(|_| !declaration.qualifiers.has("const"))
                    .for_each(|declarator| declarator.value = None);
                Some(Statement { kind: StatementKind::Declaration(declaration), ..*statement })
            });
            let end = statements[index..].iter().position(leaves).map_or(statements.len(), |length| index + length + 1);
            let (earlier, own): (Vec<_>, _) =
                (earlier.collect(), statements[index..end].iter().filter(|statement| !is_label(statement)));
            // naga loses track of a jump in a plain block within a case.
            self.emit("if (true) {");
            self.block_of(earlier.iter().chain(own))?;
            self.emit("} break;");
        }
        self.body.switches -= 1;
        self.emit(if seen.contains(&None) { "}" } else { "default: break; }" });
        Ok(())
    }
}

/// An `if`, and each `else` after it.
fn chain(first: &Statement) -> impl Iterator<Item = &Statement> {
    std::iter::successors(Some(first), |link| {
        if let StatementKind::If(_, _, otherwise) = &link.kind { otherwise.as_deref() } else { None }
    })
}

/// Whether a statement plainly jumps out of its case.
fn leaves(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Block(statements) => statements.iter().any(leaves),
        StatementKind::Return(_) | StatementKind::Jump => true,
        _ => false,
    }
}
