//! The languages that a material is translated to.

/// What a shader is translated to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Target {
    /// One WGSL module, with an entry point for each stage
    Wgsl,
    /// The source after includes and macros, without its unused functions
    Glsl,
    /// The WGSL module as SPIR-V
    #[value(alias = "spv")]
    Spirv,
    /// The WGSL module as Metal Shading Language
    #[value(alias = "metal")]
    Msl,
    /// The WGSL module as HLSL for Shader Model 5.1
    Hlsl,
    /// The Direct3D 9 listing
    Asm,
    /// The Direct3D 9 listing as a page, linked to its source
    Html,
    /// Bindings, layouts, switches and states, as JSON
    Json,
}

impl Target {
    /// Whether it is source code in another language, which its user may go on to edit.
    pub(crate) fn is_port(self) -> bool {
        matches!(self, Self::Wgsl | Self::Msl | Self::Hlsl)
    }

    /// The error of a language that cannot give [`Self::Asm`] or [`Self::Html`].
    pub(crate) fn no_listing() -> crate::diag::Diagnostic {
        crate::diag::Diagnostic::error("only HLSL and Direct3D 9 bytecode have a listing")
    }

    /// The usual extension of such a file.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Wgsl => "wgsl",
            Self::Glsl => "glsl",
            Self::Spirv => "spv",
            Self::Msl => "metal",
            Self::Hlsl => "hlsl",
            Self::Asm => "asm",
            Self::Html => "html",
            Self::Json => "json",
        }
    }
}
