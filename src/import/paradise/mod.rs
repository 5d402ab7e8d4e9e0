//! Burnout Paradise's bundles and resources as models, materials and an environment.
//!
//! A technique holds no code that can run here. Its name chooses a stand-in of ours, or the user gives a shader, and
//! either is then bound to the technique's constants and samplers by the game's names.

mod bind;
mod environment;
mod inputs;
mod mismatch;
mod model;
mod neutral;
mod resources;
mod settings;
mod shading;
mod stand_in;
mod textures;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;

pub use self::environment::Keyframe;
pub use self::resources::{Key, Owned, Resources};
pub use self::settings::{Setting, complete, matching};
pub use self::shading::Shading;
pub use self::stand_in::Look;
use self::textures::Textures;
use super::shader_material::ShaderMaterial;
use super::surface::placeholder;
use super::{Alpha, Cast, Finish, Setup, StageKind, Surface};
use crate::diag::{Diagnostic, Report, Result, Severity};
use crate::format::paradise::{Archive, Change};
use crate::params::{Assignment, Param, Values};

/// What a scene takes from its Paradise files.
#[derive(Clone, Debug, Default)]
pub struct Shown {
    /// The names of the parameters that they add to the materials.
    pub params: IndexSet<String>,
    /// The parameters that a file holds, each with that file.
    pub stored: BTreeMap<String, (PathBuf, Setting)>,
    /// The labels of all techniques and materials, and the one on show unless a model wears its own.
    pub techniques: (Vec<String>, Option<String>),
    pub keyframes: (Vec<String>, Option<String>),
    pub keyframe: Option<Keyframe>,
    /// Each technique or material that our shading stands in for, and how.
    pub stand_ins: Vec<String>,
    /// Where the user's shader and the game's names differ.
    pub mismatches: Vec<Diagnostic>,
}

/// The meshes and images of some files. They serve again for as long as the files stay the same.
#[derive(Clone, Debug, Default)]
pub struct Decoded {
    model: Option<(Option<model::Undressed>, Vec<Diagnostic>)>,
    images: textures::Images,
}

impl Decoded {
    fn model(&mut self, resources: &Resources, report: &mut Report) -> Result<Option<model::Undressed>> {
        let (model, warnings) = match &mut self.model {
            Some(known) => known,
            unknown => {
                let mut own = Report { strict: report.strict, ..Report::default() };
                unknown.insert((model::load(resources, &mut own)?, own.warnings))
            }
        };
        warnings.iter().for_each(|warning| report.warn(warning.clone()));
        Ok(model.clone())
    }
}

impl Shown {
    /// Spells out a `--set` that gives only a constant's name, or only its first numbers.
    pub fn expand(&self, set: &Assignment, params: &[Param], values: &Values) -> Vec<Assignment> {
        let own = match self.params.get(&set.name) {
            Some(name) => vec![name],
            None => matching(&set.name, self.params.iter(), |name| name),
        };
        if own.is_empty() || Param::find(params, &set.name).is_ok_and(|exact| !self.params.contains(&exact.name)) {
            return vec![set.clone()];
        }
        own.into_iter().map(|name| complete(set, name, &values[name])).collect()
    }

    /// Those of `values` that the files hold, by file.
    pub fn changes(&self, values: &Values) -> BTreeMap<&PathBuf, Vec<Change>> {
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        for (value, (path, setting)) in values.iter().filter_map(|(name, value)| Some((value, self.stored.get(name)?)))
        {
            changes.entry(path).or_default().push(setting.change(value));
        }
        changes
    }
}

/// The file at `path`, which holds `bytes`, with `changes` made.
pub fn changed(path: &std::path::Path, bytes: &[u8], changes: &[Change]) -> Result<Vec<u8>> {
    Archive::open(path, bytes, &mut Report::default())?.with(changes)
}

