//! A material's files, handed to their language.

use crate::asset::{InputFile, MaterialFiles, MaterialOverride, MaterialSource, Selector, Target};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::options::{CompileOptions, CompileRequest};
use crate::shader::{self, Language, Library};

/// The language in which `inputs` make one material; `None` if they do not.
pub fn material_source(inputs: &[&InputFile]) -> Option<&'static dyn MaterialSource> {
    let source = inputs.first()?.format.material_source()?;
    let is_alike = |input: &&InputFile| input.format.material_source().is_some_and(|own| own.name() == source.name());
    (inputs.len() == 1 || inputs.iter().all(is_alike) && source.combines(inputs)).then_some(source)
}

/// The error for an option that no open file has a use for.
pub fn without_selector(selector: Selector) -> Diagnostic {
    let takes_it = |source: &dyn MaterialSource| source.selectors().contains(&selector);
    let mut languages: Vec<_> = super::all().filter(|format| format.material_source().is_some_and(takes_it)).collect();
    languages.dedup_by_key(|format| format.material_source().map(|source| source.name()));
    let kinds: Vec<_> = languages.iter().map(|format| format!(".{}", format.extensions[0])).collect();
    let kinds = if kinds.is_empty() { "bundle".into() } else { kinds.join(" or ") + " file" };
    Diagnostic::error(format!("{} has no {kinds} to choose from", selector.flag()))
}

/// The same, with an error that says what `work` takes.
pub fn source_for(work: &str, inputs: &[&InputFile]) -> Result<&'static dyn MaterialSource> {
    let first = inputs.first().ok_or_else(|| Diagnostic::error(format!("there is no file to {work}")))?;
    let message =
        format!("{work} takes one shader, effect or material, or a vertex and a pixel shader in one language");
    material_source(inputs).ok_or_else(|| Diagnostic::error(message).in_file(&first.path))
}

/// Fails for an option that is wrong whatever the file.
pub fn check_options(files: &Files, options: &CompileOptions) -> Result<()> {
    shader::glsl::defines(&options.define)?;
    super::all()
        .filter_map(|format| format.material_source())
        .try_for_each(|source| source.check_options(files, options))
}

/// Compiles the effect or technique that `request` chooses, for a plain shape.
pub fn compile(
    files: &Files,
    inputs: &[&InputFile],
    request: &CompileRequest,
    report: &mut Report,
) -> Result<Box<dyn MaterialOverride>> {
    source_for("compile", inputs)?.compile(
        MaterialFiles { library: &Library::new(files), inputs, request },
        &[],
        report,
    )
}

/// Translates the passes that draw the surface, or the one numbered `pass`.
pub fn translate(
    files: &Files,
    inputs: &[&InputFile],
    request: &CompileRequest,
    target: Target,
    pass: Option<usize>,
    report: &mut Report,
) -> Result<Vec<u8>> {
    let source = source_for("translate", inputs)?;
    let files = MaterialFiles { library: &Library::new(files), inputs, request };
    let language = match target {
        Target::Spirv => Some(Language::Spirv),
        Target::Msl => Some(Language::Msl),
        Target::Hlsl => Some(Language::Hlsl),
        Target::Wgsl | Target::Glsl | Target::Asm | Target::Html | Target::Json => None,
    };
    let text = source.translate(files, if language.is_some() { Target::Wgsl } else { target }, pass, report)?;
    let bytes = match language {
        Some(language) => shader::export(&text, language).map_err(|error| error.in_file(&inputs[0].path))?,
        None => text.into(),
    };
    Ok(if target.is_port() { shader::checksum::appended(&String::from_utf8_lossy(&bytes)).into() } else { bytes })
}
