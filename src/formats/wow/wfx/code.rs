//! Generates the WGSL of a pass, which completes `wfx.wgsl`. It depends only on states that affect the code, so equal
//! passes share it.

use std::collections::BTreeMap;
use std::fmt::Write;

use naga::ShaderStage;

use super::stand_ins::{COMPOSITE, Combine, PixelStandIn, Shading, VertexStandIn};
use super::user_shader::UserShader;
use crate::params::Values;

/// By operation number, with `T` for the stage's texel and `P` for what the stage before it gave.
const OPERATIONS: [&str; 6] = ["T * P", "2.0 * T * P", "T + P", "P", "mix(T, P, p.a)", "mix(P, T, c.a)"];

/// By `TexGen` number, from 1. The last is a pair, like a mesh's own coordinates.
const GENERATORS: [&str; 6] =
    ["at.object", "at.world", "at.view", "at.reflected", "at.view_normal", "0.5 * at.reflected.xy + 0.5"];

/// The alpha test's tolerance, in 255ths: filtering may leave a texel that is exactly on the threshold slightly below
/// it.
pub const ALPHA_SLACK: f32 = 0.02;

/// Every uniform of `States`, but for those of each stage and clip plane.
const UNIFORMS: [(&str, &str); 5] = [
    ("vec4f", "mat_diffuse mat_emissive mat_specular scene_ambient tint light_mix"),
    ("vec3f", "own_ambient glow point_scale_attenuation"),
    ("vec2f", "near_far"),
    ("f32", "mat_specular_exp lighting threshold night darkness second_alpha shadow_range stage_scale"),
    ("f32", "point_scale point_scale_min point_scale_max"),
];

/// Those of [`UNIFORMS`] that every pass reads.
const ALWAYS_READ: [&str; 13] = [
    "mat_diffuse",
    "mat_emissive",
    "mat_specular",
    "scene_ambient",
    "tint",
    "light_mix",
    "own_ambient",
    "glow",
    "mat_specular_exp",
    "lighting",
    "night",
    "darkness",
    "stage_scale",
];

pub struct Plan<'a> {
    /// Every state's value.
    pub states: &'a Values,
    pub vertex: &'a VertexStandIn,
    pub pixel: &'a PixelStandIn,
    /// The stages that have a texture and are in use.
    pub stages: &'a [usize],
    pub alpha_test: bool,
    /// The colour that fog fades to.
    pub fog: Option<&'static str>,
    pub points: bool,
    /// The user's program that takes the place of this stage.
    pub partner: Option<(ShaderStage, &'a UserShader)>,
}

#[derive(Default)]
pub struct Code {
    pub text: String,
    /// The code that was generated for each state, by its key.
    pub became: BTreeMap<String, String>,
    body: String,
    /// The members of `States` and `Varyings` that it reads, of those that a pass may lack.
    reads: Vec<&'static str>,
    uniforms: Vec<(String, &'static str)>,
}

impl Code {
    fn line(&mut self, line: impl std::fmt::Display) {
        _ = writeln!(self.body, "    {line}");
    }

    /// Records `code` as generated for the state `key`, and returns it.
    fn tell(&mut self, key: impl Into<String>, code: impl Into<String>) -> String {
        self.became.entry(key.into()).insert_entry(code.into()).get().clone()
    }

    /// Emits a line, and records it as generated for the states `keys`.
    fn told(&mut self, keys: &[&str], line: &str) {
        for key in keys.iter() {
            self.tell(*key, line);
        }
        self.line(line);
    }

    fn uniform(&mut self, name: String, ty: &'static str) -> String {
        self.uniforms.push((name.clone(), ty));
        format!("states.{name}")
    }
}

impl Plan<'_> {
    fn number(&self, key: &str) -> usize {
        self.states[key].component(0) as usize
    }

