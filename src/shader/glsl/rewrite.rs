//! Rewrites of expressions, parameters and qualifiers that naga rejects or gets wrong.

use std::collections::{HashMap, HashSet};

use glsl_lang::ast::{
    self, BinaryOpData, Expr, ExprData, FunctionParameterDeclarationData as Parameter,
    TypeSpecifierNonArrayData as Type,
};
use glsl_lang::visitor::{Host, HostMut, Visit, Visitor, VisitorMut};
use naga::ShaderStage;

use crate::shader::reflect::SAMPLER_SUFFIX;

pub fn normalize(unit: &mut ast::TranslationUnit, stage: ShaderStage) {
    let mut survey = Survey::default();
    unit.visit(&mut survey);
    unit.visit_mut(&mut Rewriter { survey, stage });
    // naga cannot write a function that is declared but never defined.
    let definitions = unit.0.iter().filter_map(|declaration| match &**declaration {
        ast::ExternalDeclarationData::FunctionDefinition(function) => Some(function.prototype.name.to_string()),
        _ => None,
    });
    let defined: HashSet<String> = definitions.collect();
    unit.0.retain(|declaration| match &**declaration {
        ast::ExternalDeclarationData::Declaration(ast::Node {
            content: ast::DeclarationData::FunctionPrototype(prototype),
            ..
        }) => defined.contains(prototype.name.as_str()),
        _ => true,
    });
}

/// The names of samplers, and for each function by name and arity, which parameters are samplers.
#[derive(Default)]
struct Survey {
    samplers: HashSet<String>,
    functions: HashMap<(String, usize), HashSet<usize>>,
}

fn sampler_parameter(parameter: &Parameter) -> Option<&ast::FunctionParameterDeclarator> {
    match parameter {
        Parameter::Named(_, declarator) if *declarator.ty.ty == Type::Sampler2D => Some(declarator),
        _ => None,
    }
}

impl Visitor for Survey {
    fn visit_function_prototype(&mut self, prototype: &ast::FunctionPrototype) -> Visit {
        let positions = self.functions.entry((prototype.name.to_string(), prototype.parameters.len())).or_default();
        for (index, declarator) in prototype
            .parameters
            .iter()
            .enumerate()
            .filter_map(|(index, parameter)| Some((index, sampler_parameter(parameter)?)))
        {
            positions.insert(index);
            self.samplers.insert(declarator.ident.ident.to_string());
        }
        Visit::Parent
    }

    fn visit_init_declarator_list(&mut self, list: &ast::InitDeclaratorList) -> Visit {
        if *list.head.ty.ty.ty == Type::Sampler2D {
            self.samplers.extend(
                list.head.name.iter().chain(list.tail.iter().map(|item| &item.ident.ident)).map(ToString::to_string),
            );
        }
        Visit::Parent
    }
}

struct Rewriter {
    survey: Survey,
    stage: ShaderStage,
}

fn variable(name: &str) -> Expr {
    ExprData::variable(name).into()
}

fn function(name: &str) -> ast::FunIdentifier {
    ast::FunIdentifierData::ident(name).into()
}

fn strip_precision(qualifier: &mut Option<ast::TypeQualifier>) {
    // The printer cannot take an empty list.
    qualifier.take_if(|qualifier| {
        qualifier.qualifiers.retain(|spec| !matches!(**spec, ast::TypeQualifierSpecData::Precision(_)));
        qualifier.qualifiers.is_empty()
    });
}

