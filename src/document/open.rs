//! Reads the files of a set-up and combines them by kind.

use std::path::Path;
use std::sync::Arc;

use image::RgbaImage;

use super::Document;
use super::models::Models;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::format::enviro::Enviro;
use crate::format::picture;
use crate::import::environment::{self, Sky};
use crate::import::wfx::Wfx;
use crate::import::{Cast, FileKind, Finish, Input, Setup, build_stage};
use crate::model::{Sampler, StageKind, Texture};
use crate::params::{Assignment, Value};

impl Document {
    /// Opens what `flags` name. Problems that leave a picture to draw go to `report`.
    pub fn open(files: &Files, flags: Setup, report: &mut Report) -> Result<Self> {
        Self::reopen(files, flags, &Models::default(), report)
    }

    /// Like [`Self::open`], but takes from `known` the models whose files have not changed.
    pub(super) fn reopen(files: &Files, flags: Setup, known: &Models, report: &mut Report) -> Result<Self> {
        flags.check().map_err(|(_, error)| error)?;
        let (mut scenes, mut given) = (Vec::new(), Vec::new());
        for path in &flags.files {
            let input = Input::read(files, path)?;
            if input.kind == FileKind::Scene { &mut scenes } else { &mut given }.push(input);
        }
        let scene = only(scenes.iter(), "scene file")?;
        let under = scene.map(|scene| Setup::parse(files, &scene.path, &scene.text())).transpose()?.unwrap_or_default();
        // A file on the command line replaces the scene file's of the same kind.
        let mut inputs = Vec::new();
        for path in &under.files {
            let input = Input::read(files, path)?;
            if input.kind == FileKind::Scene {
                return Err(Diagnostic::error("a scene file cannot name another scene file").in_file(path));
            }
            inputs.extend(Some(input).filter(|input| !given.iter().any(|other: &Input| role(other) == role(input))));
        }
        inputs.extend(given);
        let setup = Setup { files: inputs.iter().map(|input| input.path.clone()).collect(), ..flags.over(under) };
        report.strict |= setup.strict;
        Self::combine(files, setup, scene.map(|scene| scene.path.as_path()), &inputs, known, report)
    }

    fn combine(
        files: &Files,
        setup: Setup,
        scene_path: Option<&Path>,
        inputs: &[Input],
        known: &Models,
        report: &mut Report,
    ) -> Result<Self> {
        let of = |wanted: &'static str| inputs.iter().filter(move |input| role(input) == wanted);
        let enviros = of("environment")
            .map(|input| Enviro::read(&input.path, input.bytes.clone(), setup.format, report))
            .collect::<Result<Vec<_>>>()?;
        let enviro_path = only(of("environment"), "environment")?.map(|input| input.path.clone());
        let mut enviro = enviros.into_iter().next().map_or_else(|| environment::built_in(setup.format), Ok)?;

        let (mut cast, mut models) = (Cast::default(), Models::default());
        for input in of("model") {
            cast.model.get_or_insert_default().join(models.load(files, input, known, report)?);
        }
        let material: Vec<_> = of("material").collect();
        let kinds: Vec<_> = material.iter().map(|input| input.kind).collect();
        // A building takes its effects from several files.
        let only_wfx = kinds.iter().all(|&kind| kind == FileKind::Wfx);
        if !only_wfx
            && !matches!(kinds[..], [FileKind::Vertex, FileKind::Fragment] | [FileKind::Fragment, FileKind::Vertex])
        {
            only(of("material"), "material")?;
        }
        for (flag, given, file, usable) in [
            ("--effect", setup.effect.is_some(), ".wfx", kinds.contains(&FileKind::Wfx)),
            ("--technique", setup.technique.is_some(), ".effect", kinds.iter().any(|kind| kind.is_cocos())),
        ] {
            if given && !usable {
                return Err(Diagnostic::error(format!("{flag} has no {file} file to choose from")));
            }
        }
        let surfaces = cast.model.as_ref().map_or(&[][..], |model| &model.surfaces);
        let games = || surfaces.iter().filter_map(|surface| surface.game.as_ref());
        cast.finish = match (material.is_empty() && games().next().is_none(), only_wfx) {
            (true, _) => None,
            (false, true) => Some(Finish::Wfx(Wfx::open(files, &material, &setup, surfaces, report)?.into())),
            (false, false) => Some(Finish::load(files, &material, &setup, report)?),
        };
        let texture =
            only(of("texture"), "texture")?.map(|input| picture::decode(&input.path, &input.bytes)).transpose()?;
        cast.track = setup
            .track
            .as_ref()
            .map(|track| models.load(files, &Input::read(files, &track.model)?, known, report))
            .transpose()?;

        let has_subject = cast.model.is_some() || cast.finish.is_some() || setup.shape.is_some();
        let kind = setup.stage.unwrap_or(
            match (enviro_path.is_some() || cast.track.is_some(), has_subject, texture.is_some()) {
                (false, true, _)
                    if cast.model.is_none()
                        && setup.shape.is_none()
                        && cast.finish.as_ref().is_some_and(Finish::is_flat) =>
                {
                    StageKind::Quad
                }
                (false, true, _) => StageKind::Studio,
                (false, false, true) => StageKind::Quad,
                _ => StageKind::Drive,
            },
        );
        let sampler = if kind == StageKind::Quad { Sampler::CLAMPED } else { Sampler::REPEAT };
        cast.texture = texture.map(|image| Texture::image(image, sampler));
        let mut for_sky = Vec::new();
        for binding in &setup.textures {
            let located = |error: Diagnostic| error.at(binding.place.clone());
            let path = Path::new(&binding.text);
            let image = Arc::new(picture::decode(path, &files.read(path)?)?);
            match destination(
                binding,
                &cast,
                &enviro,
                enviro_path.is_none() && (has_subject || kind != StageKind::Drive),
            )
            .map_err(located)?
            {
                Destination::Base => cast.texture = Some(Texture::image(image, sampler)),
                Destination::Material(name) => _ = cast.bound.insert(name, Texture::image(image, sampler)),
                Destination::Sky(slot) => for_sky.push((slot, binding.clone(), image)),
            }
        }
        if cast.texture.is_none() && cast.bound.is_empty() {
            games().filter_map(|game| game.missing_skin.clone()).try_for_each(|problem| report.missing(problem))?;
        }
        let stage =
            build_stage(kind, &setup, &cast).map_err(|error| error.at(scene_path.map(crate::diag::Place::file)))?;

        let (mut params, mut values) = (enviro.params(), environment::values_of(&enviro, report));
        if kind != StageKind::Drive && enviro_path.is_none() {
            // A model alone is shown as it is, at any scale, unless its user asks for these.
            for group in ["fog", "bloom"]
                .into_iter()
                .filter(|group| !setup.set.iter().any(|set| set.name.to_lowercase().starts_with(group)))
            {
                values.entry(format!("{group}.enabled")).and_modify(|value| *value = Value::Bool(false));
            }
        }
        let (material_params, material_values) = stage.params();
        params.extend(material_params);
        values.extend(material_values);
        // The scene file's assignments come first, and only they have a place.
        let (from_scene, from_flags) =
            setup.set.split_at(setup.set.partition_point(|assignment| assignment.place.is_some()));
        from_scene.iter().try_for_each(|assignment| assignment.apply(&params, &mut values))?;
        let stored = values.clone();
        from_flags.iter().try_for_each(|assignment| assignment.apply(&params, &mut values))?;
        let in_scene = for_sky.partition_point(|(_, binding, _)| binding.place.is_some());
        let stored_sky = dress_sky(&mut enviro, &values, &for_sky[..in_scene], report)?;
        let sky = if in_scene == for_sky.len() {
            stored_sky.clone()
        } else {
            dress_sky(&mut enviro, &values, &for_sky, report)?
        };
        let sky_bindings = for_sky.into_iter().map(|(slot, binding, _)| (slot, binding)).collect();
        let document = Self {
            setup,
            scene_path: scene_path.map(Into::into),
            enviro_path,
            enviro,
            params,
            values,
            stored,
            sky_bindings,
            sky,
            stored_sky,
            models,
            stage: stage.into(),
            programs: cast.finish.as_ref().map_or(&[][..], Finish::programs).into(),
        };
        if document.scene().environment.lighting.sun.direction.y < 0.0 {
            report.warn(
                Diagnostic::error("light.direction points upwards, so the sun is below the horizon")
                    .help("it is the way that light travels: negate it"),
            );
        }
        Ok(document)
    }
}

