//! A WFX effect as a material. Blend, depth, culling and write masks become pipeline state; the rest becomes WGSL.

mod stages;
mod states;

use self::stages::Stages;
use self::states::{PassType, States};
use super::{Alpha, Surface};
use crate::diag::{Report, Result};
use crate::format::wfx::{Effect, WfxFile};
use crate::model::{Material, Pass, Texture};
use crate::params::{Kind, Param};
use crate::shader::wgsl;

/// The textures of the two stages.
pub const TEXTURES: [&str; 2] = ["texture0", "texture1"];

/// One path of one effect.
pub struct WfxEffect {
    passes: Vec<(Stages, States)>,
    /// The game's programs that the shader path names, for which ours stand in.
    pub stand_ins: Vec<String>,
}

impl WfxEffect {
    /// Takes the `Shader` path, unless `fixed_function` is set, or the effect has none or names an unknown program.
    pub fn new(file: &WfxFile, effect: &Effect, fixed_function: bool, report: &mut Report) -> Result<Self> {
        let mut chosen = Self { passes: Vec::new(), stand_ins: Vec::new() };
        if !fixed_function || effect.fixed.is_empty() {
            match effect.shader.iter().map(|pass| Stages::stand_in(file, pass)).collect::<Result<Vec<_>>>() {
                Ok(all) => {
                    for (stages, pass) in all.into_iter().zip(&effect.shader) {
                        chosen.passes.push((stages, States::read(file, pass, report)?));
                        chosen.stand_ins.extend(
                            ["VertexShader", "PixelShader"]
                                .iter()
                                .filter_map(|call| Some(pass.child(call)?.argument(0).to_owned())),
                        );
                    }
                }
                Err(unknown) if effect.fixed.is_empty() => return Err(unknown),
                Err(unknown) => report.warn(unknown.help("the FixedFunc block is used instead")),
            }
        }
        if chosen.passes.is_empty() {
            for pass in &effect.fixed {
                let states = States::read(file, pass, report)?;
                chosen.passes.push((Stages::fixed(file, pass, effect, &states, report), states));
            }
        }
        if chosen.passes.is_empty() {
            Err(file.error(effect.start, format!("effect `{}` has no `Pass`", effect.name)))
        } else {
            Ok(chosen)
        }
    }

    /// Where the effect is silent on blending and culling, `surface` decides, as a model's material does in the game.
    pub fn material(&self, name: &str, surface: &Surface) -> Result<Material> {
        let (inherited, cutoff) = match surface.alpha {
            Alpha::Opaque => (PassType::Opaque, None),
            Alpha::Mask(cutoff) => (PassType::AlphaKey, Some((cutoff * 255.0).ceil())),
            Alpha::Blend => (PassType::Alpha, None),
        };
        let mut material = Material { name: name.into(), ..Material::default() };
        for (stages, states) in &self.passes {
            let kind = states.kind.unwrap_or(inherited);
            let threshold = cutoff.filter(|_| states.kind.is_none()).unwrap_or(kind.threshold());
            let flags = wgsl::flags([("TWO_TEXTURES", stages.two_textures), ("ALPHA_TEST", threshold > 0.0)]);
            let mut pass = Pass::new(
                wgsl::built_in("wfx.wgsl", &flags, &stages.wgsl(kind.fog_target()))?,
                states.render_state(kind, surface.double_sided),
            );
            pass.blend_constant = [states.blend_alpha; 4];
            pass.values.insert("threshold".into(), threshold.into());
            pass.values.insert(
                "plain_color".into(),
                stages
                    .plain_color
                    .map_or_else(|| states.values["mat_diffuse"].clone(), |grey| [grey, grey, grey, 1.0].into()),
            );
            // A lone pass leaves its states to the material, where users can set them.
            if self.passes.len() == 1 { &mut material.values } else { &mut pass.values }.extend(states.values.clone());
            material.passes.push(pass);
        }
        if self.passes.len() == 1 {
            for (value, kind, help) in [
                ("mat_emissive", Kind::Color(4), "MatEmissive: added to the lit colour."),
                ("scene_ambient", Kind::Color(4), "SceneAmbient: added to the ambient light."),
            ] {
                material.params.push(Param::new(material.param_name(value), kind, help));
            }
        }
        let second = Texture::solid([self.passes[0].0.neutral_texel; 4]);
        Ok(material.with_texture(TEXTURES[0], surface.base_texture()).with_texture(TEXTURES[1], second))
    }
}
