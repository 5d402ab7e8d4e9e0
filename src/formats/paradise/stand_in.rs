//! The stand-in shader for a technique's programs. The technique's name selects a variant of `shaders/paradise.wgsl`.

use std::fmt;
use std::sync::{Arc, LazyLock};

use image::RgbaImage;
use wgpu_types::{BlendFactor, BlendState, ColorWrites};

use super::neutral::{PAINT, neutral, solid};
use super::settings;
use super::shading::{self, CRACKS, REFLECTION, SHADOW, Shading};
use crate::asset::shader_material::{ShaderMaterial, Slot};
use crate::diag::Result;
use crate::params::Value;
use crate::scene::{Pass, Program, RenderState, Sampler, Texture, shapes};
use crate::shader::{Memo, wgsl};

/// The constants that the stand-in reads, each with its default if a technique lacks it.
const DEFAULTS: [(&str, [f32; 4]); 7] = [
    ("materialDiffuse", [1.0; 4]),
    ("Specularity", [0.0; 4]),
    ("SpecularPower", [12.0, 0.0, 0.0, 0.0]),
    ("illuminance", [1.0, 0.0, 0.0, 0.0]),
    ("g_fresnelRanges", [1.0, 2.0, 0.5, 1.0]),
    ("g_reflectConstants", [32.0, 1.0, 1.0, 1.0]),
    ("g_specularConstants", [0.996, 2.0, 0.5, 1.0]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    World,
    /// Tyres, trim and lights.
    Vehicle,
    Paint,
    Chrome,
    Glass,
    DepthOnly,
}

/// The shading and render state that are inferred from a technique's name.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    kind: Kind,
    pub cut_out: bool,
    pub blended: bool,
    additive: bool,
    pub double_sided: bool,
}

impl Look {
    pub fn of(shading: &Shading) -> Self {
        let name = shading.technique.to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let kind = match () {
            () if shading::is_depth_only(&name) => Kind::DepthOnly,
            () if has(&["glass", "window"]) => Kind::Glass,
            () if has(&["chrome"]) => Kind::Chrome,
            () if has(&["paint"]) || shading.has_constant("g_paintColour") => Kind::Paint,
            () if name.starts_with("vehicle") || shading.has_constant("g_fresnelRanges") => Kind::Vehicle,
            () => Kind::World,
        };
        let (cut_out, additive) = (has(&["1bit"]), has(&["additive"]));
        let see_through = has(&["greyscale", "transparent"]) || kind == Kind::Glass && !cut_out && !has(&["opaque"]);
        let blended = kind != Kind::DepthOnly && (additive || see_through);
        Self { kind, cut_out, blended, additive, double_sided: has(&["doublesided"]) }
    }

