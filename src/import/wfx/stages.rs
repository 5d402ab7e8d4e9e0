//! What a pass computes, as WGSL: from its fixed-function operations, or from our stand-ins for the game's programs.
//!
//! In these expressions `v` is the vertex colour, `c` the lit colour, and `t0` and `t1` the texels.

use super::states::States;
use crate::diag::{Diagnostic, Report, Result};
use crate::format::wfx::{Call, Effect, WfxFile};

/// Map objects store half-bright vertex colours, which their pixel stage doubles.
const HALF: f32 = 127.0 / 255.0;

const MULTIPLIED: &str = "select(v, vec4f(v.rgb * saturate(light) + states.mat_emissive.rgb, v.a), lit)";
const UNIFIED: &str = "select(v, vec4f(127.0 / 255.0 * saturate(light) + v.rgb + states.mat_emissive.rgb, v.a), lit)";
const MATERIAL: &str =
    "states.mat_diffuse * vec4f(select(vec3f(1.0), saturate(light), lit), 1.0) + vec4f(states.mat_emissive.rgb, 0.0)";
const FIXED: &str = "select(v, vec4f(v.rgb * light + states.mat_emissive.rgb, v.a), lit)";
const MESH_UVS: &str = "vec4f(in.uv, in.uv1)";
const REFLECTED: &str = "vec4f(in.uv, spaces.reflected.xy)";
const PROJECTED: &str = "spaces.view.xyxy";

/// Name, lit colour, coordinates, and the grey of a mesh with no vertex colours.
const VERTEX_SHADERS: [(&str, &str, &str, Option<f32>); 11] = [
    ("MapObjDiffuse_T1", MULTIPLIED, MESH_UVS, Some(HALF)),
    ("MapObjSpecular_T1", MULTIPLIED, MESH_UVS, Some(HALF)),
    ("MapObjDiffuse_T1_Refl", MULTIPLIED, REFLECTED, Some(HALF)),
    ("MapObjUDiffuse_T1", UNIFIED, MESH_UVS, Some(0.0)),
    ("MapObjUSpecular_T1", UNIFIED, MESH_UVS, Some(0.0)),
    ("MapObjUDiffuse_T1_Refl", UNIFIED, REFLECTED, Some(0.0)),
    ("MapObjUDiffuse_Comp", UNIFIED, MESH_UVS, Some(0.0)),
    ("CDiffuse_T1", MULTIPLIED, MESH_UVS, None),
    ("Color_T1", "v", MESH_UVS, None),
    ("Diffuse_Proj_Proj", MATERIAL, PROJECTED, None),
    ("Color_Proj_Proj", "v", PROJECTED, None),
];

const DOUBLED: &str = "vec4f(2.0 * c.rgb * t0.rgb, c.a)";

/// Name, result, and the value of a second texture that changes nothing.
const PIXEL_SHADERS: [(&str, &str, u8); 10] = [
    ("MapObjDiffuse", "vec4f(2.0 * c.rgb * t0.rgb, c.a * t0.a)", 255),
    ("MapObjOpaque", DOUBLED, 255),
    ("MapObjSpecular", DOUBLED, 255),
    ("MapObjMetal", DOUBLED, 255),
    ("MapObjEnv", "vec4f(2.0 * c.rgb * t0.rgb + t0.a * t1.rgb, c.a)", 0),
    ("MapObjEnvMetal", "vec4f(2.0 * c.rgb * t0.rgb + t0.rgb * t0.a * t1.rgb, c.a)", 0),
    // Meshes have no second vertex colour to mix by; at its default of 1 only the first texture shows.
    ("MapObjComposite", "vec4f(2.0 * c.rgb * t0.rgb, c.a * t0.a)", 255),
    ("Combiners_Mod", "c * t0", 255),
    ("Combiners_Mod_Mod", "c * t0 * t1", 255),
    ("Combiners_Mod_Add", "c * t0 + t1", 0),
];

/// Each with `T` for the stage's texel and `P` for the previous stage's result.
const OPERATIONS: [(&str, &str); 6] = [
    ("Mod", "T * P"),
    ("Mod2x", "2.0 * T * P"),
    ("Add", "T + P"),
    ("PassThru", "P"),
    ("Decal", "mix(T, P, P.a)"),
    ("Fade", "mix(P, T, c.a)"),
];

