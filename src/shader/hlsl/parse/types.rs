//! Types and their modifiers.

use super::{Parsed, Parser};
use crate::diag::suggestion;
use crate::shader::d3d9::bytecode::{Base, Dimension, Numeric, Shape, Type};
use crate::shader::hlsl::ast::{Declared, Expr, TypeExpr, TypeName};

const MODIFIERS: [&str; 22] = [
    "unsigned",
    "export",
    "static",
    "const",
    "uniform",
    "extern",
    "shared",
    "volatile",
    "inline",
    "precise",
    "in",
    "out",
    "inout",
    "row_major",
    "column_major",
    "typedef",
    "linear",
    "centroid",
    "nointerpolation",
    "noperspective",
    "snorm",
    "unorm",
];

fn built_in(word: &str) -> Option<Type> {
    let dimensioned = |prefix: &str| {
        let suffix = word
            .get(..prefix.len())
            .filter(|start| start.eq_ignore_ascii_case(prefix))
            .map(|_| &word[prefix.len()..])?;
        let dimension = Dimension::ALL.into_iter().find(|known| known.suffix().eq_ignore_ascii_case(suffix));
        (dimension.is_some() || suffix.is_empty()).then_some(dimension)
    };
    let float = |shape| Some(Numeric { base: Base::Float, shape }.into());
    match word {
        "void" => return Some(Type::Void),
        _ if word.eq_ignore_ascii_case("vector") => return float(Shape::Vector(4)),
        _ if word.eq_ignore_ascii_case("matrix") => return float(Shape::Matrix(4, 4)),
        "FLOAT" => return float(Shape::Scalar),
        "dword" | "DWORD" => return built_in("uint"),
        "string" | "STRING" | "String" => return Some(Type::Text),
        "SamplerState" => return Some(Type::Sampler(None)),
        "VertexShader" | "vertexshader" | "VERTEXSHADER" => return Some(Type::Program(false)),
        "PixelShader" | "pixelshader" | "PIXELSHADER" => return Some(Type::Program(true)),
        _ if word.starts_with(['s', 'S']) => {
            return dimensioned("sampler").filter(|_| word != "Sampler").map(Type::Sampler);
        }
        _ if word.starts_with(['t', 'T']) => return dimensioned("texture").map(Type::Texture),
        _ => {}
    }
    let word = word.strip_prefix("min16").or(word.strip_prefix("min10")).or(word.strip_prefix("min12")).unwrap_or(word);
    let (base, size) = Base::ALL.into_iter().find_map(|base| Some((base, word.strip_prefix(base.name())?)))?;
    let shape = match *size.as_bytes() {
        [] => Shape::Scalar,
        [size @ b'1'..=b'4'] => Shape::Vector((size - b'0').into()),
        [rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
            Shape::Matrix((rows - b'0').into(), (columns - b'0').into())
        }
        _ => return None,
    };
    Some(Numeric { base, shape }.into())
}

impl Parser {
    pub(super) fn declare_type(&mut self, name: &'static str, declared: Declared) -> TypeName {
        self.names.push((name, Some(self.unit.types.len())));
        self.unit.types.push(declared);
        TypeName::Declared(self.unit.types.len() - 1)
    }

    /// The type that the token `ahead` names. A variable may bear a name such as `Texture`.
    pub(super) fn type_named(&self, ahead: usize) -> Option<TypeName> {
        let word = Some(self.peek(ahead)).filter(|token| token.is_word())?.str();
        match self.names.iter().rfind(|(name, _)| *name == word) {
            Some((_, declared)) => declared.map(TypeName::Declared),
            None => built_in(word).map(TypeName::Known),
        }
    }

    pub(super) fn is_modifier(&self, ahead: usize) -> bool {
        let is_variable = || self.unit.globals.iter().any(|var| self.peek(ahead).is(var.name));
        MODIFIERS.contains(&self.peek(ahead).str()) && self.peek(ahead + 1).is_word() && !is_variable()
    }

    pub(super) fn starts_declaration(&self) -> bool {
        let generic = self.type_named(0).is_some() && self.peek(1).is("<");
        let two_words =
            self.peek(0).is_word() && self.peek(1).is_word() && !matches!(self.peek(0).str(), "return" | "do" | "else");
        self.peek(0).is("struct") || generic || two_words
    }

    /// The modifiers and the type that start a declaration.
    pub(super) fn head(&mut self) -> Parsed<(Vec<&'static str>, TypeExpr)> {
        let mut modifiers = Vec::new();
        while self.is_modifier(0) {
            modifiers.push(self.take().str());
        }
        let at = self.next;
        let name = if self.eat("struct") { self.nested(Self::structure)? } else { self.type_name()? };
        let texel = self.unit.tokens[at..self.next].iter().find_map(|token| built_in(token.str())?.numeric());
        let texel_size =
            texel.filter(|_| matches!(name, TypeName::Known(Type::Texture(_)))).map(|it| it.count().min(4));
        while self.is_modifier(0) {
            modifiers.push(self.take().str());
        }
        let by_rows = modifiers.iter().rfind(|word| word.ends_with("_major")).map(|word| *word == "row_major");
        Ok((modifiers, TypeExpr { name, at, sizes: Vec::new(), texel_size, by_rows, usually_by_rows: self.by_rows }))
    }

    fn type_name(&mut self) -> Parsed<TypeName> {
        let Some(name) = self.type_named(0) else {
            let known = ["float", "float2", "float3", "float4", "float4x4", "int", "bool", "sampler2D", "texture"];
            let declared = self.names.iter().filter(|(_, ty)| ty.is_some()).map(|(name, _)| *name);
            let near = suggestion(self.peek(0).str(), known.into_iter().chain(declared));
            return Err(self.unexpected("a type").help(near));
        };
        let word = self.take().str();
        if !self.peek(0).is("<") {
            return Ok(name);
        }
        if !matches!(word, "vector" | "matrix") {
            return self.skip("<", ">").map(|()| name);
        }
        self.take();
        let Some(TypeName::Known(Type::Numeric(Numeric { base, .. }, _))) = self.type_named(0) else {
            return Err(self.unexpected("a scalar type"));
        };
        self.take();
        let size = |_| self.expect(",").and_then(|()| self.sum());
        let sizes = (0..1 + usize::from(word == "matrix")).map(size).collect::<Parsed<_>>()?;
        self.expect(">").map(|()| TypeName::Sized(base, sizes))
    }

    fn structure(&mut self) -> Parsed<TypeName> {
        if self.peek(0).is_word() && !self.peek(1).is("{") && !(self.peek(1).is(":") && self.peek(3).is("{")) {
            return self.type_name();
        }
        let (name, mut fields) = (if self.peek(0).is_word() { self.take().str() } else { "" }, Vec::new());
        if self.eat(":") {
            let TypeName::Declared(base) = self.type_name()? else { return Err(self.unexpected("a structure")) };
            if let Declared::Struct(_, inherited) = &self.unit.types[base] {
                fields.clone_from(inherited);
            }
        }
        self.expect("{")?;
        while !self.eat("}") {
            self.preamble()?;
            fields.extend(if self.eat(";") { Vec::new() } else { self.declaration()? });
        }
        Ok(self.declare_type(name, Declared::Struct(name, fields)))
    }

    pub(super) fn sizes(&mut self) -> Parsed<Vec<Option<Expr>>> {
        let mut sizes = Vec::new();
        while sizes.len() < 8 && self.eat("[") {
            sizes.push((!self.peek(0).is("]")).then(|| self.expression()).transpose()?);
            self.expect("]")?;
        }
        Ok(sizes)
    }
}