    /// The stand-in, yet to be bound as a user's shader is.
    pub(super) fn shader(self, shading: &Shading) -> Result<ShaderMaterial> {
        let named = |word: &str| {
            let fits = |name: String| name.contains(word) && !name.contains("blur");
            shading.samplers.iter().find(|sampler| fits(sampler.name.to_lowercase())).map(|sampler| sampler.channel)
        };
        let engine = |channel| shading.samplers.iter().map(|sampler| sampler.channel).find(|&used| used == channel);
        let is_world = matches!(self.kind, Kind::World | Kind::DepthOnly);
        let is_matt = ["tyre", "matt"].iter().any(|word| shading.technique.to_lowercase().contains(word));
        let reflects = match self.kind {
            Kind::Paint | Kind::Chrome | Kind::Glass => true,
            Kind::Vehicle => engine(REFLECTION).is_some() && (shading.declared.is_some() || !is_matt),
            Kind::World | Kind::DepthOnly => false,
        };
        // Tangents and a texture read are only worth it where there can be a map.
        let normal = named("normal");
        let flags = wgsl::flags([
            ("WORLD", is_world),
            ("PAINT", self.kind == Kind::Paint),
            ("GLASS", self.kind == Kind::Glass),
            ("REFLECTS", reflects),
            ("NORMAL_MAP", normal.is_some()),
            ("CUT_OUT", self.cut_out),
            ("BLENDED", self.blended),
            ("ADDITIVE", self.additive),
        ]);
        let label = format!("stand-in for the game's program: {self}");
        let program = Program { label, ..(*wgsl::built_in("paradise.wgsl", &flags, "")?).clone() };
        let mut shader =
            ShaderMaterial { passes: vec![Pass::new(Arc::new(program), self.state())], ..Default::default() };
        let lacking = DEFAULTS.into_iter().filter(|(name, _)| shading.value(name).is_none());
        shader.passes[0].values.extend(lacking.map(|(name, value)| (name.to_owned(), value.into())));
        if self.kind == Kind::Paint {
            for (name, value) in PAINT {
                shader.values.push((settings::param(name, 4), Value::from(value)));
            }
        }
        // Paint shows through a transparent livery, and glass and chrome look right only without the test pattern.
        let plain = match self.kind {
            Kind::Paint => Some([255, 255, 255, 0]),
            Kind::Chrome => Some([110, 112, 116, 255]),
            Kind::Glass => Some([24, 34, 40, 90]),
            Kind::World | Kind::Vehicle | Kind::DepthOnly => None,
        };
        let diffuse = plain.map_or_else(|| Texture::image(self.pattern(), Sampler::REPEAT), solid);
        let roles = [
            ("diffuse", if engine(0).is_none() { named("diffuse").or(Some(0)) } else { Some(0) }, diffuse),
            ("specular_map", named("spec"), solid([255; 4])),
            ("normal_map", normal, neutral("normal", 2)),
            ("occlusion", named("aomap"), solid([255; 4])),
            ("reflection", engine(REFLECTION), neutral("", REFLECTION)),
            ("cracks", engine(CRACKS), neutral("", CRACKS)),
            ("shadow", engine(SHADOW), neutral("", SHADOW)),
        ];
        for (name, channel, texture) in roles {
            shader.registers.extend(channel.and_then(|channel| Some((name.to_owned(), u32::try_from(channel).ok()?))));
            let from_surface = name == "diffuse" && plain.is_none();
            shader.slots.push(Slot { name: name.into(), texture, from_surface, sampler: None, upside_down: false });
        }
        Ok(shader)
    }

    /// The test pattern, with an alpha that shows what the technique does with it.
    fn pattern(self) -> Arc<RgbaImage> {
        static PAINTED: LazyLock<Memo<[u8; 2], Arc<RgbaImage>>> = LazyLock::new(Memo::default);
        let [light, dark] = match (self.cut_out, self.blended) {
            (true, _) => [255, 0],
            (_, true) if self.additive => [110, 30],
            (_, true) => [220, 70],
            _ => [255; 2],
        };
        PAINTED.get([light, dark], || {
            let mut image = shapes::sample_image();
            for (x, y, pixel) in image.enumerate_pixels_mut() {
                pixel[3] = if shapes::is_light_square(x, y) { light } else { dark };
            }
            image.into()
        })
    }

    /// Applies the technique's blending and culling to `program_state`. In the game these are not part of a program.
    pub(super) fn around(self, program_state: RenderState) -> RenderState {
        let RenderState { blend, depth_write, .. } =
            if self.blended && program_state.blend.is_none() { self.state() } else { program_state };
        RenderState {
            blend,
            depth_write,
            cull: if self.double_sided { None } else { program_state.cull },
            ..program_state
        }
    }

    fn state(self) -> RenderState {
        let added = RenderState::blending(BlendFactor::SrcAlpha, BlendFactor::One);
        RenderState {
            blend: match (self.blended, self.additive) {
                (false, _) => None,
                (true, true) => added,
                (true, false) => Some(BlendState::ALPHA_BLENDING),
            },
            // A wheel's parts are blended only for their edges, and must still hide one another.
            depth_write: !self.blended || !self.additive && !matches!(self.kind, Kind::World | Kind::Glass),
            cull: if self.double_sided { None } else { RenderState::OPAQUE.cull },
            color_writes: if self.kind == Kind::DepthOnly { ColorWrites::empty() } else { ColorWrites::ALL },
            ..RenderState::OPAQUE
        }
    }
}

impl fmt::Display for Look {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.kind {
            Kind::World => "world surface",
            Kind::Vehicle => "vehicle surface",
            Kind::Paint => "car paint",
            Kind::Chrome => "chrome",
            Kind::Glass => "glass",
            Kind::DepthOnly => "depth only",
        })?;
        let blended = if self.additive { "additive" } else { "blended" };
        let traits = [(self.cut_out, "cut-out"), (self.blended, blended), (self.double_sided, "double-sided")];
        traits.into_iter().filter(|(has, _)| *has).try_for_each(|(_, word)| write!(f, ", {word}"))
    }
}