/// By `TexGen` number; the first is the mesh's own coordinates.
const GENERATED: [&str; 6] = [
    "spaces.object.xy",
    "spaces.world.xy",
    "spaces.view.xy",
    "spaces.reflected.xy",
    "spaces.normal.xy",
    "0.5 * spaces.reflected.xy + 0.5",
];

pub struct Stages {
    color: &'static str,
    coordinates: String,
    /// The body of `combine`.
    combine: String,
    pub two_textures: bool,
    /// The grey of a mesh with no vertex colours; `None` takes `MatDiffuse`.
    pub plain_color: Option<f32>,
    /// What the second texture holds until a user binds one.
    pub neutral_texel: u8,
}

/// The row of `table` that the call `name` in `pass` asks for.
fn named<'a, T>(
    file: &WfxFile,
    pass: &Call,
    name: &str,
    table: &'a [T],
    key: impl Fn(&T) -> &'static str,
) -> Result<&'a T> {
    let call = pass.child(name).ok_or_else(|| file.error(pass.start, format!("this pass has no `{name}`")))?;
    let found = table.iter().find(|row| key(row).eq_ignore_ascii_case(call.argument(0)));
    found.ok_or_else(|| Diagnostic::unknown(name, call.argument(0), table.iter().map(key)).at(file.place(call.start)))
}

impl Stages {
    pub fn stand_in(file: &WfxFile, pass: &Call) -> Result<Self> {
        let &(_, color, coordinates, plain_color) = named(file, pass, "VertexShader", &VERTEX_SHADERS, |row| row.0)?;
        let &(_, result, neutral_texel) = named(file, pass, "PixelShader", &PIXEL_SHADERS, |row| row.0)?;
        Ok(Self {
            color,
            coordinates: coordinates.into(),
            combine: format!("return {result};"),
            two_textures: result.contains("t1"),
            plain_color,
            neutral_texel,
        })
    }

    pub fn fixed(file: &WfxFile, pass: &Call, effect: &Effect, states: &States, report: &mut Report) -> Self {
        let two_textures = pass.argument(0) == "2" || pass.child("ColorOp1").or(pass.child("AlphaOp1")).is_some();
        let mut combine = String::from("var p = c;");
        for stage in 0..=usize::from(two_textures) {
            let [color, alpha] = ["ColorOp", "AlphaOp"].map(|call| {
                let call = format!("{call}{stage}");
                // The game reads a missing or unknown operation as Mod.
                let row = pass.child(&call).and_then(|_| {
                    named(file, pass, &call, &OPERATIONS, |row| row.0).map_err(|unknown| report.warn(unknown)).ok()
                });
                row.unwrap_or(&OPERATIONS[0]).1.replace('T', &format!("t{stage}")).replace('P', "p")
            });
            combine += &format!("\n    p = saturate(vec4f(({color}).rgb, ({alpha}).a));");
        }
        let [first, second] = [0, 1].map(|stage| {
            states.generators[stage].checked_sub(1).map_or(["in.uv", "in.uv1"][stage], |index| GENERATED[index])
        });
        let is_map_object = effect
            .shader
            .iter()
            .filter_map(|pass| pass.child("VertexShader"))
            .any(|call| call.argument(0).to_lowercase().starts_with("mapobj"));
        let adds = pass.child("ColorOp1").is_some_and(|call| call.argument(0).eq_ignore_ascii_case("Add"));
        Self {
            color: FIXED,
            coordinates: format!("vec4f({first}, {second})"),
            combine: combine + "\n    return p;",
            two_textures,
            plain_color: is_map_object.then_some(HALF),
            neutral_texel: if adds { 0 } else { 255 },
        }
    }

    /// The functions that complete `wfx.wgsl`.
    pub fn wgsl(&self, fog_target: &str) -> String {
        let Self { color, coordinates, combine, .. } = self;
        format!(
            "\nfn vertex_color(v: vec4f, light: vec3f, lit: bool) -> vec4f {{\n    return {color};\n}}\n\
             \nfn coordinates(in: Vertex, spaces: Spaces) -> vec4f {{\n    return {coordinates};\n}}\n\
             \nfn combine(c: vec4f, t0: vec4f, t1: vec4f) -> vec4f {{\n    {combine}\n}}\n\
             \nfn fog_target() -> vec3f {{\n    return {fog_target};\n}}\n"
        )
    }
}
