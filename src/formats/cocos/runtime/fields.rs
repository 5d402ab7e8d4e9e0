//! The serialized fields of the engine's classes that change a picture, with the engine's defaults.

use serde_json::{Value as Json, json};

use crate::params::{Kind, Param, Value};

/// How a file spells a value.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Spelling {
    Flag,
    Number,
    Whole,
    /// An index into the names, which counts from the number.
    Choice(u32, &'static [&'static str]),
    /// So many channels of a `cc.Color`.
    Color(usize),
    /// A colour as the `cc.Vec4` that a shader gets.
    Tint,
    Vector,
    /// Both numbers of a `cc.Vec2`.
    Side,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// The last part of its parameter's name. One that ends in `_ldr` replaces its namesake while HDR is off.
    pub name: &'static str,
    /// A former key comes first, since the engine prefers it.
    pub keys: &'static [&'static str],
    spelling: Spelling,
    default: &'static [f32],
    /// The slider's ends.
    range: [f32; 2],
    /// Whether it sets a macro, or adds a pass.
    is_switch: bool,
    help: &'static str,
}

type Keys = &'static [&'static str];

const fn field(
    name: &'static str,
    keys: Keys,
    spelling: Spelling,
    default: &'static [f32],
    help: &'static str,
) -> Field {
    Field { name, keys, spelling, default, range: [0.0, 1.0], is_switch: false, help }
}

/// A macro for the tables, which keeps each field on one line.
macro_rules! fields {
    ($($name:literal $($key:literal)+: $spelling:expr, $default:tt $(in $low:literal..$high:literal)? $(=> $switch:ident)?, $help:literal;)*) => {
        &[$(field($name, &[$($key),+], $spelling, &$default, $help)$(.within([$low, $high]))?$(.$switch())?),*]
    };
}

use Spelling::{Choice, Color, Flag, Number, Side, Tint, Vector, Whole};

pub const STANDARD_EXPOSURE: f32 = 1.0 / 38400.0;
/// The luminance of a new light: 1700 lumens from a radius of 0.15.
const LUMINANCE: f32 = 1913.8446;
/// All layers but those of 2D content, the editor and the profiler.
pub const DEFAULT_VISIBILITY: u32 = !(1 << 25 | 1 << 21 | 1 << 22 | 1 << 24 | 1 << 28);

const PCF: Spelling = Choice(0, &["hard", "soft", "soft_2x", "soft_4x"]);
pub const APERTURES: &[&str] = &[
    "f/1.8", "f/2", "f/2.2", "f/2.5", "f/2.8", "f/3.2", "f/3.5", "f/4", "f/4.5", "f/5", "f/5.6", "f/6.3", "f/7.1",
    "f/8", "f/9", "f/10", "f/11", "f/13", "f/14", "f/16", "f/18", "f/20", "f/22",
];
pub const SHUTTERS: &[&str] =
    &["1/1", "1/2", "1/4", "1/8", "1/15", "1/30", "1/60", "1/125", "1/250", "1/500", "1/1000", "1/2000", "1/4000"];

const AMBIENT: &[Field] = fields! {
    "sky_color" "_skyColor" "_skyColorHDR": Tint, [0.2, 0.5, 0.8], "The light from above.";
    "sky_color_ldr" "_skyColorLDR": Tint, [0.2, 0.5, 0.8], "The light from above.";
    "sky_illum" "_skyIllum" "_skyIllumHDR": Number, [20000.0] in 0.0..100_000.0, "Scales ambient light, the sky and its reflection, in lux.";
    "sky_illum_ldr" "_skyIllumLDR": Number, [20000.0] in 0.0..3.0, "Scales ambient light, the sky and its reflection.";
    "ground_albedo" "_groundAlbedo" "_groundAlbedoHDR": Tint, [0.2; 3], "The light from below.";
    "ground_albedo_ldr" "_groundAlbedoLDR": Tint, [0.2; 3], "The light from below.";
};

const SKYBOX: &[Field] = fields! {
    "enabled" "_enabled": Flag, [0.0] => switch, "Whether the sky is drawn, for a camera that clears with it.";
    "use_hdr" "_useHDR": Flag, [1.0] => switch, "Whether light is in physical units, exposed and tone mapped.";
    "env_lighting_type" "_envLightingType": Choice(0, &["hemisphere", "reflection", "diffuse_map"]), [0.0] => switch, "Ambient light alone; with the sky's reflection; or that with a diffuse map.";
    "rotation_angle" "_rotationAngle": Number, [0.0] in 0.0..360.0, "Turns the sky and its light, in degrees.";
};

