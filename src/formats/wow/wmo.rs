//! A WMO building, whose materials choose their effects, blend modes and light as the game does.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::Vec3;

use super::file::wmo::{self, Group, GroupInfo, Root, Zone};
use super::textures::Textures;
use super::wfx::{Blend, Light, WowMaterial};
use super::{UPRIGHT, add_part, stem, surface};
use crate::asset::undrawn::Undrawn;
use crate::asset::{Model, ModelPart, Surface};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::scene::{Bounds, MeshBuilder, TextureSource, Vertex, shapes};

/// Flags of the root.
const UNIFIED: u16 = 0x2;
const COLORS_ARE_FINAL: u16 = 0x8;

/// The flags of a group that is outdoors, or lit as if it were.
const OUTDOORS: u32 = 0x48;

/// Flags of a material.
const UNLIT: u32 = 0x1;
const UNFOGGED: u32 = 0x2;
const TWO_SIDED: u32 = 0x4;
const NIGHT_GLOW: u32 = 0x10;
const WINDOW: u32 = 0x20;
const CLAMPS: [u32; 2] = [0x40, 0x80];

/// Shader numbers.
const DIFFUSE: u32 = 0;
const OPAQUE: u32 = 4;
const WITH_SECOND_TEXTURE: [u32; 3] = [3, 5, 6];

/// The root file, and the number of the one group that is wanted if `path` is a group's file.
pub fn root(files: &Files, path: &Path, bytes: &[u8]) -> Result<(PathBuf, Root, Option<usize>)> {
    if !wmo::is_group(bytes) {
        return Ok((path.into(), Root::read(path, bytes)?, None));
    }
    let name = stem(path);
    let (building, number) = name.rsplit_once('_').unwrap_or((&name, ""));
    let found = files.find(files::folder_of(path), &format!("{building}.wmo")).ok().zip(number.parse().ok());
    let (root, number) = found.ok_or_else(|| {
        Diagnostic::error("this is one group of a building, and its materials are in the building's root file")
            .in_file(path)
            .help("a group NAME_000.wmo needs NAME.wmo beside it")
    })?;
    let building = Root::read(&root, &files.read(&root)?)?;
    if number >= building.groups.len() {
        let message = format!("this is group {number}, but {} has {}", root.display(), building.groups.len());
        return Err(Diagnostic::error(message).in_file(path));
    }
    Ok((root, building, Some(number)))
}

/// The file of a group, by its name or its ID, found or not.
pub fn find_group(files: &Files, root: &Path, number: usize, info: &GroupInfo) -> PathBuf {
    let named = files.resolve(files::folder_of(root), &format!("{}_{number:03}.wmo", stem(root)));
    let id = match info.file_id {
        Some(id) if !files.is_file(&named) => Some(id),
        _ => None,
    };
    id.and_then(|id| files.find(files::folder_of(root), &format!("{id}.wmo")).ok()).unwrap_or(named)
}

pub fn load(files: &Files, path: &Path, bytes: &[u8], roots: &[PathBuf], report: &mut Report) -> Result<Model> {
    let (given, (path, root, only)) = (path, root(files, path, bytes)?);
    let (mut model, mut textures, mut known) = (Model::default(), Textures::new(files, &path, roots), HashMap::new());
    let (mut undrawn, mut overstated) = (Undrawn::default(), 0);
    undrawn.add_present([
        ("doodads", root.doodads > 0),
        ("lights", root.lights > 0),
        ("the building's own fog", root.fogs > 1),
        ("a skybox", root.has_skybox),
    ]);
    for (number, info) in root.groups.iter().enumerate().filter(|(number, _)| only.is_none_or(|only| only == *number)) {
        let path = if only.is_some() { given.into() } else { find_group(files, &path, number, info) };
        let group = match files.read(&path) {
            Ok(bytes) => Group::read(&path, &bytes, root.materials.len())?,
            Err(problem) => {
                report.missing(Diagnostic {
                    message: format!("group {number} is missing: {}", problem.message),
                    ..problem
                })?;
                model.join(outline(Bounds::around(info.corners)));
                continue;
            }
        };
        undrawn.add_present([("liquids", group.has_liquid)]);
        overstated += usize::from(group.is_overstated);
        let (colors, has_colors) = (colors(&root, &group), !group.colors[0].is_empty());
        for batch in &group.batches {
            let key = (batch.material, zone(&root, &group, batch.zone), has_colors);
            if !known.contains_key(&key) {
                model.surfaces.push(material(&root, key, &mut textures, report)?);
            }
            let surface = *known.entry(key).or_insert(model.surfaces.len() - 1);
            add_part(&mut model, surface, &group.indices[batch.indices.clone()], true, |index| {
                let uv = group.uvs[0].get(index).copied().unwrap_or_default();
                Vertex {
                    position: group.positions[index],
                    normal: group.normals.get(index).copied().unwrap_or(Vec3::Z),
                    uv,
                    uv1: group.uvs[1].get(index).copied().unwrap_or(uv),
                    color: colors[index].map(|byte| f32::from(byte) / 255.0),
                    second_color: group.colors[1].get(index).copied().unwrap_or([255; 4]),
                }
            });
        }
    }
    if overstated > 0 {
        let message =
            format!("MOGP's size runs past the end of {overstated} of its group files; each is read to its end");
        report.warn(Diagnostic::error(message).in_file(given));
    }
    undrawn.report(given, &model, report)?;
    Ok(model)
}

