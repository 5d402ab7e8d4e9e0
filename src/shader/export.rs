//! WGSL as the languages of the native APIs, through naga's back ends.

use naga::back::{hlsl, msl, spv};

use super::analyze::analyze;
use super::{passes, validate};
use crate::diag::{Diagnostic, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Spirv,
    Msl,
    /// Shader Model 5.1.
    Hlsl,
}

/// Every entry point of a module.
pub fn export(wgsl: &str, language: Language) -> Result<Vec<u8>> {
    let failed =
        |cause: &dyn std::fmt::Display| Diagnostic::error(format!("naga cannot write this as {language:?}: {cause}"));
    let (mut module, mut info) = validate::parse_module(wgsl).map_err(|(_, message)| failed(&message))?;
    let is_mended = |&index: &usize| language == Language::Hlsl && analyze(&module, &info, index).reads_position;
    let mended: Vec<_> = (0..module.entry_points.len()).filter(is_mended).collect();
    if !mended.is_empty() {
        mended.into_iter().for_each(|index| passes::reciprocal_position_w(&mut module, index));
        info = validate::validate(&module).map_err(|(_, message)| failed(&message))?;
    }
    let (module, info) = naga::back::pipeline_constants::process_overrides(&module, &info, None, &Default::default())
        .map_err(|error| failed(&error))?;
    match language {
        Language::Spirv => {
            let words =
                spv::write_vec(&module, &info, &spv::Options::default(), None).map_err(|error| failed(&error))?;
            Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
        }
        Language::Msl => {
            let options = msl::Options { lang_version: (2, 1), ..msl::Options::default() };
            Ok(msl::write_string(&module, &info, &options, &Default::default())
                .map_err(|error| failed(&error))?
                .0
                .into())
        }
        Language::Hlsl => {
            let (mut text, options, pipeline) = (String::new(), hlsl::Options::default(), Default::default());
            // Direct3D links stages by position, so the vertex stage must give no varying that is not taken.
            let fragments: Vec<_> =
                module.entry_points.iter().filter(|it| it.stage == naga::ShaderStage::Fragment).collect();
            let taker =
                if let [only] = fragments[..] { hlsl::FragmentEntryPoint::new(&module, &only.name) } else { None };
            hlsl::Writer::new(&mut text, &options, &pipeline)
                .write(&module, &info, taker.as_ref())
                .map_err(|error| failed(&error))?;
            Ok(text.into())
        }
    }
}
