//! Resolves types, and spells them in WGSL.
//!
//! A matrix's rows are WGSL's columns, so `m[i]` means the same in both. Whole numbers are `i32`, signed or not.

use std::collections::HashMap;
use std::sync::Arc;

use super::value::has_rows;
use super::{Lowered, Writer};
use crate::shader::d3d9::Module;
use crate::shader::d3d9::bytecode::{Base, Field, Numeric, Shape, Struct, Type};
use crate::shader::hlsl::ast::{Declared, Expr, TypeExpr, TypeName};

#[derive(Default)]
pub struct Types {
    structures: HashMap<usize, Type>,
    /// The structures that are declared in WGSL, with their names and their members' names there.
    spelled: Vec<(Arc<Struct>, String, Vec<String>)>,
}

impl<'a> Writer<'a, '_> {
    /// `numbers` is how many an initializer has, for an array that takes its size from that.
    pub(super) fn resolve(&mut self, ty: &'a TypeExpr, numbers: Option<usize>) -> Lowered<Type> {
        self.resolve_packed(ty, numbers, None, ty.usually_by_rows)
    }

    fn resolve_packed(
        &mut self,
        ty: &'a TypeExpr,
        numbers: Option<usize>,
        by_rows: Option<bool>,
        usually: bool,
    ) -> Lowered<Type> {
        let by_rows = by_rows.or(ty.by_rows);
        let mut resolved = match &ty.name {
            TypeName::Known(Type::Numeric(numeric, _)) => Type::Numeric(*numeric, by_rows.unwrap_or(usually)),
            TypeName::Known(known) => known.clone(),
            TypeName::Sized(base, sizes) => {
                let sizes = sizes.iter().map(|size| self.size(size, 4)).collect::<Lowered<Vec<_>>>()?;
                let shape = if let [rows, columns] = sizes[..] {
                    Shape::Matrix(rows, columns)
                } else {
                    Shape::Vector(sizes[0])
                };
                Type::Numeric(Numeric { base: *base, shape }, by_rows.unwrap_or(usually))
            }
            TypeName::Declared(index) => match (self.types.structures.get(index), &self.unit.types[*index]) {
                (Some(known), _) => known.clone(),
                (_, Declared::Alias(alias)) => {
                    self.apart(ty.at, |writer| {
                        writer.resolve_packed(alias, None, by_rows, usually || alias.usually_by_rows)
                    })?
                    .0
                }
                (_, Declared::Struct(name, vars)) => {
                    let field = |writer: &mut Self, var: &'a crate::shader::hlsl::ast::Var| {
                        let semantic = var.semantic.map(|at| writer.unit.tokens[at].str().into());
                        Ok(Field { name: var.name.into(), ty: writer.resolve(&var.ty, None)?, semantic })
                    };
                    let (fields, _) =
                        self.apart(ty.at, |writer| vars.iter().map(|var| field(writer, var)).collect())?;
                    let structure = Type::Struct(Arc::new(Struct { name: (*name).into(), fields }));
                    self.types.structures.insert(*index, structure.clone());
                    structure
                }
            },
        };
        for (depth, size) in ty.sizes.iter().enumerate().rev() {
            let count = match (size, numbers) {
                (Some(size), _) => self.size(size, Type::MAX_COUNT)?,
                (None, Some(numbers)) if depth == 0 => numbers.div_ceil(resolved.count().max(1)).max(1),
                _ => return Err(self.fault(ty.at, "X3072", "this array needs a size, or an initializer in braces")),
            };
            resolved = Type::Array(resolved.into(), count);
        }
        if resolved.bulk() > Type::MAX_COUNT {
            return Err(self.fault(
                ty.at,
                "X3059",
                format!("this type has more than the limit of {} numbers", Type::MAX_COUNT),
            ));
        }
        Ok(resolved)
    }

    fn size(&mut self, size: &'a Expr, most: usize) -> Lowered<usize> {
        let number = self.whole_number(size)?;
        let fitting = usize::try_from(number).ok().filter(|size| (1..=most).contains(size));
        fitting.ok_or_else(|| {
            self.fault(size.at, "X3059", format!("a size must be from 1 to {most}, and this is {number}"))
        })
    }

    pub(super) fn spell(&mut self, ty: &Type) -> String {
        match ty {
            Type::Numeric(numeric, _) => spell_numeric(*numeric),
            Type::Array(inner, count) => format!("array<{}, {count}>", self.spell(inner)),
            Type::Struct(structure) => self.declared(structure).0,
            _ => "i32".into(),
        }
    }

    /// A structure's name and its members' names. It is declared at its first use.
    pub(super) fn declared(&mut self, structure: &Arc<Struct>) -> (String, Vec<String>) {
        if let Some((_, name, fields)) = self.types.spelled.iter().find(|(known, ..)| known == structure) {
            return (name.clone(), fields.clone());
        }
        let (mut fields, mut members) = (Vec::<String>::new(), String::new());
        for field in &structure.fields {
            fields.push(Module::field(&field.name, |name| fields.iter().any(|taken| taken == name)));
            members += &format!("    {}: {},\n", fields[fields.len() - 1], self.spell(&field.ty));
        }
        let name = self.module.global(if structure.name.is_empty() { "Unnamed" } else { &structure.name });
        let members = if members.is_empty() { "    empty: i32,\n" } else { &members };
        self.module.lines.push((format!("struct {name} {{\n{members}}}\n"), None));
        self.types.spelled.push((Arc::clone(structure), name.clone(), fields.clone()));
        (name, fields)
    }
}

