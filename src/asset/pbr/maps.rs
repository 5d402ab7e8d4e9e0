//! A physically based material's textures, and the WGSL that reads each of them once.

use std::collections::BTreeMap;
use std::fmt::Write;

use glam::Affine2;

use crate::params::Value;
use crate::scene::{Channels, Material, Sampler, Texture, TextureSource};

/// The bindings of group 2 from here on are free for maps.
const FIRST_BINDING: usize = 20;

/// What a map is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    BaseColor,
    /// Replaces the base colour's alpha.
    Opacity,
    Emissive,
    Metallic,
    Roughness,
    /// Multiplies 1 - roughness.
    Glossiness,
    Normal,
    Occlusion,
    Specular,
    SpecularColor,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormal,
    SheenColor,
    SheenRoughness,
    Transmission,
    Thickness,
    Iridescence,
    IridescenceThickness,
    Anisotropy,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    /// Stored as sRGB.
    Color,
    Vector,
    Scalar,
}

/// In the order of [`Slot`], each with its member of `Texels`.
const SLOTS: [(Slot, &str, Content); 20] = [
    (Slot::BaseColor, "base_color", Content::Color),
    (Slot::Opacity, "opacity", Content::Scalar),
    (Slot::Emissive, "emissive", Content::Color),
    (Slot::Metallic, "metallic", Content::Scalar),
    (Slot::Roughness, "roughness", Content::Scalar),
    (Slot::Glossiness, "glossiness", Content::Scalar),
    (Slot::Normal, "normal", Content::Vector),
    (Slot::Occlusion, "occlusion", Content::Scalar),
    (Slot::Specular, "specular", Content::Scalar),
    (Slot::SpecularColor, "specular_color", Content::Color),
    (Slot::Clearcoat, "clearcoat", Content::Scalar),
    (Slot::ClearcoatRoughness, "clearcoat_roughness", Content::Scalar),
    (Slot::ClearcoatNormal, "clearcoat_normal", Content::Vector),
    (Slot::SheenColor, "sheen_color", Content::Color),
    (Slot::SheenRoughness, "sheen_roughness", Content::Scalar),
    (Slot::Transmission, "transmission", Content::Scalar),
    (Slot::Thickness, "thickness", Content::Scalar),
    (Slot::Iridescence, "iridescence", Content::Scalar),
    (Slot::IridescenceThickness, "iridescence_thickness", Content::Scalar),
    (Slot::Anisotropy, "anisotropy", Content::Vector),
];

#[derive(Clone, Debug)]
pub struct Map {
    pub texture: Texture,
    /// Whether it is read with the mesh's second coordinates.
    pub second_uvs: bool,
    pub transform: Affine2,
    /// The channel that holds a scalar, from 0 for red.
    pub channel: usize,
}

impl Map {
    pub fn new(texture: Texture) -> Self {
        Self { texture, second_uvs: false, transform: Affine2::IDENTITY, channel: 0 }
    }
}

