//! Combines the files of a set-up by their roles.

use std::collections::{BTreeMap, HashMap};
use std::slice;
use std::sync::Arc;

use super::inputs::{Inputs, only};
use super::models::Models;
use super::textures::{self, EnvironmentTexture, TextureBinder};
use super::track::{self, GameTrack};
use super::{Document, material, surfaces};
use crate::asset::constants::Constants;
use crate::asset::{
    BundleContents, EnvironmentSource, Home, Look, Model, NOON, REST_POSE, Role, SceneContents, Selector, Staging,
    check_parts,
};
use crate::codecs::picture;
use crate::diag::{Diagnostic, Place, Report, Result};
use crate::files::Files;
use crate::formats;
use crate::options::{ModelRequest, OptionChanges, SceneOptions, Setup, StageKind, TableRequest};
use crate::params::{Assignment, Param, Value, Values, names};
use crate::scene::{Image, Sampler};
use crate::stages::build_shown;

/// State that a reload carries over from the previous document.
#[derive(Clone, Default)]
pub(super) struct Earlier {
    /// Those whose files have not changed are not read again.
    pub models: Models,
    /// The editor's values. For switches, they stand in place of `--set`.
    pub edited: Option<BTreeMap<String, String>>,
    pub changes: OptionChanges,
    /// Whether values, textures and hidden names that mean nothing are dropped, as they are once their file is closed.
    pub skips_unknown: bool,
}

impl Earlier {
    /// Puts the editor's values in place of those of `--set`.
    fn lay_over(&self, values: &mut Vec<Assignment>) {
        if let Some(edited) = &self.edited {
            values.retain(|set| set.place.is_some());
            values.extend(edited.iter().map(|(name, text)| Assignment::new(name, text)));
        }
    }
}

impl Document {
    /// Opens what `flags` name. Problems that leave a picture to draw go to `report`.
    pub fn open(files: &Files, flags: Setup, report: &mut Report) -> Result<Self> {
        Self::reopen(files, flags, &Earlier::default(), report)?.with_before(files, report)
    }

