//! Our own programs, which stand in for the game's by name.
//!
//! In these expressions `v` is the vertex colour, `c` the lit colour, and `t0` and `t1` the texels.

use crate::params::{Value, Values};

/// The source of a stage's texture coordinates in a vertex program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Coordinates {
    /// One of the mesh's UV sets.
    Mesh(usize),
    /// A UV set, transformed by the stage's texture matrix.
    Moved(usize),
    Reflected,
    Sphere,
    /// The position in view space, through the stage's matrix.
    Projected,
}

/// Each takes its colour and its opacity from the environment, if that has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Water {
    River,
    Ocean,
}

impl Water {
    /// The environment's values for its shallows and its depths.
    pub fn values(self) -> [&'static str; 2] {
        match self {
            Self::River => ["river_near", "river_far"],
            Self::Ocean => ["ocean_near", "ocean_far"],
        }
    }
}

/// How a vertex program combines vertex colour and lighting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shading {
    /// Direct3D's fixed function, which alone does not clamp the light.
    Fixed,
    Multiplied,
    /// Adds the baked colour to the light.
    Unified,
    /// Takes `MatDiffuse`, whatever the vertex colour.
    Material,
    Color,
    /// Its depth is in the second vertex alpha. Indoors it is unlit, and has its vertices' colour.
    Water(Water),
}

impl Shading {
    /// The colour without light, and with it.
    pub fn formulas(self) -> [&'static str; 2] {
        match self {
            Self::Fixed => ["v", "vec4f(v.rgb * light + emissive, v.a)"],
            Self::Multiplied => ["v", "vec4f(v.rgb * saturate(light) + emissive, v.a)"],
            Self::Unified => ["v", "vec4f(diffuse.rgb * saturate(light) + v.rgb + emissive, v.a)"],
            Self::Material => {
                ["diffuse + vec4f(emissive, 0.0)", "vec4f(diffuse.rgb * saturate(light) + emissive, diffuse.a)"]
            }
            Self::Color => ["v", "vec4f(1.0)"],
            Self::Water(_) => ["vec4f(v.rgb, water.a)", "vec4f(water.rgb * saturate(light), water.a)"],
        }
    }
}

#[derive(Clone, Debug)]
pub struct VertexStandIn {
    pub name: String,
    pub shading: Shading,
    coordinates: [Coordinates; 2],
}

const MESH: [Coordinates; 2] = [Coordinates::Mesh(0), Coordinates::Mesh(1)];
const MOVED: [Coordinates; 2] = [Coordinates::Moved(0), Coordinates::Mesh(1)];
const REFLECTED: [Coordinates; 2] = [Coordinates::Mesh(0), Coordinates::Reflected];
const PROJECTED: [Coordinates; 2] = [Coordinates::Projected; 2];

const VERTEX_SHADERS: [(&str, Shading, [Coordinates; 2]); 14] = [
    ("MapObjDiffuse_T1", Shading::Multiplied, MESH),
    ("MapObjSpecular_T1", Shading::Multiplied, MESH),
    ("MapObjDiffuse_T1_Refl", Shading::Multiplied, REFLECTED),
    ("MapObjUDiffuse_T1", Shading::Unified, MESH),
    ("MapObjUSpecular_T1", Shading::Unified, MESH),
    ("MapObjUDiffuse_T1_Refl", Shading::Unified, REFLECTED),
    ("MapObjUDiffuse_Comp", Shading::Unified, MESH),
    ("CDiffuse_T1", Shading::Multiplied, MOVED),
    ("Color_T1", Shading::Color, MOVED),
    ("Diffuse_Proj_Proj", Shading::Material, PROJECTED),
    ("Color_Proj_Proj", Shading::Color, PROJECTED),
    ("ShadowMap", Shading::Color, MESH),
    ("River_T1", Shading::Water(Water::River), MESH),
    ("Ocean_T1", Shading::Water(Water::Ocean), MESH),
];

/// The M2 programs are `Diffuse` and one of these for each texture.
const SOURCES: [(&str, Coordinates); 3] =
    [("T1", Coordinates::Moved(0)), ("T2", Coordinates::Moved(1)), ("Env", Coordinates::Sphere)];

/// Likewise `Combiners` and these, by M2's numbers for them: each with the numbers of its colour and alpha operations.
pub const COMBINERS: [(&str, [u32; 2]); 8] = [
    ("Opaque", [0, 3]),
    ("Mod", [0, 0]),
    ("Decal", [4, 3]),
    ("Add", [2, 2]),
    ("Mod2x", [1, 1]),
    ("Fade", [5, 3]),
    ("Mod2xNA", [1, 3]),
    ("AddNA", [2, 3]),
];