/// Replaced textures go through their slot's own format, so that the picture shows what the game would get.
fn dress_sky(
    enviro: &mut Enviro,
    values: &crate::params::Values,
    images: &[(usize, Assignment, Arc<RgbaImage>)],
    report: &mut Report,
) -> Result<Sky> {
    let (filled, empty): (Vec<_>, Vec<_>) = images.iter().partition(|(slot, ..)| enviro.texture(*slot).is_some());
    filled.iter().try_for_each(|(slot, _, image)| enviro.set_texture(*slot, image, report))?;
    let mut sky = Sky::new(enviro, values);
    empty.into_iter().for_each(|(slot, _, image)| sky.replace(*slot, image));
    Ok(sky)
}

enum Destination {
    /// The texture of the model or shape.
    Base,
    Material(String),
    Sky(usize),
}

/// What a `--texture` slot means. A number is the material's if `numbers_material`, else the environment's.
fn destination(binding: &Assignment, cast: &Cast, enviro: &Enviro, numbers_material: bool) -> Result<Destination> {
    let mut names = cast.finish.as_ref().map(Finish::texture_names).unwrap_or_default();
    names.push("base".into());
    let number = binding.name.parse::<usize>().ok().filter(|_| numbers_material);
    match names
        .iter()
        .enumerate()
        .find(|&(index, name)| number == Some(index) || name.eq_ignore_ascii_case(&binding.name))
    {
        Some((_, name)) if name == "base" => Ok(Destination::Base),
        Some((_, name)) => Ok(Destination::Material(name.clone())),
        None => {
            enviro.slot_named(&binding.name).ok().filter(|_| number.is_none()).map(Destination::Sky).ok_or_else(|| {
                Diagnostic::unknown(
                    "texture slot",
                    &binding.name,
                    names.iter().map(String::as_str).chain(crate::format::enviro::ROLES),
                )
            })
        }
    }
}

/// The part that a file plays in a scene.
pub(super) fn role(input: &Input) -> &'static str {
    match input.kind {
        FileKind::Environment => "environment",
        FileKind::Gltf | FileKind::Obj | FileKind::Wmo | FileKind::M2 => "model",
        FileKind::Wfx
        | FileKind::Cocos
        | FileKind::CocosMaterial
        | FileKind::Vertex
        | FileKind::Fragment
        | FileKind::Wgsl => "material",
        FileKind::Texture => "texture",
        FileKind::Scene => "scene",
    }
}

fn only<'a>(mut inputs: impl Iterator<Item = &'a Input>, what: &str) -> Result<Option<&'a Input>> {
    match (inputs.next(), inputs.next()) {
        (Some(first), Some(second)) => Err(Diagnostic::error(format!(
            "a scene has one {what}, but both {} and {} are given",
            first.path.display(),
            second.path.display()
        ))),
        (first, _) => Ok(first),
    }
}
