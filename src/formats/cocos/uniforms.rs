//! Where the numbers of the engine's uniforms come from.

use std::f32::consts::PI;

use glam::{Mat4, Vec4};

use super::engine::Geometry;
use crate::params::{Value, Values};
use crate::scene::input::{self, SIGNED_DEPTH};
use crate::scene::{Environment, Fill, Input, Source};
use crate::shader::{Member, Translated};

/// The frame's value that is 1 if the sun's shadow map is drawn, in an environment that is not the engine's.
pub const IS_SHADOWED: &str = "sun_is_shadowed";
/// The side of the cube that reflects a panorama. It is also that of a game's sky.
pub const SKY_SIDE: u32 = 128;

/// What gives an effect its light and fog.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Feed {
    /// The settings of a scene, through the engine's pipeline.
    Engine,
    /// A game's environment. The pipeline adds shadows and extra lights.
    Game,
    /// The same, for a panorama.
    Panorama,
    /// The environment alone. The camera stands in for a light's, so that passes for shadows and extra lights draw too.
    #[default]
    Bare,
}

/// Those that the pipeline gives a step under any feed that has one.
const OF_STEP: [&str; 23] = [
    "cc_matLightView",
    "cc_matLightViewProj",
    "cc_shadowInvProjDepthInfo",
    "cc_shadowProjDepthInfo",
    "cc_shadowProjInfo",
    "cc_shadowNFLSInfo",
    "cc_shadowWHPBInfo",
    "cc_shadowLPNNInfo",
    "cc_shadowColor",
    "cc_planarNDInfo",
    "cc_csmViewDir0",
    "cc_csmViewDir1",
    "cc_csmViewDir2",
    "cc_csmAtlas",
    "cc_matCSMViewProj",
    "cc_csmProjDepthInfo",
    "cc_csmProjInfo",
    "cc_csmSplitsInfo",
    "cc_lightPos",
    "cc_lightColor",
    "cc_lightSizeRangeAngle",
    "cc_lightDir",
    "cc_lightBoundingSizeVS",
];

/// Those that a scene's settings give.
const OF_SETTINGS: [&str; 9] = [
    "cc_exposure",
    "cc_mainLitDir",
    "cc_mainLitColor",
    "cc_ambientSky",
    "cc_ambientGround",
    "cc_surfaceTransform",
    "cc_fogColor",
    "cc_fogBase",
    "cc_fogAdd",
];

const EYE: &Input = &Input { name: "step_eye", per_object: false, read: |f, _| f.camera.view.inverse().w_axis.into() };
const SIGNED_PROJECTION_INVERSE: &Input = &Input {
    name: "gl_projection_inverse",
    per_object: false,
    read: |f, _| (SIGNED_DEPTH * f.camera.projection).inverse().into(),
};
const SIGNED_VIEW_PROJECTION_INVERSE: &Input = &Input {
    name: "gl_view_projection_inverse",
    per_object: false,
    read: |f, _| (SIGNED_DEPTH * f.camera.view_projection()).inverse().into(),
};
/// As the engine's, it keeps the scale.
const INVERSE_TRANSPOSE: &Input = &Input {
    name: "unscaled_inverse_transpose",
    per_object: true,
    read: |f, o| match o.world.as_dmat4().inverse().transpose().as_mat4() {
        exact if exact.is_finite() => exact.into(),
        _ => (input::WORLD_INVERSE_TRANSPOSE.read)(f, o),
    },
};

/// A step's uniforms, by their names.
pub fn vectors<const N: usize>(named: [(&str, Vec4); N]) -> Values {
    named.map(|(name, vector)| (name.to_owned(), vector.to_array().into())).into()
}

/// A uniform's numbers in runs, each with its length.
type Runs = Vec<(u32, Source)>;

fn from(input: &'static Input, count: u32) -> (u32, Source) {
    (count, Source::Input(input))
}

fn fixed(numbers: &[f32]) -> (u32, Source) {
    (numbers.len() as u32, Source::Constant(Value::Floats(numbers.into())))
}

/// The uniforms that the engine fills for one program.
pub struct EngineUniforms {
    feed: Feed,
    geometry: Geometry,
    /// Whether clip depth runs from -1, as on WebGL.
    has_signed_depth: bool,
    /// Whether it gamma-encodes its result with a square root.
    is_linear: bool,
    /// Whether it also divides its diffuse light by pi.
    is_physical: bool,
    has_diffuse_map: bool,
}

