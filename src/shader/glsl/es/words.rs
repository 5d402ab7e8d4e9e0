//! The built-in names and the reserved words of each version.

use std::ops::RangeInclusive;

use super::Es;
use crate::shader::glsl::types::Ty;
use crate::shader::token::{Fault, Token};

/// Words, the versions that have them, and the extension that gives them to others.
type Row = (&'static str, RangeInclusive<u32>, &'static str);

const ALL: RangeInclusive<u32> = 100..=320;
const NEVER: RangeInclusive<u32> = 0..=0;

const FUNCTIONS: [Row; 15] = [
    (
        "radians degrees sin cos tan asin acos atan pow exp log exp2 log2 sqrt inversesqrt abs sign floor ceil fract mod \
         min max clamp mix step smoothstep length distance dot cross normalize faceforward reflect refract \
         matrixCompMult lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual any all not",
        ALL,
        "",
    ),
    ("texture2D texture2DProj textureCube texture2DLod texture2DProjLod textureCubeLod", 100..=100, ""),
    (
        "texture2DLodEXT texture2DProjLodEXT textureCubeLodEXT texture2DGradEXT texture2DProjGradEXT textureCubeGradEXT",
        NEVER,
        "shader_texture_lod",
    ),
    ("texture3D texture3DProj texture3DLod texture3DProjLod", NEVER, "texture_3D"),
    ("shadow2DEXT shadow2DProjEXT", NEVER, "shadow_samplers"),
    ("dFdx dFdy fwidth", 300..=320, "standard_derivatives"),
    (
        "sinh cosh tanh asinh acosh atanh trunc round roundEven modf isnan isinf floatBitsToInt floatBitsToUint \
         intBitsToFloat uintBitsToFloat packSnorm2x16 unpackSnorm2x16 packUnorm2x16 unpackUnorm2x16 packHalf2x16 \
         unpackHalf2x16 outerProduct transpose determinant inverse",
        300..=320,
        "",
    ),
    (
        "texture textureSize textureProj textureLod textureOffset texelFetch texelFetchOffset textureProjOffset \
         textureLodOffset textureProjLod textureProjLodOffset textureGrad textureGradOffset textureProjGrad \
         textureProjGradOffset",
        300..=320,
        "",
    ),
    (
        "frexp ldexp packUnorm4x8 packSnorm4x8 unpackUnorm4x8 unpackSnorm4x8 bitfieldExtract bitfieldInsert \
         bitfieldReverse bitCount findLSB findMSB uaddCarry usubBorrow umulExtended imulExtended textureGather \
         textureGatherOffset",
        310..=320,
        "",
    ),
    (
        "atomicCounter atomicCounterIncrement atomicCounterDecrement atomicAdd atomicMin atomicMax atomicAnd atomicOr \
         atomicXor atomicExchange atomicCompSwap imageSize imageLoad imageStore memoryBarrier \
         memoryBarrierAtomicCounter memoryBarrierBuffer memoryBarrierImage",
        310..=320,
        "",
    ),
    ("fma textureGatherOffsets", 320..=320, "gpu_shader5"),
    ("interpolateAtCentroid interpolateAtSample interpolateAtOffset", 320..=320, "shader_multisample_interpolation"),
    (
        "imageAtomicAdd imageAtomicMin imageAtomicMax imageAtomicAnd imageAtomicOr imageAtomicXor imageAtomicExchange \
         imageAtomicCompSwap",
        320..=320,
        "shader_image_atomic",
    ),
    ("textureQueryLevels textureQueryLod barrier memoryBarrierShared groupMemoryBarrier", NEVER, ""),
    ("dFdxFine dFdyFine fwidthFine dFdxCoarse dFdyCoarse fwidthCoarse", NEVER, ""),
];

/// The types, qualifiers and variables that some version lacks.
const OTHERS: [Row; 18] = [
    ("uint uvec2 uvec3 uvec4 mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 mat4x3 mat4x4", 300..=320, ""),
    (
        "samplerCubeShadow sampler2DArray sampler2DArrayShadow isampler2D isampler3D isamplerCube isampler2DArray \
         usampler2D usampler3D usamplerCube usampler2DArray",
        300..=320,
        "",
    ),
    ("sampler3D", 300..=320, "texture_3D"),
    ("sampler2DShadow", 300..=320, "shadow_samplers"),
    ("samplerExternalOES", NEVER, "EGL_image_external"),
    ("samplerExternalOES", NEVER, "EGL_image_external_essl3"),
    ("double dvec2 dvec3 dvec4 dmat2 dmat3 dmat4 i32vec2 i32vec3 i32vec4 u32vec2 u32vec3 u32vec4", NEVER, ""),
    ("attribute varying", 100..=100, ""),
    ("flat smooth centroid layout", 300..=320, ""),
    ("buffer shared readonly writeonly coherent restrict volatile", 310..=320, ""),
    ("precise", 320..=320, "gpu_shader5"),
    ("sample", 320..=320, "shader_multisample_interpolation"),
    ("noperspective", NEVER, "shader_noperspective_interpolation"),
    ("gl_FragColor gl_FragData", 100..=100, ""),
    ("gl_FragDepthEXT", NEVER, "frag_depth"),
    ("gl_FragDepth", 300..=320, ""),
    ("gl_VertexID gl_InstanceID", 300..=320, ""),
    ("gl_VertexIndex gl_InstanceIndex", NEVER, ""),
];

