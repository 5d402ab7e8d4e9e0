//! Reads WGSL and validates modules, with naga.

use std::ops::Range;
use std::sync::Arc;

use naga::Module;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use crate::scene::EntryPoint;

/// What naga said, and of which bytes of its input.
pub type Failure = (Option<Range<usize>>, String);

pub fn validate(module: &Module) -> Result<ModuleInfo, Failure> {
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32)
            .validate(module)
            .map_err(|error| {
                let causes =
                    std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |error| error.source());
                (
                    error.spans().last().and_then(|(span, _)| span.to_range()),
                    causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
                )
            })?;
    super::size::excess(module).map_or(Ok(info), |(span, message)| Err((span.to_range(), message)))
}

/// WGSL, with the valid module that it spells.
pub struct Parsed {
    pub text: Arc<str>,
    pub module: Arc<Module>,
    pub info: ModuleInfo,
}

impl Parsed {
    pub fn entry_point(&self, index: usize) -> EntryPoint {
        EntryPoint {
            wgsl: Arc::clone(&self.text),
            ir: Some(Arc::clone(&self.module)),
            index,
            name: self.module.entry_points[index].name.clone(),
            info: super::analyze::analyze(&self.module, &self.info, index).into(),
            is_built_in: false,
        }
    }
}

pub(super) fn parse(text: &str) -> Result<Parsed, Failure> {
    let (module, info) = parse_module(text)?;
    Ok(Parsed { text: text.into(), module: module.into(), info })
}

pub(super) fn parse_module(text: &str) -> Result<(Module, ModuleInfo), Failure> {
    let module = naga::front::wgsl::parse_str(text).map_err(|error| {
        let is_deep = error.notes().any(|note| note.contains("recursion limit"));
        let message = if is_deep { "something is nested deeper than the limit of 200" } else { error.message() };
        (error.labels().next().and_then(|(span, _)| span.to_range()), message.to_owned())
    })?;
    let info = validate(&module)?;
    Ok((module, info))
}
