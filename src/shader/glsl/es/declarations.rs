//! The qualifiers, types and initial values that a declaration may have, by where it stands.

use naga::ShaderStage;

use super::Es;
use super::words::lists;
use crate::shader::glsl::ast::{Declaration, Declarator, Qualifiers};
use crate::shader::glsl::types::{Base, Ty};
use crate::shader::token::{Fault, Token};

const PRECISIONS: &str = "lowp mediump highp";
const STORAGE: &str = "in out inout uniform attribute varying buffer shared";

/// Before 3.10, qualifiers come in this order.
const ORDER: [&str; 5] = ["invariant", "flat smooth noperspective", "const centroid sample", STORAGE, PRECISIONS];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Site {
    Global,
    Local,
    Parameter,
    Result,
    Member,
    BlockMember,
}

impl Qualifiers {
    pub(super) fn precision(&self) -> Option<&'static str> {
        self.words.iter().copied().find(|word| lists(PRECISIONS, word))
    }

    pub(super) fn storage(&self) -> Option<&'static str> {
        self.words.iter().copied().find(|word| lists(STORAGE, word))
    }
}

impl Es {
    /// `at` is blamed, since qualifiers keep no place.
    pub(super) fn qualifiers(&self, qualifiers: &Qualifiers, site: Site, at: Token) -> Result<(), Fault> {
        for &word in &qualifiers.words {
            self.require(word, at)?;
            let (allowed, what) = match site {
                Site::Global | Site::BlockMember => (word != "inout", "a global variable"),
                Site::Local => (lists("const precise", word), "a local variable"),
                Site::Parameter => (
                    lists("const in out inout precise readonly writeonly coherent restrict volatile", word),
                    "a parameter",
                ),
                Site::Result => (word == "precise", "a function"),
                Site::Member => (false, "a structure's member"),
            };
            if !allowed && !lists(PRECISIONS, word) {
                return Err(at.fault(format!("{what} cannot be `{word}`")));
            }
        }
        qualifiers.layout.iter().try_for_each(|(key, _)| self.require_layout(*key))?;
        let ranks = qualifiers.words.iter().filter_map(|word| ORDER.iter().position(|words| lists(words, word)));
        if self.version < 310 && !ranks.is_sorted_by(|a, b| a < b) {
            let message =
                format!("{self} takes qualifiers in this order: invariant, interpolation, storage, precision");
            return Err(at.fault(message));
        }
        match qualifiers.storage() {
            Some(word) if qualifiers.has("const") && (word != "in" || site != Site::Parameter) => {
                Err(at.fault(format!("this cannot be both `const` and `{word}`")))
            }
            _ => Ok(()),
        }
    }

    /// A declarator's sizes, and whether it may or must have an initial value.
    pub(super) fn declarator(&self, declaration: &Declaration, own: &Declarator, site: Site) -> Result<(), Fault> {
        let (name, qualifiers) = (own.name, &declaration.qualifiers);
        let sizes: Vec<_> = own.sizes.iter().chain(&declaration.ty.sizes).collect();
        if sizes.len() > 1 {
            self.needs(310, name, "arrays of arrays")?;
        }
        match (&own.value, qualifiers.storage()) {
            (Some(_), Some(word)) => Err(self.has_no(name, format!("initial value for a variable that is `{word}`"))),
            (Some(_), None) if matches!(site, Site::Member | Site::BlockMember) => {
                Err(name.fault("a member cannot have an initial value"))
            }
            (Some(_), None) if !sizes.is_empty() => self.needs(300, name, "initial values for arrays"),
            (None, _) if qualifiers.has("const") && site != Site::Parameter => {
                Err(name.fault(format!("the constant `{}` needs a value", name.text)))
            }
            (None, _) if site != Site::BlockMember && sizes.iter().any(|size| size.is_none()) => {
                Err(name.fault(format!("the array `{}` needs a size", name.text)))
            }
            _ => Ok(()),
        }
    }

    /// What may pass into and out of a stage.
    pub(super) fn interface(&self, declaration: &Declaration, stage: ShaderStage) -> Result<(), Fault> {
        let (at, qualifiers, ty) = (declaration.ty.name, &declaration.qualifiers, Ty::named(declaration.ty.name.str()));
        let (storage, is_vertex) = (qualifiers.storage().unwrap_or_default(), stage == ShaderStage::Vertex);
        if declaration.is_block {
            self.needs(300, at, "blocks")?;
            let is_allowed = matches!(storage, "uniform" | "buffer") || self.enables("shader_io_blocks");
            return if is_allowed { Ok(()) } else { self.needs(320, at, "blocks of inputs or outputs") };
        }
        if storage != "uniform" && ty.as_ref().is_some_and(Ty::is_opaque) {
            return Err(at.fault("a sampler must be a uniform"));
        }
        let is_attribute = storage == "attribute" || storage == "in" && is_vertex;
        let is_color = storage == "out" && !is_vertex;
        let is_varying = matches!(storage, "varying" | "in" | "out") && !is_attribute && !is_color;
        if matches!(storage, "in" | "out") && self.version == 100 {
            let help = "write `attribute`, `varying` or `gl_FragColor`, or declare `#version 300 es`";
            return Err(self.has_no(at, format!("global `{storage}`")).help(help.to_owned()));
        }
        if storage == "attribute" && !is_vertex {
            return Err(at.fault("only the vertex stage has attributes"));
        }
        if qualifiers.layout("location").is_some()
            && !is_attribute
            && !is_color
            && !self.enables("separate_shader_objects")
        {
            self.needs(310, at, "`location` for a varying or a uniform")?;
        }
        let interpolation = qualifiers.words.iter().find(|word| lists("flat smooth centroid", word));
        if let Some(word) = interpolation.filter(|_| !is_varying) {
            return Err(at.fault(format!("only a varying can be `{word}`")));
        }
        if qualifiers.has("invariant") && !matches!(storage, "varying" | "out") {
            return Err(at.fault("only an output can be `invariant`"));
        }
        let base = ty.as_ref().and_then(Ty::components).map(|(base, _)| base);
        let is_array =
            !declaration.ty.sizes.is_empty() || declaration.declarators.iter().any(|it| !it.sizes.is_empty());
        let (role, is_allowed) = match () {
            () if is_attribute => ("an attribute", base.is_some() && !is_array),
            () if is_color => ("a fragment stage's output", matches!(ty, Some(Ty::Vector(..)))),
            () if is_varying => ("a varying", true),
            () => return Ok(()),
        };
        if !is_allowed || base == Some(Base::Bool) || self.version == 100 && base != Some(Base::Float) {
            let shape = if is_array { "an array of" } else { "a" };
            return Err(at.fault(format!("in {self}, {role} cannot be {shape} {}", at.text)));
        }
        let is_whole = matches!(base, Some(Base::Int | Base::Uint));
        if is_varying && is_whole && !qualifiers.has("flat") && (!is_vertex || self.version == 300) {
            return Err(at.fault("a varying of whole numbers must be `flat`"));
        }
        Ok(())
    }
}
