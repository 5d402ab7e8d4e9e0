//! What the Cocos engine would supply: constants, vertex attributes, uniforms and stock textures.

use crate::params::Value;
use crate::scene::{Fill, Input, Sampler, Source, Texture, input};
use crate::shader::Member;
use crate::shader::glsl::Dialect;

pub const CONSTANTS: [(&str, &str); 10] = [
    ("CC_DEVICE_SUPPORT_FLOAT_TEXTURE", "1"),
    ("CC_DEVICE_MAX_VERTEX_UNIFORM_VECTORS", "1024"),
    ("CC_DEVICE_MAX_FRAGMENT_UNIFORM_VECTORS", "1024"),
    ("CC_EFFECT_USED_VERTEX_UNIFORM_VECTORS", "128"),
    ("CC_EFFECT_USED_FRAGMENT_UNIFORM_VECTORS", "128"),
    ("CC_DEVICE_CAN_BENEFIT_FROM_INPUT_ATTACHMENT", "0"),
    ("CC_ENABLE_CLUSTERED_LIGHT_CULLING", "0"),
    ("CC_PLATFORM_ANDROID_AND_WEBGL", "0"),
    ("CC_ENABLE_WEBGL_HIGHP_STRUCT_VALUES", "0"),
    ("CC_JOINT_UNIFORM_CAPACITY", "30"),
];

/// The geometry that a vertex stage expects. Other kinds than a mesh are emulated from the mesh's UVs, as one particle
/// that fills the quad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Geometry {
    Mesh,
    Particle,
    Trail,
}

impl Geometry {
    pub fn of(mentions: impl Fn(&str) -> bool) -> Self {
        match (mentions("frameTile_velLenScale"), mentions("CC_DRAW_WIRE_FRAME")) {
            (false, _) => Self::Mesh,
            (true, false) => Self::Particle,
            (true, true) => Self::Trail,
        }
    }

    pub fn dialect(self) -> Dialect {
        let attribute = match self {
            Self::Mesh => mesh_attribute,
            Self::Particle => particle_attribute,
            Self::Trail => trail_attribute,
        };
        // The engine's chunks state sets 0 and 2, and its compiler puts a material's own resources in set 1.
        let unstated = naga::ResourceBinding { group: 1, binding: 0 };
        Dialect { attribute, signed_depth: false, resolution: None, unstated }
    }
}

fn mesh_attribute(name: &str, _: &str, _: Option<i64>) -> Option<&'static str> {
    Some(match name {
        "a_position" => "vec4(sl_position, 1.0)",
        "a_normal" => "vec4(sl_normal, 0.0)",
        "a_tangent" => "sl_tangent",
        "a_texCoord" | "a_uv0" => "vec4(sl_uv, 0.0, 1.0)",
        "a_texCoord1" => "vec4(sl_uv1, 0.0, 1.0)",
        "a_color" => "sl_color",
        "a_color1" => "vec4(1.0)",
        "a_weights" => "vec4(1.0, 0.0, 0.0, 0.0)",
        "a_vertexId" => "vec4(float(gl_VertexIndex))",
        "a_matWorld0" => "vec4(sl_world[0].xyz, sl_world[3].x)",
        "a_matWorld1" => "vec4(sl_world[1].xyz, sl_world[3].y)",
        "a_matWorld2" => "vec4(sl_world[2].xyz, sl_world[3].z)",
        "a_color2"
        | "a_joints"
        | "a_jointAnimInfo"
        | "a_lightingMapUVParam"
        | "a_localShadowBiasAndProbeId"
        | "a_reflectionProbeData"
        | "a_sh_linear_const_r"
        | "a_sh_linear_const_g"
        | "a_sh_linear_const_b"
        | "a_dist"
        | "a_lineDistance"
        | "a_batch_id"
        | "a_batch_uv"
        | "a_texCoord2"
        | "a_texCoord3"
        | "a_texCoord4" => "vec4(0.0)",
        _ => return None,
    })
}

