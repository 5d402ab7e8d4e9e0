//! Uniforms and buffers. Blocks keep their std140 layout; a member that WGSL would lay out otherwise, or cannot
//! hold, is stored as raw words and unpacked before `main`.

use std::rc::Rc;

use super::{Access, Done, Form, Lower, Symbol, Value};
use crate::scene::Scalar;
use crate::shader::glsl::ast::{Declaration, Expr};
use crate::shader::glsl::types::{Base, Ty};
use crate::shader::reflect::{Block, Member, Run, Shape};

/// The largest block that every device takes.
const MAX_BLOCK_BYTES: usize = 65536;

/// A block that is being put together.
#[derive(Default)]
pub struct Layout {
    members: Vec<Member>,
    size: usize,
    /// Its members as naga is to see them.
    fields: String,
}

impl Layout {
    /// Adds a member, and returns its offset.
    fn place(&mut self, name: &str, ty: &Ty) -> usize {
        let (alignment, size) = ty.layout();
        let offset = self.size.next_multiple_of(alignment);
        self.describe(name, ty, offset);
        self.size = offset + size;
        offset
    }

    /// Structures are listed member by member.
    fn describe(&mut self, name: &str, ty: &Ty, offset: usize) {
        if matches!(ty, Ty::Struct(_)) || matches!(ty, Ty::Array(element, _) if element.components().is_none()) {
            return ty
                .placed_parts(offset)
                .iter()
                .for_each(|(selector, ty, offset)| self.describe(&format!("{name}{selector}"), ty, *offset));
        }
        let runs = ty.leaves(offset).into_iter().filter_map(|(_, leaf, offset)| {
            let (base, count) = leaf.components()?;
            Some(Run {
                offset: offset as u32,
                count: count as u32,
                scalar: if base == Base::Float { Scalar::Float } else { Scalar::Int },
            })
        });
        self.members.push(Member {
            name: name.into(),
            ty: ty.to_string(),
            offset: offset as u32,
            size: ty.layout().1 as u32,
            runs: runs.collect(),
            default: Vec::new(),
        });
    }

    fn into_block(self, name: &str) -> Block {
        Block { name: name.into(), size: self.size.next_multiple_of(16) as u32, members: self.members }
    }
}

/// Whether WGSL lays a type out in a uniform block as std140 does.
fn is_portable(ty: &Ty) -> bool {
    match ty {
        Ty::Vector(base, _) => *base != Base::Bool,
        Ty::Matrix(_, rows) => *rows > 2,
        Ty::Array(element, _) => is_portable(element) && element.layout().0 == 16,
        Ty::Void | Ty::Struct(_) | Ty::Sampler { .. } => false,
    }
}