impl Resources<'_> {
    /// Reads every mesh that would be drawn.
    pub fn check_models(&self, report: &mut Report) -> Result<()> {
        model::load(self, report).map(drop)
    }

    /// Adds to `cast` the models, or else the technique or material that `setup` chooses. A shader that is already
    /// its finish takes the stand-ins' place. `decoded` must be of these files.
    pub fn add_to(
        &self,
        cast: &mut Cast,
        setup: &Setup,
        wants_keyframe: bool,
        decoded: &mut Decoded,
        report: &mut Report,
    ) -> Result<Shown> {
        let mut shown = Shown::default();
        let Some(first) = self.archives.first() else { return Ok(shown) };
        self.check_imports(report)?;
        let wants_model = setup.shape.is_none() && setup.stage != Some(StageKind::Quad);
        let model = if wants_model { decoded.model(self, report)? } else { None };
        let named = setup.technique.as_deref().and_then(|name| self.find_shading(name).ok());
        let chosen = named.or_else(|| self.default_shading(model.is_some(), &setup.files));
        let mut dresser = Dresser { textures: Textures::new(self, &mut decoded.images), shown: &mut shown, report };
        if let Some((mut model, materials)) = model {
            // Any other finish replaces the materials, as it does those of any model.
            let user = cast.finish.as_ref().and_then(Finish::shader);
            let shadings: Vec<_> = materials.iter().map(|key| key.and_then(|key| self.material_shading(key))).collect();
            let is_for_game =
                user.is_some_and(|user| shadings.iter().flatten().any(|one| bind::shares_names(one, user)));
            let own = chosen.is_none() && (cast.finish.is_none() || is_for_game);
            // Only a material's own shader reads the specular and normal maps.
            dresser.textures.decode_ahead(shadings.iter().flatten(), if own { 2 } else { 0 });
            let surfaces = shadings.iter().map(|shading| dresser.surface(shading.as_ref(), user, own));
            model.surfaces = surfaces.collect::<Result<_>>()?;
            cast.model.get_or_insert_default().join(model);
        }
        if let Some(shading) = &chosen {
            let user = cast.finish.as_ref().map(|finish| {
                let message = "only a shader can take the place of a technique's program, and this material is none";
                finish.shader().ok_or_else(|| Diagnostic::error(message))
            });
            cast.finish = Some(Finish::Shader(dresser.shader(shading, user.transpose()?)?.into()));
        }
        shown.mismatches.sort_by_key(|problem| problem.severity == Severity::Warning);
        let faults = shown.mismatches.iter().filter(|problem| problem.severity == Severity::Error);
        faults.for_each(|problem| report.warn(problem.clone()));
        shown.techniques = (self.shading_names().cloned().collect(), chosen.map(|shading| shading.name));
        if wants_keyframe && let Some(keyframe) = self.find_keyframe(setup.keyframe.as_deref())? {
            for setting in settings::of(keyframe.key, None, &keyframe.content) {
                shown.stored.insert(setting.param.name.clone(), (self.path(keyframe.key).into(), setting));
            }
            shown.keyframe = Some(Keyframe::new(&keyframe.content));
            let labels = self.keyframes.iter().map(|keyframe| keyframe.label.clone());
            shown.keyframes = (labels.collect(), Some(keyframe.label.clone()));
        }
        if cast.model.is_none() && cast.finish.is_none() && shown.keyframe.is_none() {
            let error = Diagnostic::error("there is no model, technique, material or keyframe here that can be drawn");
            return Err(error.in_file(first.file.path).help("`inspect` lists the resources, and `export` writes them"));
        }
        Ok(shown)
    }
}

/// Makes materials, and notes in `shown` what they hold.
struct Dresser<'r, 'a> {
    textures: Textures<'r, 'a>,
    shown: &'r mut Shown,
    report: &'r mut Report,
}

impl Dresser<'_, '_> {
    fn shader(&mut self, shading: &Shading, user: Option<&ShaderMaterial>) -> Result<ShaderMaterial> {
        let mut texture = |channel| self.textures.of(shading, channel, self.report);
        let shader = match user {
            Some(user) => {
                let mismatches = mismatch::mismatches(shading, user);
                self.shown.mismatches.extend(mismatches.into_iter().map(|problem| problem.at(shading.place.clone())));
                bind::bind(shading, user, &mut texture)?
            }
            None => {
                let look = Look::of(shading);
                self.shown.stand_ins.push(format!("{}: {look}", shading.name));
                bind::bind(shading, &look.shader(shading)?, &mut texture)?
            }
        };
        self.shown.params.extend(shader.values.iter().map(|(param, _)| format!("{}.{}", shading.label, param.name)));
        for setting in settings::of(shading.key, Some(&shading.label), shading.own) {
            self.shown.stored.insert(setting.param.name.clone(), (shading.place.file.clone(), setting));
        }
        Ok(shader)
    }

    /// A mesh's surface, which with `own` is drawn by its technique and not by the stage's finish.
    fn surface(&mut self, shading: Option<&Shading>, user: Option<&ShaderMaterial>, own: bool) -> Result<Surface> {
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
            shader: own.then(|| self.shader(shading, user).map(Arc::new)).transpose()?,
            ..Surface::default()
        })
    }
}
