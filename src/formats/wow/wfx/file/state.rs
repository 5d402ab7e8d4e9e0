//! Everything that a pass can set: its type, its stages' operations and its render states.

use std::sync::LazyLock;

use crate::params::{Value, Values};

/// The texture stages. An effect can give operations to the first two.
pub const STAGES: usize = 8;

/// Each list is in the order of the game's numbers.
pub const PASS_TYPES: &[&str] = &[
    "Opaque",
    "AlphaKey",
    "Alpha",
    "Add",
    "Mod",
    "Mod2x",
    "ModAdd",
    "InvSrcAlphaAdd",
    "InvSrcAlphaOpaque",
    "SrcAlphaOpaque",
    "NoAlphaAdd",
    "ConstantAlpha",
];
pub const OPERATIONS: &[&str] = &["Mod", "Mod2x", "Add", "PassThru", "Decal", "Fade"];
pub const GENERATORS: &[&str] = &[
    "TexGen_Disable",
    "TexGen_Object",
    "TexGen_World",
    "TexGen_View",
    "TexGen_ViewReflection",
    "TexGen_ViewNormal",
    "TexGen_SphereMap",
];
pub const TRANSFORMS: &[&str] = &["TS_PassThru", "TS_Affine", "TS_Proj"];
pub const FLAG: &[&str] = &["false", "true"];
pub(super) const CULLING: &[&str] = &["None", "Clockwise", "CounterClockwise"];
pub(super) const COMPARISONS: &[&str] = &["LessEqual", "Equal", "GreaterEqual", "Less"];

/// What a state holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Color,
    Float,
    ThreeFloats,
    /// Any of these bits.
    Mask(u32),
    /// An index into these names.
    Choice(&'static [&'static str]),
}

#[derive(Debug)]
pub struct State {
    pub name: String,
    /// Its name as a parameter and as a uniform: `mat_diffuse`, `tex_gen0`.
    pub key: String,
    pub form: Form,
    pub default: Value,
    pub stage: Option<usize>,
    pub help: &'static str,
}

pub static STATES: LazyLock<Vec<State>> = LazyLock::new(|| {
    use Form::*;
    let (int, black) = (Value::Int, || Value::from([0.0; 4]));
    let whole = [
        ("PassType", Choice(PASS_TYPES), int(0), "the blending, the alpha test and the fog colour."),
        ("MatDiffuse", Color, [1.0; 4].into(), "the colour of a mesh that has no vertex colours."),
        ("MatEmissive", Color, black(), "added to the lit colour."),
        ("MatSpecular", Color, black(), "the colour of highlights."),
        ("MatSpecularExp", Float, 0.0.into(), "the exponent of highlights; 0 for none."),
        ("SceneAmbient", Color, black(), "added to the ambient light."),
        ("Lighting", Choice(FLAG), int(1), "false passes the vertex colour through."),
        ("NormalizeNormals", Choice(FLAG), int(0), "false lets a model's scale change the strength of its light."),
        ("DepthTest", Choice(FLAG), int(1), "false draws at any depth."),
        ("DepthFunc", Choice(COMPARISONS), int(0), "the depth comparison."),
        ("DepthWrite", Choice(FLAG), int(1), "whether depth is written."),
        ("ColorWrite", Mask(15), int(15), "the sum of 1 red, 2 blue, 4 green and 8 alpha."),
        ("Culling", Choice(CULLING), int(1), "the winding that is not drawn."),
        ("ClipPlaneMask", Mask(63), int(0), "a bit for each of the six clip planes."),
        ("ConstBlendAlpha", Float, 0.0.into(), "the weight of a ConstantAlpha pass."),
        ("PointScale", Float, 1.0.into(), "the size of a point, in pixels."),
        ("PointScaleAttenuation", ThreeFloats, [1.0, 0.0, 0.0].into(), "divides the size by sqrt(A + B d + C d d)."),
        ("PointScaleMin", Float, 0.0.into(), "the least size of a point."),
        ("PointScaleMax", Float, 1.0.into(), "the greatest size of a point."),
        ("PointSprite", Choice(FLAG), int(0), "whether the textures span each point."),
    ];
    let each = [
        ("ColorOp", Choice(OPERATIONS), int(0), "how the stage's texel joins the colour."),
        ("AlphaOp", Choice(OPERATIONS), int(0), "how the stage's texel joins the alpha."),
        ("TexGen", Choice(GENERATORS), int(0), "where the stage's coordinates come from."),
        ("TextureShader", Choice(TRANSFORMS), int(0), "how the stage's matrix is applied."),
        ("TexLodBias", Float, 0.0.into(), "added to the stage's mip level."),
    ];
    let staged = (0..STAGES)
        .flat_map(|stage| each.iter().skip(if stage < 2 { 0 } else { 2 }).map(move |row| (row.clone(), Some(stage))));
    let state = |((name, form, default, help), stage): ((&str, _, _, _), Option<usize>)| {
        let name = stage.map_or(name.into(), |stage| format!("{name}{stage}"));
        let key = name.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
        State { key: key.skip(1).collect(), name, form, default, stage, help }
    };
    whole.into_iter().map(|row| (row, None)).chain(staged).map(state).collect()
});

/// The number of `name` among `names`, in any letter case.
pub fn number_of(names: &[&str], name: &str) -> Option<u32> {
    names.iter().position(|known| known.eq_ignore_ascii_case(name)).map(|index| index as u32)
}

/// The keys of the `states` that have no effect because another state is at its default, each with the reason.
pub fn idle(states: &Values) -> impl Iterator<Item = (&'static str, &'static str)> {
    let number = |key: &str| states.get(key).map(|value| value.component(0));
    let is_held = |key| number(key).is_some_and(|size| size > 1.0) && number("point_scale_max").is_none();
    let is_constant = states.get("pass_type") == number_of(PASS_TYPES, "ConstantAlpha").map(Value::Int).as_ref();
    let all = [
        (is_held("point_scale"), "point_scale", "PointScale is held to PointScaleMax, which is 1 unless it is set"),
        (
            is_held("point_scale_min"),
            "point_scale_min",
            "PointScaleMin is held to PointScaleMax, which is 1 unless it is set",
        ),
        (
            is_constant && number("const_blend_alpha").is_none(),
            "pass_type",
            "a ConstantAlpha pass is invisible while ConstBlendAlpha is 0, as it is unless it is set",
        ),
    ];
    all.into_iter().filter_map(|(holds, key, reason)| holds.then_some((key, reason)))
}

impl State {
    pub fn named(name: &str) -> Option<&'static Self> {
        STATES.iter().find(|state| state.name.eq_ignore_ascii_case(name))
    }

    /// Whether a `RenderState` call sets it.
    pub fn is_render_state(&self) -> bool {
        !matches!(self.form, Form::Choice(PASS_TYPES | OPERATIONS))
    }

    /// `value` as an effect would write it.
    pub fn spell(&self, value: &Value) -> String {
        match (self.form, value) {
            (Form::Choice(names @ (CULLING | COMPARISONS)), &Value::Int(n)) => format!("{n} ({})", names[n as usize]),
            (Form::Choice(names), &Value::Int(number)) => names[number as usize].into(),
            (Form::Color, _) => {
                [3, 0, 1, 2].map(|index| format!("{:02X}", (value.component(index) * 255.0).round() as u8)).concat()
            }
            _ => value.to_string(),
        }
    }
}
