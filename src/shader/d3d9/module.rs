//! A WGSL module in the making, to which HLSL and bytecode alike add stages.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use super::bytecode::{Dimension, Profile, Semantic, Type};
use crate::shader::attributes::STRUCTURE;
use crate::shader::token::Position;

/// A line of WGSL, with the HLSL that it came from.
pub type Line = (String, Option<Position>);

/// Binding numbers stay well within what every device allows.
const MAX_PAIR: u32 = 128;

/// A uniform that a program reads.
#[derive(Clone, Debug)]
pub struct Uniform {
    pub name: String,
    pub ty: Type,
    /// Pairs of one of its numbers, counted as in an initializer, and one of the block's, counted in order.
    pub cells: Vec<(usize, usize)>,
    /// Its numbers as a constant table gives them.
    pub default: Vec<f32>,
    /// Whether it is a matrix that stands to the left of vectors, against Direct3D's custom.
    pub column_vectors: bool,
}

/// The states of a sampler that the shader itself must carry out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sampling {
    /// Whether U and V give `color` outside 0 to 1.
    pub border: [bool; 2],
    pub color: [f32; 4],
    /// Whether texels are turned from sRGB to linear light.
    pub srgb: bool,
}

#[derive(Clone, Debug)]
pub struct SamplerUse {
    /// The variable, and which of its samplers.
    pub name: String,
    pub element: usize,
    /// The `Texture2D` that is sampled with it, in the newer spelling.
    pub texture: Option<String>,
    pub dimension: Dimension,
    pub register: Option<u32>,
    /// Its texture's name in WGSL.
    pub binding: String,
}

/// The statements of one stage. They read [`Module::input`]s.
#[derive(Clone, Debug)]
pub struct StageBody {
    pub profile: Profile,
    pub inputs: Vec<Semantic>,
    /// Each with the lanes that are written.
    pub outputs: Vec<(Semantic, u8)>,
    pub body: Vec<Line>,
    /// For each output, the `vec4f` that it is once the body has run.
    pub values: Vec<Line>,
}

#[derive(Debug, Default)]
pub struct Module {
    /// If not, it is for the compiler, which takes inputs as parameters and samplers in the order of their use.
    pub is_translation: bool,
    /// Whether zero times anything is zero.
    pub legacy_multiply: bool,
    /// By the variable and the element of each sampler that has any.
    pub samplings: BTreeMap<(String, usize), Sampling>,
    pub lines: Vec<Line>,
    pub uniforms: Vec<Uniform>,
    pub samplers: Vec<SamplerUse>,
    /// For each of those, the number of its pair of bindings.
    pairs: Vec<u32>,
    /// The samplers and textures that the source may declare, in order.
    pub declared: Vec<&'static str>,
    /// The numbers of the block that are 1 whatever the uniforms are.
    pub ones: Vec<usize>,
    members: Vec<String>,
    numbers: usize,
    helpers: BTreeMap<String, String>,
    globals: HashSet<String>,
    /// Every name of a local, in any function.
    locals: HashSet<String>,
}

/// The type of `size` floats.
pub fn vector(size: usize) -> &'static str {
    ["f32", "vec2f", "vec3f", "vec4f"][size - 1]
}

fn is_reserved(name: &str) -> bool {
    static RESERVED: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let ours = [
            "u",
            "sl",
            "in",
            "out",
            "front_facing",
            STRUCTURE,
            "Uniforms",
            "Scene",
            "Varyings",
            "Pixel",
            "vs_main",
            "fs_main",
            "stage",
        ];
        let wgsl = naga::keywords::wgsl::RESERVED.iter().chain(naga::keywords::wgsl::BUILTIN_IDENTIFIERS);
        wgsl.copied().chain(ours).collect()
    });
    let signal = name.strip_prefix("in_").or(name.strip_prefix("out_")).and_then(Semantic::named);
    RESERVED.contains(name) || signal.is_some() || name.starts_with("d3d_") && !name.ends_with('_')
}

/// `name` as an identifier that is neither reserved nor `taken`.
pub(super) fn fresh(name: &str, taken: impl Fn(&str) -> bool) -> String {
    fresh_after(name, &mut 0, taken)
}