const FOG: &[Field] = fields! {
    "enabled" "_enabled": Flag, [0.0] => switch, "Whether there is fog.";
    "type" "_type": Choice(0, &["linear", "exp", "exp_squared", "layered"]), [0.0] => switch, "How it grows with distance.";
    "accurate" "_accurate": Flag, [0.0] => switch, "Whether it is worked out for each pixel, and not each vertex.";
    "color" "_fogColor": Color(3), [200.0 / 255.0; 3], "Its colour.";
    "start" "_fogStart": Number, [0.5] in 0.0..100.0, "The distance at which it begins.";
    "end" "_fogEnd": Number, [300.0] in 0.0..500.0, "The distance at which linear fog is full.";
    "density" "_fogDensity": Number, [0.3], "The density of exponential fog.";
    "atten" "_fogAtten": Number, [5.0] in 0.01..100.0, "Divides distance, in all but linear fog.";
    "top" "_fogTop": Number, [1.5] in -10.0..10.0, "The height at which layered fog ends.";
    "range" "_fogRange": Number, [1.2] in 0.01..20.0, "The depth over which layered fog thickens.";
};

const SHADOWS: &[Field] = fields! {
    "enabled" "_enabled": Flag, [0.0] => switch, "Whether meshes cast shadows. A map also needs its light's shadow_enabled.";
    "type" "_type": Choice(0, &["planar", "map"]), [0.0] => switch, "Casters flattened onto one plane, or shadow maps.";
    "size" "_size": Side, [1024.0] in 256.0..2048.0, "The side of each map, in texels.";
    "max_received" "_maxReceived": Whole, [4.0] in 0.0..8.0, "The most spot lights that get a map.";
    "color" "_shadowColor": Color(4), [0.0, 0.0, 0.0, 76.0 / 255.0], "The colour of planar shadows.";
    "plane_direction" "_normal": Vector, [0.0, 1.0, 0.0] in -1.0..1.0, "The normal of their plane.";
    "plane_height" "_distance": Number, [0.0] in -10.0..10.0, "The distance of that plane from the origin.";
    "plane_bias" "_planeBias": Number, [1.0] in 0.0..4.0, "Lifts far shadows off the plane.";
};

const POST: &[Field] = fields! {
    "tone_mapping" "_toneMappingType": Choice(0, &["aces", "linear"]), [0.0] => switch, "The curve that each material applies in HDR.";
};

const CAMERA: &[Field] = fields! {
    "aperture" "_aperture": Choice(0, APERTURES), [19.0], "With the shutter and ISO, it sets the exposure in HDR.";
    "shutter" "_shutter": Choice(0, SHUTTERS), [7.0], "In seconds.";
    "iso" "_iso": Choice(0, &["100", "200", "400", "800"]), [0.0], "The sensitivity.";
    "color" "_color": Color(3), [0.2; 3], "The background, if it clears with a solid colour.";
};

const LIGHT: &[Field] = fields! {
    "color" "_color": Color(3), [1.0; 3], "The light's colour.";
    "use_color_temperature" "_useColorTemperature": Flag, [0.0], "Whether the temperature tints it.";
    "color_temperature" "_colorTemperature": Number, [6550.0] in 1000.0..15000.0, "In kelvins.";
};

const ILLUMINANCE: &[Field] = fields! {
    "illuminance" "_illuminance" "_illuminanceHDR": Number, [65000.0] in 0.0..200_000.0, "In lux.";
    "illuminance_ldr" "_illuminanceLDR": Number, [65000.0 * STANDARD_EXPOSURE] in 0.0..5.0, "Scales the colour.";
};

const PUNCTUAL: &[Field] = fields! {
    "luminance" "_luminance" "_luminanceHDR": Number, [LUMINANCE] in 0.0..20000.0, "In candelas per square metre.";
    "luminance_ldr" "_luminanceLDR": Number, [LUMINANCE * STANDARD_EXPOSURE * 10000.0] in 0.0..5000.0, "Scales the colour.";
    "range" "_range": Number, [1.0] in 0.0..50.0, "The distance at which it has faded out.";
};

const SIZE: &[Field] = fields! {
    "size" "_size": Number, [0.15] in 0.0..2.0, "Its radius.";
};

