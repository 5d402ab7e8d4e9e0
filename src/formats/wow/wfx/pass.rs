//! One pass on one surface. Blend, depth, culling and write masks become pipeline state; the rest becomes WGSL.

use std::collections::BTreeMap;
use std::sync::Arc;

use naga::ShaderStage;
use wgpu_types::{ColorWrites, CompareFunction, Face};

use super::blend::SCENE_FOG;
use super::code::{ALPHA_SLACK, Code, Plan};
use super::file::state::{STAGES, STATES};
use super::path::Path;
use super::programs::{Programs, Shader, vertex_stand_in};
use super::settings::Settings;
use super::stand_ins::{Combine, PixelStandIn, VertexStandIn};
use super::user_shader::UserShader;
use super::{Blend, Light, TEXTURES, WowMaterial, bls, file};
use crate::asset::Surface;
use crate::diag::Result;
use crate::params::{Value, Values};
use crate::scene::{Pass, Program, RenderState, Texture};
use crate::shader::{splice, wgsl};

/// A pass, and all that decides how it draws.
pub struct Drawing<'a> {
    pub path: &'a Path,
    pub pass: &'a file::Pass,
    pub programs: &'a Programs,
    pub settings: &'a Settings,
    pub surface: &'a Surface,
    pub game: &'a WowMaterial,
    /// One of the game's draws.
    pub draw: (Blend, Light),
    pub textures: &'a BTreeMap<String, Texture>,
}

/// A pass lowered to pipeline state and WGSL.
pub struct Lowered {
    pub pass: Pass,
    /// Every state's value.
    pub states: Values,
    /// The origin of each state that differs from the game's default.
    pub origins: BTreeMap<String, &'static str>,
    pub code: Code,
    pub stages: Vec<usize>,
    pub threshold: f32,
    pub fog: Option<&'static str>,
}

/// As in Direct3D 9, the alpha test follows any pixel shader. `threshold` is out of 255.
pub fn least_alpha(threshold: f32) -> Option<f32> {
    (threshold > 0.0).then_some((threshold - ALPHA_SLACK) / 255.0)
}

