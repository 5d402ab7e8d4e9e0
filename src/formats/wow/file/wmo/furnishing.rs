//! What a building holds besides its walls: doodads, fog, portals and liquids.

use std::ops::Range;

use glam::{Quat, Vec3, Vec4};

use super::Chunks;
use crate::diag::Result;
use crate::formats::wow::file::{Records, floats, position};

/// A group lists its doodads in 16 bits.
const MAX_DOODADS: usize = 1 << 16;
const MAX_DOODAD_SETS: usize = 4096;
/// Tiles each way.
const MAX_LIQUID_TILES: u32 = 1024;
/// The game reads no more of a portal's corners.
const PORTAL_CORNERS: usize = 12;

pub struct DoodadSet {
    pub name: String,
    /// It may reach past the root's doodads.
    pub doodads: Range<usize>,
}

/// A model in its place.
pub struct Doodad {
    /// A game path. Where a later client numbers the file, it is that number and `.m2`.
    pub model: String,
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: f32,
    /// Its light indoors.
    pub color: [u8; 4],
}

/// The fog in the air around a point.
#[derive(Clone, Copy, Debug)]
pub struct Fog {
    pub flags: u32,
    pub position: Vec3,
    pub inner_radius: f32,
    pub outer_radius: f32,
    pub end: f32,
    /// As a share of the end.
    pub start: f32,
    pub color: [u8; 4],
}

/// A doorway, as one of its groups has it.
pub struct Portal {
    pub corners: Vec<Vec3>,
    /// The group beyond it.
    pub group: usize,
}

pub struct LiquidVertex {
    pub height: f32,
    /// Of water, out of 255.
    pub depth: u8,
    /// Of magma and slime.
    pub uv: [f32; 2],
}

/// A sheet of square tiles.
pub struct Liquid {
    pub corner: Vec3,
    /// Tiles along X and Y. There is one more vertex each way.
    pub size: [usize; 2],
    /// One of the root's, unless it lies past them.
    pub material: usize,
    pub vertices: Vec<LiquidVertex>,
    /// The low 4 bits of each: 15 for a tile that is absent, and else its basic kind.
    pub tiles: Vec<u8>,
}

impl Chunks<'_> {
    pub(super) fn doodad_sets(&self) -> Result<Vec<DoodadSet>> {
        let number = |at| self.file.u32(at, "a doodad set").map(|number| number as usize);
        self.records("MODS", 0, 32).at_most(MAX_DOODAD_SETS, &self.file, "doodad sets")?.read(|at| {
            let (name, first) = (self.file.text(at, 20, "a doodad set")?, number(at + 20)?);
            Ok(DoodadSet { name, doodads: first..first.saturating_add(number(at + 24)?) })
        })
    }

    pub(super) fn doodads(&self) -> Result<Vec<Doodad>> {
        let file = &self.file;
        let ids = self.records("MODI", 0, 4).read(|at| file.u32(at, "a doodad's file ID"))?;
        self.records("MODD", 0, 40).at_most(MAX_DOODADS, file, "doodads")?.read(|at| {
            let name = file.u32(at, "a doodad")? as usize & 0xFF_FFFF;
            let [x, y, z, w, scale] = floats(file, at + 16, "a doodad")?;
            Ok(Doodad {
                model: ids.get(name).map_or_else(|| self.text_at("MODN", name), |id| Ok(format!("{id}.m2")))?,
                position: floats(file, at + 4, "a doodad")?.into(),
                rotation: Quat::from_vec4(Vec4::new(x, y, z, w).normalize_or(Vec4::W)),
                scale,
                color: file.bgra(at + 36, "a doodad")?,
            })
        })
    }

    pub(super) fn fogs(&self) -> Result<Vec<Fog>> {
        self.records("MFOG", 0, 48).read(|at| {
            let numbers = floats(&self.file, at + 4, "a fog")?.map(|it: f32| if it.is_finite() { it } else { 0.0 });
            let [x, y, z, inner_radius, outer_radius, end, start] = numbers;
            let (flags, color) = (self.file.u32(at, "a fog")?, self.file.bgra(at + 32, "a fog")?);
            Ok(Fog { flags, position: Vec3::new(x, y, z), inner_radius, outer_radius, end, start, color })
        })
    }

    /// One for each entry of `MOPR`. A damaged one has no corners.
    pub(super) fn portals(&self) -> Result<Vec<Portal>> {
        let short = |at| self.file.u16(at, "a portal").map(usize::from);
        let (portals, points) = (self.records("MOPT", 0, 20), self.records("MOPV", 0, 12));
        let references = self.records("MOPR", 0, 8);
        Records { count: references.count.min(1 << 16), ..references }.read(|at| {
            let mut corners = Vec::new();
            if let Some(portal) = portals.offset(short(at)?) {
                let (first, count) = (short(portal)?, short(portal + 2)?.min(PORTAL_CORNERS));
                let offsets = (first..first + count).filter_map(|index| points.offset(index));
                corners.extend(offsets.filter_map(|at| position(&self.file, at, "a portal").ok()));
            }
            Ok(Portal { corners, group: short(at + 2)? })
        })
    }

    pub(super) fn liquid(&self) -> Result<Option<Liquid>> {
        const HEADER: usize = 30;
        let (file, chunk) = (&self.file, self.nth("MLIQ", 0));
        if chunk.is_empty() {
            return Ok(None);
        }
        let word = |index: usize| file.u32(chunk.start + 4 * index, "a liquid's size");
        let ([columns, rows], size) = ([word(0)?, word(1)?], [word(2)?, word(3)?]);
        if size[0].max(size[1]) > MAX_LIQUID_TILES {
            let message = format!("the liquid has more than the limit of {MAX_LIQUID_TILES} tiles each way");
            return Err(file.error(chunk.start + 8, message));
        }
        let ([x, y], start) = (size.map(|count| count as usize), chunk.start + HEADER);
        let vertices = Records { start, count: (x + 1) * (y + 1), size: 8 };
        if [columns, rows] != size.map(|count| count + 1) || HEADER + 8 * vertices.count + x * y > chunk.len() {
            let message = format!("MLIQ does not hold the {columns} by {rows} vertices of {x} by {y} tiles");
            return Err(file.error(chunk.start, message));
        }
        let vertex = |at| {
            let coordinate = |at| file.u16(at, "a liquid").map(|fixed| f32::from(fixed as i16) / 256.0);
            let ([height], depth) = (floats(file, at + 4, "a liquid")?, file.u8(at, "a liquid")?);
            Ok(LiquidVertex { height, depth, uv: [coordinate(at)?, coordinate(at + 2)?] })
        };
        Ok(Some(Liquid {
            corner: position(file, chunk.start + 16, "a liquid's corner")?,
            size: [x, y],
            material: file.u16(chunk.start + 28, "a liquid's material")?.into(),
            vertices: vertices.read(vertex)?,
            tiles: file.slice(start + 8 * vertices.count, x * y, "a liquid")?.iter().map(|tile| tile & 15).collect(),
        }))
    }
}
