//! Remastered's wheels, vehicles, track units and bare models.

use std::collections::hash_map::Entry::Vacant;
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use ahash::{HashMap, HashMapExt, HashSet};
use glam::{Mat4, Vec3, Vec4Swizzles};

use super::file::geometry::{self, Element, Placement, Renderable};
use super::file::{Platform, Type};
use super::{Key, Resources};
use crate::asset::{Model, ModelPart};
use crate::codecs::bytes::Bytes;
use crate::diag::{Report, Result};
use crate::scene::{Bounds, Mesh, MeshBuilder, Vertex};

/// In all the meshes that are read.
const MAX_INDICES: usize = 30_000_000;
/// A wheel is stored as wide as it is tall, and each car scales it. These are the proportions of a usual one.
/// It is also turned to face the front.
const WHEEL_SIZE: Vec3 = Vec3::new(0.24, 0.65, 0.65);

/// A mesh, and its material if that is loaded.
type Piece = (Arc<Mesh>, Option<Key>);

struct Loader<'r, 'a> {
    resources: &'r Resources<'a>,
    report: &'r mut Report,
    renderables: HashMap<Key, Vec<Piece>>,
    indices: usize,
}

/// A model without its surfaces, and each surface's material if that is loaded.
pub type Geometry = (Model, Vec<Option<Key>>);

/// Loads every model that no other resource references, at its highest LOD.
pub fn load(resources: &Resources, report: &mut Report) -> Result<Option<Geometry>> {
    const PLACERS: [Type; 5] = [Type::WHEEL, Type::VEHICLE, Type::INSTANCE_LIST, Type::MODEL, Type::RENDERABLE];
    let placers: Vec<_> = resources.keys().filter(|&key| PLACERS.contains(&resources.get(key).1.ty)).collect();
    let imported =
        |&key: &Key| resources.imports(key).iter().filter_map(move |one| resources.resolve(key.file, one.id));
    let placed: HashSet<_> = placers.iter().flat_map(imported).collect();
    let mut loader = Loader { resources, report, renderables: HashMap::new(), indices: 0 };
    let (mut model, mut materials, mut surfaces) = (Model::default(), Vec::new(), HashMap::new());
    for root in placers.into_iter().filter(|key| !placed.contains(key)) {
        let (archive, entry) = resources.get(root);
        if archive.platform != Platform::Pc {
            let message = format!("its {} models are not drawn; only Remastered's are", archive.platform.name());
            loader.report.warn(crate::diag::Diagnostic::error(message).in_file(archive.file.path));
            continue;
        }
        for ((mesh, material), transform) in loader.root(root)? {
            let surface = *surfaces.entry(material).or_insert_with(|| {
                materials.push(material);
                materials.len() - 1
            });
            model.parts.push(ModelPart::new(mesh, surface, transform));
        }
        if model.parts.len() > geometry::MAX_PARTS {
            return Err(archive.error(entry, format!("the models have over {} parts", geometry::MAX_PARTS)));
        }
    }
    Ok((!model.parts.is_empty()).then_some((model, materials)))
}

impl Loader<'_, '_> {
    fn parse<T>(&mut self, key: Key, read: impl FnOnce(Bytes) -> Result<T>) -> Result<T> {
        let (archive, entry) = self.resources.get(key);
        archive.parse(entry, 0, self.report, |block, _| read(block))
    }

    fn root(&mut self, key: Key) -> Result<Vec<(Piece, Mat4)>> {
        let ty = self.resources.get(key).1.ty;
        let placements: Vec<Placement> = match ty {
            Type::WHEEL => self
                .resources
                .imports(key)
                .iter()
                .map(|one| (one.offset, Mat4::from_rotation_y(-FRAC_PI_2) * Mat4::from_scale(WHEEL_SIZE)))
                .collect(),
            Type::VEHICLE => self.parse(key, geometry::vehicle_parts)?,
            Type::INSTANCE_LIST => self.parse(key, geometry::instances)?,
            _ => {
                let pieces = if ty == Type::MODEL { self.model(key)? } else { self.renderable(key)? };
                return Ok(pieces.into_iter().map(|piece| (piece, Mat4::IDENTITY)).collect());
            }
        };
        let (mut placed, mut models) = (Vec::new(), HashMap::new());
        let ids: HashMap<_, _> = self.resources.imports(key).iter().map(|import| (import.offset, import.id)).collect();
        for (offset, transform) in placements {
            let found = ids.get(&offset).and_then(|&id| self.resources.resolve(key.file, id));
            let Some(model) = found.filter(|&found| self.resources.get(found).1.ty == Type::MODEL) else { continue };
            if let Vacant(slot) = models.entry(model) {
                slot.insert(self.model(model)?);
            }
            // A wheel that shows no brake has, for its caliper, one triangle far out of sight.
            let is_filler =
                |mesh: &Mesh| ty == Type::WHEEL && offset > 4 && Bounds::distance(mesh.bounds(), Vec3::ZERO) > 2.0;
            placed.extend(
                models[&model].iter().filter(|(mesh, _)| !is_filler(mesh)).map(|piece| (piece.clone(), transform)),
            );
            if placed.len() > geometry::MAX_PARTS {
                break;
            }
        }
        Ok(placed)
    }