impl Drawing<'_> {
    /// The game's defaults, then the material, the stand-in, the effect and the user.
    fn states(&self, vertex: &VertexStandIn) -> (Values, BTreeMap<String, &'static str>) {
        let (game, (blend, light)) = (self.game, self.draw);
        let is_unlit = light == Light::None || self.path.effect.name.text.to_ascii_lowercase().ends_with("_unlit");
        let of_material = [
            ("pass_type", self.settings.chosen("blend").unwrap_or(blend as u32)),
            ("culling", (!self.surface.double_sided).into()),
            ("lighting", (!is_unlit).into()),
            ("depth_test", game.depth_test.into()),
            ("depth_write", game.depth_write.into()),
        ];
        let layers = [
            ("material", of_material.map(|(key, number)| (key.to_owned(), Value::Int(number))).into()),
            ("shader", vertex.states()),
            ("effect", self.settings.over(&self.pass.states)),
        ];
        let mut states: Values = STATES.iter().map(|state| (state.key.clone(), state.default.clone())).collect();
        let mut origins = BTreeMap::new();
        for (origin, layer) in layers {
            origins.extend(
                layer.keys().map(|key| (key.clone(), if self.settings.is_given(key) { "set" } else { origin })),
            );
            states.extend(layer);
        }
        (states, origins)
    }

    /// The number of texture stages in the pass, of which only those with a texture are used.
    pub fn stage_count(&self) -> usize {
        let pass_states = self.settings.over(&self.pass.states);
        let names_second = |given: bool| {
            let mut keys = STATES.iter().filter(|state| state.stage == Some(1)).map(|state| &state.key);
            keys.any(|key| if given { self.settings.is_given(key) } else { pass_states.contains_key(key) })
        };
        match self.programs.1.stand_in().map(|pixel| &pixel.combine) {
            Some(Combine::Fixed) if names_second(true) => 2,
            Some(Combine::Fixed) => match self.pass.stage_count {
                Some(count) if self.path.is_fixed => count,
                _ => 1 + usize::from(names_second(false)),
            },
            Some(Combine::Operations(operations)) => operations.len(),
            Some(Combine::Formula(_, None) | Combine::Depth) => 1,
            Some(Combine::Formula(_, Some(_))) | None => 2,
        }
    }

    /// The stages whose coordinates are generated or moved, and so may leave the mesh's own range.
    pub fn roaming_stages(&self, lowered: &Lowered) -> Vec<usize> {
        let roams = |stage: &usize| {
            let is_on = |state: &str| lowered.states[&format!("{state}{stage}")] != Value::Int(0);
            is_on("tex_gen") || is_on("texture_shader") && self.settings.is_given(&format!("tex_matrix{stage}"))
        };
        lowered.stages.iter().copied().filter(roams).collect()
    }

    pub fn lower(&self) -> Result<Lowered> {
        let (fixed_vertex, fixed_pixel) = (VertexStandIn::fixed(), PixelStandIn::fixed());
        let vertex = self.programs.0.stand_in().unwrap_or(&fixed_vertex);
        let pixel = self.programs.1.stand_in().unwrap_or(&fixed_pixel);
        let (states, origins) = self.states(vertex);
        let number = |key: &str| states[key].component(0) as u32;
        let blend = Blend::numbered(number("pass_type")).unwrap_or(Blend::Opaque);
        let follows_material = origins["pass_type"] == "material" && self.settings.chosen("blend").is_none();
        let threshold = match self.game.threshold {
            Some(threshold) if follows_material => threshold,
            _ => blend.threshold(),
        };
        let is_fogged =
            self.game.fogged && self.programs.1.user_shader().is_none() && !matches!(pixel.combine, Combine::Depth);
        let fog = is_fogged.then_some(if self.game.is_building { SCENE_FOG } else { blend.fog_color() });
        let (count, user_pixel) = (self.stage_count(), self.programs.1.user_shader());
        let in_use = |stage: &usize| match user_pixel {
            Some(user) => user.meanings().any(|(_, member)| member == format!("uv{stage}")),
            None => (*stage < count || *stage >= 2) && self.textures.contains_key(TEXTURES[*stage]),
        };
        let stages: Vec<_> = (0..STAGES).filter(in_use).collect();
        let partner = (self.programs.0.user_shader().map(|user| (ShaderStage::Vertex, user)))
            .or(user_pixel.map(|user| (ShaderStage::Fragment, user)));
        let points = self.surface.points;
        let alpha_test = threshold > 0.0;
        let code = Plan { states: &states, vertex, pixel, stages: &stages, alpha_test, fog, points, partner }.write();

        // The game's write mask has blue before green.
        let channels = [ColorWrites::RED, ColorWrites::BLUE, ColorWrites::GREEN, ColorWrites::ALPHA];
        let comparisons =
            [CompareFunction::LessEqual, CompareFunction::Equal, CompareFunction::GreaterEqual, CompareFunction::Less];
        let state = RenderState {
            blend: blend.state(),
            color_writes: (0..4).filter(|bit| number("color_write") >> bit & 1 == 1).map(|bit| channels[bit]).collect(),
            depth_compare: [CompareFunction::Always, comparisons[number("depth_func") as usize]]
                [number("depth_test") as usize],
            depth_write: number("depth_write") == 1,
            cull: if points { None } else { [None, Some(Face::Back), Some(Face::Front)][number("culling") as usize] },
            ..RenderState::OPAQUE
        };
        let mut pass = Pass::new(self.program(&code, threshold, blend, number("lighting") == 1)?, state);
        pass.blend_constant = [states["const_blend_alpha"].component(0).clamp(0.0, 1.0); 4];

        // A user's program for one of the game's names is given the same values.
        let named = self.pass.vertex.as_ref().and_then(|name| vertex_stand_in(&name.text));
        let is_half_bright = named.as_ref().unwrap_or(vertex).is_half_bright();
        let grey = if is_half_bright && !self.pass.states.contains_key("mat_diffuse") { 127.0 / 255.0 } else { 1.0 };
        let ([red, green, blue, alpha], (light_mix, own_ambient)) = (self.game.tint, self.draw.1.mix());
        let uniforms = [
            ("threshold", threshold.into()),
            (bls::ALPHA_REFERENCE, (threshold / 255.0).into()),
            ("lighting", states["lighting"].clone()),
            ("tint", [grey * red, grey * green, grey * blue, alpha].into()),
            ("glow", self.game.glow.into()),
            ("light_mix", light_mix.into()),
            ("own_ambient", own_ambient.into()),
        ];
        // Values that the user has set are shared by all passes, and change with their sliders.
        let varied = self.settings.varied.iter().filter(|key| !self.settings.is_given(key));
        pass.values.extend(varied.map(|key| (key.clone(), states[key].clone())));
        pass.values.extend(uniforms.map(|(key, value)| (key.to_owned(), value)));
        Ok(Lowered { pass, states, origins, code, stages, threshold, fog })
    }

    fn program(&self, code: &Code, threshold: f32, blend: Blend, lit: bool) -> Result<Arc<Program>> {
        let ours = || wgsl::built_in("wfx.wgsl", &[], &code.text);
        let least_alpha = least_alpha(threshold);
        let of = |user: &UserShader| {
            let mut program = user.permutation(lit).program().clone();
            if user.material.programs[0].d3d9.is_some() {
                let grey = if self.game.is_building { None } else { blend.fog_grey() };
                bls::set_fog(&mut program, grey, self.game.fogged);
            }
            program
        };
        let spliced = match self.programs {
            (Shader::StandIn(_), Shader::StandIn(_)) => return ours(),
            (Shader::UserShader(vertex), Shader::StandIn(_)) => splice(&of(vertex), &*ours()?, None),
            (Shader::StandIn(_), Shader::UserShader(pixel)) => splice(&*ours()?, &of(pixel), least_alpha),
            (Shader::UserShader(vertex), Shader::UserShader(pixel)) => splice(&of(vertex), &of(pixel), least_alpha),
        };
        spliced.map(Arc::new).map_err(|error| error.at(self.path.effect.place(self.pass.start)))
    }
}
