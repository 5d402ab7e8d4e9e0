//! Finds a car's parts, and puts them together.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use flate2::read::ZlibDecoder;
use glam::{Mat4, Vec2, Vec3};

use super::{CarFile, CarMesh, CarTexture, Finish};
use crate::diag::{Report, Result};
use crate::formats::burnout::geometry::{Geometry, ps2, psp, xbox};
use crate::formats::burnout::input::{self, Input, values};
use crate::formats::burnout::texture;
use crate::options::Variant;

const VERSION: u32 = 0x17;
const LEVELS: usize = 0x4C;
const WHEEL_MATRICES: usize = 0xB80;
const PANEL_MATRICES: usize = 0xD00;
const MAX_WHEELS: usize = 6;
/// On the consoles, a level's parts are the body, this many panels, and then the wheel.
const PANEL_PARTS: usize = 6;
/// As many as have room for a matrix.
const MAX_PSP_PANELS: usize = 13;
const MAX_PSP_PARTS: usize = 20;

/// The body and its panels, and the wheel.
type Parts = (Vec<CarMesh>, Vec<CarMesh>);

impl CarFile {
    /// Whether `bytes` start as a car of Burnout 3 or Legends does.
    pub fn has_signature(bytes: &[u8]) -> bool {
        let (mut head, is_packed) = ([0; 12], input::is_packed(bytes));
        let read =
            if is_packed { ZlibDecoder::new(bytes).read_exact(&mut head) } else { { bytes }.read_exact(&mut head) };
        let [version, _, size] = values::<[u32; 3]>(&head, 0);
        read.is_ok()
            && version == VERSION
            && size as usize > PANEL_MATRICES
            && (is_packed || size as usize == bytes.len())
    }

    pub fn read(path: &Path, bytes: &[u8], report: &mut Report) -> Result<Self> {
        let content = input::unpack(path, bytes)?;
        let budget = input::budget(content.len());
        let file = Input::new(path, &content, &budget);
        match file.version("car")? {
            VERSION => {}
            0x18..=0x25 => {
                return Err(file.error(0, "this is a car of Burnout Revenge or Dominator, which is not read"));
            }
            version => {
                let message = format!("the version is 0x{version:X}, but a car of Burnout 3 or Legends has 0x17");
                return Err(file.error(0, message));
            }
        }
        file.check_size(8, report)?;
        let record = file.follow(0x60, 0, "the texture")?;
        let platform = texture::platform(*file, record)?;
        let (body, wheel) = if platform.is_psp() { psp_parts(file)? } else { console_parts(file, platform)? };
        if body.is_empty() {
            return Err(file.error(LEVELS, "the car's finest level has no triangles"));
        }
        let wheels = 0..file.count(0x0D, MAX_WHEELS, "the wheel count")?;
        Ok(Self {
            platform,
            body,
            wheel,
            wheels: wheels
                .map(|it| file.matrix(WHEEL_MATRICES + 64 * it, "the wheel's place"))
                .collect::<Result<_>>()?,
            wheel_radius: file.float(0x18, "the wheel's radius")?,
            paints: texture::in_each_palette(file, platform, record)?.into_iter().map(Arc::new).collect(),
        })
    }
}

fn console_parts(file: Input, platform: Variant) -> Result<Parts> {
    let finest = LEVELS + 4 * file.count(0x10, 4, "the finest level")?;
    let level =
        file.follow_if_set(finest, 0, "the level")?.ok_or_else(|| file.error(finest, "the finest level is missing"))?;
    let part = |index: usize| match file.follow_if_set(level + 4 * index, level, "the part")? {
        Some(at) => console_part(file, platform, level, at),
        None => Ok(Vec::new()),
    };
    let wheel = part(1 + PANEL_PARTS)?;
    if platform == Variant::Xbox {
        // It has the undamaged car as one part.
        return Ok((console_part(file, platform, level, level + 0x60)?, wheel));
    }
    let mut body = part(0)?;
    for panel in 0..file.count(0x0C, PANEL_PARTS, "the panel count")? {
        for mesh in part(1 + panel)? {
            body.push(as_panel(file, mesh, panel)?);
        }
    }
    Ok((body, wheel))
}