fn particle_attribute(name: &str, ty: &str, location: Option<i64>) -> Option<&'static str> {
    Some(match name {
        "a_position" | "a_position_starttime" | "a_rotation" | "a_rndSeed" => "vec4(0.0)",
        "a_texCoord" | "a_uv" => "vec4(sl_uv.x, 1.0 - sl_uv.y, 0.0, 0.0)",
        "a_texCoord1" | "a_size_fid" => "vec4(2.0, 2.0, 2.0, 0.0)",
        "a_texCoord3" => "vec4(0.5 * sl_position, 1.0)",
        "a_size_uv" => "vec4(2.0, 2.0, 2.0, sl_uv.x)",
        "a_rotation_uv" => "vec4(0.0, 0.0, 0.0, 1.0 - sl_uv.y)",
        "a_dir_life" => "vec4(0.0, 0.0, 0.0, 1.0)",
        _ => return mesh_attribute(name, ty, location),
    })
}

fn trail_attribute(name: &str, ty: &str, location: Option<i64>) -> Option<&'static str> {
    Some(match name {
        "a_position" => "vec4(2.0 * sl_uv.x - 1.0, 0.0, 0.0, 1.0)",
        "a_texCoord" => "vec4(sl_uv.y, 2.0, sl_uv)",
        "a_texCoord1" => "vec4(1.0, 0.0, 0.0, 0.0)",
        _ => return mesh_attribute(name, ty, location),
    })
}

/// A uniform's name, the scene input that fills it and its component count, and constants for the remaining components.
type Row = (&'static str, Option<(&'static Input, u32)>, &'static [f32]);

const UNIFORMS: [Row; 25] = [
    ("cc_screenSize", Some((input::SCREEN_SIZE, 4)), &[]),
    ("cc_nativeSize", Some((input::SCREEN_SIZE, 4)), &[]),
    ("cc_matView", Some((input::VIEW, 16)), &[]),
    ("cc_matViewInv", Some((input::VIEW_INVERSE, 16)), &[]),
    ("cc_matProj", Some((input::PROJECTION, 16)), &[]),
    ("cc_matProjInv", Some((input::PROJECTION_INVERSE, 16)), &[]),
    ("cc_matViewProj", Some((input::VIEW_PROJECTION, 16)), &[]),
    ("cc_matViewProjInv", Some((input::VIEW_PROJECTION_INVERSE, 16)), &[]),
    ("cc_cameraPos", Some((input::CAMERA_POSITION, 3)), &[1.0]),
    ("cc_surfaceTransform", None, &[0.0, 0.0, 1.0, 0.0]),
    ("cc_screenScale", None, &[1.0; 4]),
    ("cc_exposure", None, &[1.0, 1.0, 0.0, 1.0]),
    ("cc_mainLitDir", Some((input::FROM_LIGHT, 3)), &[]),
    ("cc_mainLitColor", Some((input::DIFFUSE, 3)), &[1.0]),
    ("cc_ambientSky", Some((input::AMBIENT, 3)), &[1.0]),
    ("cc_ambientGround", Some((input::AMBIENT, 3)), &[1.0]),
    ("cc_fogColor", Some((input::FOG_COLOR, 3)), &[1.0]),
    ("cc_fogBase", Some((input::FOG_RANGE, 2)), &[]),
    ("cc_fogAdd", None, &[1.0, 1.0, 1.0, 0.0]),
    ("cc_nearFar", Some((input::NEAR_FAR, 2)), &[]),
    ("cc_matWorld", Some((input::WORLD, 16)), &[]),
    ("cc_matWorldIT", Some((input::WORLD_INVERSE_TRANSPOSE, 16)), &[]),
    ("cc_shadowColor", None, &[0.0, 0.0, 0.0, 0.3]),
    ("cc_planarNDInfo", None, &[0.0, 1.0, 0.0, 0.0]),
    ("cc_size_rotation", None, &[2.0, 2.0]),
];

