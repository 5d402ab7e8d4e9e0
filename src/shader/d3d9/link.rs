//! Entry points around the stages of a pass. They do what a Direct3D 9 device does outside its shaders.

use std::collections::BTreeMap;

use super::bytecode::Semantic;
use super::{Line, Module, SamplerUse, Sampling, Stage};
use crate::shader::token::Position;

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
    starts: Vec<(usize, Position)>,
}

impl Linked {
    fn new(lines: impl IntoIterator<Item = Line>) -> Self {
        let mut linked = Self { text: String::new(), starts: Vec::new() };
        for (line, at) in lines {
            linked.starts.extend(at.map(|at| (linked.text.len(), at)));
            linked.text.extend([&line, "\n"]);
        }
        linked
    }

    /// The HLSL of the line that holds a byte, or else of the nearest before it.
    pub fn position(&self, offset: usize) -> Option<Position> {
        self.starts[..self.starts.partition_point(|(start, _)| *start <= offset)].last().map(|(_, at)| *at)
    }
}

const POSITION: Semantic = Semantic::new("POSITION", 0);
const COLOR: Semantic = Semantic::new("COLOR", 0);
const FOG: Semantic = Semantic::new("FOG", 0);
const TEXCOORD: Semantic = Semantic::new("TEXCOORD", 0);

/// What a mesh gives a vertex shader, and the locations that it comes from. A missing fourth number is 1, as in Direct3D.
fn attribute(semantic: Semantic) -> (&'static str, &'static [usize]) {
    match (semantic.usage, semantic.index) {
        ("POSITION" | "POSITIONT", _) => ("vec4f(d3d_position, 1.0)", &[0]),
        ("NORMAL", _) => ("vec4f(d3d_normal, 1.0)", &[1]),
        ("TEXCOORD", 1) => ("vec4f(d3d_uv1, 0.0, 1.0)", &[3]),
        ("TEXCOORD", _) => ("vec4f(d3d_uv, 0.0, 1.0)", &[2]),
        ("COLOR", 0) => ("d3d_color", &[4]),
        ("TANGENT", _) => ("d3d_tangent", &[5]),
        ("BINORMAL", _) => ("vec4f(cross(d3d_normal, d3d_tangent.xyz) * d3d_tangent.w, 1.0)", &[1, 5]),
        ("BLENDWEIGHT" | "PSIZE" | "FOG", _) => ("vec4f(1.0, 0.0, 0.0, 0.0)", &[]),
        ("BLENDINDICES" | "COLOR", _) => ("vec4f()", &[]),
        _ => ("vec4f(0.0, 0.0, 0.0, 1.0)", &[]),
    }
}

fn plain(text: impl Into<String>) -> Line {
    (text.into(), None)
}

impl Stage {
    fn writes(&self, semantic: Semantic) -> bool {
        self.outputs.iter().any(|(written, _)| *written == semantic)
    }

    fn statements(&self) -> impl Iterator<Item = Line> {
        let outputs = self.outputs.iter().map(|(semantic, _)| plain(format!("    var out_{semantic}: vec4f;")));
        outputs.chain(self.body.iter().cloned())
    }
}

impl Module {
    /// The stage alone, as the function `stage` from its inputs to an array of its outputs.
    pub fn bare(&self, stage: &Stage) -> Linked {
        let inputs: Vec<_> = stage.inputs.iter().map(|semantic| format!("in_{semantic}: vec4f")).collect();
        let outputs: String = stage.outputs.iter().map(|(semantic, _)| format!("out_{semantic}, ")).collect();
        let body = stage.statements().chain([plain(format!("    return array({outputs}vec4f());"))]);
        self.function(&inputs.join(", "), &format!("array<vec4f, {}>", stage.outputs.len() + 1), body)
    }

    /// The declarations, and a function called `stage`.
    pub fn function(&self, parameters: &str, result: &str, body: impl IntoIterator<Item = Line>) -> Linked {
        let head = plain(format!("fn stage({parameters}) -> {result} {{"));
        Linked::new(self.declarations().into_iter().chain([head]).chain(body).chain([plain("}")]))
    }