fn console_part(file: Input, platform: Variant, level: usize, at: usize) -> Result<Vec<CarMesh>> {
    let is_xbox = platform == Variant::Xbox;
    let (size, mask, slot) = if is_xbox { (0x1C, 0x18, 0x1A) } else { (0x10, 0x08, 0x0B) };
    let mut meshes = Vec::new();
    for entry in file.list(at + 4, at, file.u8(at, "the mesh count")?.into(), size, "the part's list of meshes")? {
        let geometry = if is_xbox {
            let buffer = file.follow(level + 0x4C, level, "the vertices")?..file.data.len();
            let count = file.u16(entry + 0x10, "the index count")?.into();
            xbox::read(file, buffer, xbox::Vertex::Lit, file.follow(entry + 0x0C, entry, "the indices")?, count, false)?
        } else {
            ps2::read(file, entry, [entry, entry + 4], ps2::Program::Car)?
        };
        let Some(mut mesh) = painted(geometry) else { continue };
        mesh.finish = match file.u16(entry + mask, "the mask")? {
            mask if mask & 0x300 != 0 => Finish::Glass,
            mask if mask & 0xFC != 0 => Finish::Lamp,
            mask if mask & 0x02 != 0 => Finish::Matt,
            _ => Finish::Reflective,
        };
        mesh.texture = match file.count(entry + slot, 4, "the texture's slot")? {
            0 => CarTexture::Own,
            1 => CarTexture::Underside,
            // Whole, cracked and smashed.
            _ => CarTexture::Glass,
        };
        if !is_xbox {
            mesh.is_blended = file.u8(entry + 0x0A, "the blend")? == 0x44;
            if !mesh.is_blended {
                mesh.opacity = (f32::from(file.u8(entry + 0x0C, "the opacity")?) / 128.0).min(1.0);
            }
        }
        meshes.push(mesh);
    }
    Ok(meshes)
}

fn psp_parts(file: Input) -> Result<Parts> {
    let levels = (0..3).map(|it| file.follow_if_set(LEVELS + 4 * it, 0, "the level")).collect::<Result<Vec<_>>>()?;
    let level = levels.into_iter().flatten().last().ok_or_else(|| file.error(LEVELS, "the car has no level"))?;
    let mut parts = Vec::new();
    while let Some(at) = file.follow_if_set(level + 4 * parts.len(), level, "the part")? {
        if parts.len() == MAX_PSP_PARTS {
            return Err(file.error(level, format!("the level has more than the limit of {MAX_PSP_PARTS} parts")));
        }
        let (vertices, vertex_count, commands) = (at + 0x44, at + 0x48, at + 0x54);
        let fields = psp::Fields { base: at + 0x10, vertex_count, vertices, commands, centre: None, extent: at + 0x30 };
        parts.push(painted(psp::read(file, &fields, psp::Vertex::Lit)?));
    }
    // The list has no gaps, so only their shape tells the wheel's parts, which end it, from a panel that is left out.
    let panels = file.count(0x0C, MAX_PSP_PANELS, "the panel count")?;
    let earliest = if parts.len() > 1 + panels { 1 + panels } else { 1 };
    let discs = parts.iter().skip(earliest).rev().take_while(|part| part.as_ref().is_none_or(is_disc)).count();
    let wheel = parts.split_off(parts.len() - discs).into_iter().flatten().collect();
    let mut body = Vec::new();
    for (index, part) in parts.into_iter().enumerate() {
        if let Some(mesh) = part {
            body.push(if index == 0 { mesh } else { as_panel(file, mesh, index - 1)? });
        }
    }
    Ok((body, wheel))
}

/// Whether it is about as long as it is high, no wider than that, and centred on the X axis.
fn is_disc(mesh: &CarMesh) -> bool {
    let (low, high) =
        mesh.positions.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &it| (low.min(it), high.max(it)));
    let (centre, size) = (low.midpoint(high), high - low);
    let slack = 0.25 * size.y;
    (size.y - size.z).abs() <= slack && size.x <= size.y && centre.y.abs().max(centre.z.abs()) <= slack
}

/// An opaque mesh in the car's own paint; `None` if it has no triangles.
fn painted(geometry: Geometry) -> Option<CarMesh> {
    let Geometry { positions, mut normals, mut uvs, indices, is_lines, .. } = geometry;
    normals.resize(positions.len(), Vec3::Y);
    uvs.resize(positions.len(), Vec2::ZERO);
    let (finish, texture) = (Finish::Reflective, CarTexture::Own);
    Some(CarMesh { finish, texture, opacity: 1.0, is_blended: false, positions, normals, uvs, indices })
        .filter(|mesh| !is_lines && !mesh.indices.is_empty())
}

/// Moves a mesh from the space of a panel to the car's.
fn as_panel(file: Input, mut mesh: CarMesh, panel: usize) -> Result<CarMesh> {
    let matrix: Mat4 = file.matrix(PANEL_MATRICES + 64 * panel, "the panel's place")?;
    for (position, normal) in mesh.positions.iter_mut().zip(&mut mesh.normals) {
        *position = matrix.transform_point3(*position);
        *normal = matrix.transform_vector3(*normal).normalize_or(Vec3::Y);
    }
    if matrix.determinant() < 0.0 {
        mesh.indices.reverse();
    }
    Ok(mesh)
}