pub fn spell_numeric(numeric: Numeric) -> String {
    let (scalar, suffix) = match numeric.base {
        Base::Bool => ("bool", "<bool>"),
        base if base.is_whole() => ("i32", "i"),
        _ => ("f32", "f"),
    };
    match numeric.size() {
        (1, 1) => scalar.into(),
        _ if !has_rows(numeric) => format!("vec{}{suffix}", numeric.count()),
        (rows, columns) if numeric.base.is_float() => format!("mat{rows}x{columns}f"),
        (rows, columns) => format!("array<vec{columns}{suffix}, {rows}>"),
    }
}

/// The type as a uniform block can hold it: no booleans, and whatever is `nested` on 16 bytes.
pub fn stored(ty: &Type, nested: bool) -> Type {
    match ty {
        Type::Numeric(numeric, _) => {
            let shape = match numeric.size() {
                (rows, 2) if has_rows(*numeric) => Shape::Matrix(rows, 4),
                _ if nested && numeric.count() < 3 => Shape::Vector(4),
                _ => numeric.shape,
            };
            Numeric { base: numeric.base.max(Base::Int), shape }.into()
        }
        Type::Array(inner, count) => Type::Array(stored(inner, true).into(), *count),
        Type::Struct(structure) => {
            let fields: Vec<_> =
                structure.fields.iter().map(|it| Field { ty: stored(&it.ty, true), ..it.clone() }).collect();
            let name = format!("{}_padded", structure.name);
            if fields == structure.fields { ty.clone() } else { Type::Struct(Arc::new(Struct { name, fields })) }
        }
        _ => ty.clone(),
    }
}

/// For each number of `ty`, which number of `stored` holds it.
pub fn cells(ty: &Type, stored: &Type) -> Vec<usize> {
    let (mut cells, mut start) = (Vec::new(), 0);
    for ((_, own, _), (_, padded, _)) in ty.leaves("").into_iter().zip(stored.leaves("")) {
        let (columns, stride) = if has_rows(own) { (own.size().1, padded.size().1) } else { (4, 4) };
        cells.extend((0..own.count()).map(|at| start + at / columns * stride + at % columns));
        start += padded.count();
    }
    cells
}
