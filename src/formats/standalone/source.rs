//! GLSL and WGSL files as a language of materials.

use naga::ShaderStage;
use serde_json::{Value as Json, json};

use super::draft::Draft;
use super::stage::{FRAGMENT_EXTENSIONS, Sources};
use super::{StandaloneShader, hosts, material};
use crate::asset::{
    Authority, Checked, Format, InputFile, MaterialFiles, MaterialOverride, MaterialSource, Reader, Selector,
    ShaderMaterial, Surface, Target, describe, merged_first, stages_text,
};
use crate::codecs::text::identifiers;
use crate::diag::{Diagnostic, Report, Result};
use crate::files;
use crate::options::CompileOptions;

pub static FORMATS: &[&Format] = &[&VERTEX, &FRAGMENT, &WGSL, &SHADERTOY];

pub static VERTEX: Format = Format {
    fits: |extension, bytes| {
        extension != "glsl" || identifiers(&files::decode(bytes)).any(|word| word == "gl_Position")
    },
    ..Format::new("a GLSL vertex shader", &["vert", "vs", "vsh", "glsl"], READER)
};
pub static FRAGMENT: Format = Format::new("a GLSL fragment shader", FRAGMENT_EXTENSIONS, READER);
pub static WGSL: Format = Format::new("a WGSL shader", &["wgsl"], READER);
pub static SHADERTOY: Format = Format {
    fits: |_, bytes| files::decode(bytes).contains("\"renderpass\""),
    ..Format::new(
        "a Shadertoy export",
        &["json"],
        Reader::Material(&StandaloneSource { name: "shadertoy", selectors: &[Selector::Effect] }),
    )
};

const READER: Reader = Reader::Material(&StandaloneSource { name: "standalone", selectors: &[] });

struct StandaloneSource {
    name: &'static str,
    selectors: &'static [Selector],
}

/// The picture's pass and then the buffers'. WGSL has none.
fn drafts(files: MaterialFiles, report: &mut Report) -> Result<Vec<Draft>> {
    if files.inputs[0].is(&WGSL) {
        return Ok(Vec::new());
    }
    super::drafts(Sources { library: files.library, request: files.request }, files.inputs, report)
}

fn label(draft: &Draft) -> &'static str {
    if draft.name.is_empty() { "main" } else { draft.name }
}

/// The file's own passes, each with its number; or of several, the one that `-E` names.
fn chosen(files: MaterialFiles, drafts: Vec<Draft>) -> Result<Vec<(usize, Draft)>> {
    let wanted = files.request.options.entry.as_ref().filter(|_| drafts.len() > 1);
    let mut own: Vec<_> = drafts.into_iter().filter(|draft| !draft.is_helper).enumerate().collect();
    let Some(wanted) = wanted else { return Ok(own) };
    match own.iter().position(|(_, draft)| label(draft).eq_ignore_ascii_case(wanted)) {
        Some(index) => Ok(vec![own.remove(index)]),
        None => Err(Diagnostic::unknown("pass", wanted, own.iter().map(|(_, draft)| label(draft)))),
    }
}

/// The chosen passes, each compiled by itself. There is at least one.
fn passes(files: MaterialFiles, report: &mut Report) -> Result<Vec<StandaloneShader>> {
    if files.inputs[0].is(&WGSL) {
        return Ok(vec![super::wgsl::open_entry(files.inputs[0], None)?]);
    }
    let drafts = chosen(files, drafts(files, report)?)?;
    drafts.into_iter().map(|(_, draft)| draft.link(files.library, report)).collect()
}

fn translate(files: MaterialFiles, target: Target, pass: Option<usize>, report: &mut Report) -> Result<String> {
    let (input, mut shaders) = (files.inputs[0], passes(files, report)?);
    if let Some(number) = pass.filter(|_| shaders.len() > 1) {
        if number >= shaders.len() {
            let message = format!("there is no pass {number}; the last is {}", shaders.len() - 1);
            return Err(Diagnostic::error(message).in_file(&input.path));
        }
        shaders = vec![shaders.remove(number)];
    }
    let shader = &shaders[0];
    let stages: &[_] = match (shader.lone_vertex, shader.lone_fragment) {
        (true, _) => &[ShaderStage::Vertex],
        (_, true) => &[ShaderStage::Fragment, ShaderStage::Compute],
        _ => &[ShaderStage::Vertex, ShaderStage::Fragment, ShaderStage::Compute],
    };
    let text = match target {
        Target::Json => {
            let mut programs = shaders.iter().map(|shader| shader.describe(stages));
            let mut description = json!({"program": programs.next()});
            if shaders.len() > 1 {
                description["buffers"] = programs.collect();
            }
            Ok(format!("{description:#}\n"))
        }
        Target::Wgsl if input.is(&WGSL) => Ok(input.text()),
        Target::Glsl if input.is(&WGSL) => Err(Diagnostic::error("WGSL has no expanded GLSL")),
        _ => stages_text(&Vec::from_iter(shaders.into_iter().map(|shader| shader.program)), stages, target, false),
    };
    text.map_err(|error| error.in_file(&input.path))
}

