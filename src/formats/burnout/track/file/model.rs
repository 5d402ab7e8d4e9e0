//! Models, which are lists of meshes; and the groups and types of `static.dat`, which hold them.

use std::ops::Range;

use super::layout::{Layout, Machine};
use super::{DataFile, Group, Material, Mesh, Shading};
use crate::diag::Result;
use crate::formats::burnout::geometry::{Geometry, ps2, psp, xbox};
use crate::formats::burnout::input::Input;

/// Reads the meshes of one of the two files.
#[derive(Clone, Copy)]
pub struct Meshes<'a> {
    pub file: Input<'a>,
    pub data_file: DataFile,
    pub layout: Layout,
    /// Each with the number of its shader.
    pub materials: &'a [(Material, u32)],
}

pub struct Model {
    /// The offset of each mesh's record.
    pub records: Vec<usize>,
    /// On Xbox, the vertices that they share.
    buffer: Range<usize>,
}

impl Meshes<'_> {
    /// The index of a material, as stored at `at`.
    pub fn material(&self, at: usize) -> Result<usize> {
        self.file.index(at, self.file.u16(at, "the material")?.into(), self.materials.len(), "material")
    }

    pub fn model(&self, at: usize) -> Result<Model> {
        let file = self.file;
        let (count, list, size) = match self.layout.machine {
            Machine::Ps2 => (0, 4, 0x40),
            Machine::Xbox => (0x10, 0x0C, 0x90),
            Machine::Psp => (4, 0, 0xA0),
        };
        let records =
            file.list(at + list, at, file.u16(at + count, "the mesh count")?.into(), size, "the list of meshes")?;
        if self.layout.machine != Machine::Xbox || records.is_empty() {
            return Ok(Model { records, buffer: 0..0 });
        }
        let tag = file.u32(at, "the model")?;
        if tag != 1 {
            return Err(file.error(at, format!("the model starts with 0x{tag:X}, but must start with 1")));
        }
        // The vertices end where the first indices start.
        let mut buffer = file.follow(at + 4, at, "the vertices")?..file.data.len();
        for &record in &records {
            if file.u32(record + 0x84, "the index count")? != 0 {
                buffer.end = buffer.end.min(file.follow(record + 0x88, record, "the indices")?);
            }
        }
        Ok(Model { records, buffer })
    }

    /// Mesh `index` of `model`; `None` if it draws nothing.
    pub fn mesh(&self, model: &Model, index: usize, material: usize) -> Result<Option<Mesh>> {
        let (file, at) = (self.file, model.records[index]);
        let geometry = match self.layout.machine {
            Machine::Ps2 => ps2::read(file, at, [at + 0x0C, at + 0x1C], self.program(material))?,
            Machine::Xbox => {
                let is_lines = match file.u32(at + 0x80, "the mesh's kind")? {
                    6 => false,
                    2 => true,
                    kind => return Err(file.error(at + 0x80, format!("the mesh's kind is {kind}, but must be 2 or 6"))),
                };
                let count = file.u32(at + 0x84, "the index count")? as usize;
                let indices = file.follow(at + 0x88, at, "the indices")?;
                xbox::read(file, model.buffer.clone(), xbox::Vertex::Colored, indices, count, is_lines)?
            }
            Machine::Psp => psp::read(file, &psp_fields(at, at + 0x40, at + 0x8C), psp::Vertex::Colored)?,
        };
        Ok(self.with_material(geometry, material))
    }

    fn program(&self, material: usize) -> ps2::Program {
        if self.materials[material].0.shading == Shading::Wires { ps2::Program::Wires } else { ps2::Program::Track }
    }

    fn with_material(&self, geometry: Geometry, material: usize) -> Option<Mesh> {
        let Geometry { positions, normals, uvs, colors, color_offsets, mut gates, indices, is_lines } = geometry;
        if self.layout.machine == Machine::Xbox && self.materials[material].0.is_gated {
            gates = colors.iter().map(|color| f32::from(color[3]) / 255.0).collect();
        }
        let file = self.data_file;
        Some(Mesh { material, positions, normals, uvs, colors, gates, indices, is_lines, file, color_offsets })
            .filter(|mesh| !mesh.indices.is_empty())
    }

    /// The groups of one `kind`: backdrops, chevrons, water or reflections, in that order.
    pub fn groups(&self, kind: usize) -> Result<Vec<Group>> {
        let count = self.file.u16(0x1C + 2 * kind, "the group count")?.into();
        let entries = self.file.list(0x24 + 4 * kind, 0, count, 8, "the list of groups")?;
        entries.into_iter().map(|entry| self.group(entry)).collect()
    }

    fn group(&self, entry: usize) -> Result<Group> {
        let (file, mut group) = (self.file, Group::new());
        let (size, materials) = if self.layout.machine == Machine::Xbox { (0x60, 0x54) } else { (0x50, 0x48) };
        for object in file.list(entry + 4, entry, file.u16(entry, "the object count")?.into(), size, "the group")? {
            let model = self.model(object + 0x40)?;
            let base = if self.layout.has_later_tables() { object } else { entry };
            let materials = file.list(object + materials, base, model.records.len(), 2, "the object's materials")?;
            for (index, material) in materials.into_iter().enumerate() {
                group.extend(self.mesh(&model, index, self.material(material)?)?);
            }
        }
        Ok(group)
    }

    /// The instance or prop types, whose count and offset the consoles have at `count` and `list`.
    pub fn types(&self, count: usize, list: usize) -> Result<Vec<Group>> {
        let (size, material) = match self.layout.machine {
            Machine::Ps2 => (0x50, 0x38),
            Machine::Xbox => (0x70, 0x5C),
            Machine::Psp => (0x130, 0x110),
        };
        let count = self.file.u16(self.layout.header(count), "the type count")?.into();
        let records = self.file.list(self.layout.header(list), 0, count, size, "the list of types")?;
        records.into_iter().map(|at| self.finest(at + 0x20, self.material(at + material)?)).collect()
    }

    fn finest(&self, at: usize, material: usize) -> Result<Group> {
        let file = self.file;
        let geometry = match self.layout.machine {
            Machine::Ps2 => ps2::read(file, at, [at, at + 4], self.program(material))?,
            Machine::Xbox => {
                let vertex = if self.materials[material].1 == 9 { xbox::Vertex::Lit } else { xbox::Vertex::Plain };
                let indices = file.follow(at + 0x10, at, "the indices")?;
                let buffer = file.follow(at + 4, at, "the vertices")?..indices;
                xbox::read(file, buffer, vertex, indices, file.u32(at + 0x0C, "the index count")? as usize, false)?
            }
            Machine::Psp => {
                let vertex = if self.layout.is_later { psp::Vertex::Plain } else { psp::Vertex::Colored };
                psp::read(file, &psp_fields(at, at, at + 0x44), vertex)?
            }
        };
        Ok(self.with_material(geometry, material).into_iter().collect())
    }
}

/// The fields that follow a PSP mesh's kind, which is at `kind`.
fn psp_fields(base: usize, kind: usize, commands: usize) -> psp::Fields {
    let (centre, extent) = (Some(kind + 0x10), kind + 0x20);
    psp::Fields { base, vertex_count: kind + 4, vertices: kind + 8, commands, centre, extent }
}
