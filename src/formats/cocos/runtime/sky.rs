//! A scene's sky and its image-based light, and its settings as an environment.

use std::collections::BTreeMap;
use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use glam::{Vec3, vec3};
use image::RgbaImage;
use serde_json::Value as Json;

use super::settings::{DEFAULT_SKIES, Settings, State};
use crate::asset::EnvironmentSource;
use crate::diag::{Report, Result};
use crate::files::Files;
use crate::formats::cocos::assets::uuid_of;
use crate::formats::cocos::cube::{self, Cube};
use crate::formats::cocos::project::Project;
use crate::formats::cocos::switches::Defines;
use crate::noise::pixel;
use crate::params::{Param, Values};
use crate::scene::{
    CubeMapping, Environment, Fog, FogCurve, Frame, FrameEffect, Highlights, Image, LazyImage, Light, Lighting,
    Sampler, SceneGraph, Texture,
};

pub const ENVIRONMENT: &str = "cc_environment";
pub const DIFFUSE_MAP: &str = "cc_diffuseMap";

/// Linear light of a clear sky over plain ground, at a height from -1 to 1.
fn plain_light(height: f32) -> Vec3 {
    let (zenith, horizon, ground) = (vec3(0.12, 0.27, 0.6), vec3(0.8, 1.25, 1.8), vec3(0.46, 0.4, 0.36));
    if height > 0.0 {
        zenith.lerp(horizon, (1.0 - height).powi(3))
    } else {
        ground.lerp(horizon, (1.0 + height).powi(60))
    }
}

/// Stands in for a sky that cannot be read.
pub fn plain_sky() -> Cube {
    static IMAGE: LazyLock<Image> =
        LazyLock::new(|| cube::of_light(64, |towards, _| plain_light(towards.normalize().y)));
    Cube { texture: Texture::image(IMAGE.clone(), Sampler::CLAMPED), is_rgbe: false, is_convolved: false, levels: 7 }
}

/// Reads the cubes that a scene's skybox names.
pub struct Skybox<'a> {
    pub state: State<'a>,
    pub files: &'a Files,
    pub project: &'a Project,
    pub path: &'a std::path::Path,
}

impl Skybox<'_> {
    /// `stem` is the field's key without `HDR` or `LDR`, which is also its former key for HDR.
    fn reference(&self, stem: &str) -> Option<&Json> {
        let json = self.state.global("skybox").group.json();
        let keys =
            if self.state.is_hdr() { vec![stem.into(), format!("{stem}HDR")] } else { vec![format!("{stem}LDR")] };
        keys.iter().map(|key| &json[key]).find(|reference| uuid_of(reference).is_some())
    }

    pub fn cube(&self, stem: &str, report: &mut Report) -> Result<Option<Cube>> {
        let Some(uuid) = self.reference(stem).and_then(uuid_of) else { return Ok(None) };
        let found = self.project.asset(self.files, uuid, "cube map");
        if found.is_err() && DEFAULT_SKIES.contains(&uuid) {
            return Ok(Some(plain_sky()));
        }
        match found.and_then(|asset| Cube::read(self.files, self.project, &asset, report)) {
            Ok(cube) => Ok(Some(cube)),
            Err(error) => report.missing(error.in_file(self.path)).map(|()| Some(plain_sky())),
        }
    }

    /// If the sky lights the scene, adds the macros and textures for that, and returns the sky.
    pub fn light(
        &self,
        macros: &mut Defines,
        textures: &mut BTreeMap<String, Texture>,
        report: &mut Report,
    ) -> Result<Option<Cube>> {
        let lighting_type = self.state.global("skybox").whole("env_lighting_type");
        let Some(sky) = (if lighting_type > 0 { self.cube("_envmap", report)? } else { None }) else { return Ok(None) };
        let reflection = self.cube("_reflection", report)?.unwrap_or_else(|| sky.clone());
        let diffuse = if lighting_type == 2 { self.cube("_diffuseMap", report)? } else { None };
        let encoding = |cube: &Cube| 1 + u32::from(cube.is_rgbe);
        let changes = [
            ("CC_USE_IBL", encoding(&reflection)),
            ("CC_USE_DIFFUSEMAP", diffuse.as_ref().map_or(0, encoding)),
            ("CC_IBL_CONVOLUTED", reflection.is_convolved.into()),
        ];
        macros.extend(changes.map(|(name, value)| (name.into(), value.to_string())));
        textures.insert(ENVIRONMENT.into(), reflection.texture);
        textures.extend(diffuse.map(|diffuse| (DIFFUSE_MAP.into(), diffuse.texture)));
        Ok(Some(sky))
    }
}

