//! What a model's material tells an effect, and the effects that the game's own materials ask for.

use super::Blend;
use super::file::{Pass, WfxEffect, Word};
use super::stand_ins::{COMBINERS, Water};
use crate::asset::{Alpha, Surface};
use crate::diag::Diagnostic;
use crate::params::Value;
use crate::scene::Texture;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Light {
    /// The vertex colour alone.
    None,
    Sun,
    /// The mean of sun and ambient, for both.
    Window,
    /// A building's own ambient, and no sun.
    Ambient([f32; 3]),
}

impl Light {
    /// The weights of sun and ambient in the direct term, then in the ambient term, and a constant added to the latter.
    pub fn mix(self) -> ([f32; 4], [f32; 3]) {
        match self {
            Self::None | Self::Sun => ([1.0, 0.0, 0.0, 1.0], [0.0; 3]),
            Self::Window => ([0.5; 4], [16.0 / 255.0; 3]),
            Self::Ambient(color) => ([0.0; 4], color),
        }
    }
}

/// What the application sets up before an effect draws a surface.
#[derive(Clone, Debug)]
pub struct WowMaterial {
    /// The effect that it asks for by name. This one is drawn unless a user's file has another.
    pub effect: Option<WfxEffect>,
    /// Each draws the surface once. A doorway blends two.
    pub draws: Vec<(Blend, Light)>,
    /// Overrides the blend mode's alpha test threshold.
    pub threshold: Option<f32>,
    pub fogged: bool,
    /// A building fogs to the scene's colour in every blend mode.
    pub is_building: bool,
    /// Whether it is a doodad's or a liquid's, which the effects of its building leave alone.
    pub is_furnishing: bool,
    pub depth_test: bool,
    pub depth_write: bool,
    /// Emitted at night.
    pub glow: [f32; 3],
    /// Multiplies `MatDiffuse`.
    pub tint: [f32; 4],
    pub second_texture: Option<Texture>,
    /// Whether an image that is given with the model leaves the first texture alone, as it does those that an M2 names.
    pub keeps_texture: bool,
    /// Whether such an image replaces the second texture.
    pub replaces_second: bool,
    /// Why it shows a placeholder, unless the user gives a texture.
    pub missing_skin: Option<Diagnostic>,
}

/// By a WMO material's shader number.
const MAP_OBJECTS: [&str; 7] = ["Diffuse", "Specular", "Metal", "Env", "Opaque", "EnvMetal", "Composite"];

impl WowMaterial {
    /// The names of a pass's values that hold its alpha threshold.
    pub const THRESHOLDS: [&str; 2] = ["threshold", super::bls::ALPHA_REFERENCE];

    pub fn new(blend: Blend, light: Light) -> Self {
        Self {
            effect: None,
            draws: vec![(blend, light)],
            threshold: None,
            fogged: true,
            is_building: false,
            is_furnishing: false,
            depth_test: true,
            depth_write: true,
            glow: [0.0; 3],
            tint: [1.0; 4],
            second_texture: None,
            keeps_texture: false,
            replaces_second: false,
            missing_skin: None,
        }
    }

    /// The equivalent material for a surface that is not from a WoW model.
    pub(super) fn like(surface: &Surface) -> Self {
        let (blend, threshold) = match surface.alpha {
            Alpha::Opaque => (Blend::Opaque, None),
            Alpha::Mask(cutoff) => (Blend::AlphaKey, Some(cutoff * 255.0)),
            Alpha::Blend => (Blend::Alpha, None),
        };
        Self { threshold, ..Self::new(blend, if surface.unlit { Light::None } else { Light::Sun }) }
    }

    /// The effect of a building's material, if the game has one for that shader number.
    pub fn map_object(shader: u32, unified: bool) -> Option<WfxEffect> {
        let kind = *MAP_OBJECTS.get(shader as usize).filter(|&&kind| unified || kind != "Composite")?;
        let set = if unified { "MapObjU" } else { "MapObj" };
        let vertex = match kind {
            "Specular" | "Metal" => "Specular_T1",
            "Env" | "EnvMetal" => "Diffuse_T1_Refl",
            "Composite" => "Diffuse_Comp",
            _ => "Diffuse_T1",
        };
        let stage = [1, if kind == "Diffuse" { 0 } else { 3 }];
        Some(effect(format!("{set}{kind}"), format!("{set}{vertex}"), format!("MapObj{kind}"), &[stage]))
    }

    /// The effect of particles and ribbons.
    pub fn particle(is_lit: bool) -> WfxEffect {
        let (name, vertex) = if is_lit { ("Particle", "CDiffuse_T1") } else { ("Particle_Unlit", "Color_T1") };
        effect(name.into(), vertex.into(), "Combiners_Mod".into(), &[[0, 0]])
    }

    /// The effect of a river or an ocean, or with `None` of magma and slime.
    pub fn liquid(water: Option<Water>) -> WfxEffect {
        match water {
            Some(water) => effect(format!("{water:?}"), format!("{water:?}_T1"), "Water".into(), &[[2, 3]]),
            None => effect("Magma".into(), "Color_T1".into(), "Combiners_Opaque".into(), &[[0, 3]]),
        }
    }

    /// The effect of an M2 batch, from each texture's combiner and its set of coordinates, or `None` for a reflection.
    pub fn combiners(layers: &[(u16, Option<u16>)]) -> WfxEffect {
        let (mut vertex, mut pixel, mut stages) = ("Diffuse".to_owned(), "Combiners".to_owned(), Vec::new());
        for &(combiner, set) in layers {
            let (name, operations) = COMBINERS[usize::from(combiner) % COMBINERS.len()];
            vertex += set.map_or("_Env", |set| if set == 0 { "_T1" } else { "_T2" });
            pixel.extend(["_", name]);
            stages.push(operations);
        }
        effect(format!("{vertex}{pixel}"), vertex, pixel, &stages)
    }
}

/// `stages` holds the numbers of each one's colour and alpha operations.
fn effect(name: String, vertex: String, pixel: String, stages: &[[u32; 2]]) -> WfxEffect {
    let word = |text| Word { text, start: 0 };
    let states = stages.iter().enumerate().flat_map(|(stage, &[color, alpha])| {
        [(format!("color_op{stage}"), Value::Int(color)), (format!("alpha_op{stage}"), Value::Int(alpha))]
    });
    WfxEffect {
        name: word(name),
        fixed: vec![Pass { states: states.collect(), stage_count: Some(stages.len()), ..Pass::default() }],
        shader: vec![Pass { vertex: Some(word(vertex)), pixel: Some(word(pixel)), ..Pass::default() }],
        ..WfxEffect::default()
    }
}