    /// The entry points `vs_main` and `fs_main`. The device's own stage serves for one that is missing.
    pub fn link(&mut self, vertex: Option<&Stage>, pixel: Option<&Stage>, fixed: &FixedFunction) -> Linked {
        let is_old = |stage: Option<&Stage>| stage.is_none_or(|stage| stage.profile.major < 3);
        let (by_depth, texture) =
            (fixed.fog == Fog::FromDepth, fixed.texture.clone().map(|texture| self.sampler(texture)));
        let fog = is_old(pixel)
            && (by_depth || fixed.fog == Fog::FromVertices && vertex.is_some_and(|vertex| vertex.writes(FOG)));
        let mut read = pixel.map_or(vec![COLOR, TEXCOORD], |pixel| pixel.inputs.clone());
        read.extend(Some(FOG).filter(|fog_input| fog && !read.contains(fog_input)));
        let is_passed = |it: &&Semantic| {
            !(matches!(it.usage, "VPOS" | "VFACE") || **it == FOG && by_depth || fixed.varyings.contains(it))
        };
        let varyings: Vec<_> = fixed.varyings.iter().chain(read.iter().filter(is_passed)).copied().collect();

        let mut entries = self.vertex_entry(vertex, &varyings, is_old(vertex));
        entries.extend(pixel_entry(pixel, &read, fixed, fog, texture));
        let reads = |usage: &str| read.iter().any(|input| input.usage == usage);
        let scene = [
            ("world_view_projection", "mat4x4f", vertex.is_none()),
            ("screen_size", "vec4f", vertex.is_some() || reads("VPOS")),
            ("crop", "vec4f", vertex.is_some()),
            ("fog_color", "vec3f", fog),
            ("fog_range", "vec2f", by_depth && reads("FOG")),
            ("tile_corner", "vec2f", reads("VPOS")),
        ];
        let scene = scene.iter().filter(|(.., is_read)| *is_read).map(|(name, ty, _)| format!("    {name}: {ty},\n"));
        let fields =
            varyings.iter().enumerate().map(|(at, semantic)| format!("    @location({at}) {semantic}: vec4f,\n"));
        let mut lines = self.declarations();
        lines.push(plain(format!(
            "struct Scene {{\n{}}}\n\n@group(0) @binding(1) var<uniform> sl: Scene;\n",
            scene.collect::<String>()
        )));
        lines.push(plain(format!(
            "struct Varyings {{\n    @builtin(position) @invariant position: vec4f,\n{}}}\n",
            fields.collect::<String>()
        )));
        Linked::new(lines.into_iter().chain(entries))
    }

    fn vertex_entry(&self, stage: Option<&Stage>, varyings: &[Semantic], clamps_colors: bool) -> Vec<Line> {
        let (mut lines, mut is_read) = (Vec::new(), [false; 6]);
        is_read[0] = stage.is_none();
        let mut attribute = |semantic| {
            let (code, locations) = attribute(semantic);
            locations.iter().for_each(|&location| is_read[location] = true);
            code
        };
        let mut results = vec![match stage {
            Some(stage) => {
                lines.extend(
                    stage
                        .inputs
                        .iter()
                        .map(|semantic| plain(format!("    let in_{semantic} = {};", attribute(*semantic)))),
                );
                lines.extend(stage.statements());
                lines.extend((!stage.writes(POSITION)).then(|| plain("    let out_POSITION0 = vec4f();")));
                lines
                    .push(plain("    // Direct3D 9 has its pixels' centres at whole numbers, half a pixel from ours."));
                lines.push(plain("    let d3d_half_pixel = vec2f(1.0, -1.0) * sl.screen_size.zw * sl.crop.xy;"));
                "out_POSITION0 + vec4f(d3d_half_pixel * out_POSITION0.w, 0.0, 0.0)".to_owned()
            }
            None => "sl.world_view_projection * vec4f(d3d_position, 1.0)".to_owned(),
        }];
        results.extend(varyings.iter().map(|&semantic| match stage {
            Some(stage) if !stage.writes(semantic) => {
                if semantic == COLOR { "vec4f(1.0)" } else { "vec4f()" }.to_owned()
            }
            Some(_) if clamps_colors && semantic.usage == "COLOR" => format!("saturate(out_{semantic})"),
            Some(_) => format!("out_{semantic}"),
            None => attribute(if semantic.usage == "TEXCOORD" { TEXCOORD } else { semantic }).to_owned(),
        }));
        lines.push(plain(format!("    return Varyings(\n        {},\n    );\n}}\n", results.join(",\n        "))));
        let mesh = [("position", 3), ("normal", 3), ("uv", 2), ("uv1", 2), ("color", 4), ("tangent", 4)]
            .into_iter()
            .enumerate();
        let used = mesh.filter(|&(location, _)| is_read[location]);
        let inputs: String =
            used.map(|(at, (name, size))| format!("    @location({at}) d3d_{name}: vec{size}f,\n")).collect();
        lines.insert(0, plain(format!("@vertex\nfn vs_main(\n{inputs}) -> Varyings {{")));
        lines
    }
}

