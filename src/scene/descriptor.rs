//! States as the descriptors of WebGPU, for a host to pass on.

use serde_json::{Value as Json, json};
use wgpu_types::{BlendComponent, MipmapFilterMode, StencilFaceState};

use super::{RenderState, Sampler};

/// WebGPU's name for one of wgpu's: `OneMinusSrcAlpha` is `one-minus-src-alpha`.
fn word(variant: impl std::fmt::Debug) -> String {
    let mut word = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && !word.is_empty() {
            word.push('-');
        }
        word.push(letter.to_ascii_lowercase());
    }
    word
}

impl RenderState {
    /// The parts of a `GPURenderPipelineDescriptor` that it decides. `target` holds for each colour target.
    pub fn descriptor(&self) -> Json {
        let mut target = json!({"writeMask": self.color_writes.bits()});
        if let Some(blend) = self.blend {
            let component = |it: BlendComponent| json!({"operation": word(it.operation), "srcFactor": word(it.src_factor), "dstFactor": word(it.dst_factor)});
            target["blend"] = json!({"color": component(blend.color), "alpha": component(blend.alpha)});
        }
        let mut depth = json!({
            "depthWriteEnabled": self.depth_write, "depthCompare": word(self.depth_compare),
            "depthBias": self.bias.constant, "depthBiasSlopeScale": self.bias.slope_scale, "depthBiasClamp": self.bias.clamp,
        });
        if let Some(stencil) = self.stencil {
            let face = |it: StencilFaceState| json!({"compare": word(it.compare), "failOp": word(it.fail_op), "depthFailOp": word(it.depth_fail_op), "passOp": word(it.pass_op)});
            (depth["stencilFront"], depth["stencilBack"]) = (face(stencil.front), face(stencil.back));
            (depth["stencilReadMask"], depth["stencilWriteMask"]) =
                (stencil.read_mask.into(), stencil.write_mask.into());
        }
        let primitive = json!({
            "topology": word(self.topology.unwrap_or_default()), "frontFace": word(self.front_face),
            "cullMode": self.cull.map_or("none".into(), word),
        });
        json!({
            "primitive": primitive, "depthStencil": depth, "target": target,
            "multisample": {"alphaToCoverageEnabled": self.alpha_to_coverage},
            "stencilReference": self.stencil.map_or(0, |stencil| stencil.reference),
        })
    }
}

impl Sampler {
    /// A `GPUSamplerDescriptor`.
    pub fn descriptor(&self) -> Json {
        json!({
            "addressModeU": word(self.wrap[0]), "addressModeV": word(self.wrap[1]),
            "magFilter": word(self.magnify), "minFilter": word(self.minify),
            "mipmapFilter": word(self.mipmaps.unwrap_or(MipmapFilterMode::Nearest)),
            "lodMaxClamp": if self.mipmaps.is_some() { 32 } else { 0 },
        })
    }
}