/// Linear-space inputs, for a program that gamma-encodes its result with a square root.
const LINEAR: [Row; 4] = [
    ("cc_mainLitColor", Some((input::LINEAR_DIFFUSE, 3)), &[1.0]),
    ("cc_ambientSky", Some((input::LINEAR_AMBIENT, 3)), &[1.0]),
    ("cc_ambientGround", Some((input::LINEAR_AMBIENT, 3)), &[1.0]),
    ("cc_fogColor", Some((input::LINEAR_FOG_COLOR, 3)), &[1.0]),
];

/// Inputs for a program that also divides its diffuse light by pi.
const PHYSICAL: [Row; 1] = [("cc_mainLitColor", Some((input::LINEAR_DIFFUSE, 3)), &[std::f32::consts::PI])];

const PARTICLES: [Row; 4] = [
    ("scale", None, &[1.0; 4]),
    ("frameTile_velLenScale", None, &[1.0, 1.0, 0.0, 1.0]),
    ("nodeRotation", None, &[0.0, 0.0, 0.0, 1.0]),
    ("u_worldRot", None, &[0.0, 0.0, 0.0, 1.0]),
];

/// The uniforms that the engine fills for one program.
pub struct EngineUniforms(Vec<Row>);

impl EngineUniforms {
    /// `calls` tells whether the program calls a function.
    pub fn new(geometry: Geometry, calls: impl Fn(&str) -> bool) -> Self {
        let linear = calls("LinearToSRGB");
        let physical = linear
            && ["CCStandardShadingBase", "GGXMobile", "D_GGX", "BRDFApprox", "IntegratedGFApprox"]
                .into_iter()
                .any(&calls);
        let tables: [(bool, &[Row]); 4] =
            [(physical, &PHYSICAL), (linear, &LINEAR), (geometry != Geometry::Mesh, &PARTICLES), (true, &UNIFORMS)];
        Self(tables.into_iter().filter(|(used, _)| *used).flat_map(|(_, rows)| rows).copied().collect())
    }

    pub fn fills(&self, member: &Member) -> Vec<Fill> {
        let fill = |first, count, input| member.fill(first, count, Source::Input(input));
        let constant = |first, numbers: &[f32]| {
            member.fill(first, numbers.len() as u32, Source::Constant(Value::Floats(numbers.into())))
        };
        match (member.name.as_str(), self.0.iter().find(|row| row.0 == member.name)) {
            (_, Some(&(_, Some((input, count)), constants))) => {
                [fill(0, count, input), constant(count, constants)].concat()
            }
            (_, Some(&(_, None, constants))) => constant(0, constants),
            ("cc_time", _) => {
                [fill(0, 1, input::TIME), constant(1, &[1.0 / 60.0]), fill(2, 1, input::FRAME), fill(3, 1, input::TIME)]
                    .concat()
            }
            ("cc_viewPort", _) => fill(2, 2, input::SCREEN_SIZE),
            (name, _) => {
                name.strip_prefix("sl_").and_then(Input::named).map_or(Vec::new(), |input| fill(0, u32::MAX, input))
            }
        }
    }
}

/// The engine's textures, by the names that a property's value may have.
pub fn stock_texture(name: &str) -> Texture {
    match name.split('-').next().unwrap_or_default() {
        "white" => Texture::solid([255; 4]),
        "black" => Texture::solid([0, 0, 0, 255]),
        "grey" => Texture::solid([119, 119, 119, 255]),
        "normal" => Texture::solid([127, 127, 255, 255]),
        "empty" => Texture::solid([0; 4]),
        _ => {
            let checker = |x: u32, y: u32| {
                if (x / 8 + y / 8).is_multiple_of(2) { [221, 221, 221, 255] } else { [85, 85, 85, 255] }
            };
            Texture::image(image::RgbaImage::from_fn(16, 16, |x, y| checker(x, y).into()), Sampler::REPEAT)
        }
    }
}