    pub(super) fn reopen(files: &Files, flags: Setup, earlier: &Earlier, report: &mut Report) -> Result<Self> {
        let inputs = Inputs::read(files, flags, &earlier.changes)?;
        let options = &inputs.setup.scene;
        report.strict |= options.strict;
        let environment_path = inputs.of(Role::Environment).next().map(|input| input.path.clone());
        let mut models = Models::default();
        let track = GameTrack::open(files, &inputs, &earlier.models, &mut models, report)?;
        let own_environment = match inputs.of(Role::Environment).next() {
            Some(input) if let Some(tables) = input.format.table_format() => {
                let mut request = TableRequest { is_drawn: true, ..inputs.setup.table_request(files) };
                earlier.lay_over(&mut request.values);
                tables.open(files, input, &request, report)?
            }
            Some(input) => track::open_environment(input, options.format, report)?,
            None => formats::built_in_environment(options.format.or(track.as_ref().map(|it| it.source.platform())))?,
        };
        let is_given = environment_path.is_some() || track.is_some();
        let (mut contents, bundles) =
            open_contents(files, &inputs, earlier, (&*own_environment, is_given), &mut models, report)?;
        contents.game_track = track.as_ref().map(|track| Arc::clone(&track.source));
        let has_environment = is_given || bundles.environment.is_some();
        let brought = contents.material.as_ref().and_then(|material| material.environment());
        let environment = brought.clone().or(bundles.environment.clone()).unwrap_or(own_environment);

        contents.has_panorama = environment.is_panorama();

        let image = only(inputs.of(Role::Texture), "texture")?;
        let has_subject = contents.model.is_some() || contents.material.is_some() || options.shape.is_some();
        // A game with no vehicles shows its models by themselves.
        let wants_drive = has_environment && !(environment.has_day() && has_subject);
        let stage = options.stage.unwrap_or_else(|| usual_stage(options, &contents, wants_drive, image.is_some()));
        let has_own_shading = contents.material.is_none()
            && contents.model.iter().flat_map(|model| &model.surfaces).any(|surface| surface.native.is_none());
        let environment = match has_own_shading && stage == StageKind::Studio && !has_environment {
            true if options.format.is_none() => formats::studio_environment()?,
            _ => environment,
        };
        let sampler = if stage == StageKind::Quad { Sampler::CLAMPED } else { Sampler::REPEAT };
        if let Some(input) = image {
            // Only a picture is turned by its EXIF tag, and not a model's texture.
            contents.set_texture(
                &Image::exact(picture::decode_any(&input.path, &input.bytes, contents.model.is_none())?),
                sampler,
            );
        }
        let numbers_material = (environment_path.is_none() || contents.has_panorama || environment.has_day())
            && (has_subject || stage != StageKind::Drive);
        let (for_surfaces, mut bindings): (Vec<_>, Vec<_>) =
            options.textures.iter().cloned().partition(|binding| surfaces::is_for_surface(&binding.name));
        let mut binder =
            TextureBinder { contents: &mut contents, environment: &*environment, sampler, numbers_material };
        bindings.retain(|binding| !earlier.skips_unknown || binder.knows(&binding.name));
        let environment_textures = binder.bind(files, &bindings)?;
        if !bundles.constants.0.is_empty() {
            textures::replace_first_slot(&mut contents);
        }
        textures::check_image(&contents, image, report)?;

        let (mut graph, mut outline) = build_shown(stage, options, &mut contents, earlier.skips_unknown)
            .map_err(|error| error.at(inputs.scene_path().map(Place::file)))?;
        contents.texture = None;
        bindings.extend(surfaces::bind(
            files,
            for_surfaces,
            &contents,
            (&mut graph, &mut outline),
            earlier.skips_unknown,
        )?);
        contents.material.iter().try_for_each(|material| material.add_to(&mut graph))?;
        environment.add_to(&mut graph)?;
        let (mut params, mut values) = (environment.params(), environment.values(report));
        let mut homes = bundles.homes.clone();
        if let (Some(path), Some(file)) = (&environment_path, environment.file()) {
            let home = Home { file: path.clone(), format: file.format, address: None };
            homes.extend(
                params
                    .iter()
                    .filter(|param| environment.stores(&param.name))
                    .map(|param| (param.name.clone(), home.clone())),
            );
        }
        let has_no_file = environment_path.is_none() && environment.file().is_some();
        let built_in = params.iter().filter(|_| has_no_file).map(|param| param.name.clone()).collect();
        let baked_from = track.as_ref().and_then(|track| track.environment.as_ref()).or(environment_path.as_ref());
        let baked_light = (stage == StageKind::Drive && environment.is_baked()).then(|| {
            let source = contents.game_track.as_deref();
            let found = match baked_from {
                Some(path) if baked_from == environment_path.as_ref() => {
                    track::kept_light(files, path, source, options.format)
                }
                Some(path) => track::baked_light(files, path, source, options.format).map(Some),
                None => Ok(None),
            };
            found
                .map_err(|error| report.warn(error))
                .ok()
                .flatten()
                .unwrap_or_else(|| track::stored_light(&*environment))
        });
        if environment.is_baked() {
            params.push(track::relight_param());
            // The demo stands for no game's file, so every edit shows.
            values.insert(track::RELIGHT.into(), Value::Bool(!has_environment));
        }
        let (material_params, material_values) = graph.params();
        let settings = if brought.is_some() { &params[..] } else { &[] };
        homes.extend(super::homes::of(&inputs, contents.model.as_ref(), settings, &material_params));
        params.extend(material_params);
        values.extend(material_values);
        let Inputs { mut setup, stored_setup, scene_path, .. } = inputs;
        let given =
            setup.scene.set.iter().map(|set| &set.name).chain(setup.capture.sweep.iter().map(|sweep| &sweep.name));
        let (surface_params, surface_values) =
            surfaces::params(&outline, given.chain(earlier.edited.iter().flat_map(BTreeMap::keys)));
        params.extend(surface_params);
        values.extend(surface_values);
        let from_files = values.clone();
        if earlier.skips_unknown {
            setup.scene.textures.retain(|binding| bindings.contains(binding));
            let is_known = |set: &Assignment| {
                bundles.constants.expand(set, &params, &values).iter().all(|it| Param::find(&params, &it.name).is_ok())
            };
            setup.scene.set.retain(is_known);
        }
        if stage != StageKind::Drive && !has_environment && brought.is_none() {
            turn_off_atmosphere(&setup, &mut values);
        }
        let unused: Vec<_> = params.iter().filter(|param| param.is_unused).collect();
        setup.scene.set = Look::expand(&setup.scene.set, |look| environment.look(look))?;
        let hour = setup.scene.hour.unwrap_or(NOON);
        let stored = apply_assignments(&mut setup.scene.set, &params, &bundles.constants, hour, &mut values)?;
        for warning in
            setup.scene.set.iter().filter_map(|set| unused.iter().find(|it| names(&set.name, &it.name))?.warning())
        {
            report.warn(warning);
        }

        // The scene file's assignments come first, and only they have a source position.
        let in_scene = environment_textures.partition_point(|texture| texture.binding.place.is_some());
        let mut textured = |textures: &[EnvironmentTexture]| {
            let images: Vec<_> = textures.iter().map(|texture| (texture.slot, Arc::clone(&texture.image))).collect();
            environment
                .with_textures(&images, &values, report)
                .map(|copy| copy.unwrap_or_else(|| Arc::clone(&environment)))
        };
        let stored_environment = textured(&environment_textures[..in_scene])?;
        let environment = if in_scene == environment_textures.len() {
            Arc::clone(&stored_environment)
        } else {
            textured(&environment_textures)?
        };
        if environment.evaluate(&values).lighting.sun_direction.y < 0.0 {
            let problem = Diagnostic::error("light.direction points upwards, so the sun is below the horizon");
            report.warn(problem.help("it is the way that light travels: negate it"));
        }
        let origin = match &contents.model {
            Some(model) if stage == StageKind::Studio => Some(model.origin.as_vec3()),
            _ => None,
        };
        let material_slots =
            contents.texture_slots().into_iter().map(|(name, _)| name).filter(|name| name != "base").collect();
        Ok(Self {
            origin: origin.unwrap_or_default(),
            programs: contents.material.as_ref().map_or(&[][..], |material| material.programs()).into(),
            playback: contents.model.map(|model| model.playback).unwrap_or_default(),
            graph: graph.into(),
            copies: Default::default(),
            outline: outline.into(),
            material_slots,
            before: None,
            mounts: files.mounts().clone(),
            setup,
            stored_setup,
            scene_path,
            environment_path,
            environment,
            stored_environment,
            environment_textures,
            params,
            values,
            stored,
            from_files,
            homes,
            built_in,
            bundles,
            track,
            baked_light,
            models,
            stage,
        })
    }
}

