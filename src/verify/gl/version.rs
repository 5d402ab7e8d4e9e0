//! The versions of GLSL that a source is offered to the driver as.

use naga::ShaderStage;

use super::context::{Api, DesktopOnly};
use crate::shader::Translated;
use crate::shader::glsl::Listing;

/// A number for `#version`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version(pub u32);

impl Version {
    pub fn api(self) -> Api {
        if matches!(self.0, 100 | 300 | 310 | 320) { Api::Embedded } else { Api::Desktop }
    }

    /// Whether the source states a version, and the versions to try: its own, and then more permissive ones.
    pub fn candidates(program: &Translated) -> (bool, Vec<Self>) {
        let number = |listing: &Listing| listing.version.split_whitespace().nth(1)?.parse::<u32>().ok();
        let stated = program.listings.iter().filter_map(number).max();
        let wanted = match stated {
            None | Some(100) => vec![100, 300, 320, 450],
            Some(own @ (300 | 310 | 320)) => vec![own, 320, 450],
            Some(own) => vec![own.max(330), 450, 320, 300],
        };
        let mut all = Vec::new();
        for version in wanted.into_iter().map(|number| Self(number).nearest_supported()) {
            if !all.contains(&version) {
                all.push(version);
            }
        }
        (stated.is_some(), all)
    }

    /// GLSL 3.30 is closest to ES 3.00, and reserves fewer words than later versions.
    fn nearest_supported(self) -> Self {
        match DesktopOnly::get() {
            Some(driver) if !driver.embedded.contains(&self.0) => match self.0 {
                100 | 300 => Self(330),
                310 | 320 => Self(driver.newest.min(450)),
                number => Self(driver.newest.min(number)),
            },
            _ => self,
        }
    }

    pub fn header(self) -> String {
        let extensions = ["OES_standard_derivatives", "EXT_shader_texture_lod", "EXT_frag_depth", "EXT_draw_buffers"];
        let types = ["float", "int", "sampler2D", "samplerCube", "sampler3D", "sampler2DArray"];
        let precisions = |count| types[..count].iter().map(|ty| format!("\nprecision highp {ty};")).collect::<String>();
        match (self.0, self.api()) {
            (100, _) => {
                let enabled: String = extensions.map(|name| format!("\n#extension GL_{name} : enable")).concat();
                format!("#version 100{enabled}{}", precisions(4))
            }
            (number, Api::Embedded) => format!("#version {number} es{}", precisions(6)),
            // ES 3.00 has `packHalf2x16` and its like, which came to the desktop in 4.20.
            (number @ ..420, Api::Desktop) => {
                format!("#version {number}\n#extension GL_ARB_shading_language_packing : enable")
            }
            (number, Api::Desktop) => format!("#version {number}"),
        }
    }

    /// WGSL has one precision, and newer versions have other names for the same things.
    pub fn spelling(self, word: &'static str) -> &'static str {
        match word {
            "main" => "sl_main",
            "lowp" | "mediump" => "highp",
            "gl_VertexIndex" => "gl_VertexID",
            "gl_InstanceIndex" => "gl_InstanceID",
            _ if self.0 == 100 => word,
            "gl_FragColor" => "sl_frag_data[0]",
            "gl_FragData" => "sl_frag_data",
            "gl_FragDepthEXT" => "gl_FragDepth",
            "texture2D" | "texture3D" | "textureCube" => "texture",
            "texture2DProj" => "textureProj",
            "texture2DLod" | "texture2DLodEXT" | "textureCubeLod" | "textureCubeLodEXT" => "textureLod",
            "texture2DProjLod" | "texture2DProjLodEXT" => "textureProjLod",
            "texture2DGradEXT" | "textureCubeGradEXT" => "textureGrad",
            _ => word,
        }
    }

    pub fn storage(self, stage: ShaderStage, output: bool) -> &'static str {
        match (self.0, stage, output) {
            (100, ShaderStage::Vertex, false) => "attribute",
            (100, ShaderStage::Vertex, true) | (100, _, false) => "varying",
            (_, _, true) => "out",
            (_, _, false) => "in",
        }
    }
}