/// `tried` counts the spellings of `name` that are known to be taken, so that its thousandth use need not try them all.
fn fresh_after(name: &str, tried: &mut usize, taken: impl Fn(&str) -> bool) -> String {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let odd = name.starts_with("__")
        || name.len() < 2 && !name.starts_with(char::is_alphabetic)
        || name.starts_with(char::is_numeric);
    let name = if odd { format!("v{name}") } else { name };
    loop {
        let spelling = match std::mem::replace(tried, *tried + 1) {
            0 => name.clone(),
            1 => format!("{name}_"),
            number => format!("{name}_{number}_"),
        };
        if !is_reserved(&spelling) && !taken(&spelling) {
            return spelling;
        }
    }
}

impl Module {
    pub fn new(legacy_multiply: bool, samplings: BTreeMap<(String, usize), Sampling>) -> Self {
        Self { legacy_multiply, samplings, ..Self::default() }
    }

    /// Whether the device may work an input out, in a variable.
    pub(super) fn has_variable(input: Semantic) -> bool {
        matches!(input.usage, "VPOS" | "VFACE" | "FOG")
    }

    /// How a stage reads an input.
    pub fn input(&self, semantic: Semantic) -> String {
        let is_member = self.is_translation && !Self::has_variable(semantic);
        format!("in{}{semantic}", if is_member { '.' } else { '_' })
    }

    pub fn global(&mut self, name: &str) -> String {
        let name = fresh(name, |name| self.globals.contains(name) || self.locals.contains(name));
        self.globals.insert(name.clone());
        name
    }

    /// A name for a local, in a function whose other locals are `taken`. `tried` is 0 at a name's first use there.
    pub fn local(&mut self, name: &str, tried: &mut usize, taken: impl Fn(&str) -> bool) -> String {
        let name = fresh_after(name, tried, |name| self.globals.contains(name) || taken(name));
        self.locals.insert(name.clone());
        name
    }

    /// A name for a member of a structure.
    pub fn field(name: &str, taken: impl Fn(&str) -> bool) -> String {
        fresh(name, taken)
    }

    /// Adds a member of `count` numbers to the uniform block. Returns its spelling and its first number.
    pub fn member(&mut self, name: &str, ty: &str, count: usize) -> (String, usize) {
        let name = fresh(name, |name| self.members.iter().any(|member| member.split(':').next() == Some(name)));
        self.members.push(format!("{name}: {ty}"));
        self.numbers += count;
        (format!("u.{name}"), self.numbers - count)
    }

    /// The size of the uniform block, in numbers.
    pub fn numbers(&self) -> usize {
        self.numbers
    }

    /// The first two arguments of `textureSample`. The `binding` of `wanted` is filled in here.
    pub fn sampler(&mut self, mut wanted: SamplerUse) -> String {
        let key = |it: &SamplerUse| (it.name.clone(), it.element, it.texture.clone(), it.dimension);
        let index = self.samplers.iter().position(|known| key(known) == key(&wanted)).unwrap_or_else(|| {
            let name = wanted.texture.as_ref().unwrap_or(&wanted.name);
            let taken = |name: &str| self.globals.contains(name) || self.locals.contains(name);
            wanted.binding = fresh(name, |name| taken(name) || taken(&format!("{name}_sampler")));
            self.globals.extend([wanted.binding.clone(), format!("{}_sampler", wanted.binding)]);
            // Its register or its place in the source, so that no switch moves it.
            let place = self.declared.iter().position(|it| it == name).map(|at| (at + wanted.element) as u32);
            let choices = wanted.register.into_iter().chain(place).filter(|&pair| pair < MAX_PAIR);
            let after = self.declared.len().min(MAX_PAIR as usize) as u32..;
            self.pairs.extend(choices.chain(after).find(|pair| !self.pairs.contains(pair)));
            self.samplers.push(wanted);
            self.samplers.len() - 1
        });
        format!("{0}, {0}_sampler", self.samplers[index].binding)
    }

    /// The sampler whose texture, or which itself, has a binding number.
    pub fn sampler_at(&self, binding: u32) -> Option<&SamplerUse> {
        self.samplers.get(self.pairs.iter().position(|pair| *pair == binding / 2)?)
    }

    pub fn sampling(&self, sampler: &SamplerUse) -> Sampling {
        self.samplings.get(&(sampler.name.clone(), sampler.element)).copied().unwrap_or_default()
    }

