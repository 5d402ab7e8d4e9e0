//! Compiles the material of a scene.

use super::inputs::{Inputs, only};
use crate::asset::{Bundles, MaterialFiles, MaterialOverride, Reader, Role, Selector, Staging};
use crate::diag::{Report, Result};
use crate::files::Files;
use crate::formats;
use crate::options::CompileRequest;
use crate::shader::Library;

/// The user's material; or else the stock effects of the model's own language, if it has one.
pub fn compile(
    files: &Files,
    inputs: &Inputs,
    mut request: CompileRequest,
    bundles: Option<&dyn Bundles>,
    staging: Staging,
    report: &mut Report,
) -> Result<Option<Box<dyn MaterialOverride>>> {
    request.options.include = inputs.setup.roots(files);
    let given: Vec<_> = inputs.of(Role::Material).collect();
    let source = formats::material_source(&given);
    if source.is_none() {
        only(given.iter().copied(), "material")?;
    }
    let takes = |selector| source.is_some_and(|source| source.selectors().contains(&selector));
    if let Some(bundles) = bundles {
        request.stored_constants = bundles.stored_constants();
        // A technique name that no bundle has is passed on to the effect.
        match request.options.technique.as_deref().map(|name| bundles.find_technique(name)) {
            Some(Ok(())) => request.options.technique = None,
            Some(Err(error)) if !takes(Selector::Technique) => return Err(error),
            _ => {}
        }
    }
    let options = &request.options;
    for (selector, name) in [
        (Selector::Effect, &options.effect),
        (Selector::Technique, &options.technique),
        (Selector::Entry, &options.entry),
    ] {
        if name.is_some() && !takes(selector) {
            return Err(formats::without_selector(selector));
        }
    }
    let of_model = || {
        inputs
            .of(Role::Model)
            .find_map(|input| if let Reader::Model { language, .. } = input.format.reader { language } else { None })
    };
    let files = MaterialFiles { library: &Library::new(files), inputs: &given, request: &request };
    source.or_else(of_model).map(|source| source.compile_for(files, staging, report)).transpose()
}