impl MaterialSource for StandaloneSource {
    fn name(&self) -> &'static str {
        self.name
    }

    fn selectors(&self) -> &'static [Selector] {
        self.selectors
    }

    /// Each pass is drawn by itself.
    fn techniques(&self, files: MaterialFiles) -> Result<Vec<CompileOptions>> {
        let options = &files.request.options;
        if files.inputs[0].is(&WGSL)
            && options.entry.is_none()
            && let Ok(programs @ [_, _, ..]) = super::wgsl::programs(files.inputs[0]).as_deref()
        {
            let choose = |names: &Vec<String>| CompileOptions { entry: names.first().cloned(), ..options.clone() };
            return Ok(programs.iter().map(choose).collect());
        }
        let drafts = drafts(files, &mut Report::default()).unwrap_or_default();
        if drafts.len() < 2 {
            return Ok(vec![options.clone()]);
        }
        let choose = |(_, draft): (_, Draft)| CompileOptions { entry: Some(label(&draft).into()), ..options.clone() };
        Ok(chosen(files, drafts)?.into_iter().map(choose).collect())
    }

    fn stage(&self, input: &InputFile) -> Option<ShaderStage> {
        [(&VERTEX, ShaderStage::Vertex), (&FRAGMENT, ShaderStage::Fragment)]
            .into_iter()
            .find_map(|(format, stage)| input.is(format).then_some(stage))
            .filter(|_| !hosts::has_both_stages(input))
    }

    fn links_stages(&self) -> bool {
        true
    }

    fn combines(&self, inputs: &[&InputFile]) -> bool {
        matches!(inputs, [a, b] if a.pairs_with(b))
    }

    fn compile(&self, files: MaterialFiles, _: &[Surface], report: &mut Report) -> Result<Box<dyn MaterialOverride>> {
        if files.inputs[0].is(&WGSL) {
            let shader = super::wgsl::open_entry(files.inputs[0], files.request.options.entry.as_ref())?;
            return Ok(Box::new(shader.material()?));
        }
        let mut drafts = drafts(files, report)?;
        if drafts.len() > 1 && files.request.options.entry.is_some() {
            let (number, draft) = chosen(files, drafts)?.remove(0);
            let material = draft.link(files.library, report)?.material()?;
            return Ok(Box::new(ShaderMaterial { numbers: vec![number], ..material }));
        }
        let mut material = drafts.remove(0).link(files.library, report)?.among_buffers("")?;
        for draft in drafts {
            let (name, size, prefix) = (draft.name, draft.size, draft.prefix.clone());
            let pass = draft.link(files.library, report)?.among_buffers(&prefix)?;
            size.map(|size| material::add_buffer(&mut material, name, size, pass)).transpose()?;
        }
        Ok(Box::new(material))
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
        Ok(passes(files, report)?.into_iter().map(|pass| Ok(json!({"name": pass.program.name}))).collect())
    }

    fn describe(&self, files: MaterialFiles, _: bool, report: &mut Report) -> Result<Json> {
        let format = if files.inputs[0].is(&WGSL) { "wgsl" } else { "glsl" };
        let technique = describe::material_override("main", &*self.compile(files, &[], report)?)?;
        let mut description = json!({"kind": "material", "format": format, "techniques": [technique]});
        let drafts = drafts(files, &mut Report::default())?;
        if let Some(host) = drafts.first().and_then(|draft| draft.supplies.host) {
            description["host"] = host.into();
        }
        if drafts.len() > 1 {
            let pass = |draft: &Draft| {
                let reads = draft.supplies.buffers.iter().map(|(slot, buffer)| format!("{slot} = {buffer}"));
                json!({"name": label(draft), "reads": Vec::from_iter(reads)})
            };
            description["order"] = drafts[1..].iter().chain(&drafts[..1]).map(pass).collect();
        }
        Ok(description)
    }

    fn translate(
        &self,
        files: MaterialFiles,
        target: Target,
        pass: Option<usize>,
        report: &mut Report,
    ) -> Result<String> {
        merged_first(files, target, report, |files, report| translate(files, target, pass, report))
    }

    fn authority(&self, format: &Format) -> Authority {
        if *format == WGSL { Authority::None } else { Authority::Source }
    }
}
