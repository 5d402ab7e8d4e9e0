//! A vertex stage's attributes. Each scalar or vector is a member of the structure of its inputs.

use super::{ATOM, End, Lower, Value};
use crate::shader::attributes::{COLUMN, FIRST_OTHER, MAX_LOCATIONS, assign_locations, mesh_location};
use crate::shader::glsl::entry::INPUTS;
use crate::shader::glsl::names;
use crate::shader::glsl::types::{Base, Ty};
use crate::shader::ir::located;
use crate::shader::token::Token;

pub struct Attribute {
    name: String,
    ty: Ty,
    /// The index of its declaration.
    order: Option<usize>,
    /// The author's location.
    stated: Option<u32>,
    /// That of the mesh's attribute that it stands for.
    usual: Option<u32>,
}

impl Lower<'_> {
    /// One for each scalar or vector in a variable.
    fn attributes_of(&self, name: Token, location: Option<i64>, ty: &Ty) -> Vec<Attribute> {
        let source = (self.dialect.attribute)(name.str(), &ty.to_string(), location);
        let attribute = |(number, (selector, leaf, _)): (u32, (String, Ty, usize))| {
            let (base, size) = leaf.components().unwrap_or((Base::Float, 1));
            Attribute {
                name: match ty {
                    Ty::Matrix(..) => format!("{}{COLUMN}{number}", name.text),
                    _ => names::flat(format!("{}{selector}", names::safe(name.str()))),
                },
                ty: Ty::Vector(base.max(Base::Int), size),
                order: self.declared.get(&name.text).copied(),
                stated: location.map(|location| (location as u32).saturating_add(number)),
                usual: source.and_then(|source| mesh_location(source, size.min(3))),
            }
        };
        (0..).zip(ty.leaves(0)).map(attribute).collect()
    }

    /// An attribute that is read.
    pub(super) fn attribute(&mut self, name: Token, location: Option<i64>, ty: Ty) -> Value {
        if (self.dialect.attribute)(name.str(), &ty.to_string(), location).is_none() {
            let value = if matches!(ty, Ty::Matrix(..)) { "the identity" } else { "zero" };
            self.warn(name, format!("meshes have no attribute `{}`, so a preview reads it as {value}", name.text));
        }
        let members = self.attributes_of(name, location, &ty);
        let value = if matches!(ty, Ty::Vector(base, _) if base != Base::Bool) && !self.is_assigned(name) {
            Value::new(format!("{INPUTS}.{}", members[0].name), ty, ATOM)
        } else {
            let value = self.private(name.str(), ty);
            for (member, (selector, leaf, _)) in members.iter().zip(value.ty.leaves(0)) {
                self.prologue.push((format!("{}{selector} = {leaf}({INPUTS}.{});", value.code, member.name), name));
            }
            value
        };
        self.interface.attributes.extend(members);
        value
    }

    /// Adds those that are declared and never read, as far as a device has room for them.
    fn add_unread_attributes(&mut self) {
        for declaration in &self.unit.declarations {
            let qualifiers = &declaration.qualifiers;
            if !qualifiers.has("in") && !qualifiers.has("attribute") || declaration.is_block {
                continue;
            }
            let location = qualifiers.layout("location").and_then(|location| self.whole_number(location).ok());
            for (name, ty) in self.members(std::slice::from_ref(declaration)).unwrap_or_default() {
                if self.globals.contains_key(&name.text) || name.str().starts_with("gl_") {
                    continue;
                }
                let (members, all) = (self.attributes_of(name, location, &ty), &mut self.interface.attributes);
                let fits = |it: &Attribute| {
                    it.stated.is_none_or(|at| at < MAX_LOCATIONS && all.iter().all(|other| other.stated != Some(at)))
                };
                if all.len() + members.len() <= MAX_LOCATIONS as usize && members.iter().all(fits) {
                    all.extend(members);
                } else {
                    self.warn(
                        name,
                        format!("`{}` is left out: nothing reads it, and its location is not free", name.text),
                    );
                }
            }
        }
    }

    /// Gives each attribute its location.
    pub(super) fn close_attributes(&mut self) {
        self.add_unread_attributes();
        let mut all = std::mem::take(&mut self.interface.attributes);
        all.sort_by_key(|attribute| attribute.order);
        let wanted: Vec<_> = all.iter().map(|it| [it.stated, it.usual]).collect();
        for (Attribute { name, ty, .. }, location) in all.into_iter().zip(assign_locations(&wanted, FIRST_OTHER)) {
            self.interface.inputs.push(End { name, ty, binding: located(location) });
        }
    }
}
