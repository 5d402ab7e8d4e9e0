//! An EnvironmentKeyframe as an environment. The game works on stored values, as the renderer does.

use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec3;
use image::RgbaImage;

use super::settings;
use crate::diag::{Report, Result};
use crate::format::enviro::Variant;
use crate::format::paradise::Constant;
use crate::import::environment::{self, Paint, Sky};
use crate::model::{Bloom, Corona, Environment, Fog, FogCurve, Light, Lighting, Sun};
use crate::params::{Kind, Param, Value, Values};

const DIRECTION: &str = "light.direction";
/// What the sky's painter takes from a keyframe.
const PAINTED: [(&str, &str); 6] = [
    ("paint.zenith", "sky.top"),
    ("paint.horizon", "sky.horizon"),
    ("paint.glow", "sky.sun"),
    ("paint.cloud_color", "clouds.lit"),
    ("paint.cloud_shade", "clouds.shade"),
    ("paint.cloud_cover", "clouds.density"),
];

type Painted = (Values, [Arc<RgbaImage>; 4]);

#[derive(Clone, Debug)]
pub struct Keyframe {
    pub params: Vec<Param>,
    pub values: Values,
    /// For all that a keyframe leaves out.
    noon: Lighting,
    /// The last skies, newest last: the edited one and the saved one.
    painted: Arc<Mutex<Vec<Painted>>>,
}

impl Keyframe {
    pub(super) fn new(constants: &[Constant]) -> Result<Self> {
        let file = environment::built_in(None)?;
        let built_in = environment::values_of(&file, &mut Report::default());
        let noon = Sky::new(&file, &built_in).environment(file.variant(), &built_in).lighting;
        let help = "The way that light travels. The game works it out from the time of day, so no file holds it.";
        let mut params = vec![Param::new(DIRECTION, Kind::Direction, help)];
        let mut values = Values::from([(DIRECTION.into(), (-noon.sun.direction).to_array().into())]);
        for (name, stored) in constants.iter().filter_map(|constant| Some((&constant.name, constant.value.as_ref()?))) {
            params.push(settings::param(name, stored.floats.len()));
            values.insert(name.clone(), settings::value(stored.finite()));
        }
        Ok(Self { params, values, noon, painted: Arc::default() })
    }

    /// `values` has one for each of its parameters.
    pub fn environment(&self, values: &Values) -> Environment {
        let (number, color) =
            (|name: &str| values[name].component(0), |name: &str| values[name].vec3().max(Vec3::ZERO));
        let fills = ["key", "shadow", "right", "left", "up", "down"].map(|side| color(&format!("fill.{side}")));
        let light = Light {
            direction: (-values[DIRECTION].vec3()).normalize_or(Vec3::Y),
            ambient: fills.into_iter().sum::<Vec3>() / 6.0 * number("fill.scale"),
            diffuse: color("light.color"),
            specular: color("light.specular"),
        };
        let sun = color("sky.sun").min(Vec3::ONE);
        let lighting = Lighting {
            fog: Fog {
                color: color("fog.color"),
                curve: FogCurve::Linear { start: number("fog.start"), end: number("fog.end") },
                power: Some(number("fog.power").max(1e-3)),
                strength: number("fog.strength"),
                on_horizon: false,
                ..self.noon.fog
            },
            light,
            tunnel: light.under_cover(),
            sun: Sun {
                direction: light.direction,
                color: sun,
                core_color: (2.0 * sun).min(Vec3::ONE),
                ..self.noon.sun
            },
            corona: Corona { color: self.noon.corona.color * sun, ..self.noon.corona },
            bloom: Bloom { amount: 0.0, spread: 0.0 },
            ..self.noon
        };
        Environment { lighting, textures: self.textures(values) }
    }

    fn textures(&self, values: &Values) -> [Arc<RgbaImage>; 4] {
        let within = |name: &str| Value::from(values[name].vec3().clamp(Vec3::ZERO, Vec3::ONE).to_array());
        let wanted: Values = PAINTED.into_iter().map(|(paint, name)| (paint.to_owned(), within(name))).collect();
        let mut painted = self.painted.lock().unwrap_or_else(PoisonError::into_inner);
        let known = painted.iter().position(|(values, _)| *values == wanted).map(|index| painted.remove(index).1);
        let textures = known.unwrap_or_else(|| Paint::new(&wanted).textures(Variant::PspLegends).map(Arc::new));
        let stale = painted.len().saturating_sub(1);
        painted.drain(..stale);
        painted.push((wanted, textures.clone()));
        textures
    }
}