/// The models, the material and the track, with all that bundles add. `environment` is the built-in one, unless it
/// `is_given`. `models` caches what was read.
fn open_contents(
    files: &Files,
    inputs: &Inputs,
    earlier: &Earlier,
    (environment, is_given): (&dyn EnvironmentSource, bool),
    models: &mut Models,
    report: &mut Report,
) -> Result<(SceneContents, BundleContents)> {
    let (setup, bundle_files) = (&inputs.setup, inputs.bundles());
    let bundles = formats::open_bundles(&bundle_files, report)?;
    let wants_environment = inputs.of(Role::Environment).next().is_none();
    if setup.scene.keyframe.is_some() && !(wants_environment && bundles.as_ref().is_some_and(|it| it.has_environment()))
    {
        return Err(formats::without_selector(Selector::Keyframe));
    }
    let mut contents = SceneContents::default();
    for input in inputs.of(Role::Model) {
        let all = contents.model.get_or_insert_default();
        all.join(models.load(files, input, &setup.model_request(), &earlier.models, report)?);
        check_parts(all.parts.len()).map_err(|error| error.in_file(&input.path))?;
    }
    if setup.scene.model_scene.is_some() && contents.model.as_ref().is_none_or(|model| model.scenes.is_empty()) {
        return Err(Diagnostic::error("--model-scene has no glTF file with scenes to choose from"));
    }
    if let Some(variant) = &setup.scene.variant {
        contents.model.get_or_insert_default().choose_variant(variant)?;
    }
    let mut request = setup.compile_request();
    earlier.lay_over(&mut request.values);
    let mut compile = |environment| {
        let staging = Staging { model: contents.model.as_ref(), environment };
        material::compile(files, inputs, request.clone(), bundles.as_deref(), staging, report)
    };
    let is_drive = setup.scene.stage == Some(StageKind::Drive) || setup.scene.track.model.is_some();
    let mut material = compile((is_given || is_drive || bundles.is_some()).then_some(environment))?;
    let brought = material.as_ref().and_then(|material| material.environment());
    if brought.is_some_and(|brought| asks_for(setup, environment, &*brought)) {
        material = compile(Some(environment))?;
    }
    contents.material = material.map(Into::into);
    let cache = models.bundle_cache(files, &bundle_files, &earlier.models);
    let added =
        bundles.map(|bundles| bundles.add_to(&mut contents, setup, wants_environment, cache, report)).transpose()?;
    if let Some(path) = &setup.scene.track.model {
        // A track plays its default clip, unless all is to be at rest.
        let rest = setup.scene.animation.as_deref().filter(|name| name.eq_ignore_ascii_case(REST_POSE));
        let request =
            ModelRequest { scene: None, animation: rest.map(Into::into), variant: None, ..setup.model_request() };
        let model = models.load(files, &formats::read(files, path)?, &request, &earlier.models, report)?;
        contents.track = Some(Model::in_file_coordinates(model).play(rest)?);
    }
    let clip = setup.scene.animation.as_deref();
    contents.model = match contents.model.take() {
        Some(model) => Some(model.play(clip)?),
        // A clip that is asked for is still an error.
        None => Model::default().play(clip).map(|_| None)?,
    };
    Ok((contents, added.unwrap_or_default()))
}

