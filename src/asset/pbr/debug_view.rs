//! The materials that show one property of a surface.

use glam::Vec3;
use wgpu_types::BlendFactor::One;
use wgpu_types::{CompareFunction, DepthBiasState, Face, FrontFace, PolygonMode};

use super::maps::{Reads, Slot};
use super::{Pbr, material};
use crate::asset::{Alpha, Surface};
use crate::diag::Result;
use crate::options::DebugView;
use crate::scene::{Material, Pass, RenderState, srgb};
use crate::shader::wgsl;

/// Below this alpha, a blended surface is left out.
const FAINT: f32 = 0.1;

/// `sides` gives the faces that are culled.
pub fn debug_material(surface: &Surface, view: DebugView, sides: RenderState) -> Result<Material> {
    let pbr = surface.pbr.as_deref().cloned().unwrap_or_else(|| Pbr::from_phong(surface));
    let (flag, slots): (_, &[_]) = match view {
        DebugView::BaseColor => ("BASE_COLOR", &[]),
        DebugView::Normals => ("NORMALS", &[Slot::Normal]),
        DebugView::Uvs => ("UVS", &[]),
        DebugView::Roughness => ("ROUGHNESS", &[Slot::Roughness, Slot::Glossiness]),
        DebugView::BakedLight => ("BAKED_LIGHT", &[Slot::Occlusion]),
        DebugView::Wireframe | DebugView::Overdraw => ("GEOMETRY", &[]),
    };
    let cutoff = match surface.alpha {
        Alpha::Mask(cutoff) if flag != "GEOMETRY" => Some(cutoff),
        Alpha::Blend if flag != "GEOMETRY" => Some(FAINT),
        _ => None,
    };
    let mut maps = material::maps(surface, &pbr);
    maps.retain(|slot, _| slots.contains(slot) || *slot <= Slot::Opacity && (cutoff.is_some() || flag == "BASE_COLOR"));
    let reads = Reads::new(&maps);
    let mut flags = wgsl::flags(reads.flags());
    flags.extend(wgsl::flags([(flag, true), ("MASKED", cutoff.is_some()), ("COLORED", !surface.uncolored)]));
    let program = wgsl::built_in("debug_view.wgsl", &flags, &reads.wgsl())?;
    // Normals are turned on back faces, so the front must be the meshes' own, whichever a game's state calls that.
    let other = |face| if face == Face::Front { Face::Back } else { Face::Front };
    let cull = if sides.front_face == FrontFace::Ccw { sides.cull } else { sides.cull.map(other) };
    let solid = RenderState { cull, ..RenderState::OPAQUE };
    let pass = |state, ink: [f32; 3]| Pass {
        values: [("ink".into(), ink.into())].into(),
        ..Pass::new(program.clone(), state)
    };
    let passes = match view {
        DebugView::Wireframe => vec![
            pass(RenderState { bias: DepthBiasState { constant: 2, slope_scale: 1.5, clamp: 0.0 }, ..solid }, [0.2; 3]),
            pass(RenderState { polygon_mode: PolygonMode::Line, ..solid }, [0.85; 3]),
        ],
        // Red is full at 5 layers, green at 15 and blue at 51.
        DebugView::Overdraw => {
            let (blend, depth_compare) = (RenderState::blending(One, One), CompareFunction::Always);
            vec![pass(
                RenderState { blend, depth_compare, depth_write: false, ..solid },
                [51.0, 17.0, 5.0].map(|it| it / 255.0),
            )]
        }
        _ => vec![pass(solid, [0.0; 3])],
    };
    let base_color = Vec3::from_slice(&surface.color).map(srgb::decode).extend(surface.color[3]);
    let material = Material { name: "view".into(), passes, ..Material::default() }
        .with_value("base_color", base_color.to_array())
        .with_value("cutoff", cutoff.unwrap_or_default())
        .with_value("roughness", pbr.roughness)
        .with_value("normal_scale", pbr.normal_scale)
        .with_value("occlusion_strength", pbr.occlusion_strength);
    Ok(reads.add_to(material))
}
