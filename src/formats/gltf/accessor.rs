//! Reads accessors of any component type: interleaved, normalised or sparse.

use gltf_json::accessor::ComponentType;
use gltf_json::validation::Checked::Valid;
use gltf_json::{self as json, Index};

use super::Gltf;
use crate::diag::Result;

/// The most elements in an accessor that has no buffer view to bound its size.
const MAX_UNBACKED: usize = 1 << 24;

/// Every element as `N` finite numbers. Components that the accessor lacks come from `fill`.
///
/// An element that is not finite is an error if it `is_used`, and else becomes a copy of a good one.
pub fn floats<const N: usize>(
    gltf: &Gltf,
    index: Index<json::Accessor>,
    fill: [f32; N],
    is_used: impl Fn(usize) -> bool,
) -> Result<Vec<[f32; N]>> {
    let is_normalized = gltf.get(index, "accessors")?.normalized;
    let mut elements = read(gltf, index, fill, |kind, bytes| {
        let number = match kind {
            ComponentType::F32 => return f32::from_bits(whole(kind, bytes)),
            ComponentType::I8 => f32::from(bytes[0] as i8),
            ComponentType::I16 => f32::from(whole(kind, bytes) as i16),
            ComponentType::U8 | ComponentType::U16 | ComponentType::U32 => whole(kind, bytes) as f32,
        };
        if is_normalized { normalized(kind, number) } else { number }
    })?;
    let is_finite = |element: &[f32; N]| element.iter().all(|number| number.is_finite());
    let good = elements.iter().copied().find(is_finite).unwrap_or(fill);
    for (at, element) in elements.iter_mut().enumerate().filter(|(_, element)| !is_finite(element)) {
        if is_used(at) {
            return Err(gltf.error(format!("element {at} of accessors[{index}] is {element:?}, but must be finite")));
        }
        *element = good;
    }
    Ok(elements)
}

/// A whole `number` of `kind`, from 0 or -1 to 1.
pub fn normalized(kind: ComponentType, number: f32) -> f32 {
    let full = match kind {
        ComponentType::F32 => return number,
        ComponentType::I8 => 127.0,
        ComponentType::U8 => 255.0,
        ComponentType::I16 => 32767.0,
        ComponentType::U16 => 65535.0,
        ComponentType::U32 => u32::MAX as f32,
    };
    (number / full).max(-1.0)
}

pub fn indices(gltf: &Gltf, index: Index<json::Accessor>) -> Result<Vec<u32>> {
    Ok(read(gltf, index, [0], whole)?.into_flattened())
}

fn whole(kind: ComponentType, bytes: &[u8]) -> u32 {
    match kind {
        ComponentType::I8 | ComponentType::U8 => bytes[0].into(),
        ComponentType::I16 | ComponentType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
        ComponentType::U32 | ComponentType::F32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
    }
}

fn read<T: Copy, const N: usize>(
    gltf: &Gltf,
    index: Index<json::Accessor>,
    fill: [T; N],
    convert: impl Fn(ComponentType, &[u8]) -> T,
) -> Result<Vec<[T; N]>> {
    let accessor = gltf.get(index, "accessors")?;
    let error = |problem: &str| gltf.error(format!("accessors[{index}] {problem}"));
    let (Valid(json::accessor::GenericComponentType(kind)), Valid(shape)) = (accessor.component_type, accessor.type_)
    else {
        return Err(error("has an unknown type or componentType"));
    };
    let (count, size) = (accessor.count.0 as usize, kind.size() * shape.multiplicity());
    let element = |bytes: &[u8]| {
        std::array::from_fn(
            |i| if i < shape.multiplicity() { convert(kind, &bytes[i * kind.size()..]) } else { fill[i] },
        )
    };
    let items = |view, offset: u64, count: usize, size: usize| -> Result<_> {
        let (bytes, stride) = gltf.view(view)?;
        let (bytes, stride) = (bytes.get(offset as usize..).unwrap_or_default(), stride.unwrap_or(size));
        if count > 0 && (count - 1).saturating_mul(stride).saturating_add(size) > bytes.len() {
            return Err(error(&format!("has {count} elements, which run past the end of bufferViews[{view}]")));
        }
        gltf.spend(count, size_of::<[T; N]>())?;
        Ok((0..count).map(move |item| &bytes[item * stride..][..size]))
    };
    let mut elements: Vec<[T; N]> = match accessor.buffer_view {
        Some(view) => items(view, accessor.byte_offset.unwrap_or_default().0, count, size)?.map(element).collect(),
        None if count <= MAX_UNBACKED => {
            gltf.spend(count, size_of::<[T; N]>())?;
            vec![element(&[0; 64]); count]
        }
        None => return Err(error(&format!("has {count} elements and no bufferView; the limit is {MAX_UNBACKED}"))),
    };
    if let Some(sparse) = &accessor.sparse {
        let Valid(json::accessor::IndexComponentType(index_kind)) = sparse.indices.component_type else {
            return Err(error("has an unknown sparse index type"));
        };
        let places = items(
            sparse.indices.buffer_view,
            sparse.indices.byte_offset.0,
            sparse.count.0 as usize,
            index_kind.size(),
        )?;
        for (place, value) in
            places.zip(items(sparse.values.buffer_view, sparse.values.byte_offset.0, sparse.count.0 as usize, size)?)
        {
            *elements
                .get_mut(whole(index_kind, place) as usize)
                .ok_or_else(|| error("has a sparse index past its end"))? = element(value);
        }
    }
    Ok(elements)
}