const BIASES: &[Field] = fields! {
    "shadow_bias" "_shadowBias": Number, [0.00001], "Moves a receiver towards the light.";
    "shadow_normal_bias" "_shadowNormalBias": Number, [0.0] in 0.0..10.0, "Moves a receiver along its normal.";
};

const SPOT: &[Field] = fields! {
    "spot_angle" "_spotAngle": Number, [60.0] in 2.0..180.0, "The whole cone, in degrees.";
    "angle_attenuation_strength" "_angleAttenuationStrength": Number, [0.0], "Softens the cone's edge.";
    "shadow_enabled" "_shadowEnabled": Flag, [0.0], "Whether it gets a shadow map.";
    "shadow_pcf" "_shadowPcf": PCF, [0.0], "The softness of its shadows.";
};

const SUN: &[Field] = fields! {
    "shadow_enabled" "_shadowEnabled": Flag, [0.0] => switch, "Whether it gets a shadow map.";
    "shadow_pcf" "_shadowPcf": PCF, [0.0] => switch, "The softness of its shadows.";
    "shadow_saturation" "_shadowSaturation": Number, [1.0], "How much of its light a shadow takes away.";
    "shadow_distance" "_shadowDistance": Number, [50.0] in 1.0..200.0, "How far from the camera shadows reach.";
    "shadow_invisible_occlusion_range" "_shadowInvisibleOcclusionRange": Number, [200.0] in 0.0..2000.0, "How far outside the view a caster may be.";
    "csm_level" "_csmLevel": Whole, [4.0] in 1.0..4.0 => switch, "The number of cascades.";
    "csm_layer_lambda" "_csmLayerLambda": Number, [0.75], "Splits the cascades evenly at 0, and logarithmically at 1.";
    "csm_optimization_mode" "_csmOptimizationMode": Choice(1, &["none", "remove_duplicates", "disable_rotation_fix"]), [1.0], "How the cascades are fitted and filled.";
    "csm_layers_transition" "_csmLayersTransition": Flag, [0.0] => switch, "Whether cascades blend into each other.";
    "csm_transition_range" "_csmTransitionRange": Number, [0.05] in 0.0..0.1, "The share of a cascade that blends.";
    "shadow_fixed_area" "_shadowFixedArea": Flag, [0.0] => switch, "Whether the map is one box in front of the light's node.";
    "shadow_near" "_shadowNear": Number, [0.1] in 0.0..10.0, "Where that box begins.";
    "shadow_far" "_shadowFar": Number, [10.0] in 0.0..200.0, "Where it ends.";
    "shadow_ortho_size" "_shadowOrthoSize": Number, [5.0] in 0.0..100.0, "Half its width.";
};

/// Of a light's node.
pub const POSITION: Field =
    field("position", &["_lpos"], Vector, &[0.0; 3], "Its place in its parent.").within([-20.0, 20.0]);

/// The classes of a scene's settings, each with its group of parameters.
pub const GLOBALS: [(&str, &str); 5] = [
    ("cc.AmbientInfo", "ambient"),
    ("cc.SkyboxInfo", "skybox"),
    ("cc.FogInfo", "fog"),
    ("cc.ShadowsInfo", "shadows"),
    ("cc.PostSettingsInfo", "post"),
];

pub fn of(class: &str) -> impl Iterator<Item = &'static Field> + use<> {
    let tables: &[&[Field]] = match class {
        "cc.AmbientInfo" => &[AMBIENT],
        "cc.SkyboxInfo" => &[SKYBOX],
        "cc.FogInfo" => &[FOG],
        "cc.ShadowsInfo" => &[SHADOWS],
        "cc.PostSettingsInfo" => &[POST],
        "cc.Camera" => &[CAMERA],
        "cc.DirectionalLight" => &[LIGHT, ILLUMINANCE, SUN, BIASES],
        "cc.RangedDirectionalLight" => &[LIGHT, ILLUMINANCE],
        "cc.PointLight" => &[LIGHT, PUNCTUAL],
        "cc.SphereLight" => &[LIGHT, PUNCTUAL, SIZE],
        "cc.SpotLight" => &[LIGHT, PUNCTUAL, SIZE, SPOT, BIASES],
        _ => &[],
    };
    tables.iter().copied().flatten()
}

