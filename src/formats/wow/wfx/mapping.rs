//! Each state of a pass beside the wgpu state or the shader code that it became.

use super::TEXTURES;
use super::file::Word;
use super::file::state::{STATES, State};
use super::pass::{Drawing, Lowered};
use super::path::is_specular;
use super::programs::Shader;
use crate::scene::{Mapped, Mapping};

impl Drawing<'_> {
    /// `index` counts the surface's passes.
    pub fn mapping(&self, lowered: &Lowered, index: usize) -> Mapping {
        let mut rows = if self.path.is_fixed { Vec::new() } else { self.shader_rows(lowered) };
        let count = self.stage_count();
        let listed = |state: &&State| {
            let is_set = lowered.origins.get(&state.key).is_some_and(|origin| matches!(*origin, "effect" | "set"));
            let has_stage = |stage| stage < count || lowered.stages.contains(&stage);
            is_set
                || state.stage.is_none_or(has_stage)
                    && (self.path.is_fixed || state.is_render_state() || state.stage.is_none())
                    && (self.surface.points || !state.key.starts_with("point"))
        };
        // The type and the stages say most about a pass.
        let mut states: Vec<_> = STATES.iter().filter(listed).collect();
        states[1..].sort_by_key(|state| state.stage.unwrap_or(usize::MAX));
        rows.extend(states.into_iter().map(|state| Mapped {
            state: state.name.clone(),
            value: state.spell(&lowered.states[&state.key]),
            origin: lowered.origins.get(&state.key).copied().unwrap_or("default"),
            becomes: self.becomes(state, lowered),
            param: Some(state.key.clone()),
        }));
        let fog = |color| format!("mix(p.rgb, {color}, fog_amount(in.position))");
        rows.push(Mapped {
            state: "Fog".into(),
            value: lowered.fog.is_some().to_string(),
            origin: "material",
            becomes: lowered.fog.map_or("no fog".into(), fog),
            param: None,
        });
        Mapping { title: format!("{}, {} pass {index}", self.path.effect.name.text, self.path.name()), rows }
    }

    fn shader_rows(&self, lowered: &Lowered) -> Vec<Mapped> {
        fn program<T>(shader: &Shader<T>, name: impl Fn(&T) -> &str, code: &str) -> String {
            match shader {
                Shader::UserShader(user) => format!("the file {}", user.path.display()),
                Shader::StandIn(ours) if name(ours).is_empty() => format!("the fixed function: {code}"),
                Shader::StandIn(ours) => format!("our stand-in for {}: {code}", name(ours)),
            }
        }
        let ((vertex, pixel), became) = (self.programs, &lowered.code.became);
        let row = |state: &str, name: &Option<Word>, becomes: String, param: Option<&str>| Mapped {
            state: state.into(),
            value: name.as_ref().map_or("none".into(), |name| name.text.clone()),
            origin: "effect",
            becomes,
            param: param.map(str::to_owned),
        };
        let mut rows = vec![
            row("VertexShader", &self.pass.vertex, program(vertex, |ours| &ours.name, &became["lighting"]), None),
            row("PixelShader", &self.pass.pixel, program(pixel, |ours| &ours.name, &became["pixel"]), None),
        ];
        if self.pass.specular.is_some() {
            let state = if is_specular(self.pass, self.settings) { "on" } else { "off" };
            let becomes = format!("replaces the shader of its stage while specular is on; it is {state}");
            rows.push(row("Specular", &self.pass.specular, becomes, Some("specular")));
        }
        rows
    }

    fn becomes(&self, state: &State, Lowered { pass, code, stages, threshold, .. }: &Lowered) -> String {
        let pipeline = &pass.state;
        let in_pixel =
            matches!(&*state.key, "clip_plane_mask") || state.key.starts_with("tex_lod") || !state.is_render_state();
        let user = if in_pixel { self.programs.1.user_shader() } else { self.programs.0.user_shader() };
        match (&*state.key, state.stage, user) {
            ("pass_type", ..) => {
                let factors = |blend: wgpu_types::BlendState| {
                    format!("{:?}, {:?}", blend.color.src_factor, blend.color.dst_factor)
                };
                let test = if *threshold > 0.0 {
                    format!("discard if alpha < {threshold}/255")
                } else {
                    "no alpha test".into()
                };
                format!("blend: {}; {test}", pipeline.blend.map_or("None".into(), factors))
            }
            ("depth_test" | "depth_func", ..) => format!("depth_compare: {:?}", pipeline.depth_compare),
            ("depth_write", ..) => format!("depth_write_enabled: {}", pipeline.depth_write),
            ("culling", ..) => format!("cull_mode: {:?}, front_face: {:?}", pipeline.cull, pipeline.front_face),
            ("color_write", ..) => {
                let names: Vec<_> = pipeline.color_writes.iter_names().map(|(name, _)| name).collect();
                format!("write_mask: {}", if names.is_empty() { "empty".into() } else { names.join(" | ") })
            }
            ("const_blend_alpha", ..) => format!("set_blend_constant({})", pass.blend_constant[0]),
            (_, _, Some(user)) => format!("left to {}", user.path.display()),
            (_, Some(stage), _) if !stages.contains(&stage) && !self.textures.contains_key(TEXTURES[stage]) => {
                format!("nothing: the stage is off until --texture {}=FILE binds it", TEXTURES[stage])
            }
            (key, ..) => code.became.get(key).cloned().unwrap_or_else(|| match key.starts_with("point") {
                true => "nothing: the mesh has no points".into(),
                false => "nothing: the pass does not use it".into(),
            }),
        }
    }
}
