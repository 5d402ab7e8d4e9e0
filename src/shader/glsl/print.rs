//! Prints a syntax tree as GLSL 450, a statement to a line, so that naga's errors lead back to the author's lines.

use glsl_lang::ast::{
    self, DeclarationData, ExternalDeclarationData, IterationStatementData, SelectionRestStatementData, StatementData,
    StorageQualifierData, TypeQualifierSpecData,
};
use glsl_lang::transpiler::glsl::{self as show, FormattingState};
use naga::ShaderStage;

use super::interface::{Interface, Storage, Variable};
use crate::diag::{Diagnostic, Report, Result};
use crate::shader::Source;

pub fn glsl_450(
    unit: &ast::TranslationUnit,
    original: &Source,
    stage: ShaderStage,
    interface: &mut Interface,
    report: &mut Report,
) -> Result<Source> {
    let mut printer = Printer { original, printed: Source::default(), at: 0 };
    printer.line("#version 450");
    for declaration in &unit.0 {
        printer.move_to(declaration.span);
        let place = original.origin_at(printer.at);
        let located = |problem: Diagnostic| problem.at(place.map(|origin| origin.place(None)));
        match &**declaration {
            ExternalDeclarationData::Preprocessor(_) => {}
            ExternalDeclarationData::FunctionDefinition(function) => {
                printer.line(&text(&function.prototype, show::show_function_prototype));
                printer.block(&function.statement.statement_list);
            }
            ExternalDeclarationData::Declaration(declaration) => match &**declaration {
                DeclarationData::Precision(..) | DeclarationData::Invariant(_) => {}
                DeclarationData::Block(block) => {
                    printer.line(&format!("{} uniform {} {{", interface.binding(block.name.as_str()), block.name));
                    for field in &block.fields {
                        printer.move_to(field.span);
                        printer.line(&format!("{};", text(field, show::show_struct_field).trim_end_matches(';')));
                    }
                    printer.line(&format!(
                        "}} {};",
                        block
                            .identifier
                            .as_ref()
                            .map(|name| text(name, show::show_arrayed_identifier))
                            .unwrap_or_default()
                    ));
                }
                DeclarationData::InitDeclaratorList(list) if let Some(storage) = storage(&list.head.ty) => {
                    let flat = qualifiers(&list.head.ty).any(|spec| matches!(spec, TypeQualifierSpecData::Interpolation(kind) if **kind == ast::InterpolationQualifierData::Flat));
                    if list.head.array_specifier.is_some()
                        || list.tail.iter().any(|item| item.ident.array_spec.is_some())
                    {
                        return Err(located(Diagnostic::error(
                            "arrays of attributes, varyings and textures cannot be translated",
                        )));
                    }
                    let ty = text(&list.head.ty.ty, show::show_type_specifier);
                    for name in list.head.name.iter().chain(list.tail.iter().map(|item| &item.ident.ident)) {
                        let (line, warning) = interface
                            .declare(&Variable { storage, flat, ty: &ty, name: name.as_str() }, stage)
                            .map_err(located)?;
                        warning.into_iter().for_each(|warning| report.warn(located(warning)));
                        printer.line(&line);
                    }
                }
                _ => printer.line(&text(declaration, show::show_declaration)),
            },
        }
    }
    Ok(printer.printed)
}

fn text<T>(node: &T, show: fn(&mut String, &T, &mut FormattingState) -> std::fmt::Result) -> String {
    let mut text = String::new();
    // Writing to a string cannot fail.
    _ = show(&mut text, node, &mut FormattingState::default());
    text
}

fn qualifiers(ty: &ast::FullySpecifiedType) -> impl Iterator<Item = &TypeQualifierSpecData> {
    ty.qualifier.iter().flat_map(|qualifier| &qualifier.qualifiers).map(|spec| &spec.content)
}

fn storage(ty: &ast::FullySpecifiedType) -> Option<Storage> {
    qualifiers(ty).find_map(|spec| match spec {
        TypeQualifierSpecData::Storage(storage) => match **storage {
            StorageQualifierData::In => Some(Storage::In),
            StorageQualifierData::Out => Some(Storage::Out),
            StorageQualifierData::Uniform => Some(Storage::Uniform),
            _ => None,
        },
        _ => None,
    })
}

struct Printer<'a> {
    original: &'a Source,
    printed: Source,
    /// The byte of the original that is being printed.
    at: usize,
}

impl Printer<'_> {
    fn move_to(&mut self, span: Option<ast::NodeSpan>) {
        self.at = span.map_or(self.at, |span| span.range().start().into());
    }

    fn line(&mut self, text: &str) {
        if let Some(origin) = self.original.origin_at(self.at) {
            self.printed.push(text, origin);
        }
    }

    fn block(&mut self, statements: &[ast::Statement]) {
        self.line("{");
        for statement in statements {
            self.statement(statement);
            // naga rejects what follows a return.
            if matches!(&**statement, StatementData::Jump(_)) {
                break;
            }
        }
        self.line("}");
    }

    fn body(&mut self, head: &str, statement: &ast::Statement) {
        self.line(head);
        self.block(std::slice::from_ref(statement));
    }

    fn statement(&mut self, statement: &ast::Statement) {
        self.move_to(statement.span);
        let expr = |expr: &ast::Expr| text(expr, show::show_expr);
        match &**statement {
            StatementData::Compound(compound) => self.block(&compound.statement_list),
            StatementData::Selection(selection) => {
                let head = format!("if ({})", expr(&selection.cond));
                match &*selection.rest {
                    SelectionRestStatementData::Statement(then) => self.body(&head, then),
                    SelectionRestStatementData::Else(then, otherwise) => {
                        self.body(&head, then);
                        self.body("else", otherwise);
                    }
                }
            }
            StatementData::Iteration(iteration) => match &**iteration {
                IterationStatementData::While(condition, body) => {
                    self.body(&format!("while ({})", text(condition, show::show_condition)), body)
                }
                IterationStatementData::For(init, rest, body) => {
                    let init = text(init, show::show_for_init_statement);
                    self.body(
                        &format!(
                            "for ({}; {})",
                            init.trim().trim_end_matches(';'),
                            text(rest, show::show_for_rest_statement)
                        ),
                        body,
                    );
                }
                // naga's `continue` skips the test of a do-while loop.
                IterationStatementData::DoWhile(body, condition) => {
                    self.body(
                        &format!(
                            "for (bool sl_first = true; sl_first ? true : ({}); sl_first = false)",
                            expr(condition)
                        ),
                        body,
                    );
                }
            },
            StatementData::Switch(switch) => {
                self.line(&format!("switch ({}) {{", expr(&switch.head)));
                switch.body.iter().for_each(|statement| self.statement(statement));
                self.line("}");
            }
            StatementData::Declaration(declaration) if matches!(**declaration, DeclarationData::Precision(..)) => {}
            StatementData::Declaration(_)
            | StatementData::Expression(_)
            | StatementData::CaseLabel(_)
            | StatementData::Jump(_) => self.line(&text(statement, show::show_statement)),
        }
    }
}
