//! Walks a whole stage in order, with the names and the default precisions that are in scope.

use std::collections::HashMap;

use naga::ShaderStage;

use super::Es;
use super::declarations::Site;
use super::words::lists;
use crate::atom::{Atom, AtomMap};
use crate::shader::glsl::ast::{
    Declaration, Expr, ExprKind, Function, Item, Precision, Qualifiers, Sizes, Statement, StatementKind, TypeName, Unit,
};
use crate::shader::glsl::parse::Parser;
use crate::shader::glsl::types::{Base, Ty};
use crate::shader::token::{Fault, Token};

type Checked<T = ()> = Result<T, Fault>;

/// The precision of each global variable that has one.
pub type Precisions = AtomMap<&'static str>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    Variable,
    Constant,
    Function,
    Type,
}

#[derive(Default)]
struct Scope {
    names: AtomMap<Meaning>,
    /// By type.
    precisions: HashMap<&'static str, &'static str>,
}

struct Checker<'a> {
    es: &'a Es,
    stage: ShaderStage,
    tokens: &'a [Token],
    /// Outermost first.
    scopes: Vec<Scope>,
    /// By name and parameters' types: the result's type, and whether there is a body yet.
    signatures: HashMap<(Atom, String), (Atom, bool)>,
    precisions: Precisions,
    /// The first use of `gl_FragColor` or `gl_FragData`.
    color: Option<Token>,
}

pub fn check(es: &Es, tokens: &[Token], unit: &Unit, stage: ShaderStage) -> Checked<Precisions> {
    let mut global = Scope::default();
    global.precisions.extend(["sampler2D", "samplerCube", "samplerExternalOES"].map(|ty| (ty, "lowp")));
    if stage == ShaderStage::Fragment {
        global.precisions.insert("int", "mediump");
    } else {
        global.precisions.extend([("int", "highp"), ("float", "highp")]);
    }
    let (signatures, precisions) = Default::default();
    let mut checker = Checker { es, stage, tokens, scopes: vec![global], signatures, precisions, color: None };
    for (_, item) in unit.items.iter().filter(|(start, _)| *start < es.own_tokens) {
        match item {
            Item::Declaration(index) => checker.declaration(&unit.declarations[*index], Site::Global)?,
            Item::Function(index) => checker.function(&unit.functions[*index], true)?,
            Item::Prototype(function) => checker.function(function, false)?,
            Item::Precision(precision) => checker.default_precision(precision)?,
            Item::Invariant(name) => _ = checker.variable(*name)?,
        }
    }
    if let Some(pair) = tokens.windows(2).find(|pair| pair[0].is(",") && pair[1].is(")")) {
        return Err(pair[0].fault("nothing follows this `,`"));
    }
    let outputs = unit.declarations.iter().filter(|it| stage == ShaderStage::Fragment && it.qualifiers.has("out"));
    if outputs.clone().map(|output| output.declarators.len()).sum::<usize>() > 1
        && !es.enables("blend_func_extended")
        && let Some(output) = outputs.into_iter().find(|output| output.qualifiers.layout("location").is_none())
    {
        return Err(output.ty.name.fault("where there are several outputs, each needs a `layout(location = N)`"));
    }
    Ok(checker.precisions)
}

/// 3.10 brought opaque types that are not translated, so they are told by their names.
fn is_opaque(ty: &str) -> bool {
    ["sampler", "image", "atomic_uint"].iter().any(|kind| ty.contains(kind))
}

/// The type whose default precision `name` takes, if it has a precision.
fn precision_type(name: Token) -> Option<&'static str> {
    match Ty::named(name.str())? {
        Ty::Vector(Base::Float, _) | Ty::Matrix(..) => Some("float"),
        Ty::Vector(Base::Int | Base::Uint, _) => Some("int"),
        Ty::Sampler { .. } => Some(name.str()),
        _ => None,
    }
}