    pub fn write(&self) -> Code {
        let mut code = Code::default();
        self.fragment(&mut code);
        let fragment = std::mem::take(&mut code.body);
        let mut members = vec![("color".to_owned(), "vec4f"), ("specular".into(), "vec3f")];
        let optional = [("world", "vec3f"), ("normal", "vec3f"), ("depth", "f32"), ("second_alpha", "f32")];
        let linked =
            |name: &str| self.partner.is_some_and(|(_, user)| user.meanings().any(|(_, member)| member == name));
        let read = optional.into_iter().filter(|(name, _)| code.reads.contains(name) || linked(name));
        members.extend(read.map(|(name, ty)| (name.to_owned(), ty)));
        members.extend(self.stages.iter().map(|stage| (format!("uv{stage}"), "vec3f")));
        let names: Vec<_> = members.iter().map(|(name, _)| name.clone()).collect();
        self.vertex(&mut code, &names);

        let mut text = String::from("\nstruct States {\n");
        let fixed = UNIFORMS.iter().flat_map(|(ty, names)| names.split(' ').map(move |name| (name, *ty)));
        let used = |(name, _): &(&str, &str)| ALWAYS_READ.contains(name) || code.reads.contains(name);
        for (name, ty) in fixed.filter(used).chain(code.uniforms.iter().map(|(name, ty)| (&**name, *ty))) {
            _ = writeln!(text, "    {name}: {ty},");
        }
        text += "}\n\n@group(2) @binding(0) var<uniform> states: States;\n";
        for stage in self.stages {
            _ = writeln!(text, "@group(2) @binding({}) var texture{stage}: texture_2d<f32>;", 2 * stage + 1);
            _ = writeln!(text, "@group(2) @binding({}) var texture{stage}_sampler: sampler;", 2 * stage + 2);
        }
        text += "\nstruct More {\n    @builtin(vertex_index) index: u32,\n    @location(6) second_color: vec4f,\n}\n";
        text += "\nstruct Varyings {\n    @builtin(position) @invariant position: vec4f,\n";
        for (location, (name, ty)) in members.iter().enumerate() {
            _ = writeln!(text, "    @location({location}) {name}: {ty},");
        }
        // Beside a user's program, our function for the other stage is called by an adapter.
        let [enter_vertex, enter_fragment, target] = match self.partner {
            None => ["@vertex\n", "@fragment\n", "@location(0) "],
            Some((ShaderStage::Vertex, _)) => ["@vertex\n", "", ""],
            Some(_) => ["", "@fragment\n", "@location(0) "],
        };
        _ = writeln!(text, "}}\n\n{enter_vertex}fn vs_main(in: Vertex, more: More) -> Varyings {{\n{}}}", code.body);
        _ = writeln!(text, "\n{enter_fragment}fn fs_main(in: Varyings) -> {target}vec4f {{\n{fragment}}}");
        text.extend(self.partner.map(|(stage, user)| {
            user.adapter(if stage == ShaderStage::Vertex { ShaderStage::Fragment } else { ShaderStage::Vertex }, &names)
        }));
        Code { text, ..code }
    }

    fn vertex(&self, code: &mut Code, members: &[String]) {
        code.line("let at = spaces(in);");
        let normal = ["scaled_normal(at, in.normal)", "at.world_normal"][self.number("normalize_normals")];
        code.told(&["normalize_normals"], &format!("let light = light_on({normal});"));
        code.tell("scene_ambient", "light_on() adds states.scene_ambient.rgb");
        code.line("let lit = object.lit * states.lighting > 0.0;");
        code.told(&["mat_diffuse"], "let diffuse = states.mat_diffuse * states.tint;");
        code.told(
            &["mat_emissive"],
            "let emissive = states.mat_emissive.rgb + max(states.night, states.darkness) * states.glow;",
        );
        let plain = if self.vertex.shading == Shading::Unified { "vec4f(vec3f(0.0), diffuse.a)" } else { "diffuse" };
        code.line(format!("let v = select({plain}, in.color, object.has_colors > 0.0);"));
        if let Shading::Water(water) = self.vertex.shading {
            let [near, far] = water.values().map(|name| code.uniform(name.into(), "vec4f"));
            let lit = format!("vec4f({far}.rgb, mix({near}.a, {far}.a, more.second_color.a))");
            code.line(format!("let water = select(v, {lit}, any({far} != vec4f()));"));
        }
        code.line("var out: Varyings;");
        code.line(if self.points {
            "out.position = frame.view_projection * vec4f(at.world, 1.0);"
        } else {
            "out.position = placed(in);"
        });
        let [unlit, lit] = self.vertex.shading.formulas();
        code.told(&["lighting"], &format!("out.color = saturate(select({unlit}, {lit}, lit));"));
        code.told(&["mat_specular", "mat_specular_exp"], "out.specular = select(vec3f(0.0), specular_on(at), lit);");
        let second = "more.second_color.a * states.second_alpha";
        let optional =
            [("world", "at.world"), ("normal", "at.world_normal"), ("depth", "at.view.z"), ("second_alpha", second)];
        for (name, value) in optional.into_iter().filter(|(name, _)| members.iter().any(|member| member == name)) {
            code.line(format!("out.{name} = {value};"));
            code.reads.push(name);
        }
        if self.points {
            self.point(code);
        }
        for &stage in self.stages {
            let (generator, transform) = (format!("tex_gen{stage}"), format!("texture_shader{stage}"));
            let (number, way) = (self.number(&generator), self.number(&transform));
            if self.points && self.number("point_sprite") == 1 {
                code.told(&["point_sprite", &generator, &transform], &format!("out.uv{stage} = vec3f(corner, 1.0);"));
                continue;
            }
            let mesh_uv = ["in.uv", "in.uv1"][self.vertex.uv_set(stage)];
            let made = code.tell(generator, number.checked_sub(1).map_or(mesh_uv, |index| GENERATORS[index]));
            // A 2D coordinate gets a projective divisor of 1, unless the texture matrix changes it.
            let made = if matches!(number, 0 | 6) { format!("vec3f({made}, {}.0)", way / 2) } else { made };
            let mut moved =
                || format!("({} * vec4f(g{stage}, 1.0))", code.uniform(format!("tex_matrix{stage}"), "mat4x4f"));
            let coordinates = match way {
                0 => format!("vec3f(g{stage}.xy, 1.0)"),
                1 => format!("vec3f({}.xy, 1.0)", moved()),
                _ => format!("{}.xyz", moved()),
            };
            code.line(format!("let g{stage} = {made};"));
            code.told(&[&transform], &format!("out.uv{stage} = {coordinates};"));
        }
        code.line("return out;");
    }

