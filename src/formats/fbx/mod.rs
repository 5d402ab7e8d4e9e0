//! Autodesk's FBX, binary and ASCII, read by ufbx. A model is turned to Y up and scaled to metres.

mod animation;
mod maps;
mod material;
mod mesh;
mod parts;
mod texture;

use std::path::Path;

use glam::{DMat4, DVec3};

pub(super) use self::animation::{Rig, rest_of};
pub(super) use self::maps::{UvLayout, file_of};
pub(super) use self::mesh::{deformation, skin, triangles};
pub(super) use self::texture::{content_of, file_name, locate};
use crate::asset::undrawn::Undrawn;
use crate::asset::{Attachment, Format, MemoryBudget, Model, ModelCamera, ModelNode, Projection, Reader};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::scene::animation::Motion;

pub static FORMATS: &[&Format] = &[&FBX];

static FBX: Format = Format {
    has_signature: |bytes| bytes.starts_with(b"Kaydara FBX") || bytes.starts_with(b"; FBX "),
    ..Format::new(
        "an FBX model",
        &["fbx"],
        Reader::Model {
            load: |files, input, _, report| {
                load(files, &input.path, &input.bytes, report).map_err(|error| error.in_file(&input.path))
            },
            language: None,
        },
    )
};

/// For each of: parsing, the parsed scene, a clip, and our own meshes and clips.
const MAX_BYTES: usize = 2 << 30;
const MAX_DEPTH: u32 = 4096;

pub(super) fn options() -> ufbx::LoadOpts<'static> {
    ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_camera_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        space_conversion: ufbx::SpaceConversion::ModifyGeometry,
        // With these, a node's transform is its parent's times its own, as a skeleton has it.
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        generate_missing_normals: true,
        use_blender_pbr_material: true,
        node_depth_limit: MAX_DEPTH,
        temp_allocator: allocator(),
        result_allocator: allocator(),
        ..Default::default()
    }
}

pub(super) fn parse(bytes: &[u8], options: ufbx::LoadOpts) -> Result<ufbx::SceneRoot> {
    let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    if let [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] = bytes {
        return Err(Diagnostic::error("it is in UTF-16, and an FBX text is in UTF-8").help("save it as UTF-8"));
    }
    ufbx::load_memory(text, options).map_err(|error| failure("cannot read it as FBX", &error))
}

pub(super) fn budget() -> MemoryBudget {
    MemoryBudget::new("the meshes and clips", MAX_BYTES as u64)
}

fn load(files: &Files, path: &Path, bytes: &[u8], report: &mut Report) -> Result<Model> {
    let (scene, budget, mut undrawn) = (parse(bytes, options())?, budget(), Undrawn::default());
    let rig = Rig::read(&scene, &budget, &mut undrawn)?;
    let mut surfaces = material::Surfaces::new(files, path);
    let parts = parts::read(&scene, &rig, &budget, |material, is_lit| surfaces.index(material, is_lit))?;
    let nodes = scene.nodes.iter().zip(&rig.skeleton.joints);
    let nodes =
        nodes.map(|(node, joint)| ModelNode { name: node.element.name.to_string(), parent: joint.parent, light: None });
    let mut model = Model { surfaces: surfaces.read(report)?, ..Model::rigged(parts, nodes.collect()) };
    if model.parts.iter().any(|part| !part.transform.is_finite()) {
        return Err(Diagnostic::error("a node's transform is not finite"));
    }
    for (joint, node) in scene.nodes.iter().enumerate() {
        let motion = || Motion::on(&rig.skeleton, joint).then(DMat4::from_translation(-model.origin));
        model.cameras.extend(camera(node).map(|camera| (camera, Attachment(motion()))));
    }
    let is_dual = |skin: &ufbx::SkinDeformer| skin.vertices.iter().any(|vertex| vertex.dq_weight > 0.0);
    undrawn.add_present([
        ("lights", !scene.lights.is_empty()),
        ("curves and NURBS", scene.line_curves.len() + scene.nurbs_curves.len() + scene.nurbs_surfaces.len() > 0),
        ("faces of one or two corners", scene.meshes.iter().any(|it| it.num_point_faces + it.num_line_faces > 0)),
        ("skins of a mesh beyond the first", scene.meshes.iter().any(|mesh| mesh.skin_deformers.len() > 1)),
        ("dual quaternions (the skin is linear)", scene.skin_deformers.iter().any(|skin| is_dual(skin))),
        (
            "displacement maps",
            scene
                .materials
                .iter()
                .any(|it| it.pbr.displacement_map.texture.is_some() || it.fbx.displacement.texture.is_some()),
        ),
        ("layers of a texture beyond the first", scene.textures.iter().any(|it| it.layers.len() > 1)),
        ("geometry caches", !scene.cache_deformers.is_empty()),
        ("constraints", !scene.constraints.is_empty()),
    ]);
    undrawn.report(path, &model, report)?;
    Ok(model)
}

/// Old exporters add a camera for each of the program's viewports, which is left out.
fn camera(node: &ufbx::Node) -> Option<ModelCamera> {
    let (camera, name) = (node.camera.as_ref()?, &*node.element.name);
    let projection = match camera.projection_mode {
        ufbx::ProjectionMode::Perspective => Projection::Perspective(
            Some(camera.field_of_view_deg.y).filter(|it| (0.01..180.0).contains(it))?.to_radians() as f32,
        ),
        ufbx::ProjectionMode::Orthographic => {
            Projection::Orthographic(Some(camera.orthographic_size.y as f32 / 2.0).filter(|it| it.is_normal())?.abs())
        }
    };
    let name = if name.is_empty() { "camera" } else { name };
    (!name.starts_with("Producer ")).then(|| ModelCamera { name: name.into(), projection })
}

fn allocator() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: MAX_BYTES, ..Default::default() }
}

fn failure(what: &str, error: &ufbx::Error) -> Diagnostic {
    match error.type_ {
        ufbx::ErrorType::MemoryLimit => {
            Diagnostic::error(format!("{what}: it needs more than the limit of {} MiB", MAX_BYTES >> 20))
        }
        ufbx::ErrorType::NodeDepthLimit => {
            Diagnostic::error(format!("{what}: its nodes nest deeper than the limit of {MAX_DEPTH}"))
        }
        ufbx::ErrorType::Unknown => {
            Diagnostic::error(format!("{what}: it is damaged")).help("the file may be truncated")
        }
        _ => Diagnostic::error(format!("{what}: {}", error.description.to_lowercase())),
    }
}

fn vector(vector: ufbx::Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

#[rustfmt::skip]
pub(super) fn matrix(m: &ufbx::Matrix) -> DMat4 {
    DMat4::from_cols_array(&[
        m.m00, m.m10, m.m20, 0.0,
        m.m01, m.m11, m.m21, 0.0,
        m.m02, m.m12, m.m22, 0.0,
        m.m03, m.m13, m.m23, 1.0,
    ])
}
