//! The names of what a module declares, and the spelling of its types.

use ahash::{HashMap, HashSet};
use naga::common::wgsl::{TypeContext, address_space_str};
use naga::keywords::wgsl::{BUILTIN_IDENTIFIER_SET, RESERVED_SET};
use naga::proc::TypeResolution;
use naga::{ArraySize, Constant, Expression, GlobalVariable, Handle, Module, Scalar, Type, TypeInner};

use super::{Counts, Sources};
use crate::shader::entry_names::owner_suffixes;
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
    pub sources: Sources<'a>,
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
    /// Where two declarations have one name, the later is named for its pass or its stage, or else numbered.
    pub fn new(module: &'a Module, sources: Sources<'a>) -> Self {
        let mut taken: HashSet<_> = module.entry_points.iter().map(|entry| entry.name.clone()).collect();
        // `index` is among the declarations that `count` counts.
        let mut claim = |wanted: Option<&str>, otherwise: &str, index: usize, count: fn(&Counts) -> usize| {
            let mut stem = identifier(wanted.unwrap_or(otherwise));
            if is_predeclared(&stem) {
                stem.push('_');
            }
            if taken.insert(stem.clone()) {
                return stem;
            }
            let owner = sources.counts.iter().zip(&module.entry_points).find(|(counts, _)| index < count(counts));
            let suffixes = owner.into_iter().flat_map(|(_, entry)| owner_suffixes(&entry.name));
            let suffixes = suffixes.chain((2..).map(|number| format!("_{number}")));
            suffixes.map(|suffix| format!("{stem}{suffix}")).find(|name| taken.insert(name.clone())).unwrap_or_default()
        };
        // Hosts bind by these, so they have the first choice.
        let globals = (module.global_variables.iter())
            .map(|(handle, it)| claim(it.name.as_deref(), "global", handle.index(), |counts| counts.globals))
            .collect();
        let mut structures = HashMap::default();
        for (handle, ty) in module.types.iter() {
            let is_predeclared = || module.special_types.predeclared_types.values().any(|it| *it == handle);
            if matches!(ty.inner, TypeInner::Struct { .. }) && !is_predeclared() {
                structures.insert(handle, claim(ty.name.as_deref(), "Structure", handle.index(), |it| it.types));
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
            sources,
            overrides: module.overrides.iter().map(|(_, it)| claim(it.name.as_deref(), "setting", 0, |_| 0)).collect(),
            constants: (module.constants.iter())
                .map(|(handle, it)| claim(it.name.as_deref(), "constant", handle.index(), |counts| counts.constants))
                .collect(),
            functions: (module.functions.iter())
                .map(|(handle, it)| claim(it.name.as_deref(), "helper", handle.index(), |counts| counts.functions))
                .collect(),
            inverses: ["sl_inverse2", "sl_inverse3", "sl_inverse4"].map(|name| claim(None, name, 0, |_| 0)),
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

    pub fn resolved(&self, ty: &TypeResolution) -> String {
        match ty {
            TypeResolution::Handle(handle) => self.ty(*handle),
            TypeResolution::Value(inner) => self.inner(inner),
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