fn pixel_entry(
    stage: Option<&Stage>,
    inputs: &[Semantic],
    fixed: &FixedFunction,
    fog: bool,
    texture: Option<String>,
) -> Vec<Line> {
    let depth = stage.is_some_and(|stage| stage.writes(Semantic::new("DEPTH", 0)));
    let facing =
        if inputs.iter().any(|input| input.usage == "VFACE") { ", @builtin(front_facing) d3d_front: bool" } else { "" };
    let mut lines = Vec::new();
    lines.extend(
        depth.then(|| {
            plain("struct Pixel {\n    @location(0) color: vec4f,\n    @builtin(frag_depth) depth: f32,\n}\n")
        }),
    );
    let result = if depth { "Pixel" } else { "@location(0) vec4f" };
    lines.push(plain(format!("@fragment\nfn fs_main(d3d_in: Varyings{facing}) -> {result} {{")));
    lines.extend(inputs.iter().map(|semantic| {
        let value = match semantic.usage {
            // The tile's corner is counted from the picture's bottom.
            "VPOS" => {
                "vec4f(floor(d3d_in.position.xy) + abs(sl.tile_corner - vec2f(0.0, sl.screen_size.y)), 0.0, 0.0)".into()
            }
            "VFACE" => "vec4f(select(-1.0, 1.0, d3d_front))".into(),
            "FOG" if fixed.fog == Fog::FromDepth => {
                "vec4f((sl.fog_range.y - 1.0 / d3d_in.position.w) / (sl.fog_range.y - sl.fog_range.x))".into()
            }
            _ => format!("d3d_in.{semantic}"),
        };
        plain(format!("    let in_{semantic} = {value};"))
    }));
    lines.extend(stage.iter().flat_map(|stage| stage.statements()));
    if !stage.is_some_and(|stage| stage.writes(COLOR)) {
        let texel = texture.iter().map(|texture| format!(" * textureSample({texture}, in_TEXCOORD0.xy)"));
        let color = if stage.is_some() { "vec4f()".into() } else { format!("in_COLOR0{}", texel.collect::<String>()) };
        lines.push(plain(format!("    var out_COLOR0 = {color};")));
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
    let encoded = "    let d3d_light = saturate(out_COLOR0.rgb);\n    let d3d_curve = 1.055 * pow(d3d_light, vec3f(1.0 / 2.4)) - 0.055;\n    \
        out_COLOR0 = vec4f(select(d3d_curve, 12.92 * d3d_light, d3d_light <= vec3f(0.0031308)), out_COLOR0.a);";
    lines.extend(fixed.srgb.then(|| plain(encoded)));
    lines.push(plain(if depth {
        "    return Pixel(out_COLOR0, out_DEPTH0.x);\n}"
    } else {
        "    return out_COLOR0;\n}"
    }));
    lines
}