    /// Expands a point sprite: its four identical vertices are offset in screen space.
    fn point(&self, code: &mut Code) {
        code.line("let corner = vec2f(vec2u(more.index, more.index >> 1u) & vec2u(1u));");
        code.reads.extend(["point_scale_attenuation", "point_scale", "point_scale_min", "point_scale_max"]);
        code.line("let d = length(at.view);");
        let fall = "let fall = sqrt(max(dot(states.point_scale_attenuation, vec3f(1.0, d, d * d)), 1e-12));";
        code.told(&["point_scale_attenuation"], fall);
        let size = "let size = min(max(states.point_scale / fall, states.point_scale_min), states.point_scale_max);";
        code.told(&["point_scale", "point_scale_min", "point_scale_max"], size);
        code.line("let reach = max(size, 0.0) * frame.screen_size.zw * frame.crop.xy * out.position.w;");
        code.line("out.position += vec4f(vec2f(2.0 * corner.x - 1.0, 1.0 - 2.0 * corner.y) * reach, 0.0, 0.0);");
        code.tell("point_sprite", "all four corners share the point's coordinates");
    }

    fn fragment(&self, code: &mut Code) {
        code.line("let c = in.color;");
        for stage in self.stages {
            let divides = self.number(&format!("texture_shader{stage}")) == 2;
            let uv = if divides { format!("projected(in.uv{stage})") } else { format!("in.uv{stage}.xy") };
            let key = format!("tex_lod_bias{stage}");
            let bias = code.uniform(key.clone(), "f32");
            code.told(
                &[&key],
                &format!("let t{stage} = textureSampleBias(texture{stage}, texture{stage}_sampler, {uv}, {bias});"),
            );
        }
        self.combine(code);
        let planes = (0..6).filter(|plane| self.number("clip_plane_mask") >> plane & 1 == 1);
        let mut planes: Vec<_> = planes
            .map(|plane| {
                format!("dot({}, vec4f(in.world, 1.0)) < 0.0", code.uniform(format!("clip_plane{plane}"), "vec4f"))
            })
            .collect();
        code.tell("clip_plane_mask", "no plane is tested");
        if !planes.is_empty() {
            code.reads.push("world");
            code.tell("clip_plane_mask", format!("discard if {}", planes.join(" || ")));
        }
        if self.alpha_test {
            code.reads.push("threshold");
            planes.push(format!("p.a * 255.0 + {ALPHA_SLACK} < states.threshold"));
        }
        if !planes.is_empty() {
            code.line(format!("if {} {{\n        discard;\n    }}", planes.join(" || ")));
        }
        let color = "saturate(p.rgb + in.specular)";
        code.line(match (&self.pixel.combine, self.fog) {
            (Combine::Depth, _) => "return vec4f(p.rgb, 1.0);".into(),
            (_, None) => format!("return vec4f({color}, p.a);"),
            (_, Some(fog)) => format!("return vec4f(mix({color}, {fog}, fog_amount(in.position)), p.a);"),
        });
    }

    /// Leaves the result in `p`.
    fn combine(&self, code: &mut Code) {
        let formula = match self.pixel.combine {
            Combine::Fixed | Combine::Operations(_) => "c",
            Combine::Depth => {
                code.reads.extend(["near_far", "shadow_range", "depth"]);
                code.line("let range = select(states.near_far.y, states.shadow_range, states.shadow_range > 0.0);");
                "vec4f(vec2f(max(in.depth / range, 0.0)), 0.0, t0.a)"
            }
            Combine::Formula(formula, absent) => {
                if formula == COMPOSITE {
                    code.reads.push("second_alpha");
                }
                if let Some(t1) = absent
                    && !self.stages.contains(&1)
                {
                    code.line(format!("let t1 = {t1};"));
                }
                formula
            }
        };
        code.line(format!("var p = saturate({formula});"));
        let mut steps = vec![formula.to_owned()];
        for &stage in self.stages {
            let keys = ["color_op", "alpha_op"].map(|key| format!("{key}{stage}"));
            // The stages that an effect has no operations for keep the game's default.
            let operations = match &self.pixel.combine {
                _ if stage >= 2 => [0, 0],
                Combine::Fixed => keys.each_ref().map(|key| self.number(key)),
                Combine::Operations(all) if stage < all.len() => all[stage].map(|number| number as usize),
                Combine::Operations(_) | Combine::Formula(..) | Combine::Depth => continue,
            };
            let [color, alpha] = [(0, "rgb"), (1, "a")].map(|(index, channels)| {
                let operation = OPERATIONS[operations[index]].replace('T', &format!("t{stage}.{channels}"));
                code.tell(&keys[index], operation.replace('P', &format!("p.{channels}")))
            });
            steps.push(format!("saturate(vec4f({color}, {alpha}))"));
            code.line(format!("p = {};", steps[steps.len() - 1]));
        }
        code.tell("pixel", format!("p = {}", steps.join("; p = ")));
    }
}
