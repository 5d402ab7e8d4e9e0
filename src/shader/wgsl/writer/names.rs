//! The names of what a module declares, and the spelling of its types.

use ahash::{HashMap, HashSet};
use naga::common::wgsl::{TypeContext, address_space_str};
use naga::keywords::wgsl::{BUILTIN_IDENTIFIER_SET, RESERVED_SET};
use naga::proc::TypeResolution;
use naga::{ArraySize, Constant, Expression, GlobalVariable, Handle, Module, Scalar, Type, TypeInner};

use crate::shader::wgsl::CONSTANT_PREFIX;

/// `name`, or the nearest to it that WGSL allows.
pub fn identifier(name: &str) -> String {
    if name.starts_with("__") || name == "_" {
        format!("v{name}")
    } else if RESERVED_SET.contains(name) {
        format!("{name}_")
    } else {
        name.into()
    }
}

/// Whether a declaration of this name would hide one of WGSL's own types or functions.
fn is_predeclared(name: &str) -> bool {
    let is_alias =
        |full: &str| (full.starts_with("vec") || full.starts_with("mat")) && BUILTIN_IDENTIFIER_SET.contains(full);
    BUILTIN_IDENTIFIER_SET.contains(name) || name.strip_suffix(['f', 'h', 'i', 'u']).is_some_and(is_alias)
}

/// Each list is indexed by handle.
pub struct Names<'a> {
    pub module: &'a Module,
    /// WGSL's own structures, such as the result of `modf`, are not here.
    pub structures: HashMap<Handle<Type>, String>,
    pub constants: Vec<String>,
    pub overrides: Vec<String>,
    pub globals: Vec<String>,
    pub functions: Vec<String>,
    /// The variables that stand for constants.
    pub aliases: HashMap<Handle<GlobalVariable>, Handle<Constant>>,
    /// For matrices of 2, 3 and 4 columns.
    pub inverses: [String; 3],
}

impl<'a> Names<'a> {
    /// Where two declarations have one name, the later ones end in `_s1`, `_s2` and so on.
    pub fn new(module: &'a Module) -> Self {
        let mut taken: HashSet<_> = module.entry_points.iter().map(|entry| entry.name.clone()).collect();
        let mut claim = |wanted: Option<&str>, otherwise: &str| {
            let mut stem = identifier(wanted.unwrap_or(otherwise));
            if is_predeclared(&stem) {
                stem.push('_');
            }
            let (mut name, mut number) = (stem.clone(), 0);
            while !taken.insert(name.clone()) {
                number += 1;
                name = format!("{stem}_s{number}");
            }
            name
        };
        // Hosts bind by these, so they have the first choice.
        let globals = module.global_variables.iter().map(|(_, it)| claim(it.name.as_deref(), "global")).collect();
        let mut structures = HashMap::default();
        for (handle, ty) in module.types.iter() {
            let is_predeclared = || module.special_types.predeclared_types.values().any(|it| *it == handle);
            if matches!(ty.inner, TypeInner::Struct { .. }) && !is_predeclared() {
                structures.insert(handle, claim(ty.name.as_deref(), "Structure"));
            }
        }
        let mut aliases = HashMap::default();
        for (handle, variable) in module.global_variables.iter() {
            let Some(name) = variable.name.as_deref().and_then(|name| name.strip_prefix(CONSTANT_PREFIX)) else {
                continue;
            };
            // Two stages may each have a constant of this name.
            let is_meant = |(handle, it): &(Handle<Constant>, &Constant)| {
                let is_value =
                    |init| init == it.init || module.global_expressions[init] == Expression::Constant(*handle);
                it.name.as_deref() == Some(name) && variable.init.is_some_and(is_value)
            };
            aliases.extend(module.constants.iter().find(is_meant).map(|(constant, _)| (handle, constant)));
        }
        Self {
            module,
            aliases,
            structures,
            globals,
            overrides: module.overrides.iter().map(|(_, it)| claim(it.name.as_deref(), "setting")).collect(),
            constants: module.constants.iter().map(|(_, it)| claim(it.name.as_deref(), "constant")).collect(),
            functions: module.functions.iter().map(|(_, it)| claim(it.name.as_deref(), "helper")).collect(),
            inverses: ["sl_inverse2", "sl_inverse3", "sl_inverse4"].map(|name| claim(None, name)),
        }
    }

    pub fn member(members: &[naga::StructMember], index: usize) -> String {
        let Some(own) = &members[index].name else { return format!("member{index}") };
        let mut name = identifier(own);
        while name != *own && members.iter().any(|other| other.name.as_ref() == Some(&name)) {
            name.push('_');
        }
        name
    }

    pub fn ty(&self, handle: Handle<Type>) -> String {
        match &self.module.types[handle] {
            Type { name, inner: TypeInner::Struct { .. } } => {
                self.structures.get(&handle).or(name.as_ref()).cloned().unwrap_or_default()
            }
            Type { inner, .. } => self.inner(inner),
        }
    }

    pub fn inner(&self, inner: &TypeInner) -> String {
        match *inner {
            TypeInner::Vector { size, scalar: Scalar::F32 } => format!("vec{}f", size as u8),
            TypeInner::Vector { size, scalar: Scalar::I32 } => format!("vec{}i", size as u8),
            TypeInner::Vector { size, scalar: Scalar::U32 } => format!("vec{}u", size as u8),
            TypeInner::Matrix { columns, rows, scalar: Scalar::F32 } => format!("mat{}x{}f", columns as u8, rows as u8),
            TypeInner::Array { base, size, .. } => match size {
                ArraySize::Constant(count) => format!("array<{}, {count}>", self.ty(base)),
                ArraySize::Pending(count) => format!("array<{}, {}>", self.ty(base), self.overrides[count.index()]),
                ArraySize::Dynamic => format!("array<{}>", self.ty(base)),
            },
            TypeInner::Pointer { base, space } => {
                format!("ptr<{}, {}>", address_space_str(space).0.unwrap_or("function"), self.ty(base))
            }
            _ => self.module.to_ctx().type_resolution_to_string(&TypeResolution::Value(inner.clone())),
        }
    }
}