    fn model(&mut self, key: Key) -> Result<Vec<Piece>> {
        let offset = self.parse(key, geometry::finest_level)?;
        let renderable = offset.and_then(|offset| self.resources.imported(key, offset, Type::RENDERABLE));
        renderable.map_or(Ok(Vec::new()), |renderable| self.renderable(renderable))
    }

    fn renderable(&mut self, key: Key) -> Result<Vec<Piece>> {
        if let Some(known) = self.renderables.get(&key) {
            return Ok(known.clone());
        }
        let (archive, entry) = self.resources.get(key);
        let renderable = self.parse(key, |block| Renderable::read(block, entry.blocks[1].unpacked))?;
        self.indices += renderable.meshes.iter().map(|mesh| mesh.index_count).sum::<usize>();
        if self.indices > MAX_INDICES {
            return Err(archive.error(entry, format!("the meshes have over {MAX_INDICES} indices")));
        }
        let (mut described, mut layouts) = (Vec::new(), HashMap::new());
        for stored in &renderable.meshes {
            if let Some(descriptor) = self.resources.imported(key, stored.descriptor, Type::VERTEX_DESCRIPTOR) {
                if let Vacant(slot) = layouts.entry(descriptor) {
                    slot.insert(self.parse(descriptor, Element::read_all)?);
                }
                described.push((stored, layouts[&descriptor].clone()));
            }
        }
        let pieces = archive.parse(entry, 1, self.report, |body, _| {
            let piece = |(stored, elements): &(&geometry::Mesh, Vec<Element>)| {
                let material = self.resources.imported(key, stored.material, Type::MATERIAL);
                Ok((mesh(body, &renderable, stored, elements)?.into(), material))
            };
            described.iter().map(piece).collect::<Result<Vec<Piece>>>()
        })?;
        let pieces: Vec<_> = pieces.into_iter().filter(|(mesh, _)| !mesh.indices.is_empty()).collect();
        self.renderables.insert(key, pieces.clone());
        Ok(pieces)
    }
}

/// One mesh, with only the vertices that it uses.
fn mesh(body: Bytes, renderable: &Renderable, stored: &geometry::Mesh, elements: &[Element]) -> Result<MeshBuilder> {
    let vertices = body.slice(renderable.vertices.offset, renderable.vertices.size, "the vertex buffer")?;
    let [position, normal, uv, uv1] = [geometry::POSITION, geometry::NORMAL, geometry::UV, geometry::UV1]
        .map(|meaning| elements.iter().find(|element| element.meaning == meaning));
    let (mut mesh, mut known, mut strip) = (MeshBuilder::default(), HashMap::new(), Vec::new());
    let (size, count) = (renderable.index_size, stored.index_count);
    for step in 0..if stored.is_strip { count } else { count - count % 3 } {
        let at = renderable.indices.offset + (stored.first_index + step) * size;
        let index = if size == 4 { body.u32(at, "an index")? } else { body.u16(at, "an index")?.into() };
        if stored.is_strip && index == u32::MAX >> (32 - 8 * size) {
            strip.clear();
            continue;
        }
        let new_index = *known.entry(index).or_insert(mesh.vertices.len() as u32);
        if new_index as usize == mesh.vertices.len() {
            let read = |element: Option<&Element>| {
                element?.of(vertices, stored.base_vertex + index as usize).filter(|numbers| numbers.is_finite())
            };
            let place = read(position).ok_or_else(|| {
                body.error(at, format!("index {index} names no vertex with a finite position in the vertex buffer"))
            })?;
            let [uv, uv1] = [uv, uv1.or(uv)].map(|element| read(element).unwrap_or_default().xy().to_array());
            let normal = read(normal).unwrap_or_default().xyz().normalize_or(Vec3::Y);
            mesh.vertices.push(Vertex { normal, uv, uv1, ..Vertex::at(place.xyz()) });
        }
        if !stored.is_strip {
            mesh.indices.push(new_index);
            continue;
        }
        strip.push(new_index);
        if let [.., a, b, c] = strip[..] {
            mesh.indices.extend(if strip.len() % 2 == 1 { [a, b, c] } else { [b, a, c] });
        }
    }
    Ok(if normal.is_some() { mesh } else { mesh.smoothed() })
}
