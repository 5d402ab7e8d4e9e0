//! Combines the files of a set-up by their roles.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::assignments::{apply_assignments, named_values, turn_off_atmosphere, warn_of_unused};
use super::contents::{Earlier, open_contents, own_environment};
use super::inputs::{Inputs, only};
use super::models::Models;
use super::textures::{self, TextureBinder};
use super::track::{self, GameTrack};
use super::{Document, homes, surfaces};
use crate::asset::{Look, NOON, Role, SceneContents};
use crate::codecs::picture;
use crate::diag::{Diagnostic, Place, Report, Result};
use crate::files::Files;
use crate::formats;
use crate::options::{SceneOptions, Setup, StageKind};
use crate::params::{Assignment, Param, Value};
use crate::scene::{Image, Sampler};
use crate::stages::build_shown;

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
        let own_environment = own_environment(files, &inputs, earlier, track.as_ref(), report)?;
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
        homes.extend(homes::of_environment(environment_path.as_deref(), &*environment, &params));
        let has_no_file = environment_path.is_none() && environment.file().is_some();
        let built_in = params.iter().filter(|_| has_no_file).map(|param| param.name.clone()).collect();
        let baked_light = (stage == StageKind::Drive && environment.is_baked()).then(|| {
            let found = track::light_on_drive(files, track.as_ref(), environment_path.as_deref(), options.format);
            let found = found.map_err(|error| report.warn(error)).ok().flatten();
            found.unwrap_or_else(|| track::stored_light(&*environment))
        });
        if environment.is_baked() {
            params.push(track::relight_param());
            // The demo stands for no game's file, so every edit shows.
            values.insert(track::RELIGHT.into(), Value::Bool(!has_environment));
        }
        let (material_params, material_values) = graph.params();
        let settings =
            if brought.is_some() { [params.clone(), environment.hidden_params()].concat() } else { Vec::new() };
        homes.extend(homes::of(&inputs, contents.model.as_ref(), &settings, &material_params));
        params.extend(material_params);
        values.extend(material_values);
        let Inputs { mut setup, stored_setup, scene_path, .. } = inputs;
        let given = named_values(&setup);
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
        setup.scene.set = Look::expand(&setup.scene.set, |look| environment.look(look))?;
        let hour = setup.scene.hour.unwrap_or(NOON);
        let stored = apply_assignments(&mut setup.scene.set, &params, &bundles.constants, hour, &mut values)?;
        warn_of_unused(&setup.scene.set, &params, report);

        let [stored_environment, environment] =
            textures::lay_over(environment, &environment_textures, &values, report)?;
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