/// A number or a flag, as JavaScript would take it.
pub fn number(json: &Json) -> Option<f32> {
    let number = json.as_f64().or_else(|| json.as_bool().map(f64::from)).or_else(|| json.as_str()?.parse().ok());
    number.map(|number| number as f32).filter(|number| number.is_finite())
}

/// The shortest decimal that gives `number` back, and no fraction for a whole one.
pub fn spelled(number: f32) -> Json {
    serde_json::from_str(&number.to_string()).unwrap_or_default()
}

impl Field {
    const fn within(self, range: [f32; 2]) -> Self {
        Self { range, ..self }
    }

    const fn switch(self) -> Self {
        Self { is_switch: true, ..self }
    }

    pub fn param(&self, group: &str) -> Param {
        let kind = match self.spelling {
            Flag => Kind::Bool,
            Number => Kind::Float,
            Whole | Side | Choice(..) => Kind::Int,
            Color(channels) => Kind::Color(channels),
            Tint => Kind::Color(3),
            Vector => Kind::Vector(3),
        };
        let (param, [low, high]) = (Param::new(format!("{group}.{}", self.name), kind, self.help), self.range);
        let param = Param { range: low..=high, is_switch: self.is_switch, ..param };
        match self.spelling {
            Choice(_, names) => {
                let options = names.iter().map(|&name| name.into()).collect();
                Param { options, range: 0.0..=names.len() as f32 - 1.0, ..param }
            }
            Color(_) => Param { limits: 0.0..=1.0, ..param },
            Number if self.name.contains("luminance") => Param { limits: 0.0..=f32::MAX, ..param },
            Side => Param { limits: 2.0..=8192.0, ..param },
            Whole if self.is_switch => Param { limits: low..=high, ..param },
            _ => param,
        }
    }

    /// Its value in `object`.
    pub fn read(&self, object: &Json) -> Value {
        let json = self.keys.iter().map(|&key| &object[key]).find(|json| !json.is_null()).unwrap_or(&Json::Null);
        let lane = |index: usize| {
            let channel = || number(&json[["r", "g", "b", "a"][index]]).map(|level| level / 255.0);
            let found = number(&json[["x", "y", "z", "w"][index]]).or_else(channel);
            found.unwrap_or(self.default[index])
        };
        let scalar = number(json);
        match self.spelling {
            Flag => Value::Bool(scalar.unwrap_or(self.default[0]) != 0.0),
            Number => Value::Float(scalar.unwrap_or(self.default[0])),
            Whole => Value::Int(scalar.unwrap_or(self.default[0]) as u32),
            Choice(first, names) => {
                let index = scalar.and_then(|it| (it as u32).checked_sub(first)).filter(|&it| it < names.len() as u32);
                Value::Int(index.unwrap_or(self.default[0] as u32))
            }
            Side => Value::Int(lane(0) as u32),
            Color(_) | Tint | Vector => Value::Floats((0..self.default.len()).map(lane).collect()),
        }
    }

    /// `value` in the place of `old`, whose other members stay.
    pub fn write(&self, old: &Json, value: &Value) -> Json {
        let numbers = |names: &'static str| names.chars().zip(0..).map(|(name, at)| (name, value.component(at)));
        let channels = |count| numbers("rgba").take(count).map(|(name, it)| (name, (255.0 * it).round())).collect();
        let (new, lanes): (_, Vec<_>) = match self.spelling {
            Flag => return (value.component(0) != 0.0).into(),
            Number | Whole => return spelled(value.component(0)),
            Choice(first, _) => return (first + value.component(0) as u32).into(),
            Tint if old["r"].is_number() => (Json::Null, channels(3)),
            Color(count) => (json!({"__type__": "cc.Color", "r": 0, "g": 0, "b": 0, "a": 255}), channels(count)),
            Tint => (json!({"__type__": "cc.Vec4", "x": 0, "y": 0, "z": 0, "w": 1}), numbers("xyz").collect()),
            Vector => (json!({"__type__": "cc.Vec3"}), numbers("xyz").collect()),
            Side => (json!({"__type__": "cc.Vec2"}), ['x', 'y'].map(|name| (name, value.component(0))).into()),
        };
        let mut json = if old.is_object() { old.clone() } else { new };
        for (name, new) in lanes {
            let lane = &mut json[name.to_string()];
            if number(lane) != Some(new) {
                *lane = spelled(new);
            }
        }
        json
    }
}