/// Whether `setup` sets a value that `environment` has and `other` lacks.
fn asks_for(setup: &Setup, environment: &dyn EnvironmentSource, other: &dyn EnvironmentSource) -> bool {
    let [own, others] = [environment, other].map(|it| it.params());
    named_values(setup).any(|name| Param::find(&own, name).is_ok() && Param::find(&others, name).is_err())
}

fn named_values(setup: &Setup) -> impl Iterator<Item = &String> {
    setup.scene.set.iter().map(|set| &set.name).chain(setup.capture.sweep.iter().map(|sweep| &sweep.name))
}

fn usual_stage(options: &SceneOptions, contents: &SceneContents, wants_drive: bool, has_image: bool) -> StageKind {
    match &contents.material {
        _ if contents.track.is_some() || contents.game_track.is_some() => StageKind::Drive,
        // A whole scene is no vehicle.
        _ if contents.model.as_ref().is_some_and(|it| it.setting.is_some() && !it.cameras.is_empty()) => {
            StageKind::Studio
        }
        _ if wants_drive && !contents.has_panorama => StageKind::Drive,
        _ if contents.has_panorama || contents.model.is_some() || options.shape.is_some() => StageKind::Studio,
        Some(material) if material.is_flat() => StageKind::Quad,
        Some(_) => StageKind::Studio,
        None if has_image => StageKind::Quad,
        None => StageKind::Drive,
    }
}

/// A model alone is shown as it is, at any scale, unless its user asks for fog or bloom.
fn turn_off_atmosphere(setup: &Setup, values: &mut Values) {
    let is_named = |group: &str| named_values(setup).any(|name| name.to_lowercase().starts_with(group));
    for group in ["fog", "bloom"].into_iter().filter(|group| !is_named(group)) {
        values.entry(format!("{group}.enabled")).and_modify(|value| *value = Value::Bool(false));
    }
}

/// Applies `assignments` to `values`, and spells them out in full. Returns the values with only the scene file's applied.
fn apply_assignments(
    assignments: &mut Vec<Assignment>,
    params: &[Param],
    constants: &Constants,
    hour: f32,
    values: &mut Values,
) -> Result<Values> {
    let mut stored = values.clone();
    // An exact name needs no search, which matters where thousands of values are set.
    let named: HashMap<_, _> = params.iter().rev().map(|param| (&param.name, slice::from_ref(param))).collect();
    let candidates = |set: &Assignment| named.get(&set.name).copied().unwrap_or(params);
    for given in std::mem::take(assignments) {
        let given = given.clone().with_all_keys(candidates(&given), values, hour)?;
        for assignment in constants.expand(&given, candidates(&given), values) {
            assignment.apply(candidates(&assignment), values)?;
            if given.place.is_some() {
                assignment.apply(candidates(&assignment), &mut stored)?;
            }
            assignments.push(assignment);
        }
    }
    Ok(stored)
}
