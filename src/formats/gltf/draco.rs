//! Primitives that Draco has compressed.

use std::collections::{BTreeMap, HashMap};

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder};
use gltf_json::accessor::{ComponentType, GenericComponentType};
use gltf_json::mesh::{Mode, Semantic};
use gltf_json::validation::Checked::{self, Valid};
use gltf_json::{self as json, Index};
use rayon::prelude::*;
use serde::Deserialize;

use super::{Gltf, accessor};
use crate::diag::Result;

pub const EXTENSION: &str = "KHR_draco_mesh_compression";

/// The most points, and the most triangles, in one primitive.
const MAX_ELEMENTS: u64 = 1 << 25;
/// Of its attributes. The decoder counts the points only of a point cloud.
const MAX_BYTES: u64 = 512 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compressed {
    buffer_view: Index<json::buffer::View>,
    /// Draco's own number for each.
    attributes: BTreeMap<Checked<Semantic>, u32>,
}

/// Gives each compressed primitive plain accessors of its decoded data.
pub fn expand(gltf: &mut Gltf) -> Result<()> {
    let mut by_view = BTreeMap::<_, Vec<_>>::new();
    for (mesh, entry) in gltf.root.meshes.iter().enumerate() {
        for (number, primitive) in entry.primitives.iter().enumerate() {
            let others = primitive.extensions.as_ref().map(|extensions| &extensions.others);
            let label = format_args!("meshes[{mesh}].primitives[{number}]");
            if let Some(Compressed { buffer_view, attributes }) = gltf.extension(others, EXTENSION, label)? {
                by_view.entry(buffer_view).or_default().push((mesh, number, attributes));
            }
        }
    }
    let decoded: Vec<_> = by_view.par_iter().map(|(&view, _)| decode(gltf, view)).collect();
    for ((view, primitives), decoded) in by_view.into_iter().zip(decoded) {
        let (decoded, mut known) = (decoded?, HashMap::new());
        let corners: Vec<u32> = decoded.faces().iter().flatten().map(|point| point.0).collect();
        let indices = (!corners.is_empty()).then(|| add_accessor(gltf, &corners, ComponentType::U32, 1));
        for (mesh, number, attributes) in primitives {
            let mut primitive = gltf.root.meshes[mesh].primitives[number].clone();
            for (semantic, index) in &mut primitive.attributes {
                let Some(&id) = attributes.get(semantic).filter(|_| *semantic != Checked::Invalid) else { continue };
                *index = match known.get(&id) {
                    Some(&added) => added,
                    None => add_attribute(gltf, &decoded, id, *index, view)?,
                };
                known.insert(id, *index);
            }
            // Draco holds a strip as a list.
            primitive.mode = if indices.is_some() { Valid(Mode::Triangles) } else { Valid(Mode::Points) };
            gltf.root.meshes[mesh].primitives[number] = json::mesh::Primitive { indices, ..primitive };
        }
    }
    Ok(())
}

fn decode(gltf: &Gltf, view: Index<json::buffer::View>) -> Result<draco_core::Mesh> {
    gltf.spend(0, 0)?;
    let limits = DecodeLimits::default()
        .with_max_points(MAX_ELEMENTS)
        .with_max_faces(MAX_ELEMENTS)
        .with_max_decoded_bytes(MAX_BYTES);
    let (mut buffer, mut mesh) = (DecoderBuffer::new(gltf.view(view)?.0).with_limits(limits), draco_core::Mesh::new());
    let outcome = MeshDecoder::new().decode(&mut buffer, &mut mesh);
    outcome.map_err(|error| gltf.error(format!("cannot decode the Draco data of bufferViews[{view}]: {error}")))?;
    let attributes = (0..mesh.num_attributes()).map(|index| mesh.attribute(index).buffer().data().len());
    gltf.spend(mesh.num_faces(), 2 * 12)?;
    gltf.spend(attributes.sum(), 1).map(|()| mesh)
}

/// An accessor of floats for the attribute `id`, which the file describes by the accessor `described`.
fn add_attribute(
    gltf: &mut Gltf,
    mesh: &draco_core::Mesh,
    id: u32,
    described: Index<json::Accessor>,
    view: Index<json::buffer::View>,
) -> Result<Index<json::Accessor>> {
    let attribute = mesh.attribute_by_unique_id(id);
    let attribute =
        attribute.ok_or_else(|| gltf.error(format!("the Draco data of bufferViews[{view}] has no attribute {id}")))?;
    let components = usize::from(attribute.num_components()).clamp(1, 4);
    gltf.spend(mesh.num_points(), 4 * components)?;
    let (mut numbers, described) =
        (attribute.read_f32s(mesh.num_points(), components), gltf.get(described, "accessors")?);
    if let Valid(GenericComponentType(kind)) = described.component_type
        && described.normalized
        && attribute.data_type() != DataType::Float32
    {
        numbers.iter_mut().for_each(|number| *number = accessor::normalized(kind, *number));
    }
    Ok(add_accessor(gltf, &numbers, ComponentType::F32, components))
}

fn add_accessor<T: bytemuck::Pod>(
    gltf: &mut Gltf,
    numbers: &[T],
    kind: ComponentType,
    components: usize,
) -> Index<json::Accessor> {
    use json::accessor::Type::{Scalar, Vec2, Vec3, Vec4};
    let view = gltf.add_buffer(bytemuck::cast_slice(numbers).into());
    let buffer_view = Some(gltf.root.push(view));
    gltf.root.push(json::Accessor {
        buffer_view,
        byte_offset: None,
        count: (numbers.len() / components).into(),
        component_type: Valid(GenericComponentType(kind)),
        type_: Valid([Scalar, Vec2, Vec3, Vec4][components - 1]),
        normalized: false,
        min: None,
        max: None,
        name: None,
        sparse: None,
        extensions: None,
        extras: Default::default(),
    })
}
