//! Tells what a file holds from its content alone, so that an output replaces only its own kind.

use std::path::Path;

use super::foreign;
use crate::asset::{Format, Target};
use crate::codecs::text::{blank_comments, identifiers};
use crate::files::{self, Kind};

/// Text that is shorter than this, without its comments, is not plainly of any kind.
const TELLING_LENGTH: usize = 32;

/// The keys by which a TOML file is plainly meant as a scene.
pub const SCENE_KEYS: [&str; 11] =
    ["files", "file", "shots", "shot", "stage", "shape", "size", "camera", "set", "textures", "track"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// One that Slicelight opens, and that has a signature.
    Of(&'static Format),
    Gif,
    Mp4,
    Webm,
    Spirv,
    Wgsl,
    Glsl,
    /// What `translate --to glsl` writes.
    ExpandedGlsl,
    Hlsl,
    /// With the system values of Direct3D 10 and later, as `translate --to hlsl` writes it.
    ModernHlsl,
    Metal,
    CocosEffect,
    Wfx,
    Listing,
    ListingPage,
    Reflection,
    Report,
    Junit,
    Scene,
    Values,
    /// A kind that is never written.
    Other(&'static str),
    /// Source code or settings in no language that can be told.
    Code,
    /// Damaged, without a signature, or too short to tell.
    Unknown,
}

impl Content {
    pub const PNG: Self = Self::Of(&super::image::PNG);

    /// The kind of file that a translation to `target` is.
    pub fn of_translation(target: Target, bytes: &[u8]) -> Self {
        match target {
            Target::Wgsl => Self::Wgsl,
            // It is in the language of its source.
            Target::Glsl => Self::of(bytes),
            Target::Spirv => Self::Spirv,
            Target::Msl => Self::Metal,
            Target::Hlsl => Self::ModernHlsl,
            Target::Asm => Self::Listing,
            Target::Html => Self::ListingPage,
            Target::Json => Self::Reflection,
        }
    }

    /// `bytes` may be only the start of a long file.
    pub fn of(bytes: &[u8]) -> Self {
        if let Some(content) = Self::by_signature(bytes) {
            content
        } else if let Some(text) = as_text(bytes) {
            Self::of_text(text.trim())
        } else {
            super::all().find(|format| (format.could_be)(bytes)).map_or(Self::Unknown, Self::Of)
        }
    }

    fn by_signature(bytes: &[u8]) -> Option<Self> {
        if let Some(format) = super::by_signature(bytes) {
            return Some(Self::Of(format));
        }
        Some(match foreign::name(bytes)? {
            foreign::GIF => Self::Gif,
            foreign::MP4 => Self::Mp4,
            foreign::WEBM => Self::Webm,
            foreign::SPIRV => Self::Spirv,
            // It stands for a file of the kind that its name says.
            foreign::LFS_POINTER => Self::Unknown,
            other => Self::Other(other),
        })
    }

    fn of_text(text: &str) -> Self {
        if text.starts_with('<') {
            return Self::of_markup(text);
        }
        if let Some(format) = super::cocos::format_of(text) {
            return Self::Of(format);
        }
        if let Some(members) = text.strip_prefix('{').filter(|rest| rest.contains('"')) {
            let first = members.split('"').nth(1).unwrap_or_default();
            let is_ours = ["program", "passes", "techniques", "effect"].contains(&first);
            return if is_ours { Self::Reflection } else { Self::Other("someone's own JSON") };
        }
        let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
        let is_key = |key: &str| !key.trim().contains([' ', '/']);
        let is_toml =
            first.is_some_and(|line| line.starts_with('[') || line.split_once('=').is_some_and(|it| is_key(it.0)));
        match text.parse().ok().filter(|_| is_toml) {
            Some(table) => Self::of_toml(&table),
            None if text.starts_with('[') && text.contains("\":") => Self::Other("someone's own JSON"),
            None => Self::of_source(text, is_toml),
        }
    }

    fn of_markup(text: &str) -> Self {
        let head = &text[..text.floor_char_boundary(2000)];
        if head.contains("<title>Slicelight: ") && head.contains("default-src 'none'") {
            Self::Report
        } else if head.starts_with("<!DOCTYPE html>") && head.contains("pre+pre{border-left") {
            Self::ListingPage
        } else if head.contains("<testsuite") {
            Self::Junit
        } else {
            Self::Other("someone's own HTML or XML")
        }
    }

    fn of_toml(table: &toml::Table) -> Self {
        let has_tables = table.values().any(|value| value.is_table() || value.is_array());
        if table.keys().any(|key| SCENE_KEYS.contains(&key.as_str())) {
            Self::Scene
        } else if table.contains_key("fog") || table.get("format").and_then(|it| it.as_str()) == Some("paradise") {
            Self::Values
        } else if has_tables && !table.get("version").is_some_and(toml::Value::is_integer) {
            Self::Other("another program's TOML")
        } else {
            Self::Code
        }
    }

    fn of_source(text: &str, is_toml: bool) -> Self {
        let code = blank_comments(text);
        let (code, heading) = (code.trim(), text.lines().next().unwrap_or_default());
        let first = code.lines().next().unwrap_or_default();
        let count = |words: &[&str]| identifiers(code).filter(|word| words.contains(word)).count();
        let has = |parts: &[&str]| parts.iter().any(|part| code.contains(part));
        let directive = first.strip_prefix('#').and_then(|rest| identifiers(rest).next());
        let is_code = match directive {
            Some(word) => {
                ["version", "include", "define", "if", "ifdef", "ifndef", "pragma", "extension"].contains(&word)
            }
            None => {
                has(&[";"])
                    && !first.ends_with(['.', ':'])
                    && (first.contains([';', '{', '(', '@']) || first.split_whitespace().count() <= 3)
            }
        };
        if heading.starts_with("// ") && heading.split(' ').skip(2).take(2).eq(["stage", "of"]) {
            Self::ExpandedGlsl
        } else if heading.starts_with("//") && text.contains("\n// approximately ") {
            Self::Listing
        } else if has(&["CCEffect", "CCProgram"]) && has(&["%{"]) {
            Self::CocosEffect
        } else if identifiers(first).next() == Some("Effect") && has(&["{"]) {
            Self::Wfx
        } else if !is_code || has(&["```"]) {
            match code.len() {
                ..TELLING_LENGTH => Self::Unknown,
                _ if is_toml => Self::Code,
                _ => Self::Other("text of another kind"),
            }
        } else if has(&["<metal_stdlib>"]) {
            Self::Metal
        } else if has(&["@vertex", "@fragment", "@compute", "@group", "var<"]) && !code.contains(['"', '\'', '`']) {
            Self::Wgsl
        } else {
            let glsl = count(&["vec2", "vec3", "vec4", "mat4", "gl_FragColor", "gl_Position", "varying", "precision"]);
            let hlsl = count(&["float2", "float3", "float4", "half3", "half4", "float4x4", "tex2D", "technique"]);
            if glsl > hlsl && !has(&["fn "]) || directive == Some("version") {
                Self::Glsl
            } else if has(&[": SV_", "[numthreads("]) {
                Self::ModernHlsl
            } else if hlsl > 0 {
                Self::Hlsl
            } else {
                Self::Code
            }
        }
    }

    /// Its name, and the usual extensions of such a file.
    fn describe(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Of(format) => (format.name, format.written_as),
            Self::Gif => (foreign::GIF, &["gif"]),
            Self::Mp4 => (foreign::MP4, &["mp4"]),
            Self::Webm => (foreign::WEBM, &["webm"]),
            Self::Spirv => (foreign::SPIRV, &["spv", "spirv"]),
            Self::Wgsl => ("WGSL", &["wgsl"]),
            Self::Glsl => ("GLSL source", &["chunk"]),
            Self::ExpandedGlsl => ("expanded GLSL", &["glsl"]),
            Self::Hlsl => ("HLSL source", &["hlsl", "fx"]),
            Self::ModernHlsl => ("HLSL for Direct3D 10 or later", &["hlsl"]),
            Self::Metal => ("Metal source", &["metal", "msl"]),
            Self::CocosEffect => ("a Cocos effect", &["effect"]),
            Self::Wfx => ("a WFX file", &["wfx"]),
            Self::Listing => ("a listing", &["asm", "lst"]),
            Self::ListingPage => ("a listing's page", &[]),
            Self::Reflection => ("a shader's reflection", &["json"]),
            Self::Report => ("a test report", &[]),
            Self::Junit => ("JUnit XML", &["xml"]),
            Self::Scene => ("a scene file", &["toml"]),
            Self::Values => ("a file of values", &["toml"]),
            Self::Other(name) => (name, &[]),
            Self::Code => ("code or settings of another kind", &[]),
            Self::Unknown => ("a file of unknown kind", &["dat"]),
        }
    }
}

impl Kind for Content {
    fn name(self) -> &'static str {
        self.describe().0
    }

    /// Where the content does not tell, the name does.
    fn mismatch(self, path: &Path, start: &[u8]) -> Option<&'static str> {
        use Content::*;
        let (found, is_named_so) = (Self::of(start), self.describe().1.contains(&&*files::extension(path)));
        let is_alike = match (self, found) {
            _ if found == self || start.trim_ascii().is_empty() => true,
            // A game's file need not have a signature.
            (Unknown, Of(format)) => format.editable.is_some(),
            (Hlsl, ModernHlsl) => true,
            (Wgsl | Glsl | Hlsl | CocosEffect | Wfx | Scene | Values, Code) | (_, Unknown) => is_named_so,
            _ => false,
        };
        (!is_alike).then(|| found.name())
    }
}

/// The text, if `bytes` are some.
pub(super) fn as_text(bytes: &[u8]) -> Option<String> {
    let text = files::decode(bytes);
    // Old editors end a file with Ctrl+Z.
    let is_binary = text.contains(|c: char| c.is_ascii_control() && !c.is_whitespace() && c != '\x1A');
    (!is_binary && text.contains(|c: char| c.is_ascii())).then_some(text)
}
