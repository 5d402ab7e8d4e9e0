//! Reads a set-up's environment, models, material and track.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::assignments::named_values;
use super::inputs::Inputs;
use super::material;
use super::models::Models;
use super::track::{self, GameTrack};
use crate::asset::{
    BundleContents, EnvironmentSource, Model, REST_POSE, Role, SceneContents, Selector, Staging, check_parts,
};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::formats;
use crate::options::{ModelRequest, OptionChanges, Setup, StageKind, TableRequest};
use crate::params::{Assignment, Param};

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

/// That of the environment file, or else the built-in one. A material or a bundle may still bring another.
pub(super) fn own_environment(
    files: &Files,
    inputs: &Inputs,
    earlier: &Earlier,
    track: Option<&GameTrack>,
    report: &mut Report,
) -> Result<Arc<dyn EnvironmentSource>> {
    let variant = inputs.setup.scene.format;
    match inputs.of(Role::Environment).next() {
        Some(input) if let Some(tables) = input.format.table_format() => {
            let mut request = TableRequest { is_drawn: true, ..inputs.setup.table_request(files) };
            earlier.lay_over(&mut request.values);
            tables.open(files, input, &request, report)
        }
        Some(input) => track::open_environment(input, variant, report),
        None => formats::built_in_environment(variant.or(track.map(|it| it.source.platform()))),
    }
}

/// The models, the material and the track, with all that bundles add. `environment` is the built-in one, unless it
/// `is_given`. `models` caches what was read.
pub(super) fn open_contents(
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