impl Checker<'_> {
    fn meaning(&self, name: Token) -> Option<Meaning> {
        self.scopes.iter().rev().find_map(|scope| scope.names.get(&name.text)).copied()
    }

    fn declare(&mut self, name: Token, meaning: Meaning) -> Checked {
        self.es.allow_name(name)?;
        match self.scopes.last_mut().and_then(|scope| scope.names.insert(name.text, meaning)) {
            Some(Meaning::Function) if meaning == Meaning::Function => Ok(()),
            Some(_) => Err(name.fault(format!("`{}` is declared twice", name.text))),
            None => Ok(()),
        }
    }

    /// The error for a name that is not in scope.
    fn undeclared(&self, name: Token) -> Fault {
        let known = self.scopes.iter().flat_map(|scope| scope.names.keys()).map(|known| known.as_str());
        name.fault(format!("`{}` is not declared before this", name.text))
            .help(crate::diag::suggestion(name.str(), known))
    }

    fn scoped(&mut self, check: impl FnOnce(&mut Self) -> Checked) -> Checked {
        self.scopes.push(Scope::default());
        check(self)?;
        self.scopes.pop();
        Ok(())
    }

    fn default_precision(&mut self, Precision(qualifiers, ty): &Precision) -> Checked {
        self.es.require(ty.str(), *ty)?;
        if !lists("float int", ty.str()) && !is_opaque(ty.str()) {
            return Err(ty.fault("a default precision is for `float`, `int` or a sampler"));
        }
        let precision = qualifiers.precision().filter(|_| qualifiers.words.len() == 1);
        let precision = precision.ok_or_else(|| ty.fault("expected `lowp`, `mediump` or `highp` before this"))?;
        if let Some(scope) = self.scopes.last_mut() {
            scope.precisions.insert(ty.str(), precision);
        }
        Ok(())
    }

    fn sizes(&mut self, sizes: &Sizes) -> Checked {
        sizes.iter().flatten().try_for_each(|size| self.constant(size, "an array's size"))
    }

    /// Checks a type with its qualifiers, and returns its precision.
    fn ty(&mut self, ty: &TypeName, qualifiers: &Qualifiers, site: Site) -> Checked<Option<&'static str>> {
        let name = ty.name;
        self.es.qualifiers(qualifiers, site, name)?;
        if !ty.sizes.is_empty() {
            self.es.needs(300, name, "size after a type's name")?;
        }
        self.sizes(&ty.sizes)?;
        let is_own = ty.members.is_some() || self.meaning(name) == Some(Meaning::Type);
        if !is_own {
            self.es.require(name.str(), name)?;
            if Ty::named(name.str()).is_none() {
                return if is_opaque(name.str()) && self.es.version >= 310 {
                    Ok(None)
                } else {
                    Err(self.undeclared(name))
                };
            }
        }
        let Some(kind) = precision_type(name).filter(|_| !is_own) else {
            let refuse = |_| Err(name.fault(format!("a {} has no precision", name.text)));
            return qualifiers.precision().map_or(Ok(None), refuse);
        };
        let default = || self.scopes.iter().rev().find_map(|scope| scope.precisions.get(kind)).copied();
        qualifiers.precision().or_else(default).map(Some).ok_or_else(|| {
            name.fault(format!("this {} has no precision, and {} gives it none here", name.text, self.es))
                .help(format!("put `precision highp {kind};` before it"))
        })
    }

    fn declaration(&mut self, declaration: &Declaration, site: Site) -> Checked {
        let Declaration { qualifiers, ty, declarators, is_block } = declaration;
        let precision = self.ty(ty, qualifiers, site)?;
        if site == Site::Global {
            self.es.interface(declaration, self.stage)?;
        }
        if let Some(members) = &ty.members {
            if !matches!(site, Site::Global | Site::Local) || members.is_empty() {
                let problem = if members.is_empty() { "have no members" } else { "be defined here" };
                return Err(ty.name.fault(format!("in {}, a structure cannot {problem}", self.es)));
            }
            // A member's name hides nothing from the members after it.
            let mut names = Vec::<Token>::new();
            for member in members {
                self.declaration(member, if *is_block { Site::BlockMember } else { Site::Member })?;
                names.extend(member.variables());
            }
            if !ty.name.is("gl_PerVertex") {
                self.es.allow_name(ty.name)?;
                let declare =
                    |this: &mut Self| names.iter().try_for_each(|name| this.declare(*name, Meaning::Variable));
                if *is_block && declarators.is_empty() { declare(self) } else { self.scoped(declare) }?;
            }
            if !is_block && !ty.name.is("struct") {
                self.declare(ty.name, Meaning::Type)?;
            }
        }
        let is_constant = qualifiers.has("const") && site != Site::Parameter;
        for declarator in declarators {
            self.sizes(&declarator.sizes)?;
            self.es.declarator(declaration, declarator, site)?;
            match &declarator.value {
                Some(value) if is_constant => self.constant(value, "the value of a `const`")?,
                Some(value) if site == Site::Global && !self.es.enables("shader_non_constant_global_initializers") => {
                    self.constant(value, "a global variable's initial value")?;
                }
                Some(value) => _ = self.expr(value)?,
                None => {}
            }
            if site == Site::Global {
                self.precisions.extend(precision.map(|precision| (declarator.name.text, precision)));
            }
            // Extensions let a few built-in variables be declared again.
            let is_built_in =
                lists("gl_FragDepth gl_LastFragData gl_ClipDistance gl_CullDistance", declarator.name.str())
                    && !self.es.extensions.is_empty();
            if !matches!(site, Site::Member | Site::BlockMember) && !is_built_in {
                self.declare(declarator.name, if is_constant { Meaning::Constant } else { Meaning::Variable })?;
            }
        }
        Ok(())
    }

    fn function(&mut self, function: &Function, has_body: bool) -> Checked {
        let Function { qualifiers, result, name, parameters, .. } = function;
        self.ty(result, qualifiers, Site::Result)?;
        if self.es.version >= 300 && self.es.has_function(name.str()) {
            return Err(
                name.fault(format!("`{}` is built in, and {} lets no function have its name", name.text, self.es))
            );
        }
        if name.is("main") && (!result.name.is("void") || !parameters.is_empty()) {
            return Err(name.fault("`main` must be `void main()`"));
        }
        self.declare(*name, Meaning::Function)?;
        let signature = (name.text, parameters.iter().map(spelling).collect());
        let (returns, is_defined) = self.signatures.entry(signature).or_insert((result.name.text, false));
        if *returns != result.name.text {
            return Err(name.fault(format!("`{}` was declared to return a {returns}", name.text)));
        }
        if has_body && std::mem::replace(is_defined, true) {
            return Err(name.fault(format!("`{}` is defined twice with these parameters", name.text)));
        }
        self.scoped(|this| {
            parameters.iter().try_for_each(|parameter| this.declaration(parameter, Site::Parameter))?;
            if !has_body {
                return Ok(());
            }
            let body = Parser::new(this.tokens, function.body).statement()?;
            let own = &this.tokens[function.body..function.tokens.end];
            let is_precision = |token: &Token| matches!(token.str(), "lowp" | "mediump" | "highp");
            if let Some(run) = own.windows(3).find(|run| is_precision(&run[0]) && (run[1].is("(") || run[2].is("("))) {
                return Err(run[0].fault("a precision belongs to a declaration, not to an expression"));
            }
            if this.es.version == 100 { this.statement(&body) } else { this.in_this_scope(&body) }?;
            if !result.name.is("void") && !own.iter().any(|token| token.is("return")) {
                return Err(name.fault(format!("`{}` never returns its {}", name.text, result.name.text)));
            }
            Ok(())
        })
    }

    /// A statement whose braces open no scope of their own.
    fn in_this_scope(&mut self, statement: &Statement) -> Checked {
        match &statement.kind {
            StatementKind::Block(statements) => statements.iter().try_for_each(|statement| self.statement(statement)),
            _ => self.statement(statement),
        }
    }

    fn statement(&mut self, statement: &Statement) -> Checked {
        let is_label = |statement: &Statement| matches!(statement.kind, StatementKind::Case(_));
        match &statement.kind {
            StatementKind::Block(_) => self.scoped(|this| this.in_this_scope(statement)),
            StatementKind::Declaration(declaration) => self.declaration(declaration, Site::Local),
            StatementKind::Precision(precision) => self.default_precision(precision),
            StatementKind::Expr(expr) | StatementKind::Return(Some(expr)) => self.expr(expr).map(drop),
            StatementKind::If(test, then, otherwise) => {
                self.expr(test)?;
                [then].into_iter().chain(otherwise).try_for_each(|branch| self.scoped(|this| this.statement(branch)))
            }
            StatementKind::Loop { start, test, step, body, test_first } => self.scoped(|this| {
                start.iter().try_for_each(|start| this.statement(start))?;
                this.all(test.iter().chain(step))?;
                if *test_first { this.in_this_scope(body) } else { this.statement(body) }
            }),
            StatementKind::Switch(selector, statements) => {
                self.es.needs(300, statement.token, "`switch`")?;
                self.expr(selector)?;
                if let Some(first) = statements.first().filter(|first| !is_label(first)) {
                    return Err(first.token.fault("this comes before the first case"));
                }
                if let Some(last) = statements.last().filter(|last| is_label(last) && self.es.version == 300) {
                    return Err(last.token.fault("the last case needs a statement"));
                }
                self.scoped(|this| statements.iter().try_for_each(|statement| this.statement(statement)))
            }
            StatementKind::Case(Some(label)) => self.constant(label, "a case"),
            StatementKind::Case(None) | StatementKind::Return(None) | StatementKind::Jump => Ok(()),
        }
    }

    fn constant(&mut self, expr: &Expr, what: &str) -> Checked {
        if self.expr(expr)? {
            return Ok(());
        }
        Err(expr.token.fault(format!("in {}, {what} must be a constant expression", self.es)))
    }

    /// These four return whether they were given a constant expression.
    fn all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Checked<bool> {
        exprs.into_iter().try_fold(true, |constant, expr| Ok(self.expr(expr)? && constant))
    }

    fn expr(&mut self, expr: &Expr) -> Checked<bool> {
        let (token, text, es) = (expr.token, expr.token.str(), self.es);
        if lists("% & | ^ ~ << >>", text.strip_suffix('=').unwrap_or(text)) {
            es.needs(300, token, format!("`{text}`"))?;
        }
        Ok(match &expr.kind {
            ExprKind::Number => {
                let is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
                if text.contains(['l', 'L']) {
                    return Err(es.has_no(token, "doubles"));
                }
                if text.ends_with(['u', 'U']) || text.ends_with(['f', 'F']) && !is_hexadecimal {
                    es.needs(300, token, "suffix on a number")?;
                }
                true
            }
            ExprKind::Name => self.variable(token)?,
            ExprKind::Prefix(operand) => self.expr(operand)? && !matches!(text, "++" | "--"),
            ExprKind::Postfix(operand) => self.expr(operand).map(|_| false)?,
            ExprKind::Binary(operands) => self.all(&operands[..])? && (text != "," || es.version == 100),
            ExprKind::Assign(operands) => self.all(&operands[..]).map(|_| false)?,
            ExprKind::Select(parts) => self.all(&parts[..])?,
            ExprKind::Index(parts) => self.all(&parts[..])?,
            ExprKind::Call(sizes, arguments) => self.call(token, sizes)? & self.all(arguments)?,
            ExprKind::Field(whole) => self.expr(whole)?,
            ExprKind::Length(whole) => es.needs(300, token, "`.length()`").and(self.expr(whole)).map(|_| true)?,
            ExprKind::List(_) => {
                return Err(es.has_no(token, "lists in braces").help("write a constructor".to_owned()));
            }
        })
    }

    fn variable(&mut self, name: Token) -> Checked<bool> {
        if name.str().starts_with("gl_") {
            self.es.require(name.str(), name)?;
            if lists("gl_FragColor gl_FragData", name.str()) && self.color.get_or_insert(name).text != name.text {
                return Err(name.fault("a shader cannot write both `gl_FragColor` and `gl_FragData`"));
            }
            return Ok(name.str().starts_with("gl_Max") || name.str().starts_with("gl_Min"));
        }
        match self.meaning(name) {
            Some(Meaning::Constant) => Ok(true),
            Some(Meaning::Variable) => Ok(false),
            Some(_) => Err(name.fault(format!("`{}` is not a variable", name.text))),
            None if lists("true false", name.str()) => Ok(true),
            None => Err(self.undeclared(name)),
        }
    }

    fn call(&mut self, name: Token, sizes: &Sizes) -> Checked<bool> {
        let (text, es) = (name.str(), self.es);
        if !sizes.is_empty() {
            es.needs(300, name, "array constructors")?;
            if self.meaning(name) != Some(Meaning::Type) && Ty::named(text).is_none() {
                return Err(name.fault(format!("`{text}` is not a type")));
            }
        }
        self.sizes(sizes)?;
        match self.meaning(name) {
            Some(Meaning::Type) => Ok(true),
            // In 1.00 it may be an overload of a built-in function, and only its types tell which is meant.
            Some(Meaning::Function) => Ok(es.has_function(text)),
            Some(_) => Err(name.fault(format!("`{text}` is a variable here, and cannot be called"))),
            None if Ty::named(text).is_some() => es.require(text, name).map(|()| true),
            None if !es.has_function(text) => Err(es.lacked_function(name).unwrap_or_else(|| self.undeclared(name))),
            None if es.version == 100 && text.ends_with("Lod") && self.stage == ShaderStage::Fragment => {
                let help = format!("write `{text}EXT`, after `#extension GL_EXT_shader_texture_lod : enable`");
                Err(es.has_no(name, format!("`{text}` in the fragment stage")).help(help))
            }
            None => Ok(!["tex", "dFd", "fwidth"].iter().any(|start| text.starts_with(start))),
        }
    }
}

/// A parameter's type, in a form that is equal only for equal types.
fn spelling(parameter: &Declaration) -> String {
    let sizes = parameter.declarators.iter().flat_map(|it| &it.sizes).chain(&parameter.ty.sizes).flatten();
    let size = |size: &Expr| match size.kind {
        ExprKind::Number | ExprKind::Name => format!("[{}]", size.token.text),
        _ => format!("[{:?}]", size.token.site),
    };
    format!("{}{},", parameter.ty.name.text, sizes.map(size).collect::<String>())
}
