//! What the Cocos engine would supply: constants, macros, vertex attributes and stock textures.

use super::switches::Defines;
use crate::scene::{Sampler, Texture};
use crate::shader::Translated;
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

/// Has Slicelight's own chunks fog by the formula of a game's environment.
pub const GAME_FOG: &str = "SL_GAME_FOG";

/// The pipeline's macros in the editor's new scene, with `changes`. Shadow maps are packed into 8-bit channels, which
/// every device can draw.
pub fn macros(changes: &[(&str, u32)]) -> Defines {
    let on = ["CC_USE_HDR", "CC_SUPPORT_CASCADED_SHADOW_MAP", "CC_SHADOWMAP_FORMAT"].map(|name| (name, 1));
    let off = ["CC_USE_IBL", "CC_USE_DIFFUSEMAP", "CC_IBL_CONVOLUTED"].map(|name| (name, 0));
    let all = on.iter().chain(&off).chain(&[("CC_USE_FOG", 4)]).chain(changes);
    all.map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

/// The geometry that a vertex stage expects. A particle or a trail is emulated from the mesh's UVs, and fills the quad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Geometry {
    Mesh,
    /// Its positions are already in the world.
    Sprite,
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
            Self::Sprite => sprite_attribute,
            Self::Particle => particle_attribute,
            Self::Trail => trail_attribute,
        };
        // The engine's chunks state sets 0 and 2, and its compiler puts a material's own resources in set 1.
        let unstated = naga::ResourceBinding { group: 1, binding: 0 };
        Dialect { attribute, signed_depth: false, resolution: None, first_color: Some("cc_FragColor"), unstated }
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

const SPRITE_POSITION: &str = "sl_world * vec4(sl_position, 1.0)";

fn sprite_attribute(name: &str, ty: &str, location: Option<i64>) -> Option<&'static str> {
    if name == "a_position" { Some(SPRITE_POSITION) } else { mesh_attribute(name, ty, location) }
}

/// Whether it is drawn as a [`Geometry::Sprite`].
pub fn draws_sprite(program: &Translated) -> bool {
    program.stages.preview.attribute.and_then(|value| value("a_position", "vec3", None)) == Some(SPRITE_POSITION)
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
