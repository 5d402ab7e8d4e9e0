//! Statements.

use super::value::{Binding, Place, Value};
use super::{Lowered, Writer};
use crate::shader::d3d9::Line;
use crate::shader::d3d9::bytecode::{Base, Numeric, Type};
use crate::shader::hlsl::ast::{Case, Expr, Statement, StatementKind, Var};

/// In tokens. This keeps the work linear.
const MAX_LOOKAHEAD: usize = 4096;

/// Whether nothing after it can run.
pub fn leaves(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Return(_) | StatementKind::Jump("break" | "continue") => true,
        StatementKind::Block(body) => body.iter().any(leaves),
        StatementKind::If(_, then, Some(other)) => leaves(then) && leaves(other),
        _ => false,
    }
}

impl<'a> Writer<'a, '_> {
    /// Statements in a scope of their own. Every local has its own name, so WGSL needs no braces for that.
    pub(super) fn block(&mut self, statements: &'a [Statement]) -> Lowered<()> {
        let (outer, reached) =
            (self.body.scope.len(), statements.iter().position(leaves).map_or(statements.len(), |last| last + 1));
        if self.is_checking {
            self.check_statements(statements)?;
        } else {
            statements[..reached].iter().try_for_each(|statement| self.statement(statement))?;
        }
        self.body.scope.truncate(outer);
        Ok(())
    }

    fn indented<T>(&mut self, write: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let at = self.body.at;
        self.body.indent += 1;
        let written = write(self);
        (self.body.indent, self.body.at) = (self.body.indent - 1, at);
        written
    }

    /// What `write` gives, and the lines that it wrote `levels` further in, which are taken out again.
    fn aside<T>(&mut self, levels: usize, write: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<(T, Vec<Line>)> {
        let start = self.body.lines.len();
        self.body.indent += levels;
        let written = write(self)?;
        self.body.indent -= levels;
        Ok((written, self.body.lines.split_off(start)))
    }

    fn nested(&mut self, statement: &'a Statement) -> Lowered<()> {
        self.indented(|writer| writer.block(std::slice::from_ref(statement)))
    }

    fn condition(&mut self, expr: &'a Expr) -> Lowered<Value<'a>> {
        let value = self.expr(expr)?;
        if self.numeric_of(&value, expr.at)?.count() > 1 {
            return Err(self
                .fault(expr.at, "X3019", format!("a condition must be a scalar, not a `{}`", value.ty))
                .help("use any() or all()".to_owned()));
        }
        Ok(self.reshape(value, Numeric::vector(Base::Bool, 1)))
    }

    pub(super) fn statement(&mut self, statement: &'a Statement) -> Lowered<()> {
        let at = statement.tokens.start;
        self.body.at = Some(self.unit.tokens[at].site);
        match &statement.kind {
            StatementKind::Block(body) => self.block(body)?,
            StatementKind::Declare(vars) => vars.iter().try_for_each(|var| self.declare(var))?,
            StatementKind::Expr(expr) => self.run(expr)?,
            StatementKind::If(condition, then, other) => {
                let condition = self.condition(condition)?;
                self.line(format!("if {} {{", condition.text));
                self.nested(then)?;
                if let Some(other) = other {
                    let ((), mut lines) = self.aside(0, |writer| writer.block(std::slice::from_ref(other)))?;
                    if matches!(other.kind, StatementKind::If(..))
                        && lines.first().is_some_and(|(line, _)| line.trim_start().starts_with("if "))
                    {
                        lines[0].0 = lines[0].0.replacen("if ", "} else if ", 1);
                        self.body.lines.extend(lines);
                        return Ok(());
                    }
                    self.line("} else {");
                    self.body.lines.extend(lines.into_iter().map(|(line, at)| (format!("    {line}"), at)));
                }
                self.line("}");
            }
            StatementKind::For { rounds, start, condition, step, body } => {
                // Its variable stays in scope after the loop.
                let ((), mut first) =
                    self.aside(0, |writer| start.iter().try_for_each(|start| writer.statement(start)))?;
                let is_counter = |start: &Statement| matches!(&start.kind, StatementKind::Declare(vars) if vars.len() == 1 && !vars[0].is("static") && !self.is_used_after(vars[0].name, statement));
                let has_counter =
                    self.module.is_translation && first.len() == 1 && start.iter().any(|start| is_counter(start));
                let counter = first.pop_if(|_| has_counter);
                self.body.lines.extend(first);
                self.body.at = Some(self.unit.tokens[at].site);
                self.repeat(counter, condition.as_ref(), step.as_ref(), rounds.as_ref(), body)?;
            }
            StatementKind::Do(body, condition) => {
                self.line("loop {");
                self.within(true, |writer| writer.nested(body))?;
                self.line("    continuing {");
                let (condition, lines) = self.aside(2, |writer| writer.condition(condition))?;
                self.body.lines.extend(lines);
                [&format!("        break if !{};", condition.within(Binding::Postfix)), "    }", "}"]
                    .iter()
                    .for_each(|line| self.line(line));
            }
            StatementKind::Switch(selector, cases) => self.switch(selector, cases)?,
            StatementKind::Return(value) => match (value, self.body.result.clone().unwrap_or(Type::Void)) {
                (Some(value), ty) if ty != Type::Void => {
                    let found = self.expr(value)?;
                    let found = self.convert(found, &ty, value.at)?;
                    self.line(format!("return {};", found.text));
                }
                (None, ty) if ty != Type::Void => {
                    return Err(self.fault(at, "X3080", format!("the function must return a `{ty}`")));
                }
                (Some(value), _) if self.is_checking && self.expr(value)?.ty != Type::Void => {
                    return Err(self.fault(at, "X3079", "a `void` function cannot return a value"));
                }
                (value, _) => {
                    value.iter().try_for_each(|value| self.run(value))?;
                    self.line("return;");
                }
            },
            StatementKind::Jump("discard") => self.discard(None),
            StatementKind::Jump(jump) if self.body.breakable.iter().any(|is_loop| *is_loop || *jump == "break") => {
                self.line(format!("{jump};"))
            }
            StatementKind::Jump(jump) => {
                return Err(self.fault(at, "X3518", format!("this `{jump}` is outside any loop")));
            }
        }
        Ok(())
    }

    pub(super) fn discard(&mut self, condition: Option<&str>) {
        self.body.impure = true;
        self.line(condition.map_or("discard;".into(), |condition| format!("if {condition} {{ discard; }}")));
    }

    fn within(&mut self, is_loop: bool, write: impl FnOnce(&mut Self) -> Lowered<()>) -> Lowered<()> {
        self.body.breakable.push(is_loop);
        write(self).map(|()| _ = self.body.breakable.pop())
    }

    /// Whether what follows a statement in its block may name a variable before declaring another of that name.
    fn is_used_after(&self, name: &str, statement: &Statement) -> bool {
        let mut depth = 0;
        for pair in self.unit.tokens[statement.tokens.end - 1..].windows(2).take(MAX_LOOKAHEAD) {
            match pair[1].str() {
                "{" => depth += 1,
                "}" if depth == 0 => return false,
                "}" => depth -= 1,
                word if word == name => return depth > 0 || !matches!(pair[0].str(), "int" | "uint" | "float"),
                _ => {}
            }
        }
        true
    }

    /// `counter` is a declaration that only the loop needs.
    fn repeat(
        &mut self,
        counter: Option<Line>,
        condition: Option<&'a Expr>,
        step: Option<&'a Expr>,
        rounds: Option<&'a Expr>,
        body: &'a Statement,
    ) -> Lowered<()> {
        let limit = rounds.and_then(|rounds| self.whole_number(rounds).ok()).filter(|limit| *limit > 0);
        let limit = limit.map(|limit| (self.local("rounds"), limit));
        limit.iter().for_each(|(counter, _)| self.line(format!("var {counter} = 0;")));
        let (condition, before) = self.aside(1, |writer| condition.map(|it| writer.condition(it)).transpose())?;
        let ((), mut after) = self.aside(2, |writer| step.into_iter().try_for_each(|step| writer.run(step)))?;
        let mut start = ";".to_owned();
        match counter {
            Some((declaration, _)) if condition.is_some() && before.is_empty() && after.len() == 1 => {
                start = declaration.trim().into()
            }
            counter => self.body.lines.extend(counter),
        }
        match condition.as_ref().filter(|_| before.is_empty() && after.len() < 2) {
            Some(condition) => self.line(match after.pop() {
                Some((step, _)) => {
                    format!("for ({start} {}; {}) {{", condition.text, step.trim().trim_end_matches(';'))
                }
                None => format!("while {} {{", condition.text),
            }),
            None => {
                self.line("loop {");
                self.body.lines.extend(before);
                condition.iter().for_each(|condition| {
                    self.line(format!("    if !{} {{ break; }}", condition.within(Binding::Postfix)))
                });
            }
        }
        limit.iter().for_each(|(counter, limit)| {
            self.line(format!("    if {counter} == {limit} {{ break; }} else {{ {counter}++; }}"))
        });
        self.within(true, |writer| writer.nested(body))?;
        if !after.is_empty() {
            self.line("    continuing {");
            self.body.lines.extend(after);
            self.line("    }");
        }
        self.line("}");
        Ok(())
    }

    fn switch(&mut self, selector: &'a Expr, cases: &'a [Case]) -> Lowered<()> {
        let value = self.expr(selector)?;
        let (unsigned, mut seen) = (value.numeric().base == Base::Uint, Vec::new());
        let value = self.convert(value, &Numeric::vector(Base::Int, 1).into(), selector.at)?;
        self.line(format!("switch {} {{", if unsigned { format!("max({}, 0)", value.text) } else { value.text }));
        for (index, case) in cases.iter().enumerate() {
            let (at, first) = (case.body.last().map_or(selector.at, |last| last.tokens.start), seen.len());
            let ends = |case: &Case| case.body.iter().any(|it| leaves(it) || matches!(it.kind, StatementKind::Jump(_)));
            let run = &cases[index..cases[index..].iter().position(ends).map_or(cases.len(), |last| index + last + 1)];
            if run.len() > 1 {
                self.warn(at, "X3533", "this case runs on into the next, which fxc refuses");
            }
            for label in &case.labels {
                let text = label
                    .as_ref()
                    .map(|it| self.whole_number(it))
                    .transpose()?
                    .map_or("default".into(), |it| it.to_string());
                if seen.contains(&text) {
                    return Err(self.fault(
                        label.as_ref().map_or(at, |label| label.at),
                        "X3532",
                        format!("there are two cases for {text}"),
                    ));
                }
                seen.push(text);
            }
            self.line(format!("    case {}: {{", seen[first..].join(", ")));
            self.within(false, |writer| {
                writer.indented(|writer| {
                    writer.indented(|writer| run.iter().try_for_each(|case| writer.block(&case.body)))
                })
            })?;
            self.line("    }");
        }
        self.line(if seen.iter().any(|label| label == "default") { "}" } else { "    default: {}\n}" });
        Ok(())
    }

    fn declare(&mut self, var: &'a Var) -> Lowered<()> {
        if var.is("static") {
            let visible = self.visible_constants();
            let outer = std::mem::replace(&mut self.outer, visible);
            let value = self.global(var)?;
            self.outer = outer;
            self.body.scope.push((var.name, value));
            return Ok(());
        }
        let value = var.value.as_ref().map(|value| self.initializer(&var.ty, value)).transpose()?;
        let ty = value.as_ref().map_or_else(|| self.resolve(&var.ty, None), |value| Ok(value.ty.clone()))?;
        if !ty.is_data() {
            let alias =
                value.ok_or_else(|| self.fault(var.at, "X3038", format!("a local `{ty}` needs an initializer")))?;
            self.body.scope.push((var.name, alias));
            return Ok(());
        }
        let (name, spelled) = (self.local(var.name), self.spell(&ty));
        let value = value.map(|value| format!(" = {}", self.as_declared(var, value).text));
        self.line(format!("var {name}: {spelled}{};", value.unwrap_or_default()));
        self.bind(var, name.clone(), name, ty);
        Ok(())
    }

    /// Puts a local in scope. `text` reads the WGSL variable `root`.
    pub(super) fn bind(&mut self, var: &'a Var, root: String, text: String, ty: Type) {
        let place = Some(Place { var, root, global: false, lanes: None, cast: None });
        self.body.scope.push((var.name, Value { place, ..Value::new(text, ty, Binding::Simple) }));
    }
}
