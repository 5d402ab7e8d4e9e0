//! A pass's rasterizer, depth and blend states.

use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, ColorWrites, CompareFunction, Face, FrontFace};

use crate::diag::{Diagnostic, Report, Result};
use crate::format::cocos::{EffectFile, Pass};
use crate::model::RenderState;

const FACTORS: [(&str, BlendFactor); 15] = [
    ("zero", BlendFactor::Zero),
    ("one", BlendFactor::One),
    ("src_alpha", BlendFactor::SrcAlpha),
    ("dst_alpha", BlendFactor::DstAlpha),
    ("one_minus_src_alpha", BlendFactor::OneMinusSrcAlpha),
    ("one_minus_dst_alpha", BlendFactor::OneMinusDstAlpha),
    ("src_color", BlendFactor::Src),
    ("dst_color", BlendFactor::Dst),
    ("one_minus_src_color", BlendFactor::OneMinusSrc),
    ("one_minus_dst_color", BlendFactor::OneMinusDst),
    ("src_alpha_saturate", BlendFactor::SrcAlphaSaturated),
    ("constant_color", BlendFactor::Constant),
    ("one_minus_constant_color", BlendFactor::OneMinusConstant),
    ("constant_alpha", BlendFactor::Constant),
    ("one_minus_constant_alpha", BlendFactor::OneMinusConstant),
];

const OPERATIONS: [(&str, BlendOperation); 5] = [
    ("add", BlendOperation::Add),
    ("sub", BlendOperation::Subtract),
    ("rev_sub", BlendOperation::ReverseSubtract),
    ("min", BlendOperation::Min),
    ("max", BlendOperation::Max),
];

const COMPARISONS: [(&str, CompareFunction); 8] = [
    ("never", CompareFunction::Never),
    ("less", CompareFunction::Less),
    ("equal", CompareFunction::Equal),
    ("less_equal", CompareFunction::LessEqual),
    ("greater", CompareFunction::Greater),
    ("not_equal", CompareFunction::NotEqual),
    ("greater_equal", CompareFunction::GreaterEqual),
    ("always", CompareFunction::Always),
];

const CULL_MODES: [(&str, Option<Face>); 3] =
    [("none", None), ("front", Some(Face::Front)), ("back", Some(Face::Back))];

/// Each with its bits, which are also wgpu's.
const MASKS: [(&str, u32); 6] = [("none", 0), ("r", 1), ("g", 2), ("b", 4), ("a", 8), ("all", 15)];

fn lookup<T: Copy>(file: &EffectFile, what: &str, word: Option<&str>, default: T, table: &[(&str, T)]) -> Result<T> {
    let Some(word) = word else { return Ok(default) };
    let found = table.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    found
        .map(|&(_, value)| value)
        .ok_or_else(|| Diagnostic::unknown(what, word, table.iter().map(|(name, _)| name)).at(file.place_of(word)))
}

pub fn render_state(file: &EffectFile, pass: &Pass, report: &mut Report) -> Result<RenderState> {
    let (depth, target) = (&pass.depth_stencil_state, pass.blend_state.targets.first().cloned().unwrap_or_default());
    if depth.stencil_test {
        report.warn(Diagnostic::error("stencil states are not drawn").at(file.place_of("stencilTest")));
    }
    let component = |source: &Option<String>, destination: &Option<String>, operation: &Option<String>| -> Result<_> {
        Ok(match lookup(file, "blend equation", operation.as_deref(), BlendOperation::Add, &OPERATIONS)? {
            // These two ignore their factors in OpenGL, and wgpu wants them to be one.
            operation @ (BlendOperation::Min | BlendOperation::Max) => {
                BlendComponent { src_factor: BlendFactor::One, dst_factor: BlendFactor::One, operation }
            }
            operation => BlendComponent {
                src_factor: lookup(file, "blend factor", source.as_deref(), BlendFactor::One, &FACTORS)?,
                dst_factor: lookup(file, "blend factor", destination.as_deref(), BlendFactor::Zero, &FACTORS)?,
                operation,
            },
        })
    };
    let blend = BlendState {
        color: component(&target.blend_src, &target.blend_dst, &target.blend_eq)?,
        alpha: component(&target.blend_src_alpha, &target.blend_dst_alpha, &target.blend_alpha_eq)?,
    };
    let mask = target.blend_color_mask.unwrap_or_default();
    let mask = lookup(file, "colour mask", mask.as_str(), mask.as_u64().map_or(15, |bits| bits as u32), &MASKS)?;
    let tested = depth.depth_test.unwrap_or(true);
    Ok(RenderState {
        blend: target.blend.then_some(blend),
        color_writes: ColorWrites::from_bits_truncate(mask),
        depth_compare: if tested {
            lookup(file, "depth function", depth.depth_func.as_deref(), CompareFunction::Less, &COMPARISONS)?
        } else {
            CompareFunction::Always
        },
        // In OpenGL, turning the test off stops the writes too.
        depth_write: tested && depth.depth_write.unwrap_or(true),
        cull: lookup(file, "cull mode", pass.rasterizer_state.cull_mode.as_deref(), Some(Face::Back), &CULL_MODES)?,
        front_face: if pass.rasterizer_state.is_front_face_ccw.unwrap_or(true) {
            FrontFace::Ccw
        } else {
            FrontFace::Cw
        },
    })
}