/// What `layout` takes.
const LAYOUTS: [Row; 3] = [
    ("location shared packed std140 row_major column_major", 300..=320, ""),
    (
        "binding offset std430 early_fragment_tests rgba32f rgba16f r32f rgba8 rgba8_snorm rgba32i rgba16i rgba8i r32i \
         rgba32ui rgba16ui rgba8ui r32ui",
        310..=320,
        "",
    ),
    ("origin_upper_left pixel_center_integer", NEVER, ""),
];

/// The words that cannot be names, beside the types.
const RESERVED: [(&str, RangeInclusive<u32>); 5] = [
    (
        "attribute const uniform varying in out inout true false lowp mediump highp precision invariant asm class union \
         enum typedef template this goto inline noinline volatile public static extern external interface flat long \
         short double half fixed unsigned superp input output hvec2 hvec3 hvec4 dvec2 dvec3 dvec4 fvec2 fvec3 fvec4 \
         sampler1D sampler3D sampler1DShadow sampler2DShadow sampler2DRect sampler3DRect sampler2DRectShadow sizeof \
         cast namespace using",
        ALL,
    ),
    ("packed", 100..=100),
    (
        "layout centroid smooth coherent restrict readonly writeonly resource atomic_uint noperspective patch sample \
         subroutine common partition active filter image1D image2D image3D imageCube image1DArray image2DArray \
         imageBuffer sampler1DArray samplerBuffer sampler2DMS sampler2DMSArray",
        300..=320,
    ),
    ("buffer shared", 310..=320),
    ("precise", 320..=320),
];

/// What stands in the place of a word that a version lacks.
const ADVICE: [(&str, &str); 6] = [
    ("attribute", "write `in`"),
    ("varying", "write `out` in the vertex stage, and `in` in the fragment stage"),
    ("gl_FragColor gl_FragData", "declare an output, such as `out vec4 color;`"),
    ("texture2D textureCube", "write `texture`"),
    ("texture2DLod textureCubeLod", "write `textureLod`"),
    ("texture", "write `texture2D` or `textureCube`, or declare `#version 300 es`"),
];

pub fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

fn rows<'a>(table: &'a [Row], word: &'a str) -> impl Iterator<Item = &'a Row> {
    table.iter().filter(move |(words, ..)| lists(words, word))
}

impl Es {
    fn has(&self, (_, versions, extension): &Row) -> bool {
        versions.contains(&self.version) || self.enables(extension)
    }

    pub fn has_function(&self, name: &str) -> bool {
        rows(&FUNCTIONS, name).any(|row| self.has(row))
    }

    /// Whether `word` is one of the types, qualifiers and variables that it lacks.
    fn lacks(&self, word: &str) -> bool {
        rows(&OTHERS, word).map(|row| self.has(row)).max() == Some(false)
    }

    pub(super) fn has_type(&self, name: &str) -> bool {
        Ty::named(name).is_some() && !self.lacks(name)
    }

    /// Fails at `token` if it lacks the type, qualifier or variable `word`.
    pub(super) fn require(&self, word: &str, token: Token) -> Result<(), Fault> {
        rows(&OTHERS, word).next().filter(|_| self.lacks(word)).map_or(Ok(()), |row| Err(self.lacked(row, word, token)))
    }

    /// Fails if `layout` does not take `key`. Extensions bring keys of their own.
    pub(super) fn require_layout(&self, key: Token) -> Result<(), Fault> {
        self.require("layout", key)?;
        match rows(&LAYOUTS, key.str()).next() {
            Some(row) if !self.has(row) => Err(self.lacked(row, key.str(), key)),
            None if self.extensions.is_empty() => Err(self.has_no(key, format!("layout `{}`", key.text))),
            _ => Ok(()),
        }
    }

    /// The error for calling a function that only other versions have.
    pub(super) fn lacked_function(&self, name: Token) -> Option<Fault> {
        rows(&FUNCTIONS, name.str()).next().map(|row| self.lacked(row, name.str(), name))
    }

    fn lacked(&self, (_, versions, extension): &Row, word: &str, token: Token) -> Fault {
        let advice = ADVICE.iter().find(|(words, _)| lists(words, word)).map(|(_, advice)| (*advice).to_owned());
        let later = (*versions.start() > self.version).then(|| format!("`#version {} es`", versions.start()));
        let extension = (!extension.is_empty()).then(|| format!("an `#extension` line for {extension}"));
        let needs = later.into_iter().chain(extension).reduce(|first, second| format!("{first}, or {second}"));
        self.has_no(token, format!("`{word}`")).help(advice.or(needs.map(|needs| format!("it needs {needs}"))))
    }

    /// Fails if the author cannot give anything this name.
    pub(super) fn allow_name(&self, name: Token) -> Result<(), Fault> {
        let word = name.str();
        let is_reserved =
            RESERVED.iter().any(|(words, versions)| versions.contains(&self.version) && lists(words, word));
        if is_reserved || word.starts_with("gl_") || self.has_type(word) {
            return Err(name.fault(format!("`{word}` is reserved in {self}, and cannot be a name")));
        }
        Ok(())
    }
}