/// In a unified building, an outdoor group's batches are lit as exterior ones even if it `counted` them as interior.
fn zone(root: &Root, group: &Group, counted: Zone) -> Zone {
    let is_outdoors = root.flags & UNIFIED != 0 && group.flags & OUTDOORS != 0;
    if is_outdoors && counted == Zone::Interior { Zone::Exterior } else { counted }
}

/// The vertex colours as the game loads them: at half brightness, which the effects double.
fn colors(root: &Root, group: &Group) -> Vec<[u8; 4]> {
    if group.colors[0].is_empty() {
        let grey = if root.flags & UNIFIED == 0 { 127 } else { 0 };
        return vec![[grey, grey, grey, 255]; group.positions.len()];
    }
    let transitions = group.batches.iter().filter(|batch| batch.zone == Zone::Transition);
    let last_transition = transitions.map(|batch| batch.last_vertex).max();
    let adjusted = group.colors[0].iter().enumerate().map(|(index, &[red, green, blue, alpha])| {
        let boosted =
            |level: u8| ((u32::from(level) + ((u32::from(level) * u32::from(alpha)) >> 6)) >> 1).min(255) as u8;
        match (root.flags & COLORS_ARE_FINAL, Some(index) <= last_transition) {
            (0, true) => [red / 2, green / 2, blue / 2, alpha],
            (0, false) => [boosted(red), boosted(green), boosted(blue), 255],
            _ => [red, green, blue, alpha],
        }
    });
    adjusted.collect()
}

fn material(
    root: &Root,
    (index, zone, has_colors): (usize, Zone, bool),
    textures: &mut Textures,
    report: &mut Report,
) -> Result<Surface> {
    let (material, unified, model) = (&root.materials[index], root.flags & UNIFIED != 0, textures.model);
    let has = |flag: u32| material.flags & flag != 0;
    let mut texture = |slot: usize, clamped| {
        let name = Some(&material.textures[slot]).filter(|name| !name.is_empty());
        name.map(|name| textures.texture(name, clamped, report)).transpose()
    };
    let first = texture(0, CLAMPS.map(has))?;
    let second = if WITH_SECOND_TEXTURE.contains(&material.shader) { texture(1, [false; 2])? } else { None };
    let mut warn =
        |message: String| report.warn(Diagnostic::error(format!("material {index} {message}")).in_file(model));

    let blend = Blend::numbered(material.blend).unwrap_or_else(|| {
        warn(format!("has the unknown blend mode {}, and is drawn as Opaque", material.blend));
        Blend::Opaque
    });
    let has_alpha = || match first.as_ref().map(|texture| &texture.source) {
        Some(TextureSource::Image(image)) => image.to_rgba8().pixels().any(|pixel| pixel[3] < 255),
        _ => false,
    };
    let shader =
        if material.shader == DIFFUSE && blend == Blend::Opaque && !has_alpha() { OPAQUE } else { material.shader };
    let effect = WowMaterial::map_object(shader, unified).or_else(|| {
        warn(format!("has shader {shader}, which this building's effects lack, and is drawn as Diffuse"));
        WowMaterial::map_object(DIFFUSE, unified)
    });

    let fraction = |[red, green, blue, _]: [u8; 4], full: f32| [red, green, blue].map(|byte| f32::from(byte) / full);
    let indoor = if unified { Light::Ambient(fraction(root.ambient, 255.0)) } else { Light::None };
    let outdoor = match unified {
        _ if has(UNLIT) && (unified || !has_colors) => Light::None,
        false if has(WINDOW) => Light::Window,
        _ => Light::Sun,
    };
    let game = WowMaterial {
        effect,
        draws: match zone {
            Zone::Transition => vec![(Blend::SrcAlphaOpaque, outdoor), (Blend::InvSrcAlphaAdd, indoor)],
            Zone::Interior => vec![(blend, if unified && has(WINDOW) { Light::Window } else { indoor })],
            Zone::Exterior => vec![(blend, outdoor)],
        },
        fogged: !has(UNFOGGED),
        is_building: true,
        glow: if has(NIGHT_GLOW) { fraction(material.glow, 2.0 * 255.0) } else { [0.0; 3] },
        second_texture: second,
        ..WowMaterial::new(blend, outdoor)
    };
    Ok(surface(format!("material {index}, {zone:?}").to_lowercase(), game, first, has(TWO_SIDED)))
}

/// The edges of the box that a missing group would fill, so that the rest of the building can still be seen.
fn outline(bounds: Bounds) -> Model {
    let (corners, mut mesh) = (bounds.corners(), MeshBuilder::default());
    let thickness = 0.004 * bounds.size().length();
    for (corner, axis) in
        (0..8).flat_map(|corner| [1, 2, 4].map(|axis| (corner, axis))).filter(|(at, axis)| at & axis == 0)
    {
        if corners[corner] != corners[corner | axis] {
            mesh.append(&shapes::beam(corners[corner], corners[corner | axis], thickness));
        }
    }
    let surface =
        Surface { name: "missing group".into(), color: [1.0, 0.0, 1.0, 1.0], unlit: true, ..Surface::default() };
    let parts = (!mesh.indices.is_empty()).then(|| ModelPart::new(mesh, 0, UPRIGHT));
    Model { surfaces: vec![surface], parts: parts.into_iter().collect(), ..Model::default() }
}