    /// A `texel` that was read at `place`, as its sampler's states leave it.
    pub fn sampled(&mut self, sampler: &SamplerUse, place: &str, mut texel: String) -> String {
        let Sampling { border: [u, v], color, srgb } = self.sampling(sampler);
        if (u || v) && sampler.dimension != Dimension::Cube {
            let definition = "(texel: vec4f, at: vec2f, axes: vec2<bool>, color: vec4f) -> vec4f {\n    \
                return select(texel, color, any(axes & (at != saturate(at))));\n}";
            let color = color.map(|channel| format!("{channel:?}")).join(", ");
            texel =
                self.helper("border", 1, definition, &format!("{texel}, ({place}).xy, vec2({u}, {v}), vec4f({color})"));
        }
        let definition = "(c: vec4f) -> vec4f {\n    \
            return vec4f(select(pow((c.rgb + 0.055) / 1.055, vec3f(2.4)), c.rgb / 12.92, c.rgb <= vec3f(0.04045)), c.a);\n}";
        if srgb { self.helper("from_srgb", 1, definition, &texel) } else { texel }
    }

    /// Calls the function `d3d_<name>`. `definition` is all that follows its name, with `T` for `size` floats.
    pub fn helper(&mut self, name: &str, size: usize, definition: &str, arguments: &str) -> String {
        let name = format!("d3d_{name}{}", if size > 1 { size.to_string() } else { String::new() });
        self.helpers
            .entry(name.clone())
            .or_insert_with(|| format!("fn {name}{}", definition.replace('T', vector(size))));
        format!("{name}({arguments})")
    }

    /// `value`, with an infinity held to the largest float. Zero times that is still zero.
    pub fn finite(&mut self, size: usize, value: &str) -> String {
        self.helper("finite", size, "(x: T) -> T { return clamp(x, T(-3.4028234e38), T(3.4028234e38)); }", value)
    }

    /// WGSL's `normalize` is undefined at zero, where Direct3D 9's is zero.
    pub fn normalized(&mut self, size: usize, vector: &str) -> String {
        let scale = self.finite(1, if size == 1 { "inverseSqrt(v * v)" } else { "inverseSqrt(dot(v, v))" });
        self.helper("normalize", size, &format!("(v: T) -> T {{ return v * {scale}; }}"), vector)
    }

    /// The product of Direct3D 9's hardware.
    pub fn legacy_product(&mut self, size: usize, a: &str, b: &str) -> String {
        let definition = "(a: T, b: T) -> T { return select(a, T(), b == T()) * select(b, T(), a == T()); }";
        self.helper("mul", size, definition, &format!("{a}, {b}"))
    }

    /// `pow` ignores the sign of its base, and is defined at zero.
    pub fn power(&mut self, size: usize, base: &str, exponent: &str) -> String {
        let definition = "(x: T, y: T) -> T { return exp2(y * max(log2(abs(x)), T(-3.4028234e38))); }";
        self.helper("pow", size, definition, &format!("{base}, {exponent}"))
    }

    pub fn lit(&mut self, arguments: &str) -> String {
        let definition = "(n_l: T, n_h: T, m: T) -> vec4f {\n    \
            return vec4f(1.0, max(n_l, 0.0), select(0.0, pow(abs(n_h), m), n_l > 0.0 && n_h > 0.0), 1.0);\n}";
        self.helper("lit", 1, definition, arguments)
    }

    /// Everything but the entry points.
    pub(super) fn declarations(&self) -> Vec<Line> {
        // A fetch may stand in any branch, as in a flattened program.
        let mut text = vec!["diagnostic(off, derivative_uniformity);".to_owned(), String::new()];
        if !self.members.is_empty() {
            let members: String = self.members.iter().map(|member| format!("    {member},\n")).collect();
            text.extend([
                format!("struct Uniforms {{\n{members}}}\n"),
                "@group(0) @binding(0) var<uniform> u: Uniforms;".into(),
            ]);
        }
        for (index, SamplerUse { binding, dimension, .. }) in self.samplers.iter().enumerate() {
            let index = if self.is_translation { self.pairs[index] } else { index as u32 };
            let ty = ["2d", "2d", "3d", "cube"][*dimension as usize];
            text.push(format!("@group(1) @binding({}) var {binding}: texture_{ty}<f32>;", 2 * index));
            text.push(format!("@group(1) @binding({}) var {binding}_sampler: sampler;", 2 * index + 1));
        }
        text.extend((text.len() > 2).then(String::new));
        text.extend(self.helpers.values().map(|helper| format!("{helper}\n")));
        text.into_iter().map(|text| (text, None)).chain(self.lines.iter().cloned()).collect()
    }
}
