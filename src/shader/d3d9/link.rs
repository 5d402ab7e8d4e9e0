//! Entry points around the stages of a pass. They do what a Direct3D 9 device does outside its shaders.

use std::collections::BTreeMap;

use super::bytecode::Semantic;
use super::{Line, Module, SamplerUse, Sampling, StageBody};
use crate::shader::attributes::{FIRST_OTHER, STRUCTURE, assign_locations, mesh_location};
use crate::shader::token::Position;
use crate::shader::varyings::MAX_VARYINGS;

/// Where the share of a pixel that fog leaves comes from. Before Shader Model 3 the device blends by it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fog {
    #[default]
    Off,
    /// The vertex shader's `FOG`.
    FromVertices,
    /// The pixel's depth, against `sl.fog_range`.
    FromDepth,
}

/// The device's part of a pass.
#[derive(Clone, Debug, Default)]
pub struct FixedFunction {
    /// The comparison that alpha must pass, and the level from 0 to 255 that it is with. `"never"` fails every pixel.
    pub alpha_test: Option<(&'static str, f32)>,
    pub fog: Fog,
    /// Whether the colour is turned from linear light to sRGB as it is written.
    pub srgb: bool,
    pub samplings: BTreeMap<(String, usize), Sampling>,
    /// With no pixel shader, the texture that the colour is multiplied by.
    pub texture: Option<SamplerUse>,
    /// Varyings that take the first locations whether they are read or not, for stages that are linked apart.
    pub varyings: Vec<Semantic>,
}

/// A whole module, with the HLSL that each part came from.
pub struct Linked {
    pub text: String,
    /// The byte at which each line starts, and its HLSL.
    pub starts: Vec<(usize, Option<Position>)>,
}

impl Linked {
    fn new(lines: impl IntoIterator<Item = Line>) -> Self {
        let mut linked = Self { text: String::new(), starts: Vec::new() };
        for (line, at) in lines {
            linked.starts.push((linked.text.len(), at));
            linked.text.extend([&line, "\n"]);
        }
        linked
    }

    /// The HLSL of the line that holds a byte, or else of the nearest before it.
    pub fn position(&self, offset: usize) -> Option<Position> {
        self.starts[..self.starts.partition_point(|(start, _)| *start <= offset)].iter().rev().find_map(|(_, at)| *at)
    }
}

const POSITION: Semantic = Semantic::new("POSITION", 0);
const COLOR: Semantic = Semantic::new("COLOR", 0);
const DEPTH: Semantic = Semantic::new("DEPTH", 0);
const FOG: Semantic = Semantic::new("FOG", 0);
const TEXCOORD: Semantic = Semantic::new("TEXCOORD", 0);

/// What a mesh gives the attribute that is named for a semantic. A missing fourth number is 1, as in Direct3D.
pub fn attribute(name: &str, _: &str, _: Option<i64>) -> Option<&'static str> {
    Some(match Semantic::named(name).map_or(("", 0), |semantic| (semantic.usage, semantic.index)) {
        ("POSITION" | "POSITIONT", _) => "vec4(sl_position, 1.0)",
        ("NORMAL", _) => "vec4(sl_normal, 1.0)",
        ("TEXCOORD", 1) => "vec4(sl_uv1, 0.0, 1.0)",
        ("TEXCOORD", _) => "vec4(sl_uv, 0.0, 1.0)",
        ("COLOR", 0) => "sl_color",
        ("TANGENT", _) => "sl_tangent",
        ("BINORMAL", _) => "vec4(cross(sl_normal, sl_tangent.xyz) * sl_tangent.w, 1.0)",
        ("BLENDWEIGHT" | "PSIZE" | "FOG", _) => "vec4(1.0, 0.0, 0.0, 0.0)",
        ("BLENDINDICES" | "COLOR", _) => "vec4(0.0)",
        _ => "vec4(0.0, 0.0, 0.0, 1.0)",
    })
}