impl Lower<'_> {
    /// Lists the blocks and textures that are declared, whether or not they are used.
    pub(super) fn survey_uniforms(&mut self) -> Done<()> {
        for declaration in self.unit.declarations.iter().filter(|declaration| declaration.qualifiers.has("uniform")) {
            let name = declaration.ty.name;
            if let (Some(members), true) = (&declaration.ty.members, declaration.is_block) {
                let mut layout = Layout::default();
                self.members(members)?.iter().for_each(|(name, ty)| _ = layout.place(name.str(), ty));
                let block = layout.into_block(name.str());
                match self.shared.declared.iter().find(|known| known.name == block.name) {
                    Some(known) if *known != block => {
                        return Err(name.fault(format!("the block `{}` differs between the two stages", name.text)));
                    }
                    Some(_) => {}
                    None => self.shared.declared.push(block),
                }
            } else if Ty::named(name.str()).is_some_and(|ty| ty.is_opaque()) {
                let new = declaration
                    .declarators
                    .iter()
                    .map(|declarator| (declarator.name.str().to_owned(), name.str().to_owned()));
                let new: Vec<_> = new.filter(|sampler| !self.shared.samplers.contains(sampler)).collect();
                self.shared.samplers.extend(new);
            }
        }
        Ok(())
    }

    /// Adds a uniform to a block.
    fn uniform(&mut self, layout: &mut Layout, name: &str, ty: Ty) -> Value {
        let code = self.unique(name);
        if !ty.is_opaque() {
            layout.place(name, &ty);
            let raw = format!("{code}_stored");
            let (field, unpacked) = match &ty {
                _ if is_portable(&ty) => (format!("{ty} {code}"), Vec::new()),
                Ty::Vector(_, size) => {
                    (format!("{} {raw}", Ty::Vector(Base::Int, *size)), vec![format!("{code} = {ty}({raw});")])
                }
                _ => {
                    let unpack = |(selector, leaf, offset): (String, Ty, usize)| {
                        let (base, size) = leaf.components().unwrap_or((Base::Float, 1));
                        let words = format!("{raw}[{}].{}", offset / 16, &"xyzw"[offset % 16 / 4..][..size]);
                        format!(
                            "{code}{selector} = {}({words});",
                            if base == Base::Float { "intBitsToFloat".into() } else { leaf.to_string() }
                        )
                    };
                    (format!("ivec4 {raw}[{}]", ty.layout().1 / 16), ty.leaves(0).into_iter().map(unpack).collect())
                }
            };
            layout.fields += &format!("{field}; ");
            self.lines.extend((!unpacked.is_empty()).then(|| (format!("{ty} {code};"), self.at)));
            self.prologue.extend(unpacked.into_iter().map(|line| (line, self.at)));
        }
        Value { form: Form::Uniform(name.into()), ..Value::variable(code, ty, Access::Read) }
    }

    /// A uniform outside any block. Those that a stage uses are gathered in one.
    pub(super) fn loose_uniform(&mut self, name: &str, ty: Ty, initial: Option<&Expr>) -> Done<Value> {
        let default =
            initial.and_then(|expr| {
                let numbers = self.constant(expr);
                self.warnings.extend(numbers.is_none().then(|| {
                    expr.token.fault("this initial value cannot be worked out, so the uniform starts at zero")
                }));
                numbers
            });
        let (mut layout, mut default) = (std::mem::take(&mut self.interface.loose), default.into_iter().flatten());
        let first = layout.members.len();
        let value = self.uniform(&mut layout, name, ty);
        for member in &mut layout.members[first..] {
            member.default = default.by_ref().take(member.count() as usize).map(|number| number as f32).collect();
        }
        self.interface.loose = layout;
        Ok(value)
    }

    pub(super) fn write_block(&mut self, name: &str, layout: Layout) -> Done<()> {
        if layout.size > MAX_BLOCK_BYTES {
            return Err(self
                .at
                .over_limit(format!("the uniforms of `{name}` take more than the limit of {MAX_BLOCK_BYTES} bytes")));
        }
        if layout.size > 0 {
            let (fields, type_name) = (layout.fields.clone(), self.unique(name));
            let binding = self.bind(name, Shape::Block(layout.into_block(name)));
            self.header.push((format!("{binding} uniform {type_name} {{ {fields}}};"), self.at));
        }
        Ok(())
    }

    /// Writes a block, and adds its members or its instance to the globals.
    pub(super) fn block(&mut self, declaration: &Declaration) -> Done<()> {
        let (name, qualifiers) = (declaration.ty.name, &declaration.qualifiers);
        if declaration.declarators.iter().any(|instance| !instance.sizes.is_empty()) {
            return Err(self.untranslatable(name.fault("an array of blocks cannot be translated")));
        }
        let (mut layout, mut values) = (Layout::default(), Vec::new());
        for (member, ty) in self.members(declaration.ty.members.as_deref().unwrap_or_default())? {
            let value = if qualifiers.has("uniform") {
                self.uniform(&mut layout, member.str(), ty)
            } else if qualifiers.has("buffer") {
                let code = self.unique(member.str());
                layout.fields += &format!("{ty} {code}; ");
                Value::variable(code, ty, if qualifiers.has("readonly") { Access::Read } else { Access::Write })
            } else {
                self.interface_variable(member, qualifiers, ty)?
            };
            values.push((member.str(), value));
        }
        if qualifiers.has("buffer") {
            let (binding, type_name) = (self.bind(name.str(), Shape::Storage), self.unique(name.str()));
            self.lines.push((
                format!(
                    "{binding} {}buffer {type_name} {{ {}}};",
                    if qualifiers.has("readonly") { "readonly " } else { "" },
                    layout.fields
                ),
                name,
            ));
        }
        self.write_block(name.str(), layout)?;
        match declaration.declarators.first() {
            Some(instance) => {
                _ = self.globals.insert(
                    instance.name.text,
                    Symbol::Value(Value {
                        form: Form::Instance(Rc::new(values)),
                        ..Value::variable("", Ty::Void, Access::Read)
                    }),
                )
            }
            None => self.globals.extend(values.into_iter().map(|(name, value)| (name.into(), Symbol::Value(value)))),
        }
        Ok(())
    }
}
