//! The parameters of an effect: an override for each state, and what the application would supply.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use glam::Mat4;

use super::file::state::{FLAG, Form, PASS_TYPES, STAGES, STATES, State};
use crate::options::CompileRequest;
use crate::params::{Kind, Param, Value, Values};
use crate::scene::Material;

/// The last option of a state: it is not set, and so follows the material or the game's default.
const UNSET: &str = "Default";

/// The default clip planes. The first three pass through the origin. Each clips part of the visible side, and together
/// they leave some of it.
const CLIP_PLANES: [[f32; 4]; 6] = [
    [1.0, 0.0, 0.0, 0.0],
    [0.0, 1.0, 0.0, 0.0],
    [1.0, 1.0, 0.0, 0.0],
    [-1.0, 0.0, 0.0, 0.5],
    [0.0, -1.0, 0.0, 0.5],
    [-1.0, -1.0, 0.0, 0.75],
];

/// A parameter by its short name, with its default and the stage that it belongs to.
struct Setting(Param, Value, Option<usize>);

/// A choice among `names`, or none of them.
pub fn choice(key: &str, names: &[&str], help: impl Into<String>) -> (Param, Value) {
    let options: Vec<_> = names.iter().chain(&[UNSET]).map(ToString::to_string).collect();
    let range = 0.0..=names.len() as f32;
    (Param { is_switch: true, options, range, ..Param::new(key, Kind::Int, help) }, Value::Int(names.len() as u32))
}

fn of_state(state: &State) -> Setting {
    let (key, help) = (&*state.key, format!("{}: {}", state.name, state.help));
    let param = match state.form {
        Form::Choice(names) => {
            let (param, unset) = choice(key, names, help);
            return Setting(param, unset, state.stage);
        }
        Form::Color => Param { takes_argb: true, ..Param::new(key, Kind::Color(4), help) },
        Form::ThreeFloats => Param::new(key, Kind::Vector(3), help),
        Form::Mask(bits) => {
            let range = 0.0..=bits as f32;
            Param { is_switch: true, limits: range.clone(), range, ..Param::new(key, Kind::Int, help) }
        }
        Form::Float => {
            // The blend constant is no uniform.
            let is_switch = key == "const_blend_alpha";
            let range = match key {
                _ if is_switch => 0.0..=1.0,
                _ if state.stage.is_some() => -8.0..=8.0,
                _ => 0.0..=128.0,
            };
            Param { is_switch, range, ..Param::new(key, Kind::Float, help) }
        }
    };
    Setting(param, state.default.clone(), state.stage)
}

static SETTINGS: LazyLock<Vec<Setting>> = LazyLock::new(|| {
    let float = |key, help, value: f32, most: f32| {
        let param = Param { range: 0.0..=most, limits: 0.0..=f32::MAX, ..Param::new(key, Kind::Float, help) };
        (param, value.into())
    };
    let whole = [
        choice("blend", PASS_TYPES, "The material's blend mode, which a pass of type Default takes."),
        choice("specular", FLAG, "Whether a pass uses its Specular shader. By default, if it has a highlight."),
        float(
            "night",
            "How far a building's windows glow at least. Under Light.dbc they also follow the hour.",
            0.0,
            1.0,
        ),
        float("second_alpha", "Multiplies the second vertex alpha, by which Composite mixes.", 1.0, 1.0),
        float("shadow_range", "The depth that a shadow map stores as 1; at 0, the far side of the scene.", 0.0, 4000.0),
    ];
    let planes = CLIP_PLANES.into_iter().enumerate().map(|(index, plane)| {
        let help =
            format!("A,B,C,D for bit {index} of ClipPlaneMask: the world where Ax + By + Cz + D < 0 is cut away.");
        (Param::new(format!("clip_plane{index}"), Kind::Vector(4), help), plane.into())
    });
    let matrices = (0..STAGES).map(|stage| {
        let help = "The matrix of TS_Affine and TS_Proj, column by column; the last column moves.";
        let param = Param::new(format!("tex_matrix{stage}"), Kind::Vector(16), help);
        Setting(param, Mat4::IDENTITY.to_cols_array().into(), Some(stage))
    });
    let supplied = whole.into_iter().chain(planes).map(|(param, value)| Setting(param, value, None));
    STATES.iter().map(of_state).chain(supplied).chain(matrices).collect()
});

/// The value that `request` gives `param`. A wrong one is reported when it is applied.
pub fn given(request: &CompileRequest, param: &Param) -> Option<Value> {
    param.parse(request.value(&format!("material.{}", param.name))?).ok()
}

#[derive(Default)]
pub struct Settings {
    /// What the user has set, but for the choices that are unset.
    given: Values,
    unset: Vec<&'static str>,
    /// The parameters' initial values.
    initial: Values,
    /// The uniforms that each pass keeps for itself, until the user sets one for all.
    pub varied: BTreeSet<String>,
    /// The stages that have parameters even without a texture.
    stages: BTreeSet<usize>,
}

impl Settings {
    pub fn new(request: &CompileRequest) -> Self {
        let mut settings = Self { stages: [0, 1].into(), ..Self::default() };
        for Setting(param, default, stage) in SETTINGS.iter() {
            let Some(value) = given(request, param) else { continue };
            settings.stages.extend(*stage);
            if !param.options.is_empty() && value == *default {
                settings.unset.push(&param.name);
            } else {
                settings.given.insert(param.name.clone(), value);
            }
        }
        settings
    }

    /// The number that the user chose for `key`.
    pub fn chosen(&self, key: &str) -> Option<u32> {
        self.given.get(key).map(|value| value.component(0) as u32)
    }

    pub fn is_given(&self, key: &str) -> bool {
        self.given.contains_key(key)
    }

    /// Whether an effect or the user sets a state of `stage`.
    pub fn names_stage(&self, stage: usize) -> bool {
        self.stages.contains(&stage)
    }

    /// A pass's `states` with the user's over them.
    pub fn over(&self, states: &Values) -> Values {
        let kept = states.iter().filter(|(key, _)| !self.unset.contains(&key.as_str()));
        kept.chain(&self.given).map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    /// Sets the parameters to their `initial` values, for passes that set the states in `all`.
    pub fn cover<'a>(&mut self, initial: Values, all: impl Iterator<Item = &'a Values>) {
        for states in all {
            for State { key, default, stage, .. } in STATES.iter() {
                if states.contains_key(key) {
                    self.stages.extend(stage);
                }
                if states.get(key).unwrap_or(default) != initial.get(key).unwrap_or(default) {
                    self.varied.insert(key.clone());
                }
            }
        }
        self.initial = initial;
    }

    /// Gives `material` the parameters and their values.
    pub fn describe(&self, material: Material) -> Material {
        SETTINGS.iter().fold(material, |material, Setting(param, default, stage)| {
            let hidden =
                |stage| !self.stages.contains(&stage) && !material.textures.contains_key(&format!("texture{stage}"));
            if stage.is_some_and(hidden) {
                return material;
            }
            let is_uniform = !param.is_switch && self.varied.contains(&param.name);
            let param = Param { is_switch: param.is_switch || is_uniform, is_uniform, ..param.clone() };
            let value = self.initial.get(&param.name).unwrap_or(default).clone();
            material.with_param(param, value)
        })
    }
}