/// The settings as parameters. The pipeline draws their sky.
#[derive(Debug)]
pub struct Surroundings {
    pub settings: Arc<Settings>,
    pub is_hdr: bool,
    pub sky_levels: u32,
}

#[derive(Debug)]
struct NoSteps;

impl FrameEffect for NoSteps {
    fn add_to(&self, _: &mut Frame) {}
}

impl EnvironmentSource for Surroundings {
    fn format_name(&self) -> String {
        "cocos".into()
    }

    fn params(&self) -> Vec<Param> {
        self.settings.params(self.is_hdr)
    }

    fn hidden_params(&self) -> Vec<Param> {
        let shown = HashSet::<String>::from_iter(self.params().into_iter().map(|param| param.name));
        Vec::from_iter(self.settings.params(!self.is_hdr).into_iter().filter(|param| !shown.contains(&param.name)))
    }

    fn values(&self, _: &mut Report) -> Values {
        self.params()
            .into_iter()
            .filter_map(|it| Some((it.name.clone(), self.settings.stored.get(&it.name)?.clone())))
            .collect()
    }

    fn add_to(&self, _: &mut SceneGraph) -> Result<()> {
        Ok(())
    }

    /// Its lighting and images are for models of other formats that stand in the scene.
    fn evaluate(&self, values: &Values) -> Environment {
        static REFLECTION: LazyLock<Arc<RgbaImage>> = LazyLock::new(|| {
            RgbaImage::from_fn(1, 16, |_, y| pixel(plain_light(1.0 - y as f32 / 16.0).powf(0.5), 1.0)).into()
        });
        let state = self.settings.with(values);
        let (light_map, mut values) = crate::sky::image_based(&REFLECTION);
        for camera in state.cameras().filter(|camera| camera.group.is_main_camera()) {
            values.extend(state.uniforms(camera, self.sky_levels));
        }
        let stored = |name: &str, share: f32| {
            values.get(name).map_or(Vec3::ZERO, |it| (share * it.component(3) * it.vec3()).max(Vec3::ZERO).powf(0.5))
        };
        let direction = values.get("cc_mainLitDir").map_or(Vec3::Y, |it| -it.vec3());
        let diffuse = stored("cc_mainLitColor", std::f32::consts::FRAC_1_PI);
        let light = Light {
            direction,
            ambient: stored("cc_ambientSky", 1.0),
            diffuse,
            specular: diffuse,
            specular_direction: direction,
        };
        let curve = FogCurve::Linear { start: 0.0, end: 1.0 };
        let lighting = Lighting {
            fog: Fog { color: Vec3::ZERO, curve, power: None, strength: 0.0, on_animated: false },
            light,
            scenery_light: light,
            highlights: Highlights::default(),
            covered_light: light,
            // A scene's sun may shine upwards.
            sun_direction: direction.with_y(direction.y.abs()),
        };
        let reflection = Image { cube_mapping: CubeMapping::Hemisphere, ..Arc::clone(&REFLECTION).into() };
        let images = [(Environment::REFLECTION, LazyImage::Ready(reflection)), (Environment::LIGHT_MAP, light_map)];
        Environment { lighting, images: images.into(), values, effect: Arc::new(NoSteps) }
    }
}
