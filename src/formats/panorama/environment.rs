//! A panorama's values, its background, and the nearest light to it for content that works on stored values.

use std::f32::consts::TAU;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{Mat3, Vec2, Vec3};
use image::RgbaImage;

use crate::asset::EnvironmentSource;
use crate::diag::{Report, Result};
use crate::light::{Detail, LightMap, luminance};
use crate::noise::pixel;
use crate::params::{Kind, Param, Value, Values};
use crate::scene::{
    CubeMapping, Environment, Fog, FogCurve, Frame, FrameEffect, Highlights, Image, Instance, LazyImage, Light,
    Lighting, Material, Pass, Phase, RenderState, Sampler, SceneGraph, Texture, TextureSource, shapes, srgb,
};
use crate::shader::wgsl;

const ROTATION: &str = "panorama.rotation";
const EXPOSURE: &str = "panorama.exposure";
const TONE_MAPPING: &str = "panorama.tone_mapping";

const IMAGE: &str = "panorama";
const BACKGROUND: Phase = Phase::Named("panorama");

#[derive(Debug)]
pub struct Panorama {
    format: &'static str,
    map: LightMap,
    image: LazyImage,
    /// The last one that was asked for.
    reflection: Mutex<Option<(Seen, LazyImage)>>,
}

/// How the panorama is turned and exposed.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Seen {
    /// Radians about Y.
    rotation: f32,
    gain: f32,
}

impl Seen {
    fn to_panorama(self) -> Mat3 {
        Mat3::from_rotation_y(-self.rotation)
    }

    fn stored(self, light: Vec3) -> Vec3 {
        (self.gain * light).map(srgb::encode)
    }

    /// One light from the brightest side, and ambient light.
    fn light(self, map: &LightMap) -> Light {
        let diffuse = |normal: Vec3| map.diffuse(self.to_panorama() * normal);
        let slope = Vec3::from(Vec3::AXES.map(|axis| luminance(diffuse(axis) - diffuse(-axis))));
        let direction = slope.with_y(slope.y.abs()).normalize_or(Vec3::Y);
        let (a, b) = direction.any_orthonormal_pair();
        let ambient = self.stored([a, -a, b, -b, -direction, -direction].map(diffuse).into_iter().sum::<Vec3>() / 6.0);
        let diffuse = (self.stored(diffuse(direction)) - ambient).max(Vec3::ZERO);
        Light { direction, ambient, diffuse, specular: diffuse, specular_direction: direction }
    }

    /// As [`Environment::REFLECTION`].
    fn reflection(self, map: &LightMap) -> Image {
        let texels = RgbaImage::from_fn(256, 128, |x, y| {
            let height = 1.0 - (y as f32 + 0.5) / 128.0;
            let level = Vec2::from_angle(TAU * (x as f32 + 0.5) / 256.0) * (1.0 - height * height).sqrt();
            pixel(self.stored(map.radiance(self.to_panorama() * Vec3::new(level.x, height, level.y))), 1.0)
        });
        Image { cube_mapping: CubeMapping::Hemisphere, ..texels.into() }
    }
}

impl Panorama {
    pub fn new(format: &'static str, map: LightMap, image: LazyImage) -> Self {
        Self { format, map, image, reflection: Mutex::default() }
    }

    fn reflection(&self, seen: Seen) -> LazyImage {
        let (mut last, map) = (self.reflection.lock().unwrap_or_else(PoisonError::into_inner), self.map.clone());
        last.take_if(|(known, _)| *known != seen);
        last.get_or_insert_with(|| (seen, LazyImage::new(move || seen.reflection(&map)))).1.clone()
    }
}

#[derive(Debug)]
struct Background;

impl FrameEffect for Background {
    fn add_to(&self, frame: &mut Frame) {
        frame.add_background([(BACKGROUND, true)]);
    }
}

impl EnvironmentSource for Panorama {
    fn format_name(&self) -> String {
        self.format.into()
    }

    fn params(&self) -> Vec<Param> {
        let rotation = Param::new(ROTATION, Kind::Float, "Turns the panorama anticlockwise, as seen from above.");
        let exposure = Param::new(EXPOSURE, Kind::Float, "Each stop doubles all light, the model's own included.");
        let mapping = Param::new(TONE_MAPPING, Kind::Int, "Khronos PBR Neutral, ACES, or none, which clips.");
        vec![
            Param { range: -180.0..=180.0, unit: "degrees", ..rotation },
            Param { range: -4.0..=4.0, limits: -32.0..=32.0, unit: "stops", ..exposure },
            Param { range: 0.0..=2.0, options: ["neutral", "aces", "none"].map(String::from).into(), ..mapping },
        ]
    }

    fn values(&self, _: &mut Report) -> Values {
        [(ROTATION, 0.0.into()), (EXPOSURE, 0.0.into()), (TONE_MAPPING, Value::Int(0))]
            .map(|(name, value)| (name.to_owned(), value))
            .into()
    }

    fn add_to(&self, graph: &mut SceneGraph) -> Result<()> {
        let program = wgsl::built_in("pbr/panorama.wgsl", &["PANORAMA"], "")?;
        let pass = Pass { phase: Some(BACKGROUND), ..Pass::new(program, RenderState::overlay(None)) };
        let image = Texture { source: TextureSource::Environment(IMAGE), sampler: Sampler::PANORAMA };
        let material = graph.add_material(Material::new("panorama", pass).with_texture("image", image));
        graph.instances.push(Instance { bounds: None, ..Instance::new(shapes::screen(), material, None) });
        Ok(())
    }

    fn evaluate(&self, values: &Values) -> Environment {
        let number = |name: &str| values.get(name).map_or(0.0, |value| value.component(0));
        let seen = Seen { rotation: number(ROTATION).to_radians(), gain: number(EXPOSURE).exp2() };
        let (light, turn) = (seen.light(&self.map), Vec2::from_angle(seen.rotation).to_array());
        let curve = FogCurve::Linear { start: 0.0, end: 1.0 };
        let lighting = Lighting {
            fog: Fog { color: Vec3::ZERO, curve, power: None, strength: 0.0, on_animated: false },
            light,
            scenery_light: light,
            highlights: Highlights::default(),
            covered_light: light.under_cover(),
            sun_direction: light.direction,
        };
        let images = [
            (IMAGE, self.image.clone()),
            (Environment::LIGHT_MAP, LazyImage::Ready(self.map.to_image())),
            (Environment::REFLECTION, self.reflection(seen)),
        ];
        let values = [
            (Environment::EXPOSURE, seen.gain.into()),
            (Environment::TONE_MAPPING, number(TONE_MAPPING).into()),
            ("surroundings.side", (Detail::High.side() as f32).into()),
            ("surroundings.rotation", turn.into()),
            ("rotation", turn.into()),
        ];
        let values = values.map(|(name, value)| (name.to_owned(), value)).into();
        Environment { lighting, images: images.into(), values, effect: Arc::new(Background) }
    }

    fn light_map(&self) -> Option<&LightMap> {
        Some(&self.map)
    }

    fn is_panorama(&self) -> bool {
        true
    }
}