/// The index of the item of `list` that `is_same`, after adding `item` if there is none.
fn intern<T>(list: &mut Vec<T>, item: T, is_same: impl Fn(&T, &T) -> bool) -> usize {
    list.iter().position(|known| is_same(known, &item)).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

fn is_same_texture(a: &Texture, b: &Texture) -> bool {
    use TextureSource::Image;
    a.sampler == b.sampler && matches!((&a.source, &b.source), (Image(a), Image(b)) if a.id() == b.id())
}

/// The distinct textures, transforms and reads of some maps.
#[derive(Default)]
pub struct Reads {
    textures: Vec<Texture>,
    transforms: Vec<Affine2>,
    /// A texture, whether it takes the second coordinates, and a transform.
    reads: Vec<(usize, bool, Option<usize>)>,
    /// A read and a channel.
    slots: BTreeMap<Slot, (usize, usize)>,
}

impl Reads {
    pub fn new(maps: &BTreeMap<Slot, Map>) -> Self {
        let mut all = Self::default();
        for (&slot, Map { texture, second_uvs, transform, channel }) in maps {
            // Alpha is the same either way, and is usually packed with a colour.
            let decodes_srgb = SLOTS[slot as usize].2 == Content::Color || slot == Slot::Glossiness && *channel == 3;
            let sampler = Sampler { decodes_srgb, ..texture.sampler };
            let texture = intern(&mut all.textures, Texture { sampler, ..texture.clone() }, is_same_texture);
            let is_moved = !transform.abs_diff_eq(Affine2::IDENTITY, 1e-6);
            let transform = is_moved.then(|| intern(&mut all.transforms, *transform, PartialEq::eq));
            all.slots
                .insert(slot, (intern(&mut all.reads, (texture, *second_uvs, transform), PartialEq::eq), *channel));
        }
        for (index, Texture { sampler, .. }) in all.textures.iter_mut().enumerate() {
            let slots = all.slots.iter().filter(|(_, (read, _))| all.reads[*read].0 == index);
            let is_alone = |slot: Slot| SLOTS[slot as usize].2 == Content::Scalar && !sampler.decodes_srgb;
            let read =
                slots.flat_map(|(&slot, &(_, channel))| if is_alone(slot) { channel..channel + 1 } else { 0..4 });
            sampler.channels = Channels::holding(read);
        }
        all
    }

    /// The flags of `shaders/pbr/surface.wgsl` that depend on the maps.
    pub fn flags(&self) -> [(&'static str, bool); 6] {
        [
            ("FIRST_UVS", self.reads.iter().any(|&(_, second_uvs, _)| !second_uvs)),
            ("SECOND_UVS", self.reads.iter().any(|&(_, second_uvs, _)| second_uvs)),
            ("TRANSFORMS", !self.transforms.is_empty()),
            ("OPACITY_MAP", self.slots.contains_key(&Slot::Opacity)),
            ("NORMAL_MAP", self.slots.contains_key(&Slot::Normal)),
            ("CLEARCOAT_NORMAL_MAP", self.slots.contains_key(&Slot::ClearcoatNormal)),
        ]
    }

    /// Declares the textures, `Texels` and `read_maps`. A slot with no map is a constant, which the compiler folds.
    pub fn wgsl(&self) -> String {
        // Textures share samplers, since a stage may have only 16.
        let state = |index: usize| self.textures[index].sampler.filtering();
        let sampler = |index: usize| (0..index).find(|&earlier| state(earlier) == state(index)).unwrap_or(index);
        let mut code = format!("\nconst TRANSFORM_COUNT = {};\n\n", self.transforms.len());
        for index in 0..self.textures.len() {
            let binding = FIRST_BINDING + 2 * index;
            _ = writeln!(code, "@group(2) @binding({binding}) var map{index}: texture_2d<f32>;");
            _ = writeln!(code, "@group(2) @binding({}) var map{index}_sampler: sampler;", binding + 1);
        }
        code += "\nstruct Texels {\n";
        for (_, name, content) in SLOTS {
            _ = writeln!(code, "    {name}: {},", if content == Content::Scalar { "f32" } else { "vec4f" });
        }
        code += "}\n\nfn read_maps(uv: vec2f, uv1: vec2f) -> Texels {\n";
        for (number, &(texture, second_uvs, transform)) in self.reads.iter().enumerate() {
            let uv = if second_uvs { "uv1" } else { "uv" };
            let row = |row: usize| format!("dot(surface.transforms[{row}].xyz, vec3f({uv}, 1.0))");
            let uv = transform.map_or(uv.into(), |it| format!("vec2f({}, {})", row(2 * it), row(2 * it + 1)));
            let arguments = format!("map{texture}, map{}_sampler, {uv}", sampler(texture));
            // Blur shows most in colours, and the further reads are dear.
            let read = match self.textures[texture].sampler {
                sampler if !sampler.is_trilinear() => format!("textureSample({arguments})"),
                sampler if sampler.decodes_srgb => format!("anisotropic({arguments})"),
                _ => format!("isotropic({arguments})"),
            };
            _ = writeln!(code, "    let read{number} = {read};");
        }
        let members = SLOTS.map(|(slot, _, content)| match (self.slots.get(&slot), content) {
            (Some(&(read, channel)), Content::Scalar) => {
                format!("read{read}[{}]", self.textures[self.reads[read].0].sampler.channels.place_of(channel))
            }
            (Some((read, _)), _) => format!("read{read}"),
            (None, Content::Scalar) => "1.0".into(),
            (None, Content::Color) => "vec4f(1.0)".into(),
            (None, Content::Vector) => "vec4f(1.0, 0.5, 1.0, 1.0)".into(),
        });
        code + &format!("    return Texels({});\n}}\n", members.join(", "))
    }

    pub fn add_to(self, mut material: Material) -> Material {
        let rows = |Affine2 { matrix2, translation }: Affine2| {
            [0, 1].map(|row| [matrix2.x_axis[row], matrix2.y_axis[row], translation[row], 0.0])
        };
        material.textures.extend(self.textures.into_iter().enumerate().map(|(index, it)| (format!("map{index}"), it)));
        material.with_value("transforms", Value::Floats(self.transforms.into_iter().flat_map(rows).flatten().collect()))
    }
}
