//! Reads the files of a set-up and combines them by kind.

use std::collections::HashMap;
use std::path::Path;
use std::slice;
use std::sync::Arc;

use image::RgbaImage;

use super::Document;
use super::models::Models;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::format::enviro::Enviro;
use crate::format::paradise::Holds;
use crate::format::picture;
use crate::import::StageKind;
use crate::import::environment::{self, Sky};
use crate::import::paradise::Resources;
use crate::import::wfx::Wfx;
use crate::import::{Allowance, Cast, FileKind, Finish, Input, Model, Setup, Surface, build_stage, check_parts};
use crate::model::{Sampler, Texture};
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
        mut setup: Setup,
        scene_path: Option<&Path>,
        inputs: &[Input],
        known: &Models,
        report: &mut Report,
    ) -> Result<Self> {
        let of = |wanted: &'static str| {
            inputs.iter().filter(move |input| role(input) == wanted && !input.kind.is_paradise())
        };
        let of_paradise = || inputs.iter().filter(|input| input.kind.is_paradise());
        let resources = Resources::open(of_paradise(), report)?;
        only(inputs.iter().filter(|input| role(input) == "environment"), "environment")?;
        let enviros = of("environment")
            .map(|input| Enviro::read(&input.path, input.bytes.clone(), setup.format, report))
            .collect::<Result<Vec<_>>>()?;
        let enviro_path = of("environment").next().map(|input| input.path.clone());
        let mut enviro = enviros.into_iter().next().map_or_else(|| environment::built_in(setup.format), Ok)?;

        let (mut cast, mut models) = (Cast::default(), Models::default());
        for input in of("model") {
            let all = cast.model.get_or_insert_default();
            all.join(models.load(files, input, &setup.include, known, report)?);
            check_parts(all.parts.len()).map_err(|error| error.in_file(&input.path))?;
        }
        let material: Vec<_> = of("material").collect();
        let kinds: Vec<_> = material.iter().map(|input| input.kind).collect();
        // A building takes its effects from several files.
        let only_wfx = kinds.iter().all(|&kind| kind == FileKind::Wfx);
        let are_d3d9 = !kinds.is_empty() && kinds.iter().all(|kind| kind.is_d3d9());
        let is_pair = are_d3d9 && kinds.len() == 2
            || matches!(kinds[..], [FileKind::Vertex, FileKind::Fragment] | [FileKind::Fragment, FileKind::Vertex]);
        if !only_wfx && !is_pair {
            only(of("material"), "material")?;
        }
        let has_techniques = are_d3d9 || kinds.iter().any(|kind| kind.is_cocos());
        // A name that no Paradise file knows is left to the effect.
        let mut for_effect = match setup.technique.as_deref().map(|name| resources.find_shading(name)) {
            Some(Ok(_)) => Setup { technique: None, ..setup.clone() },
            Some(Err(error)) if !has_techniques && !resources.archives.is_empty() => return Err(error),
            _ => setup.clone(),
        };
        if are_d3d9 {
            for_effect.game_constants = resources.stored_constants();
        }
        for (flag, given, file, usable) in [
            (
                "--keyframe",
                setup.keyframe.is_some(),
                "Paradise environment",
                enviro_path.is_none() && !resources.keyframes.is_empty(),
            ),
            ("--effect", setup.effect.is_some(), ".wfx", kinds.contains(&FileKind::Wfx)),
            ("--technique", for_effect.technique.is_some(), ".effect or .fx", has_techniques),
            ("-E", setup.entry.is_some(), "HLSL or bytecode", are_d3d9),
        ] {
            if given && !usable {
                return Err(Diagnostic::error(format!("{flag} has no {file} file to choose from")));
            }
        }
        let surfaces = cast.model.as_ref().map_or(&[][..], |model| &model.surfaces);
        let games: Vec<_> = surfaces.iter().filter_map(|surface| surface.game.clone()).collect();
        cast.finish = match (material.is_empty() && games.is_empty(), only_wfx) {
            (true, _) => None,
            (false, true) => Some(Finish::Wfx(Wfx::open(files, &material, &setup, surfaces, report)?.into())),
            (false, false) => Some(Finish::load(files, &material, &for_effect, report)?),
        };
        let decoded = models.decoded(files, of_paradise(), known);
        let paradise = resources.add_to(&mut cast, &setup, enviro_path.is_none(), decoded, report)?;
        let has_environment = enviro_path.is_some() || paradise.keyframe.is_some();
        // Only a picture is turned by its EXIF tag, and not a model's texture.
        let decode = if cast.model.is_some() { picture::decode_as_stored } else { picture::decode };
        let image = only(of("texture"), "texture")?;
        let texture = image.map(|input| decode(&input.path, &input.bytes)).transpose()?;
        cast.track = setup
            .track
            .as_ref()
            .map(|track| models.load(files, &Input::read(files, &track.model)?, &setup.include, known, report))
            .transpose()?
            .map(Model::in_file_coordinates);

        let has_subject = cast.model.is_some() || cast.finish.is_some() || setup.shape.is_some();
        let kind =
            setup.stage.unwrap_or(match (has_environment || cast.track.is_some(), has_subject, texture.is_some()) {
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
            });
        let sampler = if kind == StageKind::Quad { Sampler::CLAMPED } else { Sampler::REPEAT };
        cast.texture = texture.map(|image| Texture::image(image, sampler));
        let (mut for_sky, allowance) = (Vec::new(), Allowance::for_images());
        for binding in &setup.textures {
            let located = |error: Diagnostic| error.at(binding.place.clone());
            let path = Path::new(&binding.text);
            let image = Arc::new(allowance.decode(path, &files.read(path)?)?);
            match destination(
                binding,
                &cast,
                Some(&enviro).filter(|_| paradise.keyframe.is_none()),
                enviro_path.is_none() && (has_subject || kind != StageKind::Drive),
            )
            .map_err(located)?
            {
                Destination::Base => cast.texture = Some(Texture::image(image, sampler)),
                Destination::Material(names) => {
                    cast.bound.extend(names.into_iter().map(|name| (name, Texture::image(Arc::clone(&image), sampler))))
                }
                Destination::Sky(slot) => for_sky.push((slot, binding.clone(), image)),
            }
        }
        // A Paradise material has a texture of its own, which gives way to the user's.
        for (name, _) in
            cast.texture_slots().into_iter().filter(|(_, number)| *number == Some(0) && !paradise.params.is_empty())
        {
            cast.texture.clone().into_iter().for_each(|texture| _ = cast.bound.entry(name.clone()).or_insert(texture));
        }
        if cast.texture.is_some()
            && cast.model.as_ref().is_some_and(|model| !model.surfaces.iter().any(Surface::takes_image))
        {
            let problem = Diagnostic::error("the model has no replaceable texture, so the image is not used");
            let place = image.map(|input| crate::diag::Place::file(&input.path));
            report.warn(problem.at(place).help("--texture 0=FILE puts an image on every surface"));
        }
        if cast.texture.is_none() && cast.bound.is_empty() {
            games
                .iter()
                .filter_map(|game| game.missing_skin.clone())
                .try_for_each(|problem| report.missing(problem))?;
        }
        let stage =
            build_stage(kind, &setup, &cast).map_err(|error| error.at(scene_path.map(crate::diag::Place::file)))?;

        let (mut params, mut values) = match &paradise.keyframe {
            Some(keyframe) => (keyframe.params.clone(), keyframe.values.clone()),
            None => (enviro.params(), environment::values_of(&enviro, report)),
        };
        if kind != StageKind::Drive && !has_environment {
            // A model alone is shown as it is, at any scale, unless its user asks for these.
            let named = setup.set.iter().map(|set| &set.name).chain(setup.sweep.iter().map(|sweep| &sweep.name));
            let is_named = |group: &str| named.clone().any(|name| name.to_lowercase().starts_with(group));
            for group in ["fog", "bloom"].into_iter().filter(|group| !is_named(group)) {
                values.entry(format!("{group}.enabled")).and_modify(|value| *value = Value::Bool(false));
            }
        }
        let (material_params, material_values) = stage.params();
        params.extend(material_params);
        values.extend(material_values);
        // The scene file's assignments come first, and only they have a place.
        let mut stored = values.clone();
        // An exact name needs no search, which matters where thousands of values are set.
        let named: HashMap<_, _> = params.iter().rev().map(|param| (&param.name, slice::from_ref(param))).collect();
        let candidates = |set: &Assignment| named.get(&set.name).copied().unwrap_or(&params);
        for given in std::mem::take(&mut setup.set) {
            for assignment in paradise.expand(&given, candidates(&given), &values) {
                assignment.apply(candidates(&assignment), &mut values)?;
                given.place.iter().try_for_each(|_| assignment.apply(candidates(&assignment), &mut stored))?;
                setup.set.push(assignment);
            }
        }
        let in_scene = for_sky.partition_point(|(_, binding, _)| binding.place.is_some());
        let stored_sky = dress_sky(&mut enviro, &values, &for_sky[..in_scene], report)?;
        let sky = if in_scene == for_sky.len() {
            stored_sky.clone()
        } else {
            dress_sky(&mut enviro, &values, &for_sky, report)?
        };
        let sky_bindings = for_sky.into_iter().map(|(slot, binding, _)| (slot, binding)).collect();
        let origin = cast.model.as_ref().filter(|_| kind == StageKind::Studio).map(|model| model.origin.as_vec3());
        let document = Self {
            origin: origin.unwrap_or_default(),
            setup,
            scene_path: scene_path.map(Into::into),
            enviro_path,
            enviro,
            params,
            values,
            stored,
            sky_bindings,
            paradise,
            sky,
            stored_sky,
            models,
            stage: kind,
            graph: stage.into(),
            programs: cast.finish.as_ref().map_or(&[][..], Finish::programs).into(),
        };
        if document.scene().environment.lighting.sun_direction.y < 0.0 {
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
    /// Materials may each have their own name for one register.
    Material(Vec<String>),
    Sky(usize),
}

