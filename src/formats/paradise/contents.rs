//! What bundles put on a stage: their models with their materials, a technique, and a keyframe.

use std::sync::Arc;

use super::environment::Keyframe;
use super::resources::Resources;
use super::shading::Shading;
use super::stand_in::Look;
use super::textures::{self, Textures};
use super::{bind, mismatch, model, settings};
use crate::asset::placeholder::placeholder;
use crate::asset::{
    Alpha, BundleCache, BundleContents, Bundles, Choice, SceneContents, Selector, ShaderMaterial, Surface,
};
use crate::diag::{Diagnostic, Report, Result, Severity};
use crate::options::{Setup, StageKind};

impl Bundles for Resources<'_> {
    fn find_technique(&self, name: &str) -> Result<()> {
        self.find_shading(name).map(drop)
    }

    fn stored_constants(&self) -> Vec<String> {
        self.stored_constant_names()
    }

    fn has_environment(&self) -> bool {
        !self.keyframes.is_empty()
    }

    fn add_to(
        &self,
        contents: &mut SceneContents,
        setup: &Setup,
        wants_environment: bool,
        cache: &mut BundleCache,
        report: &mut Report,
    ) -> Result<BundleContents> {
        let mut decoded: Decoded = cache.as_ref().and_then(|known| known.downcast_ref()).cloned().unwrap_or_default();
        let added = self.add_decoded(contents, setup, wants_environment, &mut decoded, report)?;
        *cache = Some(Arc::new(decoded));
        Ok(added)
    }
}

/// The meshes and images of some files. They serve again for as long as the files stay the same.
#[derive(Clone, Debug, Default)]
struct Decoded {
    model: Option<(Option<model::Geometry>, Vec<Diagnostic>)>,
    images: textures::Images,
}

impl Decoded {
    fn model(&mut self, resources: &Resources, report: &mut Report) -> Result<Option<model::Geometry>> {
        let (model, warnings) = match &mut self.model {
            Some(known) => known,
            unknown => {
                let mut model_report = Report { strict: report.strict, ..Report::default() };
                unknown.insert((model::load(resources, &mut model_report)?, model_report.warnings))
            }
        };
        for warning in warnings.iter() {
            report.warn(warning.clone());
        }
        Ok(model.clone())
    }
}

