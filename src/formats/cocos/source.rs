//! Cocos effects and materials as a language of materials, and the formats of a project's files.

use naga::ShaderStage;
use serde_json::{Value as Json, json};

use super::edit::EditableCocos;
use super::runtime::materials::EngineMaterials;
use super::{Cocos, scene};
use crate::asset::{
    Checked, Format, MaterialFiles, MaterialOverride, MaterialSource, Reader, Search, Selector, Staging, Surface,
    Switch, Target, describe, merged_first, stages_text,
};
use crate::diag::{Report, Result};
use crate::files::{self, Files};
use crate::options::CompileOptions;

pub static FORMATS: &[&Format] = &[&EFFECT, &MATERIAL, &CHUNK, &SCENE, &PREFAB];

const READER: Reader = Reader::Material(&CocosSource);

static EFFECT: Format = Format {
    starter: Some(("effect", include_str!("../../../shaders/starter.effect"))),
    ..Format::new("a Cocos effect", &["effect"], READER)
};
/// An OBJ model's materials have the same extension.
pub static MATERIAL: Format = Format {
    fits: |_, bytes| files::decode(bytes).trim_start().starts_with(['{', '[']),
    editable: Some(&EditableCocos(None)),
    ..Format::new("a Cocos material", &["mtl"], READER)
};
static CHUNK: Format = Format {
    starter: Some(("chunk", include_str!("../../../shaders/starter.chunk"))),
    ..Format::new(
        "a Cocos chunk",
        &["chunk"],
        Reader::Part("a chunk is only a part of an effect", "open an .effect that includes it"),
    )
};

static SCENE: Format = Format { is_whole_scene: true, ..tree("a Cocos scene", &["scene"]) };
static PREFAB: Format = tree("a Cocos prefab", &["prefab"]);

const fn tree(name: &'static str, extensions: &'static [&'static str]) -> Format {
    let reader = Reader::Model { load: scene::load, language: Some(&CocosSource) };
    Format {
        search: Search::ByExtension,
        editable: Some(&EditableCocos(None)),
        ..Format::new(name, extensions, reader)
    }
}

/// The format of JSON whose first object is one of the engine's assets. `text` may be only its start.
pub fn format_of(text: &str) -> Option<&'static Format> {
    match text.starts_with(['[', '{']).then(|| text.split_once("\"__type__\""))??.1.split('"').nth(1)? {
        "cc.Material" => Some(&MATERIAL),
        "cc.SceneAsset" => Some(&SCENE),
        "cc.Prefab" => Some(&PREFAB),
        _ => None,
    }
}

struct CocosSource;

fn open(files: MaterialFiles<'_>) -> Result<Cocos<'_>> {
    Cocos::open(files.library, files.inputs[0], files.request)
}

/// Whether `--technique` or a material chooses one.
fn is_chosen(files: MaterialFiles) -> bool {
    files.request.options.technique.is_some() || files.inputs[0].is(&MATERIAL)
}

fn translate(files: MaterialFiles, target: Target, pass: Option<usize>, report: &mut Report) -> Result<String> {
    let cocos = open(files)?;
    let programs = cocos.translate(pass, report)?;
    if target == Target::Json {
        return Ok(format!("{:#}\n", cocos.reflection(report)?));
    }
    let stages = [ShaderStage::Vertex, ShaderStage::Fragment, ShaderStage::Compute];
    stages_text(&programs, &stages, target, programs.len() > 1 || pass.is_some())
        .map_err(|error| error.in_file(&files.inputs[0].path))
}

impl MaterialSource for CocosSource {
    fn name(&self) -> &'static str {
        "cocos"
    }

    fn check_options(&self, files: &Files, options: &CompileOptions) -> Result<()> {
        options.engine.as_deref().map(|folder| super::project::engine_in(files, folder)).transpose().map(drop)
    }

    fn selectors(&self) -> &'static [Selector] {
        &[Selector::Technique]
    }

    fn techniques(&self, files: MaterialFiles) -> Result<Vec<CompileOptions>> {
        let (cocos, options) = (open(files)?, &files.request.options);
        if is_chosen(files) {
            return Ok(vec![options.clone()]);
        }
        let mut all = Vec::new();
        for (index, technique) in
            cocos.techniques().filter(|(_, it)| it.passes.iter().any(|pass| pass.compute.is_empty()))
        {
            let alike = cocos.techniques().filter(|(_, other)| other.name.eq_ignore_ascii_case(&technique.name));
            let name =
                if technique.name.is_empty() || alike.count() > 1 { index.to_string() } else { technique.name.clone() };
            all.push(CompileOptions { technique: Some(name), ..options.clone() });
        }
        Ok(all)
    }

    fn phases(&self, files: MaterialFiles) -> Result<Vec<CompileOptions>> {
        let (cocos, options) = (open(files)?, &files.request.options);
        let technique = options.technique.clone().unwrap_or_else(|| cocos.technique.to_string());
        let phases = cocos.phases().into_iter().filter(|_| !technique.contains('/'));
        Ok(phases
            .map(|phase| CompileOptions { technique: Some(format!("{technique}/{phase}")), ..options.clone() })
            .collect())
    }

    fn find_technique(&self, files: MaterialFiles) -> Option<Result<()>> {
        Some(open(files).map(drop))
    }

    fn switches(&self, files: MaterialFiles) -> Result<Vec<Switch>> {
        open(files)?.free_switches()
    }

    fn compile(&self, files: MaterialFiles, _: &[Surface], report: &mut Report) -> Result<Box<dyn MaterialOverride>> {
        Ok(Box::new(open(files)?.material(files.request, report)?))
    }

    fn compile_for(
        &self,
        files: MaterialFiles,
        staging: Staging,
        report: &mut Report,
    ) -> Result<Box<dyn MaterialOverride>> {
        Ok(Box::new(EngineMaterials::new(files, staging, report)?))
    }

    fn check(&self, files: MaterialFiles, permutations: bool, report: &mut Report) -> Result<Checked> {
        let cocos = open(files)?;
        let programs = match files.inputs[0].is(&MATERIAL) {
            true => cocos.material(files.request, report)?.programs.into_iter().map(Ok).collect(),
            false => cocos.check(permutations, report),
        };
        Ok(programs.into_iter().map(|program| Ok(json!({"name": program?.name}))).collect())
    }

    fn describe(&self, files: MaterialFiles, _: bool, report: &mut Report) -> Result<Json> {
        let (cocos, mut techniques) = (open(files)?, Vec::new());
        for (index, technique) in cocos.techniques().filter(|(index, _)| !is_chosen(files) || *index == cocos.technique)
        {
            techniques.push(if technique.passes.iter().all(|pass| pass.vert.is_empty()) {
                json!({"name": technique.name, "compute": technique.passes.iter().map(|pass| pass.name()).collect::<Vec<_>>()})
            } else {
                let request = &files.request.with_technique(Some(index.to_string()));
                describe::material_override(&technique.name, &*self.compile(MaterialFiles { request, ..files }, &[], report)?)?
            });
        }
        Ok(json!({"kind": "material", "format": "cocos", "techniques": techniques}))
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

    fn has_states(&self, _: &CompileOptions) -> bool {
        true
    }
}
