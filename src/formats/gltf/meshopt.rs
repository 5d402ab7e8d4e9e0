//! Buffer views that meshoptimizer has compressed.

use bytemuck::{cast_slice, cast_slice_mut};
use gltf_json::{self as json, Index};
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use rayon::prelude::*;
use serde::Deserialize;

use super::Gltf;
use crate::diag::Result;

pub const EXTENSIONS: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compressed {
    buffer: Index<json::Buffer>,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// Points each compressed view at its decoded bytes.
pub fn expand(gltf: &mut Gltf) -> Result<()> {
    let mut views = Vec::new();
    for (index, view) in gltf.root.buffer_views.iter().enumerate() {
        for name in EXTENSIONS {
            let others = view.extensions.as_ref().map(|extensions| &extensions.others);
            if let Some(view) = gltf.extension::<Compressed>(others, name, format_args!("bufferViews[{index}]"))? {
                gltf.spend(view.count, view.byte_stride.min(1 << 16))?;
                views.push((index, view));
            }
        }
    }
    let decoded: Vec<_> = views.par_iter().map(|(index, view)| decode(gltf, *index, view)).collect();
    for ((index, _), bytes) in views.into_iter().zip(decoded) {
        let byte_stride = gltf.root.buffer_views[index].byte_stride;
        gltf.root.buffer_views[index] = json::buffer::View { byte_stride, ..gltf.add_buffer(bytes?) };
    }
    Ok(())
}

fn decode(gltf: &Gltf, index: usize, view: &Compressed) -> Result<Vec<u8>> {
    let &Compressed { byte_stride: stride, count, mode, filter, .. } = view;
    let is_valid = match (mode, filter) {
        (Mode::Attributes, Filter::None | Filter::Exponential) => {
            (4..=256).contains(&stride) && stride.is_multiple_of(4)
        }
        (Mode::Attributes, Filter::Octahedral | Filter::Color) => matches!(stride, 4 | 8),
        (Mode::Attributes, Filter::Quaternion) => stride == 8,
        (Mode::Triangles, Filter::None) => matches!(stride, 2 | 4) && count.is_multiple_of(3),
        (Mode::Indices, Filter::None) => matches!(stride, 2 | 4),
        (Mode::Triangles | Mode::Indices, _) => false,
    };
    let error = |problem: &str| gltf.error(format!("the meshopt data of bufferViews[{index}] {problem}"));
    if !is_valid {
        return Err(error(&format!(
            "cannot have {count} elements of {stride} bytes as {mode:?}, with the filter {filter:?}"
        )));
    }
    let stored = gltf.slice(view.buffer, view.byte_offset, view.byte_length, index)?;
    // Words give the alignment that indices and filters need.
    let mut words = vec![0_u32; (count * stride).div_ceil(4)];
    let bytes: &mut [u8] = &mut cast_slice_mut(&mut words)[..count * stride];
    let is_whole = match (mode, stride) {
        (Mode::Attributes, _) => vertexcodec::decode_vertex_buffer(bytes, count, stride, stored).is_ok(),
        (Mode::Triangles, 2) => indexcodec::decode_index_buffer::<u16>(cast_slice_mut(bytes), stored).is_ok(),
        (Mode::Triangles, _) => indexcodec::decode_index_buffer::<u32>(cast_slice_mut(bytes), stored).is_ok(),
        (Mode::Indices, 2) => indexcodec::decode_index_sequence::<u16>(cast_slice_mut(bytes), stored).is_ok(),
        (Mode::Indices, _) => indexcodec::decode_index_sequence::<u32>(cast_slice_mut(bytes), stored).is_ok(),
    };
    if !is_whole {
        return Err(error("is damaged"));
    }
    match (filter, stride) {
        (Filter::None, _) => {}
        (Filter::Octahedral, 4) => vertexfilter::decode_filter_oct8(cast_slice_mut(bytes)),
        (Filter::Octahedral, _) => vertexfilter::decode_filter_oct16(cast_slice_mut(bytes)),
        (Filter::Quaternion, _) => vertexfilter::decode_filter_quat(cast_slice_mut(bytes)),
        (Filter::Exponential, _) => vertexfilter::decode_filter_exp(cast_slice_mut(bytes)),
        (Filter::Color, 4) => vertexfilter::decode_filter_color8(bytes),
        (Filter::Color, _) => vertexfilter::decode_filter_color16(cast_slice_mut(bytes)),
    }
    Ok(cast_slice(&words)[..count * stride].to_vec())
}