impl Resources<'_> {
    /// Adds to `contents` the models, or else the technique or material that `setup` chooses. A shader that is already
    /// its material takes the stand-ins' place. `decoded` must be of these files.
    fn add_decoded(
        &self,
        contents: &mut SceneContents,
        setup: &Setup,
        wants_keyframe: bool,
        decoded: &mut Decoded,
        report: &mut Report,
    ) -> Result<BundleContents> {
        let mut added = BundleContents::default();
        let Some(first) = self.archives.first() else { return Ok(added) };
        self.check_imports(report)?;
        let wants_model = setup.scene.shape.is_none() && setup.scene.stage != Some(StageKind::Quad);
        let model = if wants_model { decoded.model(self, report)? } else { None };
        let named = setup.compile.technique.as_deref().and_then(|name| self.find_shading(name).ok());
        let chosen = named.or_else(|| self.default_shading(model.is_some(), &setup.scene.files));
        let mut builder =
            MaterialBuilder { textures: Textures::new(self, &mut decoded.images), added: &mut added, report };
        if let Some((mut model, materials)) = model {
            // A shader that was not written for the game overrides all materials, as on any other model.
            let user = contents.material.as_ref().and_then(|material| material.shader());
            let shadings: Vec<_> = materials.iter().map(|key| key.and_then(|key| self.material_shading(key))).collect();
            let is_for_game =
                user.is_some_and(|user| shadings.iter().flatten().any(|one| bind::shares_names(one, user)));
            let by_technique = chosen.is_none() && (contents.material.is_none() || is_for_game);
            // Only a material's own shader reads the specular and normal maps.
            builder.textures.decode_ahead(shadings.iter().flatten(), if by_technique { 2 } else { 0 });
            let surfaces = shadings.iter().map(|shading| builder.surface(shading.as_ref(), user, by_technique));
            model.surfaces = surfaces.collect::<Result<_>>()?;
            contents.model.get_or_insert_default().join(model);
        }
        if let Some(shading) = &chosen {
            let user = contents.material.as_ref().map(|material| {
                let message = "only a shader can take the place of a technique's program, and this material is none";
                material.shader().ok_or_else(|| Diagnostic::error(message))
            });
            contents.material = Some(std::rc::Rc::new(builder.shader(shading, user.transpose()?)?));
        }
        added.mismatches.sort_by_key(|problem| problem.severity == Severity::Warning);
        let faults = added.mismatches.iter().filter(|problem| problem.severity == Severity::Error);
        for problem in faults {
            report.warn(problem.clone());
        }
        if let Some(shading) = chosen {
            let names = self.shading_names().cloned().collect();
            added.choices.push(Choice {
                selector: Selector::Technique,
                label: "Technique",
                names,
                selected: shading.name,
            });
        }
        if wants_keyframe && let Some(keyframe) = self.find_keyframe(setup.scene.keyframe.as_deref())? {
            for setting in settings::of(keyframe.key, None, &keyframe.content) {
                added.homes.insert(setting.param.name.clone(), setting.home(self.path(keyframe.key)));
            }
            added.environment = Some(Arc::new(Keyframe::new(&keyframe.content)));
            let names = self.keyframes.iter().map(|keyframe| keyframe.label.clone()).collect();
            added.choices.push(Choice {
                selector: Selector::Keyframe,
                label: "Keyframe",
                names,
                selected: keyframe.label.clone(),
            });
        }
        if contents.model.is_none() && contents.material.is_none() && added.environment.is_none() {
            let error = Diagnostic::error("there is no model, technique, material or keyframe here that can be drawn");
            return Err(error.in_file(first.file.path).help("`inspect` lists the resources, and `export` writes them"));
        }
        Ok(added)
    }
}

/// Makes materials, and notes in `added` what they hold.
struct MaterialBuilder<'r, 'a> {
    textures: Textures<'r, 'a>,
    added: &'r mut BundleContents,
    report: &'r mut Report,
}

impl MaterialBuilder<'_, '_> {
    fn shader(&mut self, shading: &Shading, user: Option<&ShaderMaterial>) -> Result<ShaderMaterial> {
        let mut texture = |channel| self.textures.of(shading, channel, self.report);
        let shader = match user {
            Some(user) => {
                let mismatches = mismatch::mismatches(shading, user);
                self.added.mismatches.extend(mismatches.into_iter().map(|problem| problem.at(shading.place.clone())));
                bind::bind(shading, user, &mut texture)?
            }
            None => {
                let look = Look::of(shading);
                self.added.stand_ins.push(format!("{}: {look}", shading.name));
                bind::bind(shading, &look.shader(shading)?, &mut texture)?
            }
        };
        self.added
            .constants
            .0
            .extend(shader.values.iter().map(|(param, _)| format!("{}.{}", shading.label, param.name)));
        for setting in settings::of(shading.key, Some(&shading.label), shading.own_constants) {
            self.added.homes.insert(setting.param.name.clone(), setting.home(&shading.place.file));
        }
        Ok(shader)
    }

    /// A mesh's surface, which with `by_technique` is drawn by its technique and not by the user's material.
    fn surface(
        &mut self,
        shading: Option<&Shading>,
        user: Option<&ShaderMaterial>,
        by_technique: bool,
    ) -> Result<Surface> {
        let Some(shading) = shading else {
            return Ok(Surface { texture: Some(placeholder()), color: [1.0; 4], ..Surface::default() });
        };
        let look = Look::of(shading);
        Ok(Surface {
            name: shading.label.clone(),
            color: [1.0; 4],
            texture: self.textures.of(shading, 0, self.report)?,
            alpha: match (look.blended, look.cut_out) {
                (true, _) => Alpha::Blend,
                (_, true) => Alpha::Mask(0.5),
                _ => Alpha::Opaque,
            },
            double_sided: look.double_sided,
            native: if by_technique { Some(Arc::new(self.shader(shading, user)?)) } else { None },
            ..Surface::default()
        })
    }
}
