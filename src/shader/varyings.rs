//! What passes from a vertex stage to a fragment stage.

use naga::common::wgsl::TypeContext;
use naga::{Binding, EntryPoint, Handle, Module, ShaderStage, Type, TypeInner};

/// The vectors that every device can pass between the stages, beside the built-in ones.
pub(super) const MAX_VARYINGS: usize = 15;

/// One attribute, varying or colour target.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub number: u32,
    pub name: String,
    /// The number of floats, if it is a vector of them.
    pub size: Option<usize>,
    pub ty: String,
    pub scalar: naga::Scalar,
    /// How many of those it holds.
    pub lanes: usize,
    /// Its `@location`, and its `@interpolate` unless that is the default.
    pub attributes: String,
}

impl Location {
    /// Its `format` is that of a vertex buffer that holds it as it is.
    pub fn describe(&self) -> serde_json::Value {
        let Self { name, number, ty, scalar, lanes, .. } = self;
        let mut format = format!("{:?}{}", scalar.kind, 8 * scalar.width).to_lowercase();
        if *lanes > 1 {
            format += &format!("x{lanes}");
        }
        serde_json::json!({"name": name, "location": number, "type": ty, "format": format})
    }

    /// A member of a WGSL structure that matches it, called `v` and its number, with a comma after it.
    pub fn member(&self) -> String {
        format!("{} v{}: {}, ", self.attributes, self.number, self.ty)
    }
}

/// An entry point's outputs or its inputs, with structures taken apart: each one's name, type and binding.
pub fn ends<'a>(
    module: &'a Module,
    entry: &'a EntryPoint,
    outputs: bool,
) -> Vec<(&'a Option<String>, Handle<Type>, &'a Option<Binding>)> {
    let ends: Vec<_> = match outputs {
        true => entry.function.result.iter().map(|result| (&None, result.ty, &result.binding)).collect(),
        false => entry.function.arguments.iter().map(|it| (&it.name, it.ty, &it.binding)).collect(),
    };
    let leaves = ends.into_iter().flat_map(|end| match &module.types[end.1].inner {
        TypeInner::Struct { members, .. } => {
            members.iter().map(|member| (&member.name, member.ty, &member.binding)).collect()
        }
        _ => vec![end],
    });
    leaves.collect()
}

/// The outputs of the module's first vertex stage, or the inputs of its first fragment stage.
pub fn locations(module: &Module, stage: ShaderStage) -> Vec<Location> {
    let entry = module.entry_points.iter().find(|entry| entry.stage == stage);
    entry.map_or_else(Vec::new, |entry| entry_locations(module, entry))
}

pub(super) fn entry_locations(module: &Module, entry: &EntryPoint) -> Vec<Location> {
    interface(module, entry, entry.stage == ShaderStage::Vertex)
}

/// Those of an entry point's outputs, or of its inputs, that have a location.
pub fn interface(module: &Module, entry: &EntryPoint, outputs: bool) -> Vec<Location> {
    let leaves = ends(module, entry, outputs).into_iter();
    let located = leaves.filter_map(|(name, ty, bound)| {
        let Some(Binding::Location { location, interpolation, sampling, .. }) = bound else { return None };
        let how = interpolation
            .iter()
            .map(|kind| format!("{kind:?}"))
            .chain(sampling.map(|place| format!("{place:?}")))
            .collect::<Vec<_>>()
            .join(", ")
            .to_lowercase();
        let how = if matches!(&*how, "" | "perspective, center" | "perspective") {
            String::new()
        } else {
            format!(" @interpolate({how})")
        };
        let (lanes, scalar) = module.types[ty].inner.vector_size_and_scalar()?;
        Some(Location {
            scalar,
            lanes: lanes.map_or(1, |lanes| lanes as usize),
            number: *location,
            name: name.clone().unwrap_or_default(),
            size: match module.types[ty].inner {
                TypeInner::Vector { size, scalar: naga::Scalar::F32 } => Some(size as usize),
                _ => None,
            },
            ty: module.to_ctx().type_to_string(ty),
            attributes: format!("@location({location}){how}"),
        })
    });
    located.collect()
}