impl EngineUniforms {
    pub fn new(program: &Translated, geometry: Geometry, feed: Feed) -> Self {
        let is_linear = program.calls("LinearToSRGB");
        let lobes = ["CCStandardShadingBase", "GGXMobile", "D_GGX", "BRDFApprox", "IntegratedGFApprox"];
        Self {
            feed,
            geometry,
            has_signed_depth: program.stages.preview.signed_depth,
            is_linear,
            is_physical: is_linear && lobes.into_iter().any(|name| program.calls(name)),
            has_diffuse_map: program.stages.textures().any(|name| name == "cc_diffuseMap"),
        }
    }

    pub fn fills(&self, member: &Member) -> Vec<Fill> {
        let name = member.name.as_str();
        let among =
            |names: &[&'static str]| Some(vec![(u32::MAX, Source::Frame(names.iter().find(|it| **it == name)?))]);
        let runs = match self.feed {
            Feed::Engine => among(&OF_SETTINGS).or_else(|| among(&OF_STEP)),
            Feed::Game | Feed::Panorama => self.of_environment(name).or_else(|| among(&OF_STEP)),
            Feed::Bare => self.of_environment(name).or_else(|| of_trial_lights(name)),
        };
        let (mut fills, mut first) = (Vec::new(), 0_u32);
        for (count, source) in runs.or_else(|| self.of_view(name)).unwrap_or_default() {
            fills.extend(member.fill(first, count, source));
            first = first.saturating_add(count);
        }
        fills
    }

    /// The time, the camera and the object.
    fn of_view(&self, name: &str) -> Option<Runs> {
        let by_depth = |signed, other| vec![from(if self.has_signed_depth { signed } else { other }, 16)];
        let is_particle = matches!(self.geometry, Geometry::Particle | Geometry::Trail);
        Some(match name {
            "cc_time" => vec![from(input::TIME, 1), fixed(&[1.0 / 60.0]), from(input::FRAME, 1), from(input::TIME, 1)],
            "cc_screenSize" | "cc_nativeSize" => vec![from(input::SCREEN_SIZE, 4)],
            "cc_viewPort" => vec![fixed(&[0.0; 2]), from(input::SCREEN_SIZE, 2)],
            "cc_screenScale" => vec![fixed(&[1.0; 4])],
            "cc_matView" => vec![from(input::VIEW, 16)],
            "cc_matViewInv" => vec![from(input::VIEW_INVERSE, 16)],
            "cc_matProj" => by_depth(input::GL_PROJECTION, input::PROJECTION),
            "cc_matProjInv" => by_depth(SIGNED_PROJECTION_INVERSE, input::PROJECTION_INVERSE),
            "cc_matViewProj" => by_depth(input::GL_VIEW_PROJECTION, input::VIEW_PROJECTION),
            "cc_matViewProjInv" => by_depth(SIGNED_VIEW_PROJECTION_INVERSE, input::VIEW_PROJECTION_INVERSE),
            "cc_nearFar" => vec![from(input::NEAR_FAR, 2), fixed(&[-f32::from(self.has_signed_depth)])],
            // The fourth says that both the screen's Y and clip space's point up.
            "cc_cameraPos" => vec![from(EYE, 3), fixed(&[3.0])],
            "cc_matWorld" | "cc_matWorldIT" if self.geometry == Geometry::Sprite => {
                vec![fixed(&Mat4::IDENTITY.to_cols_array())]
            }
            "cc_matWorld" => vec![from(input::WORLD, 16)],
            "cc_matWorldIT" if self.feed == Feed::Engine => vec![from(INVERSE_TRANSPOSE, 16)],
            "cc_matWorldIT" => vec![from(input::WORLD_INVERSE_TRANSPOSE, 16)],
            "cc_localShadowBias" if self.feed != Feed::Bare => vec![(4, Source::Value("renderer.shadow_bias".into()))],
            "cc_size_rotation" => vec![fixed(&[2.0; 2])],
            "scale" if is_particle => vec![fixed(&[1.0; 4])],
            "frameTile_velLenScale" if is_particle => vec![fixed(&[1.0, 1.0, 0.0, 1.0])],
            "nodeRotation" | "u_worldRot" if is_particle => vec![fixed(&[0.0, 0.0, 0.0, 1.0])],
            _ => vec![from(Input::named(name.strip_prefix("sl_")?)?, u32::MAX)],
        })
    }

    /// The light and fog of an environment that is not the engine's.
    fn of_environment(&self, name: &str) -> Option<Runs> {
        let color =
            |linear, stored, scale| vec![from(if self.is_linear { linear } else { stored }, 3), fixed(&[scale])];
        let is_panorama = self.feed == Feed::Panorama;
        // The panorama's own cubes then give all the light.
        let is_image_lit = is_panorama && self.has_diffuse_map;
        Some(match name {
            "cc_exposure" => vec![fixed(&[1.0, 1.0, is_panorama.into(), 1.0])],
            "cc_surfaceTransform" if is_panorama => vec![fixed(&[0.0; 2]), (2, Source::Frame("rotation"))],
            "cc_surfaceTransform" => vec![fixed(&[0.0, 0.0, 1.0, 0.0])],
            "cc_mainLitDir" if self.feed == Feed::Bare => vec![from(input::FROM_LIGHT, 3), fixed(&[1.0])],
            "cc_mainLitDir" => vec![from(input::FROM_LIGHT, 3), (1, Source::Frame(IS_SHADOWED))],
            "cc_mainLitColor" if is_image_lit => vec![fixed(&[0.0; 4])],
            "cc_mainLitColor" => color(input::LINEAR_DIFFUSE, input::DIFFUSE, if self.is_physical { PI } else { 1.0 }),
            "cc_ambientSky" if is_image_lit => {
                vec![from(input::LINEAR_AMBIENT, 3), (1, Source::Frame(Environment::EXPOSURE))]
            }
            "cc_ambientSky" => color(input::LINEAR_AMBIENT, input::AMBIENT, 1.0),
            "cc_ambientGround" => color(input::LINEAR_AMBIENT, input::AMBIENT, (SKY_SIDE.ilog2() + 1) as f32),
            "cc_fogColor" => color(input::LINEAR_FOG_COLOR, input::FOG_COLOR, 1.0),
            "cc_fogBase" => vec![from(input::FOG_RANGE, 2), fixed(&[0.1])],
            "cc_fogAdd" => vec![fixed(&[1.0, 1.0, 5.0])],
            _ => return None,
        })
    }
}

/// A wide spot light, and shadow maps as the camera would see them.
fn of_trial_lights(name: &str) -> Option<Runs> {
    let each = |numbers: &[f32]| vec![fixed(numbers); 4];
    Some(match name {
        "cc_matLightView" => vec![from(input::VIEW, 16)],
        "cc_matLightViewProj" | "cc_matCSMViewProj" => vec![from(input::VIEW_PROJECTION, 16); 4],
        "cc_shadowProjDepthInfo" | "cc_csmProjDepthInfo" => each(&[-1.25, -2.25, -1.0, 0.0]),
        "cc_shadowInvProjDepthInfo" => each(&[0.0, -1.0, -0.4, 0.5]),
        "cc_shadowProjInfo" | "cc_csmProjInfo" => each(&[2.0, 2.0, 0.5, 0.5]),
        "cc_shadowNFLSInfo" => each(&[0.1, 10.0, 0.0, 0.25]),
        "cc_shadowWHPBInfo" => each(&[64.0, 64.0, 1.0, 0.01]),
        "cc_shadowLPNNInfo" => each(&[0.0, 1.0, 0.5, 4.0]),
        "cc_shadowColor" => each(&[0.1, 0.2, 0.3, 0.5]),
        "cc_planarNDInfo" => each(&[0.0, 0.8, 0.6, 1.0]),
        "cc_csmViewDir0" => each(&[1.0, 0.0, 0.0, 0.01]),
        "cc_csmAtlas" => each(&[0.5, 0.5, -0.5, 0.5]),
        "cc_lightPos" => each(&[1.0, 2.0, 3.0, 2.0]),
        "cc_lightColor" => each(&[1.0, 0.8, 0.6, 40.0]),
        "cc_lightSizeRangeAngle" => each(&[2.0, 12.0, 0.8, 1.0]),
        "cc_lightDir" => each(&[-0.267, -0.535, -0.802, 0.0]),
        _ => return None,
    })
}
