//! An open environment, whatever its format.

use std::fmt::Debug;
use std::sync::Arc;

use image::RgbaImage;

use super::{Choice, InputFile};
use crate::asset::Look;
use crate::codecs::toml_file::TomlFile;
use crate::diag::{Diagnostic, Report, Result};
use crate::params::{Param, Values};
use crate::scene::{Environment, Light, Lighting, SceneGraph};

/// The name under which an environment with a painted sky takes a panorama or a photograph for all of it.
pub const PANORAMA_SLOT: &str = "panorama";

/// A texture that an environment's file holds.
#[derive(Clone, Debug)]
pub struct TextureSlot {
    pub slot: usize,
    pub role: &'static str,
    /// Its name in the file.
    pub name: String,
    /// The name of its pixel format.
    pub encoding: String,
    pub image: Arc<RgbaImage>,
    /// What `export` calls it.
    pub file_name: String,
}

pub trait EnvironmentSource: Debug + Send + Sync {
    /// What `inspect` calls its format.
    fn format_name(&self) -> String;

    fn params(&self) -> Vec<Param>;

    /// Those that its switches hide for now. An edit that was made while they showed is still saved.
    fn hidden_params(&self) -> Vec<Param> {
        Vec::new()
    }

    /// One for each parameter.
    fn values(&self, report: &mut Report) -> Values;

    /// What its optional parameters stand for while they are `auto`.
    fn automatic(&self, _values: &Values) -> Values {
        Values::new()
    }

    /// The values to set along with the first optional one, so that the rest of the picture stays near to what it is.
    fn starting_values(&self) -> Values {
        Values::new()
    }

    /// The values that give it a look. `None` if it takes none.
    fn look(&self, _look: &Look) -> Option<Values> {
        None
    }

    /// Its own values for those of a values file, which may be of another platform.
    fn read_values(&self, file: TomlFile) -> Result<Values> {
        Err(Diagnostic::error("this environment takes no values file").in_file(file.path))
    }

    /// Where a parameter is stored, and how well that is known.
    fn note(&self, _param: &str) -> Option<String> {
        None
    }

    /// The file that holds all its values and textures. `None` if it is only a part of a file.
    fn file(&self) -> Option<InputFile> {
        None
    }

    fn textures(&self) -> Vec<TextureSlot> {
        Vec::new()
    }

    /// A copy that holds the textures which `values` paint. `None` if they paint none.
    fn painted(&self, _values: &Values) -> Option<Arc<dyn EnvironmentSource>> {
        None
    }

    /// Whether its file has room for an image in `slot`.
    fn holds_texture(&self, _slot: usize) -> bool {
        false
    }

    /// The role names of the first slots, filled or not.
    fn slot_roles(&self) -> &'static [&'static str] {
        &[]
    }

    /// The slot that a number, a role or a texture's name means.
    fn slot_named(&self, _name: &str) -> Option<usize> {
        None
    }

    /// A copy with `images` in those slots, encoded as its file would store them. Missing textures are generated from
    /// `values`. `None` if it has no slots.
    fn with_textures(
        &self,
        _images: &[(usize, Arc<RgbaImage>)],
        _values: &Values,
        _report: &mut Report,
    ) -> Result<Option<Arc<dyn EnvironmentSource>>> {
        Ok(None)
    }

    /// Whether its file holds that one of its parameters.
    fn stores(&self, _param: &str) -> bool {
        true
    }

    /// The other environments that its file holds.
    fn choices(&self) -> &[Choice] {
        &[]
    }

    /// What else an edit of it reaches, in words; and the switch that gives it values of its own.
    fn sharing(&self) -> Option<(&str, &'static str)> {
        None
    }

    /// Whether it changes with the [hour](super::HOUR).
    fn has_day(&self) -> bool {
        false
    }

    /// Adds the meshes and materials that the environment's frame steps draw.
    fn add_to(&self, graph: &mut SceneGraph) -> Result<()>;

    /// The environment for `values`. It must be cheap, since it runs whenever a slider moves.
    fn evaluate(&self, values: &Values) -> Environment;

    /// Whether it is a photograph of all the light at one place. It then has no sun, and needs no track.
    fn is_panorama(&self) -> bool {
        false
    }

    /// That light, before it is turned and exposed.
    fn light_map(&self) -> Option<&crate::light::LightMap> {
        None
    }

    /// Whether its game stores light in the track, where an edit of this file leaves it alone.
    fn is_baked(&self) -> bool {
        false
    }

    /// What `lighting` becomes on a track that was baked with `baked`.
    fn on_baked_track(&self, lighting: Lighting, _baked: Light) -> Lighting {
        lighting
    }
}
