//! An EnvironmentKeyframe as an environment. The game works on stored values, as the renderer does.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{Vec2, Vec3, vec3};

use super::file::Constant;
use super::settings;
use crate::asset::EnvironmentSource;
use crate::diag::{Report, Result};
use crate::params::{Kind, Param, Value, Values};
use crate::scene::SceneGraph;
use crate::scene::{Environment, Fog, FogCurve, Highlights, Light, Lighting};
use crate::sky::{self, Bloom, Corona, Sky, SkyPainter, SkyTextures, Sun};

const DIRECTION: &str = "light.direction";
const NOON_LIGHT: Vec3 = vec3(0.42, -0.6, -0.68);
/// What the sky's painter takes from a keyframe.
const PAINTED: [(&str, &str); 6] = [
    ("paint.zenith", "sky.top"),
    ("paint.horizon", "sky.horizon"),
    ("paint.glow", "sky.sun"),
    ("paint.cloud_color", "clouds.lit"),
    ("paint.cloud_shade", "clouds.shade"),
    ("paint.cloud_cover", "clouds.density"),
];

type Painted = (Values, SkyTextures);

#[derive(Debug)]
pub struct Keyframe {
    params: Vec<Param>,
    values: Values,
    /// The last skies, newest last: the edited one and the saved one.
    painted: Mutex<Vec<Painted>>,
}

impl Keyframe {
    pub(super) fn new(constants: &[Constant]) -> Self {
        let help = "The way that light travels. The game works it out from the time of day, so no file holds it.";
        let mut params = vec![Param::new(DIRECTION, Kind::Direction, help)];
        let mut values =
            Values::from([(DIRECTION.into(), NOON_LIGHT.as_dvec3().normalize().as_vec3().to_array().into())]);
        for (name, stored) in constants.iter().filter_map(|constant| Some((&constant.name, constant.value.as_ref()?))) {
            params.push(settings::param(name, stored.floats.len()));
            values.insert(name.clone(), settings::value(stored.finite()));
        }
        Self { params, values, painted: Mutex::default() }
    }

    /// `values` has one for each of its parameters.
    fn environment(&self, values: &Values) -> Environment {
        let (number, color) =
            (|name: &str| values[name].component(0), |name: &str| values[name].vec3().max(Vec3::ZERO));
        let fills = ["key", "shadow", "right", "left", "up", "down"].map(|side| color(&format!("fill.{side}")));
        let direction = (-values[DIRECTION].vec3()).normalize_or(Vec3::Y);
        let light = Light {
            direction,
            specular_direction: direction,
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
                on_animated: true,
            },
            light,
            scenery_light: light,
            highlights: Highlights::default(),
            covered_light: light.under_cover(),
            sun_direction: light.direction,
        };
        // A keyframe gives only the sun's colour. Its size and its corona are those of the built-in noon.
        let sky = Sky {
            sun: Sun {
                enabled: true,
                color: sun,
                core_color: (2.0 * sun).min(Vec3::ONE),
                size: Vec2::splat(0.038_207),
                copies: 3,
                veil: 0.2,
                blur: 5.0,
            },
            corona: Corona {
                color: vec3(0.6, 0.57, 0.48) * sun,
                radii: Vec2::splat(0.330_882),
                of_width: false,
                opacity: 0.5,
            },
            bloom: Bloom::default(),
            cloud_top: sky::CLOUD_TOP,
            fog: 0.0,
            fog_on_horizon: false,
        };
        sky.environment(lighting, self.painted_textures(values))
    }

    fn painted_textures(&self, values: &Values) -> SkyTextures {
        let within = |name: &str| Value::from(values[name].vec3().clamp(Vec3::ZERO, Vec3::ONE).to_array());
        let wanted: Values = PAINTED.into_iter().map(|(paint, name)| (paint.to_owned(), within(name))).collect();
        let mut painted = self.painted.lock().unwrap_or_else(PoisonError::into_inner);
        let known = painted.iter().position(|(values, _)| *values == wanted).map(|index| painted.remove(index).1);
        let textures = known.unwrap_or_else(|| {
            let [gradient, clouds, reflected, corona] = SkyPainter::new(&wanted).textures(512);
            let panorama = sky::panorama(&gradient, &reflected, sky::CLOUD_TOP);
            [gradient, clouds, panorama, corona].map(Arc::new)
        });
        let stale = painted.len().saturating_sub(1);
        painted.drain(..stale);
        painted.push((wanted, textures.clone()));
        textures
    }
}

impl EnvironmentSource for Keyframe {
    fn format_name(&self) -> String {
        "paradise".into()
    }

    fn params(&self) -> Vec<Param> {
        self.params.clone()
    }

    fn values(&self, _: &mut Report) -> Values {
        self.values.clone()
    }

    fn add_to(&self, graph: &mut SceneGraph) -> Result<()> {
        sky::add_passes(graph)
    }

    fn evaluate(&self, values: &Values) -> Environment {
        self.environment(values)
    }
}