/// The members of a structure for some semantics, each at the location that `usual` gives it if that is free.
fn members(semantics: &[Semantic], rest: u32, usual: impl Fn(usize, Semantic) -> Option<u32>) -> String {
    let choices: Vec<_> = semantics.iter().enumerate().map(|(index, &it)| [usual(index, it), None]).collect();
    let mut placed: Vec<_> = assign_locations(&choices, rest).into_iter().zip(semantics).collect();
    placed.sort();
    placed.iter().map(|(at, semantic)| format!("    @location({at}) {semantic}: vec4f,\n")).collect()
}

/// Shaders that are translated apart still agree on these locations.
fn usual_varying(Semantic { usage, index }: Semantic) -> Option<u32> {
    match (usage, index) {
        ("TEXCOORD", ..8) => Some(index),
        ("COLOR", ..2) => Some(8 + index),
        ("FOG", 0) => Some(10),
        _ => None,
    }
}

fn plain(text: impl Into<String>) -> Line {
    (text.into(), None)
}

impl StageBody {
    fn writes(&self, semantic: Semantic) -> bool {
        self.outputs.iter().any(|(written, _)| *written == semantic)
    }

    fn value(&self, semantic: Semantic) -> Option<Line> {
        self.values.get(self.outputs.iter().position(|(written, _)| *written == semantic)?).cloned()
    }
}

/// `value` between two texts.
fn around(before: &str, (value, at): Line, after: &str) -> Line {
    (format!("{before}{value}{after}"), at)
}

impl Module {
    /// The stage alone, as the function `stage` from its inputs to an array of its outputs.
    pub fn bare(&self, stage: &StageBody) -> Linked {
        let inputs: Vec<_> = stage.inputs.iter().map(|semantic| format!("in_{semantic}: vec4f")).collect();
        let outputs: String = stage.outputs.iter().map(|(semantic, _)| format!("out_{semantic}, ")).collect();
        let named = stage.outputs.iter().zip(stage.values.clone());
        let named = named.map(|((semantic, _), value)| around(&format!("    let out_{semantic} = "), value, ";"));
        let body =
            stage.body.iter().cloned().chain(named).chain([plain(format!("    return array({outputs}vec4f());"))]);
        self.function(&inputs.join(", "), &format!("array<vec4f, {}>", stage.outputs.len() + 1), body)
    }

    /// The declarations, and a function called `stage`.
    pub fn function(&self, parameters: &str, result: &str, body: impl IntoIterator<Item = Line>) -> Linked {
        let head = plain(format!("fn stage({parameters}) -> {result} {{"));
        Linked::new(self.declarations().into_iter().chain([head]).chain(body).chain([plain("}")]))
    }

    /// The entry points `vs_main` and `fs_main`. The device's own stage serves for one that is missing.
    pub fn link(&mut self, vertex: Option<&StageBody>, pixel: Option<&StageBody>, fixed: &FixedFunction) -> Linked {
        let is_old = |stage: Option<&StageBody>| stage.is_none_or(|stage| stage.profile.major < 3);
        let (by_depth, texture) =
            (fixed.fog == Fog::FromDepth, fixed.texture.clone().map(|texture| self.sampler(texture)));
        let fog = is_old(pixel)
            && (by_depth || fixed.fog == Fog::FromVertices && vertex.is_some_and(|vertex| vertex.writes(FOG)));
        let mut read = pixel.map_or(vec![COLOR, TEXCOORD], |pixel| pixel.inputs.clone());
        read.extend(Some(FOG).filter(|fog_input| fog && !read.contains(fog_input)));
        let is_passed = |it: &&Semantic| {
            !(matches!(it.usage, "VPOS" | "VFACE") || **it == FOG && by_depth || fixed.varyings.contains(it))
        };
        let mut varyings: Vec<_> = fixed.varyings.iter().chain(read.iter().filter(is_passed)).copied().collect();
        for &(output, _) in vertex.iter().flat_map(|vertex| &vertex.outputs) {
            if output != POSITION && !varyings.contains(&output) && varyings.len() < MAX_VARYINGS {
                varyings.push(output);
            }
        }

        let mut entries = self.vertex_entry(vertex, &varyings, is_old(vertex));
        entries.extend(pixel_entry(self, pixel, &read, fixed, fog, texture));
        let reads = |usage: &str| read.iter().any(|input| input.usage == usage);
        let scene = [
            ("world_view_projection", "mat4x4f", vertex.is_none()),
            ("fog_color", "vec3f", fog),
            ("fog_range", "vec2f", by_depth && reads("FOG")),
        ];
        let scene = scene.iter().filter(|(.., is_read)| *is_read).map(|(name, ty, _)| format!("    {name}: {ty},\n"));
        let (scene, mut lines) = (scene.collect::<String>(), self.declarations());
        if !scene.is_empty() {
            lines.push(plain(format!("struct Scene {{\n{scene}}}\n\n@group(0) @binding(1) var<uniform> sl: Scene;\n")));
        }
        let is_crowded = varyings.iter().filter(|it| usual_varying(**it).is_none()).count() > MAX_VARYINGS - 11;
        let in_order = is_crowded || !fixed.varyings.is_empty();
        let fields = members(&varyings, 11, |index, it| if in_order { Some(index as u32) } else { usual_varying(it) });
        lines.push(plain(format!(
            "struct Varyings {{\n    @builtin(position) @invariant position: vec4f,\n{fields}}}\n"
        )));
        Linked::new(lines.into_iter().chain(entries))
    }