impl Rewriter {
    /// A combined sampler becomes two arguments of a user's function, and is put together again for a built-in one.
    fn split_samplers(&self, name: &str, arguments: &mut Vec<Expr>) {
        let positions = self.survey.functions.get(&(name.to_owned(), arguments.len()));
        let samples = name.starts_with("texture") || name.starts_with("texelFetch");
        for index in (0..arguments.len()).rev() {
            let ExprData::Variable(texture) = &*arguments[index] else { continue };
            if !self.survey.samplers.contains(texture.as_str()) {
                continue;
            }
            let sampler = variable(&format!("{texture}{SAMPLER_SUFFIX}"));
            match positions {
                Some(positions) if positions.contains(&index) => arguments.insert(index + 1, sampler),
                None if samples && index == 0 => {
                    arguments[0] = ExprData::FunCall(function("sampler2D"), vec![arguments[0].clone(), sampler]).into()
                }
                _ => {}
            }
        }
    }
}

impl VisitorMut for Rewriter {
    fn visit_full_specified_type(&mut self, ty: &mut ast::FullySpecifiedType) -> Visit {
        strip_precision(&mut ty.qualifier);
        Visit::Children
    }

    fn visit_struct_field_specifier(&mut self, field: &mut ast::StructFieldSpecifier) -> Visit {
        strip_precision(&mut field.qualifier);
        Visit::Children
    }

    fn visit_function_parameter_declaration(&mut self, parameter: &mut ast::FunctionParameterDeclaration) -> Visit {
        let (Parameter::Named(qualifier, _) | Parameter::Unnamed(qualifier, _)) = &mut parameter.content;
        strip_precision(qualifier);
        Visit::Children
    }

    fn visit_function_prototype(&mut self, prototype: &mut ast::FunctionPrototype) -> Visit {
        for index in (0..prototype.parameters.len()).rev() {
            let Some(declarator) = sampler_parameter(&prototype.parameters[index]).cloned() else { continue };
            let halves = [(Type::Texture2D, ""), (Type::Sampler, SAMPLER_SUFFIX)].map(|(ty, suffix)| {
                let mut half = declarator.clone();
                *half.ty.ty = ty;
                half.ident.ident.0 = format!("{}{suffix}", declarator.ident.ident).into();
                Parameter::Named(None, half).into()
            });
            prototype.parameters.splice(index..=index, halves);
        }
        Visit::Children
    }

    fn visit_expr(&mut self, expr: &mut Expr) -> Visit {
        match &mut expr.content {
            // naga evaluates both sides of `&&` and `||`, but only one branch of `?:`.
            ExprData::Binary(operator, left, right)
                if matches!(**operator, BinaryOpData::And | BinaryOpData::Or) && has_effects(right) =>
            {
                let is_or = **operator == BinaryOpData::Or;
                let (decided, rest) = (Box::new(ExprData::BoolConst(is_or).into()), right.clone());
                let (then, otherwise) = if is_or { (decided, rest) } else { (rest, decided) };
                expr.content = ExprData::Ternary(left.clone(), then, otherwise);
            }
            ExprData::FunCall(callee, arguments) => {
                let name = callee.as_ident().map(ToString::to_string).unwrap_or_default();
                self.split_samplers(&name, arguments);
                // A vertex has no neighbours to choose a mip level by.
                if name == "texture" && arguments.len() == 2 && self.stage == ShaderStage::Vertex {
                    *callee = function("textureLod");
                    arguments.push(ExprData::FloatConst(0.0).into());
                }
            }
            _ => {}
        }
        Visit::Children
    }
}

/// Whether evaluating `expr` might change anything.
fn has_effects(expr: &Expr) -> bool {
    struct Finder(bool);
    impl Visitor for Finder {
        fn visit_expr(&mut self, expr: &Expr) -> Visit {
            self.0 |= match &**expr {
                ExprData::Unary(operator, _) => matches!(**operator, ast::UnaryOpData::Inc | ast::UnaryOpData::Dec),
                other => matches!(
                    other,
                    ExprData::FunCall(..) | ExprData::Assignment(..) | ExprData::PostInc(_) | ExprData::PostDec(_)
                ),
            };
            Visit::Children
        }
    }
    let mut finder = Finder(false);
    expr.visit(&mut finder);
    finder.0
}