/// What a `--texture` slot means. A number is the material's if `numbers_material`, else the environment's.
fn destination(
    binding: &Assignment,
    cast: &Cast,
    enviro: Option<&Enviro>,
    numbers_material: bool,
) -> Result<Destination> {
    let (slots, number) = (cast.texture_slots(), binding.name.parse::<usize>().ok().filter(|_| numbers_material));
    let is_meant = |(name, own): &&(String, _)| {
        number.is_some() && number == *own
            || name.eq_ignore_ascii_case(&binding.name)
            || cast.is_alias(&binding.name, name)
    };
    let meant: Vec<_> = slots.iter().filter(is_meant).map(|(name, _)| name.clone()).collect();
    match meant.first().map(String::as_str) {
        Some("base") => Ok(Destination::Base),
        Some(_) => Ok(Destination::Material(meant)),
        None => {
            let slot = enviro.and_then(|enviro| enviro.slot_named(&binding.name).ok()).filter(|_| number.is_none());
            slot.map(Destination::Sky).ok_or_else(|| {
                let roles = crate::format::enviro::ROLES.into_iter().filter(|_| enviro.is_some());
                Diagnostic::unknown(
                    "texture slot",
                    &binding.name,
                    slots.iter().map(|(name, _)| name.as_str()).chain(roles),
                )
            })
        }
    }
}

/// The part that a file plays in a scene.
pub fn role(input: &Input) -> &'static str {
    match input.kind {
        FileKind::Environment | FileKind::Paradise(Holds::Keyframes) => "environment",
        FileKind::Gltf | FileKind::Obj | FileKind::Wmo | FileKind::M2 | FileKind::Paradise(Holds::Models) => "model",
        FileKind::Paradise(Holds::Shading) => "technique",
        FileKind::Paradise(Holds::Other) => "bundle",
        FileKind::Wfx
        | FileKind::Cocos
        | FileKind::CocosMaterial
        | FileKind::Vertex
        | FileKind::Fragment
        | FileKind::Wgsl
        | FileKind::Hlsl
        | FileKind::Bytecode => "material",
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