    fn vertex_entry(&self, stage: Option<&StageBody>, varyings: &[Semantic], clamps_colors: bool) -> Vec<Line> {
        // The device's own stage gives every set of coordinates the first.
        let passed = |semantic: Semantic| if semantic.usage == "TEXCOORD" { TEXCOORD } else { semantic };
        let mut inputs = stage.map_or(vec![POSITION], |stage| stage.inputs.clone());
        for semantic in varyings.iter().filter(|_| stage.is_none()).map(|&it| passed(it)) {
            inputs.extend((!inputs.contains(&semantic)).then_some(semantic));
        }
        let usual = |_, it: Semantic| {
            mesh_location(attribute(&it.to_string(), "", None)?, 4).filter(|&at| it.index == u32::from(at == 3))
        };
        let (mut lines, mut parameter) = (Vec::new(), String::new());
        if !inputs.is_empty() {
            lines.push(plain(format!("struct {STRUCTURE} {{\n{}}}\n", members(&inputs, FIRST_OTHER, usual))));
            parameter = format!("in: {STRUCTURE}");
        }
        lines.push(plain(format!("@vertex\nfn vs_main({parameter}) -> Varyings {{")));
        if let Some(stage) = stage {
            let variables = inputs.iter().filter(|it| Module::has_variable(**it));
            lines.extend(variables.map(|semantic| plain(format!("    let in_{semantic} = in.{semantic};"))));
            lines.extend(stage.body.iter().cloned());
        }
        let position =
            stage.map_or(Some(plain("sl.world_view_projection * in.POSITION0")), |stage| stage.value(POSITION));
        lines.push(plain("    var out: Varyings;"));
        lines.extend(position.map(|value| around("    out.position = ", value, ";")));
        for &semantic in varyings {
            let value = match stage.map(|stage| stage.value(semantic)) {
                Some(None) if semantic == COLOR => plain("vec4f(1.0)"),
                Some(None) => continue,
                Some(Some(value)) if clamps_colors && semantic.usage == "COLOR" => around("saturate(", value, ")"),
                Some(Some(value)) => value,
                None => plain(format!("in.{}", passed(semantic))),
            };
            lines.push(around(&format!("    out.{semantic} = "), value, ";"));
        }
        lines.push(plain("    return out;\n}\n"));
        lines
    }
}

