//! GLSL and WGSL files as a language of materials.

use naga::ShaderStage;
use serde_json::{Value as Json, json};

use super::StandaloneShader;
use crate::asset::{
    Authority, Checked, Format, InputFile, MaterialFiles, MaterialOverride, MaterialSource, Reader, Surface, Target,
    describe, stages_text,
};
use crate::codecs::text::identifiers;
use crate::diag::{Diagnostic, Report, Result};
use crate::files;

pub static FORMATS: &[&Format] = &[&VERTEX, &FRAGMENT, &WGSL];

pub static VERTEX: Format = Format {
    fits: |extension, bytes| {
        extension != "glsl" || identifiers(&files::decode(bytes)).any(|word| word == "gl_Position")
    },
    ..Format::new("a GLSL vertex shader", &["vert", "vs", "vsh", "glsl"], READER)
};
pub static FRAGMENT: Format = Format::new("a GLSL fragment shader", &["frag", "fs", "fsh", "glsl"], READER);
pub static WGSL: Format = Format::new("a WGSL shader", &["wgsl"], READER);

const READER: Reader = Reader::Material(&StandaloneSource);

struct StandaloneSource;

fn open(files: MaterialFiles, report: &mut Report) -> Result<StandaloneShader> {
    StandaloneShader::open(files.library, files.inputs, files.request, report)
}

impl MaterialSource for StandaloneSource {
    fn name(&self) -> &'static str {
        "standalone"
    }

    fn stage(&self, input: &InputFile) -> Option<ShaderStage> {
        [(&VERTEX, ShaderStage::Vertex), (&FRAGMENT, ShaderStage::Fragment)]
            .into_iter()
            .find_map(|(format, stage)| input.is(format).then_some(stage))
    }

    fn links_stages(&self) -> bool {
        true
    }

    fn combines(&self, inputs: &[&InputFile]) -> bool {
        matches!(inputs, [a, b] if a.pairs_with(b))
    }

    fn compile(&self, files: MaterialFiles, _: &[Surface], report: &mut Report) -> Result<Box<dyn MaterialOverride>> {
        Ok(Box::new(open(files, report)?.material()?))
    }

    fn preprocessed_texts(&self, files: MaterialFiles) -> Vec<String> {
        if files.inputs[0].is(&WGSL) { Vec::new() } else { files.texts_with_includes() }
    }

    fn compile_port(
        &self,
        files: MaterialFiles,
        numbers: &[usize],
        report: &mut Report,
    ) -> Result<Box<dyn MaterialOverride>> {
        if files.inputs[0].is(&WGSL)
            && numbers != [0]
            && let Some(passes) = StandaloneShader::passes(files.inputs[0], numbers)?
        {
            return Ok(Box::new(passes));
        }
        self.compile(files, &[], report)
    }

    fn check(&self, files: MaterialFiles, _: bool, report: &mut Report) -> Result<Checked> {
        Ok(vec![Ok(json!({"name": open(files, report)?.program.name}))])
    }

    fn describe(&self, files: MaterialFiles, _: bool, report: &mut Report) -> Result<Json> {
        let format = if files.inputs[0].is(&WGSL) { "wgsl" } else { "glsl" };
        let technique = describe::material_override("main", &*self.compile(files, &[], report)?)?;
        Ok(json!({"kind": "material", "format": format, "techniques": [technique]}))
    }

    fn translate(&self, files: MaterialFiles, target: Target, _: Option<usize>, report: &mut Report) -> Result<String> {
        let (input, shader) = (files.inputs[0], open(files, report)?);
        let stages: &[_] = match (shader.lone_vertex, shader.lone_fragment) {
            (true, _) => &[ShaderStage::Vertex],
            (_, true) => &[ShaderStage::Fragment, ShaderStage::Compute],
            _ => &[ShaderStage::Vertex, ShaderStage::Fragment, ShaderStage::Compute],
        };
        let text = match target {
            Target::Json => Ok(format!("{:#}\n", json!({"program": shader.program.describe_stages(stages)}))),
            Target::Wgsl if input.is(&WGSL) => Ok(input.text()),
            Target::Glsl if input.is(&WGSL) => Err(Diagnostic::error("WGSL has no expanded GLSL")),
            _ => stages_text(&[shader.program], stages, target, false),
        };
        text.map_err(|error| error.in_file(&input.path))
    }

    fn authority(&self, format: &Format) -> Authority {
        if *format == WGSL { Authority::None } else { Authority::Source }
    }
}