/// Every name made of `prefix` and one or two of `parts`, with what those mean.
fn family<T: Copy>(prefix: &str, parts: &[(&str, T)]) -> Vec<(String, Vec<T>)> {
    let named = parts.iter().flat_map(|&(first, one)| {
        let pairs = parts.iter().map(move |&(second, two)| (format!("{prefix}_{first}_{second}"), vec![one, two]));
        pairs.chain([(format!("{prefix}_{first}"), vec![one])])
    });
    named.collect()
}

impl VertexStandIn {
    pub fn all() -> Vec<Self> {
        let named = VERTEX_SHADERS.map(|(name, shading, coordinates)| Self { name: name.into(), shading, coordinates });
        let of_models = family("Diffuse", &SOURCES).into_iter().map(|(name, sources)| Self {
            name,
            shading: Shading::Material,
            coordinates: [sources[0], sources.get(1).copied().unwrap_or(MESH[1])],
        });
        named.into_iter().chain(of_models).collect()
    }

    pub fn fixed() -> Self {
        Self { name: String::new(), shading: Shading::Fixed, coordinates: MESH }
    }

    /// Map objects keep their colours at half brightness, and their pixel stage doubles it.
    pub fn is_half_bright(&self) -> bool {
        self.name.starts_with("MapObj")
    }

    /// Whether the game sets up the fixed function to do the same, for effects that name it.
    pub fn has_fixed_twin(&self) -> bool {
        self.is_half_bright() || self.coordinates == PROJECTED
    }

    /// The set of the mesh's coordinates that a stage reads. Stages past the mesh's two take the first.
    pub fn uv_set(&self, stage: usize) -> usize {
        match self.coordinates.get(stage) {
            Some(&(Coordinates::Mesh(set) | Coordinates::Moved(set))) => set,
            _ => usize::from(stage == 1),
        }
    }

    /// What it does, as the render states that would do the same.
    pub fn states(&self) -> Values {
        let staged = self.coordinates.into_iter().enumerate().flat_map(|(stage, coordinates)| {
            let (generator, transform) = match coordinates {
                Coordinates::Mesh(_) => (0, 0),
                Coordinates::Moved(_) => (0, 1),
                Coordinates::Reflected => (4, 0),
                Coordinates::Sphere => (6, 0),
                Coordinates::Projected => (3, 1),
            };
            [(format!("tex_gen{stage}"), generator), (format!("texture_shader{stage}"), transform)]
        });
        let all = staged.chain([("normalize_normals".into(), u32::from(self.shading != Shading::Fixed))]);
        all.filter(|(_, number)| *number > 0).map(|(key, number)| (key, Value::Int(number))).collect()
    }
}

#[derive(Clone, Debug)]
pub enum Combine {
    /// The pass's own operations.
    Fixed,
    /// Each stage's colour and alpha operations.
    Operations(Vec<[u32; 2]>),
    /// A WGSL expression for the result, and if it reads `t1`, the value of `t1` when there is no second texture.
    Formula(&'static str, Option<&'static str>),
    /// View depth, as a shadow map holds it.
    Depth,
}

#[derive(Clone, Debug)]
pub struct PixelStandIn {
    pub name: String,
    pub combine: Combine,
}

/// The only formula that reads the second colour's alpha.
pub const COMPOSITE: &str = "vec4f(2.0 * c.rgb, c.a) * mix(t1, t0, in.second_alpha)";
const DOUBLED: Combine = Combine::Formula("vec4f(2.0 * c.rgb * t0.rgb, c.a)", None);
const NOTHING: Option<&str> = Some("vec4f(0.0)");

const PIXEL_SHADERS: [(&str, Combine); 10] = [
    ("MapObjDiffuse", Combine::Formula("vec4f(2.0 * c.rgb * t0.rgb, c.a * t0.a)", None)),
    ("MapObjOpaque", DOUBLED),
    ("MapObjSpecular", DOUBLED),
    ("MapObjMetal", DOUBLED),
    ("MapObjEnv", Combine::Formula("vec4f(2.0 * c.rgb * t0.rgb + t0.a * t1.rgb, c.a)", NOTHING)),
    ("MapObjEnvMetal", Combine::Formula("vec4f(2.0 * c.rgb * t0.rgb + t0.rgb * t0.a * t1.rgb, c.a)", NOTHING)),
    ("MapObjComposite", Combine::Formula(COMPOSITE, Some("t0"))),
    ("Water", Combine::Formula("vec4f(c.rgb + t0.rgb + 0.25 * t0.a, c.a)", None)),
    ("ShadowMapSL", Combine::Depth),
    ("ShadowMap", Combine::Depth),
];

impl PixelStandIn {
    pub fn all() -> Vec<Self> {
        let named = PIXEL_SHADERS.map(|(name, combine)| Self { name: name.into(), combine });
        let of_models = family("Combiners", &COMBINERS)
            .into_iter()
            .map(|(name, operations)| Self { name, combine: Combine::Operations(operations) });
        named.into_iter().chain(of_models).collect()
    }

    pub fn fixed() -> Self {
        Self { name: String::new(), combine: Combine::Fixed }
    }
}