fn pixel_entry(
    module: &mut Module,
    stage: Option<&StageBody>,
    inputs: &[Semantic],
    fixed: &FixedFunction,
    fog: bool,
    texture: Option<String>,
) -> Vec<Line> {
    let outputs = || stage.iter().flat_map(|stage| &stage.outputs).map(|(semantic, _)| *semantic);
    let depth = outputs().any(|it| it == DEPTH);
    let mut targets: Vec<_> = outputs().filter(|it| it.usage == "COLOR" && *it != COLOR).chain([COLOR]).collect();
    targets.sort();
    let is_plain = !depth && targets == [COLOR];
    let facing = if inputs.iter().any(|input| input.usage == "VFACE") {
        ", @builtin(front_facing) front_facing: bool"
    } else {
        ""
    };
    let mut lines = Vec::new();
    if !is_plain {
        let colors = members(&targets, 0, |_, it| Some(it.index));
        let depth = if depth { "    @builtin(frag_depth) depth: f32,\n" } else { "" };
        lines.push(plain(format!("struct Pixel {{\n{colors}{depth}}}\n")));
    }
    let result = if is_plain { "@location(0) vec4f" } else { "Pixel" };
    lines.push(plain(format!("@fragment\nfn fs_main(in: Varyings{facing}) -> {result} {{")));
    lines.extend(inputs.iter().filter(|it| Module::has_variable(**it)).map(|semantic| {
        let value = match semantic.usage {
            "VPOS" => "vec4f(floor(in.position.xy), 0.0, 0.0)".into(),
            "VFACE" => "vec4f(select(-1.0, 1.0, front_facing))".into(),
            "FOG" if fixed.fog == Fog::FromDepth => {
                "vec4f((sl.fog_range.y - 1.0 / in.position.w) / (sl.fog_range.y - sl.fog_range.x))".into()
            }
            _ => format!("in.{semantic}"),
        };
        plain(format!("    let in_{semantic} = {value};"))
    }));
    lines.extend(stage.iter().flat_map(|stage| stage.body.iter().cloned()));
    let value = |semantic| stage.and_then(|stage| stage.value(semantic));
    let mut color = value(COLOR).unwrap_or_else(|| {
        let texel = texture.iter().map(|texture| format!(" * textureSample({texture}, in.TEXCOORD0.xy)"));
        plain(if stage.is_some() { "vec4f()".into() } else { format!("in.COLOR0{}", texel.collect::<String>()) })
    });
    // The device goes on to work with it.
    if fog || fixed.alpha_test.is_some() {
        lines.push(around("    var out_COLOR0 = ", std::mem::replace(&mut color, plain("out_COLOR0")), ";"));
    }
    lines.extend(fixed.alpha_test.map(|(test, level)| {
        let passes = if test == "never" {
            "false".into()
        } else {
            format!("round(saturate(out_COLOR0.a) * 255.0) {test} {level:?}")
        };
        plain(format!("    if !({passes}) {{\n        discard;\n    }}"))
    }));
    let fogged =
        "    out_COLOR0 = vec4f(mix(sl.fog_color, saturate(out_COLOR0.rgb), saturate(in_FOG0.x)), out_COLOR0.a);";
    lines.extend(fog.then(|| plain(fogged)));
    let mut results = Vec::new();
    for &target in &targets {
        let (mut text, at) = value(target).filter(|_| target != COLOR).unwrap_or_else(|| color.clone());
        if fixed.srgb {
            let definition = "(color: vec4f) -> vec4f {\n    let light = saturate(color.rgb);\n    \
                let curve = 1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055;\n    \
                return vec4f(select(curve, 12.92 * light, light <= vec3f(0.0031308)), color.a);\n}";
            text = module.helper("to_srgb", 1, definition, &text);
        }
        results.push((target.to_string(), (text, at)));
    }
    if is_plain {
        lines.push(around("    return ", results.remove(0).1, ";"));
    } else {
        results.extend(value(DEPTH).map(|depth| ("depth".into(), first_lane(depth))));
        lines.push(plain("    var out: Pixel;"));
        lines.extend(results.into_iter().map(|(member, value)| around(&format!("    out.{member} = "), value, ";")));
        lines.push(plain("    return out;"));
    }
    lines.push(plain("}"));
    lines
}

/// The `x` of an output's value. A scalar was padded with zeros, and a register has a name.
fn first_lane((value, at): Line) -> Line {
    match value.strip_prefix("vec4f(").and_then(|rest| rest.strip_suffix(", 0.0, 0.0, 0.0)")) {
        Some(scalar) if !scalar.contains(')') => (scalar.into(), at),
        _ if value.contains(' ') => (format!("({value}).x"), at),
        _ => (value + ".x", at),
    }
}
